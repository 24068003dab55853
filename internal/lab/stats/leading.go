package stats

import (
	"math"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/measure"
)

// The metrics of a load that are judged first.
const (
	Capacity      Metric = "capacity_per_second"
	MedianLatency Metric = "latency_p50_ns"
	tailLatency   Metric = "latency_p99_ns"
)

// UnderRate reports whether the repeats ran at a set rate. Their throughput then equals that
// rate for any program that keeps up, so it cannot show a slowdown.
func (c *Cell) UnderRate() bool {
	return c != nil && slices.ContainsFunc(c.Measured, func(r *measure.Record) bool {
		text, ok := r.Params.Get("rate")
		rate, isNumber := Number(text)
		if !ok || isNumber && rate <= 0 {
			return false
		}

		// A user's own "rate" may mean anything. It counts only if the record looks like a
		// load: it has a latency, or its throughput is near the rate.
		_, hasLatency := r.Metrics[string(MedianLatency)]
		const near = 0.1
		return hasLatency || math.Abs(r.Metrics[measure.Ops]/r.Metrics[measure.Seconds]/rate-1) < near
	})
}

// SetByRate reports whether, in a load with a set rate, the metric only reflects that rate.
func (m Metric) SetByRate() bool {
	isThroughput := strings.HasSuffix(string(m), "_per_second") && m != Capacity
	return isThroughput || m == timePerOp || m == measure.Seconds
}

// leadingMetric returns the metric that best shows whether the new program is slower, or "" if
// there is none. It prefers those that the suite shows. Tails and worst cases vary too much,
// so they are chosen only if there is nothing else.
func (m *Match) leadingMetric() Metric {
	if m.searchedCapacity() {
		return Capacity
	}
	if m.underRate() {
		return MedianLatency
	}

	measured := m.Old
	if !measured.HasFigures() {
		measured = m.New
	}
	var candidates []Metric
	for _, name := range m.Table.View.Show {
		candidates = append(candidates, Metric(name))
	}

	candidates = append(candidates, measured.Metrics()...)
	candidates = slices.DeleteFunc(candidates, func(metric Metric) bool { return metric.Worse() == 0 || !measured.Has(metric) })
	if len(candidates) == 0 {
		return ""
	}
	isSteady := func(metric Metric) bool { return metric.Extreme() == 0 && !metric.isTail() }
	return candidates[max(0, slices.IndexFunc(candidates, isSteady))]
}

func (m *Match) underRate() bool { return m.Old.UnderRate() || m.New.UnderRate() }

// searchedCapacity reports whether the repeats found a capacity. Their other
// figures were then taken at that rate, so a better program may have worse ones.
func (m *Match) searchedCapacity() bool { return m.Old.Has(Capacity) || m.New.Has(Capacity) }

// isKey reports whether a metric is among the few that a reader looks at next,
// after the leading one.
func (m *Match) isKey(metric Metric) bool {
	usual := []Metric{timePerOp, serverCPUPerOp, MedianLatency, tailLatency, measure.ServerPeakRSS}
	return slices.Contains(usual, metric) || metric.CountsFailures() || slices.Contains(m.Table.View.Show, string(metric))
}

// isLoadGeneratorCost reports whether a metric measures the load generator, and not the server
// that is compared. If two commands are compared, their cost is what matters, so it returns
// false.
func (m *Match) isLoadGeneratorCost(metric Metric) bool {
	if metric != cpuPerOp && metric != measure.CPUSeconds && metric != measure.PeakRSS {
		return false
	}
	old, now := m.Old.Measured[0], m.New.Measured[0]
	isLoad := now.Target != "" || now.Server != ""
	return isLoad && old.Command == now.Command
}
