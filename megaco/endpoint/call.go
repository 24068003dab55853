package endpoint

import (
	"context"
	"fmt"
	"net"
	"time"

	"github.com/busyhour/busyhour/megaco"
)

// A call is a request that waits for its reply.
type call struct {
	peer      *Peer
	request   megaco.Request
	version   int
	sentAt    time.Duration
	firstWait time.Duration // the wait before the first repeat
	backoff   backoff
	done      chan struct{} // closed when the call is finished

	// The endpoint's mutex guards the rest, until done is closed.
	repeated bool          // whether the request has been sent more than once
	pending  bool          // whether a Pending or a segment has come
	heardAt  time.Duration // when the last of those came; sentAt if none has
	segments *reassembly   // nil unless the reply comes in segments
	finished bool
	reply    *megaco.Reply
	err      error
}

// Call sends a request with these actions, and waits for the reply. Many calls may wait at once.
//
// If the reply holds an error, at any level, Call returns both the reply and that *[megaco.Error].
// With any other error there is no reply. After [ErrTimeout], [net.ErrClosed] or the end of ctx, the
// peer may still have executed the request.
//
// If a handler is executing the peer's registration, Call first waits until that is answered.
func (p *Peer) Call(ctx context.Context, actions ...megaco.Action) (*megaco.Reply, error) {
	if err := p.awaitRegistration(ctx); err != nil {
		return nil, err
	}
	return p.call(ctx, actions, false)
}

// call is the part that Call and Register share.
func (p *Peer) call(ctx context.Context, actions []megaco.Action, isRegistration bool) (*megaco.Reply, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	e := p.endpoint
	c := e.newCall(p, actions, isRegistration)
	if err := e.transmit(ctx, c); err != nil {
		e.mu.Lock()
		e.finishCall(c, nil, err) // this does nothing if the reply has just come
		e.mu.Unlock()
	}
	if c.err != nil {
		return nil, fmt.Errorf("transaction %d to %v: %w", c.request.ID, p.Addr(), c.err)
	}
	return c.reply, c.reply.Err()
}

// newCall gives a new call its transaction ID, and adds it to e.calls.
func (e *Endpoint) newCall(p *Peer, actions []megaco.Action, isRegistration bool) *call {
	now := e.now()
	c := &call{peer: p, sentAt: now, heardAt: now, done: make(chan struct{})}
	e.mu.Lock()
	defer e.mu.Unlock()

	for e.nextID == 0 || e.calls[e.nextID] != nil { // 0 stands for an unknown ID (8.1.1)
		e.nextID++
	}
	c.request = megaco.Request{ID: e.nextID, Actions: actions}
	e.calls[e.nextID] = c
	e.nextID++
	e.stats.Calls++

	p.contacted = true
	c.backoff = e.newBackoff(p)
	c.firstWait = c.backoff.wait
	c.version = p.version
	if isRegistration {
		c.version = 1 // a registration is sent in version 1, whichever version it offers (11.3)
		p.ownRegistration = c
	}
	return c
}

// finishCall gives a call its result and wakes its goroutine, unless the call is finished already. The
// caller holds e.mu.
func (e *Endpoint) finishCall(c *call, reply *megaco.Reply, err error) {
	if c.finished {
		return
	}
	c.finished = true
	c.reply = reply
	c.err = err
	delete(e.calls, c.request.ID)
	close(c.done)
}

// transmit sends the request, and repeats it until the call is finished. It returns an error if the
// call must be given up.
func (e *Endpoint) transmit(ctx context.Context, c *call) error {
	message, err := e.encode(c.version, &c.request)
	if err != nil {
		return err
	}
	if len(message) > e.config.MaxMessageSize {
		return fmt.Errorf("%w: the request has %d bytes, and MaxMessageSize is %d",
			megaco.ErrLimit, len(message), e.config.MaxMessageSize)
	}

	// A failure to send counts as a lost packet. It is reported only if the call times out.
	to := c.peer.route
	sendErr := e.send(to, message)
	timer := e.startTimer(min(c.backoff.wait, e.config.Timeout))
	defer e.releaseTimer(timer)
	for {
		select {
		case <-c.done:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		case <-to.link.done():
			return net.ErrClosed
		case <-timer.C:
		}

		wait, repeat, err := e.nextStep(c, sendErr)
		if err != nil {
			return err
		}
		if repeat {
			sendErr = e.send(to, message)
		}
		timer.Reset(wait)
	}
}

// startTimer returns a running timer, from the pool if possible. A new timer takes three allocations.
func (e *Endpoint) startTimer(wait time.Duration) *time.Timer {
	timer, ok := e.timers.Get().(*time.Timer)
	if !ok {
		return time.NewTimer(wait)
	}
	timer.Reset(wait)
	return timer
}

// releaseTimer stops a timer, and returns it to the pool.
func (e *Endpoint) releaseTimer(timer *time.Timer) {
	if timer.Stop() { // with GODEBUG=asynctimerchan=1, one that has fired may still hold its tick
		e.timers.Put(timer)
	}
}

// nextStep runs when the timer of a call fires. It decides whether to repeat the request, and how long
// to wait next. It returns an error if the call has timed out. sendErr is the result of the last send.
func (e *Endpoint) nextStep(c *call, sendErr error) (wait time.Duration, repeat bool, err error) {
	now := e.now()
	e.mu.Lock()
	defer e.mu.Unlock()

	// Each Pending starts Timeout again, until PendingLimit has passed.
	left := min(c.heardAt, c.sentAt+e.config.PendingLimit) + e.config.Timeout - now
	switch {
	case c.finished:
		return e.config.Timeout, false, nil
	case left <= 0:
		e.stats.Timeouts++
		return 0, false, c.timeoutError(now, sendErr)
	case c.pending:
		// The peer has the request. It is repeated only in case the reply is lost (D.1.4).
		c.backoff.wait = c.backoff.limit
		if quiet := c.heardAt + c.backoff.limit - now; quiet > 0 {
			return min(quiet, left), false, nil
		}
	}

	c.repeated = true
	e.stats.Retransmissions++
	return min(c.backoff.next(), left), true, nil
}

// timeoutError returns an ErrTimeout that adds whatever is known about why no reply came.
func (c *call) timeoutError(now time.Duration, sendErr error) error {
	err := fmt.Errorf("%w in %v", ErrTimeout, (now - c.sentAt).Round(time.Millisecond))
	switch p := c.peer; {
	case c.segments != nil:
		return fmt.Errorf("%w: segment %d is missing", err, c.segments.firstMissing())
	case c.pending:
		return fmt.Errorf("%w, though the peer sent Pending", err)
	case sendErr != nil:
		return fmt.Errorf("%w: %w", err, sendErr)
	case p.lastError != nil && p.lastErrorAt >= c.sentAt:
		// The peer's error is not wrapped, because it may be about another message.
		return fmt.Errorf("%w; meanwhile the peer sent %s", err, p.lastError.Error())
	}
	return err
}
