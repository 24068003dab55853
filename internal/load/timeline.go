package load

import (
	"math"
	"slices"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
)

// A timeline follows a load's rate and latency second by second. To bound its memory, it joins neighbouring
// intervals whenever there would be too many. A measure.Trend does the same, but holds only sums and extremes, and
// percentiles need a histogram for each interval.
//
// A latency belongs to the time at which its operation was due, and a count to the time at which it ended.
type timeline struct {
	Width     time.Duration
	Intervals []interval

	// Fine holds the mean and the maximum latency. They need little memory, so its intervals can be short enough
	// to show a stall of a few milliseconds.
	Fine *measure.Trend
}

// An interval holds the operations of one Width of time.
type interval struct {
	Done, Failed int64
	Latency      *measure.Histogram `json:",omitempty"`
}

const maxIntervals = 300

func newTimeline() timeline {
	return timeline{Width: time.Second, Fine: newTrend()}
}

func newTrend() *measure.Trend {
	const (
		maxPoints  = 500
		firstWidth = 0.01 // seconds
	)
	return measure.NewTrend(maxPoints, firstWidth)
}

// at returns the interval that holds a time.
func (t *timeline) at(when time.Duration) *interval {
	for when >= maxIntervals*t.Width {
		t.widen()
	}
	i := int(max(when, 0) / t.Width)
	for len(t.Intervals) <= i {
		t.Intervals = append(t.Intervals, interval{})
	}
	return &t.Intervals[i]
}

// widen doubles the width of the intervals by joining them in pairs.
func (t *timeline) widen() {
	var joined []interval
	for pair := range slices.Chunk(t.Intervals, 2) {
		both := pair[0]
		if len(pair) == 2 {
			both.merge(pair[1])
		}
		joined = append(joined, both)
	}
	t.Intervals = joined
	t.Width *= 2
}

func (i *interval) histogram() *measure.Histogram {
	if i.Latency == nil {
		i.Latency = measure.NewCoarseHistogram()
	}
	return i.Latency
}

func (i *interval) merge(more interval) {
	i.Done += more.Done
	i.Failed += more.Failed
	if more.Latency != nil {
		i.histogram().Merge(more.Latency)
	}
}

func (t *timeline) addLatency(due, latency time.Duration, count int64) {
	t.at(due).histogram().AddMany(int64(latency), count)
	t.Fine.Add(due.Seconds(), float64(latency))
}

// merge adds another timeline, which is empty if it comes from a peer in another language.
func (t *timeline) merge(more *timeline) {
	for t.Width < more.Width {
		t.widen()
	}
	for i, each := range more.Intervals {
		t.at(time.Duration(i) * more.Width).merge(each)
	}
	if more.Fine != nil {
		t.Fine.Merge(more.Fine)
	}
}

// addTo gives a record its series. Each point stands in the middle of its interval.
func (t *timeline) addTo(rec *measure.Record) {
	var done, failed, p50, p99 measure.Series
	width := t.Width.Seconds()
	for i, each := range t.Intervals {
		start := float64(i) * width
		length := min(width, rec.Metrics[measure.Seconds]-start)
		middle := start + max(length, 0)/2
		if each.Latency.Count() > 0 {
			p50 = append(p50, [2]float64{middle, each.Latency.Percentile(50)})
			p99 = append(p99, [2]float64{middle, each.Latency.Percentile(99)})
		}
		// The last replies come just after a whole second. So short an interval would give a misleading rate.
		if length >= width/10 || i == 0 && length > 0 {
			done = append(done, [2]float64{middle, float64(each.Done) / length})
			failed = append(failed, [2]float64{middle, float64(each.Failed) / length})
		}
	}
	addSeries(rec, "ops_per_second", done)
	if slices.ContainsFunc(failed, func(xy [2]float64) bool { return xy[1] > 0 }) {
		addSeries(rec, "errors_per_second", failed)
	}
	addSeries(rec, "latency_p50_ns", p50)
	addSeries(rec, "latency_p99_ns", p99)
	addSeries(rec, "latency_mean_ns", t.Fine.Mean())
	addSeries(rec, "latency_max_ns", t.Fine.Max())
}

// addSeries adds a series over time to a record. It rounds the points in place, to keep the record small.
func addSeries(rec *measure.Record, name string, s measure.Series) {
	if len(s) == 0 {
		return
	}
	for i, xy := range s {
		s[i] = [2]float64{math.Round(xy[0]*1e4) / 1e4, math.Round(xy[1]*10) / 10}
	}
	if rec.Series == nil {
		rec.Series = map[string]measure.Series{}
	}
	rec.Series[name+"_by_seconds"] = s
}
