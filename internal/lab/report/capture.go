package report

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/lab/stats"
	"github.com/busyhour/busyhour/internal/measure"
)

// A capture is the records of one run of `busyhour trace`. It has one for each procedure.
type capture []*measure.Record

// captureSections returns a section for each capture among the records.
func captureSections(records []measure.Record) (sections []section) {
	var traced []*measure.Record
	for i := range records {
		if records[i].Trace != nil {
			traced = append(traced, &records[i])
		}
	}
	for _, ofRun := range groupBy(traced, func(r *measure.Record) string { return r.Run }) {
		sections = append(sections, capture(ofRun).section())
	}
	return sections
}

// Procedures formats the records of a capture for a terminal: the tables, and then the
// findings.
func Procedures(records []measure.Record) string {
	var b strings.Builder
	for _, s := range captureSections(records) {
		b.WriteString(s.text())
	}
	return Printable(strings.TrimSuffix(b.String(), "\n"))
}

// section presents the outcomes, causes and latencies of a capture's procedures.
func (c capture) section() section {
	trace := c[0].Trace
	var names []string
	for _, file := range trace.Files {
		names = append(names, filepath.Base(file))
	}

	files := cmp.Or(joinList(atMost(names, maxNames), "and"), "the capture")
	s := section{Open: true, Bench: "procedures", Fixed: "in " + files, kind: "Trace", records: c}
	if trace.UE != "" {
		s.Fixed += ", of " + trace.UE
	}
	s.heading = "What failed, and what was slow, " + s.Fixed + "?"
	s.Finding = strings.TrimSpace(c.failureFinding() + "\n" + c.latencyFinding())
	s.Alarm = c.total(measure.Errors)+c.total(measure.Unanswered) > 0
	s.certainty = "These are counts of what was captured. " +
		"Latency runs from a request to its outcome, as seen where the capture was taken."

	s.Grids = []grid{c.outcomesGrid()}
	if causes := c.causesGrid(); causes.Rows != nil {
		s.Grids = append(s.Grids, causes)
	}
	if c.total(measure.Ciphered) > 0 {
		s.Notes = append(s.Notes, "Ciphered: a ciphered message came back, so the outcome is not known.")
	}
	if c.total(measure.Unrequested) > 0 {
		s.Notes = append(s.Notes, "No request: an outcome whose request is not in the capture. It is in no other column.")
	}
	s.answerBars = c.latencyBars()
	s.Ladders = c.ladders()
	s.Panels = nonEmptyPanels(c.latencyPanel())
	return s
}

// total adds up a metric over all procedures.
func (c capture) total(metric string) (sum float64) {
	for _, r := range c {
		sum += r.Metrics[metric]
	}
	return sum
}

// procedureOf gives the form "Registration (nas/ngap)".
func procedureOf(r *measure.Record) string {
	name, _ := r.Params.Get("procedure")
	protocol, _ := r.Params.Get("protocol")
	return fmt.Sprintf("%s (%s)", name, protocol)
}

// failureFinding counts the failures, and names the most frequent one.
func (c capture) failureFinding() string {
	requests, failed, unanswered := c.total(measure.Requests), c.total(measure.Errors), c.total(measure.Unanswered)
	text := fmt.Sprintf("Of %s, %s failed and %s had no answer.", count(int(requests), "request"), orNone(failed),
		orNone(unanswered))
	var commonest measure.Failure
	var of *measure.Record
	for _, r := range c {
		for _, failure := range r.Trace.Failures {
			if failure.Count > commonest.Count {
				commonest = failure
				of = r
			}
		}
	}
	if of == nil {
		return text
	}
	return fmt.Sprintf("%s\nThe most frequent failure is of %s: %s, %s.",
		text, procedureOf(of), commonest.Cause, count(int(commonest.Count), "time"))
}

// orNone formats a count, with a word for zero.
func orNone(n float64) string {
	if n == 0 {
		return "none"
	}
	return withCommas(n)
}

