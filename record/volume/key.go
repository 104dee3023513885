package volume

import (
	"slices"

	"github.com/twdb/twdb/record/fake"
	"github.com/twdb/twdb/schema"
	"github.com/twdb/twdb/schema/expr"
)

// key is the plan for one unique key or exclusion constraint.
type key struct {
	*schema.Key
	links   []*link
	columns []*column
	// slot is the range, or the two ends of one, that must not overlap.
	slot []*column
	// open is set where more than these can tell rows apart, so that its capacity is not known.
	open bool
	// escape takes a row out of the key by a NULL. Failing that, a row can be outside a partial key.
	escape  element
	outside *expr.Expr
	// back is a link around a cycle that can keep the rows apart by itself.
	back *link

	// last is the last of the dials that tell its rows apart.
	last *dial
	// screened is set where dials are not enough, and every row's key is remembered instead.
	screened   bool
	escapeFrom int64
}

func (k *key) escapable() bool { return k.escape != element{} || k.Where != nil }

func (k *key) hasDials() bool {
	return slices.ContainsFunc(k.links, func(l *link) bool { return l.dial != nil }) ||
		slices.ContainsFunc(k.columns, func(c *column) bool { return c.dial != nil })
}

func (t *table) prepareKeys() {
	for _, declared := range t.Keys {
		t.keys = append(t.keys, t.newKey(declared))
	}
	// A small key has the least freedom, so it chooses its dials first.
	slices.SortStableFunc(t.keys, func(a, b *key) int { return len(a.links) + len(a.columns) - len(b.links) - len(b.columns) })
}

func (t *table) newKey(declared *schema.Key) *key {
	k := &key{Key: declared}
	var direct []int
	for _, part := range k.Parts {
		e := unwrap(t.Table, part.Expr)
		if part.Overlaps && k.slot == nil {
			k.slot = t.slotOf(part)
			k.open = k.open || k.slot == nil
		} else if e.Op == expr.Column && !part.Overlaps && (!t.columns[e.Ref.Index].mayBeNull() || !k.NullsNotDistinct && e == part.Expr) {
			direct = append(direct, e.Ref.Index)
		} else {
			k.open = true
		}
	}
	for _, l := range t.links {
		if l.lead == l && !l.back && covers(direct, l.ForeignKey) {
			k.links = append(k.links, l)
		}
	}
	for _, i := range direct {
		c := &t.columns[i]
		switch {
		case c.link != nil:
			k.open = k.open || !slices.Contains(k.links, c.link)
		case c.fake.Capacity == 0 || c.Generated != nil:
			k.open = true
		case !slices.Contains(k.columns, c):
			k.columns = append(k.columns, c)
		}
	}
	for _, part := range k.Parts {
		if part.Expr.Op != expr.Column || k.NullsNotDistinct {
			continue
		}
		switch c := &t.columns[part.Expr.Ref.Index]; {
		case c.NotNull || c.Generated != nil || c.closed:
		case c.link == nil:
			k.escape = element{column: c}
		case c.link.nullable:
			k.escape = element{link: c.link}
		}
	}
	for _, l := range t.links {
		if l.canBeSingle() && covers(direct, l.ForeignKey) && (!l.nullable || k.escape.link == l) {
			k.back = l
		}
	}
	if k.escape == (element{}) && k.Where != nil {
		k.outside = expr.New(expr.Not, expr.New(expr.IsTrue, k.Where))
	}
	return k
}

// mayBeNull reports whether NULL can take the place of a dial's value, which matters where NULLs collide.
func (c *column) mayBeNull() bool { return c.link != nil && c.link.optional || c.fake.NullRate > 0 }

// unwrap strips the functions under which proposed values stay distinct.
func unwrap(t *schema.Table, e *expr.Expr) *expr.Expr {
	for {
		switch {
		case e.Op == expr.Column && t.Columns[e.Ref.Index].Generated != nil:
			e = t.Columns[e.Ref.Index].Generated
		case e.Op == expr.Collate, e.Op == expr.Cast && e.Type.Family == expr.TextType && e.Type.Length == 0,
			e.Op == expr.Call && len(e.Args) == 1 && slices.Contains([]string{"lower", "upper", "trim", "btrim", "md5"}, e.Name),
			e.Op == expr.Call && e.Name == "coalesce" && len(e.Args) == 2 && e.Args[1].Op == expr.Literal:
			e = e.Args[0]
		default:
			return e
		}
	}
}

func (t *table) slotOf(part schema.KeyPart) []*column {
	var slot []*column
	for _, ref := range part.Expr.Refs() {
		c := &t.columns[ref.Index]
		if c.link != nil || c.Generated != nil || c.fake.Fitness != fake.FitSlot {
			return nil
		}
		slot = append(slot, c)
	}
	return slot
}

// need is how many values a key must have: one for each new row, and one for each held row that
// may be in the way.
func (t *table) need(k *key) int64 {
	if slices.ContainsFunc(k.links, func(l *link) bool { return l.guarded }) {
		return t.count
	}
	return t.count + t.held.count
}
