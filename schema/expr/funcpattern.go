package expr

import "strings"

func patternFunctions() map[string]function {
	return map[string]function{
		"regexp_like": strict(2, 3, regexpLike), "regexp_replace": strict(3, 4, regexpReplace),
		"similar_to_escape": strict(1, 2, similarTo), "similar_escape": lenient(2, 2, similarTo),
	}
}

func similarTo(c *call) Value {
	switch {
	case c.args[0].IsNull():
		return Value{}
	case c.has(1) && !c.args[1].IsNull():
		return TextValue(similarToRegexp(c.text(0), c.text(1)))
	}
	return TextValue(similarToRegexp(c.text(0), `\`))
}

// search returns the positions of the matches, with their groups, of the second argument in the first.
func (c *call) search(flags string, limit int) [][]int {
	letters := collationOf(c.Dialect, c.expr.Args[:2]...)
	if strings.ContainsAny(flags, "ic") {
		letters.IgnoreCase = strings.LastIndexByte(flags, 'i') > strings.LastIndexByte(flags, 'c')
	}
	re, err := Pattern(c.Dialect, Regexp, c.text(1), "", letters)
	if err != nil || strings.Trim(flags, "icg") != "" || !isASCII(c.text(0)) && hasNamedClass(c.text(1)) {
		c.unsure = true
		return nil
	}
	return re.FindAllStringSubmatchIndex(c.text(0), limit)
}

func regexpLike(c *call) Value {
	if c.has(2) {
		return BoolValue(c.search(c.text(2), 1) != nil)
	}
	return BoolValue(c.search("", 1) != nil)
}

// firstMatch is PostgreSQL's substring(text FROM pattern): the first group, or else the whole match.
func firstMatch(c *call) Value {
	matches := c.search("", 1)
	if c.unsure = c.unsure || c.has(2); matches == nil {
		return Value{}
	}
	at := matches[0]
	if len(at) > 2 {
		at = at[2:]
	}
	if at[0] < 0 {
		return Value{}
	}
	return TextValue(c.text(0)[at[0]:at[1]])
}

func regexpReplace(c *call) Value {
	s, with, flags, limit := c.text(0), c.text(2), "", -1
	if c.has(3) {
		flags = c.text(3)
	}
	if c.Dialect == Postgres && !strings.Contains(flags, "g") {
		limit = 1
	}
	if strings.ContainsAny(with, `\$`) || len(s)*len(with) > maxText {
		return unknown // the engines differ on references to groups
	}
	var out strings.Builder
	end := 0
	for _, at := range c.search(flags, limit) {
		out.WriteString(s[end:at[0]] + with)
		end = at[1]
	}
	return TextValue(out.String() + s[end:])
}
