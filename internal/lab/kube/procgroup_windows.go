package kube

import (
	"os/exec"
	"syscall"
)

// inOwnProcessGroup keeps the console's Ctrl-C from reaching cmd, which we still need after one.
func inOwnProcessGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}
