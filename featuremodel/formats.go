package featuremodel

import (
	"path/filepath"
	"strings"

	"github.com/twdb/twdb/internal/textfile"
)

// reader parses one format. With a schema, features are columns of its tables.
type reader func(path, text string, withSchema bool) (*spec, error)

// importer returns the reader for another tool's format, or nil for a features file.
func importer(path string) reader {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".pict", ".txt":
		return readPICT
	case ".uvl":
		return readUVL
	case ".cnf", ".dimacs":
		return readDIMACS
	}
	return nil
}

// Imported reports whether path names a PICT, UVL or DIMACS model. Such a model has only literals
// and clauses, and it is no fault there if the constraints rule a value out.
func Imported(path string) bool { return importer(path) != nil }

// read parses a model in the format that its file's extension names.
func read(path, text string, opts Options) (*spec, error) {
	if err := textfile.RequireUTF8(path, text); err != nil {
		return nil, err
	}
	if parse := importer(path); parse != nil {
		return parse(path, text, opts.Schema != nil)
	}
	return readYAML(path, text)
}
