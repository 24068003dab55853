package stats

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/measure"
)

// A Comparison holds the changes between an old and a new program, point by point.
type Comparison struct {
	Matches  []*Match
	Warnings []string

	identical bool // both sides are the very same records
}

// A Match pairs the old and the new repeats of one implementation at one point. Either side
// may be nil.
type Match struct {
	Table    *Table
	Params   measure.Params
	Impl     string
	Baseline string // the name of Old, if both are of one run
	Old, New *Cell
	Changes  []Change // of each metric that both have
}

// A Change is the difference in one metric of a match.
type Change struct {
	Match    *Match
	Metric   Metric
	Old, New Estimate
	Difference
}

// Name gives the form "attach ues=1000 go".
func (m *Match) Name() string {
	return strings.Join(strings.Fields(m.Table.Bench+" "+m.Params.String()+" "+m.Impl), " ")
}

// Compare compares two sets of results. Each implementation in after is matched with the one
// of the same name in before.
func Compare(before, after []measure.Record) *Comparison {
	c := new(Comparison)
	fresh := withoutShared(after, before)
	shared := len(after) - len(fresh)
	c.identical = shared > 0 && shared == len(before) && shared == len(after)
	if shared > 0 && !c.identical {
		c.warnf("%d of the %d new records are among the old ones too, and count only as old", shared, len(after))
		after = fresh
	}
	c.warnAboutMachines(before, after)
	c.warnAboutConditions(before, after)
	before, after = bothByTarget(before, after)

	// Both sides take their axes from all the records, so that their points match.
	all := slices.Concat(before, after)
	isOld := map[*measure.Record]bool{}
	for i := range before {
		isOld[&all[i]] = true
	}

	for _, group := range byBench(all) {
		old := newTable(group)
		now := *old
		now.View = group[len(group)-1].View
		old.fill(slices.DeleteFunc(slices.Clone(group), func(r *measure.Record) bool { return !isOld[r] }))
		now.fill(slices.DeleteFunc(group, func(r *measure.Record) bool { return isOld[r] }))
		c.matchTables(old, &now)
	}

	c.warnAboutTargets()
	c.warnAboutUnmatched()
	if c.identical {
		c.warnf("the old and the new results are the very same records, so nothing can have changed")
	} else {
		c.warnAboutUnpaired()
	}
	return c
}

// withoutShared returns the records that are not also in others. Two separate measurements can
// come out equal, so a record counts as shared only if it has a run and a time.
func withoutShared(records, others []measure.Record) []measure.Record {
	type moment struct {
		run, point string
		time       int64
	}
	momentOf := func(r *measure.Record) moment { return moment{r.Run, paramsKey(r.Params), r.Time.UnixNano()} }
	known := map[moment][]*measure.Record{}
	for i := range others {
		if r := &others[i]; r.Run != "" && !r.Time.IsZero() {
			known[momentOf(r)] = append(known[momentOf(r)], r)
		}
	}
	return slices.DeleteFunc(slices.Clone(records), func(r measure.Record) bool {
		return slices.ContainsFunc(known[momentOf(&r)], func(other *measure.Record) bool { return reflect.DeepEqual(*other, r) })
	})
}

// warnAboutUnpaired warns if old and new did not take turns, in some repeats or in all.
func (c *Comparison) warnAboutUnpaired() {
	var lone []string // the matches in which some repeats have no partner
	separate := false // some match has no pairs at all
	for _, m := range c.Matches {
		if m.New != nil && slices.ContainsFunc(m.New.Measured, isOfCapture) {
			continue // captures cannot take turns
		}
		most := 0
		for _, change := range m.Changes {
			most = max(most, change.Unpaired)
			separate = separate || !change.Paired
		}
		if most > 0 {
			lone = append(lone, fmt.Sprintf("%d of %s", most, m.Name()))
		}
	}

	if len(lone) > 0 {
		c.warnf("some repeats have no partner, and count only if they are far out: %s", joinFirstFew(lone, "; "))
	}
	if separate {
		c.warnf("old and new were measured at different times, so a change may be the machine's; " +
			"'busyhour run --baseline' lets them take turns")
	}
}

// matchTables adds a match for each cell of either table.
func (c *Comparison) matchTables(old, now *Table) {
	type place struct{ point, impl string }
	matches := map[place]*Match{}
	matchAt := func(p *Point, impl string) *Match {
		at := place{paramsKey(p.Params), impl}
		if matches[at] == nil {
			matches[at] = &Match{Table: now, Params: p.Params, Impl: impl}
			c.Matches = append(c.Matches, matches[at])
		}
		return matches[at]
	}

	for _, p := range now.Points {
		for _, impl := range p.Impls {
			matchAt(p, impl).New = p.Cells[impl]
		}
	}

	for _, p := range old.Points {
		for _, impl := range p.Impls {
			m := matchAt(p, impl)
			m.Old = p.Cells[impl]
			m.findChanges()
		}
	}
}

// CompareWith compares the implementations within one set of results. Baseline is the name of
// the old implementation, or of a server or a command.
func CompareWith(records []measure.Record, baseline string) (*Comparison, error) {
	c := new(Comparison)
	for _, t := range Tables(records) {
		if err := c.matchWithBaseline(t, baseline); err != nil {
			return nil, err
		}
	}

	before := c.recordsOf(func(m *Match) *Cell { return m.Old })
	after := c.recordsOf(func(m *Match) *Cell { return m.New })
	c.warnAboutMachines(before, after)
	c.warnAboutConditions(before, after)
	c.warnAboutUnmatched()
	c.warnAboutUnpaired()
	return c, nil
}

