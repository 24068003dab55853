package stats

import (
	"math"
)

const (
	// MinCompared is how many repeats of each of two things it takes to give a verdict.
	MinCompared = 4

	// Margin is the widest interval, to either side, that still counts as "the same".
	Margin = 0.10

	// negligible is the smallest change that is called a difference, however certain it is.
	negligible = 0.01

	// eachEnd is the chance that the truth lies beyond one given end of an interval.
	eachEnd = (1 - confidence) / 2
)

// A Verdict is the outcome of comparing two things.
type Verdict int

// The verdicts. More and Less are the two ways to be different.
const (
	Unknown Verdict = iota // one of the two has no figure
	Noisy                  // too noisy to tell, or too few repeats
	Same                   // within Margin
	More
	Less
)

// A Difference says how one thing compares with a base, in one metric.
type Difference struct {
	Verdict Verdict

	// Fraction is the change as a fraction of the base, and Lo and Hi are its 95% interval.
	// All are infinite for a change from zero. The interval is infinite for too few repeats.
	Fraction, Lo, Hi float64

	Paired  bool // the two took turns, and were compared pair by pair
	N       int  // the number of pairs, or else of repeats on the side that has fewer
	Repeats int  // if Noisy, about how many would settle it; 0 if no practical number would

	Unpaired int  // if Paired, the repeats that had no partner
	Tail     Tail // the outliers; if they are OneSided, a verdict of Same becomes Noisy

	shifts  []float64 // the shift that each pair, or each repeat without a partner, shows
	largerN int       // the number of repeats on the side that has more

	shift   shift
	scale   scale
	extreme bool // the metric is a worst case, so Fraction compares the two extremes
}

// Within returns the margin that the interval lies within.
func (d Difference) Within() float64 { return max(math.Abs(d.Lo), math.Abs(d.Hi)) }

// Against compares a metric with that of a base: pair by pair if the two took
// turns, and else as separate samples.
func (c *Cell) Against(base *Cell, m Metric) Difference {
	return c.AgainstAmong(base, m, 0)
}

// AgainstAmong is Against for one of several comparisons, any of which would be acted on. The
// interval is wider (a Bonferroni correction). If nothing differs, the chance that any of them
// gives Less is then at most 5%, and the same for More.
func (c *Cell) AgainstAmong(base *Cell, m Metric, comparisons int) Difference {
	d, ok := measureDifference(m, base.readingsOf(m), c.readingsOf(m))
	if !ok {
		return Difference{}
	}

	chance := min(eachEnd, (1-confidence)/float64(max(comparisons, 1)))
	d.Lo, d.Hi = d.bounds(chance)
	d.Tail = d.tail(1, Margin)
	if !d.Tail.OneSided() {
		d.Tail = d.tail(-1, Margin)
	}
	switch {
	case d.Lo > 0 && d.Fraction >= negligible:
		d.Verdict = More
	case d.Hi < 0 && d.Fraction <= -negligible:
		d.Verdict = Less
	case d.Within() <= Margin && d.Tail.OneSided():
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

// measureDifference fills in everything but the interval and the verdict.
func measureDifference(m Metric, base, other []reading) (d Difference, ok bool) {
	if len(base) == 0 || len(other) == 0 {
		return d, false
	}
	baseValues, otherValues := valuesOf(base), valuesOf(other)
	d.scale = scaleOf(baseValues, otherValues)
	baseScaled, otherScaled := d.scale.applyAll(baseValues), d.scale.applyAll(otherValues)

	pairing := pairUp(base, other)
	pairs := scalePairs(pairing.pairs, d.scale)
	d.Paired = len(pairs) > 0
	if d.Paired {
		d.shift = shiftOfPairs(pairs)
		d.Unpaired = len(pairing.unpairedBase) + len(pairing.unpairedOther)
	} else {
		d.shift = unpairedShift(baseScaled, otherScaled)
	}
	d.N = d.shift.n
	d.largerN = max(len(base), len(other))
	d.Fraction = d.scale.changeOf(d.shift.centre)

	// A repeat without a partner may still be an outlier, so compare it with the other side's median.
	baseMedian, otherMedian := Median(baseScaled), Median(otherScaled)
	d.shifts = differencesOf(pairs)
	for _, r := range pairing.unpairedBase {
		d.shifts = append(d.shifts, otherMedian-d.scale.apply(r.value))
	}

	for _, r := range pairing.unpairedOther {
		d.shifts = append(d.shifts, d.scale.apply(r.value)-baseMedian)
	}

	if m.Extreme() != 0 {
		from, to := summarize(m, baseValues), summarize(m, otherValues)
		d.extreme = true
		d.Fraction = scale{unit: math.Abs(from)}.changeOf(to - from)
	}
	return d, !math.IsNaN(d.Fraction)
}

// bounds returns an interval for Fraction that misses at each end with the given chance.
func (d Difference) bounds(chance float64) (lo, hi float64) {
	lo, hi = d.shift.bounds(chance)
	lo, hi = d.scale.changeOf(lo), d.scale.changeOf(hi)

	// For a worst case, Fraction may lie outside that interval. Widening the interval means
	// that a verdict needs both the worst repeats and the typical ones to agree.
	return min(lo, d.Fraction), max(hi, d.Fraction)
}

// repeatsToNarrow estimates how many repeats would bring the interval within distance of its
// centre. It returns 0 if no practical number would.
func (d Difference) repeatsToNarrow(distance, chance float64) int {
	lo, hi := d.shift.bounds(chance)
	if d.extreme && max(hi-d.shift.centre, d.shift.centre-lo) <= distance {
		return 0 // the doubt comes from one repeat, which more would not take away
	}
	return d.shift.repeatsToNarrow(distance, chance)
}
