package endpoint

import (
	"context"
	"fmt"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// An Endpoint is one gateway or controller, with all its sockets. It is safe for concurrent use.
type Endpoint struct {
	config Config
	start  time.Time

	ctx        context.Context // ends at Close
	cancel     context.CancelFunc
	goroutines sync.WaitGroup

	work        chan *execution // unbuffered, so a send succeeds only if a worker is idle
	idleWorkers atomic.Int32
	queuedBytes atomic.Int64 // waiting to be written, on all connections
	timers      sync.Pool    // of stopped *time.Timer, for calls

	// mu guards the rest, and also the calls, peers and records that these refer to.
	mu          sync.Mutex
	closed      bool
	listeners   []io.Closer
	sockets     []*socket
	streams     map[*stream]struct{}
	accepted    int // how many of the streams were not dialled
	peers       peerTable
	nextID      uint32           // the next transaction ID to try
	calls       map[uint32]*call // those that wait, by transaction ID
	acks        ackQueue
	cache       cache
	ticking     bool          // whether a tick is scheduled
	nextWarning time.Duration // no warning of overload is logged before this
	stats       Stats
}

// Stats counts what an endpoint has done since it was made.
type Stats struct {
	Calls           uint64 // requests sent, without their repeats
	Retransmissions uint64 // repeats of those
	Timeouts        uint64 // calls that ended with ErrTimeout
	Executed        uint64 // requests given to the handler
	Duplicates      uint64 // repeated requests, which were not executed again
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

// Listen serves requests at an address until Close, and returns the address that it is bound to. The
// network is "udp", "tcp" or "sctp". The first two may end in 4 or 6. An endpoint may listen at many addresses.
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

// Dial returns the peer at an address. The endpoint also serves that peer's requests. The networks are
// those of [Endpoint.Listen]. ctx limits only the dialling.
//
// Over UDP, Dial sends nothing. Messages will leave from a socket that the endpoint listens on, or
// from a new socket if none of those can reach the peer.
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
	p.contacted = true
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

// now returns the time since the endpoint was made. That is smaller than a time.Time, and quicker to read.
func (e *Endpoint) now() time.Duration { return time.Since(e.start) }

// tickInterval is how often kept replies expire, and queued acknowledgements are sent.
const tickInterval = time.Second

// scheduleTick makes sure that tick will run. An idle endpoint has no ticks. The caller holds e.mu.
func (e *Endpoint) scheduleTick() {
	if !e.ticking && !e.closed {
		e.ticking = true
		time.AfterFunc(tickInterval, e.tick)
	}
}

// tick expires old records, and sends the acknowledgements that are due.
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

// debug logs a problem with a peer or with the network. Anyone can cause those, so they are logged
// only at debug level.
func (e *Endpoint) debug(what string, peer route, err error) {
	e.config.Logger.Debug("megaco: "+what, "peer", peer.remoteAddr(), "error", err)
}

// warnOfOverload logs that a limit has been reached. It logs at most once in ten seconds, so that a
// flood cannot fill the log.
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

// pauseAfter waits briefly after an error in reading or accepting. Such an error, like a lack of file
// descriptors, may come again at once, and the loop would then spin.
func (e *Endpoint) pauseAfter(err error) {
	e.config.Logger.Debug("megaco: cannot receive", "error", err)
	time.Sleep(10 * time.Millisecond)
}
