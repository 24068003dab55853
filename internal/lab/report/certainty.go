package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/lab/stats"
	"github.com/busyhour/busyhour/internal/measure"
)

// certainty returns the sentences of "How sure". They say which comparisons are settled, and
// what the answer leaves out. Some of them may be empty.
func certainty(contests []*contest) []string {
	if allLackSubject(contests) {
		return nil // there is no answer to be sure of
	}
	var settled, open []*ranking
	var alone []contender
	for _, c := range contests {
		for _, r := range c.rankings {
			switch r.outcome {
			case uncompared:
				alone = append(alone, r.ranked...)
			case tooClose:
				open = append(open, r)
			default:
				settled = append(settled, r)
			}
		}
	}

	sentences := []string{settledText(settled, open), inconclusiveText(contests, open)}
	if len(settled)+len(open) == 0 {
		sentences = []string{intervalText(alone)}
	}
	sentences = append(sentences, unknownWinnerText(contests))
	for _, c := range contests {
		if c.scope != "" {
			sentences = append(sentences, "The figures are those with "+c.scope+".")
		}
		for _, who := range c.neverMeasured() {
			if who.cell.NotOK[0].Status == measure.Skipped && len(settled)+len(open) > 0 && who.name != c.subject {
				sentences = append(sentences, who.name+" could not run here.")
			}
		}
	}

	for _, t := range tablesOf(contests) {
		sentences = append(sentences, strings.TrimSpace(failedRepeatsText(t)))
	}
	return sentences
}

// unknownWinnerText names the contests in which the losers are known but the winner is not,
// and who may be first.
func unknownWinnerText(contests []*contest) string {
	var names []string
	for _, c := range contests {
		open := slices.DeleteFunc(slices.Clone(c.rankings), func(r *ranking) bool {
			return r.outcome != decided || r.inconclusive == nil
		})
		if len(open) > 0 {
			names = append(names, fmt.Sprintf("%s%s (%s)", c.name, claim{c, open}.where(), mayBeFirst(open)))
		}
	}
	if names == nil {
		return ""
	}
	return "That says who is behind, but not who is first in " + joinList(atMost(names, maxNames), "and") + "."
}

// mayBeFirst names the best of each ranking, and those that could not be told from it.
func mayBeFirst(rankings []*ranking) string {
	var names []string
	for _, r := range rankings {
		names = append(names, r.ahead[0].name)
		names = append(names, contenderNames(r.inconclusive)...)
	}
	return joinList(atMost(distinct(names), maxNames), "or")
}

// settledText says how many comparisons are settled, and by how many repeats.
func settledText(settled, open []*ranking) string {
	all := slices.Concat(settled, open)
	if len(all) == 0 {
		return ""
	}

	var repeats []float64
	paired := true
	for _, r := range all {
		repeats = append(repeats, float64(r.decidingDifference().N))
		paired = paired && r.decidingDifference().Paired
	}

	basis := roughRange("", repeats) + " repeats"
	switch {
	case slices.Max(repeats) <= 1:
		basis = "a single repeat"
	case paired:
		basis += " that took turns"
	}

	switch {
	case len(settled) == 0:
		return "Not sure: nothing is settled by " + basis + "."
	case len(all) == 1:
		return "Settled at 95% confidence, by " + basis + "."
	case len(all) == 2 && len(open) == 0:
		return "Both comparisons are settled at 95% confidence, by " + basis + "."
	case len(open) == 0:
		return fmt.Sprintf("All %d comparisons are settled at 95%% confidence, by %s.", len(all), basis)
	}
	return fmt.Sprintf("Of %d comparisons, %d settled at 95%% confidence, by %s.", len(all), len(settled), basis)
}

// inconclusiveText names the comparisons that are too noisy, with the repeats that would settle them.
func inconclusiveText(contests []*contest, open []*ranking) string {
	if len(open) == 0 {
		return ""
	}
	if slices.ContainsFunc(open, func(r *ranking) bool { return r.decidingDifference().N < stats.MinCompared }) {
		return fmt.Sprintf("There are too few repeats to tell; try %d.", stats.MinRepeats)
	}

	var names []string
	for _, c := range contests {
		noisy := slices.DeleteFunc(slices.Clone(c.rankings), func(r *ranking) bool { return r.outcome != tooClose })
		if len(noisy) > 0 {
			names = append(names, c.name+claim{c, noisy}.where())
		}
	}

	var needed []int
	for _, r := range open {
		needed = append(needed, r.decidingDifference().Repeats)
	}
	return fmt.Sprintf("Too noisy to tell: %s (%s).", joinList(atMost(names, maxNames), "and"), repeatsAdvice(needed...))
}

// intervalText gives the widest interval of figures that were compared with nothing.
func intervalText(figures []contender) string {
	if len(figures) == 0 {
		return ""
	}
	fewest := figures[0].N
	widest := 0.0
	for _, f := range figures {
		fewest = min(fewest, f.N)
		if f.Bounded() && f.Value != 0 {
			widest = max(widest, (f.Hi-f.Value)/f.Value, (f.Value-f.Lo)/f.Value)
		}
	}
	if slices.ContainsFunc(figures, func(f contender) bool { return !f.Bounded() }) {
		return fmt.Sprintf("From %s, with no interval.", count(fewest, "repeat"))
	}
	return fmt.Sprintf("Within %s at 95%% confidence, by %s.", percentUp(widest), count(fewest, "repeat"))
}

// caveats says what else may have affected some records: a busy machine, or other warnings.
func caveats(records []*measure.Record) []string {
	disturbed := 0
	others := map[string]bool{}
	for _, r := range records {
		ofConditions := r.ConditionWarnings()
		if len(ofConditions) > 0 {
			disturbed++
		}
		for _, warning := range r.Warnings {
			if !slices.Contains(ofConditions, warning) && r.Status != measure.Skipped {
				others[maskNumbers(warning)] = true
			}
		}
	}

	var sentences []string
	switch {
	case disturbed > 0 && len(records) == 1:
		sentences = append(sentences, "The machine was busy meanwhile.")
	case disturbed > 0:
		sentences = append(sentences, fmt.Sprintf("The machine was busy during %d of %s.", disturbed,
			count(len(records), "result")))
	}

	if len(others) > 0 {
		sentences = append(sentences, "See "+count(len(others), "warning")+".")
	}
	return sentences
}
