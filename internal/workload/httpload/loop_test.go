package httpload

import (
	"context"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/busyhour/busyhour/internal/load"
	"github.com/busyhour/busyhour/internal/measure"
)

// A simulation is an engine and a server in one, on a clock that only wait moves.
type simulation struct {
	clock   time.Duration
	serve   func(c *client, now time.Duration) reply
	pending []*client
	sent    []time.Duration
}

func (s *simulation) now() time.Duration { return s.clock }
func (s *simulation) abort(c *client)    { c.reply.at = s.clock }
func (s *simulation) close()             {}

func (s *simulation) send(c *client) {
	c.reply = s.serve(c, s.clock)
	s.pending, s.sent = append(s.pending, c), append(s.sent, s.clock)
}

func (s *simulation) wait(until time.Duration, _ bool) (done []*client, _ error) {
	for _, c := range s.pending {
		until = min(until, c.reply.at)
	}
	s.clock = max(s.clock, until)
	s.pending = slices.DeleteFunc(s.pending, func(c *client) bool {
		if c.reply.at <= s.clock {
			done = append(done, c)
		}
		return c.reply.at <= s.clock
	})
	return done, nil
}

// simulate runs a load's phases on one loop. It returns the record, and when each request was sent.
func simulate(ctx context.Context, l Load, serve func(c *client, now time.Duration) reply) (measure.Record, []time.Duration) {
	l.URL = "http://127.0.0.1"
	if l.Timeout == 0 {
		l.Timeout = time.Minute
	}
	r, sim := &run{plan: must(l.plan())}, &simulation{serve: serve}
	only := newLoop(r, 0, l.Clients)
	only.engine, r.loops = sim, []*loop{only}
	for _, p := range []phase{settingUp, warmingUp, measured} {
		if p != warmingUp || l.Warmup > 0 {
			_ = only.run(ctx, p, only.epoch.Add(sim.clock))
		}
	}
	_ = only.run(context.Background(), tearingDown, only.epoch.Add(sim.clock))
	return r.record(measure.Record{Metrics: measure.Metrics{measure.Seconds: sim.clock.Seconds()}}), sim.sent
}

const ms = time.Millisecond

func takes(d time.Duration) func(*client, time.Duration) reply {
	return func(_ *client, now time.Duration) reply { return reply{at: now + d, status: 200} }
}

func stalls(from, to time.Duration) func(*client, time.Duration) reply {
	return func(_ *client, now time.Duration) reply {
		if now >= from && now < to {
			now = to
		}
		return reply{at: now + ms/10, status: 200}
	}
}

func near(t *testing.T, rec measure.Record, metric string, want time.Duration) {
	t.Helper()
	if got := rec.Metrics[metric]; math.Abs(got-float64(want)) > 0.01*float64(want) {
		t.Errorf("%s is %v, not about %v", metric, time.Duration(got), want)
	}
}

func TestAStallCountsAgainstAllThatItHeldUp(t *testing.T) {
	rec, _ := simulate(t.Context(), Load{Settings: load.Settings{Rate: 2000, Duration: 10 * time.Second}, Clients: 50}, stalls(4*time.Second, 5*time.Second))
	wantMetrics(t, rec, measure.Metrics{"ops": 20000, "unsent": 0})
	near(t, rec, "latency_p99_ns", 900*ms)
	near(t, rec, "latency_p50_ns", ms/10)
	worst := slices.MaxFunc(rec.Series["latency_max_ns_by_seconds"], func(a, b [2]float64) int { return int(a[1] - b[1]) })
	if math.Abs(worst[0]-4) > 0.05 {
		t.Errorf("the series has its peak at %v", worst)
	}
}

func TestAStallAtTheEndCountsWhatWasNeverSent(t *testing.T) {
	rec, _ := simulate(t.Context(), Load{Settings: load.Settings{Rate: 2000, Duration: 10 * time.Second}, Clients: 50}, stalls(9*time.Second, 11*time.Second))
	wantMetrics(t, rec, measure.Metrics{"ops": 18050, "unsent": 1950})
	near(t, rec, "latency_p99_ns", 1900*ms)
	if n := rec.Histograms[load.Latency].Count(); n != 20000 || len(rec.Warnings) != 1 {
		t.Errorf("%d were timed, with the warnings %q", n, rec.Warnings)
	}
}

