package sqlgen

import (
	"slices"
	"strings"

	"github.com/twdb/twdb/schema/expr"
)

var comparisons = map[expr.Op]string{expr.Eq: "=", expr.Ne: "<>", expr.Lt: "<", expr.Le: "<=", expr.Gt: ">", expr.Ge: ">="}

func (t translator) compare(op expr.Op, a, b term) term {
	x, y := t.comparable(a, b, op == expr.Eq || op == expr.Ne || op == expr.Same)
	if op == expr.Same {
		return boolean("%s", t.pick("%s IS %s", "%s <=> %s", "%s IS NOT DISTINCT FROM %s", x, y))
	}
	return boolean("%s %s %s", x, comparisons[op], y)
}

// in keeps together the items that the subject meets in the same form.
func (t translator) in(subject term, items []term) term {
	if len(items) == 0 {
		return t.literal(expr.BoolValue(false), nil)
	}
	var forms []string
	lists := map[string][]string{}
	for _, item := range items {
		x, y := t.comparable(subject, item, true)
		if lists[x] == nil {
			forms = append(forms, x)
		}
		lists[x] = append(lists[x], y)
	}
	for i, x := range forms {
		forms[i] = x + " IN (" + strings.Join(lists[x], ", ") + ")"
	}
	return term{sql: nest(forms, " OR "), kind: expr.Bool}
}

// comparable returns two terms in forms that the engine compares as Portable does.
func (t translator) comparable(a, b term, equality bool) (x, y string) {
	if a.value != nil && b.value == nil {
		y, x = t.comparable(b, a, equality)
		return x, y
	}
	switch b = t.readAs(b, a); {
	case a.kind == expr.Null || b.kind == expr.Null:
		return t.pick("%s", "%s", "CAST(%s AS text)", a.sql), t.pick("%s", "%s", "CAST(%s AS text)", b.sql)
	case a.kind == expr.Unknown || b.kind == expr.Unknown:
		return t.native(a).sql, t.native(b).sql
	case a.kind == expr.Text || b.kind == expr.Text:
		return t.comparableTexts(a, b, equality)
	case a.temporal() && b.temporal():
		// Only PostgreSQL has intervals, and it compares them with nothing else.
		spans := a.kind == expr.Interval || b.kind == expr.Interval
		if t.d != expr.SQLite && !a.counted && !b.counted && (!spans || t.d == expr.Postgres && a.kind == b.kind) {
			return a.sql, b.sql
		}
		unit := max(a.kind, b.kind)
		return t.count(a, unit).sql, t.count(b, unit).sql
	case a.kind == b.kind && (a.kind == expr.Bool || a.kind == expr.Bytes):
		return a.sql, b.sql
	case t.isSingle(a) && b.value != nil:
		// The stored value is the nearest single to the one that was written.
		return a.sql, t.literal(expr.FloatValue(float64(float32(b.value.Float()))), nil).sql
	}
	return t.settled(t.number(a)).sql, t.settled(t.number(b)).sql
}

// readAs reads a quoted literal as the kind of the term that it meets.
func (t translator) readAs(x, other term) term {
	if x.value == nil || x.kind != expr.Text {
		return x
	}
	as := expr.Type{Scale: 6}
	switch other.kind {
	case expr.Int, expr.Decimal, expr.Float:
		as = expr.Type{Family: expr.DecimalType}
	case expr.Bool:
		as.Family = expr.BoolType
	case expr.Bytes:
		as.Family = expr.BytesType
	case expr.Date, expr.Timestamp:
		as.Family = expr.TimestampType
	case expr.Time:
		as.Family = expr.TimeType
	case expr.Interval:
		as.Family = expr.IntervalType
	default:
		return x
	}
	if v, err := as.Parse(x.value.S); err == nil {
		return t.literal(v, nil)
	}
	return x
}

func (t translator) comparableTexts(a, b term, equality bool) (x, y string) {
	of, isText := a.of, b.value != nil && b.kind == expr.Text
	if a.kind == expr.Text && of != nil && (isText || b.of != nil && b.of.SQL == of.SQL) {
		switch {
		case of.Family == expr.JSONType:
			return t.json(a.sql), t.json(b.sql)
		case t.d == expr.SQLite:
		case structured(of) && equality && isText:
			if y = Literal(t.d, of, *b.value); !Ordered(t.d, of) {
				return t.text(a), "CAST(CAST(" + y + " AS " + of.SQL + ") AS text)"
			}
			return a.sql, y
		case structured(of) && Ordered(t.d, of):
			return a.sql, b.sql
		case t.d == expr.Postgres && equality && isText && slices.Contains(of.Labels, b.value.S):
			return a.sql, b.sql // an enum is much quicker than its text
		}
	}
	if isText {
		return t.bytewise(a), b.sql
	}
	return t.bytewise(a), t.bytewise(b)
}

// json ignores the white space that engines add to and take from a document.
func (t translator) json(sql string) string {
	return t.pick("(CASE WHEN json_valid(%[1]s) THEN json(%[1]s) ELSE %[1]s END)", "CAST(JSON_EXTRACT(%s, '$') AS BINARY)", "CAST(%s AS jsonb)", sql)
}

