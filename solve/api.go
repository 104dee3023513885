package solve

import (
	"github.com/twdb/twdb/featuremodel"
	"github.com/twdb/twdb/sat"
	"github.com/twdb/twdb/schema"
	"github.com/twdb/twdb/schema/expr"
)

// Space is the records that a tree allows. It is safe for concurrent use.
type Space struct{}

// Resolve finishes a model: it chooses default distances, drops dead inferred values, and refuses
// empty values, contradictions, dead listed values and required rows that no record can be.
func Resolve(m *featuremodel.Model) error { return nil }

// NewSpace compiles a tree whose tables' CHECKs have the dialect's meaning.
func NewSpace(tree *featuremodel.Tree, d expr.Dialect) (*Space, error) { return &Space{}, nil }

// Formula returns the constraints on the tree's features. The caller may add to it.
func (s *Space) Formula() *sat.Formula { return &sat.Formula{} }

// Required returns a partial configuration for each of Tree.Require.
func (s *Space) Required() []sat.Configuration { return nil }

// Shape returns the rows that a record of the configuration has.
func (s *Space) Shape(c sat.Configuration, seed uint64) (*Draft, bool) { return nil, false }

// Solve changes the draft's proposals until they meet every rule.
func (s *Space) Solve(d *Draft, seed uint64) Verdict { return Undecided }

// Refute explains a configuration that Formula allows and Solve cannot realise.
func (s *Space) Refute(c sat.Configuration) sat.Rule { return sat.Rule{} }

// Involved marks the node's columns that a feature, CHECK or constraint reads.
func (s *Space) Involved(node int) []bool { return nil }

// Unchecked returns the table's CHECKs that twdb cannot evaluate.
func Unchecked(t *schema.Table, d expr.Dialect) []*schema.Check { return nil }
