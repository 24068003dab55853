package report

import (
	"slices"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/internal/measure"
)

// asking puts records under a question.
func asking(q measure.Question, parts ...[]measure.Record) []measure.Record {
	q.Text = "Which?"
	records := slices.Concat(parts...)
	for i := range records {
		records[i].View.Question, records[i].View.Op = q, records[i].Bench
	}
	return records
}

// changed returns records after a change to each.
func changed(records []measure.Record, change func(*measure.Record)) []measure.Record {
	for i := range records {
		change(&records[i])
	}
	return records
}

func worded(words map[string]string, records []measure.Record) []measure.Record {
	return changed(records, func(r *measure.Record) { r.View.Words = words })
}

func skipped(records []measure.Record) []measure.Record {
	return changed(records, func(r *measure.Record) {
		r.Status, r.Reason, r.Metrics = measure.Skipped, "it is not installed; install it", nil
	})
}

// crossed gives the records of one server with one client.
func crossed(server, command string, nanoseconds float64) []measure.Record {
	return changed(results("ping", server+"/"+command, nanoseconds), func(r *measure.Record) { r.Server, r.Command = server, command })
}

// encoded gives the records of one value of a parameter, with a size beside the time.
func encoded(impl, encoding string, nanoseconds, bytes float64) []measure.Record {
	return changed(results("message", impl, nanoseconds), func(r *measure.Record) {
		r.Params, r.Metrics["bytes"] = measure.Params{}.With("encoding", encoding), bytes
	})
}

func withMetric(name string, value float64, records []measure.Record) []measure.Record {
	return changed(records, func(r *measure.Record) { r.Metrics[name] = value })
}

