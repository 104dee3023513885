package twdb

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/twdb/twdb/cover"
	"github.com/twdb/twdb/database"
	"github.com/twdb/twdb/internal/diag"
	"github.com/twdb/twdb/record"
	"github.com/twdb/twdb/record/volume"
	"github.com/twdb/twdb/schema"
	"github.com/twdb/twdb/sqlgen"
)

// patience is how many rounds in a row may get nowhere before the run gives up.
const patience = 6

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
	rows := map[string]int64{}
	for _, table := range t.schema.Tables {
		if table.Bookkeeping {
			continue
		}
		n, err := t.tx.Count(ctx, table)
		if err != nil {
			return err
		}
		if n > 0 {
			rows[table.FullName()] = n
		}
	}
	if len(rows) == 0 {
		return nil
	}
	return ask(Question{Rows: rows}, "%s is on another host and already holds rows")
}

// load sends a round's rows to the database and measures the result. It reports whether another
// round could gain more.
func (p *plan) load(ctx context.Context, added []record.Added, mode sqlgen.Mode) (open bool, err error) {
	if len(added) == 0 {
		return false, nil
	}
	rejected, err := p.tx.Load(ctx, added, mode)
	if err != nil {
		return false, err
	}
	p.countAdded(added)
	refusals := map[record.Place]database.Rejection{}
	for _, r := range rejected {
		refusals[record.Place{Table: r.Table, Index: r.Row}] = r
		p.rows[r.Table]--
		if r.Kind != database.Dependent || p.refused[r.Table] == "" {
			p.refused[r.Table] = r.Message
		}
	}
	before := p.progress
	for _, table := range p.model.Tables {
		if _, empty := p.empty[table]; empty && p.rows[table] > 0 {
			delete(p.empty, table)
			p.progress++
		}
		_, empty := p.empty[table]
		open = open || empty && p.refused[table] != ""
	}
	if err := p.verify(ctx, refusals, p.rounds == 1); err != nil {
		return false, err
	}
	if p.rounds > 1 && !p.anyOpen() {
		// Triggers may have changed rows that earlier rounds saw.
		if err := p.verify(ctx, nil, true); err != nil {
			return false, err
		}
	}
	if p.idle++; p.progress > before {
		p.idle = 0
	}
	return (open || p.anyOpen()) && p.idle < patience, nil
}

func (p *plan) countAdded(added []record.Added) {
	for _, a := range added {
		p.rows[a.Table] += int64(len(a.Rows))
	}
}

// verify asks the database what the trees hold, either all or those that were given records.
func (p *plan) verify(ctx context.Context, refusals map[record.Place]database.Rejection, all bool) error {
	for _, t := range p.trees {
		if !all && t.verified && len(t.pending) == 0 {
			continue
		}
		if err := t.observe(ctx); err != nil {
			return err
		}
		if err := t.tally(ctx); err != nil {
			return err
		}
		rules := len(t.formula.Rules)
		if t.judge(refusals); len(t.formula.Rules) > rules {
			t.census = nil
			if err := t.tally(ctx); err != nil {
				return err
			}
		}
		if settled := t.census.Valid - t.census.Missing; settled > t.settled {
			t.settled = settled
			p.progress++
		}
		t.verified = true
	}
	return nil
}

func (p *plan) anyOpen() bool {
	return slices.ContainsFunc(p.trees, func(t *treePlan) bool { return t.census.Missing > 0 || len(t.unmet) > 0 })
}

