package tune

import (
	"cmp"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/lab/stats"
	"github.com/busyhour/busyhour/internal/measure"
)

// Criteria are what settings are compared by, the weightiest first.
var Criteria = []stats.Metric{"latency_p99_ns", "latency_mean_ns", "server_cpu_ns_per_op"}

// A Study is the trials of several settings under one load.
type Study struct {
	Bench, Impl  string
	View         measure.View
	Load         measure.Params
	MemoryBudget float64    // or 0
	Outcomes     []*Outcome // in the order first tried
	Profiled     []*measure.Record
	Soaked       []*measure.Record // the leak checks
}

// An Outcome is the repeats of one setting.
type Outcome struct {
	Setting Setting
	stats.Cell
}

// Studies sorts the records of tunings, and ignores the others.
func Studies(records []measure.Record) []*Study {
	var studies []*Study
	// A trial without figures may lack the load's parameters, so those come last.
	for _, hasFigures := range []bool{true, false} {
		for i := range records {
			r := &records[i]
			if r.Tune == nil || stats.HasFigures(r) != hasFigures {
				continue
			}
			setting, load := SettingOf(r.Params)
			bench, profiled := strings.CutSuffix(r.Bench, profiledSuffix)
			bench, soaked := strings.CutSuffix(bench, soakedSuffix)
			soaked = soaked || r.Soak != nil
			if soaked {
				load = slices.DeleteFunc(load, func(p measure.Param) bool { return p.Name == "duration" }) // it has its own
			}
			at := slices.IndexFunc(studies, func(s *Study) bool {
				return s.Bench == bench && s.Impl == r.Impl && !slices.ContainsFunc(load, func(p measure.Param) bool { return !slices.Contains(s.Load, p) })
			})
			if at < 0 {
				at, studies = len(studies), append(studies, &Study{Bench: bench, Impl: r.Impl, View: r.View, Load: load, MemoryBudget: float64(r.Tune.MemoryBudget)})
			}
			s := studies[at]
			if soaked {
				s.Soaked = append(s.Soaked, r)
				continue
			}
			if profiled || r.Profile != nil {
				s.Profiled = append(s.Profiled, r)
				continue
			}
			if s.Outcome(setting) == nil {
				s.Outcomes = append(s.Outcomes, &Outcome{Setting: setting})
			}
			s.Outcome(setting).Add(r)
		}
	}
	return studies
}

// Outcome returns that of a setting, or nil.
func (s *Study) Outcome(setting Setting) *Outcome {
	if i := slices.IndexFunc(s.Outcomes, func(o *Outcome) bool { return o.Setting == setting }); i >= 0 {
		return s.Outcomes[i]
	}
	return nil
}

// Peak returns the most memory that any repeat took, which is what a budget must allow.
func (o *Outcome) Peak() float64 { return o.Estimate(measure.ServerPeakRSS).Value }

// uncollected reports whether a trial ended before the collector had run. Its figures
// leave out all that a collection costs, and its memory had not stopped growing.
func (o *Outcome) uncollected() bool {
	return slices.ContainsFunc(o.OK, func(r *measure.Record) bool { return r.Metrics[Cycles] == 0 })
}

// A Standing is how one setting compares with another, and the metric that decides it.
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

