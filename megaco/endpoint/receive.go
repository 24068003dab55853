package endpoint

import (
	"fmt"
	"runtime"
	"time"

	"github.com/busyhour/busyhour/megaco"
)

// An inbound is the message in hand. Each reading goroutine has one, and uses it again.
type inbound struct {
	from route
	size int
	at   time.Duration

	message  megaco.Message
	mid      midKey
	version  int // in which to answer
	ackSteps int // how many its acknowledgements have taken
	repeated int // the bytes of kept replies that it has asked for

	started int // handlers, over all messages
}

// maxMIDLength is four times what the grammar allows. The cache counts on a bound.
const maxMIDLength = 256

// receive acts on one message. It does not keep b.
func (e *Endpoint) receive(in *inbound, from route, b []byte) {
	if e.config.Trace != nil {
		e.config.Trace(false, from.remoteAddr(), b)
	}
	in.from, in.size, in.at = from, len(b), e.now()
	in.ackSteps, in.repeated = 0, 0
	defer func() { in.message, in.mid = megaco.Message{}, midKey{} }()

	m := &in.message
	err := e.config.Encoding.unmarshal(b, m)
	in.version = min(max(m.Version, 1), e.config.Version)
	if len(m.From.Domain)+len(m.From.Device) > maxMIDLength {
		m.From, m.Transactions = megaco.Address{}, nil
		err = fmt.Errorf("the MID is longer than %d characters", maxMIDLength)
	}
	in.mid = keyOf(&m.From)
	switch {
	case err != nil:
		e.onMalformed(in, b, err)
	case m.Error != nil:
		e.onComplaint(in, m.Error)
	default:
		e.dispatch(in, m.Transactions)
	}
}

// dispatch acts on transactions, each by itself (8.3).
func (e *Endpoint) dispatch(in *inbound, transactions megaco.Transactions) {
	for _, t := range transactions {
		switch t := t.(type) {
		case *megaco.Request:
			e.onRequest(in, t, nil)
			// Let the handlers run. On one core, a burst would otherwise start them all before any ends.
			in.started++
			if in.started%64 == 0 {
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
