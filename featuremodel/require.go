package featuremodel

import (
	"cmp"
	"slices"
	"strings"

	"github.com/twdb/twdb/internal/diag"
	"github.com/twdb/twdb/internal/lists"
	"github.com/twdb/twdb/schema/expr"
)

// group is a set of features with a strength of its own.
type group struct {
	pos      diag.Pos
	features []*declared
	strength int
}

// pinnedCount is the value that a count feature has in a required record.
type pinnedCount struct {
	feature *declared
	value   int
}

// lookupFeature returns the feature of that name, or nil. Case matters only where it tells features
// apart, and a table's name only where several have the column.
func (b *binder) lookupFeature(name string) *declared {
	if d := b.byName[name]; d != nil {
		return d
	}
	if b.byFoldedName == nil {
		b.byFoldedName = map[string]*declared{}
		for _, d := range b.features {
			if d.Column != nil {
				bare := strings.ToLower(d.Column.Name)
				if _, twice := b.byFoldedName[bare]; twice {
					d = nil
				}
				b.byFoldedName[bare] = d
			}
		}
		for _, d := range slices.Backward(b.features) {
			b.byFoldedName[strings.ToLower(d.Name)] = d
		}
	}
	return b.byFoldedName[strings.ToLower(name)]
}

func (b *binder) bindGroups() {
	for _, g := range b.spec.groups {
		bound := group{pos: g.pos, strength: cmp.Or(g.strength, b.model.Strength)}
		member := map[*declared]bool{}
		for _, name := range g.features {
			if d := b.lookupFeature(name.text); d == nil {
				b.unknown(name, b.featureNames, "%s is not one of the features", name.text)
			} else if !member[d] {
				member[d], bound.features = true, append(bound.features, d)
			}
		}
		b.groups = append(b.groups, bound)
	}
}

func (b *binder) bindRequired() {
	for _, r := range b.spec.require {
		required := &condition{Constraint: Constraint{Pos: r.pos}}
		var texts []string
		var conditions []*expr.Expr
		for i := range r.pins {
			label, when := b.bindPin(required, &r.pins[i])
			texts = append(texts, r.pins[i].name.text+"="+label)
			if when != nil {
				conditions = append(conditions, when)
			}
		}
		required.Text = strings.Join(texts, ", ")
		if len(conditions) > 0 {
			required.Expr = allOf(conditions)
		}
		b.required = append(b.required, required)
	}
}

// bindPin adds what a pin names to the required record, and returns its condition if it has one.
func (b *binder) bindPin(required *condition, pin *pinSpec) (label string, when *expr.Expr) {
	d := b.lookupFeature(pin.name.text)
	if d == nil || d.Kind == ColumnFeature {
		return b.pinColumn(required, d, pin)
	}
	required.on = lists.AppendNew(required.on, d.on...)
	if d.Kind != CountFeature {
		return pin.value.text, b.having(d, pin.value.word)
	}
	if i := b.labelled(d, pin.value.word); i >= 0 {
		required.counts = append(required.counts, pinnedCount{d, i})
	}
	return pin.value.text, nil
}

// pinColumn pins a column, of which d is the feature if it has one.
func (b *binder) pinColumn(required *condition, d *declared, pin *pinSpec) (label string, when *expr.Expr) {
	var at entityColumn
	switch {
	case d != nil:
		at = entityColumn{d.on[0], d.Column}
	case b.opts.Schema != nil && strings.Contains(pin.name.text, "."):
		at.entity, at.column = b.entityColumn(pin.name)
	default:
		b.unknown(pin.name, b.featureNames, "%s is neither a feature nor a table.column", pin.name.text)
	}
	if at.column == nil {
		return "", nil
	}
	v, ok := b.bindValue(newSubject(pin.name.text, at.entity, at.column), &pin.value)
	if !ok {
		return "", nil
	}
	if d != nil && d.listed() && v.Exact && d.holding(v.Literal) == d.Other() {
		b.noSuchValue(d.Name, word{v.Label, v.Pos}, d.labels(), "")
	}
	required.on = lists.AppendNew(required.on, at.entity)
	return v.Label, place(v.When, func(int) int { return at.entity.id })
}
