package suite

import (
	"reflect"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/internal/measure"
)

func TestQuestionsReachTheTrials(t *testing.T) {
	s, err := parse("s.yaml", "", `
title: Our parser
repeat: 1
benchmarks:
  - name: a
    question: &fast |
      Is the new one
      faster?
    commands: {old: x}
  - name: b
    question: {text: *fast, by: [bytes, ns_per_op], among: commands, subject: new}
    commands: {new: x}
`, Options{})
	if err != nil {
		t.Fatal(err)
	}
	const text = "Is the new one faster?"
	want := []measure.Question{{Text: text, Background: true},
		{Text: text, By: []string{"bytes", "ns_per_op"}, Among: "commands", Subject: "new"}}
	for i, trial := range s.Trials() {
		if trial.View.Title != "Our parser" || !reflect.DeepEqual(trial.View.Question, want[i]) {
			t.Errorf("%s: %+v", trial, trial.View)
		}
	}
}

func TestFaultyQuestions(t *testing.T) {
	for question, want := range map[string]string{
		"{by: [bytes]}":              "s.yaml:3:15: the question needs a text",
		"{text: a, among: servers}":  "s.yaml:3:32: the question is among servers, and the benchmark has none",
		"{text: a, subject: newer}":  `s.yaml:3:34: the subject is "newer", and should be one of those compared: old, new`,
		"{text: a, metric: latency}": `unknown key "metric"`,
		"[a, b]":                     "s.yaml:3:15: question",
	} {
		_, err := parse("s.yaml", "", "benchmarks:\n  - name: a\n    question: "+question+"\n    commands: {old: x, new: y}\n",
			Options{})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", question, err, want)
		}
	}
}

func TestFinished(t *testing.T) {
	asking := measure.View{Question: measure.Question{Text: "Why?"}}
	records := []measure.Record{
		{Bench: "alone"}, {Bench: "first", View: asking}, {Bench: "leaning", View: measure.View{Beside: "first"}},
	}
	for want, pending := range map[string]Trial{
		"alone":               {Bench: "second", View: asking},
		"first leaning":       {Bench: "alone"},
		"alone first leaning": {Bench: "other"},
	} {
		var got []string
		for _, r := range Finished(records, []Trial{pending}) {
			got = append(got, r.Bench)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("with %s pending: got %q, want %s", pending.Bench, got, want)
		}
	}
}

func TestWordsOfABenchmarkAreLaidOverTheSuites(t *testing.T) {
	const suite = "repeat: 1\nwords: {old: Old, new: New}\nbenchmarks:\n  - name: a\n    commands: {old: x}\n    words: "
	s, err := parse("s.yaml", "", suite+`{new: Newer, n: "with {} clients"}`, Options{})
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]string{"old": "Old", "new": "Newer", "n": "with {} clients"}
	if got := s.Trials()[0].View.Words; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
	_, err = parse("s.yaml", "", suite+"{new: Old}", Options{})
	if err == nil || !strings.Contains(err.Error(), "s.yaml:6:18: new has the same words as old") {
		t.Errorf("got %v", err)
	}
}

func TestWordsKeepNamesApart(t *testing.T) {
	const suite = "words: {a: One}\nbenchmarks:\n  - name: x\n    commands: {a: x, b: y}\n    words: "
	_, err := parse("s.yaml", "", suite+"{a: b}", Options{})
	if err == nil || !strings.Contains(err.Error(), "s.yaml:3:5: the words for a are the name of b") {
		t.Errorf("got %v", err)
	}
	if _, err := parse("s.yaml", "", suite+"{b: One, a: Two}", Options{}); err != nil {
		t.Errorf("words that end up distinct: %v", err)
	}
}
