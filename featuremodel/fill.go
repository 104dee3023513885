package featuremodel

import (
	"slices"

	"github.com/twdb/twdb/schema"
	"github.com/twdb/twdb/schema/expr"
)

func (b *binder) bindFills() {
	for i := range b.spec.fills {
		f := &b.spec.fills[i]
		table, name, ok := b.split(f.column)
		if !ok {
			continue
		}
		t := b.table(table)
		if t == nil {
			continue
		}
		if c := b.column(b.tables[t], name); c != nil {
			b.bindFill(t, c, f)
		}
	}
}

func (b *binder) bindFill(t *schema.Table, c *schema.Column, f *fillSpec) {
	fill, name, pos := f.fill, f.column.text, f.column.pos
	isKey := len(keysWith(t, c)) > 0
	switch {
	case b.model.Fill[c] != nil:
		b.fault(pos, "%s is filled twice", name)
	case c.Generated != nil:
		b.fault(pos, "%s is generated, so the engine fills it", name).Hint("fill the columns that it is computed from")
	case fill.Default && c.NotNull && c.Default == nil && !c.AutoIncrement:
		b.fault(pos, "%s is NOT NULL and has no default", name).Hint("give it a template or a list of values")
	case fill.NullRate > 0 && c.NotNull:
		b.fault(pos, "%s is NOT NULL, so it cannot have a null_rate", name)
	case f.spread && !isKey:
		b.fault(pos, "%s is not a foreign key, so it has no parents to spread over", name)
	case fill.Template != "" && isKey:
		b.fault(pos, "%s is a foreign key, so a template cannot fill it", name).Hint("write {spread: uniform} or {spread: zipf}")
	}
	s := newSubject(name, b.tables[t], c)
	fill.Values = mapped(f.values, func(spec valueSpec) expr.Value {
		v, ok := b.literal(s, &spec)
		if check := b.brokenCheck(t, c, v); ok && check != nil {
			b.fault(spec.pos, "%s cannot be filled with %s", name, v).Hint("it breaks CHECK (%s) at %s", check.Expr, check.Pos)
		}
		return v
	})
	b.model.Fill[c] = &fill
}

// brokenCheck returns a CHECK that is false for the value whatever the other columns hold, or nil.
func (b *binder) brokenCheck(t *schema.Table, c *schema.Column, v expr.Value) *schema.Check {
	row := slices.Repeat(schema.Row{{Kind: expr.Unknown}}, len(t.Columns))
	row[c.Index] = v
	env := expr.Env{Dialect: b.opts.Schema.Dialect, Rows: [][]expr.Value{row}}
	for _, check := range t.Checks {
		if holds, err := env.Eval(check.Expr); err == nil && holds.IsFalse() {
			return check
		}
	}
	return nil
}

// checkFills refuses to fill a feature's column with what its list does not allow.
func (b *binder) checkFills() {
	for _, d := range b.features {
		fill := b.model.Fill[d.Column]
		if fill == nil || d.Inferred || d.on[0].role != nil {
			continue
		}
		for _, v := range fill.Values {
			if d.holding(v) == d.Other() {
				b.fault(fill.Pos, "%s cannot be filled with %s: it holds only its feature's values", d.Name, v).Hint("they are: %s", brief(d.labels()))
			}
		}
	}
}
