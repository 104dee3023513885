// Package fake proposes realistic values for the columns that coverage leaves free.
package fake

import (
	"github.com/twdb/twdb/featuremodel"
	"github.com/twdb/twdb/schema"
	"github.com/twdb/twdb/schema/expr"
)

// Table proposes the rows of one table.
type Table struct{}

// New prepares the proposals for t.
func New(t *schema.Table, d expr.Dialect, fill map[*schema.Column]*featuremodel.Fill, seed uint64, start map[*schema.Column]int64) (*Table, error) {
	return &Table{}, nil
}

// Row writes the proposals for row n to dst.
func (t *Table) Row(dst schema.Row, n int64) {}
