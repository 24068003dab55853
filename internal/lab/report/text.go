package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/busyhour/busyhour/internal/lab/stats"
	"github.com/busyhour/busyhour/internal/measure"
)

// Tables formats records for a terminal, with a table and a finding for each benchmark.
func Tables(records []measure.Record) string {
	var b strings.Builder
	tabulated, standalone := splitStandalone(records)
	tables := stats.Tables(tabulated)
	for _, t := range tables {
		chief, _ := findings(t)
		lines := append(tableNotes(t), chief, besideText(t, tables))
		fmt.Fprintf(&b, "%s\n%s%s\n\n", heading(t), tabulate(t), strings.TrimSpace(strings.Join(lines, "\n")))
	}
	for _, s := range standalone {
		b.WriteString(s.text())
	}
	return Printable(b.String())
}

// tabulate lays out a benchmark as matrices if it has them, and else as one table.
func tabulate(t *stats.Table) string {
	var drawn []string
	for _, m := range matrices(t) {
		drawn = append(drawn, m.text())
	}
	if drawn != nil {
		return strings.Join(drawn, "\n")
	}
	return newGrid(t).text()
}

// text formats a grid for a terminal.
func (g grid) text() string {
	var rows [][]string
	for _, r := range g.Rows {
		line := append(make([]string, len(g.Axes)), r.Name)
		copy(line, r.Point)
		for _, c := range r.Cells {
			line = append(line, strings.TrimSpace(c.Value+" "+c.Spread))
		}
		if status, _, ok := strings.Cut(r.Note, ":"); ok {
			line = append(line, status) // Notes gives the reason, once
		}
		rows = append(rows, line)
	}
	return LayOut(slices.Concat(g.Axes, []string{g.Title}, g.Metrics), rows, len(g.Axes)+1)
}

// heading names a benchmark, with its fixed parameters.
func heading(t *stats.Table) string { return strings.TrimSpace(t.Bench + "  " + t.Fixed.String()) }

// recordHeading is heading for one record.
func recordHeading(r *measure.Record) string {
	return strings.TrimSpace(r.Bench + "  " + r.Params.String())
}

// Notes gives the failures, what was skipped, and the warnings.
func Notes(records []measure.Record) string {
	var b strings.Builder
	all := notesOf(records, stats.Tables(records))
	for _, n := range all.Failed {
		fmt.Fprintf(&b, "failed: %s (%s)\n", n.Text, count(n.Trials, "time"))
		for line := range strings.Lines(n.Output) {
			fmt.Fprintf(&b, "    %s\n", strings.TrimRight(line, "\r\n"))
		}
	}
	for _, n := range all.Skipped {
		fmt.Fprintf(&b, "skipped: %s [%s]\n", n.Text, n.Where())
	}
	for _, n := range all.Warnings {
		fmt.Fprintf(&b, "warning: %s [%s]\n", n.Text, n.Where())
	}
	return Printable(b.String())
}

// Record gives every figure of a single measurement, one to a line.
func Record(r measure.Record) string {
	figures := stats.AllFigures(r)
	if _, ok := figures["requests_per_second"]; ok {
		delete(figures, "ns_per_op") // it is the inverse of that, and could be mistaken for a latency
	}
	var rows [][]string
	for _, m := range stats.Sorted(figures) {
		rows = append(rows, []string{label(m, labelContextOf(&r)), quantity(m, figures[string(m)])})
	}
	return Printable(recordHeading(&r) + "\n" + LayOut(nil, rows, 1))
}

// LayOut formats a table for a terminal. Head may be nil. The first left columns are aligned
// to the left, and the others to the right.
func LayOut(head []string, rows [][]string, left int) string {
	t := table.NewWriter()
	style := table.StyleLight
	style.Options = table.Options{SeparateHeader: true}
	style.Format.Header = text.FormatDefault
	style.Box.PaddingLeft, style.Box.PaddingRight = "  ", ""
	t.SetStyle(style)
	t.SuppressTrailingSpaces()

	if head != nil {
		t.AppendHeader(printableRow(head))
	}
	width := len(head)
	for _, r := range rows {
		t.AppendRow(printableRow(r))
		width = max(width, len(r))
	}

	var columns []table.ColumnConfig
	for i := left; i < width; i++ {
		columns = append(columns, table.ColumnConfig{Number: i + 1, Align: text.AlignRight, AlignHeader: text.AlignRight})
	}
	t.SetColumnConfigs(columns)
	return t.Render() + "\n"
}

// printableRow makes each text safe for a terminal, and puts it on one line.
func printableRow(texts []string) (r table.Row) {
	for _, s := range texts {
		r = append(r, strings.ReplaceAll(Printable(s), "\n", " "))
	}
	return r
}
