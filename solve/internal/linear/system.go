// Package linear finds the values that one variable can take under linear relations between
// integers and reals, in exact arithmetic.
//
// It eliminates the other variables (Fourier–Motzkin, with each derived bound tightened to the
// integers), which never loses a solution. So "no values" is a proof, while a value that it offers
// may still have no integer extension: the caller assigns it and asks again.
package linear

import "slices"

// Range is the integers Lo, Lo+Step, ... up to Hi, which is one of them.
type Range struct {
	Lo, Hi, Step Int
}

// Between returns the integers from lo to hi.
func Between(lo, hi Int) Range { return Range{lo, hi, N(1)} }

// Empty reports whether r has no integers.
func (r Range) Empty() bool { return r.Lo.Cmp(r.Hi) > 0 }

// Count returns how many integers r has.
func (r Range) Count() Int { return Max(r.Hi.Sub(r.Lo).Floor(r.Step).Add(N(1)), Int{}) }

// At returns the i-th integer of r, counted from 0.
func (r Range) At(i Int) Int { return r.Lo.Add(i.Mul(r.Step)) }

// Has reports whether n is in r.
func (r Range) Has(n Int) bool {
	return n.Cmp(r.Lo) >= 0 && n.Cmp(r.Hi) <= 0 && (r.Step.Is(1) || n.Sub(r.Lo).Mod(r.Step).Is(0))
}

// Within returns the part of r from lo to hi.
func (r Range) Within(lo, hi Int) Range {
	if r.Step.Is(1) {
		return Between(Max(lo, r.Lo), Min(hi, r.Hi))
	}
	return Range{r.At(Max(lo, r.Lo).Sub(r.Lo).Ceil(r.Step)), r.At(Min(hi, r.Hi).Sub(r.Lo).Floor(r.Step)), r.Step}
}

// Multiples returns the part of r that m divides, or an empty Range where that takes more than
// a glance to find.
func (r Range) Multiples(m Int) Range {
	step := m.Mul(r.Step).Floor(gcd(m, r.Step))
	if !r.Lo.Mod(r.Step).Is(0) {
		return Between(N(1), N(0))
	}
	return Range{r.Lo.Ceil(step).Mul(step), r.Hi.Floor(step).Mul(step), step}
}

// Relation compares a Form with 0.
type Relation uint8

// The relations.
const (
	Zero Relation = iota
	NotNegative
	Positive
)

type row struct {
	sum
	relation Relation
}

type variable struct {
	lo, hi Int
	real   bool
}

// System is a conjunction of linear relations. The zero System has none.
type System struct {
	vars       []variable
	rows       []row
	impossible bool
}

// Reset empties s, and keeps its memory.
func (s *System) Reset() { *s = System{vars: s.vars[:0], rows: s.rows[:0]} }

// Integer adds a variable that takes the integers from lo to hi.
func (s *System) Integer(lo, hi Int) Var {
	s.vars = append(s.vars, variable{lo: lo, hi: hi})
	return Var(len(s.vars) - 1)
}

// Real adds a variable that takes every number from lo to hi.
func (s *System) Real(lo, hi Int) Var {
	v := s.Integer(lo, hi)
	s.vars[v].real = true
	return v
}

// Require adds the relation between f and 0.
func (s *System) Require(f Form, relation Relation) { s.add(row{f.sum, relation}) }

func (s *System) integral(a sum) bool {
	return !slices.ContainsFunc(a.terms, func(t term) bool { return s.vars[t.v].real })
}

// add tightens r, and keeps it unless the variables' bounds can say as much.
func (s *System) add(r row) {
	if len(r.terms) == 0 {
		sign := r.constant.Sign()
		s.impossible = s.impossible || sign < 0 || sign == 0 && r.relation == Positive || sign > 0 && r.relation == Zero
		return
	}
	integral, g := s.integral(r.sum), r.divisor()
	switch {
	case !integral:
		g = gcd(g, r.constant)
	case r.relation == Positive:
		r.constant, r.relation = r.constant.Sub(N(1)), NotNegative
	case r.relation == Zero && !r.constant.Mod(g).Is(0):
		s.impossible = true
	}
	r.sum = r.over(g)
	if len(r.terms) == 1 {
		if s.bound(r); integral {
			return
		}
	}
	for i, other := range s.rows {
		if r.relation != Zero && other.relation != Zero && slices.EqualFunc(r.terms, other.terms, sameTerm) {
			if c := r.constant.Cmp(other.constant); c < 0 || c == 0 && r.relation == Positive {
				s.rows[i] = r
			}
			return
		}
	}
	s.rows = append(s.rows, r)
}

