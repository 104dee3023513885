package sqlgen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/twdb/twdb/schema"
	"github.com/twdb/twdb/schema/expr"
)

// A multi-row statement ends at one of these sizes, well within every stock client's and server's limit.
const (
	maxStatementRows  = 1000
	maxStatementBytes = 256 << 10
)

// Statement is one statement of a plan, without its terminator.
type Statement struct {
	SQL string
	// Inserts are the rows that it adds.
	Inserts []*Row
	// Suspends is set where it stops the engine from checking foreign keys as rows arrive.
	Suspends bool
	// Verifies is set where it fails only because a reference that went unchecked dangles.
	Verifies bool
}

// Statements returns the statements that add some units of one group, after those that they refer to.
func (p *Plan) Statements(units []Unit) []Statement {
	rows := slices.Concat(units...)
	slices.SortFunc(rows, comparePlaces)
	var statements []Statement
	for run := range runs(rows, func(a, b *Row) bool { return a.phase == b.phase }) {
		if run[0].phase == inKnots {
			statements = append(statements, p.knot(run)...)
		} else {
			statements = append(statements, p.inserts(run, maxStatementRows, maxStatementBytes)...)
		}
	}
	for _, row := range rows {
		if sql := p.update(row); sql != "" {
			statements = append(statements, Statement{SQL: sql})
		}
	}
	return statements
}

// runs yields the stretches of rows that are each like the first.
func runs(rows []*Row, alike func(a, b *Row) bool) func(func([]*Row) bool) {
	return func(yield func([]*Row) bool) {
		for len(rows) > 0 {
			n := 1
			for n < len(rows) && alike(rows[0], rows[n]) {
				n++
			}
			if !yield(rows[:n]) {
				return
			}
			rows = rows[n:]
		}
	}
}

// sameColumns reports whether two rows can share an INSERT. SQLite has no DEFAULT among VALUES.
func sameColumns(a, b *Row) bool {
	return a.layout == b.layout && !slices.ContainsFunc(a.layout.inserted, func(c *schema.Column) bool {
		return written(a.Values[c.Index]) != written(b.Values[c.Index])
	})
}

// given returns those of the columns that the row has values for.
func (r *Row) given(columns []*schema.Column) []*schema.Column {
	return slices.DeleteFunc(slices.Clone(columns), func(c *schema.Column) bool { return !written(r.Values[c.Index]) })
}

// InsertHead returns an INSERT up to and including VALUES.
func InsertHead(d expr.Dialect, t *schema.Table, columns []*schema.Column) string {
	return insertInto(d, t, columns) + " VALUES"
}

// InsertDefaults returns the INSERT of one row that gives no column a value.
func InsertDefaults(d expr.Dialect, t *schema.Table) string {
	return "INSERT INTO " + Table(d, t) + dialects[d].noColumns
}

func insertInto(d expr.Dialect, t *schema.Table, columns []*schema.Column) string {
	head := "INSERT INTO " + Table(d, t) + " (" + Columns(d, columns) + ")"
	if slices.ContainsFunc(columns, func(c *schema.Column) bool { return c.IdentityAlways }) {
		head += " OVERRIDING SYSTEM VALUE"
	}
	return head
}

// appendValues appends a row's literals, with NULL for the cut columns.
func appendValues(b []byte, d expr.Dialect, row schema.Row, columns, cut []*schema.Column) []byte {
	for i, c := range columns {
		if i > 0 {
			b = append(b, ", "...)
		}
		if slices.Contains(cut, c) {
			b = append(b, "NULL"...)
		} else {
			b = AppendLiteral(b, d, c.Type, row[c.Index])
		}
	}
	return b
}

func (p *Plan) inserts(rows []*Row, maxRows, maxBytes int) []Statement {
	var statements []Statement
	for run := range runs(rows, sameColumns) {
		columns := run[0].given(run[0].layout.inserted)
		for len(run) > 0 {
			row, n := run[0], 1
			switch {
			case len(columns) == 0:
				statements = append(statements, Statement{SQL: InsertDefaults(p.dialect, row.Table), Inserts: run[:1]})
			case row.layout.upsert != nil && row.phase != inKnots:
				statements = append(statements, p.upsert(row, columns)...)
			default:
				b := []byte(InsertHead(p.dialect, row.Table, columns))
				for n = 0; n < min(len(run), maxRows) && (n == 0 || len(b) < maxBytes); n++ {
					b = append(appendValues(append(b, "\n  ("...), p.dialect, run[n].Values, columns, run[n].cut), "),"...)
				}
				statements = append(statements, Statement{SQL: string(b[:len(b)-1]), Inserts: run[:n]})
			}
			run = run[n:]
		}
	}
	return statements
}

