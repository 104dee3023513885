package featuremodel

import (
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/twdb/twdb/internal/diag"
)

// Limits on a YAML file.
const (
	maxYAMLBytes = 16 << 20
	maxYAMLDepth = 32
	maxYAMLNodes = 2_000_000 // with aliases expanded
)

type yamlKind uint8

const (
	yamlNull yamlKind = iota
	yamlScalar
	yamlList
	yamlMap
)

// yamlNode is YAML with aliases and merges resolved, and every scalar still as it was typed.
type yamlNode struct {
	word
	kind    yamlKind
	quoted  bool
	items   []*yamlNode
	entries []yamlEntry
	size    int // of all that it holds, with aliases expanded
}

type yamlEntry struct {
	key   word
	value *yamlNode
}

// yamlTree turns the library's syntax tree into yamlNodes.
type yamlTree struct {
	*faults
	file    string
	anchors map[string]*yamlNode
}

// parseYAML returns the file's one document, or nil after a fault.
func parseYAML(f *faults, file, text string) *yamlNode {
	y := &yamlTree{faults: f, file: file, anchors: map[string]*yamlNode{}}
	if !y.plainText(text) {
		return nil
	}
	tokens := lexer.Tokenize(text)
	if !y.shallow(tokens) {
		return nil
	}
	parsed, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if err != nil {
		y.syntaxFault(err)
		return nil
	}
	root := &yamlNode{word: word{pos: diag.Pos{File: file}}}
	for _, doc := range parsed.Docs {
		if doc.Body == nil || doc.Body.Type() == ast.DirectiveType {
			continue
		}
		if root.kind != yamlNull {
			y.fault(y.pos(doc.Body.GetToken()), "a features file is one YAML document").Hint("remove the --- line above")
			break
		}
		root = y.node(doc.Body)
	}
	if len(f.list) > 0 {
		return nil
	}
	return root
}

func (y *yamlTree) plainText(text string) bool {
	if len(text) > maxYAMLBytes {
		y.fault(diag.Pos{File: y.file}, "the file is larger than the limit of %d MiB", maxYAMLBytes>>20)
		return false
	}
	pos := diag.Pos{File: y.file}
	for line := range strings.Lines(text) {
		if pos.Line++; !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
			y.fault(pos, "the line is not UTF-8 text").Hint("save the file as UTF-8")
			return false
		}
	}
	return true
}

// shallow refuses deep nesting before the parser, whose work grows with the square of the depth.
func (y *yamlTree) shallow(tokens token.Tokens) bool {
	depth, dashes := 0, 0
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			depth++
		case token.SequenceEndType, token.MappingEndType:
			depth--
		case token.SequenceEntryType, token.MappingKeyType:
			if dashes++; t.Prev == nil || t.Prev.Position.Line != t.Position.Line {
				dashes = 1
			}
		}
		if depth+dashes > maxYAMLDepth {
			y.fault(y.pos(t), "the file is nested deeper than the limit of %d levels", maxYAMLDepth)
			return false
		}
	}
	return true
}

func (y *yamlTree) syntaxFault(err error) {
	pos, message := diag.Pos{File: y.file}, err.Error()
	var syntax yaml.Error
	if errors.As(err, &syntax) {
		pos, message = y.pos(syntax.GetToken()), syntax.GetMessage()
	}
	y.fault(pos, "this is not valid YAML: %s", message).
		Hint(`indent with spaces, and put a value in "double quotes" if it starts with a quote or holds ": ", " #", commas or brackets`)
}

func (y *yamlTree) pos(t *token.Token) diag.Pos {
	if t == nil || t.Position == nil {
		return diag.Pos{File: y.file}
	}
	return diag.Pos{File: y.file, Line: t.Position.Line, Column: t.Position.Column}
}

func (y *yamlTree) node(from ast.Node) *yamlNode {
	if from == nil {
		return &yamlNode{word: word{pos: diag.Pos{File: y.file}}, size: 1}
	}
	t := from.GetToken()
	n := &yamlNode{word: word{pos: y.pos(t)}, size: 1}
	switch from := from.(type) {
	case *ast.AnchorNode:
		n = y.node(from.Value)
		y.anchors[from.Name.GetToken().Value] = n
	case *ast.AliasNode:
		name := from.Value.GetToken().Value
		if target := y.anchors[name]; target != nil {
			return target
		}
		y.fault(n.pos, "no anchor &%s comes before this alias", name).Hint("if it is a text, put it in quotes")
	case *ast.TagNode:
		*n = *y.node(from.Value)
		if t.Value != "!!str" || n.kind > yamlScalar {
			y.fault(y.pos(t), "the tag %s has no meaning here", t.Value).Hint("if it is a text, put it in quotes")
		}
		n.kind, n.quoted = yamlScalar, true
	case *ast.MappingKeyNode:
		return y.node(from.Value)
	case *ast.SequenceNode:
		n.kind, n.items = yamlList, mapped(from.Values, y.node)
		for _, item := range n.items {
			y.hold(n, item)
		}
	case *ast.MappingNode:
		y.mapping(n, from.Values)
	case *ast.MappingValueNode:
		y.mapping(n, []*ast.MappingValueNode{from})
	case *ast.LiteralNode:
		n.kind, n.quoted, n.text = yamlScalar, true, from.Value.Value
		n.pos = diag.Pos{File: y.file, Line: n.pos.Line + 1}
	case *ast.NullNode:
		if t.Type == token.NullType {
			n.text = t.Value
		}
	default:
		n.kind, n.text = yamlScalar, t.Value
		n.quoted = t.Type == token.SingleQuoteType || t.Type == token.DoubleQuoteType
	}
	return n
}

// hold counts a part towards the size of the whole, and reports whether that is within the limit.
func (y *yamlTree) hold(whole, part *yamlNode) bool {
	if whole.size += part.size; whole.size <= maxYAMLNodes {
		return true
	}
	y.fault(diag.Pos{File: y.file}, "with its aliases expanded, the file has more than the limit of %d items", maxYAMLNodes)
	whole.size = maxYAMLNodes
	return false
}

// mapping reads a map's own entries, and then those that << merges in and that it does not override.
func (y *yamlTree) mapping(n *yamlNode, pairs []*ast.MappingValueNode) {
	n.kind = yamlMap
	seen := map[string]diag.Pos{}
	var merged []*yamlNode
	for i, pair := range pairs {
		key, value := y.node(pair.Key), y.node(pair.Value)
		if i == 0 && !pair.IsFlowStyle {
			n.pos = key.pos
		}
		first, twice := seen[key.text]
		switch {
		case !y.hold(n, value):
			return
		case pair.Key.IsMergeKey() && value.kind == yamlList:
			merged = append(merged, value.items...)
		case pair.Key.IsMergeKey():
			merged = append(merged, value)
		case key.kind > yamlScalar || key.text == "":
			y.fault(key.pos, "a key must be a name")
		case twice:
			y.fault(key.pos, "the key %s is given twice", key.text).Hint("it is also at line %d; put both under one", first.Line)
		default:
			seen[key.text] = key.pos
			n.entries = append(n.entries, yamlEntry{key.word, value})
		}
	}
	for _, m := range merged {
		if m.kind != yamlMap {
			y.fault(m.pos, "only a map can be merged with <<")
		}
		for _, e := range m.entries {
			if _, overridden := seen[e.key.text]; !overridden {
				seen[e.key.text], n.entries = e.key.pos, append(n.entries, e)
			}
		}
	}
}
