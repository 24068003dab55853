package main

import (
	"fmt"
	"io"
	"strings"
)

// A report gathers what the parts measured.
type report struct {
	comparisons []*comparison
	tables      []*table
}

func (r *report) print(w io.Writer) {
	for _, t := range append(comparisonTables(r.comparisons), r.tables...) {
		t.print(w)
	}
}

// A table is a section of Markdown.
type table struct {
	title, lead string
	header      []string
	rows        [][]string
	notes       []string
}

func (t *table) print(w io.Writer) {
	if len(t.rows)+len(t.notes) == 0 {
		return
	}
	fmt.Fprintf(w, "## %s\n\n", t.title)
	if t.lead != "" {
		fmt.Fprintf(w, "%s\n\n", t.lead)
	}
	if len(t.rows) > 0 {
		fmt.Fprintf(w, "| %s |\n|%s\n", strings.Join(t.header, " | "), strings.Repeat(" --- |", len(t.header)))
		for _, row := range t.rows {
			fmt.Fprintf(w, "| %s |\n", strings.Join(row, " | "))
		}
		fmt.Fprintln(w)
	}
	if len(t.notes) > 0 {
		fmt.Fprintf(w, "- %s\n\n", strings.Join(t.notes, "\n- "))
	}
}

func duration(nanoseconds float64) string { return inUnits(nanoseconds, " ns", " µs", " ms", " s") }
func size(bytes float64) string           { return inUnits(bytes, " B", " kB", " MB", " GB") }
func count(n float64) string              { return inUnits(n, "", " k", " M", " G") }

// speedUp returns a time, and how many times faster than another that is.
func speedUp(ours, theirs float64) string {
	return fmt.Sprintf("%s, **%.1f×**", duration(ours), theirs/ours)
}

// inUnits gives x to three figures, in units that are a thousand apart.
func inUnits(x float64, units ...string) string {
	for x >= 999.5 && len(units) > 1 {
		x /= 1000
		units = units[1:]
	}
	return fmt.Sprintf("%.3g%s", x, units[0])
}
