package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/lab/stats"
	"github.com/busyhour/busyhour/internal/load"
	"github.com/busyhour/busyhour/internal/measure"
)

// needsOwnSection reports whether a load gets a section to itself. A failed load does, because
// its own response times are then of most interest. So does one that was run outside a suite
// and has a series over time, which a row of a table cannot show.
func needsOwnSection(r *measure.Record) bool {
	if r.Tune != nil || r.Soak != nil || r.Partial() || r.Histograms[latency].Count() == 0 {
		return false
	}
	return r.Status == measure.Failed || r.Trial == "" && len(r.Series["latency_max_ns_by_seconds"]) > 0
}

// loadsWithOwnSection picks the last success and the last failure of each load, so that
// repeats do not fill the page.
func loadsWithOwnSection(records []measure.Record) (loads []*measure.Record) {
	const maxLoads = 12
	for i := len(records) - 1; i >= 0 && len(loads) < maxLoads; i-- {
		r := &records[i]
		isRepeat := func(other *measure.Record) bool {
			return other.Bench == r.Bench && other.Impl == r.Impl && other.Status == r.Status &&
				slices.Equal(other.Params, r.Params)
		}
		if needsOwnSection(r) && !slices.ContainsFunc(loads, isRepeat) {
			loads = append(loads, r)
		}
	}
	slices.Reverse(loads)
	return loads
}

// loadSection presents one load. If inTable is set, the load is also in a table of all repeats,
// which then shows its profiles.
func loadSection(r *measure.Record, inTable bool) section {
	steps := stepsOf(r)
	s := section{
		kind:           "Load test",
		heading:        loadHeading(r),
		Bench:          r.Bench,
		About:          r.View.About,
		Fixed:          r.Params.String(),
		Alarm:          r.Status != measure.OK,
		Load:           factsOfLoad(r),
		Grids:          []grid{stepsGrid(r, steps)},
		Facts:          otherFigures(r, steps),
		Panels:         nonEmptyPanels(capacityPanel(r), responsePanel(r), secondsPanel(r), servicePanel(r)),
		view:           r.View,
		records:        []*measure.Record{r},
		answerChart:    loadAnswerChart(r),
		isSingleRepeat: inTable && r.Trial != "",
	}
	s.setLoadFinding(r)

	if r.Capacity != nil {
		s.Grids = append(s.Grids, capacityGrid(r.Capacity))
		s.Notes = append(s.Notes, "Apart from the search itself, the figures are those of its last run.")
	}
	if r.View.Steps != nil {
		s.Notes = append(s.Notes, "The finding, and the page's charts, are of each "+r.View.Op+" as a whole, without its pauses.")
	} else if steps[0].Prefix != "" && len(steps) > 1 {
		s.Notes = append(s.Notes, "The finding, and the page's charts, are of the repeated steps together.")
	}

	if inTable {
		s.Notes = append(s.Notes, "This is one repeat by itself. It also counts in the table of all repeats.")
		s.Bench += fmt.Sprintf(" (%s, repeat %d)", r.Impl, r.Repeat+1)
	} else {
		s.Profiles = profileOf("", r)
	}
	return s
}

// setLoadFinding states the result of a load, and how sure that is. The result is its capacity
// if it found one, and otherwise its response time.
func (s *section) setLoadFinding(r *measure.Record) {
	h := r.Histograms[latency]
	median, p99 := quantity(latency, h.Percentile(50)), quantity(latency, h.Percentile(99))
	s.Finding = fmt.Sprintf("The median response time is %s, and p99 is %s.", median, p99)
	s.certainty = fmt.Sprintf("From one run, with %s response times. Another run may differ.", withCommas(float64(h.Count())))
	if len(r.Requirements) > 0 && r.Status == measure.OK {
		s.Finding = "Every requirement is met. " + s.Finding
	}

	if r.Capacity != nil {
		s.Finding = cmp.Or(capacityFinding(r), s.Finding)
		s.certainty = capacityBracket(r)
	}
	if r.Status != measure.OK {
		reasons := strings.Split(r.Reason, "\n")
		s.Finding = fmt.Sprintf("Failed: %s. %s", strings.TrimRight(reasons[0], ".?"), s.Finding)
		s.Others = reasons[1:]
	}
}

// loadFacts are a load's target, its command line and its requirements, for the page.
type loadFacts struct {
	Target, Command string
	Requirements    []measure.Requirement
	Searched        bool // for its capacity
}

