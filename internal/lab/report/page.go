package report

import (
	"bytes"
	"cmp"
	_ "embed"
	"fmt"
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
	Workers           []crew
}

// A section is the details of one benchmark.
type section struct {
	ID                  string
	Open                bool // it is not folded away
	Bench, About, Fixed string
	Finding, Beside     string
	Others              []string
	Grids               []grid
	Matrices            []matrix
	Notes               []string // on how to read the tables
	ChartNotes          []string
	Legend              []swatch
	Bars                []barGroup
	Charts              []chart

	// What a single load, tune, soak and --profile add.
	Alarm    bool // the finding is bad news
	Load     *loadFacts
	Facts    []fact
	Panels   []panel
	Sites    []site
	Profiles []profiled
	Ladders  []ladder // of a capture

	// What its question is answered from.
	view     measure.View
	records  []*measure.Record
	table    *stats.Table // nil for a load, a tuning or a soak, which have the fields below
	kind     string       // which of those it is
	heading  string       // if the suite asks no question; by default Bench
	sure     string
	lead     *panel
	leadBars []barGroup // in place of lead
	isAside  bool       // it is one repeat of a suite, and a table speaks for all
}

type swatch struct {
	Name   string
	Colour int
}

// HTML draws the report of some results.
func HTML(results *measure.Results) ([]byte, error) {
	records := results.Records
	sections, all := sectionsOf(records), stats.Tables(records)
	var tables []*stats.Table
	for _, s := range sections {
		if s.table != nil {
			tables = append(tables, s.table)
		}
	}
	p := page{Style: template.CSS(pageStyle), Summary: summary(records, all), Notes: notesOf(records, all)}
	p.Repeated = len(tables) > 0 || slices.ContainsFunc(records, func(r measure.Record) bool { return r.Tune != nil })

	p.Workers, p.Cautions = crews(records), append(p.Cautions, partialCautions(records)...)

	var mixed bool
	p.Machine, p.Versions, mixed = environment(records)
	if mixed {
		p.Cautions = append(p.Cautions, "These results come from machines that differ. Compare only within one point of a sweep.")
	}
	p.addConditions(records)
	if len(results.Warnings) > 0 {
		p.Cautions = append(p.Cautions, "The result file has lines that could not be read, and they are left out.")
	}
	// No answer rests on a benchmark in the background, so it casts no doubt on the top of the page.
	if slices.ContainsFunc(tables, func(t *stats.Table) bool { return !t.View.Question.Background && lacksRepeats(t) }) {
		p.Cautions = append(p.Cautions, "Some figures rest on fewer than "+count(stats.MinRepeats, "repeat")+", and so have no interval.")
	}

	palette := map[string]int{}
	for _, s := range sections {
		if s.table != nil {
			s.draw(palette)
		}
	}
	p.Questions, p.Rest = questionsOf(records, sections)
	p.Asked = slices.ContainsFunc(p.Questions, func(q *question) bool { return q.asked })
	p.Title = Title(records)
	if len(sections) == 1 {
		sections[0].unfold()
		if sections[0].table == nil && len(records) > 0 && records[0].Target != "" {
			p.Title = cmp.Or(p.Title, fmt.Sprintf("%s: %s", sections[0].kind, records[0].Target))
		}
	}
	p.Title = cmp.Or(p.Title, "Benchmark report")

	tmpl, err := template.New("page").Funcs(template.FuncMap{"count": count, "total": total, "phrases": phrases}).Parse(workersTemplate + ladderTemplate + pageTemplate)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = tmpl.Execute(&out, p)
	return out.Bytes(), err
}

// draw gives the section of a table its grids and charts.
func (s *section) draw(palette map[string]int) {
	t := s.table
	s.Grids, s.Matrices, s.Notes = []grid{newGrid(t)}, matrices(t), tableNotes(t)
	paint := painter{Table: t, colours: assignColours(palette, t.Impls)}
	s.Legend = paint.legend()
	// Matrices stand in for charts in which the colours would repeat.
	if s.Matrices == nil || len(s.Legend) <= colours {
		s.Bars = paint.barCharts()
		s.Charts = slices.Concat(paint.sweepCharts(), paint.percentileCharts(), paint.seriesCharts())
		s.ChartNotes = paint.notes
	}
	s.Panels = drawn(capacityPanelOf(t))
	s.Profiles = profilesIn(t)
}

// unfold opens a section, without the charts that its answer shows just above it.
func (s *section) unfold() {
	s.Open = true
	if s.lead != nil && len(s.Panels) > 0 && s.Panels[0].Title == s.lead.Title {
		s.Panels[0].Charts = s.Panels[0].Charts[len(s.lead.Charts):]
		s.Panels = drawn(s.Panels...)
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

// assignColours keeps each name's colour from earlier sections, while the
// colours last.
func assignColours(palette map[string]int, impls []string) map[string]int {
	own := map[string]int{}
	for i, impl := range impls {
		if _, ok := palette[impl]; !ok {
			palette[impl] = len(palette)
		}
		own[impl] = i
	}
	if len(palette) > colours {
		return own
	}
	return palette
}

func total(all []*note) (trials int) {
	for _, n := range all {
		trials += n.Trials
	}
	return trials
}

func lacksRepeats(t *stats.Table) bool {
	for _, p := range t.Points {
		for _, c := range p.Cells {
			if c.HasFigures() && len(c.Measured) < stats.MinRepeats {
				return true
			}
		}
	}
	return false
}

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
