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
	window         int           // which request it is at
	sent, received int           // of that request and its reply
	left           int           // requests still to make
	since          time.Duration // when its wait began, or if idle, when its pause ends
	due            time.Duration // from when its latency runs
}

func (k *conn) busy() bool { return k.state == connecting || k.state == waiting }

func (k *conn) hangUp() {
	if k.state != closed {
		unix.Close(k.fd)
		k.state = closed
	}
}

// lose ends a connection, and counts it under one kind of fault.
func (c *client) lose(k *conn, faults *int) {
	if k.state == waiting {
		c.stage.AddFailure(c.loop.Now() - c.stage.origin)
	}
	c.drop(k)
	*faults++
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
	k.hangUp()
}

// dial starts a connect. A fault on our side is no fault of the server's, and ends the load.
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

func (c *client) handle(k *conn, e poll.Event) {
	if k.state == connecting {
		c.finishConnect(k, e)
	}
	if k.state == waiting && k.sent < c.Size {
		c.write(k)
	}
	// A short read has emptied the socket, but no other event will tell of an end behind it.
	for more := e.Readable(); more && k.state != closed; {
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
	// A connect succeeds before the server has accepted, so one that will not talk
	// proves by one request that the server holds it. A warm-up starts likewise.
	if k.index >= c.Active || c.Warmup > 0 {
		k.left = 1
		c.ask(k, now, now)
	}
}

func (c *client) ask(k *conn, now, due time.Duration) {
	k.state, k.since, k.due, k.sent, k.received = waiting, now, due, 0, 0
	c.stage.busy++
	c.stage.Taken++
	c.write(k)
}

// write sends what fits. If that is not all, an event follows when there is room.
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
	} else if errno != 0 || n == 0 {
		c.ended(k)
		return 0
	}
	var want []byte
	if k.state == waiting {
		want = c.reply(k.window)[k.received:]
	}
	switch got := c.buf[:n]; {
	case !bytes.HasPrefix(want, got):
		c.wrong(k, difference(got, want, k.received))
	case n < len(want):
		k.received += n
	case k.sent < c.Size:
		c.wrong(k, "a reply was complete before its request was")
	default:
		c.replied(k)
	}
	return n
}

// ended notes that the server has closed k, as it may once k has had its say.
func (c *client) ended(k *conn) {
	if c.stage.step == stepTalk && k.state == idle && k.index < c.Active && k.left == 0 {
		k.hangUp()
	} else {
		c.lose(k, &c.stage.Resets)
	}
}

func (c *client) wrong(k *conn, how string) {
	c.stage.FirstWrong = cmp.Or(c.stage.FirstWrong, how)
	c.lose(k, &c.stage.Wrong)
}

func (c *client) replied(k *conn) {
	st, now := &c.stage, c.loop.Now()
	st.AddSuccess(k.due-st.origin, now-st.origin)
	st.busy--
	k.state, k.window, k.left = idle, (k.window+1)%windows, k.left-1
	switch {
	case k.left == 0, now >= st.End && !st.IsPaced():
	case c.unpaced():
		c.ask(k, now, now)
	default:
		k.since = now + c.Pause
		st.free.Push(k)
	}
}
