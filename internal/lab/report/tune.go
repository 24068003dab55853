package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/lab/stats"
	"github.com/busyhour/busyhour/internal/lab/tune"
	"github.com/busyhour/busyhour/internal/measure"
)

func tuneSection(study *tune.Study) section {
	s := section{kind: "Tuning", heading: "Which setting of the Go runtime?", Bench: study.Bench, About: study.View.About, Fixed: study.Load.String(), Grids: tuneGrids(study), Panels: tunePanels(study)}
	advice := study.Advise()
	s.Finding, s.Others = recommendation(study, advice), alternatives(study, advice)
	s.Alarm = advice.Conclusion == tune.NothingFits
	s.Notes = []string{"Min, max, the longest pause and peak memory are the extremes of all repeats. The other figures are medians of the repeats."}
	s.view, s.sure, s.lead = study.View, tuneCertainty(study, advice), firstCharts(2, s.Panels)
	for _, o := range study.Outcomes {
		s.records = slices.Concat(s.records, o.OK, o.NotOK)
	}
	addLeakChecks(&s, study)
	for _, r := range study.Profiled {
		setting, _ := tune.SettingOf(r.Params)
		s.Profiles = append(s.Profiles, profileOf(setting.String(), r)...)
	}
	return s
}

func tuneGrids(study *tune.Study) []grid {
	table := func(title string, columns ...column) grid {
		g, metrics := gridOf(title, columns)
		for _, o := range study.Outcomes {
			r := valueRow(o.Setting.String(), &o.Cell, metrics)
			// With an interval in every column, the table would not fit a terminal.
			for i := range r.Cells {
				if m := metrics[i]; !slices.Contains(tune.Criteria, m) && m != tune.CollectorShare {
					r.Cells[i].Interval, r.Cells[i].Spread = "", ""
				}
			}
			g.Rows = append(g.Rows, r)
		}
		return g
	}
	memory := table("memory", column{"peak", measure.ServerPeakRSS})
	memory.Metrics = append(memory.Metrics, "against "+tune.Baseline.String(), "in percent", "p99 against it")
	if base := study.Outcome(tune.Baseline); base != nil {
		for i, o := range study.Outcomes {
			if o != base && o.HasFigures() {
				amount, percent := memoryChange(o, base)
				memory.Rows[i].Cells = append(memory.Rows[i].Cells, amount, percent, ratioCell(o.Against(&base.Cell, tune.Criteria[0])))
			}
		}
	}
	return []grid{
		table("response time", responseColumns...),
		table("collector", column{"cycles", tune.Cycles}, column{"paused in all", tune.Paused}, column{"median pause", "gc_pause_p50_ns"},
			column{"longest pause", "gc_pause_max_ns"}, column{"share of its cores", tune.CollectorShare}, column{"server CPU per request", "server_cpu_ns_per_op"}),
		memory,
	}
}

// memoryChange gives one peak against another. It is faint unless they surely differ.
func memoryChange(o, base *tune.Outcome) (amount, percent cell) {
	if o.Peak() <= 0 || base.Peak() <= 0 {
		return cell{}, cell{}
	}
	faint := !differs(o.Against(&base.Cell, measure.ServerPeakRSS))
	amount = cell{Value: fmt.Sprintf("%+.1f MB", (o.Peak()-base.Peak())/1e6), Faint: faint}
	percent = cell{Value: fmt.Sprintf("%+.1f%%", 100*(o.Peak()/base.Peak()-1)), Faint: faint}
	return amount, percent
}

// worstRepeat returns the record that has the most of a metric.
func worstRepeat(c *stats.Cell, metric string) *measure.Record {
	return slices.MaxFunc(c.Measured, func(a, b *measure.Record) int { return cmp.Compare(a.Metrics[metric], b.Metrics[metric]) })
}

