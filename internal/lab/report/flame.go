package report

import (
	"fmt"
	"html/template"
	"path"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/lab/profile"
	"github.com/busyhour/busyhour/internal/lab/stats"
	"github.com/busyhour/busyhour/internal/measure"
)

// A profileView presents the profiles of one load.
type profileView struct {
	Of       string // the name of the load, if there are several
	Share    string // a sentence on the garbage collector's share of the CPU
	Flames   []flame
	Commands []string // for looking further into the files
}

// profileOf returns a slice of one view, or nil if the record has no profiles.
func profileOf(name string, r *measure.Record) []profileView {
	if r.Profile == nil {
		return nil
	}
	p := profileView{Of: name}
	if share, ok := r.Metrics[profile.CollectorShare]; ok && r.Profile.CPU != nil {
		p.Share = fmt.Sprintf("The collector's share is %.1f%% of the %s of CPU time that was profiled.",
			share, quantity("ns", float64(r.Profile.CPU.Value)))
	}

	cpu := flame{
		Title:    "CPU time",
		Subtitle: "each function is above those it calls; the collector is orange, and the rest of the runtime grey",
		unit:     "ns",
		root:     r.Profile.CPU,
	}
	allocations := flame{
		Title:    "Bytes allocated",
		Subtitle: "during the load, estimated from samples",
		unit:     "bytes",
		root:     r.Profile.Allocations,
	}
	for _, f := range []flame{cpu, allocations} {
		if f.root != nil && f.root.Value > 0 {
			p.Flames = append(p.Flames, f)
		}
	}

	for _, file := range r.Profile.Files {
		dir, base := path.Split(file)
		switch base {
		case "trace.out":
			p.Commands = append(p.Commands, "go tool trace "+file)
		case "heap-early.pprof":
			// It is the base for heap-late.pprof.
		case "heap-late.pprof":
			p.Commands = append(p.Commands, fmt.Sprintf("go tool pprof -top -diff_base %sheap-early.pprof %s", dir, file))
		default:
			p.Commands = append(p.Commands, "go tool pprof -top "+file)
		}
	}
	return []profileView{p}
}

// profilesIn returns the profiles of one repeat of each cell. It prefers the last that
// succeeded.
func profilesIn(t *stats.Table) (all []profileView) {
	for _, point := range t.Points {
		for _, impl := range point.Impls {
			var last []profileView
			for _, r := range slices.Concat(point.Cells[impl].NotOK, point.Cells[impl].OK) {
				if r.Profile != nil {
					last = profileOf(strings.TrimSpace(impl+" "+point.Params.String()), r)
				}
			}
			all = append(all, last...)
		}
	}
	return all[:min(len(all), maxCharts)]
}

func (p profileView) text() string {
	if p.Share == "" {
		return ""
	}
	return joinNonEmpty(": ", p.Of, p.Share) + "\n"
}

// A flame is a flame graph: a tree of calls, in which a function's width is its share of the
// whole.
type flame struct {
	Title, Subtitle string
	unit            stats.Metric
	root            *measure.Frame
}

// The sizes in a flame graph, in the units of its viewBox.
const (
	flameWidth    = 1120.0
	flameRow      = 16.0
	flameLetter   = 6.1  // the width of one character
	flamePadding  = 3.0  // at each end of a label
	flameBaseline = 11.5 // of a label, from the top of its row
)

// SVG draws the flame graph, from the root down.
func (f flame) SVG() template.HTML {
	var frames, out canvas
	rows := f.draw(&frames, f.root, 0, flameWidth, 0)
	out.printf(`<svg viewBox="0 0 %g %g" role="img" aria-label="%s">`, flameWidth, float64(rows)*flameRow, "Flame graph: "+f.Title)
	return template.HTML(out.String() + frames.String() + "</svg>")
}

// draw draws a frame and its calls, in no more than maxWidth. It returns the depth that they
// reach.
func (f flame) draw(out *canvas, frame *measure.Frame, left, maxWidth float64, depth int) int {
	const maxDepth = 64
	if frame == nil || depth == maxDepth {
		return depth
	}

	share := float64(frame.Value) / float64(f.root.Value)
	width := min(share*flameWidth, maxWidth)
	if width < 1 {
		return depth
	}

	top := float64(depth) * flameRow
	out.printf(`<g class="%s"><title>%s: %s, %.1f%%</title><rect x="%.1f" y="%g" width="%.1f" height="%g"/>`,
		frameClass(frame), frame.Name, quantity(f.unit, float64(frame.Value)), 100*share, left, top, width, flameRow)
	if text, ok := frameLabel(frame.Name, width); ok {
		out.printf(`<text x="%.1f" y="%g">%s</text>`, left+flamePadding, top+flameBaseline, text)
	}
	out.printf(`</g>`)

	reached := depth + 1
	x := left
	for _, call := range frame.Calls {
		if call == nil {
			continue
		}
		callDepth := f.draw(out, call, x, left+width-x, depth+1)
		reached = max(reached, callDepth)
		x += max(0, float64(call.Value)/float64(f.root.Value)*flameWidth)
	}
	return reached
}

// frameClass returns the CSS class that colours a frame.
func frameClass(frame *measure.Frame) string {
	switch {
	case frame.Collector:
		return "collector"
	case strings.HasPrefix(frame.Name, "runtime."):
		return "runtime"
	}
	return ""
}

// frameLabel shortens a function's name to fit a width. It keeps the end, which says more than
// the package does. It returns false if too little would fit.
func frameLabel(name string, width float64) (string, bool) {
	const minLetters = 4
	letters := []rune(name)
	fit := int((width - 2*flamePadding) / flameLetter)
	switch {
	case fit < minLetters:
		return "", false
	case len(letters) > fit:
		return "…" + string(letters[len(letters)-fit+1:]), true
	}
	return string(letters), true
}
