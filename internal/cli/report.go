package cli

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/twdb/twdb"
	"github.com/twdb/twdb/internal/atomicfile"
	"github.com/twdb/twdb/internal/report"
)

// checkReport refuses, before any work is done, a path that the report cannot or must not take.
func (a *app) checkReport() error {
	if a.report == "" {
		return nil
	}
	// No input or other output is a web page, so this also keeps the report from replacing one.
	if extension := strings.ToLower(filepath.Ext(a.report)); extension != ".html" && extension != ".htm" {
		return usagef("--report writes a web page, and %s does not end in .html", a.report)
	}
	if folder, err := os.Stat(filepath.Dir(a.report)); err != nil || !folder.IsDir() {
		return usagef("--report cannot be written, because there is no folder %s", filepath.Dir(a.report))
	}
	if filepath.Clean(a.report) == filepath.Clean(a.options.Out) {
		return usagef("--report and --out are the same file")
	}
	return atomicfile.Protect(a.report, a.options.Schema, a.options.Features, a.options.Extend, strings.TrimPrefix(a.options.DB, "sqlite:"))
}

func (a *app) writeReport(ctx context.Context, command string, s *twdb.Summary) error {
	run := report.Run{Command: command, Source: cmp.Or(a.target, a.options.Features, a.options.Schema), Summary: s, Workers: a.options.Workers}
	err := atomicfile.Write(a.report, func(w io.Writer) error { return report.Write(ctx, w, run) })
	if err == nil {
		a.notef("report: %s", a.report)
	}
	return err
}
