package sqlgen

import (
	"cmp"
	"unicode"

	"github.com/twdb/twdb/schema/expr"
)

// function is a function whose translation is a form for each engine.
type function struct {
	// takes has a letter for each argument: text, integer or float.
	takes                   string
	gives                   expr.Kind
	sqlite, mysql, postgres string // an empty one is the same as the one before
}

var functions = map[string][]function{
	"length":       {{"t", expr.Int, "length(%s)", "CHAR_LENGTH(%s)", ""}},
	"octet_length": {{"t", expr.Int, "octet_length(%s)", "", ""}},
	"lower":        {{"t", expr.Text, "lower(%s)", "", ""}},
	"upper":        {{"t", expr.Text, "upper(%s)", "", ""}},
	"trim":         {{"t", expr.Text, "trim(%s)", "", ""}, {"tt", expr.Text, "trim(%s, %s)", "TRIM(BOTH %[2]s FROM %[1]s)", "btrim(%s, %s)"}},
	"ltrim":        {{"t", expr.Text, "ltrim(%s)", "", ""}, {"tt", expr.Text, "ltrim(%s, %s)", "TRIM(LEADING %[2]s FROM %[1]s)", "ltrim(%s, %s)"}},
	"rtrim":        {{"t", expr.Text, "rtrim(%s)", "", ""}, {"tt", expr.Text, "rtrim(%s, %s)", "TRIM(TRAILING %[2]s FROM %[1]s)", "rtrim(%s, %s)"}},
	"substr":       {{"ti", expr.Text, "substr(%s, %s)", "", ""}, {"tii", expr.Text, "substr(%s, %s, %s)", "", ""}},
	"left":         {{"ti", expr.Text, "substr(%s, 1, %s)", "", ""}},
	"right":        {{"ti", expr.Text, "substr(%[1]s, -%[2]s, %[2]s)", "right(%s, %s)", ""}},
	"replace":      {{"ttt", expr.Text, "replace(%s, %s, %s)", "", ""}},
	"instr":        {{"tt", expr.Int, "instr(%s, %s)", "INSTR(%s COLLATE utf8mb4_bin, %s)", "strpos(%s, %s)"}},
	"starts_with":  {{"tt", expr.Bool, "(instr(%s, %s) = 1)", "(INSTR(%s COLLATE utf8mb4_bin, %s) = 1)", "(strpos(%s, %s) = 1)"}},
	"sign":         {{"f", expr.Int, "sign(%s)", "", "CAST(sign(%s) AS int)"}},
	"power":        {{"ff", expr.Float, "power(%s, %s)", "", ""}},
	"exp":          {{"f", expr.Float, "exp(%s)", "", ""}},
	"sqrt":         {{"f", expr.Float, "(CASE WHEN %[1]s >= 0 THEN sqrt(%[1]s) END)", "", ""}},
	"ln":           {{"f", expr.Float, "(CASE WHEN %[1]s > 0 THEN ln(%[1]s) END)", "", ""}},
	"log10":        {{"f", expr.Float, "(CASE WHEN %[1]s > 0 THEN log10(%[1]s) END)", "", ""}},
	"current_date": {{"", expr.Date, "CURRENT_DATE", "", ""}},
	"current_time": {{"", expr.Time, "CURRENT_TIME", "", "LOCALTIME"}},
	"now":          {{"", expr.Timestamp, "CURRENT_TIMESTAMP", "", ""}},
}

var synonyms = map[string]string{
	"char_length": "length", "character_length": "length", "lcase": "lower", "ucase": "upper", "btrim": "trim",
	"substring": "substr", "mid": "substr", "strpos": "instr", "pow": "power", "log": "log10", "ceiling": "ceil",
	"truncate": "trunc", "ifnull": "coalesce", "nvl": "coalesce", "iif": "if", "max": "greatest", "min": "least",
	"date_part": "extract", "dayofmonth": "day", "dayofyear": "doy", "curdate": "current_date", "current_timestamp": "now",
	"datetime": "timestamp",
}

// call translates a function. One that has no translation is left to the engine under its own name.
func (t translator) call(e *expr.Expr) term {
	name := cmp.Or(synonyms[e.Name], e.Name)
	if name == "if" {
		return t.choose(e.Args)
	}
	args := t.terms(e.Args)
	if name == "power" && len(args) == 2 && args[1].kind == expr.Int && args[1].value != nil && args[1].value.N >= 1 && args[1].value.N <= 8 {
		x := args[0] // a small whole power is exact
		for range args[1].value.N - 1 {
			x = t.arithmetic(expr.Mul, x, args[0])
		}
		return x
	}
	for _, f := range functions[name] {
		if len(f.takes) == len(args) && (len(args) == 0 || args[0].kind != expr.Bytes) {
			return t.apply(f, args)
		}
	}
	if len(args) > 0 {
		if x, ok := t.special(name, args); ok {
			return x
		}
	}
	plain := func(x term) string { return t.native(x).sql }
	switch {
	case unicode.IsLetter(rune(e.Name[0])):
		return term{sql: e.Name + "(" + list(args, ", ", plain) + ")", kind: expr.Unknown}
	case len(args) == 1:
		return term{sql: "(" + e.Name + " " + plain(args[0]) + ")", kind: expr.Unknown}
	}
	return term{sql: "(" + list(args, " "+e.Name+" ", plain) + ")", kind: expr.Unknown}
}

