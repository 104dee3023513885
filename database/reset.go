package database

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/twdb/twdb/schema"
	"github.com/twdb/twdb/sqlgen"
)

// Reset deletes the rows of some of a schema's tables, children first. It keeps their Seeds, and all
// of a table whose Seeds are incomplete. If there are rows to delete and deleting them touches nothing
// else, it first calls confirm with their counts by table, and returns any error from that.
func (tx *Tx) Reset(ctx context.Context, s *schema.Schema, tables []*schema.Table, confirm func(rows map[string]int64) error) error {
	tables = slices.DeleteFunc(slices.Clone(tables), func(t *schema.Table) bool { return t.SeedsIncomplete })
	counts, doomed := map[string]int64{}, map[*schema.Table]bool{}
	var faults []error
	for _, t := range tables {
		n, err := tx.number(ctx, "SELECT count(*) FROM "+sqlgen.Own(tx.dialect, t)+" WHERE "+sqlgen.NotSeeded(tx.dialect, t))
		if err != nil {
			return fmt.Errorf("read %s: %w", t.FullName(), err)
		}
		if doomed[t] = n > 0; n > 0 {
			counts[t.FullName()] = n
		}
		if n > 0 && t.NoRollback {
			faults = append(faults, usage("--reset would delete %d rows of %s, which cannot roll back", n, t.FullName()).
				Hint("empty it yourself, or leave it out with --exclude"))
		}
	}
	for _, child := range s.Tables {
		for _, fk := range child.ForeignKeys {
			if _, selected := doomed[child]; doomed[fk.Parent] && (!selected || len(child.Seeds) > 0) {
				fault, err := tx.strands(ctx, fk, selected)
				if err != nil {
					return fmt.Errorf("read %s: %w", child.FullName(), err)
				}
				faults = append(faults, fault)
			}
		}
	}
	if err := errors.Join(faults...); err != nil || len(counts) == 0 {
		return err
	}
	if err := confirm(counts); err != nil {
		return err
	}
	return tx.deleteRows(ctx, tables, doomed)
}

// strands returns a fault if a row that stays refers, by a foreign key, to one that goes.
func (tx *Tx) strands(ctx context.Context, fk *schema.ForeignKey, onlySeedsStay bool) (fault, err error) {
	d, stays, which := tx.dialect, "1 = 1", "rows"
	if onlySeedsStay {
		stays, which = "NOT ("+sqlgen.NotSeeded(d, fk.Child)+")", "seeded rows"
	}
	n, err := tx.number(ctx, fmt.Sprintf("SELECT count(*) FROM %s c WHERE %s AND EXISTS (SELECT 1 FROM %s p WHERE %s AND %s)",
		sqlgen.Own(d, fk.Child), stays, sqlgen.Own(d, fk.Parent), sqlgen.On(d, fk, "c", "p"), sqlgen.NotSeeded(d, fk.Parent)))
	if err != nil || n == 0 {
		return nil, err
	}
	return usage("--reset of %s would touch %d %s of %s that refer to it", fk.Parent.FullName(), n, which, fk.Child.FullName()).
		Hint("select %s too, or leave %s out", fk.Child.FullName(), fk.Parent.FullName()), nil
}

func (tx *Tx) deleteRows(ctx context.Context, tables []*schema.Table, doomed map[*schema.Table]bool) error {
	triggered := triggeredBy(tables)
	if err := tx.watch(ctx, triggered); err != nil {
		return err
	}
	groups := schema.Order(tables)
	slices.Reverse(groups)
	// DELETE triggers may fill a table that has just been emptied, so those tables get a second turn.
	for _, due := range []func(*schema.Table) bool{
		func(t *schema.Table) bool { return doomed[t] },
		func(t *schema.Table) bool { return slices.Contains(triggered, t) },
	} {
		for _, group := range groups {
			if !slices.ContainsFunc(group, due) {
				continue
			}
			for _, statement := range sqlgen.Deletes(tx.dialect, group) {
				tx.suspended = tx.suspended || statement.Suspends
				if err := tx.write(ctx, statement.SQL); err != nil {
					return fmt.Errorf("delete from %s: %w", group[0].FullName(), err)
				}
			}
		}
	}
	return nil
}