// text returns a term as text that the engine's string functions take.
func (t translator) text(x term) string {
	switch {
	case x.value != nil && x.kind != expr.Null && x.kind != expr.Bytes:
		return String(t.d, x.value.String())
	case x.kind == expr.Text && (x.of == nil || t.d == expr.SQLite):
		return x.sql
	case x.kind == expr.Decimal && x.scale < endless && t.d == expr.SQLite:
		return t.pick("(CASE WHEN %[1]s IS NOT NULL THEN printf('%%.%[2]df', %[1]s) END)", "", "", x.sql, x.scale)
	}
	return t.pick("CAST(%s AS TEXT)", "CONVERT(%s USING utf8mb4)", "CAST(%s AS text)", t.native(x).sql)
}

func (t translator) bytewise(x term) string {
	if t.d == expr.MySQL && x.of != nil && strings.HasPrefix(x.of.Charset, "utf8") {
		return "CAST(" + x.sql + " AS BINARY)"
	}
	return t.pick("%s COLLATE BINARY", "CAST(%s AS BINARY)", `%s COLLATE "C"`, t.text(x))
}

func (t translator) concat(parts []term) term {
	if t.d == expr.MySQL {
		return term{sql: "CONCAT(" + list(parts, ", ", t.text) + ")", kind: expr.Text}
	}
	return term{sql: "(" + list(parts, " || ", t.text) + ")", kind: expr.Text}
}

// match translates LIKE and its kin. Portable's LIKE has no escape character unless one is given.
func (t translator) match(e *expr.Expr) term {
	args := t.terms(e.Args)
	subject, pattern, escape := t.text(args[0]), t.text(args[1]), ""
	if len(args) > 2 && args[2].value != nil {
		escape = args[2].value.S
	}
	regexp := func(flags, pattern string) term {
		return boolean("%s", t.pick("%s REGEXP ('%s' || %s)", "%s COLLATE utf8mb4_bin REGEXP CONCAT('%s', %s)", "%s ~ ('%s' || %s)", subject, flags, pattern))
	}
	switch {
	case e.Op == expr.Regexp:
		return regexp("", pattern)
	case e.Op == expr.IRegexp:
		return regexp("(?i)", pattern)
	case e.Op == expr.Glob && (t.d == expr.SQLite || args[1].value == nil):
		return boolean("%s GLOB %s", subject, pattern)
	case e.Op == expr.Glob:
		return regexp("", String(t.d, globToRegexp(args[1].value.S)))
	case t.d == expr.SQLite && args[1].value != nil:
		// SQLite's LIKE ignores case, and its GLOB does not.
		pattern = String(t.d, likeToGlob(args[1].value.S, escape))
	case t.d == expr.SQLite:
		pattern = t.pick("replace(replace(replace(replace(replace(%s, '[', '[[]'), '*', '[*]'), '?', '[?]'), '%%', '*'), '_', '?')", "", "", pattern)
	case escape == "":
		pattern, escape = "replace("+pattern+", '!', '!!')", "!"
	}
	if e.Op == expr.ILike {
		subject, pattern = "lower("+subject+")", "lower("+pattern+")"
	}
	return boolean("%s", t.pick("%[1]s GLOB %[2]s", "%s COLLATE utf8mb4_bin LIKE %s ESCAPE %s", `%s COLLATE "C" LIKE %s ESCAPE %s`, subject, pattern, String(t.d, escape)))
}

func likeToGlob(pattern, escape string) string {
	var glob strings.Builder
	escaped := false
	for _, r := range pattern {
		switch {
		case !escaped && string(r) == escape:
			escaped = true
			continue
		case !escaped && r == '%':
			glob.WriteByte('*')
		case !escaped && r == '_':
			glob.WriteByte('?')
		case strings.ContainsRune("*?[", r):
			glob.WriteString("[" + string(r) + "]")
		default:
			glob.WriteRune(r)
		}
		escaped = false
	}
	return glob.String()
}

// globToRegexp uses only what the regular expressions of MySQL, MariaDB and PostgreSQL have in common.
func globToRegexp(glob string) string {
	pattern := "(?s)^"
	for len(glob) > 0 {
		n, piece := 1, glob[:1]
		switch glob[0] {
		case '*':
			piece = ".*"
		case '?':
			piece = "."
		case '[':
			first := min(len(glob), 2+strings.Count(glob[:min(2, len(glob))], "^")) // a leading ] is a member
			if end := strings.IndexByte(glob[first:], ']'); end >= 0 {
				n = first + end + 1
				piece = "[" + strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(glob[1:n-1]) + "]"
			} else {
				piece = "(?!)"
			}
		default:
			if strings.Contains(`\.+()|]{}^$`, piece) {
				piece = `\` + piece
			}
		}
		pattern, glob = pattern+piece, glob[n:]
	}
	return pattern + "(?!.)"
}
