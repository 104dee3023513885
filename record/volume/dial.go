package volume

import (
	"slices"
	"sort"
	"strings"

	"github.com/twdb/twdb/record/fake"
	"github.com/twdb/twdb/record/internal/unique"
	"github.com/twdb/twdb/schema"
	"github.com/twdb/twdb/schema/expr"
)

// dial is one digit of a candidate's number, as on an odometer: it chooses a link's parent or a
// column's value. Candidates below stride × size differ on it or on a dial before it.
type dial struct {
	element
	before       *dial
	stride, size int64
	offset       int64
	// scatter, unless 0, seeds a turn that depends on the dials before, so that neighbours do not
	// share a value.
	scatter uint64
	// fresh is set where no held row has any of its values.
	fresh bool
	// byRow counts rows and not candidates, which leaves no gaps in an id.
	byRow bool
}

func (d *dial) read(at place) int64 {
	if d.byRow {
		return d.offset + at.row
	}
	k := at.candidate
	if d.stride > 1 {
		if k /= d.stride; d.scatter != 0 {
			k += fake.Below(fake.Mix(d.scatter, at.candidate%d.stride), d.size)
		}
	}
	if k >= d.size {
		k %= d.size
	}
	return d.offset + k
}

// capacity returns how many candidates the dials up to d tell apart. No dials make room for one.
func (d *dial) capacity() int64 {
	if d == nil {
		return 1
	}
	return times(d.stride, d.size)
}

func times(a, b int64) int64 {
	if b > 0 && a > fake.Unlimited/b {
		return fake.Unlimited
	}
	return a * b
}

// element is a link or a column that can be a dial.
type element struct {
	link   *link
	column *column
}

func (e element) dial() *dial {
	if e.link != nil {
		return e.link.dial
	}
	return e.column.dial
}

// layOut chooses the dials.
func (t *table) layOut() {
	if t.root != nil {
		t.addDial(nil, element{link: t.root}, false)
	}
	for i := range t.columns {
		if c := &t.columns[i]; c.fake.Counts && t.countable(c) && c.fake.Capacity >= t.count+t.held.count {
			t.addDial(nil, element{column: c}, false)
		}
	}
	for _, k := range t.keys {
		k.last, k.screened, k.escapeFrom = nil, false, never
		t.layOutKey(k)
	}
}

func (t *table) countable(c *column) bool {
	return c.link == nil && c.Generated == nil && (!c.ruled || !t.distrust)
}

func (t *table) layOutKey(k *key) {
	var all, free []element
	for _, l := range k.links {
		if l.zipf == 0 || len(k.links)+len(k.columns) == 1 {
			all = append(all, element{link: l})
		}
	}
	for _, c := range k.columns {
		if t.countable(c) {
			all = append(all, element{column: c})
		}
	}
	complete := !k.open && len(all) == len(k.links)+len(k.columns)
	for _, e := range all {
		if e.dial() == nil {
			free = append(free, e)
		} else if e.dial().within(all) && e.dial().capacity() > k.last.capacity() {
			k.last = e.dial()
		}
	}
	need := t.need(k)
	if k.last != nil && k.last.capacity() >= need && (len(free) == 0 || k.last.capacity()/4 >= need) {
		return
	}
	if k.slot != nil && k.slot[0].dial == nil && t.countable(k.slot[0]) {
		t.addSlot(k, free)
		return
	}
	capacity := k.last.capacity()
	for _, e := range free {
		capacity = times(capacity, t.size(e))
	}
	roomy := slices.ContainsFunc(free, func(e element) bool { return t.size(e) >= need })
	if capacity < need && (!k.escapable() || !complete || k.slot != nil) || t.tangled && !roomy {
		if k.last = nil; k.back != nil {
			k.back.single = true
			return
		}
		k.screened = true
		for _, c := range k.columns {
			c.wide = true
		}
		return
	}
	t.addDials(k, free, need)
	if capacity < need {
		t.escape(k, capacity)
	}
}

func (d *dial) within(elements []element) bool {
	return d == nil || slices.Contains(elements, d.element) && d.before.within(elements)
}

// addDials takes one roomy column if there is one. A number counts within its parent, as the lines
// of an order do. Without a roomy column, every element is a dial.
func (t *table) addDials(k *key, free []element, need int64) {
	var roomy *column
	merit := func(c *column) int {
		if c.ruled {
			return c.fake.Fitness - 100
		}
		return c.fake.Fitness
	}
	for _, e := range free {
		if c := e.column; c != nil && c.fake.Capacity/2 >= need && (roomy == nil || merit(c) >= merit(roomy)) {
			roomy = c
		}
	}
	if roomy != nil {
		if f := roomy.Type.Family; f == expr.IntType || f == expr.DateType {
			t.addParents(k, free)
		} else {
			k.last = nil
		}
		k.last = t.addDial(k.last, element{column: roomy}, false)
		return
	}
	for _, e := range free {
		counts := e == free[len(free)-1] && e.column != nil && e.column.Type.Family == expr.IntType
		k.last = t.addDial(k.last, e, !counts)
	}
}

