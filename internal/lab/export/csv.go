// Package export writes results in the formats of other tools.
//
// [CSV] writes one row per record, for a spreadsheet. [Benchmarks] writes Go's benchmark
// format, for benchstat. Both add the per-operation figures that package stats derives.
// Neither summarizes the repeats: that is left to the other tool.
package export

import (
	"bufio"
	"io"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/busyhour/busyhour/internal/csvtable"
	"github.com/busyhour/busyhour/internal/lab/stats"
	"github.com/busyhour/busyhour/internal/measure"
)

// fixedColumns are the first columns of every CSV file.
var fixedColumns = []string{"run", "time", "bench", "impl", "server", "command", "repeat", "status", "reason"}

// CSV writes one row per record, with a column for each parameter and each metric. A failed
// record keeps any figures that it has.
func CSV(w io.Writer, records []measure.Record) error {
	params, metrics := columnsOf(records)
	head := headings(params, metrics)

	// The target comes last, so that no older column moves or changes its name.
	hasTargets := slices.ContainsFunc(records, func(r measure.Record) bool { return r.Target != "" })
	if hasTargets {
		name := "target"
		for slices.Contains(head, name) {
			name = "own_" + name
		}
		head = append(head, name)
	}

	out := bufio.NewWriter(w)
	writeRow(out, head)
	for _, r := range records {
		row := cellsOf(r, params, metrics)
		if hasTargets {
			row = append(row, r.Target)
		}
		writeRow(out, row)
	}
	return out.Flush()
}

// writeRow writes one line. An error is left for Flush to report.
func writeRow(out *bufio.Writer, cells []string) {
	var line []byte
	for i, cell := range cells {
		if i > 0 {
			line = append(line, ',')
		}
		line = csvtable.AppendCell(line, []byte(cell))
	}
	_, _ = out.Write(append(line, '\n'))
}

// cellsOf returns a record's cells for fixedColumns, params and metrics.
func cellsOf(r measure.Record, params, metrics []string) []string {
	when := ""
	if !r.Time.IsZero() {
		when = r.Time.Format(time.RFC3339)
	}
	row := []string{r.Run, when, r.Bench, r.Impl, r.Server, r.Command, strconv.Itoa(r.Repeat), string(r.Status), r.Reason}

	for _, name := range params {
		value, _ := r.Params.Get(name)
		row = append(row, value)
	}

	figures := allFigures(r)
	for _, name := range metrics {
		text := ""
		if v, ok := figures[name]; ok {
			text = strconv.FormatFloat(v, 'f', -1, 64)
		}
		row = append(row, text)
	}
	return row
}

// columnsOf lists the parameters as first seen, and the metrics by name.
func columnsOf(records []measure.Record) (params, metrics []string) {
	seenParams, seenMetrics := map[string]bool{}, measure.Metrics{}
	for _, r := range records {
		for _, p := range r.Params {
			if !seenParams[p.Name] {
				seenParams[p.Name] = true
				params = append(params, p.Name)
			}
		}
		maps.Copy(seenMetrics, allFigures(r))
	}
	return params, slices.Sorted(maps.Keys(seenMetrics))
}

// headings names the columns. A name that is already in use gets a prefix. If a parameter and
// a metric have the same name, the metric keeps it. Metrics must be sorted.
func headings(params, metrics []string) []string {
	var head []string
	taken := map[string]bool{}
	add := func(prefix, name string, reserved []string) {
		for {
			if _, isReserved := slices.BinarySearch(reserved, name); !isReserved && !taken[name] {
				break
			}
			name = prefix + name
		}
		taken[name] = true
		head = append(head, name)
	}

	for _, name := range fixedColumns {
		add("", name, nil)
	}
	for _, name := range params {
		add("param_", name, metrics)
	}

	for _, name := range metrics {
		add("metric_", name, nil)
	}
	return head
}

// allFigures returns a record's metrics and those derived from them, or nil if it has no
// usable measurement.
func allFigures(r measure.Record) measure.Metrics {
	if !stats.HasFigures(&r) {
		return nil
	}
	return stats.AllFigures(r)
}
