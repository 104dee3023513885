package featuremodel

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/twdb/twdb/internal/diag"
)

// maxPICTValues bounds a model's values, which parameters that reuse others could multiply.
const maxPICTValues = 1_000_000

// pictReader reads a model for Microsoft's PICT, with that tool's default options: parameters, then
// sub-models, then constraints. Names and values are compared without regard to case.
type pictReader struct {
	faults
	spec       spec
	parameters []pictParameter // one for each feature
	byName     map[string]int
	values     int
	withSchema bool
}

// pictParameter is what constraints see of a parameter.
type pictParameter struct {
	// names are the values' first names, in upper case and without the mark of a negative value.
	names []string
	// numbers are the same as numbers, or nil unless all of them are.
	numbers []float64
}

func readPICT(path, text string, withSchema bool) (*spec, error) {
	r := &pictReader{byName: map[string]int{}, withSchema: withSchema}
	s := &scanner{text: text, pos: diag.Pos{File: path, Line: 1, Column: 1}}
	inSubmodels := false
	for s.skipPICT(); s.rest() != ""; s.skipPICT() {
		line, _, _ := strings.Cut(s.rest(), "\n")
		if isPICTConstraint(line) {
			break
		}
		if inSubmodels = inSubmodels || line[0] == '{' && strings.Contains(line, "}"); inSubmodels {
			r.submodel(strings.TrimSpace(line), s.pos)
		} else {
			r.parameter(line, s.pos)
		}
		s.advance(len(line))
	}
	if len(r.parameters) == 0 && len(r.list) == 0 {
		r.fault(s.pos, "the model has no parameters").Hint("they come first, one a line: Name: value, value")
	}
	if len(r.list) == 0 {
		r.constraints(s)
		r.keepNegativesApart(path)
	}
	return &r.spec, r.err()
}

// isPICTConstraint reports whether a line is the first of the constraints.
func isPICTConstraint(line string) bool {
	line = strings.TrimSpace(line)
	if !strings.ContainsAny(line[:1], "[(iInN") {
		return false
	}
	line = strings.ToUpper(line)
	_, afterBracket, _ := strings.Cut(line, "[")
	names := strings.Contains(afterBracket, "]") || strings.Contains(line, "ISNEGATIVE") || strings.Contains(line, "ISPOSITIVE")
	before, _, _ := strings.Cut(line, "[")
	if strings.Contains(before, ":") { // a parameter such as "Iface: eth[0]"
		return false
	}
	return line == "IF" || names && slices.ContainsFunc([]string{"[", "(", "IF", "NOT ", "NOT(", "NOT["},
		func(start string) bool { return strings.HasPrefix(line, start) })
}

// parameter reads "Name: value, alias | alias, ~negative, heavy (10), <Other>".
func (r *pictReader) parameter(line string, pos diag.Pos) {
	name, list, ok := strings.Cut(line, ":")
	if !ok {
		name, list, ok = strings.Cut(line, ",")
	}
	name = strings.TrimSpace(name)
	earlier, repeated := r.byName[strings.ToUpper(name)]
	_, order, _ := strings.Cut(name, "@")
	_, hasOrder := pictNumber(order)
	switch {
	case !ok:
		r.fault(pos, "parameter %q has no values", name).Hint("write it as Name: value, value")
	case repeated:
		r.fault(pos, "parameter %q is already defined on line %d", name, r.spec.features[earlier].name.pos.Line)
	case strings.HasPrefix(name, "$"):
		r.fault(pos, "result parameters such as %s are not supported", name).Hint("remove the $ to cover it like any other")
	case hasOrder:
		r.fault(pos, "an order on a single parameter, as in %q, is not supported", name).Hint("use a sub-model: { A, B, C } @ 3")
	default:
		r.addParameter(word{name, pos}, r.valueList(list, pos))
	}
}

func (r *pictReader) valueList(list string, pos diag.Pos) []valueSpec {
	values := make([]valueSpec, 0, min(strings.Count(list, ",")+1, maxPICTValues))
	seen := make(map[string]int, cap(values))
	add := func(v valueSpec) {
		r.values += 1 + len(v.aliases)
		// A value that is listed twice is one value, with the weight of both.
		if i, repeated := seen[v.text]; repeated {
			values[i].weight = min(max(values[i].weight, 1)+max(v.weight, 1), math.MaxInt32)
			values[i].aliases = append(values[i].aliases, v.aliases...)
			return
		}
		seen[v.text], v.aliases = len(values), slices.Clip(v.aliases)
		values = append(values, v)
	}
	for text := range strings.SplitSeq(list, ",") {
		text = strings.TrimSpace(text)
		if other, ok := r.reused(text); ok {
			for _, v := range r.spec.features[other].values {
				add(v)
			}
		} else {
			add(pictValue(text, pos))
		}
		if r.values > maxPICTValues {
			r.fault(pos, "the model has more than the limit of %d values", maxPICTValues)
			break
		}
	}
	return values
}

