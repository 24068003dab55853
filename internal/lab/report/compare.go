package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/lab/stats"
)

// maxLeadingRows limits the summary at the top of a comparison or a ruling.
const maxLeadingRows = 10

// Comparison formats a comparison for a terminal. It starts with the leading metric of each
// match, the worst first. A table of all changes for each benchmark follows. If metrics are
// named, it gives only those.
func Comparison(c *stats.Comparison, metrics []string) string {
	if len(metrics) > 0 {
		return Changes(c, metrics)
	}
	leading := c.Leading()
	if len(leading) == 0 || len(leading) == len(c.Changes()) {
		return Changes(c, nil) // a summary would be empty, or would repeat the tables
	}
	slices.SortStableFunc(leading, worstFirst)

	var rows [][]string
	for _, ch := range leading[:min(len(leading), maxLeadingRows)] {
		rows = append(rows, append([]string{ch.Match.Name()}, changeCells(ch)...))
	}
	text := LayOut(append([]string{"in short"}, changeHeadings...), rows, 2) + andMore(len(leading)-len(rows))
	return Printable(text) + "\n" + Changes(c, nil)
}

// worstFirst orders changes: the worse ones, then the better ones, and then the rest.
func worstFirst(a, b stats.Change) int {
	group := func(ch stats.Change) int {
		switch {
		case !differs(ch.Difference):
			return 2
		case ch.Fraction*ch.Metric.Worse() < 0:
			return 1
		}
		return 0
	}

	// With too few repeats for a verdict, the size of a change is all there is to sort by.
	worsening := func(ch stats.Change) float64 {
		if !hasTooFewRepeats(ch) {
			return 0
		}
		return ch.Fraction * ch.Metric.Worse()
	}
	return cmp.Or(cmp.Compare(group(a), group(b)), cmp.Compare(worsening(b), worsening(a)))
}

// andMore returns the line that counts the rows that were left out, if any were.
func andMore(rows int) string {
	if rows == 0 {
		return ""
	}
	return fmt.Sprintf("  and %d more\n", rows)
}

// Changes formats a table of changes for each benchmark. If metrics are named, it has only
// those.
func Changes(c *stats.Comparison, metrics []string) string {
	changes := slices.DeleteFunc(c.Changes(), func(ch stats.Change) bool {
		return len(metrics) > 0 && !slices.Contains(metrics, string(ch.Metric))
	})
	var b strings.Builder
	for _, ofTable := range groupBy(changes, func(ch stats.Change) *stats.Table { return ch.Match.Table }) {
		fmt.Fprintf(&b, "%s\n%s\n", heading(ofTable[0].Match.Table), changesTable(ofTable))
	}
	return Printable(b.String())
}

// changesTable lays out the changes of one benchmark. A match is named only in its first row.
func changesTable(changes []stats.Change) string {
	axes := changes[0].Match.Table.Axes
	axes = axes[:min(len(axes), maxColumns)]

	var rows [][]string
	for i, ch := range changes {
		line := make([]string, len(axes)+1)
		if i == 0 || ch.Match != changes[i-1].Match {
			for j, axis := range axes {
				line[j], _ = ch.Match.Params.Get(axis)
			}
			line[len(axes)] = ch.Match.Impl
		}
		rows = append(rows, append(line, changeCells(ch)...))
	}
	return LayOut(slices.Concat(axes, []string{""}, changeHeadings), rows, len(axes)+2)
}

var changeHeadings = []string{"metric", "old", "new", "change", "95% interval", "repeats"}

// changeCells returns a cell for each of changeHeadings.
func changeCells(ch stats.Change) []string {
	span := ""
	if ch.Lo != ch.Hi && !math.IsInf(ch.Lo, 0) && !math.IsInf(ch.Hi, 0) {
		span = percent(ch.Lo) + " to " + percent(ch.Hi)
	}
	return []string{string(ch.Metric), figure(ch.Metric, ch.Old), figure(ch.Metric, ch.New), changeVerdict(ch), span, repeatsOf(ch)}
}

// figure gives the form "157 µs ±16%".
func figure(m stats.Metric, e stats.Estimate) string {
	return strings.TrimSpace(quantity(m, e.Value) + " " + spread(e))
}

// repeatsOf gives the form "12 pairs", or "6+6" for separate samples.
func repeatsOf(ch stats.Change) string {
	if ch.Paired {
		return count(ch.N, "pair")
	}
	return fmt.Sprintf("%d+%d", ch.Old.N, ch.New.N)
}

// changeVerdict gives the form "+12.3% worse".
func changeVerdict(ch stats.Change) string {
	worse := ch.Fraction * ch.Metric.Worse()
	switch {
	case isFromZero(ch) && (differs(ch.Difference) || ch.Metric.CountsFailures()):
		return fromZero(ch)
	case hasTooFewRepeats(ch) && ch.Fraction != 0 && !math.IsInf(ch.Fraction, 0):
		return percent(ch.Fraction) + ", " + briefVerdict(ch.Difference)
	case !differs(ch.Difference):
		return briefVerdict(ch.Difference)
	case worse > 0:
		return percent(ch.Fraction) + " worse"
	case worse < 0:
		return percent(ch.Fraction) + " better"
	}
	return percent(ch.Fraction)
}

// hasTooFewRepeats reports whether a change has too few repeats for a verdict, as with one capture on each side.
func hasTooFewRepeats(ch stats.Change) bool {
	return ch.Verdict == stats.Noisy && ch.N < stats.MinCompared
}

// isFromZero reports whether a change has no percentage, as the old figure is zero.
func isFromZero(ch stats.Change) bool { return ch.Old.Value == 0 && math.IsInf(ch.Fraction, 0) }

// fromZero words a change from zero.
func fromZero(ch stats.Change) string {
	return quantity(ch.Metric, ch.New.Value) + ", where the old had none"
}

// percent formats a change with its sign, as in "+12.3%".
func percent(fraction float64) string {
	switch {
	case math.IsInf(fraction, 1):
		return "+∞%"
	case math.IsInf(fraction, -1):
		return "-∞%"
	}
	return fmt.Sprintf("%+.1f%%", 100*fraction)
}
