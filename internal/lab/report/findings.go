package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/lab/stats"
	"github.com/busyhour/busyhour/internal/measure"
)

// findings says in words what a table shows: first of its chief metric, then of the others.
func findings(t *stats.Table) (chief string, others []string) {
	metrics := shown(t)
	if len(metrics) == 0 {
		return whyEmpty(t), nil
	}
	for i, m := range metrics {
		text := comparison(t, m)
		if i == 0 {
			chief = capitalize(label(m, termsOfTable(t))) + ": " + cmp.Or(text, levels(t, m), "too many repeats failed to give a figure") + "." + failures(t)
		} else if text != "" && m.Worse() != 0 {
			others = append(others, capitalize(label(m, termsOfTable(t)))+": "+text+".")
		}
	}
	return chief, others
}

// failures words the repeats that failed, so that no finding is read without them.
func failures(t *stats.Table) string {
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
			clauses = append(clauses, strings.TrimSuffix(fmt.Sprintf("%d of %d with %s", failed[impl], all[impl], impl), " with "))
		}
	}
	if clauses == nil {
		return ""
	}
	return " Repeats that failed: " + strings.Join(clauses, ", ") + "."
}

// beside gives the ratio in the benchmark that the suite puts beside this one.
func beside(t *stats.Table, all []*stats.Table) string {
	if t.View.Beside == "" {
		return ""
	}
	for _, other := range all {
		if other.Bench != t.View.Beside {
			continue
		}
		if metrics := shown(other); len(metrics) > 0 {
			if text := comparison(other, metrics[0]); text != "" {
				return fmt.Sprintf("Beside that, %s in %s alone: %s.", label(metrics[0], termsOfTable(other)), other.Bench, text)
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

// comparison words how each implementation stands to its baseline, or gives ""
// if no two have the metric.
func comparison(t *stats.Table, m stats.Metric) string {
	if x, ok := crossingOf(t); ok && t.View.Baseline == "" {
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
	var clauses []string
	for _, impl := range t.Impls {
		clauses = append(clauses, verdicts(impl, t.BaselineOf(impl), m, matches[impl])...)
	}
	return strings.Join(clauses, "; ")
}

// verdicts gives a clause for each verdict that some of the matches have.
func verdicts(impl, baseline string, m stats.Metric, all []match) (clauses []string) {
	for _, verdict := range []stats.Verdict{stats.More, stats.Less, stats.Same, stats.Noisy} {
		some := slices.DeleteFunc(slices.Clone(all), func(m match) bool { return m.Verdict != verdict })
		if len(some) == 0 {
			continue
		}
		at := where(some, all)
		switch verdict {
		case stats.More:
			clauses = append(clauses, exceeds(impl, baseline, m, some, at))
		case stats.Less:
			clauses = append(clauses, exceeds(baseline, impl, m, some, at))
		case stats.Same:
			widest := slices.MaxFunc(some, func(a, b match) int { return cmp.Compare(a.Within(), b.Within()) })
			clauses = append(clauses, fmt.Sprintf("%s and %s are the same within %s%s", baseline, impl, margin(widest.Within()), at))
		default:
			clauses = append(clauses, unsettled(impl, baseline, some, at))
		}
	}
	return clauses
}

// unsettled words the points that are too noisy, with the repeats that would settle them all.
func unsettled(impl, baseline string, matches []match, where string) string {
	if slices.ContainsFunc(matches, func(m match) bool { return m.N < stats.MinCompared }) {
		return fmt.Sprintf("too few repeats to tell %s from %s%s (try %d)", impl, baseline, where, stats.MinRepeats)
	}
	repeats := slices.MaxFunc(matches, func(a, b match) int { return cmp.Compare(a.Repeats, b.Repeats) }).Repeats
	if slices.ContainsFunc(matches, func(m match) bool { return m.Repeats == 0 }) {
		repeats = 0
	}
	return fmt.Sprintf("too noisy to tell %s from %s%s (%s)", impl, baseline, where, remedy(repeats))
}

// exceeds words the points at which one implementation's figure is the higher.
func exceeds(high, low string, m stats.Metric, matches []match, where string) string {
	if slices.ContainsFunc(matches, func(m match) bool { return m.low.Value <= 0 || !hasRatio(m.Difference) }) {
		return fmt.Sprintf("%s has more than %s%s", high, low, where)
	}
	byRatio := func(a, b match) int { return cmp.Compare(a.ratio(), b.ratio()) }
	least, most := slices.MinFunc(matches, byRatio), slices.MaxFunc(matches, byRatio)
	from, to := digits(least.ratio()), digits(most.ratio())
	times := from + " to " + to
	if from == to {
		times = to
	}
	text := fmt.Sprintf(exceeding(m), high, times, low) + where
	const wide = 1.5
	switch {
	case len(matches) == 1:
		return fmt.Sprintf("%s (%s against %s)", text, quantity(m, most.high.Value), quantity(m, most.low.Value))
	case most.ratio() > wide*least.ratio():
		return fmt.Sprintf("%s (least at %s, most at %s)", text, least.point.Params, most.point.Params)
	}
	return text
}

// exceeding gives the words that suit a metric, for two names and their ratio.
func exceeding(m stats.Metric) string {
	switch unit, _ := m.Unit(); {
	case m.Worse() <= 0:
		return "%s gives %s times as much as %s"
	case unit == stats.Nanoseconds:
		return "%s takes %s times as long as %s"
	}
	return "%s needs %s times as much as %s"
}

// where names the points of some matches, unless they are all.
func where(some, all []match) string {
	paramsOf := func(matches []match) (params []measure.Params) {
		for _, m := range matches {
			params = append(params, m.point.Params)
		}
		return params
	}
	return wording(nil).whereAmong(paramsOf(some), paramsOf(all))
}

// levels words a metric that has nothing to be compared with but itself.
func levels(t *stats.Table, m stats.Metric) string {
	type level struct {
		stats.Estimate
		at *stats.Point
	}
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
		all := byImpl[impl]
		if len(all) == 0 {
			continue
		}
		byValue := func(a, b level) int { return cmp.Compare(a.Value, b.Value) }
		low, high := slices.MinFunc(all, byValue), slices.MaxFunc(all, byValue)
		d := high.at.Cells[impl].Against(low.at.Cells[impl], m)
		text, remark := quantity(m, low.Value), ""
		switch {
		case len(all) == 1:
		case d.Verdict == stats.Same:
			text = fmt.Sprintf("%s to %s", text, quantity(m, high.Value))
			remark = fmt.Sprintf(", the same within %s across the sweep", margin(d.Within()))
		default:
			text = fmt.Sprintf("from %s at %s to %s at %s", text, low.at.Params, quantity(m, high.Value), high.at.Params)
			if d.Verdict == stats.Noisy && d.N >= stats.MinCompared {
				remark = ", a difference that is " + tooNoisy(d)
			}
		}
		if impl != "" {
			text += " with " + impl
		}
		clauses = append(clauses, text+remark)
	}
	return strings.Join(clauses, "; ")
}
