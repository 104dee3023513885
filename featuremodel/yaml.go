package featuremodel

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/twdb/twdb/schema/expr"
	"github.com/twdb/twdb/schema/sqlite"
)

// The keys that each kind of map in a features file may have. features.schema.json has the same.
var (
	fileKeys = []string{
		"strength", "features", "roles", "references", "joins", "constraints", "scenarios",
		"relations", "groups", "require", "fill", "rows", "infer", "scope",
	}
	classKeys     = []string{"min", "max", "not", "where", "each", "step"}
	relationKeys  = []string{"holds", "distances"}
	vibrationKeys = []string{"start", "up", "down", "count"}
	groupKeys     = []string{"features", "strength"}
	fillKeys      = []string{"template", "values", "weights", "null_rate", "spread", "exponent"}
)

// yamlReader reads a features file into a spec, leaving out whatever is faulty.
type yamlReader struct {
	faults
	spec     *spec
	expanded int // values that each and count have made so far
}

// readYAML reads a features file. If it is YAML at all, its faults go into the spec beside its sound
// parts, so that they are reported together with those that binding finds.
func readYAML(file, text string) (*spec, error) {
	r := &yamlReader{spec: &spec{strict: true}}
	root := parseYAML(&r.faults, file, text)
	if root == nil {
		return nil, r.err()
	}
	if root.kind != yamlMap {
		r.fault(root.pos, "a features file is a map of keys").Hint("start with features:, or let twdb init write the file")
		return nil, r.err()
	}
	f := r.fields(root, "a features file", fileKeys)
	r.readFeatures(f["features"])
	r.readScenarios(f["scenarios"])
	r.readRelations(f["relations"])
	r.readConstraints(f["constraints"])
	r.readGroups(f["groups"])
	r.readRequire(f["require"])
	r.readLinks(f["roles"], f["references"], f["joins"])
	r.readFills(f["fill"])
	r.readRows(f["rows"])
	r.spec.strength = r.strength(f["strength"])
	r.spec.infer = r.choice(f["infer"], "infer", "false", "true") == "true"
	r.spec.local = r.choice(f["scope"], "scope", "all", "local") == "local"
	r.spec.faults = r.faults
	return r.spec, nil
}

// entries returns a map's entries; a node that is left out or empty has none.
func (r *yamlReader) entries(n *yamlNode, what, example string) []yamlEntry {
	if n == nil {
		return nil
	}
	if n.kind != yamlMap && n.kind != yamlNull {
		r.fault(n.pos, "%s must be a map", what).Hint("write it like %s", example)
	}
	return n.entries
}

// items returns a list's items; a node that is left out or empty has none, and any other is the only one.
func items(n *yamlNode) []*yamlNode {
	switch {
	case n == nil || n.kind == yamlNull:
		return nil
	case n.kind == yamlList:
		return n.items
	}
	return []*yamlNode{n}
}

// fields returns a map's values by key, and reports the keys that it may not have.
func (r *yamlReader) fields(n *yamlNode, what string, keys []string) map[string]*yamlNode {
	fields := map[string]*yamlNode{}
	for _, e := range r.entries(n, what, "{"+keys[0]+": ...}") {
		if slices.Contains(keys, e.key.text) {
			fields[e.key.text] = e.value
		} else if key, value, tight := strings.Cut(e.key.text, ":"); tight && slices.Contains(keys, key) {
			r.fault(e.key.pos, "YAML needs a space after the colon").Hint("write %s: %s", key, value)
		} else {
			r.unknown(e.key, func() []string { return keys }, "%s has no key %s", what, e.key.text).Hint("its keys are: %s", strings.Join(keys, ", "))
		}
	}
	return fields
}

func (r *yamlReader) scalar(n *yamlNode, what string) (word, bool) {
	if n.kind != yamlScalar {
		r.fault(n.pos, "%s must be a single value", what)
	}
	return n.word, n.kind == yamlScalar
}

// choice reads one of some words, of which the first is the default.
func (r *yamlReader) choice(n *yamlNode, what string, choices ...string) string {
	if n == nil {
		return choices[0]
	}
	text := strings.ToLower(n.text)
	if !slices.Contains(choices, text) {
		r.fault(n.pos, "%s must be %s", what, strings.Join(choices, " or "))
	}
	return text
}

