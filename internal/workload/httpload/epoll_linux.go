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
	polled time.Duration // when the poller last returned
	dialer poll.Dialer
	conns  []conn // by client index
	in     []byte // the read buffer, which all connections share
	body   []byte // scratch space for the body of a request

	// done collects the clients whose requests have ended. The loop sends new requests while it reads that list,
	// so wait swaps it with spare.
	done, spare []*client
}

const (
	readBufferSize = 64 << 10

	// If the poller has not been asked for this long, an idle connection may have closed unnoticed.
	staleAfter = 10 * time.Millisecond
)

// A conn is a client's connection, and the exchange on it.
type conn struct {
	client     *client
	fd         int // -1 if there is none
	connecting bool
	used       bool // it has carried a reply before
	busy       bool // a request is under way

	request  []byte // the step's fixed form, or rendered
	sent     int    // bytes of request
	rendered []byte // the buffer for a request that has placeholders
	response response
}

func newEpollEngine(l *loop) (engine, error) {
	poller, err := poll.NewLoop(context.Background()) // the loop has work to finish when its own context ends
	if err != nil {
		return nil, err
	}
	e := &epollEngine{
		poller: poller,
		dialer: poll.NewDialer(l.target.addr, l.Clients, l.first),
		conns:  make([]conn, len(l.clients)),
		in:     make([]byte, readBufferSize),
	}
	for i := range e.conns {
		e.conns[i] = conn{client: &l.clients[i], fd: -1}
	}
	poll.GrowDescriptorTable(l.Clients)
	return e, nil
}

func (e *epollEngine) now() time.Duration { return e.poller.Now() }

func (e *epollEngine) send(c *client) {
	k := &e.conns[c.index]
	s := c.step
	k.request = s.fixed
	if k.request == nil {
		e.body = s.body.append(e.body[:0], c.values)
		k.rendered = s.appendHead(k.rendered[:0], c.values, len(e.body))
		k.rendered = append(k.rendered, e.body...)
		k.request = k.rendered
	}

	// Between phases nothing looks for events, and the server may have closed the connection meanwhile.
	if k.fd >= 0 && c.sent-e.polled > staleAfter {
		e.read(k, false)
	}
	k.busy = true
	e.start(k)
}

// start sends the request from its first byte. If there is no connection, it dials, and handle sends the request
// later.
func (e *epollEngine) start(k *conn) {
	k.sent = 0
	k.response.expect(k.client.step, k.client.reply.body)
	if k.fd >= 0 {
		e.write(k)
		return
	}

	var err error
	k.fd, _, err = e.poller.Dial(&e.dialer, k.client.index)
	k.connecting = true
	k.used = false
	if errors.Is(err, poll.ErrUnreachable) {
		errno, _ := errors.AsType[unix.Errno](err)
		e.fail(k, refused, errno.Error())
	} else if err != nil {
		e.fail(k, localError, outOfSockets(err))
	}
}

// write sends as much of the request as the socket takes. If that is not all, an event follows when it takes more.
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
		e.fail(k, c.abortReason, "")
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

// handle acts on an event of a connection.
func (e *epollEngine) handle(k *conn, event poll.Event) {
	if k.connecting {
		// A reset means that the server accepted the connection and then dropped it. The read below finds that.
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

// read parses what has arrived. Events are edge-triggered, so it reads until the socket is empty, which a short
// read shows. But if the connection has ended, it reads on to find the end, which no later event reports.
func (e *epollEngine) read(k *conn, ended bool) {
	for {
		n, errno := poll.Recv(k.fd, e.in)
		switch {
		case errno == unix.EAGAIN:
			return
		case !k.busy: // the server has closed an idle connection, or said that it will
			k.close()
			return
		case errno != 0 || n == 0:
			e.lost(k, errno == 0)
			return
		}
		rest, err := k.response.read(e.in[:n])
		if err != nil {
			if k.response.status == 0 {
				k.response.body = append(k.response.body, e.in[:min(n, k.response.keepsBody)]...) // for --show-failure
			}
			e.fail(k, malformed, err.Error())
			return
		}
		if k.response.state == complete {
			e.succeed(k, ended || len(rest) > 0)
			return
		}
		if n < len(e.in) && !ended {
			return
		}
	}
}

// lost handles a connection that ended while a request was under way.
func (e *epollEngine) lost(k *conn, cleanly bool) {
	switch {
	case k.response.state == untilClosed && cleanly:
		e.succeed(k, true)
	case k.used && !k.response.begun() && (k.sent == 0 || k.client.step.replayable):
		// The server's close may have crossed the request on the wire. But the server may also have acted on it.
		// So only a harmless request is sent again, and that is counted.
		if k.sent > 0 {
			k.client.reply.resent++
		}
		k.close()
		e.start(k)
	default:
		e.fail(k, closed, "")
	}
}

// succeed ends a request whose reply is complete. The connection stays open unless it is unusable, either side
// asked to close it, or the server replied before it had the whole request.
func (e *epollEngine) succeed(k *conn, unusable bool) {
	r := &k.client.reply
	r.status, r.header, r.body = k.response.status, k.response.header, k.response.body
	k.used = true
	if unusable || k.response.closes || k.client.step.closes || k.sent < len(k.request) {
		k.close()
	}
	e.finish(k)
}

// fail ends a request with an error, and closes its connection.
func (e *epollEngine) fail(k *conn, o outcome, cause string) {
	r := &k.client.reply
	r.outcome, r.cause = o, cause
	r.status, r.header, r.body = k.response.status, k.response.header, k.response.body // as far as they came
	k.close()
	e.finish(k)
}

// finish times the reply, and queues its client for wait to return.
func (e *epollEngine) finish(k *conn) {
	k.client.reply.at = e.now()
	k.busy = false
	e.done = append(e.done, k.client)
}

func (k *conn) close() {
	if k.fd >= 0 {
		unix.Close(k.fd)
	}
	k.fd = -1
	k.connecting = false
}

func (e *epollEngine) close() {
	for i := range e.conns {
		e.conns[i].close()
	}
	e.poller.Close()
}
