package sqlgen

import (
	"context"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/twdb/twdb/record"
	"github.com/twdb/twdb/record/volume"
	"github.com/twdb/twdb/schema"
	"github.com/twdb/twdb/schema/expr"
)

// Script is a SQL file that adds rows in one transaction.
type Script struct {
	Dialect expr.Dialect
	Mode    Mode
	// Notes are lines for the header.
	Notes []string
	// Settings are statements that pin more of the session than Session does.
	Settings []string
	// Schema is run before the transaction.
	Schema []schema.Statement
	Added  []record.Added
	// Volume, which may be nil, follows all of Added.
	Volume *volume.Job
}

// mark opens every section, and so every file that twdb may replace or remove in a folder.
const mark = "-- twdb: "

// section is a stretch of a script that is one file in a folder.
type section struct {
	name   string // for its file
	title  string
	text   func() string
	volume *volume.Job
}

// Write writes the script to w.
func (s *Script) Write(ctx context.Context, w io.Writer) error {
	for _, part := range s.sections() {
		if err := s.write(ctx, w, part); err != nil {
			return err
		}
	}
	return nil
}

func (s *Script) write(ctx context.Context, w io.Writer, part section) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	text := mark + oneLine(part.title) + "\n"
	if part.text != nil {
		text += part.text()
	}
	if _, err := io.WriteString(w, text); err != nil || part.volume == nil {
		return err
	}
	err := volume.Stream(ctx, part.volume, s.encode, func(_ *schema.Table, sql []byte) error {
		_, err := w.Write(sql)
		return err
	})
	if err == nil {
		_, err = io.WriteString(w, "\n")
	}
	return err
}

func (s *Script) sections() []section {
	d := s.Dialect
	sections := []section{{name: "begin", title: "test data for " + d.String(), text: s.opening}}
	plan := NewPlan(d, s.Added, s.Mode)
	var tables []*schema.Table
	for _, group := range plan.Groups {
		tables = append(tables, group.Tables...)
		sections = append(sections, section{name: group.Tables[0].FullName(), title: names(group.Tables), text: func() string {
			return list(plan.Statements(group.Units), "", func(s Statement) string { return s.SQL + ";\n" }) + "\n"
		}})
	}
	if s.Volume != nil {
		// Triggers that insert while the volume rows load draw keys from sequences.
		if early := Sequences(d, s.Volume.Triggered); early != nil {
			sections = append(sections, section{name: "sequences", title: "sequences that triggers use", text: func() string { return terminated(early) + "\n" }})
		}
		for _, step := range s.Volume.Steps() {
			sections = append(sections, section{name: step.Table.FullName(), title: step.Table.FullName() + ", further rows", volume: step.Job})
		}
		tables = append(tables, s.Volume.Tables()...)
	}
	slices.SortFunc(tables, schema.CompareTables)
	return append(sections, section{name: "commit", title: "end", text: func() string {
		return terminated(append(Sequences(d, slices.Compact(tables)), "COMMIT"))
	}})
}

func (s *Script) opening() string {
	d := dialects[s.Dialect]
	lines := slices.Concat(s.Notes, []string{"statements: " + s.Mode.String(), "load with: " + d.client + " < FILE"})
	text := list(lines, "", func(line string) string { return "-- " + oneLine(line) + "\n" }) + "\n"
	if len(s.Schema) > 0 {
		text += list(Definition(s.Dialect, s.Schema), "", d.define) + terminated(d.afterSchema) + "\n"
	}
	return text + terminated(slices.Concat(d.session, s.Settings, d.begin)) + "\n"
}

// encode makes INSERTs of a chunk of volume rows.
func (s *Script) encode(b []byte, chunk *volume.Chunk) ([]byte, error) {
	b = b[:0]
	if len(chunk.Columns) == 0 {
		return append(b, strings.Repeat(InsertDefaults(s.Dialect, chunk.Table)+";\n", len(chunk.Rows))...), nil
	}
	head, start := InsertHead(s.Dialect, chunk.Table, chunk.Columns), 0
	for i, row := range chunk.Rows {
		if len(b) == start {
			b = append(b, head...)
		}
		b = append(appendValues(append(b, "\n  ("...), s.Dialect, row, chunk.Columns, nil), "),"...)
		if i == len(chunk.Rows)-1 || len(b)-start >= maxStatementBytes {
			b = append(b[:len(b)-1], ";\n"...)
			start = len(b)
		}
	}
	return b, nil
}

func names(tables []*schema.Table) string { return list(tables, ", ", (*schema.Table).FullName) }

func terminated(statements []string) string {
	return list(statements, "", func(sql string) string { return sql + ";\n" })
}

// oneLine keeps text from ending the comment that it is in.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}
