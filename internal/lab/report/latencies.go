package report

import (
	"fmt"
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

// Latencies formats a load for a terminal: a row of statistics for each step, and then its
// other figures.
func Latencies(r measure.Record, steps []Step) string {
	table := stepsGrid(&r, steps).text()
	return Printable(recordHeading(&r) + "\n" + table + "\n" + factsText(otherFigures(&r, steps)))
}

// ListedSteps is Latencies for a load whose record lists its steps.
func ListedSteps(r measure.Record) string { return Latencies(r, stepsOf(&r)) }

// stepsGrid has a row for each step, with its counts and its latency.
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

// otherFigures returns the figures of a load that stepsGrid does not show.
func otherFigures(r *measure.Record, steps []Step) (facts []fact) {
	figures := stats.AllFigures(*r)
	for _, m := range stats.Sorted(figures) {
		if inStepsGrid(m, steps) {
			continue
		}
		name := strings.Replace(label(m, labelContextOf(r)), "errors ", "errors: ", 1)
		facts = append(facts, fact{name, quantity(m, figures[string(m)])})
	}
	return facts
}

// inStepsGrid reports whether stepsGrid shows a metric, or makes it redundant.
func inStepsGrid(m stats.Metric, steps []Step) bool {
	if m == "ns_per_op" || m == measure.Ops || m == measure.Errors || strings.HasPrefix(string(m), "latency_") {
		return true
	}
	return slices.ContainsFunc(steps, func(s Step) bool { return s.Prefix != "" && strings.HasPrefix(string(m), s.Prefix) })
}

// factsText lays out facts in two columns.
func factsText(facts []fact) string {
	var rows [][]string
	for _, f := range facts {
		rows = append(rows, []string{f.Name, f.Value})
	}
	return LayOut(nil, rows, 1)
}
