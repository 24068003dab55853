package ngap

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/busyhour/busyhour/internal/load"
	"github.com/busyhour/busyhour/internal/measure"
	"github.com/busyhour/busyhour/internal/nas"
)

// An event is something that is counted over the whole run, including the warm-up.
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
	skippedStep    // the network had already done what the step is for
	cutShort       // a flow ended at a hold, because the duration was over
	cleanedUp      // a UE was deregistered outside its flow
	leftRegistered // a UE could not be deregistered

	eventCount
)

// eventNames are the names of the events' metrics.
var eventNames = [eventCount]string{
	messageSent:           "messages_sent",
	messageReceived:       "messages_received",
	ignoredMessage:        "messages_ignored",
	retransmission:        "retransmissions",
	resynchronisation:     "resynchronisations",
	identityRequest:       "identity_requests",
	configurationUpdate:   "configuration_updates",
	sessionModification:   "session_modifications",
	networkRelease:        "network_releases",
	networkSessionRelease: "network_session_releases",
	networkDeregistration: "network_deregistrations",
	resetByAMF:            "network_resets",
	errorIndication:       "error_indications",
	skippedStep:           "steps_skipped",
	cutShort:              "flows_cut_short",
	cleanedUp:             "deregistered_unmeasured",
	leftRegistered:        "left_registered",
}

// A tally holds all that a run has counted so far.
type tally struct {
	flows    *load.Tally
	begun    int64   // the flows that began, including those of the warm-up
	measured []int64 // the flows that began after the warm-up, by their index in the scenario
	steps    [procedureCount]stepTally
	failures map[failureKey]*failureTally
	events   [eventCount]int64
	warnings map[string]string // by topic

	peakRegistered    int
	lackedSubscribers bool // a flow was due while every subscriber was busy
}

// A stepTally holds the counts of one procedure.
type stepTally struct {
	latency          *measure.Histogram
	ops              int64
	requests, errors int64 // these two include the warm-up
	warmupErrors     int64
}

type failureKey struct {
	procedure procedure
	cause     string
}

// A failureTally counts the failures that have one procedure and one cause.
type failureTally struct {
	count int64
	first failure
	imsi  nas.IMSI // the UE of the first failure, or 0 if it was a gNB's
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

// addSuccess counts a procedure. The phase in which it began decides whether it is measured.
func (t *tally) addSuccess(p procedure, beganIn phase, latency time.Duration) {
	switch beganIn {
	case measuring, draining:
		t.steps[p].ops++
		t.steps[p].latency.Add(int64(latency))
	case leaving:
		t.events[cleanedUp]++
	}
}

// addFailure counts a failure under its procedure and its cause. The IMSI is 0 for the failure of a gNB.
func (t *tally) addFailure(p procedure, beganIn phase, f failure, imsi nas.IMSI) {
	t.steps[p].errors++
	if beganIn == warmingUp {
		t.steps[p].warmupErrors++
	}

	const maxCauses = 100 // so that a core with endless causes cannot use up our memory
	key := failureKey{p, f.cause}
	if t.failures[key] == nil && len(t.failures) >= maxCauses {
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

// describeFailures returns one line for each kind of failure, the most frequent first.
func (t *tally) describeFailures() (lines []string) {
	keys := slices.SortedFunc(maps.Keys(t.failures), func(a, b failureKey) int {
		return cmp.Or(
			cmp.Compare(t.failures[b].count, t.failures[a].count),
			cmp.Compare(a.procedure, b.procedure),
			cmp.Compare(a.cause, b.cause),
		)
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
