package cover

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/twdb/twdb/sat"
)

// pairs is the open tuples of a model of strength 2, as a symmetric matrix of value IDs. It takes
// twice the memory of the tuple index, but serves features in any order.
type pairs struct {
	m    *model
	open []bitset
	left []int32 // by value ID, how many bits of open are set
	// invalid counts the pairs that were closed with no row.
	invalid int64
}

// manyConstrained is the number of constrained features from which growing by columns, which tries
// each open pair in row after row, is slower than growPairs and no smaller. Tests lower it.
var manyConstrained = 32

func (m *model) suitsPairs() bool {
	constrained := 0
	for _, component := range m.net.Component[:m.columns()] {
		if component != 0 {
			constrained++
		}
	}
	return m.strength <= 2 && constrained >= manyConstrained && m.words > 0 && 64*m.words*m.words*8 <= maxColumnBytes/2
}

func newPairs(m *model) *pairs {
	values := int(m.net.First[m.columns()])
	x := &pairs{m: m, left: make([]int32, values)}
	x.open = slices.Collect(slices.Chunk(make(bitset, values*m.words), m.words))
	for f := range int32(m.columns()) {
		partners, from, to := make(bitset, m.words), m.net.First[f], m.net.First[f]+m.size[f]
		for _, s := range m.sets[f] {
			place, _ := slices.BinarySearch(s.features, f)
			if s.strength > 1 {
				partners = partners.union(s.tails[s.sides[place]])
			} else if s.sides[place] == bothSides {
				partners.add(anchor)
			}
		}
		for id := from; id < to; id++ {
			partners.remove(id)
		}
		for id, n := from, int32(partners.count()); id < to; id++ {
			copy(x.open[id], partners)
			if x.left[id] = n; partners.has(anchor) {
				x.open[anchor].add(id)
				x.left[anchor]++
			}
		}
	}
	return x
}

// cover closes the pairs that a row holds.
func (x *pairs) cover(d *draft) {
	for id := range d.values.all() {
		if x.left[id] > 0 {
			x.left[id] -= int32(x.open[id].subtract(d.values))
		}
	}
}

// refute closes a pair that is invalid, if it is open.
func (x *pairs) refute(a, b int32) {
	if x.open[a].has(b) {
		x.open[a].remove(b)
		x.open[b].remove(a)
		x.left[a]--
		x.left[b]--
		x.invalid++
	}
}

// screen closes the pairs that propagation shows to be invalid.
func (x *pairs) screen(propagator *sat.Propagator) {
	for id := range int32(len(x.open)) {
		excluded, ok := propagator.Excluded([]int32{id})
		if !ok {
			excluded = slices.Collect(x.open[id].all())
		}
		for _, other := range excluded {
			x.refute(id, other)
		}
	}
}

// weaver makes one configuration after another for the open pairs.
type weaver struct {
	*pairs
	propagator *sat.Propagator
	oracle     *sat.Oracle
	// order is the value IDs that have open pairs, those with most first.
	order []int32

	row draft
	// spent are the values that the row has, that it cannot have, or that have been tried.
	spent bitset
	// gain is, by value ID, the open pairs that it made with the row when they were last counted.
	gain         []int32
	waiting, ids []int32
}

