package stats

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
)

// around gives six values within 2% of a level.
func around(level float64) []float64 {
	return []float64{level, 1.01 * level, 0.99 * level, 1.02 * level, 0.98 * level, level}
}

func timed(level float64) []measure.Record { return repeats("go", "", timePerOp, around(level)...) }

var tenPercent = Gate{Limit: 0.1}

func rule(t *testing.T, g Gate, records []measure.Record) *Ruling {
	t.Helper()
	c, err := CompareWith(records, "old")
	if err != nil {
		t.Fatal(err)
	}
	return g.Judge(c)
}

// describe lists all that keeps a gate from passing.
func describe(r *Ruling) string {
	lines := slices.Concat(r.Broken, r.Unjudged)
	for _, j := range r.Judgements {
		switch {
		case j.Outcome == Worse:
			lines = append(lines, fmt.Sprintf("%s is worse", j.Metric))
		case j.Fails() && j.N < MinCompared:
			lines = append(lines, fmt.Sprintf("%s needs %d repeats", j.Metric, j.RepeatsNeeded))
		case j.Fails():
			lines = append(lines, fmt.Sprintf("%s is unsettled", j.Metric))
		}
	}
	return strings.Join(lines, "; ")
}

func TestGate(t *testing.T) {
	skipped := func() []measure.Record {
		return []measure.Record{{Bench: "b", Status: measure.Skipped, Reason: "it is not on the PATH"}}
	}
	paced := func(latency float64) []measure.Record {
		return with(repeats("go", "rate=500", timePerOp, around(2e6)...), string(MedianLatency), around(latency)...)
	}
	pacedWithoutLatency := func() []measure.Record {
		return with(repeats("go", "rate=500", measure.Seconds, around(2)...), measure.Ops, around(1000)...)
	}
	searched := func(capacity, latency float64) []measure.Record {
		return with(repeats("go", "", string(Capacity), around(capacity)...), string(MedianLatency), around(latency)...)
	}
	missed := timed(100)
	missed[3].Fail("p99 is over 300ms")
	wild := []float64{100, 300, 40, 150, 60, 200}

	for name, c := range map[string]struct {
		old, now []measure.Record
		metrics  []string
		want     string // the end of the reasons, or "" if it passes
	}{
		"unchanged":        {old: timed(100), now: timed(100)},
		"faster":           {old: timed(100), now: timed(50)},
		"within the limit": {old: timed(100), now: timed(105)},
		"slower":           {old: timed(100), now: timed(125), want: "ns_per_op is worse"},
		"less throughput": {
			old: repeats("go", "", "x_per_second", around(100)...), now: repeats("go", "", "x_per_second",
				around(70)...), want: "x_per_second is worse",
		},
		"more throughput": {old: repeats("go", "", "x_per_second", around(100)...),
			now: repeats("go", "", "x_per_second", around(150)...)},

		"too noisy":               {old: timed(100), now: repeats("go", "", timePerOp, wild...), want: "ns_per_op is unsettled"},
		"another metric is noisy": {old: with(timed(100), "x_ns", around(100)...), now: with(timed(100), "x_ns", wild...)},
		"a named metric is noisy": {
			old: with(timed(100), "x_ns", around(100)...), now: with(timed(100), "x_ns",
				wild...), metrics: []string{"x_ns"}, want: "x_ns is unsettled",
		},
		"another metric is worse": {old: with(timed(100), "x_ns", around(1)...), now: with(timed(100), "x_ns", around(2)...),
			want: "x_ns is worse"},
		"and is not named": {old: with(timed(100), "x_ns", around(1)...), now: with(timed(100), "x_ns", around(2)...),
			metrics: []string{timePerOp}},
		"work goes unsent": {old: timed(100), now: with(timed(100), "unsent", 1, 900, 30, 4, 250, 7),
			want: "unsent is worse"},

		"errors in half the repeats": {old: timed(100), now: with(timed(100), "errors", 900, 0, 900, 0, 900),
			want: "errors is unsettled"},
		"errors in most repeats": {old: timed(100), now: with(timed(100), "errors", 900, 1, 900, 2, 900),
			want: "errors is worse"},
		"one error": {old: timed(100), now: with(timed(100), "errors", 1), want: "errors is unsettled"},
		"far more errors than one": {old: with(timed(100), "errors", 1), now: with(timed(100), "errors", 0, 900, 900, 900),
			want: "errors is unsettled"},
		"a few errors on both sides":   {old: with(timed(100), "errors", 2), now: with(timed(100), "errors", 0, 3, 1)},
		"one stall leaves work unsent": {old: timed(100), now: with(timed(100), "unsent", 5)},

		"33 times slower, three repeats": {old: timed(100)[:3], now: timed(3300)[:3], want: "ns_per_op needs 6 repeats"},
		"unchanged, three repeats":       {old: timed(100)[:3], now: timed(100)[:3], want: "ns_per_op needs 6 repeats"},
		"the new program is missing":     {old: timed(100), now: skipped(), want: "was skipped: it is not on the PATH"},
		"the old program is missing":     {old: skipped(), now: timed(100), want: "was skipped: it is not on the PATH"},
		"both are missing":               {old: skipped(), now: skipped(), want: "was skipped: it is not on the PATH"},
		"every new repeat crashes, and one old": {
			old: crash(timed(100), 2), now: crash(timed(100), 0, 1, 2, 3, 4,
				5), want: "6 of 6 repeats failed, against 1 of 6 with old: it crashed",
		},
		"every old repeat crashes": {old: crash(timed(100), 0, 1, 2, 3, 4, 5), now: timed(100),
			want: "failed in 6 of 6 repeats: it crashed"},
		"one repeat misses a requirement": {old: timed(100), now: missed,
			want: "1 of 6 repeats failed, against 0 of 6 with old: p99 is over 300ms"},
		"a point is gone": {
			old: append(repeats("", "n=1", "x_ns", around(1)...), repeats("", "n=2", "x_ns", around(1)...)...), now: repeats("",
				"n=1", "x_ns", around(1)...),
			want: "has no result for it",
		},
		"a point is added": {
			old: repeats("", "n=1", "x_ns", around(1)...), now: append(repeats("", "n=1", "x_ns", around(1)...),
				repeats("", "n=2", "x_ns", around(1)...)...),
		},
		"the metric is gone": {old: timed(100), now: repeats("go", "", "y_ns", around(1)...),
			want: "the new results have no figure for ns_per_op"},
		"no metric has a direction": {
			old: repeats("go", "", "score", around(1)...), now: repeats("go", "", "score",
				around(1)...), want: "such as _ns, _bytes or _per_second",
		},

		"under a rate": {old: paced(1e5), now: paced(5e5), want: "latency_p50_ns is worse"},
		"under a rate, by ns_per_op": {old: paced(1e5), now: paced(5e5), metrics: []string{timePerOp},
			want: "latency_p50_ns is worse"},
		"under a rate, unchanged": {old: paced(1e5), now: paced(1e5), metrics: []string{timePerOp}},
		"under a rate, and no latency": {old: pacedWithoutLatency(), now: pacedWithoutLatency(),
			want: "or choose a --metric"},
		"more capacity, and more latency at it": {old: searched(100, 1), now: searched(200, 3)},
		"less capacity": {old: searched(100, 1), now: searched(50, 1),
			want: "capacity_per_second is worse"},
		"a rate that is not of some load": {old: repeats("go", "rate=9", timePerOp, around(1)...),
			now: repeats("go", "rate=9", timePerOp, around(1)...)},
	} {
		rename := func(records []measure.Record, run, impl string) []measure.Record {
			records = slices.Clone(records)
			for i := range records {
				records[i].Run, records[i].Impl = run, impl
			}
			return records
		}
		gate := Gate{Limit: 0.1, Metrics: c.metrics}
		for how, ruling := range map[string]*Ruling{
			"in one run": rule(t, gate, append(rename(c.old, "r", "old"), rename(c.now, "r", "new")...)),
			"in two":     gate.Judge(Compare(rename(c.old, "r", "go"), rename(c.now, "s", "go"))),
		} {
			got := strings.ReplaceAll(describe(ruling), "the old program", "old")
			if ruling.Passes() != (c.want == "") || !strings.HasSuffix(got, c.want) {
				t.Errorf("%s, %s: got %q, want %q", name, how, got, c.want)
			}
		}
	}
}

