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
	Rate float64       // turns a second, or 0 if they are not scheduled
	Ramp time.Duration // over which the rate rises evenly from nothing

	Lag    time.Duration // of the first turn, so that the shares of a schedule take turns
	Passed time.Duration // in earlier phases, which the ramp includes
}

// Share returns the schedule of the share at an index, which has so many of all the clients.
func (s Schedule) Share(index, clients, all int) Schedule {
	if s.Rate > 0 && all > 0 {
		s.Lag = TimeFor(float64(index), s.Rate)
		s.Rate *= float64(clients) / float64(all)
	}
	return s
}

// MaxDuration is the most that any time of a load may be.
const MaxDuration = 1000 * time.Hour

// TimeFor returns how long so many turns take at a steady rate, or 0 if there is no rate.
func TimeFor(turns, rate float64) time.Duration {
	if rate == 0 {
		return 0
	}
	const most = 100 * MaxDuration // far from overflowing a sum
	return time.Duration(min(turns/rate, most.Seconds()) * float64(time.Second))
}

// Due returns the time of a turn, counted from 0. There must be a rate.
func (s Schedule) Due(turn int64) time.Duration {
	steady := s.atFullRate(s.Passed) + s.Lag + TimeFor(float64(turn), s.Rate)
	if steady < s.Ramp/2 {
		return time.Duration(math.Sqrt(2*float64(s.Ramp)*float64(steady))) - s.Passed
	}
	return steady + s.Ramp/2 - s.Passed
}

// TurnsBefore returns how many turns are due before t.
func (s Schedule) TurnsBefore(t time.Duration) int64 {
	const rounding = 1e-6 // or 0.07 s at 100 a second would be eight turns
	steady := s.atFullRate(s.Passed+t) - s.atFullRate(s.Passed) - s.Lag
	return max(0, int64(math.Ceil(steady.Seconds()*s.Rate-rounding)))
}

// atFullRate returns how long the full rate would take over the turns before t, counted from the start of the ramp.
func (s Schedule) atFullRate(t time.Duration) time.Duration {
	if t < s.Ramp {
		return time.Duration(float64(t) * float64(t) / float64(2*s.Ramp))
	}
	return t - s.Ramp/2
}

// JoinTime returns when a client joins a load that has a ramp and no rate. That may be in an earlier phase.
func (s Schedule) JoinTime(client, clients int) time.Duration {
	return time.Duration(float64(s.Ramp)*float64(client)/float64(clients)) - s.Passed
}

// Starts yields the numbers from 0 to n-1 as they fall due, each with its time. Without a rate,
// they are clients that join over the ramp. It ends early when ctx does.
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
