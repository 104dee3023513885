package database

import (
	"context"
	"errors"

	"github.com/twdb/twdb/featuremodel"
	"github.com/twdb/twdb/record"
	"github.com/twdb/twdb/sat"
	"github.com/twdb/twdb/schema"
	"github.com/twdb/twdb/schema/expr"
	"github.com/twdb/twdb/sqlgen"
)

var errPending = errors.New("not built yet")

// Rejection is a row that the engine would not take: added[Added].Rows[Row].
type Rejection struct {
	Table      *schema.Table
	Added, Row int
	Kind       Cause
	Message    string
}

func (tx *Tx) Load(ctx context.Context, added []record.Added, mode sqlgen.Mode) ([]Rejection, error) {
	return nil, errPending
}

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

func (tx *Tx) AdvanceSequences(ctx context.Context, tables []*schema.Table) error { return errPending }

func (tx *Tx) Count(ctx context.Context, table *schema.Table) (int64, error) { return 0, errPending }
func (tx *Tx) Rows(ctx context.Context, table *schema.Table, matches []schema.Match, limit int) ([]schema.Row, error) {
	return nil, errPending
}
func (tx *Tx) Max(ctx context.Context, table *schema.Table, column *schema.Column) (expr.Value, error) {
	return expr.Value{}, errPending
}
