package twdb_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/twdb/twdb"
	"github.com/twdb/twdb/internal/testdb"
	"github.com/twdb/twdb/sqlgen"
)

// TestCorpus fills the public schemas beside the repository, with no features file.
func TestCorpus(t *testing.T) {
	for _, dialect := range dialects {
		folder := testdb.Shared(t, "schemas", dialect.String())
		entries, err := os.ReadDir(folder)
		if err != nil || len(entries) == 0 {
			t.Fatalf("no schemas in %s: %v", folder, err)
		}
		for _, entry := range entries {
			t.Run(dialect.String()+"/"+entry.Name(), func(t *testing.T) {
				t.Parallel()
				db := testdb.New(t, dialect)
				opts := twdb.Options{Schema: filepath.Join(folder, entry.Name()), DB: db.URL}
				summary, err := twdb.Populate(t.Context(), opts)
				if excluded := undefinedFunctionExcludes(err); excluded != nil {
					opts.Exclude = excluded
				}
				if err != nil {
					summary = populated(t, opts)
				}
				if n := summary.Tuples; n.Missing+n.Undecided > 0 {
					t.Errorf("tuples: %+v", n)
				}
				for _, table := range summary.Model.Tables {
					wantSome(t, db, sqlgen.Table(dialect, table))
				}
				addsNothing(t, opts)
			})
		}
	}
}

// undefinedFunctionExcludes returns the tables that an error says to exclude, where their triggers
// call something that the schema does not define.
func undefinedFunctionExcludes(err error) []string {
	if err == nil || !regexp.MustCompile(`(function|schema) \S+.* does not exist`).MatchString(err.Error()) {
		return nil
	}
	var tables []string
	for _, match := range regexp.MustCompile(`--exclude (\S+)`).FindAllStringSubmatch(err.Error(), -1) {
		tables = append(tables, match[1])
	}
	return tables
}
