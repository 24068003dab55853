package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/lab/stats"
)

// Ruling formats a gate's ruling for a terminal. It says whether the gate passes, and then
// lists the few rows that matter, the most severe first.
func Ruling(r *stats.Ruling) string {
	var rows [][]string
	var required, watched, inconclusive int // the last counts only watched metrics
	for _, j := range r.Judgements {
		if j.Required || j.Fails() || j.Suspect {
			rows = append(rows, judgementCells(j))
		}
		if j.Required {
			required++
			continue
		}
		watched++
		if j.Outcome == stats.Inconclusive {
			inconclusive++
		}
	}

	var b strings.Builder
	switch {
	case !r.Passes():
		fmt.Fprintf(&b, "The gate at %s %s.\n", limitText(r), howItFails(r))
	case required == 0:
		fmt.Fprintf(&b, "The gate at %s passes.\n", limitText(r))
	default:
		fmt.Fprintf(&b, "The gate at %s passes: every required figure is within it.\n", limitText(r))
	}

	if len(rows) > 0 {
		shown := rows[:min(len(rows), maxLeadingRows)]
		b.WriteString(LayOut(judgementHeadings, shown, 3))
		b.WriteString(andMore(len(rows) - len(shown)))
	}
	if inconclusive > 0 {
		fmt.Fprintf(&b, "Of %s, %d could not be settled either way. ", count(watched, "other figure"), inconclusive)
		b.WriteString("Only a required one fails the gate for that; --metric requires one.\n")
	}
	return Printable(b.String()) + "\n"
}

// limitText formats a gate's limit, as in "10%".
func limitText(r *stats.Ruling) string { return fmt.Sprintf("%.6g%%", 100*r.Limit) }

// howItFails tells a gate that fails from one that cannot judge.
func howItFails(r *stats.Ruling) string {
	if len(r.Broken) > 0 || slices.ContainsFunc(r.Judgements, func(j stats.Judgement) bool { return j.Outcome == stats.Worse }) {
		return "fails"
	}
	return "cannot judge, and so does not pass"
}

var judgementHeadings = []string{"", "metric", "verdict", "old", "new", "change", "at worst", "repeats"}

// judgementCells returns a cell for each of judgementHeadings.
func judgementCells(j stats.Judgement) []string {
	verdict := "within the limit"
	switch {
	case j.Outcome == stats.Worse:
		verdict = "worse"
	case j.Suspect, j.Basis != stats.UsualRepeats:
		verdict = "may be worse"
	case j.Outcome == stats.Inconclusive && j.N < stats.MinCompared:
		verdict = "too few repeats"
	case j.Outcome == stats.Inconclusive:
		verdict = "too noisy to tell"
	}

	if j.Basis != stats.UsualRepeats {
		verdict += fmt.Sprintf(" in %d of %d", j.FarWorse.Count, j.FarWorse.Of)
	}
	change := percent(j.Fraction)
	if isFromZero(j.Change) {
		change = "from none"
	}
	atWorst := ""
	if !math.IsInf(j.AtWorst, 0) && j.Basis == stats.UsualRepeats {
		atWorst = percent(j.AtWorst)
	}
	before, after := figure(j.Metric, j.Old), figure(j.Metric, j.New)
	return []string{j.Match.Name(), string(j.Metric), verdict, before, after, change, atWorst, repeatsOf(j.Change)}
}

// Objections gives a line for each reason why a gate does not pass.
func Objections(r *stats.Ruling) string {
	lines := slices.Clone(r.Broken)
	for _, reason := range r.Unjudged {
		lines = append(lines, "cannot judge "+reason)
	}
	for _, j := range r.Judgements {
		if j.Fails() {
			lines = append(lines, objection(j, limitText(r)))
		}
	}
	const maxLines = 20
	if len(lines) > maxLines {
		lines = append(lines[:maxLines], fmt.Sprintf("and %d more", len(lines)-maxLines))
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
	if j.Basis != stats.UsualRepeats {
		if !isFromZero(j.Change) {
			what = subject + "far worse, by up to " + percent(j.FarWorse.Furthest)
		}
		what += fmt.Sprintf(", in %d of %d repeats", j.FarWorse.Count, j.FarWorse.Of)
	}

	switch {
	case j.Outcome == stats.Worse && (j.Basis != stats.UsualRepeats || isFromZero(j.Change)):
		return what
	case j.Outcome == stats.Worse:
		return fmt.Sprintf("%s worse, beyond %s", what, limit)
	case j.Basis != stats.UsualRepeats:
		return fmt.Sprintf("cannot judge %s; more repeats would show if that is chance", what)
	case j.N < stats.MinCompared:
		return fmt.Sprintf("cannot judge %s, from too few repeats: it has %d and needs %d, or better %d",
			what, j.N, stats.MinCompared, stats.GateRepeats)
	}
	return fmt.Sprintf("cannot judge %s, and too noisy to tell if that is within %s; %s", what, limit,
		repeatsAdvice(j.RepeatsNeeded))
}
