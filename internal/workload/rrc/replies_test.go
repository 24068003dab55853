package rrc

import (
	"math"
	"testing"
	"time"

	"github.com/busyhour/busyhour/internal/load"
	"github.com/busyhour/busyhour/internal/measure"
)

func TestTheDeadlineIsForEachReply(t *testing.T) {
	const deadline = 10
	for name, c := range map[string]struct {
		times  []time.Duration
		end    ending
		waited time.Duration

		due, missed, timed int64
	}{
		"all just in time":       {times: []time.Duration{10, 10, 10, 10, 10}, end: completed, due: 5, timed: 5},
		"two late":               {times: []time.Duration{1, 11, 1, 500, 1}, end: completed, due: 5, missed: 2, timed: 5},
		"a wrong third":          {times: []time.Duration{1, 1}, end: refused, waited: 1, due: 5, missed: 3, timed: 2},
		"a quick timeout":        {times: []time.Duration{1}, end: timedOut, waited: 5, due: 5, missed: 4, timed: 2},
		"stopped in time":        {times: []time.Duration{1}, end: abandoned, waited: 5, due: 2, timed: 2},
		"stopped during a stall": {times: []time.Duration{1}, end: abandoned, waited: 50, due: 2, missed: 1, timed: 2},
	} {
		tally := newReplyTally(deadline)
		tally.add(&replyClock{times: c.times}, c.end, c.waited)
		if tally.due != c.due || tally.missed != c.missed || tally.times.Count() != c.timed || tally.missedAttaches != min(c.missed, 1) {
			t.Errorf("%s: %d timed, and %+v", name, tally.times.Count(), tally)
		}
	}
}

func TestTheFiguresOfAKnownWave(t *testing.T) {
	// Of 200 UEs, 150 have replies of 100 ns. The other 50 have replies of 300 ns, and one of those also began late.
	tally := newReplyTally(200)
	completions := measure.NewHistogram()
	for i := range 200 {
		clock := new(replyClock)
		each := time.Duration(100)
		if i >= 150 {
			each = 300
		}
		if i == 199 {
			clock.startDelay = 250
		}
		for range repliesPerAttach {
			clock.times = append(clock.times, each)
		}
		tally.add(clock, completed, 0)
		completions.Add(int64(repliesPerAttach * each))
	}
	rec := measure.Record{Metrics: measure.Metrics{}, Histograms: map[string]*measure.Histogram{load.Latency: completions}}
	tally.addTo(&rec)
	for name, want := range map[string]float64{
		missedPercent: 25, load.DeadlineMisses: 50, replyP999: 300, lateStarts: 1,
		jitter: math.Sqrt(7500), completionSpread: 1000, fairnessPercent: 75,
	} {
		if got := rec.Metrics[name]; math.Abs(got-want) > want/1000 {
			t.Errorf("%s is %v, and should be %v", name, got, want)
		}
	}
	if len(rec.Warnings) != 1 {
		t.Errorf("the late start gave the warnings %q", rec.Warnings)
	}
}
