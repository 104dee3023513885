package expr

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
)

// operand is a value with the expression that gave it, whose type and collation bear on comparing it.
type operand struct {
	from *Expr
	Value
}

// outcome is the result of ordering two values.
type outcome int8

const (
	less outcome = iota - 1
	equal
	greater
	unequal // in an order that twdb does not know
	untold
)

// compare applies one of Eq to Same.
func (env *Env) compare(op Op, a, b operand) (Value, error) {
	var order outcome
	switch {
	case a.Kind == Int && b.Kind == Int:
		order = outcome(cmp.Compare(a.N, b.N))
	case op != Same && (a.Kind == Null || b.Kind == Null):
		return Value{}, nil
	case a.Kind == Unknown || b.Kind == Unknown:
		return unknown, nil
	case a.Kind == Null || b.Kind == Null:
		return BoolValue(a.Kind == b.Kind), nil
	default:
		var err error
		if order, err = env.order(a, b); err != nil {
			return Value{}, err
		}
	}
	switch {
	case order == untold:
		return unknown, nil
	case op == Eq, op == Same:
		return BoolValue(order == equal), nil
	case op == Ne:
		return BoolValue(order != equal), nil
	case order == unequal:
		return unknown, nil
	case order == equal:
		return BoolValue(op == Le || op == Ge), nil
	}
	return BoolValue((order == less) == (op == Lt || op == Le)), nil
}

func (env *Env) in(e *Expr) (Value, error) {
	v, err := env.Eval(e.Args[0])
	found := newVerdict(true)
	for _, arg := range e.Args[1:] {
		var item Value
		if err == nil {
			item, err = env.Eval(arg)
		}
		if err == nil {
			item, err = env.compare(Eq, operand{e.Args[0], v}, operand{arg, item})
		}
		if err != nil || found.settle(item) {
			break
		}
	}
	return found.result, err
}

// order compares two known values, after the conversions that the engine makes.
func (env *Env) order(a, b operand) (outcome, error) {
	d := env.Dialect
	switch {
	case d == SQLite:
		return sqliteOrder(a, b), nil
	case a.Kind == Text && b.Kind == Text:
		return orderTexts(d, a, b), nil
	case a.Kind == Text:
		order, err := env.order(b, a)
		if order == less || order == greater {
			order = -order
		}
		return order, err
	case b.Kind == Text:
		var err error
		if b.Value, err = env.readAs(a, b); err != nil {
			return untold, err
		}
	case d == MySQL && a.IsNumber() != b.IsNumber():
		return untold, nil
	}
	switch {
	case a.IsNumber() && b.IsNumber() && (a.Kind == Float || b.Kind == Float):
		return outcome(compareFloats(a.Float(), b.Float())), nil
	case a.IsNumber() && b.IsNumber(), a.rank() == b.rank():
		return outcome(Compare(a.Value, b.Value)), nil
	case d == Portable && b.Kind != Unknown:
		return outcome(Compare(a.Value, b.Value)), nil // a model's values may mix numbers and words
	}
	return untold, nil
}

// readAs converts text to the kind of the value that it is compared with.
func (env *Env) readAs(other, text operand) (Value, error) {
	d, family := env.Dialect, UnknownType
	switch {
	case other.IsNumber() && d == MySQL:
		return mysqlNumber(text)
	case other.IsNumber() && d == Postgres && !nonFinite(text.S).IsNull():
		return nonFinite(text.S), nil
	case other.Kind == Bool:
		family = BoolType
	case other.IsNumber():
		family = DecimalType
	case other.Kind == Bytes && d == MySQL:
		return Value{Kind: Bytes, S: text.S}, nil
	case other.Kind == Bytes:
		family = BytesType
	case other.isMoment() && isClockWord(text.S):
		return unknown, nil
	case other.isMoment():
		family = TimestampType
	case other.Kind == Time:
		family = TimeType
	case other.Kind == Interval:
		family = IntervalType
	}
	if family == DecimalType {
		if n, ok := ParseNumber(strings.TrimSpace(text.S)); ok {
			return n, nil
		}
	}
	v, err := (&Type{Family: family}).read(text.S)
	switch {
	case err != nil && d == Portable && other.IsNumber():
		return text.Value, nil
	case err != nil && d != Portable && text.from.Op == Literal:
		return unknown, nil // the engine took the schema, so it reads more forms than twdb
	case d == Postgres && other.Kind == Date && v.Kind == Timestamp:
		days, _ := splitDay(v.N)
		return dateValue(days), nil
	}
	return v, err
}

// nonFinite reads PostgreSQL's NaN and infinities, which CHECKs rule out. It is NULL for other text.
func nonFinite(text string) Value {
	if f, err := strconv.ParseFloat(text, 64); err == nil && (math.IsNaN(f) || math.IsInf(f, 0)) {
		return FloatValue(f)
	}
	return Value{}
}

