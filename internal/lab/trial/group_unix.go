//go:build unix

package trial

import (
	"os"
	"os/exec"
	"syscall"
)

// inOwnGroup lets one signal reach all that cmd starts, and keeps the terminal's
// Ctrl-C from reaching it before we have noted that the run was interrupted.
func inOwnGroup(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

// These fail only when the group is gone already.
func terminateGroup(p *os.Process) { _ = syscall.Kill(-p.Pid, syscall.SIGTERM) }
func killGroup(p *os.Process)      { _ = syscall.Kill(-p.Pid, syscall.SIGKILL) }
