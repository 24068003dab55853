// Package stats groups records so that like is compared with like, and decides what
// their repeats show. It formats no tables; package report does that.
//
// # From records to figures
//
// [Tables] makes a [Table] for each benchmark, with a [Point] for each combination of
// parameters and a [Cell] for each implementation at that point (table.go, axes.go,
// targets.go). A cell holds the repeats. [Cell.Estimate] summarizes them as a median with
// an interval. The name of a [Metric] gives its unit, and says whether more is worse.
//
// # Comparing two cells
//
// [Cell.Against] returns a [Difference]. It takes these steps:
//
//  1. It pairs the repeats that ran one after the other (pairs.go).
//  2. It takes logarithms, so that a ratio becomes a difference (scale.go).
//  3. It corrects for a fast drift in the machine's speed (drift.go).
//  4. It finds the trimmed mean of the differences, with an interval (shift.go).
//  5. It counts the outliers, which trimming would hide (tails.go).
//  6. It gives a [Verdict]: different, the same, or too noisy to tell (difference.go).
//
// # The gate
//
// A [Comparison] holds the difference in every metric between an old and a new program
// (compare.go). [Gate.Judge] makes a [Judgement] of each one, and returns a [Ruling] that
// says whether the new program passes (gate.go, judgement.go, leading.go).
//
// # Invariants
//
//   - No repeat is dropped for being bad. One that crashed counts as infinitely bad.
//   - A worst case, such as a maximum, is never summarized by a median.
//   - A gate that cannot tell does not pass.
//
// docs/gate.md describes the method for users. simulation_test.go measures how often it
// is wrong, so run that with the build tag slow after any change to a threshold.
package stats
