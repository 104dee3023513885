package cover

import (
	"slices"

	"github.com/twdb/twdb/sat"
)

// lowerBound is a number of rows that no answer can go below, found from a complete answer: the
// tuples that it holds are exactly the valid ones.
func (r *run) lowerBound(rows []sat.Configuration) int {
	return max(len(r.m.Fixed), r.m.widestCombination(rows))
}

// widestCombination is the most tuples that any one combination of features needs rows for.
func (m *model) widestCombination(rows []sat.Configuration) int {
	var drafts []*draft
	covered := m.drafts(m.Covered)
	bound := 0
	for column := range m.columns() {
		stems := slices.DeleteFunc(m.stems(column, whole), func(s stem) bool {
			for f := range m.tailFeatures(&s) {
				if s.slots*int(m.size[f]) > bound {
					return false
				}
				if f != anchor {
					break
				}
			}
			return true
		})
		if len(stems) == 0 {
			continue
		}
		if drafts == nil {
			drafts = m.drafts(rows)
		}
		before := m.newTuples(stems, covered)
		after := before.clone()
		after.cover(drafts...)
		for i := range stems {
			for f := range m.tailFeatures(&stems[i]) {
				if stems[i].slots*int(m.size[f]) > bound {
					bound = max(bound, m.openWith(&before.stems[i], f)-m.openWith(&after.stems[i], f))
				}
			}
		}
	}
	return bound
}