func TestTheGravestComesFirst(t *testing.T) {
	old := with(with(repeats("old", "", timePerOp, around(1)...), "a_ns", around(1)...), "z_ns", around(1)...)
	now := with(with(repeats("new", "", timePerOp, around(1)...), "a_ns", around(1)...), "z_ns", around(3)...)
	var got []Metric
	for _, j := range rule(t, tenPercent, append(old, now...)).Judgements {
		got = append(got, j.Metric)
	}
	if want := []Metric{"z_ns", timePerOp, "a_ns"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTheBaselineMayBeAServer(t *testing.T) {
	var records []measure.Record
	for _, impl := range []string{"new/get", "new/put", "old/get", "old/put"} {
		for _, r := range repeats(impl, "", timePerOp, around(1)...) {
			r.Server, r.Command, _ = strings.Cut(impl, "/")
			records = append(records, r)
		}
	}
	c, err := CompareWith(records, "old")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, m := range c.Matches {
		got = append(got, m.Impl+" "+m.Baseline)
	}
	if want := []string{"new/get old/get", "new/put old/put"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if _, err := CompareWith(records, "older"); err == nil || !strings.Contains(err.Error(), "it has new/get, ") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyTheVerySameRecordsPassUnjudged(t *testing.T) {
	stored := func(run string) []measure.Record {
		records := inRun(run, timed(100)[:1])
		records[0].Time = time.Unix(1, 0)
		return records
	}
	if c := Compare(stored("r"), stored("r")); !tenPercent.Judge(c).Passes() ||
		!strings.Contains(c.Warnings[0], "very same records") {
		t.Errorf("results differ from themselves: %q", c.Warnings)
	}
	if tenPercent.Judge(Compare(stored("r"), stored("s"))).Passes() {
		t.Error("one equal repeat passed")
	}

	skipped := stored("r")
	skipped[0].Impl, skipped[0].Status, skipped[0].Metrics = "absent", measure.Skipped, nil
	for name, unsound := range map[string][]measure.Record{"crashed": crash(stored("r"), 0), "skipped": skipped} {
		if tenPercent.Judge(Compare(unsound, unsound)).Passes() {
			t.Errorf("records that all %s passed", name)
		}
	}
	mixed := append(stored("r"), skipped...)
	if r := tenPercent.Judge(Compare(mixed, mixed)); !r.Passes() || !mentions(r.Warnings, "b absent: the new program was skipped") {
		t.Errorf("a skipped program beside a sound one: %+v", r)
	}
}

func mentions(warnings []string, text string) bool {
	return slices.ContainsFunc(warnings, func(warning string) bool { return strings.Contains(warning, text) })
}

// steady gives repeats of 100 ns an operation, but for the first few, which take 33 times as long.
func steady(impl string, count, slow int) []measure.Record {
	values := slices.Concat(slices.Repeat([]float64{3300}, slow), slices.Repeat([]float64{100}, count-slow))
	records := repeats(impl, "", timePerOp, values...)
	for i := range records {
		records[i].Time = time.Unix(int64(1+i), 0)
	}
	return records
}

func TestASlowdownInSomeTrials(t *testing.T) {
	for _, c := range []struct {
		repeats, slow int
		want          Outcome
		verdict       Verdict
	}{{12, 2, Passed, Same}, {12, 3, Inconclusive, Noisy}, {24, 6, Inconclusive, Noisy}, {48, 12, Worse, Noisy}, {48, 4, Passed,
		Same}} {
		r := rule(t, tenPercent, append(steady("old", c.repeats, 0), steady("new", c.repeats, c.slow)...))
		j := r.Judgements[0]
		warned := mentions(r.Warnings, fmt.Sprintf("b new ns_per_op in %d of %d", c.slow, c.repeats))
		if j.Outcome != c.want || j.Verdict != c.verdict || warned != (c.want == Passed) {
			t.Errorf("%d slow of %d: got %+v, with %q", c.slow, c.repeats, j, r.Warnings)
		}
	}

	now := steady("new", 12, 3)
	for i := range now {
		now[i].Repeat = 11 - i
	}
	if r := rule(t, tenPercent, append(steady("old", 12, 3), now...)); !r.Passes() {
		t.Errorf("outliers on both sides: %s", describe(r))
	}
}

func TestRecordsAreNotPairedWithThemselves(t *testing.T) {
	old := steady("go", 12, 0)
	c := Compare(old, slices.Concat(old, inRun("later", steady("go", 4, 4))))
	if got := describe(tenPercent.Judge(c)); got != "ns_per_op is worse" ||
		!mentions(c.Warnings, "12 of the 16 new records are among the old") {
		t.Errorf("got %q, with %q", got, c.Warnings)
	}
}

func TestRepeatsWithoutAPartnerAreNotLost(t *testing.T) {
	c, err := CompareWith(slices.Concat(steady("old", 12, 0), steady("new", 12, 0), inRun("later", steady("new", 4, 4))), "old")
	if err != nil {
		t.Fatal(err)
	}
	if got := describe(tenPercent.Judge(c)); got != "ns_per_op is unsettled" || !mentions(c.Warnings, "4 of b new") {
		t.Errorf("got %q, with %q", got, c.Warnings)
	}
}

func TestOneFolderGetsTheWarningsThatTwoDo(t *testing.T) {
	old, now := steady("old", 6, 0), inRun("later", steady("new", 4, 0))
	old[0].Env, now[0].Env = map[string]any{"cores": 2.0}, map[string]any{"cores": 8.0}
	old[0].Conditions, now[0].Conditions = new(measure.Conditions), &measure.Conditions{Cgroup: measure.Limits{CPUCores: 1}}
	c, err := CompareWith(append(old, now...), "old")
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"cores was 2 and is 8", "the cgroup limits differ", "at different times"} {
		if !mentions(c.Warnings, want) {
			t.Errorf("no warning says %q: %q", want, c.Warnings)
		}
	}
}

func TestALoadGeneratorIsNotWatched(t *testing.T) {
	for _, c := range []struct {
		target, newCommand string
		passes             bool
	}{{"server a", "load", true}, {"", "load", false}, {"server a", "another client", false}} {
		side := func(impl, command string, cost float64) []measure.Record {
			records := with(with(steady(impl, 6, 0), measure.PeakRSS, around(cost)...), cpuPerOp, around(cost)...)
			for i := range records {
				records[i].Target, records[i].Command = c.target, command
			}
			return records
		}
		if r := rule(t, tenPercent, append(side("old", "load", 1), side("new", c.newCommand, 2)...)); r.Passes() != c.passes {
			t.Errorf("%+v: got %q", c, describe(r))
		}
	}
}

func TestAHugeChangeFailsAmongManyMetrics(t *testing.T) {
	old, now := steady("old", 6, 0), steady("new", 6, 0)
	for i := range 100 {
		with(old, fmt.Sprintf("m%d_ns", i), around(1)...)
		with(now, fmt.Sprintf("m%d_ns", i), around(1)...)
	}
	with(now, "m7_ns", around(33)...)
	if got := describe(rule(t, tenPercent, append(old, now...))); got != "m7_ns is worse" {
		t.Errorf("got %q", got)
	}
}

func TestCompareSaysWhatItCannotCompare(t *testing.T) {
	before := slices.Concat(repeats("go", "n=1", "x_ns", 1, 2), repeats("go", "n=2", "x_ns", 1), repeats("go", "n=3", "x_ns", 1))
	after := slices.Concat(repeats("go", "n=1", "x_ns", 8, 9), crash(repeats("go", "n=2", "x_ns", 1), 0),
		repeats("go", "n=4", "x_ns", 1))
	before[0].Env, after[0].Env = map[string]any{"cores": 2.0, "go": "1.26"}, map[string]any{"cores": 8.0, "go": "1.27"}
	c := Compare(before, inRun("later", after))
	if got := c.Failures(); !slices.Equal(got, []string{"b n=2 go: 1 of 1 new repeats failed: it crashed"}) {
		t.Errorf("failures: %q", got)
	}
	for i, want := range []string{"software's: cores was 2 and is 8", "old results: b n=2 go; b n=3 go", "new results: b n=4 go",
		"lets them take turns"} {
		if i >= len(c.Warnings) || !strings.HasSuffix(c.Warnings[i], want) {
			t.Errorf("warning %d should end %q: %q", i, want, c.Warnings)
		}
	}
}
