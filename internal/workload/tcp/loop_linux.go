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
	change(fd int, from, to interest) error
	// wait appends the descriptors that are ready, or have failed.
	wait(ready []int, timeout time.Duration) ([]int, error)
	close()
}

// A loop serves the connections of one listener, on one thread. A connection is
// either read or written, never both, so one whose client does not read holds
// one answer at most. An idle connection costs a bit.
type loop struct {
	*process
	poller   poller
	listener int
	resume   time.Time // when to accept again; zero while accepting
	buf      []byte
	traffic  traffic

	mine    bitSet
	unsent  map[int][]byte // what a full socket has yet to take
	partial map[int]int    // how much of a request has arrived
}

// serveLoop runs an event loop until ctx ends.
func (p *process) serveLoop(ctx context.Context, listener int) error {
	bell, err := poll.NewCancelFD(ctx)
	if err != nil {
		return err
	}
	defer bell.Close()
	l := loop{process: p, poller: new(selector), listener: listener,
		buf: make([]byte, p.readSize), unsent: map[int][]byte{}, partial: map[int]int{}}
	if p.Engine == Epoll {
		set, err := poll.NewSet()
		if err != nil {
			return err
		}
		l.poller = epoller{set}
	}
	defer l.close()

	err = errors.Join(l.poller.change(bell.FD, nothing, readable), l.poller.change(listener, nothing, readable))
	for ready := []int(nil); err == nil; {
		ready, err = l.wait(ready[:0])
		if err != nil {
			break
		}
		for _, fd := range ready {
			switch {
			case fd == bell.FD:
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

// wait also takes up accepting again, when a pause is over.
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

func (l *loop) acceptAll() error {
	const most = 1024 // and then the others have their turn
	for range most {
		if !l.hasRoom() {
			return l.pause()
		}
		switch fd, errno := poll.Accept(l.listener); errno {
		case 0:
			l.opened()
			l.mine.put(fd, true)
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

// respond reads only once, so that a client that never stops cannot starve the rest.
func (l *loop) respond(fd int) {
	n, errno := poll.Recv(fd, l.buf)
	if errno == unix.EAGAIN {
		return
	} else if errno != 0 || n == 0 {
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
	if rest, ok := l.write(fd, out); ok && len(rest) > 0 {
		l.unsent[fd] = bytes.Clone(rest)
		l.watch(fd, readable, writable)
	}
}

func (l *loop) flush(fd int) {
	if rest, ok := l.write(fd, l.unsent[fd]); ok && len(rest) > 0 {
		l.unsent[fd] = rest
	} else if ok {
		delete(l.unsent, fd)
		l.watch(fd, writable, readable)
	}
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
	l.mine.put(fd, false)
	delete(l.unsent, fd)
	delete(l.partial, fd)
}

func (l *loop) close() {
	for _, fd := range l.mine.appendMembers(nil) {
		l.drop(fd)
	}
	l.poller.close()
	l.add(l.traffic)
}
