package featuremodel

import (
	"cmp"
	"slices"
	"strings"

	"github.com/twdb/twdb/schema"
)

// foreignKeys returns a table's foreign keys without the repeats that migrations leave behind.
func foreignKeys(t *schema.Table) []*schema.ForeignKey {
	var keys []*schema.ForeignKey
	for _, key := range t.ForeignKeys {
		if !slices.ContainsFunc(keys, func(k *schema.ForeignKey) bool { return sameKey(k, key) }) {
			keys = append(keys, key)
		}
	}
	return keys
}

func sameKey(a, b *schema.ForeignKey) bool {
	return a.Parent == b.Parent && slices.Equal(a.Columns, b.Columns) && slices.Equal(a.References, b.References)
}

// keysWith returns the foreign keys that a column is part of.
func keysWith(t *schema.Table, c *schema.Column) []*schema.ForeignKey {
	var keys []*schema.ForeignKey
	for _, key := range t.ForeignKeys {
		if slices.Contains(key.Columns, c) && !slices.ContainsFunc(keys, func(k *schema.ForeignKey) bool { return sameKey(k, key) }) {
			keys = append(keys, key)
		}
	}
	return keys
}

// soleKey returns the foreign key that is made of just this column, or nil.
func soleKey(t *schema.Table, c *schema.Column) *schema.ForeignKey {
	for _, key := range t.ForeignKeys {
		if len(key.Columns) == 1 && key.Columns[0] == c {
			return key
		}
	}
	return nil
}

// keysNamed returns the foreign keys that a name can mean: the shortest of those with a column of
// that name, or else the one with that name itself.
func keysNamed(t *schema.Table, name string) []*schema.ForeignKey {
	keys := keysWith(t, t.Column(name))
	if len(keys) == 0 {
		return slices.DeleteFunc(foreignKeys(t), func(k *schema.ForeignKey) bool { return k.Name == "" || !strings.EqualFold(k.Name, name) })
	}
	shortest := slices.MinFunc(keys, func(a, b *schema.ForeignKey) int { return len(a.Columns) - len(b.Columns) })
	return slices.DeleteFunc(keys, func(k *schema.ForeignKey) bool { return len(k.Columns) > len(shortest.Columns) })
}

// keyName returns a name that keysNamed takes to mean this key.
func keyName(key *schema.ForeignKey) string {
	for _, c := range slices.Backward(key.Columns) {
		if keys := keysNamed(key.Child, c.Name); len(keys) == 1 && sameKey(keys[0], key) {
			return c.Name
		}
	}
	return cmp.Or(key.Name, key.Columns[0].Name)
}

// nullColumn returns the column whose NULL stands for the key's: a nullable one, and where there is
// a choice, one that no other key needs. It is nil for a key that cannot be NULL.
func nullColumn(key *schema.ForeignKey) *schema.Column {
	if !key.Nullable() {
		return nil
	}
	var best *schema.Column
	for _, c := range key.Columns {
		if !c.NotNull && (best == nil || len(keysWith(key.Child, c)) <= len(keysWith(key.Child, best))) {
			best = c
		}
	}
	return best
}

// holdsKey reports whether no two rows can agree on all these columns.
func holdsKey(t *schema.Table, columns []*schema.Column) bool {
	return slices.ContainsFunc(t.Keys, func(k *schema.Key) bool { return k.Plain() && keyWithin(t, k, columns) })
}

func keyWithin(t *schema.Table, k *schema.Key, columns []*schema.Column) bool {
	return !slices.ContainsFunc(k.Columns(), func(i int) bool { return !slices.Contains(columns, t.Columns[i]) })
}
