package ddl

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/twdb/twdb/internal/diag"
)

// migrations lists the SQL files under a folder that migrate up, in the order in which they apply.
func migrations(folder string) ([]string, error) {
	var names []string
	err := fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		switch hidden := name != "." && strings.HasPrefix(path.Base(name), "."); {
		case err != nil:
			return err
		case hidden && entry.IsDir():
			return fs.SkipDir
		case !hidden && !entry.IsDir() && strings.EqualFold(path.Ext(name), ".sql") && !undoes(name):
			names = append(names, name)
		}
		return nil
	})
	if err != nil {
		return nil, diag.Errorf(diag.Pos{File: folder}, "%v", err)
	}
	if len(names) == 0 {
		return nil, diag.Errorf(diag.Pos{File: folder}, "the folder holds no .sql files").
			Hint("for migrations written in another language, migrate a database and use --db without --schema")
	}
	// Tools that give each migration a folder run only the file of one name in it.
	inFolder := func(name string) bool {
		return strings.HasSuffix(name, "/up.sql") || strings.HasSuffix(name, "/migration.sql")
	}
	if slices.ContainsFunc(names, inFolder) {
		names = slices.DeleteFunc(names, func(name string) bool { return !inFolder(name) })
	}
	slices.SortFunc(names, func(x, y string) int { return cmp.Or(compareNatural(sortKey(x), sortKey(y)), cmp.Compare(x, y)) })
	for i, name := range names {
		names[i] = filepath.Join(folder, filepath.FromSlash(name))
	}
	return names, nil
}

// undoes reports whether a file takes a migration back: 1_a.down.sql, 1_a/down.sql, Flyway's U1__a.sql.
func undoes(name string) bool {
	name = strings.ToLower(strings.TrimSuffix(name, path.Ext(name)))
	for _, word := range []string{"down", "rollback", "undo", "revert"} {
		if path.Base(name) == word || strings.HasSuffix(name, "."+word) || strings.HasSuffix(name, "-"+word) && word == "down" ||
			slices.Contains(strings.Split(path.Dir(name), "/"), word) {
			return true
		}
	}
	_, undo := flywayVersion(path.Base(name), 'u')
	return undo
}

// flywayVersion returns the version in a lower-case name such as v1_2__add_users.
func flywayVersion(base string, prefix byte) (string, bool) {
	version, _, ok := strings.Cut(base, "__")
	if !ok || len(version) < 2 || version[0] != prefix || strings.Trim(version[1:], "0123456789._") != "" {
		return "", false
	}
	return strings.ReplaceAll(version[1:], "_", "."), true
}

// sortKey orders Flyway's files by version whatever their folder, with repeatable ones last, and
// other files by path.
func sortKey(name string) string {
	name = strings.ToLower(strings.TrimSuffix(name, path.Ext(name)))
	if version, ok := flywayVersion(path.Base(name), 'v'); ok {
		return version
	}
	if strings.HasPrefix(path.Base(name), "r__") {
		return "\xff" + path.Base(name)
	}
	// Diesel has written its timestamps with and without dashes, and with and without the time of day.
	if _, err := time.Parse(time.DateOnly, name[:min(len(name), len(time.DateOnly))]); err == nil {
		name = name[:4] + name[5:7] + name[8:10] + strings.TrimPrefix(name[10:], "-")
		rest := strings.TrimLeft(name, "0123456789")
		return name[:len(name)-len(rest)] + strings.Repeat("0", max(0, len("20060102150405")-len(name)+len(rest))) + rest
	}
	return name
}

// compareNatural compares strings with each run of digits read as a number.
func compareNatural(x, y string) int {
	digits := func(s string) (number, rest string) {
		rest = strings.TrimLeft(s, "0123456789")
		return s[:len(s)-len(rest)], rest
	}
	for x != "" && y != "" {
		m, afterM := digits(x)
		n, afterN := digits(y)
		if m == "" || n == "" {
			if x[0] != y[0] {
				return cmp.Compare(x[0], y[0])
			}
			x, y = x[1:], y[1:]
			continue
		}
		m, n = strings.TrimLeft(m, "0"), strings.TrimLeft(n, "0")
		if c := cmp.Or(len(m)-len(n), cmp.Compare(m, n)); c != 0 {
			return c
		}
		x, y = afterM, afterN
	}
	return len(x) - len(y)
}

// upOnly blanks the parts of a file that migrate down. Every line keeps its number.
func upOnly(text string) string {
	var out strings.Builder
	down, changed := false, false
	for line := range strings.Lines(text) {
		switch directive(line) {
		case "+goose up", "+migrate up", "migrate:up", "!ups":
			down = false
			if strings.HasPrefix(line, "#") {
				line, changed = "\n", true
			}
		case "+goose down", "+migrate down", "migrate:down", "!downs", "create above", "//@undo":
			line, down, changed = ";\n", true, true
			out.WriteString(line)
			continue
		case "+goose statementend", "+migrate statementend", "> statement-breakpoint":
			// These end a statement whether or not it has a semicolon.
			line, changed = ";\n", true
		}
		if down {
			line = "\n"
		}
		out.WriteString(line)
	}
	if !changed {
		return text
	}
	return out.String()
}

// directive returns the first words of a comment line, in lower case: two, unless the first is complete.
func directive(line string) string {
	line = strings.TrimLeft(line, " \t")
	if !strings.HasPrefix(line, "--") && !strings.HasPrefix(line, "# ---") {
		return ""
	}
	words := strings.Fields(strings.ToLower(strings.TrimLeft(line, "#- ")))
	switch {
	case len(words) == 0:
		return ""
	case len(words) == 1 || strings.HasPrefix(words[0], "migrate:"):
		return words[0]
	case words[0] == "create" && !slices.Contains(words, "below"): // tern: create above / drop below
		return ""
	}
	return words[0] + " " + words[1]
}
