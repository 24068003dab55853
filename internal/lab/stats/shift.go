package stats

import (
	"math"
	"slices"
	"sync"

	distributions "github.com/aclements/go-moremath/stats"
)

// A shift is how far one thing's values lie above another's, with what it takes
// to put an interval around that.
//
// Its centre is a trimmed mean: the highest and the lowest quarter count as being
// high and low, but not by how much, so a few outliers neither move it nor widen
// its interval. The interval is Student's, by Tukey and McLaughlin for pairs and
// by Yuen for separate samples.
type shift struct {
	centre, stderr float64
	df             int // degrees of freedom
	n              int // pairs, or values on the side that has fewer

	// The least and the greatest shift that the values show, and the chance that
	// the truth lies beyond one given end. That chance needs no bell curve, so it
	// settles a difference that is always there but varies much in size.
	least, most, chanceBeyond float64

	// The chance that so many values would agree with the centre if the metric took
	// one of two values by the toss of a coin. A coarse timer or a collector with two
	// modes gives such a metric. The values that trimming keeps are then often all
	// alike, and Student's interval is far too narrow.
	chanceIfCoarse float64
}

// pairedShift works from the difference within each pair, in which a drift of
// the machine's speed cancels out.
func pairedShift(differences []float64) shift {
	t := trim(differences)
	agreeing := countFunc(differences, func(d float64) bool { return d/t.mean > 0.5 })
	return shift{
		centre: t.mean, stderr: math.Sqrt(t.variance), df: t.df, n: len(differences),
		least: t.least, most: t.most,
		chanceBeyond: math.Pow(0.5, float64(len(differences))), // the sign test
		// A pair agrees if the one has the low value and the other the high.
		chanceIfCoarse: chanceOfAtLeast(agreeing, len(differences), 0.25),
	}
}

// unpairedShift works from two samples that have nothing to do with each other.
func unpairedShift(base, other []float64) shift {
	a, b := trim(base), trim(other)
	s := shift{
		centre: b.mean - a.mean, stderr: math.Sqrt(a.variance + b.variance), df: min(a.df, b.df), n: min(len(base), len(other)),
		least: b.least - a.most, most: b.most - a.least,
		chanceBeyond: 1,
	}
	// A value agrees if it is nearer to its own sample's mean than to the other's.
	agreeing := countFunc(base, func(v float64) bool { return (v-a.mean)/s.centre < 0.5 }) +
		countFunc(other, func(v float64) bool { return (v-a.mean)/s.centre > 0.5 })
	s.chanceIfCoarse = chanceOfAtLeast(agreeing, len(base)+len(other), 0.5)

	// The Mann-Whitney test: just one ordering of the values keeps the samples apart.
	for i := 1; i <= s.n; i++ {
		s.chanceBeyond *= float64(i) / float64(max(len(base), len(other))+i)
	}
	// Welch's degrees of freedom. They are not a number if neither sample varies.
	share := a.variance / (a.variance + b.variance)
	if df := 1 / (share*share/float64(a.df) + (1-share)*(1-share)/float64(b.df)); df > float64(s.df) {
		s.df = int(df + 1e-9)
	}
	return s
}

type trimmed struct {
	mean, variance float64 // the variance is that of the mean
	df             int
	least, most    float64
}

// trimmedFromEachEnd is a quarter of n values, as long as four remain.
func trimmedFromEachEnd(n int) int { return max(0, min(n/4, (n-MinCompared)/2)) }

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
		// One value, or more failed repeats than were trimmed.
		t.mean, t.variance = Median(sorted), math.Inf(1)
	}
	return t
}

// bounds returns an interval that misses the truth at each end with at most the given chance.
func (s shift) bounds(chance float64) (lo, hi float64) {
	lo, hi = math.Inf(-1), math.Inf(1)
	if s.n < MinCompared {
		return lo, hi
	}
	// The two intervals share the chance, so that it holds for their intersection.
	const mostForRange = 2.0 / 3
	if s.chanceBeyond <= mostForRange*chance && !math.IsNaN(s.least+s.most) {
		lo, hi = s.least, s.most
		chance -= s.chanceBeyond
	}
	if !isInfinite(s.stderr) {
		width := studentQuantile(s.df, chance) * s.stderr
		lo, hi = max(lo, s.centre-width), min(hi, s.centre+width)
	}
	return lo, hi
}

// mostRepeats is where a guess at the repeats needed stops being of use.
const mostRepeats = 1000

// repeatsToNarrow guesses how many repeats would bring a bound within a distance
// of the centre, four times in five. It returns 0 if that is over mostRepeats.
func (s shift) repeatsToNarrow(distance, chance float64) int {
	if s.n < MinCompared {
		return MinRepeats
	}
	const fourInFive = 0.84 // standard deviations
	for n := s.n + max(2, s.n/4); n <= mostRepeats; n += max(1, n/10) {
		df := n - 2*trimmedFromEachEnd(n) - 1
		stderr := s.stderr * math.Sqrt(float64(s.n)/float64(n))
		if (studentQuantile(df, chance)+fourInFive)*stderr <= distance {
			return n
		}
	}
	return 0
}

// quantiles keeps the results of studentQuantile, which finds them by bisection.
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
