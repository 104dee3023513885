package featuremodel

import (
	"math"
	"slices"
	"strconv"
)

const defaultZipfExponent = 1.0

func (r *yamlReader) readFills(n *yamlNode) {
	for _, e := range r.entries(n, "fill", `TABLE.COLUMN: "{email}"`) {
		f := fillSpec{column: e.key, fill: Fill{Pos: e.value.pos}}
		switch v := e.value; {
		case v.is("default"):
			f.fill.Default = true
		case v.kind == yamlScalar && v.text != "":
			f.fill.Template = v.text
		case v.kind == yamlMap && len(v.entries) == 1 && v.entries[0].value.kind == yamlNull:
			r.fault(v.pos, "a template needs quotes").Hint(`write "{%s}"`, v.entries[0].key.text)
		case v.kind == yamlMap && len(v.entries) > 0:
			r.readShapedFill(&f, v)
		case v.kind == yamlList:
			f.values = r.fillValues(v)
		case v.kind == yamlScalar || v.kind == yamlNull && v.text != "":
			f.values = r.literals([]*yamlNode{v})
		default:
			r.fault(e.key.pos, "%s has nothing to be filled with", e.key.text).Hint("give a template, a list of values, or default")
		}
		r.spec.fills = append(r.spec.fills, f)
	}
}

func (r *yamlReader) fillValues(n *yamlNode) (values []valueSpec) {
	if len(items(n)) == 0 {
		r.fault(n.pos, "the list has no values")
	}
	for _, item := range items(n) {
		for _, v := range r.values(item) {
			if v.form == literalForm || v.form == nullForm {
				values = append(values, v)
			} else {
				r.fault(v.pos, "fill takes literals, null and each, but no classes").Hint("keep a column within a range by a constraint")
			}
		}
	}
	return values
}

// readShapedFill reads the long form of a fill, a map.
func (r *yamlReader) readShapedFill(f *fillSpec, n *yamlNode) {
	fields := r.fields(n, "a fill", fillKeys)
	sources := slices.DeleteFunc([]*yamlNode{fields["template"], fields["values"], fields["spread"]}, func(n *yamlNode) bool { return n == nil })
	if len(sources) > 1 {
		r.fault(n.pos, "a fill has only one of template, values and spread")
	}
	if template := fields["template"]; template != nil {
		w, _ := r.scalar(template, "template")
		f.fill.Template = w.text
	}
	if values := fields["values"]; values != nil {
		f.values = r.fillValues(values)
	}
	if weights := fields["weights"]; weights != nil {
		f.fill.Weights = mapped(items(weights), func(n *yamlNode) float64 { return r.number(n, "a weight", math.MaxFloat32) })
		if len(f.fill.Weights) != len(f.values) || !slices.ContainsFunc(f.fill.Weights, func(w float64) bool { return w > 0 }) {
			r.fault(weights.pos, "weights needs a number for each of the %d values, and not all 0", len(f.values)).
				Hint("write it like {values: [new, paid], weights: [1, 9]}")
		}
	}
	if rate := fields["null_rate"]; rate != nil {
		f.fill.NullRate = r.number(rate, "null_rate", 1)
	}
	f.spread = fields["spread"] != nil
	zipf := r.choice(fields["spread"], "spread", "uniform", "zipf") == "zipf"
	switch exponent := fields["exponent"]; {
	case exponent != nil && !zipf:
		r.fault(exponent.pos, "an exponent needs spread: zipf")
	case exponent != nil:
		const steepest = 10
		f.fill.Zipf = r.number(exponent, "exponent", steepest)
	case zipf:
		f.fill.Zipf = defaultZipfExponent
	}
}

// number reads a number from 0 to most.
func (r *yamlReader) number(n *yamlNode, what string, most float64) float64 {
	f, err := strconv.ParseFloat(n.text, 64)
	if err != nil || math.IsNaN(f) || f < 0 || f > most {
		r.fault(n.pos, "%s must be a number from 0 to %.3g", what, most)
		return 0
	}
	return f
}
