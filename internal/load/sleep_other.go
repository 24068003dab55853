//go:build !linux

package load

import (
	"context"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
)

// Sleeper returns a sleep that ends early when ctx does. Here it is on Go's own timers.
func Sleeper(ctx context.Context) func(time.Duration) {
	return func(d time.Duration) { measure.Sleep(ctx, d) }
}
