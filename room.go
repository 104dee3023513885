package twdb

import (
	"context"
	"slices"

	"github.com/twdb/twdb/internal/diag"
	"github.com/twdb/twdb/schema"
)

// makeRoom deletes rows for a reset, and asks before touching a remote database that holds any.
func (t *target) makeRoom(ctx context.Context) error {
	ask := func(question Question, refusal string) error {
		if question.Target = t.db.String(); t.opts.Confirm != nil && t.opts.Confirm(question) {
			return nil
		}
		return diag.Errorf(diag.Pos{}, refusal, t.db).Hint("nothing was changed; pass --yes to go ahead")
	}
	if t.opts.Reset {
		tables := slices.DeleteFunc(slices.Clone(t.model.Tables), func(table *schema.Table) bool { return t.model.Along[table] })
		asked := false
		err := t.tx.Reset(ctx, t.schema, tables, func(rows map[string]int64) error {
			asked = true
			return ask(Question{Reset: true, Rows: rows}, "--reset deletes rows of %s")
		})
		if asked || err != nil {
			return err
		}
	}
	if t.db.Local() || t.uncreate != nil {
		return nil
	}
	rows, err := t.db.Holdings(ctx, slices.DeleteFunc(slices.Clone(t.schema.Tables), func(table *schema.Table) bool { return table.Bookkeeping }))
	if len(rows) == 0 {
		return err
	}
	return ask(Question{Rows: rows}, "%s is on another host and already holds rows")
}
