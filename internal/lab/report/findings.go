package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/lab/stats"
	"github.com/busyhour/busyhour/internal/measure"
)

// findings says in words what a table shows. It returns a text about the first metric, and
// one about each other metric that was compared.
func findings(t *stats.Table) (chief string, others []string) {
	metrics := shownMetrics(t)
	if len(metrics) == 0 {
		return whyEmpty(t), nil
	}

	first := metrics[0]
	text := cmp.Or(comparisonText(t, first), levelsText(t, first), "too many repeats failed to give a figure")
	chief = titleOf(first, t) + ": " + text + "." + failedRepeatsText(t)

	for _, m := range metrics[1:] {
		if text := comparisonText(t, m); text != "" && m.Worse() != 0 {
			others = append(others, titleOf(m, t)+": "+text+".")
		}
	}
	return chief, others
}

// failedRepeatsText counts the repeats that failed, so that no finding is read without knowing
// of them. The text starts with a space, and is empty if none failed.
func failedRepeatsText(t *stats.Table) string {
	failed, all := map[string]int{}, map[string]int{}
	for _, p := range t.Points {
		for impl, c := range p.Cells {
			n, _ := c.Failures()
			failed[impl] += n
			all[impl] += c.Repeats()
		}
	}

	var clauses []string
	for _, impl := range t.Impls {
		if failed[impl] > 0 {
			share := fmt.Sprintf("%d of %d", failed[impl], all[impl])
			clauses = append(clauses, joinNonEmpty(" with ", share, impl))
		}
	}

	if clauses == nil {
		return ""
	}
	return " Repeats that failed: " + strings.Join(clauses, ", ") + "."
}

// besideText gives the comparison in the benchmark that the suite names with `beside`, or "".
func besideText(t *stats.Table, all []*stats.Table) string {
	if t.View.Beside == "" {
		return ""
	}
	for _, other := range all {
		if other.Bench != t.View.Beside {
			continue
		}
		if metrics := shownMetrics(other); len(metrics) > 0 {
			if text := comparisonText(other, metrics[0]); text != "" {
				return fmt.Sprintf("Beside that, %s in %s alone: %s.", label(metrics[0], tableLabelContext(other)), other.Bench,
					text)
			}
		}
	}
	return ""
}

// A match is an implementation and its baseline at one point.
type match struct {
	point *stats.Point
	stats.Difference
	high, low stats.Estimate // of the one that has more, and of the other
}

// ratio returns how many times the higher is the lower.
func (m match) ratio() float64 { return max(1+m.Fraction, 1/(1+m.Fraction)) }

// comparisonText says how each implementation compares with its baseline in a metric. It
// returns "" if no two have the metric.
func comparisonText(t *stats.Table, m stats.Metric) string {
	if x, ok := crossTableOf(t); ok && t.View.Baseline == "" {
		return x.extremes(m)
	}
	matches := map[string][]match{}
	for _, p := range t.Points {
		for _, impl := range p.Impls {
			c, base := p.Cells[impl], p.Cells[t.BaselineOf(impl)]
			if c == base {
				continue
			}
			found := match{p, c.Against(base, m), c.Estimate(m), base.Estimate(m)}
			if found.Verdict == stats.Less {
				found.high, found.low = found.low, found.high
			}
			if found.Verdict != stats.Unknown {
				matches[impl] = append(matches[impl], found)
			}
		}
	}

	var sentences []string
	for _, impl := range t.Impls {
		sentences = append(sentences, verdictSentences(impl, t.BaselineOf(impl), m, matches[impl])...)
	}
	return strings.Join(sentences, ". ")
}

// verdictSentences returns a sentence, without its full stop, for each verdict that some of the
// matches have. Names are never capitalized, because they are the suite's own.
func verdictSentences(impl, baseline string, m stats.Metric, all []match) (sentences []string) {
	for _, verdict := range []stats.Verdict{stats.More, stats.Less, stats.Same, stats.Noisy} {
		some := slices.DeleteFunc(slices.Clone(all), func(m match) bool { return m.Verdict != verdict })
		if len(some) == 0 {
			continue
		}
		switch verdict {
		case stats.More:
			sentences = append(sentences, differenceText(impl, baseline, m, some, whereText(some, all)))
		case stats.Less:
			sentences = append(sentences, differenceText(baseline, impl, m, some, whereText(some, all)))
		case stats.Same:
			widest := slices.MaxFunc(some, func(a, b match) int { return cmp.Compare(a.Within(), b.Within()) })
			sentences = append(sentences, fmt.Sprintf("%s and %s are the same within %s%s",
				baseline, impl, percentUp(widest.Within()), whereText(some, all)))
		default:
			sentences = append(sentences, noisyText(impl, baseline, some, len(all)))
		}
	}
	return sentences
}

