package search

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/twdb/twdb/schema/expr"
)

func isJSONCall(e *expr.Expr) bool {
	return e.Op == expr.Call && (strings.Contains(e.Name, "json") || strings.HasPrefix(e.Name, "->") || strings.HasPrefix(e.Name, "#>") || strings.HasPrefix(e.Name, "?"))
}

func readsJSON(a *Condition) bool {
	found := false
	a.expr.Walk(func(n *expr.Expr) bool {
		found = found || isJSONCall(n) || n.Op == expr.Cast && n.Type.Family == expr.JSONType
		return !found
	})
	return found
}

// jsonEdits returns the document with one of the places that the atoms read removed, or set to a
// value of each JSON type or to one of the constants.
func jsonEdits(document string, size int, atoms []*Condition, constants []expr.Value) (edits []string) {
	if !json.Valid([]byte(document)) {
		document = "{}"
	}
	values := []string{
		`{}`, `[]`, `"text"`, `1`, `true`, `false`, `null`, jsonArray(size), jsonArray(size + 1), `"1"`,
		`"2024-01-15"`, `"5f0c2f3e-8a41-4c6b-9d27-3b1e7a90c4d5"`,
	}
	for _, c := range constants {
		quoted, _ := json.Marshal(c.String()) // a string always marshals
		if json.Valid([]byte(c.String())) {
			values = append(values, c.String())
		}
		values = append(values, string(quoted))
		if n, ok := expr.ParseNumber(c.String()); ok {
			values = append(values, strconv.FormatFloat(n.Float()+1, 'f', -1, 64), strconv.FormatFloat(n.Float()-1, 'f', -1, 64))
			if n.Kind == expr.Int && n.N >= 0 && n.N < 1000 {
				values = append(values, jsonArray(int(n.N)), jsonArray(int(n.N)+1))
			}
		}
	}
	paths := [][]string{nil}
	for _, a := range atoms {
		a.expr.Walk(func(n *expr.Expr) bool {
			if path := jsonPath(n); isJSONCall(n) && len(path) > 0 {
				paths = append(paths, path)
				every := document // a list after ?& or ?| is of keys, and not a path
				for _, key := range path {
					every = setJSON(every, []string{key}, `1`)
				}
				values = append(values, every)
			}
			return true
		})
	}
	for _, path := range slices.Backward(paths) {
		for _, v := range values {
			edits = append(edits, setJSON(document, path, v))
		}
		edits = append(edits, setJSON(document, path, ""))
	}
	return append(edits, values...)
}

func jsonArray(n int) string { return "[" + strings.TrimSuffix(strings.Repeat("1,", n), ",") + "]" }

// jsonPath returns the keys and indexes that a chain of JSON functions follows into a document.
func jsonPath(e *expr.Expr) []string {
	if len(e.Args) == 0 {
		return nil
	}
	path := jsonPath(e.Args[0])
	if !isJSONCall(e) {
		return path
	}
	for _, arg := range e.Args[1:] {
		for arg.Op == expr.Cast {
			arg = arg.Args[0]
		}
		switch text := arg.Value.String(); {
		case arg.Op == expr.Call:
			for _, element := range arg.Args {
				path = append(path, element.Value.String())
			}
		case arg.Op != expr.Literal, e.Name == "json_contains_path" && !strings.HasPrefix(text, "$"):
		case strings.HasPrefix(text, "$"), strings.HasPrefix(text, "{"):
			path = append(path, strings.FieldsFunc(text[1:], func(r rune) bool { return strings.ContainsRune(`.[]{},"`, r) })...)
		default:
			path = append(path, text)
		}
	}
	return path
}

// setJSON returns the document with value at path. An empty value removes what is there, and an
// object is merged into an object.
func setJSON(document string, path []string, value string) string {
	var object, merged map[string]json.RawMessage
	if json.Unmarshal([]byte(document), &object) != nil || object == nil {
		object = map[string]json.RawMessage{}
	}
	if len(path) == 0 {
		if json.Unmarshal([]byte(value), &merged) != nil || len(merged) == 0 {
			return value
		}
		maps.Copy(object, merged)
	} else if i, err := strconv.Atoi(path[0]); err == nil && i >= 0 && i < 100 {
		return "[" + strings.Repeat("1,", i) + setJSON("", path[1:], value) + "]"
	} else if inner := setJSON(string(object[path[0]]), path[1:], value); inner == "" {
		delete(object, path[0])
	} else {
		object[path[0]] = json.RawMessage(inner)
	}
	text, err := json.Marshal(object)
	if err != nil {
		return document
	}
	return string(text)
}
