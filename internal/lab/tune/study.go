package tune

import (
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/lab/stats"
	"github.com/busyhour/busyhour/internal/measure"
)

// Criteria are the metrics by which settings are compared, the most important first.
var Criteria = []stats.Metric{"latency_p99_ns", "latency_mean_ns", "server_cpu_ns_per_op"}

// A Study holds the trials of several settings under one load.
type Study struct {
	Bench, Impl  string
	View         measure.View
	Load         measure.Params
	MemoryBudget float64    // or 0
	Outcomes     []*Outcome // in the order first tried
	Profiled     []*measure.Record
	Soaked       []*measure.Record // the leak checks
}

// An Outcome holds the repeats of one setting.
type Outcome struct {
	Setting Setting
	stats.Cell
}

// Studies groups the records of tunings by their load. It ignores all other records.
func Studies(records []measure.Record) []*Study {
	var studies []*Study
	// A trial without figures may lack some of the load's parameters. So such trials come last, to join the
	// studies that the others have begun.
	for _, hasFigures := range []bool{true, false} {
		for i := range records {
			if r := &records[i]; r.Tune != nil && stats.HasFigures(r) == hasFigures {
				studies = addToStudy(studies, r)
			}
		}
	}
	return studies
}

// addToStudy adds a record to the study that it belongs to, and appends that study if it is new.
func addToStudy(studies []*Study, r *measure.Record) []*Study {
	setting, load := SettingOf(r.Params)
	bench, profiled := strings.CutSuffix(r.Bench, profiledSuffix)
	bench, soaked := strings.CutSuffix(bench, soakedSuffix)
	soaked = soaked || r.Soak != nil
	if soaked {
		// A leak check has a duration of its own.
		load = slices.DeleteFunc(load, func(p measure.Param) bool { return p.Name == "duration" })
	}

	at := slices.IndexFunc(studies, func(s *Study) bool { return s.Bench == bench && s.Impl == r.Impl && s.hasParams(load) })
	if at < 0 {
		at = len(studies)
		budget := float64(r.Tune.MemoryBudget)
		studies = append(studies, &Study{Bench: bench, Impl: r.Impl, View: r.View, Load: load, MemoryBudget: budget})
	}

	s := studies[at]
	switch {
	case soaked:
		s.Soaked = append(s.Soaked, r)
	case profiled || r.Profile != nil:
		s.Profiled = append(s.Profiled, r)
	default:
		if s.Outcome(setting) == nil {
			s.Outcomes = append(s.Outcomes, &Outcome{Setting: setting})
		}
		s.Outcome(setting).Add(r)
	}
	return studies
}

// hasParams reports whether the study's load has all of the given parameters.
func (s *Study) hasParams(params measure.Params) bool {
	for _, p := range params {
		if !slices.Contains(s.Load, p) {
			return false
		}
	}
	return true
}

// Outcome returns the outcome of a setting, or nil if the setting was not tried.
func (s *Study) Outcome(setting Setting) *Outcome {
	if i := slices.IndexFunc(s.Outcomes, func(o *Outcome) bool { return o.Setting == setting }); i >= 0 {
		return s.Outcomes[i]
	}
	return nil
}

// Peak returns the most memory that any repeat took, which is what a budget must allow.
func (o *Outcome) Peak() float64 { return o.Estimate(measure.ServerPeakRSS).Value }

// uncollected reports whether a trial ended before the collector had run. Its figures leave out the cost of
// collecting, and its memory was still growing.
func (o *Outcome) uncollected() bool {
	return slices.ContainsFunc(o.OK, func(r *measure.Record) bool { return r.Metrics[Cycles] == 0 })
}

// A Standing says how one setting compares with another, and which metric decides that.
type Standing struct {
	By stats.Metric
	stats.Difference
}

// MaxRepeat is the most times that a tuning tries each setting.
const MaxRepeat = 100

// Against is [stats.Cell.Against], but never advises more repeats than a tuning may have.
func (o *Outcome) Against(base *stats.Cell, m stats.Metric) stats.Difference {
	return withinMaxRepeat(o.Cell.Against(base, m))
}

func withinMaxRepeat(d stats.Difference) stats.Difference {
	if d.Repeats > MaxRepeat {
		d.Repeats = 0
	}
	return d
}

// Standing compares two outcomes of a study. The first criterion in which they differ decides. If there is none, o
// is still worse if its collector takes more of the CPU. Otherwise they are the same if every criterion is, and
// else too noisy to tell.
func (s *Study) Standing(o, base *Outcome) Standing {
	// With many comparisons, one would look better by chance. So "better" must pass a test that allows for their number.
	comparisons := len(Criteria) * (len(s.Outcomes) - 1)

	undecided := Standing{Difference: stats.Difference{Verdict: stats.Same}}
	for _, m := range Criteria {
		d := o.Against(&base.Cell, m)
		if d.Verdict == stats.Less {
			d = withinMaxRepeat(o.AgainstAmong(&base.Cell, m, comparisons))
		}
		if d.Verdict == stats.More || d.Verdict == stats.Less {
			return Standing{m, d}
		}
		if d.Verdict == stats.Noisy && undecided.Verdict == stats.Same {
			undecided = Standing{m, d}
		}
	}
	if cost, ok := o.collectorCost(base); ok {
		return cost
	}
	return undecided
}

// collectorCost reports whether the collector takes more of the CPU than under base. That share is measured
// directly, so it shows a difference even where the criteria are too noisy.
func (o *Outcome) collectorCost(base *Outcome) (Standing, bool) {
	const minDifference = 1 // percent of all CPU
	d := o.Against(&base.Cell, CollectorShare)
	more := o.Estimate(CollectorShare).Value - base.Estimate(CollectorShare).Value
	return Standing{CollectorShare, d}, d.Verdict == stats.More && more >= minDifference
}

// Costs lists the metrics, other than memory, in which an outcome is worse than another.
func (o *Outcome) Costs(base *Outcome) []stats.Metric {
	costs := slices.DeleteFunc(slices.Clone(Criteria), func(m stats.Metric) bool {
		return o.Against(&base.Cell, m).Verdict != stats.More
	})
	if _, ok := o.collectorCost(base); ok {
		costs = append(costs, CollectorShare)
	}
	return costs
}
