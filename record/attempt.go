package record

import (
	"cmp"
	"maps"
	"slices"

	"github.com/twdb/twdb/featuremodel"
	"github.com/twdb/twdb/record/fake"
	"github.com/twdb/twdb/schema"
	"github.com/twdb/twdb/schema/expr"
	"github.com/twdb/twdb/solve"
)

const (
	// parentTries is how many choices of parents a row tries when a key over them is taken.
	parentTries = 6
	// valueTries is how many proposals a row tries for a key, and blindTries how many of those
	// come before the solver is told which values are taken.
	valueTries, blindTries = 40, 2
	// maxAvoided bounds the taken values that the solver is told of.
	maxAvoided = 400
)

// attempt is one try at a record: share what can be shared, propose the other rows, solve, and
// then add the rows parents first.
type attempt struct {
	*goal
	b      *Builder
	space  *solve.Space
	draft  *solve.Draft
	seed   uint64
	rows   []*row // by draft row
	shared []bool
	chose  bool     // some row is shared that need not be
	below  [][]link // by draft row, the links that point at it
	owners owners
}

// link is a solve.Link seen from its parent.
type link struct {
	child int
	key   *schema.ForeignKey
}

func (b *Builder) newAttempt(g *goal, space *solve.Space, n int) *attempt {
	seed := fake.Mix(fake.Mix(b.seed, b.table(g.Tree.Nodes[0].Table).next), int64(len(b.journal)))
	// The shape stays the same over a goal's attempts, which remember rows by their place in it.
	draft, ok := space.Shape(g.Configuration, seed)
	if !ok {
		return nil
	}
	draft.Require = g.Require
	size := len(draft.Rows)
	a := &attempt{
		goal: g, b: b, space: space, draft: draft, seed: fake.Mix(seed, int64(n)), owners: maps.Clone(g.owners),
		rows: make([]*row, size), shared: make([]bool, size), below: make([][]link, size),
	}
	for i, r := range draft.Rows {
		for _, l := range r.Links {
			a.below[l.Parent] = append(a.below[l.Parent], link{child: i, key: a.key(l)})
		}
	}
	return a
}

func (a *attempt) key(l solve.Link) *schema.ForeignKey { return a.Tree.Edges[l.Edge].Key }

func (a *attempt) table(i int) *table { return a.b.table(a.Tree.Nodes[a.draft.Rows[i].Node].Table) }

func (a *attempt) run() *failure {
	a.b.drafting = append(a.b.drafting, a)
	defer func() { a.b.drafting = a.b.drafting[:len(a.b.drafting)-1] }()
	if a.depth > 0 {
		a.b.budget -= len(a.rows)
	}
	// Tables' order also follows the foreign keys that are off the tree, so owners come first.
	order := make([]int, len(a.rows))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(a.b.rank[a.table(i).Table], a.b.rank[a.table(j).Table]) })
	if f := a.share(order); f != nil {
		return f
	}
	order = a.parentsFirst(order)
	before := map[*table]int{}
	for _, i := range order {
		before[a.table(i)] = len(a.table(i).added)
		a.propose(i)
	}
	if verdict := a.solve(); verdict != solve.Valid {
		return &failure{kind: unsolved, verdict: verdict}
	}
	a.fixFeatures()
	for _, i := range order {
		mark := len(a.b.journal)
		f := a.place(i)
		if f == nil {
			continue
		}
		a.b.undo(mark)
		f.twin = f.kind == keyTaken && f.holder.position >= before[f.holder.table]
		if !f.twin || !f.holder.live() || !a.merge(i, f.holder) {
			return f
		}
	}
	for _, i := range order {
		a.show(i)
	}
	return nil
}

// parentsFirst returns the rows that are not shared, in this order except where a link goes against it.
func (a *attempt) parentsFirst(order []int) []int {
	var sorted []int
	done := slices.Clone(a.shared)
	var visit func(int)
	visit = func(i int) {
		if done[i] {
			return
		}
		done[i] = true
		for _, l := range a.draft.Rows[i].Links {
			visit(l.Parent)
		}
		sorted = append(sorted, i)
	}
	for _, i := range order {
		visit(i)
	}
	return sorted
}

func (a *attempt) solve() solve.Verdict {
	a.seed++
	return a.space.Solve(a.draft, a.seed)
}

func (a *attempt) propose(i int) {
	t, d := a.table(i), &a.draft.Rows[i]
	a.b.propose(t, d.Values)
	a.rows[i] = &row{table: t, values: d.Values, position: -1, draft: d}
	for _, fk := range t.ForeignKeys {
		_, filled := a.b.rank[fk.Parent]
		for _, column := range fk.Columns {
			if fill := a.b.model.Fill[column]; fill != nil && (fill.Template != "" || len(fill.Values) > 0) {
				d.Fixed[column.Index] = true
			} else if !filled && !column.NotNull {
				d.Values[column.Index] = expr.Value{}
			}
		}
	}
	if d.Node == 0 && !d.Extra {
		for _, pin := range a.pins {
			d.Values[pin.Column.Index], d.Fixed[pin.Column.Index] = pin.Value, true
		}
	}
}

