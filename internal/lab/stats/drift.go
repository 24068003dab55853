package stats

import (
	"math"
	"slices"
	"time"
)

// A scaledPair is a pair on the scale that shifts are measured on.
type scaledPair struct {
	difference float64       // the other minus the base
	level      float64       // the mean of the two, which follows the machine's speed
	at         time.Time     // halfway between the two
	gap        time.Duration // from the base to the other; negative if the other came first
}

// scalePairs puts pairs on a scale. It drops a pair in which both repeats failed, since that
// does not show which is better.
func scalePairs(pairs []pair, s scale) []scaledPair {
	var scaled []scaledPair
	for _, p := range pairs {
		base, other := s.apply(p.base.value), s.apply(p.other.value)
		if math.IsNaN(other - base) {
			continue
		}
		gap := p.other.from.Time.Sub(p.base.from.Time)
		scaled = append(scaled, scaledPair{
			difference: other - base,
			level:      base/2 + other/2,
			at:         p.base.from.Time.Add(gap / 2),
			gap:        gap,
		})
	}
	return scaled
}

func differencesOf(pairs []scaledPair) []float64 {
	differences := make([]float64, len(pairs))
	for i, p := range pairs {
		differences[i] = p.difference
	}
	return differences
}

// minPairsForDrift is how many pairs it takes to estimate a drift. Fewer would often show one
// by chance.
const minPairsForDrift = 8

// shiftOfPairs is pairedShift, with a correction for the machine's drift if that is fast.
//
// A pair cancels the machine's speed, but not the change in speed between its two trials. The
// order within a pair rotates, so a steep drift favours each side in turn, and looks like
// noise.
func shiftOfPairs(pairs []scaledPair) shift {
	plain := pairedShift(differencesOf(pairs))
	if len(pairs) < minPairsForDrift {
		return plain
	}

	differences, ok := withoutDrift(pairs)
	if !ok {
		return plain
	}

	// Where there is little drift, the neighbours only add their own noise. So the
	// correction must at least halve the variance, which chance seldom does.
	corrected := pairedShift(differences)
	if corrected.stderr >= plain.stderr/math.Sqrt2 {
		return plain
	}

	// Choosing the narrower of two intervals makes it too narrow on average. This factor,
	// found by simulation, makes up for that.
	const forChoosing = 1.2
	corrected.stderr *= forChoosing
	return corrected
}

// withoutDrift returns the differences, each corrected for the drift between its two trials.
// It estimates the drift from the slope between the previous pair and the next. It returns
// false if a pair lacks a time of its own, or one of its values.
func withoutDrift(pairs []scaledPair) (differences []float64, ok bool) {
	pairs = slices.SortedFunc(slices.Values(pairs), func(a, b scaledPair) int { return a.at.Compare(b.at) })
	for i, p := range pairs {
		before, after := pairs[max(i-1, 0)], pairs[min(i+1, len(pairs)-1)]
		slope := (after.level - before.level) / after.at.Sub(before.at).Seconds()
		if math.IsNaN(slope) || isInfinite(slope) {
			return nil, false
		}
		differences = append(differences, p.difference-slope*p.gap.Seconds())
	}
	return differences, true
}
