package script

import (
	"slices"
	"strings"
)

// Tokens is a run of tokens. Its methods never index out of range, so that callers can look for
// shapes in text that no parser has accepted yet.
type Tokens []Token

// At returns token i, or one of kind End.
func (ts Tokens) At(i int) Token {
	if i < 0 || i >= len(ts) {
		return Token{}
	}
	return ts[i]
}

// From returns the tokens from i on.
func (ts Tokens) From(i int) Tokens { return ts[min(i, len(ts)):] }

// Starts reports whether the tokens begin with the words.
func (ts Tokens) Starts(words ...string) bool {
	for i, word := range words {
		if !ts.At(i).Is(word) {
			return false
		}
	}
	return true
}

// Skip returns the tokens after the words if they begin with them, else all.
func (ts Tokens) Skip(words ...string) Tokens {
	if ts.Starts(words...) {
		return ts[len(words):]
	}
	return ts
}

// Find returns where the words first follow one another outside parentheses, or -1.
func (ts Tokens) Find(words ...string) int {
	for i := 0; i < len(ts); i = ts.After(i) {
		if ts[i:].Starts(words...) {
			return i
		}
	}
	return -1
}

// Has reports whether the words follow one another anywhere.
func (ts Tokens) Has(words ...string) bool {
	for i := range ts {
		if ts[i:].Starts(words...) {
			return true
		}
	}
	return false
}

// HasAny reports whether one of the words occurs.
func (ts Tokens) HasAny(words ...string) bool {
	return slices.ContainsFunc(ts, func(t Token) bool { return t.Is(words...) })
}

// Count returns how often the word occurs.
func (ts Tokens) Count(word string) (n int) {
	for _, t := range ts {
		if t.Is(word) {
			n++
		}
	}
	return n
}

// After returns the index past token i, and past its closing parenthesis if it opens one.
func (ts Tokens) After(i int) int {
	for depth := 0; i < len(ts); {
		switch ts[i].Text {
		case "(":
			depth++
		case ")":
			depth--
		}
		if i++; depth <= 0 {
			break
		}
	}
	return i
}

// Inside returns the tokens within the parentheses that open at i.
func (ts Tokens) Inside(i int) Tokens {
	if !ts.At(i).Is("(") {
		return nil
	}
	return ts[i+1 : max(i+1, ts.After(i)-1)]
}

// Split cuts the tokens at each separator outside parentheses, and drops empty parts.
func (ts Tokens) Split(separator string) []Tokens {
	var parts []Tokens
	for len(ts) > 0 {
		n := ts.Find(separator)
		if n < 0 {
			n = len(ts)
		}
		if n > 0 {
			parts = append(parts, ts[:n])
		}
		ts = ts.From(n + 1)
	}
	return parts
}

// Name returns the parts of the dotted name that the tokens begin with, and the tokens after it.
func (ts Tokens) Name() (parts, rest Tokens) {
	for ts.At(0).IsName() || ts.At(0).Kind == String {
		parts = append(parts, ts[0])
		if !ts.At(1).Is(".") {
			return parts, ts[1:]
		}
		ts = ts[2:]
	}
	return parts, ts
}

// Placeholder returns how the first placeholder of a template is written, or "" if there is none.
func (ts Tokens) Placeholder() string {
	for i, t := range ts {
		switch {
		case ts[i:].Starts("{", "{"):
			return "{{...}}"
		case strings.HasSuffix(t.Text, "$") && ts.At(i+1).Is("{"):
			return "${...}"
		}
	}
	return ""
}

// Span returns the offsets at which the tokens, of which there must be some, start and end.
func (ts Tokens) Span() (start, end int) { return ts[0].Offset, ts[len(ts)-1].End() }

// An Edit replaces the bytes from Start to End.
type Edit struct {
	Start, End int
	Text       string
}

// Replace returns the edit that puts text in the place of the tokens, of which there must be some.
func (ts Tokens) Replace(text string) Edit {
	start, end := ts.Span()
	return Edit{start, end, text}
}

// Apply makes the edits. Of two that overlap, the one that starts first is made.
func Apply(text string, edits []Edit) string {
	if len(edits) == 0 {
		return text
	}
	slices.SortStableFunc(edits, func(a, b Edit) int { return a.Start - b.Start })
	var out strings.Builder
	at := 0
	for _, e := range edits {
		if e.Start >= at {
			out.WriteString(text[at:e.Start])
			out.WriteString(e.Text)
			at = e.End
		}
	}
	return out.String() + text[at:]
}

// The limits on one expression. The parsers and every later stage recurse over it.
const (
	MaxNesting = 500
	MaxRun     = 20000
)

// TooDeep reports whether the tokens nest deeper than MaxNesting, or hold an expression of more
// than MaxRun tokens, lists aside.
func (ts Tokens) TooDeep() bool {
	outer := []int{0} // the run at each open parenthesis
	run := 0
	for _, t := range ts {
		switch run++; t.Text {
		case "(", "[":
			outer = append(outer, run)
		case ")", "]":
			if n := len(outer) - 1; n > 0 {
				run, outer = outer[n], outer[:n]
			}
		case ",", ";":
			run = outer[len(outer)-1]
		}
		if run > MaxRun || len(outer) > MaxNesting+1 {
			return true
		}
	}
	return false
}
