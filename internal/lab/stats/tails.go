package stats

import distributions "github.com/aclements/go-moremath/stats"

// A Tail is the repeats that lie far out to one side of a comparison. The trimmed
// mean does not see them, so they are counted: a noisy machine puts outliers on
// both sides alike, and a program that is slow now and then puts them on one.
type Tail struct {
	Count, Of int     // so many repeats of so many
	Opposite  int     // as far out to the other side
	Furthest  float64 // the change in the furthest of them, as a fraction
}

const (
	// A repeat is far out if it is this much past the limit. A quarter of the
	// repeats that are any nearer would hardly take the mean past it.
	farPastLimit = 0.25

	// Fewer outliers than this on one side are common on a shared machine.
	severalRepeats = 3
)

// tail finds the repeats that lie far beyond a limit: above it for a sign of 1, and
// below for -1.
func (d Difference) tail(sign, limit float64) Tail {
	shifts := make([]float64, len(d.each))
	for i, shift := range d.each {
		shifts[i] = sign * shift
	}
	usual, far := Median(shifts), d.scale.shiftOf(limit+farPastLimit)

	t := Tail{Of: d.mostRepeats}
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
	t.Count = min(t.Count, t.Of) // of separate samples, both sides may give some
	t.Furthest = d.scale.changeOf(sign * furthest)
	return t
}

// chance is that of so uneven a split, if each outlier is as likely on either side.
func (t Tail) chance() float64 { return chanceOfAtLeast(t.Count, t.Count+t.Opposite, 0.5) }

// Lopsided reports whether there are too many on the one side to pass over: several
// more than on the other, and an eighth of the repeats.
func (t Tail) Lopsided() bool {
	excess := t.Count - t.Opposite
	const threeOfThree = 1.0/8 + rounding
	return excess >= severalRepeats && 8*excess >= t.Of && t.chance() <= threeOfThree
}

// chanceOfAtLeast is that of k or more successes in n tries, each of chance p.
func chanceOfAtLeast(k, n int, p float64) float64 {
	// Counting the failures keeps a tiny chance exact.
	return distributions.BinomialDist{N: n, P: 1 - p}.CDF(float64(n - k))
}
