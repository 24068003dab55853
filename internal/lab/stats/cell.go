package stats

import (
	"math"
	"slices"

	"github.com/busyhour/busyhour/internal/measure"
)

// A Cell is the repeats of one implementation at one point. A nil Cell is empty.
//
// No repeat is left out for being bad. One that failed counts with the figures
// that it has, as after a missed requirement. One that has none, as after a crash
// or a timeout, counts as worse than any that was measured.
type Cell struct {
	OK, NotOK []*measure.Record // NotOK are those that failed or were skipped
	Measured  []*measure.Record // those of either kind that have figures

	failed   []*measure.Record // those that failed, except through a lost worker
	readings map[Metric][]reading
}

// A reading is one record's value of a metric. It is infinite if the repeat
// failed without one.
type reading struct {
	from  *measure.Record
	value float64
}

// Add adds a repeat.
func (c *Cell) Add(r *measure.Record) {
	if r.Status == measure.OK {
		c.OK = append(c.OK, r)
	} else {
		c.NotOK = append(c.NotOK, r)
	}
	if r.Status == measure.Failed && !r.Partial() {
		c.failed = append(c.failed, r)
	}
	if !HasFigures(r) {
		return
	}

	c.Measured = append(c.Measured, r)
	if c.readings == nil {
		c.readings = map[Metric][]reading{}
	}
	for name, v := range Figures(*r) {
		c.readings[Metric(name)] = append(c.readings[Metric(name)], reading{r, v})
	}
}

// HasFigures reports whether a record has a usable measurement. A failed record may have one,
// as after a missed requirement. A sum that lacks a part has none.
func HasFigures(r *measure.Record) bool {
	if r.Status != measure.Failed || r.Partial() {
		return r.Status == measure.OK
	}
	if ops, counted := r.Metrics[measure.Ops]; counted {
		return ops > 0
	}
	for name := range r.Metrics {
		// The lab adds these two to any record, however little the command did.
		if name != measure.ServerCPU && name != measure.ServerPeakRSS {
			return true
		}
	}
	return false
}

// HasFigures reports whether any repeat has a usable measurement.
func (c *Cell) HasFigures() bool { return c != nil && len(c.Measured) > 0 }

// Has reports whether any repeat has a metric.
func (c *Cell) Has(m Metric) bool { return c != nil && len(c.readings[m]) > 0 }

// Metrics lists those that any repeat has, in the order to show them.
func (c *Cell) Metrics() []Metric {
	if c == nil {
		return nil
	}
	return sortedKeys(c.readings)
}

// Failures counts the repeats that failed, and gives the first one's reason.
func (c *Cell) Failures() (n int, reason string) { return c.count(measure.Failed) }

// count counts the repeats with a status other than OK, and gives the first one's reason.
func (c *Cell) count(status measure.Status) (n int, reason string) {
	if c == nil {
		return 0, ""
	}
	for _, r := range c.NotOK {
		if r.Status != status {
			continue
		}
		if n == 0 {
			reason = r.Reason
		}
		n++
	}
	return n, reason
}

// Repeats counts the records, however they ended.
func (c *Cell) Repeats() int {
	if c == nil {
		return 0
	}
	return len(c.OK) + len(c.NotOK)
}

// Estimate summarizes a metric over the repeats. There is no figure if half of them failed
// without one, because the median is then one of those.
func (c *Cell) Estimate(m Metric) Estimate {
	readings := c.readingsOf(m)
	if len(readings) == 0 && m.Extreme() != 0 && c.Has(m) {
		readings = onePerTrial(m, c.readings[m]) // a worst case is useful even if most repeats failed
	}
	return estimate(m, valuesOf(readings))
}

// readingsOf returns one reading of a metric for each repeat. A repeat that failed without the
// metric gets the worst possible value, an infinity. If half of them are such, it returns nil.
func (c *Cell) readingsOf(m Metric) []reading {
	if c == nil {
		return nil
	}
	known := c.readings[m]
	if m.omittedIfZero() {
		known = nil
		for _, r := range c.Measured {
			known = append(known, reading{r, r.Metrics[string(m)]})
		}
	}
	if len(c.failed) == 0 || m.Worse() == 0 {
		return onePerTrial(m, known)
	}

	failedWithValue := map[*measure.Record]bool{}
	for _, r := range known {
		if r.from.Status == measure.Failed {
			failedWithValue[r.from] = true
		}
	}

	all := slices.Clone(known)
	for _, r := range c.failed {
		if !failedWithValue[r] {
			all = append(all, reading{r, math.Inf(int(m.Worse()))})
		}
	}

	all = onePerTrial(m, all)
	lost := countFunc(valuesOf(all), isInfinite)
	if 2*lost >= len(all) {
		return nil
	}
	return all
}

// onePerTrial merges the readings of each trial into one. A trial may print the same benchmark
// several times, as `go test -count` does. Those readings come from one process at one time,
// so they agree more closely than repeats would. Counted separately, they would make the
// interval too narrow.
func onePerTrial(m Metric, readings []reading) []reading {
	type trialID struct {
		roundID
		trial string
	}
	var merged []reading
	var values [][]float64
	index := map[trialID]int{}
	for _, r := range readings {
		id := trialID{roundOf(r), r.from.Trial}
		i, seen := index[id]
		if !seen || id.trial == "" {
			i = len(merged)
			index[id] = i
			merged = append(merged, r)
			values = append(values, nil)
		}
		values[i] = append(values[i], r.value)
	}

	for i := range merged {
		if len(values[i]) > 1 {
			merged[i].value = summarize(m, values[i])
		}
	}
	return merged
}

func countFunc(values []float64, counts func(float64) bool) int {
	n := 0
	for _, v := range values {
		if counts(v) {
			n++
		}
	}
	return n
}

func valuesOf(readings []reading) []float64 {
	values := make([]float64, len(readings))
	for i, r := range readings {
		values[i] = r.value
	}
	return values
}

// Histogram returns the named histograms of all repeats, added together.
func (c *Cell) Histogram(name string) *measure.Histogram {
	sum := measure.NewHistogram()
	if c != nil {
		for _, r := range c.Measured {
			sum.Merge(r.Histograms[name])
		}
	}
	return sum
}

// Percentile summarizes a percentile of the named histogram over the repeats. It gives the
// same result as Estimate does for the metric of that percentile, so charts agree with tables.
func (c *Cell) Percentile(name string, percent float64) Estimate {
	if c == nil {
		return Estimate{}
	}
	m := Metric(name)
	view := Cell{Measured: c.Measured, failed: c.failed, readings: map[Metric][]reading{}}
	for _, r := range c.Measured {
		if h := r.Histograms[name]; h.Count() > 0 {
			view.readings[m] = append(view.readings[m], reading{r, h.Percentile(percent)})
		}
	}
	return view.Estimate(m)
}
