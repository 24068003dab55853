package trial

import (
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/busyhour/busyhour/internal/measure"
)

// startOn starts cmd confined to cores. Runtimes size their schedulers as they
// start, so the child has to inherit its affinity, from the thread that forks it.
func startOn(cmd *exec.Cmd, cores []int) error {
	cmd.SysProcAttr.Pdeathsig = syscall.SIGKILL // should the lab itself be killed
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

// peakAtExit returns a process's exact peak memory, or 0. ru_maxrss starts at the peak
// of what it was forked from, so for a fork of ours it counts only when it is above ours.
func peakAtExit(state *os.ProcessState, fromShell bool) int64 {
	const slack = 2 << 20 // the kernel's counts of resident pages lag
	usage, ok := state.SysUsage().(*syscall.Rusage)
	if !ok {
		return 0
	}
	if peak := int64(usage.Maxrss) << 10; fromShell || peak > measure.Self().PeakRSS+slack { //nolint:unconvert // it is an int32 on 386
		return peak
	}
	return 0
}
