package sqlgen

import (
	"cmp"
	"slices"

	"github.com/twdb/twdb/schema/expr"
)

// place is where a row stands among those of its group. Rows sorted by it come after their
// parents, and fall into long runs of one table, each of which is one statement.
type place struct {
	group    int // from 1
	phase    phase
	pass     int // how often the group's tables are gone through before it
	rank     int // of its table in the group
	sequence int

	number, low int // for Tarjan's algorithm
	unit        int // from 1
}

// phase is a row's relation to the knots of its group: the cycles that no UPDATE can close.
type phase uint8

const (
	beforeKnots phase = iota
	inKnots           // in a knot, or between two
	afterKnots
)

func comparePlaces(a, b *Row) int {
	return cmp.Or(cmp.Compare(a.phase, b.phase), cmp.Compare(a.pass, b.pass), cmp.Compare(a.rank, b.rank), cmp.Compare(a.sequence, b.sequence))
}

// order cuts a group's rows into units and gives each row its place. It works on rows and not on
// tables, so a cycle of tables costs nothing unless its rows also form one.
func order(d expr.Dialect, rows []*Row) []Unit {
	units := components(rows)
	knots := make([]bool, len(units))
	sequence := 0
	for i, unit := range units {
		knots[i] = len(unit) > 1 && !untie(d, unit)
		late := knots[i]
		for _, row := range unit {
			sequence++
			row.sequence = sequence
			for _, link := range row.Links {
				parent := link.Parent
				if parent.group != row.group {
					continue
				}
				late = late || parent.phase == afterKnots
				if pass := parent.pass; !link.loose {
					if parent.rank > row.rank {
						pass++
					}
					row.pass = max(row.pass, pass)
				}
			}
		}
		if late {
			unit.enter(afterKnots)
		}
	}
	for i, unit := range slices.Backward(units) {
		if knots[i] || slices.ContainsFunc(unit, func(row *Row) bool { return row.phase == inKnots }) {
			unit.enter(inKnots)
		}
	}
	return units
}

// enter puts a unit in a phase. Rows that a knot needs, and that themselves need one, join it.
func (u Unit) enter(p phase) {
	for _, row := range u {
		row.phase = p
		if p != inKnots {
			continue
		}
		row.pass = 0
		for _, link := range row.Links {
			if link.Parent.group == row.group && link.Parent.phase == afterKnots {
				link.Parent.phase = inKnots
			}
		}
	}
}

// components is Tarjan's algorithm over the references among rows. Each unit comes after those that
// it refers to, and within one, a row comes after its parents except along the links that close cycles.
func components(rows []*Row) []Unit {
	var (
		units    []Unit
		finished []*Row
		visited  int
		visit    func(*Row)
	)
	visit = func(row *Row) {
		visited++
		row.number, row.low = visited, visited
		base := len(finished)
		for _, link := range row.Links {
			if parent := link.Parent; parent.group == row.group {
				if parent.number == 0 {
					visit(parent)
				}
				if parent.unit == 0 {
					row.low = min(row.low, parent.low)
				}
			}
		}
		if finished = append(finished, row); row.low == row.number {
			units = append(units, slices.Clone(finished[base:]))
			for _, member := range finished[base:] {
				member.unit = len(units)
			}
			finished = finished[:base]
		}
	}
	for _, row := range rows {
		if row.number == 0 {
			visit(row)
		}
	}
	return units
}

// untie sorts the rows of a cycle so that every link to a later row is one that the engine checks
// late, or that can be NULL at first. It reports false, and changes nothing, if there is no such order.
func untie(d expr.Dialect, unit Unit) bool {
	const open, done = 1, 2
	var (
		state  = make(map[*Row]int, len(unit))
		weak   = make(map[*Row][]*Link, len(unit))
		sorted Unit
		visit  func(*Row) bool
	)
	visit = func(row *Row) bool {
		if state[row] != 0 {
			return state[row] == done
		}
		state[row] = open
		for i := range row.Links {
			link := &row.Links[i]
			if link.Parent.group != row.group || link.Parent.unit != row.unit {
				continue
			}
			if _, ok := row.without(d, append(slices.Clip(weak[row]), link)); ok {
				weak[row] = append(weak[row], link)
			} else if !visit(link.Parent) {
				return false
			}
		}
		state[row] = done
		sorted = append(sorted, row)
		return true
	}
	for _, row := range unit {
		if !visit(row) {
			return false
		}
	}
	copy(unit, sorted)
	for _, row := range unit {
		links := slices.DeleteFunc(slices.Clone(weak[row]), func(link *Link) bool { return state[link.Parent] == 0 })
		cut, ok := row.without(d, links)
		if !ok { // a CHECK that wants all of the references or none
			links = weak[row]
			cut, _ = row.without(d, links)
		}
		for _, link := range links {
			link.loose = true
		}
		row.cut = cut
		delete(state, row)
	}
	return true
}
