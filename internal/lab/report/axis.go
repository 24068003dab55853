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

type tick struct {
	value float64
	text  string
}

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

// valueAxis covers the values of a metric. It starts at zero, so that heights
// compare as the values do, unless they span so much that the small would vanish.
func valueAxis(m stats.Metric, values []float64) axis {
	least, most := slices.Min(values), slices.Max(values)
	var a axis
	var at []float64
	if least > 0 && most > 40*least {
		first, last := math.Floor(math.Log10(least)), math.Ceil(math.Log10(most))
		a = axis{lo: math.Pow(10, first), hi: math.Pow(10, last), log: true}
		for power := first; power <= last; power += math.Ceil((last - first) / 6) {
			at = append(at, math.Pow(10, power))
		}
	} else {
		step := roundStep((max(most, 0) - min(least, 0)) / 5)
		first, last := math.Floor(min(least, 0)/step), math.Ceil(max(most, step)/step)
		a = axis{lo: first * step, hi: last * step}
		for i := first; i <= last; i++ {
			at = append(at, i*step)
		}
	}
	for _, v := range at {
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

// sweepAxis has a tick at each value of a sweep, as far as there is room. It is
// logarithmic if the sweep multiplies.
func sweepAxis(name string, ticks []tick) axis {
	a := axis{title: name, lo: ticks[0].value, hi: ticks[len(ticks)-1].value}
	if middle := ticks[(len(ticks)-1)/2].value; a.lo > 0 && len(ticks) > 2 {
		a.log = middle-a.lo < 0.2*(a.hi-a.lo)
	}
	const room = 0.14
	for i, t := range ticks {
		if i == 0 || i == len(ticks)-1 || a.at(t.value)-a.at(a.ticks[len(a.ticks)-1].value) >= room && 1-a.at(t.value) >= room {
			a.ticks = append(a.ticks, t)
		}
	}
	return a
}

// nines places a percentile so that each further 9 takes the same width, which
// gives the tail the room that it deserves.
func nines(percentile float64) float64 { return -math.Log10(1 - percentile/100) }
