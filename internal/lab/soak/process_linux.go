package soak

import (
	"context"
	"fmt"
	"os"

	"github.com/prometheus/procfs"

	"github.com/busyhour/busyhour/internal/measure"
)

// Local returns the Process of a service on this machine, with its descendants.
func Local(pid int) (Process, error) {
	started, alive := startTime(pid)
	if !alive {
		return nil, fmt.Errorf("there is no process %d", pid)
	}
	return func(context.Context) (Usage, error) {
		usage, err := measure.Sample(pid)
		// During a soak of days, another process may get the same id.
		if now, alive := startTime(pid); !alive || now != started {
			return Usage{}, ErrEnded
		}
		return Usage{usage, descriptorsOf(pid)}, err
	}, nil
}

// startTime returns when a process started, in clock ticks since boot.
func startTime(pid int) (ticks uint64, alive bool) {
	proc, err := procfs.NewProc(pid)
	if err != nil {
		return 0, false
	}
	stat, err := proc.Stat()
	return stat.Starttime, err == nil && stat.State != "Z"
}

// descriptorsOf counts the open descriptors of a process and its descendants. It leaves out this process, and
// cannot see those of another user.
func descriptorsOf(pid int) (n int) {
	if proc, err := procfs.NewProc(pid); err == nil && pid != os.Getpid() {
		n, _ = proc.FileDescriptorsLen()
		for _, child := range measure.Children(pid) {
			n += descriptorsOf(child)
		}
	}
	return n
}
