package soak

import (
	"math"
	"slices"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
)

// A gauge is a quantity that a leak would raise, with the thresholds for judging it.
type gauge struct {
	name string

	// A healthy service drifts by up to floor, plus this fraction of the level.
	floor, fraction float64

	// The verdict "no leak" needs a run in which growth of mustShow per request would have shown. 0 means any run.
	mustShow float64

	// The verdict "leak" needs the level to have grown by this factor.
	factor float64

	// Either verdict needs this much load.
	minLength time.Duration
}

// The names of the gauges. Each is a series, with "_by_seconds".
const (
	LiveHeap    = "live_heap_bytes"
	Resident    = "server_rss_bytes"
	Goroutines  = "goroutines"
	Descriptors = "descriptors"
)

// The indexes of the gauges.
const (
	heap = iota
	resident
	goroutines
	descriptors
)

var gauges = [...]gauge{
	heap: {name: LiveHeap, floor: 64e3, fraction: 0.002, mustShow: 50, minLength: 10 * time.Second},
	// At GOGC=100 garbage alone doubles the heap, and may do so in a straight line.
	resident:    {name: Resident, floor: 3e6, fraction: 0.03, mustShow: 64, factor: 2.2, minLength: 20 * time.Second},
	goroutines:  {name: Goroutines, floor: 8, fraction: 0.01, minLength: 10 * time.Second},
	descriptors: {name: Descriptors, floor: 8, fraction: 0.01, minLength: 10 * time.Second},
}

// A history holds the readings of one gauge.
type history struct {
	before float64
	loaded measure.Series // x is the number of requests so far; the points are evenly spaced in time
	length time.Duration  // of the load
	idle   []float64

	collections []collection // for the live heap, one for each point of loaded
}

const (
	windows    = 8 // the samples under load are divided into this many, each summed up by its median
	minSamples = 3 * windows
	lastIdle   = 6 // this many idle samples show whether a fall has ended
)

// judge tells a leak from a warm-up, from noise, and from memory that is given back later.
//
// Fitting a line to the samples would call any rise a leak. Here a leak is growth that stands out from the noise
// in the second half of the load, has neither slowed nor stopped by its end, and is still there when the service
// is idle.
func (g gauge) judge(h history) measure.Finding {
	f := measure.Finding{Of: g.name, Verdict: measure.TooShort, Course: measure.Brief, Before: h.before, Loaded: h.before}
	n := len(h.loaded)
	if n > 0 {
		f.Loaded = medianPoint(h.loaded[max(0, n-3):])[1]
	}
	f.After = f.Loaded
	if len(h.idle) > 0 {
		f.After = h.idle[len(h.idle)-1]
	}
	if n < minSamples || h.length < g.minLength-g.minLength/20 { // a load may end a little early
		return f
	}

	var level [windows][2]float64
	for i := range level {
		level[i] = medianPoint(h.loaded[i*n/windows : (i+1)*n/windows])
	}
	half, end := level[windows/2-1], level[windows-1]
	requests := end[0] - half[0]
	growth := end[1] - half[1]
	if requests <= 0 {
		return f
	}

	// Growth counts only above a margin of noise and drift.
	scatter := scatterOf(h.loaded[n/2:])
	noise := 7 * scatter / math.Sqrt(float64(n/windows)) // four standard errors of the difference of two medians
	drift := g.floor + g.fraction*half[1]
	margin := drift + noise
	f.PerOp = h.growthPerOp()
	f.LeastPerOp = (max(growth, 0) + margin) / requests

	kept := f.After - f.Before
	keptLittle := g.mustShow == 0 || kept <= drift+g.mustShow*end[0]
	// What the load itself held, such as buffers and pools, is gone after two collections. Any later fall is expiry.
	expired := fall(h.idle, 2)

	switch {
	case growth <= margin && g.mustShow > 0 && f.LeastPerOp > g.mustShow:
		f.Course = measure.Faint
	case growth <= margin:
		f.Verdict, f.Course = measure.NoLeak, measure.Flat
	case len(h.idle) > 0 && kept <= min(drift+growth/4, growth/2) && keptLittle:
		f.Verdict, f.Course = measure.NoLeak, measure.GivenBack
	case fall(h.idle, len(h.idle)-lastIdle) > drift/2:
		f.Course = measure.Falling
	case expired > growth && kept <= expired/2 && keptLittle: // some is kept, since a map never shrinks
		f.Verdict, f.Course = measure.NoLeak, measure.GivenBack
	case expired > growth/2, slows(level, noise), stalls(h.loaded, max(growth/20, scatter)):
		f.Course = measure.Uneven
	case end[1] < g.factor*level[0][1]:
		f.Course = measure.Garbage
	default:
		f.Verdict, f.Course = measure.Leak, measure.Growing
	}
	return f
}

