package tcp

import "bytes"

// chunk is the most that is read at a time. So it is also about the most that a server holds for a client that has
// stopped reading.
const chunk = 64 << 10

// A responder decides what to send for what was received. It serves any number
// of connections at once.
type responder struct {
	requestSize, replySize int
	replies                []byte // enough for one read; nil to echo
	readSize               int
}

func newResponder(reply string, requestSize int) responder {
	if reply == "" {
		return responder{readSize: chunk}
	}
	// A long reply to a short request must not multiply what a read brings in.
	perRead := max(1, chunk/max(len(reply), requestSize))
	return responder{
		requestSize: requestSize,
		replySize:   len(reply),
		replies:     bytes.Repeat([]byte(reply), perRead),
		readSize:    min(chunk, perRead*requestSize),
	}
}

// answer takes up to readSize bytes, which follow partial bytes of a request. It
// returns what to send, and how much of the next request has now arrived.
func (r *responder) answer(in []byte, partial int) (out []byte, rest int) {
	if r.replies == nil {
		return in, 0
	}
	total := partial + len(in)
	return r.replies[:total/r.requestSize*r.replySize], total % r.requestSize
}
