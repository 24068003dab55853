package report

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/internal/lab/stats"
	"github.com/busyhour/busyhour/internal/lab/tune"
	"github.com/busyhour/busyhour/internal/measure"
)

// These tests use results from which a careless report would draw a false conclusion.

// columns gives the value of each metric, repeat by repeat.
type columns map[string][]float64

// stored gives records as v1.0.0 stored them: of one run, each with its repeat.
func stored(impl string, params measure.Params, values columns) (records []measure.Record) {
	for name, column := range values {
		for repeat, v := range column {
			if repeat == len(records) {
				records = append(records, measure.Record{Format: 1, Run: "run", Bench: "b", Impl: impl, Params: params,
					Repeat: repeat, Status: measure.OK})
			}
			records[repeat].Default(name, v)
		}
	}
	return records
}

func tuning(gogc int, values columns) []measure.Record {
	records := stored("go", measure.Params{}.With("GOGC", gogc), values)
	for i := range records {
		records[i].Tune = new(measure.Tuning)
		records[i].Default(tune.Cycles, 20)
	}
	return records
}

func milliseconds(values ...float64) []float64 {
	for i := range values {
		values[i] *= 1e6
	}
	return values
}

func expectText(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in %.1500s", want, text)
		}
	}
}

func TestATuningShowsItsWorstCases(t *testing.T) {
	slowest := milliseconds(150, 188, 554, 190, 120, 200)
	records := tuning(100, columns{"latency_max_ns": slowest, "gc_pause_max_ns": milliseconds(8, 9, 7, 33, 9, 10)})
	for i := range records {
		records[i].Series = map[string]measure.Series{"latency_max_ns_by_seconds": {{0, 1e6}, {1, slowest[i]}}}
	}
	expectText(t, presented(t, records...), " 554 ms ", " 33.0 ms ")

	drawn := tunePanels(tune.Studies(records)[0])[0].Charts[0].lines[0].dots
	if got := drawn[1].y; got != 554e6 {
		t.Errorf("the table has 554 ms, and the chart under it rises to %g ns", got)
	}
}

func TestRepeatsThatMissedARequirementCount(t *testing.T) {
	miss := func(records []measure.Record) []measure.Record {
		for i := range records[1:] {
			records[i+1].Fail("p99 is 600ms, and should be under 300ms")
		}
		return records
	}
	p99 := columns{"latency_p99_ns": milliseconds(14.7, 590, 600, 610, 600, 620)}
	expectText(t, presented(t, miss(stored("go", nil, p99))...), "go (5 of 6 failed) 600 ms",
		"p99 latency: 600 ms with go. Repeats that failed: 5 of 6 with go.")
	expectText(t, presented(t, miss(tuning(100, p99))...), "GOGC=100 (5 of 6 failed) – – – – – – 600 ms")

	crashed := miss(stored("go", nil, p99))
	for i := range crashed[1:] {
		crashed[i+1].Metrics = nil
	}
	all := presented(t, crashed...)
	expectText(t, all, "go (5 of 6 failed) failed", "too many repeats failed to give a figure")
	if strings.Contains(all, "14.7") {
		t.Errorf("the survivor speaks for all: %.1000s", all)
	}
}

func TestSlowerInEveryPair(t *testing.T) {
	var records []measure.Record
	for size, ratios := range [][]float64{{1.3, 3.4, 1.4, 3.1, 1.9, 1.5}, {2.2, 1.3, 1.6, 3.0, 1.4, 2.8},
		{3.4, 1.7, 1.3, 1.35, 2.5, 2.0}} {
		// The machine drifts by more than the two differ, so their own intervals overlap.
		goTimes := []float64{100, 120, 390, 150, 260, 330}
		var erlangTimes []float64
		for i, ratio := range ratios {
			erlangTimes = append(erlangTimes, ratio*goTimes[i])
		}
		at := measure.Params{}.With("size", size)
		records = slices.Concat(records, stored("go", at, columns{"ns_per_op": goTimes}),
			stored("erlang", at, columns{"ns_per_op": erlangTimes}))
	}
	if got, _ := findings(stats.Tables(records)[0]); got != "Time per op: go is 1.8 to 1.9 times faster than erlang." {
		t.Error(got)
	}
}

func TestTheThreeVerdictsAreWorded(t *testing.T) {
	expectText(t, presented(t, slices.Concat(
		stored("a", nil, columns{"x_ns": {100, 200, 100, 200, 100, 200}}),
		stored("slow", nil, columns{"x_ns": {200, 400, 200, 400, 200, 400}}),
		stored("alike", nil, columns{"x_ns": {103, 198, 97, 204, 100, 200}}),
		stored("wild", nil, columns{"x_ns": {120, 170, 110, 180, 85, 230}}),
	)...),
		"slow ÷ a 2.00×", "a is 2 times faster than slow",
		"alike ÷ a same within 3%", "a and alike are the same within 3%",
		"wild ÷ a too noisy (needs 66)", "a and wild were too noisy to tell apart (about 66 repeats would settle it)",
	)
}

func TestNoisyCasesFollowTheSettledOnes(t *testing.T) {
	base := []float64{100, 200, 100, 200, 100, 200}
	slow := []float64{431, 862, 431, 862, 431, 862}
	wild := []float64{120, 170, 110, 180, 85, 230}

	var records []measure.Record
	for n, want := range []string{
		"go is 4.3 times faster than erlang (150 ns against 646 ns).",
		"go is 4.3 times faster than erlang at n=0 (150 ns against 646 ns). The other case was too noisy to tell (about 66",
		"The other 2 cases were too noisy to tell (about 66",
	} {
		times := wild
		if n == 0 {
			times = slow
		}
		at := measure.Params{}.With("n", n)
		records = slices.Concat(records, stored("go", at, columns{"x_ns": base}), stored("erlang", at, columns{"x_ns": times}))
		expectText(t, Tables(records), want)
	}
}

