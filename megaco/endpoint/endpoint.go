package endpoint

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/busyhour/busyhour/megaco"
)

// An Endpoint is one gateway or controller, with all its sockets. It is safe for concurrent use.
type Endpoint struct {
	config Config
	start  time.Time

	ctx        context.Context // ends at Close
	cancel     context.CancelFunc
	goroutines sync.WaitGroup

	work        chan *execution // to an idle worker
	idleWorkers atomic.Int32
	queuedBytes atomic.Int64 // waiting to be written, on all connections
	timers      sync.Pool    // of *time.Timer, stopped

	mu          sync.Mutex
	closed      bool
	listeners   []io.Closer
	sockets     []*socket
	streams     map[*stream]struct{}
	accepted    int // how many of the streams were not dialled
	peers       peerTable
	nextID      uint32
	calls       map[uint32]*call
	acks        ackQueue
	cache       cache
	ticking     bool // whether a tick is due
	nextWarning time.Duration
	stats       Stats
}

// Stats counts what an endpoint has done since it was made.
type Stats struct {
	Calls           uint64 // requests sent, without their repeats
	Retransmissions uint64 // repeats of those
	Timeouts        uint64 // calls that ended with ErrTimeout
	Executed        uint64 // requests given to the handler
	Duplicates      uint64 // repeated requests, which were not
	Overloaded      uint64 // requests refused or dropped for lack of memory
	Malformed       uint64 // messages that did not parse
	Memory          int    // bytes now held for running requests and kept replies
}

// New returns an endpoint that has no socket yet: see [Endpoint.Listen] and [Endpoint.Dial].
func New(config Config) (*Endpoint, error) {
	config.setDefaults()
	if err := config.check(); err != nil {
		return nil, fmt.Errorf("endpoint: %w", err)
	}
	e := &Endpoint{
		config:  config,
		start:   time.Now(),
		work:    make(chan *execution),
		streams: map[*stream]struct{}{},
		nextID:  config.FirstID,
		calls:   map[uint32]*call{},
		cache:   newCache(config.MaxMemory, config.LongTimer),
	}
	e.ctx, e.cancel = context.WithCancel(context.Background())
	return e, nil
}

// Listen serves requests at an address until Close, and returns the address that it got.
// The network is "udp", "tcp" or "sctp"; the first two may end in 4 or 6.
// An endpoint may listen many times.
func (e *Endpoint) Listen(network, address string) (net.Addr, error) {
	switch network {
	case "udp", "udp4", "udp6":
		s, err := e.listenUDP(network, address)
		if err != nil {
			return nil, err
		}
		return s.conn.LocalAddr(), nil
	case "tcp", "tcp4", "tcp6":
		return e.listenTCP(network, address)
	case "sctp":
		return e.listenSCTP(address)
	}
	return nil, net.UnknownNetworkError(network)
}

