package search

import (
	"slices"
	"sync/atomic"

	"github.com/twdb/twdb/schema/expr"
)

// memo remembers evaluations until a cell that they read changes. Each layer of the search asks
// anew what is broken, and evaluation is most of what a repair costs.
type memo struct {
	// clock counts changes; entries from before start are stale.
	clock, start uint64
	changed      []uint64 // by cell, like Solver.status
	entries      [256]struct {
		condition *Condition
		at        uint64
		holds     bool
	}
}

var places atomic.Uint32

// nextPlace spreads conditions over the memo. Which ones share a place affects only speed.
func nextPlace() uint8 { return uint8(places.Add(1)) }

func (s *Solver) forget() {
	s.memo.clock++
	s.memo.start, s.memo.changed = s.memo.clock, resize(s.memo.changed, len(s.status))
}

func (s *Solver) write(x Cell, v expr.Value) {
	if cell := &s.rows[x.Row][x.Column]; *cell != v {
		*cell = v
		if i := s.first[x.Row] + x.Column; i < len(s.memo.changed) {
			s.memo.clock++
			s.memo.changed[i] = s.memo.clock
		}
	}
}

func (s *Solver) holds(c *Condition) bool {
	m := &s.memo
	entry := &m.entries[c.place]
	if entry.condition == c && entry.at >= m.start &&
		!slices.ContainsFunc(c.cells, func(x Cell) bool { return m.changed[s.first[x.Row]+x.Column] > entry.at }) {
		return entry.holds
	}
	var holds bool
	untold := s.caution.untold
	if c.expr == nil {
		holds = c.joins(s.holds)
	} else {
		holds = c.holds(s.rows, s.care)
	}
	if untold == s.caution.untold { // or else the count, and so the search, would depend on places
		entry.condition, entry.at, entry.holds = c, m.clock, holds
	}
	return holds
}
