package measure

import (
	"context"
	"time"
)

// A Watcher follows a load while it measures. It is called on a goroutine of its
// own once set-up and warm-up are over, and ctx ends when the measuring does.
// The load's tear-down waits for it to return.
type Watcher func(ctx context.Context, load Live)

// Live is a load under way. Its functions are safe for concurrent use.
type Live struct {
	Began    time.Time     // when measuring began; this is time 0 in the record's series
	Ops      func() int64  // operations completed and verified so far; cheap to call
	Snapshot func() Record // the record as if the load had ended now; it has failed if there were errors
}
