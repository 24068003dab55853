package httpload

import (
	"net/http"
	"time"
)

// A client is one user of the service, at some point of the scenario.
type client struct {
	index         int // in its loop
	values        []value
	needsTeardown bool // some of its set-up succeeded, so there is something to tear down
	setupFailed   bool // some of it failed, so it takes no part in the load

	next     int     // of the phase's steps
	passes   int     // through them, that are still to begin
	requests int64   // so far, in all phases
	pass     int64   // changes as each pass begins
	drawn    []int64 // for each source, the lifetime that its values are of

	step        *step         // that is under way, or nil
	due, sent   time.Duration // latency runs from the first, the timeout from the second
	notBefore   time.Duration
	pausedUntil time.Duration // the end of its last pause
	untimed     bool          // its requests are checked, and count in no timing
	givenUp     outcome       // why the loop no longer waits for the reply
	reply       reply
}

// A reply is what an engine has to say about a request.
type reply struct {
	at      time.Duration // when it was whole, or had failed
	outcome outcome
	cause   string // of a fault, in words that hold nothing of the request or the reply
	status  int
	header  http.Header // only if the step keeps it
	body    []byte      // likewise, and cut off at what it keeps
	dialed  int         // connections made for it
	resent  int         // times, because a connection that was in use before closed under it
}

func (c *client) has(slots []int) bool {
	for _, slot := range slots {
		if !c.values[slot].set {
			return false
		}
	}
	return true
}

// forget drops the values that a step has failed to renew, so that the steps
// that would use stale ones are skipped.
func (c *client) forget(s *step) {
	for _, capture := range s.captures {
		if capture.first {
			c.values[capture.slot] = value{}
		}
	}
}