func (t translator) apply(f function, args []term) term {
	operands := make([]any, len(args))
	for i, x := range args {
		switch f.takes[i] {
		case 't':
			operands[i] = t.text(x)
		case 'i':
			operands[i] = t.pick("%s", "%s", "CAST(%s AS int)", t.whole(x, "round").sql)
		case 'f':
			operands[i] = t.cast(x, &expr.Type{Family: expr.FloatType}).sql
		}
	}
	return term{sql: t.pick(f.sqlite, cmp.Or(f.mysql, f.sqlite), cmp.Or(f.postgres, f.mysql, f.sqlite), operands...), kind: f.gives}
}

// special translates the functions whose result depends on the kinds of their arguments.
func (t translator) special(name string, args []term) (term, bool) {
	x, last := args[0], args[len(args)-1]
	switch name {
	case "abs":
		if !x.temporal() {
			x = t.number(x)
		} else {
			x = t.count(x, x.kind)
		}
		x.sql, x.of, x.value = "abs("+t.wide(x)+")", nil, nil
		return x, true
	case "round", "trunc", "floor", "ceil":
		if len(args) == 2 {
			return t.rounded(x, name, last), true
		}
		return t.whole(x, name), true
	case "mod":
		return t.arithmetic(expr.Mod, x, last), true
	case "div":
		return t.whole(t.arithmetic(expr.Div, x, last), "trunc"), true
	case "coalesce", "greatest", "least":
		return t.oneOf(name, args), true
	case "nullif":
		same := t.compare(expr.Eq, x, last)
		x.sql, x.value = "(CASE WHEN "+same.sql+" THEN NULL ELSE "+x.sql+" END)", nil
		return x, true
	case "concat":
		return t.concat(args), true
	case "num_nulls", "num_nonnulls":
		test := map[string]string{"num_nulls": " IS NULL", "num_nonnulls": " IS NOT NULL"}[name]
		return term{sql: "(" + list(args, " + ", func(x term) string { return t.number(boolean("%s%s", x.sql, test)).sql }) + ")", kind: expr.Int}, true
	case "date":
		return t.asKind(x, expr.Date), len(args) == 1
	case "time":
		return t.asKind(x, expr.Time), len(args) == 1
	case "timestamp":
		return t.asKind(x, expr.Timestamp), len(args) == 1
	case "datediff":
		return t.arithmetic(expr.Sub, t.asKind(x, expr.Date), t.asKind(last, expr.Date)), true
	case "julianday":
		return term{sql: t.pick("(%s / 864e8 + 2440587.5)", "(%s / 864e8 + 2440587.5)", "(CAST(%s AS float8) / 864e8 + 2440587.5)", t.count(x, expr.Timestamp).sql), kind: expr.Float}, len(args) == 1
	case "extract":
		if x.value != nil {
			return t.field(x.value.S, last)
		}
	}
	if _, isField := fields[name]; isField {
		return t.field(name, x)
	}
	return term{}, false
}

// oneOf translates the functions that return one of their arguments.
func (t translator) oneOf(name string, args []term) term {
	x := t.unify(args)
	if len(args) == 1 {
		return args[0]
	}
	if name == "coalesce" {
		x.sql = "coalesce(" + list(args, ", ", func(x term) string { return x.sql }) + ")"
		return x
	}
	operands := list(args, ", ", func(arg term) string {
		if x.kind == expr.Text {
			return t.bytewise(term{sql: arg.sql, kind: expr.Text})
		}
		return arg.sql
	})
	// PostgreSQL alone skips NULLs.
	allKnown := list(args, " AND ", func(x term) string { return x.sql + " IS NOT NULL" })
	x.sql = t.pick(map[string]string{"greatest": "max", "least": "min"}[name]+"(%[1]s)", name+"(%[1]s)",
		"(CASE WHEN %[2]s THEN "+name+"(%[1]s) END)", operands, allKnown)
	if x.kind == expr.Text && t.d == expr.MySQL {
		x.sql = "CONVERT(" + x.sql + " USING utf8mb4)"
	}
	return x
}
