package featuremodel

import (
	"slices"

	"github.com/twdb/twdb/schema/expr"
)

func isComparison(op expr.Op) bool { return isEquality(op) || isOrdering(op) }

func isEquality(op expr.Op) bool {
	return op == expr.Eq || op == expr.Ne || op == expr.Same || op == expr.In
}

func isOrdering(op expr.Op) bool {
	return op == expr.Lt || op == expr.Le || op == expr.Gt || op == expr.Ge
}

// matchTypes reads the literals that a column is compared with by the column's type, so that the
// comparison means the same on every engine.
func (s *scope) matchTypes(e *expr.Expr) {
	at := slices.IndexFunc(e.Args, func(arg *expr.Expr) bool { return arg.Op == expr.Column })
	if at < 0 {
		return
	}
	ref := e.Args[at]
	owner := s.entities[ref.Ref.Node]
	column := subject{name: qualified(owner, ref.Ref.Name), entity: owner, column: owner.table.Columns[ref.Ref.Index]}
	for i, arg := range e.Args {
		switch {
		case arg.Op == expr.Column && !canCompare(ref.Type, arg.Type):
			s.fault(s.at(arg.Ref.Name).pos, "%s is %s and %s is %s, so they cannot be compared", ref, ref.Type.Name, arg, arg.Type.Name)
			s.failed = true
		case arg.Op != expr.Literal:
		case arg.Value.IsNull() && e.Op != expr.Same:
			s.fault(s.source.pos, "a comparison with NULL is never true or false").Hint("write %s IS NULL, or IS NOT NULL", column.name)
			s.failed = true
		case !arg.Value.IsNull():
			v, ok := s.comparand(column, e.Op, arg.Value)
			e.Args[i], s.failed = expr.Lit(v), s.failed || !ok
		}
	}
}

func (s *scope) comparand(column subject, op expr.Op, v expr.Value) (expr.Value, bool) {
	t, text := column.column.Type, v.String()
	switch {
	case textual(t) && v.Kind != expr.Text && isOrdering(op):
		s.fault(s.at(text).pos, "%s holds text, so it cannot be compared with %s by size", column.name, text)
		return v, false
	case textual(t):
		if allowed := s.allowedTexts(column); isEquality(op) && len(allowed.list) > 0 && !allowed.has[text] {
			s.noSuchValue(column.name, s.at(text), allowed.list)
			return v, false
		}
		return expr.TextValue(text), true
	case numeric(t) && v.Kind == expr.Bool:
		return expr.IntValue(v.N), true
	case numeric(t) && v.Kind == expr.Text:
		if n, ok := expr.ParseNumber(text); ok {
			return n, true
		}
		return s.parse(column, s.at(text))
	case t.Family == expr.BoolType && v.Kind != expr.Bool,
		(temporal(t) || t.Family == expr.UUIDType) && v.Kind == expr.Text:
		return s.parse(column, s.at(text))
	case temporal(t) && v.IsNumber():
		s.fault(s.at(text).pos, "%s is %s, so it cannot be compared with a number", column.name, t.Name)
		return v, false
	}
	return v, true
}

// texts is a list that is quick to search.
type texts struct {
	list []string
	has  map[string]bool
}

// allowedTexts returns all that a text column can hold, or nothing if that is no list.
func (b *binder) allowedTexts(column subject) texts {
	if known, ok := b.allowed[column.column]; ok {
		return known
	}
	allowed := texts{has: map[string]bool{}}
	switch d := b.byColumn[entityColumn{column.entity, column.column}]; {
	case b.opts.Schema != nil:
		allowed.list = mapped(finiteDomain(column.entity.table, column.column).values, expr.Value.String)
	case d == nil:
		return allowed // a class of the feature itself is being bound
	case b.spec.strict && !slices.ContainsFunc(d.Values, func(v Value) bool { return !v.Exact }):
		allowed.list = d.labels()
	}
	for _, text := range allowed.list {
		allowed.has[text] = true
	}
	b.allowed[column.column] = allowed
	return allowed
}

func qualified(e *entity, name string) string {
	if e.name == "" {
		return name
	}
	return e.name + "." + name
}

// valueType returns a type of the same family as e's values, or nil where that is not plain.
func valueType(e *expr.Expr) *expr.Type {
	switch e.Op {
	case expr.Column, expr.Cast:
		return e.Type
	case expr.Sub:
		left, right := valueType(e.Args[0]), valueType(e.Args[1])
		switch {
		case left == nil || right == nil || !temporal(left) || !temporal(right) || right.Family == expr.IntervalType:
			return left
		case left.Family == expr.DateType && right.Family == expr.DateType:
			return &expr.Type{Family: expr.IntType}
		}
		return &expr.Type{Family: expr.IntervalType}
	case expr.Add:
		if right := valueType(e.Args[1]); right != nil && temporal(right) && right.Family != expr.IntervalType {
			return right
		}
		return valueType(e.Args[0])
	}
	return nil
}