// addParents gives the key's rows out to the parents of one link in turn.
func (t *table) addParents(k *key, free []element) {
	i := slices.IndexFunc(free, func(e element) bool {
		return e.link != nil && !e.link.fallible && !e.link.cyclic && t.size(e) > 0
	})
	if k.last == nil && i >= 0 {
		k.last = t.addDial(nil, free[i], false)
	}
}

func (t *table) size(e element) int64 {
	if l := e.link; l != nil && l.cyclic {
		return l.choices(l.parent.count)
	} else if l != nil {
		return l.choices(l.parent.made)
	}
	return e.column.fake.Capacity
}

func (t *table) addDial(before *dial, e element, scatter bool) *dial {
	d := &dial{element: e, before: before, stride: max(1, before.capacity()), size: t.size(e)}
	if l := e.link; l != nil {
		l.dial, d.fresh = d, l.guarded
		if scatter {
			d.scatter = l.seed | 1
		}
		return d
	}
	c := e.column
	c.dial = d
	if scatter {
		d.scatter = fake.Seed(^t.rowSeed, c.Name) | 1
	}
	if before != nil {
		return d
	}
	// Its values go on from the held rows', which makes an email fit the name in the same row.
	d.offset = t.number(0) % d.size
	if c.Type.Family == expr.IntType {
		t.continueCounter(d)
	}
	return d
}

// continueCounter starts an integer after the greatest that is held, if there is room.
func (t *table) continueCounter(d *dial) {
	var pen fake.Pen
	c := d.column
	first, greatest := c.fake.Nth(&pen, 0).N, t.held.greatest(c.Index)
	if t.held.count == 0 {
		greatest = first - 1
	}
	if c.fake.Counts {
		greatest = max(greatest, t.mirrored)
	}
	offset := max(0, greatest+1-first)
	room := t.count // a ruled column needs more, as rows that break a rule leave gaps
	if c.ruled {
		room *= 4
	}
	if d.offset = t.shift % d.size; greatest >= fake.Unlimited || offset+room > d.size || c.listed ||
		c.fake.Nth(&pen, offset+room-1) != expr.IntValue(first+offset+room-1) {
		return
	}
	d.offset, d.fresh, d.byRow = offset, true, !c.ruled
	if c.ruled {
		d.size = int64(min(uint64(d.size-offset), c.Type.Max-uint64(greatest)))
	} else {
		d.size = fake.Unlimited
	}
}

// escape takes the candidates from the given one on out of the key.
func (t *table) escape(k *key, from int64) {
	k.escapeFrom = from
	if l := k.escape.link; l != nil {
		l.nullFrom = min(l.nullFrom, from)
	} else if c := k.escape.column; c != nil {
		c.nullFrom = min(c.nullFrom, from)
	}
}

// addSlot gives each parent's rows one range after another, starting after the held ones end.
func (t *table) addSlot(k *key, free []element) {
	t.addParents(k, free)
	var latest expr.Value
	for row := range t.held.count {
		end := k.slot[len(k.slot)-1]
		if _, hi := bounds(end.Type, t.held.value(end.Index, row)); known(hi) && (latest.IsNull() || expr.Compare(hi, latest) > 0) {
			latest = hi
		}
	}
	var pen fake.Pen
	start := k.slot[0]
	offset := int64(sort.Search(int(start.fake.Capacity), func(i int) bool {
		lo, _ := bounds(start.Type, start.fake.Nth(&pen, int64(i)))
		return latest.IsNull() || expr.Compare(lo, latest) > 0
	}))
	d := &dial{element: element{column: start}, before: k.last, stride: k.last.capacity(), size: max(1, start.fake.Capacity-offset), offset: offset}
	for _, c := range k.slot {
		c.dial = d
	}
	k.last = d
}

// endless reports whether a held row's range has no known end, so that no later one is clear of it.
func (k *key) endless(t *table, row schema.Row) bool {
	end := k.slot[len(k.slot)-1]
	_, hi := bounds(end.Type, row[end.Index])
	return !known(hi) && row[end.Index].S != "empty" && (k.Where == nil || !unique.Eval(t.dialect, k.Where, row).IsFalse())
}

// bounds returns the ends of a range, with NULL for an open one. Any other value is both of its ends.
func bounds(t *expr.Type, v expr.Value) (lo, hi expr.Value) {
	if t.Elem == nil {
		return v, v
	}
	for t.Elem != nil {
		t = t.Elem
	}
	ends := strings.Split(v.S, ",")
	parse := func(text string) expr.Value {
		text = strings.Trim(text, `{}[]()"`)
		if end, err := t.Parse(text); err == nil && !strings.HasSuffix(text, "infinity") {
			return end
		}
		return expr.Value{}
	}
	return parse(ends[0]), parse(ends[len(ends)-1])
}
