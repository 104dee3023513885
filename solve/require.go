package solve

import (
	"slices"

	"github.com/twdb/twdb/featuremodel"
	"github.com/twdb/twdb/internal/lists"
	"github.com/twdb/twdb/sat"
)

// Required returns a partial configuration for each of Tree.Require. However the Formula completes
// it, a draft that has the requirement in its Require can be solved.
func (s *Space) Required() []sat.Configuration {
	required := slices.Clone(s.required())
	for i := range required {
		required[i] = slices.Clone(required[i])
	}
	return required
}

func (s *Space) findRequired() []sat.Configuration {
	required := make([]sat.Configuration, len(s.tree.Require))
	for i, r := range s.requirements() {
		pr, choices := s.newProber(0), s.requiredChoices(i)
		c := sat.Blank(len(s.tree.Features))
		for _, choice := range choices {
			if !pr.layout.isBlock(choice.Feature) {
				c[choice.Feature] = int32(choice.Value)
			}
		}
		if required[i] = c; pr.wholly(choices, append(slices.Clip(s.rules()), r)) == Valid {
			pr.classifyReach(c, r)
		}
	}
	return required
}

// requiredChoices returns the counts that a requirement pins, and the blocks that it names.
func (s *Space) requiredChoices(i int) (choices []sat.Choice) {
	for _, unit := range s.tree.Require[i].Clauses {
		choices = append(choices, sat.Choice{Feature: unit[0].Feature, Value: unit[0].Value})
	}
	return append(choices, s.presence(s.requirements()[i].nodes)...)
}

// presence returns the choices that put the nodes in a record.
func (s *Space) presence(nodes []int) (choices []sat.Choice) {
	for _, t := range s.layout().absences(nodes) {
		choices = append(choices, sat.Choice{Feature: t.dim, Value: present})
	}
	return choices
}

// classifyReach sets in c the values, in the record just found, of the features that a requirement
// bears on: those on its cells, and through cells that no literal pins, those of the rules on them.
func (pr *prober) classifyReach(c sat.Configuration, requirement *rule) {
	s := pr.space
	reach := slices.Clone(requirement.cells)
	for k := 0; k < len(reach); k++ {
		x, pinned := reach[k], false
		var further []cell
		for i, f := range s.tree.Features {
			if cells := featureCells(f); slices.Contains(cells, x) {
				c[i] = pr.classify(i)
				_, exact := literalOf(f, int(c[i]))
				pinned, further = pinned || exact && cellOf(f) == x, append(further, cells...)
			}
		}
		for _, r := range s.stated() {
			if !slices.Contains(r.cells, x) {
				continue
			}
			further = append(further, r.cells...)
			for _, e := range r.totals {
				if f := pr.layout.counter[e]; f >= 0 && !pinned {
					c[f] = pr.found[f]
				}
			}
		}
		if !pinned {
			reach = lists.AppendNew(reach, further...)
		}
	}
	for i, f := range s.tree.Features {
		if int(pr.found[i]) == f.Absent() {
			c[i] = pr.found[i]
		}
	}
}

// classify returns the value of a feature in the record just found.
func (pr *prober) classify(feature int) int32 {
	f := pr.space.tree.Features[feature]
	if pr.found[feature] != sat.Any || f.Kind == featuremodel.CountFeature {
		return pr.found[feature]
	}
	d := &Draft{Configuration: sat.Blank(len(pr.space.tree.Features)), Rows: slices.Clone(pr.draft.Rows), totals: pr.draft.totals}
	for i := range d.Rows {
		d.Rows[i].Existing = true
	}
	for v := range f.Values {
		if d.Configuration[feature] = int32(v); pr.space.solve(d, nil, 0, false) == Valid {
			return int32(v)
		}
	}
	return int32(f.Other())
}
