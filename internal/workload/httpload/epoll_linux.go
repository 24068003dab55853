package httpload

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sys/unix"

	"github.com/busyhour/busyhour/internal/workload/poll"
)

const hasEpoll = true

// An epollEngine speaks plain HTTP/1.1 from the loop's own goroutine. A request
// costs one send and one receive, and unless it keeps its reply, allocates nothing.
type epollEngine struct {
	poller *poll.Loop
	polled time.Duration // when it last gave its events
	dialer poll.Dialer
	conns  []conn
	in     []byte // what any of them has just received
	body   []byte // of the request that is being written

	done, spare []*client
}

// A conn is a client's connection, and the exchange on it.
type conn struct {
	client     *client
	fd         int // -1 if there is none
	connecting bool
	used       bool // it has carried a reply
	busy       bool // with a request

	request  []byte
	sent     int
	rendered []byte // holds a request that has placeholders
	response response
}

func newEpollEngine(l *loop) (engine, error) {
	poller, err := poll.NewLoop(context.Background()) // the loop has work to finish when its own context ends
	if err != nil {
		return nil, err
	}
	e := &epollEngine{poller: poller, dialer: poll.NewDialer(l.target.addr, l.Clients, l.first), conns: make([]conn, len(l.clients)), in: make([]byte, 64<<10)}
	for i := range e.conns {
		e.conns[i] = conn{client: &l.clients[i], fd: -1}
	}
	poll.GrowDescriptorTable(l.Clients)
	return e, nil
}

func (e *epollEngine) now() time.Duration { return e.poller.Now() }

func (e *epollEngine) send(c *client) {
	k, s := &e.conns[c.index], c.step
	k.request = s.fixed
	if k.request == nil {
		e.body = s.body.append(e.body[:0], c.values)
		k.rendered = append(s.appendHead(k.rendered[:0], c.values, len(e.body)), e.body...)
		k.request = k.rendered
	}
	// Between phases no one looks for events, and the server may have closed meanwhile.
	if k.fd >= 0 && c.sent-e.polled > 10*time.Millisecond {
		e.read(k, false)
	}
	k.busy = true
	e.start(k)
}

// start begins the request from its first byte.
func (e *epollEngine) start(k *conn) {
	k.sent = 0
	k.response.expect(k.client.step, k.client.reply.body)
	if k.fd >= 0 {
		e.write(k)
		return
	}
	var err error
	k.fd, _, err = e.poller.Dial(&e.dialer, k.client.index)
	k.connecting, k.used = true, false
	if errno, _ := errors.AsType[unix.Errno](err); errors.Is(err, poll.ErrUnreachable) {
		e.fail(k, refused, errno.Error())
	} else if err != nil {
		e.fail(k, localFault, outOfSockets(err))
	}
}

// write sends what fits. If that is not all, an event follows when there is room.
func (e *epollEngine) write(k *conn) {
	n, errno := poll.Send(k.fd, k.request[k.sent:])
	k.sent += n
	if errno != 0 {
		// The server may have said why, as with a 413, before it closed.
		e.read(k, true)
		if k.busy && k.fd >= 0 && !k.connecting {
			e.lost(k, false)
		}
	}
}

func (e *epollEngine) abort(c *client) {
	if k := &e.conns[c.index]; k.busy {
		e.fail(k, c.givenUp, "")
	}
}

func (e *epollEngine) wait(until time.Duration, _ bool) ([]*client, error) {
	if len(e.done) > 0 {
		until = poll.AtOnce
	}
	events, err := e.poller.Wait(until)
	e.polled = e.now()
	for _, event := range events {
		e.handle(&e.conns[event.Token()], event)
	}
	done := e.done
	e.done, e.spare = e.spare[:0], done
	return done, err
}

func (e *epollEngine) handle(k *conn, event poll.Event) {
	if k.connecting {
		// A reset is of a connection that was accepted, and then dropped.
		if errno := poll.ConnectError(k.fd, event); errno != 0 && errno != unix.ECONNRESET && errno != unix.EPIPE {
			e.fail(k, refused, errno.Error())
			return
		}
		k.connecting = false
		k.client.reply.dialed++
	}
	if event.Readable() {
		e.read(k, event.Ended())
	}
	if k.busy && !k.connecting && k.sent < len(k.request) {
		e.write(k)
	}
}

// read takes in what has arrived. A short read has emptied the socket, but no
// other event will tell of an end behind it.
func (e *epollEngine) read(k *conn, ended bool) {
	for {
		n, errno := poll.Recv(k.fd, e.in)
		switch {
		case errno == unix.EAGAIN:
			return
		case !k.busy: // the server has closed an idle connection, or said that it will
			k.hangUp()
			return
		case errno != 0 || n == 0:
			e.lost(k, errno == 0)
			return
		}
		rest, err := k.response.read(e.in[:n])
		if err != nil {
			if k.response.status == 0 {
				k.response.body = append(k.response.body, e.in[:min(n, k.response.keepsBody)]...) // to be shown
			}
			e.fail(k, malformed, err.Error())
			return
		}
		if k.response.state == whole {
			e.succeed(k, ended || len(rest) > 0)
			return
		}
		if n < len(e.in) && !ended {
			return
		}
	}
}

// lost deals with a connection that has ended under a request.
func (e *epollEngine) lost(k *conn, cleanly bool) {
	switch {
	case k.response.state == untilClosed && cleanly:
		e.succeed(k, true)
	case k.used && !k.response.begun() && (k.sent == 0 || k.client.step.replayable):
		// The server's close may have crossed the request. But it may as well have
		// acted on it, so only what can do no harm is sent again, and that is counted.
		if k.sent > 0 {
			k.client.reply.resent++
		}
		k.hangUp()
		e.start(k)
	default:
		e.fail(k, closed, "")
	}
}

func (e *epollEngine) succeed(k *conn, spent bool) {
	r := &k.client.reply
	r.status, r.header, r.body = k.response.status, k.response.header, k.response.body
	k.used = true
	if spent || k.response.closes || k.client.step.closes || k.sent < len(k.request) {
		k.hangUp()
	}
	e.finish(k)
}

func (e *epollEngine) fail(k *conn, o outcome, cause string) {
	r := &k.client.reply
	r.outcome, r.cause = o, cause
	r.status, r.header, r.body = k.response.status, k.response.header, k.response.body // as far as they came
	k.hangUp()
	e.finish(k)
}

func (e *epollEngine) finish(k *conn) {
	k.client.reply.at, k.busy = e.now(), false
	e.done = append(e.done, k.client)
}

func (k *conn) hangUp() {
	if k.fd >= 0 {
		unix.Close(k.fd)
	}
	k.fd, k.connecting = -1, false
}

func (e *epollEngine) close() {
	for i := range e.conns {
		e.conns[i].hangUp()
	}
	e.poller.Close()
}