func TestAnswers(t *testing.T) {
	var plain measure.Question
	scattered := changed(results("x", "b", 100), func(r *measure.Record) { r.Metrics[measure.Seconds] *= []float64{0.5, 2}[r.Repeat%2] })
	overBound := changed(results("x", "b", 300), func(r *measure.Record) {
		r.Requirements = []measure.Requirement{{Bound: "p99<1ms", Met: r.Repeat > 1}}
	})
	crashed := changed(results("x", "b", 1), func(r *measure.Record) {
		r.Status, r.Reason, r.Metrics, r.Histograms = measure.Failed, "exit status 3", nil, nil
	})

	for name, c := range map[string]struct {
		records      []measure.Record
		answer, sure string
	}{
		"one winner": {
			asking(plain, results("x", "a", 1000), results("x", "b", 3000)),
			"a beats b on time per x (1 µs against 3 µs).", "Settled at 95% confidence, by 6 repeats that took turns.",
		},
		"the winner depends on the point": {
			asking(plain, results("x", "a", 10, 12, 90), results("x", "b", 20, 30, 30)),
			"a beats b on time per x at n=1 or 2 (10 to 12 ns against 20 to 30 ns). b beats a on time per x at n=3 (30 ns against 90 ns).",
			"All 3 comparisons are settled",
		},
		"a sweep that changes the figures manyfold": {
			asking(plain, results("x", "a", 10, 1000), results("x", "b", 40, 12000)),
			"a beats b on time per x (by 4 to 12 times).", "",
		},
		"several benchmarks": {
			asking(plain, results("x", "a", 10), results("x", "b", 20), results("y", "a", 30), results("y", "b", 90),
				results("z", "a", 50), results("z", "b", 50)),
			"a beats b on time per x (10 ns against 20 ns) and time per y (30 ns against 90 ns). a and b are level on time per z (50 ns).", "",
		},
		"a benchmark in the background": {
			slices.Concat(asking(measure.Question{By: []string{"ns_per_op"}}, results("x", "a", 10), results("x", "b", 20)),
				asking(measure.Question{Background: true}, results("y", "a", 90), results("y", "b", 30))),
			"a beats b on time per x (10 ns against 20 ns).", "",
		},
		"each prints a parameter of its own": {
			asking(plain, results("x", "a", 10), results("x", "b", 1, 30)[6:]),
			"a beats b on time per x (10 ns against 30 ns).", "Settled at 95%",
		},
		"more is better": {
			asking(measure.Question{By: []string{"capacity_per_second"}},
				withMetric("capacity_per_second", 9000, results("x", "a", 1)), withMetric("capacity_per_second", 21000,
					results("x", "b", 1))),
			"b beats a on capacity per second (21,000 against 9,000).", "",
		},
		"a figure of zero": {
			asking(measure.Question{By: []string{"deadline_misses"}},
				withMetric("deadline_misses", 40, results("x", "a", 1)), withMetric("deadline_misses", 0, results("x", "b", 1))),
			"b beats a on deadline misses (0 against 40).", "",
		},
		"too noisy": {
			asking(plain, results("x", "a", 100), scattered),
			"a and b could not be told apart on time per x (100 ns against 123 ns).", "Not sure: nothing is settled by 6 repeats that took turns. Too noisy to tell: time per x (",
		},
		"too few repeats": {
			asking(plain, results("x", "a", 100)[:1], results("x", "b", 900)[:1]),
			"a and b could not be told apart on time per x (95 ns against 855 ns).", "a single repeat. There are too few repeats to tell; try 6.",
		},
		"two share the lead": {
			asking(plain, results("x", "a", 100), results("x", "b", 100.8), results("x", "c", 400)),
			"a and b beat c on time per x (100 to 101 ns against 400 ns).", "Settled at 95%",
		},
		"one is too noisy to place": {
			asking(plain, results("x", "a", 100), scattered, results("x", "c", 150)),
			"a beats c on time per x (100 ns against 150 ns).", "That says who is behind, but not who is first in time per x (a or b).",
		},
		"what holds at every point": {
			asking(plain, results("x", "a", 10, 10), results("x", "b", 10, 20), results("x", "c", 40, 50)),
			"a beats c on time per x (10 ns against 40 to 50 ns).", "Both comparisons",
		},
		"among the values of a parameter": {
			asking(measure.Question{By: []string{"bytes", "ns_per_op"}, Among: "encoding"},
				encoded("go", "text", 100, 200), encoded("go", "per", 300, 60), encoded("other", "text", 9, 200), encoded("other",
					"per", 1, 60)),
			"per beats text on size (60 B against 200 B). text beats per on time per message (100 ns against 300 ns).", "The figures are those with go.",
		},
		"a subject among servers": {
			asking(measure.Question{Subject: "jvm"},
				crossed("go", "c", 10), crossed("go", "d", 99), crossed("beam", "c", 20), crossed("beam", "d", 1), crossed("jvm",
					"c", 30), crossed("jvm", "d", 1)),
			"go beats jvm on time per ping (10 ns against 30 ns).", "The figures are those with the c client.",
		},
		"among commands": {
			asking(measure.Question{Among: measure.AmongCommands}, crossed("s", "c", 10), crossed("s", "d", 50),
				crossed("t", "c", 20), crossed("t", "d", 1)),
			"c beats d on time per ping (10 ns against 50 ns).", "with the s server",
		},
		"the subject was skipped": {
			asking(measure.Question{Subject: "jvm"}, results("x", "a", 10), results("x", "b", 20), skipped(results("x", "jvm", 1))),
			"Not answered, as jvm was skipped: it is not installed. The chart has the others.", "",
		},
		"the only rival was skipped": {
			asking(plain, results("x", "a", 10), skipped(results("x", "b", 1)), results("y", "a", 20),
				skipped(results("y", "b", 1))),
			"b was skipped: it is not installed. With a, time per x is 10 ns and time per y is 20 ns.", "Within 5% at 95% confidence, by 6 repeats.",
		},
		"a rival crashed": {
			asking(plain, results("x", "a", 10), crashed),
			"b failed: exit status 3. With a, time per x is 10 ns.", "Repeats that failed: 6 of 6 with b.",
		},
		"all were skipped": {
			asking(plain, skipped(results("x", "a", 1))), "x: Nothing was measured. a was skipped: it is not installed.", "",
		},
		"a metric that nothing measured": {
			asking(measure.Question{By: []string{"joules"}}, results("x", "a", 1)), "x: Nothing measured joules.", "",
		},
		"several findings at the same points": {
			asking(plain, results("x", "a", 10, 50), results("x", "b", 20, 20), results("y", "a", 30, 60),
				results("y", "b", 90, 30)),
			"a beats b at n=1, on time per x (10 ns against 20 ns) and time per y (30 ns against 90 ns). " +
				"b beats a at n=2, on time per x (20 ns against 50 ns) and time per y (30 ns against 60 ns).", "",
		},
		"a narrow lead": {
			asking(measure.Question{By: []string{"bytes"}}, withMetric("bytes", 260, results("x", "a", 1)),
				withMetric("bytes", 275, results("x", "b", 1))),
			"a beats b on size (narrowly: 260 B against 275 B).", "",
		},
		"the suite's words for names and values": {
			worded(map[string]string{"a": "Alpha", "b": "Beta", "n": "with {} clients", "n=3": "in a crowd"},
				asking(measure.Question{Subject: "b"}, results("x", "a", 10, 12, 90), results("x", "b", 20, 30, 30))),
			"Alpha beats Beta on time per x with 1 or 2 clients (10 to 12 ns against 20 to 30 ns). Beta beats Alpha on time per x in a crowd (30 ns against 90 ns).", "",
		},
		"words for a value that never varies": {
			worded(map[string]string{"n=1": "with a cold cache"}, asking(plain, results("x", "a", 10), results("x", "b", 20))),
			"a beats b on time per x (10 ns against 20 ns).", "This was measured with a cold cache.",
		},
		"words for a value that only one benchmark has": {
			asking(plain, worded(map[string]string{"n=1": "with a cold cache"},
				slices.Concat(results("x", "a", 10), results("x", "b", 20))),
				results("y", "a", 30), results("y", "b", 90)),
			"a beats b on time per x with a cold cache (10 ns against 20 ns) and time per y (30 ns against 90 ns).", "",
		},
		"a requirement": {
			asking(plain, results("x", "a", 100), overBound),
			"b did not meet p99<1ms in 2 of 6 trials. a beats b on time per x (100 ns against 300 ns).", "",
		},
	} {
		questions, _ := questionsOf(c.records, sectionsOf(c.records))
		if len(questions) != 1 {
			t.Fatalf("%s: %d questions", name, len(questions))
		}
		if q := questions[0]; strings.Join(q.Answer, " ") != c.answer || !strings.Contains(q.Sure, c.sure) {
			t.Errorf("%s:\ngot  %s\nwant %s\ngot  %s\nwant %s", name, q.Answer, c.answer, q.Sure, c.sure)
		}
	}
}

