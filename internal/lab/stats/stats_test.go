package stats

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/internal/measure"
)

// repeats gives a record for each value of one metric.
func repeats(impl, params, metric string, values ...float64) []measure.Record {
	r := measure.Record{Bench: "b", Impl: impl, Status: measure.OK}
	for word := range strings.FieldsSeq(params) {
		name, value, _ := strings.Cut(word, "=")
		r.Params = r.Params.With(name, value)
	}
	var records []measure.Record
	for _, v := range values {
		r.Metrics = measure.Metrics{metric: v}
		records = append(records, r)
	}
	return records
}

func failed(impl, params string) []measure.Record {
	records := repeats(impl, params, "x_ns", 1e9)
	records[0].Fail("it crashed")
	return records
}

func TestRatio(t *testing.T) {
	base := estimate([]float64{10, 10, 9, 11, 8, 12})
	if base != (Estimate{10, 8, 12, 6}) {
		t.Fatalf("got %+v", base)
	}
	for _, c := range []struct {
		values []float64
		want   Verdict
	}{
		{[]float64{13, 20, 20, 20, 20, 24}, More},
		{[]float64{12, 20, 20, 20, 20, 24}, Same},
		{[]float64{1, 2, 3, 4, 5, 7}, Less},
		{[]float64{100, 100, 100, 100, 100}, TooFew},
		{nil, Unknown},
	} {
		ratio := estimate(c.values).Over(base)
		if excludesOne := ratio.N > 0 && (ratio.Lo > 1 || ratio.Hi < 1); ratio.Verdict != c.want || excludesOne != (c.want == More || c.want == Less) {
			t.Errorf("%v: got %+v", c.values, ratio)
		}
	}
}

func TestTablesLineUp(t *testing.T) {
	table := Tables(slices.Concat(
		repeats("go", "n=100 size=1 procs=100 conns=4 codec=per", "x_ns", 1),
		repeats("go", "n=20 size=1 procs=20 conns=4 codec=per", "x_ns", 2),
		repeats("go", "n=20 size=1 procs=20 conns=4 codec=ber", "x_ns", 3),
		repeats("mine", "n=100 size=1 codec=per", "x_ns", 4),
		failed("mine", "n=20 size=1"),
	))[0]
	var got []string
	for _, p := range table.Points {
		mine := p.Cells["mine"]
		got = append(got, fmt.Sprintf("%s: %g %g %d", p.Params, p.Cells["go"].Estimate("x_ns").Median, mine.Estimate("x_ns").Median, len(mine.NotOK)))
	}
	want := []string{"n=20 codec=per: 2 0 1", "n=20 codec=ber: 3 0 1", "n=100 codec=per: 1 4 0"}
	if !slices.Equal(got, want) || table.Fixed.String() != "size=1" {
		t.Errorf("got %q, with %s fixed", got, table.Fixed)
	}
}

func TestWorseBy(t *testing.T) {
	old := []float64{100, 101, 102, 103, 104, 105}
	for _, c := range []struct {
		metric string
		values []float64
		want   bool
	}{
		{"x_ns", []float64{120, 121, 122, 123, 124, 125}, true},
		{"x_ns", []float64{106, 107, 108, 109, 110, 111}, false}, // significant, but small
		{"x_ns", []float64{50, 60, 130, 140, 150, 160}, false},   // large, but noise
		{"x_ns", []float64{50, 51, 52, 53, 54, 55}, false},
		{"ops_per_second", []float64{50, 51, 52, 53, 54, 55}, true},
		{"ops_per_second", []float64{120, 121, 122, 123, 124, 125}, false},
		{"checksum", []float64{120, 121, 122, 123, 124, 125}, false},
	} {
		changes := Compare(repeats("go", "", c.metric, old...), repeats("go", "", c.metric, c.values...)).Changes
		if len(changes) != 1 || changes[0].WorseBy(0.1) != c.want {
			t.Errorf("%s %v: got %+v", c.metric, c.values, changes)
		}
	}
}

func TestCompareSaysWhatItCannotCompare(t *testing.T) {
	before := slices.Concat(repeats("go", "n=1", "x_ns", 1, 2), repeats("go", "n=2", "x_ns", 1), repeats("go", "n=3", "x_ns", 1))
	after := slices.Concat(repeats("go", "n=1", "x_ns", 8, 9), failed("go", "n=2"), repeats("go", "n=4", "x_ns", 1))
	before[0].Env, after[0].Env = map[string]any{"cores": 2.0, "go": "1.26"}, map[string]any{"cores": 8.0, "go": "1.27"}
	c := Compare(before, after)
	if !slices.Equal(c.Broken, []string{"b n=2 go now fails: it crashed"}) {
		t.Errorf("broken: %q", c.Broken)
	}
	for i, want := range []string{"software's: cores was 2 and is 8", "old results: b n=2 go; b n=3 go", "new results: b n=4 go", "4 on each side"} {
		if i >= len(c.Warnings) || !strings.HasSuffix(c.Warnings[i], want) {
			t.Errorf("warning %d should end %q: %q", i, want, c.Warnings)
		}
	}
}
