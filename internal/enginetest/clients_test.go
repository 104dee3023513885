package enginetest

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/twdb/twdb/internal/testdb"
)

// The customs example always runs, and Sakila, with its triggers and its cycle, where its schema is at hand.
func TestScriptsLoadThroughTheStockClientsInEachMode(t *testing.T) {
	for _, example := range []struct{ name, tables string }{
		{"customs", "customers declarations items taxes"},
		{"sakila", "film_actor film_category"},
	} {
		t.Run(example.name, func(t *testing.T) {
			testdb.Each(t, func(t *testing.T, db *testdb.DB) {
				folder := filepath.Join("..", "..", "examples", example.name)
				schema := filepath.Join(folder, db.Dialect.String()+".sql")
				if example.name != "customs" {
					schema = testdb.Shared(t, "schemas", db.Dialect.String(), example.name+".sql")
				}
				features := filepath.Join(folder, "features.yaml")
				dumps := map[string][]string{}
				for i, mode := range []string{"whole", "split", "partial"} {
					if i > 0 {
						db = testdb.New(t, db.Dialect)
					}
					script := twdb(t, "populate", "--schema", schema, "--dialect", db.Dialect.String(), "--features", features, "--statements", mode, "--with-schema").ends(0).stdout.String()
					db.Script(script)
					if example.name != "customs" {
						twdb(t, "coverage", "--db", db.URL, "--features", features).ends(0)
						continue
					}
					twdb(t, "coverage", "--db", db.URL, "--features", features, "--min", "100").ends(0)
					for table := range strings.FieldsSeq(example.tables) {
						dumps[mode] = append(dumps[mode], db.Rows("SELECT * FROM "+table+" ORDER BY 1, 2")...)
					}
					if strings.Contains(script, "\nUPDATE ") != (mode == "split") {
						t.Errorf("%s has the wrong statements:\n%s", mode, script)
					}
				}
				if !slices.Equal(dumps["whole"], dumps["split"]) {
					t.Errorf("whole and split differ:\n%q\n%q", dumps["whole"], dumps["split"])
				}
			})
		})
	}
}
