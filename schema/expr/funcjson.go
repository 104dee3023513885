package expr

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
)

var (
	jsonType = &Type{Family: JSONType, Name: "jsonb"}

	errNotJSON = errors.New("malformed JSON")
)

func jsonFunctions() map[string]function {
	kind, size := strict(1, 2, jsonKind), strict(1, 2, jsonLength)
	step, stepText := strict(2, many, extractJSON(false)).returning(jsonType), strict(2, many, extractJSON(true))
	return map[string]function{
		"json_valid": isJSON(objectStart + arrayStart + scalarStarts), "is json": isJSON(objectStart + arrayStart + scalarStarts),
		"is json object": isJSON(objectStart), "is json array": isJSON(arrayStart), "is json scalar": isJSON(scalarStarts),
		"json":      strict(1, 1, func(c *call) Value { return TextValue(c.document(0).compact()) }),
		"json_type": kind, "json_typeof": kind, "jsonb_typeof": kind,
		"json_length": size, "json_array_length": size, "jsonb_array_length": size,
		"->": step, "#>": step, "json_extract_path": step, "jsonb_extract_path": step,
		"->>": stepText, "#>>": stepText, "json_extract_path_text": stepText, "jsonb_extract_path_text": stepText,
		"json_extract": strict(2, 2, func(c *call) Value { return extractJSON(c.Dialect != MySQL)(c) }).returning(jsonType),
		"json_value":   strict(2, 2, jsonScalar),
		"json_unquote": strict(1, 1, func(c *call) Value { return TextValue(jsonText(c.text(0))) }),
		"?":            strict(2, 2, hasKey), "jsonb_exists": strict(2, 2, hasKey),
		"?|": strict(2, 2, hasKeys(true)), "?&": strict(2, 2, hasKeys(false)),
		"json_contains_path": strict(3, many, hasPaths),
	}
}

// The characters that each kind of JSON value starts with.
const objectStart, arrayStart, scalarStarts = "{", "[", `"-0123456789tfn`

func isJSON(starts string) function {
	return strict(1, 1, func(c *call) Value {
		text := strings.TrimSpace(c.text(0))
		return BoolValue(json.Valid([]byte(text)) && strings.Contains(starts, text[:1]))
	})
}

// document is well-formed JSON with no space around it, or empty where a path leads nowhere.
type document string

func (j document) first() byte {
	if j == "" {
		return 0
	}
	return j[0]
}

// members returns an object's members, or nil.
func (j document) members() map[string]json.RawMessage {
	var members map[string]json.RawMessage
	if j.first() == '{' {
		_ = json.Unmarshal([]byte(j), &members) // it is well formed
	}
	return members
}

// elements returns an array's elements, or nil.
func (j document) elements() []json.RawMessage {
	var elements []json.RawMessage
	if j.first() == '[' {
		_ = json.Unmarshal([]byte(j), &elements) // it is well formed
	}
	return elements
}

// element returns an array's element; a negative index counts from the end.
func (j document) element(index int) document {
	elements := j.elements()
	if index < 0 {
		index += len(elements)
	}
	if index < 0 || index >= len(elements) {
		return ""
	}
	return document(elements[index])
}

func (j document) compact() string {
	var out bytes.Buffer
	_ = json.Compact(&out, []byte(j)) // it is well formed
	return out.String()
}