func tunePanels(study *tune.Study) []panel {
	overall := panel{
		Title: "The settings side by side",
		About: "The histogram holds all repeats together, where the table has their medians. " +
			"Memory is that of the repeat with the table's peak, which may fall between two samples or before the load.",
	}
	each := panel{
		Title:  "Response time over time",
		About:  "Each setting's repeat with the slowest response, which is the table's max. Marks that run together are collections too close to draw apart.",
		Legend: append(slices.Clone(responseLegend), swatch{"collection", 2}),
	}
	var memory []measure.Series
	var histograms []*measure.Histogram
	outcomes := slices.DeleteFunc(slices.Clone(study.Outcomes), func(o *tune.Outcome) bool { return !o.HasFigures() })
	for i, o := range outcomes[:min(len(outcomes), mostCharts)] {
		name := o.Setting.String() + troubles(&o.Cell)
		slowest := worstRepeat(&o.Cell, "latency_max_ns")
		c, ok := responseTimeline(name, slowest)
		for _, mark := range slowest.Series[tune.Collections] {
			c.marks = append(c.marks, mark[0])
		}
		each.add(c, ok)
		if i < colours {
			overall.Legend = append(overall.Legend, swatch{name, i})
			memory = append(memory, worstRepeat(&o.Cell, measure.ServerPeakRSS).Series["server_rss_bytes_by_seconds"])
			histograms = append(histograms, o.Histogram(latency))
		}
	}
	if len(outcomes) > colours {
		overall.About += fmt.Sprintf(" Only the first %d of the %d settings are drawn.", colours, len(outcomes))
	}
	if len(outcomes) > mostCharts {
		each.About += fmt.Sprintf(" Only the first %d of the %d settings are drawn.", mostCharts, len(outcomes))
	}
	sameScale("latency_ns", each.Charts)
	overall.add(histogramChart("Histogram", "latency_ns", histograms...))
	overall.add(timeline("Resident memory over time", "bytes", memory...))
	return drawn(gogcPanel(study), overall, each)
}

var criteria = map[stats.Metric]string{
	"latency_p99_ns": "p99", "latency_mean_ns": "mean response time", "server_cpu_ns_per_op": "CPU time a request",
	tune.CollectorShare: "collector's share of the CPU",
}

func recommendation(study *tune.Study, a tune.Advice) string {
	budget := "the budget of " + size(study.MemoryBudget)
	switch a.Conclusion {
	case tune.NoBaseline:
		return fmt.Sprintf("No recommendation: %s failed or was not run, and no other setting can stand in for it.", tune.Baseline)
	case tune.Untraced:
		return "No recommendation: no collection was seen. Either the service is not in Go, or its standard error or GODEBUG is changed on the way, or the load was too light."
	case tune.Uncollected:
		return fmt.Sprintf("No recommendation: trials of %s saw no collection, so they do not show what collecting costs. Raise --duration or --rate.", settings(a.Uncollected))
	case tune.Unweighed:
		return "No recommendation: memory was not measured, so nothing can be held to " + budget + "."
	case tune.TooFew:
		return fmt.Sprintf("No recommendation: too few repeats to tell the settings apart (it takes %d).", stats.MinRepeats)
	case tune.NothingFits:
		return fmt.Sprintf("No recommendation: no setting that worked stays within %s. %s peaks at %s.", budget, tune.Baseline, size(a.Baseline.Peak()))
	case tune.Better:
		text := fmt.Sprintf("Recommendation: %s. Beside %s, %s%s.", a.Choice.Setting, tune.Baseline, against(a.Choice, a.Baseline, a.By), memoryCost(a.Choice, a.Baseline))
		if costs := a.Choice.Costs(a.Baseline); len(costs) > 0 {
			text += " But " + against(a.Choice, a.Baseline, costs...) + "."
		}
		if tail := a.Choice.Against(&a.Baseline.Cell, tune.Criteria[0]); tail.Verdict == stats.Noisy {
			text += " Its p99 was " + tooNoisy(tail) + "."
		}
		return text
	case tune.Works:
		return fmt.Sprintf("Recommendation: %s. %s failed in %d of %s; of the settings that never did, this has the lowest p99.",
			a.Choice.Setting, tune.Baseline, len(a.Baseline.NotOK), count(a.Baseline.Repeats(), "trial"))
	case tune.Fits:
		return fmt.Sprintf("Recommendation: %s, which peaks at %s, within %s. %s peaks at %s; beside it, %s.",
			a.Choice.Setting, size(a.Choice.Peak()), budget, tune.Baseline, size(a.Baseline.Peak()), standingText(study, a.Choice, a.Baseline))
	}
	if len(a.Noisy) > 0 {
		return fmt.Sprintf("Recommendation: keep %s for now. No setting is shown to be better, but %s could not be told from it.", tune.Baseline, settings(a.Noisy))
	}
	return fmt.Sprintf("Recommendation: keep %s. No setting that could be chosen does better.", tune.Baseline)
}

