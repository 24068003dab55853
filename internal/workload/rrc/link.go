package rrc

import (
	"errors"
	"net"
	"runtime"
	"sync"
	"time"
)

// A link is one connection, which many UEs share. The cell has one at its end
// and the storm at the other. A UE id means something only within its link.
type link struct {
	conn     net.Conn
	patience time.Duration // with a silent UE, and with a peer that does not read

	mu      sync.Mutex
	inboxes map[uint32]*inbox
	closed  bool

	outMu   sync.Mutex
	pending []byte
	writing bool
	taken   sync.Cond // signalled when the writer has taken what was pending
}

func newLink(conn net.Conn, patience time.Duration) *link {
	l := &link{conn: conn, patience: patience, inboxes: map[uint32]*inbox{}}
	l.taken.L = &l.outMu
	return l
}

// route hands each frame to its UE's inbox, or else to stranger, until the
// connection ends. Then it closes every inbox.
func (l *link) route(stranger func(frame)) {
	frames := frameReader{r: l.conn}
	for {
		f, err := frames.next()
		if err != nil {
			break
		}
		l.mu.Lock()
		in := l.inboxes[f.ue]
		l.mu.Unlock()
		if in != nil {
			in.put(f)
		} else {
			stranger(f)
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

// open makes a UE's inbox.
func (l *link) open(ue uint32) *inbox {
	// An attach has six messages one way. A UE with more waiting has broken the
	// sequence, and will be told so before the surplus would be read.
	in := &inbox{frames: make(chan frame, 6), patience: l.patience}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.inboxes[ue] = in; l.closed {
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

// write sends what is pending until nothing is.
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
		_ = l.conn.SetWriteDeadline(time.Now().Add(l.patience)) // Write fails too if this does
		if _, err := l.conn.Write(batch); err != nil {
			l.conn.Close()
		}
	}
}

// awaitRoom blocks while much is waiting to be written, so that a peer that sends
// and never reads cannot fill our memory.
func (l *link) awaitRoom() {
	const mostPending = 4 << 20
	l.outMu.Lock()
	defer l.outMu.Unlock()
	for len(l.pending) > mostPending {
		l.taken.Wait()
	}
}

// An inbox holds the frames for one UE's goroutine.
type inbox struct {
	frames   chan frame
	patience time.Duration
	guard    *time.Timer
}

var (
	errSilent  = errors.New("no message came in time")
	errDropped = errors.New("the connection was lost")
)

// put never blocks, so that no UE holds up the others on its link.
func (in *inbox) put(f frame) {
	select {
	case in.frames <- f:
	default:
	}
}

// next waits for a frame, until the guard timer expires.
func (in *inbox) next() (f frame, err error) {
	var open bool
	select {
	case f, open = <-in.frames:
	default:
		if in.guard == nil {
			in.guard = time.NewTimer(in.patience)
		} else {
			in.guard.Reset(in.patience)
		}
		select {
		case f, open = <-in.frames:
		case <-in.guard.C:
			return f, errSilent
		}
	}
	if !open {
		return f, errDropped
	}
	return f, nil
}
