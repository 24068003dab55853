package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/lab/stats"
	"github.com/busyhour/busyhour/internal/lab/tune"
	"github.com/busyhour/busyhour/internal/measure"
)

// A section is the details of one benchmark.
type section struct {
	ID      string // its anchor on the page
	Open    bool   // it is not folded away
	Bench   string
	About   string
	Fixed   string   // the parameters that do not vary
	Finding string   // what the figures show, in words
	Beside  string   // the finding of the benchmark that is shown beside this one
	Others  []string // further findings

	Grids    []grid
	Matrices []matrix
	Notes    []string // on how to read the tables

	Legend     []swatch
	Bars       []barGroup
	Charts     []chart
	ChartNotes []string // on how the charts differ from the tables

	// These are mostly for a single load, a tuning, a soak or a capture.
	Alarm    bool // the finding is bad news
	Load     *loadFacts
	Facts    []fact
	Panels   []panel
	Sites    []site
	Profiles []profileView
	Ladders  []ladder

	// These are what its question is answered from.
	view    measure.View
	records []*measure.Record
	table   *stats.Table

	// A section without a table brings its own answer: Finding, and these.
	kind           string // such as "Load test", for the title of the page
	heading        string // the question, if the suite asks none; by default Bench
	certainty      string // the text of "How sure"
	answerChart    *panel
	answerBars     []barGroup // in place of answerChart
	isSingleRepeat bool       // it is one repeat of a suite, so the table of all repeats answers instead
}

// sectionsOf returns a section for each table, and then those that stand alone. The sections
// of tables have their findings, but no grids or charts yet.
func sectionsOf(records []measure.Record) []*section {
	tabulated, standalone := splitStandalone(records)
	tables := stats.Tables(tabulated)

	var sections []*section
	for _, t := range tables {
		s := &section{
			Bench:   t.Bench,
			About:   t.View.About,
			Fixed:   t.Fixed.String(),
			Beside:  besideText(t, tables),
			view:    t.View,
			records: recordsOf(t),
			table:   t,
		}
		s.Finding, s.Others = findings(t)
		sections = append(sections, s)
	}

	for i := range standalone {
		sections = append(sections, &standalone[i])
	}
	for i, s := range sections {
		s.ID = fmt.Sprint("bench-", i)
	}
	return sections
}

// splitStandalone makes the sections that are not tables: one for each tuning, capture and
// soak, and for some loads. It also returns the records that belong in tables. A load may be
// in both.
func splitStandalone(records []measure.Record) (tabulated []measure.Record, sections []section) {
	records = stats.ByTarget(records)
	for _, study := range tune.Studies(records) {
		sections = append(sections, tuneSection(study))
	}
	sections = append(sections, captureSections(records)...)

	loads := loadsWithOwnSection(records)
	recordsInBench := map[string]int{}
	for _, r := range records {
		recordsInBench[r.Bench]++
	}

	for i := range records {
		r := &records[i]
		inTable := r.Tune == nil && r.Soak == nil && r.Trace == nil
		switch {
		// A tuning lists its leak checks itself. Only a leak needs a section, to show where it is.
		case r.Soak != nil && (r.Tune == nil || r.Soak.Verdict == measure.Leak):
			sections = append(sections, soakSection(r))
		case slices.Contains(loads, r):
			inTable = recordsInBench[r.Bench] > 1
			sections = append(sections, loadSection(r, inTable))
		}
		if inTable {
			tabulated = append(tabulated, *r)
		}
	}
	return tabulated, sections
}

// text formats a section for a terminal. The finding comes last, where it stays on the screen.
func (s section) text() string {
	var b strings.Builder
	fmt.Fprintln(&b, strings.TrimSpace(s.Bench+"  "+s.Fixed))
	for _, g := range s.Grids {
		fmt.Fprintln(&b, g.text())
	}

	for _, note := range s.Notes {
		fmt.Fprint(&b, note, "\n\n")
	}
	if len(s.Facts) > 0 {
		fmt.Fprintln(&b, factsText(s.Facts))
	}
	for _, p := range s.Profiles {
		b.WriteString(p.text())
	}

	const maxCallers = 3
	for _, site := range s.Sites {
		fmt.Fprintf(&b, "%s at %s\n", site.Growth, site.Place)
		for _, caller := range site.Callers[:min(maxCallers, len(site.Callers))] {
			fmt.Fprintf(&b, "    from %s\n", caller)
		}
	}

	if len(s.Sites) > 0 {
		b.WriteString("\n")
	}
	return b.String() + strings.Join(append(slices.Clone(s.Others), s.Finding), "\n") + "\n\n"
}

// draw gives the section of a table its grids and charts.
func (s *section) draw(palette map[string]int) {
	t := s.table
	s.Grids = []grid{newGrid(t)}
	s.Matrices = matrices(t)
	s.Notes = tableNotes(t)

	paint := painter{Table: t, colours: assignColours(palette, t.Impls)}
	s.Legend = paint.legend()
	// With more lines than colours, a chart cannot be read. The matrices then replace it.
	if s.Matrices == nil || len(s.Legend) <= numColours {
		s.Bars = paint.barCharts()
		s.Charts = slices.Concat(paint.sweepCharts(), paint.percentileCharts(), paint.seriesCharts())
		s.ChartNotes = paint.notes
	}
	s.Panels = nonEmptyPanels(capacityPanelOf(t))
	s.Profiles = profilesIn(t)
}

// unfold opens a section. It removes the charts that its answer shows just above it.
func (s *section) unfold() {
	s.Open = true
	if s.answerChart != nil && len(s.Panels) > 0 && s.Panels[0].Title == s.answerChart.Title {
		s.Panels[0].Charts = s.Panels[0].Charts[len(s.answerChart.Charts):]
		s.Panels = nonEmptyPanels(s.Panels...)
	}
}

// groupBy groups items by a key. The groups, and the items in each, are in the order first
// seen.
func groupBy[T any, K comparable](items []T, keyOf func(T) K) [][]T {
	var groups [][]T
	index := map[K]int{}
	for _, item := range items {
		key := keyOf(item)
		i, ok := index[key]
		if !ok {
			i = len(groups)
			index[key] = i
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}
