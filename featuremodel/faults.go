package featuremodel

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/twdb/twdb/internal/diag"
)

// maxFaults bounds a report, and with it the time spent on suggestions for a hopeless file.
const maxFaults = 100

// faults collects what is wrong with the input, so that all of it is reported at once.
type faults struct {
	list    []*diag.Error
	dropped int // beyond maxFaults; a reader may stop once there are any
}

// recorded is a fault that is already in the report.
type recorded struct{ fault *diag.Error }

// Hint adds a line that says what to do next.
func (r recorded) Hint(format string, args ...any) recorded {
	return recorded{r.fault.Hint(format, args...)}
}

// fault records a fault and returns it, to be given hints.
func (f *faults) fault(pos diag.Pos, format string, args ...any) recorded {
	return f.record(diag.Errorf(pos, format, args...))
}

// unknown records a fault about a name, with the nearest of the known ones.
func (f *faults) unknown(name word, known func() []string, format string, args ...any) recorded {
	e := diag.Errorf(name.pos, format, args...)
	if len(f.list) < maxFaults {
		e = e.Suggest(name.text, known())
	}
	return f.record(e)
}

// adopt records another package's error, at pos unless it has a place of its own.
func (f *faults) adopt(pos diag.Pos, err error) recorded {
	var e *diag.Error
	if !errors.As(err, &e) {
		e = diag.Errorf(pos, "%v", err)
	}
	return f.record(e)
}

func (f *faults) record(e *diag.Error) recorded {
	if len(f.list) == maxFaults {
		f.dropped++
	} else if !slices.ContainsFunc(f.list, func(o *diag.Error) bool { return o.Pos == e.Pos && o.Message == e.Message }) {
		f.list = append(f.list, e)
	}
	return recorded{e}
}

// err returns the faults in the order of the file, or nil.
func (f *faults) err() error {
	slices.SortStableFunc(f.list, func(a, b *diag.Error) int {
		return cmp.Or(cmp.Compare(a.Pos.Line, b.Pos.Line), cmp.Compare(a.Pos.Column, b.Pos.Column))
	})
	var all []error
	for _, e := range f.list {
		all = append(all, e)
	}
	if f.dropped > 0 {
		all = append(all, diag.Errorf(diag.Pos{}, "there are more faults than these %d", maxFaults))
	}
	return errors.Join(all...)
}

// brief joins items for a message, leaving out the end of a long list.
func brief(items []string) string {
	const most = 12
	if len(items) > most {
		return strings.Join(items[:most], ", ") + ", ..."
	}
	return strings.Join(items, ", ")
}

// mapped returns what f makes of each item.
func mapped[T, U any](items []T, f func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}
