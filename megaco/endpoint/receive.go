package endpoint

import (
	"fmt"
	"runtime"
	"time"

	"github.com/busyhour/busyhour/megaco"
)

// An inbound is the message that is being handled. Each reading goroutine has one, and reuses it.
type inbound struct {
	from route
	size int           // in bytes
	at   time.Duration // when it arrived

	message     megaco.Message
	mid         midKey
	version     int // the version in which to answer
	ackSteps    int // the work that its acknowledgements have caused, up to maxAckSteps
	resentBytes int // the bytes of kept replies that it has asked for, up to maxResentBytes

	requests int // counts the requests of all messages that this goroutine has read
}

// maxMIDLength bounds the name in a MID, at four times what the grammar allows. The cache needs a
// bound, because it counts a fixed cost for each sender.
const maxMIDLength = 256

// receive decodes and handles one message. It does not keep b.
func (e *Endpoint) receive(in *inbound, from route, b []byte) {
	if e.config.Trace != nil {
		e.config.Trace(false, from.remoteAddr(), b)
	}
	in.from = from
	in.size = len(b)
	in.at = e.now()
	in.ackSteps = 0
	in.resentBytes = 0
	defer func() { // so that an idle reader does not keep the last message alive
		in.message = megaco.Message{}
		in.mid = midKey{}
	}()

	m := &in.message
	err := e.config.Encoding.unmarshal(b, m)
	in.version = min(max(m.Version, 1), e.config.Version)
	if len(m.From.Domain)+len(m.From.Device) > maxMIDLength {
		m.From = megaco.Address{}
		m.Transactions = nil
		err = fmt.Errorf("the MID is longer than %d characters", maxMIDLength)
	}
	in.mid = keyOf(&m.From)

	switch {
	case err != nil:
		e.onMalformed(in, b, err)
	case m.Error != nil:
		e.onMessageError(in, m.Error)
	default:
		e.dispatch(in, m.Transactions)
	}
}

// requestsPerYield is how many requests a reading goroutine starts before it yields the processor.
const requestsPerYield = 64

// dispatch handles the transactions of a message. They are independent of each other (8.3).
func (e *Endpoint) dispatch(in *inbound, transactions megaco.Transactions) {
	for _, t := range transactions {
		switch t := t.(type) {
		case *megaco.Request:
			e.onRequest(in, t, nil)
			// Let the handlers run. On one core, a burst would otherwise start them all before any ends.
			in.requests++
			if in.requests%requestsPerYield == 0 {
				runtime.Gosched()
			}
		case *megaco.Reply:
			e.onReply(in, t)
		case *megaco.Pending:
			e.onPending(in, t)
		case *megaco.Ack:
			e.onAck(in, t)
		case *megaco.SegmentReply:
			e.onSegmentReply(in, t)
		}
	}
}
