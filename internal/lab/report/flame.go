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

// profiled is the profiles of one load.
type profiled struct {
	Of, Share string
	Flames    []flame
	Commands  []string
}

// profileOf gives one, or none if the record has no profiles.
func profileOf(name string, r *measure.Record) []profiled {
	if r.Profile == nil {
		return nil
	}
	p := profiled{Of: name}
	if share, ok := r.Metrics[profile.CollectorShare]; ok && r.Profile.CPU != nil {
		p.Share = fmt.Sprintf("The collector's share is %.1f%% of the %s of CPU time that was profiled.", share, quantity("ns", float64(r.Profile.CPU.Value)))
	}
	for _, f := range []flame{
		{"CPU time", "each function is above those it calls; the collector is orange, and the rest of the runtime grey", "ns", r.Profile.CPU},
		{"Bytes allocated", "during the load, estimated from samples", "bytes", r.Profile.Allocations},
	} {
		if f.root != nil && f.root.Value > 0 {
			p.Flames = append(p.Flames, f)
		}
	}
	for _, file := range r.Profile.Files {
		switch dir, base := path.Split(file); base {
		case "trace.out":
			p.Commands = append(p.Commands, "go tool trace "+file)
		case "heap-early.pprof":
		case "heap-late.pprof":
			p.Commands = append(p.Commands, fmt.Sprintf("go tool pprof -top -diff_base %sheap-early.pprof %s", dir, file))
		default:
			p.Commands = append(p.Commands, "go tool pprof -top "+file)
		}
	}
	return []profiled{p}
}

// profilesIn gives the last profiles of each cell.
func profilesIn(t *stats.Table) (all []profiled) {
	for _, point := range t.Points {
		for _, impl := range point.Impls {
			var last []profiled
			for _, r := range slices.Concat(point.Cells[impl].NotOK, point.Cells[impl].OK) {
				if r.Profile != nil {
					last = profileOf(strings.TrimSpace(impl+" "+point.Params.String()), r)
				}
			}
			all = append(all, last...)
		}
	}
	return all[:min(len(all), mostCharts)]
}

func (p profiled) text() string {
	if p.Share == "" {
		return ""
	}
	return strings.TrimPrefix(p.Of+": ", ": ") + p.Share + "\n"
}

// A flame is a tree of calls, in which a function's width is its share of the whole.
type flame struct {
	Title, Subtitle string
	unit            stats.Metric
	root            *measure.Frame
}

const flameWidth, flameRow, flameLetter = 1120.0, 16.0, 6.1

// SVG draws the flame graph, from the root down.
func (f flame) SVG() template.HTML {
	var frames, out canvas
	rows := f.draw(&frames, f.root, 0, flameWidth, 0)
	out.printf(`<svg viewBox="0 0 %g %g" role="img" aria-label="%s">`, flameWidth, float64(rows)*flameRow, "Flame graph: "+f.Title)
	return template.HTML(out.String() + frames.String() + "</svg>")
}

// draw draws a frame in the room that it has, and returns the depth that it reaches.
func (f flame) draw(out *canvas, frame *measure.Frame, left, room float64, depth int) int {
	const deepest = 64
	if frame == nil || depth == deepest {
		return depth
	}
	share := float64(frame.Value) / float64(f.root.Value)
	width := min(share*flameWidth, room)
	if width < 1 {
		return depth
	}
	class := ""
	if frame.Collector {
		class = "collector"
	} else if strings.HasPrefix(frame.Name, "runtime.") {
		class = "runtime"
	}
	top := float64(depth) * flameRow
	out.printf(`<g class="%s"><title>%s: %s, %.1f%%</title><rect x="%.1f" y="%g" width="%.1f" height="%g"/>`,
		class, frame.Name, quantity(f.unit, float64(frame.Value)), 100*share, left, top, width, flameRow)
	if name, fit := []rune(frame.Name), int((width-6)/flameLetter); fit >= 4 {
		if len(name) > fit {
			name = append([]rune{'…'}, name[len(name)-fit+1:]...) // the end says more than the package
		}
		out.printf(`<text x="%.1f" y="%g">%s</text>`, left+3, top+11.5, string(name))
	}
	out.printf(`</g>`)

	reached, at := depth+1, left
	for _, call := range frame.Calls {
		reached = max(reached, f.draw(out, call, at, left+width-at, depth+1))
		if call != nil {
			at += max(0, float64(call.Value)/float64(f.root.Value)*flameWidth)
		}
	}
	return reached
}
