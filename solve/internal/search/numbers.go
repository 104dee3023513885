package search

import (
	"slices"

	"github.com/twdb/twdb/schema/expr"
	"github.com/twdb/twdb/solve/internal/linear"
)

// calendarSamples is how many more values a date or time gets where only its fields are left to meet.
const calendarSamples = 1000

// offerNumbers offers an ordered cell its proposal, then values of span that spread out from it.
func (s *Solver) offerNumbers(x Cell, span linear.Range, group []*Condition, r *relaxation) offer {
	t, proposal := s.typeOf(x), s.Value(x)
	g := gridOf(t, r.decimals)
	near, ok := g.index(proposal)
	if !ok {
		near, _ = g.index(s.sample(t))
	}
	excluded := 0
	for _, a := range group {
		if a.want == False && (a.expr.Op == expr.In || a.expr.Op == expr.Eq) && a.reads(x) {
			excluded += len(a.expr.Args) - 1
		}
	}
	count, _ := span.Count().Int64()
	whole, samples := count <= s.width.whole+int64(excluded), s.width.samples+excluded
	if temporal(t) && s.width.samples > widths[0].samples && slices.Contains(r.curved, x) && len(r.cells) <= 1 {
		samples += calendarSamples
	}
	// A dense type has values off its grid, unless its bounds meet.
	o := offer{complete: whole && (!dense(t) || count == 1)}
	if !whole && s.width.split && !dense(t) && slices.Contains(r.factors, x) {
		middle := span.At(span.Count().Floor(linear.N(2)))
		if span.Lo.Sign() < 0 && span.Hi.Sign() >= 0 { // bounds on a product are weak until its sign is known
			middle = linear.Int{}
		}
		o.halves = []narrowing{{x, span.Lo, middle.Sub(one)}, {x, middle, span.Hi}}
		if near.Cmp(middle) >= 0 {
			slices.Reverse(o.halves)
		}
	}
	o.values = func(yield func(expr.Value) bool) {
		if ok && (span.Has(near) || dense(t) && span.Has(near.Add(one))) && !yield(proposal) {
			return
		}
		if whole && count > 0 {
			start, _ := s.scatter(g, span, near, 0).Sub(span.Lo).Floor(span.Step).Int64()
			for i := range count {
				if !yield(g.value(span.At(linear.N((start + i) % count)))) {
					return
				}
			}
		}
		for _, image := range s.images(x, proposal, group) {
			if n, ok := g.index(image); ok && !whole && span.Has(n) && !yield(g.value(n)) {
				return
			}
		}
		for i := 0; !whole && i < samples; i++ {
			if !yield(g.value(s.scatter(g, span, near, i%36))) {
				return
			}
		}
		for _, n := range s.landmarks(g, span, group, !whole && s.width.samples > widths[0].samples) {
			if !yield(g.value(n)) {
				return
			}
		}
		if s.nullable(x) {
			yield(expr.Value{})
		}
	}
	return o
}

// landmarks returns, if wanted, the ends of span and its values at and beside the group's constants.
func (s *Solver) landmarks(g grid, span linear.Range, group []*Condition, wanted bool) []linear.Int {
	if !wanted {
		return nil
	}
	var marks []linear.Int
	for _, v := range append(s.constants(group), expr.IntValue(0)) {
		if n, ok := g.index(v); ok && len(marks) < 24 {
			marks = append(marks, n, n.Add(one), n.Sub(one))
		}
	}
	return append(slices.DeleteFunc(marks, func(n linear.Int) bool { return !span.Has(n) }), span.Lo, span.Hi)
}

// scatter returns a seeded value of span, as a person might have chosen it: as close to the bound
// as the proposal was beyond it, no finer than cents or seconds, and of the proposal's sign. Later
// attempts reach further, and are rounder, since floats compute round numbers exactly.
func (s *Solver) scatter(g grid, span linear.Range, near linear.Int, attempt int) linear.Int {
	var reach, grain, round linear.Int
	anchor := linear.Min(linear.Max(near, span.Lo), span.Hi)
	switch g.kind {
	case expr.Date, expr.Timestamp:
		reach, grain, round = g.steps(90*day, 1), g.steps(second, 1), g.steps(day, [...]int64{1, 24, 96}[attempt/3%3])
	case expr.Time, expr.Interval:
		reach, grain, round = g.steps(day, 6), g.steps(second, 1), g.steps(day, [...]int64{24, 96}[attempt/3%2])
	default:
		reach, grain, round = linear.Max(g.steps(100, 1), anchor.Abs()), g.steps(1, 100), g.steps(1, 1)
	}
	reach = linear.Max(linear.Max(reach, anchor.Sub(near).Abs()), span.Step.Mul(linear.N(4)))
	if attempt%2 == 1 {
		reach = reach.Mul(linear.Pow10(min(attempt/2+1, 12)))
	} else if attempt%4 == 2 && attempt > 2 && !temporal(g.typ) {
		anchor = linear.Min(linear.Max(linear.Int{}, span.Lo), span.Hi)
		reach = linear.Max(round.Mul(linear.Pow10(attempt/4%3)), span.Step)
	}
	window := span.Within(anchor.Sub(reach), anchor.Add(reach))
	if positive := window.Within(one, window.Hi); near.Sign() > 0 && !positive.Empty() && attempt%8 != 7 {
		window = positive
	}
	if attempt%3 == 2 {
		grain = round
	}
	for ; grain.Cmp(one) > 0; grain = grain.Floor(linear.N(10)) {
		if coarse := window.Multiples(grain); !coarse.Empty() {
			window = coarse
			break
		}
	}
	return window.At(linear.N(int64(s.next() >> 1)).Mod(window.Count()))
}

// constants returns the values of the atoms' greatest terms that no free cell is under.
func (s *Solver) constants(atoms []*Condition) []expr.Value {
	var values []expr.Value
	for _, a := range atoms {
		a.expr.Walk(func(n *expr.Expr) bool {
			if s.varies(n) || n == a.expr {
				return true
			}
			if v, err := a.scope.eval(n, s.rows); err == nil && !v.IsNull() && !unknown(v) && len(values) < 64 && !slices.Contains(values, v) {
				values = append(values, v)
			}
			return false
		})
	}
	return values
}
