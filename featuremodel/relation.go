package featuremodel

import (
	"cmp"

	"github.com/twdb/twdb/schema/expr"
)

// Gap returns the greater side less the lesser one. The sides of <> are taken as they are written.
func (r *Relation) Gap() *expr.Expr {
	left, right := r.Holds.Args[0], r.Holds.Args[1]
	if r.Holds.Op == expr.Lt || r.Holds.Op == expr.Le {
		left, right = right, left
	}
	return expr.New(expr.Sub, left, right)
}

// Value returns the feature's value at which the relation holds and its sides are that far apart:
// a number, which counts days between dates, or an interval between times.
func (r *Relation) Value(distance expr.Value) Value {
	when := expr.New(expr.Eq, r.Gap(), expr.Lit(distance))
	if r.Holds.Op == expr.Ne {
		back := expr.New(expr.Sub, r.Holds.Args[1], r.Holds.Args[0])
		when = expr.New(expr.Or, when, expr.New(expr.Eq, back, expr.Lit(distance)))
	}
	return Value{Label: distance.String(), When: when, Literal: distance, Exact: true}
}

func (b *binder) bindRelation(f *featureSpec) {
	holds := b.bindCondition(f.holds.where, f.holds.word, nil)
	if holds == nil {
		return
	}
	op := holds.Expr.Op
	if !isOrdering(op) && op != expr.Eq && op != expr.Ne {
		b.fault(holds.Pos, "the relation %s must be one comparison", f.name.text).Hint("write it like a + 5 > b, with <, <=, >, >=, = or <>")
		return
	}
	t := cmp.Or(valueType(holds.Expr.Args[0]), valueType(holds.Expr.Args[1]), &expr.Type{Family: expr.AnyType})
	if !ordered(t) && t.Family != expr.AnyType {
		b.fault(holds.Pos, "the sides of the relation %s are %s, which has no distances", f.name.text, t.Name).
			Hint("compare numbers, dates, times or length(...)")
		return
	}
	r := &Relation{Holds: holds.Expr}
	d := &declared{Feature: Feature{Name: f.name.text, Pos: f.name.pos, Kind: RelationFeature, Relation: r, Open: true}, on: holds.on}
	seen := valueSet{}
	for _, written := range f.values {
		if v, ok := b.distance(d, written.word); ok && seen.add(v.Literal) {
			d.Values = append(d.Values, v)
		} else if ok {
			b.fault(written.pos, "the relation %s has the distance %s twice", d.Name, written.text)
		}
	}
	b.declare(d)
	b.conditions = append(b.conditions, holds)
}

// distance reads one distance of a relation. Between times, a bare number counts seconds.
func (b *binder) distance(d *declared, written word) (Value, bool) {
	holds := d.Relation.Holds
	distance, ok := expr.ParseNumber(written.text)
	size := distance.Float()
	if t := cmp.Or(valueType(holds.Args[0]), valueType(holds.Args[1])); t != nil && temporal(t) && t.Family != expr.DateType {
		text := written.text
		if ok {
			text += " seconds"
		}
		var err error
		distance, err = (&expr.Type{Family: expr.IntervalType, Name: "interval", Scale: 6}).Parse(text)
		ok, size = err == nil && distance.Months == 0, float64(distance.N)
	}
	switch {
	case !ok || size < 0:
		b.fault(written.pos, "%s is not a distance", written.text).
			Hint("write a number that is not negative; between times, also a span such as 90 minutes or 2 days")
	case size == 0 && holds.Op != expr.Le && holds.Op != expr.Ge && holds.Op != expr.Eq:
		b.fault(written.pos, "the relation %s is strict, so it does not hold at the distance 0", d.Name).Hint("start above 0, or use <= or >=")
	case size > 0 && holds.Op == expr.Eq:
		b.fault(written.pos, "the relation %s is an equation, so its only distance is 0", d.Name)
	default:
		v := d.Relation.Value(distance)
		v.Label, v.Pos = written.text, written.pos
		return v, true
	}
	return Value{}, false
}