func TestThePageOpensWithItsQuestions(t *testing.T) {
	records := slices.Concat(asking(measure.Question{}, results("x", "a", 10), results("x", "b", 40)), results("aside", "a", 1))
	records[0].View.Title = "Our <parser>"
	all := presented(t, records...)
	at := 0
	for _, part := range []string{
		"<h1>Our &lt;parser&gt;</h1>", "<h2>Which?</h2>", "a beats b", "How sure:", `<span class="ahead">a</span>`,
		`style="width: 23.8%"`, "<h2>Details</h2>", `<details class="bench">`, "<h3>Other benchmarks</h3>", "<summary>aside",
	} {
		i := strings.Index(all[at:], part)
		if i < 0 {
			t.Fatalf("no %q after %.200q", part, all[at:])
		}
		at += i
	}
	if got, want := Answers(records), "Which?\n  a beats b on time per x (10 ns against 40 ns).\n  How sure: Settled"; !strings.HasPrefix(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestOnlyEvidenceIsCautionedForItsRepeats(t *testing.T) {
	for _, isBackground := range []bool{false, true} {
		once := asking(measure.Question{Background: isBackground}, results("y", "a", 10)[:1])
		page := presented(t, slices.Concat(asking(measure.Question{}, results("x", "a", 10)), once)...)
		if cautioned := strings.Contains(page, "rest on fewer"); cautioned == isBackground {
			t.Errorf("in the background: %t; cautioned: %t", isBackground, cautioned)
		}
	}
}

func TestBackgroundAloneAnswersNoQuestion(t *testing.T) {
	records := asking(measure.Question{Background: true}, results("x", "a", 10), results("x", "b", 40))
	if all := presented(t, records...) + Answers(records); strings.Contains(all, "Which?") || !strings.Contains(all, "a beats b") {
		t.Errorf("%.2000s", all)
	}
}

func TestWithoutQuestionsEachBenchmarkAnswers(t *testing.T) {
	records := slices.Concat(results("x", "a", 10), results("x", "b", 40), results("y", "a", 10, 20))
	expectText(t, presented(t, records...), "<h1>Benchmark report</h1>", "<h2>x</h2>", "a beats b on time per op",
		"<h2>y</h2>", "With a, time per op is 10 to 20 ns, depending on n.")
	if got := Answers(records); got != "" {
		t.Errorf("the terminal has the findings already, and got %q too", got)
	}
}

func TestATimeIsDrawnAgainstTheSizeThatTheSweepSets(t *testing.T) {
	sized := func(impl string, perUnit float64) []measure.Record {
		return changed(results("x", impl, 10, 20), func(r *measure.Record) {
			r.Metrics["bytes"] = perUnit * map[string]float64{"n=1": 1, "n=2": 2}[r.Params.String()]
		})
	}
	const title = "size in bytes, as set by n"
	expectText(t, presented(t, slices.Concat(sized("a", 1300), sized("b", 1300))...), title, ">2,600</text>")
	if strings.Contains(presented(t, slices.Concat(sized("a", 1300), sized("b", 900))...), title) {
		t.Error("sizes that differ cannot share an axis")
	}
}

func TestAFigureSaysWhoseItIs(t *testing.T) {
	alone := withMetric(measure.CPUSeconds, 1, results("x", "a", 10))
	if text := Tables(alone); strings.Contains(text, "client") {
		t.Error(text)
	}
	expectText(t, Tables(withMetric(measure.ServerCPU, 1, alone)), "client CPU per op", "server CPU per op")
}

func TestRoughRange(t *testing.T) {
	for want, values := range map[string][]float64{
		"23 to 29 µs": {23e3, 28.9e3}, "850 ns to 1.2 µs": {850, 1234}, "1.04 ms": {1.041e6, 1.042e6}, "0 to 2 s": {0, 2e9},
	} {
		if got := roughRange("time_ns", values); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestWarningsThatDifferInTheirFiguresAreSaidOnce(t *testing.T) {
	records := asking(measure.Question{}, results("x", "a", 10))
	records[0].Warnings = []string{"It took 296ms.", "No p50."}
	records[1].Warnings = []string{"It took 1.5ms.", "No p99."}
	expectText(t, Notes(records)+Answers(records), "It took 296ms. [2 results of x (a); the figures are those of the first]",
		"No p99. [1 result", "3 warnings")
}
