package endpoint

import (
	"context"
	"errors"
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
	firstWait time.Duration // before a repeat
	backoff   backoff
	done      chan struct{}

	// The endpoint's mutex guards the rest, until done is closed.
	repeated bool
	pending  bool          // whether a Pending or a segment has come
	heardAt  time.Duration // when the last of them came, or else sentAt
	segments *reassembly
	finished bool
	reply    *megaco.Reply
	err      error
}

// Call sends a request of these actions, and waits for the reply. Many calls may wait at once.
//
// If the reply holds an error, at any level, Call returns both the reply and that
// *[megaco.Error]. With any other error there is no reply. After [ErrTimeout], [net.ErrClosed]
// or the end of ctx, the peer may still have executed the request.
//
// While a handler executes the peer's registration, Call waits for that to be answered first.
func (p *Peer) Call(ctx context.Context, actions ...megaco.Action) (*megaco.Reply, error) {
	if err := p.awaitRegistration(ctx); err != nil {
		return nil, err
	}
	return p.call(ctx, actions, false)
}

func (p *Peer) call(ctx context.Context, actions []megaco.Action, isRegistration bool) (*megaco.Reply, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	e := p.endpoint
	c := e.newCall(p, actions, isRegistration)
	if err := e.transmit(ctx, c); err != nil {
		e.mu.Lock()
		e.finish(c, nil, err) // unless the reply has just come
		e.mu.Unlock()
	}
	if c.err != nil {
		return nil, fmt.Errorf("transaction %d to %v: %w", c.request.ID, p.Addr(), c.err)
	}
	return c.reply, c.reply.Err()
}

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

	p.wanted = true
	c.backoff = e.newBackoff(p)
	c.firstWait = c.backoff.wait
	c.version = p.version
	if isRegistration {
		c.version = 1 // whichever version it offers (11.3)
		p.ownRegistration = c
	}
	return c
}

// finish gives a call its result, unless it has one. The caller holds e.mu.
func (e *Endpoint) finish(c *call, reply *megaco.Reply, err error) {
	if c.finished {
		return
	}
	c.finished, c.reply, c.err = true, reply, err
	delete(e.calls, c.request.ID)
	close(c.done)
}

