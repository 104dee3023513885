package build

import (
	"slices"

	"github.com/twdb/twdb/schema"
	"github.com/twdb/twdb/schema/internal/script"
)

// Trigger is a trigger or rule under construction.
type Trigger struct {
	schema.Trigger
	Effects  script.Effects
	Function *Routine // that a PostgreSQL trigger executes
	Disabled bool
}

// Routine is a function or procedure of the user's.
type Routine struct {
	Effects script.Effects
	// Reshapes is set where its body changes tables or the server, not only rows.
	Reshapes bool
}

// Define records the body of a routine, and returns it. Overloads count as one.
func (b *Builder) Define(n Name, body script.Tokens) *Routine {
	r := b.Routine(n)
	if r == nil {
		r = &Routine{}
		b.routines[b.fold(n)] = r
	}
	*r = Routine{Effects: body.Effects()}
	for i, t := range body {
		if t.Is("create", "alter", "drop") && !r.Reshapes {
			head := body[i:min(i+40, len(body))].Head()
			r.Reshapes = head.Reshapes() && head.Verb != "drop" || Outside(head)
		}
	}
	return r
}

// Routine returns the routine, or nil.
func (b *Builder) Routine(n Name) *Routine { return b.routines[b.fold(n)] }

// RenameRoutine gives a routine another name.
func (b *Builder) RenameRoutine(from, to Name) {
	if r := b.Routine(from); r != nil {
		delete(b.routines, b.fold(from))
		b.routines[b.fold(to)] = r
	}
	b.Created("function", to)
}

// AddTrigger adds a trigger, in the place of any with its name.
func (t *Table) AddTrigger(trigger *Trigger) {
	t.DropTrigger(trigger.Name)
	t.Triggers = append(t.Triggers, trigger)
	t.b.triggers[t.b.fold(Name{Name: trigger.Name})] = t
}

// DropTrigger removes the trigger of that name, if there is one.
func (t *Table) DropTrigger(name string) {
	t.Triggers = slices.DeleteFunc(t.Triggers, func(trigger *Trigger) bool { return t.b.same(trigger.Name, name) })
}

// DropTrigger is for engines in which the names of triggers are unique across tables.
func (b *Builder) DropTrigger(name string) {
	if t := b.triggers[b.fold(Name{Name: name})]; t != nil {
		t.DropTrigger(name)
	}
}

// reach is what a body does, together with the routines that it calls.
type reach struct {
	inserts, changes []*Table
	calls, reshapes  bool
}

func (b *Builder) reach(effects script.Effects, function *Routine) reach {
	var r reach
	bodies, seen := []script.Effects{effects}, map[*Routine]bool{nil: true}
	follow := func(routine *Routine) {
		if !seen[routine] {
			seen[routine], r.calls, r.reshapes = true, true, r.reshapes || routine.Reshapes
			bodies = append(bodies, routine.Effects)
		}
	}
	follow(function)
	for len(bodies) > 0 {
		body := bodies[0]
		bodies = bodies[1:]
		r.inserts, r.changes = b.mentioned(r.inserts, body.Inserts), b.mentioned(r.changes, body.Changes)
		for _, name := range body.Calls {
			follow(b.Routine(b.reader.Resolve(name)))
		}
	}
	return r
}

// mentioned adds the tables that the names mean to those that are listed.
func (b *Builder) mentioned(tables []*Table, names []script.Tokens) []*Table {
	for _, parts := range names {
		n := b.reader.Resolve(parts)
		t := b.Find(n)
		if t == nil {
			t = b.formerly[b.fold(n)]
		}
		if t != nil && !slices.Contains(tables, t) {
			tables = append(tables, t)
		}
	}
	return tables
}

// Run notes that statements run which twdb does not follow row by row, and reports whether they
// change rows or call a routine of the user's.
func (b *Builder) Run(tokens script.Tokens) bool {
	r := b.reach(tokens.Effects(), nil)
	if r.reshapes {
		b.NeedsEngine(tokens.At(0).Offset, "this calls a routine that creates or alters tables")
	}
	r.blur()
	return r.calls || len(r.inserts)+len(r.changes) > 0
}

// blur marks the seeds that the body may have changed.
func (r reach) blur() {
	for _, t := range r.inserts {
		t.InsertUnknown()
	}
	for _, t := range r.changes {
		t.incomplete = t.incomplete || len(t.rows) > 0
	}
}
