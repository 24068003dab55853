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

// This file starts a command so that the kernel can tell its peak memory.
//
// A process's ru_maxrss starts at the size of the process that it was forked from,
// and the lab is many times larger than a small command. Sampling comes too late
// for one that lives a few milliseconds. So a shell, which is small, does the
// fork. The lab then ends that shell, adopts the fork, and tells it to become the
// command. From there on it is the lab's child like any other.

const (
	shell = "/bin/sh"
	// The last command keeps the shell from running the subshell in its own process.
	forkScript = `(echo >&3 && read -r busyhour_start <&3 && exec "$@" 3<&-); :`
	// A fork does not inherit Pdeathsig. This kills its group if the lab itself is killed.
	guardScript = `echo; read -r line; kill -s KILL -- "-$1"`
)

// A fork is a process that waits to become a command.
type fork struct {
	process  *os.Process
	control  *os.File // the other end is its descriptor 3
	guard    *exec.Cmd
	lifeline io.Closer // the guard acts when this closes, as it does when the lab dies

	setupCPU time.Duration // that it took before it became the command
}

// forkSmall readies a fork for cmd. On an error cmd has not run, and can still be started in the usual way.
func forkSmall(cmd *exec.Cmd, cores []int) (*fork, error) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	_ = unix.SetNonblock(ends[0], true) // so that a read can have a deadline
	ours, theirs := os.NewFile(uintptr(ends[0]), "control"), os.NewFile(uintptr(ends[1]), "control")

	parent := exec.Command(shell, slices.Concat([]string{"-c", forkScript, "sh"}, cmd.Args)...)
	parent.Dir, parent.Env, parent.Stdout, parent.Stderr = cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr
	parent.ExtraFiles = []*os.File{theirs}
	inOwnGroup(parent)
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
	f.setupCPU = cpuSoFar(f.process.Pid)
	return f, nil
}

// cpuSoFar returns the CPU time of a process to the nanosecond, or 0.
func cpuSoFar(pid int) time.Duration {
	const schedulerClock = 2
	clock := int32(^pid<<3 | schedulerClock) // as clock_getcpuclockid(3) makes it
	var used unix.Timespec
	_ = unix.ClockGettime(clock, &used)
	return time.Duration(used.Nano())
}

// adopting guards the attribute that has this whole process adopt orphans.
var adopting sync.Mutex

// adoptFrom ends the shell, and makes its fork our child and the leader of a group.
func (f *fork) adoptFrom(parent *exec.Cmd) error {
	_ = f.control.SetReadDeadline(time.Now().Add(10 * time.Second))
	_, notForked := f.control.Read(make([]byte, 1))
	forks := measure.Children(parent.Process.Pid)

	// Only for this moment, since we would never wait for any other orphan.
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

// startGuard returns when the guard is idle, so that its start does not compete with the command.
func (f *fork) startGuard() (err error) {
	f.guard = exec.Command(shell, "-c", guardScript, "sh", strconv.Itoa(f.process.Pid))
	inOwnGroup(f.guard)
	f.lifeline, err = f.guard.StdinPipe()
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

// become has the fork run cmd, which can then be waited for as if it had been started.
func (f *fork) become(cmd *exec.Cmd) {
	cmd.Process = f.process
	_, _ = f.control.WriteString("\n") // if the fork has died, Wait will say so
	f.control.Close()
}

// release is called once the command has ended.
func (f *fork) release() {
	_ = f.guard.Process.Kill()
	_ = f.guard.Wait() // it says that it was killed
}
