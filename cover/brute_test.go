package cover_test

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/twdb/twdb/cover"
	"github.com/twdb/twdb/sat"
)

// This file answers by enumeration, and shares no code with the engine.

// obeys reports whether some setting of the auxiliary variables makes a row obey the rules up to a kind.
func obeys(f *sat.Formula, row sat.Configuration, upTo sat.CauseKind) bool {
	truth := []bool{false}
	for feature, d := range f.Domains {
		for v := range d.Size + d.Hidden {
			truth = append(truth, int(row[feature]) == v)
		}
	}
	values := len(truth)
	for setting := range 1 << f.Aux {
		truth = truth[:values]
		for i := range f.Aux {
			truth = append(truth, setting>>i&1 == 1)
		}
		broken := slices.ContainsFunc(f.Rules, func(rule sat.Rule) bool {
			return rule.Cause.Kind <= upTo && slices.ContainsFunc(rule.Clauses, func(clause []sat.Lit) bool {
				return !slices.ContainsFunc(clause, func(l sat.Lit) bool { return truth[max(l, -l)] == (l > 0) })
			})
		})
		if !broken {
			return true
		}
	}
	return false
}

// everyRow lists the rows that obey the rules up to a kind.
func everyRow(f *sat.Formula, upTo sat.CauseKind) []sat.Configuration {
	rows := []sat.Configuration{{}}
	for _, d := range f.Domains {
		var longer []sat.Configuration
		for _, row := range rows {
			for v := range d.Size + d.Hidden {
				longer = append(longer, append(slices.Clone(row), int32(v)))
			}
		}
		rows = longer
	}
	return slices.DeleteFunc(rows, func(row sat.Configuration) bool { return !obeys(f, row, upTo) })
}

// combinations lists the distinct combinations of features that the sets ask for.
func combinations(p cover.Problem) [][]int {
	var all [][]int
	for _, s := range p.Sets {
		var choose func(from int, chosen []int)
		choose = func(from int, chosen []int) {
			if len(chosen) < min(s.Strength, len(s.Features)) {
				for i := from; i < len(s.Features); i++ {
					choose(i+1, append(chosen, i))
				}
			} else if len(chosen) > 0 && (s.Split == 0 || chosen[0] < s.Split && chosen[len(chosen)-1] >= s.Split) {
				var features []int
				for _, i := range chosen {
					features = append(features, s.Features[i])
				}
				slices.Sort(features)
				all = append(all, features)
			}
		}
		choose(0, nil)
	}
	slices.SortFunc(all, slices.Compare)
	return slices.CompactFunc(all, slices.Equal)
}

// heldBy is the set of the wanted tuples that the rows hold, each named by key.
func heldBy(p cover.Problem, rows []sat.Configuration) map[string]bool {
	held := map[string]bool{}
	for _, features := range combinations(p) {
		tuple := make(sat.Tuple, len(features))
		for _, row := range rows {
			visible := true
			for i, f := range features {
				tuple[i] = sat.Choice{Feature: f, Value: int(row[f])}
				visible = visible && row[f] >= 0 && int(row[f]) < p.Formula.Domains[f].Size
			}
			if visible {
				held[key(tuple)] = true
			}
		}
	}
	return held
}

func key(tuple sat.Tuple) string {
	var b []byte
	for _, c := range tuple {
		b = append(b, byte(c.Feature), byte(c.Feature>>8), byte(c.Value), byte(c.Value>>8))
	}
	return string(b)
}

// allTuples counts the wanted tuples, valid or not.
func allTuples(p cover.Problem) int {
	total := 0
	for _, features := range combinations(p) {
		n := 1
		for _, f := range features {
			n *= p.Formula.Domains[f].Size
		}
		total += n
	}
	return total
}

func agrees(row, partial sat.Configuration) bool {
	for f, v := range partial {
		if v != sat.Any && row[f] != v {
			return false
		}
	}
	return true
}

// randomProblem is small enough to enumerate, and uses every part of a Problem now and then.
func randomProblem(seed uint64) cover.Problem {
	r := rand.New(rand.NewPCG(seed, 7))
	domains := make([]sat.Domain, 1+r.IntN(6))
	hidden := r.IntN(3) == 0
	for i := range domains {
		if domains[i].Size = 1 + r.IntN(4); hidden {
			domains[i] = sat.Domain{Size: r.IntN(4), Hidden: r.IntN(3)}
			domains[i].Hidden = max(domains[i].Hidden, 1-domains[i].Size)
		} else if seed%5 == 0 {
			domains[i].Size = 2
		}
	}
	f := sat.NewFormula(domains)
	for range r.IntN(3) {
		f.NewAux()
	}
	variables := int(f.Lit(len(domains), f.Aux)) - 1
	for i := range r.IntN(4) * r.IntN(5) {
		clause := make([]sat.Lit, 1+min(r.IntN(8), 1+r.IntN(3)))
		for j := range clause {
			if clause[j] = sat.Lit(1 + r.IntN(variables)); r.IntN(3) > 0 {
				clause[j] = -clause[j]
			}
		}
		f.Add(sat.Cause{Kind: sat.CauseKind(r.IntN(4)), Text: fmt.Sprint("rule ", i)}, clause)
	}
	p := cover.Problem{Formula: f}
	if r.IntN(2) == 0 {
		p.Sets = []cover.Set{{Features: r.Perm(len(domains)), Strength: 1 + r.IntN(4)}}
		if r.IntN(2) == 0 {
			return p
		}
	}
	for range r.IntN(4) {
		s := cover.Set{Features: r.Perm(len(domains))[:1+r.IntN(len(domains))], Strength: 1 + r.IntN(4)}
		if r.IntN(3) == 0 {
			s.Split = r.IntN(len(s.Features))
		}
		p.Sets = append(p.Sets, s)
	}
	partial := func(blanks int) sat.Configuration {
		row := sat.Blank(len(domains))
		for i, d := range domains {
			if r.IntN(4) >= blanks {
				row[i] = r.Int32N(int32(d.Size + d.Hidden))
			}
		}
		return row
	}
	for range r.IntN(2) * r.IntN(8) {
		p.Covered = append(p.Covered, partial(1))
	}
	for range r.IntN(2) * r.IntN(4) {
		p.Fixed = append(p.Fixed, partial(2))
	}
	if r.IntN(4) == 0 {
		p.Weights = make([][]int, len(domains))
		for range domains[0].Size {
			p.Weights[0] = append(p.Weights[0], 1+r.IntN(9))
		}
	}
	return p
}
