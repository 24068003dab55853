package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/lab/stats"
)

// Past so many, the rows that matter most are no longer few.
const mostLeadingRows = 10

// Comparison gives the change in the leading metric of each thing compared, and
// then a table of all changes for each benchmark. With metrics, it gives only those.
func Comparison(c *stats.Comparison, metrics []string) string {
	if len(metrics) > 0 {
		return Changes(c, metrics)
	}
	leading := c.Leading()
	if len(leading) == 0 || len(leading) == len(c.Changes()) {
		return Changes(c, nil)
	}
	// The worse come first, and then the better.
	weight := func(ch stats.Change) int {
		if !differs(ch.Difference) {
			return 2
		} else if ch.Fraction*ch.Metric.Worse() < 0 {
			return 1
		}
		return 0
	}
	// Without a verdict, the size of a change is all there is to go by.
	worsening := func(ch stats.Change) float64 {
		if !hasTooFewRepeats(ch) {
			return 0
		}
		return ch.Fraction * ch.Metric.Worse()
	}
	slices.SortStableFunc(leading, func(a, b stats.Change) int {
		return cmp.Or(weight(a)-weight(b), cmp.Compare(worsening(b), worsening(a)))
	})

	var rows [][]string
	for _, ch := range leading[:min(len(leading), mostLeadingRows)] {
		rows = append(rows, append([]string{ch.Match.Name()}, changeCells(ch)...))
	}
	text := LayOut(append([]string{"in short"}, changeHeadings...), rows, 2) + andMore(len(leading)-len(rows))
	return Printable(text) + "\n" + Changes(c, nil)
}

func andMore(rows int) string {
	if rows == 0 {
		return ""
	}
	return fmt.Sprintf("  and %d more\n", rows)
}

// Changes gives a table of changes for each benchmark: in some metrics, or else in all.
func Changes(c *stats.Comparison, metrics []string) string {
	changes := slices.DeleteFunc(c.Changes(), func(ch stats.Change) bool {
		return len(metrics) > 0 && !slices.Contains(metrics, string(ch.Metric))
	})
	var b strings.Builder
	var rows [][]string
	for i, ch := range changes {
		m := ch.Match
		axes := m.Table.Axes[:min(len(m.Table.Axes), mostColumns)]
		line := make([]string, len(axes)+1)
		if i == 0 || m != changes[i-1].Match {
			for j, axis := range axes {
				line[j], _ = m.Params.Get(axis)
			}
			line[len(axes)] = m.Impl
		}
		rows = append(rows, append(line, changeCells(ch)...))

		if i+1 == len(changes) || changes[i+1].Match.Table != m.Table {
			fmt.Fprintf(&b, "%s\n%s\n", heading(m.Table), LayOut(slices.Concat(axes, []string{""}, changeHeadings), rows, len(axes)+2))
			rows = nil
		}
	}
	return Printable(b.String())
}

var changeHeadings = []string{"metric", "old", "new", "change", "95% interval", "repeats"}

func changeCells(ch stats.Change) []string {
	span := ""
	if ch.Lo != ch.Hi && !math.IsInf(ch.Lo, 0) && !math.IsInf(ch.Hi, 0) {
		span = percent(ch.Lo) + " to " + percent(ch.Hi)
	}
	return []string{string(ch.Metric), figure(ch.Metric, ch.Old), figure(ch.Metric, ch.New), changeVerdict(ch), span, repeatsOf(ch)}
}

func figure(m stats.Metric, e stats.Estimate) string {
	return strings.TrimSpace(quantity(m, e.Value) + " " + spread(e))
}

func repeatsOf(ch stats.Change) string {
	if ch.Paired {
		return count(ch.N, "pair")
	}
	return fmt.Sprintf("%d+%d", ch.Old.N, ch.New.N)
}

