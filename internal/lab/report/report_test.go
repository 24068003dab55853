package report

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/internal/lab/stats"
	"github.com/busyhour/busyhour/internal/measure"
)

// results gives six repeats of an implementation at n=1, n=2 and so on, each
// within 5% of the time given for that point.
func results(bench, impl string, nanoseconds ...float64) []measure.Record {
	var records []measure.Record
	for i, ns := range nanoseconds {
		for repeat := range stats.MinRepeats {
			ns := ns * (0.95 + 0.02*float64(repeat))
			latency := measure.NewHistogram()
			for k := range 100 {
				latency.Add(int64(ns) * int64(k+1))
			}
			records = append(records, measure.Record{
				Run: "run", Bench: bench, Impl: impl, Repeat: repeat, Status: measure.OK, Params: measure.Params{}.With("n", i+1),
				Metrics:    measure.Metrics{measure.Ops: 1e9, measure.Seconds: ns},
				Histograms: map[string]*measure.Histogram{"latency_ns": latency},
			})
		}
	}
	return records
}

func TestFindings(t *testing.T) {
	for _, c := range []struct {
		a, b []float64
		want string
	}{
		{[]float64{1000}, []float64{3000}, "a is 3 times faster than b (1.00 µs against 3.00 µs)"},
		{[]float64{40, 50}, []float64{20, 20}, "b is 2 to 2.5 times faster than a"},
		{[]float64{10, 10}, []float64{20, 90}, "a is 2 to 9 times faster than b (least at n=1, most at n=2)"},
		{[]float64{100, 100}, []float64{100.5, 99.7}, "a and b are the same within 1%"},
		{[]float64{10, 10}, []float64{10, 20},
			"a is 2 times faster than b at n=2 (10.0 ns against 20.0 ns). a and b are the same within 1% at n=1"},
		{[]float64{10, 5000}, nil, "from 10.0 ns at n=1 to 5.00 µs at n=2 with a"},
	} {
		got, _ := findings(stats.Tables(append(results("x", "a", c.a...), results("x", "b", c.b...)...))[0])
		if want := "Time per op: " + c.want + "."; got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestNoClaimFromTooFewRepeats(t *testing.T) {
	text := Tables(append(results("x", "a", 1)[:3], results("x", "b", 100)...))
	if !strings.Contains(text, "a and b had too few repeats to tell apart") || strings.Contains(text, "×") {
		t.Error(text)
	}
}

func TestBeside(t *testing.T) {
	var records []measure.Record
	for _, part := range [][]measure.Record{results("x", "a", 1), results("x", "b", 6), results("y", "a", 1),
		results("y", "b", 5)} {
		records = append(records, part...)
	}
	records[0].View.Beside = "y"
	if text := Tables(records); !strings.Contains(text, "Beside that, time per op in y alone: a is 5 times faster than b") {
		t.Error(text)
	}
}

func TestQuantity(t *testing.T) {
	for _, c := range []struct {
		metric stats.Metric
		value  float64
		want   string
	}{
		{"ns_per_op", 999.7, "1.00 µs"},
		{"seconds", 0.0123, "12.3 ms"},
		{"pause_ms", 1500, "1.50 s"},
		{"peak_rss_bytes", 14200832, "14.2 MB"},
		{"bytes", 48, "48 B"},
		{"bytes_per_second", 4e6, "4.00 MB/s"},
		{"checksum", 893153735, "893153735"},
		{"share", 0.25, "0.250"},
	} {
		if got := quantity(c.metric, c.value); got != c.want {
			t.Errorf("%s %g: got %s", c.metric, c.value, got)
		}
	}
}

// FuzzReport checks that any two records can be presented, and stay text.
func FuzzReport(f *testing.F) {
	good, _ := json.Marshal(results("x", "a", 10)[0])
	f.Add(good, []byte(`{"bench":"x","impl":"<script>","params":{"n":"<script>"},"status":"failed","reason":"\u001b[2J"}`))
	f.Add(good, []byte(`{"bench":"x","status":"ok","params":{"n":0},"metrics":{"ns_per_op":-1e308},"series":{"a_by_b":[[0,1e-320]]}}`))
	search, _ := json.Marshal(searched())
	f.Add(search, []byte(`{"bench":"y","status":"ok","params":{"k":"v"},"metrics":{"bytes":0},"view":{"title":"t","question":{"text":"\u001b?","by":["bytes"],"among":"k","subject":"v"}}}`))
	f.Fuzz(func(t *testing.T, a, b []byte) {
		var records []measure.Record
		for _, line := range [][]byte{a, b} {
			if r, err := measure.Parse(line); err == nil {
				records = append(records, r)
			}
		}
		page, err := HTML(&measure.Results{Records: records})
		if err != nil || strings.Contains(string(page), "<script") {
			t.Fatalf("%v\n%s", err, page)
		}
		if text := Tables(records) + Answers(records) + Notes(records) + searches(records) + compared(records); strings.Contains(text, "\x1b") {
			t.Fatalf("%q", text)
		}
	})
}

func searches(records []measure.Record) (text string) {
	for _, r := range records {
		text += Capacity(r) + Requirements(r)
	}
	return text
}

// compared gives all that compare could print of some records.
func compared(records []measure.Record) string {
	c := stats.Compare(records[:len(records)/2], records[len(records)/2:])
	ruling := stats.Gate{Limit: 0.1}.Judge(c)
	return Comparison(c, nil) + Ruling(ruling) + Objections(ruling)
}

func TestMatrix(t *testing.T) {
	var records []measure.Record
	for i, pair := range []string{"a/x", "a/y", "b/x", "b/y"} {
		for _, r := range results("pairs", pair, []float64{100, 100.5, 400, 1}[i]) {
			r.Server, r.Command, _ = strings.Cut(pair, "/")
			if pair == "b/y" {
				r.Status, r.Reason = measure.Skipped, "not built"
			}
			records = append(records, r)
		}
	}
	text := strings.Join(strings.Fields(Tables(records)), " ")
	for _, want := range []string{
		"Time per op x client y client",
		"a server 100 ns ±5% 100 ns ±5% b server 400 ns ±5% skipped",
		"Time per op: from 100 ns with a/x (not shown to be better than a/y) to 400 ns with b/x.",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in %s", want, text)
		}
	}
	page, err := HTML(&measure.Results{Records: records})
	if want := `<th scope="row" class="name">b</th><td style="--heat: 25">400 ns`; err != nil ||
		!strings.Contains(string(page), want) {
		t.Errorf("no %q in the page: %v", want, err)
	}
}
