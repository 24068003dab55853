package sctp

import (
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// maxBatch is the most messages that one system call carries.
const maxBatch = 64

// A Conn is an association. Its methods may be called from several goroutines.
type Conn struct {
	socket        *socket
	local, remote *Addr
	streams       atomic.Int32 // a restart may change it

	readMu    sync.Mutex
	receiver  receiver
	assembler assembler

	writeMu sync.Mutex
	sender  sender
}

// newConn wraps a socket that has an association. If that has ended already, the
// kernel no longer lists the peer's addresses, so it uses remote instead.
func newConn(s *socket, remote *Addr, maxMessageSize int) *Conn {
	c := &Conn{socket: s, local: s.localAddr(), remote: s.remoteAddr()}
	if len(c.remote.IPs) == 0 {
		c.remote = remote
	}
	c.streams.Store(int32(s.outgoingStreams()))
	c.receiver.init(s)
	c.sender.init(s)
	c.assembler.maxSize = maxMessageSize
	return c
}

// ReadMessage waits for the next message, and returns all of it in a new slice.
//
// The association is still up after [ErrRestarted], [ErrTooLarge] and
// [os.ErrDeadlineExceeded]. It has ended after any other error: [io.EOF] for a
// graceful shutdown, [syscall.ECONNRESET] for an abort, [syscall.ETIMEDOUT] for a
// peer that stopped answering, and [net.ErrClosed] for Close. Messages that arrived
// before the peer ended the association are returned before the error.
func (c *Conn) ReadMessage() (Message, error) {
	var one [1]Message
	_, err := c.ReadBatch(one[:])
	return one[0], err
}

// ReadBatch waits for one message. It also takes the messages that have already arrived after
// it, as many as fit in batch. It returns either how many it read or an error, never both.
// The errors are those of [Conn.ReadMessage].
//
// It overwrites the Data of each element, and grows it if it must. So a loop that passes
// the same batch each time soon stops allocating. To keep a message, take its Data and
// set that field of the element to nil.
func (c *Conn) ReadBatch(batch []Message) (int, error) {
	c.readMu.Lock()
	defer c.readMu.Unlock()
	if c.socket.closed.Load() {
		return 0, opError("read", c.remote, net.ErrClosed)
	}
	for len(batch) > 0 {
		n, err := c.assembler.next(batch)
		if n > 0 {
			return n, nil
		}
		if errors.Is(err, ErrRestarted) {
			c.streams.Store(int32(c.socket.outgoingStreams()))
		}
		if err == nil {
			c.assembler.parts, err = c.receiver.receive(min(len(batch), maxBatch))
		}
		if errors.Is(err, io.EOF) {
			return 0, io.EOF
		}
		if err != nil {
			return 0, opError("read", c.remote, err)
		}
	}
	return 0, nil
}

// WriteMessage sends a message, whole or not at all. It waits while the send buffer is full.
func (c *Conn) WriteMessage(m Message) error {
	_, err := c.WriteBatch([]Message{m})
	return err
}

// WriteBatch sends messages in order, and waits while the send buffer is full.
// If it returns an error, the first n were sent whole and the rest not at all.
func (c *Conn) WriteBatch(batch []Message) (n int, err error) {
	c.writeMu.Lock()
	defer c.writeMu.Unlock()
	for n < len(batch) {
		sent, err := c.sender.send(batch[n:min(n+maxBatch, len(batch))])
		if err != nil {
			return n, opError("write", c.remote, c.explainInvalid(batch[n], err))
		}
		n += sent
	}
	return n, nil
}

// explainInvalid replaces the kernel's EINVAL with an error that says what is wrong with m.
func (c *Conn) explainInvalid(m Message, err error) error {
	switch {
	case !errors.Is(err, errInvalid):
		return err
	case len(m.Data) == 0:
		return errors.New("a message cannot be empty")
	case int(m.Stream) >= c.Streams():
		return fmt.Errorf("there is no stream %d: the association has %d, numbered from 0", m.Stream, c.Streams())
	}
	return err
}

// Streams returns the number of outgoing streams that the peer granted.
func (c *Conn) Streams() int { return int(c.streams.Load()) }

// LocalAddr returns this end's addresses when the association began, as an [*Addr].
func (c *Conn) LocalAddr() net.Addr { return c.local }

// RemoteAddr returns the peer's addresses when the association began, as an [*Addr].
func (c *Conn) RemoteAddr() net.Addr { return c.remote }

// SetDeadline sets the deadlines of both reads and writes.
func (c *Conn) SetDeadline(t time.Time) error {
	return opError("set", c.remote, c.socket.netError(c.socket.file.SetDeadline(t)))
}

// SetReadDeadline sets when a read stops waiting, with [os.ErrDeadlineExceeded]. The zero
// time means never. A message that has partly arrived is kept for the next read.
func (c *Conn) SetReadDeadline(t time.Time) error {
	return opError("set", c.remote, c.socket.netError(c.socket.file.SetReadDeadline(t)))
}

// SetWriteDeadline sets when a write stops waiting, with [os.ErrDeadlineExceeded]. The zero
// time means never.
func (c *Conn) SetWriteDeadline(t time.Time) error {
	return opError("set", c.remote, c.socket.netError(c.socket.file.SetWriteDeadline(t)))
}

// Shutdown begins a graceful shutdown, and does not wait. Neither side can write any more,
// since SCTP has no half-closed state. Read until [io.EOF], which means that the peer's
// kernel has received everything that was written, and then call Close.
func (c *Conn) Shutdown() error { return opError("shutdown", c.remote, c.socket.shutdown()) }

// Close frees the socket, and ends reads and writes that wait. The kernel goes on to deliver
// what was written, and shuts down gracefully. But if received messages are still unread,
// it aborts. [Conn.Shutdown] avoids that.
func (c *Conn) Close() error { return opError("close", c.remote, c.socket.close()) }

// Abort is like Close, but ends the association at once, and drops what is not yet delivered.
func (c *Conn) Abort() error { return opError("abort", c.remote, c.socket.abort()) }
