//go:build unix

package peer

import (
	"os/exec"
	"syscall"
)

// Exec replaces this process with cmd, so that whoever started us signals and measures the peer itself. It returns
// only if it fails.
func Exec(cmd *exec.Cmd) error { return syscall.Exec(cmd.Path, cmd.Args, cmd.Environ()) }
