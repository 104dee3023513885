package featuremodel

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/twdb/twdb/internal/diag"
)

// maxCounter bounds a group's features times its cardinality, which its clauses grow with.
const maxCounter = 1_000_000

// uvlReader gives a parsed UVL model its meaning.
type uvlReader struct {
	faults
	spec spec
	// selected is, for each feature of the tree, the proposition that it is selected.
	selected map[*uvlFeature]*proposition
}

func readUVL(path, text string, withSchema bool) (*spec, error) {
	p := &uvlParser{scanner: scanner{text: text, pos: diag.Pos{File: path, Line: 1, Column: 1}}}
	if p.model(); p.err != nil {
		return nil, p.err
	}
	r := &uvlReader{selected: make(map[*uvlFeature]*proposition, len(p.features))}
	if withSchema {
		r.database(p.root)
	} else {
		r.productLine(p.features)
	}
	if len(r.list) == 0 {
		r.constraints(p, withSchema)
	}
	return &r.spec, r.err()
}

// productLine makes a Boolean feature of every node, abstract ones too, and clauses of the tree.
func (r *uvlReader) productLine(features []*uvlFeature) {
	lines := make(map[string]int, len(features))
	for i, f := range features {
		if line, repeated := lines[f.text]; repeated {
			r.fault(f.pos, "feature %q is already defined on line %d", f.text, line)
		}
		lines[f.text], r.selected[f] = f.pos.Line, atom(i, 1)
		r.spec.features = append(r.spec.features, featureSpec{name: f.word, values: bitValues(f.pos), typ: integerType})
	}
	root := features[0]
	r.add(word{root.text + " is the root", root.pos}, [][]Literal{{r.selected[root].literal}})
	for _, f := range features {
		for _, g := range f.groups {
			r.group(f, g)
		}
	}
}

func (r *uvlReader) add(source word, clauses [][]Literal) {
	r.spec.constraints = append(r.spec.constraints, &Constraint{Text: source.text, Pos: source.pos, Clauses: clauses})
}

func (r *uvlReader) group(f *uvlFeature, g *uvlGroup) {
	parent, n, least := r.selected[f].literal, len(g.features), g.min
	if least == every {
		least = n
	}
	if least > n {
		r.fault(g.pos, "this group asks for %d of its %d features", least, n)
		return
	}
	if g.max < n && g.max*n > maxCounter || least > 1 && (n-least)*n > maxCounter {
		r.fault(g.pos, "this group's size times its cardinality is more than the limit of %d", maxCounter)
		return
	}
	var clauses [][]Literal
	in, out := make([]Literal, n), make([]Literal, n)
	for i, child := range g.features {
		in[i] = r.selected[child].literal
		out[i] = in[i].negated()
		clauses = append(clauses, []Literal{out[i], parent})
	}
	var w clauseWriter
	clauses = slices.Concat(clauses, w.atMost(g.max, in), w.atMost(n-least, out, parent.negated()))
	r.add(word{fmt.Sprintf("the %s group of %s", g.text, f.text), g.pos}, clauses)
}

// database reads the tree as database → table → field → value.
func (r *uvlReader) database(root *uvlFeature) {
	r.selected[root] = conjoin()
	for _, tables := range root.groups {
		if tables.min != every {
			r.fault(tables.pos, "with a schema, tables are mandatory; %s is not supported for them", tables.text).
				Hint("a features file can leave rows out, with count(child): [0, 1]")
		}
		for _, table := range tables.features {
			r.selected[table] = conjoin()
			for _, fields := range table.groups {
				if fields.min != every && (fields.min != 0 || fields.max != every) {
					r.fault(fields.pos, "with a schema, fields are mandatory or optional; %s is not supported for them", fields.text)
				}
				for _, field := range fields.features {
					r.field(table, field, fields.min == 0)
				}
			}
		}
	}
}

// field makes a feature of a column. An optional field that is left out is NULL.
func (r *uvlReader) field(table, field *uvlFeature, optional bool) {
	feature := featureSpec{table: table.spelling(), name: field.spelling(), auto: len(field.groups) == 0}
	index := len(r.spec.features)
	r.selected[field] = conjoin()
	for i, g := range field.groups {
		single := len(g.features) == 1 && g.min > 0
		if i > 0 || !single && (g.min != 1 || g.max != 1) {
			r.fault(g.pos, "a field holds one value, so its values form one alternative group")
		}
		for _, value := range g.features {
			if len(value.groups) > 0 {
				r.fault(value.groups[0].pos, "with a schema, the tree has four levels: database, table, field and value")
			}
			r.selected[value] = atom(index, len(feature.values))
			feature.values = append(feature.values, valueSpec{word: value.spelling()})
		}
	}
	switch null := (valueSpec{word: word{"null", field.pos}, form: nullForm}); {
	case optional && feature.auto:
		r.selected[field] = atom(index, 0)
		feature.auto, feature.values = false, []valueSpec{{word: word{"", field.pos}, form: notForm, except: []valueSpec{null}}, null}
	case optional:
		r.selected[field] = negate(atom(index, len(feature.values)))
		feature.values = append(feature.values, null)
	}
	r.spec.features = append(r.spec.features, feature)
}

// spelling is the table, column or value that a feature stands for.
func (f *uvlFeature) spelling() word {
	if f.value != nil {
		return word{*f.value, f.pos}
	}
	return f.word
}

// is reports whether the feature's ancestors are those of a path, from the nearest back.
func (f *uvlFeature) is(path []string) bool {
	for _, name := range slices.Backward(path) {
		if f == nil || f.text != name {
			return false
		}
		f = f.parent
	}
	return true
}

func (r *uvlReader) constraints(p *uvlParser, withSchema bool) {
	byName := make(map[string][]*uvlFeature, len(p.features))
	for _, f := range p.features {
		byName[f.text] = append(byName[f.text], f)
	}
	var bind func(rule *proposition)
	bind = func(rule *proposition) {
		if rule.op == atomic {
			*rule = *r.resolve(p.references[rule.literal.Feature], byName)
			return
		}
		for _, arg := range rule.args {
			bind(arg)
		}
	}
	for _, c := range p.constraints {
		bind(c.rule)
		w := clauseWriter{plain: withSchema}
		if r.add(c.word, w.clauses(c.rule)); w.tooLarge {
			r.fault(c.pos, "this constraint is too involved to use with a schema").Hint("split it, or write it in a features file")
		}
	}
}

// resolve finds the feature that a name, or a path such as orders.status.paid, refers to.
func (r *uvlReader) resolve(reference word, byName map[string][]*uvlFeature) *proposition {
	path := strings.Split(reference.text, ".")
	var found []*uvlFeature
	for _, f := range byName[path[len(path)-1]] {
		if f.is(path) {
			found = append(found, f)
		}
	}
	switch {
	case len(found) == 1:
		return r.selected[found[0]]
	case len(found) == 0:
		r.unknown(reference, func() []string { return slices.Sorted(maps.Keys(byName)) }, "there is no feature %q", reference.text)
	default:
		r.fault(reference.pos, "%q is on lines %d and %d", reference.text, found[0].pos.Line, found[1].pos.Line).
			Hint("name its parent too: %s.%s", found[1].parent.text, found[1].text)
	}
	return conjoin()
}
