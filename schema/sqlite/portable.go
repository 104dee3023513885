package sqlite

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sqlc-dev/meyer/ast"
	"github.com/sqlc-dev/meyer/parser"

	"github.com/twdb/twdb/internal/diag"
	"github.com/twdb/twdb/schema/expr"
	"github.com/twdb/twdb/schema/internal/build"
	"github.com/twdb/twdb/schema/internal/script"
)

// ParseExpr reads one of the features file's expressions, which starts at the given place, and
// leaves its columns unbound. The syntax is SQLite's, with these additions: A => B, which binds
// loosest and groups to the right; ILIKE; DATE, TIME, TIMESTAMP and INTERVAL literals; and
// EXTRACT(field FROM x). The one-argument sum, min, max, avg and count are aggregates.
func ParseExpr(text string, at diag.Pos) (*expr.Expr, error) {
	tokens := script.Lex(text, expr.SQLite)
	if err := build.CheckDepth(tokens, at); err != nil {
		return nil, err
	}
	p := &portable{original: text, at: at, literals: map[int]expr.Value{}}
	p.disguise(tokens)
	p.converter = converter{text: script.Apply(text, p.edits), special: p.special}
	node, err := parser.ParseExpr(p.text)
	if syntax := (*parser.Error)(nil); errors.As(err, &syntax) {
		return nil, p.syntaxError(syntax)
	} else if err != nil {
		return nil, err
	}
	e := p.expr(node)
	e.Walk(func(n *expr.Expr) bool {
		if n.Op == expr.Opaque {
			p.errs = append(p.errs, diag.Errorf(at, "an expression in this file cannot hold %s", n.Name).
				Hint("use columns, literals, operators and functions; for child rows, count(table) or sum(table.column)"))
		}
		return true
	})
	if len(p.errs) > 0 {
		return nil, errors.Join(p.errs...)
	}
	return e, nil
}

// portable disguises the additions as SQLite's syntax, and knows them again by their offsets.
type portable struct {
	converter
	original string
	at       diag.Pos
	edits    []script.Edit
	growth   int                // how much longer the edits so far make the text
	arrows   []int              // the offsets of each OR that was =>
	ilikes   []int              // the offsets of each LIKE that was ILIKE
	literals map[int]expr.Value // by the offset of the string that stands in
	errs     []error
}

var literalTypes = map[string]expr.Type{
	"date":      {Family: expr.DateType, Name: "date"},
	"time":      {Family: expr.TimeType, Name: "time", Scale: 6},
	"timestamp": {Family: expr.TimestampType, Name: "timestamp", Scale: 6},
	"interval":  {Family: expr.IntervalType, Name: "interval", Scale: 6},
}

// reserved are SQLite's keywords that have no place in an expression, and so may be names here.
var reserved = []string{
	"add", "all", "alter", "autoincrement", "check", "commit", "constraint", "create", "default", "deferrable", "delete", "drop",
	"except", "foreign", "from", "group", "having", "index", "insert", "intersect", "into", "join", "limit", "nothing", "on",
	"order", "primary", "raise", "references", "returning", "set", "table", "to", "transaction", "union", "unique", "update",
	"using", "values", "where",
}

func (p *portable) disguise(tokens script.Tokens) {
	for i := 0; i < len(tokens); i++ {
		rest := tokens[i:]
		switch {
		case tokens[i].Is(reserved...) && !tokens.At(i+1).Is("(") && !tokens.At(i-1).Is("distinct"):
			p.replace(rest[:1], "`"+tokens[i].Text+"`")
		case tokens.At(i - 1).Is("."):
		case rest.Starts("=", ">") && rest[0].End() == rest[1].Offset:
			p.arrows = append(p.arrows, p.replace(rest[:2], " OR "))
		case rest.Starts("ilike"):
			p.ilikes = append(p.ilikes, p.replace(rest[:1], "LIKE"))
		case rest.Starts("extract", "(") && rest.At(2).Kind == script.Word && rest.At(3).Is("from"):
			p.replace(rest[:4], "extract('"+strings.ToLower(rest[2].Text)+"',")
			i += 3
		default:
			i += p.typedLiteral(rest)
		}
	}
}

