package schema_test

import (
	"fmt"
	"testing"

	"github.com/twdb/twdb/schema"
	"github.com/twdb/twdb/schema/ddl"
	"github.com/twdb/twdb/schema/expr"
)

func read(t *testing.T, d expr.Dialect, text string) *schema.Schema {
	t.Helper()
	s, err := ddl.Read("s.sql", text, d)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestTableLookup(t *testing.T) {
	s := read(t, expr.Postgres, `CREATE TABLE "Ab" (n int); CREATE TABLE "aB" (n int); CREATE TABLE c (n int);
		CREATE TABLE x.c (n int); CREATE TABLE x.d (n int); CREATE TABLE x.e (n int); CREATE TABLE y.e (n int)`)
	for name, want := range map[string]string{"Ab": "Ab", "ab": "", "c": "c", "C": "c", "public.c": "c", "X.C": "x.c", "d": "x.d", "e": ""} {
		got := ""
		if table := s.Table(name); table != nil {
			got = table.FullName()
		}
		if got != want {
			t.Errorf("%s finds %q, want %q", name, got, want)
		}
	}
}

func TestOrder(t *testing.T) {
	s := read(t, expr.SQLite, `
		CREATE TABLE a_log (n int);
		CREATE TABLE b (id int PRIMARY KEY, c int REFERENCES c);
		CREATE TABLE c (id int PRIMARY KEY, b int REFERENCES b, d int REFERENCES d);
		CREATE TABLE d (id int PRIMARY KEY, d int REFERENCES d);
		CREATE TRIGGER w AFTER INSERT ON c BEGIN INSERT INTO a_log VALUES (1); INSERT INTO d VALUES (1, 1); END`)
	var got [][]string
	for _, group := range schema.Order(s.Tables) {
		var names []string
		for _, table := range group {
			names = append(names, table.Name)
		}
		got = append(got, names)
	}
	if fmt.Sprint(got) != "[[d] [b c] [a_log]]" {
		t.Errorf("got %v", got)
	}
}

func TestSeeded(t *testing.T) {
	table := read(t, expr.MySQL, "CREATE TABLE t (n int, s text); INSERT INTO t VALUES (2, 'a'), (9, NULL), (NULL, 'A'), (4, 'a')").Tables[0]
	rows, err := schema.Seeded{}.Rows(t.Context(), table, []schema.Match{{Column: table.Columns[1], Value: expr.TextValue("a")}}, 2)
	if got := fmt.Sprint(rows); err != nil || got != "[[2 a] [NULL A]]" {
		t.Errorf("the matching rows are %s, %v", got, err)
	}
	if greatest, err := (schema.Seeded{}).Max(t.Context(), table, table.Columns[0]); err != nil || greatest.N != 9 {
		t.Errorf("the greatest is %v, %v", greatest, err)
	}
}
