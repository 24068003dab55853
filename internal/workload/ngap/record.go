package ngap

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/csvtable"
	"github.com/busyhour/busyhour/internal/load"
	"github.com/busyhour/busyhour/internal/measure"
	"github.com/busyhour/busyhour/internal/nas"
)

// recordOfFailedSetup gives the result of a run whose gNBs did not all come up. That is a failed
// record if the AMF was reached, and otherwise an error.
func (r *run) recordOfFailedSetup(ctx context.Context, err error) (measure.Record, error) {
	if ctx.Err() != nil {
		return measure.Record{}, load.ErrInterruptedEarly
	}
	f, ok := errors.AsType[failure](err)
	if !ok {
		return measure.Record{}, err
	}
	r.tally.addFailure(setup, settingUp, f, 0)
	r.Require = nil // the run has failed, even if a requirement allows some errors
	return r.record(), nil
}

// record returns the record of a run whose gNBs have stopped.
func (r *run) record() measure.Record {
	t := &r.tally
	rec := r.meter.Record()
	rec.Bench = bench
	rec.Impl = "go"
	rec.Target = r.Addr
	rec.Params = r.params()
	rec.Status = measure.OK
	rec.View = measure.View{Op: "flow"}

	t.flows.AddTo(&rec)
	r.addSteps(&rec)
	r.addCounts(&rec)
	r.addWarnings(&rec)
	switch {
	case r.isInterrupted:
		rec.Fail("interrupted after %d flows; %d UEs were then deregistered", t.flows.Done, t.events[cleanedUp])
	case r.abortReason != "":
		rec.Fail("the load was stopped, since %s", r.abortReason)
	}
	r.Judge(&rec, t.describeFailures()...)
	return rec
}

// addSteps adds the figures of each procedure that was planned or took place, and the totals.
func (r *run) addSteps(rec *measure.Record) {
	var allErrors int64
	for p := setup; p <= hold; p++ {
		step := &r.tally.steps[p]
		isPlanned := p != hold && r.Scenario.has(p)
		if !isPlanned && step.requests == 0 && step.errors == 0 {
			continue
		}

		prefix := load.StepPrefix(p.String())
		allErrors += step.errors
		rec.View.Steps = append(rec.View.Steps, p.String())
		rec.Histograms[prefix+load.Latency] = step.latency
		rec.Metrics[prefix+measure.Ops] = float64(step.ops)
		rec.Metrics[prefix+measure.Errors] = float64(step.errors)
		rec.Metrics[prefix+load.Requests] = float64(max(step.requests, step.errors))
		addCount(rec, prefix+load.UnmeasuredErrors, step.warmupErrors)
	}

	// A flow's first procedure is always a registration, so an unsent flow is an unsent registration.
	addCount(rec, load.StepPrefix(register.String())+load.Unsent, r.tally.flows.Unsent)
	rec.Metrics[measure.Errors] = float64(allErrors)
	addCount(rec, load.UnmeasuredErrors, allErrors-r.tally.flows.Failed)
	addCount(rec, load.Requests, max(r.tally.begun, allErrors))
}

// addCounts adds the events, the failures by cause, and the flows of a scenario.
func (r *run) addCounts(rec *measure.Record) {
	t := &r.tally
	if r.isInterrupted || r.abortReason != "" {
		t.events[leftRegistered] += int64(r.registered)
	}
	for e, count := range t.events {
		addCount(rec, eventNames[e], count)
	}
	for key, f := range t.failures {
		addCount(rec, "errors_"+key.procedure.String()+"_"+metricKey(key.cause), f.count)
	}
	if r.Scenario.Name != "" {
		for i, f := range r.Scenario.Flows {
			addCount(rec, "flow_"+metricKey(f.name)+"_begun", t.measured[i])
		}
	}
	addCount(rec, "peak_registered", int64(t.peakRegistered))
}

// addCount adds a count to a record, unless it is 0.
func addCount(rec *measure.Record, name string, count int64) {
	if count > 0 {
		rec.Metrics[name] += float64(count)
	}
}

// metricKey turns words into a part of a metric's name.
func metricKey(words string) string { return csvtable.Key(words) }

func (r *run) addWarnings(rec *measure.Record) {
	t := &r.tally
	if t.lackedSubscribers {
		t.warnOnce("subscribers", "Some flows fell due while every subscriber was in one. "+
			"Their wait counts as latency, and may not be the core's: raise --ues.")
	}
	if r.sucis.madeLate > 0 {
		t.warnOnce("suci", "%d SUCIs were made while the load ran, which cost it more CPU than all the rest.", r.sucis.madeLate)
	}
	if 2*t.events[cutShort] > t.begun {
		t.warnOnce("holds", "Most flows were still holding when the time was up, and never took their later steps. "+
			"Give a --warmup as long as the holds.")
	}
	if n := t.events[leftRegistered]; n > 0 {
		t.warnOnce("left", "%d UEs could not be deregistered, and the core may still have them.", n)
	}

	for _, topic := range slices.Sorted(maps.Keys(t.warnings)) {
		rec.Warnings = append(rec.Warnings, t.warnings[topic])
	}
	if r.abortReason == "" {
		t.flows.WarnIfUnsent(rec, "raise --ues")
	}
	load.WarnIfSaturated(rec, 1)
}

// params returns the settings that affect the result.
func (l *Load) params() measure.Params {
	params := measure.Params{}.With("ues", l.Subscribers.Len())
	if l.Scenario.Name != "" {
		params = params.With("scenario", l.Scenario.Name)
	} else {
		params = params.With("flow", l.Scenario.Flows[0].String())
	}
	params = l.AddParams(params.With("gnbs", l.GNBs).With("transport", string(l.Transport)))
	if l.InFlight > 0 {
		params = params.With("in_flight", l.InFlight)
	}
	schemeNames := [...]string{nas.NullScheme: "null", nas.ProfileA: "a", nas.ProfileB: "b"}
	params = params.With("suci", schemeNames[l.Concealment.Scheme])
	if len(l.Ciphering) == 1 {
		params = params.With("ciphering", strings.ToLower(l.Ciphering[0].String()))
	}
	return params
}
