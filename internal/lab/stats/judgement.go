package stats

import (
	"math"

	"github.com/busyhour/busyhour/internal/measure"
)

// An Outcome is a gate's decision on one change.
type Outcome int

// The outcomes.
const (
	Worse        Outcome = iota // surely worse, and by more than the limit
	Inconclusive                // it may or may not be within the limit
	Passed                      // surely within the limit
)

// A Basis is the kind of evidence that decided an outcome.
type Basis int

// The kinds of evidence.
const (
	UsualRepeats Basis = iota // the change and its interval
	SomeRepeats               // some new repeats are far worse than the usual ones
	NewFailures               // some new repeats count failures, where the old had none or far fewer
)

// A Judgement is a change with the gate's decision on it.
type Judgement struct {
	Change
	Required      bool // the gate passes only if this is shown to be within the limit
	Outcome       Outcome
	Basis         Basis
	AtWorst       float64 // the change, at the bad end of its one-sided 95% interval
	RepeatsNeeded int     // if Inconclusive, about how many repeats would settle it; 0 if no practical number would
	FarWorse      Tail    // the new repeats that lie far beyond the limit

	// Suspect is set for a watched metric that looks worse than the limit. Among so many
	// metrics, one could look that way by chance, so it does not fail the gate.
	Suspect bool
}

const (
	// falsePassRate is the chance that a required metric passes when it is just past the limit.
	falsePassRate = 0.05

	// rounding is a tolerance for floating point, so that a figure exactly at a limit is
	// within it.
	rounding = 1e-12
)

// Fails reports whether the judgement keeps the gate from passing.
func (j Judgement) Fails() bool {
	mustBeSettled := j.Required || j.Basis == NewFailures
	return j.Outcome == Worse || j.Outcome == Inconclusive && mustBeSettled
}

func (j Judgement) role() role {
	switch {
	case j.Required:
		return requiredMetric
	case j.Match.isKey(j.Metric):
		return keyMetric
	}
	return otherMetric
}

// severity ranks judgements for display. A higher one comes first.
func (j Judgement) severity() int {
	switch {
	case j.Outcome == Worse:
		return 3
	case j.Fails():
		return 2
	case j.Suspect:
		return 1
	}
	return 0
}

// decide sets the outcome. Chance is the allowed probability of calling an unchanged metric
// worse. The later steps can only make the outcome more severe.
func (j *Judgement) decide(limit, chance float64) {
	j.judgeByInterval(limit, chance)
	j.judgeByOutliers(limit, chance)
	j.judgeByFailures()
}

// worsening flips the sign of a change if less of the metric is worse. A positive result is
// then always bad. It is its own inverse.
func (j *Judgement) worsening(change float64) float64 { return j.Metric.Worse() * change }

// worseningBounds returns the interval of the change, with signs as for worsening.
func (j *Judgement) worseningBounds(chance float64) (least, most float64) {
	lo, hi := j.bounds(chance)
	lo, hi = j.worsening(lo), j.worsening(hi)
	return min(lo, hi), max(lo, hi)
}

// judgeByInterval decides by the change and its interval.
func (j *Judgement) judgeByInterval(limit, chance float64) {
	_, atWorst := j.worseningBounds(falsePassRate)
	j.AtWorst = j.worsening(atWorst)

	// Between separate runs the machine itself may have changed a little, and no repeat shows
	// that. So without pairs the whole interval must lie beyond the limit, and not only beyond
	// zero.
	threshold := 0.0
	if !j.Paired {
		threshold = limit
	}
	switch {
	case atWorst <= limit+rounding:
		j.Outcome = Passed
	case j.worsening(j.Fraction) <= limit:
		j.Outcome = Inconclusive
		j.RepeatsNeeded = j.repeatsToTellFrom(limit, falsePassRate)
	case j.surelyWorseThan(threshold, chance):
		j.Outcome = Worse
	default:
		j.Outcome = Inconclusive
		j.RepeatsNeeded = j.repeatsToTellFrom(threshold, chance)
		j.Suspect = !j.Required && (j.Verdict == More || j.Verdict == Less)
	}
}

// repeatsToTellFrom estimates how many repeats would show on which side of a given worsening
// the truth lies.
func (j *Judgement) repeatsToTellFrom(worsening, chance float64) int {
	distance := math.Abs(j.shift.centre - j.scale.shiftOf(j.worsening(worsening)))
	return j.repeatsToNarrow(distance, chance)
}

// surelyWorseThan reports whether the change is certainly beyond a threshold. The interval
// must lie beyond it. Also, more repeats must agree than a coarse metric would give by chance.
func (j *Judgement) surelyWorseThan(threshold, chance float64) bool {
	least, _ := j.worseningBounds(chance)
	if least <= threshold {
		return false
	}
	// With many metrics the allowed chance is so small that a few repeats could never meet it.
	// But one step of a counter or a timer at most doubles the value. So it is also enough if
	// every repeat shows more than a doubling.
	smallestShift := min(j.worsening(j.shift.least), j.worsening(j.shift.most))
	alwaysOverDouble := j.scale.logarithmic && j.N >= MinRepeats && smallestShift > math.Ln2+rounding
	return j.shift.chanceIfCoarse <= chance || alwaysOverDouble
}

// judgeByOutliers catches a program that is far worse in a few repeats. The trimmed mean
// ignores those, so the program would otherwise pass.
func (j *Judgement) judgeByOutliers(limit, chance float64) {
	j.FarWorse = j.tail(j.Metric.Worse(), limit)
	if j.Outcome == Worse || !j.FarWorse.OneSided() {
		return
	}
	switch {
	// This needs pairs. Of two separate runs, one may have met a slow period that the other did not.
	case j.Paired && j.FarWorse.chance() <= chance:
		j.Outcome, j.Basis = Worse, SomeRepeats
	case j.Outcome == Passed, j.Metric.CountsFailures():
		j.Outcome, j.Basis = Inconclusive, SomeRepeats
		j.Suspect = !j.Required
	}
}

// judgeByFailures applies to a count of failures, such as errors. It catches a program that
// has failures in some repeats, where the old one had none, or a tenth as many in its worst
// repeat.
func (j *Judgement) judgeByFailures() {
	if !j.Metric.CountsFailures() {
		return
	}
	const farMore = 10 // times the old program's worst
	counts := valuesOf(j.Match.New.readingsOf(j.Metric))
	affected := countFunc(counts, func(count float64) bool { return count > farMore*j.Old.Value && !isInfinite(count) })

	// If both programs failed equally often, so many failing repeats would seldom all be new ones.
	const tooManyForChance = 5
	sure := affected >= tooManyForChance || affected >= MinCompared && affected == len(counts)
	// A stall of the machine makes work late or unsent, but it does not make it wrong.
	firstErrors := affected > 0 && j.Metric == measure.Errors && j.Old.Value == 0

	switch {
	case sure && j.Old.N >= MinCompared:
		j.Outcome = Worse
	case j.Outcome == Worse:
		return
	case affected >= severalRepeats, firstErrors:
		j.Outcome = Inconclusive
	default:
		j.Suspect = j.Suspect || affected > 0 && !j.Required
		return
	}
	j.Basis, j.Suspect = NewFailures, false
	j.FarWorse = Tail{Count: affected, Of: len(counts), Furthest: j.Fraction}
}
