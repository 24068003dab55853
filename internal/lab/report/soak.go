package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/busyhour/busyhour/internal/lab/soak"
	"github.com/busyhour/busyhour/internal/lab/stats"
	"github.com/busyhour/busyhour/internal/measure"
)

// A site is a place in the service's code where a soak saw growth.
type site struct {
	Growth, Place string
	Callers       []string
}

// gauges are the names in words of the quantities that a soak follows.
var gauges = map[string]string{
	soak.LiveHeap: "live heap", soak.Resident: "resident memory", soak.Goroutines: "goroutines", soak.Descriptors: "descriptors",
}

func gaugeName(of string) string { return cmp.Or(gauges[of], of) }

// soakSection presents a leak check.
func soakSection(r *measure.Record) section {
	load := stepsGrid(r, stepsOf(r))
	load.Title = fmt.Sprintf("at %.0f a second", r.Metrics["requests_per_second"])

	levels := grid{Metrics: findingHeadings}
	for _, f := range r.Soak.Findings {
		levels.Rows = append(levels.Rows, row{Name: gaugeName(f.Of), Cells: findingCells(f, f.Verdict)})
	}

	s := section{
		kind:      "Leak check",
		heading:   "Does the service leak?",
		Bench:     r.Bench,
		About:     r.View.About,
		Fixed:     r.Params.String(),
		Alarm:     r.Soak.Verdict == measure.Leak || r.Status != measure.OK,
		Grids:     []grid{load, levels},
		Sites:     sitesOf(r.Soak),
		Panels:    soakPanels(r),
		Profiles:  profileOf("", r),
		view:      r.View,
		records:   []*measure.Record{r},
		certainty: soakCertainty(r),
	}
	s.Finding, s.Others = soakVerdictText(r)
	s.Facts = slices.DeleteFunc(otherFigures(r, nil), func(f fact) bool { return !strings.HasPrefix(f.Name, "errors: ") })
	s.answerChart = firstCharts(1, s.Panels)
	if r.Trial == "" {
		s.Load = factsOfLoad(r) // a suite describes the load in its own words
	}
	return s
}

var findingHeadings = []string{"before", "end of load", "at the end", "per request", "verdict"}

// findingCells returns a cell for each of findingHeadings.
func findingCells(f measure.Finding, verdict measure.Verdict) []cell {
	level := func(v float64) cell { return cell{Value: quantity(stats.Metric(f.Of), math.Round(v))} }
	perOp := cell{Value: "–"}
	if f.Course != measure.Brief {
		perOp.Value = perRequestText(f.Of, f.PerOp)
	}
	return []cell{level(f.Before), level(f.Loaded), level(f.After), perOp, {Value: string(verdict)}}
}

// sitesOf words the places where memory or goroutines grew.
func sitesOf(check *measure.LeakCheck) (sites []site) {
	for _, at := range check.Sites {
		if len(at.Stack) == 0 {
			continue
		}
		growth := fmt.Sprintf("%.0f more goroutines", at.Growth)
		if at.Of != soak.Goroutines {
			growth = fmt.Sprintf("About %s more (%s a request) allocated", bytesText(at.Growth), perRequestText(at.Of, at.PerOp))
		}
		sites = append(sites, site{Growth: growth, Place: at.Stack[0], Callers: at.Stack[1:]})
	}
	return sites
}

// soakCertainty says what a soak's verdict rests on.
func soakCertainty(r *measure.Record) string {
	text := fmt.Sprintf("From one soak of %s requests in %s.",
		withCommas(r.Metrics[measure.Ops]), roughRange(measure.Seconds, []float64{r.Metrics[measure.Seconds]}))
	if r.Soak.Verdict == measure.NoLeak {
		text += " A slower leak, or one on another path, would need a soak of its own."
	}
	return text
}

