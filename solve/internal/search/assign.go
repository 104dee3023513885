package search

import (
	"iter"
	"slices"

	"github.com/twdb/twdb/schema/expr"
	"github.com/twdb/twdb/solve/internal/linear"
)

// This file finds values for a conjunction of atoms, one cell at a time.

// width is how hard a round of search tries each cell.
type width struct {
	samples int   // values tried from a range
	whole   int64 // a range of at most so many is tried in full
	split   bool  // halve a range that sampling fails on, so that bounds on products tighten
}

var widths = [...]width{{samples: 3, whole: 8}, {samples: 24, whole: 400}, {samples: 2, whole: 8, split: true}}

// quickSteps is about what the first round may spend on each atom.
const quickSteps = 20

// offer is the values worth trying for a cell.
type offer struct {
	values iter.Seq[expr.Value]
	// complete is set where no value that is left out could do.
	complete bool
	// halves, if set, are ranges that between them hold every value.
	halves []narrowing
}

func listed(complete bool, values ...expr.Value) offer {
	return offer{values: slices.Values(values), complete: complete}
}

// solveAtoms makes the atoms hold. It leaves their cells free, for later choices to move again.
func (s *Solver) solveAtoms(atoms []*Condition, rounds []width) Verdict {
	verdict := Valid
	for group := range s.brokenGroups(atoms) {
		mark := len(s.trail)
		switch s.solveGroup(group, rounds) {
		case Invalid:
			return Invalid
		case Undecided:
			verdict = Undecided
		}
		s.release(mark)
	}
	return verdict
}

// release frees the cells that were held since the mark, and keeps their values.
func (s *Solver) release(mark int) {
	for _, c := range slices.Backward(s.trail[mark:]) {
		*s.state(c.cell) = c.status
	}
}

// brokenGroups yields each set of atoms that free cells tie together, if one of them is broken.
func (s *Solver) brokenGroups(atoms []*Condition) iter.Seq[[]*Condition] {
	return func(yield func([]*Condition) bool) {
		for rest := atoms; ; {
			i := slices.IndexFunc(rest, s.broken)
			if i < 0 {
				return
			}
			if len(rest) == len(atoms) {
				rest = slices.Clone(atoms)
			}
			rest[0], rest[i] = rest[i], rest[0]
			n := 1
			var visited []Cell
			for done := 0; done < n; done++ {
				for _, x := range rest[done].cells {
					if !s.Free(x) || slices.Contains(visited, x) {
						continue
					}
					visited = append(visited, x)
					for j := n; j < len(rest); j++ {
						if rest[j].reads(x) {
							rest[n], rest[j], n = rest[j], rest[n], n+1
						}
					}
				}
			}
			if !yield(rest[:n:n]) {
				return
			}
			rest = rest[n:]
		}
	}
}

func (s *Solver) freeCells(atoms []*Condition) []Cell {
	var cells []Cell
	for _, a := range atoms {
		for _, x := range a.cells {
			if s.Free(x) && !slices.Contains(cells, x) {
				cells = append(cells, x)
			}
		}
	}
	return cells
}

func filter(atoms []*Condition, keep func(*Condition) bool) []*Condition {
	kept := make([]*Condition, 0, len(atoms))
	for _, a := range atoms {
		if keep(a) {
			kept = append(kept, a)
		}
	}
	return kept
}

// alone reports whether x is the one free cell of a.
func (s *Solver) alone(a *Condition, x Cell) bool {
	return a.reads(x) && !slices.ContainsFunc(a.cells, func(y Cell) bool { return y != x && s.Free(y) })
}

func (s *Solver) solveGroup(group []*Condition, rounds []width) Verdict {
	cells := s.freeCells(group)
	if len(cells) <= 1 {
		return s.widen(group, rounds)
	}
	// A few cells that their own atoms refute would otherwise be found out anew under each value of
	// the others. So each cell is solved alone first, and in a thorough search each atom's cells.
	parts := slices.Collect(slices.Chunk(cells, 1))
	for _, a := range group {
		if some := s.freeCells([]*Condition{a}); rounds[0] != widths[0] && len(some) > 1 && len(some) < len(cells) {
			parts = append(parts, some)
		}
	}
	for _, part := range parts {
		own := filter(group, func(a *Condition) bool {
			return !slices.ContainsFunc(a.cells, func(x Cell) bool { return s.Free(x) && !slices.Contains(part, x) })
		})
		mark := len(s.trail)
		if verdict := s.widen(own, rounds); verdict == Invalid || verdict == Undecided && len(part) == 1 {
			return verdict
		}
		s.release(mark)
	}
	if s.repair(group) {
		return Valid
	}
	return s.widen(group, rounds)
}

