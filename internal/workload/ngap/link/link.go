// Package link carries NGAP messages between a gNB and an AMF, over SCTP or TCP.
//
// [Transport.Dial] and [Listener.Accept] (transport.go) each return a [Link]. A Link works in
// batches, because system calls are the main cost of a load:
//
//   - [Link.Receive] returns all the messages that one read gives.
//   - [Link.Send] only appends to a queue. It never waits, so an event loop may call it under
//     its own lock.
//   - [Link.Flush] wakes the link's writer goroutine, which writes the whole queue.
//
// TCP is for kernels that have no SCTP. Each message is then preceded by its length, in two
// octets, big-endian. No real core accepts that.
//
// A [Capture] (capture.go) writes the messages of any number of links to a pcap file.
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
	// lengthSize is the size of the length before each message in a batch, and on TCP.
	lengthSize = 2

	// maxQueued bounds the queue. A peer that leaves this much unread loses its link.
	maxQueued = 64 << 20

	// lowWaterMark is the size of the queue at which WaitForDrain returns.
	lowWaterMark = 64 << 10

	// maxRetainedBuffer is the size above which a buffer is freed after use, and not reused.
	maxRetainedBuffer = 1 << 20

	// closeTimeout is how long the peer has to end its side of a link.
	closeTimeout = 2 * time.Second
)

var (
	errNotReading = errors.New("the peer has stopped reading")
	errTooLong    = errors.New("a message to the peer would be longer than 65535 octets")
)

// A conn is a connection of one transport.
type conn interface {
	// read waits for a message, and appends all that have come.
	read(messages [][]byte) ([][]byte, error)
	write(b *batch) error
	streams() int // the number of outgoing streams

	LocalAddr() net.Addr
	RemoteAddr() net.Addr
	SetDeadline(time.Time) error
	Shutdown() error // says that we will write no more
	Close() error
}

// A batch is a list of messages that wait to be written.
type batch struct {
	frames  []byte   // each message after its length, as TCP carries them
	streams []uint16 // the SCTP stream of each message
}

// A Link is an association between a gNB and an AMF. One goroutine at a time may receive, and any number may send.
type Link struct {
	conn     conn
	received [][]byte
	tap      *tap // nil unless the link is being captured

	mu      sync.Mutex
	changed sync.Cond // signals a change of queue or isEnded
	queue   batch
	isEnded bool
	err     error // why we ended the link, if we did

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

// Receive waits for a message, and returns all that have arrived. They are valid until the next call.
func (l *Link) Receive() ([][]byte, error) {
	var err error
	l.received, err = l.conn.read(l.received[:0])
	if err != nil {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.err != nil {
			return nil, l.err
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

// Send queues a copy of a message. It returns no error: if the link has ended, Receive reports that.
func (l *Link) Send(stream uint16, message []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.isEnded:
		return
	case len(message) > math.MaxUint16:
		l.fail(errTooLong)
		return
	case len(l.queue.frames) > maxQueued:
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

// Flush starts the writing of the queued messages, and does not wait for it.
func (l *Link) Flush() { l.changed.Broadcast() }

// WaitForDrain waits until the queue is short. A server calls it before it reads more, to slow down a
// client that does not read.
func (l *Link) WaitForDrain() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for len(l.queue.frames) > lowWaterMark && !l.isEnded {
		l.changed.Wait()
	}
}

// Close writes the queued messages, if the peer takes them soon, and then frees the link.
func (l *Link) Close() {
	l.Hangup()
	l.writer.Wait()
	l.conn.Close()
}

// Hangup begins a graceful shutdown, and does not wait for it. The queued messages are still written.
// Receive fails once the peer has ended its side, or after a timeout. The caller must still call
// Close.
func (l *Link) Hangup() {
	_ = l.conn.SetDeadline(time.Now().Add(closeTimeout)) // fails only if it is closed already
	l.mu.Lock()
	defer l.mu.Unlock()
	l.isEnded = true
	l.changed.Broadcast()
}

// fail ends the link at once. The caller holds the lock.
func (l *Link) fail(err error) {
	l.err = err
	l.isEnded = true
	l.queue = batch{}
	l.conn.Close()
	l.changed.Broadcast()
}

// writeUntilEnded is the writer goroutine. It writes one batch while senders fill the other.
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

// swapQueue waits for messages, and then exchanges the queue with the batch that was written last. It
// returns false if the link has ended and no message is left.
func (l *Link) swapQueue(written *batch) bool {
	if cap(written.frames) > maxRetainedBuffer {
		*written = batch{}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for len(l.queue.frames) == 0 && !l.isEnded {
		l.changed.Wait()
	}
	empty := batch{frames: written.frames[:0], streams: written.streams[:0]}
	*written = l.queue
	l.queue = empty
	l.changed.Broadcast()
	return len(written.frames) > 0
}

// cutFrame splits off the first message of frames. It returns false if that message is incomplete.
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
