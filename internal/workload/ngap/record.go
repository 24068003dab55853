package ngap

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/busyhour/busyhour/internal/csvtable"
	"github.com/busyhour/busyhour/internal/load"
	"github.com/busyhour/busyhour/internal/measure"
	"github.com/busyhour/busyhour/internal/nas"
)

// An event is something that is counted over the whole of a run.
type event int

const (
	messageSent event = iota
	messageReceived
	ignoredMessage
	retransmission
	resynchronisation
	identityRequest
	configurationUpdate
	sessionModification
	networkRelease
	networkSessionRelease
	networkDeregistration
	resetByAMF
	errorIndication
	skippedStep
	cutShort
	cleanedUp
	leftRegistered

	events
)

// The names of the events' metrics.
var eventNames = [events]string{
	messageSent: "messages_sent", messageReceived: "messages_received", ignoredMessage: "messages_ignored",
	retransmission: "retransmissions", resynchronisation: "resynchronisations", identityRequest: "identity_requests",
	configurationUpdate: "configuration_updates", sessionModification: "session_modifications",
	networkRelease: "network_releases", networkSessionRelease: "network_session_releases", networkDeregistration: "network_deregistrations",
	resetByAMF: "network_resets", errorIndication: "error_indications",
	skippedStep: "steps_skipped", cutShort: "flows_cut_short", cleanedUp: "deregistered_unmeasured", leftRegistered: "left_registered",
}

// A tally is what has come of a run.
type tally struct {
	flows    *load.Tally
	begun    int64   // flows, with those of the warm-up
	measured []int64 // flows begun after it, by their index in the scenario
	steps    [procedures]stepTally
	failures map[failureKey]*failureTally
	events   [events]int64
	warnings map[string]string // by topic

	peakRegistered    int
	lackedSubscribers bool
}

type stepTally struct {
	latency          *measure.Histogram
	ops              int64
	requests, errors int64 // with those of the warm-up
	warmupErrors     int64
}

type failureKey struct {
	procedure procedure
	cause     string
}

type failureTally struct {
	count int64
	first failure
	imsi  nas.IMSI // of the first, or 0 if it was a gNB's
}

func newTally(l *Load) tally {
	t := tally{
		flows: l.NewTally(), measured: make([]int64, len(l.Scenario.Flows)),
		failures: map[failureKey]*failureTally{}, warnings: map[string]string{},
	}
	for p := range t.steps {
		t.steps[p].latency = measure.NewHistogram()
	}
	return t
}

func (t *tally) addFlow(index int, isMeasured bool) {
	t.begun++
	if isMeasured {
		t.measured[index]++
	}
}

func (t *tally) addSuccess(p procedure, beganIn phase, latency time.Duration) {
	switch beganIn {
	case measuring, draining:
		t.steps[p].ops++
		t.steps[p].latency.Add(int64(latency))
	case leaving:
		t.events[cleanedUp]++
	}
}

func (t *tally) addFailure(p procedure, beganIn phase, f failure, imsi nas.IMSI) {
	t.steps[p].errors++
	if beganIn == warmingUp {
		t.steps[p].warmupErrors++
	}
	const mostCauses = 100
	key := failureKey{p, f.cause}
	if t.failures[key] == nil && len(t.failures) >= mostCauses {
		key.cause = "other causes"
	}
	if t.failures[key] == nil {
		t.failures[key] = &failureTally{first: f, imsi: imsi}
	}
	t.failures[key].count++
}

// warnOnce keeps the first warning on a topic.
func (t *tally) warnOnce(topic, format string, args ...any) {
	if t.warnings[topic] == "" {
		t.warnings[topic] = fmt.Sprintf(format, args...)
	}
}

// faults describes the failures, the commonest first.
func (t *tally) faults() (lines []string) {
	keys := slices.SortedFunc(maps.Keys(t.failures), func(a, b failureKey) int {
		return cmp.Or(cmp.Compare(t.failures[b].count, t.failures[a].count), cmp.Compare(a.procedure, b.procedure), cmp.Compare(a.cause, b.cause))
	})
	for _, key := range keys {
		f := t.failures[key]
		who := fmt.Sprintf("%v failed %d times, first for IMSI %v", key.procedure, f.count, f.imsi)
		switch {
		case f.imsi == 0 && f.count == 1:
			who = "a gNB failed"
		case f.imsi == 0:
			who = fmt.Sprintf("gNBs failed %d times", f.count)
		case f.count == 1:
			who = fmt.Sprintf("%v failed for IMSI %v", key.procedure, f.imsi)
		}
		lines = append(lines, who+": "+f.first.Error())
	}
	return lines
}

