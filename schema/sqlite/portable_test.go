package sqlite

import (
	"strings"
	"testing"

	"github.com/twdb/twdb/internal/diag"
	"github.com/twdb/twdb/schema/expr"
)

func parse(t *testing.T, text string) *expr.Expr {
	t.Helper()
	e, err := ParseExpr(text, diag.Pos{})
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return e
}

func TestParseExprRewrites(t *testing.T) {
	for text, same := range map[string]string{
		"a OR b=>c OR d":             "(a OR b) => (c OR d)",
		"order.limit > from":         `"order"."limit" > "from"`,
		"a => b => c":                "a => (b => c)",
		"a NOT BETWEEN 1 AND 2":      "NOT (a >= 1 AND a <= 2)",
		"CASE a WHEN 1 THEN 2 END":   "CASE WHEN a = 1 THEN 2 ELSE NULL END",
		"(a, b) IN ((1, 2), (3, 4))": "a = 1 AND b = 2 OR a = 3 AND b = 4",
		"a IS DISTINCT FROM b":       "NOT (a IS b)",
		"a + INTERVAL 2 DAYS":        "a + INTERVAL '2 day'",
		"EXTRACT(YEAR FROM a)":       "extract('year', a)",
	} {
		if got, want := parse(t, text).String(), parse(t, same).String(); got != want {
			t.Errorf("%s is %s, want %s", text, got, want)
		}
	}
}

func TestParseExprAdditions(t *testing.T) {
	e := parse(t, "s.t.date > DATE '1970-01-03' => sum(i.n) ILIKE '=>'")
	if e.Op != expr.Implies {
		t.Fatalf("got %s", e)
	}
	left, right := e.Args[0], e.Args[1]
	if left.Args[0].Ref != (expr.Ref{Table: "s.t", Name: "date"}) || left.Args[1].Value != (expr.Value{Kind: expr.Date, N: 2}) {
		t.Errorf("the left side is %s", left)
	}
	if right.Op != expr.ILike || right.Args[0].Op != expr.Aggregate || right.Args[1].Value.S != "=>" {
		t.Errorf("the right side is %s", right)
	}
}

func TestParseExprErrors(t *testing.T) {
	for text, want := range map[string]string{
		"a=>b c":                       `f:3:15: near "c"`,
		"=> b":                         `f:3:10: near "=>"`,
		"a >":                          "ends too soon",
		"a IN (SELECT 1)":              "cannot hold",
		"a > DATE '2020-13-01'":        "f:3:14:",
		strings.Repeat("(", 600) + "1": "past the limit",
		strings.Repeat("NOT ", 1<<16):  "past the limit",
	} {
		_, err := ParseExpr(text, diag.Pos{File: "f", Line: 3, Column: 10})
		if !diag.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30s: got %v, want %s", text, err, want)
		}
	}
}

func FuzzParseExpr(f *testing.F) {
	f.Add("a.b => c IN (1, 'x') AND d > DATE '2020-01-01' + INTERVAL -1 DAY")
	f.Add("extract(year from x) ILIKE CASE a WHEN 1 THEN x'00' END")
	f.Fuzz(func(t *testing.T, text string) {
		if e, err := ParseExpr(text, diag.Pos{Line: 1, Column: 1}); e == nil && !diag.Is(err) {
			t.Errorf("neither an expression nor an input error: %v", err)
		}
	})
}
