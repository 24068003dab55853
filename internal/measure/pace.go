package measure

import (
	"context"
	"iter"
	"time"
)

// Schedule yields the numbers 0 to n-1 at a steady rate a second, each with the
// time at which it was due. The schedule is absolute: after a stall the late
// ones come at once, and a latency counted from the due time includes the stall.
func Schedule(ctx context.Context, n int, rate float64) iter.Seq2[int, time.Time] {
	return func(yield func(int, time.Time) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		sleep := preciseSleeper(ctx)
		start := time.Now()
		for i := range n {
			due := start.Add(Due(int64(i), rate))
			if wait := time.Until(due); wait > 0 {
				sleep(wait)
			}
			if ctx.Err() != nil || !yield(i, due) {
				return
			}
		}
	}
}

// Due returns how long after the start of a schedule its ith number is due. It
// serves an event loop, which has more to wait for than the schedule.
func Due(i int64, rate float64) time.Duration {
	return time.Duration(float64(i) / rate * float64(time.Second))
}

// sleeper returns a sleep that ends early when ctx does.
func sleeper(ctx context.Context) func(time.Duration) {
	return func(d time.Duration) {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
	}
}
