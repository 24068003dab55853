package tcp

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sys/unix"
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
	if k.busy() {
		c.stage.busy--
	}
	k.hangUp()
	*faults++
}

// dial starts a connect. A fault on our side is no fault of the server's, and ends the load.
func (c *client) dial(k *conn) {
	fd, err := newSocket(c.family)
	if err != nil {
		c.stage.err = fmt.Errorf("%w; lower --conns, or %s", err, raiseFiles)
		return
	}
	k.fd, k.state = fd, connecting
	c.stage.busy++
	if c.stage.err = errors.Join(setNoDelay(fd, c.NoDelay), c.bindSource(fd)); c.stage.err != nil {
		return
	}
	k.since = c.now()
	switch err := unix.Connect(fd, c.target); err {
	case nil, unix.EINPROGRESS:
		// Edge-triggered, so that it is never touched again.
		c.stage.err = c.epoll.control(unix.EPOLL_CTL_ADD, fd, unix.EPOLLIN|unix.EPOLLOUT|unix.EPOLLRDHUP|unix.EPOLLET, k.index)
	case unix.EADDRNOTAVAIL:
		c.stage.err = limitf("the local ports to reach %v from are used up, and a closed one rests for a minute; %s", c.Target, widenPorts)
	default:
		c.lose(k, &c.stage.Refused)
	}
}

// bindSource moves on to a new address in 127.SHARD.0.0/16 whenever one has had its fill.
func (c *client) bindSource(fd int) error {
	if c.PerSource == 0 {
		return nil
	}
	n := 1 + c.dialed/c.PerSource
	c.dialed++
	source := unix.SockaddrInet4{Addr: [4]byte{127, byte(1 + c.Index), byte(n >> 8), byte(n)}}
	// The port is left to connect, which can share one among destinations.
	if err := errors.Join(unix.SetsockoptInt(fd, unix.IPPROTO_IP, unix.IP_BIND_ADDRESS_NO_PORT, 1), unix.Bind(fd, &source)); err != nil {
		return fmt.Errorf("cannot connect from %d: %w; give the loopback interface all of 127.0.0.0/8", source.Addr, err)
	}
	return nil
}

func (c *client) handle(k *conn, events uint32) {
	const ended = unix.EPOLLRDHUP | unix.EPOLLHUP | unix.EPOLLERR
	if k.state == connecting {
		c.finishConnect(k, events&unix.EPOLLERR != 0)
	}
	if k.state == waiting && k.sent < c.Size {
		c.write(k)
	}
	// A short read has emptied the socket, but no other event will tell of an end behind it.
	for more := events&(unix.EPOLLIN|ended) != 0; more && k.state != closed; {
		n := c.read(k)
		more = n == len(c.buf) || n > 0 && events&ended != 0
	}
}

func (c *client) finishConnect(k *conn, failed bool) {
	if !failed {
		c.connected(k)
		return
	}
	switch errno, _ := unix.GetsockoptInt(k.fd, unix.SOL_SOCKET, unix.SO_ERROR); unix.Errno(errno) {
	case unix.ECONNRESET, unix.EPIPE: // accepted, and then dropped
		c.lose(k, &c.stage.Resets)
	case unix.ETIMEDOUT:
		c.lose(k, &c.stage.Timeouts)
	default:
		c.lose(k, &c.stage.Refused)
	}
}

func (c *client) connected(k *conn) {
	now := c.now()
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
	c.write(k)
}

// write sends what fits. If that is not all, an event follows when there is room.
func (c *client) write(k *conn) {
	n, errno := send(k.fd, c.request(k.window)[k.sent:])
	if k.sent += n; errno != 0 {
		c.lose(k, &c.stage.Resets)
	}
}

// read checks what has arrived, and returns how much that was.
func (c *client) read(k *conn) int {
	n, errno := recv(k.fd, c.buf)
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
	st, now := &c.stage, c.now()
	st.Latency.Add(int64(now - k.due))
	st.busy--
	k.state, k.window, k.left = idle, (k.window+1)%windows, k.left-1
	switch {
	case k.left == 0 || now >= st.end:
	case c.unpaced():
		c.ask(k, now, now)
	default:
		k.since = now + c.Pause
		st.free.push(k)
	}
}
