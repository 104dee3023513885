package expr

import (
	"net/netip"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxText bounds the strings that repeat and the paddings build.
const maxText = 1 << 20

func textFunctions() map[string]function {
	characters, part := strict(1, 1, charLength), strict(2, 3, substring)
	lower, upper := strict(1, 1, lowerCase), strict(1, 1, upperCase)
	both, find := strict(1, 2, trim(true, true)), strict(2, 2, func(c *call) Value { return c.find(0, 1, 1) })
	starts := strict(2, 2, func(c *call) Value { return BoolValue(strings.HasPrefix(c.text(0), c.text(1))) })
	firstCode := strict(1, 1, firstCharacter)
	return map[string]function{
		"length": strict(1, 1, length), "char_length": characters, "character_length": characters,
		"octet_length": strict(1, 1, func(c *call) Value { return intResult(len(c.raw(0))) }),
		"bit_length":   strict(1, 1, func(c *call) Value { return intResult(8 * len(c.raw(0))) }),
		"lower":        lower, "lcase": lower, "upper": upper, "ucase": upper, "initcap": strict(1, 1, initcap),
		"trim": both, "btrim": both, "ltrim": strict(1, 2, trim(true, false)), "rtrim": strict(1, 2, trim(false, true)),
		"substr": part, "substring": part, "mid": part,
		"left": strict(2, 2, side(true)), "right": strict(2, 2, side(false)),
		"instr": find, "strpos": find, "locate": strict(2, 3, locate), "position": strict(2, 2, locate),
		"replace": strict(3, 3, replace), "translate": strict(3, 3, translate), "reverse": strict(1, 1, reverse),
		"concat": lenient(1, many, concat), "concat_ws": lenient(2, many, concatWithSeparator),
		"lpad": strict(2, 3, pad(true)), "rpad": strict(2, 3, pad(false)), "repeat": strict(2, 2, repeat),
		"split_part": strict(3, 3, splitPart), "substring_index": strict(3, 3, substringIndex),
		"find_in_set": strict(2, 2, findInSet),
		"starts_with": starts, "^@": starts, "field": lenient(2, many, placeInList),
		"is_uuid": strict(1, 1, func(c *call) Value { return BoolValue((&Type{Family: UUIDType}).wellFormed(c.text(0))) }),
		"is_ipv4": isAddress(netip.Addr.Is4), "is_ipv6": isAddress(netip.Addr.Is6),
		"ascii": firstCode, "unicode": firstCode,
		"chr": strict(1, 1, func(c *call) Value { return TextValue(string(rune(c.integer(0)))) }),
	}
}

func isAddress(version func(netip.Addr) bool) function {
	return strict(1, 1, func(c *call) Value {
		address, err := netip.ParseAddr(c.text(0))
		return BoolValue(err == nil && version(address))
	})
}

// placeInList is MySQL's FIELD.
func placeInList(c *call) Value {
	for i := 1; c.has(i); i++ {
		same := c.check(c.compare(Eq, c.operand(0), c.operand(i)))
		if c.unsure = c.unsure || same.Kind == Unknown; same.IsTrue() {
			return intResult(i)
		}
	}
	return IntValue(0)
}

// raw returns an argument's bytes.
func (c *call) raw(i int) string {
	if c.args[i].Kind == Bytes {
		return c.args[i].S
	}
	return c.text(i)
}

func length(c *call) Value {
	if c.Dialect == MySQL {
		return intResult(len(c.raw(0)))
	}
	return charLength(c)
}

func charLength(c *call) Value {
	c.unsure = familyOf(c.expr.Args[0]) >= GeometryType && c.Dialect == Postgres // length of a path or tsvector
	if c.args[0].Kind == Bytes {
		return intResult(len(c.raw(0)))
	}
	return intResult(utf8.RuneCountInString(c.text(0)))
}

func lowerCase(c *call) Value {
	switch {
	case familyOf(c.expr.Args[0]) == RangeType:
		return c.span(0).lower.value
	case c.Dialect == SQLite:
		return TextValue(mapASCII(c.text(0), 'A', 'a'))
	}
	return TextValue(strings.ToLower(c.text(0)))
}

func upperCase(c *call) Value {
	switch {
	case familyOf(c.expr.Args[0]) == RangeType:
		return c.span(0).upper.value
	case c.Dialect == SQLite:
		return TextValue(mapASCII(c.text(0), 'a', 'A'))
	}
	return TextValue(strings.ToUpper(c.text(0)))
}

func initcap(c *call) Value {
	inWord := false
	return TextValue(strings.Map(func(r rune) rune {
		first := !inWord
		if inWord = unicode.IsLetter(r) || unicode.IsDigit(r); first {
			return unicode.ToUpper(r)
		}
		return unicode.ToLower(r)
	}, c.text(0)))
}

// trim removes any of a set of characters, or on MySQL repeats of one string.
func trim(left, right bool) func(*call) Value {
	return func(c *call) Value {
		s, cut := c.text(0), " "
		if c.has(1) {
			cut = c.text(1)
		}
		trimLeft, trimRight := strings.TrimLeft, strings.TrimRight
		if c.Dialect == MySQL {
			trimLeft, trimRight = strings.TrimPrefix, strings.TrimSuffix
		}
		for before := -1; before != len(s); {
			if before = len(s); left {
				s = trimLeft(s, cut)
			}
			if right {
				s = trimRight(s, cut)
			}
		}
		return TextValue(s)
	}
}

// slice returns the first argument's characters, or bytes, from index from up to to, counted from 0.
func (c *call) slice(from, to int) Value {
	from, to = max(from, 0), max(to, from, 0)
	if s := c.args[0].S; c.args[0].Kind == Bytes {
		return Value{Kind: Bytes, S: s[min(from, len(s)):min(to, len(s))]}
	}
	s := firstRunes(c.text(0), to)
	return TextValue(s[len(firstRunes(s, from)):])
}

func substring(c *call) Value {
	if c.Dialect == Postgres && c.args[1].Kind == Text {
		return firstMatch(c)
	}
	start, count := c.integer(1), 1<<30
	if c.has(2) {
		count = c.integer(2)
	}
	size := int(charLength(c).N)
	switch {
	case c.Dialect == Postgres && count < 0:
		return c.raise("negative substring length")
	case c.Dialect == MySQL && (start == 0 || start < -size):
		return c.slice(0, 0)
	case c.Dialect != Postgres && start < 0:
		start += size + 1
	}
	if count < 0 && c.Dialect != MySQL {
		start, count = start+count, -count
	}
	return c.slice(start-1, start-1+count)
}

// side returns left or right. On PostgreSQL a negative count leaves out that many at the other end.
func side(left bool) func(*call) Value {
	return func(c *call) Value {
		size, count := int(charLength(c).N), c.integer(1)
		if count < 0 && c.Dialect == Postgres {
			count += size
		}
		if left {
			return c.slice(0, count)
		}
		return c.slice(size-max(count, 0), size)
	}
}

func locate(c *call) Value {
	if c.has(2) {
		return c.find(1, 0, c.integer(2))
	}
	return c.find(1, 0, 1)
}

// find returns the position of one argument in another from start on, counted from 1, or 0.
func (c *call) find(haystack, needle, start int) Value {
	s, part := c.text(haystack), c.text(needle)
	if c.Dialect == MySQL && collationOf(MySQL, c.expr.Args...).IgnoreCase {
		s, part = strings.ToLower(s), strings.ToLower(part)
	}
	skipped := len(firstRunes(s, start-1))
	at := strings.Index(s[skipped:], part)
	if at < 0 || start < 1 {
		return IntValue(0)
	}
	return intResult(utf8.RuneCountInString(s[:skipped+at]) + 1)
}

func replace(c *call) Value {
	s, old, with := c.text(0), c.text(1), c.text(2)
	if c.unsure = len(s)*len(with) > maxText*max(len(old), 1); old == "" || c.unsure {
		return TextValue(s)
	}
	return TextValue(strings.ReplaceAll(s, old, with))
}

func translate(c *call) Value {
	from, to := []rune(c.text(1)), []rune(c.text(2))
	return TextValue(strings.Map(func(r rune) rune {
		switch at := slices.Index(from, r); {
		case at >= len(to):
			return -1
		case at >= 0:
			return to[at]
		}
		return r
	}, c.text(0)))
}

func reverse(c *call) Value {
	runes := []rune(c.text(0))
	slices.Reverse(runes)
	return TextValue(string(runes))
}

func concat(c *call) Value {
	if c.Dialect == MySQL && c.nulls() > 0 {
		return Value{}
	}
	return c.join(0, "")
}

func concatWithSeparator(c *call) Value {
	if c.args[0].IsNull() {
		return Value{}
	}
	return c.join(1, c.text(0))
}

// join joins the arguments from first on, skipping NULLs.
func (c *call) join(first int, separator string) Value {
	var parts []string
	for i := first; c.has(i); i++ {
		if v := c.args[i]; v.Kind == Bool && c.Dialect == Postgres {
			parts = append(parts, v.String()[:1])
		} else if !v.IsNull() {
			parts = append(parts, c.text(i))
		}
	}
	return TextValue(strings.Join(parts, separator))
}

func pad(left bool) func(*call) Value {
	return func(c *call) Value {
		s, width, fill := c.text(0), c.integer(1), " "
		if c.has(2) {
			fill = c.text(2)
		}
		missing := width - utf8.RuneCountInString(s)
		if c.unsure = c.unsure || width < 0 || width > maxText || fill == ""; missing <= 0 || c.unsure {
			return TextValue(firstRunes(s, width))
		}
		padding := firstRunes(strings.Repeat(fill, missing/utf8.RuneCountInString(fill)+1), missing)
		if left {
			return TextValue(padding + s)
		}
		return TextValue(s + padding)
	}
}

func repeat(c *call) Value {
	s, count := c.text(0), max(c.integer(1), 0)
	if len(s)*count > maxText {
		return unknown
	}
	return TextValue(strings.Repeat(s, count))
}

func splitPart(c *call) Value {
	parts, n := []string{c.text(0)}, c.integer(2)
	if c.text(1) != "" {
		parts = strings.Split(c.text(0), c.text(1))
	}
	switch {
	case n == 0:
		return c.raise("field position must not be zero")
	case n > len(parts) || -n > len(parts):
		return TextValue("")
	case n < 0:
		return TextValue(parts[len(parts)+n])
	}
	return TextValue(parts[n-1])
}

func substringIndex(c *call) Value {
	separator, n := c.text(1), c.integer(2)
	if separator == "" {
		return TextValue("")
	}
	parts := strings.Split(c.text(0), separator)
	if n < 0 {
		return TextValue(strings.Join(parts[max(len(parts)+n, 0):], separator))
	}
	return TextValue(strings.Join(parts[:min(n, len(parts))], separator))
}

func findInSet(c *call) Value {
	if c.text(1) == "" {
		return IntValue(0)
	}
	letters := collationOf(c.Dialect, c.expr.Args...)
	letters.IgnoreTrailingSpace = false
	return intResult(slices.Index(strings.Split(letters.Fold(c.text(1)), ","), letters.Fold(c.text(0))) + 1)
}

func firstCharacter(c *call) Value {
	s := c.text(0)
	switch {
	case s == "" && c.Dialect == SQLite:
		return Value{}
	case s == "":
		return IntValue(0)
	case c.Dialect == MySQL:
		return IntValue(int64(s[0]))
	}
	r, _ := utf8.DecodeRuneInString(s)
	return IntValue(int64(r))
}
