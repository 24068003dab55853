package stats

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/measure"
)

// A Gate decides whether a new program may replace an old one.
//
// Each match has a required metric, which must be shown to be within the limit:
// if the repeats cannot show that, the gate does not pass. Every other metric is
// watched, and fails the gate only if it is shown to be worse. Requiring them all
// would fail every program that has enough metrics, as one is always noisy.
type Gate struct {
	Limit   float64  // the worsening to allow, as a fraction
	Metrics []string // if any, these are required and no others are watched
}

// Unless the user chooses, a gate starts with GateRepeats, and adds more where it
// is in doubt, up to GateMaxRepeats. Its rates of error are stated for these.
const (
	GateRepeats    = 12
	GateMaxRepeats = 96
)

// A role is how much a metric matters to a gate.
type role int

const (
	requiredMetric role = iota
	keyMetric
	otherMetric
)

// falseWorse is the chance that an unchanged program is called worse, by any metric
// of a role. The metrics share it, so it does not grow with their number.
const falseWorse = 0.01

// A Ruling is what a gate makes of a comparison.
type Ruling struct {
	Gate
	Judgements []Judgement // the gravest first
	Broken     []string    // why the new program fails, whatever its figures
	Unjudged   []string    // why something could not be judged at all
	Warnings   []string
}

// Passes reports whether the new program may replace the old one.
func (r *Ruling) Passes() bool {
	return len(r.Broken)+len(r.Unjudged) == 0 && !slices.ContainsFunc(r.Judgements, Judgement.Fails)
}

// Judge rules on a comparison.
func (g Gate) Judge(c *Comparison) *Ruling {
	r := &Ruling{Gate: g}
	if c.identical {
		r.admitIdentical(c)
		return r
	}
	var lackingMetrics, replaced, vanished []string
	for _, m := range c.Matches {
		if !r.admit(m) {
			continue
		}
		required := g.required(m)
		if len(required) == 0 && len(g.Metrics) > 0 {
			lackingMetrics = append(lackingMetrics, m.Name())
			continue
		}
		if slices.Contains(required, MedianLatency) && len(g.Metrics) > 0 && !slices.Contains(g.Metrics, string(MedianLatency)) {
			replaced = append(replaced, m.Name())
		}
		r.checkRequired(m, required)
		for _, change := range m.Changes {
			isRequired := slices.Contains(required, change.Metric)
			if change.Metric.Worse() != 0 && (isRequired || g.watches(m, change.Metric)) {
				r.Judgements = append(r.Judgements, Judgement{Change: change, Required: isRequired})
			}
		}
		for _, metric := range m.Old.Metrics() {
			if len(g.Metrics) == 0 && g.watches(m, metric) && metric.Worse() != 0 && !metric.omittedIfZero() && !m.New.Has(metric) {
				vanished = append(vanished, m.Name()+" "+string(metric))
			}
		}
	}
	r.warn("the rate sets the throughput, so "+string(MedianLatency)+" is judged too", replaced)
	r.warn("not judged, for lack of "+strings.Join(g.Metrics, " or "), lackingMetrics)
	r.warn("not judged, as the new results lack it", vanished)
	if len(r.Judgements)+len(r.Broken)+len(r.Unjudged) == 0 {
		r.Unjudged = append(r.Unjudged, "anything: no measurement is in both the old and the new results")
	}
	r.decide()
	r.warnOfFarRepeats()
	return r
}

// watches reports whether a metric that is not required can still fail the gate.
func (g Gate) watches(m *Match, metric Metric) bool {
	if len(g.Metrics) > 0 {
		return slices.Contains(g.Metrics, string(metric))
	}
	return !m.searchedCapacity() && !m.isLoadGeneratorCost(metric)
}

// admitIdentical rules on results that are compared with themselves. Their figures
// cannot have changed, but there must be some that are sound. Beside those, trials
// that failed or were skipped get only a warning, as v1.0.0 passed them.
func (r *Ruling) admitIdentical(c *Comparison) {
	anySound := false
	for _, m := range c.Matches {
		failures, _ := m.New.Failures()
		admitted := r.admit(m)
		anySound = anySound || admitted && failures == 0
	}
	if anySound {
		r.warn("not judged, as old and new are the same records", slices.Concat(r.Broken, r.Unjudged))
		r.Broken, r.Unjudged = nil, nil
	}
}

// warnOfFarRepeats names the required metrics that passed in spite of a few bad repeats.
func (r *Ruling) warnOfFarRepeats() {
	var places []string
	for _, j := range r.Judgements {
		if far := j.FarWorse; j.Required && j.Outcome == Passed && far.Count > far.Opposite {
			places = append(places, fmt.Sprintf("%s %s in %d of %d", j.Match.Name(), j.Metric, far.Count, far.Of))
		}
	}
	r.warn("some new repeats were far beyond the limit, but too few to tell from the machine's noise", places)
}

func (r *Ruling) warn(what string, names []string) {
	if len(names) > 0 {
		r.Warnings = append(r.Warnings, what+": "+someOf(names, "; "))
	}
}

