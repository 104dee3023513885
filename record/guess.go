package record

import (
	"slices"

	"github.com/twdb/twdb/record/fake"
	"github.com/twdb/twdb/schema"
	"github.com/twdb/twdb/schema/expr"
	"github.com/twdb/twdb/solve"
)

// guessedColumn is a column that something twdb cannot reason about may depend on, with other
// values to try for it.
type guessedColumn struct {
	index      int
	candidates []expr.Value
	always     bool // or else in half of the rows
}

// apart reports whether a table's rows get parents of their own in this round. A trigger that
// refused a row may have objected to its siblings; others want some, so every third round differs.
func (b *Builder) apart(t *schema.Table) bool { return b.refused[t] && b.round%3 != 0 }

// guessedColumns returns the columns whose realistic values are best replaced.
//
// A whole number with a default may be a counter that a child's trigger keeps, so it starts there.
// Once the engine has refused a row, the columns that a CHECK beyond twdb reads are suspect, and
// under a trigger all are. Values that it has accepted are the best guess for those; failing
// that, the default, the CHECK's own literals, NULL and small values.
func (b *Builder) guessedColumns(t *table) []guessedColumn {
	if !b.refused[t.Table] && !b.counted[t.Table] {
		return nil
	}
	checked := make([]bool, len(t.Columns))
	literals := []expr.Value{expr.IntValue(0), expr.IntValue(1), expr.IntValue(2), expr.IntValue(10), expr.TextValue("a"), expr.TextValue("A")}
	for _, check := range solve.Unchecked(t.Table, b.dialect) {
		check.Expr.Walk(func(e *expr.Expr) bool {
			switch e.Op {
			case expr.Column:
				checked[e.Ref.Index] = true
			case expr.Literal:
				literals = append(literals, e.Value)
			}
			return true
		})
	}
	triggered := slices.ContainsFunc(t.Triggers, func(trigger *schema.Trigger) bool { return trigger.OnInsert })
	var guessed []guessedColumn
	for i, column := range t.Columns {
		unique := slices.ContainsFunc(t.keys, func(key *uniqueKey) bool { return slices.Contains(key.columns, i) })
		suspect := b.refused[t.Table] && (checked[i] || triggered && !unique)
		switch start := column.Default; {
		case column.Generated != nil || b.model.Fill[column] != nil:
		case b.counted[t.Table] && !unique && column.Type.Family == expr.IntType && start != nil && start.Op == expr.Literal && start.Value.Kind == expr.Int:
			guessed = append(guessed, guessedColumn{index: i, candidates: []expr.Value{start.Value}, always: true})
		case suspect && len(t.rows) == 0:
			guessed = append(guessed, guessedColumn{index: i, candidates: plainValues(column, literals, b.dialect)})
		case suspect && !unique:
			g := guessedColumn{index: i, always: checked[i]}
			for _, r := range t.rows {
				g.candidates = append(g.candidates, r.values[i])
			}
			guessed = append(guessed, g)
		}
	}
	return guessed
}

func plainValues(column *schema.Column, literals []expr.Value, dialect expr.Dialect) []expr.Value {
	var values []expr.Value
	if !column.NotNull {
		values = append(values, expr.Value{})
	}
	if column.Default != nil {
		env := expr.Env{Dialect: dialect}
		if v, err := env.Eval(column.Default); err == nil {
			literals = append([]expr.Value{v, v}, literals...)
		}
	}
	for _, literal := range literals {
		if v, err := column.Type.Store(dialect, literal); err == nil && known(v) && (v.Kind == literal.Kind || literal.Kind == expr.Int && v.Kind == expr.Decimal) {
			values = append(values, v)
		}
	}
	return values
}

// guess replaces proposals for the guessed columns: all from one accepted row, or else each by itself.
func (t *table) guess(values schema.Row, seed uint64) {
	for _, g := range t.guessed {
		choice := seed
		if t.existing == 0 {
			choice = fake.Mix(seed, int64(g.index))
		}
		if n := uint64(len(g.candidates)); n > 0 && (g.always || choice>>63 == 1) && g.candidates[choice%n].Kind != expr.Unknown {
			values[g.index] = g.candidates[choice%n]
		}
	}
}
