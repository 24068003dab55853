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
		start := time.Now()
		for i := range n {
			due := start.Add(time.Duration(float64(i) / rate * float64(time.Second)))
			sleepUntil(ctx, due)
			if ctx.Err() != nil || !yield(i, due) {
				return
			}
		}
	}
}

func sleepUntil(ctx context.Context, due time.Time) {
	if wait := time.Until(due); wait > 0 {
		select {
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
}
