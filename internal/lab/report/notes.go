package report

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/lab/stats"
	"github.com/busyhour/busyhour/internal/measure"
)

// A note is something said of several trials, said once.
type note struct {
	Text   string
	Output string // of the first of them
	Trials int
	places []string
	varies bool // the others have other figures in the text
}

// Where lists the trials' benchmarks and implementations.
func (n note) Where() string {
	const most = 8
	places := n.places
	if len(places) > most {
		places = append(places[:most:most], fmt.Sprintf("and %d more", len(places)-most))
	}
	text := fmt.Sprintf("%s of %s", count(n.Trials, "result"), strings.Join(places, ", "))
	if n.varies {
		text += "; the figures are those of the first"
	}
	return text
}

var leadingNumber = regexp.MustCompile(`\b\d[\d.]*`)

// withoutFigures gives what warnings of one kind have in common, so that a dozen of them are said once.
func withoutFigures(warning string) string { return leadingNumber.ReplaceAllString(warning, "N") }

// notes holds the notes of each kind, in the order first seen.
type notes struct{ Failed, Skipped, Warnings []*note }

func notesOf(records []measure.Record, tables []*stats.Table) notes {
	var all notes
	type key struct {
		list *[]*note
		text string
	}
	type noteAt struct {
		note  *note
		place string
	}
	index, noted := map[key]*note{}, map[noteAt]bool{}
	add := func(list *[]*note, text, place string, r *measure.Record) {
		at := key{list, text}
		if list == &all.Warnings {
			at.text = withoutFigures(text)
		}
		n := index[at]
		if n == nil {
			n = &note{Text: text, Output: r.Output}
			index[at], *list = n, append(*list, n)
		}
		n.varies = n.varies || text != n.Text
		n.Trials++
		if !noted[noteAt{n, place}] {
			noted[noteAt{n, place}] = true
			n.places = append(n.places, place)
		}
	}
	for i := range records {
		r := &records[i]
		place := r.Bench + " (" + r.Impl + ")"
		switch r.Status {
		case measure.Failed:
			add(&all.Failed, strings.TrimSpace(place+" "+r.Params.String())+": "+r.Reason, place, r)
		case measure.Skipped:
			add(&all.Skipped, r.Reason, place, r)
			continue
		}
		for _, warning := range r.Warnings {
			add(&all.Warnings, warning, place, r)
		}
	}
	for _, t := range tables {
		for _, text := range unanswerable(t) {
			add(&all.Warnings, text, t.Bench, new(measure.Record))
		}
		for _, name := range t.View.Show {
			if len(t.Metrics) > 0 && !slices.Contains(t.Metrics, stats.Metric(name)) {
				add(&all.Warnings, fmt.Sprintf("The suite asks to show %s, which nothing measured here.", name), t.Bench, new(measure.Record))
			}
		}
	}
	return all
}

// unanswerable words what a benchmark's question names, and its records lack.
func unanswerable(t *stats.Table) (warnings []string) {
	q := t.View.Question
	if len(t.Metrics) == 0 {
		return nil
	}
	for _, name := range q.By {
		if !slices.Contains(t.Metrics, stats.Metric(name)) {
			warnings = append(warnings, fmt.Sprintf("The question goes by %s, which nothing measured here.", name))
		}
	}
	_, isFixed := t.Fixed.Get(q.Among)
	if !isFixed && !slices.Contains(t.Axes, q.Among) && !slices.Contains([]string{"", measure.AmongServers, measure.AmongCommands}, q.Among) {
		warnings = append(warnings, fmt.Sprintf("The question is among %s, which is no parameter here.", q.Among))
	}
	return warnings
}

type fact struct{ Name, Value string }

var envLabels = map[string]string{"cpu": "CPU", "memory_bytes": "memory", "os": "OS", "arch": "architecture"}

// environment lists the machine, and then the versions of the software. It
// also reports whether the records come from machines that differ.
func environment(records []measure.Record) (machine, versions []fact, mixed bool) {
	names := map[string]bool{}
	for _, r := range records {
		for name := range r.Env {
			names[name] = true
		}
	}
	for _, name := range measure.MachineKeys {
		if values := stats.EnvValues(records, name); len(values) > 0 {
			machine = append(machine, fact{cmp.Or(envLabels[name], name), strings.Join(values, ", ")})
			mixed = mixed || len(values) > 1
		}
		delete(names, name)
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		versions = append(versions, fact{name, strings.Join(stats.EnvValues(records, name), ", ")})
	}
	return machine, versions, mixed
}
