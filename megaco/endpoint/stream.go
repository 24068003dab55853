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
	// readMessages passes on each message until the connection fails, or ends with io.EOF.
	readMessages(receive func(message []byte)) error
	writeMessages(messages [][]byte) error
	SetWriteDeadline(time.Time) error
	RemoteAddr() net.Addr
	Close() error
}

// A stream is the link over one connection. It writes from a queue, on a goroutine of
// its own, so a peer that stops reading holds up nobody.
type stream struct {
	endpoint *Endpoint
	conn     messageConn
	remote   net.Addr
	accepted bool
	heard    atomic.Bool    // whether a message has come
	handlers sync.WaitGroup // that run for its requests
	ended    chan struct{}  // closed when reading ends
	wake     chan struct{}  // of the writer

	mu      sync.Mutex
	queue   [][]byte
	queued  int // bytes, with those being written
	closing bool
}

// closeTimeout is how long a connection that is being closed has to write what is queued.
const closeTimeout = time.Second

var errStalled = errors.New("the peer reads too slowly")

func (s *stream) remoteAddr(netip.AddrPort) net.Addr { return s.remote }

func (s *stream) done() <-chan struct{} { return s.ended }

// send queues a message. All queues share a quarter of MaxMemory, and one may take half of
// what is left of that. An empty queue always takes a message.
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

// addQueued counts bytes into the queue or out of it. The caller holds s.mu.
func (s *stream) addQueued(bytes int) {
	s.queued += bytes
	s.endpoint.queuedBytes.Add(int64(bytes))
}

func (s *stream) wakeWriter() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// shutDown has the writer close the connection once the queue is written.
func (s *stream) shutDown() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closing {
		s.closing = true
		_ = s.conn.SetWriteDeadline(time.Now().Add(closeTimeout))
		s.wakeWriter()
	}
}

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

// release closes the connection, and gives back all that it held.
func (s *stream) release() {
	s.mu.Lock()
	s.closing, s.queue = true, nil
	s.addQueued(-s.queued)
	s.mu.Unlock()

	e := s.endpoint
	e.mu.Lock()
	e.removeStream(s)
	e.mu.Unlock()
	s.conn.Close()
}

// removeStream frees a stream's place, if it still has one. The caller holds e.mu.
func (e *Endpoint) removeStream(s *stream) {
	if _, present := e.streams[s]; present && s.accepted {
		e.accepted--
	}
	delete(e.streams, s)
}

var errTooManyConnections = errors.New("MaxConnections is reached")

// serveStream starts to read and write a connection, or else closes it.
func (e *Endpoint) serveStream(conn messageConn, accepted bool) (route, error) {
	s := &stream{
		endpoint: e, conn: conn, remote: conn.RemoteAddr(), accepted: accepted,
		ended: make(chan struct{}), wake: make(chan struct{}, 1),
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		conn.Close()
		return route{}, net.ErrClosed
	}
	if accepted {
		if e.accepted >= e.config.MaxConnections && !e.evictSilentStream() {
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

// evictSilentStream closes an accepted connection that has yet to bring a message, if there
// is one, so that such connections cannot keep a real peer out. The caller holds e.mu.
func (e *Endpoint) evictSilentStream() bool {
	for s := range e.streams {
		if s.accepted && !s.heard.Load() {
			e.removeStream(s)
			s.shutDown()
			return true
		}
	}
	return false
}

// serveListener serves the connections that accept returns, until the listener is closed.
func (e *Endpoint) serveListener(listener io.Closer, accept func() (messageConn, error)) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		listener.Close()
		return net.ErrClosed
	}
	e.listeners = append(e.listeners, listener)
	e.goroutines.Go(func() {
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
	})
	return nil
}