// reused returns the parameter that a value of the form <Name> stands for.
func (r *pictReader) reused(text string) (int, bool) {
	if len(text) < 2 || text[0] != '<' || text[len(text)-1] != '>' {
		return 0, false
	}
	return r.find(text[1 : len(text)-1])
}

func (r *pictReader) find(name string) (int, bool) {
	i, ok := r.byName[strings.ToUpper(name)]
	return i, ok
}

// pictValue reads one value. A negative one keeps its ~ in the output, as it does in PICT's.
func pictValue(text string, pos diag.Pos) valueSpec {
	var v valueSpec
	if open := strings.LastIndexByte(text, '('); open >= 0 && strings.HasSuffix(text, ")") {
		if weight, ok := pictNumber(text[open+1 : len(text)-1]); ok && weight >= 1 {
			text, v.weight = text[:open], int(min(weight, math.MaxInt32))
		}
	}
	text, v.negative = strings.CutPrefix(text, "~")
	spell := func(name string) string {
		if v.negative {
			return "~" + strings.TrimSpace(name)
		}
		return strings.TrimSpace(name)
	}
	first, others, aliased := strings.Cut(text, "|")
	v.word = word{spell(first), pos}
	if aliased {
		for alias := range strings.SplitSeq(others, "|") {
			v.aliases = append(v.aliases, spell(alias))
		}
	}
	return v
}

func pictNumber(text string) (float64, bool) {
	n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return n, err == nil && !math.IsNaN(n)
}

func (r *pictReader) addParameter(name word, values []valueSpec) {
	if !slices.ContainsFunc(values, func(v valueSpec) bool { return !v.negative }) {
		r.fault(name.pos, "parameter %q has only negative values", name.text)
	}
	p := pictParameter{names: make([]string, len(values)), numbers: make([]float64, len(values))}
	for i, v := range values {
		p.names[i] = strings.ToUpper(strings.TrimPrefix(v.text, "~"))
		if p.numbers != nil {
			var numeric bool
			if p.numbers[i], numeric = pictNumber(p.names[i]); !numeric {
				p.numbers = nil
			}
		}
	}
	feature := featureSpec{name: name, values: values}
	switch dot := strings.LastIndexByte(name.text, '.'); {
	case r.withSchema && dot < 0:
		r.fault(name.pos, "with a schema, a parameter is named table.column, not %q", name.text)
	case r.withSchema && slices.ContainsFunc(values, func(v valueSpec) bool { return v.negative || v.aliases != nil }):
		r.fault(name.pos, "negative values and aliases are not supported with a schema")
	case r.withSchema:
		feature.table, feature.name.text = word{name.text[:dot], name.pos}, name.text[dot+1:]
	}
	r.byName[strings.ToUpper(name.text)] = len(r.parameters)
	r.parameters, r.spec.features = append(r.parameters, p), append(r.spec.features, feature)
}

// submodel reads "{ A, B, C } @ 3" as a group.
func (r *pictReader) submodel(line string, pos diag.Pos) {
	list, rest, closed := strings.Cut(line, "}")
	list, opened := strings.CutPrefix(list, "{")
	group := groupSpec{pos: pos}
	if rest = strings.TrimSpace(rest); rest != "" {
		number, marked := strings.CutPrefix(rest, "@")
		order, ok := pictNumber(number)
		closed = closed && marked && ok && order >= 1
		group.strength = int(min(order, math.MaxInt32))
	}
	if !opened || !closed || strings.TrimSpace(list) == "" {
		r.fault(pos, "expected a sub-model such as { A, B, C } @ 3").Hint("parameters come first, then sub-models, then constraints")
		return
	}
	seen := map[int]bool{}
	for name := range strings.SplitSeq(list, ",") {
		i, ok := r.find(strings.TrimSpace(name))
		if !ok {
			r.skip(pos, "sub-model", strings.TrimSpace(name))
			return
		}
		if f := r.spec.features[i]; !seen[i] {
			seen[i] = true
			group.features = append(group.features, word{f.fullName(), pos})
		}
	}
	if group.strength > len(group.features) {
		r.fault(pos, "the order of a sub-model, %d, cannot be more than its %d parameters", group.strength, len(group.features))
	}
	r.spec.groups = append(r.spec.groups, group)
}

// skip notes a sub-model or constraint that PICT would leave out with a warning.
func (r *pictReader) skip(pos diag.Pos, what, parameter string) {
	r.spec.notes = append(r.spec.notes, fmt.Sprintf("%s: this %s is skipped, as PICT skips it: there is no parameter %q", pos, what, parameter))
}

// keepNegativesApart allows a configuration one negative value, so that none can mask another.
func (r *pictReader) keepNegativesApart(path string) {
	var negatives []Literal
	for i, f := range r.spec.features {
		for j, v := range f.values {
			if v.negative {
				negatives = append(negatives, Literal{Feature: i, Value: j})
			}
		}
	}
	if len(negatives) > 1 {
		r.spec.constraints = append(r.spec.constraints, &Constraint{
			Text: "at most one negative value", Pos: diag.Pos{File: path}, Clauses: new(clauseWriter).atMost(1, negatives),
		})
	}
}
