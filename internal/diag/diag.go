// Package diag describes faults in users' input: where, what, and what to do next.
package diag

import (
	"errors"
	"fmt"
	"strings"
)

// Pos is a place in a user's file. Line and Column count from 1; 0 means not known.
type Pos struct {
	File         string
	Line, Column int
}

func (p Pos) String() string {
	switch {
	case p.Line == 0:
		return p.File
	case p.Column == 0:
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// Error is bad usage or input. Several are reported at once with errors.Join.
type Error struct {
	Pos     Pos
	Message string
	Hints   []string
}

// Errorf returns an Error at pos, which may be the zero Pos.
func Errorf(pos Pos, format string, args ...any) *Error {
	return &Error{Pos: pos, Message: fmt.Sprintf(format, args...)}
}

// Hint adds a line that says what to do next.
func (e *Error) Hint(format string, args ...any) *Error {
	e.Hints = append(e.Hints, fmt.Sprintf(format, args...))
	return e
}

func (e *Error) Error() string {
	text := strings.Join(append([]string{e.Message}, e.Hints...), "\n  ")
	if where := e.Pos.String(); where != "" {
		return where + ": " + text
	}
	return text
}

// Is reports whether err is, or holds, an Error.
func Is(err error) bool {
	var e *Error
	return errors.As(err, &e)
}
