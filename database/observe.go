package database

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/twdb/twdb/featuremodel"
	"github.com/twdb/twdb/sat"
	"github.com/twdb/twdb/schema/expr"
	"github.com/twdb/twdb/sqlgen"
)

// Observation is what a database holds of a tree's features.
type Observation struct {
	// Rows are partial configurations, sorted and distinct. A tuple of the tree's sets is covered
	// exactly if one of them holds it. A feature is Any where it has none of its values.
	Rows []sat.Configuration
	// Strays are the commonest stored values that a feature's list should have and does not.
	Strays []Stray
}

// Stray is a stored value that its feature does not list.
type Stray struct {
	Feature int
	Value   string
	Rows    int64
}

const (
	straysPerFeature = 20
	// manyPairings is the product of sibling tables' row counts above which their view is split.
	manyPairings = 1e7
)

// Observe measures a tree's coverage. The database classifies and groups the rows, and sends only
// the distinct combinations.
func (tx *Tx) Observe(ctx context.Context, tree *featuremodel.Tree) (*Observation, error) {
	o := observer{Tx: tx, tree: tree, strayed: map[int]bool{}}
	for _, v := range views(tree) {
		if err := o.view(ctx, v); err != nil {
			return nil, fmt.Errorf("measure the coverage of %s: %w", tree.Name, err)
		}
	}
	slices.SortFunc(o.Observation.Rows, slices.Compare)
	o.Observation.Rows = slices.CompactFunc(o.Observation.Rows, slices.Equal)
	for _, f := range slices.Sorted(maps.Keys(o.strayed)) {
		if err := o.strays(ctx, f); err != nil {
			return nil, fmt.Errorf("read %s: %w", tree.Features[f].Name, err)
		}
	}
	return &o.Observation, nil
}

type observer struct {
	*Tx
	Observation
	tree    *featuremodel.Tree
	strayed map[int]bool
}

func (o *observer) view(ctx context.Context, v *view) error {
	pairings := 1.0
	for _, node := range v.sources {
		if table := o.tree.Nodes[node].Table; o.empty[table] {
			return nil
		} else if len(v.sources) > 1 {
			n, err := o.Count(ctx, table)
			if err != nil {
				return err
			}
			pairings *= float64(n)
		}
	}
	parts := []*view{v}
	if pairings > manyPairings {
		parts = v.split(o.tree)
	}
	for _, part := range parts {
		if err := o.read(ctx, part); err != nil {
			return err
		}
	}
	return nil
}

func (o *observer) read(ctx context.Context, v *view) error {
	root, edges := v.edges(o.tree)
	j := newJoin(o.dialect, o.tree, root, edges, true)
	words := j.words(slices.Sorted(maps.Keys(v.features)))
	selected := make([]string, len(words))
	for i, w := range words {
		selected[i] = w.sql
	}
	blank := slices.Repeat(sat.Configuration{sat.Any}, len(o.tree.Features))
	return o.query(ctx, "SELECT DISTINCT "+strings.Join(selected, ", ")+" "+j.from(), func(values []expr.Value) error {
		row := slices.Clone(blank)
		for i, w := range words {
			digits, err := integer(values[i])
			if err != nil {
				return err
			}
			for _, f := range w.features {
				feature := o.tree.Features[f]
				if value := int(digits % radix(feature)); value < feature.Other() {
					row[f] = int32(value)
				} else if value == feature.Other() && !feature.Open && feature.Kind == featuremodel.ColumnFeature {
					o.strayed[f] = true
				}
				digits /= radix(feature)
			}
		}
		o.Observation.Rows = append(o.Observation.Rows, row)
		return nil
	})
}

func (o *observer) strays(ctx context.Context, f int) error {
	feature := o.tree.Features[f]
	j, c := newJoin(o.dialect, o.tree, feature.Nodes[0], nil, false), feature.Column
	value := readable(o.dialect, c.Type, j.column(j.root, c))
	if !sqlgen.Ordered(o.dialect, c.Type) {
		value = "CAST(" + value + " AS text)"
	} else {
		value = sqlgen.Exact(o.dialect, c.Type, value)
	}
	query := fmt.Sprintf("SELECT %s, count(*) %s WHERE %s = %d GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT %d",
		value, j.from(), j.class(feature, 1), feature.Other(), straysPerFeature)
	return o.query(ctx, query, func(row []expr.Value) error {
		shown := text(row[0])
		if v := decode(o.dialect, c.Type, row[0]); v.Kind != expr.Unknown {
			shown = v.String()
		}
		n, err := integer(row[1])
		o.Strays = append(o.Strays, Stray{f, shown, n})
		return err
	})
}

// Violation is a constraint that stored rows break.
type Violation struct {
	Constraint *featuremodel.Constraint
	// Rows counts the rows of the join of the tables that it names for which it is false.
	Rows int64
}

// Violations returns those of the tree's constraints that stored rows break.
func (tx *Tx) Violations(ctx context.Context, tree *featuremodel.Tree) ([]Violation, error) {
	var found []Violation
	for _, constraint := range tree.Constraints {
		e := constraint.Expr
		if e == nil {
			continue
		}
		nodes := nodesOf(e)
		e.Walk(func(part *expr.Expr) bool {
			if part.Op == expr.Aggregate {
				nodes = append(nodes, tree.Edges[tree.Over(e, part)].Parent)
			}
			return part.Op != expr.Aggregate
		})
		if nodes == nil {
			nodes = []int{0}
		}
		nodes, edges := tree.Span(nodes)
		j := newJoin(tx.dialect, tree, nodes[0], edges, false)
		condition := j.condition(e)
		n, err := tx.number(ctx, "SELECT count(*) "+j.from()+" WHERE NOT "+condition)
		if err != nil {
			return nil, fmt.Errorf("check the constraint at %s: %w", constraint.Pos, err)
		}
		if n > 0 {
			found = append(found, Violation{constraint, n})
		}
	}
	return found, nil
}
