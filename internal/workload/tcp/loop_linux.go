package tcp

import (
	"bytes"
	"context"
	"errors"
	"time"

	"golang.org/x/sys/unix"

	"github.com/busyhour/busyhour/internal/workload/poll"
)

// An interest is what a descriptor is waited on for.
type interest int

const (
	nothing interest = iota
	readable
	writable
)

// A poller is all that differs between the epoll engine and the select engine.
type poller interface {
	// change replaces a descriptor's interest. From nothing it adds the descriptor, and to nothing it removes it.
	change(fd int, from, to interest) error
	// wait appends the descriptors that are ready, or have failed.
	wait(ready []int, timeout time.Duration) ([]int, error)
	close()
}

// A loop serves the connections of one listener on one thread. At any time it either reads a connection or writes
// to it. So it holds at most one answer for a client that does not read. An idle connection costs one bit of
// memory.
type loop struct {
	*process
	poller   poller
	listener int
	resume   time.Time // when to accept again; zero while accepting
	buf      []byte
	traffic  traffic

	conns   bitSet         // the loop's connections, to close them at the end
	unsent  map[int][]byte // by descriptor: the rest of an answer that did not fit in the socket
	partial map[int]int    // by descriptor: how much of an incomplete request has arrived
}

// serveLoop runs an event loop until ctx ends.
func (p *process) serveLoop(ctx context.Context, listener int) error {
	cancel, err := poll.NewCancelFD(ctx)
	if err != nil {
		return err
	}
	defer cancel.Close()

	l := loop{
		process:  p,
		poller:   new(selector),
		listener: listener,
		buf:      make([]byte, p.readSize),
		unsent:   map[int][]byte{},
		partial:  map[int]int{},
	}
	if p.Engine == Epoll {
		set, err := poll.NewSet()
		if err != nil {
			return err
		}
		l.poller = epoller{set}
	}
	defer l.close()

	err = errors.Join(l.poller.change(cancel.FD, nothing, readable), l.poller.change(listener, nothing, readable))
	var ready []int
	for err == nil {
		ready, err = l.wait(ready[:0])
		if err != nil {
			break
		}
		for _, fd := range ready {
			switch {
			case fd == cancel.FD:
				return nil
			case fd == listener:
				err = l.acceptAll()
			case len(l.unsent) > 0 && l.unsent[fd] != nil:
				l.flush(fd)
			default:
				l.respond(fd)
			}
		}
	}
	return err
}

// wait appends the descriptors that are ready. It also starts accepting again when a pause is over.
func (l *loop) wait(ready []int) ([]int, error) {
	if l.resume.IsZero() {
		return l.poller.wait(ready, poll.Forever)
	}
	if time.Now().Before(l.resume) {
		return l.poller.wait(ready, acceptPause)
	}
	l.resume = time.Time{}
	return ready, l.poller.change(l.listener, nothing, readable)
}

// acceptAll accepts the connections that wait, up to a limit, so that the open ones are not starved.
func (l *loop) acceptAll() error {
	const maxAccepts = 1024
	for range maxAccepts {
		if !l.canAccept() {
			return l.pause()
		}
		fd, errno := poll.Accept(l.listener)
		switch errno {
		case 0:
			l.opened()
			l.conns.put(fd, true)
			l.watch(fd, nothing, readable)
		case unix.EAGAIN:
			return nil
		case unix.ECONNABORTED, unix.EINTR:
		default: // out of descriptors or memory
			return l.pause()
		}
	}
	return nil
}

// pause stops watching the listener, which would be ready at every wait for as
// long as we cannot accept.
func (l *loop) pause() error {
	l.resume = time.Now().Add(acceptPause)
	return l.poller.change(l.listener, readable, nothing)
}

// respond reads from a connection and answers. It reads only once, so that a client that never stops cannot starve
// the rest.
func (l *loop) respond(fd int) {
	n, errno := poll.Recv(fd, l.buf)
	if errno == unix.EAGAIN {
		return
	}
	if errno != 0 || n == 0 {
		l.drop(fd) // after a half-close too, since all that it sent has been answered
		return
	}
	l.traffic.received += int64(n)

	before := l.partial[fd]
	out, after := l.answer(l.buf[:n], before)
	if after != 0 {
		l.partial[fd] = after
	} else if before != 0 {
		delete(l.partial, fd)
	}
	if len(out) == 0 {
		return
	}
	rest, ok := l.write(fd, out)
	if ok && len(rest) > 0 {
		l.unsent[fd] = bytes.Clone(rest)
		l.watch(fd, readable, writable)
	}
}

// flush sends more of an answer that did not fit. Once all is sent, the connection is read again.
func (l *loop) flush(fd int) {
	rest, ok := l.write(fd, l.unsent[fd])
	if !ok {
		return
	}
	if len(rest) > 0 {
		l.unsent[fd] = rest
		return
	}
	delete(l.unsent, fd)
	l.watch(fd, writable, readable)
}

// write returns what did not fit, or drops a connection that has failed.
func (l *loop) write(fd int, out []byte) (rest []byte, ok bool) {
	n, errno := poll.Send(fd, out)
	if errno != 0 {
		l.drop(fd)
		return nil, false
	}
	l.traffic.sent += int64(n)
	return out[n:], true
}

func (l *loop) watch(fd int, from, to interest) {
	if l.poller.change(fd, from, to) != nil {
		l.drop(fd)
	}
}

func (l *loop) drop(fd int) {
	// Closing is not enough for epoll, if a worker being started has a copy of fd.
	_ = l.poller.change(fd, readable, nothing)
	l.closed()
	unix.Close(fd)
	l.conns.put(fd, false)
	delete(l.unsent, fd)
	delete(l.partial, fd)
}

func (l *loop) close() {
	for _, fd := range l.conns.appendMembers(nil) {
		l.drop(fd)
	}
	l.poller.close()
	l.add(l.traffic)
}
