//go:build unix

package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"
)

// tool is a generator. It may write files whose names start with out.
type tool struct {
	name string
	run  func(t target, out string) (outcome, error)
}

// outcome is a run of a tool. One with no answer has only a note.
type outcome struct {
	answer    string
	casa      bool
	wall, cpu time.Duration
	megabytes int64
	note      string
}

// describe checks the answer, and gives its rows, wall and CPU seconds, and peak memory.
func (o outcome) describe(t target) (string, error) {
	if o.answer == "" {
		return o.note, nil
	}
	m, err := readModel(t.path)
	if err != nil {
		return "", err
	}
	columns, err := m.readAnswer(o.answer, o.casa)
	if err != nil {
		return "", err
	}
	text := fmt.Sprintf("**%d** %.3f s, %.2f CPU, %d MB", len(columns[0]), o.wall.Seconds(), o.cpu.Seconds(), o.megabytes)
	if o.note != "" {
		text = fmt.Sprintf("**%d** %s", len(columns[0]), o.note)
	}
	return text, m.check(columns, t)
}

// measure runs a whole process, with its standard output in a file.
func measure(cmd *exec.Cmd, out string) (outcome, error) {
	file, err := os.Create(out)
	if err != nil {
		return outcome{}, err
	}
	defer file.Close()
	var stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = file, &stderr
	began := time.Now()
	if err := cmd.Run(); err != nil {
		return outcome{}, fmt.Errorf("%w: %s", err, &stderr)
	}
	state := cmd.ProcessState
	peak := state.SysUsage().(*syscall.Rusage).Maxrss >> 10
	if runtime.GOOS == "darwin" { // which counts bytes, not kilobytes
		peak >>= 10
	}
	return outcome{answer: out, wall: time.Since(began), cpu: state.UserTime() + state.SystemTime(), megabytes: peak}, nil
}

func (o options) generate(t target, out string, flags ...string) (outcome, error) {
	return measure(exec.Command(o.twdb, append([]string{"generate", "--features", t.path, "-t", fmt.Sprint(t.strength)}, flags...)...), out)
}

func (o options) pict(t target, out string) (outcome, error) {
	if filepath.Ext(t.path) != ".pict" {
		return outcome{note: "-"}, nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), o.peerLimit)
	defer cancel()
	result, err := measure(exec.CommandContext(ctx, "pict", t.path, fmt.Sprint("/o:", t.strength)), out)
	if ctx.Err() != nil {
		return outcome{note: fmt.Sprint("over ", o.peerLimit)}, nil
	}
	return result, err
}

// fastCA shrinks an answer of the column strategy, since it builds none of its own. The note has
// when it reached its last size, and how long a whole twdb process needs to do as well.
func (o options) fastCA(t target, dir string) (outcome, error) {
	if !t.raced {
		return outcome{note: "-"}, nil
	}
	if err := o.prepareFastCA(t, dir); err != nil {
		return outcome{}, err
	}
	// It checks its own answer at the end, which is slow and not needed.
	ctx, cancel := context.WithTimeout(context.Background(), o.peerLimit+2*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, "FastCA", "model", "constraints", fmt.Sprint(int(o.peerLimit.Seconds())), "1", "start")
	cmd.Dir = dir
	log, err := cmd.Output()
	if err != nil && ctx.Err() == nil {
		return outcome{}, err
	}
	var reached float64
	var rows int
	for line := range strings.Lines(string(log)) {
		var seconds float64
		var size int
		if _, err := fmt.Sscan(line, &seconds, &size); err == nil {
			reached, rows = seconds, size
		}
	}
	if rows == 0 {
		return outcome{note: fmt.Sprint("over ", o.peerLimit)}, nil
	}
	passed, err := o.timeToReach(t, rows, filepath.Join(dir, "race"))
	return outcome{answer: filepath.Join(dir, "___FastCA_temp_CA_file"), casa: true, note: fmt.Sprintf("at %.3f s; twdb %s", reached, passed)}, err
}

// prepareFastCA writes the model in CASA's format, and the starting rows.
func (o options) prepareFastCA(t target, dir string) error {
	m, err := readModel(t.path)
	if err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	start, err := o.generate(t, filepath.Join(dir, "start"), "--strategy", "column", "--effort", "fast")
	if err != nil {
		return err
	}
	rows, err := os.ReadFile(start.answer)
	if err != nil {
		return err
	}
	_, rows, _ = bytes.Cut(rows, []byte("\n"))
	first := []int{0}
	sizes := fmt.Sprintln(t.strength, len(m.sizes))
	for f, size := range m.sizes {
		first, sizes = append(first, first[f]+size), fmt.Sprint(sizes, size, "\n")
	}
	constraints := fmt.Appendln(nil, len(m.forbidden))
	for _, combination := range m.forbidden {
		constraints = fmt.Appendln(constraints, len(combination))
		for _, c := range combination {
			constraints = fmt.Appendln(constraints, "-", first[c.feature]+c.value)
		}
	}
	for name, data := range map[string][]byte{"model": []byte(sizes), "constraints": constraints, "start": bytes.ReplaceAll(rows, []byte(","), []byte(" "))} {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			return err
		}
	}
	return nil
}

// timeToReach runs twdb with ever more time, until it has no more than so many rows.
func (o options) timeToReach(t target, rows int, out string) (string, error) {
	for limit := 4 * time.Millisecond; limit < o.peerLimit; limit += limit / 2 {
		result, err := o.generate(t, out, "--time", limit.String())
		if err != nil {
			return "", err
		}
		answer, err := os.ReadFile(out)
		if err != nil || bytes.Count(answer, []byte("\n"))-1 <= rows {
			return fmt.Sprintf("at %.3f s", result.wall.Seconds()), err
		}
	}
	return "never", nil
}
