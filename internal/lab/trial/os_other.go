//go:build !linux

package trial

import (
	"os"
	"os/exec"
)

func startOn(cmd *exec.Cmd, _ []int) error { return cmd.Start() }
func peakAtExit(*os.ProcessState) int64    { return 0 }
