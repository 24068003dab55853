package stats

import (
	"math"
	"slices"
)

// A scale turns values into the numbers that are subtracted to give a shift. It takes
// logarithms if all values are positive, because a slow period multiplies times and does not
// add to them. Otherwise it leaves the values as they are.
type scale struct {
	logarithmic bool
	unit        float64 // if not logarithmic, the size of the base, which shifts are divided by
	nonNegative bool    // no value is below zero, so no fall can be of more than 100%
}

// scaleOf chooses the scale for comparing two samples.
func scaleOf(base, other []float64) scale {
	hasNoLogarithm := func(v float64) bool { return v <= 0 && !isInfinite(v) }
	if slices.ContainsFunc(base, hasNoLogarithm) || slices.ContainsFunc(other, hasNoLogarithm) {
		return scale{unit: math.Abs(Median(base)), nonNegative: min(slices.Min(base), slices.Min(other)) >= 0}
	}
	return scale{logarithmic: true}
}

// apply scales a value. An infinity, which stands for a failed repeat, stays as it is.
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
