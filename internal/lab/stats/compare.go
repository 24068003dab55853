package stats

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"golang.org/x/perf/benchmath"

	"github.com/busyhour/busyhour/internal/measure"
)

// A Change is one metric of one cell, in two sets of results.
type Change struct {
	Table       *Table // the new one
	Params      measure.Params
	Impl        string
	Metric      Metric
	Old, New    Estimate
	P           float64 // of the Mann-Whitney U test
	Significant bool
}

// Cell names what changed, as in "attach ues=1000 go".
func (c Change) Cell() string { return cellName(c.Table.Bench, c.Params, c.Impl) }

// Delta returns the change of the median, as a fraction of the old one.
func (c Change) Delta() float64 {
	if c.Old.Median == c.New.Median {
		return 0
	}
	return (c.New.Median - c.Old.Median) / math.Abs(c.Old.Median)
}

// WorseBy reports whether the change is significant, and is for the worse by
// more than a fraction.
func (c Change) WorseBy(fraction float64) bool {
	return c.Significant && c.Delta()*c.Metric.Worse() > fraction
}

// A Comparison is what changed between two sets of results.
type Comparison struct {
	Changes  []Change
	Broken   []string // cells that succeeded before, and have failures now
	Warnings []string
}

// Compare tests each metric of each cell that both sets have.
func Compare(before, after []measure.Record) Comparison {
	var c Comparison
	c.warnOfMachines(before, after)

	// Both sides take their axes from all the records, so that their points match.
	all := slices.Concat(before, after)
	isOld := map[*measure.Record]bool{}
	for i := range before {
		isOld[&all[i]] = true
	}
	for _, group := range byBench(all) {
		old := newTable(group)
		now := *old
		old.fill(slices.DeleteFunc(slices.Clone(group), func(r *measure.Record) bool { return !isOld[r] }))
		now.fill(slices.DeleteFunc(group, func(r *measure.Record) bool { return isOld[r] }))
		c.compareTables(old, &now)
		c.warnOfUnmatched(old, &now, "old")
		c.warnOfUnmatched(&now, old, "new")
	}

	// With fewer, no outcome of the test reaches 5%.
	const fewest = 4
	if slices.ContainsFunc(c.Changes, func(ch Change) bool { return !ch.Significant && min(ch.Old.N, ch.New.N) < fewest }) {
		c.warnf("some results have too few repeats for the test to find any change; it needs %d on each side", fewest)
	}
	return c
}

func (t *Table) cellsByPoint() map[string]map[string]*Cell {
	cells := map[string]map[string]*Cell{}
	for _, p := range t.Points {
		cells[key(p.Params)] = p.Cells
	}
	return cells
}

func (c *Comparison) compareTables(old, now *Table) {
	oldCells := old.cellsByPoint()
	for _, p := range now.Points {
		for _, impl := range now.Impls {
			a, b := oldCells[key(p.Params)][impl], p.Cells[impl]
			if a == nil || b == nil {
				continue
			}
			if len(a.OK) > 0 && a.failure() == nil && b.failure() != nil {
				c.Broken = append(c.Broken, cellName(now.Bench, p.Params, impl)+" now fails: "+b.failure().Reason)
			}
			for _, m := range now.Metrics {
				if len(a.values[m]) == 0 || len(b.values[m]) == 0 {
					continue
				}
				test := benchmath.AssumeNothing.Compare(sample(a.values[m]), sample(b.values[m]))
				c.Changes = append(c.Changes, Change{now, p.Params, impl, m, a.Estimate(m), b.Estimate(m), test.P, test.P < test.Alpha})
			}
		}
	}
}

func (c *Cell) failure() *measure.Record {
	for _, r := range c.NotOK {
		if r.Status == measure.Failed {
			return r
		}
	}
	return nil
}

func (c *Comparison) warnOfUnmatched(t, other *Table, side string) {
	var names []string
	otherCells := other.cellsByPoint()
	for _, p := range t.Points {
		for _, impl := range t.Impls {
			a, b := p.Cells[impl], otherCells[key(p.Params)][impl]
			if a != nil && len(a.OK) > 0 && (b == nil || len(b.OK) == 0) {
				names = append(names, cellName(t.Bench, p.Params, impl))
			}
		}
	}
	const most = 3
	if len(names) > most {
		names = append(names[:most], fmt.Sprintf("and %d more", len(names)-most))
	}
	if len(names) > 0 {
		c.warnf("measured only in the %s results: %s", side, strings.Join(names, "; "))
	}
}

func cellName(bench string, params measure.Params, impl string) string {
	return strings.Join(strings.Fields(bench+" "+params.String()+" "+impl), " ")
}

func (c *Comparison) warnOfMachines(before, after []measure.Record) {
	var differences []string
	for _, name := range measure.MachineKeys {
		old, now := EnvValues(before, name), EnvValues(after, name)
		if len(old) > 0 && len(now) > 0 && !slices.Equal(old, now) {
			differences = append(differences, fmt.Sprintf("%s was %s and is %s", name, strings.Join(old, ", "), strings.Join(now, ", ")))
		}
	}
	if len(differences) > 0 {
		c.warnf("the machines differ, so a change may not be the software's: %s", strings.Join(differences, "; "))
	}
}

// EnvValues returns the distinct values that records give for a key of env.
func EnvValues(records []measure.Record, name string) []string {
	var values []string
	for _, r := range records {
		if v, ok := r.Env[name]; ok {
			text := fmt.Sprint(v)
			if bytes, ok := v.(float64); ok && strings.HasSuffix(name, "_bytes") {
				// Rounded, as the same machine boots with a few pages more or less.
				text = fmt.Sprintf("%.3g GiB", bytes/(1<<30))
			}
			if !slices.Contains(values, text) {
				values = append(values, text)
			}
		}
	}
	slices.Sort(values)
	return values
}

func (c *Comparison) warnf(format string, args ...any) {
	c.Warnings = append(c.Warnings, fmt.Sprintf(format, args...))
}