// Dial returns the peer at an address, whose requests are served too. The networks are
// those of [Endpoint.Listen]. ctx limits only the dialling.
//
// Over UDP nothing is sent. Messages will leave from a socket that the endpoint listens on,
// or from a new one if none can reach the peer.
func (e *Endpoint) Dial(ctx context.Context, network, address string) (*Peer, error) {
	var to route
	var err error
	switch network {
	case "udp", "udp4", "udp6":
		to, err = e.dialUDP(ctx, network, address)
	case "tcp", "tcp4", "tcp6":
		to, err = e.dialTCP(ctx, network, address)
	case "sctp":
		to, err = e.dialSCTP(ctx, address)
	default:
		err = net.UnknownNetworkError(network)
	}
	if err != nil {
		return nil, err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	p := e.peerAt(to)
	p.wanted = true
	return p, nil
}

// Close closes every socket, fails the calls under way with [net.ErrClosed], and ends the
// handlers' contexts. It waits for the handlers to return, so a handler must not call it.
func (e *Endpoint) Close() error {
	e.mu.Lock()
	e.closed = true
	closers := e.listeners
	e.listeners = nil
	for _, s := range e.sockets {
		closers = append(closers, s.conn)
	}
	e.sockets = nil
	for s := range e.streams {
		s.shutDown()
	}
	e.mu.Unlock()

	e.cancel()
	for _, c := range closers {
		c.Close()
	}
	e.goroutines.Wait()
	return nil
}

// Stats returns the counters as they are now.
func (e *Endpoint) Stats() Stats {
	e.mu.Lock()
	defer e.mu.Unlock()
	stats := e.stats
	stats.Memory = e.cache.used + e.cache.usedByRefusals
	return stats
}

// now returns the endpoint's age, which is smaller than a time.Time and quicker to read.
func (e *Endpoint) now() time.Duration { return time.Since(e.start) }

// tickInterval is how often kept replies expire, and queued acknowledgements are sent.
const tickInterval = time.Second

// scheduleTick sees that a tick will come. An idle endpoint has none. The caller holds e.mu.
func (e *Endpoint) scheduleTick() {
	if !e.ticking && !e.closed {
		e.ticking = true
		time.AfterFunc(tickInterval, e.tick)
	}
}

func (e *Endpoint) tick() {
	e.mu.Lock()
	e.ticking = false
	e.cache.expire(e.now())
	due := e.acks.advance()
	if e.cache.oldest != nil || !e.acks.isEmpty() {
		e.scheduleTick()
	}
	e.mu.Unlock()
	for p, ids := range due {
		e.sendAcks(p.route, p.Version(), ids)
	}
}

// A link is a UDP socket, or a connection of TCP or SCTP.
type link interface {
	// send never waits for the peer. It may keep the message, and does not change it.
	send(message []byte, to netip.AddrPort) error
	remoteAddr(to netip.AddrPort) net.Addr
	// done is closed when nothing more will be received.
	done() <-chan struct{}
}

// A route is where a message came from, and so where its answer goes.
type route struct {
	link link
	addr netip.AddrPort // only over UDP
}

func (r route) remoteAddr() net.Addr { return r.link.remoteAddr(r.addr) }

// stream returns the route's connection, or nil over UDP.
func (r route) stream() *stream {
	s, _ := r.link.(*stream)
	return s
}

// send sends one message. Most callers ignore its error: it is logged, and the message counts as lost.
func (e *Endpoint) send(to route, message []byte) error {
	if e.ctx.Err() != nil {
		return net.ErrClosed
	}
	if e.config.Trace != nil {
		e.config.Trace(true, to.remoteAddr(), message)
	}
	err := to.link.send(message, to.addr)
	if err != nil {
		e.debug("cannot send", to, err)
	}
	return err
}

func (e *Endpoint) sendAll(to route, messages [][]byte) {
	for _, message := range messages {
		_ = e.send(to, message)
	}
}

// sendTransaction sends one of this layer's own transactions, in a message by itself.
func (e *Endpoint) sendTransaction(to route, version int, t megaco.Transaction) {
	message, err := e.encode(version, t)
	if err != nil {
		e.debug("cannot encode", to, err)
		return
	}
	_ = e.send(to, message)
}

// A scratch is the space in which one message is encoded.
type scratch struct {
	message      megaco.Message
	transactions [1]megaco.Transaction
	bytes        []byte
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// encode leaves in s.bytes a message of the one transaction.
func (s *scratch) encode(encoding *Encoding, version int, from *megaco.Address, t megaco.Transaction) (err error) {
	s.transactions[0] = t
	s.message = megaco.Message{Version: version, From: *from, Transactions: s.transactions[:]}
	s.bytes, err = encoding.append(s.bytes[:0], &s.message)
	return err
}

func (s *scratch) release() {
	s.transactions[0] = nil
	if cap(s.bytes) <= 2*maxDatagram {
		scratches.Put(s)
	}
}

// encode returns a message of the one transaction. It has no spare capacity, since it may be kept.
func (e *Endpoint) encode(version int, t megaco.Transaction) ([]byte, error) {
	s := scratches.Get().(*scratch)
	defer s.release()
	if err := s.encode(&e.config.Encoding, version, &e.config.MID, t); err != nil {
		return nil, err
	}
	return bytes.Clone(s.bytes), nil
}

// debug logs a fault of a peer or of the network. Anyone can cause those, so they are not shown unasked.
func (e *Endpoint) debug(what string, peer route, err error) {
	e.config.Logger.Debug("megaco: "+what, "peer", peer.remoteAddr(), "error", err)
}

// warnOfOverload logs that a limit is reached, but not so often that a flood fills the log.
func (e *Endpoint) warnOfOverload(limit string, peer net.Addr) {
	const interval = 10 * time.Second
	now := e.now()
	e.mu.Lock()
	due := now >= e.nextWarning
	if due {
		e.nextWarning = now + interval
	}
	e.mu.Unlock()
	if due {
		e.config.Logger.Warn("megaco: overloaded", "limit", limit, "peer", peer)
	}
}

// pauseAfter waits a little after an error of reading or accepting, such as a lack of
// file descriptors, which may well come again at once.
func (e *Endpoint) pauseAfter(err error) {
	e.config.Logger.Debug("megaco: cannot receive", "error", err)
	time.Sleep(10 * time.Millisecond)
}
