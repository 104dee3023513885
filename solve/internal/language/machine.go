package language

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
)

// machine runs the rules' programs side by side.
type machine struct {
	rules []Rule
	progs []*syntax.Prog
}

// state is where each program stands after some characters.
type state struct {
	previous rune // the context of the last character, or -1 at the start
	threads  [][]uint32
	matched  []bool
}

func (m *machine) start() state {
	return state{-1, make([][]uint32, len(m.progs)), make([]bool, len(m.progs))}
}

func (s state) key() string {
	key := []byte{byte(s.previous)}
	for i, threads := range s.threads {
		if s.matched[i] {
			key = append(key, 1)
		}
		for _, pc := range threads {
			key = binary.AppendUvarint(key, uint64(pc)+2)
		}
		key = append(key, 0)
	}
	return string(key)
}

// step returns the state after r, where -1 is the end of the string.
func (m *machine) step(from state, r rune) state {
	to := m.start()
	to.previous = context(r)
	around := syntax.EmptyOpContext(from.previous, r)
	for i, prog := range m.progs {
		if to.matched[i] = from.matched[i]; !to.matched[i] {
			to.threads[i], to.matched[i] = advance(prog, from.threads[i], around, r)
		}
	}
	return to
}

func (m *machine) accepts(s state) bool {
	return slices.EqualFunc(m.rules, m.step(s, -1).matched, func(r Rule, matched bool) bool { return r.Matches == matched })
}

// advance moves the threads, and a new one since a match may start anywhere, over r.
func advance(prog *syntax.Prog, threads []uint32, around syntax.EmptyOp, r rune) (next []uint32, matched bool) {
	stack := append(slices.Clone(threads), uint32(prog.Start))
	seen := make([]bool, len(prog.Inst))
	for len(stack) > 0 {
		pc := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; seen[pc] {
			continue
		}
		seen[pc] = true
		switch inst := &prog.Inst[pc]; inst.Op {
		case syntax.InstMatch:
			return nil, true
		case syntax.InstAlt, syntax.InstAltMatch:
			stack = append(stack, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			stack = append(stack, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^around == 0 {
				stack = append(stack, inst.Out)
			}
		default:
			if r >= 0 && consumes(inst, r) {
				next = append(next, inst.Out)
			}
		}
	}
	slices.Sort(next)
	return slices.Compact(next), false
}
