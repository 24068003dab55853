package load

import (
	"context"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
)

// Sleeper returns a sleep that keeps a schedule's times. It is for one goroutine.
// When ctx ends, the sleep returns at once and frees its timer. So the caller must end ctx.
func Sleeper(ctx context.Context) func(time.Duration) { return preciseSleeper(ctx) }

// coarseSleeper returns a sleep on Go's own timers, which ends early when ctx does.
func coarseSleeper(ctx context.Context) func(time.Duration) {
	return func(d time.Duration) { measure.Sleep(ctx, d) }
}
