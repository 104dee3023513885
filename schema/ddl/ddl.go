// Package ddl reads a schema from a SQL file or a folder of migrations, in any of the dialects.
package ddl

import (
	"errors"

	"github.com/twdb/twdb/schema"
	"github.com/twdb/twdb/schema/expr"
)

// Load reads a file or a migration folder. The Portable dialect asks that it be detected.
func Load(path string, d expr.Dialect) (*schema.Schema, error) {
	return nil, errors.New("not built yet")
}

// Read reads DDL text, which errors call by name. The Portable dialect asks that it be detected.
func Read(name, text string, d expr.Dialect) (*schema.Schema, error) {
	return nil, errors.New("not built yet")
}