// repair mends each broken atom by moving one cell, and reports whether that was enough.
func (s *Solver) repair(group []*Condition) bool {
	mark := len(s.trail)
	s.width = widths[0]
	for {
		i := slices.IndexFunc(group, s.broken)
		if i < 0 {
			return true
		}
		cells := s.freeCells(group[i : i+1])
		if x, ok := s.computed(group[i]); ok {
			cells = []Cell{x}
		}
		turn := s.Intn(max(len(cells), 1))
		if !slices.ContainsFunc(slices.Concat(cells[turn:], cells[:turn]), func(x Cell) bool { return s.move(x, group) }) {
			s.undo(mark)
			return false
		}
	}
}

// move gives x a value that suits the other cells as they are, but for those that are computed from it.
func (s *Solver) move(x Cell, group []*Condition) bool {
	atoms := filter(group, func(a *Condition) bool {
		y, ok := s.computed(a)
		return a.reads(x) && (!ok || y == x)
	})
	mark := len(s.trail)
	for _, y := range s.freeCells(atoms) {
		if y != x {
			s.Pin(y, s.Value(y))
		}
	}
	ok := s.assign(atoms) == Valid
	v := s.Value(x)
	if s.undo(mark); ok {
		s.Pin(x, v)
	}
	return ok
}

// computed returns the free cell that an equation defines from others.
func (s *Solver) computed(a *Condition) (Cell, bool) {
	if a.defines != nil {
		return CellOf(a.defines), s.Free(CellOf(a.defines))
	}
	if a.expr.Op == expr.Eq && a.want == True && len(a.cells) > 1 {
		for _, side := range a.expr.Args {
			if side = bare(side); side.Op == expr.Column && s.Free(CellOf(side)) {
				return CellOf(side), true
			}
		}
	}
	return Cell{}, false
}

// widen searches in rounds that try more and more values for each cell.
func (s *Solver) widen(group []*Condition, rounds []width) Verdict {
	if !slices.ContainsFunc(group, s.broken) {
		return Valid
	}
	// Half of the steps are kept back for other branches, and the rounds share the rest.
	spare := s.steps / 2
	s.steps -= spare
	verdict := Undecided
	for i := 0; i < len(rounds) && verdict == Undecided; i++ {
		later := s.steps - s.steps/(len(rounds)-i)
		if rounds[i] == widths[0] {
			later = max(later, s.steps-quickSteps*(len(group)+len(group)*len(group)/16))
		}
		s.width, s.steps = rounds[i], s.steps-later
		verdict = s.assign(group)
		s.steps = max(s.steps, 0) + later
	}
	s.steps = max(s.steps, 0) + spare
	return verdict
}

// assign holds one cell of a group at each value on offer, and solves what is left of the group.
func (s *Solver) assign(group []*Condition) Verdict {
	x, o, ok := s.pick(group)
	if !ok {
		return Invalid
	}
	verdict, mark := Invalid, len(s.trail)
	own := filter(group, func(a *Condition) bool { return s.alone(a, x) })
	for v := range o.values {
		if !s.spend() {
			return Undecided
		}
		if s.Pin(x, v); !slices.ContainsFunc(own, s.broken) {
			if len(own) == len(group) {
				return Valid
			}
			if verdict = verdict.Or(s.assignRest(group)); verdict == Valid {
				return Valid
			}
		}
		s.undo(mark)
	}
	switch {
	case o.complete:
		return verdict
	case o.halves == nil:
		return Undecided
	}
	verdict = Invalid
	for _, half := range o.halves {
		s.narrowed = append(s.narrowed, half)
		verdict = verdict.Or(s.assign(group))
		if s.narrowed = s.narrowed[:len(s.narrowed)-1]; verdict == Valid || s.steps < 0 {
			return verdict.Or(Undecided)
		}
	}
	return verdict
}

func (s *Solver) assignRest(atoms []*Condition) Verdict {
	for group := range s.brokenGroups(atoms) {
		if verdict := s.assign(group); verdict != Valid {
			return verdict
		}
	}
	return Valid
}

// pick chooses the cell to assign next, with its values. It returns false where the group is
// refuted as it stands.
func (s *Solver) pick(group []*Condition) (Cell, offer, bool) {
	cells := s.freeCells(group)
	if len(cells) == 0 {
		return Cell{}, offer{}, false
	}
	var x Cell
	var few []expr.Value
	found := false
	for _, y := range cells {
		if values, ok := s.finite(y, group); ok && (!found || len(values) < len(few)) {
			x, few, found = y, values, true
		}
	}
	if found && (len(few) <= 1 || len(cells) == 1) {
		return x, s.offerFinite(x, few), true
	}
	r := s.relax(group)
	if !found {
		x = s.hardest(cells, group, r)
	}
	span, ok := r.project(x)
	switch t := s.typeOf(x); {
	case !ok:
		return x, offer{}, false
	case found:
		return x, s.offerFinite(x, few), true
	case ordered(t):
		return x, s.offerNumbers(x, span, group, r), true
	case t.Family == expr.TextType || t.Family == expr.BytesType:
		return x, s.offerStrings(x, span, group), true
	}
	return x, offer{values: s.guesses(x, span, group, nil)}, true
}

