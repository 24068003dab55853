package report

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/busyhour/busyhour/internal/lab/stats"
)

// An axis maps values to the range 0 to 1.
type axis struct {
	title  string
	lo, hi float64
	log    bool
	ticks  []tick
}

// A tick is a labelled value on an axis.
type tick struct {
	value float64
	text  string
}

// maxPlotted is the largest value that is drawn. Near the largest float, the arithmetic of an
// axis would overflow.
const maxPlotted = 1e100

// at returns the position of a value, clamped to the axis. On an axis with no length,
// everything is in the middle.
func (a axis) at(v float64) float64 {
	lo, hi := a.lo, a.hi
	if a.log {
		v, lo, hi = math.Log(v), math.Log(lo), math.Log(hi)
	}
	if at := (v - lo) / (hi - lo); !math.IsNaN(at) {
		return min(max(at, 0), 1)
	}
	return 0.5
}

// valueAxis returns an axis that covers some values of a metric. It includes zero, so that
// heights are in proportion to the values. But if they span so much that the small ones would
// vanish, it is logarithmic.
func valueAxis(m stats.Metric, values []float64) axis {
	const (
		maxLinearSpan = 40
		linearSteps   = 5
		logSteps      = 6
	)
	least, most := slices.Min(values), slices.Max(values)
	if least > 0 && most > maxLinearSpan*least {
		return logAxis(m, math.Floor(math.Log10(least)), math.Ceil(math.Log10(most)), logSteps)
	}

	step := roundStep((max(most, 0) - min(least, 0)) / linearSteps)
	first, last := math.Floor(min(least, 0)/step), math.Ceil(max(most, step)/step)
	a := axis{lo: first * step, hi: last * step}
	for i := first; i <= last; i++ {
		a.ticks = append(a.ticks, tick{i * step, tickText(m, i*step)})
	}
	return a
}

// logAxis returns an axis from 10^first to 10^last. Its ticks are powers of ten, with at most
// maxSteps steps between them.
func logAxis(m stats.Metric, first, last, maxSteps float64) axis {
	a := axis{lo: math.Pow(10, first), hi: math.Pow(10, last), log: true}
	step := math.Ceil((last - first) / maxSteps)
	for power := first; power <= last; power += step {
		v := math.Pow(10, power)
		a.ticks = append(a.ticks, tick{v, tickText(m, v)})
	}
	return a
}

// roundStep returns the least of 1, 2 or 5 times a power of ten that is at least size.
func roundStep(size float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(size)))
	for _, multiple := range []float64{1, 2, 5, 10} {
		if step := multiple * power; step >= size && step > 0 {
			return step
		}
	}
	return 1
}

// tickText formats the label of a tick, without trailing zeros.
func tickText(m stats.Metric, v float64) string {
	if v == 0 {
		return "0"
	}
	s := scaleFor(m, v)
	if math.Abs(v/s.factor) >= 1e6 {
		return strings.Replace(strconv.FormatFloat(v/s.factor, 'g', 3, 64), "e+0", "e", 1) + s.suffix
	}
	return strconv.FormatFloat(v/s.factor, 'g', 6, 64) + s.suffix
}

// sweepAxis returns an axis with a tick at each value of a sweep, except where the labels
// would overlap. The ticks must be sorted.
func sweepAxis(name string, ticks []tick) axis {
	last := len(ticks) - 1
	a := axis{title: name, lo: ticks[0].value, hi: ticks[last].value}

	// If the middle value lies near the start, the sweep multiplies, and the axis is logarithmic.
	const nearStart = 0.2
	middle := ticks[last/2].value
	a.log = a.lo > 0 && len(ticks) > 2 && middle-a.lo < nearStart*(a.hi-a.lo)

	const minGap = 0.14 // as a share of the axis
	previous := 0.0
	for i, t := range ticks {
		at := a.at(t.value)
		if i == 0 || i == last || at-previous >= minGap && 1-at >= minGap {
			a.ticks = append(a.ticks, t)
			previous = at
		}
	}
	return a
}

// tailPosition places a percentile on an axis. 90, 99 and 99.9 are equally far apart, so that
// the tail is easy to see.
func tailPosition(percentile float64) float64 { return -math.Log10(1 - percentile/100) }
