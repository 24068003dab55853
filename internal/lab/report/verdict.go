package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/busyhour/busyhour/internal/lab/stats"
)

// This file has the words for the three verdicts, so that they are the same everywhere.

// differs reports whether the verdict is that two things are different.
func differs(d stats.Difference) bool { return d.Verdict == stats.More || d.Verdict == stats.Less }

// hasRatio reports whether a difference can be given as so many times the base.
func hasRatio(d stats.Difference) bool { return d.Fraction > -1 && !math.IsInf(d.Fraction, 0) }

// percentUp formats a margin as a whole percentage. It rounds up, so that "within" that
// percentage stays true.
func percentUp(fraction float64) string {
	return fmt.Sprintf("%.0f%%", max(1, math.Ceil(100*fraction-1e-9)))
}

// tooNoisy words a difference that is not settled, with what would settle it.
func tooNoisy(d stats.Difference) string {
	if d.N < stats.MinCompared {
		return fmt.Sprintf("too noisy to tell with %s (try %d)", count(d.N, "repeat"), stats.MinRepeats)
	}
	if d.Tail.OneSided() {
		return "too noisy to tell (" + farRepeats(d.Tail) + ")"
	}
	return "too noisy to tell (" + repeatsAdvice(d.Repeats) + ")"
}

// farRepeats gives the form "3 of 12 far higher".
func farRepeats(t stats.Tail) string {
	side := "higher"
	if t.Furthest < 0 {
		side = "lower"
	}
	return fmt.Sprintf("%d of %d far %s", t.Count, t.Of, side)
}

// repeatsAdvice says how many repeats would settle all of some comparisons. Each argument is
// the number for one of them, where 0 means that no practical number would.
func repeatsAdvice(needed ...int) string {
	if slices.Contains(needed, 0) {
		return "more repeats may not settle it"
	}
	return fmt.Sprintf("about %d repeats would settle it", slices.Max(needed))
}

// briefVerdict words, for a cell of a table, a verdict other than a difference.
func briefVerdict(d stats.Difference) string {
	switch {
	case d.Verdict == stats.Same && d.Within() == 0:
		return "equal"
	case d.Verdict == stats.Same:
		return "same within " + percentUp(d.Within())
	case d.N < stats.MinCompared:
		return "too few repeats"
	case d.Tail.OneSided():
		return "uneven (" + farRepeats(d.Tail) + ")"
	case d.Repeats == 0:
		return "too noisy"
	}
	return fmt.Sprintf("too noisy (needs %d)", d.Repeats)
}

// ratioCell shows a difference in a table: as a ratio with its interval, or else as a verdict.
func ratioCell(d stats.Difference) cell {
	switch {
	case d.Verdict == stats.Unknown:
		return cell{}
	case !differs(d):
		return cell{Value: briefVerdict(d), Faint: true}
	case hasRatio(d):
		ratio := stats.Estimate{Value: 1 + d.Fraction, Lo: max(1+d.Lo, 0), Hi: 1 + d.Hi, N: d.N}
		c := cell{Value: threeDigits(ratio.Value) + "×"}
		// Show both ends. Written as ±200%, the interval would seem to include 1.
		if ratio.Bounded() && threeDigits(ratio.Lo) != threeDigits(ratio.Hi) {
			c.Interval = interval("", ratio)
			c.Spread = "(" + c.Interval + ")"
		}
		return c
	case d.Verdict == stats.More:
		return cell{Value: "more"}
	}
	return cell{Value: "less"}
}
