// Package sat encodes a feature model to CNF and answers for it: validity, completion and unsat
// cores. It is the only importer of gini.
package sat

// Any stands for "no value chosen" in a Configuration.
const Any = -1

// Configuration has the index of a value for each feature, or Any.
type Configuration []int32

// Choice is one value of one feature.
type Choice struct {
	Feature, Value int
}

// Tuple is one value each of some features, in order of feature.
type Tuple []Choice

// Domain is a feature's values: Size that tuples are made of, then Hidden more that are in no tuple.
type Domain struct {
	Size, Hidden int
}

// Lit is a variable, counted from 1, or negated its negation.
type Lit int32

// Formula is the constraints on a list of features. It is plain data, so it can be sent to workers.
//
// The variables are each feature's values in turn, hidden ones included, and then Aux more. That
// each feature has exactly one value goes without saying.
type Formula struct {
	Domains []Domain
	Aux     int
	Rules   []Rule
}

// Rule is the clauses that one cause gives rise to. Cores are sets of rules.
type Rule struct {
	Cause   Cause
	Clauses [][]Lit
}

// Cause says why a rule holds, in words for users.
type Cause struct {
	Kind CauseKind
	Text string
	// Where is "file:line", or empty.
	Where string
}

// CauseKind decides how a tuple that a rule forbids is counted.
type CauseKind uint8

// The kinds of cause.
const (
	Definition CauseKind = iota // defines auxiliary variables or the tree's shape; in no core
	Constraint                  // the tuple is invalid
	Undecided                   // a bounded search found no record
	Blocked                     // a key, an existing row or a trigger keeps it out of this database
)
