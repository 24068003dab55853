package measure

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestShardsDivideWithoutGapOrOverlap(t *testing.T) {
	for total := range 40 {
		for n := 1; n <= 12; n++ {
			next, rate := 0, 0.0
			for i := 1; i <= n; i++ {
				before, count := Shard{i, n}.Of(total)
				if before != next || count < total/n || count > total/n+1 {
					t.Fatalf("shard %d/%d of %d has %d from %d, after %d", i, n, total, count, before, next)
				}
				next, rate = next+count, rate+Shard{i, n}.Rate(90, total)
			}
			if next != total || total > 0 && math.Abs(rate-90) > 1e-9 {
				t.Fatalf("%d shards of %d have %d, and a rate of %v", n, total, next, rate)
			}
		}
	}
}

func TestWaitUntil(t *testing.T) {
	moment := time.Now().Add(20 * time.Millisecond)
	if late, err := WaitUntil(t.Context(), moment); err != nil || late < 0 || time.Now().Before(moment) {
		t.Errorf("a moment to come gives %v, %v", late, err)
	}
	if late, _ := WaitUntil(t.Context(), moment.Add(-time.Hour)); late < time.Hour {
		t.Errorf("an hour ago is %v late", late)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := WaitUntil(ctx, moment.Add(time.Hour)); err == nil {
		t.Error("an interrupted wait succeeds")
	}
}

var noon = time.Date(2026, 1, 31, 12, 0, 0, 0, time.UTC)

// part returns the record, as read from a file, of a shard that measured for 10 s.
func part(tb testing.TB, shard Shard, after time.Duration, latencies ...int64) Record {
	h := NewHistogram()
	for _, v := range latencies {
		h.Add(v)
	}
	n := float64(len(latencies))
	r := Record{
		Bench: "b", Impl: "go", Began: noon.Add(after), Histograms: map[string]*Histogram{"latency_ns": h},
		Params:  Params{}.With("ues", len(latencies)).With("size", 7).With("rate", shard.Rate(100, max(shard.N, 1))),
		Metrics: Metrics{Ops: n, Seconds: 10, CPUSeconds: 1, PeakRSS: 5, ServerPeakRSS: n, "requests_per_second": n / 10},
	}
	r.Series = map[string]Series{"latency_max_ns_by_seconds": {{1, h.Percentile(100)}},
		"latency_mean_ns_by_seconds": {{1, h.Mean()}}}
	for _, name := range []string{"min", "stddev", "p99.9"} {
		r.Metrics["latency_"+strings.ReplaceAll(name, ".", "")+"_ns"], _ = h.Statistic(name)
	}
	r.AsPart(shard, 0)
	r.Complete(fmt.Sprint("run", shard, after), map[string]any{"os": "linux", "cores": shard.I})
	line, _ := json.Marshal(r)
	r, err := Parse(line)
	if err != nil {
		tb.Fatal(err)
	}
	return r
}

func sumOf(t *testing.T, records ...Record) Record {
	t.Helper()
	sums, err := Sum(slices.Collect(slices.Chunk(records, 1)))
	if err != nil || len(sums) != 1 {
		t.Fatalf("got %d sums, and %v", len(sums), err)
	}
	return sums[0]
}

func TestSumIsWhatOneMachineWouldHaveMeasured(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var parts []Record
	var all []int64
	for i, scale := range []float64{1e3, 1e5, 1e8} { // so unlike that no average comes near
		latencies := make([]int64, 3000/(i*i+1))
		for j := range latencies {
			latencies[j] = int64(scale * (1 + random.ExpFloat64()))
		}
		parts, all = append(parts, part(t, Shard{i + 1, 3}, 0, latencies...)), append(all, latencies...)
	}
	sum, want := sumOf(t, parts...), part(t, Shard{}, 0, all...)
	want.Metrics[CPUSeconds], want.Metrics[PeakRSS], want.Metrics[ServerPeakRSS] = 3, 15, 3000
	for name, v := range want.Metrics {
		if got := sum.Metrics[name]; math.Abs(got-v) > 1e-9*v {
			t.Errorf("%s is %v, want %v", name, got, v)
		}
	}
	if sum.Params.String() != "ues=5100 size=7 rate=100" || sum.Status != OK || sum.Warnings != nil || len(sum.Env) != 1 ||
		len(sum.Parts) != 3 {
		t.Errorf("the sum is %v, %s, warns %q, and has env %v", sum.Params, sum.Status, sum.Warnings, sum.Env)
	}
	if worst := "latency_max_ns_by_seconds"; len(sum.Series) != 1 || !slices.Equal(sum.Series[worst], want.Series[worst]) {
		t.Errorf("the series are %v", sum.Series)
	}
	slices.Reverse(parts)
	a, _ := json.Marshal(sum)
	if b, _ := json.Marshal(sumOf(t, parts...)); string(a) != string(b) {
		t.Errorf("the order matters:\n%s\n%s", a, b)
	}
}

func TestSumSaysWhatIsAmiss(t *testing.T) {
	one, two := part(t, Shard{1, 2}, 0, 1, 2), part(t, Shard{2, 2}, 0, 3)
	with := func(r Record, change func(*Record)) Record {
		r = part(t, r.Parts[0].Shard, 0, 3)
		change(&r)
		return r
	}
	failed := with(two, func(r *Record) { r.Run = "first try"; r.Fail("refused") })
	for name, c := range map[string]struct {
		parts        []Record
		ops, seconds float64
		says         string
	}{
		"one after the other": {[]Record{one, part(t, Shard{2, 2}, 15*time.Second, 3)}, 3, 25,
			"did not overlap in time: one ended 5s before"},
		"one late":        {[]Record{one, part(t, Shard{2, 2}, 6*time.Second, 3)}, 3, 16, "overlapped for only 4s of 16s"},
		"one missing":     {[]Record{one}, 2, 10, "partial, as 1 of 2 parts did not finish: part 2/2: there is no record"},
		"one given twice": {[]Record{one, two, one}, 3, 10, "1 of 3 were left out"},
		"one failed":      {[]Record{one, failed}, 3, 10, "1 of 2 parts failed: part 2/2: refused"},
		"one tried again": {[]Record{failed, one, two}, 3, 10, "ok  [Parts that came more than once"},
		"equal run ids":   {[]Record{one, with(two, func(r *Record) { r.Run = one.Run })}, 3, 10, "ok  []"},
		"a sum and its part": {[]Record{one, sumOf(t, one, two)}, 3, 10,
			"ok  [Parts that came more than once are counted once; 1 of 2"},
		"no shards":          {[]Record{part(t, Shard{}, 0, 1), part(t, Shard{}, time.Second, 2)}, 2, 11, "ok  []"},
		"no histogram":       {[]Record{one, with(two, func(r *Record) { r.Histograms = nil })}, 3, 10, "left out of the sum: latency_mean_ns, latency_p50_ns"},
		"one without memory": {[]Record{one, with(two, func(r *Record) { delete(r.Metrics, PeakRSS) })}, 3, 10, "left out of the sum: peak_rss_bytes."},
		"no amount":          {[]Record{one, with(two, func(r *Record) { r.Metrics["decode_ns"] = 1 })}, 3, 10, "left out of the sum: decode_ns."},
	} {
		sum := sumOf(t, c.parts...)
		said := fmt.Sprintf("%s %s %v", sum.Status, sum.Reason, sum.Warnings)
		if sum.Metrics[Ops] != c.ops || sum.Metrics[Seconds] != c.seconds || !strings.Contains(said, c.says) {
			t.Errorf("%s: %v ops in %v s, and %s; want %v in %v s, and %s",
				name, sum.Metrics[Ops], sum.Metrics[Seconds], said, c.ops, c.seconds, c.says)
		}
		if _, has := sum.Metrics["latency_p99_ns"]; has == (name == "no histogram") {
			t.Errorf("%s: the sum has a p99: %v", name, has)
		}
	}
	if _, err := Sum([][]Record{{one}, {part(t, Shard{2, 3}, 0, 1)}}); err == nil {
		t.Error("a half and a third add up")
	}
}

func TestEachMeasurementCountsOnce(t *testing.T) {
	// Their ops are 1, 2 and 4, so that a total tells which were counted.
	a, b, c := part(t, Shard{}, 1, 1), part(t, Shard{}, 2, 1, 1), part(t, Shard{}, 3, 1, 1, 1, 1)
	one, two := part(t, Shard{1, 3}, 0, 1), part(t, Shard{2, 3}, 0, 1, 1)
	namesake, unmet := part(t, Shard{}, 4, 1, 1, 1, 1), sumOf(t, a, b)
	namesake.Run = a.Run
	unmet.Fail("p99<1ms is not met")
	for name, test := range map[string]struct {
		sources [][]Record
		want    string
	}{
		"twice in one file":          {[][]Record{{a, a}, {b, b}}, "[3 ok]"},
		"a copy out of its turn":     {[][]Record{{a, b}, {b}}, "[1 ok 2 ok]"},
		"a sum of sums, and a part":  {[][]Record{{sumOf(t, sumOf(t, a, b), c)}, {b}}, "[7 ok]"},
		"a sum within another":       {[][]Record{{sumOf(t, b, c)}, {sumOf(t, a, b, c)}}, "[7 ok]"},
		"a partial sum, and a part":  {[][]Record{{one}, {sumOf(t, one, two)}}, "[3 failed]"},
		"sums with one run id":       {[][]Record{{sumOf(t, a, b)}, {namesake}}, "[7 ok]"},
		"a sum that failed as whole": {[][]Record{{unmet}, {c}}, "[7 failed]"},
		"sums that overlap":          {[][]Record{{sumOf(t, a, b)}, {sumOf(t, b, c)}}, "some parts in common"},
	} {
		sums, err := Sum(test.sources)
		var got []any
		for _, sum := range sums {
			got = append(got, sum.Metrics[Ops], sum.Status)
		}
		if !strings.Contains(fmt.Sprint(got, err), test.want) {
			t.Errorf("%s: got %v and %v, want %s", name, got, err, test.want)
		}
	}
}

func TestSumKeepsLoadsApart(t *testing.T) {
	small, large := []int64{1}, []int64{1, 2, 3}
	other := part(t, Shard{}, 4, 1)
	other.Params[1].Value = "8"
	sums, err := Sum([][]Record{
		{part(t, Shard{}, 0, small...), part(t, Shard{}, 1, large...)},
		{other, part(t, Shard{}, 2, small...), part(t, Shard{}, 3, large...)},
	})
	var got []string
	for _, sum := range sums {
		got = append(got, fmt.Sprint(sum.Params[:2], " ", len(sum.Warnings)))
	}
	if want := []string{"ues=2 size=7 0", "ues=6 size=7 0", "ues=1 size=8 1"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q and %v, want %q", got, err, want)
	}
}

// FuzzSum checks that any two records that can be read give sums that can be saved.
func FuzzSum(f *testing.F) {
	line, _ := json.Marshal(part(f, Shard{1, 2}, 0, 1, 2))
	f.Add(string(line), `{"bench":"b","impl":"go","params":{"size":7,"rate":"x"},"metrics":{"seconds":1e308,"p50":1},"histograms":{"h":null}}`)
	f.Fuzz(func(t *testing.T, a, b string) {
		one, badOne := Parse([]byte(a))
		two, badTwo := Parse([]byte(b))
		if badOne != nil || badTwo != nil {
			return
		}
		sums, _ := Sum([][]Record{{one}, {two}})
		for _, sum := range sums {
			if _, err := json.Marshal([]any{sum.Params, sum.Metrics, sum.Series}); err != nil {
				t.Error(err)
			}
		}
	})
}
