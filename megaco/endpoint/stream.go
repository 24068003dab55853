package endpoint

import (
	"errors"
	"io"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"
)

// A messageConn is a connection that carries whole messages: TCP with TPKT, or SCTP.
type messageConn interface {
	// readMessages calls receive for each message, which is valid only during that call.
	// It returns when the connection fails, or with io.EOF when the peer closes it.
	readMessages(receive func(message []byte)) error
	writeMessages(messages [][]byte) error
	SetWriteDeadline(time.Time) error
	RemoteAddr() net.Addr
	Close() error
}

// A stream is the link over one connection. It writes from a queue, on a goroutine of its own, so a
// peer that stops reading blocks nobody else.
type stream struct {
	endpoint *Endpoint
	conn     messageConn
	remote   net.Addr
	accepted bool           // whether the peer made the connection
	heard    atomic.Bool    // whether a message has come
	handlers sync.WaitGroup // counts the handlers that run for its requests
	ended    chan struct{}  // closed when reading ends
	wake     chan struct{}  // tells the writing goroutine to look at the queue

	// mu guards the rest. It may be locked while Endpoint.mu is held, but not the other way round.
	mu      sync.Mutex
	queue   [][]byte
	queued  int // the bytes in the queue, and those being written
	closing bool
}

// closeTimeout is how long a connection that is being closed has to write what is queued.
const closeTimeout = time.Second

// errStalled is the error for a message that does not fit in the queue of a connection.
var errStalled = errors.New("the peer reads too slowly")

func (s *stream) remoteAddr(netip.AddrPort) net.Addr { return s.remote }

func (s *stream) done() <-chan struct{} { return s.ended }

// send queues a message. All queues together may take a quarter of MaxMemory, and one queue may take
// half of what the others leave of that. An empty queue always accepts a message.
func (s *stream) send(message []byte, _ netip.AddrPort) error {
	e := s.endpoint
	s.mu.Lock()
	defer s.mu.Unlock()
	free := int64(e.config.MaxMemory/4) - e.queuedBytes.Load()
	switch {
	case s.closing:
		return net.ErrClosed
	case s.queued > 0 && int64(s.queued+len(message)) > free:
		return errStalled
	}
	s.queue = append(s.queue, message)
	s.addQueued(len(message))
	s.wakeWriter()
	return nil
}

// addQueued adjusts the counts of queued bytes, of this stream and of the endpoint. The caller holds s.mu.
func (s *stream) addQueued(bytes int) {
	s.queued += bytes
	s.endpoint.queuedBytes.Add(int64(bytes))
}

// wakeWriter signals the writing goroutine without blocking. One pending signal is enough.
func (s *stream) wakeWriter() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// shutDown tells the writing goroutine to write what is queued, and then to close the connection.
func (s *stream) shutDown() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closing {
		s.closing = true
		_ = s.conn.SetWriteDeadline(time.Now().Add(closeTimeout))
		s.wakeWriter()
	}
}

// read is the reading goroutine.
func (s *stream) read() {
	var in inbound
	from := route{link: s}
	err := s.conn.readMessages(func(message []byte) {
		s.heard.Store(true)
		s.endpoint.receive(&in, from, message)
	})
	close(s.ended)
	if errors.Is(err, io.EOF) {
		s.handlers.Wait() // a peer that has stopped writing may still read its replies
	} else if !errors.Is(err, net.ErrClosed) {
		s.endpoint.debug("closing a connection", from, err)
	}
	s.shutDown()
}

// write is the writing goroutine. It writes the whole queue at a time, and closes the connection when it ends.
func (s *stream) write() {
	defer s.release()
	for range s.wake {
		s.mu.Lock()
		batch, size, closing := s.queue, s.queued, s.closing
		s.queue = nil
		if !closing {
			_ = s.conn.SetWriteDeadline(time.Now().Add(s.endpoint.config.Timeout))
		}
		s.mu.Unlock()

		if err := s.conn.writeMessages(batch); err != nil {
			s.endpoint.debug("closing a connection", route{link: s}, err)
			return
		}
		if closing {
			return
		}
		s.mu.Lock()
		s.addQueued(-size)
		s.mu.Unlock()
	}
}

// release closes the connection, drops its queue, and removes it from the endpoint.
func (s *stream) release() {
	s.mu.Lock()
	s.closing = true
	s.queue = nil
	s.addQueued(-s.queued)
	s.mu.Unlock()

	e := s.endpoint
	e.mu.Lock()
	e.removeStream(s)
	e.mu.Unlock()
	s.conn.Close()
}

// removeStream removes s from the endpoint. It may be called twice. The caller holds e.mu.
func (e *Endpoint) removeStream(s *stream) {
	if _, present := e.streams[s]; present && s.accepted {
		e.accepted--
	}
	delete(e.streams, s)
}

var errTooManyConnections = errors.New("MaxConnections is reached")

// serveStream starts the goroutines of a connection. If it returns an error, it has closed the connection.
func (e *Endpoint) serveStream(conn messageConn, accepted bool) (route, error) {
	s := &stream{
		endpoint: e,
		conn:     conn,
		remote:   conn.RemoteAddr(),
		accepted: accepted,
		ended:    make(chan struct{}),
		wake:     make(chan struct{}, 1),
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		conn.Close()
		return route{}, net.ErrClosed
	}
	if accepted {
		if e.accepted >= e.config.MaxConnections {
			e.evictSilentStream()
		}
		if e.accepted >= e.config.MaxConnections {
			conn.Close()
			return route{}, errTooManyConnections
		}
		e.accepted++
	}
	e.streams[s] = struct{}{}
	e.goroutines.Go(s.read)
	e.goroutines.Go(s.write)
	return route{link: s}, nil
}

// evictSilentStream closes one accepted connection that has not sent a message yet, if there is one.
// So idle connections cannot keep a real peer out. The caller holds e.mu.
func (e *Endpoint) evictSilentStream() {
	for s := range e.streams {
		if s.accepted && !s.heard.Load() {
			e.removeStream(s)
			s.shutDown()
			return
		}
	}
}

// serveListener starts a goroutine that serves the connections from accept. The endpoint closes the
// listener when it is closed itself.
func (e *Endpoint) serveListener(listener io.Closer, accept func() (messageConn, error)) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		listener.Close()
		return net.ErrClosed
	}
	e.listeners = append(e.listeners, listener)
	e.goroutines.Go(func() { e.acceptLoop(accept) })
	return nil
}

// acceptLoop serves each connection that accept returns, until the endpoint is closed.
func (e *Endpoint) acceptLoop(accept func() (messageConn, error)) {
	for e.ctx.Err() == nil {
		conn, err := accept()
		if err != nil {
			e.pauseAfter(err)
			continue
		}
		remote := conn.RemoteAddr()
		_, err = e.serveStream(conn, true)
		if errors.Is(err, errTooManyConnections) {
			e.warnOfOverload("MaxConnections", remote)
		}
	}
}
