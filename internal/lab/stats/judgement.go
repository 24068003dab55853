package stats

import (
	"math"

	"github.com/busyhour/busyhour/internal/measure"
)

// An Outcome is what a gate makes of one change.
type Outcome int

// The outcomes.
const (
	Worse     Outcome = iota // surely worse, and by more than the limit
	Unsettled                // it may or may not be within the limit
	Passed                   // surely within the limit
)

// A Ground is what an outcome rests on.
type Ground int

// The grounds.
const (
	UsualRepeats Ground = iota // the change and its interval
	SomeRepeats                // some new repeats are far worse than the usual ones
	NewFailures                // some new repeats count failures, where the old had none or far fewer
)

// A Judgement is a change, with what a gate makes of it.
type Judgement struct {
	Change
	Required bool
	Outcome  Outcome
	Ground   Ground
	AtWorst  float64 // the change, at the bad end of its one-sided 95% interval
	Needs    int     // if Unsettled, about how many repeats would settle it; 0 if no practical number would
	FarWorse Tail    // the new repeats that lie far beyond the limit

	// A watched metric looks worse than the limit, but no more surely than one of
	// so many would by chance.
	Suspect bool
}

const (
	// falsePass is the chance that a required metric passes when it is just past the limit.
	falsePass = 0.05

	// rounding keeps a figure that is just at a limit within it.
	rounding = 1e-12
)

// Fails reports whether it keeps the gate from passing.
func (j Judgement) Fails() bool {
	mustBeSettled := j.Required || j.Ground == NewFailures
	return j.Outcome == Worse || j.Outcome == Unsettled && mustBeSettled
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

func (j Judgement) gravity() int {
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

// decide finds the outcome, with the given chance of calling an unchanged metric worse.
// Each step after the first can only make it graver.
func (j *Judgement) decide(limit, chance float64) {
	j.weighUsualRepeats(limit, chance)
	j.weighFarRepeats(limit, chance)
	j.weighFailures()
}

// worsening turns a change into one of which more is worse, and back.
func (j *Judgement) worsening(change float64) float64 { return j.Metric.Worse() * change }

// worseningBounds is bounds, where more is worse.
func (j *Judgement) worseningBounds(chance float64) (least, most float64) {
	lo, hi := j.bounds(chance)
	lo, hi = j.worsening(lo), j.worsening(hi)
	return min(lo, hi), max(lo, hi)
}

// weighUsualRepeats decides by the change and its interval.
func (j *Judgement) weighUsualRepeats(limit, chance float64) {
	_, atWorst := j.worseningBounds(falsePass)
	j.AtWorst = j.worsening(atWorst)

	// Between separate runs the machine itself may have changed a little, which no
	// repeat shows. So there it is not enough to be surely worse than nothing.
	threshold := 0.0
	if !j.Paired {
		threshold = limit
	}
	switch {
	case atWorst <= limit+rounding:
		j.Outcome = Passed
	case j.worsening(j.Fraction) <= limit:
		j.Outcome = Unsettled
		j.Needs = j.repeatsToTellFrom(limit, falsePass)
	case j.surelyWorseThan(threshold, chance):
		j.Outcome = Worse
	default:
		j.Outcome = Unsettled
		j.Needs = j.repeatsToTellFrom(threshold, chance)
		j.Suspect = !j.Required && (j.Verdict == More || j.Verdict == Less)
	}
}

func (j *Judgement) repeatsToTellFrom(worsening, chance float64) int {
	distance := math.Abs(j.shift.centre - j.scale.shiftOf(j.worsening(worsening)))
	return j.repeatsToNarrow(distance, chance)
}

// surelyWorseThan asks both the interval and the count of the repeats that agree.
func (j *Judgement) surelyWorseThan(threshold, chance float64) bool {
	least, _ := j.worseningBounds(chance)
	if least <= threshold {
		return false
	}
	// A few repeats could never convince a gate that has many metrics. But one step of
	// a count or a timer at most doubles it, so more than that in every repeat is enough.
	smallestShift := min(j.worsening(j.shift.least), j.worsening(j.shift.most))
	alwaysOverDouble := j.scale.logarithmic && j.N >= MinRepeats && smallestShift > math.Ln2+rounding
	return j.shift.chanceIfCoarse <= chance || alwaysOverDouble
}

// weighFarRepeats keeps a program that is far worse now and then from passing on
// its usual repeats.
func (j *Judgement) weighFarRepeats(limit, chance float64) {
	j.FarWorse = j.tail(j.Metric.Worse(), limit)
	if j.Outcome == Worse || !j.FarWorse.Lopsided() {
		return
	}
	switch {
	// Of separate runs, one may have met a slow spell that the other did not.
	case j.Paired && j.FarWorse.chance() <= chance:
		j.Outcome, j.Ground = Worse, SomeRepeats
	case j.Outcome == Passed, j.Metric.CountsFailures():
		j.Outcome, j.Ground = Unsettled, SomeRepeats
		j.Suspect = !j.Required
	}
}

// weighFailures keeps a program from passing that counts failures in some repeats,
// where the old one had none or a tenth as many at its worst.
func (j *Judgement) weighFailures() {
	if !j.Metric.CountsFailures() {
		return
	}
	counts := valuesOf(j.Match.New.readingsOf(j.Metric))
	affected := countFunc(counts, func(count float64) bool { return count > 10*j.Old.Value && !isInfinite(count) })

	// Whatever the odds of failures in a repeat, chance seldom puts so many on one side.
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
		j.Outcome = Unsettled
	default:
		j.Suspect = j.Suspect || affected > 0 && !j.Required
		return
	}
	j.Ground, j.Suspect = NewFailures, false
	j.FarWorse = Tail{Count: affected, Of: len(counts), Furthest: j.Fraction}
}
