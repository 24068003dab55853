package stats

import (
	"math"
	"slices"
	"sync"

	distributions "github.com/aclements/go-moremath/stats"
)

// A shift says how far one thing's values lie above another's. It holds what is needed to put
// an interval around that.
//
// Its centre is a trimmed mean, which leaves out the highest and the lowest quarter. A few
// outliers therefore neither move it nor widen its interval. The interval is Student's: that
// of Tukey and McLaughlin for pairs, and of Yuen for separate samples.
type shift struct {
	centre, stderr float64
	df             int // degrees of freedom
	n              int // pairs, or values on the side that has fewer

	// least and most are the extreme shifts that the values show. chanceBeyond is the chance
	// that the truth lies beyond a given one of them. This second interval assumes no
	// distribution. It settles a difference that is always there but varies greatly in size.
	least, most, chanceBeyond float64

	// chanceIfCoarse is the chance that so many values would agree with the centre if the
	// metric took one of two values at random. A coarse timer, or a garbage collector with two
	// modes, gives such a metric. The values that remain after trimming are then often all
	// equal, and Student's interval is far too narrow.
	chanceIfCoarse float64
}

// pairedShift computes a shift from the difference within each pair. A slow drift of the
// machine's speed cancels out in those.
func pairedShift(differences []float64) shift {
	t := trim(differences)
	n := len(differences)

	// A pair agrees if it shows over half of the mean shift. With a two-valued metric, that
	// needs the low value on one side and the high value on the other.
	const chanceOfAgreeing = 0.25
	agreeing := countFunc(differences, func(d float64) bool { return d/t.mean > 0.5 })

	return shift{
		centre:         t.mean,
		stderr:         math.Sqrt(t.variance),
		df:             t.df,
		n:              n,
		least:          t.least,
		most:           t.most,
		chanceBeyond:   math.Pow(0.5, float64(n)), // the sign test
		chanceIfCoarse: chanceOfAtLeast(agreeing, n, chanceOfAgreeing),
	}
}

// unpairedShift computes a shift from two independent samples.
func unpairedShift(base, other []float64) shift {
	a, b := trim(base), trim(other)
	s := shift{
		centre: b.mean - a.mean,
		stderr: math.Sqrt(a.variance + b.variance),
		df:     welchDegreesOfFreedom(a, b),
		n:      min(len(base), len(other)),
		least:  b.least - a.most,
		most:   b.most - a.least,
	}

	// A value agrees if it is nearer to its own sample's mean than to the other's.
	agreeing := countFunc(base, func(v float64) bool { return (v-a.mean)/s.centre < 0.5 }) +
		countFunc(other, func(v float64) bool { return (v-a.mean)/s.centre > 0.5 })
	s.chanceIfCoarse = chanceOfAtLeast(agreeing, len(base)+len(other), 0.5)

	// This is the Mann-Whitney test. Of all the ways to interleave the two samples, only one
	// puts all of this one above all of that one.
	s.chanceBeyond = 1
	for i := 1; i <= s.n; i++ {
		s.chanceBeyond *= float64(i) / float64(max(len(base), len(other))+i)
	}
	return s
}

// welchDegreesOfFreedom applies the Welch-Satterthwaite equation, and rounds down.
func welchDegreesOfFreedom(a, b trimmed) int {
	least := min(a.df, b.df)
	share := a.variance / (a.variance + b.variance)
	df := 1 / (share*share/float64(a.df) + (1-share)*(1-share)/float64(b.df))
	if df > float64(least) { // false for NaN, which it is if neither sample varies
		const tolerance = 1e-9
		return int(df + tolerance)
	}
	return least
}

// A trimmed summarizes a sample by its trimmed mean.
type trimmed struct {
	mean, variance float64 // the variance is that of the mean
	df             int
	least, most    float64 // of the whole sample
}

// trimmedFromEachEnd returns how many of n values to drop at each end. That is a quarter, as
// long as MinCompared remain.
func trimmedFromEachEnd(n int) int { return max(0, min(n/4, (n-MinCompared)/2)) }

// trim computes the trimmed mean of a sample, and its variance. The variance comes from the
// winsorized sample, in which each trimmed value is replaced by the nearest one that is kept.
func trim(values []float64) trimmed {
	sorted := slices.Sorted(slices.Values(values))
	cut := trimmedFromEachEnd(len(sorted))
	kept := sorted[cut : len(sorted)-cut]
	t := trimmed{mean: distributions.Mean(kept), df: len(kept) - 1, least: sorted[0], most: sorted[len(sorted)-1]}

	winsorized := make([]float64, len(sorted))
	for i, v := range sorted {
		winsorized[i] = min(max(v, kept[0]), kept[len(kept)-1])
	}
	squares := distributions.Variance(winsorized) * float64(len(sorted)-1)
	t.variance = squares / (float64(len(kept)) * float64(len(kept)-1))
	if math.IsNaN(t.variance) || isInfinite(t.variance) {
		// There is only one value, or more repeats failed than were trimmed.
		t.mean, t.variance = Median(sorted), math.Inf(1)
	}
	return t
}

// bounds returns an interval that misses the truth at each end with at most the given chance.
// It is the intersection of two: the range of the values, if there are enough of them, and
// Student's interval.
func (s shift) bounds(chance float64) (lo, hi float64) {
	lo, hi = math.Inf(-1), math.Inf(1)
	if s.n < MinCompared {
		return lo, hi
	}
	// The two intervals share the chance, so that it holds for their intersection.
	const maxShareForRange = 2.0 / 3
	if s.chanceBeyond <= maxShareForRange*chance && !math.IsNaN(s.least+s.most) {
		lo, hi = s.least, s.most
		chance -= s.chanceBeyond
	}
	if !isInfinite(s.stderr) {
		width := studentQuantile(s.df, chance) * s.stderr
		lo, hi = max(lo, s.centre-width), min(hi, s.centre+width)
	}
	return lo, hi
}

// maxUsefulRepeats is the most repeats that are ever suggested.
const maxUsefulRepeats = 1000

// repeatsToNarrow estimates how many repeats would bring a bound within a distance of the
// centre, with a probability of 80%. It returns 0 if that is more than maxUsefulRepeats.
func (s shift) repeatsToNarrow(distance, chance float64) int {
	if s.n < MinCompared {
		return MinRepeats
	}
	const z80 = 0.84 // the 80th percentile of the normal distribution
	for n := s.n + max(2, s.n/4); n <= maxUsefulRepeats; n += max(1, n/10) {
		df := n - 2*trimmedFromEachEnd(n) - 1
		stderr := s.stderr * math.Sqrt(float64(s.n)/float64(n))
		if (studentQuantile(df, chance)+z80)*stderr <= distance {
			return n
		}
	}
	return 0
}

// quantiles caches the results of studentQuantile, which are slow to find by bisection.
var quantiles sync.Map

// studentQuantile returns the value that Student's t exceeds with the given chance.
func studentQuantile(df int, chance float64) float64 {
	key := [2]float64{float64(df), chance}
	if known, ok := quantiles.Load(key); ok {
		return known.(float64)
	}
	q := distributions.InvCDF(distributions.TDist{V: float64(df)})(1 - chance)
	quantiles.Store(key, q)
	return q
}
