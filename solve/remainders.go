package solve

import (
	"slices"

	"github.com/twdb/twdb/featuremodel"
	"github.com/twdb/twdb/sat"
)

// addRemainders sees to it that every valid value is in a tuple. A value can leave too few other
// features for one: a count of 0 or a NULL reference makes them absent, or no condition of a
// scenario holds with it. The features that it does leave then get a set of their own.
func (s *Space) addRemainders() {
	t := s.tree
	var solver *sat.Solver
	for _, set := range t.Sets {
		size, sure := min(set.Strength, len(set.Features)), 0
		for _, f := range set.Features {
			if !t.Features[f].Open && !s.layout().optional[f] {
				sure++
			}
		}
		if set.Split > 0 || size == 1 || sure >= size {
			continue
		}
		if solver == nil {
			solver = sat.NewSolver(s.Formula())
		}
		for _, f := range set.Features {
			for v := range t.Features[f].Values {
				left := s.widest(solver, sat.Tuple{{Feature: f, Value: v}}, set.Features, size)
				if len(left) == 0 || len(left) == size {
					continue
				}
				remainder := featuremodel.Set{Strength: len(left)}
				for _, c := range left {
					remainder.Features = append(remainder.Features, c.Feature)
				}
				if !slices.ContainsFunc(t.Sets, func(o featuremodel.Set) bool { return slices.Equal(o.Features, remainder.Features) }) {
					t.Sets = append(t.Sets, remainder)
				}
			}
		}
	}
}

// widest returns a longest valid tuple, of at most size values, that extends the given one by
// values of the features. It is empty if the given one is not valid.
func (s *Space) widest(solver *sat.Solver, tuple sat.Tuple, features []int, size int) sat.Tuple {
	if !solver.Valid(tuple) {
		return nil
	}
	best := tuple
	for i, f := range features {
		at, has := slices.BinarySearchFunc(tuple, f, func(c sat.Choice, f int) int { return c.Feature - f })
		for v := 0; !has && len(best) < size && v < len(s.tree.Features[f].Values); v++ {
			longer := slices.Insert(slices.Clone(tuple), at, sat.Choice{Feature: f, Value: v})
			if found := s.widest(solver, longer, features[i+1:], size); len(found) > len(best) {
				best = found
			}
		}
	}
	return best
}
