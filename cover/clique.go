package cover

import (
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/twdb/twdb/sat"
)

// maxCandidates is how many tuples the search for a clique looks at.
const maxCandidates = 8192

// cliqueBound is the size of a set of tuples of which no two can share a row. It looks among the
// tuples that a good answer holds only once: were the answer as small as such a set, each of the
// set's tuples would be one of those.
func (m *model) cliqueBound(rows []sat.Configuration, random *rand.Rand, work int64) int {
	candidates := m.rareTuples(rows, random, int(min(maxCandidates, work/4000, maxEntries/int64(len(m.net.Feature)))))
	if len(candidates) == 0 {
		return 0
	}
	return newExclusions(m, candidates).largestClique(len(rows), random, work)
}

// rareTuples picks about n of the tuples that exactly one row holds, as many from each row.
func (m *model) rareTuples(rows []sat.Configuration, random *rand.Rand, n int) [][]int32 {
	quota := n / len(rows)
	if quota == 0 || m.words == 0 {
		return nil
	}
	picked, seen := make([][][]int32, len(rows)), make([]int, len(rows))
	drafts, covered := m.drafts(rows), m.drafts(m.Covered)
	var once, twice []uint64
	for column := range m.columns() {
		for _, s := range m.newTuples(m.stems(column, whole), covered).active {
			words := len(s.tail)
			once, twice = append(once[:0], make([]uint64, len(s.open))...), append(twice[:0], make([]uint64, len(s.open))...)
			for _, d := range drafts {
				for slot, w := slotOf(s.digits, d.cells), 0; slot >= 0 && w < words; w++ {
					twice[slot*words+w] |= once[slot*words+w] & d.values[w]
					once[slot*words+w] |= d.values[w]
				}
			}
			for r, d := range drafts {
				for slot, w := slotOf(s.digits, d.cells), 0; slot >= 0 && w < words; w++ {
					for rare := s.open[slot*words+w] & d.values[w] &^ twice[slot*words+w]; rare != 0; rare &= rare - 1 {
						place := seen[r]
						if seen[r]++; place < quota {
							picked[r] = append(picked[r], nil)
						} else if place = random.IntN(seen[r]); place >= quota {
							continue
						}
						picked[r][place] = m.slotIDs(append(picked[r][place][:0], int32(w<<6+bits.TrailingZeros64(rare))), s, slot)
					}
				}
			}
		}
	}
	return slices.Concat(picked...)
}

// exclusions is the graph that joins two tuples where one implies a value that the other excludes.
type exclusions struct {
	// By tuple, value IDs; and by value ID, the tuples.
	implied, excluded   [][]int32
	implying, excluding []bitset
	neighbours          []bitset // each made when it is first needed
	work                int64
}

func newExclusions(m *model, tuples [][]int32) *exclusions {
	net := m.net
	g := &exclusions{implying: make([]bitset, len(net.Feature)), excluding: make([]bitset, len(net.Feature)), neighbours: make([]bitset, len(tuples))}
	note := func(by []bitset, ids []int32, tuple int) {
		for _, id := range ids {
			if by[id] == nil {
				by[id] = make(bitset, wordsFor(len(tuples)))
			}
			by[id].add(int32(tuple))
		}
	}
	propagator := sat.NewPropagator(net, m.dead)
	for i, ids := range tuples {
		excluded, _ := propagator.Excluded(ids)
		excluded = slices.Clone(excluded)
		for _, id := range ids {
			for f, other := net.Feature[id], net.First[net.Feature[id]]; net.Component[f] == 0 && other < net.First[f+1]; other++ {
				if other != id {
					excluded = append(excluded, other)
				}
			}
		}
		g.implied, g.excluded = append(g.implied, slices.Concat(ids, propagator.Implied())), append(g.excluded, excluded)
		note(g.implying, g.implied[i], i)
		note(g.excluding, excluded, i)
	}
	return g
}

func (g *exclusions) neighboursOf(tuple int32) bitset {
	if g.neighbours[tuple] == nil {
		set := make(bitset, wordsFor(len(g.neighbours)))
		gather := func(by []bitset, ids []int32) {
			for _, id := range ids {
				for i, w := range by[id] {
					set[i] |= w
				}
				g.work += int64(len(by[id]))
			}
		}
		gather(g.implying, g.excluded[tuple])
		gather(g.excluding, g.implied[tuple])
		g.neighbours[tuple] = set
	}
	return g.neighbours[tuple]
}

// largestClique adds a tuple that excludes all the clique's, or else swaps in one that excludes all
// but one, or else forces any one in. It stops at enough.
func (g *exclusions) largestClique(enough int, random *rand.Rand, work int64) int {
	n := len(g.neighbours)
	all, nearly := make(bitset, wordsFor(n)), make(bitset, wordsFor(n))
	var clique []int32
	best, last := 0, int32(0)
	for g.work < work && best < enough {
		for i := range all {
			all[i], nearly[i] = ^uint64(0), 0
		}
		all[len(all)-1] >>= (64 - n%64) % 64
		for _, member := range clique {
			for i, w := range g.neighboursOf(member) {
				all[i], nearly[i] = all[i]&w, nearly[i]&w|all[i]&^w
			}
		}
		g.work += int64(200 + (len(clique)+4)*len(all))
		// Adding needs no new count of the misses, so all that can be added are.
		for next, ok := all.pick(random); ok; next, ok = all.pick(random) {
			clique = append(clique, next)
			for i, w := range g.neighboursOf(next) {
				all[i], nearly[i] = all[i]&w, nearly[i]&w|all[i]&^w
			}
		}
		best = max(best, len(clique))
		nearly.remove(last)
		nearly.removeAll(clique)
		next, ok := nearly.pick(random)
		if !ok || random.IntN(64) == 0 {
			next = random.Int32N(int32(n))
		}
		neighbours := g.neighboursOf(next)
		clique = append(slices.DeleteFunc(clique, func(member int32) bool {
			if !neighbours.has(member) {
				last = member
			}
			return !neighbours.has(member)
		}), next)
	}
	return best
}

// pick returns a member at random, and is false if there is none.
func (b bitset) pick(random *rand.Rand) (int32, bool) {
	if n := b.count(); n > 0 {
		skip := random.IntN(n)
		for member := range b.all() {
			if skip--; skip < 0 {
				return member, true
			}
		}
	}
	return 0, false
}
