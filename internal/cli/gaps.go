package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/twdb/twdb"
	"github.com/twdb/twdb/cover"
)

// maxGaps is the most missing tuples, and the most feature sets, that coverage lists.
const maxGaps = 1_000_000

// gaps is what the coverage command adds to a summary.
type gaps struct {
	*twdb.Summary
	Sets []featureSet `json:"sets"`
	// Missing has each missing tuple's values by feature.
	Missing []map[string]string `json:"missing"`
	lines   []string
}

// featureSet is the coverage of one combination of features.
type featureSet struct {
	Features []string `json:"features"`
	twdb.Tuples
}

func listGaps(ctx context.Context, s *twdb.Summary, workers int) (*gaps, error) {
	g := &gaps{Summary: s, Sets: []featureSet{}, Missing: []map[string]string{}}
	for _, c := range s.Trees {
		census, err := cover.Tally(ctx, c.Problem, cover.Options{Seed: s.Seed, Workers: workers})
		if err != nil {
			return nil, err
		}
		for features, n := range census.Combinations() {
			if len(g.Sets) == maxGaps {
				break
			}
			set := featureSet{Tuples: twdb.Tuples(n)}
			for _, f := range features {
				set.Features = append(set.Features, c.Tree.Features[f].Name)
			}
			g.Sets = append(g.Sets, set)
		}
		for gap := range census.Gaps(cover.Missing) {
			if len(g.Missing) == maxGaps {
				break
			}
			values, terms := map[string]string{}, []string{}
			for _, choice := range gap.Tuple {
				f := c.Tree.Features[choice.Feature]
				values[f.Name], terms = f.Label(choice.Value), append(terms, c.Tree.Describe(choice.Feature, choice.Value))
			}
			g.Missing, g.lines = append(g.Missing, values), append(g.lines, shellWords(terms))
		}
	}
	return g, nil
}

// print lists the feature sets that fall short, and then the missing tuples as explain takes them.
func (g *gaps) print(w io.Writer) error {
	if len(g.lines) == 0 {
		return nil
	}
	out := bufio.NewWriter(w)
	fmt.Fprintln(out, "feature sets with missing tuples:")
	for _, set := range g.Sets {
		if set.Missing > 0 {
			share := number(set.Covered) + " of " + number(set.Valid)
			fmt.Fprintf(out, "  %6s  %12s  %s\n", percent(set.Covered, set.Valid), share, printable(strings.Join(set.Features, " × ")))
		}
	}
	fmt.Fprintln(out, "missing tuples:")
	for _, line := range g.lines {
		fmt.Fprintln(out, " ", printable(line))
	}
	if more := g.Tuples.Missing - int64(len(g.lines)); more > 0 {
		fmt.Fprintf(out, "  ... and %s more\n", number(more))
	}
	return out.Flush()
}
