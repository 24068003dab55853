package endpoint

import (
	"errors"
	"fmt"

	"github.com/busyhour/busyhour/megaco"
)

// answeredBy reports whether a message is from the peer that was called. A peer may answer from
// another port. It may also answer from another of its IP addresses, if its MID is already known.
func (c *call) answeredBy(in *inbound) bool {
	to := c.peer.route
	if in.from.link != to.link {
		return false
	}
	return in.from.addr.Addr() == to.addr.Addr() || in.mid == keyOf(&c.peer.mid)
}

var errWrongPeer = errors.New("that request went to another peer")

// onPending notes that the peer is still working on a call.
func (e *Endpoint) onPending(in *inbound, pending *megaco.Pending) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if c := e.calls[pending.ID]; c != nil && c.answeredBy(in) {
		c.pending = true
		c.heardAt = in.at
	}
}

// onReply handles a reply or one segment of it, and sends the confirmations that are due at once.
func (e *Endpoint) onReply(in *inbound, reply *megaco.Reply) {
	if reply.ID == 0 && reply.Error != nil {
		e.onMessageError(in, reply.Error)
		return
	}
	e.mu.Lock()
	c := e.calls[reply.ID]
	if c != nil && !c.answeredBy(in) {
		e.mu.Unlock()
		e.debug("ignored a reply", in.from, errWrongPeer)
		return
	}
	// If no call waits, the reply is a duplicate or is too late. Its sender may still need a confirmation.
	ackNow := reply.AckRequired
	if c != nil {
		ackNow = e.takeReply(c, in, reply)
	}
	e.mu.Unlock()

	if reply.Segment.OK {
		confirmation := &megaco.SegmentReply{ID: reply.ID, Segment: reply.Segment.V, LastSegment: reply.LastSegment}
		e.sendTransaction(in.from, in.version, confirmation)
	}
	if ackNow {
		e.sendAcks(in.from, in.version, []uint32{reply.ID})
	}
}

// takeReply gives a call its reply, or one segment of it. It reports whether to acknowledge at once.
// Otherwise it queues the acknowledgement when the reply is complete. The caller holds e.mu.
func (e *Endpoint) takeReply(c *call, in *inbound, reply *megaco.Reply) (ackNow bool) {
	p := c.peer
	if in.mid != keyOf(&p.mid) {
		p.mid = cloneAddress(in.message.From)
	}

	switch {
	case c.pending:
		// This is no sample of the round trip. It includes a slow handler, or earlier segments.
	case c.repeated:
		p.roundTrip.observeRepeat(c.firstWait)
	default:
		p.roundTrip.observe(max(in.at-c.sentAt, 0))
	}

	if reply.Segment.OK {
		c.pending = true
		c.heardAt = in.at
		if c.segments == nil {
			c.segments = newReassembly()
		}
		if err := c.segments.add(reply, in.size); err != nil {
			e.finishCall(c, nil, err)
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
	e.finishCall(c, reply, nil)
	return ackNow
}

// onMessageError handles an error from a peer that names no transaction, and keeps it for timeoutError.
//
// It ends no call, because the error may be about any message. If a call failed by mistake, its
// request might have created a context that nobody knows of.
func (e *Endpoint) onMessageError(in *inbound, reported *megaco.Error) {
	e.debug("the peer refused a message", in.from, reported)
	e.mu.Lock()
	defer e.mu.Unlock()
	if p := e.peers.find(in.from); p != nil {
		p.lastError = newError(reported.Code, reported.Text)
		p.lastErrorAt = in.at
	}
}

// onMalformedReply ends a call whose reply does not parse. Repeating the request would only bring the
// same reply again.
func (e *Endpoint) onMalformedReply(in *inbound, id uint32, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if c := e.calls[id]; c != nil && c.answeredBy(in) {
		e.finishCall(c, nil, fmt.Errorf("the reply does not parse: %w", err))
	}
}
