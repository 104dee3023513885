package record

import (
	"slices"

	"github.com/twdb/twdb/featuremodel"
	"github.com/twdb/twdb/sat"
)

// isCounter reports whether a feature is a count that only a constraint asks about, and no tuple.
func isCounter(tree *featuremodel.Tree, f int) bool {
	return tree.Features[f].Kind == featuremodel.CountFeature &&
		!slices.ContainsFunc(tree.Sets, func(s featuremodel.Set) bool { return slices.Contains(s.Features, f) })
}

// FewestChildren lowers the counts that no tuple needs, as far as the formula allows.
func FewestChildren(tree *featuremodel.Tree, formula *sat.Formula, configurations []sat.Configuration) {
	for f, feature := range tree.Features {
		if !isCounter(tree, f) {
			continue
		}
		solver := sat.NewSolver(formula)
		for _, c := range configurations {
			if chosen := c[f]; int(chosen) < len(feature.Values) {
				c[f] = sat.Any
				for v := range int32(len(feature.Values)) {
					if feature.Values[v].Literal.N < feature.Values[chosen].Literal.N {
						prefer(solver, c, f, v)
					}
				}
				prefer(solver, c, f, chosen)
			}
		}
	}
}