func (r *Ruling) cannotJudge(m *Match, format string, args ...any) {
	r.Unjudged = append(r.Unjudged, m.Name()+": "+fmt.Sprintf(format, args...))
}

// admit notes the repeats of a match that did not succeed, and reports whether
// there are figures to judge.
func (r *Ruling) admit(m *Match) bool {
	oldName, newName := "the old program", "the new program"
	if m.Baseline != "" {
		oldName, newName = m.Baseline, m.Impl
	}
	oldFailures, oldReason := m.Old.Failures()
	newFailures, newReason := m.New.Failures()
	oldSkips, oldSkipReason := m.Old.count(measure.Skipped)
	newSkips, newSkipReason := m.New.count(measure.Skipped)

	switch {
	case newFailures > 0:
		// That the old one failed too is no excuse: nothing shows that the cause is the same.
		text := fmt.Sprintf("%s: %d of %d repeats failed", m.Name(), newFailures, m.New.Repeats())
		if m.Old != nil {
			text += fmt.Sprintf(", against %d of %d with %s", oldFailures, m.Old.Repeats(), oldName)
		}
		r.Broken = append(r.Broken, text+": "+firstLine(newReason))
		return m.Old.HasFigures() && m.New.HasFigures() && len(m.Changes) > 0
	case newSkips > 0:
		r.cannotJudge(m, "%s was skipped: %s", newName, newSkipReason)
	case m.New == nil:
		r.cannotJudge(m, "%s has no result for it", newName)
	case m.Old == nil:
		// A new benchmark has nothing to be worse than. The comparison warns of it.
	case oldSkips > 0:
		r.cannotJudge(m, "%s was skipped: %s", oldName, oldSkipReason)
	case 2*(m.Old.Repeats()-len(m.Old.Measured)) >= m.Old.Repeats():
		r.cannotJudge(m, "%s failed in %d of %d repeats: %s", oldName, oldFailures, m.Old.Repeats(), firstLine(oldReason))
	default:
		if oldFailures > 0 {
			// A new program must be able to pass where it mends the old.
			text := fmt.Sprintf("%s: %s failed in %d of %d repeats, which does not fail the gate", m.Name(), oldName, oldFailures, m.Old.Repeats())
			r.Warnings = append(r.Warnings, text+": "+firstLine(oldReason))
		}
		return true
	}
	return false
}

// required lists the metrics of a match that must be shown to be within the limit.
func (g Gate) required(m *Match) []Metric {
	if len(g.Metrics) == 0 {
		if leading := m.leadingMetric(); leading != "" {
			return []Metric{leading}
		}
		return nil
	}
	var required []Metric
	for _, name := range g.Metrics {
		metric := Metric(name)
		if !m.Old.Has(metric) && !m.New.Has(metric) && !metric.omittedIfZero() {
			continue
		}
		required = append(required, metric)
		if metric.SetByRate() && m.underRate() {
			required = append(required, MedianLatency)
		}
	}
	slices.Sort(required)
	return slices.Compact(required)
}

// checkRequired notes each required metric that cannot be judged.
func (r *Ruling) checkRequired(m *Match, required []Metric) {
	const units = "end it in a unit such as _ns, _bytes or _per_second"
	if len(required) == 0 {
		r.cannotJudge(m, "no metric has a name that says whether more is worse; %s", units)
	}
	for _, metric := range required {
		_, compared := m.change(metric)
		switch {
		case metric.Worse() == 0:
			r.cannotJudge(m, "the name %s does not say whether more is worse; %s", metric, units)
		case compared:
		case metric == MedianLatency && !m.Old.Has(metric) && !m.New.Has(metric):
			r.cannotJudge(m, "under a rate only latency shows a slowdown, and there is none; print the histogram latency_ns, or choose a --metric")
		case m.Old.Estimate(metric).N == 0:
			r.cannotJudge(m, "the old results have no figure for %s", metric)
		default:
			r.cannotJudge(m, "the new results have no figure for %s", metric)
		}
	}
}

// decide gives each judgement its outcome, and puts the gravest first.
func (r *Ruling) decide() {
	sharers := map[role]int{}
	for _, j := range r.Judgements {
		sharers[j.role()]++
	}
	for i := range r.Judgements {
		j := &r.Judgements[i]
		j.decide(r.Limit, falseWorse/float64(sharers[j.role()]))
	}
	slices.SortStableFunc(r.Judgements, func(a, b Judgement) int {
		return cmp.Or(cmp.Compare(b.gravity(), a.gravity()), cmp.Compare(a.role(), b.role()))
	})
}

// InDoubt returns the trials, by their ids, of which more repeats could change
// the ruling. There are none once something is broken or surely worse.
func (r *Ruling) InDoubt() map[string]bool {
	isWorse := func(j Judgement) bool { return j.Outcome == Worse }
	if len(r.Broken)+len(r.Unjudged) > 0 || slices.ContainsFunc(r.Judgements, isWorse) {
		return nil
	}
	trials := map[string]bool{}
	for _, j := range r.Judgements {
		if j.Fails() || j.Suspect {
			for _, record := range j.Match.New.Measured {
				trials[record.Trial] = true
			}
		}
	}
	return trials
}
