package expr

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Fold returns a form of s that is the same for all strings that c holds to be equal. Where engines
// differ on two strings, as on "ß" and "ss", it errs towards equal, which is safe for unique keys.
func (c Collation) Fold(s string) string {
	if c.IgnoreTrailingSpace {
		s = strings.TrimRight(s, " ")
	}
	if c.IgnoreCase {
		s = strings.ToLower(s)
	}
	if c.IgnoreAccents && !isASCII(s) {
		s = stripAccents(s)
	}
	return s
}

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

func stripAccents(s string) string {
	var out strings.Builder
	for _, r := range norm.NFD.String(s) {
		if plain := plainLetters(r); plain != "" {
			out.WriteString(plain)
		} else if !unicode.Is(unicode.Mn, r) {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// plainLetters spells the letters that collations equate with others but Unicode does not decompose.
func plainLetters(r rune) string {
	switch r {
	case 'ß':
		return "ss"
	case 'æ':
		return "ae"
	case 'œ':
		return "oe"
	case 'ø':
		return "o"
	case 'ł':
		return "l"
	case 'đ', 'ð':
		return "d"
	}
	return ""
}

// NamedCollation returns what a collation's name in COLLATE says about it.
func NamedCollation(d Dialect, name string) Collation {
	name = strings.ToLower(name)
	switch {
	case d == Postgres:
		return Collation{}
	case d != MySQL:
		return Collation{IgnoreCase: name == "nocase", IgnoreTrailingSpace: name == "rtrim"}
	}
	ignoreCase := strings.HasSuffix(name, "_ci")
	return Collation{
		IgnoreCase:          ignoreCase,
		IgnoreAccents:       strings.Contains(name, "_ai_") || ignoreCase && !strings.Contains(name, "_as_"),
		IgnoreTrailingSpace: name != "binary" && !strings.Contains(name, "_0900_") && !strings.Contains(name, "_nopad_"),
	}
}

// collationOf returns the collation under which the operands are compared or matched: an explicit
// one, else the first column's.
func collationOf(d Dialect, operands ...*Expr) Collation {
	var best Collation
	if d == MySQL {
		best = Collation{IgnoreCase: true, IgnoreAccents: true}
	}
	bestRank := 0
	for _, e := range operands {
		if c, rank := e.collation(d); rank > bestRank {
			best, bestRank = c, rank
		}
	}
	return best
}

// collation returns e's own collation and its rank: 0 for none, 1 for a column's, 2 for an explicit one.
func (e *Expr) collation(d Dialect) (Collation, int) {
	switch {
	case e.Op == Collate:
		return NamedCollation(d, e.Name), 2
	case d == Portable:
		return Collation{}, 0
	case e.Op == Cast && d != SQLite && e.Type.Family == BytesType:
		return Collation{}, 2
	case e.Op == Column && e.Type != nil, e.Op == Cast && d == Postgres && e.Type.Collation != Collation{}:
		return e.Type.Collation, 1
	case e.Op == Cast && d == SQLite:
		return e.Args[0].collation(d)
	case e.Op == Cast || d != MySQL:
		return Collation{}, 0
	}
	// Only MySQL carries a collation through functions.
	var best Collation
	bestRank := 0
	for _, arg := range e.Args {
		if t := arg.Type; arg.Op == Column && t != nil && t.Family < TextType {
			continue
		}
		if c, rank := arg.collation(d); rank > bestRank {
			best, bestRank = c, rank
		}
	}
	return best, bestRank
}

// orderIsCertain reports whether a and b sort as their bytes do under every collation in common use.
// Those differ on case, accents and punctuation, and a server's own is not in the schema.
func orderIsCertain(a, b string) bool {
	i := 0
	for i < len(a) && i < len(b) && a[i] == b[i] {
		i++
	}
	if i == len(a) || i == len(b) {
		return true
	}
	x, y := a[i], b[i]
	if !isDigit(x) && !isLetter(x) || !isDigit(y) && !isLetter(y) {
		return false
	}
	return x|0x20 != y|0x20 && (x < y) == (x|0x20 < y|0x20)
}
