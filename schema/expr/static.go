package expr

import (
	"math"
	"slices"
)

// Evaluable reports whether Eval knows every part of e. It may still give Unknown for some values,
// and does for clock functions where Env.Now is NULL.
func (e *Expr) Evaluable(d Dialect) bool {
	return !e.has(func(n *Expr) bool {
		switch n.Op {
		case Opaque:
			return true
		case Cast:
			return n.Type.Family == UnknownType && d != SQLite
		case Call:
			_, ok := n.function()
			return !ok
		case Regexp, IRegexp:
			pattern, err := (&Env{Dialect: d}).Eval(n.Args[1])
			if err == nil && pattern.Kind == Text {
				_, err = Pattern(d, n.Op, pattern.S, "", Collation{})
			}
			return err != nil
		}
		return false
	})
}

// ReadsClock reports whether e's value depends on when it is evaluated.
func (e *Expr) ReadsClock() bool {
	return e.has(func(n *Expr) bool {
		if n.Op == Cast && n.Type.Family >= DateType && n.Type.Family <= TimestampType {
			return n.Args[0].has(isClockLiteral)
		}
		f, ok := n.function()
		return n.Op == Call && ok && f.readsClock != nil && f.readsClock(n)
	})
}

func isClockLiteral(e *Expr) bool {
	return e.Op == Literal && e.Value.Kind == Text && isClockWord(e.Value.S)
}

// staticType returns the type that e has whatever its columns hold, or nil where that is not tracked.
func (e *Expr) staticType() *Type {
	switch {
	case e.Op == Column, e.Op == Cast:
		return e.Type
	case e.Op == Collate, e.Op == Call && len(e.Args) > 0 && (e.Name == "coalesce" || e.Name == "ifnull" || e.Name == "nullif"):
		return e.Args[0].staticType()
	case e.Op == Call:
		f, _ := e.function()
		return f.result
	}
	return nil
}

func familyOf(e *Expr) Family {
	if t := e.staticType(); t != nil {
		return t.Family
	}
	return UnknownType
}

// intLimit returns the greatest value of an integer expression's type on PostgreSQL.
func (e *Expr) intLimit() int64 {
	switch {
	case e.Op == Literal && e.Value.N != int64(int32(e.Value.N)):
		return math.MaxInt64
	case e.Op == Column, e.Op == Cast:
		if t := e.Type; t != nil && t.Family != IntType {
			return math.MaxInt32 // lengths, and days between dates
		} else if t != nil && t.Max != 0 {
			return int64(min(t.Max, math.MaxInt64))
		}
		return math.MaxInt64
	case len(e.Args) == 0:
		return math.MaxInt32
	}
	var limit int64
	for _, arg := range e.Args {
		limit = max(limit, arg.intLimit())
	}
	return limit
}

// isSingle reports whether PostgreSQL computes e as a real, which it does only between reals.
func (e *Expr) isSingle() bool {
	if e.Op >= Add && e.Op <= Neg {
		return !slices.ContainsFunc(e.Args, func(arg *Expr) bool { return !arg.isSingle() })
	}
	t := e.staticType()
	return t != nil && t.isSingle()
}

// isUnsigned reports whether MySQL computes e as an unsigned integer, which may not go below zero.
func (e *Expr) isUnsigned() bool {
	switch e.Op {
	case Add, Sub, Mul:
		return slices.ContainsFunc(e.Args, (*Expr).isUnsigned) && !e.has(isFractional)
	case Mod:
		return e.Args[0].isUnsigned() && !e.has(isFractional)
	}
	t := e.staticType()
	return t != nil && t.Family == IntType && t.Min >= 0 && t.Max > 0
}

func isFractional(e *Expr) bool {
	switch e.Op {
	case Literal:
		return e.Value.Kind > Int
	case Column, Cast:
		return e.Type != nil && e.Type.Family > IntType
	}
	return e.Op == Div
}