// mysqlNumber returns the number that MySQL compares in place of text.
func mysqlNumber(text operand) (Value, error) {
	switch t := text.from.staticType(); {
	case t == nil:
	case t.Family == EnumType:
		return IntValue(int64(slices.Index(t.Labels, text.S)) + 1), nil
	case t.Family == SetType:
		return unknown, nil
	case t.Family == JSONType:
		if n, ok := ParseNumber(text.S); ok {
			return n, nil
		}
		return unknown, nil
	}
	return numberOf(MySQL, text.Value)
}

func orderTexts(d Dialect, a, b operand) outcome {
	if a.S == b.S && (d != MySQL || familyOf(a.from) != JSONType && familyOf(b.from) != JSONType) {
		return equal
	}
	t := a.from.staticType()
	if t == nil || t.Family == TextType && a.from.Op != Column {
		t = cmp.Or(b.from.staticType(), t)
	}
	if t != nil && t.Family > TextType {
		if order, ok := orderStructured(d, t, a, b); ok {
			return order
		}
	}
	c := collationOf(d, a.from, b.from)
	x, y := c.Fold(a.S), c.Fold(b.S)
	if d != Portable && !orderIsCertain(x, y) {
		return unequal
	}
	return outcome(strings.Compare(x, y))
}

// orderStructured compares the types that are held as text but do not compare as text.
func orderStructured(d Dialect, t *Type, a, b operand) (outcome, bool) {
	var same bool
	switch {
	case t.Family == EnumType && d == Postgres:
		return outcome(cmp.Compare(slices.Index(t.Labels, a.S), slices.Index(t.Labels, b.S))), true
	case t.Family == UUIDType:
		if order := strings.Compare(uuidDigits(a.S), uuidDigits(b.S)); order == 0 || d != MySQL {
			return outcome(order), true
		}
	case t.Family == JSONType && d == MySQL:
		// MySQL compares JSON values, and MariaDB their text. Only where both agree is the answer known.
		if normalJSON(a.S) == normalJSON(b.S) || jsonText(a.S) == jsonText(b.S) {
			return untold, true
		}
	case t.Family == JSONType:
		same = normalJSON(a.S) == normalJSON(b.S)
	case t.Family == ArrayType:
		x, okA := parseArray(a.S, t.Elem)
		y, okB := parseArray(b.S, t.Elem)
		if !okA || !okB {
			return untold, true
		}
		same = slices.EqualFunc(x, y, sameValue)
	case t.Family == RangeType:
		x, okA := parseSpan(a.S, t.Elem)
		y, okB := parseSpan(b.S, t.Elem)
		if !okA || !okB {
			return untold, true
		}
		same = x.contains(y) && y.contains(x)
	case t.isAddress():
		x, _ := parseAddress(a.S)
		y, _ := parseAddress(b.S)
		same = x == y
	case t.Family >= MultirangeType && d != Portable:
		return untold, true
	default:
		return untold, false
	}
	if same {
		return equal, true
	}
	return unequal, true
}

func sameValue(a, b Value) bool { return Compare(a, b) == 0 }

// sqliteOrder converts one side by the other's affinity, then orders numbers before text before blobs.
func sqliteOrder(a, b operand) outcome {
	switch x, y := a.from.affinity(), b.from.affinity(); {
	case a.IsNumber() && b.IsNumber() && x != textAffinity && y != textAffinity:
	case x >= numericAffinity && y < numericAffinity:
		b.Value = numericAffinity.apply(b.Value)
	case y >= numericAffinity && x < numericAffinity:
		a.Value = numericAffinity.apply(a.Value)
	case x == textAffinity && y == noAffinity:
		b.Value = textAffinity.apply(b.Value)
	case y == textAffinity && x == noAffinity:
		a.Value = textAffinity.apply(a.Value)
	}
	if a.Kind != b.Kind {
		a.Value, b.Value = storedText(a.Value), storedText(b.Value)
	}
	if a.Kind == Text && b.Kind == Text {
		c := collationOf(SQLite, a.from, b.from)
		if c.IgnoreCase { // NOCASE knows only ASCII
			a.S, b.S, c.IgnoreCase = mapASCII(a.S, 'A', 'a'), mapASCII(b.S, 'A', 'a'), false
		}
		a.S, b.S = c.Fold(a.S), c.Fold(b.S)
	}
	return outcome(Compare(a.Value, b.Value))
}

func (e *Expr) affinity() affinity {
	switch e.Op {
	case Column, Cast:
		return e.Type.affinity()
	case Collate:
		return e.Args[0].affinity()
	}
	return noAffinity
}

// storedText returns a date or time as the text that SQLite holds, and other values as they are.
func storedText(v Value) Value {
	if v.isTemporal() {
		return TextValue(v.String())
	}
	return v
}

// mapASCII changes the case of the 26 letters that start at from to that of those at to.
func mapASCII(s string, from, to rune) string {
	return strings.Map(func(r rune) rune {
		if r >= from && r < from+26 {
			return r - from + to
		}
		return r
	}, s)
}
