package tune

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/busyhour/busyhour/internal/measure"
)

func TestSettings(t *testing.T) {
	all, err := Settings([]string{"100", "OFF", "0100"}, []string{"64MiB", "0.5gb"}, nil)
	const want = "[GOGC=100 GOGC=100 GOMEMLIMIT=64MiB GOGC=off GOMEMLIMIT=64MiB GOGC=100 GOMEMLIMIT=500000000B GOGC=off GOMEMLIMIT=500000000B]"
	if got := fmt.Sprint(all); err != nil || got != want {
		t.Errorf("got %s, %v", got, err)
	}
	for _, s := range all {
		if back, rest := SettingOf(s.params(all).With("clients", 1)); back != s || len(rest) != 1 || len(s.params(all)) != 2 {
			t.Errorf("%v came back as %v and %v", s, back, rest)
		}
	}
	for _, bad := range [][3][]string{{{"-1"}}, {{"1.5"}}, {{""}}, {nil, {"512"}}, {nil, {"9999999999TiB"}}, {nil, nil, {"0"}}} {
		if _, err := Settings(bad[0], bad[1], bad[2]); err == nil {
			t.Errorf("%q passed", bad)
		}
	}
}

func FuzzParseSize(f *testing.F) {
	f.Add("1.5 GiB")
	f.Fuzz(func(t *testing.T, text string) {
		if size, err := ParseSize(text); err == nil {
			if limit, _ := readMemoryLimit(text); size < 1e6 || !runtimeSize.MatchString(limit) {
				t.Errorf("%q is %d, and GOMEMLIMIT=%s", text, size, limit)
			}
		}
	})
}

func TestTrialsAreInterleaved(t *testing.T) {
	var order string
	for _, trial := range (&Tuner{Settings: []Setting{{GOGC: "a"}, {GOGC: "b"}, {GOGC: "c"}}, Repeat: 3}).Trials() {
		order += trial.Setting.GOGC
	}
	if order != "abcbcacab" {
		t.Error(order)
	}
}

// uncollectedAt takes the collections out of one trial of each of some values of GOGC.
func uncollectedAt(values ...string) func(*measure.Record) {
	return func(r *measure.Record) {
		if r.Repeat == 2 && slices.Contains(values, r.Params[0].Value) {
			r.Metrics[Cycles] = 0
		}
	}
}

func TestLeakChecksJoinTheirStudyAndCountInNoFigure(t *testing.T) {
	record := func(bench, gogc, duration string, check *measure.LeakCheck) measure.Record {
		return measure.Record{
			Bench: bench, Status: measure.OK, Params: measure.Params{}.With("GOGC", gogc).With("duration", duration),
			Metrics: measure.Metrics{Cycles: 1}, Tune: new(measure.Tuning), Soak: check,
		}
	}
	// A suite gives all the records of a trial its own benchmark's name.
	for _, soaked := range []string{"tune-soak", "tune"} {
		studies := Studies([]measure.Record{
			record("tune", "100", "2s", nil), record("tune", "50", "2s", nil),
			record(soaked, "100", "30s", &measure.LeakCheck{Verdict: measure.NoLeak}),
			record(soaked, "50", "30s", &measure.LeakCheck{Verdict: measure.Leak}),
		})
		if len(studies) != 1 || studies[0].Outcome(Baseline).Repeats() != 1 || fmt.Sprint(studies[0].Leaking()) != "[GOGC=50]" {
			t.Errorf("%s: %d studies, and the first is %+v", soaked, len(studies), studies[0])
		}
	}
}

