package script

import "strings"

// Head is what the first words of a statement say that it does.
type Head struct {
	Verb   string // in lower case
	Object string // in lower case, after CREATE, ALTER and DROP: "table", "materialized view"
	// Modifiers are the tokens between the two: OR REPLACE, UNIQUE, TEMPORARY, DEFINER = ...
	Modifiers Tokens
	// Rest follows the object, and any CONCURRENTLY and IF [NOT] EXISTS.
	Rest Tokens
}

// objects lists the kinds of object, a longer name before one that it begins with.
var objects = [][]string{
	{"table"}, {"tables"}, {"index"}, {"view"}, {"trigger"}, {"function"}, {"procedure"}, {"sequence"}, {"type"}, {"domain"},
	{"schema"}, {"extension"}, {"rule"}, {"policy"}, {"aggregate"}, {"collation"}, {"operator"}, {"cast"},
	{"statistics"}, {"conversion"}, {"routine"}, {"transform"}, {"language"}, {"materialized", "view"},
	{"text", "search"}, {"event", "trigger"}, {"event"}, {"foreign", "table"}, {"foreign", "data"},
	{"access", "method"}, {"database"}, {"role"}, {"user"}, {"group"}, {"tablespace"}, {"server"}, {"system"},
	{"publication"}, {"subscription"}, {"default", "privileges"}, {"owned"}, {"instance"}, {"large", "object"},
}

// maxModifiers is ample for ALGORITHM = .. DEFINER = name@1.2.3.4 SQL SECURITY INVOKER.
const maxModifiers = 24

// Head classifies the statement that the tokens make.
func (ts Tokens) Head() Head {
	head := Head{Verb: strings.ToLower(ts.At(0).Text), Rest: ts.From(1)}
	if !ts.At(0).Is("create", "alter", "drop") {
		return head
	}
	for i := 1; i < min(len(ts), maxModifiers); i++ {
		for _, words := range objects {
			if ts[i:].Starts(words...) && !ts[i-1].Is("=", "@") {
				head.Object, head.Modifiers = strings.Join(words, " "), ts[1:i]
				if head.Object == "tables" { // MySQL's DROP TABLES
					head.Object = "table"
				}
				head.Rest = ts.From(i+len(words)).Skip("concurrently").Skip("if", "exists").Skip("if", "not", "exists")
				return head
			}
		}
	}
	return head
}

// IsProgram reports whether the object has a body of statements.
func (h Head) IsProgram() bool {
	return h.Object == "trigger" || h.Object == "function" || h.Object == "procedure" || h.Object == "event"
}

// Reshapes reports whether the statement can change which tables there are or which rows they take.
func (h Head) Reshapes() bool {
	switch h.Object {
	case "table":
		harmless := h.Rest.Has("owner", "to") || h.Rest.Has("level", "security") || h.Rest.Has("replica", "identity") ||
			h.Rest.Has("enable", "trigger") || h.Rest.Has("disable", "trigger")
		return !h.Modifiers.HasAny("temp", "temporary") && (h.Verb != "alter" || !harmless)
	case "index":
		return h.Modifiers.HasAny("unique")
	case "type", "domain":
		return !h.Rest.Has("owner", "to")
	}
	return h.Verb == "rename"
}

// Effects are the dotted names that a body of statements mentions.
type Effects struct {
	Inserts []Tokens // the tables that it inserts into
	Changes []Tokens // the tables that it updates or deletes from
	Reads   []Tokens // the names after FROM and JOIN
	Calls   []Tokens // whatever is followed by arguments
}

// Effects scans a body. It errs towards too many names, since those that mean nothing are dropped.
func (ts Tokens) Effects() Effects {
	var e Effects
	for i, t := range ts {
		if !t.IsName() || ts.At(i-1).Is(".") {
			continue
		}
		add := func(list *[]Tokens, rest Tokens) {
			if name, _ := rest.Skip("only").Name(); len(name) > 0 {
				*list = append(*list, name)
			}
		}
		switch {
		case t.Is("insert", "replace", "merge"):
			add(&e.Inserts, ts.From(i+1).skipModifiers().Skip("into"))
		case t.Is("update", "truncate") && !ts.At(i-1).Is("key", "on", "do", "for"):
			add(&e.Changes, ts.From(i+1).skipModifiers().Skip("table"))
		case ts[i:].Starts("delete", "from"):
			add(&e.Changes, ts[i+2:])
		case t.Is("from", "join"):
			add(&e.Reads, ts[i+1:])
		default:
			if name, rest := ts[i:].Name(); rest.Starts("(") || ts.At(i-1).Is("call") {
				e.Calls = append(e.Calls, name)
			}
		}
	}
	return e
}

func (ts Tokens) skipModifiers() Tokens {
	if ts.Starts("or") {
		return ts.From(2)
	}
	return ts.Skip("low_priority").Skip("high_priority").Skip("delayed").Skip("ignore")
}
