package stats

import (
	"math"
	"slices"

	"golang.org/x/perf/benchmath"
)

// confidence is the level of every interval that is shown.
const confidence = 0.95

// MinRepeats is the fewest values that give a median a 95% interval.
const MinRepeats = 6

// An Estimate summarizes the repeats of a metric. Value is their median, and Lo and Hi are a
// 95% interval that assumes nothing about the distribution.
//
// For an [Metric.Extreme] metric, Value is the extreme instead. The interval is then infinite,
// as it is for too few values.
type Estimate struct {
	Value, Lo, Hi float64
	N             int // 0 if there is no figure
}

// Bounded reports whether there is an interval.
func (e Estimate) Bounded() bool {
	return e.N > 0 && !math.IsInf(e.Lo, 0) && !math.IsInf(e.Hi, 0)
}

// estimate summarizes values, of which fewer than half are infinite.
func estimate(m Metric, values []float64) Estimate {
	if len(values) == 0 {
		return Estimate{}
	}
	e := Estimate{Value: summarize(m, values), Lo: math.Inf(-1), Hi: math.Inf(1), N: len(values)}
	if m.Extreme() == 0 && len(values) >= MinRepeats {
		sample := benchmath.NewSample(slices.Clone(values), &benchmath.DefaultThresholds)
		summary := benchmath.AssumeNothing.Summary(sample, confidence)
		e.Lo, e.Hi = summary.Lo, summary.Hi
	}
	return e
}

// summarize returns the median of some values. For an extreme metric it returns the most
// extreme finite value.
func summarize(m Metric, values []float64) float64 {
	if m.Extreme() == 0 {
		return Median(values)
	}
	known := slices.DeleteFunc(slices.Clone(values), isInfinite)
	switch {
	case len(known) == 0:
		return values[0]
	case m.Extreme() > 0:
		return slices.Max(known)
	}
	return slices.Min(known)
}

// Median returns the middle of one or more values.
func Median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	middle := len(sorted) / 2
	if len(sorted)%2 == 1 {
		return sorted[middle]
	}
	return sorted[middle-1]/2 + sorted[middle]/2
}

func isInfinite(v float64) bool { return math.IsInf(v, 0) }
