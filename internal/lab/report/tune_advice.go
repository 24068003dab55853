package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/lab/stats"
	"github.com/busyhour/busyhour/internal/lab/tune"
	"github.com/busyhour/busyhour/internal/measure"
)

// criteria are the names in words of the metrics that a recommendation may rest on.
var criteria = map[stats.Metric]string{
	"latency_p99_ns": "p99", "latency_mean_ns": "mean response time", "server_cpu_ns_per_op": "CPU time a request",
	tune.CollectorShare: "collector's share of the CPU",
}

// recommendation states which setting to use, or why there is no recommendation.
func recommendation(study *tune.Study, a tune.Advice) string {
	budget := "the budget of " + bytesText(study.MemoryBudget)
	switch a.Conclusion {
	case tune.NoBaseline:
		return fmt.Sprintf("No recommendation: %s failed or was not run, and no other setting can stand in for it.", tune.Baseline)
	case tune.Untraced:
		return "No recommendation: no collection was seen. Either the service is not in Go, " +
			"or its standard error or GODEBUG is changed on the way, or the load was too light."
	case tune.Uncollected:
		return fmt.Sprintf("No recommendation: trials of %s saw no collection, so they do not show what collecting costs. "+
			"Raise --duration or --rate.", settingNames(a.Uncollected))
	case tune.Unweighed:
		return "No recommendation: memory was not measured, so nothing can be held to " + budget + "."
	case tune.TooFew:
		return fmt.Sprintf("No recommendation: too few repeats to tell the settings apart (it takes %d).", stats.MinRepeats)
	case tune.NothingFits:
		return fmt.Sprintf("No recommendation: no setting that worked stays within %s. %s peaks at %s.",
			budget, tune.Baseline, bytesText(a.Baseline.Peak()))
	case tune.Better:
		return recommendBetter(a)
	case tune.Works:
		return fmt.Sprintf("Recommendation: %s. %s failed in %d of %s; of the settings that never did, this has the lowest p99.",
			a.Choice.Setting, tune.Baseline, len(a.Baseline.NotOK), count(a.Baseline.Repeats(), "trial"))
	case tune.Fits:
		return fmt.Sprintf("Recommendation: %s, which peaks at %s, within %s. %s peaks at %s; beside it, %s.",
			a.Choice.Setting, bytesText(a.Choice.Peak()), budget,
			tune.Baseline, bytesText(a.Baseline.Peak()), standingText(study, a.Choice, a.Baseline))
	}

	if len(a.Noisy) > 0 {
		return fmt.Sprintf("Recommendation: keep %s for now. No setting is shown to be better, but %s could not be told from it.",
			tune.Baseline, settingNames(a.Noisy))
	}
	return fmt.Sprintf("Recommendation: keep %s. No setting that could be chosen does better.", tune.Baseline)
}

// recommendBetter recommends a setting that beats the baseline, and says what it costs.
func recommendBetter(a tune.Advice) string {
	text := fmt.Sprintf("Recommendation: %s. Beside %s, %s%s.",
		a.Choice.Setting, tune.Baseline, againstText(a.Choice, a.Baseline, a.By), memoryCost(a.Choice, a.Baseline))
	if costs := a.Choice.Costs(a.Baseline); len(costs) > 0 {
		text += " But " + againstText(a.Choice, a.Baseline, costs...) + "."
	}
	if tail := a.Choice.Against(&a.Baseline.Cell, tune.Criteria[0]); tail.Verdict == stats.Noisy {
		text += " Its p99 was " + tooNoisy(tail) + "."
	}
	return text
}

// standingText words an outcome that is no better than the baseline.
func standingText(study *tune.Study, o, base *tune.Outcome) string {
	standing := study.Standing(o, base)
	switch standing.Verdict {
	case stats.Same:
		return fmt.Sprintf("response time and CPU time are the same within %s", percentUp(stats.Margin))
	case stats.Noisy:
		if differs(o.Against(&base.Cell, standing.By)) {
			return fmt.Sprintf("%s, but among so many comparisons that could be chance (%s)",
				againstText(o, base, standing.By), repeatsAdvice(standing.Repeats))
		}
		return fmt.Sprintf("its %s is %s", criteria[standing.By], tooNoisy(standing.Difference))
	}
	return againstText(o, base, o.Costs(base)...)
}