// changeVerdict gives the form "+12.3% worse".
func changeVerdict(ch stats.Change) string {
	switch worse := ch.Fraction * ch.Metric.Worse(); {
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

func fromZero(ch stats.Change) string {
	return quantity(ch.Metric, ch.New.Value) + ", where the old had none"
}

func percent(fraction float64) string {
	switch {
	case math.IsInf(fraction, 1):
		return "+∞%"
	case math.IsInf(fraction, -1):
		return "-∞%"
	}
	return fmt.Sprintf("%+.1f%%", 100*fraction)
}

// Ruling gives the few rows of a gate's ruling that matter, the gravest first, and
// whether it passes.
func Ruling(r *stats.Ruling) string {
	var rows [][]string
	required, watched, unsettled, leftOut := 0, 0, 0, 0
	for _, j := range r.Judgements {
		if j.Required {
			required++
		} else {
			watched++
		}
		if !j.Required && j.Outcome == stats.Unsettled {
			unsettled++
		}
		switch matters := j.Required || j.Fails() || j.Suspect; {
		case matters && len(rows) == mostLeadingRows:
			leftOut++
		case matters:
			rows = append(rows, judgementCells(j))
		}
	}

	var b strings.Builder
	limit := fmt.Sprintf("%.6g%%", 100*r.Limit)
	switch {
	case !r.Passes():
		fmt.Fprintf(&b, "The gate at %s %s.\n", limit, howItFails(r))
	case required == 0:
		fmt.Fprintf(&b, "The gate at %s passes.\n", limit)
	default:
		fmt.Fprintf(&b, "The gate at %s passes: every required figure is within it.\n", limit)
	}
	if len(rows) > 0 {
		b.WriteString(LayOut([]string{"", "metric", "verdict", "old", "new", "change", "at worst", "repeats"}, rows, 3) + andMore(leftOut))
	}
	if unsettled > 0 {
		fmt.Fprintf(&b, "Of %s, %d could not be settled either way. Only a required one fails the gate for that; --metric requires one.\n",
			count(watched, "other figure"), unsettled)
	}
	return Printable(b.String()) + "\n"
}

func howItFails(r *stats.Ruling) string {
	if len(r.Broken) > 0 || slices.ContainsFunc(r.Judgements, func(j stats.Judgement) bool { return j.Outcome == stats.Worse }) {
		return "fails"
	}
	return "cannot judge, and so does not pass"
}

func judgementCells(j stats.Judgement) []string {
	verdict := "within the limit"
	switch {
	case j.Outcome == stats.Worse:
		verdict = "worse"
	case j.Suspect, j.Ground != stats.UsualRepeats:
		verdict = "may be worse"
	case j.Outcome == stats.Unsettled && j.N < stats.MinCompared:
		verdict = "too few repeats"
	case j.Outcome == stats.Unsettled:
		verdict = "too noisy to tell"
	}
	if j.Ground != stats.UsualRepeats {
		verdict += fmt.Sprintf(" in %d of %d", j.FarWorse.Count, j.FarWorse.Of)
	}
	change := percent(j.Fraction)
	if isFromZero(j.Change) {
		change = "from none"
	}
	atWorst := ""
	if !math.IsInf(j.AtWorst, 0) && j.Ground == stats.UsualRepeats {
		atWorst = percent(j.AtWorst)
	}
	return []string{j.Match.Name(), string(j.Metric), verdict, figure(j.Metric, j.Old), figure(j.Metric, j.New), change, atWorst, repeatsOf(j.Change)}
}

// Objections gives a line for each reason why a gate does not pass.
func Objections(r *stats.Ruling) string {
	lines := slices.Clone(r.Broken)
	for _, reason := range r.Unjudged {
		lines = append(lines, "cannot judge "+reason)
	}
	limit := fmt.Sprintf("%.6g%%", 100*r.Limit)
	for _, j := range r.Judgements {
		if j.Fails() {
			lines = append(lines, objection(j, limit))
		}
	}
	const most = 20
	if len(lines) > most {
		lines = append(lines[:most], fmt.Sprintf("and %d more", len(lines)-most))
	}
	return Printable(strings.Join(lines, "\n"))
}

// objection says why one judgement keeps a gate from passing.
func objection(j stats.Judgement, limit string) string {
	subject := fmt.Sprintf("%s: %s is ", j.Match.Name(), j.Metric)
	what := subject + percent(j.Fraction)
	if isFromZero(j.Change) {
		what = subject + fromZero(j.Change)
	}
	if j.Ground != stats.UsualRepeats {
		if !isFromZero(j.Change) {
			what = subject + "far worse, by up to " + percent(j.FarWorse.Furthest)
		}
		what += fmt.Sprintf(", in %d of %d repeats", j.FarWorse.Count, j.FarWorse.Of)
	}

	switch {
	case j.Outcome == stats.Worse && (j.Ground != stats.UsualRepeats || isFromZero(j.Change)):
		return what
	case j.Outcome == stats.Worse:
		return fmt.Sprintf("%s worse, beyond %s", what, limit)
	case j.Ground != stats.UsualRepeats:
		return fmt.Sprintf("cannot judge %s; more repeats would show if that is chance", what)
	case j.N < stats.MinCompared:
		return fmt.Sprintf("cannot judge %s, from too few repeats: it has %d and needs %d, or better %d", what, j.N, stats.MinCompared, stats.GateRepeats)
	}
	return fmt.Sprintf("cannot judge %s, and too noisy to tell if that is within %s; %s", what, limit, remedy(j.Needs))
}
