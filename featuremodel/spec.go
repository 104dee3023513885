package featuremodel

import (
	"strings"
	"unicode/utf8"

	"github.com/twdb/twdb/internal/diag"
	"github.com/twdb/twdb/schema/expr"
)

// spec is a model as its file states it: names are not yet looked up, and values are still text.
// Every reader makes one, and binding turns it into the Model.
type spec struct {
	file     string
	faults   faults // in parts that the reader left out
	strength int    // 0 where the file gives none
	features []featureSpec
	// constraints have an unbound Expr, or Clauses whose literals index features and their values.
	constraints []*Constraint
	groups      []groupSpec
	require     []requireSpec
	notes       []string

	roles      []roleSpec
	references []referenceSpec
	joins      []word
	fills      []fillSpec
	rows       []rowsSpec
	infer      bool
	local      bool // scope: local
	// strict makes it a fault for a constraint to compare a feature with a text that it never holds.
	strict bool
}

// word is a piece of a file's text, with its place.
type word struct {
	text string
	pos  diag.Pos
}

// from returns the word's end, from a byte offset on.
func (w word) from(offset int) word {
	if w.pos.Column > 0 && !strings.Contains(w.text[:offset], "\n") {
		w.pos.Column += utf8.RuneCountInString(w.text[:offset])
	}
	w.text = w.text[offset:]
	return w
}

// featureSpec declares one feature.
type featureSpec struct {
	kind  FeatureKind // a count is declared as a ColumnFeature named count(child)
	table word        // a table or a role; empty without a schema, and for scenarios and relations
	name  word        // with no table, also table.column, or a table whose columns are all auto
	auto  bool        // the schema supplies the values
	// values are a column's values, a scenario's conditions or a relation's distances.
	values []valueSpec
	holds  valueSpec // of a relation, in whereForm
	// typ is the type of a feature without a schema. Where it is nil, the values decide: integers,
	// decimals, booleans, dates or else text.
	typ *expr.Type
}

func (f *featureSpec) fullName() string {
	if f.table.text == "" {
		return f.name.text
	}
	return f.table.text + "." + f.name.text
}

// valueForm is the way in which a value is written.
type valueForm uint8

const (
	literalForm valueForm = iota // text
	nullForm
	notForm   // none of except
	rangeForm // from min to max, of which one may be nil
	whereForm // where, with text as its label
)

// valueSpec declares one value of a feature.
type valueSpec struct {
	word
	form     valueForm
	quoted   bool // without a schema, a quoted literal is text whatever it looks like
	min, max *word
	except   []valueSpec
	where    *expr.Expr
	label    string // of a scenario's condition
	weight   int
	aliases  []string
	negative bool
}

// groupSpec asks for its own strength among some features, named as Feature.Name has them.
type groupSpec struct {
	pos      diag.Pos
	features []word
	strength int // 0 for the model's
}

// requireSpec is a record that must appear.
type requireSpec struct {
	pos  diag.Pos
	pins []pinSpec
}

// pinSpec gives a feature, or any other column, its value in a required record.
type pinSpec struct {
	name  word
	value valueSpec
}

// roleSpec names the row that a foreign key, written table.column, points at.
type roleSpec struct{ name, key word }

// referenceSpec declares a foreign key that the schema lacks.
type referenceSpec struct{ from, to word }

// fillSpec is a Fill whose column and values are not yet bound.
type fillSpec struct {
	column word
	fill   Fill
	values []valueSpec
	spread bool // a spread over parents is given, even if the uniform one
}

// rowsSpec asks for a table's final number of rows; with no table, for every table's.
type rowsSpec struct {
	table word
	count int64
}
