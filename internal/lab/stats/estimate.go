package stats

import (
	"math"
	"slices"

	"golang.org/x/perf/benchmath"
)

const confidence = 0.95

// MinRepeats is how many values give a median an interval.
const MinRepeats = 6

// An Estimate is a median with its 95% interval, which assumes nothing about
// the distribution. With too few values the interval is infinite.
type Estimate struct {
	Median, Lo, Hi float64
	N              int // 0 if nothing was measured
}

func sample(values []float64) *benchmath.Sample {
	return benchmath.NewSample(slices.Clone(values), &benchmath.DefaultThresholds)
}

func estimate(values []float64) Estimate {
	if len(values) == 0 {
		return Estimate{}
	}
	s := benchmath.AssumeNothing.Summary(sample(values), confidence)
	return Estimate{s.Center, s.Lo, s.Hi, len(values)}
}

// Bounded reports whether there is an interval.
func (e Estimate) Bounded() bool {
	return e.N > 0 && !math.IsInf(e.Lo, 0) && !math.IsInf(e.Hi, 0)
}

// A Verdict is what two estimates say about each other.
type Verdict int

// The verdicts.
const (
	Unknown Verdict = iota // one of the two is missing
	TooFew                 // one of the two has no interval
	Same                   // the intervals overlap: no difference found
	More
	Less
)

// A Ratio is one estimate over another. Its interval runs between the extremes
// that their intervals allow, so it leaves out 1 just when they separate.
type Ratio struct {
	Estimate
	Verdict Verdict
}

// Over returns the ratio of e to base. Where base may be zero or less there is
// a verdict but no number, and N is 0.
func (e Estimate) Over(base Estimate) Ratio {
	var r Ratio
	switch {
	case e.N == 0 || base.N == 0:
		return r
	case !e.Bounded() || !base.Bounded():
		r.Verdict = TooFew
	case e.Lo > base.Hi:
		r.Verdict = More
	case e.Hi < base.Lo:
		r.Verdict = Less
	default:
		r.Verdict = Same
	}
	if base.Median > 0 && e.Median > 0 {
		r.Estimate = Estimate{e.Median / base.Median, math.Inf(-1), math.Inf(1), min(e.N, base.N)}
		if r.Verdict != TooFew && base.Lo > 0 {
			r.Lo, r.Hi = e.Lo/base.Hi, e.Hi/base.Lo
		}
	}
	return r
}
