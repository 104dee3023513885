package database

import (
	"fmt"
	"strings"

	"github.com/twdb/twdb/featuremodel"
	"github.com/twdb/twdb/schema/expr"
)

// TupleQuery returns, for a person to read or run, the query that counts the joined rows that hold
// a tuple: values[i] of features[i]. The tuple is covered exactly if the count is not 0.
func TupleQuery(d expr.Dialect, tree *featuremodel.Tree, features, values []int) string {
	nodes, edges := tree.Subtree(features)
	j := (&join{tree: tree, dialect: d, aliases: new(int), named: true}).sub(nodes[0], edges, false)
	var conditions []string
	for i, f := range features {
		feature := tree.Features[f]
		value := feature.Values[values[i]]
		if feature.Kind == featuremodel.CountFeature {
			conditions = append(conditions, j.counts(feature, value))
			continue
		}
		conditions = append(conditions, j.condition(value.When))
		// A row holds only the first value that it matches, and two literals never both match.
		for _, earlier := range feature.Values[:values[i]] {
			if !earlier.Exact || !value.Exact {
				conditions = append(conditions, j.condition(earlier.When)+" IS NOT TRUE")
			}
		}
	}
	return fmt.Sprintf("SELECT count(*)\n%s\nWHERE %s", j.from(), strings.Join(conditions, "\n  AND "))
}
