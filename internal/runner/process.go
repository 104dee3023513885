package runner

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"
)

// How much of a command's output is kept. Its end usually says the most.
const (
	outputHead = 4 << 10
	outputTail = 12 << 10
)

// lingering is how long a process that left its command's group may keep the command's streams open.
const lingering = 200 * time.Millisecond

// execute runs a program to its end, and then ends whatever else is in its process group.
func execute(ctx context.Context, path string, args, env []string, stdin []byte, timeout time.Duration) (Result, error) {
	// With a pipe of its own, exec would wait for every process that inherited it.
	reader, writer, err := os.Pipe()
	if err != nil {
		return Result{}, err
	}
	defer reader.Close()
	limited := ctx
	if timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	cmd := exec.CommandContext(limited, path)
	cmd.Args, cmd.Env, cmd.WaitDelay = args, env, lingering
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(stdin), writer, writer
	startGroup(cmd)
	started := time.Now()
	if err := errors.Join(cmd.Start(), writer.Close()); err != nil {
		return Result{}, fmt.Errorf("start %s: %w", args[0], err)
	}
	var output clipped
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		output.readFrom(reader)
	}()
	_ = cmd.Wait() // ProcessState has all that matters
	result := Result{Status: Passed, Exit: cmd.ProcessState.ExitCode(), Seconds: seconds(time.Since(started))}
	switch {
	case cmd.ProcessState.Success():
	case limited.Err() != nil:
		result.Status, result.Reason = TimedOut, fmt.Sprintf("timed out after %v", timeout)
	default:
		result.Status, result.Reason = Failed, cmd.ProcessState.String()
	}
	killGroup(cmd.Process)
	defer time.AfterFunc(lingering, func() { _ = reader.Close() }).Stop()
	<-drained
	result.Output = output.String()
	return result, ctx.Err()
}

// clipped is the start and end of a stream.
type clipped struct {
	kept    []byte
	dropped int64
}

func (c *clipped) readFrom(r io.Reader) {
	for buffer := make([]byte, outputHead); ; {
		n, err := r.Read(buffer)
		c.kept = append(c.kept, buffer[:n]...)
		if excess := len(c.kept) - outputHead - outputTail; excess > 0 {
			c.kept = append(c.kept[:outputHead], c.kept[outputHead+excess:]...)
			c.dropped += int64(excess)
		}
		if err != nil {
			return
		}
	}
}

func (c *clipped) String() string {
	if c.dropped == 0 {
		return string(c.kept)
	}
	return fmt.Sprintf("%s\n[%d bytes left out]\n%s", c.kept[:outputHead], c.dropped, c.kept[outputHead:])
}
