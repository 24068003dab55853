package stats

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/busyhour/busyhour/internal/measure"
)

// repeats gives a record for each value of one metric, all of one run.
func repeats(impl, params, metric string, values ...float64) []measure.Record {
	r := measure.Record{Run: "run", Bench: "b", Impl: impl, Status: measure.OK}
	for word := range strings.FieldsSeq(params) {
		name, value, _ := strings.Cut(word, "=")
		r.Params = r.Params.With(name, value)
	}
	var records []measure.Record
	for i, v := range values {
		r.Repeat, r.Metrics = i, measure.Metrics{metric: v}
		records = append(records, r)
	}
	return records
}

// with adds another metric to records.
func with(records []measure.Record, metric string, values ...float64) []measure.Record {
	for i, v := range values {
		records[i].Metrics[metric] = v
	}
	return records
}

// crash makes some of the records fail without figures.
func crash(records []measure.Record, which ...int) []measure.Record {
	for _, i := range which {
		records[i].Metrics = nil
		records[i].Fail("it crashed")
	}
	return records
}

func inRun(run string, records []measure.Record) []measure.Record {
	for i := range records {
		records[i].Run = run
	}
	return records
}

func cellOf(records []measure.Record) *Cell {
	c := new(Cell)
	for i := range records {
		c.Add(&records[i])
	}
	return c
}

func differenceOf(metric string, base, other []float64) Difference {
	return cellOf(repeats("b", "", metric, other...)).Against(cellOf(repeats("a", "", metric, base...)), Metric(metric))
}

func TestTablesLineUp(t *testing.T) {
	table := Tables(slices.Concat(
		repeats("go", "n=100 size=1 procs=100 conns=4 codec=per", "x_ns", 1),
		repeats("go", "n=20 size=1 procs=20 conns=4 codec=per", "x_ns", 2),
		repeats("go", "n=20 size=1 procs=20 conns=4 codec=ber", "x_ns", 3),
		repeats("mine", "n=100 size=1 codec=per", "x_ns", 4),
		crash(repeats("mine", "n=20 size=1", "x_ns", 0), 0),
	))[0]
	var got []string
	for _, p := range table.Points {
		mine := p.Cells["mine"]
		got = append(got, fmt.Sprintf("%s: %g %g %d",
			p.Params, p.Cells["go"].Estimate("x_ns").Value, mine.Estimate("x_ns").Value, len(mine.NotOK)))
	}
	want := []string{"n=20 codec=per: 2 0 1", "n=20 codec=ber: 3 0 1", "n=100 codec=per: 1 4 0"}
	if !slices.Equal(got, want) || table.Fixed.String() != "size=1" {
		t.Errorf("got %q, with %s fixed", got, table.Fixed)
	}
}

func TestAWorstCaseIsNeverAMedian(t *testing.T) {
	for metric, want := range map[string]float64{
		"latency_max_ns": 554, "gc_pause_max_ns": 554, "step_login_latency_max_ns": 554, "server_peak_rss_bytes": 554, "worst_lag_ms": 554,
		"errors": 554, "errors_per_second": 554, "errors_timeout": 554, "unsent": 554, "deadline_misses": 554,
		"latency_min_ns": 120, "min_ops_per_second": 120, "peak_ops_per_second": 120,
		"latency_p99_ns": 189, "ops_per_min": 189, "maximal_ns": 189,
	} {
		if got := cellOf(repeats("a", "", metric, 150, 188, 554, 190, 120, 200)).Estimate(Metric(metric)); got.Value != want {
			t.Errorf("%s: got %g, want %g", metric, got.Value, want)
		}
	}

	// The usual repeats are alike, and the worst are not.
	d := differenceOf("latency_max_ns", slices.Repeat([]float64{100}, 12), append(slices.Repeat([]float64{100}, 11), 500))
	if d.Verdict != Noisy || d.Fraction != 4 || d.Repeats != 0 {
		t.Errorf("got %+v", d)
	}
}

