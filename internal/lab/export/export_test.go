package export

import (
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/perf/benchfmt"

	"github.com/busyhour/busyhour/internal/measure"
)

var records = []measure.Record{{
	Bench: "my bench", Impl: "otp-25", Status: measure.OK,
	Params:  measure.Params{{Name: "@x", Value: "=1+1"}, {Name: "ops", Value: "-5"}},
	Metrics: measure.Metrics{"ops": 100, "seconds": 0.5, "peak_rss_bytes": 2048},
	Env:     map[string]any{"cpu": "A\nB"},
}, {
	Bench: "my bench", Impl: "go", Status: measure.Failed, Reason: "\t-2+3,\n\"quoted\"",
	Metrics: measure.Metrics{"ops": 0, "seconds": 1},
}}

func TestCSV(t *testing.T) {
	var out strings.Builder
	if err := CSV(&out, records); err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(strings.NewReader(out.String())).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range [][]string{
		{"reason", "'@x", "param_ops", "ns_per_op", "ops", "peak_rss_bytes", "seconds"},
		{"", "'=1+1", "-5", "5000000", "100", "2048", "0.5"},
		{"'\t'-2+3,\n\"quoted\"", "", "", "", "", "", ""},
	} {
		if got := rows[i][len(fixedColumns)-1:]; !slices.Equal(got, want) {
			t.Errorf("row %d ends %q, want %q", i, got, want)
		}
	}
}

func TestBenchstatsReaderTakesIt(t *testing.T) {
	var out strings.Builder
	if err := Benchmarks(&out, records); err != nil {
		t.Fatal(err)
	}
	var got []string
	for reader := benchfmt.NewReader(strings.NewReader(out.String()), ""); reader.Scan(); {
		r, ok := reader.Result().(*benchfmt.Result)
		if !ok {
			t.Fatalf("%v in:\n%s", reader.Result(), &out)
		}
		seconds, _ := r.Value("sec/op")
		peak, _ := r.Value("peak-rss-B")
		got = append(got, fmt.Sprintf("%s %d %.3f %g %s", r.Name, r.Iters, seconds, peak, r.GetConfig("cpu")))
	}
	if want := []string{"My_bench/@x=_1+1/ops=-5/impl=otp_25 100 0.005 2048 A B"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestARepeatThatMissedARequirementIsExported(t *testing.T) {
	missed := []measure.Record{{Bench: "b", Status: measure.Failed, Metrics: measure.Metrics{"ops": 10, "latency_p99_ns": 617}}}
	var asCSV, asBenchmarks strings.Builder
	if err := errors.Join(CSV(&asCSV, missed), Benchmarks(&asBenchmarks, missed)); err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(asCSV.String(), "failed,,617,") || !strings.Contains(asBenchmarks.String(), " 617 ") {
		t.Errorf("got %s and %s", &asCSV, &asBenchmarks)
	}
	if got := BenchmarkWarnings(append(missed, records...)); len(got) != 2 {
		t.Errorf("got %q, and want a warning for each kind of failure", got)
	}
}
