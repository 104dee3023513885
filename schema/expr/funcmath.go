package expr

import (
	"math"
	"math/big"
	"strconv"

	"github.com/cockroachdb/apd/v3"
)

func mathFunctions() map[string]function {
	up, down := strict(1, 1, toWhole(apd.RoundCeiling)), strict(1, 2, truncate)
	raised := strict(2, 2, power)
	return map[string]function{
		"abs": strict(1, 1, abs), "sign": strict(1, 1, func(c *call) Value { return intResult(c.number(0).sign()) }),
		"round": strict(1, 2, round), "trunc": down, "truncate": down,
		"floor": strict(1, 1, toWhole(apd.RoundFloor)), "ceil": up, "ceiling": up,
		"mod": strict(2, 2, mod), "div": strict(2, 2, wholeQuotient), "power": raised, "pow": raised,
		"sqrt": strict(1, 1, floating(math.Sqrt)), "exp": strict(1, 1, floating(math.Exp)), "ln": strict(1, 1, floating(math.Log)),
		"log10": strict(1, 1, floating(math.Log10)), "log2": strict(1, 1, floating(math.Log2)), "log": strict(1, 2, logarithm),
		"pi":    strict(0, 0, func(*call) Value { return FloatValue(math.Pi) }),
		"scale": strict(1, 1, func(c *call) Value { return IntValue(int64(c.number(0).Scale)) }),
		"&":     strict(2, 2, func(c *call) Value { return c.bitResult(c.bits(0) & c.bits(1)) }),
		"|":     strict(2, 2, func(c *call) Value { return c.bitResult(c.bits(0) | c.bits(1)) }),
		"#":     strict(2, 2, func(c *call) Value { return c.bitResult(c.bits(0) ^ c.bits(1)) }),
		"~":     strict(1, 1, func(c *call) Value { return c.bitResult(^c.bits(0)) }),
		"^": strict(2, 2, func(c *call) Value {
			if c.Dialect == MySQL {
				return c.bitResult(c.bits(0) ^ c.bits(1))
			}
			return power(c)
		}),
		"<<": strict(2, 2, shiftBits(true)), ">>": strict(2, 2, shiftBits(false)),
	}
}

func abs(c *call) Value {
	if span := c.args[0]; span.Kind == Interval && span.Months == 0 {
		return Value{Kind: Interval, N: max(span.N, -span.N)}
	}
	v := c.number(0)
	switch {
	case v.sign() >= 0:
		return v
	case v.Kind == Int && v.N == math.MinInt64 && c.Dialect != Portable:
		return c.check(Value{}, errOverflow)
	}
	return c.check(checkWidth(c.Dialect, c.expr, c.check(Arith(c.Dialect, Mul, v, IntValue(-1)))))
}

func (c *call) places() int {
	if c.has(1) {
		return c.integer(1)
	}
	return 0
}

// rounded rounds the first argument in decimal, and keeps its kind.
func (c *call) rounded(places int, mode apd.Rounder) Value {
	v := c.number(0)
	switch {
	case v.Kind == Int && c.Dialect == Postgres && c.has(1):
	case v.Kind == Int && c.Dialect == Postgres:
		return FloatValue(v.Float())
	case v.Kind == Int:
		return whole(rescale(v, min(places, 0), mode), mode)
	case v.Kind == Float:
		if r := rescale(v, places, mode); r.IsNumber() {
			return FloatValue(r.Float())
		}
		return v
	}
	return rescale(v, places, mode)
}

func round(c *call) Value {
	v, places := c.number(0), c.places()
	switch {
	case c.Dialect == SQLite:
		return FloatValue(sqliteRound(v.Float(), min(max(places, 0), 30)))
	case v.Kind == Float && c.Dialect != Portable:
		unit := math.Pow10(min(max(places, -30), 30))
		return c.check(floatResult(c.Dialect, math.RoundToEven(v.Float()*unit)/unit))
	}
	return c.rounded(places, apd.RoundHalfUp)
}

// sqliteRound rounds the exact value of f, so that 2.675, a little less as a float, gives 2.67. Only
// a true half goes away from zero.
func sqliteRound(f float64, places int) float64 {
	if math.IsNaN(f) || math.Abs(f) >= 1<<52 {
		return f
	}
	if places == 0 {
		return math.Trunc(f + math.Copysign(0.5, f))
	}
	rounded, _ := strconv.ParseFloat(new(big.Rat).SetFloat64(f).FloatString(places), 64) // it is a number
	return rounded
}

func truncate(c *call) Value { return c.rounded(c.places(), apd.RoundDown) }

func toWhole(mode apd.Rounder) func(*call) Value {
	return func(c *call) Value { return c.rounded(0, mode) }
}

func mod(c *call) Value {
	if c.Dialect == SQLite { // unlike its %, this keeps fractions
		return c.check(floatResult(SQLite, math.Mod(c.number(0).Float(), c.number(1).Float())))
	}
	return c.check(Arith(c.Dialect, Mod, c.args[0], c.args[1]))
}

func wholeQuotient(c *call) Value {
	if c.number(1).sign() == 0 {
		return c.check(byZero(c.Dialect))
	}
	v := c.check(Arith(Portable, Div, c.number(0), c.number(1)))
	if !v.IsNumber() {
		return v
	}
	return whole(v, apd.RoundDown)
}

func power(c *call) Value {
	base, exponent := c.number(0), c.number(1)
	exact := c.Dialect == Portable && base.Kind != Float || c.Dialect == Postgres && base.Kind == Decimal
	if n, ok := asInt(exponent); ok && exact && n.N >= 0 && n.N <= 64 {
		result := IntValue(1)
		for range n.N {
			result = c.check(Arith(Portable, Mul, result, base))
		}
		return result
	}
	return c.check(floatResult(c.Dialect, math.Pow(base.Float(), exponent.Float())))
}

func floating(f func(float64) float64) func(*call) Value {
	return func(c *call) Value { return c.realResult(f(c.number(0).Float())) }
}

func (c *call) realResult(f float64) Value {
	if math.IsNaN(f) || math.IsInf(f, -1) {
		return c.raise("the argument of " + c.expr.Name + " is out of range")
	}
	return c.check(floatResult(c.Dialect, f))
}

func logarithm(c *call) Value {
	switch x := c.number(0).Float(); {
	case c.has(1):
		return c.realResult(math.Log(c.number(1).Float()) / math.Log(x))
	case c.Dialect == MySQL:
		return c.realResult(math.Log(x))
	default:
		return c.realResult(math.Log10(x))
	}
}

// bits returns an integer argument. The same operators work on bit strings, addresses and ranges,
// which twdb does not follow.
func (c *call) bits(i int) int64 {
	v := c.args[i]
	c.unsure = c.unsure || v.Kind != Int && v.Kind != Bool
	return v.N
}

func (c *call) bitResult(n int64) Value {
	if c.Dialect == MySQL {
		return uintValue(uint64(n))
	}
	return IntValue(n)
}

func shiftBits(left bool) func(*call) Value {
	return func(c *call) Value {
		if c.args[0].Kind == Text && c.Dialect == Postgres {
			return subnet(left, false)(c)
		}
		n, by := c.bits(0), c.bits(1)
		switch {
		case by < 0 || by > 62 || n < 0:
			return unknown // each engine has its own rule
		case !left:
			return IntValue(n >> by)
		case c.Dialect == Postgres && (by > 30 || n > c.expr.Args[0].intLimit()>>by):
			return unknown // it wraps at the operand's width
		}
		return c.bitResult(n << by)
	}
}