func TestNoRepeatIsDroppedForBeingBad(t *testing.T) {
	const p99 = "latency_p99_ns"
	missed := repeats("a", "", p99, 14.7, 590, 600, 610, 605, 620)
	for i := range missed[1:] {
		missed[i+1].Fail("p99 is over 300ms")
	}
	if got := cellOf(missed).Estimate(p99); got != (Estimate{602.5, 14.7, 620, 6}) {
		t.Errorf("five of six missed a requirement: got %+v", got)
	}

	six := func(metric string) []measure.Record { return repeats("a", "", metric, 1, 2, 3, 4, 5, 6) }
	if got := cellOf(crash(six(p99), 0)).Estimate(p99); got != (Estimate{4.5, 2, math.Inf(1), 6}) {
		t.Errorf("a crash is not the slowest repeat: got %+v", got)
	}
	if got := cellOf(crash(six("x_per_second"), 5)).Estimate("x_per_second"); got.Value != 2.5 {
		t.Errorf("a crash is not the lowest throughput: got %+v", got)
	}
	if got := cellOf(crash(six(p99), 1, 2, 3)).Estimate(p99); got.N != 0 {
		t.Errorf("the survivors speak for all: got %+v", got)
	}

	lost := six(p99)
	lost[0].Fail("the result is partial")
	lost[0].Parts = []measure.Part{{Lost: "Evicted"}}
	if got := cellOf(lost).Estimate(p99); got.Value != 4 || got.N != 5 {
		t.Errorf("a lost worker is held against the program: got %+v", got)
	}
}

func TestVerdicts(t *testing.T) {
	drifting := []float64{100, 140, 180, 250, 170, 110}
	times := func(factors ...float64) (values []float64) {
		for i, f := range factors {
			values = append(values, f*drifting[i])
		}
		return values
	}
	for name, c := range map[string]struct {
		values []float64
		want   Verdict
	}{
		"always slower, by 1.3 to 3.4 times": {times(1.3, 3.4, 1.35, 3.3, 1.5, 2.5), More},
		"a little slower":                    {times(1.05, 1.04, 1.06, 1.05, 1.03, 1.05), More},
		"faster, but for an outlier":         {times(0.5, 0.51, 3, 0.49, 0.5, 0.5), Less},
		"alike":                              {times(1.02, 0.99, 1.01, 0.97, 1, 1.03), Same},
		"surely but trivially slower":        {times(1.002, 1.002, 1.003, 1.002, 1.001, 1.002), Same},
		"all over the place":                 {times(1.5, 0.7, 1.2, 0.8, 1.3, 0.9), Noisy},
		"three repeats":                      {times(33, 33, 33), Noisy},
		"none":                               {nil, Unknown},
	} {
		d := differenceOf("x_ns", drifting[:cmp.Or(len(c.values), 6)], c.values)
		if d.Verdict != c.want || (d.Verdict == Noisy) != (d.Repeats > d.N) {
			t.Errorf("%s: got %+v", name, d)
		}
	}
}

func TestValuesWithoutALogarithm(t *testing.T) {
	zeros := make([]float64, 6)
	if d := differenceOf("x_per_op", zeros, zeros); d.Verdict != Same || d.Within() != 0 {
		t.Errorf("zero against zero: %+v", d)
	}
	if d := differenceOf("x_per_op", zeros, []float64{1, 1, 2, 1, 1, 1}); d.Verdict != More || !math.IsInf(d.Fraction, 1) {
		t.Errorf("from zero: %+v", d)
	}
	if d := differenceOf("x_per_op", []float64{2, 2, 2, 2, 2, 2}, zeros); d.Verdict != Less || d.Fraction != -1 {
		t.Errorf("to zero: %+v", d)
	}
}

// The figures are worked by hand, from the formulas of Tukey and McLaughlin and a table of t.
// A zero has no logarithm, and an interval of differences knows nothing of where the values end.
func TestNothingFallsByMoreThanAllOfIt(t *testing.T) {
	d := differenceOf("missed_percent", []float64{30, 52, 38, 61, 44, 35}, []float64{0, 3, 1, 0, 4, 2})
	if d.Verdict != Less || d.Lo != -1 || d.Fraction <= -1 || d.Hi <= d.Fraction {
		t.Errorf("got %+v", d)
	}
	// But a value that may be negative can.
	d = differenceOf("growth_bytes", []float64{10, 10, 10, 10}, []float64{-10, -10, -10, -10})
	if d.Fraction != -2 {
		t.Errorf("got %+v", d)
	}
}

