package measure

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// Self returns this process's usage.
func Self() Usage {
	u, _ := sampleOne(os.Getpid())
	return u
}

// Sample returns the summed usage of a process and its living descendants, so
// that a server behind a wrapper script, or with workers, is measured whole.
func Sample(pid int) (Usage, error) {
	total, err := sampleOne(pid)
	if err != nil {
		return Usage{}, fmt.Errorf("process %d: %w", pid, err)
	}
	for _, child := range Children(pid) {
		if child == os.Getpid() {
			continue // the server started this load generator, which is not part of it
		}
		u, _ := Sample(child) // it may have ended meanwhile
		total.CPU += u.CPU
		total.RSS += u.RSS
		total.PeakRSS += u.PeakRSS
	}
	return total, nil
}

// ProcessCPU returns the CPU time of one process, from the clock that clock_getcpuclockid(3)
// names. That counts nanoseconds. /proc counts ticks of 10 ms, and a short benchmark lasts no
// longer than one of those.
func ProcessCPU(pid int) (time.Duration, error) {
	const cpuClockSched = 2
	var cpu unix.Timespec
	if err := unix.ClockGettime(int32(^pid<<3|cpuClockSched), &cpu); err != nil {
		return 0, os.ErrProcessDone
	}
	return time.Duration(cpu.Nano()), nil
}

// sampleOne returns the usage of one process, without its descendants.
func sampleOne(pid int) (Usage, error) {
	cpu, err := ProcessCPU(pid)
	if err != nil {
		return Usage{}, err
	}
	proc, err := procfs.NewProc(pid)
	if err != nil {
		return Usage{}, err
	}
	// The peak is VmHWM. ru_maxrss would not do, because it starts at the parent's peak.
	status, err := proc.NewStatus()
	return Usage{cpu, int64(status.VmRSS), int64(status.VmHWM)}, err
}

// Children returns the processes that a process has started.
func Children(pid int) []int {
	var pids []int
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		text, _ := os.ReadFile(list)
		for word := range strings.FieldsSeq(string(text)) {
			if child, err := strconv.Atoi(word); err == nil {
				pids = append(pids, child)
			}
		}
	}
	return pids
}

// describeSystem adds to env what only the operating system can tell.
func describeSystem(env map[string]any) {
	var name unix.Utsname
	if unix.Uname(&name) == nil {
		env["kernel"] = unix.ByteSliceToString(name.Release[:])
	}
	fs, err := procfs.NewDefaultFS()
	if err != nil {
		return
	}
	if cpus, err := fs.CPUInfo(); err == nil && len(cpus) > 0 && cpus[0].ModelName != "" {
		env["cpu"] = cpus[0].ModelName
	}
	if mem, err := fs.Meminfo(); err == nil && mem.MemTotalBytes != nil {
		env["memory_bytes"] = float64(*mem.MemTotalBytes)
	}
}
