package stats

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/measure"
)

// The metrics that are derived from a record's totals.
const (
	timePerOp      = "ns_per_op"
	cpuPerOp       = "cpu_ns_per_op"
	serverCPUPerOp = "server_cpu_ns_per_op"
)

// perOp maps each total to the metric that is derived from it.
var perOp = map[string]string{
	measure.Seconds:    timePerOp,
	measure.CPUSeconds: cpuPerOp,
	measure.ServerCPU:  serverCPUPerOp,
}

// Figures returns the metrics of a record in the form in which they are compared. Total times
// become times per operation, because two records may have done different numbers of
// operations.
func Figures(r measure.Record) measure.Metrics {
	figures := maps.Clone(r.Metrics)
	ops := figures[measure.Ops]
	if ops <= 0 {
		return figures
	}
	delete(figures, measure.Ops)
	for total, each := range perOp {
		if seconds, ok := figures[total]; ok {
			delete(figures, total)
			if _, given := figures[each]; !given {
				figures[each] = seconds * 1e9 / ops
			}
		}
	}
	return figures
}

// AllFigures returns a record's own metrics together with those that [Figures] derives.
func AllFigures(r measure.Record) measure.Metrics {
	figures := Figures(r)
	maps.Copy(figures, r.Metrics)
	return figures
}

// A Metric is the name of a figure. Its unit and its meaning follow from that name.
type Metric string

// A Unit is what a metric counts.
type Unit int

// The units.
const (
	Plain Unit = iota
	Nanoseconds
	Bytes
)

var nanosecondsIn = map[string]float64{"ns": 1, "us": 1e3, "ms": 1e6, "seconds": 1e9}

// Unit returns what the metric counts, and the factor that converts its values to that unit.
// The unit is the last word of the name, or the last before "_per_".
func (m Metric) Unit() (Unit, float64) {
	what, _, _ := strings.Cut(string(m), "_per_")
	last := what[strings.LastIndexByte(what, '_')+1:]
	if factor, ok := nanosecondsIn[last]; ok {
		return Nanoseconds, factor
	}
	if last == "bytes" {
		return Bytes, 1
	}
	return Plain, 1
}

// Worse returns 1 if more of the metric is worse, -1 if less is, and 0 if its
// name does not say.
func (m Metric) Worse() float64 {
	unit, _ := m.Unit()
	switch {
	case strings.HasPrefix(string(m), "errors_per_"), m == "missed_percent":
		return 1
	case strings.HasSuffix(string(m), "_per_second"), m == "fairness_percent":
		return -1
	case unit != Plain, m.CountsFailures(), strings.HasSuffix(string(m), "_per_op"):
		return 1
	}
	return 0
}

// Extreme says how a metric's repeats are summarized: 1 by the greatest, -1 by the least, and
// 0 by their median. The median of several worst cases would hide the worst case.
func (m Metric) Extreme() int {
	what, _, _ := strings.Cut(string(m), "_per_")
	for word := range strings.SplitSeq(what, "_") {
		switch word {
		case "min":
			return -1
		case "max", "peak", "worst", "longest", "slowest", "errors":
			if m.Worse() < 0 {
				return -1
			}
			return 1
		}
	}
	if m.CountsFailures() {
		return 1
	}
	return 0
}

// CountsFailures reports whether the metric is a count of work that went wrong.
func (m Metric) CountsFailures() bool {
	return m.omittedIfZero() || m == "deadline_misses" || m == measure.Unanswered
}

// omittedIfZero reports whether a record that lacks the metric had none of it.
func (m Metric) omittedIfZero() bool { return m == measure.Errors || m == "unsent" }

var tailPercentile = regexp.MustCompile(`(^|_)p9\d+(_|$)`)

// isTail reports whether the metric is a percentile from the 90th up.
func (m Metric) isTail() bool { return tailPercentile.MatchString(string(m)) }

// metricOrder is the order in which metrics are shown. The "" marks the place of all others.
var metricOrder = []Metric{
	Capacity, timePerOp, serverCPUPerOp, "", "latency_mean_ns", "latency_p50_ns", "latency_p99_ns", "latency_max_ns",
	measure.Seconds, measure.ServerCPU, cpuPerOp, measure.CPUSeconds,
	measure.ServerPeakRSS, measure.PeakRSS, measure.Ops, measure.Errors,
}

var ownMetricsAt = slices.Index(metricOrder, "")

// Sorted returns the names of some figures, in the order to show them.
func Sorted(figures measure.Metrics) []Metric {
	var metrics []Metric
	for name := range figures {
		metrics = append(metrics, Metric(name))
	}
	slices.SortFunc(metrics, compareMetrics)
	return metrics
}

// sortedKeys returns a map's metrics in the order to show them.
func sortedKeys[V any](byMetric map[Metric]V) []Metric {
	return slices.SortedFunc(maps.Keys(byMetric), compareMetrics)
}

func compareMetrics(a, b Metric) int {
	rank := func(m Metric) int {
		if i := slices.Index(metricOrder, m); i >= 0 {
			return i
		}
		return ownMetricsAt
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b))
}
