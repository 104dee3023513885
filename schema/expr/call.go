package expr

import (
	"errors"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/cockroachdb/apd/v3"
)

// many is the arity of a function that takes any number of arguments.
const many = math.MaxInt

// function is a SQL function or operator that the evaluator knows.
type function struct {
	least, most int
	// apply is nil for the conditionals, which evaluate only the arguments that they need.
	apply func(*call) Value
	// takesNull is set where a NULL argument does not simply make the result NULL.
	takesNull  bool
	readsClock func(*Expr) bool
	result     *Type // where it is held as text but is not text
}

// strict returns a function whose result is NULL if any argument is.
func strict(least, most int, apply func(*call) Value) function {
	return function{least: least, most: most, apply: apply}
}

// lenient returns a function that sees its NULL arguments.
func lenient(least, most int, apply func(*call) Value) function {
	return function{least: least, most: most, apply: apply, takesNull: true}
}

func (f function) returning(t *Type) function {
	f.result = t
	return f
}

var functions struct {
	sync.Once
	byName map[string]function
}

// function returns what a Call calls, if twdb knows it with that many arguments.
func (e *Expr) function() (function, bool) {
	functions.Do(func() {
		functions.byName = generalFunctions()
		for _, group := range []map[string]function{
			textFunctions(), patternFunctions(), digestFunctions(), mathFunctions(), dateFunctions(), jsonFunctions(), collectionFunctions(),
		} {
			maps.Copy(functions.byName, group)
		}
	})
	f, ok := functions.byName[e.Name]
	return f, ok && len(e.Args) >= f.least && len(e.Args) <= f.most
}

// call is one application of a function. Its accessors convert arguments as the engine does, and
// note a failure for Env.call to act on, so that a function can be written as if none could fail.
type call struct {
	Env    // without rows
	expr   *Expr
	args   []Value
	err    error
	unsure bool
}

// calls are pooled because arguments escape through function.apply.
var calls = sync.Pool{New: func() any { return new(call) }}

func (env *Env) call(e *Expr) (Value, error) {
	f, ok := e.function()
	switch {
	case !ok:
		return unknown, nil
	case f.apply == nil && (e.Name == "if" || e.Name == "iif"):
		return env.choose(e.Args)
	case f.apply == nil:
		return env.coalesce(e)
	}
	c := calls.Get().(*call)
	defer calls.Put(c)
	*c = call{Env: Env{Dialect: env.Dialect, Now: env.Now}, expr: e, args: c.args[:0]}
	for _, arg := range e.Args {
		v, err := env.Eval(arg)
		if err != nil || v.Kind == Null && !f.takesNull {
			return Value{}, err
		}
		c.args = append(c.args, v)
		c.unsure = c.unsure || v.Kind == Unknown
	}
	if !c.unsure {
		if v := f.apply(c); !c.unsure {
			return v, c.err
		}
	}
	return unknown, nil
}

func (env *Env) coalesce(e *Expr) (Value, error) {
	for _, arg := range e.Args {
		v, err := env.Eval(arg)
		// A quoted default takes the type of the column that it stands in for.
		if t := e.staticType(); v.Kind == Text && arg.Op == Literal && env.Dialect != SQLite && t != nil && t.Family >= BoolType && t.Family <= IntervalType {
			if read, err := t.read(v.S); err == nil {
				return read, nil
			}
		}
		if err != nil || v.Kind != Null {
			return v, err
		}
	}
	return Value{}, nil
}

// check passes on the result of an operation that may fail.
func (c *call) check(v Value, err error) Value {
	if c.err == nil {
		c.err = err
	}
	return v
}

// raise fails as PostgreSQL does on an argument outside a function's domain. The others give NULL.
func (c *call) raise(message string) Value {
	if c.Dialect != Postgres {
		return Value{}
	}
	return c.check(Value{}, errors.New(message))
}

func (c *call) has(i int) bool { return i < len(c.args) }

func (c *call) operand(i int) operand { return operand{c.expr.Args[i], c.args[i]} }

func (c *call) text(i int) string { return textOf(c.Dialect, c.args[i]) }

// number returns an argument as an Int, Decimal or Float.
func (c *call) number(i int) Value {
	v := c.check(numberOf(c.Dialect, c.args[i]))
	if !v.IsNumber() {
		c.unsure = c.unsure || c.err == nil
		return IntValue(0)
	}
	return v
}

// integer returns an argument as a count or position, clamped so that sums of a few cannot overflow.
func (c *call) integer(i int) int {
	mode := apd.RoundHalfUp
	if c.Dialect == SQLite {
		mode = apd.RoundDown
	}
	return int(min(max(whole(c.number(i), mode).Float(), -1<<28), 1<<28))
}

func intResult(n int) Value { return IntValue(int64(n)) }

func generalFunctions() map[string]function {
	identity := lenient(1, 2, func(c *call) Value { return c.args[0] })
	return map[string]function{
		"coalesce": lenient(1, many, nil), "ifnull": lenient(2, 2, nil), "nvl": lenient(2, 2, nil),
		"if": lenient(2, many, nil), "iif": lenient(2, many, nil),
		"likely": identity, "unlikely": identity, "likelihood": identity,
		"nullif": lenient(2, 2, func(c *call) Value {
			same := c.check(c.compare(Eq, c.operand(0), c.operand(1)))
			if c.unsure = same.Kind == Unknown; same.IsTrue() {
				return Value{}
			}
			return c.args[0]
		}),
		"greatest": lenient(1, many, extreme(Gt)), "max": strict(2, many, extreme(Gt)),
		"least": lenient(1, many, extreme(Lt)), "min": strict(2, many, extreme(Le)),
		"isnull":       lenient(1, 1, func(c *call) Value { return BoolValue(c.args[0].IsNull()) }),
		"num_nulls":    lenient(1, many, func(c *call) Value { return intResult(c.nulls()) }),
		"num_nonnulls": lenient(1, many, func(c *call) Value { return intResult(len(c.args) - c.nulls()) }),
		"xor":          strict(2, 2, func(c *call) Value { return BoolValue(c.number(0).IsTrue() != c.number(1).IsTrue()) }),
		"typeof":       lenient(1, 1, func(c *call) Value { return TextValue(storageClass(c.args[0])) }),
	}
}

func (c *call) nulls() int {
	count := 0
	for _, v := range c.args {
		if v.IsNull() {
			count++
		}
	}
	return count
}

// extreme returns greatest or least. PostgreSQL skips NULLs, where the others give NULL.
func extreme(beats Op) func(*call) Value {
	return func(c *call) Value {
		if c.Dialect != Postgres && slices.ContainsFunc(c.args, Value.IsNull) {
			return Value{}
		}
		best := c.operand(0)
		for i := 1; c.has(i); i++ {
			wins := c.check(c.compare(beats, c.operand(i), best))
			if c.unsure = c.unsure || wins.Kind == Unknown; wins.IsTrue() || best.IsNull() {
				best = c.operand(i)
			}
		}
		return best.Value
	}
}

func storageClass(v Value) string {
	switch v.Kind {
	case Null:
		return "null"
	case Bool, Int:
		return "integer"
	case Decimal, Float:
		return "real"
	case Bytes:
		return "blob"
	}
	return "text"
}
