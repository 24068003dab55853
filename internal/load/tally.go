package load

import (
	"fmt"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
)

// The names in a load's record, beside those of package measure.
const (
	Latency        = "latency_ns" // a histogram
	Unsent         = "unsent"
	DeadlineMisses = "deadline_misses"

	// TurnedAway is how many operations the server declined, as its protocol lets it.
	// They do not fail a load, but a bound on errors counts them.
	TurnedAway = "turned_away"

	// Requests is how many operations were begun, if that is more than those
	// which succeeded while measuring and those which failed.
	Requests = "requests"
)

// A Tally is what came of the operations while a load was measuring. Its times
// count from when that began. It is not safe for concurrent use.
//
// A quick failure is counted and not timed, since it would flatter the figures.
// An operation that timed out or was never sent is timed at its wait so far,
// since leaving it out would hide the worst.
//
// The fields are exported for a worker process to send.
type Tally struct {
	Latency  *measure.Histogram `json:"latency_ns"`
	Done     int64              `json:"done"` // and verified
	Unsent   int64              `json:"unsent"`
	Misses   int64              `json:"misses"`
	Timeline timeline           `json:"timeline"`

	deadline time.Duration
}

// NewTally returns an empty tally.
func (s Settings) NewTally() *Tally {
	return &Tally{Latency: measure.NewHistogram(), Timeline: newTimeline(), deadline: s.Deadline}
}

// AddSuccess counts an operation that was due at one time, and had its right reply at another.
func (t *Tally) AddSuccess(due, now time.Duration) {
	t.Done++
	t.Timeline.at(now).Done++
	t.AddAbandoned(due, now)
}

// AddAbandoned counts an operation that was under way when the load was stopped. That is no fault of the server.
func (t *Tally) AddAbandoned(due, now time.Duration) {
	t.time(due, now, 1)
	if now-due > t.deadline {
		t.Misses++
	}
}

// AddFailure counts an operation that was refused, or had a wrong reply.
func (t *Tally) AddFailure(now time.Duration) {
	t.Misses++
	t.Timeline.at(now).Failed++
}

// AddTimeout counts an operation that was given up.
func (t *Tally) AddTimeout(due, now time.Duration) {
	t.AddFailure(now)
	t.time(due, now, 1)
}

// AddUnsent counts operations that were due, and had found no free client when the load ended.
func (t *Tally) AddUnsent(due, now time.Duration, count int64) {
	t.AddLost(count)
	t.time(due, now, count)
}

// AddLost counts operations that were never sent, and have no time at which they were due.
func (t *Tally) AddLost(count int64) {
	t.Unsent += count
	t.Misses += count
}

func (t *Tally) time(due, now time.Duration, count int64) {
	t.Latency.AddMany(int64(now-due), count)
	t.Timeline.addLatency(due, now-due, count)
}

// Merge adds another tally, of another share or a later round.
func (t *Tally) Merge(more *Tally) {
	t.Latency.Merge(more.Latency)
	t.Done += more.Done
	t.Unsent += more.Unsent
	t.Misses += more.Misses
	t.Timeline.merge(&more.Timeline)
}

// AddTo completes a record that a [Meter] gave.
func (t *Tally) AddTo(rec *measure.Record) {
	rec.Metrics[measure.Ops] = float64(t.Done)
	rec.Metrics[Unsent] = float64(t.Unsent)
	if t.deadline > 0 {
		rec.Metrics[DeadlineMisses] = float64(t.Misses)
	}
	if rec.Histograms == nil {
		rec.Histograms = map[string]*measure.Histogram{}
	}
	rec.Histograms[Latency] = t.Latency
	t.Timeline.addTo(rec)
}

// WarnIfBehind says so if the load did not keep its rate. The flag is the one that gives it more clients.
func (t *Tally) WarnIfBehind(rec *measure.Record, flag string) {
	if t.Unsent > 0 {
		rec.Warnings = append(rec.Warnings, fmt.Sprintf("The rate was not kept: some requests were still waiting to be sent at the end. "+
			"They count with their wait so far, so the true latency is higher. Lower --rate, or raise --%s.", flag))
	}
}