// recordOfFailedSetup returns a record if the AMF was reached, and else an error.
func (r *run) recordOfFailedSetup(ctx context.Context, err error) (measure.Record, error) {
	if ctx.Err() != nil {
		return measure.Record{}, load.ErrInterruptedEarly
	}
	f, ok := errors.AsType[failure](err)
	if !ok {
		return measure.Record{}, err
	}
	r.tally.addFailure(setup, settingUp, f, 0)
	r.Require = nil // no bound on errors allows this one
	return r.record(), nil
}

// record returns the record of a run whose gNBs have stopped.
func (r *run) record() measure.Record {
	t := &r.tally
	rec := r.meter.Record()
	rec.Bench, rec.Impl, rec.Target, rec.Params, rec.Status = bench, "go", r.Addr, r.params(), measure.OK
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
	r.Judge(&rec, t.faults()...)
	return rec
}

func (r *run) addSteps(rec *measure.Record) {
	var allErrors int64
	for p := setup; p <= hold; p++ {
		step, prefix := &r.tally.steps[p], load.StepPrefix(p.String())
		if step.requests == 0 && step.errors == 0 && (p == hold || !r.Scenario.has(p)) {
			continue
		}
		allErrors += step.errors
		rec.View.Steps = append(rec.View.Steps, p.String())
		rec.Histograms[prefix+load.Latency] = step.latency
		rec.Metrics[prefix+measure.Ops] = float64(step.ops)
		rec.Metrics[prefix+measure.Errors] = float64(step.errors)
		rec.Metrics[prefix+load.Requests] = float64(max(step.requests, step.errors))
		addCount(rec, prefix+load.UnmeasuredErrors, step.warmupErrors)
	}
	// Every flow begins with a registration, so that is what was not sent.
	addCount(rec, load.StepPrefix(register.String())+load.Unsent, r.tally.flows.Unsent)
	rec.Metrics[measure.Errors] = float64(allErrors)
	addCount(rec, load.UnmeasuredErrors, allErrors-r.tally.flows.Failed)
	addCount(rec, load.Requests, max(r.tally.begun, allErrors))
}

func (r *run) addCounts(rec *measure.Record) {
	t := &r.tally
	if r.isInterrupted || r.abortReason != "" {
		t.events[leftRegistered] += int64(r.registered)
	}
	for e, count := range t.events {
		addCount(rec, eventNames[e], count)
	}
	for key, f := range t.failures {
		addCount(rec, "errors_"+key.procedure.String()+"_"+inMetric(key.cause), f.count)
	}
	if r.Scenario.Name != "" {
		for i, f := range r.Scenario.Flows {
			addCount(rec, "flow_"+inMetric(f.name)+"_begun", t.measured[i])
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

// inMetric returns some words as part of a metric's name.
func inMetric(words string) string { return csvtable.Key(words) }

func (r *run) addWarnings(rec *measure.Record) {
	t := &r.tally
	if t.lackedSubscribers {
		t.warnOnce("subscribers", "Some flows fell due while every subscriber was in one. Their wait counts as latency, and may not be the core's: raise --ues.")
	}
	if r.sucis.madeLate > 0 {
		t.warnOnce("suci", "%d SUCIs were made while the load ran, which cost it more CPU than all the rest.", r.sucis.madeLate)
	}
	if 2*t.events[cutShort] > t.begun {
		t.warnOnce("holds", "Most flows were still holding when the time was up, and never took their later steps. Give a --warmup as long as the holds.")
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

// params lists the settings that shape the result.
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
	params = params.With("suci", [...]string{nas.NullScheme: "null", nas.ProfileA: "a", nas.ProfileB: "b"}[l.Concealment.Scheme])
	if len(l.Ciphering) == 1 {
		params = params.With("ciphering", strings.ToLower(l.Ciphering[0].String()))
	}
	return params
}
