package expr

import (
	"cmp"
	"strings"
)

// item takes one element of an array or bound of a range, up to one of the characters in ends.
func (s *scanner) item(ends string) (text string, wasQuoted bool) {
	s.skipSpaces()
	if !s.take('"') {
		return strings.TrimSpace(s.while(func(b byte) bool { return strings.IndexByte(ends, b) < 0 })), false
	}
	var out []byte
	for s.rest != "" && s.rest[0] != '"' {
		if s.take('\\'); s.rest != "" {
			out, s.rest = append(out, s.rest[0]), s.rest[1:]
		}
	}
	s.expect('"')
	s.skipSpaces()
	return string(out), true
}

// appendItem appends an element or bound, quoted if PostgreSQL would quote it.
func appendItem(b []byte, v Value) []byte {
	text := v.String()
	if v.IsNull() || text != "" && !strings.ContainsAny(text, "{}[](),\"\\ \t\n") && !strings.EqualFold(text, "null") {
		return append(b, text...)
	}
	return append(b, `"`+strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text)+`"`...)
}

// parseArray reads an array of one dimension. Without a type, its elements stay text.
func parseArray(text string, elem *Type) ([]Value, bool) {
	in := scanner{rest: strings.TrimSpace(text)}
	in.expect('{')
	in.skipSpaces()
	var elements []Value
	for !in.bad && !in.take('}') {
		if elements != nil {
			in.expect(',')
		}
		item, wasQuoted := in.item(",{}")
		v := TextValue(item)
		if !wasQuoted && strings.EqualFold(item, "null") {
			v = Value{}
		} else if elem != nil {
			var err error
			v, err = elem.read(item)
			in.bad = in.bad || err != nil
		}
		elements = append(elements, v)
	}
	return elements, in.done()
}

func arrayValue(elements []Value) Value {
	b := []byte{'{'}
	for i, v := range elements {
		if i > 0 {
			b = append(b, ',')
		}
		b = appendItem(b, v)
	}
	return TextValue(string(append(b, '}')))
}

// span is a range. An empty one has no bounds.
type span struct {
	lower, upper edge
	empty        bool
}

// edge is one end of a span: just before its value, just after it, or with a NULL value infinitely
// far in that direction.
type edge struct {
	value Value
	side  int // -1 or 1
}

func (e edge) compare(other edge) int {
	switch {
	case e.value.IsNull() && other.value.IsNull():
		return cmp.Compare(e.side, other.side)
	case e.value.IsNull():
		return e.side
	case other.value.IsNull():
		return -other.side
	}
	return cmp.Or(Compare(e.value, other.value), cmp.Compare(e.side, other.side))
}

// newSpan returns the range between two values, with brackets such as "[)". Ranges of integers and
// dates take that form whatever they were given. ok is false if the bounds are the wrong way round.
func newSpan(lower, upper Value, brackets string, elem *Type) (s span, ok bool) {
	s = span{lower: edge{lower, -1}, upper: edge{upper, -1}}
	if brackets[0] == '(' && !lower.IsNull() {
		s.lower.side = 1
	}
	if brackets[1] == ']' || upper.IsNull() {
		s.upper.side = 1
	}
	for _, e := range []*edge{&s.lower, &s.upper} {
		discrete := e.value.Kind == Date && e.value.inCalendar() || e.value.Kind == Int
		if discrete && e.side == 1 && elem != nil && (elem.Family == IntType || elem.Family == DateType) {
			e.value.N++
			e.side = -1
		}
	}
	if s.lower.compare(s.upper) >= 0 {
		return span{empty: true}, Compare(lower, upper) <= 0
	}
	return s, true
}

// parseSpan reads a range. Without a type, its bounds are read as numbers or moments by their looks.
func parseSpan(text string, elem *Type) (span, bool) {
	if text = strings.TrimSpace(text); strings.EqualFold(text, "empty") {
		return span{empty: true}, true
	}
	if len(text) < 3 || !strings.Contains("[(", text[:1]) || !strings.Contains("])", text[len(text)-1:]) {
		return span{}, false
	}
	in := scanner{rest: text[1 : len(text)-1]}
	var bounds [2]Value
	for i := range bounds {
		if i > 0 {
			in.expect(',')
		}
		if item, _ := in.item(","); item != "" {
			bounds[i] = readBound(TextValue(item))
			in.bad = in.bad || bounds[i].Kind == Unknown
		}
	}
	s, ok := newSpan(bounds[0], bounds[1], text[:1]+text[len(text)-1:], elem)
	return s, ok && in.done()
}

func readBound(v Value) Value {
	if v.Kind != Text {
		return v
	}
	if n, ok := ParseNumber(v.S); ok {
		return n
	}
	return readTemporal(v.S, Time)
}

func (s span) value() Value {
	if s.empty {
		return TextValue("empty")
	}
	b := []byte{'('}
	if !s.lower.value.IsNull() {
		if s.lower.side < 0 {
			b[0] = '['
		}
		b = appendItem(b, s.lower.value)
	}
	b = append(b, ',')
	if !s.upper.value.IsNull() {
		if b = appendItem(b, s.upper.value); s.upper.side > 0 {
			return TextValue(string(b) + "]")
		}
	}
	return TextValue(string(b) + ")")
}

func (s span) contains(other span) bool {
	return other.empty || !s.empty && s.lower.compare(other.lower) <= 0 && s.upper.compare(other.upper) >= 0
}

func (s span) overlaps(other span) bool {
	return !s.empty && !other.empty && s.lower.compare(other.upper) < 0 && other.lower.compare(s.upper) < 0
}
