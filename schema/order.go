package schema

import (
	"cmp"
	"slices"
)

// Order groups tables for loading: parents first, and the tables of a reference cycle together.
// A table that a trigger inserts into comes after the trigger's table where references allow.
// References to tables that are not listed are ignored.
func Order(tables []*Table) [][]*Table {
	writers := map[*Table][]*Table{}
	for _, t := range tables {
		for _, trigger := range t.Triggers {
			if !trigger.OnInsert {
				continue
			}
			for _, target := range trigger.Inserts {
				writers[target] = append(writers[target], t)
			}
		}
	}
	var groups [][]*Table
	for _, knot := range components(tables, func(t *Table) []*Table { return append(parents(t), writers[t]...) }) {
		// Where triggers and references pull opposite ways, references decide.
		groups = append(groups, components(knot, parents)...)
	}
	return groups
}

func parents(t *Table) []*Table {
	tables := make([]*Table, len(t.ForeignKeys))
	for i, fk := range t.ForeignKeys {
		tables[i] = fk.Parent
	}
	return tables
}

// components is Tarjan's algorithm, which yields each strongly connected component after all that
// it needs, in linear time. A component keeps the order of tables.
func components(tables []*Table, needs func(*Table) []*Table) [][]*Table {
	type mark struct {
		position, number, low int
		done                  bool
	}
	marks := make(map[*Table]*mark, len(tables))
	for i, t := range tables {
		marks[t] = &mark{position: i}
	}
	var (
		groups  [][]*Table
		stack   []*Table
		visited int
		visit   func(*Table)
	)
	visit = func(t *Table) {
		m, base := marks[t], len(stack)
		visited++
		m.number, m.low = visited, visited
		stack = append(stack, t)
		for _, next := range needs(t) {
			n := marks[next]
			if n != nil && n.number == 0 {
				visit(next)
			}
			if n != nil && !n.done {
				m.low = min(m.low, n.low)
			}
		}
		if m.low < m.number {
			return
		}
		group := slices.Clone(stack[base:])
		stack = stack[:base]
		for _, member := range group {
			marks[member].done = true
		}
		slices.SortFunc(group, func(a, b *Table) int { return cmp.Compare(marks[a].position, marks[b].position) })
		groups = append(groups, group)
	}
	for _, t := range tables {
		if marks[t].number == 0 {
			visit(t)
		}
	}
	return groups
}