// perRequestText formats a growth per request. A tiny one is noise, and is shown as zero.
func perRequestText(of string, v float64) string {
	const noise = 1e-4
	if math.Abs(v) < noise {
		v = 0
	}
	return quantity(stats.Metric(of), v)
}

// soakPanels draws each quantity over time, and the response time.
func soakPanels(r *measure.Record) []panel {
	levels := panel{Title: "Memory over time"}
	for _, of := range []string{soak.LiveHeap, soak.Resident, soak.Goroutines, soak.Descriptors} {
		c, ok := timeline(capitalize(gaugeName(of)), stats.Metric(of), r.Series[of+"_by_seconds"])
		if r.Metrics[soak.Idle] > 0 {
			c.idleFrom = r.Metrics[measure.Seconds]
			levels.About = "In the shaded part the load had stopped."
		}
		levels.add(c, ok)
	}
	return nonEmptyPanels(levels, responsePanel(r))
}

// soakVerdictText words a soak's verdict, with the first finding that led to it. Others has
// the further findings that deserve attention.
func soakVerdictText(r *measure.Record) (chief string, others []string) {
	for _, f := range r.Soak.Findings {
		if f.Verdict == r.Soak.Verdict && chief == "" {
			chief = " " + courseText(f, r)
		} else if f.Verdict != measure.NoLeak && f.Course != measure.Brief {
			others = append(others, courseText(f, r))
		}
	}

	if _, died := r.Metrics[soak.DiedAfter]; died && r.Soak.Verdict == measure.Leak {
		chief += " " + capitalize(r.Reason) + "."
	} else if died {
		chief = " " + capitalize(r.Reason) + "."
	}
	if slices.ContainsFunc(r.Soak.Findings, func(f measure.Finding) bool { return f.Of == soak.Resident }) {
		others = append(others, "Without pprof this goes by resident memory, which includes garbage, "+
			"and so may show a leak at twice its size or more.")
	}
	return "Verdict: " + string(r.Soak.Verdict) + "." + chief, others
}

// courseText explains a finding of the soak r.
func courseText(f measure.Finding, r *measure.Record) string {
	name := capitalize(gaugeName(f.Of))
	each := perRequestText(f.Of, f.PerOp) + " a request"
	seconds := func(metrics ...string) (sum time.Duration) {
		const maxSeconds = 1e9 // so that the sum cannot overflow
		for _, m := range metrics {
			sum += time.Duration(min(r.Metrics[m], maxSeconds) * float64(time.Second))
		}
		return sum.Round(time.Second)
	}

	switch f.Course {
	case measure.Brief:
		return "It takes at least 10 s of load with pprof, and 20 s without, and 24 samples."
	case measure.Faint:
		return fmt.Sprintf("%s did not clearly grow, but a leak of up to %s a request could hide in so few requests; "+
			"raise --duration or --rate.", name, perRequestText(f.Of, f.LeastPerOp))
	case measure.Flat:
		return fmt.Sprintf("%s stayed level over the second half of the load, where growth of %s a request would have shown.",
			name, quantity(stats.Metric(f.Of), f.LeastPerOp))
	case measure.GivenBack:
		return name + " grew under load, and came down again when it stopped."
	case measure.Falling:
		return name + " grew under load, and had not finished falling when the soak ended; raise --settle or --duration."
	case measure.Uneven:
		return name + " grew, but not steadily or not for good, as with a cache or with sessions that expire; raise --duration."
	case measure.Garbage:
		return fmt.Sprintf("%s grew by %s, but in all by no more than uncollected garbage may; raise --duration, or serve pprof.",
			name, each)
	}

	if r.Metrics[soak.Idle] == 0 {
		return fmt.Sprintf("%s grew by %s, to the end of the load. Whether it would be given back was not seen.", name, each)
	}
	return fmt.Sprintf("%s grew by %s to the end of the load, and stayed up for %v after it. "+
		"What is kept on purpose for over %v looks the same.",
		name, each, seconds(soak.Idle), seconds(measure.Seconds, soak.Idle))
}
