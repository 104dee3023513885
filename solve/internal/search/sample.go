package search

import (
	"fmt"

	"github.com/twdb/twdb/schema/expr"
	"github.com/twdb/twdb/solve/internal/linear"
)

// sample returns a seeded value of the type, for a cell that has no proposal.
func (s *Solver) sample(t *expr.Type) expr.Value { return s.sampleWithin(t, 0) }

// sampleWithin is sample, with numbers and times as far afield as that attempt of scatter goes.
func (s *Solver) sampleWithin(t *expr.Type, attempt int) expr.Value {
	if ordered(t) {
		g := gridOf(t, 2)
		near := one
		switch g.kind {
		case expr.Date, expr.Timestamp:
			near = g.steps(19700*day, 1) // late in 2023
		case expr.Time:
			near = g.steps(day, 2)
		}
		return g.value(s.scatter(g, linear.Between(g.bounds()), near, attempt))
	}
	var text string
	switch t.Family {
	case expr.BoolType:
		return expr.BoolValue(s.Intn(2) == 1)
	case expr.EnumType, expr.SetType:
		if len(t.Labels) > 0 {
			text = t.Labels[s.Intn(len(t.Labels))]
		}
	case expr.BitType:
		text = s.word("01", t)
	case expr.JSONType:
		text = fmt.Sprintf(`{"id": %d}`, s.Intn(1<<20))
	case expr.UUIDType:
		text = fmt.Sprintf("%08x-%04x-4%03x-8%03x-%012x", s.Intn(1<<30), s.Intn(1<<16), s.Intn(1<<12), s.Intn(1<<12), s.next()>>16)
	case expr.ArrayType:
		text = "{" + quoteElement(s.sample(t.Elem)) + "}"
	case expr.RangeType, expr.MultirangeType:
		lo := s.sample(t.Elem)
		hi, _ := t.Elem.Next(lo, int64(1+s.Intn(20)))
		if text = "[" + quoteElement(lo) + "," + quoteElement(hi) + ")"; t.Family == expr.MultirangeType {
			text = "{" + text + "}"
		}
	case expr.BytesType:
		return expr.Value{Kind: expr.Bytes, S: s.word(letters, t)}
	case expr.TextType, expr.AnyType:
		text = s.word(letters, t)
	default:
		if t.Name != "inet" && t.Name != "cidr" {
			return expr.Value{Kind: expr.Default} // only the caller has values of such a type
		}
		text = s.address() + "/32"
	}
	return expr.TextValue(text)
}

func (s *Solver) address() string {
	return fmt.Sprintf("10.%d.%d.%d", s.Intn(256), s.Intn(256), s.Intn(256))
}

const letters = "abcdefghijklmnopqrstuvwxyz"

func (s *Solver) word(alphabet string, t *expr.Type) string {
	n := 8
	if t.Length > 0 && (t.FixedLength || t.Length < n) {
		n = t.Length
	}
	word := make([]byte, n)
	for i := range word {
		word[i] = alphabet[s.Intn(len(alphabet))]
	}
	return string(word)
}
