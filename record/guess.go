package record

import (
	"slices"

	"github.com/twdb/twdb/record/fake"
	"github.com/twdb/twdb/schema"
	"github.com/twdb/twdb/schema/expr"
	"github.com/twdb/twdb/solve"
)

// guessedColumn is a column that something twdb cannot reason about may refuse, with other values
// to try for it.
type guessedColumn struct {
	index      int
	candidates []expr.Value
}

// guessedColumns returns the columns that a CHECK beyond twdb reads, and all of them while a table
// with a trigger has no row. Values that the engine has accepted are the best guess; failing
// those, the default, the CHECK's own literals, NULL and small values.
func guessedColumns(t *table, dialect expr.Dialect) []guessedColumn {
	suspect := make([]bool, len(t.Columns))
	literals := []expr.Value{expr.IntValue(0), expr.IntValue(1), expr.IntValue(2), expr.IntValue(10), expr.TextValue("a"), expr.TextValue("A")}
	for _, check := range solve.Unchecked(t.Table, dialect) {
		check.Expr.Walk(func(e *expr.Expr) bool {
			switch e.Op {
			case expr.Column:
				suspect[e.Ref.Index] = true
			case expr.Literal:
				literals = append(literals, e.Value)
			}
			return true
		})
	}
	everything := len(t.rows) == 0 && slices.ContainsFunc(t.Triggers, func(tr *schema.Trigger) bool { return tr.OnInsert })
	var guessed []guessedColumn
	for i, column := range t.Columns {
		unique := slices.ContainsFunc(t.keys, func(key *uniqueKey) bool { return slices.Contains(key.columns, i) })
		if !suspect[i] && (!everything || unique) || column.Generated != nil || unique && len(t.rows) > 0 {
			continue
		}
		g := guessedColumn{index: i}
		for _, r := range t.rows {
			g.candidates = append(g.candidates, r.values[i])
		}
		if len(t.rows) == 0 {
			g.candidates = plainValues(column, literals, dialect)
		}
		guessed = append(guessed, g)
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

// guess replaces proposals for the suspect columns: all from one accepted row, or else half of them at random.
func (t *table) guess(values schema.Row, seed uint64) {
	for _, g := range t.guessed {
		choice := seed
		if t.existing == 0 {
			if choice = fake.Mix(seed, int64(g.index)); choice>>63 == 0 {
				continue
			}
		}
		if n := uint64(len(g.candidates)); n > 0 && g.candidates[choice%n].Kind != expr.Unknown {
			values[g.index] = g.candidates[choice%n]
		}
	}
}
