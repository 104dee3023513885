package cover_test

import (
	"context"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/twdb/twdb/cover"
	"github.com/twdb/twdb/sat"
)

// unreliable is an executor whose workers lose their memory, swap parts, and run jobs twice or late.
type unreliable struct {
	random  *rand.Rand
	id      string
	workers [3]*cover.Worker
	late    []cover.Job
	parts   map[int]bool
}

func (e *unreliable) Map(ctx context.Context, shared cover.Shared, jobs []cover.Job) (results [][]byte, err error) {
	if shared.ID != e.id {
		e.id, e.workers, e.late = shared.ID, [3]*cover.Worker{}, nil
	}
	for _, job := range jobs {
		e.parts[job.Part] = true
		i := job.Part % len(e.workers)
		switch e.random.IntN(150) {
		case 0:
			e.workers[i] = nil
		case 1:
			i = e.random.IntN(len(e.workers))
		case 2, 3:
			e.late = append(e.late, job)
		}
		if e.workers[i] == nil {
			if e.workers[i], err = cover.NewWorker(shared.Data); err != nil {
				return nil, err
			}
		}
		if len(e.late) > 0 && e.random.IntN(8) == 0 {
			if _, err := e.workers[i].Run(ctx, e.late[0]); err != nil {
				return nil, err
			}
			e.late = e.late[1:]
		}
		result, err := e.workers[i].Run(ctx, job)
		if err != nil {
			return nil, err
		}
		results = append(results, result)
	}
	return results, nil
}

func TestRowsDoNotDependOnWhereJobsRun(t *testing.T) {
	cover.PartitionEverything(t)
	p := plain(3, 5, 4, 4, 3, 3, 2, 2)
	f := p.Formula
	f.Forbid(constraint, sat.Tuple{{Feature: 0, Value: 0}, {Feature: 1, Value: 0}, {Feature: 5, Value: 0}})
	f.Forbid(constraint, sat.Tuple{{Feature: 0, Value: 0}, {Feature: 5, Value: 1}, {Feature: 6, Value: 0}})
	f.Forbid(constraint, sat.Tuple{{Feature: 1, Value: 0}, {Feature: 5, Value: 1}, {Feature: 6, Value: 1}})
	p.Fixed, p.Covered = []sat.Configuration{{1, sat.Any, 2, sat.Any, 0, 0, 0}}, []sat.Configuration{{2, 2, 2, 2, 2, sat.Any, 0}}
	for strategy := range cover.Strategy(len(cover.Strategies)) {
		o := cover.Options{Strategy: strategy, Share: 2, Workers: 1}
		if strategy >= cover.Anneal {
			o.Share = 20
		}
		want := solve(t, p, o)
		checkCovers(t, p, want)
		o.Workers = 7
		if got := solve(t, p, o); !reflect.DeepEqual(got, want) {
			t.Errorf("%v: seven goroutines and one differ", strategy)
		}
		executor := &unreliable{random: rand.New(rand.NewPCG(1, 1)), parts: map[int]bool{}}
		o.Executor = executor
		if got := solve(t, p, o); !reflect.DeepEqual(got, want) {
			t.Errorf("%v: a cluster and one goroutine differ", strategy)
		}
		if strategy != cover.Divide && len(executor.parts) < 12 {
			t.Errorf("%v: the tuples were cut into only %d parts", strategy, len(executor.parts))
		}
	}
}

func TestWorkerRefusesWhatIsNotAModel(t *testing.T) {
	if _, err := cover.NewWorker([]byte("not a model")); err == nil {
		t.Error("no error")
	}
}