// noisyText words the matches that are too noisy, with the repeats that would settle them all.
// If they are fewer than total, it follows the sentences about the rest.
func noisyText(impl, baseline string, noisy []match, total int) string {
	subject, were, toTell := baseline+" and "+impl, "were", "to tell apart"
	switch {
	case len(noisy) == total:
	case len(noisy) == 1:
		subject, were, toTell = "The other case", "was", "to tell"
	default:
		subject, toTell = fmt.Sprintf("The other %d cases", len(noisy)), "to tell"
	}

	var needed []int
	for _, m := range noisy {
		if m.N < stats.MinCompared {
			return fmt.Sprintf("%s had too few repeats %s (try %d)", subject, toTell, stats.MinRepeats)
		}
		needed = append(needed, m.Repeats)
	}
	return fmt.Sprintf("%s %s too noisy %s (%s)", subject, were, toTell, repeatsAdvice(needed...))
}

// differenceText words the matches in which high has a higher figure than low, as in "go is 4
// to 12 times faster than erlang".
func differenceText(high, low string, m stats.Metric, matches []match, where string) string {
	if slices.ContainsFunc(matches, func(m match) bool { return m.low.Value <= 0 || !hasRatio(m.Difference) }) {
		return fmt.Sprintf("%s has more than %s%s", high, low, where)
	}
	byRatio := func(a, b match) int { return cmp.Compare(a.ratio(), b.ratio()) }
	least, most := slices.MinFunc(matches, byRatio), slices.MaxFunc(matches, byRatio)
	times := roughRange("", []float64{least.ratio(), most.ratio()})

	var text string
	own, other := most.high, most.low // the figures of the one that is named first, and of the other
	unit, _ := m.Unit()
	switch {
	case m.Worse() <= 0:
		text = fmt.Sprintf("%s gives %s times as much as %s%s", high, times, low, where)
	case unit == stats.Nanoseconds:
		text = fmt.Sprintf("%s is %s times faster than %s%s", low, times, high, where)
		own, other = other, own
	default:
		text = fmt.Sprintf("%s needs %s times as much as %s%s", high, times, low, where)
	}

	const wide = 1.5 // if the ratios differ by more than this, say where the extremes are
	switch {
	case len(matches) == 1:
		return fmt.Sprintf("%s (%s against %s)", text, quantity(m, own.Value), quantity(m, other.Value))
	case most.ratio() > wide*least.ratio():
		return fmt.Sprintf("%s (least at %s, most at %s)", text, least.point.Params, most.point.Params)
	}
	return text
}

// whereText names the points of some of the matches. It returns "" if they are all of them.
func whereText(some, all []match) string {
	paramsOf := func(matches []match) (params []measure.Params) {
		for _, m := range matches {
			params = append(params, m.point.Params)
		}
		return params
	}
	return wording(nil).whereAmong(paramsOf(some), paramsOf(all))
}

// levelsText words a metric that has no other implementation to be compared with. It gives
// each implementation's range over the sweep.
func levelsText(t *stats.Table, m stats.Metric) string {
	byImpl := map[string][]level{}
	for _, p := range t.Points {
		for _, impl := range p.Impls {
			if e := p.Cells[impl].Estimate(m); e.N > 0 {
				byImpl[impl] = append(byImpl[impl], level{e, p})
			}
		}
	}

	var clauses []string
	for _, impl := range t.Impls {
		if len(byImpl[impl]) > 0 {
			clauses = append(clauses, rangeClause(impl, m, byImpl[impl]))
		}
	}
	return strings.Join(clauses, "; ")
}

// A level is an implementation's figure at one point.
type level struct {
	stats.Estimate
	at *stats.Point
}

// rangeClause words the lowest and the highest of an implementation's levels.
func rangeClause(impl string, m stats.Metric, all []level) string {
	byValue := func(a, b level) int { return cmp.Compare(a.Value, b.Value) }
	low, high := slices.MinFunc(all, byValue), slices.MaxFunc(all, byValue)
	from, to := quantity(m, low.Value), quantity(m, high.Value)
	with := ""
	if impl != "" {
		with = " with " + impl
	}
	if len(all) == 1 {
		return from + with
	}

	d := high.at.Cells[impl].Against(low.at.Cells[impl], m)
	if d.Verdict == stats.Same {
		return fmt.Sprintf("%s to %s%s, the same within %s across the sweep", from, to, with, percentUp(d.Within()))
	}

	text := fmt.Sprintf("from %s at %s to %s at %s%s", from, low.at.Params, to, high.at.Params, with)
	if d.Verdict == stats.Noisy && d.N >= stats.MinCompared {
		text += ", a difference that is " + tooNoisy(d)
	}
	return text
}

// whyEmpty returns the finding of a table that has no figures.
func whyEmpty(t *stats.Table) string {
	partlyMeasured := func(r *measure.Record) bool { return len(r.Parts) > 1 && r.Metrics[measure.Ops] > 0 }
	if anyCell(t, func(c *stats.Cell) bool { return slices.ContainsFunc(c.NotOK, partlyMeasured) }) {
		return "Not every worker succeeded, so the figures are given only with the workers."
	}
	return "Nothing was measured."
}