// againstText words some figures of an outcome beside the baseline's.
func againstText(o, base *tune.Outcome, metrics ...stats.Metric) string {
	var clauses []string
	for _, m := range metrics {
		own, other := quantity(m, o.Estimate(m).Value), quantity(m, base.Estimate(m).Value)
		clauses = append(clauses, fmt.Sprintf("its %s is %s against %s", criteria[m], own, other))
	}
	return strings.Join(clauses, ", and ")
}

// memoryCost returns a clause on the change in peak memory, or "" if that was not measured.
func memoryCost(o, base *tune.Outcome) string {
	if amount, percent := memoryChange(o, base); amount.Value != "" {
		return fmt.Sprintf(", for %s (%s) of peak memory", amount.Value, percent.Value)
	}
	return ""
}

// alternatives returns sentences on the settings that were not chosen, and hints for another
// run.
func alternatives(study *tune.Study, a tune.Advice) (sentences []string) {
	say := func(outcomes []*tune.Outcome, format string, args ...any) {
		if len(outcomes) > 0 {
			sentences = append(sentences, fmt.Sprintf(format, args...)+": "+settingNames(outcomes)+".")
		}
	}

	isLeaner := func(o *tune.Outcome) bool {
		return o.Against(&a.Baseline.Cell, measure.ServerPeakRSS).Verdict == stats.Less
	}
	sayEach := func(outcomes []*tune.Outcome, format string) {
		for _, o := range outcomes {
			text := fmt.Sprintf(format, o.Setting, tune.Baseline, standingText(study, o, a.Baseline))
			if isLeaner(o) {
				text += fmt.Sprintf(" It takes %s less memory.", bytesText(a.Baseline.Peak()-o.Peak()))
			}
			sentences = append(sentences, text)
		}
	}

	say(a.Better, "Also better than %s", tune.Baseline)
	sayEach(a.Same, "%s is as good as %s: %s.")
	sayEach(a.Noisy, "%s may be better or worse than %s: %s.")
	sayEach(a.Worse, "%s is worse than %s: %s.")
	say(a.OverBudget, "Over the budget of %s in at least one repeat", bytesText(study.MemoryBudget))
	say(a.Unbounded, "Never recommended, as memory grows for as long as the service runs")
	if a.Conclusion != tune.Uncollected {
		say(a.Uncollected, "Not judged, as a trial saw no collection (raise --duration or --rate)")
	}
	say(a.Failed, "Not recommended, as a trial failed")

	if slices.ContainsFunc(study.Outcomes, failedWithSomeErrors) {
		sentences = append(sentences, "Errors fail a trial, unless a bound such as --require 'errors<1%' allows them.")
	}
	const few = 5
	if a.Conclusion == tune.NoneBetter && a.Baseline.Estimate(tune.Cycles).Value < few {
		sentences = append(sentences, fmt.Sprintf("A trial of %s saw fewer than %d collections; "+
			"a longer one may show more of a difference.", tune.Baseline, few))
	}
	return sentences
}

// failedWithSomeErrors reports whether a trial failed in which only some requests were errors.
func failedWithSomeErrors(o *tune.Outcome) bool {
	return slices.ContainsFunc(o.NotOK, func(r *measure.Record) bool {
		return r.Metrics[measure.Ops] > 0 && r.Metrics[measure.Errors] > 0
	})
}

func settingNames(outcomes []*tune.Outcome) string {
	var names []string
	for _, o := range outcomes {
		names = append(names, o.Setting.String())
	}
	return strings.Join(names, ", ")
}

// tuneCertainty says what a recommendation rests on.
func tuneCertainty(study *tune.Study, a tune.Advice) string {
	base := study.Outcome(tune.Baseline)
	if base == nil || !base.HasFigures() {
		return ""
	}
	text := fmt.Sprintf("From %s of each of %s.", count(base.Repeats(), "repeat"), count(len(study.Outcomes), "setting"))
	if len(a.Noisy) > 0 {
		text += fmt.Sprintf(" Too noisy to tell from %s: %s.", tune.Baseline, settingNames(a.Noisy))
	}
	if cycles := base.Estimate(tune.Cycles); cycles.N > 0 {
		text += fmt.Sprintf(" A trial of %s saw %s.", tune.Baseline, count(int(cycles.Value), "collection"))
	}
	return text
}
