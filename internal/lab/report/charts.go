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

// maxCharts limits the charts of one kind in a section. More would say less than the table
// does.
const maxCharts = 24

// A painter draws the charts of one table. An implementation keeps its colour throughout the
// page.
type painter struct {
	*stats.Table
	colours map[string]int // by implementation
	notes   []string       // on how the charts differ from the table
}

// note adds a note, unless it is there already.
func (p *painter) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(p.notes, text) {
		p.notes = append(p.notes, text)
	}
}

// sweepCharts draws the first metric against the longest numeric axis. It draws one chart for
// each combination of the other axes. If those are few, it draws further metrics too.
func (p *painter) sweepCharts() []chart {
	along := p.longestAxis()
	if along == "" {
		return nil // barCharts draws those
	}

	const fewCharts = 3
	metrics := shownMetrics(p.Table)
	facets := p.facets(along)
	var charts []chart
	for i, m := range metrics {
		if i > 0 && (len(charts)+len(facets) > fewCharts || m.Worse() == 0) {
			continue
		}
		if len(facets) > maxCharts {
			p.note("The table has more rows than are drawn: these are the first %d of %d charts of the sweep.", maxCharts,
				len(facets))
		}
		for _, points := range facets[:min(len(facets), maxCharts)] {
			if c, ok := p.sweepChart(m, along, points); ok {
				charts = append(charts, c)
			}
		}
	}
	return charts
}

// longestAxis returns the numeric axis that has the most measured values, or "" if none has
// two. Of equals it takes the last.
func (p *painter) longestAxis() string {
	longest := ""
	most := 2
	for _, name := range p.Axes {
		if n := p.countNumericValues(name); n >= most {
			longest = name
			most = n
		}
	}
	return longest
}

// countNumericValues counts the values of an axis at which something was measured. It returns
// 0 if any value is not a number.
func (p *painter) countNumericValues(axis string) int {
	values := map[float64]bool{}
	for _, point := range p.Points {
		text, _ := point.Params.Get(axis)
		v, ok := stats.Number(text)
		if !ok {
			return 0
		}
		if slices.ContainsFunc(point.Impls, func(impl string) bool { return point.Cells[impl].HasFigures() }) {
			values[v] = true
		}
	}
	return len(values)
}

// without returns a copy of params that lacks the named one.
func without(params measure.Params, name string) measure.Params {
	return slices.DeleteFunc(slices.Clone(params), func(p measure.Param) bool { return p.Name == name })
}

// facets groups the points that differ only along one axis.
func (p *painter) facets(along string) [][]*stats.Point {
	return groupBy(p.Points, func(point *stats.Point) string { return without(point.Params, along).String() })
}

// sweepChart draws a metric at some points, with a line for each implementation. Like the
// other functions that return a chart, it returns false if there is nothing to draw.
func (p *painter) sweepChart(m stats.Metric, along string, points []*stats.Point) (chart, bool) {
	c := chart{Title: titleOf(m, p.Table), Subtitle: without(points[0].Params, along).String()}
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
				name := fmt.Sprintf("%s %s%s", impl, point.Params, failureSuffix(point.Cells[impl]))
				dots[impl] = append(dots[impl], dotOf(ticks[i].value, m, e, name))
			}
		}
	}

	for _, impl := range p.Impls {
		p.add(&c, impl, dots[impl])
	}
	return c.withYAxis(m)
}

// dotOf returns the dot for an estimate, with its interval if it has one.
func dotOf(x float64, m stats.Metric, e stats.Estimate, name string) dot {
	d := plainDot(x, e.Value, name+": "+quantity(m, e.Value))
	if e.Bounded() {
		d.lo, d.hi = e.Lo, e.Hi
	}
	return d
}

// messageSize is the metric for the size of the data that a benchmark worked on.
const messageSize stats.Metric = "bytes"

// messageSizes returns the size at each point, if the purpose of the sweep is to raise that
// size. That is assumed if the size is the same for every implementation, and grows from point
// to point. Otherwise it returns nil. A time says more when drawn against the size than
// against the parameter that sets it.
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
		sizes = append(sizes, tick{last, withCommas(last)})
	}
	return sizes
}

// legend returns a swatch for each implementation that has figures.
func (p *painter) legend() []swatch {
	var legend []swatch
	for _, impl := range measuredImpls(p.Table) {
		legend = append(legend, swatch{impl, p.colours[impl] % numColours})
	}
	return legend
}

