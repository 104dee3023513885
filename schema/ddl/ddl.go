// Package ddl reads a schema from a SQL file or a folder of migrations, in any of the dialects.
package ddl

import (
	"os"
	"slices"
	"strings"

	"github.com/twdb/twdb/internal/diag"
	"github.com/twdb/twdb/internal/textfile"
	"github.com/twdb/twdb/schema"
	"github.com/twdb/twdb/schema/expr"
	"github.com/twdb/twdb/schema/mysql"
	"github.com/twdb/twdb/schema/postgres"
	"github.com/twdb/twdb/schema/sqlite"
)

var readers = map[expr.Dialect]func(schema.Script) (*schema.Schema, error){
	expr.SQLite: sqlite.Read, expr.Postgres: postgres.Read, expr.MySQL: mysql.Read,
}

// Load reads a file or a migration folder. The Portable dialect asks that it be detected.
// See schema.ErrNeedsEngine for the one error that comes with a schema.
func Load(path string, d expr.Dialect) (*schema.Schema, error) {
	files := []string{path}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		if files, err = migrations(path); err != nil {
			return nil, err
		}
	}
	sources := make([]schema.Source, len(files))
	for i, file := range files {
		text, err := textfile.Read(file)
		if err != nil {
			return nil, err
		}
		sources[i] = schema.Source{Name: file, Text: text}
	}
	s, err := read(path, sources, d)
	if s != nil {
		s.Files = files
	}
	return s, err
}

// Read reads DDL text, which errors call by name. The Portable dialect asks that it be detected.
func Read(name, text string, d expr.Dialect) (*schema.Schema, error) {
	return read(name, []schema.Source{{Name: name, Text: text}}, d)
}

// ReadScript reads sources of a known dialect as they stand.
func ReadScript(s schema.Script, d expr.Dialect) (*schema.Schema, error) { return readers[d](s) }

func read(name string, sources []schema.Source, d expr.Dialect) (*schema.Schema, error) {
	for i, source := range sources {
		if err := checkText(source); err != nil {
			return nil, err
		}
		sources[i].Text = upOnly(source.Text)
	}
	candidates := []expr.Dialect{d}
	if d == expr.Portable {
		candidates = detect(sources)
	}
	s, err := ReadScript(schema.Script{Sources: sources}, candidates[0])
	for _, candidate := range candidates[1:] {
		if plausible(s) {
			break
		}
		if other, otherErr := ReadScript(schema.Script{Sources: sources}, candidate); plausible(other) || s == nil && other != nil {
			s, err = other, otherErr
		}
	}
	if err == nil && len(s.Tables) == 0 {
		return nil, diag.Errorf(diag.Pos{File: name}, "the schema creates no tables")
	}
	return s, err
}

// plausible reports whether a schema was read, and with every type known: PostgreSQL's grammar
// takes MySQL's KEY k (a) for a column of the type k.
func plausible(s *schema.Schema) bool {
	return s != nil && !slices.ContainsFunc(s.Tables, func(t *schema.Table) bool {
		return slices.ContainsFunc(t.Columns, func(c *schema.Column) bool { return c.Type.Family == expr.UnknownType })
	})
}

// checkText names the files that are often taken for SQL.
func checkText(source schema.Source) error {
	at := diag.Pos{File: source.Name}
	switch start := source.Text[:min(len(source.Text), 64)]; {
	case strings.HasPrefix(start, "SQLite format 3"):
		return diag.Errorf(at, "this is a SQLite database, not SQL").Hint("pass it as --db")
	case strings.HasPrefix(start, "PGDMP"):
		return diag.Errorf(at, "this is a pg_dump archive, not SQL").Hint("pg_restore --schema-only -f schema.sql turns it into SQL")
	case strings.HasPrefix(start, "\x1f\x8b") || strings.HasPrefix(start, "PK\x03\x04"):
		return diag.Errorf(at, "this file is compressed").Hint("unpack it first")
	case strings.Contains(start, "\x00"):
		return diag.Errorf(at, "this is not UTF-8 text").Hint("save the file as UTF-8")
	}
	return nil
}
