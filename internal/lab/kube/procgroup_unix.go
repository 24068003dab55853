//go:build unix && !linux

package kube

import (
	"os/exec"
	"syscall"
)

// inOwnProcessGroup keeps the terminal's Ctrl-C from reaching cmd, which we still need after one.
func inOwnProcessGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
}
