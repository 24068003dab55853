package endpoint

import (
	"maps"
	"net"
	"time"
	"weak"

	"github.com/busyhour/busyhour/megaco"
)

// A Peer is the other end of a control association: a connection, or over UDP an address and port. It
// is safe for concurrent use.
//
// A program may keep a *Peer. For as long as it does, every request from that source comes with the same pointer.
type Peer struct {
	endpoint *Endpoint
	route    route

	// The endpoint's mutex guards the rest.
	mid        megaco.Address
	version    int
	negotiated bool // whether a registration has fixed the version
	contacted  bool // whether this program has dialled or called it; see cache.canAdmit
	memory     int  // the bytes that its requests take in the cache
	roundTrip  roundTrip

	ownRegistration *call         // the latest registration that was sent to it
	registering     chan struct{} // set while its registration is executed; closed once that is answered

	lastError   *megaco.Error // the last error from it that named no transaction
	lastErrorAt time.Duration
}

// Addr returns the peer's transport address.
func (p *Peer) Addr() net.Addr { return p.route.remoteAddr() }

// MID returns the name that the peer last gave itself. It is zero until a message has come from the peer.
func (p *Peer) MID() megaco.Address {
	p.endpoint.mu.Lock()
	defer p.endpoint.mu.Unlock()
	return p.mid
}

// Version returns the version in which calls are sent. A registration negotiates it. Until then, it is
// the version of the peer's last request, or else the endpoint's own.
func (p *Peer) Version() int {
	p.endpoint.mu.Lock()
	defer p.endpoint.mu.Unlock()
	return p.version
}

// Done returns a channel that is closed when the peer's connection is lost, or the endpoint is closed.
func (p *Peer) Done() <-chan struct{} { return p.route.link.done() }

// Close ends the peer's connection. Over UDP there is none, and it does nothing.
func (p *Peer) Close() error {
	if s := p.route.stream(); s != nil {
		s.shutDown()
	}
	return nil
}

// A peerTable finds the peer of a route. Its pointers are weak, so a peer is forgotten when neither
// the program nor the cache refers to it. Packets from forged sources then leave nothing behind.
type peerTable struct {
	byRoute map[route]weak.Pointer[Peer]
	sweepAt int // the size at which forgotten peers are next removed
}

// find returns the peer of a route, or nil.
func (t *peerTable) find(r route) *Peer { return t.byRoute[r].Value() }

// add adds a peer. From time to time it first removes the entries of peers that have been collected.
func (t *peerTable) add(p *Peer) {
	if t.byRoute == nil {
		t.byRoute = map[route]weak.Pointer[Peer]{}
	}
	if len(t.byRoute) >= t.sweepAt {
		maps.DeleteFunc(t.byRoute, func(_ route, p weak.Pointer[Peer]) bool { return p.Value() == nil })
		// Sweeping only after growth by a quarter keeps the average cost of add constant.
		const leastGrowth = 64
		t.sweepAt = len(t.byRoute) + len(t.byRoute)/4 + leastGrowth
	}
	t.byRoute[p.route] = weak.Make(p)
}

// peerAt finds or makes the peer of a route. The caller holds e.mu.
func (e *Endpoint) peerAt(r route) *Peer {
	p := e.peers.find(r)
	if p == nil {
		p = &Peer{endpoint: e, route: r, version: e.config.Version}
		e.peers.add(p)
	}
	return p
}
