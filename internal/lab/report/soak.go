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

type site struct {
	Growth, Place string
	Callers       []string
}

var gauges = map[string]string{
	soak.LiveHeap: "live heap", soak.Resident: "resident memory", soak.Goroutines: "goroutines", soak.Descriptors: "descriptors",
}

func gaugeName(of string) string { return cmp.Or(gauges[of], of) }

func soakSection(r *measure.Record) section {
	s := section{kind: "Leak check", heading: "Does the service leak?", Bench: r.Bench, About: r.View.About, Fixed: r.Params.String(), Alarm: r.Soak.Verdict == measure.Leak || r.Status != measure.OK, Profiles: profileOf("", r)}
	s.Finding, s.Others = verdict(r)

	levels := grid{Metrics: []string{"before", "end of load", "at the end", "per request", "verdict"}}
	for _, f := range r.Soak.Findings {
		m, perOp := stats.Metric(f.Of), "–"
		if f.Course != measure.Brief {
			perOp = rate(f.Of, f.PerOp)
		}
		levels.Rows = append(levels.Rows, row{Name: gaugeName(f.Of), Cells: []cell{
			{Value: quantity(m, math.Round(f.Before))}, {Value: quantity(m, math.Round(f.Loaded))}, {Value: quantity(m, math.Round(f.After))},
			{Value: perOp}, {Value: string(f.Verdict)},
		}})
	}
	load := stepsGrid(r, stepsOf(r))
	load.Title = fmt.Sprintf("at %.0f a second", r.Metrics["requests_per_second"])
	s.Grids = []grid{load, levels}
	s.Facts = slices.DeleteFunc(otherFigures(r, nil), func(f fact) bool { return !strings.HasPrefix(f.Name, "errors: ") })

	for _, at := range r.Soak.Sites {
		growth := fmt.Sprintf("%.0f more goroutines", at.Growth)
		if at.Of != soak.Goroutines {
			growth = fmt.Sprintf("About %s more (%s a request) allocated", size(at.Growth), rate(at.Of, at.PerOp))
		}
		if len(at.Stack) > 0 {
			s.Sites = append(s.Sites, site{growth, at.Stack[0], at.Stack[1:]})
		}
	}
	s.Panels = soakPanels(r)
	s.view, s.records = r.View, []*measure.Record{r}
	if r.Trial == "" {
		s.Load = factsOfLoad(r) // a suite says in its own words what it soaks
	}
	s.sure, s.lead = soakCertainty(r), firstCharts(1, s.Panels)
	return s
}

func soakCertainty(r *measure.Record) string {
	text := fmt.Sprintf("From one soak of %s requests in %s.",
		grouped(r.Metrics[measure.Ops]), roughRange(measure.Seconds, []float64{r.Metrics[measure.Seconds]}))
	if r.Soak.Verdict == measure.NoLeak {
		text += " A slower leak, or one on another path, would need a soak of its own."
	}
	return text
}

// rate words an amount a request. A minute one is noise, and reads better as none.
func rate(of string, v float64) string {
	if math.Abs(v) < 1e-4 {
		v = 0
	}
	return quantity(stats.Metric(of), v)
}

func soakPanels(r *measure.Record) []panel {
	levels := panel{Title: "Memory over time"}
	for _, of := range []string{soak.LiveHeap, soak.Resident, soak.Goroutines, soak.Descriptors} {
		c, ok := timeline(capitalize(gaugeName(of)), stats.Metric(of), r.Series[of+"_by_seconds"])
		if r.Metrics[soak.Idle] > 0 {
			c.idleFrom, levels.About = r.Metrics[measure.Seconds], "In the shaded part the load had stopped."
		}
		levels.add(c, ok)
	}
	return drawn(levels, responsePanel(r))
}

// verdict words a soak's outcome by the first finding that led to it.
func verdict(r *measure.Record) (chief string, others []string) {
	for _, f := range r.Soak.Findings {
		if f.Verdict == r.Soak.Verdict && chief == "" {
			chief = " " + course(f, r)
		} else if f.Verdict != measure.NoLeak && f.Course != measure.Brief {
			others = append(others, course(f, r))
		}
	}
	if _, died := r.Metrics[soak.DiedAfter]; died && r.Soak.Verdict == measure.Leak {
		chief += " " + capitalize(r.Reason) + "."
	} else if died {
		chief = " " + capitalize(r.Reason) + "."
	}
	if slices.ContainsFunc(r.Soak.Findings, func(f measure.Finding) bool { return f.Of == soak.Resident }) {
		others = append(others, "Without pprof this goes by resident memory, which includes garbage, and so may show a leak at twice its size or more.")
	}
	return "Verdict: " + string(r.Soak.Verdict) + "." + chief, others
}

func course(f measure.Finding, r *measure.Record) string {
	name, each := capitalize(gaugeName(f.Of)), rate(f.Of, f.PerOp)+" a request"
	seconds := func(metrics ...string) (sum time.Duration) {
		for _, m := range metrics {
			sum += time.Duration(min(r.Metrics[m], 1e9) * float64(time.Second))
		}
		return sum.Round(time.Second)
	}
	switch f.Course {
	case measure.Brief:
		return "It takes at least 10 s of load with pprof, and 20 s without, and 24 samples."
	case measure.Faint:
		return fmt.Sprintf("%s did not clearly grow, but a leak of up to %s a request could hide in so few requests; raise --duration or --rate.", name, rate(f.Of, f.LeastPerOp))
	case measure.Flat:
		return fmt.Sprintf("%s stayed level over the second half of the load, where growth of %s a request would have shown.", name, quantity(stats.Metric(f.Of), f.LeastPerOp))
	case measure.GivenBack:
		return name + " grew under load, and came down again when it stopped."
	case measure.Falling:
		return name + " grew under load, and had not finished falling when the soak ended; raise --settle or --duration."
	case measure.Uneven:
		return name + " grew, but not steadily or not for good, as with a cache or with sessions that expire; raise --duration."
	case measure.Garbage:
		return fmt.Sprintf("%s grew by %s, but in all by no more than uncollected garbage may; raise --duration, or serve pprof.", name, each)
	}
	if r.Metrics[soak.Idle] == 0 {
		return fmt.Sprintf("%s grew by %s, to the end of the load. Whether it would be given back was not seen.", name, each)
	}
	return fmt.Sprintf("%s grew by %s to the end of the load, and stayed up for %v after it. What is kept on purpose for over %v looks the same.",
		name, each, seconds(soak.Idle), seconds(measure.Seconds, soak.Idle))
}
