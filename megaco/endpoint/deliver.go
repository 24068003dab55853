package endpoint

import (
	"errors"
	"time"

	"github.com/busyhour/busyhour/megaco"
)

// conclude sends the reply of an execution, and keeps it.
func (e *Endpoint) conclude(x *execution) {
	r, reply := x.record, &x.reply
	e.mu.Lock()
	x.timer.Stop()
	x.noPending = true
	// After a Pending the peer may stop asking, so over UDP the reply is ours to repeat (D.1.4, D.2.4).
	reply.AckRequired = x.sentPending && x.to.stream() == nil
	if x.registration != nil {
		r.peer.settleVersion(x.registration, reply)
	}
	e.mu.Unlock()

	message, segments := e.encodeReply(x, reply)

	now := e.now()
	e.mu.Lock()
	to := x.to
	r.running = nil
	// Room was set aside only for a reply of the usual size, and one that is sent must be kept.
	if growth := len(message) + sizeOf(segments) - r.cost; growth > 0 && growth > e.cache.limit-e.cache.used {
		e.stats.Overloaded++
		message, segments = e.encodeError(x.version, reply, newError(codeNoResources, "Insufficient resources for the reply")), nil
		defer e.warnOfOverload("MaxMemory", to.remoteAddr())
	}
	switch {
	case segments != nil:
		segments = e.startDelivery(r, to, segments, reply.AckRequired, now)
	case reply.AckRequired:
		e.startDelivery(r, to, [][]byte{message}, true, now)
	default:
		r.reply = message
	}
	e.cache.keep(r, now)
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
}

var errEmptyReply = errors.New("it has neither actions nor an error")

// encodeReply returns a reply as one message or else as segments. One that cannot be sent becomes an error.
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
	// New has tried the MID, and newError leaves nothing else that could fail.
	message, _ := e.encode(version, &megaco.Reply{ID: reply.ID, AckRequired: reply.AckRequired, Error: reason})
	return message
}

// A delivery is a reply that is repeated until the peer confirms it: one in segments,
// or one that asks for an acknowledgement. The endpoint's mutex guards it.
type delivery struct {
	to          route
	messages    [][]byte
	ackRequired bool

	confirmed []bool // for each message
	first     int    // the first that is not confirmed
	sent      int    // how many have been sent

	backoff  backoff
	heardAt  time.Duration
	timer    *time.Timer
	finished bool
}

// segmentWindow is how many segments are sent ahead of their confirmations. A long reply
// sent all at once would overflow the peer's socket.
const segmentWindow = 4

// startDelivery gives a record its delivery, and returns the messages to send first. The caller holds e.mu.
func (e *Endpoint) startDelivery(r *record, to route, messages [][]byte, ackRequired bool, now time.Duration) [][]byte {
	d := &delivery{
		to: to, messages: messages, ackRequired: ackRequired,
		confirmed: make([]bool, len(messages)), backoff: e.newBackoff(r.peer), heardAt: now,
	}
	d.timer = time.AfterFunc(d.backoff.wait, func() { e.onUnconfirmed(d) })
	r.delivery = d
	return d.repeat()
}

func sizeOf(messages [][]byte) int {
	const perMessage = 32
	size := 0
	for _, message := range messages {
		size += cap(message) + perMessage
	}
	return size
}

func (d *delivery) stop() {
	d.finished = true
	d.timer.Stop()
}

// repeat returns a window of the unconfirmed messages. If all are confirmed it starts
// again, since the peer still asks, or has yet to acknowledge the whole.
func (d *delivery) repeat() (window [][]byte) {
	if d.first == len(d.messages) {
		clear(d.confirmed)
		d.first, d.sent = 0, 0
	}
	for i := d.first; i < len(d.messages) && len(window) < segmentWindow; i++ {
		if !d.confirmed[i] {
			window = append(window, d.messages[i])
			d.sent = max(d.sent, i+1)
		}
	}
	return window
}

// confirm notes that a message has arrived, and returns the one to send in its place, if any.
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

// onUnconfirmed repeats a reply, until the peer has been silent for Timeout.
func (e *Endpoint) onUnconfirmed(d *delivery) {
	now := e.now()
	e.mu.Lock()
	if d.finished || e.closed || now-d.heardAt >= e.config.Timeout {
		e.mu.Unlock()
		return
	}
	to, window := d.to, d.repeat()
	d.timer.Reset(d.backoff.next())
	e.mu.Unlock()
	e.sendAll(to, window)
}

func (e *Endpoint) onSegmentReply(in *inbound, confirmation *megaco.SegmentReply) {
	i := int(confirmation.Segment) - 1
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
	to, next := d.to, d.confirm(i)
	e.mu.Unlock()
	e.sendAll(to, next)
}