// fixFeatures marks the columns that the configuration gives one value, so that parents are
// looked up by them.
func (a *attempt) fixFeatures() {
	first := make([]*solve.DraftRow, len(a.Tree.Nodes))
	for i := range a.draft.Rows {
		if d := &a.draft.Rows[i]; !d.Extra {
			first[d.Node] = d
		}
	}
	for f, feature := range a.Tree.Features {
		v := int(a.Configuration[f])
		if feature.Kind == featuremodel.ColumnFeature && v >= 0 && v < len(feature.Values) && feature.Values[v].Exact {
			if d := first[feature.Nodes[0]]; d != nil {
				d.Fixed[feature.Column.Index] = true
			}
		}
	}
}

// pinned reports whether a cell can no longer change: it is fixed, or a link makes it equal to
// one that is.
func (a *attempt) pinned(i int, column *schema.Column) bool { return a.pinnedBeyond(i, column, -1) }

func (a *attempt) pinnedBeyond(i int, column *schema.Column, from int) bool {
	d := &a.draft.Rows[i]
	if d.Existing || d.Fixed[column.Index] {
		return true
	}
	for _, l := range d.Links {
		fk := a.key(l)
		if at := slices.Index(fk.Columns, column); at >= 0 && l.Parent != from && a.pinnedBeyond(l.Parent, fk.References[at], i) {
			return true
		}
	}
	for _, l := range a.below[i] {
		if at := slices.Index(l.key.References, column); at >= 0 && l.child != from && a.pinnedBeyond(l.child, l.key.Columns[at], i) {
			return true
		}
	}
	return false
}

// place gives a row its parents off the tree and unique values, and adds it.
func (a *attempt) place(i int) *failure {
	r, d := a.rows[i], &a.draft.Rows[i]
	var loose []*schema.ForeignKey
	for _, fk := range r.table.ForeignKeys {
		if !slices.ContainsFunc(d.Links, func(l solve.Link) bool { return a.key(l) == fk }) {
			loose = append(loose, fk)
		}
	}
	// A wide key goes first: a parent chosen for part of it might have no row to offer for the rest.
	slices.SortStableFunc(loose, func(x, y *schema.ForeignKey) int {
		return cmp.Or(cmp.Compare(len(y.Columns), len(x.Columns)), cmp.Compare(a.b.rank[x.Parent], a.b.rank[y.Parent]))
	})
	mark, fixed, values, owned := len(a.b.journal), slices.Clone(d.Fixed), slices.Clone(d.Values), maps.Clone(a.owners)
	for try := 1; ; try++ {
		f := a.referAll(i, loose)
		if f == nil {
			f = a.makeUnique(i)
		}
		if f == nil {
			break
		}
		if try == parentTries || f.kind != keyTaken || !slices.ContainsFunc(loose, func(fk *schema.ForeignKey) bool { return f.key.reads(fk.Columns) }) {
			return f
		}
		a.b.undo(mark)
		copy(d.Fixed, fixed)
		copy(d.Values, values)
		d.Also, a.owners = nil, maps.Clone(owned)
		if verdict := a.solve(); verdict != solve.Valid {
			return f
		}
	}
	d.Existing, d.Also = true, nil
	a.b.add(r)
	a.owners.claim(a.b, r)
	return nil
}

// makeUnique changes a row's free columns until it collides on no key.
func (a *attempt) makeUnique(i int) *failure {
	r, d := a.rows[i], &a.draft.Rows[i]
	told := map[*uniqueKey]bool{}
	for try := 0; ; try++ {
		key, holder := a.b.collision(r)
		if key == nil {
			return nil
		}
		f := &failure{kind: keyTaken, at: i, key: key, holder: holder, verdict: solve.Invalid}
		free := slices.DeleteFunc(slices.Clone(key.columns), func(c int) bool {
			return r.table.Columns[c].Generated != nil || a.pinned(i, r.table.Columns[c])
		})
		if len(free) == 0 {
			return f
		}
		if try == valueTries {
			f.verdict = solve.Undecided
			return f
		}
		if try >= blindTries && !told[key] {
			told[key] = true
			d.Also = append(d.Also, a.avoidance(i, key)...)
		}
		proposal := make(schema.Row, len(r.values))
		a.b.propose(r.table, proposal)
		for _, c := range free {
			r.values[c] = proposal[c]
		}
		if f.verdict = a.solve(); f.verdict != solve.Valid {
			return f
		}
	}
}

// avoidance returns conditions that keep a row off the values of the key that it could still take.
func (a *attempt) avoidance(i int, key *uniqueKey) []*expr.Expr {
	r := a.rows[i]
	var pinned []*schema.Column
	for _, part := range key.Parts {
		if part.Expr.Op == expr.Column && !part.Overlaps && a.pinned(i, r.table.Columns[part.Expr.Ref.Index]) {
			pinned = append(pinned, r.table.Columns[part.Expr.Ref.Index])
		}
	}
	var conditions []*expr.Expr
	for _, other := range slices.Backward(r.table.known(pinned, pick(r.values, pinned))) {
		if _, ok := key.identity(other.values); ok && len(conditions) < maxAvoided {
			conditions = append(conditions, key.avoids(other.values))
		}
	}
	return conditions
}

// show marks the columns of a row that a reviewer should see in its INSERT.
func (a *attempt) show(i int) {
	shown := a.rows[i].table.shown
	for c, involved := range a.space.Involved(a.draft.Rows[i].Node) {
		shown[c] = shown[c] || involved
	}
	for _, l := range a.draft.Rows[i].Links {
		for _, column := range a.key(l).Columns {
			shown[column.Index] = true
		}
	}
}
