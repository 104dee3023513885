//go:build !unix

package database

import "context"

// lockFile leaves it to SQLite's own lock, which covers the load and not the creation of tables.
func lockFile(context.Context, string) (unlock func() error, err error) {
	return func() error { return nil }, nil
}
