package runner

import (
	"context"
	"slices"

	"github.com/twdb/twdb"
	"github.com/twdb/twdb/sat"
)

// Diagnosis is what was learnt of why cases fail.
type Diagnosis struct {
	Causes []Cause `json:"causes"`
	// Flaky are the cases that passed when their configuration was run again.
	Flaky  []int `json:"flaky,omitempty"`
	Probes int   `json:"probes"`
}

// Cause is a combination of values that no passing case holds.
type Cause struct {
	// Values are written feature=value. There are none where every case fails.
	Values []string `json:"values"`
	// Cases are the failed cases that hold it.
	Cases []int `json:"cases"`
	// Confirmed is set where it failed with every other value that was tried beside it. Otherwise the
	// probes ran out, and it is only the likeliest.
	Confirmed bool `json:"confirmed"`
}

// Diagnose runs at most so many more cases of the plan, to find the smallest combinations that fail.
func (r *Runner) Diagnose(ctx context.Context, plan *Plan, probes int) (Diagnosis, error) {
	d := Diagnosis{Causes: []Cause{}}
	byTree := make([][]*Trial, len(plan.Summary.Trees))
	for _, trial := range r.Trials {
		if trial.Status != Skipped {
			byTree[trial.Tree] = append(byTree[trial.Tree], trial)
		}
	}
	for tree, trials := range byTree {
		coverage := plan.Summary.Trees[tree]
		inquiry := newInquiry(coverage.Problem.Formula, probes-d.Probes, r.prober(ctx, plan, tree))
		for _, trial := range trials {
			inquiry.note(trial.Configuration, trial.Status.IsFailure())
		}
		findings, err := inquiry.explain()
		if d.Probes = probes - inquiry.budget; err != nil {
			return d, err
		}
		for _, finding := range findings {
			cause := Cause{Values: []string{}, Confirmed: finding.confirmed}
			for _, choice := range finding.tuple {
				cause.Values = append(cause.Values, coverage.Tree.Describe(choice.Feature, choice.Value))
			}
			cause.Cases = failedCases(trials, func(t *Trial) bool { return holds(t.Configuration, finding.tuple) })
			d.Causes = append(d.Causes, cause)
		}
		d.Flaky = append(d.Flaky, failedCases(trials, func(t *Trial) bool { return inquiry.isFlaky(t.Configuration) })...)
	}
	return d, nil
}

func failedCases(trials []*Trial, test func(*Trial) bool) []int {
	numbers := []int{}
	for _, trial := range trials {
		if trial.Status.IsFailure() && test(trial) {
			numbers = append(numbers, trial.Number)
		}
	}
	return numbers
}

func (r *Runner) prober(ctx context.Context, plan *Plan, tree int) prober {
	return func(c sat.Configuration) (Status, error) {
		// A failure that is run again keeps its literals, which may be what makes it fail.
		again := &Trial{Recipe: twdb.Recipe{Tree: tree, Configuration: c}}
		for _, t := range r.Trials {
			if t.Tree == tree && t.Status.IsFailure() && slices.Equal(t.Configuration, c) {
				again = t
			}
		}
		trial, err := plan.trial(len(r.Trials)+1, again.Recipe)
		if trial == nil {
			return Skipped, err
		}
		if again.Values != nil {
			trial.Values = again.Values
		}
		trial.Probe = true
		err = r.Run(ctx, func(yield func(*Trial, error) bool) { yield(trial, nil) })
		return trial.Status, err
	}
}
