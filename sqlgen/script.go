package sqlgen

import (
	"context"
	"errors"
	"io"

	"github.com/twdb/twdb/record"
	"github.com/twdb/twdb/schema"
	"github.com/twdb/twdb/schema/expr"
)

// Mode is how rows are divided between INSERT and UPDATE.
type Mode uint8

// The modes. In each, an UPDATE may close a cycle of references.
const (
	Whole   Mode = iota // complete INSERTs
	Split               // INSERT holds the features and what constraints demand; UPDATE fills the rest
	Partial             // the INSERTs of Split alone
)

// Script is a SQL file that adds rows in one transaction.
type Script struct {
	Dialect expr.Dialect
	Mode    Mode
	// Notes are lines for the header, after the dialect.
	Notes []string
	// Schema is run before the transaction.
	Schema []schema.Statement
	Added  []record.Added
	// VolumeTables are the tables that Volume has rows for.
	VolumeTables []*schema.Table
	// Volume writes the further rows of one table, or of a cycle's tables, as complete statements.
	// It is called for each group of schema.Order that has any, after that group's Added rows.
	Volume func(ctx context.Context, w io.Writer, tables []*schema.Table) error
}

// Write writes the script to w.
func (s *Script) Write(ctx context.Context, w io.Writer) error { return errors.New("not built yet") }

// Save writes the script to a file, if path ends in .sql or names a file that exists, and otherwise
// to numbered files in a folder. It never writes over one of inputs.
func (s *Script) Save(ctx context.Context, path string, inputs ...string) error {
	return errors.New("not built yet")
}

// ParseMode reads a mode's name.
func ParseMode(name string) (Mode, error) { return Whole, errors.New("not built yet") }
