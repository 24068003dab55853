package rrc

import (
	"errors"
	"sync/atomic"
)

// An inbox holds the frames for one UE's goroutine.
type inbox struct {
	frames chan frame

	// waited is the UE's guard timer. It is 0 while the UE is not waiting. A wait sets it to 1, and each sweep of
	// the link adds 1.
	waited atomic.Int32
}

// sweeps is how many times a link looks at its inboxes within its timeout.
const sweeps = 8

var (
	errTimeout = errors.New("no message came in time")
	errDropped = errors.New("the connection was lost")
)

// uplinkMessages is how many messages a UE sends in an attach. The eNodeB sends fewer.
const uplinkMessages = 6

func newInbox() *inbox {
	// A UE that sends more has broken the sequence. It is released before the extra frames would be read, so put
	// may drop them.
	return &inbox{frames: make(chan frame, uplinkMessages)}
}

// put adds a frame, or drops it if the inbox is full. It never blocks, so no UE can hold up the others on its
// link.
func (in *inbox) put(f frame) {
	select {
	case in.frames <- f:
	default:
	}
}

// age counts one sweep against a UE that is waiting. When its time is up, an empty frame ends the wait. The first
// sweep may come just after the wait began, so it does not count.
func (in *inbox) age() {
	n := in.waited.Load()
	if n == 0 {
		return
	}
	stillWaiting := in.waited.CompareAndSwap(n, n+1)
	if stillWaiting && n == sweeps+1 {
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
		return f, errTimeout
	}
	return f, nil
}
