package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/lab/stats"
	"github.com/busyhour/busyhour/internal/measure"
)

// Past this many, charts say less than the table does.
const mostCharts = 24

// A painter draws the charts of one table. An implementation has one colour
// throughout the page.
type painter struct {
	*stats.Table
	colours map[string]int
	notes   []string // on how the charts differ from the table
}

func (p *painter) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(p.notes, text) {
		p.notes = append(p.notes, text)
	}
}

// sweepCharts draws the chief metric over the numeric axis with most values, once
// for each setting of the other axes. If that is one chart, more metrics follow.
func (p *painter) sweepCharts() []chart {
	along := p.longestAxis()
	if along == "" {
		return nil // barCharts draws those
	}
	metrics, facets := shown(p.Table), p.facets(along)
	var charts []chart
	for i, m := range metrics {
		if i > 0 && (len(charts)+len(facets) > 3 || m.Worse() == 0) {
			continue
		}
		if len(facets) > mostCharts {
			p.note("The table has more rows than are drawn: these are the first %d of %d charts of the sweep.", mostCharts, len(facets))
		}
		for _, points := range facets[:min(len(facets), mostCharts)] {
			if c, ok := p.sweepChart(m, along, points); ok {
				charts = append(charts, c)
			}
		}
	}
	return charts
}

func (p *painter) longestAxis() string {
	longest, most := "", 1
	for _, name := range p.Axes {
		values, numeric := map[float64]bool{}, true
		for _, point := range p.Points {
			text, _ := point.Params.Get(name)
			v, ok := stats.Number(text)
			numeric = numeric && ok
			if slices.ContainsFunc(point.Impls, func(impl string) bool { return point.Cells[impl].HasFigures() }) {
				values[v] = true
			}
		}
		if numeric && len(values) > 1 && len(values) >= most {
			longest, most = name, len(values)
		}
	}
	return longest
}

func without(params measure.Params, name string) measure.Params {
	return slices.DeleteFunc(slices.Clone(params), func(p measure.Param) bool { return p.Name == name })
}

// facets groups the points that differ only along one axis.
func (p *painter) facets(along string) [][]*stats.Point {
	var facets [][]*stats.Point
	index := map[string]int{}
	for _, point := range p.Points {
		rest := without(point.Params, along).String()
		if _, ok := index[rest]; !ok {
			index[rest], facets = len(facets), append(facets, nil)
		}
		facets[index[rest]] = append(facets[index[rest]], point)
	}
	return facets
}

func (p *painter) sweepChart(m stats.Metric, along string, points []*stats.Point) (chart, bool) {
	c := chart{Title: capitalize(label(m, termsOfTable(p.Table))), Subtitle: without(points[0].Params, along).String()}
	ticks := make([]tick, len(points))
	for i, point := range points {
		ticks[i].text, _ = point.Params.Get(along)
		ticks[i].value, _ = stats.Number(ticks[i].text)
	}
	c.x = sweepAxis(along, ticks)
	if sizes := messageSizes(points); sizes != nil && m != messageSize {
		ticks = sizes
		c.x = sweepAxis("size in bytes, as set by "+along, ticks)
	}
	dots := map[string][]dot{}
	for i, point := range points {
		for _, impl := range point.Impls {
			if e := point.Cells[impl].Estimate(m); e.N > 0 {
				name := fmt.Sprintf("%s %s%s", impl, point.Params, troubles(point.Cells[impl]))
				dots[impl] = append(dots[impl], dotOf(ticks[i].value, m, e, name))
			}
		}
	}
	for _, impl := range p.Impls {
		p.add(&c, impl, dots[impl])
	}
	return c.scaled(m)
}

func dotOf(x float64, m stats.Metric, e stats.Estimate, name string) dot {
	d := dot{x, e.Value, e.Value, e.Value, name + ": " + quantity(m, e.Value)}
	if e.Bounded() {
		d.lo, d.hi = e.Lo, e.Hi
	}
	return d
}

// messageSize is the metric for how large a thing was worked on.
const messageSize stats.Metric = "bytes"

// messageSizes returns the size at each point, if the sweep is a way to raise it:
// it is the same for every implementation, and grows from point to point. A time
// then says more against that size than against whatever sets it.
func messageSizes(points []*stats.Point) []tick {
	var sizes []tick
	last := 0.0
	for _, point := range points {
		var found []float64
		for _, impl := range point.Impls {
			if e := point.Cells[impl].Estimate(messageSize); e.N > 0 {
				found = append(found, e.Value)
			}
		}
		if len(slices.Compact(found)) != 1 || found[0] <= last {
			return nil
		}
		last = found[0]
		sizes = append(sizes, tick{last, grouped(last)})
	}
	return sizes
}

func (p *painter) legend() []swatch {
	var legend []swatch
	for _, impl := range measuredImpls(p.Table) {
		legend = append(legend, swatch{impl, p.colours[impl] % colours})
	}
	return legend
}

func (p *painter) add(c *chart, impl string, dots []dot) {
	if len(dots) > 0 {
		c.lines = append(c.lines, line{p.colours[impl], dots})
	}
}