// upsert gives a row's values to the one that a trigger made, or else inserts it. The engines' own
// forms will not do: MySQL's would take over a row that agrees on any key, and PostgreSQL's refuses
// deferrable keys and tables with rules.
func (p *Plan) upsert(row *Row, columns []*schema.Column) []Statement {
	d, key := p.dialect, row.layout.upsert
	insert := fmt.Sprintf("%s SELECT %s", insertInto(d, row.Table, columns), appendValues(nil, d, row.Values, columns, nil))
	if _, ok := keyText(row.Values, key); !ok {
		return []Statement{{SQL: insert, Inserts: []*Row{row}}}
	}
	where := Matching(d, row.Values, key)
	insert += dialects[d].noTable + " WHERE NOT EXISTS (SELECT 1 FROM " + Own(d, row.Table) + " WHERE " + where + ")"
	statements := []Statement{{SQL: insert, Inserts: []*Row{row}}}
	rest := slices.DeleteFunc(slices.Clone(columns), func(c *schema.Column) bool { return c.IdentityAlways || slices.Contains(key, c) })
	if len(rest) == 0 {
		return statements
	}
	return slices.Insert(statements, 0, Statement{SQL: p.assign(row, rest, where)})
}

// update returns the statement that completes a row, or "" if its INSERT did.
func (p *Plan) update(row *Row) string {
	columns := slices.Clone(row.cut)
	if p.mode == Split {
		for _, c := range row.given(row.layout.updated) {
			if !row.Values[c.Index].IsNull() || c.Default != nil {
				columns = append(columns, c)
			}
		}
	}
	if len(columns) == 0 {
		return ""
	}
	return p.assign(row, columns, Matching(p.dialect, row.Values, row.layout.address))
}

func (p *Plan) assign(row *Row, columns []*schema.Column, where string) string {
	d := p.dialect
	sql := "UPDATE " + Own(d, row.Table) + " SET " + list(columns, ", ", func(c *schema.Column) string {
		return Name(d, c.Name) + " = " + Literal(d, c.Type, row.Values[c.Index])
	})
	for _, c := range row.Table.Columns {
		// MySQL leaves an ON UPDATE column alone only if the statement assigns it.
		if c.OnUpdate && !slices.Contains(columns, c) {
			sql += ", " + Name(d, c.Name) + " = " + Name(d, c.Name)
		}
	}
	return sql + " WHERE " + where
}

// Delete returns the statement that removes a row from a MySQL table that cannot roll back.
func (p *Plan) Delete(row *Row) string {
	columns := row.layout.address
	if columns == nil {
		columns = row.given(row.layout.inserted)
	}
	return "DELETE FROM " + Table(p.dialect, row.Table) + " WHERE " + Matching(p.dialect, row.Values, columns) + " LIMIT 1"
}

// Matching returns the condition that the columns hold the row's values.
func Matching(d expr.Dialect, row schema.Row, columns []*schema.Column) string {
	if len(columns) == 0 {
		return "1 = 1"
	}
	return list(columns, " AND ", func(c *schema.Column) string { return Equals(d, c, row[c.Index]) })
}

// Equals returns the condition that a column holds v, as its engine compares them. NULL matches NULL.
func Equals(d expr.Dialect, c *schema.Column, v expr.Value) string {
	column, literal := Name(d, c.Name), Literal(d, c.Type, v)
	switch family := c.Type.Family; {
	case v.IsNull():
		return column + " IS NULL"
	case d == expr.MySQL && family == expr.FloatType && c.Type.Precision == 24:
		literal = "CAST(" + literal + " AS FLOAT)"
	case d == expr.MySQL && family == expr.JSONType:
		return fmt.Sprintf("JSON_EXTRACT(%s, '$') = JSON_EXTRACT(%s, '$')", column, literal)
	case d != expr.Postgres:
	case family == expr.FloatType || c.Type.Name == "money":
		literal = "'" + strings.Trim(literal, "'") + "'" // read as the column's type, not as numeric
	case !Ordered(d, c.Type):
		return fmt.Sprintf("CAST(%s AS text) = CAST(CAST(%s AS %s) AS text)", column, literal, c.Type.SQL)
	}
	return column + " = " + literal
}

// Ordered reports whether the engine is sure to have = and < for a type.
func Ordered(d expr.Dialect, t *expr.Type) bool {
	switch t.Family {
	case expr.JSONType:
		return d != expr.Postgres || t.Name == "jsonb"
	case expr.ArrayType:
		return t.Elem != nil && Ordered(d, t.Elem)
	case expr.SpecialTextType:
		return d != expr.Postgres || slices.Contains([]string{"inet", "cidr", "macaddr", "macaddr8", "ltree"}, t.Name)
	case expr.UnknownType, expr.CompositeType, expr.GeometryType:
		return d != expr.Postgres
	}
	return true
}
