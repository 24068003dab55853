package report

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/internal/lab/soak"
	"github.com/busyhour/busyhour/internal/lab/tune"
	"github.com/busyhour/busyhour/internal/measure"
)

// diagnoses gives a tuning in which GOGC=200 halves p99, and a soak that found a leak in a function.
func diagnoses(function string) (records []measure.Record) {
	rising := measure.Series{{0, 1e6}, {10, 2e6}, {20, 3e6}}
	for i, gogc := range []string{"100", "200"} {
		for _, r := range results("tune", "go", 2e4/float64(i+1)) {
			r.Params, r.Tune = measure.Params{}.With("GOGC", gogc), new(measure.Tuning)
			r.Metrics[tune.Cycles], r.Metrics[measure.ServerPeakRSS] = 2, 40e6+10e6*float64(i)
			r.Series = map[string]measure.Series{"latency_max_ns_by_seconds": rising, "server_rss_bytes_by_seconds": rising,
				tune.Collections: rising[1:]}
			r.Complete("run", nil)
			records = append(records, r)
		}
	}
	return append(records, measure.Record{
		Format: measure.Format, Bench: "soak", Status: measure.OK, Metrics: measure.Metrics{measure.Seconds: 15, soak.Idle: 5,
			"profile_gc_percent": 25},
		Series: map[string]measure.Series{"live_heap_bytes_by_seconds": rising},
		Soak: &measure.LeakCheck{
			Verdict:  measure.Leak,
			Findings: []measure.Finding{{Of: soak.LiveHeap, Verdict: measure.Leak, Course: measure.Growing, PerOp: 64}},
			Sites:    []measure.Site{{Of: soak.LiveHeap, Growth: 2e6, PerOp: 60, Stack: []string{function, function}}},
		},
		Profile: &measure.Profile{Files: []string{function}, CPU: &measure.Frame{Name: "all", Value: 4e9, Calls: []*measure.Frame{
			{Name: function, Value: 3e9}, {Name: "runtime.gcBgMarkWorker", Value: 1e9, Collector: true},
		}}},
	})
}

func TestDiagnoses(t *testing.T) {
	records := diagnoses("main.keep<script>")
	page, err := HTML(&measure.Results{Records: records})
	if err != nil {
		t.Fatal(err)
	}
	text := Tables(records)
	for _, want := range []string{
		"Recommendation: GOGC=200. Beside GOGC=100, its p99 is 990 µs against 1.98 ms, for +10.0 MB (+25.0%) of peak memory.",
		"Verdict: leak. Live heap grew by 64 B a request to the end of the load, and stayed up for 5s after it.",
		"About 2.00 MB more (60 B a request) allocated at",
		"share is 25.0% of the 4.00 s of CPU time",
	} {
		if !strings.Contains(text, want) || !strings.Contains(string(page), strings.ReplaceAll(want, "+", "&#43;")) {
			t.Errorf("the page or the text lacks %q:\n%s", want, text)
		}
	}
	// An answer repeats a chart or two of its details.
	for part, want := range map[string]int{
		"<script": 0, `class="marks"`: 2, `class="idle"`: 2, "<figcaption>p99 response time": 2, "<figcaption>Server peak memory": 2,
		"<figcaption>Histogram": 1, "<figcaption>Resident memory over time": 1,
		`<g class="collector"><title>runtime.gcBgMarkWorker: 1.00 s, 25.0%</title><rect x="840.0" y="16" width="280.0"`: 1,
	} {
		if got := strings.Count(string(page), part); got != want {
			t.Errorf("the page has %s %d times, want %d", part, got, want)
		}
	}
}

func TestASettingThatFailedKeepsItsFigures(t *testing.T) {
	records := diagnoses("")[:12]
	for i := range records {
		records[i].Metrics[measure.Errors] = 1
		records[i].Fail("1 of 101 requests failed")
	}
	all := presented(t, records...)
	for _, want := range []string{
		"GOGC=200 (6 of 6 failed) 50.0 MB +10.0 MB +25.0%", "No recommendation", "--require 'errors<1%'", "<figcaption>GOGC=100 (6 of 6 failed)", "<figcaption>Histogram",
	} {
		if !strings.Contains(all, want) {
			t.Errorf("no %q in %.2000s", want, all)
		}
	}
}

// Records are read from files, so none may break the drawing.
func FuzzDiagnosis(f *testing.F) {
	for _, r := range diagnoses("main.keep")[11:] {
		r.Histograms = nil
		line, _ := json.Marshal(r)
		f.Add(line)
	}
	f.Add([]byte(`{"soak": {"sites": [{}], "findings": [{}]}, "series": {"goroutines_by_seconds": [[-1, 0]]}, "profile": {"cpu": {"value": 1, "calls": [null]}}}`))
	f.Add([]byte(`{"status": "failed", "tune": {}, "params": {"GOGC": 100}}`))
	f.Fuzz(func(t *testing.T, line []byte) {
		if r, err := measure.Parse(line); err == nil && (r.Soak != nil || r.Tune != nil) {
			page, err := HTML(&measure.Results{Records: []measure.Record{r}})
			if err != nil || strings.Contains(string(page), "<script") {
				t.Errorf("%v\n%s", err, page)
			}
		}
	})
}