// standingText words an outcome that is no better than the baseline.
func standingText(study *tune.Study, o, base *tune.Outcome) string {
	switch standing := study.Standing(o, base); standing.Verdict {
	case stats.Same:
		return fmt.Sprintf("response time and CPU time are the same within %s", margin(stats.Margin))
	case stats.Noisy:
		if differs(o.Against(&base.Cell, standing.By)) {
			return fmt.Sprintf("%s, but among so many comparisons that could be chance (%s)", against(o, base, standing.By), remedy(standing.Repeats))
		}
		return fmt.Sprintf("its %s is %s", criteria[standing.By], tooNoisy(standing.Difference))
	}
	return against(o, base, o.Costs(base)...)
}

// against words some figures of an outcome beside the baseline's.
func against(o, base *tune.Outcome, metrics ...stats.Metric) string {
	var clauses []string
	for _, m := range metrics {
		own, other := quantity(m, o.Estimate(m).Value), quantity(m, base.Estimate(m).Value)
		clauses = append(clauses, fmt.Sprintf("its %s is %s against %s", criteria[m], own, other))
	}
	return strings.Join(clauses, ", and ")
}

func memoryCost(o, base *tune.Outcome) string {
	if amount, percent := memoryChange(o, base); amount.Value != "" {
		return fmt.Sprintf(", for %s (%s) of peak memory", amount.Value, percent.Value)
	}
	return ""
}

// alternatives says what became of the settings that were not chosen.
func alternatives(study *tune.Study, a tune.Advice) (sentences []string) {
	say := func(outcomes []*tune.Outcome, format string, args ...any) {
		if len(outcomes) > 0 {
			sentences = append(sentences, fmt.Sprintf(format, args...)+": "+settings(outcomes)+".")
		}
	}
	isLeaner := func(o *tune.Outcome) bool {
		return o.Against(&a.Baseline.Cell, measure.ServerPeakRSS).Verdict == stats.Less
	}
	sayEach := func(outcomes []*tune.Outcome, format string) {
		for _, o := range outcomes {
			text := fmt.Sprintf(format, o.Setting, tune.Baseline, standingText(study, o, a.Baseline))
			if isLeaner(o) {
				text += fmt.Sprintf(" It takes %s less memory.", size(a.Baseline.Peak()-o.Peak()))
			}
			sentences = append(sentences, text)
		}
	}
	say(a.Better, "Also better than %s", tune.Baseline)
	sayEach(a.Same, "%s is as good as %s: %s.")
	sayEach(a.Noisy, "%s may be better or worse than %s: %s.")
	sayEach(a.Worse, "%s is worse than %s: %s.")
	say(a.OverBudget, "Over the budget of %s in at least one repeat", size(study.MemoryBudget))
	say(a.Unbounded, "Never recommended, as memory grows for as long as the service runs")
	if a.Conclusion != tune.Uncollected {
		say(a.Uncollected, "Not judged, as a trial saw no collection (raise --duration or --rate)")
	}
	say(a.Failed, "Not recommended, as a trial failed")
	if slices.ContainsFunc(study.Outcomes, func(o *tune.Outcome) bool {
		return slices.ContainsFunc(o.NotOK, func(r *measure.Record) bool { return r.Metrics[measure.Ops] > 0 && r.Metrics[measure.Errors] > 0 })
	}) {
		sentences = append(sentences, "Errors fail a trial, unless a bound such as --require 'errors<1%' allows them.")
	}
	const few = 5
	if a.Conclusion == tune.NoneBetter && a.Baseline.Estimate(tune.Cycles).Value < few {
		sentences = append(sentences, fmt.Sprintf("A trial of %s saw fewer than %d collections; a longer one may show more of a difference.", tune.Baseline, few))
	}
	return sentences
}

func settings(outcomes []*tune.Outcome) string {
	var names []string
	for _, o := range outcomes {
		names = append(names, o.Setting.String())
	}
	return strings.Join(names, ", ")
}
