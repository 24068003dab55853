package load

import (
	"strings"
	"testing"

	"github.com/busyhour/busyhour/internal/measure"
)

func TestJudge(t *testing.T) {
	for text, want := range map[string]string{
		"errors<=11":            "",
		"errors<10%":            "errors<10% is not met: it was 11%, with 10 that were never sent\na fault",
		"unsent<=10%":           "a fault",
		"deadline_misses < 20%": "deadline_misses < 20% is not met: it was 20%\na fault",
		"rate>=89":              "a fault",
		"p99<1s":                "p99<1s is not met: no request was timed\na fault",
	} {
		rec := measure.Record{Metrics: measure.Metrics{measure.Ops: 89, measure.Errors: 1, Unsent: 10, DeadlineMisses: 20, measure.Seconds: 1}}
		Settings{Require: requirements(t, text)}.Judge(&rec, "a fault")
		if isMet := !strings.Contains(want, "not met"); rec.Reason != want || rec.Requirements[0].Met != isMet {
			t.Errorf("%s: got %q and %v", text, rec.Reason, rec.Requirements)
		}
	}
}

func TestAWarmUpDoesNotThinOutErrors(t *testing.T) {
	for unmeasured, want := range map[float64]string{0: "4%", 20: "0.667%"} {
		rec := measure.Record{Metrics: measure.Metrics{measure.Ops: 480 + unmeasured, measure.Errors: 20, UnmeasuredErrors: unmeasured, Requests: 3000}}
		Settings{Require: requirements(t, "errors<1%")}.Judge(&rec)
		if got := rec.Requirements[0].Found; got != want {
			t.Errorf("with %v of the errors in the warm-up, got %s, want %s", unmeasured, got, want)
		}
	}
}

func TestRequirementsThatMakeNoSense(t *testing.T) {
	for _, text := range []string{"", "p99", "p99<20", "p101<1s", "speed>3", "errors<many", "errors<NaN", "rate>1%", "login.misses=0"} {
		if _, err := ParseRequirement(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
	for _, text := range []string{"misses=0", "login.p99<1s"} {
		if (Settings{Require: requirements(t, text)}).Check(nil) == nil {
			t.Errorf("%q was accepted with no deadline and no steps", text)
		}
	}
}

func FuzzRequirement(f *testing.F) {
	f.Add("log in.p99.9<=20ms")
	f.Add("errors<0.1%")
	f.Fuzz(func(t *testing.T, text string) {
		r, err := ParseRequirement(text)
		if err != nil {
			return
		}
		var rec measure.Record
		Settings{Require: []Requirement{r}}.Judge(&rec)
		if rec.Requirements[0].Met != (rec.Status != measure.Failed) {
			t.Errorf("got %v and %q", rec.Requirements, rec.Reason)
		}
	})
}
