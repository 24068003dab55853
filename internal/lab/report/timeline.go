package report

import (
	"math"
	"slices"

	"github.com/busyhour/busyhour/internal/lab/stats"
	"github.com/busyhour/busyhour/internal/measure"
)

// A panel is charts that share a heading and a legend.
type panel struct {
	Title, About string
	Legend       []swatch
	Charts       []chart
}

func (p *panel) add(c chart, ok bool) {
	if ok {
		p.Charts = append(p.Charts, c)
	}
}

func (p *panel) orNil() *panel {
	if len(p.Charts) == 0 {
		return nil
	}
	return p
}

// firstCharts returns the start of the first panel, or nil if there is none.
func firstCharts(n int, panels []panel) *panel {
	if len(panels) == 0 {
		return nil
	}
	p := panels[0]
	p.Charts = p.Charts[:min(n, len(p.Charts))]
	return &p
}

func drawn(panels ...panel) []panel {
	return slices.DeleteFunc(panels, func(p panel) bool { return len(p.Charts) == 0 })
}

// timeline draws series over seconds, each in the colour of its place.
func timeline(title string, m stats.Metric, all ...measure.Series) (chart, bool) {
	c, end := chart{Title: title, fine: true}, 0.0
	for colour, series := range all {
		var dots []dot
		for _, xy := range series {
			dots, end = append(dots, dot{xy[0], xy[1], xy[1], xy[1], ""}), max(end, min(xy[0], 1e100))
		}
		if len(dots) > 0 {
			c.lines = append(c.lines, line{colour, dots})
		}
	}
	c.x = timeAxis(end)
	return c.scaled(m)
}

// timeAxis runs from 0 to some seconds, in the unit that suits them.
func timeAxis(end float64) axis {
	a, unit := axis{title: "seconds", hi: end}, 1.0
	for _, larger := range []tick{{60, "minutes"}, {3600, "hours"}, {86400, "days"}} {
		if end >= 3*larger.value {
			a.title, unit = larger.text, larger.value
		}
	}
	step := roundStep(end / unit / 7)
	for i := 0.0; i*step*unit <= 1.01*end; i++ {
		a.ticks = append(a.ticks, tick{i * step * unit, tickText("", i*step)})
	}
	return a
}

var responseLegend = []swatch{{"mean", 0}, {"slowest", 1}}

func responseTimeline(title string, r *measure.Record) (chart, bool) {
	return timeline(title, "latency_ns", r.Series["latency_mean_ns_by_seconds"], r.Series["latency_max_ns_by_seconds"])
}

// sameScale gives charts one y axis, so that their heights compare.
func sameScale(m stats.Metric, charts []chart) {
	var all chart
	for _, c := range charts {
		all.lines = append(all.lines, c.lines...)
	}
	if all, ok := all.scaled(m); ok {
		for i := range charts {
			charts[i].y, charts[i].Subtitle = all.y, all.Subtitle
		}
	}
}

// histogramChart draws the share of the values in each bin, on a logarithmic axis.
func histogramChart(title string, m stats.Metric, all ...*measure.Histogram) (chart, bool) {
	const bins = 48
	least, most := math.Inf(1), 0.0
	for _, h := range all {
		if h.Count() > 0 {
			least, most = min(least, max(h.Percentile(0.01), 1)), max(most, h.Percentile(100), 1)
		}
	}
	if most == 0 {
		return chart{}, false
	}
	first := math.Floor(math.Log10(least))
	last := max(math.Ceil(math.Log10(most)), first+1)
	c := chart{Title: title, Subtitle: "% of requests", fine: true, x: axis{title: "response time", lo: math.Pow(10, first), hi: math.Pow(10, last), log: true}}
	for power := first; power <= last; power += math.Ceil((last - first) / 5) {
		c.x.ticks = append(c.x.ticks, tick{math.Pow(10, power), tickText(m, math.Pow(10, power))})
	}
	for colour, h := range all {
		if h.Count() == 0 {
			continue
		}
		var shares [bins]float64
		for value, count := range h.Buckets {
			shares[min(int(c.x.at(float64(value))*bins), bins-1)] += 100 * float64(count) / float64(h.Count())
		}
		dots := []dot{{x: c.x.lo}}
		for i, share := range shares {
			for _, edge := range []int{i, i + 1} {
				dots = append(dots, dot{math.Pow(10, first+(last-first)*float64(edge)/bins), share, share, share, ""})
			}
		}
		c.lines = append(c.lines, line{colour, dots})
	}
	return c.scaled("")
}
