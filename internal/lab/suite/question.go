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
		return measure.Question{Text: joinLines(p.OptionalText(n, "question"))}
	}
	fields := p.Fields(n, "a question", "text", "by", "among", "subject")
	q := measure.Question{
		Text:    joinLines(p.OptionalText(fields["text"], "text")),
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
		p.Errorf(fields["subject"].Position, "the subject is %q, and should be one of those compared: %s", q.Subject,
			strings.Join(names, ", "))
	}
	return q
}

// answerWords reads a `words` mapping. Its entries override the inherited ones.
func (p *parser) answerWords(n *yamltree.Node, inherited map[string]string) map[string]string {
	entries := p.Entries(n, "words")
	if len(entries) == 0 {
		return inherited
	}

	words := map[string]string{}
	maps.Copy(words, inherited)
	for _, m := range entries {
		words[m.Key.Text] = joinLines(p.OptionalText(m.Value, m.Key.Text))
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

// checkWordsAreDistinct refuses words that would give a server or command the name of another.
func (p *parser) checkWordsAreDistinct(b benchmark) {
	words := b.view.Words
	processes := slices.Concat(b.servers, b.commands)
	for _, renamed := range processes {
		for _, other := range processes {
			if words[renamed.Name] == other.Name && words[other.Name] == "" {
				p.Errorf(b.at, "the words for %s are the name of %s, so an answer could not tell them apart", renamed.Name,
					other.Name)
			}
		}
	}
}

// markBackground sets Question.Background. If some benchmarks of a question have `by`, those
// without it only add details. This must be decided here, because a report may have the
// results of only some of them.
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

// contenders returns the names of the things that a question compares. If it compares the
// values of a parameter, known is false, because commands may print values of their own.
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

// joinLines collapses white space, so that a question is the same however YAML folded it.
func joinLines(text string) string { return strings.Join(strings.Fields(text), " ") }

// Finished returns the records that can be presented without waiting for the pending trials. A
// benchmark waits for another if they share a question, or if one is shown beside the other.
func Finished(records []measure.Record, pending []Trial) (finished []measure.Record) {
	views := map[string]measure.View{}
	for i := range records {
		views[records[i].Bench] = records[i].View
	}

	waiting := map[string]bool{}
	for _, t := range pending {
		views[t.Bench] = t.View
		waiting[t.Bench] = true
	}

	// Waiting is transitive, so spread it until nothing changes.
	previous := 0
	for previous < len(waiting) {
		previous = len(waiting)
		spreadWaiting(waiting, views)
	}

	for _, r := range records {
		if !waiting[r.Bench] {
			finished = append(finished, r)
		}
	}
	return finished
}

// spreadWaiting adds to waiting the benchmarks that are directly linked to one in it.
func spreadWaiting(waiting map[string]bool, views map[string]measure.View) {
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
