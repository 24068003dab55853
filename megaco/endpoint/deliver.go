package endpoint

import (
	"errors"
	"time"

	"github.com/busyhour/busyhour/megaco"
)

// finishExecution runs when the handler has returned. It encodes the reply, keeps it in the cache, and sends
// it. The mutex is released during encoding, which can be slow.
func (e *Endpoint) finishExecution(x *execution) {
	r, reply := x.record, &x.reply
	e.mu.Lock()
	x.timer.Stop()
	x.noPending = true
	// After a Pending the peer may stop repeating its request. So over UDP
	// we must repeat the reply until it is acknowledged (D.1.4, D.2.4).
	reply.AckRequired = x.sentPending && x.to.stream() == nil
	if x.registration != nil {
		r.peer.negotiateVersion(x.registration, reply)
	}
	e.mu.Unlock()

	message, segments := e.encodeReply(x, reply)

	now := e.now()
	e.mu.Lock()
	to := x.to
	r.running = nil
	// Memory was reserved only for a reply of the usual size. A reply that cannot be kept must not be sent.
	growth := len(message) + sizeOf(segments) - r.cost
	overloaded := growth > 0 && growth > e.cache.limit-e.cache.used
	if overloaded {
		e.stats.Overloaded++
		message = e.encodeError(x.version, reply, newError(codeNoResources, "Insufficient resources for the reply"))
		segments = nil
	}
	switch {
	case segments != nil:
		segments = e.startDelivery(r, to, segments, reply.AckRequired, now)
	case reply.AckRequired:
		e.startDelivery(r, to, [][]byte{message}, true, now)
	default:
		r.reply = message
	}
	e.cache.keepReply(r, now)
	e.scheduleTick()
	e.mu.Unlock()

	if segments != nil {
		e.sendAll(to, segments)
	} else {
		_ = e.send(to, message)
	}
	if x.registration != nil {
		r.peer.endRegistration(x.registration)
	}
	if s := r.peer.route.stream(); s != nil {
		s.handlers.Done()
	}
	if overloaded {
		e.warnOfOverload("MaxMemory", to.remoteAddr())
	}
}

var errEmptyReply = errors.New("it has neither actions nor an error")

// encodeReply encodes a reply as one message, or as segments if it is too large for one. If it can do
// neither, it logs why, and returns a message with an error.
func (e *Endpoint) encodeReply(x *execution, reply *megaco.Reply) (message []byte, segments [][]byte) {
	message, err := e.encode(x.version, reply)
	if len(reply.Actions) == 0 && reply.Error == nil {
		err = errEmptyReply
	}
	if err != nil {
		e.logFailure(x, "the handler's reply cannot be encoded", err)
		return e.encodeError(x.version, reply, newError(codeInternal, "Internal software failure")), nil
	}
	if len(message) <= e.config.MaxMessageSize || reply.Error != nil {
		return message, nil
	}

	segments, err = e.segment(x.version, reply)
	if err != nil {
		e.logFailure(x, "the handler's reply is too large", err)
		return e.encodeError(x.version, reply, newError(codeReplyTooLarge, "Response exceeds maximum transport PDU size")), nil
	}
	return nil, segments
}

// encodeError encodes a reply with an error in place of its actions.
func (e *Endpoint) encodeError(version int, reply *megaco.Reply, reason *megaco.Error) []byte {
	// This cannot fail: New has checked the MID, and newError makes text that every encoding can hold.
	message, _ := e.encode(version, &megaco.Reply{ID: reply.ID, AckRequired: reply.AckRequired, Error: reason})
	return message
}

// A delivery is a reply that is repeated until the peer confirms it. That is a reply in segments, or
// one that asks for an acknowledgement. The endpoint's mutex guards it.
type delivery struct {
	to          route
	messages    [][]byte
	ackRequired bool

	confirmed []bool // for each message
	first     int    // the index of the first message that is not confirmed
	sent      int    // how many messages have been sent at least once

	backoff  backoff
	heardAt  time.Duration // when the last confirmation came, or else when the delivery began
	timer    *time.Timer   // calls onUnconfirmed
	finished bool          // whether the timer has been stopped for good
}

