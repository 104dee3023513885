package build

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/twdb/twdb/schema"
	"github.com/twdb/twdb/schema/expr"
	"github.com/twdb/twdb/schema/internal/script"
)

// Query is a SELECT from at most one table, without grouping.
type Query struct {
	From   *Table
	Values []*expr.Expr
	Where  *expr.Expr
}

// Star returns what * stands for. A nil table has no columns.
func (t *Table) Star() []*expr.Expr {
	if t == nil {
		return nil
	}
	columns := make([]*expr.Expr, len(t.Columns))
	for i, c := range t.Columns {
		columns[i] = Ref(c.Name)
	}
	return columns
}

// Filter returns the condition of an UPDATE or DELETE: where itself, unless a join or a limit
// also decides which rows change.
func Filter(where *expr.Expr, more bool) *expr.Expr {
	if more {
		return Opaque("a join or limit")
	}
	return where
}

// CreateAs gives a new table the columns and rows of a query. An empty name is left to the value.
func (t *Table) CreateAs(names []string, q Query) {
	for i, value := range q.Values {
		e, _ := t.b.bind(q.From, value)
		typ := cmp.Or(e.Type, value.Type)
		if typ == nil {
			t.CreateOpaque()
			return
		}
		name := cmp.Or(names[i], e.Ref.Name, fmt.Sprint("column", i+1))
		c := &Column{Column: schema.Column{Name: name, Pos: t.Pos, Type: typ}}
		if e.Op == expr.Column {
			source := q.From.Columns[e.Ref.Index]
			c.Domain, c.Collated, c.Wide = source.Domain, source.Collated, source.Wide
			if t.b.reader.Dialect == expr.MySQL {
				c.NotNull, c.Default = source.NotNull, source.Default
			}
		}
		if !t.AddColumn(c) {
			return
		}
	}
	t.InsertQuery(nil, q, Abort)
}

// CreateOpaque handles a new table whose columns come from a query that twdb does not compute.
// Migrations make such tables for a moment; it is an error only if this one is never dropped.
func (t *Table) CreateOpaque() {
	t.opaque = t.b.Current
	t.InsertOpaque(t.b.Current.Tokens)
}

// InsertQuery adds the rows of a simple query.
func (t *Table) InsertQuery(names []string, q Query, conflict Conflict) {
	source := []schema.Row{nil}
	if q.From != nil {
		source = q.From.rows
		if q.From.incomplete {
			t.InsertUnknown()
		}
	}
	var computes []func(schema.Row) expr.Value
	for _, e := range q.Values {
		computes = append(computes, t.b.evaluator(q.From, e))
	}
	where := t.b.evaluator(q.From, q.Where)
	var rows [][]expr.Value
	for _, row := range source {
		if holds := where(row); holds == unknown {
			// Nearly always WHERE NOT EXISTS, asking whether the row is there already.
			t.incomplete, conflict = true, Ignore
		} else if !holds.IsTrue() {
			continue
		}
		values := make([]expr.Value, len(computes))
		for i, compute := range computes {
			values[i] = compute(row)
		}
		rows = append(rows, values)
	}
	// A table that is fed from itself can double with each statement.
	if t.b.copied += len(rows) * len(t.Columns); t.b.copied > maxCopiedValues {
		t.InsertUnknown()
		return
	}
	t.InsertValues(t.Targets(names), rows, conflict)
}

const maxCopiedValues = 4 << 20

// InsertOpaque handles an INSERT of a query that twdb does not compute. Most are data migrations,
// which add nothing while the tables that they read are empty.
func (t *Table) InsertOpaque(tokens script.Tokens) {
	sources := t.b.mentioned(nil, tokens.Effects().Reads)
	if len(sources) == 0 || tokens.Find("from") < 0 || Summarises(tokens) || slices.ContainsFunc(sources, func(s *Table) bool { return !s.Empty() }) ||
		tokens.Has("from", "(", "values") {
		t.InsertUnknown()
	}
}

// Summarises reports whether a query may return a row even where its tables have none.
func Summarises(tokens script.Tokens) bool {
	return tokens.Find("group") < 0 && slices.ContainsFunc([]string{"count", "max", "min", "sum"}, func(name string) bool { return tokens.Has(name, "(") })
}
