package solve

import (
	"slices"

	"github.com/twdb/twdb/featuremodel"
	"github.com/twdb/twdb/internal/lists"
	"github.com/twdb/twdb/sat"
	"github.com/twdb/twdb/solve/internal/search"
)

// This file finds the parts of rules whose truth follows from features' values alone.

const (
	// maxParts bounds the parts of one rule that are examined.
	maxParts = 20000
	// maxTable bounds the combinations of literals on which one atom is evaluated.
	maxTable = 1 << 22
)

// reading is what the features show of one rule.
type reading struct {
	rule *rule
	// known has the clauses of each part that the features decide, and of those that join such parts.
	known map[*search.Condition][]clause
	seen  map[*search.Condition]bool
	// tests are the decided parts on one feature, and tabled the cells of those on several.
	tests  []member
	tabled []cell
	// hidden are the cells of the parts that are not decided.
	hidden []cell
	direct bool
}

func (enc *encoder) read(r *rule) *reading {
	rd := &reading{rule: r, known: map[*search.Condition][]clause{}, seen: map[*search.Condition]bool{}, direct: true}
	if len(r.totals) == 0 && r.generated == nil {
		for _, c := range r.conditions() {
			enc.examine(rd, c)
		}
	}
	if len(r.totals) > 0 || r.generated != nil || len(rd.seen) > maxParts {
		rd.hidden, rd.direct = r.cells, false
	}
	return rd
}

func (enc *encoder) examine(rd *reading, c *search.Condition) {
	if rd.seen[c] || len(rd.seen) > maxParts {
		return
	}
	rd.seen[c] = true
	cells := c.Cells()
	// Literals settle a whole condition by evaluation. Classes take a search, so only its atoms are tried.
	if len(cells) == 1 && (enc.literal(cells[0]) || isLeaf(c)) {
		if m, ok := enc.decide(c); ok {
			rd.known[c], rd.tests = enc.clausesOf(m), append(rd.tests, m)
			return
		}
	}
	form, parts := c.Parts()
	switch {
	case (form == search.IsNull || form == search.NotNull) && enc.space.tree.Nodes[cells[0].Row].Table.Columns[cells[0].Column].NotNull:
		if rd.known[c] = nil; form == search.IsNull {
			rd.known[c] = []clause{{}}
		}
	case form == search.Atom && len(cells) > 1 && enc.tabulable(cells):
		rd.tabled = lists.AppendNew(rd.tabled, cells...)
	case isLeaf(c):
		rd.hidden, rd.direct = lists.AppendNew(rd.hidden, cells...), false
	default:
		for _, p := range parts {
			enc.examine(rd, p)
		}
	}
}

func isLeaf(c *search.Condition) bool {
	form, _ := c.Parts()
	return form != search.All && form != search.Any
}

// decide returns the values under which a condition on one cell holds, if each value settles it.
func (enc *encoder) decide(c *search.Condition) (member, bool) {
	x := c.Cells()[0]
	i, ok := enc.owner[x]
	if !ok {
		return member{}, false
	}
	f, m := enc.space.tree.Features[i], enc.among(i)
	for v := range enc.size(i) {
		var holds bool
		if literal, exact := literalOf(f, v); exact {
			enc.scratch[x.Row][x.Column] = literal
			holds = c.Holds(enc.scratch)
		} else if form, _ := c.Parts(); nullOrNot(f) {
			if holds = form == search.NotNull; form == search.Atom {
				return m, false
			}
		} else if holds = enc.excludes(i, v, c.Opposite()); !holds && !enc.excludes(i, v, c) {
			return m, false
		}
		if holds {
			m.values.add(v)
		}
	}
	return m, true
}

// excludes reports whether a value of a feature is proved to leave no room for the condition.
func (enc *encoder) excludes(feature, value int, c *search.Condition) bool {
	r := &rule{kind: valueRule, conditions: func() []*search.Condition { return []*search.Condition{c} }}
	return enc.prober.partly([]sat.Choice{{Feature: feature, Value: value}}, []*rule{r}) == Invalid
}

// literal reports whether a feature's value always tells just what the cell holds.
func (enc *encoder) literal(x cell) bool {
	i, ok := enc.owner[x]
	return ok && enumerated(enc.space.tree.Features[i])
}

func (enc *encoder) tabulable(cells []cell) bool {
	size := 1
	for _, x := range cells {
		if !enc.literal(x) {
			return false
		}
		if size *= enc.size(enc.owner[x]); size > maxTable {
			return false
		}
	}
	return true
}

