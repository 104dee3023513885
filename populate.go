package twdb

import (
	"context"
	"errors"
)

// Populate adds the records that cover what the target lacks, or writes them as SQL or tables.
func Populate(context.Context, Options) (*Summary, error) { return nil, errors.New("not built yet") }

// Measure reports what a database covers. It changes nothing.
func Measure(context.Context, Options) (*Summary, error) { return nil, errors.New("not built yet") }

// Infer returns the features file that Populate would infer, ready to edit.
func Infer(context.Context, Options) (string, error) { return "", errors.New("not built yet") }
