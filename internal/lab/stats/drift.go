package stats

import (
	"math"
	"slices"
	"time"
)

// A scaledPair is a pair on the scale that shifts are measured on.
type scaledPair struct {
	difference float64
	level      float64       // the mean of the two, which follows the machine's speed
	at         time.Time     // halfway between the two
	gap        time.Duration // from the base to the other; negative if the other came first
}

// scalePairs leaves out a pair in which both failed, as it says nothing of which is better.
func scalePairs(pairs []pair, s scale) []scaledPair {
	var scaled []scaledPair
	for _, p := range pairs {
		base, other := s.apply(p.base.value), s.apply(p.other.value)
		if math.IsNaN(other - base) {
			continue
		}
		gap := p.other.from.Time.Sub(p.base.from.Time)
		scaled = append(scaled, scaledPair{difference: other - base, level: base/2 + other/2, at: p.base.from.Time.Add(gap / 2), gap: gap})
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

// Too few pairs would fit some drift by chance.
const leastPairsForDrift = 8

// shiftOfPairs is pairedShift, with the machine's drift taken out if it is fast.
//
// A pair cancels the machine's speed, but not how that changed between its two
// trials. As the order rotates, a steep drift falls now on one side and now on the
// other, and looks like noise.
func shiftOfPairs(pairs []scaledPair) shift {
	plain := pairedShift(differencesOf(pairs))
	if len(pairs) < leastPairsForDrift {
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
	// The narrower of two intervals is too narrow. By simulation, this makes up for that.
	const forChoosing = 1.2
	corrected.stderr *= forChoosing
	return corrected
}

// withoutDrift takes from each difference what the machine did between its two
// trials, going by the slope from the pair before to the pair after. That needs
// every pair to have a time of its own, and both its values.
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
