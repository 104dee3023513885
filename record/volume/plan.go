// Package volume adds the rows that --rows asks for beyond the covering ones.
package volume

import (
	"context"
	"errors"

	"github.com/twdb/twdb/featuremodel"
	"github.com/twdb/twdb/record"
	"github.com/twdb/twdb/schema"
)

// Input is what the volume rows must fit.
type Input struct {
	Model *featuremodel.Model
	// Existing reads the rows in the target. It is not used after Plan returns.
	Existing schema.Existing
	// Added are the covering rows, if Existing does not show them yet.
	Added   []record.Added
	Seed    uint64
	Workers int // 0 for one a core
}

// Plan settles how many rows each table gets, and refuses counts that cannot be met.
func Plan(ctx context.Context, in Input) (*Job, error) {
	if len(in.Model.Rows) > 0 {
		return nil, errors.New("not built yet")
	}
	return &Job{}, nil
}

type table struct {
	*schema.Table
	written []*schema.Column
}
type worker struct{}

func newWorker() *worker                          { return nil }
func (w *worker) rows(span) ([]schema.Row, error) { return nil, nil }
