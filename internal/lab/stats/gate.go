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
// Each match has a required metric, which must be shown to be within the limit. If the repeats
// cannot show that, the gate does not pass. Every other metric is watched: it fails the gate
// only if it is shown to be worse. If all were required, any program with many metrics would
// fail, because one of them is always noisy.
type Gate struct {
	Limit   float64  // the worsening to allow, as a fraction
	Metrics []string // if any, these are required and no others are watched
}

// By default a gate starts with GateRepeats, and adds more where it is in doubt, up to
// GateMaxRepeats. The error rates in docs/gate.md are for these values.
const (
	GateRepeats    = 12
	GateMaxRepeats = 96
)

// A role is how much a metric matters to a gate.
type role int

const (
	requiredMetric role = iota // it must be shown to be within the limit
	keyMetric                  // it is watched, and is one of the few that readers look at
	otherMetric                // it is watched
)

// falseAlarmRate is the chance that any metric of one role is called worse in an unchanged
// program. It is divided among the metrics of that role, so it does not grow with their
// number.
const falseAlarmRate = 0.01

// A Ruling is a gate's decision on a comparison, with its reasons.
type Ruling struct {
	Gate
	Judgements []Judgement // the most severe first
	Broken     []string    // why the new program fails, whatever its figures
	Unjudged   []string    // why something could not be judged at all
	Warnings   []string
}

// Passes reports whether the new program may replace the old one.
func (r *Ruling) Passes() bool {
	return len(r.Broken)+len(r.Unjudged) == 0 && !slices.ContainsFunc(r.Judgements, Judgement.Fails)
}

// Judge decides whether the new program of a comparison passes.
func (g Gate) Judge(c *Comparison) *Ruling {
	r := &Ruling{Gate: g}
	if c.identical {
		r.judgeIdentical(c)
		return r
	}

	var lackingMetrics, latencyAdded, vanished []string
	for _, m := range c.Matches {
		hasFigures := r.checkRepeats(m)
		if !hasFigures {
			continue
		}
		required := g.required(m)
		if len(g.Metrics) > 0 {
			if len(required) == 0 {
				lackingMetrics = append(lackingMetrics, m.Name())
				continue
			}
			if slices.Contains(required, MedianLatency) && !slices.Contains(g.Metrics, string(MedianLatency)) {
				latencyAdded = append(latencyAdded, m.Name())
			}
		} else {
			vanished = append(vanished, g.vanishedMetrics(m)...)
		}
		r.checkRequired(m, required)
		r.addJudgements(m, required)
	}

	r.warn("the rate sets the throughput, so "+string(MedianLatency)+" is judged too", latencyAdded)
	r.warn("not judged, for lack of "+strings.Join(g.Metrics, " or "), lackingMetrics)
	r.warn("not judged, as the new results lack it", vanished)
	if len(r.Judgements)+len(r.Broken)+len(r.Unjudged) == 0 {
		r.Unjudged = append(r.Unjudged, "anything: no measurement is in both the old and the new results")
	}

	r.decide()
	r.warnAboutOutliers()
	return r
}

// addJudgements adds an undecided judgement for each required or watched metric of a match.
func (r *Ruling) addJudgements(m *Match, required []Metric) {
	for _, change := range m.Changes {
		isRequired := slices.Contains(required, change.Metric)
		if change.Metric.Worse() != 0 && (isRequired || r.watches(m, change.Metric)) {
			r.Judgements = append(r.Judgements, Judgement{Change: change, Required: isRequired})
		}
	}
}

// vanishedMetrics names the metrics that would be watched, but that only the old program has.
func (g Gate) vanishedMetrics(m *Match) (names []string) {
	for _, metric := range m.Old.Metrics() {
		if g.watches(m, metric) && metric.Worse() != 0 && !metric.omittedIfZero() && !m.New.Has(metric) {
			names = append(names, m.Name()+" "+string(metric))
		}
	}
	return names
}

