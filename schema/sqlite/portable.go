// Package sqlite reads SQLite's DDL, and the expressions of the features file.
package sqlite

import (
	"errors"

	"github.com/twdb/twdb/internal/diag"
	"github.com/twdb/twdb/schema/expr"
)

// ParseExpr reads one of the features file's expressions, which starts at the given place.
func ParseExpr(text string, at diag.Pos) (*expr.Expr, error) {
	return nil, errors.New("not built yet")
}
