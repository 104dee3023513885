package cover

import (
	"fmt"
	"iter"
	"math/big"
	"strings"

	"github.com/twdb/twdb/sat"
)

// Result is a set of complete configurations that covers a problem.
type Result struct {
	// LowerBound is a number of rows that no answer can go below.
	LowerBound int
	// Valid counts the tuples that every rule allows or that a Covered row holds, Invalid the rest.
	Valid, Invalid int64
	// Interrupted is set where cancellation cut shrinking short. The answer is still complete.
	Interrupted bool

	rows, features int
	fill           func(i int, dst sat.Configuration)
}

// Len is the number of rows.
func (r *Result) Len() int { return r.rows }

// Row returns a new copy of row i. Fixed rows come first, then those that cover the most.
func (r *Result) Row(i int) sat.Configuration {
	row := make(sat.Configuration, r.features)
	r.fill(i, row)
	return row
}

// Rows yields the rows in order, all in one buffer that each step overwrites.
func (r *Result) Rows() iter.Seq[sat.Configuration] {
	return func(yield func(sat.Configuration) bool) {
		row := make(sat.Configuration, r.features)
		for i := range r.rows {
			if r.fill(i, row); !yield(row) {
				return
			}
		}
	}
}

// ContradictionError says that no configuration obeys the rules, or none completes a Fixed row.
type ContradictionError struct {
	// Fixed is the index of the row that cannot be completed, or -1 if the rules have no solution.
	Fixed int
	// Causes are a minimal set of rules that conflict.
	Causes []sat.Cause
}

func (e *ContradictionError) Error() string {
	var b strings.Builder
	if e.Fixed < 0 {
		b.WriteString("no configuration obeys the constraints")
	} else {
		fmt.Fprintf(&b, "given row %d breaks the constraints", e.Fixed+1)
	}
	for _, c := range e.Causes {
		b.WriteString("\n  " + strings.TrimPrefix(c.Where+": ", ": ") + c.Text)
	}
	return b.String()
}

// TooLargeError refuses a problem that would not fit in memory.
type TooLargeError struct {
	Tuples   *big.Int
	Strength int // the highest that was asked for
	Fits     int // the highest strength that would fit, or 0
}

func (e *TooLargeError) Error() string {
	remedy := "use fewer features or values"
	if e.Fits > 0 {
		remedy = fmt.Sprintf("strength %d would fit, and groups can raise it where it matters", e.Fits)
	}
	count := e.Tuples.String()
	if len(count) > 30 {
		count = fmt.Sprintf("%.2e", new(big.Float).SetInt(e.Tuples))
	} else {
		for i := len(count) - 3; i > 0; i -= 3 {
			count = count[:i] + "," + count[i:]
		}
	}
	return fmt.Sprintf("the model has %s tuples at strength %d, which is too large: %s", count, e.Strength, remedy)
}
