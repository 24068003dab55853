package rrc

import (
	"errors"
	"sync/atomic"
)

// An inbox holds the frames for one UE's goroutine.
type inbox struct {
	frames chan frame
	waited atomic.Int32 // 1 when a wait begins, and one more each sweep; 0 if not waiting
}

// A link's patience, counted in sweeps of its guard.
const sweeps = 8

var (
	errSilent  = errors.New("no message came in time")
	errDropped = errors.New("the connection was lost")
)

func newInbox() *inbox {
	// An attach has six messages one way. A UE with more waiting has broken the
	// sequence, and will be told so before the surplus would be read.
	return &inbox{frames: make(chan frame, 6)}
}

// put never blocks, so that no UE holds up the others on its link.
func (in *inbox) put(f frame) {
	select {
	case in.frames <- f:
	default:
	}
}

// age counts a sweep against a UE that is waiting. The first may come at once,
// so one more is allowed, and then the wait ends with a frame that has no message.
func (in *inbox) age() {
	if n := in.waited.Load(); n > 0 && in.waited.CompareAndSwap(n, n+1) && n == sweeps+1 {
		in.put(frame{})
	}
}

// next waits for a frame, until the guard timer expires.
func (in *inbox) next() (frame, error) {
	in.waited.Store(1)
	f, open := <-in.frames
	in.waited.Store(0)
	switch {
	case !open:
		return f, errDropped
	case f.uper == nil:
		return f, errSilent
	}
	return f, nil
}