func TestAdvice(t *testing.T) {
	type figures map[string][3]float64 // by GOGC: p99, CPU and memory
	for name, c := range map[string]struct {
		figures figures
		budget  int64
		change  func(*measure.Record)
		want    Conclusion
		choice  string
	}{
		"alike":            {figures: figures{"100": {100, 9, 20}, "200": {99.5, 9, 30}, "0": {900, 90, 10}}, want: NoneBetter},
		"leanest of best":  {figures: figures{"100": {100, 9, 20}, "200": {52, 9, 30}, "400": {50, 9, 50}, "150": {70, 9, 25}}, want: Better, choice: "200"},
		"CPU alone":        {figures: figures{"100": {100, 9, 20}, "200": {100, 7, 30}}, want: Better, choice: "200"},
		"p99 before CPU":   {figures: figures{"100": {100, 9, 20}, "200": {150, 7, 30}}, want: NoneBetter},
		"best over budget": {figures: figures{"100": {100, 9, 20}, "150": {70, 9, 25}, "400": {50, 9, 50}}, budget: 30, want: Better, choice: "150"},
		"must shrink":      {figures: figures{"100": {100, 9, 20}, "50": {150, 9, 15}, "0": {900, 90, 10}}, budget: 18, want: Fits, choice: "50"},
		"nothing fits":     {figures: figures{"100": {100, 9, 20}, "50": {150, 9, 15}}, budget: 5, want: NothingFits},
		"never off":        {figures: figures{"100": {100, 9, 20}, "off": {10, 1, 900}}, want: NoneBetter},
		"no baseline":      {figures: figures{"50": {100, 9, 20}}, want: NoBaseline},
		"not Go":           {figures: figures{"100": {100, 9, 20}, "50": {10, 9, 20}}, change: func(r *measure.Record) { delete(r.Metrics, Cycles) }, want: Untraced},
		"no memory":        {figures: figures{"100": {100, 9, 0}, "50": {10, 9, 0}}, budget: 5, want: Unweighed},
		"idle collector":   {figures: figures{"100": {100, 9, 20}, "200": {50, 9, 30}}, change: uncollectedAt("100", "200"), want: Uncollected},
		"idle baseline":    {figures: figures{"100": {100, 9, 20}, "50": {50, 9, 10}}, change: uncollectedAt("100"), want: Uncollected},
		"idle, too big":    {figures: figures{"100": {100, 9, 20}, "50": {50, 9, 10}}, budget: 5, change: uncollectedAt("100", "50"), want: NothingFits},
		"idle rival":       {figures: figures{"100": {100, 9, 20}, "800": {50, 9, 90}}, change: uncollectedAt("800"), want: Uncollected},
		"idle best":        {figures: figures{"100": {100, 9, 20}, "200": {80, 9, 30}, "800": {50, 9, 90}}, change: uncollectedAt("800"), want: Better, choice: "200"},
		"interrupted": {figures: figures{"100": {100, 9, 20}, "50": {10, 9, 20}}, want: TooFew, change: func(r *measure.Record) {
			if r.Repeat > 3 {
				r.Tune = nil
			}
		}},
		"baseline fails": {figures: figures{"100": {100, 9, 20}, "50": {200, 9, 20}, "200": {150, 9, 20}}, want: Works, choice: "200", change: func(r *measure.Record) {
			if r.Params[0].Value == "100" {
				r.Fail("p99 is too long")
			}
		}},
		"one failure": {figures: figures{"100": {100, 9, 20}, "50": {10, 9, 20}}, want: NoneBetter, change: func(r *measure.Record) {
			if r.Repeat == 3 && r.Params[0].Value == "50" {
				r.Fail("it died")
			}
		}},
	} {
		var records []measure.Record
		for gogc, f := range c.figures {
			for repeat := range 7 {
				noise := 0.97 + 0.01*float64(repeat)
				r := measure.Record{
					Status: measure.OK, Repeat: repeat, Params: measure.Params{}.With("GOGC", gogc), Tune: &measure.Tuning{MemoryBudget: c.budget},
					Metrics: measure.Metrics{"latency_p99_ns": f[0] * noise, "server_cpu_ns_per_op": f[1] * noise, measure.ServerPeakRSS: f[2], Cycles: 1},
				}
				if c.change != nil {
					c.change(&r)
				}
				records = append(records, r)
			}
		}
		got, choice := Studies(records)[0].Advise(), ""
		if got.Choice != nil {
			choice = got.Choice.Setting.GOGC
		}
		if got.Conclusion != c.want || choice != c.choice {
			t.Errorf("%s: got %d and %q, want %d and %q", name, got.Conclusion, choice, c.want, c.choice)
		}
	}
}

// A service that the settings make no difference to, on a machine that drifts.
func TestChanceIsSeldomRecommended(t *testing.T) {
	const tunings = 400
	random := rand.New(rand.NewPCG(1, 6))
	recommended := 0
	for range tunings {
		var records []measure.Record
		for repeat := range 6 {
			speed := 0.6 + 0.8*random.Float64()
			for _, gogc := range []string{"0", "50", "100", "150", "200"} {
				r := measure.Record{
					Run: "r", Status: measure.OK, Repeat: repeat,
					Params: measure.Params{}.With("GOGC", gogc), Tune: new(measure.Tuning), Metrics: measure.Metrics{Cycles: 1},
				}
				for _, m := range Criteria {
					r.Metrics[string(m)] = speed * math.Exp(0.1*random.NormFloat64())
				}
				records = append(records, r)
			}
		}
		if Studies(records)[0].Advise().Conclusion == Better {
			recommended++
		}
	}
	if recommended > tunings/20 {
		t.Errorf("%d of %d tunings recommended a change", recommended, tunings)
	}
}

func TestNoMoreRepeatsAreAdvisedThanAreAllowed(t *testing.T) {
	p99 := Criteria[0]
	var base, other Outcome
	for repeat, value := range []float64{60, 160, 75, 135, 90, 110} {
		base.Add(&measure.Record{Run: "r", Status: measure.OK, Repeat: repeat, Metrics: measure.Metrics{string(p99): 100}})
		other.Add(&measure.Record{Run: "r", Status: measure.OK, Repeat: repeat, Metrics: measure.Metrics{string(p99): value}})
	}
	needed, advised := other.Cell.Against(&base.Cell, p99).Repeats, other.Against(&base.Cell, p99).Repeats
	if needed <= MaxRepeat || advised != 0 {
		t.Errorf("it needs %d repeats, and advises %d", needed, advised)
	}
}