// watches reports whether a metric that is not required can still fail the gate.
func (g Gate) watches(m *Match, metric Metric) bool {
	if len(g.Metrics) > 0 {
		return slices.Contains(g.Metrics, string(metric))
	}
	return !m.searchedCapacity() && !m.isLoadGeneratorCost(metric)
}

// judgeIdentical handles results that are compared with themselves. Nothing can have changed,
// so they pass if at least one match was measured without a failure. Failed and skipped trials
// then only get a warning, because v1.0.0 passed them.
func (r *Ruling) judgeIdentical(c *Comparison) {
	anySucceeded := false
	for _, m := range c.Matches {
		hasFigures := r.checkRepeats(m)
		if failures, _ := m.New.Failures(); hasFigures && failures == 0 {
			anySucceeded = true
		}
	}
	if anySucceeded {
		r.warn("not judged, as old and new are the same records", slices.Concat(r.Broken, r.Unjudged))
		r.Broken, r.Unjudged = nil, nil
	}
}

// warnAboutOutliers names the required metrics that passed in spite of a few bad repeats.
func (r *Ruling) warnAboutOutliers() {
	var places []string
	for _, j := range r.Judgements {
		if far := j.FarWorse; j.Required && j.Outcome == Passed && far.Count > far.Opposite {
			places = append(places, fmt.Sprintf("%s %s in %d of %d", j.Match.Name(), j.Metric, far.Count, far.Of))
		}
	}
	r.warn("some new repeats were far beyond the limit, but too few to tell from the machine's noise", places)
}

// warn adds one warning about all the names, if there are any.
func (r *Ruling) warn(what string, names []string) {
	if len(names) > 0 {
		r.Warnings = append(r.Warnings, what+": "+joinFirstFew(names, "; "))
	}
}

// cannotJudge records why a match cannot be judged, which keeps the gate from passing.
func (r *Ruling) cannotJudge(m *Match, format string, args ...any) {
	r.Unjudged = append(r.Unjudged, m.Name()+": "+fmt.Sprintf(format, args...))
}

// checkRepeats records the failed and skipped repeats of a match in the ruling. It reports
// whether the match still has figures to judge.
func (r *Ruling) checkRepeats(m *Match) bool {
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
		// This fails even if the old program failed too, since the cause may be a different one.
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
			// This is only a warning, or a program that fixes the old one could never pass.
			text := fmt.Sprintf("%s: %s failed in %d of %d repeats, which does not fail the gate",
				m.Name(), oldName, oldFailures, m.Old.Repeats())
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

// checkRequired records each required metric that cannot be judged.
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
			// It will be judged.
		case metric == MedianLatency && !m.Old.Has(metric) && !m.New.Has(metric):
			r.cannotJudge(m, "under a rate only latency shows a slowdown, and there is none; "+
				"print the histogram latency_ns, or choose a --metric")
		case m.Old.Estimate(metric).N == 0:
			r.cannotJudge(m, "the old results have no figure for %s", metric)
		default:
			r.cannotJudge(m, "the new results have no figure for %s", metric)
		}
	}
}

// decide gives each judgement its outcome, and sorts the most severe first.
func (r *Ruling) decide() {
	inRole := map[role]int{}
	for _, j := range r.Judgements {
		inRole[j.role()]++
	}
	for i := range r.Judgements {
		j := &r.Judgements[i]
		j.decide(r.Limit, falseAlarmRate/float64(inRole[j.role()]))
	}
	slices.SortStableFunc(r.Judgements, func(a, b Judgement) int {
		return cmp.Or(cmp.Compare(b.severity(), a.severity()), cmp.Compare(a.role(), b.role()))
	})
}

// InDoubt returns the ids of the trials for which more repeats could change the ruling. There
// are none if the gate fails anyway: something is broken, cannot be judged, or is certainly
// worse.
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
