package expr

import (
	"errors"
	"regexp"

	"github.com/cockroachdb/apd/v3"
)

var errPending = errors.New("not built yet")

// Env is what expressions are evaluated against. Several goroutines may share one.
type Env struct {
	Dialect Dialect
	// Rows holds the value of each bound column at [Node][Index].
	Rows [][]Value
	// Now is the Timestamp that clock functions read; NULL makes them Unknown.
	Now Value
	// Children returns what an Aggregate ranges over: one Rows for each child.
	Children func(aggregate *Expr) [][][]Value
}

func (env *Env) Eval(e *Expr) (Value, error)            { return Value{}, errPending }
func (e *Expr) Evaluable(Dialect) bool                  { return false }
func (e *Expr) ReadsClock() bool                        { return false }
func (e *Expr) String() string                          { return "" }
func (v Value) String() string                          { return "" }
func (v Value) AppendText(b []byte) []byte              { return b }
func (v Value) Float() float64                          { return 0 }
func (v Value) IsTrue() bool                            { return false }
func (v Value) IsFalse() bool                           { return false }
func (v Value) Big() *apd.Decimal                       { return nil }
func BigValue(*apd.Decimal) Value                       { return Value{} }
func ParseNumber(string) (Value, bool)                  { return Value{}, false }
func Compare(a, b Value) int                            { return 0 }
func Arith(Dialect, Op, Value, Value) (Value, error)    { return Value{}, errPending }
func (t *Type) Parse(text string) (Value, error)        { return Value{}, errPending }
func (t *Type) Store(Dialect, Value) (Value, error)     { return Value{}, errPending }
func (t *Type) Next(v Value, steps int64) (Value, bool) { return Value{}, false }
func (t *Type) Bounds() (lo, hi Value, ok bool)         { return }
func (c Collation) Fold(s string) string                { return s }
func Pattern(d Dialect, op Op, pattern, escape string, c Collation) (*regexp.Regexp, error) {
	return nil, errPending
}
