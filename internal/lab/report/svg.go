package report

import (
	"fmt"
	"html/template"
	"strings"
)

// A chart is lines of dots over two axes.
//
// We draw it ourselves because this binary is also what gets measured. A plotting library and
// its fonts would add megabytes to the memory of every Go workload.
type chart struct {
	Title, Subtitle string
	x, y            axis
	lines           []line
	crosses         []dot     // where something failed
	limit           tick      // an x at which to draw a vertical line, if it has a text
	fine            bool      // the lines have many dots, and are drawn thinner
	marks           []float64 // values of x at which something happened
	idleFrom        float64   // the x from which there was no load, or 0
}

type line struct {
	colour int
	dots   []dot
}

// A dot is a point of a line.
type dot struct {
	x, y   float64
	lo, hi float64 // the interval of y; equal if there is none
	tip    string  // shown on hover; a dot without one has no marker
}

// plainDot returns a dot without an interval.
func plainDot(x, y float64, tip string) dot { return dot{x: x, y: y, lo: y, hi: y, tip: tip} }

// The frame of a chart, in the units of its viewBox.
const (
	chartWidth, chartHeight = 360.0, 230.0
	plotLeft, plotRight     = 58.0, 336.0
	plotTop, plotBottom     = 10.0, 190.0
	plotInset               = 8.0 // how far the grid lines extend beyond the first and the last x
)

// numColours is how many colours page.css defines, as the classes c0 to c7.
const numColours = 8

// A canvas collects SVG. Its printf escapes every string argument.
type canvas struct{ strings.Builder }

func (c *canvas) printf(format string, args ...any) {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = template.HTMLEscapeString(text)
		}
	}
	fmt.Fprintf(c, format, args...)
}

// left converts a value of x to a coordinate.
func (c chart) left(x float64) float64 {
	return plotLeft + plotInset + c.x.at(x)*(plotRight-plotLeft-plotInset)
}

// top converts a value of y to a coordinate.
func (c chart) top(y float64) float64 { return plotBottom - c.y.at(y)*(plotBottom-plotTop) }

// SVG draws the chart.
func (c chart) SVG() template.HTML {
	class := ""
	if c.fine {
		class = "fine"
	}
	var out canvas
	out.printf(`<svg viewBox="0 0 %g %g" role="img" aria-label="%s" class="%s">`,
		chartWidth, chartHeight, c.Title+" "+c.Subtitle, class)

	// What is drawn later lies on top.
	c.drawEvents(&out)
	c.drawAxes(&out)
	c.drawLimit(&out)
	for _, l := range c.lines {
		out.printf(`<g class="c%d">`, l.colour%numColours)
		c.drawLine(&out, l)
		out.printf(`</g>`)
	}
	c.drawCrosses(&out)

	out.printf(`</svg>`)
	return template.HTML(out.String())
}

// drawAxes draws the grid lines, the labels of both axes, and the title of the x axis.
func (c chart) drawAxes(out *canvas) {
	for _, t := range c.y.ticks {
		y := c.top(t.value)
		out.printf(`<path class="rule" d="M%g %.1fH%g"/>`, plotLeft, y, plotRight+plotInset)
		out.printf(`<text x="%g" y="%.1f" text-anchor="end">%s</text>`, plotLeft-6, y+4, t.text)
	}
	for _, t := range c.x.ticks {
		out.printf(`<text x="%.1f" y="%g" text-anchor="middle">%s</text>`, c.left(t.value), plotBottom+16, t.text)
	}
	out.printf(`<text x="%g" y="%g" text-anchor="middle">%s</text>`, (plotLeft+plotRight+plotInset)/2, chartHeight-6, c.x.title)
}

// drawEvents shades the idle period, and draws the marks.
func (c chart) drawEvents(out *canvas) {
	if c.idleFrom > 0 {
		from := c.left(c.idleFrom)
		out.printf(`<path class="idle" d="M%.1f %gH%gV%gH%.1fz"/>`, from, plotTop, plotRight+plotInset, plotBottom, from)
	}
	if len(c.marks) == 0 {
		return
	}

	draw := func(class string, from, to float64) {
		out.printf(`<path class="%s" d="`, class)
		for _, x := range c.marks {
			out.printf(`M%.1f %gV%g`, c.left(x), from, to)
		}
		out.printf(`"/>`)
	}
	draw("marks", plotTop-8, plotTop-1)

	// Lines through the plot help to match marks with peaks, but too many would hide the peaks.
	const maxTallMarks = 60
	if len(c.marks) <= maxTallMarks {
		draw("marks tall", plotTop, plotBottom)
	}
}

// drawLine draws a line, with the intervals and markers of its dots.
func (c chart) drawLine(out *canvas, l line) {
	out.printf(`<polyline points="`)
	for _, d := range l.dots {
		out.printf(`%.1f,%.1f `, c.left(d.x), c.top(d.y))
	}
	out.printf(`"/>`)
	for _, d := range l.dots {
		c.drawInterval(out, c.left(d.x), d)
		if d.tip != "" {
			out.printf(`<circle cx="%.1f" cy="%.1f" r="3"><title>%s</title></circle>`, c.left(d.x), c.top(d.y), d.tip)
		}
	}
}

// drawLimit draws the limit's line. Its label goes to the left, unless it would not fit there.
func (c chart) drawLimit(out *canvas) {
	if c.limit.text == "" {
		return
	}
	x := c.left(c.limit.value)
	const labelWidth = 0.35 // as a share of the axis
	anchor, offset := "start", 5.0
	if c.x.at(c.limit.value) > labelWidth {
		anchor, offset = "end", -5.0
	}
	out.printf(`<path class="limit" d="M%.1f %gV%g"/><text class="limit" x="%.1f" y="%g" text-anchor="%s">%s</text>`,
		x, plotTop, plotBottom, x+offset, plotTop+13, anchor, c.limit.text)
}

// drawCrosses marks the failures. One without a y is drawn on the x axis.
func (c chart) drawCrosses(out *canvas) {
	for _, d := range c.crosses {
		y := plotBottom
		if d.y > 0 {
			y = c.top(d.y)
		}
		out.printf(`<path class="cross c1" d="M%.1f %.1fl10 10m0-10l-10 10"><title>%s</title></path>`, c.left(d.x)-5, y-5, d.tip)
	}
}

// drawInterval draws a dot's error bar.
func (c chart) drawInterval(out *canvas, x float64, d dot) {
	if d.lo < d.hi {
		out.printf(`<path class="interval" d="M%.1f %.1fh6m-3 0V%.1fm-3 0h6"/>`, x-3, c.top(d.lo), c.top(d.hi))
	}
}