// Standing compares two outcomes of a study. The weightiest criterion in which they
// differ decides. If none does, they are the same only if every criterion is, and
// the collector takes no more of the CPU.
func (s *Study) Standing(o, base *Outcome) Standing {
	// Many settings are tried, and one would look better by chance if nothing allowed for that.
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

// collectorCost reports whether the collector takes more of the CPU than under
// base. That is measured directly, so it shows where the criteria are too noisy.
func (o *Outcome) collectorCost(base *Outcome) (Standing, bool) {
	const worthTelling = 1 // percent of all CPU
	d := o.Against(&base.Cell, CollectorShare)
	more := o.Estimate(CollectorShare).Value - base.Estimate(CollectorShare).Value
	return Standing{CollectorShare, d}, d.Verdict == stats.More && more >= worthTelling
}

// Costs lists all in which an outcome is worse than another, memory aside.
func (o *Outcome) Costs(base *Outcome) []stats.Metric {
	costs := slices.DeleteFunc(slices.Clone(Criteria), func(m stats.Metric) bool {
		return o.Against(&base.Cell, m).Verdict != stats.More
	})
	if _, ok := o.collectorCost(base); ok {
		costs = append(costs, CollectorShare)
	}
	return costs
}

// A Conclusion is the kind of an advice.
type Conclusion int

// The conclusions.
const (
	NoBaseline Conclusion = iota // it failed, or was not run
	Untraced                     // no collection was seen, so the settings may have done nothing
	Unweighed                    // there is a budget, and memory was not measured
	TooFew                       // repeats, for an interval
	NoneBetter                   // nothing within the budget is shown to be better than the baseline
	Better                       // the choice is
	Fits                         // the baseline is over the budget, and the choice is the best within it
	Works                        // the baseline failed, and the choice is the best that did not
	NothingFits
	Uncollected // trials of the baseline, or of all that could replace it, saw no collection
)

// An Advice is what a study supports.
type Advice struct {
	Conclusion Conclusion
	Baseline   *Outcome
	Choice     *Outcome
	By         stats.Metric // what a better choice is better by

	// The settings other than the baseline and the choice.
	Better, Same, Noisy, Worse, OverBudget, Failed, Unbounded []*Outcome
	// The settings with a trial that saw no collection, which may include the baseline.
	Uncollected []*Outcome
}

// Advise chooses a setting. It prefers one to the baseline only where their
// trials, pair by pair, show it to be better, and of those that are equally good
// takes the leanest.
func (s *Study) Advise() Advice {
	a := Advice{Baseline: s.Outcome(Baseline)}
	switch {
	case a.Baseline == nil || !slices.ContainsFunc(s.Outcomes, func(o *Outcome) bool { return len(o.OK) > 0 }):
		return a
	case !slices.ContainsFunc(s.Outcomes, func(o *Outcome) bool { return o.Has(Cycles) }):
		a.Conclusion = Untraced
		return a
	case s.MemoryBudget > 0 && !slices.ContainsFunc(s.Outcomes, func(o *Outcome) bool { return o.Peak() > 0 }):
		a.Conclusion = Unweighed
		return a
	}

	candidates := s.classify(&a)
	hasTooFew := func(o *Outcome) bool { return len(o.OK) < stats.MinRepeats }
	baselineFailed := len(a.Baseline.NotOK) > 0
	switch {
	case !baselineFailed && !s.fits(a.Baseline) && len(candidates)+len(a.Uncollected) == 0:
		a.Conclusion = NothingFits // with collections or without, since a longer trial would take no less memory
	case !baselineFailed && a.Baseline.uncollected():
		a.Conclusion, a.Uncollected = Uncollected, slices.Insert(a.Uncollected, 0, a.Baseline)
	case len(candidates) == 0 && len(a.Uncollected) > 0:
		a.Conclusion = Uncollected
	case baselineFailed && len(candidates) == 0:
		a.Conclusion = NoBaseline
	case baselineFailed:
		a.Conclusion, a.Choice = Works, slices.MinFunc(candidates, byEstimate(Criteria[0]))
	case hasTooFew(a.Baseline) || slices.ContainsFunc(candidates, hasTooFew):
		a.Conclusion = TooFew
	case len(a.Better) > 0:
		a.Conclusion, a.Choice = Better, s.leanestOfBest(a.Better)
		a.By = s.Standing(a.Choice, a.Baseline).By
	case !s.fits(a.Baseline):
		a.Conclusion, a.Choice = Fits, slices.MinFunc(candidates, byEstimate(Criteria[0]))
	default:
		a.Conclusion = NoneBetter
	}

	compared := a.Conclusion != Works && a.Conclusion != TooFew && a.Conclusion != Uncollected
	for _, list := range []*[]*Outcome{&a.Better, &a.Same, &a.Noisy, &a.Worse} {
		*list = slices.DeleteFunc(*list, func(o *Outcome) bool { return o == a.Choice || !compared })
	}
	return a
}

func (s *Study) fits(o *Outcome) bool { return s.MemoryBudget == 0 || o.Peak() <= s.MemoryBudget }

// classify puts each setting but the baseline in one of the advice's lists, and
// returns those that could be chosen.
func (s *Study) classify(a *Advice) (candidates []*Outcome) {
	for _, o := range s.Outcomes {
		switch {
		case o == a.Baseline:
		case len(o.NotOK) > 0:
			a.Failed = append(a.Failed, o)
		case o.Setting.Unbounded():
			a.Unbounded = append(a.Unbounded, o)
		case !s.fits(o):
			a.OverBudget = append(a.OverBudget, o)
		case o.uncollected():
			a.Uncollected = append(a.Uncollected, o)
		default:
			candidates = append(candidates, o)
		}
	}
	for _, o := range candidates {
		switch s.Standing(o, a.Baseline).Verdict {
		case stats.Less:
			a.Better = append(a.Better, o)
		case stats.More:
			a.Worse = append(a.Worse, o)
		case stats.Same:
			a.Same = append(a.Same, o)
		default:
			a.Noisy = append(a.Noisy, o)
		}
	}
	return candidates
}

func (s *Study) leanestOfBest(all []*Outcome) *Outcome {
	best := slices.MinFunc(all, byEstimate(Criteria[0]))
	equals := slices.DeleteFunc(slices.Clone(all), func(o *Outcome) bool {
		standing := s.Standing(o, best)
		// A leaner setting always collects more, so that alone does not rule it out.
		return standing.Verdict == stats.More && standing.Fraction > stats.Margin && standing.By != CollectorShare
	})
	return slices.MinFunc(equals, byEstimate(measure.ServerPeakRSS))
}

func byEstimate(m stats.Metric) func(a, b *Outcome) int {
	return func(a, b *Outcome) int { return cmp.Compare(a.Estimate(m).Value, b.Estimate(m).Value) }
}
