package measure

import (
	"cmp"
	"math"
	"slices"
)

// Conditions say what the machine was doing while a record was measured, and what
// it allowed. Only Linux gives them. Shares run from 0 to 1.
type Conditions struct {
	Seconds float64 `json:"seconds"` // the length of time that they cover
	Cores   int     `json:"cores"`   // how many the measurement and its server could use

	// LoadAverage is the machine's one-minute load average at the end of the measurement.
	LoadAverage float64 `json:"load_average"`
	// OtherShare is the share of those cores' time that other programs used.
	OtherShare float64 `json:"other_share"`
	// StealShare is the share of the cores' demand for time that the hypervisor withheld.
	StealShare float64 `json:"steal_share"`

	Cgroup       Limits `json:"cgroup,omitzero"`
	ServerCgroup Limits `json:"server_cgroup,omitzero"` // if the server's process is known
}

// Limits are the tightest limits of a cgroup and its ancestors. 0 means no limit.
type Limits struct {
	CPUCores    float64 `json:"cpu_cores,omitempty"`
	MemoryBytes float64 `json:"memory_bytes,omitempty"`
	// ThrottledShare is how many of the scheduler's periods ran out of quota.
	ThrottledShare float64 `json:"throttled_share,omitempty"`
}

// These are the thresholds for warnings.
const (
	busyShare      = 0.25
	veryBusyShare  = 0.6
	stealShare     = 0.1
	throttledShare = 0.01 // enough to reach the 99th percentile
	fullMemory     = 0.9
)

// The warnings have no figures, so that a report can give each once for all the
// trials that it concerns.
const (
	busyWarning = "The machine was busy: other programs took over a quarter of its CPU time, so times may be too long. " +
		"Measure again when it is idle."
	veryBusyWarning = "The machine was very busy: other programs took most of its CPU time, so times and latencies " +
		"say little. CPU time is the figure least affected. Measure again when it is idle."
	serverHint   = " A server on this machine counts as another program, unless its process is known, as by --pid."
	stealWarning = "The hypervisor withheld over a tenth of the CPU time that this machine asked for (steal time), " +
		"so times may be too long. Use a machine with dedicated cores."
	throttledWarning = "The measurement ran into its cgroup's CPU limit and was paused, so times and latencies " +
		"include those pauses. Raise the limit."
	serverThrottledWarning = "The server ran into its cgroup's CPU limit and was paused, so times and latencies " +
		"include those pauses."
	memoryWarning = "Peak memory came within a tenth of the cgroup's limit, " +
		"where the kernel spends time reclaiming pages. Raise the limit."
	serverMemoryWarning = "The server's peak memory came within a tenth of its cgroup's limit, " +
		"where the kernel spends time reclaiming pages."
)

// NoteConditions stores the conditions that were seen around a measurement, and adds a warning
// for each that may have affected it. If the record has conditions already, they are kept.
// Those come from a [Meter], which leaves out the warm-up and knows the server.
func (r *Record) NoteConditions(around *Conditions) {
	if r.Status == Skipped {
		return
	}
	if r.Conditions == nil {
		r.Conditions = around
	}
	for _, warning := range r.ConditionWarnings() {
		if !slices.Contains(r.Warnings, warning) {
			r.Warnings = append(slices.Clip(r.Warnings), warning) // records may share a slice
		}
	}
}

// ConditionWarnings returns a warning for each condition that may have affected the record.
func (r *Record) ConditionWarnings() []string {
	c := r.Conditions
	if c == nil {
		return nil
	}

	hint := ""
	if _, measured := r.Metrics[ServerCPU]; r.Target != "" && r.Server == "" && !measured {
		hint = serverHint
	}
	memory, serverMemory := r.Metrics[PeakRSS], r.Metrics[ServerPeakRSS]

	var warnings []string
	warnIf := func(condition bool, warning string) {
		if condition {
			warnings = append(warnings, warning)
		}
	}

	warnIf(c.OtherShare > veryBusyShare, veryBusyWarning+hint)
	warnIf(c.OtherShare > busyShare && c.OtherShare <= veryBusyShare, busyWarning+hint)
	warnIf(c.StealShare > stealShare, stealWarning)
	warnIf(c.Cgroup.ThrottledShare >= throttledShare, throttledWarning)
	warnIf(c.ServerCgroup.ThrottledShare >= throttledShare && c.ServerCgroup != c.Cgroup, serverThrottledWarning)
	warnIf(c.Cgroup.nearlyFull(memory), memoryWarning)
	warnIf(c.ServerCgroup.nearlyFull(serverMemory), serverMemoryWarning)
	return warnings
}

// nearlyFull reports whether so many bytes come close to the memory limit.
func (l Limits) nearlyFull(bytes float64) bool {
	return l.MemoryBytes > 0 && bytes > fullMemory*l.MemoryBytes
}

// FollowedBy combines the conditions of two consecutive periods of one measurement. Shares are
// averaged by the length of each period. Either argument may be nil.
func (c *Conditions) FollowedBy(next *Conditions) *Conditions {
	if c == nil || c.Seconds == 0 {
		return cmp.Or(next, c)
	}
	if next == nil {
		return c
	}
	both := *next
	both.Seconds = thousandths(c.Seconds + next.Seconds)
	mean := func(a, b float64) float64 { return thousandths((a*c.Seconds + b*next.Seconds) / both.Seconds) }
	both.OtherShare = mean(c.OtherShare, next.OtherShare)
	both.StealShare = mean(c.StealShare, next.StealShare)
	both.Cgroup.ThrottledShare = mean(c.Cgroup.ThrottledShare, next.Cgroup.ThrottledShare)
	both.ServerCgroup.ThrottledShare = mean(c.ServerCgroup.ThrottledShare, next.ServerCgroup.ThrottledShare)
	return &both
}

// thousandths rounds to three decimals. The kernel's counters are no more precise than that.
func thousandths(v float64) float64 { return math.Round(v*1000) / 1000 }

// WorstConditions returns the worst of each figure among the records, with the
// fewest cores and the tightest limits. It is nil if none of them has conditions.
func WorstConditions(records ...*Record) *Conditions {
	var worst *Conditions
	for _, r := range records {
		c := r.Conditions
		if c == nil {
			continue
		}
		if worst == nil {
			worst = new(*c)
		}
		worst.Seconds = max(worst.Seconds, c.Seconds)
		worst.Cores = min(worst.Cores, c.Cores)
		worst.LoadAverage = max(worst.LoadAverage, c.LoadAverage)
		worst.OtherShare = max(worst.OtherShare, c.OtherShare)
		worst.StealShare = max(worst.StealShare, c.StealShare)
		worst.Cgroup = worst.Cgroup.intersect(c.Cgroup)
		worst.ServerCgroup = worst.ServerCgroup.intersect(c.ServerCgroup)
	}
	return worst
}

// intersect returns the limits that hold where both l and other do.
func (l Limits) intersect(other Limits) Limits {
	tighter := func(a, b float64) float64 {
		if a == 0 || b == 0 {
			return max(a, b)
		}
		return min(a, b)
	}
	return Limits{
		CPUCores:       tighter(l.CPUCores, other.CPUCores),
		MemoryBytes:    tighter(l.MemoryBytes, other.MemoryBytes),
		ThrottledShare: max(l.ThrottledShare, other.ThrottledShare),
	}
}
