package stats

import (
	"math"
	"slices"
)

const (
	// MinCompared is how many repeats of each of two things it takes to give a verdict.
	MinCompared = 4

	// Margin is the widest interval, to either side, that still counts as "the same".
	Margin = 0.10

	// A smaller change is not called a difference, however sure it is.
	negligible = 0.01

	// The chance that an interval misses the truth at one given end.
	eachEnd = (1 - confidence) / 2
)

// A Verdict is what the repeats of two things say about them.
type Verdict int

// The verdicts. More and Less are the two ways to be different.
const (
	Unknown Verdict = iota // one of the two has no figure
	Noisy                  // too noisy to tell, or too few repeats
	Same                   // within Margin
	More
	Less
)

// A Difference is how one thing stands to a base, in one metric.
type Difference struct {
	Verdict Verdict

	// The change as a fraction of the base, and its 95% interval. They are
	// infinite for a change from zero, and the interval for too few repeats.
	Fraction, Lo, Hi float64

	Paired  bool // the two took turns, and were compared pair by pair
	N       int  // pairs, or repeats of the one that has fewer
	Repeats int  // if Noisy, about how many would settle it; 0 if no practical number would

	Unpaired int  // if Paired, the repeats that had no partner
	Tail     Tail // if it is Lopsided, what makes the verdict Noisy and not Same

	each        []float64 // the shift that each pair, or each repeat without a partner, shows
	mostRepeats int       // of the one that has more

	shift   shift
	scale   scale
	extreme bool // Fraction is between the two extremes, and not the centre of shift
}

// Within returns the margin that the interval lies within.
func (d Difference) Within() float64 { return max(math.Abs(d.Lo), math.Abs(d.Hi)) }

// Against compares a metric with that of a base: pair by pair if the two took
// turns, and else as separate samples.
func (c *Cell) Against(base *Cell, m Metric) Difference {
	return c.AgainstAmong(base, m, 0)
}

// AgainstAmong is Against for one of several comparisons, of which any would be
// acted on. Its interval is wider, so that the chance of finding Less in any of
// them, or More in any, is 5% where there is no difference.
func (c *Cell) AgainstAmong(base *Cell, m Metric, comparisons int) Difference {
	d, ok := measureDifference(m, base.readingsOf(m), c.readingsOf(m))
	if !ok {
		return Difference{}
	}
	chance := min(eachEnd, (1-confidence)/float64(max(comparisons, 1)))
	d.Lo, d.Hi = d.bounds(chance)
	d.Tail = d.tail(1, Margin)
	if !d.Tail.Lopsided() {
		d.Tail = d.tail(-1, Margin)
	}
	switch {
	case d.Lo > 0 && d.Fraction >= negligible:
		d.Verdict = More
	case d.Hi < 0 && d.Fraction <= -negligible:
		d.Verdict = Less
	case d.Within() <= Margin && d.Tail.Lopsided():
		d.Verdict = Noisy
	case d.Within() <= Margin:
		d.Verdict = Same
	default:
		// It is settled once the interval leaves out zero, or fits in the margin.
		size := math.Abs(d.shift.centre)
		d.Verdict = Noisy
		d.Repeats = d.repeatsToNarrow(max(size, d.scale.shiftOf(Margin)-size), chance)
	}
	return d
}

// measureDifference fills in all but the interval and the verdict.
func measureDifference(m Metric, base, other []reading) (d Difference, ok bool) {
	if len(base) == 0 || len(other) == 0 {
		return d, false
	}
	baseValues, otherValues := valuesOf(base), valuesOf(other)
	d.scale = scaleOf(baseValues, otherValues)

	pairing := pairUp(base, other)
	pairs := scalePairs(pairing.pairs, d.scale)
	baseScaled, otherScaled := d.scale.applyAll(baseValues), d.scale.applyAll(otherValues)
	d.Paired = len(pairs) > 0
	if d.Paired {
		d.shift = shiftOfPairs(pairs)
		d.Unpaired = len(pairing.loneBase) + len(pairing.loneOther)
	} else {
		d.shift = unpairedShift(baseScaled, otherScaled)
	}

	// A repeat without a partner may still be far out, so it is set against the usual one.
	usualBase, usualOther := Median(baseScaled), Median(otherScaled)
	d.each, d.mostRepeats = differencesOf(pairs), max(len(base), len(other))
	for _, r := range pairing.loneBase {
		d.each = append(d.each, usualOther-d.scale.apply(r.value))
	}
	for _, r := range pairing.loneOther {
		d.each = append(d.each, d.scale.apply(r.value)-usualBase)
	}
	d.N, d.Fraction = d.shift.n, d.scale.changeOf(d.shift.centre)

	if m.Extreme() != 0 {
		from, to := summarize(m, baseValues), summarize(m, otherValues)
		d.extreme, d.Fraction = true, scale{unit: math.Abs(from)}.changeOf(to-from)
	}
	return d, !math.IsNaN(d.Fraction)
}

// bounds returns an interval for Fraction that misses at each end with the given chance.
func (d Difference) bounds(chance float64) (lo, hi float64) {
	lo, hi = d.shift.bounds(chance)
	lo, hi = d.scale.changeOf(lo), d.scale.changeOf(hi)
	// For a worst case this means that a verdict needs the worst repeats and the
	// usual ones to agree.
	return min(lo, d.Fraction), max(hi, d.Fraction)
}

func (d Difference) repeatsToNarrow(distance, chance float64) int {
	lo, hi := d.shift.bounds(chance)
	if d.extreme && max(hi-d.shift.centre, d.shift.centre-lo) <= distance {
		return 0 // the doubt comes from one repeat, which more would not take away
	}
	return d.shift.repeatsToNarrow(distance, chance)
}

// A scale is what shifts are measured on. Logarithms serve where they can, since
// a slow spell multiplies times and does not add to them.
type scale struct {
	logarithmic bool
	unit        float64 // otherwise, the size of the base
	nonNegative bool    // no value is below zero, so no fall can be of more than 100%
}

func scaleOf(base, other []float64) scale {
	hasNoLogarithm := func(v float64) bool { return v <= 0 && !isInfinite(v) }
	if slices.ContainsFunc(base, hasNoLogarithm) || slices.ContainsFunc(other, hasNoLogarithm) {
		return scale{unit: math.Abs(Median(base)), nonNegative: min(slices.Min(base), slices.Min(other)) >= 0}
	}
	return scale{logarithmic: true}
}

func (s scale) apply(v float64) float64 {
	if s.logarithmic && !isInfinite(v) {
		return math.Log(v)
	}
	return v
}

func (s scale) applyAll(values []float64) []float64 {
	scaled := make([]float64, len(values))
	for i, v := range values {
		scaled[i] = s.apply(v)
	}
	return scaled
}

// changeOf turns a shift into a fraction of the base.
func (s scale) changeOf(shift float64) float64 {
	switch {
	case shift == 0 || isInfinite(shift):
		return shift
	case s.logarithmic:
		return math.Expm1(shift)
	case s.nonNegative && s.unit > 0:
		return max(shift/s.unit, -1)
	}
	return shift / s.unit
}

// shiftOf is the inverse of changeOf.
func (s scale) shiftOf(change float64) float64 {
	if s.logarithmic {
		return math.Log1p(max(change, -1))
	}
	return change * s.unit
}
