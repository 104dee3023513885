package database

import (
	"context"
	"errors"

	"github.com/twdb/twdb/featuremodel"
	"github.com/twdb/twdb/sat"
	"github.com/twdb/twdb/schema"
)

var errPending = errors.New("not built yet")

type Observation struct {
	Rows   []sat.Configuration
	Strays []Stray
}

// Stray is a stored value that its feature does not list.
type Stray struct {
	Feature int
	Value   string
	Rows    int64
}

func (tx *Tx) Observe(ctx context.Context, tree *featuremodel.Tree) (*Observation, error) {
	return nil, errPending
}

type Violation struct {
	Constraint *featuremodel.Constraint
	Rows       int64
}

func (tx *Tx) Violations(ctx context.Context, tree *featuremodel.Tree) ([]Violation, error) {
	return nil, errPending
}

// Reset deletes the rows of tables other than their Seeds, once confirm, given the counts by table
// name, returns nil.
func (tx *Tx) Reset(ctx context.Context, s *schema.Schema, tables []*schema.Table, confirm func(rows map[string]int64) error) error {
	return errPending
}
