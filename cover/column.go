package cover

import (
	"context"
	"math"
	"slices"

	"github.com/twdb/twdb/sat"
)

// growColumns is the column strategy (IPOG). For each feature in turn it gives every row the
// value that covers most, then packs the tuples still open into blanks and new rows. Only that
// column's tuples are in memory. It returns nil as soon as it has more than limit rows.
func (r *run) growColumns(ctx context.Context, p *packer, limit int) (*answer, error) {
	m := r.m
	r.attempts++
	var screened int64
	for column := range m.columns() {
		if len(m.sets[column]) == 0 {
			continue
		}
		r.report("construct", int64(column), int64(m.columns()), 0)
		shares, batch := r.division(len(p.rows), column)
		b := &books{r: r, scope: scope{r.attempts, column, column + 1, share{Of: shares}}}
		if err := widen(ctx, b, p, p.rows, column, batch, true); err != nil {
			return nil, err
		}
		open, err := b.round(ctx, roundJob{List: true})
		if err != nil {
			return nil, err
		}
		screened += open.Invalid
		p.loosen(p.rows, column+1)
		for ids := range open.Tuples.all() {
			if p.place(ids); len(p.rows) > limit {
				return nil, nil
			}
			if err := ctx.Err(); err != nil {
				return nil, err
			}
		}
	}
	return p.answer(screened), nil
}

// widen gives each row that is blank in a column its best value there, a batch at a time. With
// commit, each row is covered as soon as it has its value.
func widen(ctx context.Context, b *books, p *packer, rows []*draft, column, batch int, commit bool) error {
	var blank []*draft
	uses := make([]int32, p.m.size[column])
	for _, d := range rows {
		if d.Cells[column] == sat.Any {
			blank = append(blank, d)
		} else if commit {
			b.rows = append(b.rows, d)
		}
	}
	if batch > 1 {
		// Rows of one batch do not see each other's choices, so they had better not be alike.
		p.random.Shuffle(len(blank), func(i, j int) { blank[i], blank[j] = blank[j], blank[i] })
	}
	for chunk := range slices.Chunk(blank, batch) {
		scores, err := b.round(ctx, roundJob{Score: chunk, Column: column})
		if err != nil {
			return err
		}
		for i, d := range chunk {
			p.pinBest(d, column, scores.Gains[i*len(uses):][:len(uses)], uses)
		}
		if commit {
			b.rows = append(b.rows, chunk...)
		}
	}
	return nil
}

// Work, in nanoseconds, from which the tuple space is partitioned, and that a round should have.
const (
	partitionWork = 2e8
	roundWork     = 2e6
	// partitions divides evenly among one, two, three, four or six workers.
	partitions = 12
)

// division says how many shares the tuples up to a column are cut into, and how many rows a round
// scores. Rows in a batch may count the same tuple, so a batch is a small part of them all.
func (r *run) division(rows, column int) (shares, batch int) {
	part := math.Pow(float64(column)/float64(r.m.columns()), float64(r.size.strength-1)) * float64(r.size.strength) / float64(r.m.columns())
	cost := r.size.probe() * part
	batch = max(1, rows/rowsPerBatch)
	if cost*float64(rows) < partitionWork || cost*float64(batch) < roundWork {
		return 1, 1
	}
	return partitions, batch
}

const rowsPerBatch = 64
