package database

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/twdb/twdb/featuremodel"
	"github.com/twdb/twdb/schema/expr"
)

// word is one integer that holds the value indexes of several features as its digits, least
// significant first. An engine groups one integer much faster than many columns, and a table of a
// thousand features stays within its limit on the columns of a result.
type word struct {
	sql      string
	features []int
}

// radix is how many values a feature's digit has: its own, Other and Absent.
func radix(f *featuremodel.Feature) int64 { return int64(f.Absent() + 1) }

// words classifies features, each in the innermost branch that holds all that it reads.
func (j *join) words(features []int) (words []word) {
	var branches []*branch
	inner := map[*branch][]int{}
	place := int64(math.MaxInt64)
	for _, f := range features {
		feature := j.tree.Features[f]
		if b := j.branches[feature.Nodes[0]]; b != nil && !slices.ContainsFunc(feature.Nodes, func(n int) bool { return !b.holds(n) }) {
			if inner[b] == nil {
				branches = append(branches, b)
			}
			inner[b] = append(inner[b], f)
			continue
		}
		if place > math.MaxInt64/radix(feature) {
			place, words = 1, append(words, word{sql: engines[j.dialect].wideZero})
		}
		last := &words[len(words)-1]
		last.sql, last.features = last.sql+" + "+j.class(feature, place), append(last.features, f)
		place *= radix(feature)
	}
	for _, b := range branches {
		for _, w := range b.words(inner[b]) {
			words = append(words, word{b.export(w.sql), w.features})
		}
	}
	return words
}

// longList is the most literals that are tried one by one.
const longList = 16

// class returns the index of the value that a row holds of a feature, times place.
func (j *join) class(f *featuremodel.Feature, place int64) string {
	c := classifier{join: j, feature: f, place: place}
	c.WriteString("CASE")
	for _, node := range f.Nodes {
		if condition := j.absent(node); condition != "" {
			c.when(condition, f.Absent())
		}
	}
	var listed []int
	search := searchable(f)
	for i, value := range f.Values {
		switch {
		case f.Kind == featuremodel.CountFeature:
			c.when(j.counts(f, value), i)
		case search && !value.Literal.IsNull():
			listed = append(listed, i)
		default:
			c.when(j.condition(value.When), i)
		}
	}
	if len(f.Values) == 0 {
		c.when("1 = 0", 0)
	}
	slices.SortFunc(listed, func(a, b int) int { return expr.Compare(f.Values[a].Literal, f.Values[b].Literal) })
	c.search(listed)
	return c.String()
}

// counts returns the condition that a parent has as many children as a count feature's value says.
func (j *join) counts(f *featuremodel.Feature, value featuremodel.Value) string {
	count := j.total(j.tree.Edges[f.Edge], nil, "", func(*join) string { return "count(*)" })
	return fmt.Sprintf("coalesce(%s, 0) = %d", count, value.Literal.N)
}

// searchable reports whether a feature is a long list of literals that the engine orders as twdb does.
func searchable(f *featuremodel.Feature) bool {
	families := []expr.Family{expr.IntType, expr.DecimalType, expr.TextType, expr.EnumType, expr.DateType, expr.TimestampType}
	return len(f.Values) > longList && f.Kind == featuremodel.ColumnFeature && slices.Contains(families, f.Column.Type.Family) &&
		!slices.ContainsFunc(f.Values, func(v featuremodel.Value) bool { return !v.Exact })
}

// classifier writes one feature's CASE.
type classifier struct {
	strings.Builder
	*join
	feature *featuremodel.Feature
	place   int64
}

func (c *classifier) when(condition string, value int) {
	fmt.Fprintf(c, " WHEN %s THEN %d", condition, int64(value)*c.place)
}

// search ends a CASE with a binary search of sorted values, so that a row costs a few comparisons.
func (c *classifier) search(sorted []int) {
	f := c.feature
	for ; len(sorted) > longList/2; sorted = sorted[len(sorted)/2:] {
		column, pivot := expr.Col(f.Nodes[0], f.Column.Index, f.Column.Name, f.Column.Type), f.Values[sorted[len(sorted)/2]].Literal
		fmt.Fprintf(c, " WHEN %s THEN CASE", c.condition(expr.New(expr.Lt, column, expr.Lit(pivot))))
		c.search(sorted[:len(sorted)/2])
	}
	for _, i := range sorted {
		c.when(c.condition(f.Values[i].When), i)
	}
	fmt.Fprintf(c, " ELSE %d END", int64(f.Other())*c.place)
}