// finish adds the rows asked for beyond coverage, and commits if the load kept its promise.
func (p *plan) finish(ctx context.Context) (*Summary, error) {
	if slices.ContainsFunc(p.trees, func(t *treePlan) bool { return !t.verified }) {
		if err := p.verify(ctx, nil, false); err != nil {
			return nil, err
		}
	}
	if err := p.unfilled(); err != nil {
		return nil, err
	}
	shortfall, err := p.shortfall(ctx)
	if err != nil {
		return nil, err
	}
	gained, err := p.gained(ctx)
	if err != nil {
		return nil, err
	}
	if shortfall == nil {
		more, err := p.loadVolume(ctx)
		if err != nil {
			return nil, err
		}
		gained = gained || more
		if shortfall, err = p.newViolations(ctx); err != nil {
			return nil, err
		}
	}
	useless := !gained && len(p.rows) > 0
	if shortfall != nil || useless {
		p.forget()
	}
	summary, err := p.summary(ctx)
	if err != nil {
		return nil, err
	}
	summary.Verified, summary.Violations = true, p.violations
	if shortfall != nil || useless {
		return summary, shortfall
	}
	if err := p.tx.AdvanceSequences(ctx, slices.SortedFunc(maps.Keys(p.rows), schema.CompareTables)); err != nil {
		return nil, err
	}
	return summary, p.commit(ctx)
}

// gained reports whether the added rows did any good, which they may not have where the engine
// refused or changed some.
func (p *plan) gained(ctx context.Context) (bool, error) {
	if len(p.rows) == 0 || p.needed {
		return p.needed, nil
	}
	for _, t := range p.trees {
		problem := t.problem()
		problem.Covered = t.before
		before, err := t.count(ctx, problem)
		if err != nil || before.Covered < t.census.Covered {
			return true, err
		}
	}
	return false, nil
}

// loadVolume streams the rows that Options.Rows asks for. It plans again where triggers added an
// unknown number of rows to a table that has a count.
func (p *plan) loadVolume(ctx context.Context) (loaded bool, err error) {
	for len(p.model.Rows) > 0 {
		job, err := p.planVolume(ctx, nil)
		if err != nil || job.Total() == 0 {
			return loaded, err
		}
		if err := p.tx.Bulk(ctx, job); err != nil {
			return false, err
		}
		if loaded = true; len(job.Postponed) == 0 {
			break
		}
	}
	return loaded, nil
}

// planVolume settles the rows beyond coverage, and counts them as added.
func (p *plan) planVolume(ctx context.Context, unloaded []record.Added) (*volume.Job, error) {
	if len(p.model.Rows) == 0 {
		return nil, nil
	}
	job, err := volume.Plan(ctx, volume.Input{Model: p.model, Existing: p.existing, Added: unloaded, Seed: p.opts.seed(), Workers: p.opts.Workers})
	if err != nil {
		return nil, err
	}
	counts := job.Counts()
	for _, table := range p.model.Tables {
		if want, ok := p.model.Rows[table]; ok && counts[table] == 0 && p.rows[table] > want {
			p.note(fmt.Sprintf("%s gets %d rows, more than the %d asked for, because coverage needs them", table.FullName(), p.rows[table], want))
		}
		if counts[table] > 0 {
			p.rows[table] += counts[table]
		}
	}
	for _, raise := range job.Raised {
		p.note(fmt.Sprintf("%s ends with %d rows because the keys of %s need them", raise.Table.FullName(), raise.Total, raise.Child.FullName()))
	}
	if report := p.opts.Progress; report != nil {
		progress := cover.Progress{Stage: "rows", Total: job.Total()}
		job.Progress = func(rows int) {
			progress.Done += int64(rows)
			report(progress)
		}
	}
	return job, nil
}

// newViolations returns a shortfall if more joined rows break a constraint than did before the run.
func (p *plan) newViolations(ctx context.Context) (shortfall, err error) {
	if len(p.rows) == 0 {
		return nil, nil
	}
	now, err := p.findViolations(ctx)
	var broken []string
	for _, v := range now {
		for _, old := range p.violations {
			if old.Where == v.Where && old.Constraint == v.Constraint {
				v.Rows -= old.Rows
			}
		}
		if v.Rows > 0 {
			broken = append(broken, fmt.Sprintf("%s: %s (%d rows)", v.Where, v.Constraint, v.Rows))
		}
	}
	if len(broken) > 0 {
		shortfall = short("as the database stored them, the new rows break constraints", broken...)
	}
	return shortfall, err
}
