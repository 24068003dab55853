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

// A crew is the view of each worker of a divided load, or of a sharded suite.
type crew struct {
	Title         string
	Names, Values []string // of the columns
	Rows          []crewRow
}

type crewRow struct {
	Names, Values []string
	Trouble       string
}

func crews(records []measure.Record) []crew {
	var all []crew
	var sharded []*measure.Record
	for i := range records {
		switch r := &records[i]; {
		case len(r.Parts) > 1, len(r.Parts) == 1 && r.Parts[0].Pod != "" && r.Trial == "":
			all = append(all, loadCrew(r))
		case len(r.Parts) == 1 && (r.Parts[0].Pod != "" || r.Partial()):
			sharded = append(sharded, r)
		}
	}
	if sharded != nil {
		all = append(all, suiteCrew(sharded))
	}
	for i := range all {
		all[i].dropEmptyNames()
	}
	return all
}

var partNames = []string{"worker", "pod", "node"}

func namesOf(p measure.Part) []string {
	if p.Shard.N == 0 {
		return []string{p.Run, p.Pod, p.Node}
	}
	return []string{p.Shard.String(), p.Pod, p.Node}
}

func loadCrew(r *measure.Record) crew {
	c := crew{Title: strings.TrimSpace(r.Bench + "  " + r.Params.String()), Names: slices.Clone(partNames), Values: []string{"late by", "began at"}}
	metrics := slices.DeleteFunc([]stats.Metric{
		measure.Ops, measure.Errors, measure.Seconds, "latency_p50_ns", "latency_p99_ns", measure.CPUSeconds, measure.PeakRSS,
	}, func(m stats.Metric) bool { _, ok := r.Metrics[string(m)]; return !ok })
	for _, m := range metrics {
		c.Values = append(c.Values, label(m, termsOf(r)))
	}
	figures := func(of measure.Metrics) []string {
		texts := make([]string, len(metrics))
		for i, m := range metrics {
			if v, ok := of[string(m)]; ok {
				texts[i] = quantity(m, v)
			}
		}
		return texts
	}
	var first time.Time
	for _, p := range r.Parts {
		if !p.Began.IsZero() && (first.IsZero() || p.Began.Before(first)) {
			first = p.Began
		}
	}
	for _, p := range r.Parts {
		times := make([]string, 2)
		if p.Late > 0 {
			times[0] = quantity(measure.Seconds, p.Late)
		}
		if !p.Began.IsZero() {
			times[1] = "+" + quantity(measure.Seconds, p.Began.Sub(first).Seconds())
		}
		c.Rows = append(c.Rows, crewRow{namesOf(p), append(times, figures(p.Metrics)...), cmp.Or(p.Lost, p.Reason)})
	}
	whole := crewRow{Names: []string{"all", "", ""}, Values: append(make([]string, 2), figures(r.Metrics)...)}
	if r.Partial() {
		whole.Trouble = "partial"
	}
	c.Rows = append(c.Rows, whole)
	return c
}

func suiteCrew(records []*measure.Record) crew {
	type worker struct {
		measure.Part
		run      string
		benches  []string
		statuses map[measure.Status]int
	}
	var workers []*worker
	byName := map[string]*worker{}
	for _, r := range records {
		p := r.Parts[0]
		w := byName[r.Run+p.Shard.String()]
		if w == nil {
			w = &worker{Part: p, run: r.Run, statuses: map[measure.Status]int{}}
			byName[r.Run+p.Shard.String()], workers = w, append(workers, w)
		}
		if p.Lost != "" {
			w.Lost = p.Lost
		} else if w.statuses[r.Status]++; !slices.Contains(w.benches, r.Bench) {
			w.benches = append(w.benches, r.Bench)
		}
	}
	slices.SortFunc(workers, func(a, b *worker) int { return cmp.Or(cmp.Compare(a.run, b.run), cmp.Compare(a.Shard.I, b.Shard.I)) })

	c := crew{Title: "the suite", Names: append(slices.Clone(partNames), "benchmarks"), Values: []string{"ok", "failed", "skipped"}}
	for _, w := range workers {
		row := crewRow{Names: append(namesOf(w.Part), strings.Join(w.benches, ", ")), Trouble: w.Lost}
		for _, status := range c.Values {
			row.Values = append(row.Values, strconv.Itoa(w.statuses[measure.Status(status)]))
		}
		c.Rows = append(c.Rows, row)
	}
	return c
}

// dropEmptyNames leaves out pods and nodes where there were none.
func (c *crew) dropEmptyNames() {
	for column := len(c.Names) - 1; column > 0; column-- {
		if slices.ContainsFunc(c.Rows, func(r crewRow) bool { return r.Names[column] != "" }) {
			continue
		}
		c.Names = slices.Delete(c.Names, column, column+1)
		for i := range c.Rows {
			c.Rows[i].Names = slices.Delete(c.Rows[i].Names, column, column+1)
		}
	}
}

// Workers gives a table of the workers of each load or suite that had several.
func Workers(records ...measure.Record) string {
	const most, few = 32, 4 // rows; of more, only the first few and those in trouble are shown
	var b strings.Builder
	for _, c := range crews(records) {
		var rows [][]string
		for i, r := range c.Rows {
			if len(c.Rows) <= most+1 || i < few || i == len(c.Rows)-1 || r.Trouble != "" && len(rows) < most {
				// The reason in full is in the record's own.
				brief := r.Trouble[:strings.IndexAny(r.Trouble+":", ":(\n")]
				rows = append(rows, slices.Concat(r.Names, r.Values, []string{fmt.Sprintf("%.32s", brief)}))
			}
		}
		fmt.Fprintf(&b, "workers of %s\n%s", c.Title, LayOut(slices.Concat(c.Names, c.Values, []string{""}), rows, len(c.Names)))
		if len(rows) < len(c.Rows) {
			fmt.Fprintf(&b, "  and %d more, in the report\n", len(c.Rows)-len(rows))
		}
	}
	return Printable(b.String())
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

// whyEmpty is the finding of a table that has no figures.
func whyEmpty(t *stats.Table) string {
	for _, p := range t.Points {
		for _, c := range p.Cells {
			if slices.ContainsFunc(c.NotOK, func(r *measure.Record) bool { return len(r.Parts) > 1 && r.Metrics[measure.Ops] > 0 }) {
				return "Not every worker succeeded, so the figures are given only with the workers."
			}
		}
	}
	return "Nothing was measured."
}