func TestTimeoutsAreTimedAndQuickFailuresAreNot(t *testing.T) {
	rec, _ := simulate(t.Context(), Load{Clients: 1, Requests: 3, Timeout: time.Second}, func(c *client, now time.Duration) reply {
		return []reply{{at: now + 5*ms, status: 200}, {at: now + ms, status: 503}, {at: load.Never}}[c.requests-1]
	})
	wantMetrics(t, rec, measure.Metrics{"ops": 1, "errors": 2, "errors_status": 1, "errors_timeout": 1, "status_503": 1})
	near(t, rec, "latency_min_ns", 5*ms)
	near(t, rec, "latency_max_ns", time.Second)
}

func TestRampRaisesTheRate(t *testing.T) {
	l := Load{Settings: load.Settings{Rate: 100, Ramp: 2 * time.Second, Duration: 3 * time.Second}, Clients: 5}
	rec, sent := simulate(t.Context(), l, takes(ms))
	wantMetrics(t, rec, measure.Metrics{"ops": 200, "unsent": 0})
	if got := []time.Duration{sent[25].Round(ms), sent[100].Round(ms), sent[150].Round(ms)}; !slices.Equal(got, []time.Duration{1000 * ms, 2000 * ms, 2500 * ms}) {
		t.Errorf("sent at %v", got)
	}
	l.Warmup = time.Second
	rec, _ = simulate(t.Context(), l, takes(ms))
	wantMetrics(t, rec, measure.Metrics{"ops": 275, "requests": 300})
}

func TestRampLetsClientsJoin(t *testing.T) {
	rec, _ := simulate(t.Context(), Load{Settings: load.Settings{Ramp: 400 * ms, Duration: 400 * ms}, Clients: 4}, takes(10*ms))
	wantMetrics(t, rec, measure.Metrics{"ops": 40 + 30 + 20 + 10})
}

func TestASlowRateStillTakesItsDuration(t *testing.T) {
	rec, _ := simulate(t.Context(), Load{Settings: load.Settings{Rate: 0.1, Duration: 15 * time.Second}, Clients: 3}, takes(ms))
	wantMetrics(t, rec, measure.Metrics{"ops": 2, "seconds": 15})
}

const twoSteps = "setup: [{request: /in}]\nsteps: [{name: make, request: /a}, {name: drop, request: /b}]\nteardown: [{name: out, request: /out}]"

func TestAPassThatHasBegunIsFinished(t *testing.T) {
	for _, rate := range []float64{0, 10} {
		rec, _ := simulate(t.Context(), Load{Settings: load.Settings{Rate: rate, Duration: 250 * ms}, Scenario: must(parseScenario("s", twoSteps, nil)), Clients: 1}, takes(100*ms))
		wantMetrics(t, rec, measure.Metrics{"step_make_ops": 2, "step_drop_ops": 2, "step_out_ops": 1, "ops": 4})
	}
}

func TestStoppingWaitsLittleForAServerThatHangs(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	rec, _ := simulate(ctx, Load{Scenario: must(parseScenario("s", twoSteps, nil)), Clients: 2}, func(c *client, now time.Duration) reply {
		if c.step.name == "make" {
			cancel()
			return reply{at: load.Never}
		}
		return reply{at: now + ms, status: 200}
	})
	wantMetrics(t, rec, measure.Metrics{"abandoned": 2, "errors": 0, "step_drop_ops": 0, "step_out_ops": 2})
	if seconds := rec.Metrics[measure.Seconds]; seconds > 1.2 || rec.Status != measure.OK {
		t.Errorf("it took %v s, and is %s", seconds, rec.Status)
	}
}

func TestAServiceThatDiesIsNotSpunOn(t *testing.T) {
	rec, _ := simulate(t.Context(), Load{Settings: load.Settings{Duration: time.Second}, Clients: 1}, func(c *client, now time.Duration) reply {
		if c.requests == 1 {
			return reply{at: now, status: 200}
		}
		return reply{at: now + time.Microsecond, outcome: refused}
	})
	wantMetrics(t, rec, measure.Metrics{"ops": 1, "errors_connect": 100})
}

