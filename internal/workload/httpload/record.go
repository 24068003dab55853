package httpload

import (
	"fmt"
	"math"
	"strings"

	"github.com/busyhour/busyhour/internal/load"
	"github.com/busyhour/busyhour/internal/measure"
)

// bench is the name of the load's records.
const bench = "http"

// Steps returns the scenario's steps in order, or nil if there is no scenario.
func (l Load) Steps() []load.Step {
	var steps []load.Step
	if l.Scenario != nil {
		first, end := len(l.Scenario.setup), len(l.Scenario.setup)+len(l.Scenario.repeated)
		for i, s := range l.Scenario.all() {
			steps = append(steps, load.Step{Name: s.name, Prefix: s.prefix(), Repeated: i >= first && i < end})
		}
	}
	return steps
}

// record completes the meter's record with what the loops have counted so far.
func (r *run) record(rec measure.Record) measure.Record {
	t := r.newTally()
	for _, l := range r.loops {
		l.mu.Lock()
		t.merge(&l.tally)
		l.mu.Unlock()
	}

	rec.Bench = bench
	rec.Impl = "go"
	rec.Params = r.params()
	rec.Status = measure.OK
	rec.View = measure.View{Op: "request", Show: []string{"latency_p99_ns", "latency_p50_ns", "requests_per_second"}}
	rec.Env = map[string]any{"http_engine": "net/http"}
	if r.usesEpoll() {
		rec.Env["http_engine"] = "epoll"
	}
	rec.Target = r.target.String()

	t.measured.AddTo(&rec)
	r.addCounts(&rec, &t)
	r.addLatencies(&rec, &t)
	r.addWarnings(&rec, &t)
	r.Judge(&rec, t.errorLines()...)
	if t.ranOut != "" {
		rec.Fail("%s", strings.TrimSpace(t.ranOut+"\n"+rec.Reason))
	}
	return rec
}

// addCounts adds the counts of requests, statuses and errors. Most are left out when they are zero.
func (r *run) addCounts(rec *measure.Record, t *tally) {
	rec.Metrics[measure.Errors] = float64(t.errors())
	rec.Metrics[load.Requests] = float64(t.requests())
	if seconds := rec.Metrics[measure.Seconds]; seconds > 0 {
		rec.Metrics["requests_per_second"] = float64(t.measured.Done) / seconds
	}
	counts := map[string]int64{
		load.UnmeasuredErrors: t.errors() - t.measured.Failed,
		"connections":         t.connections,
		"resent":              t.resent,
		"skipped":             t.skipped,
		"abandoned":           t.outcomes[abandoned],
		"reused_rows":         t.reusedRows,
	}
	for o := firstError; o < outcomes; o++ {
		counts["errors_"+outcomeNames[o]] = t.outcomes[o]
	}
	for status, n := range &t.statuses {
		if n > 0 {
			counts[fmt.Sprint("status_", status)] = n
		}
	}
	for name, n := range counts {
		if n > 0 {
			rec.Metrics[name] = float64(n)
		}
	}
}

// addLatencies adds each step's figures, and the usual statistics of every histogram, such as latency_p999_ns.
func (r *run) addLatencies(rec *measure.Record, t *tally) {
	for i, s := range r.Steps() {
		step := t.steps[i]
		rec.Histograms[s.Prefix+load.Latency] = step.latency
		rec.Metrics[s.Prefix+measure.Ops] = float64(step.ops)
		rec.Metrics[s.Prefix+measure.Errors] = float64(step.errors)
		rec.Metrics[s.Prefix+load.Requests] = float64(step.requests)
		if step.warmupErrors > 0 {
			rec.Metrics[s.Prefix+load.UnmeasuredErrors] = float64(step.warmupErrors)
		}
		if step.unsent > 0 {
			rec.Metrics[s.Prefix+load.Unsent] = float64(step.unsent)
		}
	}

	for name, h := range rec.Histograms {
		if h.Count() == 0 {
			continue
		}
		for _, statistic := range []string{"min", "mean", "stddev", "p50", "p90", "p99", "p99.9", "max"} {
			metric := strings.TrimSuffix(name, "ns") + strings.ReplaceAll(statistic, ".", "") + "_ns"
			rec.Metrics[metric], _ = h.Statistic(statistic)
		}
	}
}

// addWarnings says where the figures may mislead.
func (r *run) addWarnings(rec *measure.Record, t *tally) {
	if t.failedSetups > 0 && t.measured.Done > 0 {
		rec.Warnings = append(rec.Warnings, fmt.Sprintf(
			"The load was lighter than asked for: %d of %d clients failed their set-up, and took no part.",
			t.failedSetups, r.Clients))
	}
	if t.delayedByPause > 0 {
		rec.Warnings = append(rec.Warnings, "Some requests fell due while every free client was in a pause. "+
			"Their wait counts as response time, and is not the service's: raise --clients.")
	}
	t.measured.WarnIfUnsent(rec, "raise --clients")
	if r.usesEpoll() {
		load.WarnIfSaturated(rec, len(r.loops))
	}
}

// params lists the settings that shape the result. It leaves out the host, since each repeat may have its own
// port, and anything that may hold a secret.
func (p *plan) params() measure.Params {
	params := measure.Params{}
	if p.Scenario != nil {
		params = params.With("scenario", p.Scenario.name)
	} else {
		path, _, _ := strings.Cut(p.target.path, ";") // a session key may follow a semicolon
		params = params.With("request", p.repeated[0].method+" "+path)
	}
	params = params.With("clients", p.Clients)
	if p.Requests > 0 {
		params = params.With("requests", p.Requests)
	}
	params = p.AddParams(params)
	if protocol := p.protocol(); protocol != "" {
		params = params.With("protocol", protocol)
	}
	if p.HTTP2 && p.Streams > 1 {
		params = params.With("streams", p.Streams)
	}
	return params
}

// protocol names the protocol in a record. It returns "" for plain HTTP/1.1.
func (p *plan) protocol() string {
	switch {
	case p.HTTP2 && p.target.secure:
		return "h2"
	case p.HTTP2:
		return "h2c"
	case p.target.secure:
		return "https"
	}
	return ""
}

// Total returns how many requests the load will measure, or 0 if it goes by time.
func (l Load) Total() int {
	steps := 1
	if l.Scenario != nil {
		steps = len(l.Scenario.repeated)
	}
	return int(min(int64(l.Clients)*int64(l.Requests)*int64(steps), math.MaxInt))
}