// typedLiteral disguises the literal that tokens start with, if any, and returns how many more it took.
func (p *portable) typedLiteral(tokens script.Tokens) int {
	t, ok := literalTypes[strings.ToLower(tokens[0].Text)]
	if !ok {
		return 0
	}
	n, text := 2, tokens.At(1).Value()
	if tokens.At(1).Is("-") {
		n, text = 3, "-"+tokens.At(2).Text
	}
	unit := strings.TrimSuffix(strings.ToLower(tokens.At(n).Text), "s")
	if t.Family == expr.IntervalType && slices.Contains([]string{"year", "month", "week", "day", "hour", "minute", "second"}, unit) {
		n, text = n+1, text+" "+unit
	} else if tokens.At(1).Kind != script.String {
		return 0
	}
	v, err := t.Parse(text)
	if err != nil {
		p.errs = append(p.errs, diag.Errorf(p.position(tokens[0].Offset), "%v", err))
	}
	p.literals[p.replace(tokens[:n], "''")] = v
	return n - 1
}

// replace returns the offset that the new text will have.
func (p *portable) replace(tokens script.Tokens, text string) int {
	edit := tokens.Replace(text)
	offset := edit.Start + p.growth
	p.edits = append(p.edits, edit)
	p.growth += len(text) - (edit.End - edit.Start)
	return offset
}

func (p *portable) special(node ast.Expr) *expr.Expr {
	switch n := node.(type) {
	case *ast.Literal:
		if v, ok := p.literals[n.Pos()]; ok {
			return expr.Lit(v)
		}
	case *ast.BinaryExpr:
		if n.Op == ast.OpOr {
			return p.implication(n)
		}
	case *ast.LikeExpr:
		if _, ok := slices.BinarySearch(p.ilikes, n.Op.Pos()); ok {
			return build.NotIf(n.Not, expr.New(expr.ILike, p.list(n.X, n.Y, n.Escape)...))
		}
	case *ast.CastExpr:
		return &expr.Expr{Op: expr.Cast, Args: p.list(n.X), Type: columnType(n.Type)}
	case *ast.FuncCall:
		name := strings.ToLower(n.Name.Name)
		if len(n.Args) == 1 && !n.Distinct && n.Over == nil && n.Filter == nil && slices.Contains([]string{"sum", "min", "max", "avg", "count"}, name) {
			return &expr.Expr{Op: expr.Aggregate, Name: name, Args: p.list(n.Args...)}
		}
	}
	return nil
}

// implication regroups a chain of ORs, from the right, around those that were arrows.
func (p *portable) implication(chain ast.Expr) *expr.Expr {
	var result *expr.Expr
	var terms []*expr.Expr
	closeGroup := func() {
		slices.Reverse(terms)
		group := build.Join(expr.Or, terms...)
		if result != nil {
			group = expr.New(expr.Implies, group, result)
		}
		result, terms = group, nil
	}
	for {
		or, ok := chain.(*ast.BinaryExpr)
		if !ok || or.Op != ast.OpOr {
			terms = append(terms, p.expr(chain))
			closeGroup()
			return result
		}
		terms = append(terms, p.expr(or.Y))
		if i, _ := slices.BinarySearch(p.arrows, or.X.End()); i < len(p.arrows) && p.arrows[i] < or.Y.Pos() {
			closeGroup()
		}
		chain = or.X
	}
}

func (p *portable) syntaxError(syntax *parser.Error) error {
	offset := syntax.Offset
	if offset < 0 || syntax.Message == "incomplete input" {
		return diag.Errorf(p.position(len(p.original)), "the expression ends too soon: %s", p.original)
	}
	for _, edit := range p.edits {
		if offset < edit.Start {
			break
		}
		if offset < edit.Start+len(edit.Text) {
			return diag.Errorf(p.position(edit.Start), "near %q: syntax error", p.original[edit.Start:edit.End])
		}
		offset += edit.End - edit.Start - len(edit.Text)
	}
	return diag.Errorf(p.position(offset), "%s", syntax.Message)
}

func (p *portable) position(offset int) diag.Pos {
	if p.at.Column == 0 {
		return p.at
	}
	at := p.at
	at.Column += utf8.RuneCountInString(p.original[:min(offset, len(p.original))])
	return at
}
