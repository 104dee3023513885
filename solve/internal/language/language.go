// Package language decides which strings match some regular expressions and not others, and draws
// such strings. It builds the product of the expressions' automata over one representative of each
// class of characters that they tell apart, so "no string of that length" is a proof.
package language

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// Rule says whether a pattern, in Go's syntax, matches somewhere in the string.
type Rule struct {
	Pattern string
	Matches bool
}

// maxStates bounds the product automaton, and maxLayers the lengths that are told apart.
const (
	maxStates = 6000
	maxLayers = 4096
)

// Language is the strings that meet some rules. It is safe for concurrent use.
type Language struct {
	classes [][]rune // each with its most ordinary characters first
	classOf map[rune]int
	next    [][]int32 // by state and class; the start is state 0
	// layers[n] marks the states from which n more characters can end a string. After the last
	// they repeat, from layers[loop].
	layers [][]bool
	loop   int
}

// New returns the language of the rules, or nil where it is too intricate.
func New(rules []Rule) *Language {
	m := &machine{rules: rules}
	for _, r := range rules {
		re, err := syntax.Parse(r.Pattern, syntax.Perl)
		if err != nil {
			return nil
		}
		prog, err := syntax.Compile(re.Simplify())
		if err != nil {
			return nil
		}
		m.progs = append(m.progs, prog)
	}
	l := &Language{classOf: map[rune]int{}}
	l.partition(m.progs)
	accepts, ok := l.explore(m)
	if !ok || !l.layer(accepts) {
		return nil
	}
	return l
}

func consumes(inst *syntax.Inst, r rune) bool {
	switch inst.Op {
	case syntax.InstRune, syntax.InstRune1:
		return inst.MatchRune(r)
	case syntax.InstRuneAnyNotNL:
		return r != '\n'
	}
	return inst.Op == syntax.InstRuneAny
}

// partition groups ASCII, and the characters at the edges of the patterns' ranges, by the
// instructions that accept them.
func (l *Language) partition(progs []*syntax.Prog) {
	alphabet := []rune{'é'}
	for r := rune(1); r < utf8.RuneSelf; r++ {
		alphabet = append(alphabet, r)
	}
	var tests []*syntax.Inst
	seen := map[string]bool{}
	for _, prog := range progs {
		for i := range prog.Inst {
			inst := &prog.Inst[i]
			if key := string(rune(inst.Arg)) + string(inst.Rune); len(inst.Rune) > 0 && !seen[key] {
				seen[key], tests = true, append(tests, inst)
				for _, r := range inst.Rune[:min(len(inst.Rune), 32)] {
					alphabet = append(alphabet, r, r+1)
				}
			}
		}
	}
	slices.SortStableFunc(alphabet, func(a, b rune) int { return oddness(a) - oddness(b) })
	index := map[string]int{}
	for _, r := range alphabet {
		if _, known := l.classOf[r]; known || r == 0 || !utf8.ValidRune(r) {
			continue
		}
		signature := []byte{byte(context(r))}
		for i, inst := range tests {
			if consumes(inst, r) {
				signature = binary.AppendUvarint(signature, uint64(i))
			}
		}
		class, known := index[string(signature)]
		if !known {
			class, l.classes = len(l.classes), append(l.classes, nil)
			index[string(signature)] = class
		}
		l.classOf[r], l.classes[class] = class, append(l.classes[class], r)
	}
}

// oddness ranks characters by how much they would surprise in test data.
func oddness(r rune) int {
	switch {
	case 'a' <= r && r <= 'z':
		return 0
	case 'A' <= r && r <= 'Z', '0' <= r && r <= '9':
		return 1
	case ' ' < r && r < unicode.MaxASCII:
		return 2
	case unicode.IsPrint(r):
		return 3
	}
	return 4
}

// context returns a character that anchors and word boundaries treat as they do r.
func context(r rune) rune {
	switch {
	case syntax.IsWordChar(r):
		return 'a'
	case r == '\n':
		return r
	}
	return ' '
}

// explore builds the states that can be reached, and returns which of them end a string.
func (l *Language) explore(m *machine) (accepts []bool, ok bool) {
	states := []state{m.start()}
	index := map[string]int32{states[0].key(): 0}
	for i := 0; i < len(states); i++ {
		if len(states) > maxStates {
			return nil, false
		}
		next := make([]int32, len(l.classes))
		for c, class := range l.classes {
			to := m.step(states[i], class[0])
			key := to.key()
			id, known := index[key]
			if !known {
				id, states = int32(len(states)), append(states, to)
				index[key] = id
			}
			next[c] = id
		}
		l.next, accepts = append(l.next, next), append(accepts, m.accepts(states[i]))
	}
	return accepts, true
}

func (l *Language) layer(current []bool) bool {
	index := map[string]int{}
	for len(l.layers) < maxLayers {
		key := make([]byte, (len(current)+7)/8)
		before := make([]bool, len(current))
		for s, next := range l.next {
			if current[s] {
				key[s/8] |= 1 << (s % 8)
			}
			before[s] = slices.ContainsFunc(next, func(to int32) bool { return current[to] })
		}
		if first, known := index[string(key)]; known {
			l.loop = first
			return true
		}
		index[string(key)] = len(l.layers)
		l.layers, current = append(l.layers, current), before
	}
	return false
}

func (l *Language) ending(n int) []bool {
	if n >= len(l.layers) {
		n = l.loop + (n-l.loop)%(len(l.layers)-l.loop)
	}
	return l.layers[n]
}

// Length returns the length of a string of the language that is nearest to want among lo, lo+step,
// ... up to hi, of which want is one. It returns false where there is none.
func (l *Language) Length(want, lo, hi, step int) (int, bool) {
	for i := range 2*len(l.layers) + (want-lo)/step { // lengths repeat, so greater ones bring nothing new
		for _, n := range [...]int{want + i*step, want - i*step} {
			if lo <= n && n <= hi && l.ending(n)[0] {
				return n, true
			}
		}
	}
	return 0, false
}

// Draw returns a string of a length that Length gave. It follows like, over and over, where it
// can, and takes its other choices from random, which returns a number below its argument.
func (l *Language) Draw(length int, like string, random func(int) int) string {
	out, model := make([]rune, length), []rune(like+" ")
	var open []rune
	state := int32(0)
	for i := range out {
		ends, next := l.ending(length-i-1), l.next[state]
		if like != "" {
			near := model[i%len(model)]
			for _, r := range [...]rune{near, unicode.ToLower(near), unicode.ToUpper(near)} {
				if class, known := l.classOf[r]; known && ends[next[class]] && (r != ' ' || i < length-1) {
					out[i] = r
					break
				}
			}
		}
		if out[i] == 0 {
			open = open[:0]
			for class, to := range next { // in order of oddness
				if ends[to] && (len(open) == 0 || oddness(l.classes[class][0]) <= max(1, oddness(open[0]))) {
					open = append(open, l.ordinary(class)...)
				}
			}
			out[i] = open[random(len(open))]
		}
		state = next[l.classOf[out[i]]]
	}
	return string(out)
}

// ordinary returns the least odd characters of a class.
func (l *Language) ordinary(class int) []rune {
	runes := l.classes[class]
	if n := slices.IndexFunc(runes, func(r rune) bool { return oddness(r) > oddness(runes[0]) }); n > 0 {
		return runes[:n]
	}
	return runes
}
