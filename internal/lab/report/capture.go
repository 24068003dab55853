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

// A capture is the records of one trace: one for each procedure.
type capture []*measure.Record

// capturesOf groups the records of traces by their runs.
func capturesOf(records []measure.Record) []capture {
	var captures []capture
	index := map[string]int{}
	for i := range records {
		r := &records[i]
		if r.Trace == nil {
			continue
		}
		if _, ok := index[r.Run]; !ok {
			index[r.Run] = len(captures)
			captures = append(captures, nil)
		}
		captures[index[r.Run]] = append(captures[index[r.Run]], r)
	}
	return captures
}

func captureSections(records []measure.Record) (sections []section) {
	for _, c := range capturesOf(records) {
		sections = append(sections, c.section())
	}
	return sections
}

// Procedures gives the tables of a trace's records, and what they come to.
func Procedures(records []measure.Record) string {
	var b strings.Builder
	for _, s := range captureSections(records) {
		b.WriteString(s.text())
	}
	return Printable(strings.TrimSuffix(b.String(), "\n"))
}

func (c capture) section() section {
	trace := c[0].Trace
	var names []string
	for _, file := range trace.Files {
		names = append(names, filepath.Base(file))
	}
	files := cmp.Or(list(atMost(names, 3), "and"), "the capture")
	s := section{Open: true, Bench: "procedures", Fixed: "in " + files, kind: "Trace", records: c}
	if trace.UE != "" {
		s.Fixed += ", of " + trace.UE
	}
	s.heading = "What failed, and what was slow, " + s.Fixed + "?"
	s.Finding = strings.TrimSpace(c.failureFinding() + "\n" + c.latencyFinding())
	s.Alarm = c.total(measure.Errors)+c.total(measure.Unanswered) > 0
	s.sure = "These are counts of what was captured. Latency runs from a request to its outcome, as seen where the capture was taken."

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
	s.leadBars = c.latencyBars()
	s.Ladders = c.ladders()
	s.Panels = drawn(c.latencyPanel())
	return s
}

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

func (c capture) failureFinding() string {
	requests, failed, unanswered := c.total(measure.Requests), c.total(measure.Errors), c.total(measure.Unanswered)
	text := fmt.Sprintf("Of %s, %s failed and %s had no answer.", count(int(requests), "request"), orNone(failed), orNone(unanswered))
	var commonest measure.Failure
	var of *measure.Record
	for _, r := range c {
		for _, failure := range r.Trace.Failures {
			if failure.Count > commonest.Count {
				commonest, of = failure, r
			}
		}
	}
	if of == nil {
		return text
	}
	return fmt.Sprintf("%s\nThe most frequent failure is of %s: %s, %s.", text, procedureOf(of), commonest.Cause, count(int(commonest.Count), "time"))
}

func orNone(n float64) string {
	if n == 0 {
		return "none"
	}
	return grouped(n)
}

// slowestFirst returns the procedures that were timed, by their medians.
func (c capture) slowestFirst() capture {
	timed := slices.DeleteFunc(slices.Clone(c), func(r *measure.Record) bool { return r.Histograms[latency].Count() == 0 })
	slices.SortStableFunc(timed, func(a, b *measure.Record) int {
		return cmp.Compare(b.Histograms[latency].Percentile(50), a.Histograms[latency].Percentile(50))
	})
	return timed
}

func (c capture) latencyFinding() string {
	timed := c.slowestFirst()
	if len(timed) == 0 {
		return ""
	}
	h := timed[0].Histograms[latency]
	return fmt.Sprintf("The slowest is %s, with a median of %s and a worst case of %s.",
		procedureOf(timed[0]), quantity(latency, h.Percentile(50)), quantity(latency, h.Percentile(100)))
}

// mostChartedProcedures is how many of the slowest have a bar and a histogram.
const mostChartedProcedures = 6

func (c capture) latencyBars() []barGroup {
	timed := c.slowestFirst()
	if len(timed) == 0 {
		return nil
	}
	bars := barGroup{Title: "The slowest procedures", Subtitle: "median latency"}
	for _, r := range timed[:min(len(timed), mostChartedProcedures)] {
		median := r.Histograms[latency].Percentile(50)
		bars.add(procedureOf(r), latency, stats.Estimate{Value: median, Lo: median, Hi: median}, aheadColour)
	}
	return []barGroup{bars.scaled()}
}

func (c capture) latencyPanel() panel {
	p := panel{Title: "Latency of the slowest procedures"}
	timed := c.slowestFirst()
	for _, r := range timed[:min(len(timed), mostChartedProcedures)] {
		p.add(histogramChart(procedureOf(r), latency, r.Histograms[latency]))
	}
	return p
}

func (c capture) outcomesGrid() grid {
	counts := []column{{"count", measure.Requests}, {"ok", measure.Ops}, {"failed", measure.Errors}, {"unanswered", measure.Unanswered}}
	for _, rare := range []column{{"ciphered", measure.Ciphered}, {"no request", measure.Unrequested}} {
		if c.total(string(rare.metric)) > 0 {
			counts = append(counts, rare)
		}
	}
	statistics := []string{"min", "median", "p90", "p99", "max"}
	g, metrics := gridOf("procedure", counts)
	g.Axes, g.Metrics = []string{"protocol"}, append(g.Metrics, statistics...)

	previous := ""
	for _, r := range c {
		var line row
		line.Name, _ = r.Params.Get("procedure")
		if protocol, _ := r.Params.Get("protocol"); protocol != previous {
			line.Point, previous = []string{protocol}, protocol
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
