package featuremodel

import (
	"slices"

	"github.com/twdb/twdb/schema/expr"
)

// Matches is true where the value, which may be Other, is the first of the feature's that a row matches.
func (f *Feature) Matches(value int) *expr.Expr {
	none := func(e *expr.Expr) *expr.Expr { return expr.New(expr.Not, expr.New(expr.IsTrue, e)) }
	if value == f.Other() {
		return none(f.MatchesAny())
	}
	v := &f.Values[value]
	// Leaving out the values that cannot overlap it keeps a long list of ranges from being quadratic.
	lo, hi := f.bounds(v)
	earlier := f.anyOf(value, func(other *Value) bool {
		if v.Exact && other.Exact || other.isNull() && f.isAnyValue(v) {
			return false
		}
		otherLo, otherHi := f.bounds(other)
		return !below(hi, otherLo) && !below(otherHi, lo)
	})
	if len(earlier.Args) == 0 {
		return v.When
	}
	return expr.New(expr.And, v.When, none(earlier))
}

// MatchesAny is true where a row matches one of the feature's values.
func (f *Feature) MatchesAny() *expr.Expr {
	return f.anyOf(len(f.Values), func(*Value) bool { return true })
}

// anyOf is true where a row matches one of the first n values that is wanted.
func (f *Feature) anyOf(n int, wanted func(*Value) bool) *expr.Expr {
	var alternatives, literals []*expr.Expr
	for i := range f.Values[:n] {
		switch v := &f.Values[i]; {
		case !wanted(v):
		case f.Kind == ColumnFeature && v.Exact && !v.Literal.IsNull():
			if literals == nil {
				literals = slices.Clone(v.When.Args[:1])
			}
			literals = append(literals, expr.Lit(v.Literal))
		default:
			alternatives = append(alternatives, v.When)
		}
	}
	if literals != nil {
		alternatives = append(alternatives, expr.New(expr.In, literals...))
	}
	return expr.New(expr.Or, alternatives...)
}

func (v *Value) isNull() bool { return v.Exact && v.Literal.IsNull() }

// isAnyValue reports whether v is the class {not: null}.
func (f *Feature) isAnyValue(v *Value) bool {
	if f.Kind != ColumnFeature || v.When.Op != expr.Not || v.When.Args[0].Op != expr.IsNull {
		return false
	}
	tested := v.When.Args[0].Args[0]
	return tested.Op == expr.Column && tested.Ref.Index == f.Column.Index
}

// bounds returns the ends of a literal or of a class with a min and a max, and otherwise NULLs.
func (f *Feature) bounds(v *Value) (lo, hi expr.Value) {
	isEnd := func(e *expr.Expr, op expr.Op) bool {
		return e.Op == op && e.Args[0].Op == expr.Column && e.Args[0].Ref.Index == f.Column.Index
	}
	switch ends := v.When.Args; {
	case f.Kind != ColumnFeature || !ordered(f.Column.Type):
	case v.Exact:
		return v.Literal, v.Literal
	case v.When.Op == expr.And && len(ends) == 2 && isEnd(ends[0], expr.Ge) && isEnd(ends[1], expr.Le):
		return ends[0].Args[1].Value, ends[1].Args[1].Value
	}
	return lo, hi
}

func below(a, b expr.Value) bool { return !a.IsNull() && !b.IsNull() && expr.Compare(a, b) < 0 }