// normalJSON returns text as jsonb prints it, with keys sorted by length and then by bytes.
func normalJSON(text string) string {
	j := document(strings.TrimSpace(text))
	if !json.Valid([]byte(j)) {
		return text
	}
	var parts []string
	switch j.first() {
	case '{':
		members := j.members()
		for _, key := range slices.SortedFunc(maps.Keys(members), func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) }) {
			parts = append(parts, strconv.Quote(key)+": "+normalJSON(string(members[key])))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case '[':
		for _, element := range j.elements() {
			parts = append(parts, normalJSON(string(element)))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return string(j)
}

// jsonText returns the contents of a JSON string, and other text as it is.
func jsonText(text string) string {
	var contents string
	if strings.HasPrefix(text, `"`) && json.Unmarshal([]byte(text), &contents) == nil {
		return contents
	}
	return text
}

// contains is jsonb's @>.
func (j document) contains(part document) bool {
	switch {
	case j.first() == '{' && part.first() == '{':
		members := j.members()
		for key, wanted := range part.members() {
			if held := document(members[key]); held == "" || (held.first() == '[') != (wanted[0] == '[') || !held.contains(document(wanted)) {
				return false
			}
		}
		return true
	case j.first() == '[' && part.first() == '[':
		elements := j.elements()
		for _, wanted := range part.elements() {
			if !slices.ContainsFunc(elements, func(held json.RawMessage) bool {
				return (held[0] == '[') == (wanted[0] == '[') && document(held).contains(document(wanted))
			}) {
				return false
			}
		}
		return true
	case j.first() == '[' && part.first() != '{':
		return j.contains("[" + part + "]")
	}
	x, isNumber := ParseNumber(string(j))
	y, _ := ParseNumber(string(part))
	return isNumber && sameValue(x, y) || j.first() == part.first() && jsonText(string(j)) == jsonText(string(part))
}

func (c *call) document(i int) document {
	text := strings.TrimSpace(c.text(i))
	if !json.Valid([]byte(text)) {
		c.check(Value{}, errNotJSON)
		return ""
	}
	return document(text)
}

// located returns the part of the first argument that the others lead to.
func (c *call) located() document {
	j := c.document(0)
	for i := 1; c.has(i); i++ {
		switch v := c.args[i]; {
		case v.Kind == Int:
			j = j.element(c.integer(i))
		case c.Dialect != Postgres && strings.HasPrefix(v.S, "$"):
			j = c.follow(j, v.S)
		case c.expr.Name[0] == '-':
			j = document(j.members()[v.S])
		case c.expr.Name[0] == '#':
			for _, key := range c.array(i) {
				j = j.child(key.S)
			}
		default:
			j = j.child(v.S)
		}
	}
	return j
}

// child takes one step of a PostgreSQL path: a key, or in an array an index.
func (j document) child(key string) document {
	if index, err := strconv.Atoi(key); err == nil && j.first() == '[' {
		return j.element(index)
	}
	return document(j.members()[key])
}

// follow walks a path such as $.a."b c"[0]. Wildcards make the call Unknown.
func (c *call) follow(j document, path string) document {
	in := scanner{rest: path}
	for in.expect('$'); in.rest != "" && !in.bad; {
		if in.take('[') {
			// Only MySQL reads a scalar as an array of one.
			if index := int(in.number(1, 9, 1e9)); index > 0 || c.Dialect != MySQL || j.first() == '[' {
				j = j.element(index)
			}
			in.expect(']')
			continue
		}
		in.expect('.')
		var key string
		if in.take('"') {
			key = in.while(func(b byte) bool { return b != '"' && b != '\\' })
			in.expect('"')
		} else {
			key = in.while(func(b byte) bool { return b != '.' && b != '[' && b != '*' })
		}
		j = document(j.members()[key])
	}
	c.unsure = c.unsure || in.bad
	return j
}

// extractJSON returns a part of a document: as JSON, or unwrapped to a SQL value.
func extractJSON(unwrap bool) func(*call) Value {
	return func(c *call) Value {
		if t := c.expr.Args[0].staticType(); t != nil && t.Family > JSONType {
			return unknown // hstore has these operators too
		}
		j := c.located()
		switch {
		case j == "", unwrap && j == "null" && c.Dialect != MySQL:
			return Value{}
		case unwrap && j.first() == '"':
			return TextValue(jsonText(string(j)))
		case c.Dialect == MySQL || c.Dialect == Postgres:
			return TextValue(normalJSON(string(j)))
		case !unwrap:
		case j == "true", j == "false":
			return IntValue(BoolValue(j == "true").N)
		case j.first() != '{' && j.first() != '[':
			return sqliteNumber(TextValue(string(j)))
		}
		return TextValue(j.compact())
	}
}

func jsonScalar(c *call) Value {
	switch j := c.located(); j.first() {
	case 0, '{', '[':
		return Value{}
	case 't', 'f', 'n':
		return unknown // MySQL and MariaDB differ
	default:
		return TextValue(jsonText(string(j)))
	}
}

func jsonKind(c *call) Value {
	j := c.located()
	var name string
	switch first := j.first(); {
	case j == "":
		return Value{}
	case first == '{':
		name = "object"
	case first == '[':
		name = "array"
	case first == 'n', c.Dialect == SQLite && (first == 't' || first == 'f'):
		name = string(j)
	case first == 't', first == 'f':
		name = "boolean"
	case first == '"':
		name = [...]string{Portable: "text", SQLite: "text", MySQL: "string", Postgres: "string"}[c.Dialect]
	case strings.ContainsAny(string(j), ".eE"):
		name = [...]string{Portable: "real", SQLite: "real", MySQL: "double", Postgres: "number"}[c.Dialect]
	default:
		name = [...]string{Portable: "integer", SQLite: "integer", MySQL: "integer", Postgres: "number"}[c.Dialect]
	}
	if c.Dialect == MySQL {
		name = strings.ToUpper(name)
	}
	return TextValue(name)
}

func jsonLength(c *call) Value {
	switch j := c.located(); {
	case j == "":
		return Value{}
	case j.first() == '[':
		return intResult(len(j.elements()))
	case c.Dialect == Postgres:
		return c.raise("the JSON value is not an array")
	case c.Dialect != MySQL:
		return IntValue(0)
	case j.first() == '{':
		return intResult(len(j.members()))
	}
	return IntValue(1)
}

// hasKey reports whether key is a member of an object, a string in an array, or the string itself.
func (j document) hasKey(key string) bool {
	if j.first() == '{' {
		return j.members()[key] != nil
	}
	quoted, _ := json.Marshal(key) // any string can be written
	return j.contains(document(quoted))
}

func hasKey(c *call) Value {
	c.unsure = familyOf(c.expr.Args[0]) > JSONType
	return BoolValue(c.document(0).hasKey(c.text(1)))
}

// hasKeys tests for any of an array of keys, or for all.
func hasKeys(anyOne bool) func(*call) Value {
	return func(c *call) Value {
		c.unsure = familyOf(c.expr.Args[0]) > JSONType
		j := c.document(0)
		return BoolValue(anyOne == slices.ContainsFunc(c.array(1), func(key Value) bool { return j.hasKey(key.S) == anyOne }))
	}
}

func hasPaths(c *call) Value {
	j, anyOne := c.document(0), strings.EqualFold(c.text(1), "one")
	return BoolValue(anyOne == slices.ContainsFunc(c.args[2:], func(path Value) bool { return (c.follow(j, path.S) != "") == anyOne }))
}
