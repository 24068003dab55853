package report

import (
	"bytes"
	_ "embed"
	"html/template"
	"slices"
	"strings"
	"time"

	"github.com/busyhour/busyhour/internal/lab/stats"
	"github.com/busyhour/busyhour/internal/measure"
)

var (
	//go:embed page.html
	pageTemplate string
	//go:embed page.css
	pageStyle string
)

// A page is the data for page.html.
type page struct {
	Style             template.CSS
	Title, Summary    string
	Cautions          []string // what a reader must know before the answers
	Questions         []*question
	Asked             bool       // the questions are the suite's
	Rest              []*section // those that answer no question
	Machine, Versions []fact
	Notes             notes
	Repeated          bool // some figures are medians of repeats
	Workers           []workerTable
}

// A swatch is one entry of a legend.
type swatch struct {
	Name   string
	Colour int
}

// HTML draws the report of some results.
func HTML(results *measure.Results) ([]byte, error) {
	functions := template.FuncMap{"count": count, "total": totalTrials, "phrases": phrases}
	tmpl, err := template.New("page").Funcs(functions).Parse(workersTemplate + ladderTemplate + pageTemplate)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = tmpl.Execute(&out, newPage(results))
	return out.Bytes(), err
}

// newPage works out everything that the page shows.
func newPage(results *measure.Results) *page {
	records := results.Records
	sections := sectionsOf(records)
	var tables []*stats.Table
	palette := map[string]int{}
	for _, s := range sections {
		if s.table != nil {
			s.draw(palette)
			tables = append(tables, s.table)
		}
	}

	benchmarks := stats.Tables(records) // including those that are not shown as tables
	p := &page{
		Style:    template.CSS(pageStyle),
		Title:    pageTitle(records, sections),
		Summary:  summary(records, benchmarks),
		Notes:    notesOf(records, benchmarks),
		Workers:  workerTables(records),
		Repeated: len(tables) > 0 || slices.ContainsFunc(records, func(r measure.Record) bool { return r.Tune != nil }),
	}
	p.addMachineAndCautions(results, tables)

	p.Questions, p.Rest = questionsOf(records, sections)
	p.Asked = slices.ContainsFunc(p.Questions, func(q *question) bool { return q.asked })
	if len(sections) == 1 {
		sections[0].unfold()
	}
	return p
}

// pageTitle returns the suite's title, or else one that names the target of a single load.
func pageTitle(records []measure.Record, sections []*section) string {
	if title := Title(records); title != "" {
		return title
	}
	if len(sections) == 1 && sections[0].table == nil && records[0].Target != "" {
		return sections[0].kind + ": " + records[0].Target
	}
	return "Benchmark report"
}

// addMachineAndCautions describes the machine, and lists the reasons to doubt the answers.
func (p *page) addMachineAndCautions(results *measure.Results, tables []*stats.Table) {
	p.Cautions = partialCautions(results.Records)

	var mixed bool
	p.Machine, p.Versions, mixed = environment(results.Records)
	if mixed {
		p.Cautions = append(p.Cautions, "These results come from machines that differ. Compare only within one point of a sweep.")
	}
	p.addConditions(results.Records)

	if len(results.Warnings) > 0 {
		p.Cautions = append(p.Cautions, "The result file has lines that could not be read, and they are left out.")
	}

	// No answer rests on a background benchmark, so its repeats do not matter here.
	if slices.ContainsFunc(tables, func(t *stats.Table) bool { return !t.View.Question.Background && lacksRepeats(t) }) {
		enough := count(stats.MinRepeats, "repeat")
		p.Cautions = append(p.Cautions, "Some figures rest on fewer than "+enough+", and so have no interval.")
	}
}

// measuredImpls lists the implementations that have figures.
func measuredImpls(t *stats.Table) []string {
	hasFigures := map[string]bool{}
	for _, p := range t.Points {
		for impl, c := range p.Cells {
			hasFigures[impl] = hasFigures[impl] || c.HasFigures()
		}
	}
	return slices.DeleteFunc(slices.Clone(t.Impls), func(impl string) bool { return !hasFigures[impl] })
}

// assignColours returns a colour for each implementation. Palette holds those of earlier
// sections, and is extended, so that a name keeps its colour. Once the palette has more names
// than there are colours, each section numbers its own.
func assignColours(palette map[string]int, impls []string) map[string]int {
	own := map[string]int{}
	for i, impl := range impls {
		if _, ok := palette[impl]; !ok {
			palette[impl] = len(palette)
		}
		own[impl] = i
	}
	if len(palette) > numColours {
		return own
	}
	return palette
}

// totalTrials counts the records that some notes concern.
func totalTrials(all []*note) (trials int) {
	for _, n := range all {
		trials += n.Trials
	}
	return trials
}

// lacksRepeats reports whether any cell has too few repeats for an interval.
func lacksRepeats(t *stats.Table) bool {
	return anyCell(t, func(c *stats.Cell) bool { return c.HasFigures() && len(c.Measured) < stats.MinRepeats })
}

// summary returns the line under the page's title: what was measured, when, and on what.
func summary(records []measure.Record, tables []*stats.Table) string {
	parts := []string{count(len(records), "result") + " of " + count(len(tables), "benchmark")}
	var first time.Time
	for _, r := range records {
		if !r.Time.IsZero() && (first.IsZero() || r.Time.Before(first)) {
			first = r.Time
		}
	}
	if !first.IsZero() {
		parts = append(parts, first.UTC().Format("2 January 2006, 15:04 UTC"))
	}
	if cpus, cores := stats.EnvValues(records, "cpu"), stats.EnvValues(records, "cores"); len(cpus) == 1 && len(cores) == 1 {
		parts = append(parts, cpus[0]+", cores: "+cores[0])
	}
	return strings.Join(parts, " · ")
}
