package volume

import (
	"slices"

	"github.com/twdb/twdb/record/fake"
	"github.com/twdb/twdb/schema"
	"github.com/twdb/twdb/schema/expr"
)

// Evaluating a condition costs a small part of searching for values that meet it. So a large table
// keeps what the solver did for its first rows, and tries the same on later ones.
const (
	mendFrom    = 2000 // rows
	mendSamples = 512
	mendTries   = 6
)

// condition is a rule that reads one row alone.
type condition struct {
	expr    *expr.Expr
	dialect expr.Dialect
}

// knot is conditions that share columns, with the solver's answers for rows that broke them.
type knot struct {
	conditions []condition
	columns    []int
	repairs    [][]change
}

type change struct {
	column *column
	value  expr.Value
}

// tie adds a condition to the knot of those that it shares columns with.
func (r *rules) tie(c condition) {
	merged := &knot{conditions: []condition{c}}
	for _, ref := range c.expr.Refs() {
		merged.columns = append(merged.columns, ref.Index)
	}
	own := merged.columns
	r.knots = append(slices.DeleteFunc(r.knots, func(k *knot) bool {
		if !meets(k.columns, own) {
			return false
		}
		merged.conditions, merged.columns = append(merged.conditions, k.conditions...), append(merged.columns, k.columns...)
		return true
	}), merged)
	slices.Sort(merged.columns)
	merged.columns = slices.Compact(merged.columns)
}

func (w *worker) breaks(k *knot, row schema.Row) bool {
	w.env.Rows = append(w.env.Rows[:0], row)
	for _, c := range k.conditions {
		w.env.Dialect = c.dialect
		if v, err := w.env.Eval(c.expr); err != nil || v.IsFalse() {
			return true
		}
	}
	return false
}

// learnRepairs solves the table's first candidates, and notes what changed.
func (t *table) learnRepairs(w *worker) {
	knots := t.rules.knots
	for _, k := range knots {
		k.repairs = nil
	}
	if t.count < mendFrom || len(knots) == 0 || t.root != nil {
		return
	}
	r, repairs, failures := w.newRow(t), make([][][]change, len(knots)), 0
	for candidate := int64(0); candidate < mendSamples && failures < mendSamples/8; candidate++ {
		at := t.place(candidate, candidate)
		if t.early(at) || !w.propose(r, at, 0) {
			continue
		}
		proposed := slices.Clone(r.values)
		if !w.solve(r, at, 0) {
			failures++
			continue
		}
		for i, k := range knots {
			if w.breaks(k, proposed) {
				repairs[i] = append(repairs[i], t.changes(k, proposed, r.values))
			}
		}
	}
	for i, k := range knots {
		k.repairs = repairs[i]
	}
}

// changes returns what the solver moved, and the listed values that it did that for.
func (t *table) changes(k *knot, before, after schema.Row) (changes []change) {
	for _, i := range k.columns {
		c := &t.columns[i]
		category := c.listed || c.Type.Family == expr.BoolType || c.Type.Family == expr.EnumType
		if c.dial == nil && !c.wide && !c.borrowed && c.Generated == nil && c.nullFrom == never &&
			(before[i] != after[i] || category && c.link == nil) {
			changes = append(changes, change{c, after[i]})
		}
	}
	return changes
}

// mend tries known repairs on the conditions that r breaks. The solver has the last word.
func (w *worker) mend(r *row, seed uint64) {
	for _, k := range r.table.rules.knots {
		if len(k.repairs) == 0 || !w.breaks(k, r.values) {
			continue
		}
		w.proposed = append(w.proposed[:0], r.values...)
		for try := range int64(mendTries) {
			seed = fake.Mix(seed, try)
			repair := k.repairs[fake.Below(seed, int64(len(k.repairs)))]
			for _, c := range repair {
				r.values[c.column.Index] = c.value
			}
			if !w.breaks(k, r.values) {
				r.keepNulls(w.proposed)
				break
			}
			copy(r.values, w.proposed)
		}
	}
}
