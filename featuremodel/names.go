package featuremodel

import (
	"slices"
	"strings"

	"github.com/twdb/twdb/schema"
)

// entity is something that stands for one row of a record: a table or a role. Until an expression
// is placed in a tree, its columns have an entity's id as their node.
type entity struct {
	id    int
	name  string
	table *schema.Table
	// role is the link from the row that points at a role; nil for a table.
	role *link
}

// link is a foreign key between two entities.
type link struct {
	child, parent *entity
	key           *schema.ForeignKey
}

func (l link) across(e *entity) *entity {
	if e == l.child {
		return l.parent
	}
	return l.child
}

// String names the link as joins and roles do.
func (l link) String() string { return l.child.name + "." + keyName(l.key) }

type entityColumn struct {
	entity *entity
	column *schema.Column
}

type entityKey struct {
	entity *entity
	key    *schema.ForeignKey
}

// names are the entities that a file can refer to.
type names struct {
	entities []*entity
	tables   map[*schema.Table]*entity
	roles    map[string]*entity // by name in lower case; nil for a role whose declaration is faulty
	roleAt   map[entityKey]*entity
	joins    map[entityKey]bool
	// featured are the entities that have a feature on a column or a count.
	featured map[*entity]bool
	// columnOwners are the tables by the lower-case names of their columns, once that is needed.
	columnOwners map[string][]*entity
}

func (n *names) newEntity(name string, table *schema.Table) *entity {
	e := &entity{id: len(n.entities), name: name, table: table}
	n.entities = append(n.entities, e)
	return e
}

func (b *binder) declareTables() {
	b.tables = make(map[*schema.Table]*entity, len(b.opts.Schema.Tables))
	for _, t := range b.opts.Schema.Tables {
		b.tables[t] = b.newEntity(t.FullName(), t)
	}
}

// lookupEntity returns the table or role of that name, or nil.
func (b *binder) lookupEntity(name string) *entity {
	if role, ok := b.roles[strings.ToLower(name)]; ok {
		return role
	}
	return b.tables[b.opts.Schema.Table(name)]
}

// entity is lookupEntity with a fault for an unknown name.
func (b *binder) entity(name word) *entity {
	e := b.lookupEntity(name.text)
	if _, faultyRole := b.roles[strings.ToLower(name.text)]; e == nil && !faultyRole {
		known := func() []string { return mapped(b.entities, func(e *entity) string { return e.name }) }
		b.unknown(name, known, "the schema has no table %s", name.text)
	}
	if e != nil && e.table.Bookkeeping {
		b.fault(name.pos, "%s belongs to a migration tool, and twdb never fills it", e.name)
		return nil
	}
	return e
}

// table returns the table of that name, where a role will not do.
func (b *binder) table(name word) *schema.Table {
	e := b.entity(name)
	if e == nil {
		return nil
	}
	if e.role != nil {
		b.fault(name.pos, "%s is a role, and a table is needed here", e.name).Hint("write %s", e.table.FullName())
		return nil
	}
	return e.table
}

func (b *binder) column(e *entity, name word) *schema.Column {
	c := e.table.Column(name.text)
	if c == nil {
		b.unknown(name, func() []string { return columnNames(e.table.Columns) }, "%s has no column %s", e.name, name.text)
	}
	return c
}

func columnNames(columns []*schema.Column) []string {
	return mapped(columns, func(c *schema.Column) string { return c.Name })
}

// split cuts table.column in two. Either half may hold dots, so it cuts after the longest known table.
func (b *binder) split(name word) (table, rest word, ok bool) {
	const mostDots = 4
	at := strings.LastIndexByte(name.text, '.')
	if at < 0 {
		b.fault(name.pos, "%s must be written as table.column", name.text)
		return word{}, word{}, false
	}
	for i, tries := at, 0; i > 0 && tries < mostDots; i, tries = strings.LastIndexByte(name.text[:i], '.'), tries+1 {
		if b.lookupEntity(name.text[:i]) != nil {
			at = i
			break
		}
	}
	return word{name.text[:at], name.pos}, name.from(at + 1), true
}

// entityColumn looks up table.column.
func (b *binder) entityColumn(name word) (*entity, *schema.Column) {
	table, column, ok := b.split(name)
	if !ok {
		return nil, nil
	}
	e := b.entity(table)
	if e == nil {
		return nil, nil
	}
	return e, b.column(e, column)
}