// growPairs covers a constrained model of strength 2 a row at a time, under propagation. A row
// starts from the values with most open pairs, which are those that few rows can hold. A pair is
// proved valid by the row that holds it, and only one that starts a row may need a solve.
func (r *run) growPairs(ctx context.Context) (*answer, error) {
	m := r.m
	w := &weaver{
		pairs: newPairs(m), propagator: sat.NewPropagator(m.net, m.dead), oracle: sat.NewOracle(m.net),
		spent: make(bitset, wordsFor(len(m.net.Feature))), gain: make([]int32, len(m.net.Feature)),
	}
	for _, d := range m.drafts(m.Covered) {
		w.cover(d)
	}
	w.screen(w.propagator)
	for _, id := range newRandom(r.Seed, constructing).Perm(len(w.open)) {
		w.order = append(w.order, int32(id))
	}
	var rows []sat.Configuration
	for values := len(w.order); ; {
		w.order = slices.DeleteFunc(w.order, func(id int32) bool { return w.left[id] == 0 })
		slices.SortFunc(w.order, func(a, b int32) int { return int(w.left[b] - w.left[a]) })
		r.report("construct", int64(values-len(w.order)), int64(values), 0)
		if len(rows) < len(m.Fixed) {
			w.begin(m.ids(m.Fixed[len(rows)])...)
		} else if !slices.ContainsFunc(w.order, func(id int32) bool { return ctx.Err() != nil || w.beginWith(id) }) {
			return &answer{rows: rows, invalid: w.invalid}, nil
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		w.fill()
		rows = append(rows, w.row.witness)
		w.cover(m.drafts(rows[len(rows)-1:])[0])
	}
}

// begin starts a row with values that a valid row can hold.
func (w *weaver) begin(ids ...int32) {
	m := w.m
	w.propagator.Reset()
	w.row = draft{cells: sat.Blank(m.net.Features()), values: make(bitset, len(w.spent)), witness: slices.Clone(m.base)}
	clear(w.spent)
	w.pin(true, append(ids, anchor)...)
}

// beginWith starts a row with an open pair of the value, and is false if none is valid.
func (w *weaver) beginWith(id int32) bool {
	if w.left[id] == 0 {
		return false
	}
	w.begin(id)
	for _, other := range w.order {
		if !w.open[id].has(other) {
			continue
		}
		if w.row.values.has(other) || !w.spent.has(other) && w.pin(true, other) {
			return true
		}
		w.refute(id, other)
	}
	return false
}

// fill lets the values that gain most choose first, since each choice shuts others out. The first
// choices matter most, so the gains are counted again after 1, 2, 4 and so on.
func (w *weaver) fill() {
	w.waiting = append(w.waiting[:0], w.order...)
	for rest, turns := w.waiting, 1; len(rest) > 0; turns *= 2 {
		rest = slices.DeleteFunc(rest, w.spent.has)
		for _, id := range rest {
			w.gain[id] = int32(w.open[id].common(w.row.values))
		}
		slices.SortFunc(rest, func(a, b int32) int { return int(cmp.Or(w.gain[b]-w.gain[a], w.left[b]-w.left[a])) })
		for taken := 0; len(rest) > 0 && taken < turns; rest = rest[1:] {
			if !w.spent.has(rest[0]) {
				w.choose(rest[0])
				taken++
			}
		}
	}
}

// choose gives a value's feature the value that gains most. If none gains, it takes this one along
// with a partner for which the row has room.
func (w *weaver) choose(id int32) {
	m := w.m
	f := m.net.Feature[id]
	first := m.net.First[f]
	gains := w.gain[first:][:m.size[f]]
	for v := range m.size[f] {
		if gains[v] = 0; w.left[first+v] > 0 && !w.spent.has(first+v) {
			gains[v] = int32(w.open[first+v].common(w.row.values))
		}
	}
	for most := slices.Max(gains); most > 0; most = slices.Max(gains) {
		v := id - first
		if gains[v] < most {
			v = int32(slices.Index(gains, most))
		}
		if w.pin(false, first+v) || w.row.cells[f] != sat.Any {
			return
		}
		gains[v] = 0
	}
	if w.spent.has(id) || w.open[id].common(w.spent) == int(w.left[id]) || !w.pin(false, id) {
		return
	}
	for other := range w.open[id].all() {
		if !w.spent.has(other) && w.pin(false, other) {
			return
		}
	}
}

// pin sets cells, and those that follow, if the row can still become valid. Unless exact, it may
// give up where it could. A lone value that fails is not tried again in this row.
func (w *weaver) pin(exact bool, ids ...int32) bool {
	net, row := w.m.net, &w.row
	if excluded, ok := w.propagator.Assume(ids...); ok {
		w.ids = append(append(w.ids[:0], ids...), w.propagator.Implied()...)
		if exact && w.oracle.Solve(row.witness, row.cells, w.ids) || !exact && w.oracle.Repair(row.witness, row.cells, w.ids, nil, math.MaxInt64) {
			for _, id := range excluded {
				w.spent.add(id)
			}
			for _, id := range w.ids {
				f, v := net.Split(id)
				row.cells[f] = v
				row.values.add(id)
				for other := net.First[f]; other < net.First[f+1]; other++ {
					w.spent.add(other)
				}
			}
			return true
		}
		w.propagator.Retract()
	}
	w.spent.add(ids[0])
	if f := net.Feature[ids[0]]; net.First[f+1]-net.First[f] == 2 {
		w.pin(false, net.First[f]+row.witness[f])
	}
	return false
}