// slowestFirst returns the procedures that have latencies, sorted by their medians.
func (c capture) slowestFirst() capture {
	timed := slices.DeleteFunc(slices.Clone(c), func(r *measure.Record) bool { return r.Histograms[latency].Count() == 0 })
	slices.SortStableFunc(timed, func(a, b *measure.Record) int {
		return cmp.Compare(b.Histograms[latency].Percentile(50), a.Histograms[latency].Percentile(50))
	})
	return timed
}

// latencyFinding names the slowest procedure. It returns "" if none was timed.
func (c capture) latencyFinding() string {
	timed := c.slowestFirst()
	if len(timed) == 0 {
		return ""
	}
	h := timed[0].Histograms[latency]
	return fmt.Sprintf("The slowest is %s, with a median of %s and a worst case of %s.",
		procedureOf(timed[0]), quantity(latency, h.Percentile(50)), quantity(latency, h.Percentile(100)))
}

// maxChartedProcedures is how many of the slowest have a bar and a histogram.
const maxChartedProcedures = 6

// latencyBars draws the median latency of the slowest procedures, for the answer.
func (c capture) latencyBars() []barGroup {
	timed := c.slowestFirst()
	if len(timed) == 0 {
		return nil
	}
	bars := barGroup{Title: "The slowest procedures", Subtitle: "median latency"}
	for _, r := range timed[:min(len(timed), maxChartedProcedures)] {
		median := r.Histograms[latency].Percentile(50)
		bars.add(procedureOf(r), latency, stats.Estimate{Value: median, Lo: median, Hi: median}, aheadColour)
	}
	return []barGroup{bars.laidOut()}
}

// latencyPanel draws a histogram for each of the slowest procedures.
func (c capture) latencyPanel() panel {
	p := panel{Title: "Latency of the slowest procedures"}
	timed := c.slowestFirst()
	for _, r := range timed[:min(len(timed), maxChartedProcedures)] {
		p.add(histogramChart(procedureOf(r), latency, r.Histograms[latency]))
	}
	return p
}

// outcomesGrid has a row for each procedure, with its counts and its latency.
func (c capture) outcomesGrid() grid {
	counts := []column{
		{"count", measure.Requests}, {"ok", measure.Ops}, {"failed", measure.Errors}, {"unanswered", measure.Unanswered},
	}
	for _, rare := range []column{{"ciphered", measure.Ciphered}, {"no request", measure.Unrequested}} {
		if c.total(string(rare.metric)) > 0 {
			counts = append(counts, rare)
		}
	}

	statistics := []string{"min", "median", "p90", "p99", "max"}
	g, metrics := gridOf("procedure", counts)
	g.Axes = []string{"protocol"}
	g.Metrics = append(g.Metrics, statistics...)

	previous := ""
	for _, r := range c {
		var line row
		line.Name, _ = r.Params.Get("procedure")
		if protocol, _ := r.Params.Get("protocol"); protocol != previous {
			line.Point = []string{protocol}
			previous = protocol
		}
		for _, m := range metrics {
			n := r.Metrics[string(m)]
			line.Cells = append(line.Cells, cell{Value: quantity(m, n), Faint: n == 0})
		}
		line.Cells = append(line.Cells, latencyCells(r.Histograms[latency], statistics)...)
		g.Rows = append(g.Rows, line)
	}
	return g
}

// causesGrid has a row for each cause of failure of each procedure.
func (c capture) causesGrid() grid {
	g := grid{Axes: []string{"failures of"}, Title: "cause", Metrics: []string{"count"}}
	for _, r := range c {
		for i, failure := range r.Trace.Failures {
			line := row{Name: failure.Cause, Cells: []cell{{Value: fmt.Sprint(failure.Count)}}}
			if i == 0 {
				line.Point = []string{procedureOf(r)}
			}
			g.Rows = append(g.Rows, line)
		}
	}
	return g
}
