package sqlgen

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/twdb/twdb/schema/expr"
)

// The engines agree on little about dates and times, and on everything about whole numbers. So
// arithmetic is done on counts since 1970: of days for a Date, and of microseconds for the rest.

const dayMicros = 86_400_000_000

var typeNames = map[expr.Kind]string{expr.Date: "DATE", expr.Time: "TIME", expr.Timestamp: "TIMESTAMP", expr.Interval: "INTERVAL"}

func (x term) temporal() bool { return x.kind >= expr.Date && x.kind <= expr.Interval }

// count returns a term as a count, in the unit of the given kind.
func (t translator) count(x term, unit expr.Kind) term {
	if x.kind == expr.Text || x.kind == expr.Unknown {
		x = t.asKind(x, unit)
	}
	sql := x.sql
	switch {
	case x.counted || !x.temporal():
	case x.value != nil:
		sql = "(" + strconv.FormatInt(x.value.N+int64(x.value.Months)*30*dayMicros, 10) + ")"
	case x.kind == expr.Date:
		sql = t.pick("(CAST(julianday(%s) + 0.5 AS INTEGER) - 2440588)", "DATEDIFF(%s, '1970-01-01')", "(%s - DATE '1970-01-01')", sql)
	case x.kind == expr.Timestamp:
		// SQLite's own functions keep only milliseconds.
		sql = t.pick("(strftime('%%s', %[1]s) * 1000000 + CAST(round(CAST('0' || substr(%[1]s, 20, 7) AS REAL) * 1e6) AS INTEGER))",
			"TIMESTAMPDIFF(MICROSECOND, '1970-01-01', %s)", "round(CAST(extract(epoch FROM %s) AS numeric) * 1000000)", sql)
	default:
		sql = t.pick("(strftime('%%s', %[1]s) %% 86400 * 1000000 + CAST(round(CAST('0' || substr(%[1]s, 9, 7) AS REAL) * 1e6) AS INTEGER))",
			"TIMESTAMPDIFF(MICROSECOND, '1970-01-01', ADDTIME('1970-01-01 00:00:00', %s))", "round(CAST(extract(epoch FROM %s) AS numeric) * 1000000)", sql)
	}
	if x.kind == expr.Date && unit != expr.Date {
		sql = fmt.Sprintf("(%s * %d)", sql, dayMicros)
	}
	return term{sql: sql, kind: unit, counted: true}
}

// native returns a term in the form that the engine's own functions take.
func (t translator) native(x term) term {
	if !x.counted {
		return t.settled(x)
	}
	switch x.kind {
	case expr.Date:
		x.sql = t.pick("date(%s + 2440587.5)", "(DATE '1970-01-01' + INTERVAL %s DAY)", "(DATE '1970-01-01' + CAST(%s AS int))", x.sql)
	case expr.Timestamp:
		x.sql = t.pick("datetime(%s / 1e6, 'unixepoch')", "(TIMESTAMP '1970-01-01 00:00:00' + INTERVAL %s MICROSECOND)",
			"(TIMESTAMP '1970-01-01' + CAST(%s || ' microseconds' AS interval))", x.sql)
	default:
		x.sql = t.pick("time(%s / 1e6, 'unixepoch')", "SEC_TO_TIME(%s / 1000000)", "CAST(%s || ' microseconds' AS interval)", x.sql)
	}
	x.counted = false
	return x
}

// asKind converts to a Date, Time or Timestamp.
func (t translator) asKind(x term, kind expr.Kind) term {
	switch {
	case x.kind == kind:
		return x
	case x.kind == expr.Date && kind == expr.Timestamp:
		return t.count(x, kind)
	}
	name := typeNames[kind]
	onMySQL := map[expr.Kind]string{expr.Date: "DATE", expr.Time: "TIME(6)", expr.Timestamp: "DATETIME(6)"}[kind]
	onSQLite := strings.NewReplacer("TIMESTAMP", "", "INTERVAL", "").Replace(name)
	return term{sql: t.pick(onSQLite+"(%s)", "CAST(%s AS "+onMySQL+")", "CAST(%s AS "+name+")", t.native(x).sql), kind: kind}
}