func sameTerm(a, b term) bool { return a.v == b.v && a.coef.Cmp(b.coef) == 0 }

// bound narrows the variable of a row that has only one, rounding outwards.
func (s *System) bound(r row) {
	t := r.terms[0]
	v, limit := &s.vars[t.v], r.constant.Neg()
	if r.relation == Zero || t.coef.Sign() > 0 {
		v.lo = Max(v.lo, limit.Floor(t.coef))
	}
	if r.relation == Zero || t.coef.Sign() < 0 {
		v.hi = Min(v.hi, limit.Ceil(t.coef))
	}
	s.impossible = s.impossible || v.lo.Cmp(v.hi) > 0
}

// span returns bounds on a from those of its variables.
func (s *System) span(a sum) (lo, hi Int) {
	lo, hi = a.constant, a.constant
	for _, t := range a.terms {
		x, y := s.vars[t.v].lo.Mul(t.coef), s.vars[t.v].hi.Mul(t.coef)
		lo, hi = lo.Add(Min(x, y)), hi.Add(Max(x, y))
	}
	return lo, hi
}

// Bounds returns integers that f lies between.
func (s *System) Bounds(f Form) (lo, hi Int) {
	lo, hi = s.span(f.sum)
	return lo.Floor(f.den), hi.Ceil(f.den)
}

// Grain returns an n such that f is always a multiple of 1/n, unless it has a real variable.
func (s *System) Grain(f Form) (n Int, ok bool) { return f.den, s.integral(f.sum) }

// Tighten narrows each variable by what each row and the bounds of its other variables imply.
func (s *System) Tighten() {
	for _, r := range s.rows {
		lo, hi := s.span(r.sum)
		for _, t := range r.terms {
			v := s.vars[t.v]
			x, y := v.lo.Mul(t.coef), v.hi.Mul(t.coef)
			s.bound(row{sum{[]term{t}, hi.Sub(Max(x, y))}, NotNegative})
			if r.relation == Zero {
				s.bound(row{sum{[]term{{t.v, t.coef.Neg()}}, Min(x, y).Sub(lo)}, NotNegative})
			}
		}
	}
}

// BoundProduct requires that p lie between the least and the greatest that f × g can be by their bounds.
func (s *System) BoundProduct(p, f, g Form) {
	fLo, fHi := s.span(f.sum)
	gLo, gHi := s.span(g.sum)
	corners, den := []Int{fLo.Mul(gLo), fLo.Mul(gHi), fHi.Mul(gLo), fHi.Mul(gHi)}, f.den.Mul(g.den)
	s.Require(p.Sub(Constant(slices.MinFunc(corners, Int.Cmp), den)), NotNegative)
	s.Require(Constant(slices.MaxFunc(corners, Int.Cmp), den).Sub(p), NotNegative)
}

// Multiply requires that p lie within the McCormick envelope of f × g, the tightest linear bounds
// on a product that follow from the present bounds on its factors.
func (s *System) Multiply(p, f, g Form) {
	fLo, fHi := s.extent(f.sum)
	gLo, gHi := s.extent(g.sum)
	p, f, g = p.Scale(f.den.Mul(g.den), N(1)), Form{f.sum, N(1)}, Form{g.sum, N(1)}
	corner := func(a, b Int, sign int64) { // (f-a)(g-b) has the sign
		plane := f.Scale(b, N(1)).Add(g.Scale(a, N(1))).Sub(Constant(a.Mul(b), N(1)))
		s.Require(p.Sub(plane).Scale(N(sign), N(1)), NotNegative)
	}
	corner(fLo, gLo, 1)
	corner(fHi, gHi, 1)
	corner(fLo, gHi, -1)
	corner(fHi, gLo, -1)
}