func (r *yamlReader) count(n *yamlNode, what string, least, most int64) (int64, bool) {
	count, ok := parseCount(n.text)
	switch {
	case !ok || count < least:
		r.fault(n.pos, "%s must be a whole number, at least %d", what, least)
	case count > most:
		r.fault(n.pos, "%s must be at most %d", what, most)
	default:
		return count, true
	}
	return 0, false
}

func (r *yamlReader) strength(n *yamlNode) int {
	if n == nil {
		return 0
	}
	strength, _ := r.count(n, "strength", 1, math.MaxInt32)
	return int(strength)
}

// slip is syntax from another language, with what to write in its place.
type slip struct{ typed, remedy string }

var slips = []slip{
	{"SELECT ", "name the other table's columns, and twdb joins it"},
	{"IF ", "write IF a THEN b as a => b"},
	{"<=>", "write a <=> b as (a) = (b)"},
	{"&&", "write && as AND"},
	{"=<", "write =< as <="},
	{".COUNT(", "write count(child), with no table before it"},
	{"::", "write a::type as CAST(a AS type)"},
	{" ~", "write ~ as REGEXP"},
	{"^", "write a ^ b as power(a, b)"},
	{"**", "write a ** b as power(a, b)"},
}

// condition parses an expression into a value of whereForm.
func (r *yamlReader) condition(n *yamlNode, what string) (valueSpec, bool) {
	if n.kind != yamlScalar {
		r.fault(n.pos, "%s must be a SQL condition", what).Hint(`if it holds ": " or starts with a bracket, put it in "double quotes"`)
		return valueSpec{}, false
	}
	source := word{strings.TrimSpace(n.text), n.pos}
	if n.quoted && source.pos.Column > 0 {
		source.pos.Column++
	}
	e, err := sqlite.ParseExpr(source.text, source.pos)
	if err != nil {
		fault := r.adopt(source.pos, err)
		if i := slices.IndexFunc(slips, func(s slip) bool { return strings.Contains(strings.ToUpper(source.text), s.typed) }); i >= 0 {
			fault.Hint("%s", slips[i].remedy)
		}
	}
	source.text = strings.ReplaceAll(source.text, "\n", " ")
	return valueSpec{word: source, form: whereForm, where: e}, err == nil
}

func (r *yamlReader) readFeatures(n *yamlNode) {
	const example = "TABLE: {COLUMN: [values]}, or without a schema NAME: [values]"
	for _, e := range r.entries(n, "features", example) {
		if e.value.kind != yamlMap || isClass(e.value) {
			r.readFeature(word{}, e)
			continue
		}
		for _, column := range e.value.entries {
			r.readFeature(e.key, column)
		}
	}
}

func (r *yamlReader) readFeature(table word, e yamlEntry) {
	f := featureSpec{table: table, name: e.key, auto: e.value.is("auto")}
	switch {
	case f.auto:
	case e.value.kind == yamlScalar:
		r.fault(e.value.pos, "the values of %s must be a list, or auto", e.key.text).Hint("write %s: [%s]", e.key.text, e.value.text)
	case len(items(e.value)) == 0:
		r.fault(e.key.pos, "%s has no values", e.key.text).Hint("list them, as in %s: [a, b], or remove the line", e.key.text)
		return
	default:
		for _, item := range items(e.value) {
			f.values = append(f.values, r.values(item)...)
		}
	}
	r.spec.features = append(r.spec.features, f)
}

func (r *yamlReader) readScenarios(n *yamlNode) {
	for _, e := range r.entries(n, "scenarios", "NAME: {VALUE: condition}") {
		f := featureSpec{kind: ScenarioFeature, name: e.key}
		switch {
		case e.value.kind == yamlScalar:
			if whole, ok := r.condition(e.value, "a scenario"); ok {
				f.values = alternatives(whole, whole.where)
			}
		case len(e.value.entries) == 0:
			r.fault(e.key.pos, "the scenario %s has no conditions", e.key.text).Hint(`write them as VALUE: condition, or as "A AND B OR C"`)
		}
		for _, value := range e.value.entries {
			if v, ok := r.condition(value.value, "a scenario's value"); ok {
				v.label = value.key.text
				f.values = append(f.values, v)
			}
		}
		r.spec.features = append(r.spec.features, f)
	}
}

