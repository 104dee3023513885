//go:build unix

package main

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"
)

// lab is a NATS server on a loopback port, with a folder for its store.
type lab struct {
	twdb, serverProgram string
	chosen              []workload

	folder, port string
	server       *process
}

func (l *lab) run(part func(*lab) error) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	_, l.port, _ = net.SplitHostPort(listener.Addr().String())
	if err := listener.Close(); err != nil {
		return err
	}
	if l.folder, err = os.MkdirTemp("", "twdb-bench-"); err != nil {
		return err
	}
	if err = l.startServer(); err == nil {
		err = part(l)
		l.server.kill()
	}
	return errors.Join(err, os.RemoveAll(l.folder))
}

func (l *lab) startServer() error {
	server, err := l.start(l.serverProgram, "--jetstream", "--addr", "127.0.0.1", "--port", l.port, "--store_dir", l.folder)
	if err != nil {
		return err
	}
	l.server = server
	return server.await("Server is ready")
}

func (l *lab) restartServer([]*process) error {
	l.server.kill()
	time.Sleep(time.Second)
	return l.startServer()
}

// process is a single-core child. Its standard error is a file, so that it can be read while it runs.
type process struct {
	*exec.Cmd
	stdout bytes.Buffer
	log    string
	// ended is closed once it has been waited for.
	ended chan struct{}
}

func (l *lab) start(program string, args ...string) (*process, error) {
	log, err := os.CreateTemp(l.folder, filepath.Base(program))
	if err != nil {
		return nil, err
	}
	p := &process{Cmd: exec.Command(program, args...), log: log.Name(), ended: make(chan struct{})}
	p.Env, p.Stdout, p.Stderr = append(os.Environ(), "GOMAXPROCS=1"), &p.stdout, log
	if err := errors.Join(p.Start(), log.Close()); err != nil {
		return nil, err
	}
	go func() {
		defer close(p.ended)
		_ = p.Wait() // callers read ProcessState
	}()
	return p, nil
}

func (p *process) notes() string {
	text, _ := os.ReadFile(p.log) // callers report what is missing
	return string(text)
}

func (p *process) await(note string) error {
	for deadline := time.Now().Add(time.Minute); !strings.Contains(p.notes(), note); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.kill()
			return fmt.Errorf("%s never said %q:\n%s", p.Path, note, p.notes())
		}
	}
	return nil
}

func (p *process) kill() {
	_ = p.Process.Kill() // it may have ended
	<-p.ended
}

type usage struct {
	cpu       time.Duration
	megabytes float64
}

func (p *process) usage() usage {
	peak := float64(p.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	if runtime.GOOS == "darwin" { // which counts bytes
		peak /= 1024
	}
	return usage{p.ProcessState.UserTime() + p.ProcessState.SystemTime(), peak}
}

type outcome struct {
	output      []byte
	elapsed     time.Duration
	traffic     string
	coordinator usage
	worker      usage // the most of any
}

// disturbance is a mishap, if do is set, and when in a run it comes.
type disturbance struct {
	after time.Duration
	do    func(workers []*process) error
}

// generate covers a workload with so many workers, or with none in one process.
func (l *lab) generate(w workload, count int, mishap disturbance) (o outcome, err error) {
	model, url := filepath.Join(l.folder, "model.yaml"), "nats://127.0.0.1:"+l.port
	if err := os.WriteFile(model, w.model(), 0o600); err != nil {
		return o, err
	}
	var workers []*process
	defer func() {
		for _, worker := range workers {
			worker.kill()
			o.worker = usage{max(o.worker.cpu, worker.usage().cpu), max(o.worker.megabytes, worker.usage().megabytes)}
		}
	}()
	for range count {
		worker, err := l.start(l.twdb, "worker", "--cluster", url)
		if err != nil {
			return o, err
		}
		workers = append(workers, worker)
		if err := worker.await("waiting for jobs"); err != nil {
			return o, err
		}
	}
	args := []string{"generate", "--features", model, "-t", fmt.Sprint(w.strength), "--strategy", w.strategy, "--effort", w.effort}
	if count > 0 {
		args = append(args, "--cluster", url)
	}
	started := time.Now()
	coordinator, err := l.start(l.twdb, args...)
	if err != nil {
		return o, err
	}
	if mishap.do != nil {
		select {
		case <-coordinator.ended:
			err = fmt.Errorf("%s ended before its mishap", w)
		case <-time.After(mishap.after):
			err = mishap.do(workers)
		}
	}
	<-coordinator.ended
	o = outcome{output: coordinator.stdout.Bytes(), elapsed: time.Since(started), coordinator: coordinator.usage()}
	_, o.traffic, _ = strings.Cut(coordinator.notes(), "cluster: ")
	o.traffic, _, _ = strings.Cut(o.traffic, "\n")
	if !coordinator.ProcessState.Success() || count > 0 && !strings.Contains(o.traffic, "jobs") {
		err = errors.Join(err, fmt.Errorf("%s: %v\n%s", w, coordinator.ProcessState, coordinator.notes()))
	}
	return o, err
}
