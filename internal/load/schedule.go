package load

import (
	"context"
	"iter"
	"math"
	"time"
)

// A Schedule says when each turn of a load is due. It is absolute: after a stall the late turns
// come at once, and a latency that runs from the due time includes the stall.
//
// Its times count from the start of a phase, such as the warm-up.
type Schedule struct {
	Rate float64       // turns per second, or 0 if they are not scheduled
	Ramp time.Duration // the time over which the rate rises evenly from zero

	Lag    time.Duration // delays every turn, so that the shares of one schedule interleave
	Passed time.Duration // the length of the earlier phases; the ramp began with the first of them
}

// Share returns the schedule of one event loop among several. Its rate is in proportion to its clients, and its
// index staggers it against the other loops.
func (s Schedule) Share(index, clients, all int) Schedule {
	if s.Rate > 0 && all > 0 {
		s.Lag = TimeFor(float64(index), s.Rate)
		s.Rate *= float64(clients) / float64(all)
	}
	return s
}

// MaxDuration is the upper bound of every duration that a user can give a load.
const MaxDuration = 1000 * time.Hour

// TimeFor returns how long a number of turns takes at a steady rate, or 0 if there is no rate.
func TimeFor(turns, rate float64) time.Duration {
	if rate == 0 {
		return 0
	}
	const limit = 100 * MaxDuration // far from overflowing a sum
	return time.Duration(min(turns/rate, limit.Seconds()) * float64(time.Second))
}

// Due returns the time of a turn. Turns are numbered from 0. The schedule must have a rate.
func (s Schedule) Due(turn int64) time.Duration {
	// Find when the turn would be due without a ramp, and then invert atFullRate.
	steady := s.atFullRate(s.Passed) + s.Lag + TimeFor(float64(turn), s.Rate)
	if steady < s.Ramp/2 {
		return time.Duration(math.Sqrt(2*float64(s.Ramp)*float64(steady))) - s.Passed
	}
	return steady + s.Ramp/2 - s.Passed
}

// TurnsBefore returns how many turns are due before t.
func (s Schedule) TurnsBefore(t time.Duration) int64 {
	const rounding = 1e-6 // without it, 0.07 s at 100 per second would be eight turns
	steady := s.atFullRate(s.Passed+t) - s.atFullRate(s.Passed) - s.Lag
	return max(0, int64(math.Ceil(steady.Seconds()*s.Rate-rounding)))
}

// atFullRate returns how long the turns before t would take at the full rate. The time t counts from the start of
// the ramp. The rate rises linearly, so the result is t²/(2·Ramp) during the ramp, and t - Ramp/2 after it.
func (s Schedule) atFullRate(t time.Duration) time.Duration {
	if t < s.Ramp {
		return time.Duration(float64(t) * float64(t) / float64(2*s.Ramp))
	}
	return t - s.Ramp/2
}

// JoinTime returns when a client joins a load that has a ramp and no rate. A negative time lies in an earlier
// phase.
func (s Schedule) JoinTime(client, clients int) time.Duration {
	return time.Duration(float64(s.Ramp)*float64(client)/float64(clients)) - s.Passed
}

// Starts yields the numbers from 0 to n-1, each with its due time, and sleeps until each is due. Without a rate
// they stand for clients that join over the ramp. It stops early when ctx ends.
func (s Schedule) Starts(ctx context.Context, began time.Time, n int) iter.Seq2[int, time.Duration] {
	return func(yield func(int, time.Duration) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		sleep := Sleeper(ctx)
		for i := range n {
			due := max(0, s.JoinTime(i, n))
			if s.Rate > 0 {
				due = s.Due(int64(i))
			}
			if wait := due - time.Since(began); wait > 0 {
				sleep(wait)
			}
			if ctx.Err() != nil || !yield(i, due) {
				return
			}
		}
	}
}
