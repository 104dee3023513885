package volume

import (
	"slices"
	"sync/atomic"

	"github.com/twdb/twdb/internal/diag"
	"github.com/twdb/twdb/record/fake"
	"github.com/twdb/twdb/schema"
	"github.com/twdb/twdb/schema/expr"
)

const (
	// siftAttempts is how often the sieve tries other parents and proposals for one candidate.
	siftAttempts = 12
	// maxAttempts is the same for a row that has no other candidate to turn to.
	maxAttempts = 2000
	// keptRows is how many of a table's first rows are kept once a child has needed them whole.
	keptRows = 1 << 13
)

// worker is one goroutine's scratch space.
type worker struct {
	pen      fake.Pen
	bytes    []byte
	env      expr.Env
	proposed schema.Row
	// err is the first row that could not be made, be it one that was only fetched as a parent.
	err error

	chunk  []schema.Row
	values []expr.Value
	// recent has the last whole row that was fetched from each table.
	recent   map[*table]*row
	families map[*table]*family
	nested   int      // how many families are being made
	drafts   []*draft // that are not in use
}

func newWorker() *worker { return &worker{recent: map[*table]*row{}, families: map[*table]*family{}} }

// row is a row with the ordinals of its parents.
type row struct {
	table   *table
	ordinal int64
	values  schema.Row
	parents []int64 // by link; nil for a held row
}

func (w *worker) newRow(t *table) *row {
	return &row{table: t, values: make(schema.Row, len(t.Columns)), parents: make([]int64, len(t.links))}
}

// rows returns the span's rows, which last until the next call.
func (w *worker) rows(s span) ([]schema.Row, error) {
	t, width := s.table, len(s.table.Columns)
	size := int(s.to-s.from) * width
	w.values = slices.Grow(w.values[:0], size)[:size]
	w.chunk, w.err = w.chunk[:0], nil
	r := w.newRow(t)
	for i := s.from; i < s.to && w.err == nil; i++ {
		r.values = w.values[len(w.chunk)*width:][:width:width]
		w.make(r, i)
		w.chunk = append(w.chunk, r.values)
	}
	return w.chunk, w.err
}

// make sets r to its table's i-th row.
func (w *worker) make(r *row, i int64) {
	t := r.table
	if t.root != nil || len(t.members) > 0 {
		w.makeInFamily(r, i)
	} else if !w.makeAlone(r, t.placeOf(i), 0, maxAttempts) {
		w.fail(t, i)
	}
}

func (w *worker) fail(t *table, i int64) {
	if w.err == nil {
		total := t.held.count + i
		w.err = diag.Errorf(t.Pos, "twdb found no row %d for %s that meets its CHECKs and constraints", total+1, t.FullName()).
			Hint("give the columns that they read a list under fill:, or ask for fewer with --rows %s=%d", t.FullName(), total)
	}
}

// makeAlone makes a row that meets every rule but the totals.
func (w *worker) makeAlone(r *row, at place, first, attempts int64) bool {
	for attempt := first; attempt < first+attempts; attempt++ {
		if w.propose(r, at, attempt) && w.solve(r, at, attempt) {
			return true
		}
		if w.err != nil {
			break
		}
	}
	return false
}

// propose sets all of r, and reports whether it found the parents that it needs.
func (w *worker) propose(r *row, at place, attempt int64) bool {
	t := r.table
	for i := range t.columns {
		if c := &t.columns[i]; c.Generated != nil {
			r.values[i] = expr.Value{Kind: expr.Unknown}
		} else if c.link == nil {
			r.values[i] = t.value(&w.pen, c, at, attempt)
		}
	}
	for i, l := range t.links {
		ordinal := int64(noParent)
		switch {
		case l.implied:
			r.parents[i] = noParent
			continue
		case l.optional && attempt > 1 && l.dial == nil && fake.Mix(l.seed, attempt)&1 == 0:
		case l.lead == l:
			ordinal = l.choose(at, attempt)
		default:
			ordinal = l.follow(w, r.values, at, attempt)
		}
		r.parents[i] = ordinal
		if !w.refer(r, l, at) {
			return false
		}
	}
	return w.suits(r)
}

// refer sets the link's own columns, and reports whether the reference is valid.
func (w *worker) refer(r *row, l *link, at place) bool {
	t, null := r.table, false
	for _, i := range l.own {
		c := &t.columns[l.Columns[i].Index]
		v := w.referenceValue(t, c, at, r.parents[l.position])
		if r.values[c.Index] = v; v.Kind == expr.Unknown || v.IsNull() && c.NotNull {
			return false
		}
		null = null || v.IsNull()
	}
	if null {
		r.parents[l.position] = noParent
	}
	return null || r.parents[l.position] != noParent ||
		slices.ContainsFunc(l.Columns, func(c *schema.Column) bool { return r.values[c.Index].IsNull() })
}

// referenceValue returns a column of a foreign key. Where another of its columns is NULL, any value will do.
func (w *worker) referenceValue(t *table, c *column, at place, ordinal int64) expr.Value {
	switch {
	case ordinal != noParent:
		return w.fetch(c.link.parent, ordinal, c.link.References[c.at].Index)
	case c.NotNull:
		return t.value(&w.pen, c, at, 0)
	}
	return expr.Value{}
}

// fetch returns one value of a parent.
func (w *worker) fetch(t *table, ordinal int64, column int) expr.Value {
	if ordinal < t.held.kept {
		return t.held.value(column, ordinal)
	}
	if c := &t.columns[column]; c.steady() {
		return w.steadyValue(t, c, t.placeOf(ordinal-t.held.kept))
	}
	return w.fetchRow(t, ordinal).values[column]
}

func (w *worker) steadyValue(t *table, c *column, at place) expr.Value {
	if c.link != nil {
		return w.referenceValue(t, c, at, c.link.choose(at, 0))
	}
	return t.value(&w.pen, c, at, 0)
}

// fetchRow returns a whole parent, which must not be changed.
func (w *worker) fetchRow(t *table, ordinal int64) *row {
	if r := w.recent[t]; r != nil && r.ordinal == ordinal {
		return r
	}
	var kept *atomic.Pointer[row]
	if i := ordinal - t.held.kept; i >= 0 && i < int64(len(t.first)) {
		if kept = &t.first[i]; kept.Load() != nil {
			return kept.Load()
		}
	}
	r := w.newRow(t)
	if r.ordinal = ordinal; ordinal < t.held.kept {
		r.parents = nil
		t.held.read(r.values, ordinal)
	} else {
		w.make(r, ordinal-t.held.kept)
	}
	if w.recent[t] = r; kept != nil && w.err == nil {
		kept.Store(r)
	}
	return r
}

// parentOf returns the row that one of r's foreign keys points at, or nil.
func (w *worker) parentOf(r *row, fk *schema.ForeignKey) *row {
	l := r.table.linkOf(fk)
	var ordinal int64
	found := true
	if r.parents != nil {
		ordinal = r.parents[l.position]
	} else {
		ordinal, found = l.parent.held.byKey[fk][hashColumns(w.bytes[:0], r.values, fk.Columns)]
	}
	if !found || ordinal == noParent {
		return nil
	}
	return w.fetchRow(l.parent, ordinal)
}

func (t *table) linkOf(fk *schema.ForeignKey) *link {
	return t.links[slices.IndexFunc(t.links, func(l *link) bool { return l.ForeignKey == fk })]
}
