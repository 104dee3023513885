package sat

import (
	"github.com/go-air/gini"
	"github.com/go-air/gini/z"
)

// Incremental is a plain SAT solver, to which clauses can be added between solves. It is
// deterministic, but a model depends on the calls before it. It is not safe for concurrent use.
type Incremental struct {
	g    *gini.Gini
	vars Lit
	why  []z.Lit
	// contradictory is kept here because gini forgets a conflict among units once a clause is added.
	contradictory bool
}

// NewIncremental returns a solver with no variables.
func NewIncremental() *Incremental {
	return &Incremental{g: gini.New()}
}

// NewVar adds a variable.
func (s *Incremental) NewVar() Lit {
	s.vars++
	return s.vars
}

// Add adds a clause: one of the literals is true. Variables up to the largest named come into being.
func (s *Incremental) Add(clause ...Lit) {
	if s.contradictory = s.contradictory || len(clause) == 0; s.contradictory {
		return
	}
	for _, l := range clause {
		s.vars = max(s.vars, l, -l)
		s.g.Add(z.Dimacs2Lit(int(l)))
	}
	s.g.Add(z.LitNull)
}

// Solve reports whether the clauses have a model in which the assumptions are true.
func (s *Incremental) Solve(assumptions ...Lit) bool {
	s.why = s.why[:0]
	if s.contradictory {
		return false
	}
	for _, l := range assumptions {
		s.g.Assume(z.Dimacs2Lit(int(l)))
	}
	if s.g.Solve() == 1 {
		return true
	}
	s.why = s.g.Why(s.why)
	s.contradictory = len(s.why) == 0
	return false
}

// Value reports whether l is true in the model that Solve just found. A variable that nothing
// mentions is false.
func (s *Incremental) Value(l Lit) bool {
	m := z.Dimacs2Lit(int(l))
	if m.Var() > s.g.MaxVar() {
		return l < 0
	}
	return s.g.Value(m)
}

// Why returns some assumptions that were enough to make Solve just fail; not always the fewest.
// It is empty where the clauses contradict each other.
func (s *Incremental) Why() []Lit {
	why := make([]Lit, len(s.why))
	for i, m := range s.why {
		why[i] = Lit(m.Dimacs())
	}
	return why
}

// addExactlyOne constrains the n variables from first on. Beyond a few values it uses a ladder of
// new variables, which is linear in n.
func (s *Incremental) addExactlyOne(first Lit, n int) {
	values := make([]Lit, n)
	for i := range values {
		values[i] = first + Lit(i)
	}
	s.Add(values...)
	if n <= 6 {
		for i, a := range values {
			for _, b := range values[:i] {
				s.Add(-a, -b)
			}
		}
		return
	}
	earlier := values[0]
	for _, v := range values[1:] {
		next := s.NewVar()
		s.Add(-earlier, -v)
		s.Add(-earlier, next)
		s.Add(-v, next)
		earlier = next
	}
}
