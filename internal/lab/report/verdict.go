package report

import (
	"fmt"
	"math"

	"github.com/busyhour/busyhour/internal/lab/stats"
)

// The words for the three verdicts, wherever they appear.

func differs(d stats.Difference) bool { return d.Verdict == stats.More || d.Verdict == stats.Less }

// hasRatio reports whether a difference can be given as so many times the base.
func hasRatio(d stats.Difference) bool { return d.Fraction > -1 && !math.IsInf(d.Fraction, 0) }

// margin words a fraction as a percentage, rounded up so that it stays true.
func margin(fraction float64) string {
	return fmt.Sprintf("%.0f%%", max(1, math.Ceil(100*fraction-1e-9)))
}

// tooNoisy words a difference that is not settled, with what would settle it.
func tooNoisy(d stats.Difference) string {
	if d.N < stats.MinCompared {
		return fmt.Sprintf("too noisy to tell with %s (try %d)", count(d.N, "repeat"), stats.MinRepeats)
	}
	if d.Tail.Lopsided() {
		return "too noisy to tell (" + farRepeats(d.Tail) + ")"
	}
	return "too noisy to tell (" + remedy(d.Repeats) + ")"
}

// farRepeats gives the form "3 of 12 far higher".
func farRepeats(t stats.Tail) string {
	side := "higher"
	if t.Furthest < 0 {
		side = "lower"
	}
	return fmt.Sprintf("%d of %d far %s", t.Count, t.Of, side)
}

func remedy(repeats int) string {
	if repeats == 0 {
		return "more repeats may not settle it"
	}
	return fmt.Sprintf("about %d repeats would settle it", repeats)
}

// briefVerdict words, for a cell of a table, a verdict other than a difference.
func briefVerdict(d stats.Difference) string {
	switch {
	case d.Verdict == stats.Same && d.Within() == 0:
		return "equal"
	case d.Verdict == stats.Same:
		return "same within " + margin(d.Within())
	case d.N < stats.MinCompared:
		return "too few repeats"
	case d.Tail.Lopsided():
		return "uneven (" + farRepeats(d.Tail) + ")"
	case d.Repeats == 0:
		return "too noisy"
	}
	return fmt.Sprintf("too noisy (needs %d)", d.Repeats)
}

func ratioCell(d stats.Difference) cell {
	switch {
	case d.Verdict == stats.Unknown:
		return cell{}
	case !differs(d):
		return cell{Value: briefVerdict(d), Faint: true}
	case hasRatio(d):
		ratio := stats.Estimate{Value: 1 + d.Fraction, Lo: max(1+d.Lo, 0), Hi: 1 + d.Hi, N: d.N}
		c := cell{Value: digits(ratio.Value) + "×"}
		// As ±200%, the interval of a ratio would seem to take in 1.
		if ratio.Bounded() && digits(ratio.Lo) != digits(ratio.Hi) {
			c.Interval = interval("", ratio)
			c.Spread = "(" + c.Interval + ")"
		}
		return c
	case d.Verdict == stats.More:
		return cell{Value: "more"}
	}
	return cell{Value: "less"}
}
