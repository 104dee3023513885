package solve

import (
	"encoding/binary"
	"slices"

	"github.com/twdb/twdb/sat"
	"github.com/twdb/twdb/schema/expr"
)

// prober asks whether points can be realised under some of the rules. Each question starts from
// the last answer of the same shape, so that a run of similar ones is cheap.
type prober struct {
	space  *Space
	layout *layout
	seed   uint64
	drafts map[string]*Draft

	// The last point that was Valid, or failing that Undecided, with its draft.
	found    point
	children int
	draft    *Draft
}

func (s *Space) newProber(seed uint64) *prober {
	return &prober{space: s, layout: s.layout(), seed: seed, drafts: map[string]*Draft{}}
}

// try decides a closed point. Rules that depend on a block or a count that it leaves open are left
// out, so Invalid holds however those are chosen.
func (pr *prober) try(p point, rules []*rule) Verdict {
	l := pr.layout
	uncounted := func(r *rule) bool {
		return slices.ContainsFunc(r.totals, func(e int) bool {
			return l.counter[e] >= 0 && p[l.counter[e]] == sat.Any || p[l.block[l.tree.Edges[e].Child]] == sat.Any
		})
	}
	sizes := []int{1}
	asked := p
	if slices.Contains(l.totalled, true) {
		rules = slices.DeleteFunc(slices.Clone(rules), uncounted)
		stated := slices.Clone(rules)
		asked = slices.Clone(p)
		for f, value := range p[:len(l.tree.Features)] {
			if r := pr.space.chosenRule(f, value); r != nil && uncounted(r) {
				asked[f] = sat.Any
			} else if r != nil {
				stated = append(stated, r)
			}
		}
		sizes = l.familySizes(stated)
	}
	verdict := Invalid
	for _, children := range sizes {
		d := pr.draftOf(asked, children)
		pr.seed++
		found := pr.space.solve(d, rules, pr.seed, false)
		if found == Valid || found == Undecided && pr.found == nil {
			pr.found, pr.children, pr.draft = p, children, d
		}
		if verdict = verdict.Or(found); verdict == Valid {
			break
		}
	}
	return verdict
}

// maxFamily is the most children that a total is taken over where no feature counts them.
const maxFamily = 100

// familySizes returns the numbers of children to try for totals that no feature counts: a few, and
// those at and just above the constants that count() is used with.
func (l *layout) familySizes(rules []*rule) []int {
	sizes := []int{1}
	for _, r := range rules {
		if !slices.ContainsFunc(r.totals, func(e int) bool { return l.counter[e] < 0 }) {
			continue
		}
		sizes = append(sizes, 2, 3, 5, 10)
		counts := false
		r.expr.Walk(func(n *expr.Expr) bool {
			counts = counts || n.Op == expr.Aggregate && n.Name == "count"
			return true
		})
		r.expr.Walk(func(n *expr.Expr) bool {
			if v := n.Value; v.Kind == expr.Int && v.N > 0 && v.N < maxFamily {
				sizes = append(sizes, int(v.N), int(v.N)+1)
			}
			return counts
		})
	}
	slices.Sort(sizes)
	return slices.Compact(sizes)
}

func (pr *prober) draftOf(p point, children int) *Draft {
	l := pr.layout
	features := len(l.tree.Features)
	key := binary.AppendVarint(make([]byte, 0, 32), int64(children))
	for _, value := range p[features:] {
		key = append(key, byte(value))
	}
	shape := p
	for e, f := range l.counter {
		if f >= 0 && l.totalled[e] {
			key = binary.AppendVarint(key, int64(p[f]))
		} else if f >= 0 { // further children could all be like the first
			shape = slices.Clone(shape)
			shape[f] = sat.Any
		}
	}
	d := pr.drafts[string(key)]
	if d == nil {
		d = pr.space.newDraft(shape, children).leaders()
		pr.drafts[string(key)] = d
	}
	d.Configuration = sat.Configuration(p[:features])
	return d
}

