package cover

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/twdb/twdb/sat"
)

// What each search may spend, in counted nanoseconds.
var effortWork = [...]float64{Fast: 0, Normal: 1.2e9, Best: 45e9}

const (
	// lanes is the number of independent searches. It is fixed, so that the answer does not depend
	// on the number of workers.
	lanes = 2
	// The lanes are compared after each slice of work. Slices grow, so that an easy problem ends
	// at once and a hard one sends few messages.
	firstSlice, longestSlice = 2e5, 2e8
	// patience is the work for each tuple after which a search that finds nothing has stalled.
	patience = 5e4
)

// shrink returns the fewest rows that the searches find. With an error, it is the best so far.
func (r *run) shrink(ctx context.Context, rows []sat.Configuration, bound int) ([]sat.Configuration, error) {
	job := searchJob{Rows: rows, Strategy: r.Strategy, Bound: max(bound, 1)}
	budget := effortWork[r.Effort] / float64(max(1, r.Share))
	job.Patience = int64(budget * min(1, patience*r.size.tuples/effortWork[Normal]))
	job.Probe = int64(budget / 12)
	outer, began, limit := ctx, time.Now(), r.Time/time.Duration(max(1, r.Share))
	if r.Time > 0 {
		budget, job.Patience, job.Probe = math.MaxInt64/4, math.MaxInt64/4, int64(limit/12)
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, limit)
		defer cancel()
	}
	if len(rows) <= job.Bound {
		return rows, nil
	}
	plan, ok := r.m.planIndex(len(rows))
	if !ok || plan.setup > budget {
		return rows, nil
	}
	count := lanes
	if r.Share > lanes {
		count = 1
	}
	for job.Until = int64(plan.setup); job.Until < int64(budget); {
		slice := min(max(firstSlice, job.Until/4), longestSlice)
		if r.Time > 0 {
			slice = min(slice, int64(limit/20)+firstSlice)
			r.report("shrink", int64(time.Since(began)), int64(limit), len(rows))
		} else {
			r.report("shrink", job.Until, int64(budget), len(rows))
		}
		job.Until, job.Beat = min(job.Until+slice, int64(budget)), len(rows)
		jobs := make([]request, count)
		for i := range jobs {
			lane := job
			lane.Seed, lane.Lane = r.Seed, i
			jobs[i] = request{part: i + 1, Search: &lane}
		}
		replies, err := r.do(ctx, jobs)
		if err != nil {
			if outer.Err() == nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
				err = nil
			}
			return rows, err
		}
		done := true
		for _, reply := range replies {
			if reply.Rows != nil && len(reply.Rows) < len(rows) {
				rows = reply.Rows
			}
			done = done && reply.Done
		}
		if done || len(rows) <= job.Bound {
			break
		}
	}
	return rows, nil
}

// searchJob runs a search from its start until it has done so much work. A worker that ran it for
// a while already goes on from there, and any other repeats those steps, to the same effect.
type searchJob struct {
	Rows     []sat.Configuration
	Strategy Strategy
	Seed     uint64
	Lane     int
	Bound    int
	Patience int64
	// Probe is the work for one size of a binary search.
	Probe int64

	Until int64
	// Beat is the size below which rows are worth sending back.
	Beat int
}

// lane is a search that is under way.
type lane struct {
	job  searchJob
	plan indexPlan
	s    *search
	// improved is the work done when a smaller answer was last found.
	improved int64
	done     bool
	bisection
}

func (job *searchJob) run(ctx context.Context, m *model, p *part) (reply, error) {
	l := p.lane
	if l == nil || !l.leadsTo(job) {
		p.ledger, p.lane = nil, nil
		l = &lane{}
		l.plan, _ = m.planIndex(len(job.Rows))
		l.s = newSearch(m, job.Rows, newRandom(job.Seed, job.Lane), l.plan)
		l.improved, p.lane = l.s.work, l
	}
	l.job = *job
	for !l.done && l.s.work < job.Until {
		if err := ctx.Err(); err != nil {
			return reply{}, err
		}
		if job.Strategy == Anneal || job.Strategy == Extremal {
			l.bisect()
		} else {
			l.descend()
		}
	}
	result := reply{Done: l.done}
	if l.s.savedLen() < job.Beat {
		result.Rows = l.s.savedRows()
	}
	return result, nil
}

// leadsTo reports whether the job is this lane's, at this point or a later one.
func (l *lane) leadsTo(job *searchJob) bool {
	was := &l.job
	return was.Until <= job.Until && was.Seed == job.Seed && was.Strategy == job.Strategy && was.Patience == job.Patience &&
		was.Probe == job.Probe && slices.EqualFunc(was.Rows, job.Rows, slices.Equal)
}

// descend takes one step of the weighted search, which drops a row whenever nothing is open.
func (l *lane) descend() {
	s := l.s
	if len(s.open) > 0 {
		s.stepWeighted()
		l.done = s.work-l.improved > max(l.job.Patience, 2*l.improved)
	}
	if len(s.open) == 0 {
		s.save()
		l.improved = s.work
		l.done = len(s.living) <= l.job.Bound || !s.drop()
	}
}
