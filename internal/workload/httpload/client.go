package httpload

import (
	"net/http"
	"time"
)

// A client is one user of the service, at some point of the scenario.
type client struct {
	index         int     // among the clients of its loop
	values        []value // by slot
	needsTeardown bool    // some of its set-up succeeded, so there is something to tear down
	setupFailed   bool    // some of its set-up failed, so it takes no part in the load

	next     int     // the index of its next step within the phase
	passes   int     // how many passes it has yet to begin
	requests int64   // how many requests it has made, in all phases
	pass     int64   // changes whenever a pass begins
	drawn    []int64 // for each source, what lifetime.current returned when the client last drew from it

	step        *step         // the step that is under way, or nil
	due, sent   time.Duration // latency runs from due, and the timeout from sent
	notBefore   time.Duration // it sleeps until then; 0 if it need not
	pausedUntil time.Duration // the end of its last pause
	untimed     bool          // its requests are checked, but not timed
	abortReason outcome       // why the loop has aborted the request, or succeeded if it has not
	reply       reply
}

// A reply is an engine's report on a request.
type reply struct {
	at      time.Duration // when it was complete, or failed
	outcome outcome
	cause   string // of an error; it quotes nothing from the request or the reply
	status  int
	header  http.Header // only if the step keeps it
	body    []byte      // as much as the step keeps
	dialed  int         // how many connections were made for it
	resent  int         // how often the request was sent again because a reused connection closed
}

// has reports whether the client has a value for each of the slots.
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
