//go:build unix

// Bench measures twdb on a real nats-server with worker processes, and prints the tables in
// docs/cluster.md. Its arguments choose among the parts same, speed and memory; the default is all.
//
//	go run ./internal/cluster/bench -twdb bin/twdb -server nats-server speed
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"log"
	"strings"
	"time"
)

// workload is a model with the options to cover it by. Its features have 3, 4, 5 and 6 values in turn.
type workload struct {
	features, strength int
	strategy, effort   string
}

func (w workload) String() string {
	return fmt.Sprintf("%d features, t=%d, `%s`, `%s`", w.features, w.strength, w.strategy, w.effort)
}

func (w workload) model() []byte {
	text := []byte("features:\n")
	for f := range w.features {
		text = fmt.Appendf(text, "  f%d: [{each: 1..%d}]\n", f, 3+f%4)
	}
	return append(text, "constraints:\n  - f0 = 1 => f1 <> 2\n  - f2 = f3 => f4 = 1\n"...)
}

func main() {
	l := &lab{}
	flag.StringVar(&l.twdb, "twdb", "bin/twdb", "the program to measure")
	flag.StringVar(&l.serverProgram, "server", "nats-server", "the NATS server's program")
	flag.Func("model", `measure this model instead, as "FEATURES STRENGTH STRATEGY EFFORT"; repeatable`, func(text string) error {
		var w workload
		_, err := fmt.Sscan(text, &w.features, &w.strength, &w.strategy, &w.effort)
		l.chosen = append(l.chosen, w)
		return err
	})
	flag.Parse()
	parts := map[string]func(*lab) error{"same": same, "speed": speed, "memory": memory}
	names := flag.Args()
	if len(names) == 0 {
		names = []string{"same", "speed", "memory"}
	}
	for _, name := range names {
		if parts[name] == nil {
			log.Fatalf("there is no part %q", name)
		}
		if err := l.run(parts[name]); err != nil {
			log.Fatal(err)
		}
		fmt.Println()
	}
}

func (l *lab) workloads(usual []workload) []workload {
	if l.chosen != nil {
		return l.chosen
	}
	return usual
}

// same compares each strategy's output on three workers with a local run's, through each mishap.
func same(l *lab) error {
	fmt.Println("| model | three workers | one killed midway | server killed and restarted midway |\n|---|---|---|---|")
	differ := false
	for _, w := range l.workloads([]workload{
		{16, 4, "divide", "fast"}, {30, 4, "column", "fast"}, {16, 4, "row", "fast"}, {16, 3, "anneal", "normal"}, {16, 3, "extremal", "normal"},
	}) {
		local, err := l.generate(w, 0, disturbance{})
		if err != nil {
			return err
		}
		row := []string{w.String()}
		var midway time.Duration
		for _, mishap := range []func([]*process) error{nil, killOne, l.restartServer} {
			got, err := l.generate(w, 3, disturbance{midway, mishap})
			if err != nil {
				return err
			}
			if mishap == nil {
				midway = got.elapsed / 3
			}
			verdict := "same bytes"
			if !bytes.Equal(got.output, local.output) {
				verdict, differ = "DIFFERENT", true
			}
			row = append(row, verdict)
		}
		fmt.Printf("| %s |\n", strings.Join(row, " | "))
	}
	if differ {
		return errors.New("some output differs from a local run's")
	}
	return nil
}

func killOne(workers []*process) error {
	workers[0].kill()
	return nil
}

// speed times one single-core worker against two, and shows the traffic that larger clusters would share.
func speed(l *lab) error {
	fmt.Println("| model | one worker | two workers | speed-up | CPU of the busier worker | of the coordinator | traffic |\n|---|---|---|---|---|---|---|")
	for _, w := range l.workloads([]workload{{24, 3, "anneal", "best"}, {60, 4, "column", "fast"}}) {
		one, err := l.generate(w, 1, disturbance{})
		if err != nil {
			return err
		}
		two, err := l.generate(w, 2, disturbance{})
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %.1f s | %.1f s | %.2f | %.1f s | %.1f s | %s |\n", w, one.elapsed.Seconds(), two.elapsed.Seconds(),
			one.elapsed.Seconds()/two.elapsed.Seconds(), two.worker.cpu.Seconds(), two.coordinator.cpu.Seconds(), two.traffic)
	}
	return nil
}

// memory compares peak resident memory, less that of the same process on a model with few tuples.
func memory(l *lab) error {
	fmt.Println("| model | one process | largest of four workers | share | coordinator |\n|---|---|---|---|---|")
	for _, w := range l.workloads([]workload{{60, 4, "column", "fast"}}) {
		small := w
		small.features, small.strength = 12, 3
		var runs [4]outcome
		for i, run := range []struct {
			workload
			workers int
		}{{small, 0}, {w, 0}, {small, 4}, {w, 4}} {
			var err error
			if runs[i], err = l.generate(run.workload, run.workers, disturbance{}); err != nil {
				return err
			}
		}
		alone, worker := runs[1].coordinator.megabytes-runs[0].coordinator.megabytes, runs[3].worker.megabytes-runs[2].worker.megabytes
		fmt.Printf("| %s | %.0f MB | %.0f MB | %.0f%% | %.0f MB |\n", w, alone, worker, 100*worker/alone,
			runs[3].coordinator.megabytes-runs[2].coordinator.megabytes)
	}
	return nil
}
