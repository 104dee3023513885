package cover

import (
	"iter"
	"math/bits"
)

// bitset is a set of small numbers.
type bitset []uint64

func wordsFor(n int) int { return (n + 63) / 64 }

func (b bitset) add(i int32)    { b[i>>6] |= 1 << (i & 63) }
func (b bitset) remove(i int32) { b[i>>6] &^= 1 << (i & 63) }

// has is false beyond the end of the set.
func (b bitset) has(i int32) bool { return int(i>>6) < len(b) && b[i>>6]>>(i&63)&1 != 0 }

// removeAll ignores numbers beyond the end of the set.
func (b bitset) removeAll(members []int32) {
	for _, i := range members {
		if int(i>>6) < len(b) {
			b.remove(i)
		}
	}
}

func (b bitset) count() int {
	n := 0
	for _, w := range b {
		n += bits.OnesCount64(w)
	}
	return n
}

// common counts the members that are also in other, which is no shorter.
func (b bitset) common(other bitset) (n int) {
	for i, w := range other[:len(b)] {
		n += bits.OnesCount64(b[i] & w)
	}
	return n
}

// subtract removes the members that common counts, and counts them.
func (b bitset) subtract(other bitset) (n int) {
	for i, w := range other[:len(b)] {
		n += bits.OnesCount64(b[i] & w)
		b[i] &^= w
	}
	return n
}

// countRange counts the members from one number up to, and not including, another.
func (b bitset) countRange(from, to int32) int {
	n := 0
	for from < to && int(from>>6) < len(b) {
		span := min(to-from, 64-from&63)
		n += bits.OnesCount64(b[from>>6] >> (from & 63) << (64 - span))
		from += span
	}
	return n
}

// below returns a copy of the members less than limit, with no empty words at its end.
func (b bitset) below(limit int32) bitset {
	c := make(bitset, min(len(b), wordsFor(int(limit))))
	if copy(c, b); int(limit>>6) < len(c) {
		c[limit>>6] &= 1<<(limit&63) - 1
	}
	for len(c) > 0 && c[len(c)-1] == 0 {
		c = c[:len(c)-1]
	}
	return c
}

// union returns a new set.
func (b bitset) union(other bitset) bitset {
	c := make(bitset, max(len(b), len(other)))
	copy(c, b)
	for i, w := range other {
		c[i] |= w
	}
	return c
}

// all yields the members in order, and skips those that the caller removes on the way.
func (b bitset) all() iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for i := range b {
			for w := b[i]; w != 0; w &= (w - 1) & b[i] {
				if !yield(int32(i<<6 + bits.TrailingZeros64(w))) {
					return
				}
			}
		}
	}
}
