package mysql

import (
	"cmp"
	"slices"
	"strings"

	"github.com/twdb/twdb/schema/internal/build"
	"github.com/twdb/twdb/schema/internal/script"
)

// This file keeps a script that names databases inside the one target.

var systemDatabases = []string{"mysql", "sys", "information_schema", "performance_schema"}

func (r *reader) resolve(parts script.Tokens) build.Name {
	if len(parts) == 1 {
		return build.Name{Name: parts[0].Value()}
	}
	return r.qualified(parts.At(len(parts)-2).Value(), parts.At(len(parts)-1).Value())
}

func (r *reader) qualified(database, name string) build.Name {
	if strings.EqualFold(database, r.own) {
		database = ""
	}
	return build.Name{Namespace: database, Name: name}
}

// outside reports whether a statement acts on the server or on another database.
func (r *reader) outside(tokens script.Tokens, head script.Head) bool {
	switch {
	case build.Outside(head) || head.Object == "schema" || tokens.Starts("rename", "user") || tokens.Has("into", "outfile") ||
		tokens.Has("into", "dumpfile") || head.Object == "function" && tokens.HasAny("soname"):
		return true
	case head.Verb == "set":
		return tokens.HasAny("global", "persist", "persist_only", "sql_log_bin") || tokens.At(1).Is("password", "role", "default")
	case build.Inert(head):
		return false
	}
	foreign := func(parts script.Tokens) bool {
		database := r.current
		if len(parts) > 1 {
			database = parts[len(parts)-2].Value()
		}
		if r.own == "" && head.Verb == "create" && (head.Object == "table" || !slices.Contains(systemDatabases, strings.ToLower(database))) {
			r.own = database
		}
		return database != "" && !strings.EqualFold(database, cmp.Or(r.own, "\x00"))
	}
	return slices.ContainsFunc(written(tokens, head), foreign)
}

// written returns the names of what a statement creates or changes, or has a body that does.
func written(tokens script.Tokens, head script.Head) []script.Tokens {
	var names []script.Tokens
	add := func(at script.Tokens) {
		if name, _ := at.Name(); len(name) > 0 {
			names = append(names, name)
		}
	}
	switch {
	case head.Object == "index" || head.Object == "trigger" && head.Verb == "create":
		add(tokens.From(tokens.Find("on") + 1))
	case head.Verb == "rename":
		for _, pair := range head.Rest.From(1).Split(",") {
			add(pair)
			add(pair.From(pair.Find("to") + 1))
		}
	case head.Verb == "call" || head.Object != "":
		add(head.Rest)
	}
	if rename := tokens.Find("rename"); head.Verb == "alter" && rename > 0 {
		add(tokens.From(rename + 1).Skip("to").Skip("as"))
	}
	if head.Object == "table" {
		return names
	}
	effects := tokens.Effects()
	others := slices.Concat(effects.Inserts, effects.Changes)
	if head.Object != "" { // in a body, a bare name is in the same database as the body is
		others = slices.DeleteFunc(others, func(name script.Tokens) bool { return len(name) == 1 })
	}
	return append(names, others...)
}

// retarget returns the edits that take the script's own database, and DEFINER, out of a statement.
func (r *reader) retarget(tokens script.Tokens, head script.Head) []script.Edit {
	var edits []script.Edit
	if i := head.Modifiers.Find("definer", "="); i >= 0 {
		definer := head.Modifiers[i:]
		if end := definer.Find("sql", "security"); end > 0 {
			definer = definer[:end]
		}
		edits = append(edits, definer.Replace(""))
	}
	if r.own == "" {
		return edits
	}
	for i, t := range tokens {
		if t.IsName() && tokens.At(i+1).Is(".") && !tokens.At(i-1).Is(".") && strings.EqualFold(t.Value(), r.own) && r.qualifies(tokens, i) {
			edits = append(edits, tokens[i:i+2].Replace(""))
		}
	}
	return edits
}

// qualifies tells database.table from table.column, since a table may be named after its database.
func (r *reader) qualifies(tokens script.Tokens, i int) bool {
	next := build.Name{Name: tokens.At(i + 2).Value()}
	namesake := r.Find(build.Name{Name: r.own})
	return namesake == nil || tokens.At(i+3).Is(".") || namesake.Column(next.Name) == nil && next.Name != "*" ||
		tokens.At(i-1).Is("table", "exists", "into", "from", "join", "references", "view", "trigger")
}
