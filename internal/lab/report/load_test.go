package report

import (
	"strings"
	"testing"

	"github.com/busyhour/busyhour/internal/measure"
)

// loadRecord gives one with a step and a course over time. With a reason it has failed.
func loadRecord(reason string) measure.Record {
	r := results("http", "go", 1e4)[0]
	r.Histograms["step_login_latency_ns"] = r.Histograms[latency]
	r.Metrics = measure.Metrics{measure.Ops: 100, "step_login_ops": 100, "status_200": 100}
	r.Series = map[string]measure.Series{"latency_max_ns_by_seconds": {{0, 1e6}, {1, 2e6}},
		"server_rss_bytes_by_seconds": {{0, 1e6}, {1, 2e6}}}
	if reason != "" {
		r.Metrics["step_login_errors"], r.Metrics["errors_timeout"], r.Warnings = 3, 3, []string{"The rate was not kept."}
		r.Fail("%s", reason)
	}
	return r
}

// presented gives the terminal's text with single spaces, and then the page.
func presented(t *testing.T, records ...measure.Record) string {
	t.Helper()
	page, err := HTML(&measure.Results{Records: records})
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(strings.Fields(Tables(records)+Notes(records)), " ") + string(page)
}

func TestLoadsShownAlone(t *testing.T) {
	ok, failed, inSuite, dead := loadRecord(""), loadRecord("3 timed out"), loadRecord(""), loadRecord("refused")
	inSuite.Trial, dead.Histograms, dead.Metrics = "t", nil, nil
	const histogram, comparison = "<figcaption>Histogram", "<figcaption>Latency by percentile"
	for name, c := range map[string]struct {
		records []measure.Record
		want    map[string]int
	}{
		"one": {[]measure.Record{ok}, map[string]int{"login 100 0 9.50 µs 475 µs": 1, histogram: 1, comparison: 0, "repeats": 0}},
		"one that failed": {[]measure.Record{failed}, map[string]int{
			"login 100 3 9.50 µs 475 µs": 1, "<dt>errors: timeout</dt><dd>3": 1, "Failed: 3 timed out. The median": 3, "The rate was not kept": 2,
			histogram: 1, "<figcaption>Resident memory": 1, "Nothing was measured": 0,
		}},
		"repeats":         {[]measure.Record{ok, failed, ok, failed}, map[string]int{histogram: 2, comparison: 1}},
		"all failed":      {[]measure.Record{failed, failed}, map[string]int{histogram: 1, "Nothing was measured": 0}},
		"in a suite":      {[]measure.Record{inSuite}, map[string]int{histogram: 0, comparison: 1}},
		"with no figures": {[]measure.Record{dead}, map[string]int{histogram: 0, "Nothing was measured": 3}},
	} {
		all := presented(t, c.records...)
		for part, want := range c.want {
			if got := strings.Count(all, part); got != want {
				t.Errorf("%s: %q is there %d times, want %d", name, part, got, want)
			}
		}
	}
}

func TestASoakShowsItsLoad(t *testing.T) {
	r := loadRecord("the service died")
	r.Soak, r.Metrics["requests_per_second"] = new(measure.LeakCheck), 50
	all := presented(t, r)
	for _, want := range []string{"at 50 a second ok errors", "login 100 3 ", "errors: timeout 3"} {
		if !strings.Contains(all, want) {
			t.Errorf("no %q in %.1000s", want, all)
		}
	}
}

func TestALoadIsDrawnSecondBySecond(t *testing.T) {
	r := loadRecord("")
	r.Series["ops_per_second_by_seconds"] = measure.Series{{0.5, 500}, {1.5, 20}}
	r.Series["latency_p99_ns_by_seconds"] = measure.Series{{0.5, 1e6}, {1.5, 2e9}}
	expectText(t, presented(t, r), "<h4>Second by second", "<figcaption>Response time", "<figcaption>Rate, per second",
		"The table is of the whole load.")
}
