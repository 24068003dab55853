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
	Points  []*Point       // sorted by their parameters

	baseline string
	first    map[string]*measure.Record  // of each implementation
	byPair   map[serverAndCommand]string // implementations, by server and command
}

type serverAndCommand struct{ server, command string }

// A Point is one combination of parameters.
type Point struct {
	Params measure.Params // the table's Axes, as far as the records have them
	Impls  []string       // those that have a cell here, in the table's order
	Cells  map[string]*Cell
}

// Baseline returns the implementation that the others are compared with: the one
// that the run named, or else the first that has figures.
func (t *Table) Baseline() string { return t.baseline }

// BaselineOf returns the implementation that impl is compared with. For a baseline that is
// impl itself.
//
// If several servers meet several commands, the run may have named just a server or a command.
// Each pair is then compared with the pair that differs from it only in that.
func (t *Table) BaselineOf(impl string) string {
	if base, ok := t.counterpart(impl, t.View.Baseline); ok {
		return base
	}
	return t.baseline
}

// counterpart finds the baseline for impl, given the name that the user chose. That is the
// implementation with that name, or else impl with its server or its command replaced.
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
	if base, ok := t.byPair[serverAndCommand{name, r.Command}]; ok {
		return base, true
	}
	base, ok := t.byPair[serverAndCommand{r.Server, name}]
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

// byBench groups records by benchmark, in the order first seen.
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

// newTable returns an empty table with the axes of the given records.
func newTable(records []*measure.Record) *Table {
	t := &Table{Bench: records[0].Bench, View: records[0].View}
	t.View.Baseline = records[len(records)-1].View.Baseline // a resumed run may have named another
	t.Axes, t.Fixed = axesOf(records)
	return t
}

// fill sorts records into the table's cells, and chooses its baseline.
func (t *Table) fill(records []*measure.Record) {
	t.findImpls(records)

	points := map[string]*Point{}
	pointAt := func(params measure.Params) *Point {
		key := paramsKey(params)
		if points[key] == nil {
			points[key] = &Point{Params: params, Cells: map[string]*Cell{}}
			t.Points = append(t.Points, points[key])
		}
		return points[key]
	}

	metrics := map[Metric]bool{}
	hasFigures := map[string]bool{} // by implementation
	var withoutFigures []*measure.Record
	for _, r := range records {
		if !HasFigures(r) {
			withoutFigures = append(withoutFigures, r)
			continue
		}
		pointAt(selectParams(r.Params, t.Axes)).add(r)
		hasFigures[r.Impl] = true
		for name := range Figures(*r) {
			metrics[Metric(name)] = true
		}
	}
	t.Metrics = sortedKeys(metrics)

	// A trial that crashed never printed its own parameters. It counts against every point
	// that it might have given, so it can be placed only now that those are known.
	for _, r := range withoutFigures {
		params := selectParams(r.Params, t.Axes)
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
	t.chooseBaseline(hasFigures)
}

// chooseBaseline takes the implementation that the run named, or else the first with figures.
func (t *Table) chooseBaseline(hasFigures map[string]bool) {
	for _, impl := range slices.Concat([]string{t.View.Baseline}, t.Impls) {
		if hasFigures[impl] {
			t.baseline = impl
			return
		}
	}
}

// findImpls lists the implementations in the order first seen, and indexes them.
func (t *Table) findImpls(records []*measure.Record) {
	t.first = map[string]*measure.Record{}
	t.byPair = map[serverAndCommand]string{}
	for _, r := range records {
		if t.first[r.Impl] == nil {
			t.Impls = append(t.Impls, r.Impl)
			t.first[r.Impl] = r
			t.byPair[serverAndCommand{r.Server, r.Command}] = r.Impl
		}
	}
}

// ImplOf returns the implementation that is the given server with the given command, or "".
func (t *Table) ImplOf(server, command string) string {
	return t.byPair[serverAndCommand{server, command}]
}

// sortImplsOfPoints puts each point's implementations in the table's order.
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
