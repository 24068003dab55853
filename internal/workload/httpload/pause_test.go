package httpload

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/busyhour/busyhour/internal/load"
	"github.com/busyhour/busyhour/internal/measure"
)

func TestAPauseIsNotTimed(t *testing.T) {
	const text = "setup: [{request: /, pause: 5ms}]\nsteps: [{request: /a}, pause: 100ms, {request: /b, pause: 1s}]\nteardown: [{request: /}]"
	rec, sent := simulate(t.Context(), Load{Scenario: must(parseScenario("s", text, nil)), Clients: 1, Requests: 2}, takes(10*ms))
	if got := fmt.Sprint(sent); got != "[0s 15ms 125ms 1.135s 1.245s 1.255s]" {
		t.Errorf("sent at %s", got)
	}
	near(t, rec, "latency_max_ns", 10*ms)
}

func TestALongPauseHoldsUpNoShortOne(t *testing.T) {
	s := must(parseScenario("s", "steps: [{request: /, pause: 10ms..1s}]", nil))
	var earliest, latest = load.Never, time.Duration(0)
	simulate(t.Context(), Load{Scenario: s, Clients: 50, Requests: 20}, func(c *client, now time.Duration) reply {
		if c.requests > 1 && now != c.pausedUntil {
			t.Fatalf("a pause until %v ended at %v", c.pausedUntil, now)
		}
		if c.requests == 2 {
			earliest, latest = min(earliest, now), max(latest, now)
		}
		return reply{at: now, status: 200}
	})
	if earliest < 10*ms || earliest > 500*ms || latest < 500*ms || latest > time.Second {
		t.Errorf("the first pauses were from %v to %v", earliest, latest)
	}
}

func TestTheEndCutsAPauseShort(t *testing.T) {
	s := must(parseScenario("s", "steps: [{request: /a, pause: 1h}, {request: /b, pause: 1h}]", nil))
	rec, _ := simulate(t.Context(), Load{Settings: load.Settings{Duration: time.Second}, Scenario: s, Clients: 1}, takes(0))
	wantMetrics(t, rec, measure.Metrics{"requests": 2, "ops": 1, "seconds": 1})

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	rec, _ = simulate(ctx, Load{Scenario: s, Clients: 1}, func(_ *client, now time.Duration) reply {
		cancel()
		return reply{at: now, status: 200}
	})
	wantMetrics(t, rec, measure.Metrics{"requests": 2, "ops": 1, "seconds": tick.Seconds()})
}

func TestPausesUnderARate(t *testing.T) {
	l := Load{Settings: load.Settings{Rate: 100, Warmup: time.Second, Duration: 5 * time.Second}, URL: ":1", Timeout: time.Second, Clients: 60}
	l.Scenario = must(parseScenario("s", "setup: [{request: /, pause: 2s}]\nsteps: [{request: /, pause: 500ms}]", nil))
	rec, sent := simulate(t.Context(), l, takes(10*ms))
	wantMetrics(t, rec, measure.Metrics{"ops": 500, "unsent": 0})
	near(t, rec, "latency_max_ns", 10*ms)
	if sent[l.Clients] != 2010*ms || len(rec.Warnings) > 0 || l.Check() != nil {
		t.Errorf("the load began at %v, with %q and %v", sent[l.Clients], rec.Warnings, l.Check())
	}

	l.Clients = 40
	rec, _ = simulate(t.Context(), l, takes(10*ms))
	if !strings.Contains(strings.Join(rec.Warnings, " "), "every free client was in a pause") {
		t.Errorf("the warnings are %q", rec.Warnings)
	}
	if err := l.Check(); err == nil || !strings.Contains(err.Error(), "keep 50 clients waiting") {
		t.Error(err)
	}
}

func TestFaultsInAPause(t *testing.T) {
	for steps, want := range map[string]string{
		"{request: /, pause: 1}":             "a time with its unit",
		"{request: /, pause: 2s..1s}":        "a time with its unit",
		"pause: 1s, {request: /}":            "a pause follows a step",
		"{request: /, pause: 1s}, pause: 1s": "has a pause already",
	} {
		if _, err := parseScenario("s", "steps: ["+steps+"]", nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", steps, err, want)
		}
	}
}