// scaled gives the chart a y axis for its dots, and reports whether it has any.
func (c chart) scaled(m stats.Metric) (chart, bool) {
	var values []float64
	for _, l := range c.lines {
		for _, d := range l.dots {
			values = append(values, d.lo, d.hi)
		}
	}
	// Near the largest float, the arithmetic of an axis would overflow.
	if len(values) == 0 || slices.ContainsFunc(values, func(v float64) bool { return !(math.Abs(v) < 1e100) }) {
		return c, false
	}
	c.y = valueAxis(m, values)
	if c.y.log {
		c.Subtitle = strings.TrimPrefix(c.Subtitle+", log scale", ", ")
	}
	return c, true
}

// eachPoint draws a chart for every point and every name that its records give.
func (p *painter) eachPoint(names func(*measure.Record) []string, draw func(*stats.Point, string) (chart, bool)) []chart {
	var charts []chart
	for _, point := range p.Points {
		all := map[string]bool{}
		for _, c := range point.Cells {
			for _, r := range c.Measured {
				for _, name := range names(r) {
					all[name] = true
				}
			}
		}
		for _, name := range slices.Sorted(maps.Keys(all)) {
			if len(charts) == mostCharts {
				p.note("Only the first %d charts of each kind are drawn.", mostCharts)
				return charts
			}
			if c, ok := draw(point, name); ok {
				charts = append(charts, c)
			}
		}
	}
	return charts
}

var percentiles = []float64{0, 10, 25, 50, 75, 90, 95, 99, 99.5, 99.9, 99.95, 99.99}

// percentileCharts draws each histogram, as far into the tail as the count of
// every repeat can speak for. A percentile is the median of the repeats', just as
// in the table.
func (p *painter) percentileCharts() []chart {
	names := func(r *measure.Record) []string { return slices.Collect(maps.Keys(r.Histograms)) }
	return p.eachPoint(names, p.percentileChart)
}

func (p *painter) percentileChart(point *stats.Point, name string) (chart, bool) {
	m := stats.Metric(name)
	c := chart{Title: capitalize(label(m, termsOfTable(p.Table))) + " by percentile", Subtitle: point.Params.String(), x: axis{title: "percentile"}}
	for _, impl := range point.Impls {
		var dots []dot
		cell := point.Cells[impl]
		values := float64(fewestValues(cell, name))
		for _, at := range percentiles {
			// The table has p99 however few the values are.
			if values*(100-at) < 99.9 && at > 99 {
				break
			}
			if e := cell.Percentile(name, at); e.N > 0 {
				dots = append(dots, dot{nines(at), e.Value, e.Value, e.Value, fmt.Sprintf("%s p%g: %s", impl, at, quantity(m, e.Value))})
				c.x.hi = max(c.x.hi, nines(at))
			}
		}
		p.add(&c, impl, dots)
	}
	for _, at := range []float64{0, 50, 90, 99, 99.9, 99.99} {
		if nines(at) <= c.x.hi {
			c.x.ticks = append(c.x.ticks, tick{nines(at), fmt.Sprint(at)})
		}
	}
	return c.scaled(m)
}

// fewestValues returns the least count of the named histogram, in the repeats that have it.
func fewestValues(c *stats.Cell, name string) (fewest int64) {
	for _, r := range c.Measured {
		if n := r.Histograms[name].Count(); n > 0 && (fewest == 0 || n < fewest) {
			fewest = n
		}
	}
	return fewest
}

// seriesCharts draws each series of one repeat: the worst for a series of worst
// cases, and else the first.
func (p *painter) seriesCharts() []chart {
	names := func(r *measure.Record) []string { return slices.Collect(maps.Keys(r.Series)) }
	return p.eachPoint(names, func(point *stats.Point, name string) (chart, bool) {
		y, x, _ := strings.Cut(name, "_by_")
		m, which := stats.Metric(y), "first repeat"
		if m.Extreme() > 0 {
			which = "worst repeat"
		}
		c := chart{Title: capitalize(label(m, termsOfTable(p.Table))), Subtitle: strings.TrimSpace(point.Params.String() + " " + which)}
		xs := []float64{0}
		for _, impl := range point.Impls {
			cell := point.Cells[impl]
			var dots []dot
			for _, xy := range seriesToDraw(cell, name, m) {
				dots = append(dots, dot{xy[0], xy[1], xy[1], xy[1], ""})
				xs = append(xs, min(max(xy[0], -1e100), 1e100))
			}
			p.add(&c, impl, dots)
			if len(dots) > 0 && len(cell.Measured) > 1 {
				p.note("A chart that names a repeat shows that one alone, where the table sums up all of them.")
			}
		}
		c.x = valueAxis(stats.Metric(x), xs)
		c.x.title = cmp.Or(label(stats.Metric(x), termsOfTable(p.Table)), "x")
		return c.scaled(m)
	})
}

func seriesToDraw(c *stats.Cell, name string, of stats.Metric) measure.Series {
	var chosen measure.Series
	highest := math.Inf(-1)
	for _, r := range c.Measured {
		series := r.Series[name]
		if len(series) > 0 && of.Extreme() <= 0 {
			return series
		}
		for _, xy := range series {
			if xy[1] > highest {
				chosen, highest = series, xy[1]
			}
		}
	}
	return chosen
}
