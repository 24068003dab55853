package tcp

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sys/unix"

	"github.com/busyhour/busyhour/internal/workload/poll"
)

// A connState says what a connection is waiting for.
type connState uint8

const (
	closed connState = iota
	connecting
	idle
	waiting // for a reply
)

// A conn is one of a client's connections.
type conn struct {
	index, fd      int
	state          connState
	window         int           // selects the bytes of the current request; see payload
	sent, received int           // bytes of that request and of its reply so far
	left           int           // requests still to make
	since          time.Duration // when its wait began or, if it is idle, when its pause ends
	due            time.Duration // when the current request was due
}

func (k *conn) busy() bool { return k.state == connecting || k.state == waiting }

func (k *conn) close() {
	if k.state != closed {
		unix.Close(k.fd)
		k.state = closed
	}
}

// lose closes a connection that has failed, and adds one to the counter for that kind of failure.
func (c *client) lose(k *conn, counter *int) {
	if k.state == waiting {
		c.stage.AddFailure(c.loop.Now() - c.stage.origin)
	}
	c.drop(k)
	*counter++
}

// timeOut is lose for a connection that has waited too long.
func (c *client) timeOut(k *conn) {
	st := &c.stage
	if k.state == waiting {
		st.AddTimeout(k.due-st.origin, c.loop.Now()-st.origin)
	}
	c.drop(k)
	st.Timeouts++
}

func (c *client) drop(k *conn) {
	if k.busy() {
		c.stage.busy--
	}
	k.close()
}

// dial starts a connect. A problem on our own side ends the load, since it must not count against the server.
func (c *client) dial(k *conn) {
	var err error
	k.fd, k.since, err = c.loop.Dial(&c.dialer, k.index)
	switch {
	case err == nil:
		k.state = connecting
		c.stage.busy++
	case errors.Is(err, poll.ErrUnreachable):
		c.lose(k, &c.stage.Refused)
	case errors.Is(err, poll.ErrNoPorts):
		c.stage.err = limitf("cannot reach %v: %w", c.Target, err)
	case errors.Is(err, unix.EMFILE), errors.Is(err, unix.ENFILE):
		c.stage.err = fmt.Errorf("%w; lower --conns, or %s", err, raiseFiles)
	default:
		c.stage.err = err
	}
}

// handle acts on an event of a connection.
func (c *client) handle(k *conn, e poll.Event) {
	if k.state == connecting {
		c.finishConnect(k, e)
	}
	if k.state == waiting && k.sent < c.Size {
		c.write(k)
	}

	// Events are edge-triggered, so read until the socket is empty. A short read shows that it is. But if the
	// connection has ended, read on to find the end, which no later event reports.
	more := e.Readable()
	for more && k.state != closed {
		n := c.read(k)
		more = n == len(c.buf) || n > 0 && e.Ended()
	}
}

func (c *client) finishConnect(k *conn, e poll.Event) {
	switch poll.ConnectError(k.fd, e) {
	case 0:
		c.connected(k)
	case unix.ECONNRESET, unix.EPIPE: // accepted, and then dropped
		c.lose(k, &c.stage.Resets)
	case unix.ETIMEDOUT:
		c.timeOut(k)
	default:
		c.lose(k, &c.stage.Refused)
	}
}

func (c *client) connected(k *conn) {
	now := c.loop.Now()
	c.stage.Connect.Add(int64(now - k.since))
	c.stage.busy--
	k.state = idle

	// A connect succeeds before the server has accepted it. So an inactive connection makes one request, to prove
	// that the server holds it. Before a warm-up, every connection does.
	if k.index >= c.Active || c.Warmup > 0 {
		k.left = 1
		c.sendRequest(k, now, now)
	}
}

// sendRequest starts the connection's next request.
func (c *client) sendRequest(k *conn, now, due time.Duration) {
	k.state = waiting
	k.since = now
	k.due = due
	k.sent, k.received = 0, 0
	c.stage.busy++
	c.stage.Taken++
	c.write(k)
}

// write sends as much of the request as the socket takes. If that is not all, an event follows when it takes more.
func (c *client) write(k *conn) {
	n, errno := poll.Send(k.fd, c.request(k.window)[k.sent:])
	k.sent += n
	if errno != 0 {
		c.lose(k, &c.stage.Resets)
	}
}

// read checks what has arrived, and returns how much that was.
func (c *client) read(k *conn) int {
	n, errno := poll.Recv(k.fd, c.buf)
	if errno == unix.EAGAIN {
		return 0
	}
	if errno != 0 || n == 0 {
		c.closedByServer(k)
		return 0
	}

	var want []byte
	if k.state == waiting {
		want = c.reply(k.window)[k.received:]
	}
	switch got := c.buf[:n]; {
	case !bytes.HasPrefix(want, got):
		c.wrongReply(k, difference(got, want, k.received))
	case n < len(want):
		k.received += n
	case k.sent < c.Size:
		c.wrongReply(k, "a reply was complete before its request was")
	default:
		c.replied(k)
	}
	return n
}

// closedByServer handles a connection that the server has closed. That is an error unless it had made all its requests.
func (c *client) closedByServer(k *conn) {
	if c.stage.step == stepTalk && k.state == idle && k.index < c.Active && k.left == 0 {
		k.close()
	} else {
		c.lose(k, &c.stage.Resets)
	}
}

// wrongReply closes a connection whose reply was wrong. The first such description is kept for the user.
func (c *client) wrongReply(k *conn, how string) {
	c.stage.FirstWrong = cmp.Or(c.stage.FirstWrong, how)
	c.lose(k, &c.stage.Wrong)
}

// replied counts a complete and correct reply, and sends or queues the connection's next request.
func (c *client) replied(k *conn) {
	st := &c.stage
	now := c.loop.Now()
	st.AddSuccess(k.due-st.origin, now-st.origin)
	st.busy--
	k.state = idle
	k.window = (k.window + 1) % windows
	k.left--

	switch {
	case k.left == 0, now >= st.End && !st.IsPaced(): // it has finished
	case c.unpaced():
		c.sendRequest(k, now, now)
	default:
		k.since = now + c.Pause
		st.free.Push(k)
	}
}