func TestTheCollectorsCostIsFound(t *testing.T) {
	setting := func(gogc int, megabytes float64, share []float64, noise ...float64) []measure.Record {
		return tuning(gogc, columns{
			tune.CollectorShare: share, measure.ServerPeakRSS: slices.Repeat([]float64{megabytes * 1e6}, 6),
			"latency_p99_ns": noise, "latency_mean_ns": noise, "server_cpu_ns_per_op": noise,
		})
	}
	base := setting(100, 80, []float64{2, 7, 3, 4, 2.5, 6}, 100, 300, 120, 250, 90, 200)
	expectText(t, presented(t, append(base, setting(25, 64, []float64{8, 24, 20, 9, 14, 12}, 150, 200, 100, 330, 140, 170)...)...),
		"GOGC=25 is worse than GOGC=100: its collector's share of the CPU is 13% against 3.50%. It takes 16.0 MB less memory.")

	// Where nothing shows a cost, noise is still not taken for the lack of one.
	expectText(t, presented(t, append(base, setting(90, 78, []float64{3, 6, 3, 4, 3, 5}, 150, 200, 100, 330, 140, 170)...)...),
		"GOGC=90 may be better or worse than GOGC=100: its p99 is too noisy to tell (more repeats may not settle it)", "keep GOGC=100 for now")
}

func TestAdviceSaysWhyItDoubtsTheTable(t *testing.T) {
	expectText(t, presented(t, slices.Concat(
		tuning(100, columns{"latency_p99_ns": {100, 100, 100, 100, 100, 100}}),
		tuning(200, columns{"latency_p99_ns": {95, 40, 90, 50, 80, 30}}),
		tuning(400, columns{"latency_p99_ns": {100, 100, 100, 100, 100, 100}}),
	)...), "its p99 is 65.0 ns against 100 ns, but among so many comparisons that could be chance (about ",
		"GOGC=400 is as good as GOGC=100: response time and CPU time are the same within 10%.")
}

func TestUnderARateLatencyLeads(t *testing.T) {
	at, paced := measure.Params{}.With("rate", 500), slices.Repeat([]float64{2e6}, 6)
	expectText(t, Tables(append(
		stored("old", at, columns{"ns_per_op": paced, "latency_p50_ns": slices.Repeat([]float64{1e5}, 6)}),
		stored("new", at, columns{"ns_per_op": paced, "latency_p50_ns": slices.Repeat([]float64{5e5}, 6)})...,
	)), "Median latency: old is 5 times faster than new")
}

func TestThePercentileChartAgreesWithItsTable(t *testing.T) {
	records := results("x", "a", 1000)
	// Were the repeats pooled, this one would set p99 by itself.
	records[0].Histograms[latency].AddMany(5e8, 100)
	for i := range records {
		records[i].Complete("run", nil)
	}
	table := stats.Tables(records)[0]
	dots := (&painter{Table: table}).percentileCharts()[0].lines[0].dots
	for metric, percentile := range map[stats.Metric]float64{"latency_p50_ns": 50, "latency_p99_ns": 99} {
		drawn := dots[slices.Index(percentiles, percentile)].y
		if want := table.Points[0].Cells["a"].Estimate(metric).Value; drawn != want {
			t.Errorf("%s is %g in the table, and %g in the chart", metric, want, drawn)
		}
	}
}

func TestChartsSayWhatTheyLeaveOut(t *testing.T) {
	records := results("x", "a", slices.Repeat([]float64{1}, maxCharts+1)...)
	for i := range records {
		records[i].Series = map[string]measure.Series{"rss_bytes_by_seconds": {{0, 1}, {1, 2}}}
	}
	expectText(t, presented(t, records...), "Only the first 24 charts of each kind are drawn.",
		"shows that one alone, where the table sums up all")
}

// Twice the records may take twice the memory, and not four times.
func TestMemoryIsLinearInTheRecords(t *testing.T) {
	for name, own := range map[string]func(r *measure.Record, id string){
		"metric":           func(r *measure.Record, id string) { r.Metrics[id+"_ns"] = 1 },
		"metric and point": func(r *measure.Record, id string) { r.Metrics[id+"_ns"], r.Params = 1, r.Params.With("n", id) },
		"metric and impl":  func(r *measure.Record, id string) { r.Metrics[id+"_ns"], r.Impl = 1, id },
		"impl and point":   func(r *measure.Record, id string) { r.Impl, r.Params = id, r.Params.With("n", id) },
		"server and command": func(r *measure.Record, id string) {
			r.Server, r.Command, r.Impl = id, id, id+"/"+id
		},
		"parameter": func(r *measure.Record, id string) { r.Params = r.Params.With(id, 1) },
		"benchmark": func(r *measure.Record, id string) { r.Bench = id },
	} {
		allocated := func(n int) uint64 {
			records := make([]measure.Record, n)
			for i := range records {
				records[i] = measure.Record{Bench: "b", Repeat: i, Status: measure.OK, Metrics: measure.Metrics{"x_ns": 1}}
				own(&records[i], fmt.Sprint("m", i))
			}
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			presented(t, records...)
			Comparison(stats.Compare(records, records), nil)
			runtime.ReadMemStats(&after)
			return after.TotalAlloc - before.TotalAlloc
		}
		if small, large := allocated(300), allocated(600); 2*large > 5*small {
			t.Errorf("each record has its own %s: 300 take %d bytes, and 600 take %d", name, small, large)
		}
	}
}