// cnf returns the clauses of a part of a rule that is direct.
func (enc *encoder) cnf(rd *reading, c *search.Condition) []clause {
	clauses, ok := rd.known[c]
	if ok {
		return clauses
	}
	switch form, parts := c.Parts(); form {
	case search.All:
		for _, p := range parts {
			clauses = append(clauses, enc.cnf(rd, p)...)
		}
		clauses = simplify(clauses)
	case search.Any:
		clauses = []clause{{}}
		for _, p := range parts {
			clauses = enc.or(clauses, enc.cnf(rd, p))
		}
	default:
		cells := slices.Clone(c.Cells())
		slices.SortStableFunc(cells, func(a, b cell) int { return enc.size(enc.owner[a]) - enc.size(enc.owner[b]) })
		clauses = enc.tabulate(c, cells)
	}
	rd.known[c] = clauses
	return clauses
}

// simplify returns just the empty clause if that is among the clauses.
func simplify(clauses []clause) []clause {
	if slices.ContainsFunc(clauses, func(c clause) bool { return len(c) == 0 }) {
		return []clause{{}}
	}
	return clauses
}

// tabulate evaluates an atom on each combination of the cells' literals. It makes a clause for each
// combination of all but the last cell.
func (enc *encoder) tabulate(c *search.Condition, cells []cell) (clauses []clause) {
	x, i := cells[0], enc.owner[cells[0]]
	last := enc.among(i)
	for v := range enc.size(i) {
		enc.scratch[x.Row][x.Column] = enc.space.tree.Features[i].Values[v].Literal
		if len(cells) > 1 {
			clauses = append(clauses, enc.or(enc.tabulate(c, cells[1:]), enc.clausesOf(enc.except(i, v)))...)
		} else if c.Holds(enc.scratch) {
			last.values.add(v)
		}
	}
	if len(cells) == 1 {
		return enc.clausesOf(last)
	}
	return clauses
}

// encodeDirect adds the clauses of a direct rule, which applies unless one of the tests holds.
func (enc *encoder) encodeDirect(rd *reading, unless ...test) {
	var clauses []clause
	for _, c := range rd.rule.conditions() {
		clauses = append(clauses, enc.cnf(rd, c)...)
	}
	r := rd.rule
	unless = append(unless, enc.layout.absences(r.nodes)...)
	if r.kind == unlinkRule {
		parent := enc.layout.block[enc.space.tree.Edges[r.edge].Parent]
		unless = append(unless, is(parent, present))
	}
	enc.emit(r, clauses, unless)
}

// encodeRules adds what the stated rules and the features' own conditions forbid.
func (enc *encoder) encodeRules() {
	s := enc.space
	enc.prober, enc.scratch, enc.owner = s.newProber(0), s.blankRows(), map[cell]int{}
	var rest []*part
	var derived []int
	for i, f := range s.tree.Features {
		switch cells := featureCells(f); {
		case f.Kind == featuremodel.CountFeature:
		case f.Kind != featuremodel.ColumnFeature || len(cells) > 1:
			derived = append(derived, i)
		default:
			if enc.owner[cells[0]] = i; !enumerated(f) && !nullOrNot(f) {
				rest = append(rest, &part{hidden: cells})
			}
		}
	}
	for _, r := range s.stated() {
		if r.kind == unlinkRule && !enc.layout.orphan(r.edge) {
			continue
		}
		if rd := enc.read(r); rd.direct {
			enc.encodeDirect(rd)
		} else {
			rest = append(rest, &part{rules: []*rule{r}, readings: []*reading{rd}, hidden: rd.hidden})
		}
	}
	for _, i := range derived {
		if p := enc.encodeDerived(i); p != nil {
			rest = append(rest, p)
		}
	}
	for _, p := range enc.merge(rest) {
		enc.project(p)
	}
}

// encodeDerived encodes a feature whose values are conditions on other cells, if those are all
// decided. Otherwise it returns the feature as a part to project.
func (enc *encoder) encodeDerived(feature int) *part {
	p, direct := &part{derived: []int{feature}}, true
	for v := range enc.size(feature) {
		rd := enc.read(enc.space.valueRule(feature, v))
		p.readings, p.hidden, direct = append(p.readings, rd), lists.AppendNew(p.hidden, rd.hidden...), direct && rd.direct
	}
	if !direct {
		return p
	}
	for v, rd := range p.readings {
		enc.encodeDirect(rd, isNot(feature, v))
	}
	return nil
}
