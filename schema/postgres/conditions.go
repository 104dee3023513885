package postgres

import (
	"cmp"
	"slices"

	"github.com/twdb/twdb/schema/internal/build"
	"github.com/twdb/twdb/schema/internal/script"
)

// truth is what twdb knows of a condition. AND is min, and OR is max.
type truth int8

const (
	no truth = iota - 1
	maybe
	yes
)

func known(b bool) truth {
	if b {
		return yes
	}
	return no
}

// holds judges the condition of an IF. It knows the questions that migrations ask: whether a table,
// column, type or row exists.
func (r *reader) holds(tokens script.Tokens) truth {
	if tokens.TooDeep() {
		return maybe
	}
	if terms := tokens.Split("or"); len(terms) > 1 {
		result := no
		for _, term := range terms {
			result = max(result, r.holds(term))
		}
		return result
	}
	if terms := tokens.Split("and"); len(terms) > 1 {
		result := yes
		for _, term := range terms {
			result = min(result, r.holds(term))
		}
		return result
	}
	switch tokens = tokens.Skip("select"); {
	case tokens.Starts("not"):
		return -r.holds(tokens[1:])
	case tokens.Starts("(") && tokens.After(0) == len(tokens):
		return r.holds(tokens.Inside(0))
	case tokens.Starts("exists") && tokens.After(1) == len(tokens):
		return r.exists(tokens.Inside(1))
	case tokens.Starts("to_regclass", "(") && tokens.At(2).Kind == script.String && tokens.From(4).Starts("is"):
		return known(r.isRelation(r.search(dotted(tokens[2].Value()), r.isRelation)) == tokens.Has("not", "null"))
	}
	return maybe
}

// catalogueColumns says what each column of the system's views names.
var catalogueColumns = map[string]string{
	"table_schema": "namespace", "schemaname": "namespace", "table_name": "relation", "tablename": "relation",
	"relname": "relation", "indexname": "relation", "column_name": "column", "typname": "type",
	"conname": "constraint", "constraint_name": "constraint",
}

// exists judges whether a query has rows.
func (r *reader) exists(query script.Tokens) truth {
	from, where := query.Find("from"), query.Find("where")
	if from < 0 || query.HasAny("union") || build.Summarises(query) {
		return maybe
	}
	source, _ := query.From(from + 1).Name()
	if t := r.Find(r.resolve(source)); t != nil {
		return min(maybe, known(!t.Empty()))
	}
	if query.HasAny("or", "join") {
		return maybe
	}
	named, atMost := map[string]string{}, yes
	for _, term := range query.From(where + 1).Split("and") {
		column, rest := term.Name()
		if kind := catalogueColumns[last(identifiers(column))]; kind != "" && len(rest) == 2 && rest[0].Is("=") && rest[1].Kind == script.String {
			named[kind] = rest[1].Value()
		} else {
			atMost = maybe
		}
	}
	return min(atMost, r.hasObject(named))
}

func (r *reader) hasObject(named map[string]string) truth {
	parts := []string{cmp.Or(named["relation"], named["type"])}
	if named["namespace"] != "" {
		parts = slices.Insert(parts, 0, named["namespace"])
	}
	name := r.search(parts, func(n build.Name) bool { return r.isRelation(n) || r.types[n] != nil })
	if elsewhere, ok := r.byBareName[name.Name]; ok && len(parts) == 1 && elsewhere != name {
		return maybe
	}
	switch t := r.Find(name); {
	case named["relation"] == "" && named["type"] == "":
		return maybe
	case t == nil && (named["column"] != "" || named["constraint"] != "") && r.isRelation(name):
		return maybe
	case t == nil:
		return known(r.isRelation(name) || r.types[name] != nil)
	case named["column"] != "":
		return known(t.Column(named["column"]) != nil)
	case named["constraint"] != "":
		return known(t.Has(named["constraint"]))
	}
	return yes
}