// realise decides a closed point over every choice for the open blocks and counts.
func (pr *prober) realise(p point, open []int, rules []*rule) Verdict {
	for len(open) > 0 && p[open[0]] != sat.Any {
		open = open[1:]
	}
	if len(open) == 0 {
		return pr.try(p, rules)
	}
	verdict := Invalid
	for i, value := range pr.layout.preferred(open[0], p) {
		if i == 1 && verdict == Invalid { // the fault may lie in what was chosen earlier
			found, children, draft := pr.found, pr.children, pr.draft
			if pr.try(p, rules) == Invalid {
				return Invalid
			}
			pr.found, pr.children, pr.draft = found, children, draft
		}
		q := slices.Clone(p)
		if q[open[0]] = int32(value); pr.layout.close(q) {
			verdict = verdict.Or(pr.realise(q, open[1:], rules))
		}
		// Undecided ends the search among blocks, since each further one would double its cost.
		if verdict == Valid || verdict == Undecided && pr.layout.isBlock(open[0]) {
			break
		}
	}
	return verdict
}

// at returns the closed point of some choices, or nil where the tree's shape forbids them.
func (l *layout) at(choices []sat.Choice) point {
	p := l.pointOf(nil)
	for _, c := range choices {
		p[c.Feature] = int32(c.Value)
	}
	if !l.close(p) {
		return nil
	}
	return p
}

// judge is a way to decide some choices, whose Feature may also be a block, under some rules.
type judge func(choices []sat.Choice, rules []*rule) Verdict

// partly judges by try.
func (pr *prober) partly(choices []sat.Choice, rules []*rule) Verdict {
	p := pr.layout.at(choices)
	if p == nil {
		return Invalid
	}
	return pr.try(p, rules)
}

// wholly judges by realise.
func (pr *prober) wholly(choices []sat.Choice, rules []*rule) Verdict {
	p := pr.layout.at(choices)
	if p == nil {
		return Invalid
	}
	return pr.realise(p, pr.layout.undecided(p), rules)
}

// minimal returns a part of items that still fails, and from which no one item can be dropped. It
// drops halves, then quarters, and so on, which is quick where few of many matter.
func minimal[T any](items []T, fails func([]T) bool) []T {
	for size := (len(items) + 1) / 2; size > 0; size /= 2 {
		for at := 0; at < len(items); {
			if rest := slices.Concat(items[:at], items[min(at+size, len(items)):]); fails(rest) {
				items = rest
			} else {
				at += size
			}
		}
	}
	return items
}

// fewestChoices returns the choices without which the verdict would be another.
func (j judge) fewestChoices(choices []sat.Choice, rules []*rule, verdict Verdict) []sat.Choice {
	return minimal(choices, func(fewer []sat.Choice) bool { return j(fewer, rules) == verdict })
}

// fewestRules returns the rules without which the verdict would be another, constraints first.
// Where several sets would do, it keeps to the kinds of rule that users think of first.
func (j judge) fewestRules(choices []sat.Choice, rules []*rule, verdict Verdict) []*rule {
	rules = slices.Clone(rules)
	slices.SortStableFunc(rules, func(a, b *rule) int { return int(b.kind) - int(a.kind) })
	rules = minimal(rules, func(fewer []*rule) bool { return j(choices, fewer) == verdict })
	slices.SortStableFunc(rules, func(a, b *rule) int { return int(a.kind) - int(b.kind) })
	return rules
}

// Refute explains a configuration that Formula allows and Solve could not realise. It returns a
// short clause that the configuration breaks, of kind Constraint if that is proved and else Undecided.
func (s *Space) Refute(c sat.Configuration) sat.Rule {
	judge, choices, rules := judge(s.newProber(0).wholly), []sat.Choice(c.Tuple()), s.rules()
	cause := sat.Cause{Kind: sat.Undecided, Text: "the search for values gave up"}
	if verdict := judge(choices, rules); verdict != Valid {
		choices = judge.fewestChoices(choices, rules, verdict)
		cause = verdictCause(verdict, judge.fewestRules(choices, rules, verdict))
	}
	clause := make([]sat.Lit, len(choices))
	for i, choice := range choices {
		clause[i] = -s.formula().Lit(choice.Feature, choice.Value)
	}
	return sat.Rule{Cause: cause, Clauses: [][]sat.Lit{clause}}
}

func verdictCause(verdict Verdict, rules []*rule) sat.Cause {
	if verdict == Invalid {
		return causeOf(sat.Constraint, rules)
	}
	cause := causeOf(sat.Undecided, rules)
	cause.Text = "a bounded search found no values for " + cause.Text
	return cause
}
