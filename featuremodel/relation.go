package featuremodel

import "github.com/twdb/twdb/schema/expr"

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
