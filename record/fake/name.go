package fake

import (
	"strings"
	"unicode"
)

// name is an identifier as lower-case words: BillingAddress2 and billing_address are the same.
type name struct {
	words  []string
	joined string
}

func splitName(identifier string) name {
	var words []string
	start, previous := -1, ' '
	for i, r := range identifier + " " {
		if start >= 0 && (!unicode.IsLetter(r) || unicode.IsUpper(r) && unicode.IsLower(previous)) {
			words = append(words, strings.ToLower(identifier[start:i]))
			start = -1
		}
		if start < 0 && unicode.IsLetter(r) {
			start = i
		}
		previous = r
	}
	return name{words, strings.Join(words, "")}
}

func (n name) last() string {
	if len(n.words) == 0 {
		return ""
	}
	return n.words[len(n.words)-1]
}

// head returns the name without its last word.
func (n name) head() name {
	if len(n.words) == 0 {
		return n
	}
	return name{n.words[:len(n.words)-1], strings.TrimSuffix(n.joined, n.last())}
}

// lookupEnd returns the meaning of the longest ending of n that has one. An ending starts at a word,
// or is long enough not to be an accident: billingaddress is an address, but capacity is no city.
func lookupEnd[T any](n name, meaning func(string) (T, bool)) (T, bool) {
	const distinctive = 5
	rest := n.joined
	for _, word := range n.words {
		for i := range len(word) {
			if i > 0 && len(rest)-i < distinctive {
				break
			}
			if m, ok := meaning(rest[i:]); ok {
				return m, true
			}
		}
		rest = rest[len(word):]
	}
	var none T
	return none, false
}

// lookup is lookupEnd, going back a word at a time: phone_home is a phone.
func lookup[T any](n name, meaning func(string) (T, bool)) (T, bool) {
	for {
		m, ok := lookupEnd(n, meaning)
		if ok || len(n.words) <= 1 {
			return m, ok
		}
		n = n.head()
	}
}

func singular(word string) string {
	if stem, ok := strings.CutSuffix(word, "ies"); ok {
		return stem + "y"
	}
	return strings.TrimSuffix(word, "s")
}
