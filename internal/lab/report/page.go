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

type page struct {
	Style             template.CSS
	Summary           string
	Cautions          []string // what a reader must know before the findings
	Sections          []section
	Machine, Versions []fact
	Notes             notes
	Repeated          bool // some figures are medians of repeats
	Workers           []crew
}

type section struct {
	Bench, About, Fixed string
	Finding, Beside     string
	Others              []string
	Grids               []grid
	Matrices            []matrix
	Notes               []string // on how to read the tables
	ChartNotes          []string
	Legend              []swatch
	Charts              []chart

	// What a single load, tune, soak and --profile add.
	Alarm    bool // the finding is bad news
	Facts    []fact
	Panels   []panel
	Sites    []site
	Profiles []profiled
}

type swatch struct {
	Name   string
	Colour int
}

// HTML draws the report of some results.
func HTML(results *measure.Results) ([]byte, error) {
	records := results.Records
	plain, diagnoses := diagnose(records)
	all, tables := stats.Tables(records), stats.Tables(plain)
	p := page{Style: template.CSS(pageStyle), Summary: summary(records, all), Notes: notesOf(records, all)}
	p.Repeated = len(plain) > 0 || slices.ContainsFunc(records, func(r measure.Record) bool { return r.Tune != nil })

	p.Workers, p.Cautions = crews(records), append(p.Cautions, partialCautions(records)...)

	var mixed bool
	if p.Machine, p.Versions, mixed = environment(records); mixed {
		p.Cautions = append(p.Cautions, "These results come from machines that differ. Compare only within one point of a sweep.")
	}
	p.addConditions(records)
	if len(results.Warnings) > 0 {
		p.Cautions = append(p.Cautions, "The result file has lines that could not be read, and they are left out.")
	}
	if slices.ContainsFunc(tables, lacksRepeats) {
		p.Cautions = append(p.Cautions, "Some figures rest on fewer than "+count(stats.MinRepeats, "repeat")+", and so have no interval.")
	}

	palette := map[string]int{}
	for _, t := range tables {
		s := section{Bench: t.Bench, About: t.View.About, Fixed: t.Fixed.String(), Beside: beside(t, tables)}
		s.Grids, s.Matrices, s.Notes = []grid{newGrid(t)}, matrices(t), tableNotes(t)
		s.Finding, s.Others = findings(t)
		paint := painter{Table: t, colours: assignColours(palette, t.Impls)}
		for _, impl := range measuredImpls(t) {
			s.Legend = append(s.Legend, swatch{impl, paint.colours[impl] % colours})
		}
		// Matrices stand in for charts in which the colours would repeat.
		if s.Matrices == nil || len(s.Legend) <= colours {
			s.Charts = slices.Concat(paint.sweepCharts(), paint.percentileCharts(), paint.seriesCharts())
			s.ChartNotes = paint.notes
		}
		s.Profiles = profilesIn(t)
		p.Sections = append(p.Sections, s)
	}
	p.Sections = append(p.Sections, diagnoses...)

	tmpl, err := template.New("page").Funcs(template.FuncMap{"count": count, "total": total}).Parse(workersTemplate + pageTemplate)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = tmpl.Execute(&out, p)
	return out.Bytes(), err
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
