//go:build !unix

package runner

import (
	"os"
	"os/exec"
)

// Without process groups, only the command's own process is ended.

func startGroup(*exec.Cmd) {}

func killGroup(*os.Process) {}
