//go:build !linux

package trial

import (
	"errors"
	"os"
	"os/exec"
	"time"
)

func startOn(cmd *exec.Cmd, _ []int) error    { return cmd.Start() }
func peakAtExit(*os.ProcessState, bool) int64 { return 0 }

// A fork serves to measure peak memory, which needs Linux.
type fork struct{ setupCPU time.Duration }

func canForkFromShell(*exec.Cmd, []string) bool     { return false }
func forkFromShell(*exec.Cmd, []int) (*fork, error) { return nil, errors.ErrUnsupported }
func (*fork) exec(*exec.Cmd)                        {}
func (*fork) release()                              {}
