package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/lab/stats"
)

// A table has at most so many columns of metrics, and so many of parameters.
// Without a limit, records that each have one of their own would make it square.
const mostColumns = 24

// A grid is a table worded for reading, on a terminal or on the page.
type grid struct {
	Title         string
	Axes, Metrics []string
	Rows          []row
}

// A row is one implementation at one point, or its ratio to the baseline.
type row struct {
	Point []string // set in the first row of each point
	Name  string
	Ratio bool
	Cells []cell
	Note  string // in place of cells
}

type cell struct {
	Value, Interval, Spread string
	Faint                   bool
}

// These are shown only if the suite asks for them. The median and p99 stand for them.
var finerLatencies = []stats.Metric{"latency_min_ns", "latency_mean_ns", "latency_stddev_ns", "latency_p90_ns", "latency_p999_ns", "latency_max_ns"}

// shown returns the metrics to tabulate, the chief one first.
func shown(t *stats.Table) []stats.Metric {
	metrics := worthShowing(t)
	return metrics[:min(len(metrics), mostColumns)]
}

// worthShowing returns the metrics that the suite asks for, or else all that have
// something to say.
func worthShowing(t *stats.Table) []stats.Metric {
	var metrics []stats.Metric
	for _, name := range t.View.Show {
		if slices.Contains(t.Metrics, stats.Metric(name)) {
			metrics = append(metrics, stats.Metric(name))
		}
	}
	if len(metrics) > 0 {
		return metrics
	}
	metrics = slices.DeleteFunc(slices.Clone(t.Metrics), func(m stats.Metric) bool {
		return slices.Contains(finerLatencies, m) || m.CountsFailures() && alwaysZero(t, m)
	})
	// Under a rate the time an operation is the rate's, and says nothing of the program.
	if i := slices.Index(metrics, stats.MedianLatency); i > 0 && anyCell(t, (*stats.Cell).UnderRate) {
		metrics = slices.Insert(slices.Delete(metrics, i, i+1), 0, stats.MedianLatency)
	}
	return metrics
}

func anyCell(t *stats.Table, is func(*stats.Cell) bool) bool {
	for _, p := range t.Points {
		for _, c := range p.Cells {
			if is(c) {
				return true
			}
		}
	}
	return false
}

func alwaysZero(t *stats.Table, m stats.Metric) bool {
	return !anyCell(t, func(c *stats.Cell) bool { return c.Estimate(m).Value != 0 })
}

// tableNotes says what a table leaves out, or does otherwise than usual.
func tableNotes(t *stats.Table) (notes []string) {
	if n := len(worthShowing(t)); n > mostColumns {
		notes = append(notes, fmt.Sprintf("The table has the first %d of %d metrics. Choose among them with the suite's show, or see all with 'busyhour export'.", mostColumns, n))
	}
	if n := len(t.Axes); n > mostColumns {
		notes = append(notes, fmt.Sprintf("The table has the first %d of %d parameters. See all with 'busyhour export'.", mostColumns, n))
	}
	return notes
}

func newGrid(t *stats.Table) grid {
	g := grid{Axes: t.Axes[:min(len(t.Axes), mostColumns)]}
	metrics := shown(t)
	for _, m := range metrics {
		g.Metrics = append(g.Metrics, columnLabel(m, termsOfTable(t)))
	}
	if len(metrics) == 0 {
		g.Metrics = []string{""} // a column for the notes
	}
	for _, p := range t.Points {
		rows := rowsAt(t, p, metrics)
		for _, axis := range g.Axes {
			value, _ := p.Params.Get(axis)
			rows[0].Point = append(rows[0].Point, value)
		}
		g.Rows = append(g.Rows, rows...)
	}
	return g
}

// columnLabel is label for a figure that sums up repeats. A max or a peak says by
// its name that it is no median, and a count of failures does not.
func columnLabel(m stats.Metric, words terms) string {
	if m.CountsFailures() {
		return "most " + label(m, words)
	}
	return label(m, words)
}

func rowsAt(t *stats.Table, p *stats.Point, metrics []stats.Metric) (rows []row) {
	for _, impl := range p.Impls {
		rows = append(rows, valueRow(impl, p.Cells[impl], metrics))
	}
	allAlike := !slices.ContainsFunc(rows, func(r row) bool { return r.Note == "" || r.Note != rows[0].Note })
	if len(rows) > 1 && allAlike {
		return []row{{Name: "all", Note: rows[0].Note}}
	}
	for _, impl := range p.Impls {
		baseline := t.BaselineOf(impl)
		if c, base := p.Cells[impl], p.Cells[baseline]; impl != baseline && c.HasFigures() && base.HasFigures() {
			rows = append(rows, ratioRow(impl+" ÷ "+baseline, c, base, metrics))
		}
	}
	return rows
}

// troubles gives the form " (5 of 6 failed)", or "" if every repeat succeeded.
func troubles(c *stats.Cell) string {
	failed, _ := c.Failures()
	var parts []string
	if failed > 0 {
		parts = append(parts, fmt.Sprintf("%d of %d failed", failed, c.Repeats()))
	}
	if skipped := len(c.NotOK) - failed; skipped > 0 {
		parts = append(parts, fmt.Sprintf("%d of %d skipped", skipped, c.Repeats()))
	}
	if parts == nil {
		return ""
	}
	return " (" + strings.Join(parts, ", ") + ")"
}

func valueRow(impl string, c *stats.Cell, metrics []stats.Metric) row {
	if !c.HasFigures() {
		return row{Name: impl, Note: fmt.Sprintf("%s: %s", c.NotOK[0].Status, c.NotOK[0].Reason)}
	}
	r := row{Name: impl + troubles(c)}
	for _, m := range metrics {
		switch e := c.Estimate(m); {
		case e.N > 0:
			r.Cells = append(r.Cells, cell{Value: quantity(m, e.Value), Interval: interval(m, e), Spread: spread(e)})
		case c.Has(m): // but the median is among the repeats that failed without it
			r.Cells = append(r.Cells, cell{Value: "failed", Faint: true})
		default:
			r.Cells = append(r.Cells, cell{Value: "–", Faint: true})
		}
	}
	return r
}

func ratioRow(name string, c, base *stats.Cell, metrics []stats.Metric) row {
	r := row{Name: name, Ratio: true}
	for _, m := range metrics {
		r.Cells = append(r.Cells, ratioCell(c.Against(base, m)))
	}
	return r
}
