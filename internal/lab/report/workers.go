package report

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/busyhour/busyhour/internal/lab/stats"
	"github.com/busyhour/busyhour/internal/measure"
)

//go:embed workers.html
var workersTemplate string

// A workerTable has a row for each worker of a divided load, or of a sharded suite.
type workerTable struct {
	Title         string
	Names, Values []string // the headings of the columns that name a worker, and of those with figures
	Rows          []workerRow
}

type workerRow struct {
	Names, Values []string
	Trouble       string // why the worker failed or was lost
}

// workerTables returns a table for each divided load, and one for all the shards of a suite.
func workerTables(records []measure.Record) []workerTable {
	var all []workerTable
	var sharded []*measure.Record
	for i := range records {
		r := &records[i]
		inOnePod := len(r.Parts) == 1 && r.Parts[0].Pod != ""
		switch {
		case len(r.Parts) > 1, inOnePod && r.Trial == "":
			all = append(all, loadWorkerTable(r))
		case inOnePod, r.Partial():
			sharded = append(sharded, r)
		}
	}

	if sharded != nil {
		all = append(all, suiteWorkerTable(sharded))
	}

	for i := range all {
		all[i].dropEmptyNames()
	}
	return all
}

// workerMetrics are those that are shown for each worker of a load, if it has them.
var workerMetrics = []stats.Metric{
	measure.Ops, measure.Errors, measure.Seconds, "latency_p50_ns", "latency_p99_ns", measure.CPUSeconds, measure.PeakRSS,
}

var partNames = []string{"worker", "pod", "node"}

// namesOf returns a cell for each of partNames.
func namesOf(p measure.Part) []string {
	if p.Shard.N == 0 {
		return []string{p.Run, p.Pod, p.Node}
	}
	return []string{p.Shard.String(), p.Pod, p.Node}
}

// loadWorkerTable has a row for each part of a load, and a last one for the whole.
func loadWorkerTable(r *measure.Record) workerTable {
	t := workerTable{Title: recordHeading(r), Names: slices.Clone(partNames), Values: []string{"late by", "began at"}}
	var metrics []stats.Metric
	for _, m := range workerMetrics {
		if _, ok := r.Metrics[string(m)]; ok {
			metrics = append(metrics, m)
			t.Values = append(t.Values, label(m, labelContextOf(r)))
		}
	}

	first := firstBeginning(r.Parts)
	for _, p := range r.Parts {
		var late, began string
		if p.Late > 0 {
			late = quantity(measure.Seconds, p.Late)
		}
		if !p.Began.IsZero() {
			began = "+" + quantity(measure.Seconds, p.Began.Sub(first).Seconds())
		}
		values := append([]string{late, began}, formatMetrics(p.Metrics, metrics)...)
		t.Rows = append(t.Rows, workerRow{Names: namesOf(p), Values: values, Trouble: cmp.Or(p.Lost, p.Reason)})
	}

	whole := workerRow{Names: []string{"all", "", ""}, Values: append([]string{"", ""}, formatMetrics(r.Metrics, metrics)...)}
	if r.Partial() {
		whole.Trouble = "partial"
	}
	t.Rows = append(t.Rows, whole)
	return t
}

// firstBeginning returns when the earliest part began, or the zero time if none says.
func firstBeginning(parts []measure.Part) (first time.Time) {
	for _, p := range parts {
		if !p.Began.IsZero() && (first.IsZero() || p.Began.Before(first)) {
			first = p.Began
		}
	}
	return first
}

// formatMetrics formats the named values. One that is missing gives "".
func formatMetrics(values measure.Metrics, metrics []stats.Metric) []string {
	texts := make([]string, len(metrics))
	for i, m := range metrics {
		if v, ok := values[string(m)]; ok {
			texts[i] = quantity(m, v)
		}
	}
	return texts
}

// suiteWorkerTable has a row for each shard of a suite, which counts its trials. Each record
// must have one part.
func suiteWorkerTable(records []*measure.Record) workerTable {
	shardOf := func(r *measure.Record) measure.Shard { return r.Parts[0].Shard }
	workers := groupBy(records, func(r *measure.Record) string { return r.Run + shardOf(r).String() })
	slices.SortFunc(workers, func(a, b []*measure.Record) int {
		return cmp.Or(cmp.Compare(a[0].Run, b[0].Run), cmp.Compare(shardOf(a[0]).I, shardOf(b[0]).I))
	})

	t := workerTable{
		Title:  "the suite",
		Names:  append(slices.Clone(partNames), "benchmarks"),
		Values: []string{"ok", "failed", "skipped"},
	}
	for _, own := range workers {
		t.Rows = append(t.Rows, shardRow(own))
	}
	return t
}

// shardRow summarizes the records of one shard.
func shardRow(records []*measure.Record) workerRow {
	var row workerRow
	var benches []string
	counts := map[measure.Status]int{}
	for _, r := range records {
		if lost := r.Parts[0].Lost; lost != "" {
			row.Trouble = lost
			continue
		}
		counts[r.Status]++
		if !slices.Contains(benches, r.Bench) {
			benches = append(benches, r.Bench)
		}
	}

	row.Names = append(namesOf(records[0].Parts[0]), strings.Join(benches, ", "))
	for _, status := range []measure.Status{measure.OK, measure.Failed, measure.Skipped} {
		row.Values = append(row.Values, strconv.Itoa(counts[status]))
	}
	return row
}

// dropEmptyNames removes the columns, such as pod and node, that are empty in every row.
func (t *workerTable) dropEmptyNames() {
	for column := len(t.Names) - 1; column > 0; column-- {
		if slices.ContainsFunc(t.Rows, func(r workerRow) bool { return r.Names[column] != "" }) {
			continue
		}
		t.Names = slices.Delete(t.Names, column, column+1)
		for i := range t.Rows {
			t.Rows[i].Names = slices.Delete(t.Rows[i].Names, column, column+1)
		}
	}
}

// Workers formats, for a terminal, the workers of each load or suite that was divided.
func Workers(records ...measure.Record) string {
	var b strings.Builder
	for _, t := range workerTables(records) {
		b.WriteString(t.text())
	}
	return Printable(b.String())
}

// text formats the table for a terminal. Of a long table it shows only the first few rows, the
// last, and those in trouble.
func (t *workerTable) text() string {
	const maxRows, firstRows = 32, 4
	isShort := len(t.Rows) <= maxRows+1

	var rows [][]string
	for i, r := range t.Rows {
		atEnd := i < firstRows || i == len(t.Rows)-1
		if isShort || atEnd || r.Trouble != "" && len(rows) < maxRows {
			// The start of the reason is enough here, since the record's own reason has it in full.
			brief := r.Trouble[:strings.IndexAny(r.Trouble+":", ":(\n")]
			rows = append(rows, slices.Concat(r.Names, r.Values, []string{fmt.Sprintf("%.32s", brief)}))
		}
	}

	text := "workers of " + t.Title + "\n" + LayOut(slices.Concat(t.Names, t.Values, []string{""}), rows, len(t.Names))
	if len(rows) < len(t.Rows) {
		text += fmt.Sprintf("  and %d more, in the report\n", len(t.Rows)-len(rows))
	}
	return text
}

// partialCautions warns of workers whose results are missing.
func partialCautions(records []measure.Record) []string {
	lost := 0
	for _, r := range records {
		for _, p := range r.Parts {
			if p.Lost != "" {
				lost++
			}
		}
	}
	if lost == 0 {
		return nil
	}
	return []string{"These results are partial: " + count(lost, "worker") + " did not finish. What did arrive is under Workers."}
}
