package rrc

import (
	"net"
	"runtime"
	"sync"
	"time"
)

// A link is one connection, which many UEs share. The cell has one at its end
// and the storm at the other. A UE id means something only within its link.
type link struct {
	conn    net.Conn
	timeout time.Duration // for a silent UE, and for a peer that does not read

	mu      sync.Mutex // guards inboxes and closed
	inboxes map[uint32]*inbox
	closed  bool

	outMu   sync.Mutex // guards pending and writing
	pending []byte     // frames that wait to be written
	writing bool       // a writer goroutine is running
	taken   sync.Cond  // signalled when the writer has taken what was pending
}

func newLink(conn net.Conn, timeout time.Duration) *link {
	l := &link{conn: conn, timeout: timeout, inboxes: map[uint32]*inbox{}}
	l.taken.L = &l.outMu
	return l
}

// route reads frames until the connection ends, and then closes every inbox. It puts each frame in its UE's inbox,
// or passes it to onUnknownUE if there is none.
func (l *link) route(onUnknownUE func(frame)) {
	ended := make(chan struct{})
	defer close(ended)
	go l.guard(ended)

	frames := frameReader{r: l.conn}
	for n := 1; ; n++ {
		f, err := frames.next()
		if err != nil {
			break
		}
		// One read can wake thousands of UEs. Let them run a few at a time, while
		// what waking them touched is still in this core's cache.
		const yieldEvery = 64
		if n%yieldEvery == 0 {
			runtime.Gosched()
		}

		l.mu.Lock()
		in := l.inboxes[f.ue]
		l.mu.Unlock()
		if in != nil {
			in.put(f)
		} else {
			onUnknownUE(f)
		}
	}

	l.conn.Close()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	for _, in := range l.inboxes {
		close(in.frames)
	}
}

// guard is the guard timer of all the link's UEs. One sweep now and then is far
// cheaper than a timer each, which would be set and cleared for every message.
func (l *link) guard(ended <-chan struct{}) {
	for {
		select {
		case <-ended:
			return
		case <-time.After(l.timeout / sweeps):
		}
		l.mu.Lock()
		for _, in := range l.inboxes {
			if !l.closed {
				in.age()
			}
		}
		l.mu.Unlock()
	}
}

// open makes a UE's inbox.
func (l *link) open(ue uint32) *inbox {
	in := newInbox()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.inboxes[ue] = in
	if l.closed {
		close(in.frames)
	}
	return in
}

// forget frees a UE's id to be used again.
func (l *link) forget(ue uint32) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.inboxes, ue)
}

// send queues a frame, and never blocks. If the connection has failed, the
// sender learns of it from its inbox.
func (l *link) send(f frame) {
	l.outMu.Lock()
	defer l.outMu.Unlock()
	l.pending = f.appendTo(l.pending)
	if !l.writing {
		l.writing = true
		go l.write()
	}
}

// write is the writer goroutine. It sends what is pending, and exits when nothing is. It swaps two buffers, so
// that UEs can add frames to one while it writes the other.
func (l *link) write() {
	var batch []byte
	for {
		// Let the UEs that are ready to run add their frames, so that one system
		// call carries many. With none ready this costs next to nothing.
		runtime.Gosched()

		l.outMu.Lock()
		batch, l.pending = l.pending, batch[:0]
		l.writing = len(batch) > 0
		l.outMu.Unlock()
		if len(batch) == 0 {
			return
		}

		l.taken.Broadcast()
		_ = l.conn.SetWriteDeadline(time.Now().Add(l.timeout)) // Write fails too if this does
		if _, err := l.conn.Write(batch); err != nil {
			l.conn.Close()
		}
	}
}

// waitForWriter blocks while much is waiting to be written, so that a peer that sends
// and never reads cannot fill our memory.
func (l *link) waitForWriter() {
	const maxPending = 4 << 20
	l.outMu.Lock()
	defer l.outMu.Unlock()
	for len(l.pending) > maxPending {
		l.taken.Wait()
	}
}
