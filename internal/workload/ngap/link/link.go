// Package link carries NGAP messages between a gNB and an AMF, over SCTP or TCP.
//
// A [Link] reads all the messages that have arrived with one system call, and writes all
// that have been queued with another. Sending never waits, so an event loop may do it under its lock.
//
// TCP is for kernels that have no SCTP. Each message then has its length before
// it, in two octets, big-endian. No real core speaks that.
package link

import (
	"encoding/binary"
	"errors"
	"math"
	"net"
	"sync"
	"time"
)

const (
	lengthSize = 2

	// A peer that leaves this much unread loses its link, so that it cannot use up our memory.
	mostQueued = 64 << 20
	// WaitForDrain returns when no more than this is queued.
	comfortablyQueued = 64 << 10
	// A buffer that has grown past this is given back after use.
	mostKept = 1 << 20

	// How long the peer has to end its side of a link.
	closeTimeout = 2 * time.Second
)

var (
	errNotReading = errors.New("the peer has stopped reading")
	errTooLong    = errors.New("a message to the peer would be longer than 65535 octets")
)

// A conn is one transport's way to read and write.
type conn interface {
	// read waits for a message, and appends all that have come.
	read(messages [][]byte) ([][]byte, error)
	write(b *batch) error
	streams() int

	LocalAddr() net.Addr
	RemoteAddr() net.Addr
	SetDeadline(time.Time) error
	Shutdown() error // says that we will write no more
	Close() error
}

// A batch is messages that wait to be written.
type batch struct {
	frames  []byte   // each message after its length, as TCP carries them
	streams []uint16 // of each message
}

// A Link is an association between a gNB and an AMF. One goroutine may receive, and any may send.
type Link struct {
	conn     conn
	received [][]byte
	tap      *tap // or nil

	mu      sync.Mutex
	changed sync.Cond // the queue, or isEnded
	queue   batch
	isEnded bool
	fault   error // why we ended it, if we did

	writer sync.WaitGroup
}

func newLink(c conn) *Link {
	l := &Link{conn: c}
	l.changed.L = &l.mu
	l.writer.Go(l.writeUntilEnded)
	return l
}

// RemoteAddr returns the peer's address.
func (l *Link) RemoteAddr() net.Addr { return l.conn.RemoteAddr() }

// LocalAddr returns our address.
func (l *Link) LocalAddr() net.Addr { return l.conn.LocalAddr() }

// Receive waits for a message, and returns all that have come. They are valid until the next call.
func (l *Link) Receive() ([][]byte, error) {
	var err error
	l.received, err = l.conn.read(l.received[:0])
	if err != nil {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.fault != nil {
			return nil, l.fault
		}
		return nil, err
	}
	if l.tap != nil {
		for _, message := range l.received {
			l.tap.add(message, incoming)
		}
	}
	return l.received, nil
}

// NodeStream is the SCTP stream of messages that are about no UE.
const NodeStream = 0

// StreamOf returns the SCTP stream for the messages about a UE, given its id.
// The first UE, whose id is 1, gets the first such stream.
func (l *Link) StreamOf(id uint32) uint16 {
	forUEs := uint32(l.conn.streams() - 1)
	if forUEs == 0 {
		return NodeStream
	}
	return uint16(1 + (id-1)%forUEs)
}

// Send queues a copy of a message. If the link has ended it does nothing, since Receive says so.
func (l *Link) Send(stream uint16, message []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.isEnded:
		return
	case len(message) > math.MaxUint16:
		l.fail(errTooLong)
		return
	case len(l.queue.frames) > mostQueued:
		l.fail(errNotReading)
		return
	}
	if l.tap != nil {
		l.tap.add(message, outgoing)
	}
	l.queue.frames = binary.BigEndian.AppendUint16(l.queue.frames, uint16(len(message)))
	l.queue.frames = append(l.queue.frames, message...)
	l.queue.streams = append(l.queue.streams, stream)
}

// Flush has what is queued written. It does not wait for that.
func (l *Link) Flush() { l.changed.Broadcast() }

// WaitForDrain waits while much is queued. A server calls it before it reads more, to slow down a client that does not read.
func (l *Link) WaitForDrain() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for len(l.queue.frames) > comfortablyQueued && !l.isEnded {
		l.changed.Wait()
	}
}

// Close writes what is queued, if the peer takes it soon, and frees the link.
func (l *Link) Close() {
	l.Hangup()
	l.writer.Wait()
	l.conn.Close()
}

// Hangup begins to end the link in good order, and does not wait. What is queued is written, and
// Receive fails once the peer has ended its side, or has had time to. The link must still be closed.
func (l *Link) Hangup() {
	_ = l.conn.SetDeadline(time.Now().Add(closeTimeout)) // fails only if it is closed already
	l.mu.Lock()
	defer l.mu.Unlock()
	l.isEnded = true
	l.changed.Broadcast()
}

// fail ends the link at once. The caller holds the lock.
func (l *Link) fail(err error) {
	l.fault = err
	l.isEnded = true
	l.queue = batch{}
	l.conn.Close()
	l.changed.Broadcast()
}

func (l *Link) writeUntilEnded() {
	var writing batch
	for l.swapQueue(&writing) {
		if err := l.conn.write(&writing); err != nil {
			l.Hangup() // what the peer sent before it went can still be read
			return
		}
	}
	_ = l.conn.Shutdown() // fails only if the link has ended already
}

// swapQueue waits for messages, and exchanges the queue for a batch that has been written.
// It reports false if the link has ended with none left.
func (l *Link) swapQueue(written *batch) bool {
	if cap(written.frames) > mostKept {
		*written = batch{}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for len(l.queue.frames) == 0 && !l.isEnded {
		l.changed.Wait()
	}
	*written, l.queue = l.queue, batch{written.frames[:0], written.streams[:0]}
	l.changed.Broadcast()
	return len(written.frames) > 0
}

// cutFrame returns the first message of some frames, if all of it is there.
func cutFrame(frames []byte) (message, rest []byte, ok bool) {
	if len(frames) < lengthSize {
		return nil, frames, false
	}
	end := lengthSize + int(binary.BigEndian.Uint16(frames))
	if len(frames) < end {
		return nil, frames, false
	}
	return frames[lengthSize:end:end], frames[end:], true
}
