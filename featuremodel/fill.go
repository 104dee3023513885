package featuremodel

import (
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
		v, _ := b.literal(s, &spec)
		return v
	})
	b.model.Fill[c] = &fill
}
