package report

import (
	"fmt"
	"slices"

	"github.com/busyhour/busyhour/internal/lab/tune"
	"github.com/busyhour/busyhour/internal/measure"
)

// tuneSection presents a tuning. Package tune makes the recommendation, and this words it.
func tuneSection(study *tune.Study) section {
	advice := study.Advise()
	s := section{
		kind:      "Tuning",
		heading:   "Which setting of the Go runtime?",
		Bench:     study.Bench,
		About:     study.View.About,
		Fixed:     study.Load.String(),
		Finding:   recommendation(study, advice),
		Others:    alternatives(study, advice),
		Alarm:     advice.Conclusion == tune.NothingFits,
		Grids:     tuneGrids(study),
		Panels:    tunePanels(study),
		view:      study.View,
		certainty: tuneCertainty(study, advice),
	}
	s.Notes = []string{
		"Min, max, the longest pause and peak memory are the extremes of all repeats. " +
			"The other figures are medians of the repeats.",
	}
	s.answerChart = firstCharts(2, s.Panels)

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

// tuneGrids returns the three tables of a tuning. Each has a row for each setting.
func tuneGrids(study *tune.Study) []grid {
	return []grid{
		settingsGrid(study, "response time", responseColumns),
		settingsGrid(study, "collector", collectorColumns),
		memoryGrid(study),
	}
}

var collectorColumns = []column{
	{"cycles", tune.Cycles}, {"paused in all", tune.Paused},
	{"median pause", "gc_pause_p50_ns"}, {"longest pause", "gc_pause_max_ns"},
	{"share of its cores", tune.CollectorShare}, {"server CPU per request", "server_cpu_ns_per_op"},
}

// settingsGrid formats some metrics of each setting.
func settingsGrid(study *tune.Study, title string, columns []column) grid {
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

// memoryGrid shows each setting's peak memory, and compares that and its p99 with the baseline's.
func memoryGrid(study *tune.Study) grid {
	g := settingsGrid(study, "memory", []column{{"peak", measure.ServerPeakRSS}})
	g.Metrics = append(g.Metrics, "against "+tune.Baseline.String(), "in percent", "p99 against it")
	base := study.Outcome(tune.Baseline)
	if base == nil {
		return g
	}

	for i, o := range study.Outcomes {
		if o != base && o.HasFigures() {
			amount, percent := memoryChange(o, base)
			p99 := ratioCell(o.Against(&base.Cell, tune.Criteria[0]))
			g.Rows[i].Cells = append(g.Rows[i].Cells, amount, percent, p99)
		}
	}
	return g
}

// memoryChange formats the change in peak memory from base to o. The cells are faint unless
// the two are shown to differ.
func memoryChange(o, base *tune.Outcome) (amount, percent cell) {
	if o.Peak() <= 0 || base.Peak() <= 0 {
		return cell{}, cell{}
	}
	faint := !differs(o.Against(&base.Cell, measure.ServerPeakRSS))
	amount = cell{Value: fmt.Sprintf("%+.1f MB", (o.Peak()-base.Peak())/1e6), Faint: faint}
	percent = cell{Value: fmt.Sprintf("%+.1f%%", 100*(o.Peak()/base.Peak()-1)), Faint: faint}
	return amount, percent
}

var responseColumns = []column{
	{"mean", "latency_mean_ns"}, {"median", "latency_p50_ns"}, {"min", "latency_min_ns"}, {"max", "latency_max_ns"},
	{"std dev", "latency_stddev_ns"}, {"p90", "latency_p90_ns"}, {"p99", "latency_p99_ns"}, {"p99.9", "latency_p999_ns"},
	{"requests/s", "requests_per_second"},
}
