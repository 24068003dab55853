//go:build unix

package trial

import (
	"os"
	"os/exec"
	"syscall"
)

// inOwnProcessGroup makes cmd the leader of a new process group. One signal then reaches all
// its descendants. The terminal's Ctrl-C no longer reaches it, so the lab sees an interrupt
// before it sees the process die.
func inOwnProcessGroup(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

// These fail only when the group is gone already.
func terminateGroup(p *os.Process) { _ = syscall.Kill(-p.Pid, syscall.SIGTERM) }
func killGroup(p *os.Process)      { _ = syscall.Kill(-p.Pid, syscall.SIGKILL) }
