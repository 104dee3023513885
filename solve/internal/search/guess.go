package search

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/twdb/twdb/schema/expr"
	"github.com/twdb/twdb/solve/internal/linear"
)

// This file offers values where no theory applies: edits of the proposal, made from the constants
// and functions of the atoms that it breaks, and judged by evaluation.

// store returns v as a column of the type holds it, if it can.
func (s *Solver) store(t *expr.Type, v expr.Value) (expr.Value, bool) {
	if v.Kind == expr.Text && t.Family == expr.BytesType && s.Dialect != expr.Postgres {
		v.Kind = expr.Bytes
	}
	stored, err := t.Store(expr.Portable, v)
	return stored, err == nil
}

// guesses climbs from the proposal towards values that break none of the atoms on x alone.
func (s *Solver) guesses(x Cell, sizes linear.Range, group []*Condition) iter.Seq[expr.Value] {
	own := filter(group, func(a *Condition) bool { return s.alone(a, x) })
	wanted := s.width.samples
	return func(yield func(expr.Value) bool) {
		current := s.Value(x)
		if current.IsNull() || unknown(current) {
			current = s.Sample(x)
		}
		tried := map[expr.Value]bool{}
		for range 2 + len(own) {
			best, fewest := current, len(own)+1
			for _, edit := range s.edits(x, current, sizes, group) {
				v, fits := s.store(s.typeOf(x), edit)
				if !fits || tried[v] || v.IsNull() || unknown(v) {
					continue
				}
				tried[v] = true
				if n := len(s.brokenBy(x, v, own)); n == 0 {
					if wanted--; !yield(v) || wanted == 0 {
						return
					}
				} else if n < fewest {
					best, fewest = v, n
				}
			}
			s.steps -= len(tried) / 8
			current = best
		}
		if s.nullable(x) {
			yield(expr.Value{})
		}
	}
}

func (s *Solver) brokenBy(x Cell, v expr.Value, atoms []*Condition) []*Condition {
	defer s.undo(len(s.trail))
	s.Pin(x, v)
	return filter(atoms, s.broken)
}

// edits returns current and its neighbours, the likeliest first. They need not fit x's type.
func (s *Solver) edits(x Cell, current expr.Value, sizes linear.Range, group []*Condition) []expr.Value {
	t, edits := s.typeOf(x), []expr.Value{current}
	atoms := s.brokenBy(x, current, filter(group, func(a *Condition) bool { return s.alone(a, x) }))
	if len(atoms) == 0 {
		atoms = group
	}
	constants := s.constants(atoms)
	edits = append(edits, s.images(x, current, atoms)...)
	size := 0
	if n, _ := sizes.Lo.Int64(); n <= 10000 {
		size = int(n)
	}
	var texts []string
	switch {
	case t.Family == expr.JSONType || slices.ContainsFunc(atoms, readsJSON):
		texts = jsonEdits(current.S, size, atoms, constants)
	case t.Family == expr.ArrayType:
		texts = s.arrayEdits(t.Elem, size, constants)
	case t.Family == expr.SetType:
		texts = append(slices.Clone(t.Labels), strings.Join(t.Labels, ","))
	}
	for _, text := range texts {
		edits = append(edits, expr.TextValue(text))
	}
	edits = append(edits, s.Sample(x), s.Sample(x))
	for _, c := range constants {
		edits = append(edits, c)
		if c.IsNumber() {
			above, _ := expr.Arith(expr.Portable, expr.Add, c, expr.IntValue(1))
			below, _ := expr.Arith(expr.Portable, expr.Sub, c, expr.IntValue(1))
			edits = append(edits, above, below)
		} else if text := c.String(); t.Family == expr.TextType || t.Family == expr.AnyType || t.Family == expr.SpecialTextType {
			middle := len(current.S) / 2
			for _, edit := range [...]string{
				strings.ReplaceAll(current.S, text, ""), current.S + text, text + current.S,
				strings.ToValidUTF8(current.S[:middle]+text+current.S[middle:], ""), text + "a",
			} {
				edits = append(edits, expr.TextValue(edit))
			}
		}
	}
	// A text column may be meant for any of these, as it often is in SQLite.
	for _, family := range [...]expr.Family{expr.IntType, expr.DateType, expr.TimestampType, expr.TimeType, expr.UUIDType, expr.FloatType} {
		v := s.sample(&expr.Type{Family: family, Precision: 53})
		if edits = append(edits, v); t.Family == expr.AnyType {
			edits[len(edits)-1] = expr.TextValue(v.String())
		}
	}
	for _, text := range [...]string{"a", "z", "A", "0", "", " ", "empty"} {
		edits = append(edits, expr.TextValue(text))
	}
	return append(edits, expr.IntValue(0), expr.FloatValue(0.5), expr.Value{Kind: expr.Bytes, S: "a"})
}

// images returns what the atoms' functions make of current, since c = f(c) often holds of f(c).
func (s *Solver) images(x Cell, current expr.Value, atoms []*Condition) (images []expr.Value) {
	defer s.undo(len(s.trail))
	s.set(x, current, 0)
	for _, a := range atoms {
		if a.expr.Op != expr.Eq {
			continue
		}
		for _, side := range a.expr.Args {
			if v, err := a.scope.eval(side, s.rows); err == nil && side.Op != expr.Column && v.Kind == current.Kind {
				images = append(images, v)
			}
		}
	}
	return images
}

// arrayEdits returns arrays of about the size, of seeded elements and of the constants.
func (s *Solver) arrayEdits(element *expr.Type, size int, constants []expr.Value) (arrays []string) {
	var named []string
	for _, c := range constants {
		if list, ok := strings.CutPrefix(c.S, "{"); ok {
			named = append(named, strings.Split(strings.TrimSuffix(list, "}"), ",")...)
		} else if v, ok := s.store(element, c); ok {
			named = append(named, quoteElement(v))
		}
	}
	for _, n := range [...]int{max(size, 1), size, size + 1, size + 2} {
		seeded, taken := make([]string, n), make([]string, n)
		for i := range n {
			if seeded[i] = quoteElement(s.sample(element)); len(named) > 0 {
				taken[i] = named[i%len(named)]
			}
		}
		if arrays = append(arrays, "{"+strings.Join(seeded, ",")+"}"); len(named) > 0 {
			copy(seeded, named)
			arrays = append(arrays, "{"+strings.Join(seeded, ",")+"}", "{"+strings.Join(taken, ",")+"}")
		}
	}
	return append(arrays, "{"+strings.Join(named, ",")+"}")
}

func quoteElement(v expr.Value) string {
	text := v.String()
	if text != "" && !strings.ContainsAny(text, `{}()[],"\ `) && !strings.EqualFold(text, "null") {
		return text
	}
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `"`
}

// sample returns a seeded value of the type, for a cell that has no proposal.
func (s *Solver) sample(t *expr.Type) expr.Value {
	if ordered(t) {
		g := gridOf(t, 2)
		near := one
		if g.kind == expr.Date || g.kind == expr.Timestamp {
			near = g.steps(19700*day, 1) // late in 2023
		} else if g.kind == expr.Time {
			near = g.steps(day, 2)
		}
		return g.value(s.scatter(g, linear.Between(g.bounds()), near, 0))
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
			return expr.Value{Kind: expr.Unknown} // only the caller has values of such a type
		}
		text = fmt.Sprintf("10.%d.%d.%d/32", s.Intn(256), s.Intn(256), s.Intn(256))
	}
	return expr.TextValue(text)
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
