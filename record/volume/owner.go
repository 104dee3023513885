package volume

import (
	"slices"

	"github.com/twdb/twdb/schema"
)

// findOwner makes an order's customer the one that its address belongs to.
func (l *link) findOwner() {
	plain := func(l *link) bool { return l.lead == l && !l.fallible && !l.back && l.twin == nil }
	if !plain(l) || l.cyclic || l.guarded || l.zipf > 0 || len(l.filters) > 0 {
		return
	}
	for _, owner := range l.child.links {
		for _, theirs := range owner.parent.links {
			if theirs.parent != l.parent || !plain(owner) || owner.cyclic || !plain(theirs) || theirs.nullable {
				continue
			}
			l.owner, l.ownerLink = owner, theirs
			for i, c := range theirs.Columns {
				owner.parent.held.columns[c.Index].needed = true
				l.parent.held.columns[theirs.References[i].Index].needed = true
			}
			return
		}
	}
}

// readHeldOwners follows ownerLink from each held row that has it.
func (l *link) readHeldOwners() {
	keys := func(t *table, columns []*schema.Column, each func(hash uint64, ordinal int64)) {
		row, scratch := make(schema.Row, len(t.Columns)), make([]byte, 0, 64)
		for ordinal := range t.held.kept {
			t.held.read(row, ordinal)
			each(hashColumns(scratch, row, columns), ordinal)
		}
	}
	ordinals := map[uint64]int64{}
	keys(l.parent, l.ownerLink.References, func(hash uint64, ordinal int64) { ordinals[hash] = ordinal })
	keys(l.owner.parent, l.ownerLink.Columns, func(hash uint64, _ int64) {
		ordinal, found := ordinals[hash]
		if !found {
			ordinal = noParent
		}
		l.heldOwners = append(l.heldOwners, ordinal)
	})
}

// chooseOwned returns the parent that the owner's parent has, if any.
func (l *link) chooseOwned(at place) int64 {
	t := l.owner.parent
	switch ordinal := l.owner.choose(at, 0); {
	case ordinal == noParent:
		return noParent
	case ordinal < t.held.kept:
		return l.heldOwners[ordinal]
	default:
		return l.ownerLink.choose(t.placeOf(ordinal-t.held.kept), 0)
	}
}

// pointsAtOwnChild recognises a customer's default address. Earlier waves have only other customers'
// addresses, so it is better NULL, where neither a rule nor the user has a say in that.
func (l *link) pointsAtOwnChild() bool {
	decided := func(c *schema.Column) bool {
		return l.child.model.Fill[c] != nil || slices.ContainsFunc(l.child.Keys, func(k *schema.Key) bool {
			return k.NullsNotDistinct && slices.Contains(k.Columns(), c.Index)
		})
	}
	return l.back && l.nullable && !l.fallible && l.parent != l.child && !slices.ContainsFunc(l.Columns, decided) &&
		slices.ContainsFunc(l.parent.links, func(theirs *link) bool { return theirs.parent == l.child && !theirs.nullable })
}
