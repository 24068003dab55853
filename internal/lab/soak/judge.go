package soak

import (
	"math"
	"slices"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
)

// A gauge is a quantity that a leak would raise, with what it takes to believe so.
type gauge struct {
	name string
	// Growth up to floor, and a part of the level, is what a healthy service drifts by.
	floor, part float64
	// "No leak" means that growth of this much a request would have shown. 0 asks for nothing.
	mustShow float64
	// A leak must have multiplied the level by this much.
	factor float64
	least  time.Duration // of load
}

// The names of the gauges. Each is a series, with "_by_seconds".
const (
	LiveHeap    = "live_heap_bytes"
	Resident    = "server_rss_bytes"
	Goroutines  = "goroutines"
	Descriptors = "descriptors"
)

const (
	heap = iota
	resident
	goroutines
	descriptors
)

var gauges = [...]gauge{
	heap: {name: LiveHeap, floor: 64e3, part: 0.002, mustShow: 50, least: 10 * time.Second},
	// At GOGC=100 garbage alone doubles the heap, and may do so in a straight line.
	resident:    {name: Resident, floor: 3e6, part: 0.03, mustShow: 64, factor: 2.2, least: 20 * time.Second},
	goroutines:  {name: Goroutines, floor: 8, part: 0.01, least: 10 * time.Second},
	descriptors: {name: Descriptors, floor: 8, part: 0.01, least: 10 * time.Second},
}

// A history is the readings of one gauge.
type history struct {
	before float64
	loaded measure.Series // by the count of requests, evenly spaced in time
	length time.Duration  // of the load
	idle   []float64

	collections []collection // for the live heap, one for each of loaded
}

const (
	windows       = 8
	fewestSamples = 3 * windows
	lastIdle      = 6 // samples that show whether a fall has ended
)

// judge tells a leak from warming up, noise, and memory that is only lent.
//
// A line through the samples would not do: it calls any rise a leak. A leak is
// growth that stands out of the noise in the second half of the load, has neither
// slowed nor stopped by its end, and is still there when the service is idle.
func (g gauge) judge(h history) measure.Finding {
	f := measure.Finding{Of: g.name, Verdict: measure.TooShort, Course: measure.Brief, Before: h.before, Loaded: h.before}
	n := len(h.loaded)
	if n > 0 {
		f.Loaded = middle(h.loaded[max(0, n-3):])[1]
	}
	f.After = f.Loaded
	if len(h.idle) > 0 {
		f.After = h.idle[len(h.idle)-1]
	}
	if n < fewestSamples || h.length < g.least-g.least/20 {
		return f
	}
	var level [windows][2]float64
	for i := range level {
		level[i] = middle(h.loaded[i*n/windows : (i+1)*n/windows])
	}
	half, end := level[windows/2-1], level[windows-1]
	requests, growth := end[0]-half[0], end[1]-half[1]
	if requests <= 0 {
		return f
	}
	scatter := scatterOf(h.loaded[n/2:])
	noise := 7 * scatter / math.Sqrt(float64(n/windows)) // four standard errors, between two windows' medians
	drift := g.floor + g.part*half[1]
	margin, kept := drift+noise, f.After-f.Before
	f.PerOp, f.LeastPerOp = h.growthPerOp(), (max(growth, 0)+margin)/requests
	hidesLittle := g.mustShow == 0 || kept <= drift+g.mustShow*end[0]
	// What the load itself held, such as buffers and pools, is gone after two collections.
	expired := fall(h.idle, 2)

	switch {
	case growth <= margin && g.mustShow > 0 && f.LeastPerOp > g.mustShow:
		f.Course = measure.Faint
	case growth <= margin:
		f.Verdict, f.Course = measure.NoLeak, measure.Flat
	case len(h.idle) > 0 && kept <= min(drift+growth/4, growth/2) && hidesLittle:
		f.Verdict, f.Course = measure.NoLeak, measure.GivenBack
	case fall(h.idle, len(h.idle)-lastIdle) > drift/2:
		f.Course = measure.Falling
	case expired > growth && kept <= expired/2 && hidesLittle: // a map stays as large as it has been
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

// growthPerOp sizes the growth over the second half of the load.
//
// A reading of the live heap includes what was allocated while its collection ran.
// A leak makes each collection last longer than the one before, so that garbage
// grows too, and would be taken for part of the leak. It is taken out here: the
// requests during each collection, times what a request allocates.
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

// fall returns how far the values have come down since one of them.
func fall(values []float64, since int) float64 {
	since = max(since, 0)
	if since >= len(values) {
		return 0
	}
	return values[since] - values[len(values)-1]
}

// slows reports whether growth is fading, as when a cache fills: a little in every
// window, or much between the halves, unless it is clearly straight after a steep start.
func slows(level [windows][2]float64, noise float64) bool {
	slope := func(from, to int) float64 { return (level[to][1] - level[from][1]) / (level[to][0] - level[from][0]) }
	fades := slope(5, 7) < 0.85*slope(2, 4)
	for i := range windows - 3 {
		fades = fades && slope(i+1, i+3) < slope(i, i+2)
	}
	return fades || slope(3, 7) < 0.65*slope(0, 3) && slope(5, 7)-noise/(level[7][0]-level[5][0]) < 0.85*slope(3, 5)
}

// stalls reports whether growth has stopped. A leak into a slice or a map rises in
// steps, each wait up to twice the last, so the wait at the end is held against
// the two longest before it. One alone would make a pattern of any late rise.
func stalls(s measure.Series, rise float64) bool {
	const smoothing = 3
	var waits []float64 // in requests
	high, end, stalled := middle(s[:smoothing]), middle(s[len(s)-smoothing:]), 0.0
	for i := smoothing; i <= len(s); i++ {
		now := middle(s[i-smoothing : i])
		if now[1] > high[1]+rise {
			high, waits = now, append(waits, now[0]-high[0])
		}
		if now[1] > end[1]-rise {
			stalled = max(stalled, end[0]-now[0])
		}
	}
	slices.Sort(waits)
	if len(waits) < 4 {
		return true
	}
	return stalled > 2.3*min(waits[len(waits)-1], 2*waits[len(waits)-2])
}

// middle returns the median of each coordinate.
func middle(s measure.Series) (point [2]float64) {
	for axis := range point {
		values := make([]float64, len(s))
		for i := range s {
			values[i] = s[i][axis]
		}
		point[axis] = median(values)
	}
	return point
}

// scatterOf estimates the standard deviation of samples about their course, from
// the differences between neighbours, in a way that steps and outliers do not move.
func scatterOf(s measure.Series) float64 {
	var steps []float64
	for i := 1; i < len(s); i++ {
		steps = append(steps, s[i][1]-s[i-1][1])
	}
	usual := median(steps)
	for i, step := range steps {
		steps[i] = math.Abs(step - usual)
	}
	return median(steps) * 1.4826 / math.Sqrt2
}

// slopeOf is Theil and Sen's estimate, over pairs far enough apart to span a step.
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

// median sorts its values. That of none is 0.
func median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}
