package stats

import distributions "github.com/aclements/go-moremath/stats"

// A Tail counts the outliers on one side of a comparison. The trimmed mean ignores them, so
// they are counted separately. A noisy machine puts outliers on both sides equally, but a
// program that is slow now and then puts them on one.
type Tail struct {
	Count, Of int     // Count outliers in Of repeats
	Opposite  int     // the outliers on the other side
	Furthest  float64 // the change in the furthest outlier, as a fraction
}

const (
	// farPastLimit is how far beyond the limit a repeat must be to count as an outlier. If a
	// quarter of the repeats were any nearer, they would hardly move the mean past the limit.
	farPastLimit = 0.25

	// severalRepeats is the fewest outliers that matter. Fewer are common on a shared machine.
	severalRepeats = 3
)

// tail counts the repeats that lie far beyond a limit: above it if sign is 1, and below it if
// sign is -1.
func (d Difference) tail(sign, limit float64) Tail {
	shifts := make([]float64, len(d.shifts))
	for i, shift := range d.shifts {
		shifts[i] = sign * shift
	}
	usual := Median(shifts)
	far := d.scale.shiftOf(limit + farPastLimit)

	t := Tail{Of: d.largerN}
	furthest := 0.0
	for _, shift := range shifts {
		switch {
		case shift > max(usual, 0)+far:
			t.Count++
			furthest = max(furthest, shift)
		case shift < usual-far:
			t.Opposite++
		}
	}

	t.Count = min(t.Count, t.Of) // with separate samples, both may contribute outliers
	t.Furthest = d.scale.changeOf(sign * furthest)
	return t
}

// chance returns the probability of so uneven a split, if each outlier were equally likely on
// either side.
func (t Tail) chance() float64 { return chanceOfAtLeast(t.Count, t.Count+t.Opposite, 0.5) }

// OneSided reports whether the outliers are too one-sided to ignore. This side must have
// several more than the other, the excess must be an eighth of the repeats, and the split must
// be as unlikely as three out of three.
func (t Tail) OneSided() bool {
	excess := t.Count - t.Opposite
	const threeOfThree = 1.0/8 + rounding
	return excess >= severalRepeats && 8*excess >= t.Of && t.chance() <= threeOfThree
}

// chanceOfAtLeast returns the probability of k or more successes in n tries, each of
// probability p.
func chanceOfAtLeast(k, n int, p float64) float64 {
	// Counting the failures keeps a tiny chance exact.
	return distributions.BinomialDist{N: n, P: 1 - p}.CDF(float64(n - k))
}