func TestClientsThatNeverJoinedAreWarnedOf(t *testing.T) {
	l := Load{Scenario: must(parseScenario("s", "setup: [{request: /}]\nsteps: [{request: /}]", nil)), Clients: 4, Requests: 500}
	l.Require = []load.Requirement{must(load.ParseRequirement("errors<1%"))}
	rec, _ := simulate(t.Context(), l, func(c *client, now time.Duration) reply {
		return reply{at: now + ms, status: 200 + 201*min(c.index, 1)}
	})
	if rec.Status != measure.OK || !strings.Contains(strings.Join(rec.Warnings, " "), "3 of 4 clients failed their set-up") {
		t.Error(rec.Status, rec.Warnings)
	}
}

func TestRequirements(t *testing.T) {
	for text, want := range map[string]string{
		"p99<20ms": "1 of 100 requests failed", "errors<=1": "", "errors < 2%": "", "errors<1%": "it was 1%", "errors=0": "it was 1",
		"errors<2,P99.9 <= 5 ms": "it was 10.0", "errors<2,rate>90/s": "", "errors<2,rate>=100": "it was 99.0 a second", "errors<2,min>9ms": "",
	} {
		l := Load{Clients: 1, Requests: 100}
		for one := range strings.SplitSeq(text, ",") {
			l.Require = append(l.Require, must(load.ParseRequirement(one)))
		}
		rec, _ := simulate(t.Context(), l, func(c *client, now time.Duration) reply {
			return reply{at: now + 10*ms, status: 200 + 300*int(c.requests/100)}
		})
		if !strings.Contains(rec.Reason, want) || (want == "") != (rec.Status == measure.OK) {
			t.Errorf("%s: the record is %s: %s", text, rec.Status, rec.Reason)
		}
	}
}

func TestRequirementsOfAStep(t *testing.T) {
	scenario := must(parseScenario("s", "setup: [{name: in, request: /}]\nsteps: [{name: a, request: /}, {name: b, request: /}]", nil))
	for text, want := range map[string]string{
		"a.errors<=10%": "", "a.errors<10%": "it was 10%", "a.errors<99,a.errors<50%": "", "b.errors=0": "requests failed",
	} {
		l := Load{Settings: load.Settings{Warmup: 1000 * ms}, Scenario: scenario, Clients: 1, Requests: 50}
		for one := range strings.SplitSeq(text, ",") {
			l.Require = append(l.Require, must(load.ParseRequirement(one)))
		}
		// One in ten of a's fails, in the warm-up too.
		rec, _ := simulate(t.Context(), l, func(c *client, now time.Duration) reply {
			if c.requests%20 == 0 {
				return reply{at: now + 10*ms, status: 500}
			}
			return reply{at: now + 10*ms, status: 200}
		})
		sum := measure.Record{Status: measure.OK, Metrics: rec.Metrics}
		l.JudgeSum(&sum)
		for _, rec := range []measure.Record{rec, sum} {
			if !strings.Contains(rec.Reason, want) || (want == "") != (rec.Status == measure.OK) {
				t.Errorf("%s: the record is %s: %s", text, rec.Status, rec.Reason)
			}
		}
	}
	l := Load{URL: ":1", Scenario: scenario, Clients: 1, Timeout: ms}
	l.Require = []load.Requirement{must(load.ParseRequirement("in.rate>1"))}
	if l.Check() == nil {
		t.Error("a set-up has a rate")
	}
}

func TestWorkThatWasNeverSentIsAnErrorToARequirement(t *testing.T) {
	l := Load{Settings: load.Settings{Rate: 2000, Duration: time.Second, Deadline: 50 * ms}, Clients: 1}
	l.Require = []load.Requirement{must(load.ParseRequirement("errors<0.1%"))}
	rec, _ := simulate(t.Context(), l, takes(10*ms))
	wantMetrics(t, rec, measure.Metrics{"ops": 105, "errors": 0, "unsent": 1895, "deadline_misses": 1995})
	if rec.Status != measure.Failed || !strings.Contains(rec.Reason, "it was 94.8%, with 1895 that were never sent") {
		t.Errorf("the record is %s: %s", rec.Status, rec.Reason)
	}
}

// BenchmarkLoop is the cost of pacing and judging one request, without any engine's.
func BenchmarkLoop(b *testing.B) {
	b.ReportAllocs()
	simulate(b.Context(), Load{Clients: 1, Requests: b.N}, takes(time.Microsecond))
}
