package load

import (
	"fmt"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
)

// The names of a load's metrics, in addition to those of package measure.
const (
	Latency        = "latency_ns" // a histogram
	Unsent         = "unsent"
	DeadlineMisses = "deadline_misses"

	// Rejected counts the operations that the server declined in a way that its protocol allows. They do not fail
	// a load, but a bound on errors counts them. The RRC load's metric "rejected" is another: it counts messages.
	Rejected = "turned_away"

	// A load that counts the errors of its set-up or warm-up also gives these two. Requests is how many operations
	// it began in all. UnmeasuredErrors is how many errors came while it was not measuring.
	Requests         = "requests"
	UnmeasuredErrors = "unmeasured_errors"
)

// A Tally holds the outcomes of the operations while a load was measuring. Its times count from the start of
// measuring. It is not safe for concurrent use.
//
// A quick failure is counted but not timed, since it would make the latency look better. An operation that timed
// out or was never sent is timed at its wait so far, since leaving it out would hide the worst cases.
//
// The fields are exported so that a worker process can send them as JSON.
type Tally struct {
	Latency  *measure.Histogram `json:"latency_ns"`
	Done     int64              `json:"done"` // operations with a correct reply
	Failed   int64              `json:"failed"`
	Unsent   int64              `json:"unsent"`
	Misses   int64              `json:"misses"`
	Timeline timeline           `json:"timeline"`

	deadline time.Duration
}

// NewTally returns an empty tally.
func (s Settings) NewTally() *Tally {
	return &Tally{Latency: measure.NewHistogram(), Timeline: newTimeline(), deadline: s.Deadline}
}

// AddSuccess counts an operation whose correct reply has just arrived.
func (t *Tally) AddSuccess(due, now time.Duration) {
	t.Done++
	t.Timeline.at(now).Done++
	t.timeAgainstDeadline(due, now)
}

// AddAbandoned times an operation that was under way when the load was stopped. It does not count as an error.
func (t *Tally) AddAbandoned(due, now time.Duration) {
	t.timeAgainstDeadline(due, now)
}

func (t *Tally) timeAgainstDeadline(due, now time.Duration) {
	t.addLatency(due, now, 1)
	if now-due > t.deadline {
		t.Misses++
	}
}

// AddFailure counts an operation that was refused, or had a wrong reply.
func (t *Tally) AddFailure(now time.Duration) {
	t.Failed++
	t.Misses++
	t.Timeline.at(now).Failed++
}

// AddTimeout counts an operation that was given up.
func (t *Tally) AddTimeout(due, now time.Duration) {
	t.AddFailure(now)
	t.addLatency(due, now, 1)
}

// AddUnsent counts operations that were due, and had found no free client when the load ended.
func (t *Tally) AddUnsent(due, now time.Duration, count int64) {
	t.AddUnscheduled(count)
	t.addLatency(due, now, count)
}

// AddUnscheduled counts operations that were never sent, and have no time at which they were due.
func (t *Tally) AddUnscheduled(count int64) {
	t.Unsent += count
	t.Misses += count
}

func (t *Tally) addLatency(due, now time.Duration, count int64) {
	t.Latency.AddMany(int64(now-due), count)
	t.Timeline.addLatency(due, now-due, count)
}

// Merge adds another tally, of another share or a later round.
func (t *Tally) Merge(more *Tally) {
	t.Latency.Merge(more.Latency)
	t.Done += more.Done
	t.Failed += more.Failed
	t.Unsent += more.Unsent
	t.Misses += more.Misses
	t.Timeline.merge(&more.Timeline)
}

// AddTo adds the counts, the latencies and their series to a record from a [Meter].
// Every failure counts as an error. A load may then replace [measure.Errors], for example to add the errors of
// its set-up, or to leave out the clients that a full server rejected.
func (t *Tally) AddTo(rec *measure.Record) {
	rec.Metrics[measure.Ops] = float64(t.Done)
	rec.Metrics[measure.Errors] = float64(t.Failed)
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

// WarnIfUnsent adds a warning if work was left unsent. The remedy tells the user how to get more clients.
func (t *Tally) WarnIfUnsent(rec *measure.Record, remedy string) {
	if t.Unsent > 0 {
		rec.Warnings = append(rec.Warnings, fmt.Sprintf(
			"The rate was not kept: some requests were still waiting to be sent at the end. "+
				"They count with their wait so far, so the true latency is higher. Lower --rate, or %s.", remedy))
	}
}

// FractionKept returns how well the server kept up, where 1 is fully. The given number of operations was due
// within length. The fraction falls if fewer of them ended, or if they took longer than that.
func FractionKept(rec *measure.Record, due int64, length time.Duration) float64 {
	// Even a server that keeps up answers the last request some time after the end.
	seconds := rec.Metrics[measure.Seconds]
	if latency := rec.Histograms[Latency]; latency.Count() > 0 {
		quickest, _ := latency.Statistic("min")
		seconds -= time.Duration(quickest).Seconds()
	}
	ended := rec.Metrics[measure.Ops] + rec.Metrics[measure.Errors] + rec.Metrics[Rejected]
	return ended / float64(due) * min(1, length.Seconds()/seconds)
}
