package kube

import (
	"os/exec"
	"syscall"
)

// inOwnProcessGroup keeps the terminal's Ctrl-C from reaching cmd, which we still need after
// one. It also has the kernel kill cmd if this process dies.
func inOwnProcessGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