// growthPerOp estimates the growth per request over the second half of the load.
//
// A reading of the live heap includes what was allocated while its collection ran. A leak makes each collection
// longer than the one before, so that garbage grows too, and would be taken for part of the leak. So it is
// subtracted: the requests during each collection, times what one request allocates.
func (h history) growthPerOp() float64 {
	half := len(h.loaded) / 2
	asRead := slopeOf(h.loaded[half:])
	if h.collections == nil {
		return asRead
	}
	collections := h.collections[half:]
	first, last := collections[0], collections[len(collections)-1]
	if last.opsAfter <= first.opsAfter {
		return asRead
	}
	allocatedPerOp := (last.Allocated - first.Allocated) / (last.opsAfter - first.opsAfter)
	var live measure.Series
	for _, c := range collections {
		garbage := allocatedPerOp * (c.opsAfter - c.opsBefore)
		live = append(live, [2]float64{c.opsBefore, c.Live - garbage})
	}
	if corrected := slopeOf(live); corrected > 0 {
		return corrected
	}
	return asRead // no growth, or the requests are not what allocates
}

// fall returns how far the last value is below the one at the index since.
func fall(values []float64, since int) float64 {
	since = max(since, 0)
	if since >= len(values) {
		return 0
	}
	return values[since] - values[len(values)-1]
}

// slows reports whether growth is fading, as it does when a cache fills.
func slows(level [windows][2]float64, noise float64) bool {
	// A later slope counts as lower if it is under one of these fractions of an earlier one.
	const lower, muchLower = 0.85, 0.65
	slope := func(from, to int) float64 { return (level[to][1] - level[from][1]) / (level[to][0] - level[from][0]) }

	// The slope may fall a little in every window.
	fades := slope(5, 7) < lower*slope(2, 4)
	for i := range windows - 3 {
		fades = fades && slope(i+1, i+3) < slope(i, i+2)
	}
	if fades {
		return true
	}

	// Or it may fall a lot between the halves. That does not count if the second half is clearly straight, as with
	// a leak after a steep warm-up.
	slopeNoise := noise / (level[7][0] - level[5][0])
	return slope(3, 7) < muchLower*slope(0, 3) && slope(5, 7)-slopeNoise < lower*slope(3, 5)
}

// stalls reports whether growth has stopped. A change counts as a step if it is more than rise.
//
// A leak into a slice or a map grows in steps, and each wait may be twice the last. So the wait at the end is
// compared with the two longest before it. With only the longest, one late step would pass for a pattern.
func stalls(s measure.Series, rise float64) bool {
	const (
		smoothing = 3   // samples in a running median
		minSteps  = 4   // fewer are no pattern
		maxRatio  = 2.3 // of one wait to the one before: a doubling, with some margin
	)
	high := medianPoint(s[:smoothing])
	end := medianPoint(s[len(s)-smoothing:])
	var waits []float64 // between steps, in requests
	var stalled float64 // for how many requests the level has been as high as at the end
	for i := smoothing; i <= len(s); i++ {
		now := medianPoint(s[i-smoothing : i])
		if now[1] > high[1]+rise {
			waits = append(waits, now[0]-high[0])
			high = now
		}
		if now[1] > end[1]-rise {
			stalled = max(stalled, end[0]-now[0])
		}
	}
	if len(waits) < minSteps {
		return true
	}

	slices.Sort(waits)
	longest, secondLongest := waits[len(waits)-1], waits[len(waits)-2]
	return stalled > maxRatio*min(longest, 2*secondLongest)
}

// medianPoint returns the median of each coordinate.
func medianPoint(s measure.Series) (point [2]float64) {
	for axis := range point {
		values := make([]float64, len(s))
		for i := range s {
			values[i] = s[i][axis]
		}
		point[axis] = median(values)
	}
	return point
}

// scatterOf estimates the standard deviation of the samples around their trend. It uses the median absolute
// deviation of the differences between neighbours, which steps and outliers do not move.
func scatterOf(s measure.Series) float64 {
	var steps []float64
	for i := 1; i < len(s); i++ {
		steps = append(steps, s[i][1]-s[i-1][1])
	}
	usual := median(steps)
	for i, step := range steps {
		steps[i] = math.Abs(step - usual)
	}

	// A difference of two samples has √2 times their deviation.
	const madToDeviation = 1.4826 // for a normal distribution
	return median(steps) * madToDeviation / math.Sqrt2
}

// slopeOf returns the Theil-Sen estimate of the slope: the median of the slopes between pairs of points. It uses
// only pairs that are two thirds of the series apart, so that they span a step.
func slopeOf(s measure.Series) float64 {
	var slopes []float64
	for i, a := range s {
		for _, b := range s[min(len(s), i+len(s)*2/3):] {
			if b[0] > a[0] {
				slopes = append(slopes, (b[1]-a[1])/(b[0]-a[0]))
			}
		}
	}
	return median(slopes)
}

// median returns the median, or 0 if there are no values. It sorts them in place.
func median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}
