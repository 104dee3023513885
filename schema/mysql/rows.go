package mysql

import (
	"github.com/sqlc-dev/marino/ast"

	"github.com/twdb/twdb/schema/expr"
	"github.com/twdb/twdb/schema/internal/build"
	"github.com/twdb/twdb/schema/internal/script"
)

func (r *reader) changeRows(tokens script.Tokens) {
	switch n := r.parse("", tokens).(type) {
	case *ast.InsertStmt:
		r.insert(n)
	case *ast.UpdateStmt:
		var assignments []build.Assignment
		for _, a := range n.List {
			assignments = append(assignments, build.Assignment{Column: a.Column.Name.O, Value: r.expr(a.Expr)})
		}
		if t := r.target(n.TableRefs); t != nil {
			t.Update(assignments, build.Filter(r.expr(n.Where), n.Limit != nil))
		}
	case *ast.DeleteStmt:
		if t := r.target(n.TableRefs); t != nil {
			t.Delete(build.Filter(r.expr(n.Where), n.Limit != nil))
		}
	}
}

// soleTable returns the table of a FROM clause that is one table and no more, or nil.
func soleTable(from *ast.TableRefsClause) *ast.TableName {
	source, ok := from.TableRefs.Left.(*ast.TableSource)
	if !ok || from.TableRefs.Right != nil {
		return nil
	}
	name, _ := source.Source.(*ast.TableName)
	return name
}

// target returns the one table whose rows change. Of a join it notes the effects, and returns nil.
func (r *reader) target(from *ast.TableRefsClause) *build.Table {
	if name := soleTable(from); name != nil {
		return r.Need(r.nameOf(name))
	}
	r.Run(r.Current.Tokens)
	return nil
}

func (r *reader) insert(n *ast.InsertStmt) {
	t := r.target(n.Table)
	if t == nil {
		return
	}
	var names []string
	for _, column := range n.Columns {
		names = append(names, column.Name.O)
	}
	conflict := build.Abort
	switch {
	case n.IsReplace:
		conflict = build.Replace
	case len(n.OnDuplicate) > 0:
		conflict = build.Merge
	case n.IgnoreErr:
		conflict = build.Ignore
	}
	if n.Select == nil {
		rows := make([][]*expr.Expr, len(n.Lists))
		for i, list := range n.Lists {
			rows[i] = r.list(list...)
		}
		t.Insert(names, rows, conflict)
	} else if q, _, ok := r.query(n.Select); ok {
		t.InsertQuery(names, q, conflict)
	} else {
		t.InsertOpaque(r.Current.Tokens)
	}
}

// query reads a SELECT, with the names of its results, if it is simple enough to compute.
func (r *reader) query(node ast.Node) (q build.Query, names []string, ok bool) {
	n, ok := node.(*ast.SelectStmt)
	if !ok || n.Fields == nil || n.With != nil || n.Distinct || n.GroupBy != nil || n.Limit != nil || build.Summarises(r.Current.Tokens) {
		return q, nil, false
	}
	if n.From != nil {
		if name := soleTable(n.From); name != nil {
			q.From = r.Find(r.nameOf(name))
		}
		if q.From == nil {
			return q, nil, false
		}
	}
	q.Where = r.expr(n.Where)
	for _, field := range n.Fields.Fields {
		if field.WildCard != nil {
			q.Values = append(q.Values, q.From.Star()...)
			names = append(names, make([]string, len(q.Values)-len(names))...)
			continue
		}
		q.Values, names = append(q.Values, r.expr(field.Expr)), append(names, field.AsName.O)
	}
	return q, names, true
}

// createAs fills a new table from the query that follows its declared items, if there are any.
func (r *reader) createAs(t *build.Table, items, query script.Tokens) {
	if len(items) == 0 && query.Starts("select") {
		if q, names, ok := r.query(r.parse("", query)); ok {
			t.CreateAs(names, q)
			return
		}
	}
	t.CreateOpaque()
}

func (r *reader) truncate(tokens script.Tokens) {
	name, _ := tokens.Name()
	if t := r.Need(r.resolve(name)); t != nil {
		t.Truncate(true, false)
	}
}
