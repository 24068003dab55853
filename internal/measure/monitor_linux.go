package measure

import (
	"cmp"
	"os"
	"slices"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// A Monitor follows the conditions of a measurement. It reads the kernel's
// counters at the two ends, and does nothing in between.
type Monitor struct {
	serverPID            int
	cores                []int
	cgroup, serverCgroup cgroup
	first                *snapshot // nil if /proc cannot be read
}

// A snapshot is the kernel's counters at one moment.
type snapshot struct {
	at       time.Time
	cores    map[int64]procfs.CPUStat // all the machine's
	runnable int                      // threads, on the whole machine
	// ours is the CPU time of this process, the server, and their descendants.
	ours        time.Duration
	serverEnded bool
}

// tick is the unit, in seconds, in which /proc counts CPU time.
const tick = 0.01

// StartMonitor starts to follow the conditions. The measurement consists of this process, the
// server if serverPID is not 0, and the descendants of both. Everything else counts as another
// program. Cores are those that the measurement runs on; nil means all that it may use.
func StartMonitor(serverPID int, cores []int) Monitor {
	m := Monitor{serverPID: serverPID, cores: slices.Clone(cores), cgroup: cgroupOf("/", os.Getpid())}
	if cores == nil {
		m.cores = AllowedCores(0)
	}
	if serverPID != 0 {
		m.cores = append(m.cores, AllowedCores(serverPID)...)
		m.serverCgroup = cgroupOf("/", serverPID)
	}
	slices.Sort(m.cores)
	m.cores = slices.Compact(m.cores)
	m.first = m.read()
	return m
}

// Conditions returns the conditions since the start, or nil if they cannot be read.
func (m Monitor) Conditions() *Conditions {
	if m.first == nil {
		return nil
	}
	last := m.read()
	if last == nil {
		return nil
	}
	c := &Conditions{Cgroup: m.cgroup.limits(), ServerCgroup: m.serverCgroup.limits()}
	if fs, err := procfs.NewDefaultFS(); err == nil {
		if load, err := fs.LoadAvg(); err == nil {
			c.LoadAverage = load.Load1
		}
	}
	c.setShares(m.cores, m.first, last)
	return c
}

// read takes a snapshot. It returns nil if /proc cannot be read.
func (m Monitor) read() *snapshot {
	fs, err := procfs.NewDefaultFS()
	if err != nil {
		return nil
	}

	r := &snapshot{}
	counted := map[int]bool{}
	r.ours, _ = treeCPU(fs, os.Getpid(), counted)
	if m.serverPID != 0 {
		server, alive := treeCPU(fs, m.serverPID, counted)
		r.ours += server
		r.serverEnded = !alive
	}
	r.at = time.Now()
	stat, err := fs.Stat()
	if err != nil {
		return nil
	}
	r.cores, r.runnable = stat.CPU, int(stat.ProcessesRunning)
	return r
}

// treeCPU returns the CPU time of a process and its descendants, including those that have
// ended and been waited for. It skips the processes in counted, and adds the others to it.
func treeCPU(fs procfs.FS, pid int, counted map[int]bool) (cpu time.Duration, alive bool) {
	if counted[pid] {
		return 0, true
	}
	cpu, err := ProcessCPU(pid)
	if err != nil {
		return 0, false
	}
	counted[pid] = true
	cpu += reapedCPU(fs, pid)
	for _, child := range Children(pid) {
		more, _ := treeCPU(fs, child, counted) // it may have ended meanwhile
		cpu += more
	}
	return cpu, true
}

// reapedCPU returns the CPU time of the children that a process has waited for.
func reapedCPU(fs procfs.FS, pid int) time.Duration {
	var exact unix.Rusage
	if pid == os.Getpid() && unix.Getrusage(unix.RUSAGE_CHILDREN, &exact) == nil {
		return time.Duration(exact.Utime.Nano() + exact.Stime.Nano())
	}
	proc, err := fs.Proc(pid)
	if err != nil {
		return 0
	}
	stat, _ := proc.Stat() // zero if it has ended
	return time.Duration(float64(stat.CUTime+stat.CSTime) * tick * float64(time.Second))
}

// setShares works out who used the cores between two snapshots. Where the counters are
// ambiguous it takes the lower figure, so that an idle machine never gets a warning.
func (c *Conditions) setShares(cores []int, first, last *snapshot) {
	seconds := last.at.Sub(first.at).Seconds()
	c.Seconds, c.Cores = thousandths(seconds), len(cores)
	if seconds <= 0 || len(cores) == 0 {
		return
	}

	var busy, stolen float64
	for _, core := range cores {
		from, to := first.cores[int64(core)], last.cores[int64(core)]
		steal := to.Steal - from.Steal

		// There are two estimates of busy time, and the lower is taken. The kernel samples
		// busy time only at each tick, but counts idle time exactly. A sandbox may count
		// neither, and must not look busy because of that.
		sampled := to.User + to.Nice + to.System - from.User - from.Nice - from.System
		notBusy := to.Idle + to.Iowait + to.IRQ + to.SoftIRQ - from.Idle - from.Iowait - from.IRQ - from.SoftIRQ
		busy += max(0, min(sampled, seconds-notBusy-steal-tick))
		stolen += max(0, steal-tick)
	}

	// Each wake-up of an idle virtual core counts as steal, which would dominate a light load.
	// So steal is divided by at least the time of one whole core.
	c.StealShare = thousandths(min(1, stolen/max(busy+stolen, seconds)))

	const tooShort = 5 * tick
	switch {
	case last.serverEnded && !first.serverEnded:
		// The server's CPU time can no longer be read, so it would be blamed on other programs.
	case seconds < tooShort:
		c.OtherShare = thousandths(c.queuedShare(len(last.cores), min(first.runnable, last.runnable)))
	default:
		others := busy - max(0, last.ours-first.ours).Seconds()
		c.OtherShare = thousandths(max(0, others) / (seconds * float64(len(cores))))
	}
}

// queuedShare estimates OtherShare for a measurement that is too short for the counters. It
// uses the number of threads that were runnable at both ends, capped by the load average. One
// thread per core may be our own, so it takes more than two per core to count.
func (c *Conditions) queuedShare(cores, runnable int) float64 {
	threads := min(float64(runnable), c.LoadAverage)
	if threads <= float64(2*cores) {
		return 0
	}
	return 1 - float64(cores)/threads
}

// AllowedCores returns the cores that a process may run on. A pid of 0 means this one.
func AllowedCores(pid int) []int {
	var set unix.CPUSet
	if unix.SchedGetaffinity(cmp.Or(pid, os.Getpid()), &set) != nil {
		return nil
	}
	var cores []int
	for core := 0; len(cores) < set.Count(); core++ {
		if set.IsSet(core) {
			cores = append(cores, core)
		}
	}
	return cores
}
