package twdb

import (
	"context"
	"slices"

	"github.com/twdb/twdb/cover"
	"github.com/twdb/twdb/internal/reasons"
)

const (
	// highestSize is the strength that an overview goes up to, unless the model's is higher.
	highestSize = 6
	// maxChecked is the most tuples of one strength whose validity an overview settles.
	maxChecked = 3_000_000
)

// sizes counts the tuples at each strength, before any is covered or blocked.
func (s *subject) sizes(ctx context.Context) ([]Size, error) {
	widest := 0
	for _, c := range s.trees {
		for _, set := range c.Problem.Sets {
			widest = max(widest, len(set.Features))
		}
	}
	sizes := []Size{}
	for strength := 1; strength <= min(widest, max(highestSize, s.model.Strength)); strength++ {
		var problems []cover.Problem
		var tuples, bound float64
		for _, c := range s.trees {
			p := reasons.AtStrength(problemOf(c.Tree, c.Problem.Formula), strength)
			n, rows := unconstrainedSize(p)
			problems, tuples, bound = append(problems, p), tuples+n, bound+rows
		}
		if tuples > 1e18 {
			break
		}
		if tuples > maxChecked {
			sizes = append(sizes, Size{Strength: strength, Tuples: int64(tuples), LowerBound: int(bound), Estimate: true})
			continue
		}
		size := Size{Strength: strength}
		for _, p := range problems {
			census, err := cover.Tally(ctx, p, s.search)
			if err != nil {
				return nil, err
			}
			size.Tuples, size.LowerBound = size.Tuples+census.Valid, size.LowerBound+census.LowerBound
		}
		sizes = append(sizes, size)
	}
	return sizes, nil
}

// unconstrainedSize returns a problem's tuples and the rows that its largest features need, were every tuple valid.
func unconstrainedSize(p cover.Problem) (tuples, rows float64) {
	for _, set := range p.Sets {
		sizes := make([]float64, len(set.Features))
		for i, f := range set.Features {
			sizes[i] = float64(p.Formula.Domains[f].Size)
		}
		strength := min(set.Strength, len(sizes))
		tuples += products(sizes, strength)
		if set.Split > 0 {
			tuples -= products(sizes[:set.Split], strength) + products(sizes[set.Split:], strength)
		}
		slices.Sort(sizes)
		rows = max(rows, products(sizes[len(sizes)-strength:], strength))
	}
	return tuples, rows
}

// products sums the products of every choice of k of the numbers.
func products(numbers []float64, k int) float64 {
	sums := make([]float64, k+1)
	sums[0] = 1
	for _, n := range numbers {
		for j := k; j > 0; j-- {
			sums[j] += sums[j-1] * n
		}
	}
	return sums[k]
}
