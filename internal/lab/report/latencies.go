package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/lab/stats"
	"github.com/busyhour/busyhour/internal/measure"
)

// latency is the histogram of a load's response times.
const latency = "latency_ns"

// A Step is a part of a load. Its figures in a record are the histogram
// Prefix+"latency_ns", and the counts Prefix+"ops" and Prefix+"errors".
type Step struct{ Name, Prefix string }

// Latencies is Record for a load: first a row of statistics for each step, and
// then the figures that those leave.
func Latencies(r measure.Record, steps []Step) string {
	return Printable(strings.TrimSpace(r.Bench+"  "+r.Params.String()) + "\n" + stepsGrid(&r, steps).text() + "\n" + factsText(otherFigures(&r, steps)))
}

// ListedSteps is Latencies for a load whose record lists its steps.
func ListedSteps(r measure.Record) string { return Latencies(r, stepsOf(&r)) }

func stepsGrid(r *measure.Record, steps []Step) grid {
	statistics := []string{"min", "median", "mean", "stddev", "p90", "p99", "p99.9", "max"}
	g := grid{Metrics: append([]string{"ok", "errors"}, statistics...)}
	for _, s := range steps {
		var cells []cell
		for _, count := range []string{measure.Ops, measure.Errors} {
			cells = append(cells, cell{Value: fmt.Sprintf("%.0f", r.Metrics[s.Prefix+count])})
		}
		cells = append(cells, latencyCells(r.Histograms[s.Prefix+latency], statistics)...)
		g.Rows = append(g.Rows, row{Name: s.Name, Cells: cells})
	}
	return g
}

// latencyCells gives some statistics of a histogram, which may be nil.
func latencyCells(h *measure.Histogram, statistics []string) (cells []cell) {
	for _, name := range statistics {
		c := cell{Value: "-", Faint: true}
		if h.Count() > 0 {
			v, _ := h.Statistic(name)
			c = cell{Value: quantity(latency, v)}
		}
		cells = append(cells, c)
	}
	return cells
}

// otherFigures gives those that stepsGrid does not.
func otherFigures(r *measure.Record, steps []Step) (facts []fact) {
	figures := stats.Figures(*r)
	maps.Copy(figures, r.Metrics)
	for _, m := range stats.Sorted(figures) {
		inTable := func(s Step) bool { return s.Prefix != "" && strings.HasPrefix(string(m), s.Prefix) }
		if m != "ns_per_op" && m != measure.Ops && m != measure.Errors && !strings.HasPrefix(string(m), "latency_") && !slices.ContainsFunc(steps, inTable) {
			facts = append(facts, fact{strings.Replace(label(m, termsOf(r)), "errors ", "errors: ", 1), quantity(m, figures[string(m)])})
		}
	}
	return facts
}

func factsText(facts []fact) string {
	var rows [][]string
	for _, f := range facts {
		rows = append(rows, []string{f.Name, f.Value})
	}
	return LayOut(nil, rows, 1)
}
