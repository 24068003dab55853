package measure

import (
	"strconv"
	"strings"
)

// AddMany counts a value n times.
func (h *Histogram) AddMany(v, n int64) {
	_ = h.h.RecordValues(min(max(v, 0), maxValue), n) // fails only out of range
}

// Statistic returns the figure that goes by a name: mean, stddev, min, median,
// max, or a percentile such as p99 or p99.9. It reports whether there is one.
func (h *Histogram) Statistic(name string) (float64, bool) {
	switch name {
	case "mean":
		return h.Mean(), true
	case "stddev":
		return h.h.StdDev(), true
	case "min":
		// As the percentile of the first value, it is rounded as the others are, so one value has one figure.
		return h.Percentile(100 / float64(max(h.Count(), 1))), true
	case "median":
		return h.Percentile(50), true
	case "max":
		return h.Percentile(100), true
	}
	if number, ok := strings.CutPrefix(name, "p"); ok {
		if p, err := strconv.ParseFloat(number, 64); err == nil && p > 0 && p <= 100 {
			return h.Percentile(p), true
		}
	}
	return 0, false
}
