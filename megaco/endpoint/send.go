package endpoint

import (
	"bytes"
	"net"
	"net/netip"
	"sync"

	"github.com/busyhour/busyhour/megaco"
)

// A link is a UDP socket, or a connection of TCP or SCTP.
type link interface {
	// send sends or queues a message. It never waits for the peer. It may keep the message, and does not change it.
	send(message []byte, to netip.AddrPort) error
	// remoteAddr returns the peer's address. A connection has only one peer, and ignores to.
	remoteAddr(to netip.AddrPort) net.Addr
	// done is closed when nothing more will be received.
	done() <-chan struct{}
}

// A route is the path to one peer: a link and, over UDP, an address. An answer takes the route that
// its message came by.
type route struct {
	link link
	addr netip.AddrPort // only over UDP
}

func (r route) remoteAddr() net.Addr { return r.link.remoteAddr(r.addr) }

// stream returns the route's connection, or nil over UDP.
func (r route) stream() *stream {
	s, _ := r.link.(*stream)
	return s
}

// send sends one message. It logs any error, so most callers can ignore the result, and treat the
// message as lost.
func (e *Endpoint) send(to route, message []byte) error {
	if e.ctx.Err() != nil {
		return net.ErrClosed
	}
	if e.config.Trace != nil {
		e.config.Trace(true, to.remoteAddr(), message)
	}
	err := to.link.send(message, to.addr)
	if err != nil {
		e.debug("cannot send", to, err)
	}
	return err
}

// sendAll sends each of the messages.
func (e *Endpoint) sendAll(to route, messages [][]byte) {
	for _, message := range messages {
		_ = e.send(to, message)
	}
}

// sendTransaction sends a transaction that the endpoint itself made, such as an Ack, in a message of its own.
func (e *Endpoint) sendTransaction(to route, version int, t megaco.Transaction) {
	message, err := e.encode(version, t)
	if err != nil {
		e.debug("cannot encode", to, err)
		return
	}
	_ = e.send(to, message)
}

// A scratch is pooled memory for encoding one message.
type scratch struct {
	message      megaco.Message
	transactions [1]megaco.Transaction // the storage of message.Transactions
	bytes        []byte
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// encode encodes a message that holds only t, into s.bytes.
func (s *scratch) encode(encoding *Encoding, version int, from *megaco.Address, t megaco.Transaction) (err error) {
	s.transactions[0] = t
	s.message = megaco.Message{Version: version, From: *from, Transactions: s.transactions[:]}
	s.bytes, err = encoding.append(s.bytes[:0], &s.message)
	return err
}

// release returns s to the pool, unless a very large message has made it grow.
func (s *scratch) release() {
	s.transactions[0] = nil
	if cap(s.bytes) <= 2*maxDatagram {
		scratches.Put(s)
	}
}

// encode returns a message that holds only t. The result is a tight copy, because the cache may keep it for long.
func (e *Endpoint) encode(version int, t megaco.Transaction) ([]byte, error) {
	s := scratches.Get().(*scratch)
	defer s.release()
	if err := s.encode(&e.config.Encoding, version, &e.config.MID, t); err != nil {
		return nil, err
	}
	return bytes.Clone(s.bytes), nil
}
