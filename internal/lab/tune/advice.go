package tune

import (
	"cmp"
	"slices"

	"github.com/busyhour/busyhour/internal/lab/stats"
	"github.com/busyhour/busyhour/internal/measure"
)

// A Conclusion says which kind of advice a study supports.
type Conclusion int

// The conclusions.
const (
	NoBaseline  Conclusion = iota // the baseline was not run, or it failed and nothing can replace it
	Untraced                      // no collection was seen, so the settings may have had no effect
	Unweighed                     // there is a budget, but memory was not measured
	TooFew                        // there are too few repeats for a confidence interval
	NoneBetter                    // nothing within the budget is shown to be better than the baseline
	Better                        // the choice is better than the baseline
	Fits                          // the baseline is over the budget, and the choice is the best within it
	Works                         // the baseline failed, and the choice is the best that did not
	NothingFits                   // every setting is over the budget, or cannot be chosen
	Uncollected                   // trials of the baseline, or of all that could replace it, saw no collection
)

// An Advice is the recommendation of a study, with what became of each setting.
type Advice struct {
	Conclusion Conclusion
	Baseline   *Outcome
	Choice     *Outcome     // nil unless the advice is to change the setting
	By         stats.Metric // the metric in which a Better choice is better

	// The settings other than the baseline and the choice.
	Better, Same, Noisy, Worse, OverBudget, Failed, Unbounded []*Outcome
	// The settings with a trial that saw no collection, which may include the baseline.
	Uncollected []*Outcome
}

// Advise chooses a setting. It prefers one to the baseline only if their trials, compared pair by pair, show that
// it is better. Among settings that are equally good, it takes the one with the least memory.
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
		a.Conclusion = NothingFits // even if there was no collection, since a longer trial would take no less memory
	case !baselineFailed && a.Baseline.uncollected():
		a.Conclusion = Uncollected
		a.Uncollected = slices.Insert(a.Uncollected, 0, a.Baseline)
	case len(candidates) == 0 && len(a.Uncollected) > 0:
		a.Conclusion = Uncollected
	case baselineFailed && len(candidates) == 0:
		a.Conclusion = NoBaseline
	case baselineFailed:
		a.Conclusion = Works
		a.Choice = slices.MinFunc(candidates, byEstimate(Criteria[0]))
	case hasTooFew(a.Baseline) || slices.ContainsFunc(candidates, hasTooFew):
		a.Conclusion = TooFew
	case len(a.Better) > 0:
		a.Conclusion = Better
		a.Choice = s.leanestOfBest(a.Better)
		a.By = s.Standing(a.Choice, a.Baseline).By
	case !s.fits(a.Baseline):
		a.Conclusion = Fits
		a.Choice = slices.MinFunc(candidates, byEstimate(Criteria[0]))
	default:
		a.Conclusion = NoneBetter
	}

	// Take the choice out of the lists, and empty them if the comparisons behind them mean nothing.
	compared := a.Conclusion != Works && a.Conclusion != TooFew && a.Conclusion != Uncollected
	for _, list := range []*[]*Outcome{&a.Better, &a.Same, &a.Noisy, &a.Worse} {
		*list = slices.DeleteFunc(*list, func(o *Outcome) bool { return o == a.Choice || !compared })
	}
	return a
}

// fits reports whether an outcome stayed within the memory budget.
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

// leanestOfBest returns the outcome with the least memory, among those that are not clearly worse than the one
// with the lowest p99.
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
