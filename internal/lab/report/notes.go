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

// A note is a failure, a skip or a warning that may concern many records. It is shown once.
type note struct {
	Text   string
	Output string // what the first of those trials printed
	Trials int    // how many records it concerns
	places []string
	varies bool // the numbers in the text differ between them
}

// Where lists the trials' benchmarks and implementations.
func (n note) Where() string {
	const maxPlaces = 8
	places := n.places
	if len(places) > maxPlaces {
		places = append(places[:maxPlaces:maxPlaces], fmt.Sprintf("and %d more", len(places)-maxPlaces))
	}
	text := fmt.Sprintf("%s of %s", count(n.Trials, "result"), strings.Join(places, ", "))
	if n.varies {
		text += "; the figures are those of the first"
	}
	return text
}

var leadingNumber = regexp.MustCompile(`\b\d[\d.]*`)

// maskNumbers replaces the numbers in a warning. Warnings of one kind then have the same text,
// and are shown once.
func maskNumbers(warning string) string { return leadingNumber.ReplaceAllString(warning, "N") }

// notes holds the notes of each kind, in the order first seen.
type notes struct{ Failed, Skipped, Warnings []*note }

// notesOf collects the notes of some records, and the warnings about their tables.
func notesOf(records []measure.Record, tables []*stats.Table) notes {
	var failed, skipped, warnings noteList
	warn := func(text, place, output string) { warnings.add(maskNumbers(text), text, place, output) }

	for i := range records {
		r := &records[i]
		place := r.Bench + " (" + r.Impl + ")"
		switch r.Status {
		case measure.Failed:
			text := strings.TrimSpace(place+" "+r.Params.String()) + ": " + r.Reason
			failed.add(text, text, place, r.Output)
		case measure.Skipped:
			skipped.add(r.Reason, r.Reason, place, r.Output)
			continue
		}
		for _, text := range r.Warnings {
			warn(text, place, r.Output)
		}
	}

	for _, t := range tables {
		for _, text := range viewWarnings(t) {
			warn(text, t.Bench, "")
		}
	}
	return notes{Failed: failed.notes, Skipped: skipped.notes, Warnings: warnings.notes}
}

// A noteList collects the notes of one kind. Its zero value is empty.
type noteList struct {
	notes    []*note
	byKey    map[string]*note
	hasPlace map[notePlace]bool
}

type notePlace struct{ key, place string }

// add counts one more record in the note with the given key, which it creates if need be.
func (l *noteList) add(key, text, place, output string) {
	if l.byKey == nil {
		l.byKey = map[string]*note{}
		l.hasPlace = map[notePlace]bool{}
	}
	n := l.byKey[key]
	if n == nil {
		n = &note{Text: text, Output: output}
		l.byKey[key] = n
		l.notes = append(l.notes, n)
	}

	n.Trials++
	n.varies = n.varies || text != n.Text
	if at := (notePlace{key, place}); !l.hasPlace[at] {
		l.hasPlace[at] = true
		n.places = append(n.places, place)
	}
}

// viewWarnings warns about each metric or parameter that the suite names, and no record has.
func viewWarnings(t *stats.Table) (warnings []string) {
	if len(t.Metrics) == 0 {
		return nil // the failures explain why
	}

	q := t.View.Question
	for _, name := range q.By {
		if !slices.Contains(t.Metrics, stats.Metric(name)) {
			warnings = append(warnings, fmt.Sprintf("The question goes by %s, which nothing measured here.", name))
		}
	}

	namesParameter := q.Among != "" && q.Among != measure.AmongServers && q.Among != measure.AmongCommands
	_, isFixed := t.Fixed.Get(q.Among)
	if namesParameter && !isFixed && !slices.Contains(t.Axes, q.Among) {
		warnings = append(warnings, fmt.Sprintf("The question is among %s, which is no parameter here.", q.Among))
	}

	for _, name := range t.View.Show {
		if !slices.Contains(t.Metrics, stats.Metric(name)) {
			warnings = append(warnings, fmt.Sprintf("The suite asks to show %s, which nothing measured here.", name))
		}
	}
	return warnings
}

// A fact is a name with a value, which is shown in a list.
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
