package peer

import (
	"os"
	"os/exec"
)

// Exec runs cmd to its end, as Windows cannot replace one process with another.
func Exec(cmd *exec.Cmd) error {
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd.Run()
}
