package featuremodel

import (
	"context"
	"math"
	"slices"

	"github.com/twdb/twdb/internal/diag"
	"github.com/twdb/twdb/schema"
	"github.com/twdb/twdb/schema/expr"
)

// bindStandalone binds a model of configurations only.
func (b *binder) bindStandalone(ctx context.Context) {
	b.refuseSchemaKeys()
	table := b.makeUpTable()
	root := b.newEntity("", table)
	b.bindStatements(ctx)
	if len(b.list) > 0 {
		return
	}
	t := newNamedTree(shape{nodes: []*entity{root}})
	t.Name, t.Nodes[0].Name = table.Name, table.Name
	for _, c := range b.conditions {
		t.Constraints = append(t.Constraints, &c.Constraint)
	}
	b.furnish(map[*entity]*namedTree{root: t}, []*namedTree{t})
	b.model.Trees = []*Tree{t.Tree}
}

// refuseSchemaKeys reports what means nothing without a schema.
func (b *binder) refuseSchemaKeys() {
	refuse := func(what string, pos diag.Pos) {
		b.fault(pos, "%s needs a schema", what).Hint("give one with --schema to populate, explain or run")
	}
	s := b.spec
	if len(s.features) == 0 && len(b.list) == 0 {
		b.fault(diag.Pos{File: s.file}, "there are no features, and no schema to infer them from").Hint("list them under features, as name: [values]")
	}
	for _, f := range s.features {
		if _, counts := countedChild(f.name); f.auto {
			refuse("auto", f.name.pos)
		} else if counts && f.table.text != "" {
			refuse("a count", f.name.pos)
		}
	}
	if len(s.roles) > 0 {
		refuse("roles", s.roles[0].name.pos)
	}
	if len(s.references) > 0 {
		refuse("references", s.references[0].from.pos)
	}
	if len(s.fills) > 0 {
		refuse("fill", s.fills[0].column.pos)
	}
	if len(s.rows) > 0 {
		refuse("rows", s.rows[0].table.pos)
	}
}

// makeUpTable stands in for a schema: it has a column for each feature.
func (b *binder) makeUpTable() *schema.Table {
	table := &schema.Table{Name: "configurations"}
	b.madeUp = make(map[string]*schema.Column, len(b.spec.features))
	columns := make([]schema.Column, len(b.spec.features))
	for i := range b.spec.features {
		f, c := &b.spec.features[i], &columns[i]
		if f.kind != ColumnFeature {
			continue
		}
		*c = schema.Column{Name: f.fullName(), Index: len(table.Columns), Pos: f.name.pos, Type: f.typ}
		c.NotNull = !slices.ContainsFunc(f.values, func(v valueSpec) bool { return v.form == nullForm })
		if c.Type == nil {
			c.Type = guessType(f.values)
		}
		if b.madeUp[c.Name] == nil {
			b.madeUp[c.Name] = c
			table.Columns = append(table.Columns, c)
		}
	}
	return table
}

func (s *scope) madeUpColumn(ref expr.Ref) *schema.Column {
	name := ref.Name
	if ref.Table != "" {
		name = ref.Table + "." + name
	}
	table := s.entities[0].table
	c := s.madeUp[name]
	if c == nil {
		c = table.Column(name)
	}
	if c == nil {
		s.unknown(s.at(name), func() []string { return columnNames(table.Columns) }, "%s is not one of the features", name).
			Hint("if it is a text, write '%s'", name)
	}
	return c
}

// The types that a feature without a schema can have, but for decimals with a fixed scale.
var (
	integerType   = &expr.Type{Family: expr.IntType, Name: "integer", Min: math.MinInt64, Max: math.MaxInt64}
	decimalType   = &expr.Type{Family: expr.DecimalType, Name: "decimal"}
	booleanType   = &expr.Type{Family: expr.BoolType, Name: "boolean"}
	dateType      = &expr.Type{Family: expr.DateType, Name: "date"}
	timestampType = &expr.Type{Family: expr.TimestampType, Name: "timestamp"}
	timeType      = &expr.Type{Family: expr.TimeType, Name: "time"}
	textType      = &expr.Type{Family: expr.TextType, Name: "text"}

	guessedTypes = []*expr.Type{integerType, decimalType, booleanType, dateType, timestampType, timeType}
)

// guessType returns the type of a feature without a schema. Its classes decide; where it has none,
// the type is the first that keeps every literal as it was typed, so that 007 and 1.10 beside 1.1 are text.
func guessType(values []valueSpec) *expr.Type {
	var literals, bounds []string
	quoted := false
	for _, v := range values {
		switch v.form {
		case literalForm:
			literals, quoted = append(literals, v.text), quoted || v.quoted
		case notForm:
			for _, except := range v.except {
				if except.form == literalForm {
					literals, quoted = append(literals, except.text), quoted || except.quoted
				}
			}
		case rangeForm:
			for _, bound := range []*word{v.min, v.max} {
				if bound != nil {
					bounds = append(bounds, bound.text)
				}
			}
		case whereForm:
			bounds = append(bounds, comparedLiterals(v.where)...)
		}
	}
	if len(bounds) > 0 {
		return classType(bounds, literals)
	}
	if !quoted && len(literals) > 0 {
		for _, t := range guessedTypes {
			if keepsSpelling(t, literals) {
				return t
			}
		}
	}
	return textType
}

func keepsSpelling(t *expr.Type, literals []string) bool {
	seen := valueSet{}
	for i, text := range literals {
		if v, err := t.Parse(text); err != nil || v.String() != text || !seen.add(v) && !slices.Contains(literals[:i], text) {
			return false
		}
	}
	return true
}

// classType returns the type that a feature's bounds have. A number has as many decimals as the
// most precise bound or literal.
func classType(bounds, literals []string) *expr.Type {
	const wholeDigits = 15
	for _, t := range guessedTypes {
		if t == booleanType || slices.ContainsFunc(bounds, func(text string) bool { _, err := t.Parse(text); return err != nil }) {
			continue
		}
		if !numeric(t) {
			return t
		}
		scale := 0
		for _, text := range slices.Concat(bounds, literals) {
			if v, ok := expr.ParseNumber(text); ok {
				scale = max(scale, int(v.Scale))
			}
		}
		if scale == 0 {
			return t
		}
		return &expr.Type{Family: expr.DecimalType, Name: "decimal", Precision: wholeDigits + scale, Scale: scale}
	}
	return textType
}

// comparedLiterals returns the literals that a class's condition sets its column against, directly
// or through arithmetic.
func comparedLiterals(where *expr.Expr) []string {
	var texts []string
	where.Walk(func(e *expr.Expr) bool {
		if isComparison(e.Op) && e.Args[0].Op == expr.Call && e.Args[0].Name == "length" {
			return false
		}
		if e.Op == expr.Literal && !e.Value.IsNull() {
			texts = append(texts, e.Value.String())
		}
		return e.Op != expr.Like && e.Op != expr.Glob && e.Op != expr.Regexp
	})
	return texts
}
