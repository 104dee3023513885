package expr

import (
	"math"
	"math/big"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var (
	smallint  = &Type{Family: IntType, Name: "smallint", Min: math.MinInt16, Max: math.MaxInt16}
	unsigned  = &Type{Family: IntType, Name: "bigint", Max: math.MaxUint64}
	price     = &Type{Family: DecimalType, Name: "decimal", Precision: 5, Scale: 2}
	wide      = &Type{Family: DecimalType, Name: "decimal", Precision: 40, Scale: 20}
	single    = &Type{Family: FloatType, Name: "real", Precision: 24}
	flag      = &Type{Family: BoolType, Name: "boolean"}
	code      = &Type{Family: TextType, Name: "varchar", Length: 3, Charset: "latin1"}
	blob      = &Type{Family: BytesType, Name: "binary", Length: 2, FixedLength: true}
	day       = &Type{Family: DateType, Name: "date"}
	clock     = &Type{Family: TimeType, Name: "time", Scale: 3}
	instant   = &Type{Family: TimestampType, Name: "timestamptz", Zoned: true, Scale: 6}
	unixTime  = &Type{Family: TimestampType, Name: "timestamp", Zoned: true}
	duration  = &Type{Family: IntervalType, Name: "interval"}
	size      = &Type{Family: EnumType, Labels: []string{"S", "M", "L"}, Collation: Collation{IgnoreCase: true}}
	toppings  = &Type{Family: SetType, Labels: []string{"egg", "ham"}}
	untyped   = &Type{Family: AnyType}
	window    = &Type{Family: RangeType, Name: "daterange", Elem: day}
	testTypes = []*Type{smallint, unsigned, price, wide, single, flag, code, blob, day, clock, instant, unixTime, duration, size, toppings, untyped, window}
)

// outcomeOf gives a value's text, or an error's after an exclamation mark.
func outcomeOf(v Value, err error) string {
	if err != nil {
		return "!" + err.Error()
	}
	return v.String()
}

func matches(got, want string) bool {
	if fault, ok := strings.CutPrefix(want, "!"); ok {
		return strings.HasPrefix(got, "!") && strings.Contains(got, fault)
	}
	return got == want
}

func TestParse(t *testing.T) {
	for _, c := range []struct {
		t          *Type
		text, want string
	}{
		{smallint, " 007", "7"}, {smallint, "1e3", "1000"}, {smallint, "1.5", "!would store 1.5 as 2"}, {smallint, "32768", "!out of range"},
		{smallint, "1,000", "!not a valid smallint"}, {smallint, "1e999999999", "!not a valid"},
		{unsigned, "18446744073709551615", "18446744073709551615"}, {unsigned, "-1", "!out of range"},
		{price, "-.5", "-0.50"}, {price, "1.005", "!as 1.01"}, {price, "1000", "!out of range"},
		{wide, "12345678901234567890.5", "12345678901234567890.50000000000000000000"},
		{single, "0.1", "0.1"}, {single, "16777217", "!would store"}, {single, "1e39", "!out of range"},
		{flag, "No", "false"}, {flag, "2", "!not a valid"},
		{code, "007", "007"}, {code, "éàü", "éàü"}, {code, "four", "!too long"}, {code, "漢", "!latin1 cannot hold"},
		{blob, `\xff`, `\xff00`}, {blob, "abc", "!too long"},
		{day, "2024/2/9", "2024-02-09"}, {day, "2023-02-29", "!not a valid date"}, {day, "0000-00-00", "!not a valid date"},
		{day, "2024-01-01 10:00", "!would store"}, {day, "01/02/2024", "!not a valid date"},
		{clock, "9:05", "09:05:00"}, {clock, "09:05:00.1234", "!would store"},
		{instant, "2024-01-01T01:00:00.5+05:30", "2023-12-31 19:30:00.5"}, {instant, "1969-12-31 23:59:59.25Z", "1969-12-31 23:59:59.25"},
		{unixTime, "2038-01-19 03:14:08", "!out of range"},
		{duration, "P1Y2M3DT4H5M", "1 year 2 mons 3 days 04:05:00"}, {duration, "1.5 months ago", "-1 mons -15 days"}, {duration, "soon", "!not a valid"},
		{size, "m", "M"}, {size, "XL", "!not one of S, M, L"}, {toppings, "ham,egg", "egg,ham"},
		{window, "[2024-01-01,)", "[2024-01-01,)"}, {window, "[2024-02-01,2024-01-01)", "!not a valid"},
	} {
		if got := outcomeOf(c.t.Parse(c.text)); !matches(got, c.want) {
			t.Errorf("%s: %q gives %q, want %q", c.t, c.text, got, c.want)
		}
	}
}

func TestStore(t *testing.T) {
	for _, c := range []struct {
		d    Dialect
		t    *Type
		v    Value
		want string
	}{
		{Postgres, smallint, DecimalValue(25, 1), "3"}, {Postgres, smallint, FloatValue(2.5), "2"}, {SQLite, smallint, FloatValue(2.5), "2.5"},
		{MySQL, price, DecimalValue(999995, 3), "!out of range"}, {SQLite, price, DecimalValue(999995, 3), "999.995"}, {SQLite, price, IntValue(3), "3.00"},
		{MySQL, flag, IntValue(5), "5"}, {Postgres, code, TextValue("ab     "), "ab "}, {SQLite, code, TextValue("four"), "four"},
		{Postgres, code, TextValue("\x00"), "!cannot hold"}, {Postgres, day, timestampValue(-1), "1969-12-31"},
		{MySQL, clock, TextValue("100:00:00"), "100:00:00"}, {Postgres, clock, TextValue("100:00:00"), "!out of range"},
	} {
		if got := outcomeOf(c.t.Store(c.d, c.v)); !matches(got, c.want) {
			t.Errorf("%s %s: %v gives %q, want %q", c.d, c.t, c.v, got, c.want)
		}
	}
}

func TestNext(t *testing.T) {
	for _, c := range []struct {
		t     *Type
		from  Value
		steps int64
		want  string
	}{
		{smallint, IntValue(32767), 1, ""}, {smallint, DecimalValue(15, 1), 1, "2"}, {smallint, DecimalValue(-15, 1), -1, "-2"},
		{unsigned, IntValue(math.MaxInt64), 1, "9223372036854775808"}, {price, IntValue(0), -1, "-0.01"}, {price, FloatValue(1e-9), -1, "0.00"},
		{single, IntValue(0), 1, "0.01"}, {single, FloatValue(1 << 24), 1, "16777218"}, {flag, BoolValue(false), 1, "true"},
		{day, timestampValue(1), -1, "1970-01-01"}, {day, dateValue(lastDay), 1, ""}, {day, dateValue(0), math.MaxInt64, ""},
		{unixTime, dateValue(1), 1, "1970-01-02 00:00:01"}, {size, TextValue("M"), 1, "L"}, {size, TextValue("M"), 2, ""}, {code, TextValue("a"), 1, ""},
	} {
		if got, ok := c.t.Next(c.from, c.steps); ok != (c.want != "") || ok && got.String() != c.want {
			t.Errorf("%s: %v %+d gives %v, %v; want %q", c.t, c.from, c.steps, got, ok, c.want)
		}
	}
}

func TestFold(t *testing.T) {
	loose := NamedCollation(MySQL, "utf8mb4_unicode_ci")
	if got := loose.Fold("Straße É "); got != "strasse e" {
		t.Errorf("got %q", got)
	}
	if got := NamedCollation(MySQL, "utf8mb4_0900_as_cs").Fold("É "); got != "É " {
		t.Errorf("got %q", got)
	}
}

func exactNumbers() *rapid.Generator[Value] {
	return rapid.Custom(func(t *rapid.T) Value {
		n, scale := rapid.Int64().Draw(t, "n"), rapid.IntRange(-1, 22).Draw(t, "scale")
		if scale < 0 {
			return IntValue(n)
		}
		return DecimalValue(n, scale)
	})
}

func rational(v Value) *big.Rat {
	r, _ := new(big.Rat).SetString(v.String())
	return r
}

// The int64 paths and the apd ones must agree with plain fractions on either side of every overflow.
func TestPortableArithmeticIsExact(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := exactNumbers().Draw(t, "a"), exactNumbers().Draw(t, "b")
		x, y := rational(a), rational(b)
		if Compare(a, b) != x.Cmp(y) {
			t.Errorf("Compare(%v, %v) = %d", a, b, Compare(a, b))
		}
		for op, want := range map[Op]*big.Rat{Add: new(big.Rat).Add(x, y), Sub: new(big.Rat).Sub(x, y), Mul: new(big.Rat).Mul(x, y)} {
			if got, err := Arith(Portable, op, a, b); err != nil || rational(got).Cmp(want) != 0 {
				t.Errorf("%v gives %v, %v", New(op, Lit(a), Lit(b)), got, err)
			}
		}
		product, _ := Arith(Portable, Mul, a, b)
		if got, _ := Arith(Portable, Div, product, b); y.Sign() != 0 && Compare(got, a) != 0 {
			t.Errorf("%v / %v gives %v", product, b, got)
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, text := range []string{"", "-1.50e2", "2024-02-29T10:00:00.123+01", "-838:59:59", "1 year -2 days 03:00", `\x00`, "[1,2)", "ham,egg"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, typ := range testTypes {
			v, err := typ.Parse(text)
			if err != nil {
				continue
			}
			if again, err := typ.Parse(v.String()); err != nil || Compare(again, v) != 0 {
				t.Errorf("%s: %q gives %q, which gives %q, %v", typ, text, v, again, err)
			}
		}
	})
}
