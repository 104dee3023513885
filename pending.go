package twdb

import (
	"context"
	"errors"

	"github.com/twdb/twdb/database"
	"github.com/twdb/twdb/schema"
)

func catalogue(ctx context.Context, db *database.DB) (*schema.Schema, error) {
	if c, ok := any(db).(interface {
		Catalogue(context.Context) (*schema.Schema, error)
	}); ok {
		return c.Catalogue(ctx)
	}
	return nil, errors.New("not built yet")
}

func create(ctx context.Context, db *database.DB, s *schema.Schema) (func(context.Context) error, error) {
	if c, ok := any(db).(interface {
		Create(context.Context, *schema.Schema) (func(context.Context) error, error)
	}); ok {
		return c.Create(ctx, s)
	}
	return nil, errors.New("not built yet")
}