// matchWithBaseline adds a match for each cell of a table that is not itself a baseline.
func (c *Comparison) matchWithBaseline(t *Table, baseline string) error {
	baseOf := map[string]string{}
	for _, impl := range t.Impls {
		base, ok := t.counterpart(impl, baseline)
		if !ok {
			return fmt.Errorf("%s has no results of %q to compare with; it has %s", t.Bench, baseline, joinFirstFew(t.Impls, ", "))
		}
		if base != impl {
			baseOf[impl] = base
		}
	}

	if len(baseOf) == 0 {
		return fmt.Errorf("%s has results of %q alone, so there is nothing to compare with it", t.Bench, baseline)
	}

	for _, p := range t.Points {
		for _, impl := range t.Impls {
			base, compared := baseOf[impl]
			if compared && (p.Cells[base] != nil || p.Cells[impl] != nil) {
				m := &Match{Table: t, Params: p.Params, Impl: impl, Baseline: base, Old: p.Cells[base], New: p.Cells[impl]}
				m.findChanges()
				c.Matches = append(c.Matches, m)
			}
		}
	}
	return nil
}

// recordsOf lists the records of one side of the matches, each once.
func (c *Comparison) recordsOf(side func(*Match) *Cell) []measure.Record {
	var records []measure.Record
	seen := map[*measure.Record]bool{}
	for _, m := range c.Matches {
		cell := side(m)
		if cell == nil {
			continue
		}
		for _, r := range slices.Concat(cell.OK, cell.NotOK) {
			if !seen[r] {
				seen[r] = true
				records = append(records, *r)
			}
		}
	}
	return records
}

// findChanges compares every metric for which both sides have a figure.
func (m *Match) findChanges() {
	metrics := map[Metric]bool{}
	for _, metric := range slices.Concat(m.Old.Metrics(), m.New.Metrics()) {
		metrics[metric] = true
	}
	for _, metric := range sortedKeys(metrics) {
		if d := m.New.Against(m.Old, metric); d.Verdict != Unknown {
			m.Changes = append(m.Changes, Change{m, metric, m.Old.Estimate(metric), m.New.Estimate(metric), d})
		}
	}
}

// Check returns an error if there is nothing to compare, or if no result has one of the named
// metrics.
func (c *Comparison) Check(metrics []string) error {
	if !slices.ContainsFunc(c.Matches, func(m *Match) bool { return m.Old != nil && m.New != nil }) {
		return errors.New("the old and the new results have no measurement in common; compare two runs of one suite")
	}
	if !slices.ContainsFunc(c.Matches, func(m *Match) bool { return m.Old.HasFigures() || m.New.HasFigures() }) {
		return nil // the caller reports why there are no figures, which is more useful
	}
	for _, name := range metrics {
		has := func(m *Match) bool { return m.Old.Has(Metric(name)) || m.New.Has(Metric(name)) }
		if !Metric(name).omittedIfZero() && !slices.ContainsFunc(c.Matches, has) {
			return fmt.Errorf("no result has the metric %q; 'busyhour compare' without --metric lists those that there are", name)
		}
	}
	return nil
}

// Changes lists the changes of all matches.
func (c *Comparison) Changes() []Change {
	var all []Change
	for _, m := range c.Matches {
		all = append(all, m.Changes...)
	}
	return all
}

// Leading lists the change in the leading metric of each match.
func (c *Comparison) Leading() []Change {
	var all []Change
	for _, m := range c.Matches {
		if change, ok := m.change(m.leadingMetric()); ok {
			all = append(all, change)
		}
	}
	return all
}

// change returns the change in one metric, if that was compared.
func (m *Match) change(metric Metric) (Change, bool) {
	i := slices.IndexFunc(m.Changes, func(ch Change) bool { return ch.Metric == metric })
	if i < 0 {
		return Change{}, false
	}
	return m.Changes[i], true
}

// Failures returns a line for each side of a match that has failed repeats.
func (c *Comparison) Failures() []string {
	var lines []string
	add := func(m *Match, side string, cell *Cell) {
		if n, reason := cell.Failures(); n > 0 {
			lines = append(lines, fmt.Sprintf("%s: %d of %d %s repeats failed: %s",
				m.Name(), n, cell.Repeats(), side, firstLine(reason)))
		}
	}
	for _, m := range c.Matches {
		add(m, "new", m.New)
		add(m, "old", m.Old)
	}
	return lines
}

// warnAboutUnmatched warns about what was measured on one side only.
func (c *Comparison) warnAboutUnmatched() {
	var onlyOld, onlyNew []string
	for _, m := range c.Matches {
		hasOld, hasNew := m.Old.HasFigures(), m.New.HasFigures()
		switch {
		case hasOld && !hasNew:
			onlyOld = append(onlyOld, m.Name())
		case hasNew && !hasOld:
			onlyNew = append(onlyNew, m.Name())
		}
	}
	if len(onlyOld) > 0 {
		c.warnf("measured only in the old results: %s", joinFirstFew(onlyOld, "; "))
	}
	if len(onlyNew) > 0 {
		c.warnf("measured only in the new results: %s", joinFirstFew(onlyNew, "; "))
	}
}

// joinFirstFew lists the first few names, and counts the rest.
func joinFirstFew(names []string, separator string) string {
	const maxNamed = 5
	if len(names) > maxNamed {
		names = append(names[:maxNamed:maxNamed], fmt.Sprintf("and %d more", len(names)-maxNamed))
	}
	return strings.Join(names, separator)
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

func (c *Comparison) warnf(format string, args ...any) {
	c.Warnings = append(c.Warnings, fmt.Sprintf(format, args...))
}