// segmentWindow is how many segments are sent ahead of their confirmations. A long reply
// sent all at once would overflow the peer's socket.
const segmentWindow = 4

// startDelivery gives a record its delivery, and returns the messages to send first. The caller holds e.mu.
func (e *Endpoint) startDelivery(r *record, to route, messages [][]byte, ackRequired bool, now time.Duration) [][]byte {
	d := &delivery{
		to:          to,
		messages:    messages,
		ackRequired: ackRequired,
		confirmed:   make([]bool, len(messages)),
		backoff:     e.newBackoff(r.peer),
		heardAt:     now,
	}
	d.timer = time.AfterFunc(d.backoff.wait, func() { e.onUnconfirmed(d) })
	r.delivery = d
	return d.nextWindow()
}

// sizeOf estimates the memory that some encoded messages take.
func sizeOf(messages [][]byte) int {
	const perMessage = 32 // an estimate of the slice header and other overhead
	size := 0
	for _, message := range messages {
		size += cap(message) + perMessage
	}
	return size
}

// stop ends the repeats that the timer causes. A repeated request can still ask for the messages.
func (d *delivery) stop() {
	d.finished = true
	d.timer.Stop()
}

// nextWindow returns the next unconfirmed messages to send, at most segmentWindow of them. If all are
// confirmed, it starts again from the first. The peer is then still asking for the reply, or has not
// acknowledged the whole of it.
func (d *delivery) nextWindow() (window [][]byte) {
	if d.first == len(d.messages) {
		clear(d.confirmed)
		d.first = 0
		d.sent = 0
	}
	for i := d.first; i < len(d.messages) && len(window) < segmentWindow; i++ {
		if !d.confirmed[i] {
			window = append(window, d.messages[i])
			d.sent = max(d.sent, i+1)
		}
	}
	return window
}

// confirm notes that message i has arrived. It returns the next message to send, if there is one,
// which keeps the window full.
func (d *delivery) confirm(i int) (next [][]byte) {
	d.confirmed[i] = true
	for d.first < len(d.messages) && d.confirmed[d.first] {
		d.first++
	}
	if d.first == len(d.messages) && !d.ackRequired {
		d.stop()
	}
	if d.sent == len(d.messages) {
		return nil
	}
	d.sent++
	return d.messages[d.sent-1 : d.sent]
}

// onUnconfirmed runs when the timer of a delivery fires. It repeats the reply, until the peer has been
// silent for Timeout.
func (e *Endpoint) onUnconfirmed(d *delivery) {
	now := e.now()
	e.mu.Lock()
	if d.finished || e.closed || now-d.heardAt >= e.config.Timeout {
		e.mu.Unlock()
		return
	}
	to := d.to
	window := d.nextWindow()
	d.timer.Reset(d.backoff.next())
	e.mu.Unlock()
	e.sendAll(to, window)
}

// onSegmentReply handles the confirmation of one segment, and sends the next segment.
func (e *Endpoint) onSegmentReply(in *inbound, confirmation *megaco.SegmentReply) {
	i := int(confirmation.Segment) - 1 // segments are numbered from 1
	e.mu.Lock()
	r := e.cache.find(e.cache.senders[in.mid], confirmation.ID)
	if r == nil || r.delivery == nil || i < 0 || i >= r.delivery.sent || r.delivery.confirmed[i] {
		e.mu.Unlock()
		return
	}
	d := r.delivery
	r.askedAgain = true // the peer's call is still alive
	d.heardAt = in.at
	if !d.finished {
		d.backoff = e.newBackoff(r.peer)
		d.timer.Reset(d.backoff.wait)
	}
	to := d.to
	next := d.confirm(i)
	e.mu.Unlock()
	e.sendAll(to, next)
}