// factsOfLoad returns nil if the record has none of those facts.
func factsOfLoad(r *measure.Record) *loadFacts {
	if r.Target == "" && r.CommandLine == "" && len(r.Requirements) == 0 {
		return nil
	}
	return &loadFacts{r.Target, r.CommandLine, r.Requirements, r.Capacity != nil}
}

// loadAnswerChart returns the chart for a load's answer: its search if it made one, and else its percentiles.
func loadAnswerChart(r *measure.Record) *panel {
	p := capacityPanel(r)
	if len(p.Charts) > 0 {
		return &p
	}
	t := stats.Tables([]measure.Record{*r})[0]
	paint := painter{Table: t}
	c, ok := paint.percentileChart(t.Points[0], latency)
	c.Title = "Response time by percentile"
	p = panel{}
	p.add(c, ok)
	return p.orNil()
}

// loadHeading returns the question that a load answers, for when no suite asks one.
func loadHeading(r *measure.Record) string {
	target := cmp.Or(r.Target, "the server")
	switch {
	case r.Capacity != nil:
		return "How much can " + target + " carry?"
	case len(r.Requirements) > 0:
		return "Does " + target + " meet its requirements?"
	}
	return "How quickly does " + target + " answer?"
}

// Requirements lists each of a load's requirements as met or not. It gives "" if there are none.
func Requirements(r measure.Record) string {
	var rows [][]string
	for _, requirement := range r.Requirements {
		outcome := "met"
		if !requirement.Met {
			outcome = "NOT MET"
		}
		rows = append(rows, []string{requirement.Bound, outcome, cmp.Or(requirement.Found, "nothing was timed")})
	}
	if rows == nil {
		return ""
	}
	return LayOut([]string{"requirement", "outcome", "found"}, rows, 2)
}

// stepsOf returns the rows for a load's steps. The record may list them. Otherwise they are
// read from the names of its histograms. A last row covers the whole load.
func stepsOf(r *measure.Record) (steps []Step) {
	if r.View.Steps != nil {
		for _, name := range r.View.Steps {
			steps = append(steps, Step{name, load.StepPrefix(name)})
		}
		return append(steps, Step{Name: "whole " + r.View.Op})
	}

	for _, name := range slices.Sorted(maps.Keys(r.Histograms)) {
		if prefix, ok := strings.CutSuffix(name, latency); ok && strings.HasPrefix(prefix, "step_") {
			steps = append(steps, Step{strings.Trim(strings.TrimPrefix(prefix, "step"), "_"), prefix})
		}
	}

	if steps == nil {
		return []Step{{Name: "all"}}
	}

	// If only one step was repeated, a row for the whole would be a copy of that step's.
	all := r.Histograms[latency]
	isWhole := func(s Step) bool {
		h := r.Histograms[s.Prefix+latency]
		return h.Count() == all.Count() && h.Mean() == all.Mean()
	}

	if all.Count() == 0 || slices.ContainsFunc(steps, isWhole) {
		return steps
	}
	return append(steps, Step{Name: "all repeated"})
}

// servicePanel draws the server's memory and CPU over time, if they were sampled.
func servicePanel(r *measure.Record) panel {
	p := panel{Title: "The service"}
	p.add(timeline("Resident memory", "bytes", r.Series["server_rss_bytes_by_seconds"]))
	p.add(timeline("CPU, in percent of one core", "", r.Series["server_cpu_percent_by_seconds"]))
	return p
}

// responsePanel draws a load's response time over time, and its histogram.
func responsePanel(r *measure.Record) panel {
	p := panel{Title: "Response time"}
	p.add(responseTimeline("Over time", r))
	if p.Charts != nil {
		p.Legend = responseLegend
	}
	p.add(histogramChart("Histogram", latency, r.Histograms[latency]))
	return p
}

// secondsPanel draws a load's percentiles and its rate, second by second.
func secondsPanel(r *measure.Record) panel {
	p := panel{
		Title:  "Second by second",
		About:  "Each point is of its own second, or of several in a long load. The table is of the whole load.",
		Legend: []swatch{{"median, and completed", 0}, {"p99, and failed", 1}},
	}
	if len(r.Series["ops_per_second_by_seconds"]) < 2 {
		return p // one point says no more than the table
	}
	p.add(timeline("Response time", latency, r.Series["latency_p50_ns_by_seconds"], r.Series["latency_p99_ns_by_seconds"]))
	p.add(timeline("Rate, per second", "", r.Series["ops_per_second_by_seconds"], r.Series["errors_per_second_by_seconds"]))
	return p
}
