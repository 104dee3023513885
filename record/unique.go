package record

import (
	"bytes"
	"slices"

	"github.com/twdb/twdb/schema"
	"github.com/twdb/twdb/schema/expr"
)

// uniqueKey judges a unique key or exclusion constraint as its engine does.
type uniqueKey struct {
	*schema.Key
	dialect expr.Dialect
	// columns are those that decide a row's place in the key: the ones that its parts and its
	// condition read, and the inputs of generated ones.
	columns []int
	rows    map[string][]*row
}

func newUniqueKey(t *schema.Table, key *schema.Key, dialect expr.Dialect) *uniqueKey {
	columns := key.Columns()
	include := func(e *expr.Expr) {
		if e == nil {
			return
		}
		for _, ref := range e.Refs() {
			if !slices.Contains(columns, ref.Index) {
				columns = append(columns, ref.Index)
			}
		}
	}
	include(key.Where)
	for i := 0; i < len(columns); i++ {
		include(t.Columns[columns[i]].Generated)
	}
	return &uniqueKey{Key: key, dialect: dialect, columns: columns, rows: map[string][]*row{}}
}

func (k *uniqueKey) eval(e *expr.Expr, values schema.Row) expr.Value {
	env := expr.Env{Dialect: k.dialect, Rows: [][]expr.Value{values}}
	v, err := env.Eval(e)
	if err != nil {
		return expr.Value{Kind: expr.Unknown}
	}
	return v
}

// identity returns what two rows must share to collide, apart from overlapping parts. It is not
// ok where the key does not apply to the row.
func (k *uniqueKey) identity(values schema.Row) (id string, ok bool) {
	if k.Where != nil {
		if v := k.eval(k.Where, values); v.Kind != expr.Unknown && !v.IsTrue() {
			return "", false
		}
	}
	var key []byte
	for _, part := range k.Parts {
		v := k.eval(part.Expr, values)
		switch {
		case v.IsNull() && !k.NullsNotDistinct, v.Kind == expr.Default:
			return "", false
		case part.Overlaps:
		case v.Kind == expr.Unknown:
			// The most that can be said of a part that twdb cannot compute is that equal inputs collide.
			for _, i := range k.columns {
				key = appendIdentity(key, values[i], expr.Collation{IgnoreCase: true}, 0)
			}
		default:
			key = appendIdentity(key, v, part.Collation, part.Prefix)
		}
	}
	return string(key), true
}

// appendIdentity appends bytes that are the same for values that an engine holds to be equal.
func appendIdentity(key []byte, v expr.Value, collation expr.Collation, prefix int) []byte {
	switch v.Kind {
	case expr.Null:
		key = append(key, 1)
	case expr.Bool:
		key = expr.IntValue(v.N).AppendText(key)
	case expr.Text:
		if runes := []rune(v.S); prefix > 0 && len(runes) > prefix {
			v.S = string(runes[:prefix])
		}
		key = append(key, collation.Fold(v.S)...)
	case expr.Bytes:
		if prefix > 0 && len(v.S) > prefix {
			v.S = v.S[:prefix]
		}
		key = append(key, v.S...)
	case expr.Decimal:
		digits := v.AppendText(nil)
		if bytes.ContainsRune(digits, '.') {
			digits = bytes.TrimSuffix(bytes.TrimRight(digits, "0"), []byte("."))
		}
		key = append(key, digits...)
	default:
		key = v.AppendText(key)
	}
	return append(key, 0)
}

func (k *uniqueKey) insert(r *row) {
	if id, ok := k.identity(r.values); ok {
		k.rows[id] = append(k.rows[id], r)
	}
}

func (k *uniqueKey) remove(r *row) {
	if id, ok := k.identity(r.values); ok {
		dropLast(k.rows, id)
	}
}

// holder returns the row in memory that a row of these values would collide with, or nil.
func (k *uniqueKey) holder(values schema.Row) *row {
	id, ok := k.identity(values)
	if !ok {
		return nil
	}
	for _, other := range k.rows[id] {
		if k.overlaps(values, other.values) {
			return other
		}
	}
	return nil
}

func (k *uniqueKey) overlaps(a, b schema.Row) bool {
	for _, part := range k.Parts {
		if !part.Overlaps {
			continue
		}
		v := k.eval(k.agrees(part, b), a)
		if v.Kind == expr.Unknown {
			v = expr.BoolValue(k.eval(part.Expr, a) == k.eval(part.Expr, b))
		}
		if !v.IsTrue() {
			return false
		}
	}
	return true
}

// agrees is the condition that a row agrees with other on one part.
func (k *uniqueKey) agrees(part schema.KeyPart, other schema.Row) *expr.Expr {
	value := k.eval(part.Expr, other)
	switch {
	case part.Overlaps:
		return &expr.Expr{Op: expr.Call, Name: "&&", Args: []*expr.Expr{part.Expr, expr.Lit(value)}}
	case value.IsNull():
		return expr.New(expr.IsNull, part.Expr)
	}
	return expr.New(expr.Eq, part.Expr, expr.Lit(value))
}

// avoids is the condition that a row does not collide with other.
func (k *uniqueKey) avoids(other schema.Row) *expr.Expr {
	var all []*expr.Expr
	if k.Where != nil {
		all = append(all, k.Where)
	}
	for _, part := range k.Parts {
		all = append(all, k.agrees(part, other))
	}
	return expr.New(expr.Not, expr.New(expr.IsTrue, expr.New(expr.And, all...)))
}

func (k *uniqueKey) reads(columns []*schema.Column) bool {
	return slices.ContainsFunc(columns, func(c *schema.Column) bool { return slices.Contains(k.columns, c.Index) })
}

// collision returns the first key on which r collides with another row, and that row.
func (b *Builder) collision(r *row) (*uniqueKey, *row) {
	for _, key := range r.table.keys {
		if other := key.holder(r.values); other != nil {
			return key, other
		}
	}
	if !r.table.sampled {
		return nil, nil
	}
	for _, key := range r.table.keys {
		id, ok := key.identity(r.values)
		if !ok {
			continue
		}
		var matches []schema.Match
		for _, i := range key.Columns() {
			if r.values[i].Kind != expr.Unknown {
				matches = append(matches, schema.Match{Column: r.table.Columns[i], Value: r.values[i]})
			}
		}
		for _, other := range b.fetch(r.table, matches) {
			if theirs, ok := key.identity(other.values); ok && theirs == id {
				return key, other
			}
		}
	}
	return nil, nil
}
