package trial

import (
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/busyhour/busyhour/internal/measure"
)

// startOn starts cmd confined to cores. A runtime sizes its scheduler as it starts, so it
// would be too late to set the affinity afterwards. The child inherits it instead, from the
// thread that forks it.
func startOn(cmd *exec.Cmd, cores []int) error {
	cmd.SysProcAttr.Pdeathsig = syscall.SIGKILL // in case the lab itself is killed
	if cores == nil {
		return cmd.Start()
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	var ours, theirs unix.CPUSet
	if err := unix.SchedGetaffinity(0, &ours); err != nil {
		return err
	}

	for _, core := range cores {
		theirs.Set(core)
	}
	if err := unix.SchedSetaffinity(0, &theirs); err != nil {
		return err
	}
	defer func() { _ = unix.SchedSetaffinity(0, &ours) }() // it was allowed a moment ago
	return cmd.Start()
}

// peakAtExit returns a process's exact peak memory, or 0 if that is not known. ru_maxrss
// starts at the size of the parent. So for a process that the lab forked itself, it can be
// trusted only if it exceeds the lab's own peak.
func peakAtExit(state *os.ProcessState, fromShell bool) int64 {
	const slack = 2 << 20 // the kernel's counts of resident pages lag
	usage, ok := state.SysUsage().(*syscall.Rusage)
	if !ok {
		return 0
	}
	peak := int64(usage.Maxrss) << 10 //nolint:unconvert // it is an int32 on 386
	if fromShell || peak > measure.Self().PeakRSS+slack {
		return peak
	}
	return 0
}