// entityKey looks up a foreign key written as table.column.
func (b *binder) entityKey(name word) (entityKey, bool) {
	table, column, ok := b.split(name)
	if !ok {
		return entityKey{}, false
	}
	e := b.entity(table)
	if e == nil {
		return entityKey{}, false
	}
	key := b.foreignKey(e, column)
	return entityKey{e, key}, key != nil
}

// foreignKey looks up one of an entity's foreign keys by a column or by its own name.
func (b *binder) foreignKey(e *entity, name word) *schema.ForeignKey {
	keys := keysNamed(e.table, name.text)
	switch {
	case len(keys) == 1:
		return keys[0]
	case len(keys) > 1:
		b.fault(name.pos, "%s.%s is in several foreign keys", e.name, name.text).
			Hint("name one of them: %s", brief(mapped(keys, keyName)))
	case b.column(e, name) != nil:
		b.fault(name.pos, "%s.%s is not a foreign key", e.name, name.text).
			Hint("if it refers to a table, say so: references: {%s.%s: TABLE.COLUMN}", e.table.FullName(), name.text)
	}
	return nil
}

// declareRoles declares each role after the role that it starts from, whatever their order in the file.
func (b *binder) declareRoles() {
	b.roles, b.roleAt = map[string]*entity{}, map[entityKey]*entity{}
	waiting := map[string]roleSpec{}
	for _, r := range b.spec.roles {
		name := strings.ToLower(r.name.text)
		if _, twice := waiting[name]; twice || b.opts.Schema.Table(name) != nil {
			b.fault(r.name.pos, "the name %s is taken by a table or another role", r.name.text).Hint("give the role another name")
			continue
		}
		waiting[name] = r
	}
	var declare func(name string)
	declare = func(name string) {
		r, ok := waiting[name]
		if !ok {
			return
		}
		delete(waiting, name)
		from, _, _ := strings.Cut(r.key.text, ".")
		declare(strings.ToLower(from))
		b.roles[name] = b.declareRole(r)
	}
	for _, r := range b.spec.roles {
		declare(strings.ToLower(r.name.text))
	}
}

func (b *binder) declareRole(r roleSpec) *entity {
	at, ok := b.entityKey(r.key)
	if !ok {
		return nil
	}
	if other := b.roleAt[at]; other != nil {
		b.fault(r.key.pos, "%s already has the role %s", r.key.text, other.name)
		return nil
	}
	role := b.newEntity(r.name.text, at.key.Parent)
	role.role = &link{child: at.entity, parent: role, key: at.key}
	b.roleAt[at] = role
	return role
}

func (b *binder) declareJoins() {
	b.joins = map[entityKey]bool{}
	for _, name := range b.spec.joins {
		if at, ok := b.entityKey(name); ok {
			b.joins[at] = true
		}
	}
}

// declareReferences adds the file's foreign keys to the schema. Each side is table.column, or
// several of them with commas between.
func (b *binder) declareReferences() {
	for _, r := range b.spec.references {
		child, columns := b.columnList(r.from)
		parent, targets := b.columnList(r.to)
		if child == nil || parent == nil {
			continue
		}
		key := &schema.ForeignKey{Pos: r.from.pos, Child: child, Parent: parent, Columns: columns, References: targets, Undeclared: true}
		switch {
		case len(columns) != len(targets):
			b.fault(r.to.pos, "%s and %s differ in their number of columns", r.from.text, r.to.text)
		case !holdsKey(parent, targets):
			b.fault(r.to.pos, "%s is not unique, so it does not name one row", r.to.text).Hint("refer to a primary or unique key")
		case !slices.EqualFunc(columns, targets, func(c, t *schema.Column) bool { return alike(typeKind(c.Type), typeKind(t.Type)) }):
			b.fault(r.to.pos, "%s and %s hold different kinds of value", r.from.text, r.to.text)
		case !slices.ContainsFunc(child.ForeignKeys, func(k *schema.ForeignKey) bool { return sameKey(k, key) }):
			child.ForeignKeys = append(child.ForeignKeys, key)
		}
	}
}

func (b *binder) columnList(list word) (table *schema.Table, columns []*schema.Column) {
	for name := range strings.SplitSeq(list.text, ",") {
		e, c := b.entityColumn(word{strings.TrimSpace(name), list.pos})
		if c == nil {
			return nil, nil
		}
		if table != nil && e.table != table {
			b.fault(list.pos, "the columns of one side of a reference must be in one table")
			return nil, nil
		}
		table, columns = e.table, append(columns, c)
	}
	return table, columns
}
