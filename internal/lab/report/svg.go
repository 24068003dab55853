package report

import (
	"fmt"
	"html/template"
	"strings"
)

// A chart is lines of dots over two axes. It is drawn here, and not by a plotting
// library, because this binary is also what gets measured: such a library and its
// fonts would add megabytes to the memory of every Go workload.
type chart struct {
	Title, Subtitle string
	x, y            axis
	lines           []line
	crosses         []dot     // where something failed
	limit           tick      // an x to draw a line at, if it has a text
	fine            bool      // the lines have many dots
	marks           []float64 // values of x at which something happened
	idleFrom        float64   // the x from which there was no load, or 0
}

type line struct {
	colour int
	dots   []dot
}

type dot struct {
	x, y, lo, hi float64
	tip          string
}

// The frame of a chart, in the units of its viewBox.
const (
	chartWidth, chartHeight = 360.0, 230.0
	plotLeft, plotRight     = 58.0, 336.0
	plotTop, plotBottom     = 10.0, 190.0
	colours                 = 8 // as many as the style sheet has
)

// A canvas gathers SVG. It escapes every string that is put into it.
type canvas struct{ strings.Builder }

func (c *canvas) printf(format string, args ...any) {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = template.HTMLEscapeString(text)
		}
	}
	fmt.Fprintf(c, format, args...)
}

func (c chart) left(x float64) float64 { return plotLeft + 8 + c.x.at(x)*(plotRight-plotLeft-8) }
func (c chart) top(y float64) float64  { return plotBottom - c.y.at(y)*(plotBottom-plotTop) }

// SVG draws the chart.
func (c chart) SVG() template.HTML {
	var out canvas
	out.printf(`<svg viewBox="0 0 %g %g" role="img" aria-label="%s" class="%s">`, chartWidth, chartHeight, c.Title+" "+c.Subtitle, map[bool]string{true: "fine"}[c.fine])
	c.drawEvents(&out)
	for _, t := range c.y.ticks {
		out.printf(`<path class="rule" d="M%g %.1fH%g"/><text x="%g" y="%.1f" text-anchor="end">%s</text>`,
			plotLeft, c.top(t.value), plotRight+8, plotLeft-6, c.top(t.value)+4, t.text)
	}
	for _, t := range c.x.ticks {
		out.printf(`<text x="%.1f" y="%g" text-anchor="middle">%s</text>`, c.left(t.value), plotBottom+16, t.text)
	}
	out.printf(`<text x="%g" y="%g" text-anchor="middle">%s</text>`, (plotLeft+plotRight)/2+4, chartHeight-6, c.x.title)
	c.drawLimit(&out)
	for _, l := range c.lines {
		out.printf(`<g class="c%d">`, l.colour%colours)
		c.drawLine(&out, l)
		out.printf(`</g>`)
	}
	c.drawCrosses(&out)
	out.printf(`</svg>`)
	return template.HTML(out.String())
}

func (c chart) drawEvents(out *canvas) {
	if c.idleFrom > 0 {
		from := c.left(c.idleFrom)
		out.printf(`<path class="idle" d="M%.1f %gH%gV%gH%.1fz"/>`, from, plotTop, plotRight+8, plotBottom, from)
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
	// Lines through the plot help to match marks with peaks, until they hide them.
	draw("marks", plotTop-8, plotTop-1)
	if len(c.marks) <= 60 {
		draw("marks tall", plotTop, plotBottom)
	}
}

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

// drawLimit keeps its label on the side of the line that has more room.
func (c chart) drawLimit(out *canvas) {
	if c.limit.text == "" {
		return
	}
	x := c.left(c.limit.value)
	anchor, offset := "start", 5.0
	if c.x.at(c.limit.value) > 0.35 {
		anchor, offset = "end", -5.0
	}
	out.printf(`<path class="limit" d="M%.1f %gV%g"/><text class="limit" x="%.1f" y="%g" text-anchor="%s">%s</text>`,
		x, plotTop, plotBottom, x+offset, plotTop+13, anchor, c.limit.text)
}

func (c chart) drawCrosses(out *canvas) {
	for _, d := range c.crosses {
		y := plotBottom
		if d.y > 0 {
			y = c.top(d.y)
		}
		out.printf(`<path class="cross c1" d="M%.1f %.1fl10 10m0-10l-10 10"><title>%s</title></path>`, c.left(d.x)-5, y-5, d.tip)
	}
}

func (c chart) drawInterval(out *canvas, x float64, d dot) {
	if d.lo < d.hi {
		out.printf(`<path class="interval" d="M%.1f %.1fh6m-3 0V%.1fm-3 0h6"/>`, x-3, c.top(d.lo), c.top(d.hi))
	}
}
