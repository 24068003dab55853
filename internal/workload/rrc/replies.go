package rrc

import (
	"time"

	"github.com/busyhour/busyhour/internal/load"
	"github.com/busyhour/busyhour/internal/measure"
)

// repliesPerAttach is how many messages the eNodeB sends in an attach. Each has a deadline.
const repliesPerAttach = 5

// The figures that timing each reply adds to a storm's record.
const (
	replyTimes       = "reply_ns" // a histogram
	replyP999        = "reply_p999_ns"
	missedPercent    = "missed_percent"
	jitter           = "jitter_ns"
	completionSpread = "completion_spread_ns"
	fairnessPercent  = "fairness_percent"
	lateStarts       = "late_starts"
)

// A replyClock times the replies of one UE. The first is timed from when the UE was due,
// and each other from the one before, so together they make the time of the attach.
type replyClock struct {
	waitingSince time.Time
	startDelay   time.Duration // how long after it was due the UE began
	times        []time.Duration
}

func newReplyClock(due time.Time) *replyClock {
	return &replyClock{waitingSince: due, startDelay: time.Since(due), times: make([]time.Duration, 0, repliesPerAttach)}
}

// noteReply ends a wait, for a reply that was right. A nil clock times nothing.
func (c *replyClock) noteReply() {
	if c == nil {
		return
	}
	now := time.Now()
	c.times = append(c.times, now.Sub(c.waitingSince))
	c.waitingSince = now
}

// A replyTally counts how many of a wave's replies missed their deadline.
type replyTally struct {
	deadline time.Duration
	times    *measure.Histogram

	due, missed    int64 // replies
	missedAttaches int64 // that had a reply which missed
	lateStarts     int64 // UEs that the load itself began only after their first deadline
}

func newReplyTally(deadline time.Duration) *replyTally {
	return &replyTally{deadline: deadline, times: measure.NewHistogram()}
}

// An ending is how an attach ended.
type ending int

const (
	completed ending = iota
	refused          // or had a wrong reply
	timedOut
	abandoned // the load was stopped
)

// add counts the replies of an attach. If the attach did not complete, waited is how long it had waited for its
// next reply.
func (t *replyTally) add(c *replyClock, end ending, waited time.Duration) {
	times := c.times
	if end == timedOut || end == abandoned {
		times = append(times, waited)
	}
	due := repliesPerAttach
	if end == abandoned {
		due = len(times) // the rest were never asked for
	}

	met := 0
	for i, d := range times {
		t.times.Add(int64(d))
		neverCame := end == timedOut && i == len(c.times)
		if d <= t.deadline && !neverCame {
			met++
		}
	}

	t.due += int64(due)
	if met < due {
		t.missed += int64(due - met)
		t.missedAttaches++
	}
	if c.startDelay > t.deadline {
		t.lateStarts++
	}
}

// addTo adds the figures to a record, which has the completion times of the attaches already.
func (t *replyTally) addTo(rec *measure.Record) {
	m := rec.Metrics
	m[load.DeadlineMisses] = float64(t.missedAttaches)
	m[lateStarts] = float64(t.lateStarts)
	if t.due > 0 {
		m[missedPercent] = 100 * float64(t.missed) / float64(t.due)
	}
	if t.times.Count() > 0 {
		rec.Histograms[replyTimes] = t.times
		m[replyP999] = t.times.Percentile(99.9)
		m[jitter], _ = t.times.Statistic("stddev")
	}
	if completions := rec.Histograms[load.Latency]; completions.Count() > 0 {
		m[completionSpread] = completions.Percentile(99) - completions.Percentile(1)
		m[fairnessPercent] = 100 * jainIndex(completions)
	}
	if t.lateStarts > 0 {
		rec.Warnings = append(rec.Warnings, "The load generator was itself held up for longer than the deadline, "+
			"so some misses are not the eNodeB's. Give it an idle core of its own.")
	}
}

// jainIndex is Jain's fairness index, (Σx)² / (n·Σx²). It is 1 if all values are equal, and 1/n if one dwarfs the rest.
func jainIndex(h *measure.Histogram) float64 {
	mean := h.Mean()
	deviation, _ := h.Statistic("stddev")
	if deviation == 0 {
		return 1
	}
	return mean * mean / (mean*mean + deviation*deviation)
}
