package cover

import (
	"context"
	"errors"
	"iter"

	"github.com/twdb/twdb/sat"
)

var errNotBuilt = errors.New("not built yet")

// Solve covers the problem. Cancelled while shrinking, it returns the best answer so far with
// Interrupted set and no error; cancelled earlier, the context's error.
func Solve(context.Context, Problem, Options) (*Result, error) { return nil, errNotBuilt }

// Counts are tuples by status. Valid = Covered + Blocked + Missing.
type Counts struct {
	Valid, Covered, Blocked, Missing, Invalid, Undecided int64
}

// Status is why a tuple is not covered.
type Status uint8

// The statuses.
const (
	Missing Status = iota
	Blocked
	Undecided
	Invalid
)

// Gap is a tuple that is not covered.
type Gap struct {
	Tuple  sat.Tuple
	Status Status
}

// Census is the status of every tuple of a problem. A tuple that a row holds is covered, whatever
// the rules say. It is not safe for concurrent use.
type Census struct {
	Counts
	// LowerBound is a number of rows below which the covered and missing tuples cannot all be held.
	LowerBound int
}

// Gaps yields the tuples with one of the statuses, in order of features and then values.
func (c *Census) Gaps(statuses ...Status) iter.Seq[Gap] { return func(func(Gap) bool) {} }

// Causes returns a minimal set of rules that keep out a tuple that is not Missing.
func (c *Census) Causes(sat.Tuple) []sat.Cause { return nil }

// Combinations yields each combination of features with the counts of its tuples.
func (c *Census) Combinations() iter.Seq2[[]int, Counts] { return func(func([]int, Counts) bool) {} }

// Tally counts the tuples that p.Covered holds, and says why the others are not held. Rules with
// no solution are not an error here: they keep every tuple out.
func Tally(context.Context, Problem, Options) (*Census, error) { return nil, errNotBuilt }

// Protocol changes whenever jobs, or their results, do.
const Protocol = 1

// Worker runs the jobs of one Shared input, and keeps what speeds up the later ones. It is safe
// for concurrent use. Drop it to free its memory.
type Worker struct{}

// NewWorker decodes the Data of a Shared input.
func NewWorker(shared []byte) (*Worker, error) { return nil, errNotBuilt }

// Run does one job on the calling goroutine.
func (w *Worker) Run(context.Context, Job) ([]byte, error) { return nil, errNotBuilt }