// add adds an implementation's line to a chart, if it has any dots.
func (p *painter) add(c *chart, impl string, dots []dot) {
	if len(dots) > 0 {
		c.lines = append(c.lines, line{p.colours[impl], dots})
	}
}

// withYAxis gives the chart a y axis for its dots, and reports whether it has any.
func (c chart) withYAxis(m stats.Metric) (chart, bool) {
	var values []float64
	for _, l := range c.lines {
		for _, d := range l.dots {
			values = append(values, d.lo, d.hi)
		}
	}

	if len(values) == 0 || slices.ContainsFunc(values, func(v float64) bool { return !(math.Abs(v) < maxPlotted) }) {
		return c, false
	}
	c.y = valueAxis(m, values)
	if c.y.log {
		c.Subtitle = joinNonEmpty(", ", c.Subtitle, "log scale")
	}
	return c, true
}

// eachPoint calls draw for every point, with every name that the point's records give. It
// stops at maxCharts.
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
			if len(charts) == maxCharts {
				p.note("Only the first %d charts of each kind are drawn.", maxCharts)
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

// percentileCharts draws each histogram by percentile. Each percentile is the median over the
// repeats, as in the table.
func (p *painter) percentileCharts() []chart {
	names := func(r *measure.Record) []string { return slices.Collect(maps.Keys(r.Histograms)) }
	return p.eachPoint(names, p.percentileChart)
}

// percentileChart draws the named histogram at one point. Each line goes as far into the tail
// as the smallest repeat has values for.
func (p *painter) percentileChart(point *stats.Point, name string) (chart, bool) {
	m := stats.Metric(name)
	c := chart{Title: titleOf(m, p.Table) + " by percentile", Subtitle: point.Params.String(), x: axis{title: "percentile"}}
	for _, impl := range point.Impls {
		var dots []dot
		cell := point.Cells[impl]
		values := float64(fewestValues(cell, name))
		for _, at := range percentiles {
			// The table has p99 however few the values are, so the chart has it too.
			valuesBeyond := values * (100 - at) / 100
			if at > 99 && valuesBeyond < 0.999 { // less than one, allowing for rounding
				break
			}
			if e := cell.Percentile(name, at); e.N > 0 {
				tip := fmt.Sprintf("%s p%g: %s", impl, at, quantity(m, e.Value))
				dots = append(dots, plainDot(tailPosition(at), e.Value, tip))
				c.x.hi = max(c.x.hi, tailPosition(at))
			}
		}
		p.add(&c, impl, dots)
	}

	for _, at := range []float64{0, 50, 90, 99, 99.9, 99.99} {
		if tailPosition(at) <= c.x.hi {
			c.x.ticks = append(c.x.ticks, tick{tailPosition(at), fmt.Sprint(at)})
		}
	}
	return c.withYAxis(m)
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

// seriesCharts draws each series at each point.
func (p *painter) seriesCharts() []chart {
	names := func(r *measure.Record) []string { return slices.Collect(maps.Keys(r.Series)) }
	return p.eachPoint(names, p.seriesChart)
}

// seriesChart draws the named series at one point, from one repeat of each implementation.
func (p *painter) seriesChart(point *stats.Point, name string) (chart, bool) {
	yName, xName, _ := strings.Cut(name, "_by_")
	x, y := stats.Metric(xName), stats.Metric(yName)
	which := "first repeat"
	if y.Extreme() > 0 {
		which = "worst repeat"
	}
	c := chart{Title: titleOf(y, p.Table), Subtitle: strings.TrimSpace(point.Params.String() + " " + which)}

	xs := []float64{0}
	for _, impl := range point.Impls {
		cell := point.Cells[impl]
		var dots []dot
		for _, xy := range seriesToDraw(cell, name, y) {
			dots = append(dots, plainDot(xy[0], xy[1], ""))
			xs = append(xs, min(max(xy[0], -maxPlotted), maxPlotted))
		}
		p.add(&c, impl, dots)
		if len(dots) > 0 && len(cell.Measured) > 1 {
			p.note("A chart that names a repeat shows that one alone, where the table sums up all of them.")
		}
	}

	c.x = valueAxis(x, xs)
	c.x.title = cmp.Or(label(x, tableLabelContext(p.Table)), "x")
	return c.withYAxis(y)
}

// seriesToDraw chooses one repeat's series. For a series of worst cases that is the one with
// the highest value, and otherwise the first.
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
				chosen = series
				highest = xy[1]
			}
		}
	}
	return chosen
}
