// Package stats lines records up so that like is compared with like, and says
// what their repeats support.
//
// [Tables] sorts records into cells (table.go, axes.go). A [Cell] summarizes its
// repeats as an [Estimate]. [Cell.Against] compares two cells: it pairs their
// repeats (pairs.go), takes out a fast drift (drift.go), puts an interval around
// the shift between them (shift.go), counts the repeats that lie far out (tails.go),
// and gives a [Verdict] (difference.go). A [Comparison] does that for every metric
// of an old and a new program. A [Gate] makes a [Judgement] of each, and says
// whether the new one passes.
//
// simulation_test.go measures how often each of those is wrong.
package stats

import (
	"cmp"
	"slices"

	"github.com/busyhour/busyhour/internal/measure"
)

// A Table is one benchmark: a row for each point, a column for each implementation.
type Table struct {
	Bench   string
	View    measure.View
	Axes    []string       // the parameters that tell points apart
	Fixed   measure.Params // those that are the same throughout
	Impls   []string       // in the order first seen
	Metrics []Metric       // all that any cell has
	Points  []*Point

	baseline string
	first    map[string]*measure.Record // of each implementation
	byParts  map[[2]string]string       // implementations, by server and command
}

// A Point is one combination of parameters.
type Point struct {
	Params measure.Params // the table's Axes, as far as the records have them
	Impls  []string       // those that have a cell here, in the table's order
	Cells  map[string]*Cell
}

// Baseline returns the implementation that the others are compared with: the one
// that the run named, or else the first that has figures.
func (t *Table) Baseline() string { return t.baseline }

// BaselineOf returns what an implementation is compared with, which is itself for
// a baseline. Where several servers meet several commands, and the run named just
// a server or a command, each is compared with the pair that differs only in that.
func (t *Table) BaselineOf(impl string) string {
	if base, ok := t.counterpart(impl, t.View.Baseline); ok {
		return base
	}
	return t.baseline
}

// counterpart finds the implementation that is like impl, but for having the name.
func (t *Table) counterpart(impl, name string) (string, bool) {
	if name == "" {
		return "", false
	}
	if t.first[name] != nil {
		return name, true
	}
	r := t.first[impl]
	if r == nil || r.Impl != r.Server+"/"+r.Command {
		return "", false
	}
	if base, ok := t.byParts[[2]string{name, r.Command}]; ok {
		return base, true
	}
	base, ok := t.byParts[[2]string{r.Server, name}]
	return base, ok
}

// First returns an implementation's first record.
func (t *Table) First(impl string) *measure.Record { return t.first[impl] }

// Tables groups records by benchmark, in the order first seen.
func Tables(records []measure.Record) []*Table {
	var tables []*Table
	for _, group := range byBench(ByTarget(records)) {
		t := newTable(group)
		t.fill(group)
		tables = append(tables, t)
	}
	return tables
}

func byBench(records []measure.Record) [][]*measure.Record {
	var groups [][]*measure.Record
	index := map[string]int{}
	for i := range records {
		r := &records[i]
		if _, ok := index[r.Bench]; !ok {
			index[r.Bench] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[r.Bench]] = append(groups[index[r.Bench]], r)
	}
	return groups
}

func newTable(records []*measure.Record) *Table {
	t := &Table{Bench: records[0].Bench, View: records[0].View}
	t.View.Baseline = records[len(records)-1].View.Baseline // a resumed run may have named another
	t.Axes, t.Fixed = axesOf(records)
	return t
}

func (t *Table) fill(records []*measure.Record) {
	t.findImpls(records)

	points := map[string]*Point{}
	pointAt := func(params measure.Params) *Point {
		at := key(params)
		if points[at] == nil {
			points[at] = &Point{Params: params, Cells: map[string]*Cell{}}
			t.Points = append(t.Points, points[at])
		}
		return points[at]
	}

	metrics, hasFigures := map[Metric]bool{}, map[string]bool{}
	var withoutFigures []*measure.Record
	for _, r := range records {
		if !HasFigures(r) {
			withoutFigures = append(withoutFigures, r)
			continue
		}
		pointAt(pick(r.Params, t.Axes)).add(r)
		hasFigures[r.Impl] = true
		for name := range Figures(*r) {
			metrics[Metric(name)] = true
		}
	}
	t.Metrics = sortedKeys(metrics)

	for _, r := range withoutFigures {
		// A trial that never printed its own parameters stands for every point
		// that it would have given.
		params := pick(r.Params, t.Axes)
		var at []*Point
		if len(params) < len(t.Axes) {
			at = slices.DeleteFunc(slices.Clone(t.Points), func(p *Point) bool { return !includes(p.Params, params) })
		}
		if len(at) == 0 {
			at = append(at, pointAt(params))
		}
		for _, p := range at {
			p.add(r)
		}
	}
	sortPoints(t.Points, t.Axes)
	t.sortImplsOfPoints()

	if hasFigures[t.View.Baseline] {
		t.baseline = t.View.Baseline
	} else if i := slices.IndexFunc(t.Impls, func(impl string) bool { return hasFigures[impl] }); i >= 0 {
		t.baseline = t.Impls[i]
	}
}

func (t *Table) findImpls(records []*measure.Record) {
	t.first, t.byParts = map[string]*measure.Record{}, map[[2]string]string{}
	for _, r := range records {
		if t.first[r.Impl] == nil {
			t.Impls = append(t.Impls, r.Impl)
			t.first[r.Impl] = r
			t.byParts[[2]string{r.Server, r.Command}] = r.Impl
		}
	}
}

func (t *Table) sortImplsOfPoints() {
	place := map[string]int{}
	for i, impl := range t.Impls {
		place[impl] = i
	}
	for _, p := range t.Points {
		slices.SortFunc(p.Impls, func(a, b string) int { return cmp.Compare(place[a], place[b]) })
	}
}

func (p *Point) add(r *measure.Record) {
	if p.Cells[r.Impl] == nil {
		p.Cells[r.Impl] = new(Cell)
		p.Impls = append(p.Impls, r.Impl)
	}
	p.Cells[r.Impl].Add(r)
}
