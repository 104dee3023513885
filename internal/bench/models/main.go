//go:build unix

// Command models measures twdb generate on covering-array models, beside PICT and FastCA where
// they are on PATH, checks every answer, and prints a Markdown table.
//
//	go run ./internal/bench/models -effort fast,normal -match constrained/
//	go run ./internal/bench/models -effort fast 10^2,4,3^2,2^7:9
//
// An argument names the sizes of an unconstrained model and a strength. With none, it runs the
// lines of the targets file.
package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

type options struct {
	twdb, targets, match       string
	efforts, strategies, peers string
	peerLimit                  time.Duration
}

func main() {
	var o options
	flag.StringVar(&o.twdb, "twdb", "bin/twdb", "the binary to measure")
	flag.StringVar(&o.targets, "targets", "../shared/models/targets.tsv", "the list of models and strengths")
	flag.StringVar(&o.match, "match", "", "a regular expression that `model:strength` must match")
	flag.StringVar(&o.efforts, "effort", "fast,normal", "the efforts to run")
	flag.StringVar(&o.strategies, "strategy", "auto", "the strategies to run")
	flag.StringVar(&o.peers, "peers", "pict,FastCA", "the peers to run, if they are on PATH")
	flag.DurationVar(&o.peerLimit, "peer-limit", 10*time.Second, "how long a peer may take")
	flag.Parse()
	if err := o.run(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "models:", err)
		os.Exit(1)
	}
}

func (o options) run(shapes []string) error {
	dir, err := os.MkdirTemp("", "twdb-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	targets, err := o.choose(shapes, dir)
	if err != nil {
		return err
	}
	// Every process runs before any answer is checked. A child's peak memory starts from its
	// parent's, which checking would raise.
	tools := o.tools()
	outcomes := make([][]outcome, len(targets))
	for i, t := range targets {
		fmt.Fprintf(os.Stderr, "%s:%d\n", t.name, t.strength)
		for j, tool := range tools {
			out, err := tool.run(t, filepath.Join(dir, fmt.Sprint(i, "-", j)))
			if err != nil {
				return fmt.Errorf("%s on %s: %w", tool.name, t.name, err)
			}
			outcomes[i] = append(outcomes[i], out)
		}
	}
	header := []string{"model", "t", "best known"}
	for _, tool := range tools {
		header = append(header, tool.name)
	}
	printRow(header)
	printRow(slices.Repeat([]string{"---"}, len(header)))
	for i, t := range targets {
		cells := []string{t.name, fmt.Sprint(t.strength), t.bestKnown}
		for j, out := range outcomes[i] {
			cell, err := out.describe(t)
			if err != nil {
				return fmt.Errorf("%s on %s at strength %d: %w", tools[j].name, t.name, t.strength, err)
			}
			cells = append(cells, cell)
		}
		printRow(cells)
	}
	return nil
}

func printRow(cells []string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

func (o options) choose(shapes []string, dir string) ([]target, error) {
	if len(shapes) > 0 {
		return shapeTargets(shapes, dir)
	}
	match, err := regexp.Compile(o.match)
	if err != nil {
		return nil, err
	}
	targets, err := readTargets(o.targets)
	return slices.DeleteFunc(targets, func(t target) bool { return !match.MatchString(fmt.Sprint(t.name, ":", t.strength)) }), err
}

func (o options) tools() []tool {
	var tools []tool
	for _, peer := range []tool{{"pict", o.pict}, {"FastCA", o.fastCA}} {
		if _, err := exec.LookPath(peer.name); err == nil && slices.Contains(strings.Split(o.peers, ","), peer.name) {
			tools = append(tools, peer)
		}
	}
	for strategy := range strings.SplitSeq(o.strategies, ",") {
		for effort := range strings.SplitSeq(o.efforts, ",") {
			tools = append(tools, tool{strings.TrimPrefix(strategy+" "+effort, "auto "), func(t target, out string) (outcome, error) {
				return o.generate(t, out, "--strategy", strategy, "--effort", effort)
			}})
		}
	}
	return tools
}
