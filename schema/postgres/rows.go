package postgres

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/twdb/twdb/schema/expr"
	"github.com/twdb/twdb/schema/internal/build"
)

var conflicts = map[ast.OnConflictAction]build.Conflict{
	ast.OnConflictAction_ONCONFLICT_NOTHING: build.Ignore, ast.OnConflictAction_ONCONFLICT_UPDATE: build.Merge,
}

func (r *reader) insert(n *ast.InsertStmt) {
	t := r.Need(r.relation(n.GetRelation()))
	if t == nil {
		return
	}
	var names []string
	for _, column := range n.GetCols() {
		names = append(names, column.GetResTarget().GetName())
	}
	source, conflict := n.GetSelectStmt().GetSelectStmt(), conflicts[n.GetOnConflictClause().GetAction()]
	if source == nil {
		t.Insert(nil, [][]*expr.Expr{nil}, conflict)
	} else if lists := source.GetValuesLists(); len(lists) > 0 {
		rows := make([][]*expr.Expr, len(lists))
		for i, list := range lists {
			rows[i] = r.list(list.GetList().GetItems()...)
		}
		t.Insert(names, rows, conflict)
	} else {
		t.InsertQuery(names, r.query(source), conflict)
	}
}

// query reads a SELECT, or returns nil if it is not simple enough to compute.
func (r *reader) query(n *ast.SelectStmt) *build.Query {
	tokens, q := r.Current.Tokens, &build.Query{}
	if len(n.GetTargetList()) == 0 || n.GetWithClause() != nil || len(n.GetDistinctClause()) > 0 || len(n.GetGroupClause()) > 0 ||
		n.GetLimitCount() != nil || build.Summarises(tokens) || tokens.HasAny("unnest", "generate_series") || !r.join(q, n.GetFromClause()...) {
		return nil
	}
	q.Where(r.expr(n.GetWhereClause()))
	for _, node := range n.GetTargetList() {
		target := node.GetResTarget()
		if table, name := columnParts(target.GetVal().GetColumnRef()); name == "" && target.GetVal().GetColumnRef() != nil {
			q.SelectAll(table)
		} else {
			q.Select(r.expr(target.GetVal()), target.GetName())
		}
	}
	return q
}

// join adds the items of a FROM to q, and reports whether all are tables or inner joins of them.
func (r *reader) join(q *build.Query, items ...*ast.Node) bool {
	for _, item := range items {
		if join := item.GetJoinExpr(); join != nil {
			if join.GetJointype() != ast.JoinType_JOIN_INNER || join.GetIsNatural() || len(join.GetUsingClause()) > 0 || !r.join(q, join.GetLarg(), join.GetRarg()) {
				return false
			}
			q.Where(r.expr(join.GetQuals()))
		} else if v := item.GetRangeVar(); !q.From(r.Find(r.relation(v)), v.GetAlias().GetAliasname()) {
			return false
		}
	}
	return true
}

func (r *reader) subquery(n *ast.SubLink) *expr.Expr {
	q := r.query(n.GetSubselect().GetSelectStmt())
	switch kind := n.GetSubLinkType(); {
	case kind == ast.SubLinkType_EXPR_SUBLINK:
		return r.Scalar(q)
	case kind == ast.SubLinkType_EXISTS_SUBLINK:
		return r.Exists(q)
	case kind == ast.SubLinkType_ANY_SUBLINK && len(n.GetOperName()) == 0:
		return r.Among(r.expr(n.GetTestexpr()), q)
	}
	return build.Opaque("a subquery")
}

func (r *reader) createAs(into *ast.IntoClause, source *ast.SelectStmt, ifNotExists bool) {
	q := r.query(source)
	if q != nil {
		copy(q.Names, texts(into.GetColNames()))
		q.Where(expr.Lit(expr.BoolValue(!into.GetSkipData())))
	}
	if t := r.create(into.GetRel(), ifNotExists); t != nil {
		t.CreateAs(q)
	}
}

// changed returns the tables that an UPDATE, DELETE or TRUNCATE of v reaches.
func (r *reader) changed(v *ast.RangeVar) []*build.Table {
	switch t := r.Need(r.relation(v)); {
	case t == nil:
		return nil
	case !v.GetInh():
		return []*build.Table{t}
	default:
		return t.Family()
	}
}

func (r *reader) update(n *ast.UpdateStmt) {
	var assignments []build.Assignment
	for _, node := range n.GetTargetList() {
		target := node.GetResTarget()
		value := r.expr(target.GetVal())
		if len(target.GetIndirection()) > 0 {
			value = build.Opaque("a part of the column")
		}
		assignments = append(assignments, build.Assignment{Column: target.GetName(), Value: value})
	}
	for _, t := range r.changed(n.GetRelation()) {
		t.Update(assignments, build.Filter(r.expr(n.GetWhereClause()), len(n.GetFromClause()) > 0))
	}
}

func (r *reader) delete(n *ast.DeleteStmt) {
	for _, t := range r.changed(n.GetRelation()) {
		t.Delete(build.Filter(r.expr(n.GetWhereClause()), len(n.GetUsingClause()) > 0))
	}
}

func (r *reader) truncate(n *ast.TruncateStmt) {
	for _, node := range n.GetRelations() {
		for _, t := range r.changed(node.GetRangeVar()) {
			t.Truncate(n.GetRestartSeqs(), n.GetBehavior() == ast.DropBehavior_DROP_CASCADE)
		}
	}
}

func (r *reader) copy(n *ast.CopyStmt) verdict {
	if !n.GetIsFrom() || n.GetFilename() != "" {
		return leaveOut // it reads or writes the server's files
	}
	t := r.Need(r.relation(n.GetRelation()))
	if t == nil {
		return run
	}
	if len(n.GetOptions()) > 0 {
		t.InsertUnknown()
		return run
	}
	var rows [][]expr.Value
	for line := range strings.Lines(r.Current.CopyData) {
		var row []expr.Value
		for field := range strings.SplitSeq(strings.TrimSuffix(line, "\n"), "\t") {
			row = append(row, copyField(field))
		}
		rows = append(rows, row)
	}
	columns := t.Targets(texts(n.GetAttlist()))
	t.InsertValues(slices.DeleteFunc(columns, func(c *build.Column) bool { return c.Generated != nil }), rows, build.Abort)
	return run
}

// copyField reads one field of COPY's text format, whose escapes are C's.
func copyField(field string) expr.Value {
	if field == `\N` {
		return expr.Value{}
	}
	var out strings.Builder
	for {
		plain, escaped, found := strings.Cut(field, `\`)
		if !found && out.Len() == 0 {
			return expr.TextValue(field)
		}
		out.WriteString(plain)
		if escaped == "" {
			return expr.TextValue(out.String())
		}
		c, multibyte, rest, err := strconv.UnquoteChar(field[len(plain):], 0)
		if err != nil || multibyte || escaped[0] == 'a' {
			c, rest = rune(escaped[0]), escaped[1:]
		}
		out.WriteByte(byte(c))
		field = rest
	}
}