func TestTrimmedInterval(t *testing.T) {
	s := pairedShift([]float64{-50, 1, 2, 3, 4, 5, 6, 90})
	// Kept: 2 3 4 5. Winsorized: 2 2 2 3 4 5 5 5, whose squares about their mean add up to 14.
	if s.centre != 3.5 || s.df != 3 || math.Abs(s.stderr-math.Sqrt(14.0/12)) > 1e-12 {
		t.Errorf("got %+v", s)
	}
	if got := studentQuantile(3, 0.025); math.Abs(got-3.182) > 1e-3 {
		t.Errorf("t is %g", got)
	}
}

func TestPairing(t *testing.T) {
	six := func(run string) []measure.Record { return inRun(run, repeats("a", "", "x_ns", 1, 2, 3, 4, 5, 6)) }
	at := func(records []measure.Record, first, step int64) []measure.Record {
		for i := range records {
			records[i].Run += fmt.Sprint(i)
			records[i].Time = time.Unix(first+int64(i)*step, 0)
		}
		return records
	}
	resumedAt := func(n int) []measure.Record { return append(six("first")[:n], six("second")[n:]...) }
	oneTrial := func(records []measure.Record) []measure.Record {
		for i := range records {
			records[i].Repeat, records[i].Trial = 0, "t"
		}
		return records
	}
	twiceATrial := func() []measure.Record {
		records := append(six("r"), six("r")...)
		for i := range records {
			records[i].Trial = fmt.Sprint(records[i].Repeat)
		}
		return records
	}
	for name, c := range map[string]struct {
		base, other []measure.Record
		paired      bool
		n           int
	}{
		"one run":                       {six("r"), six("r"), true, 6},
		"interrupted":                   {six("r"), six("r")[:5], true, 5},
		"resumed within a round":        {resumedAt(3), resumedAt(2), true, 6},
		"two runs":                      {six("r"), six("s"), false, 6},
		"runs made in turn":             {at(six("r"), 1, 10), at(six("s"), 2, 10), true, 6},
		"runs made one after other":     {at(six("r"), 1, 1), at(six("s"), 10, 1), false, 6},
		"several readings a trial":      {twiceATrial(), twiceATrial(), true, 6},
		"all readings of one trial":     {oneTrial(six("r")), oneTrial(six("r")), true, 1},
		"one trial in each of two runs": {oneTrial(six("r")), oneTrial(six("s")), false, 1},
		"no run":                        {six(""), six(""), false, 6},
		"most rounds have no second":    {six("r"), six("r")[:4], false, 4},
	} {
		if d := cellOf(c.other).Against(cellOf(c.base), "x_ns"); d.Paired != c.paired || d.N != c.n {
			t.Errorf("%s: paired is %v, with %d", name, d.Paired, d.N)
		}
	}
}

func TestADifferenceIsConsistent(t *testing.T) {
	value := rapid.OneOf(rapid.Float64Range(0.5, 2), rapid.SampledFrom([]float64{0, 1, -1, 1e-300, 1e300}))
	rapid.Check(t, func(t *rapid.T) {
		metric := rapid.SampledFrom([]string{"x_ns", "x_max_ns", "x_per_second", "errors"}).Draw(t, "metric")
		draw := func(impl string) *Cell {
			records := repeats(impl, "", metric, rapid.SliceOfN(value, 1, 9).Draw(t, impl)...)
			return cellOf(crash(records, rapid.SliceOfN(rapid.IntRange(0, len(records)-1), 0, 2).Draw(t, "crashes")...))
		}
		a, b := draw("a"), draw("b")
		d, back := b.Against(a, Metric(metric)), a.Against(b, Metric(metric))
		if d.Verdict != Unknown && (d.Lo > d.Fraction || d.Fraction > d.Hi || math.IsNaN(d.Lo) || math.IsNaN(d.Hi)) {
			t.Fatalf("the change is outside its interval: %+v", d)
		}
		if d.Verdict == back.Verdict && (d.Verdict == More || d.Verdict == Less) {
			t.Fatalf("each exceeds the other: %+v and %+v", d, back)
		}
	})
}
