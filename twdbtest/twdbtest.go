// Package twdbtest gives a Go test a populated database of its own, and removes it afterwards.
//
//	func TestInvoices(t *testing.T) {
//		db := twdbtest.Open(t, twdb.Options{Schema: "schema.sql"})
//		...
//	}
package twdbtest

import (
	"context"
	"database/sql"
	"path/filepath"
	"testing"

	"github.com/twdb/twdb"
	"github.com/twdb/twdb/database"
)

// DB is a populated database.
type DB struct {
	*sql.DB
	// URL names it in the form that Options.DB takes, for code that makes its own connections.
	URL     string
	Summary *twdb.Summary
}

// Open creates the schema in a new database and populates it, or fails the test. The database is a
// SQLite file, unless opts.DB names a MySQL or PostgreSQL server: then it is a new one on that
// server, and the database in the URL is left alone. The schema must be in that engine's dialect.
// opts.Out and opts.Format are ignored.
func Open(t testing.TB, opts twdb.Options) *DB {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatalf("twdbtest: %v", err)
		}
	}
	opts.Out, opts.Format = "", ""
	if opts.DB == "" {
		opts.DB = "sqlite:" + filepath.Join(t.TempDir(), "test.db")
	} else {
		server, err := database.Open(t.Context(), opts.DB, database.ReadOnly)
		must(err)
		t.Cleanup(func() { must(server.Close()) })
		address, drop, err := server.Scratch(t.Context())
		must(err)
		t.Cleanup(func() { must(drop(context.Background())) })
		opts.DB = address
	}
	summary, err := twdb.Populate(t.Context(), opts)
	must(err)
	pool, err := database.Pool(opts.DB)
	must(err)
	t.Cleanup(func() { must(pool.Close()) })
	return &DB{DB: pool, URL: opts.DB, Summary: summary}
}
