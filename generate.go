package twdb

import (
	"context"
	"errors"
)

// Generate writes the fewest configurations that cover a model with no schema.
func Generate(context.Context, Options) (*Summary, error) { return nil, errors.New("not built yet") }
