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

// shownAlone reports whether a load has a section to itself. A few errors or a
// missed bound are just when its own response times are wanted. One that followed
// them over time, and was run by hand, has more to say than a row of a comparison holds.
func shownAlone(r *measure.Record) bool {
	if r.Tune != nil || r.Soak != nil || r.Partial() || r.Histograms[latency].Count() == 0 {
		return false
	}
	return r.Status == measure.Failed || r.Trial == "" && len(r.Series["latency_max_ns_by_seconds"]) > 0
}

// loadsShownAlone picks the last success and the last failure of each load, so
// that repeats do not fill the page.
func loadsShownAlone(records []measure.Record) (loads []*measure.Record) {
	const most = 12
	for i := len(records) - 1; i >= 0 && len(loads) < most; i-- {
		r := &records[i]
		if shownAlone(r) && !slices.ContainsFunc(loads, func(later *measure.Record) bool {
			return later.Bench == r.Bench && later.Impl == r.Impl && later.Status == r.Status && slices.Equal(later.Params, r.Params)
		}) {
			loads = append(loads, r)
		}
	}
	slices.Reverse(loads)
	return loads
}

// loadSection presents one load. If it is compared too, its profiles are there.
func loadSection(r *measure.Record, compared bool) section {
	steps := stepsOf(r)
	s := section{kind: "Load test", Bench: r.Bench, About: r.View.About, Fixed: r.Params.String(), Alarm: r.Status != measure.OK}
	s.Grids, s.Facts = []grid{stepsGrid(r, steps)}, otherFigures(r, steps)

	h := r.Histograms[latency]
	s.Finding = fmt.Sprintf("The median response time is %s, and p99 is %s.", quantity(latency, h.Percentile(50)), quantity(latency, h.Percentile(99)))
	s.sure = fmt.Sprintf("From one run, with %s response times. Another run may differ.", grouped(float64(h.Count())))
	if len(r.Requirements) > 0 && !s.Alarm {
		s.Finding = "Every requirement is met. " + s.Finding
	}
	if r.Capacity != nil {
		s.Finding, s.sure = cmp.Or(capacityFinding(r), s.Finding), capacityBracket(r)
		s.Grids = append(s.Grids, capacityGrid(r.Capacity))
		s.Notes = append(s.Notes, "Apart from the search itself, the figures are those of its last run.")
	}
	if s.Alarm {
		reasons := strings.Split(r.Reason, "\n")
		s.Finding, s.Others = fmt.Sprintf("Failed: %s. %s", strings.TrimRight(reasons[0], ".?"), s.Finding), reasons[1:]
	}

	service := panel{Title: "The service"}
	service.add(timeline("Resident memory", "bytes", r.Series["server_rss_bytes_by_seconds"]))
	service.add(timeline("CPU, in percent of one core", "", r.Series["server_cpu_percent_by_seconds"]))
	s.Panels = drawn(capacityPanel(r), responsePanel(r), secondsPanel(r), service)
	s.view, s.records, s.Load, s.lead = r.View, []*measure.Record{r}, factsOfLoad(r), leadOfLoad(r)
	s.heading, s.isAside = loadHeading(r), compared && r.Trial != ""
	if r.View.Steps != nil {
		s.Notes = append(s.Notes, "The finding, and the page's charts, are of each "+r.View.Op+" as a whole, without its pauses.")
	} else if steps[0].Prefix != "" && len(steps) > 1 {
		s.Notes = append(s.Notes, "The finding, and the page's charts, are of the repeated steps together.")
	}
	if compared {
		s.Notes = append(s.Notes, "This is one repeat by itself. It also counts in the table of all repeats.")
		s.Bench += fmt.Sprintf(" (%s, repeat %d)", r.Impl, r.Repeat+1)
	} else {
		s.Profiles = profileOf("", r)
	}
	return s
}

// loadFacts say what a load was aimed at, how it was run, and what it was held to.
type loadFacts struct {
	Target, Command string
	Requirements    []measure.Requirement
	Searched        bool // for its capacity
}

func factsOfLoad(r *measure.Record) *loadFacts {
	if r.Target == "" && r.CommandLine == "" && len(r.Requirements) == 0 {
		return nil
	}
	return &loadFacts{r.Target, r.CommandLine, r.Requirements, r.Capacity != nil}
}

// leadOfLoad returns the chart for a load's answer: its search if it made one, and else its percentiles.
func leadOfLoad(r *measure.Record) *panel {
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

// stepsOf reads a load's steps from the names of its histograms.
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
	all := r.Histograms[latency]
	if steps == nil {
		return []Step{{Name: "all"}}
	} else if all.Count() == 0 || slices.ContainsFunc(steps, func(s Step) bool {
		h := r.Histograms[s.Prefix+latency]
		return h.Count() == all.Count() && h.Mean() == all.Mean()
	}) {
		return steps // one step is all that was repeated
	}
	return append(steps, Step{Name: "all repeated"})
}

func responsePanel(r *measure.Record) panel {
	p := panel{Title: "Response time"}
	p.add(responseTimeline("Over time", r))
	if p.Charts != nil {
		p.Legend = responseLegend
	}
	p.add(histogramChart("Histogram", latency, r.Histograms[latency]))
	return p
}

// secondsPanel draws a load's percentiles and its rate as they went.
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
