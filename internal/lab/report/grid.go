package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/lab/stats"
)

// maxColumns limits the columns of metrics in a table, and those of parameters. Without it,
// records that each have a metric of their own would give a table of quadratic size.
const maxColumns = 24

// A grid is a table of formatted text, for a terminal or for the page. Its columns are the
// axes, the name of the row, and the metrics.
type grid struct {
	Title         string // the heading of the rows' names
	Axes, Metrics []string
	Rows          []row
}

// A row is one implementation at one point, or its ratio to the baseline.
type row struct {
	Point []string // set in the first row of each point
	Name  string
	Ratio bool
	Cells []cell
	Note  string // shown in place of Cells, if there are no figures
}

// A cell is one figure of a grid.
type cell struct {
	Value    string
	Interval string // for the page, as in "1.2–1.4"
	Spread   string // the same for a terminal, as in "±8%"
	Faint    bool   // it is not a figure, or shows no difference
}

// finerLatencies are shown only if the suite asks for them. Usually the median and p99 are
// enough.
var finerLatencies = []stats.Metric{
	"latency_min_ns", "latency_mean_ns", "latency_stddev_ns", "latency_p90_ns", "latency_p999_ns", "latency_max_ns",
}

// shownMetrics returns the metrics to tabulate, the chief one first.
func shownMetrics(t *stats.Table) []stats.Metric {
	metrics := worthShowing(t)
	return metrics[:min(len(metrics), maxColumns)]
}

// worthShowing returns the metrics that the suite asks for. If it asks for none that exist, it
// returns all but finerLatencies and the counts of failures that are zero.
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

	// Under a set rate, the time per operation only reflects that rate. Latency comes first instead.
	if i := slices.Index(metrics, stats.MedianLatency); i > 0 && anyCell(t, (*stats.Cell).UnderRate) {
		metrics = slices.Delete(metrics, i, i+1)
		metrics = slices.Insert(metrics, 0, stats.MedianLatency)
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

// tableNotes says what a table leaves out.
func tableNotes(t *stats.Table) (notes []string) {
	if n := len(worthShowing(t)); n > maxColumns {
		notes = append(notes, fmt.Sprintf("The table has the first %d of %d metrics. "+
			"Choose among them with the suite's show, or see all with 'busyhour export'.", maxColumns, n))
	}
	if n := len(t.Axes); n > maxColumns {
		notes = append(notes, fmt.Sprintf("The table has the first %d of %d parameters. "+
			"See all with 'busyhour export'.", maxColumns, n))
	}
	return notes
}

// newGrid formats a table.
func newGrid(t *stats.Table) grid {
	g := grid{Axes: t.Axes[:min(len(t.Axes), maxColumns)]}
	metrics := shownMetrics(t)
	for _, m := range metrics {
		g.Metrics = append(g.Metrics, columnLabel(m, tableLabelContext(t)))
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

// columnLabel is label for a column that summarizes repeats. A count of failures is that of
// the worst repeat. Its name does not say so, as that of a max or a peak does, so the label
// must.
func columnLabel(m stats.Metric, words labelContext) string {
	if m.CountsFailures() {
		return "most " + label(m, words)
	}
	return label(m, words)
}

// rowsAt returns a row for each implementation at a point, and then one for each ratio. If all
// have no figures for the same reason, one row stands for them.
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

// failureSuffix gives the form " (5 of 6 failed)", or "" if every repeat succeeded.
func failureSuffix(c *stats.Cell) string {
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

// valueRow formats some metrics of a cell.
func valueRow(impl string, c *stats.Cell, metrics []stats.Metric) row {
	if !c.HasFigures() {
		return row{Name: impl, Note: fmt.Sprintf("%s: %s", c.NotOK[0].Status, c.NotOK[0].Reason)}
	}
	r := row{Name: impl + failureSuffix(c)}
	for _, m := range metrics {
		e := c.Estimate(m)
		switch {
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

// ratioRow compares some metrics of a cell with those of its baseline.
func ratioRow(name string, c, base *stats.Cell, metrics []stats.Metric) row {
	r := row{Name: name, Ratio: true}
	for _, m := range metrics {
		r.Cells = append(r.Cells, ratioCell(c.Against(base, m)))
	}
	return r
}

// A column is a metric under a heading.
type column struct {
	heading string
	metric  stats.Metric
}

// gridOf returns an empty grid with the given columns, and the metric of each.
func gridOf(title string, columns []column) (g grid, metrics []stats.Metric) {
	g.Title = title
	for _, c := range columns {
		g.Metrics = append(g.Metrics, c.heading)
		metrics = append(metrics, c.metric)
	}
	return g, metrics
}
