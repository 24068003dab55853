package suite

import (
	"maps"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/measure"
	"github.com/busyhour/busyhour/internal/yamltree"
)

// question reads a benchmark's question: its text, or the long form.
func (p *parser) question(n *yamltree.Node, b benchmark) measure.Question {
	if n == nil || n.Kind != yamltree.Mapping {
		return measure.Question{Text: oneLine(p.OptionalText(n, "question"))}
	}
	fields := p.Fields(n, "a question", "text", "by", "among", "subject")
	q := measure.Question{
		Text:    oneLine(p.OptionalText(fields["text"], "text")),
		Among:   p.Scalar(fields["among"], "among"),
		Subject: p.Scalar(fields["subject"], "subject"),
	}
	for _, metric := range p.Scalars(fields["by"], "by") {
		q.By = append(q.By, metric.Text)
	}
	if q.Text == "" {
		p.Errorf(n.Position, "the question needs a text")
	}

	names, known := b.contenders(q.Among)
	switch {
	case q.Among == measure.AmongServers && len(b.servers) == 0:
		p.Errorf(fields["among"].Position, "the question is among servers, and the benchmark has none")
	case q.Subject != "" && known && !slices.Contains(names, q.Subject):
		p.Errorf(fields["subject"].Position, "the subject is %q, and should be one of those compared: %s", q.Subject, strings.Join(names, ", "))
	}
	return q
}

// wording reads the words that answers use, and lays them over those of the suite.
func (p *parser) wording(n *yamltree.Node, inherited map[string]string) map[string]string {
	entries := p.Entries(n, "words")
	if len(entries) == 0 {
		return inherited
	}
	words := map[string]string{}
	maps.Copy(words, inherited)
	for _, m := range entries {
		words[m.Key.Text] = oneLine(p.OptionalText(m.Value, m.Key.Text))
	}
	for _, m := range entries {
		for _, key := range slices.Sorted(maps.Keys(words)) {
			if key != m.Key.Text && words[key] == words[m.Key.Text] {
				p.Errorf(m.Value.Position, "%s has the same words as %s, so an answer could not tell them apart", m.Key.Text, key)
			}
		}
	}
	return words
}

// checkNamesStayApart refuses words that are the name of another server or command.
func (p *parser) checkNamesStayApart(b benchmark) {
	words := b.view.Words
	processes := slices.Concat(b.servers, b.commands)
	for _, renamed := range processes {
		for _, other := range processes {
			if words[renamed.Name] == other.Name && words[other.Name] == "" {
				p.Errorf(b.at, "the words for %s are the name of %s, so an answer could not tell them apart", renamed.Name, other.Name)
			}
		}
	}
}

// markBackground marks the benchmarks that name no metric to go by, where others of their question do.
// It is done here, since a report of some of them could not tell.
func markBackground(benchmarks []benchmark) {
	hasMetrics := map[string]bool{}
	for _, b := range benchmarks {
		if q := b.view.Question; len(q.By) > 0 {
			hasMetrics[q.Text] = true
		}
	}
	for i := range benchmarks {
		q := &benchmarks[i].view.Question
		q.Background = len(q.By) == 0 && hasMetrics[q.Text]
	}
}

// contenders names what a question compares. The values of a parameter are not known
// beforehand, since commands may print their own.
func (b benchmark) contenders(among string) (names []string, known bool) {
	var processes []Process
	switch among {
	case measure.AmongServers:
		processes = b.servers
	case measure.AmongCommands:
		processes = b.commands
	case "":
		processes = b.servers
		if len(b.servers) == 0 || len(b.servers) == 1 && len(b.commands) > 1 {
			processes = b.commands
		}
	default:
		return nil, false
	}
	for _, process := range processes {
		names = append(names, process.Name)
	}
	return names, true
}

// oneLine joins the lines of a text, so that a question is the same however YAML folded it.
func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// Finished returns the records that can be presented without waiting for the
// pending trials. Benchmarks wait for each other if they share a question, or if
// one is put beside the other.
func Finished(records []measure.Record, pending []Trial) (finished []measure.Record) {
	views, waiting := map[string]measure.View{}, map[string]bool{}
	for i := range records {
		views[records[i].Bench] = records[i].View
	}
	for _, t := range pending {
		views[t.Bench], waiting[t.Bench] = t.View, true
	}
	for known := 0; known < len(waiting); {
		known = len(waiting)
		questions := map[string]bool{}
		for bench := range waiting {
			questions[views[bench].Question.Text] = true
		}
		delete(questions, "")
		for bench, view := range views {
			if questions[view.Question.Text] || waiting[view.Beside] {
				waiting[bench] = true
			}
			if waiting[bench] && view.Beside != "" {
				waiting[view.Beside] = true
			}
		}
	}
	for _, r := range records {
		if !waiting[r.Bench] {
			finished = append(finished, r)
		}
	}
	return finished
}