// alternatives makes a value of each alternative in e, which is the whole condition or one side of an OR in it.
func alternatives(whole valueSpec, e *expr.Expr) []valueSpec {
	if e.Op != expr.Or {
		whole.where, whole.label = e, e.String()
		return []valueSpec{whole}
	}
	return slices.Concat(mapped(e.Args, func(arg *expr.Expr) []valueSpec { return alternatives(whole, arg) })...)
}

func (r *yamlReader) readRelations(n *yamlNode) {
	for _, e := range r.entries(n, "relations", "NAME: {holds: a <= b}") {
		f := map[string]*yamlNode{"holds": e.value}
		if e.value.kind != yamlScalar {
			f = r.fields(e.value, "a relation", relationKeys)
		}
		if f["holds"] == nil {
			r.fault(e.key.pos, "the relation %s does not say what holds", e.key.text).Hint("add holds: a <= b")
			continue
		}
		distances := r.distances(f["distances"])
		if holds, ok := r.condition(f["holds"], "holds"); ok {
			r.spec.features = append(r.spec.features, featureSpec{kind: RelationFeature, name: e.key, holds: holds, values: distances})
		}
	}
}

func (r *yamlReader) readConstraints(n *yamlNode) {
	for _, item := range items(n) {
		if c, ok := r.condition(item, "a constraint"); ok {
			r.spec.constraints = append(r.spec.constraints, &Constraint{Text: c.text, Pos: c.pos, Expr: c.where})
		}
	}
}

func (r *yamlReader) readGroups(n *yamlNode) {
	for _, item := range items(n) {
		f := r.fields(item, "a group", groupKeys)
		g := groupSpec{pos: item.pos, strength: r.strength(f["strength"]), features: r.words(f["features"], "a feature's name")}
		if len(g.features) == 0 && item.kind == yamlMap {
			r.fault(item.pos, "the group has no features").Hint("write it like {features: [a, b, c], strength: 3}")
		}
		r.spec.groups = append(r.spec.groups, g)
	}
}

func (r *yamlReader) words(n *yamlNode, what string) (words []word) {
	for _, item := range items(n) {
		if w, ok := r.scalar(item, what); ok {
			words = append(words, w)
		}
	}
	return words
}

func (r *yamlReader) readRequire(n *yamlNode) {
	for _, item := range items(n) {
		record := requireSpec{pos: item.pos}
		for _, e := range r.entries(item, "a required record", "{TABLE.COLUMN: value}") {
			values := r.values(e.value)
			if len(values) > 1 {
				r.fault(e.value.pos, "a required record has one value for %s", e.key.text)
			} else if len(values) == 1 {
				record.pins = append(record.pins, pinSpec{e.key, values[0]})
			}
		}
		r.spec.require = append(r.spec.require, record)
	}
}

func (r *yamlReader) readLinks(roles, references, joins *yamlNode) {
	for _, e := range r.entries(roles, "roles", "NAME: TABLE.COLUMN") {
		if key, ok := r.scalar(e.value, "a role's foreign key"); ok {
			r.spec.roles = append(r.spec.roles, roleSpec{e.key, key})
		}
	}
	for _, e := range r.entries(references, "references", "TABLE.COLUMN: PARENT.COLUMN") {
		if to, ok := r.scalar(e.value, "what a reference points at"); ok {
			r.spec.references = append(r.spec.references, referenceSpec{e.key, to})
		}
	}
	r.spec.joins = r.words(joins, "a join")
}

func (r *yamlReader) readRows(n *yamlNode) {
	counts := []yamlEntry{{value: n}}
	if n == nil || n.kind != yamlScalar {
		counts = r.entries(n, "rows", "{TABLE: 1000}")
	}
	for _, e := range counts {
		if count, ok := r.count(e.value, "a number of rows", 0, math.MaxInt64); ok {
			r.spec.rows = append(r.spec.rows, rowsSpec{table: word{e.key.text, cmp.Or(e.key.pos, e.value.pos)}, count: count})
		}
	}
}