func (t translator) temporalArithmetic(op expr.Op, a, b term) term {
	if (op == expr.Add || op == expr.Mul) && (!a.temporal() || a.kind == expr.Interval && b.temporal()) {
		a, b = b, a
	}
	if a = t.readAs(a, b); op == expr.Sub {
		b = t.readAs(b, a)
	}
	b = t.readAs(b, term{kind: expr.Interval})
	if a.kind == expr.Date && b.kind == expr.Timestamp && b.value != nil && b.value.N%dayMicros == 0 {
		b = t.literal(expr.Value{Kind: expr.Date, N: b.value.N / dayMicros}, nil)
	}
	apply := func(unit, result expr.Kind) term {
		x := t.arithmetic(op, term{sql: t.count(a, unit).sql, kind: expr.Int}, term{sql: t.count(b, unit).sql, kind: expr.Int})
		return term{sql: x.sql, kind: result, counted: result != expr.Int}
	}
	switch {
	case op != expr.Add && op != expr.Sub:
		x := t.arithmetic(op, term{sql: t.count(a, expr.Interval).sql, kind: expr.Int}, b)
		return term{sql: t.whole(x, "round").sql, kind: expr.Interval, counted: true}
	case a.kind == expr.Date && b.kind == expr.Date:
		return apply(expr.Date, expr.Int)
	case a.kind == expr.Date && !b.temporal():
		return apply(expr.Date, expr.Date)
	case a.kind == expr.Interval || b.kind == expr.Date || b.kind == expr.Timestamp || a.kind == expr.Time && b.kind == expr.Time:
		return apply(expr.Interval, expr.Interval)
	case a.kind == expr.Time:
		x := apply(expr.Interval, expr.Time)
		x.sql = fmt.Sprintf("((%s %% %[2]d + %[2]d) %% %[2]d)", x.sql, dayMicros)
		return x
	case b.value != nil && b.value.Months != 0:
		months := b.value.Months
		if op == expr.Sub {
			months = -months
		}
		a = term{kind: expr.Timestamp, sql: t.pick("(datetime(%[1]s, '%[2]d months', 'floor') || substr(%[1]s, 20, 7))",
			"(%s + INTERVAL %d MONTH)", "(%s + INTERVAL '%d months')", t.native(a).sql, months)}
		b = t.literal(expr.Value{Kind: expr.Interval, N: b.value.N}, nil)
	}
	return apply(expr.Timestamp, expr.Timestamp)
}

// fields spells the parts of a date or time for SQLite and MySQL. PostgreSQL knows them by these names.
var fields = map[string][2]string{
	"year": {"strftime('%%Y', %s)", "YEAR(%s)"}, "month": {"strftime('%%m', %s)", "MONTH(%s)"},
	"day": {"strftime('%%d', %s)", "DAY(%s)"}, "hour": {"strftime('%%H', %s)", "HOUR(%s)"},
	"minute": {"strftime('%%M', %s)", "MINUTE(%s)"}, "second": {"strftime('%%S', %s)", "SECOND(%s)"},
	"quarter": {"(strftime('%%m', %s) + 2) / 3", "QUARTER(%s)"}, "doy": {"strftime('%%j', %s)", "DAYOFYEAR(%s)"},
	"week": {"strftime('%%V', %s)", "WEEK(%s, 3)"}, "isoyear": {"strftime('%%G', %s)", "(YEARWEEK(%s, 3) DIV 100)"},
	"dow": {"strftime('%%w', %s)", "(DAYOFWEEK(%s) - 1)"}, "isodow": {"strftime('%%u', %s)", "(WEEKDAY(%s) + 1)"},
}

// field extracts a part of a date, time or interval, if it knows the part.
func (t translator) field(name string, x term) (term, bool) {
	if !x.temporal() {
		x = t.asKind(x, expr.Timestamp)
	}
	micros := term{sql: t.count(x, expr.Timestamp).sql, kind: expr.Int}
	per := func(n int64) term { return t.arithmetic(expr.Div, micros, t.literal(expr.IntValue(n), nil)) }
	name = strings.TrimSuffix(strings.ToLower(name), "s")
	forms, known := fields[name]
	switch {
	case name == "epoch":
		return per(1e6), true
	case name == "day" && x.kind == expr.Interval:
		return t.whole(per(dayMicros), "trunc"), true
	case x.kind == expr.Interval && x.counted:
		x = term{sql: fmt.Sprintf("(%s %% %d)", x.sql, dayMicros), kind: expr.Time, counted: true}
	case x.kind == expr.Date:
		x = t.asKind(x, expr.Timestamp)
	}
	if !known {
		return term{}, false
	}
	return term{sql: t.pick("CAST("+forms[0]+" AS INTEGER)", forms[1], "CAST(floor(extract("+name+" FROM %s)) AS int)", t.native(x).sql), kind: expr.Int}, true
}
