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

// add appends a chart if ok is true. It takes the two results of a function that draws one.
func (p *panel) add(c chart, ok bool) {
	if ok {
		p.Charts = append(p.Charts, c)
	}
}

// orNil returns nil for a panel without charts.
func (p *panel) orNil() *panel {
	if len(p.Charts) == 0 {
		return nil
	}
	return p
}

// firstCharts returns the first panel with only its first n charts, or nil if there is no
// panel.
func firstCharts(n int, panels []panel) *panel {
	if len(panels) == 0 {
		return nil
	}
	p := panels[0]
	p.Charts = p.Charts[:min(n, len(p.Charts))]
	return &p
}

// nonEmptyPanels drops the panels that have no charts.
func nonEmptyPanels(panels ...panel) []panel {
	return slices.DeleteFunc(panels, func(p panel) bool { return len(p.Charts) == 0 })
}

// timeline draws series against time. The ith series has colour i.
func timeline(title string, m stats.Metric, all ...measure.Series) (chart, bool) {
	c := chart{Title: title, fine: true}
	end := 0.0
	for colour, series := range all {
		var dots []dot
		for _, xy := range series {
			dots = append(dots, plainDot(xy[0], xy[1], ""))
			end = max(end, min(xy[0], maxPlotted))
		}
		if len(dots) > 0 {
			c.lines = append(c.lines, line{colour, dots})
		}
	}
	c.x = timeAxis(end)
	return c.withYAxis(m)
}

// timeAxis returns an axis from 0 to end seconds. It uses the largest unit of which it has three.
func timeAxis(end float64) axis {
	a := axis{title: "seconds", hi: end}
	unit := 1.0
	for _, larger := range []tick{{60, "minutes"}, {3600, "hours"}, {86400, "days"}} {
		if end >= 3*larger.value {
			a.title = larger.text
			unit = larger.value
		}
	}

	const (
		maxSteps = 7
		slack    = 1.01 // so that a load of 9.95 s still has a tick at 10
	)
	step := roundStep(end / unit / maxSteps)
	for i := 0.0; i*step*unit <= slack*end; i++ {
		a.ticks = append(a.ticks, tick{i * step * unit, tickText("", i*step)})
	}
	return a
}

var responseLegend = []swatch{{"mean", 0}, {"slowest", 1}}

// responseTimeline draws a load's mean and slowest response time against time.
func responseTimeline(title string, r *measure.Record) (chart, bool) {
	return timeline(title, "latency_ns", r.Series["latency_mean_ns_by_seconds"], r.Series["latency_max_ns_by_seconds"])
}

// sameScale gives charts one y axis, so that their heights compare.
func sameScale(m stats.Metric, charts []chart) {
	var all chart
	for _, c := range charts {
		all.lines = append(all.lines, c.lines...)
	}
	if all, ok := all.withYAxis(m); ok {
		for i := range charts {
			charts[i].y = all.y
			charts[i].Subtitle = all.Subtitle // which says if the scale is logarithmic
		}
	}
}

// histogramChart draws the share of the values in each bin, on a logarithmic axis. The ith
// histogram has colour i.
func histogramChart(title string, m stats.Metric, all ...*measure.Histogram) (chart, bool) {
	least, most := math.Inf(1), 0.0
	for _, h := range all {
		if h.Count() > 0 {
			least = min(least, max(h.Percentile(0.01), 1))
			most = max(most, h.Percentile(100), 1)
		}
	}

	if most == 0 {
		return chart{}, false
	}

	const maxSteps = 5
	first := math.Floor(math.Log10(least))
	last := max(math.Ceil(math.Log10(most)), first+1)
	c := chart{Title: title, Subtitle: "% of requests", fine: true, x: logAxis(m, first, last, maxSteps)}
	c.x.title = "response time"

	const bins = 48
	edge := func(bin int) float64 { return math.Pow(10, first+(last-first)*float64(bin)/bins) }
	for colour, h := range all {
		if h.Count() == 0 {
			continue
		}
		var shares [bins]float64
		for value, count := range h.Buckets {
			bin := min(int(c.x.at(float64(value))*bins), bins-1)
			shares[bin] += 100 * float64(count) / float64(h.Count())
		}

		// Two dots for each bin make the line a staircase.
		dots := []dot{{x: c.x.lo}}
		for i, share := range shares {
			dots = append(dots, plainDot(edge(i), share, ""), plainDot(edge(i+1), share, ""))
		}
		c.lines = append(c.lines, line{colour, dots})
	}
	return c.withYAxis("")
}