// hardest returns the cell that the others should follow: one with next to no choice, then one that
// only evaluation can judge or a factor of a product, and last of all a computed one. Among equals
// it takes the one with the fewest values, or when halving the most.
func (s *Solver) hardest(cells []Cell, group []*Condition, r *relaxation) Cell {
	if len(cells) == 1 {
		return cells[0]
	}
	r.system.Tighten()
	rank := func(x Cell) int {
		if ordered(s.typeOf(x)) && !dense(s.typeOf(x)) && r.room(x).Cmp(linear.N(2)) < 0 {
			return -1
		}
		n := 0
		for _, a := range group {
			if y, ok := s.computed(a); ok && y == x {
				n |= 4
				if a.defines != nil {
					n |= 16
				}
			}
		}
		if ordered(s.typeOf(x)) && !slices.Contains(r.curved, x) {
			n |= 8
		}
		if lo, hi := r.system.Bounds(r.variable(x).Form()); dense(s.typeOf(x)) {
			n |= 2
		} else if !s.width.split || lo.Sign() >= 0 || hi.Sign() < 0 {
			n |= 1
		}
		return n
	}
	best, least := cells[0], rank(cells[0])
	for _, x := range cells[1:] {
		if n := rank(x); n < least || n == least && (r.room(x).Cmp(r.room(best)) < 0) != s.width.split {
			best, least = x, n
		}
	}
	return best
}

// finite returns every value that x can take, where its type or an equation lists them.
func (s *Solver) finite(x Cell, group []*Condition) (values []expr.Value, ok bool) {
	t := s.typeOf(x)
	for _, a := range group {
		if !s.alone(a, x) {
			continue
		}
		if a.defines != nil && CellOf(a.defines) == x {
			if v, err := a.stored(s.rows); err == nil && (!v.IsNull() || s.nullable(x)) {
				return []expr.Value{v}, true
			}
			return nil, true
		}
		sides := a.equals(x)
		if sides == nil {
			continue
		}
		if !a.loose(t) {
			values = nil
		}
		for _, side := range sides {
			if v, err := a.scope.eval(side, s.rows); err == nil && !v.IsNull() {
				if v, fits := s.store(t, v); fits {
					values = append(values, v)
				}
			}
		}
		if !a.loose(t) {
			return values, true
		}
		ok = true
	}
	switch {
	case ok:
		return append(values, s.respelled(t, values)...), true
	case t.Family == expr.BoolType:
		values = []expr.Value{expr.BoolValue(false), expr.BoolValue(true)}
	case t.Family == expr.EnumType:
		for _, label := range t.Labels {
			values = append(values, expr.TextValue(label))
		}
	default:
		return nil, false
	}
	return values, true
}

// equals returns the expressions, free of x, of which the atom says that x is one.
func (c *Condition) equals(x Cell) []*expr.Expr {
	e := c.expr
	if c.want != True || c.defines != nil || e.Op != expr.Eq && e.Op != expr.In {
		return nil
	}
	is := func(e *expr.Expr) bool { return bare(e).Op == expr.Column && CellOf(bare(e)) == x }
	switch {
	case is(e.Args[0]) && (e.Op == expr.In || !slices.Contains(cellsOf(e.Args[1]), x)):
		return e.Args[1:]
	case e.Op == expr.Eq && is(e.Args[1]) && !slices.Contains(cellsOf(e.Args[0]), x):
		return e.Args[:1]
	}
	return nil
}

func (s *Solver) nullable(x Cell) bool { return *s.state(x)&notNull == 0 }

// offerFinite starts at the proposal if that is among the values, and else at a seeded one.
func (s *Solver) offerFinite(x Cell, values []expr.Value) offer {
	start := slices.Index(values, s.Value(x))
	if start < 0 && len(values) > 0 {
		start = s.Intn(len(values))
		if s.typeOf(x).Collation != (expr.Collation{}) && s.typeOf(x).Family == expr.TextType {
			start /= spellings
		}
	}
	if start > 0 {
		values = slices.Concat(values[start:], values[:start])
	}
	if s.nullable(x) {
		values = append(values, expr.Value{})
	}
	return listed(true, values...)
}
