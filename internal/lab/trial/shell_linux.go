package trial

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/busyhour/busyhour/internal/measure"
)

// This file starts a command in such a way that the kernel reports its true peak memory.
//
// A process's ru_maxrss starts at the size of the process that forked it, and the lab is many
// times larger than a small command. Sampling is no help for a command that lives a few
// milliseconds. So the command is forked from a shell, which is small:
//
//  1. The shell forks a subshell, which reports on descriptor 3 and then waits there.
//  2. The lab kills the shell, and adopts the subshell as its own child.
//  3. The lab starts its clock, and tells the subshell to exec the command.

const (
	shell = "/bin/sh"
	// forkScript is step 1. The final ":" is needed, or the shell would run the subshell
	// without forking.
	forkScript = `(echo >&3 && read -r busyhour_start <&3 && exec "$@" 3<&-); :`
	// guardScript kills the command's process group when its own standard input closes. It
	// replaces Pdeathsig, which a forked process does not inherit.
	guardScript = `echo; read -r line; kill -s KILL -- "-$1"`
)

// A fork is a subshell that waits to exec a command.
type fork struct {
	process    *os.Process
	control    *os.File // the other end is its descriptor 3
	guard      *exec.Cmd
	guardStdin io.Closer // the guard acts when this closes, as it does when the lab dies

	setupCPU time.Duration // the CPU time that it used before the exec
}

// forkFromShell prepares a fork for cmd. After an error, cmd has not run, and can still be
// started in the usual way.
func forkFromShell(cmd *exec.Cmd, cores []int) (*fork, error) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	_ = unix.SetNonblock(ends[0], true) // so that a read can have a deadline
	ours, theirs := os.NewFile(uintptr(ends[0]), "control"), os.NewFile(uintptr(ends[1]), "control")

	parent := exec.Command(shell, slices.Concat([]string{"-c", forkScript, "sh"}, cmd.Args)...)
	parent.Dir = cmd.Dir
	parent.Env = cmd.Env
	parent.Stdout, parent.Stderr = cmd.Stdout, cmd.Stderr
	parent.ExtraFiles = []*os.File{theirs}
	inOwnProcessGroup(parent)
	err = startOn(parent, cores)
	theirs.Close()
	f := &fork{control: ours}
	if err == nil {
		err = f.adoptFrom(parent)
	}
	if err == nil {
		err = f.startGuard()
	}
	if err != nil {
		ours.Close() // which ends the fork
		if f.process != nil {
			_, _ = f.process.Wait()
		}
		return nil, err
	}
	f.setupCPU, _ = measure.ProcessCPU(f.process.Pid) // 0 if it has died, which Wait will report
	return f, nil
}

// adopting guards PR_SET_CHILD_SUBREAPER, which applies to this whole process.
var adopting sync.Mutex

// adoptFrom ends the shell, and makes its fork our child and the leader of a group.
func (f *fork) adoptFrom(parent *exec.Cmd) error {
	_ = f.control.SetReadDeadline(time.Now().Add(10 * time.Second))
	_, notForked := f.control.Read(make([]byte, 1))
	forks := measure.Children(parent.Process.Pid)

	// We are a subreaper only while the shell dies. Any other orphan that we adopted would
	// remain a zombie, since nothing waits for it.
	adopting.Lock()
	refused := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
	_ = parent.Process.Kill()
	_ = parent.Wait() // it says that it was killed
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0)
	adopting.Unlock()

	if err := errors.Join(notForked, refused); err != nil {
		return err
	}
	if len(forks) != 1 {
		return errors.New("the shell's fork is not to be seen")
	}

	// This is allowed only for a child of ours that has not run a program yet.
	err := syscall.Setpgid(forks[0], forks[0])
	if err == nil {
		f.process, err = os.FindProcess(forks[0])
	}
	return err
}

// startGuard starts the guard. It waits until the guard is idle, so that the guard's start
// does not compete with the command.
func (f *fork) startGuard() (err error) {
	f.guard = exec.Command(shell, "-c", guardScript, "sh", strconv.Itoa(f.process.Pid))
	inOwnProcessGroup(f.guard)
	f.guardStdin, err = f.guard.StdinPipe()
	if err != nil {
		return err
	}

	ready, err := f.guard.StdoutPipe()
	if err != nil {
		return err
	}
	if err := f.guard.Start(); err != nil {
		return err
	}

	_, err = ready.Read(make([]byte, 1))
	if err != nil {
		f.release()
	}
	return err
}

// exec tells the fork to run cmd. After that, cmd.Wait works as if cmd.Start had been called.
func (f *fork) exec(cmd *exec.Cmd) {
	cmd.Process = f.process
	_, _ = f.control.WriteString("\n") // if the fork has died, Wait will say so
	f.control.Close()
}

// release stops the guard. Call it when the command has ended.
func (f *fork) release() {
	_ = f.guard.Process.Kill()
	_ = f.guard.Wait() // it says that it was killed
}