// transmit sends the request until the call is finished, or it must be given up.
func (e *Endpoint) transmit(ctx context.Context, c *call) error {
	message, err := e.encode(c.version, &c.request)
	if err != nil {
		return err
	}
	if len(message) > e.config.MaxMessageSize {
		return fmt.Errorf("%w: the request has %d bytes, and MaxMessageSize is %d", megaco.ErrLimit, len(message), e.config.MaxMessageSize)
	}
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

// startTimer returns a timer of an earlier call if there is one. A new one takes three allocations.
func (e *Endpoint) startTimer(wait time.Duration) *time.Timer {
	timer, ok := e.timers.Get().(*time.Timer)
	if !ok {
		return time.NewTimer(wait)
	}
	timer.Reset(wait)
	return timer
}

func (e *Endpoint) releaseTimer(timer *time.Timer) {
	if timer.Stop() { // with GODEBUG=asynctimerchan=1, one that has fired may still hold its tick
		e.timers.Put(timer)
	}
}

// nextStep decides, when a call's timer fires, whether to repeat its request and how long to wait.
func (e *Endpoint) nextStep(c *call, sendErr error) (wait time.Duration, repeat bool, err error) {
	now := e.now()
	e.mu.Lock()
	defer e.mu.Unlock()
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

// timeoutError gives all that is known of why no reply came.
func (c *call) timeoutError(now time.Duration, sendErr error) error {
	err := fmt.Errorf("%w in %v", ErrTimeout, (now - c.sentAt).Round(time.Millisecond))
	switch p := c.peer; {
	case c.segments != nil:
		return fmt.Errorf("%w: segment %d is missing", err, c.segments.firstMissing())
	case c.pending:
		return fmt.Errorf("%w, though the peer sent Pending", err)
	case sendErr != nil:
		return fmt.Errorf("%w: %w", err, sendErr)
	case p.complaint != nil && p.complaintAt >= c.sentAt:
		// It is not wrapped, for it may be about another message.
		return fmt.Errorf("%w; meanwhile the peer sent %s", err, p.complaint.Error())
	}
	return err
}

// answeredBy reports whether a message is from the peer that was called. A peer may answer
// from another port, or from another of its addresses under a name that is already known.
func (c *call) answeredBy(in *inbound) bool {
	to := c.peer.route
	if in.from.link != to.link {
		return false
	}
	return in.from.addr.Addr() == to.addr.Addr() || in.mid == keyOf(&c.peer.mid)
}

var errWrongPeer = errors.New("that request went to another peer")

func (e *Endpoint) onPending(in *inbound, pending *megaco.Pending) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if c := e.calls[pending.ID]; c != nil && c.answeredBy(in) {
		c.pending, c.heardAt = true, in.at
	}
}

func (e *Endpoint) onReply(in *inbound, reply *megaco.Reply) {
	if reply.ID == 0 && reply.Error != nil {
		e.onComplaint(in, reply.Error)
		return
	}
	e.mu.Lock()
	c := e.calls[reply.ID]
	if c != nil && !c.answeredBy(in) {
		e.mu.Unlock()
		e.debug("ignored a reply", in.from, errWrongPeer)
		return
	}
	// Without a call this is a duplicate, or too late. Its sender may still wait to hear of it.
	ackNow := reply.AckRequired
	if c != nil {
		ackNow = e.takeReply(c, in, reply)
	}
	e.mu.Unlock()

	if reply.Segment.OK {
		e.sendTransaction(in.from, in.version, &megaco.SegmentReply{ID: reply.ID, Segment: reply.Segment.V, LastSegment: reply.LastSegment})
	}
	if ackNow {
		e.sendAcks(in.from, in.version, []uint32{reply.ID})
	}
}

// takeReply gives a call its reply, or a segment of it. It reports whether to acknowledge at once.
// The caller holds e.mu.
func (e *Endpoint) takeReply(c *call, in *inbound, reply *megaco.Reply) (ackNow bool) {
	p := c.peer
	if in.mid != keyOf(&p.mid) {
		p.mid = cloneAddress(in.message.From)
	}
	switch {
	case c.pending: // the time is the handler's, or that of earlier segments
	case c.repeated:
		p.roundTrip.observeRepeat(c.firstWait)
	default:
		p.roundTrip.observe(max(in.at-c.sentAt, 0))
	}
	if reply.Segment.OK {
		c.pending, c.heardAt = true, in.at
		if c.segments == nil {
			c.segments = newReassembly()
		}
		if err := c.segments.add(reply, in.size); err != nil {
			e.finish(c, nil, err)
			return false
		}
		if !c.segments.complete() {
			return false
		}
		reply = c.segments.join(len(c.request.Actions))
	}
	// After a Pending, only UDP needs the confirmation at once (D.1.4, D.2.4).
	ackNow = reply.AckRequired || c.pending && c.segments == nil && in.from.stream() == nil
	if !ackNow {
		e.acks.add(p, reply.ID)
		e.scheduleTick()
	}
	e.finish(c, reply, nil)
	return ackNow
}

// onComplaint takes an error that names no transaction. It ends no call, since it may be
// about any message, and a call that failed by mistake would leave a context behind.
func (e *Endpoint) onComplaint(in *inbound, complaint *megaco.Error) {
	e.debug("the peer refused a message", in.from, complaint)
	e.mu.Lock()
	defer e.mu.Unlock()
	if p := e.peers.find(in.from); p != nil {
		p.complaint, p.complaintAt = newError(complaint.Code, complaint.Text), in.at
	}
}

// onMalformedReply ends a call whose reply does not parse. To ask again would bring the same reply.
func (e *Endpoint) onMalformedReply(in *inbound, id uint32, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if c := e.calls[id]; c != nil && c.answeredBy(in) {
		e.finish(c, nil, fmt.Errorf("the reply does not parse: %w", err))
	}
}
