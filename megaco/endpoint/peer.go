package endpoint

import (
	"maps"
	"net"
	"time"
	"weak"

	"github.com/busyhour/busyhour/megaco"
)

// A Peer is the other end of a control association: a connection, or over UDP an address
// and port. It may be kept, and as long as it is, every request from there comes with the
// same pointer. It is safe for concurrent use.
type Peer struct {
	endpoint *Endpoint
	route    route

	// The endpoint's mutex guards the rest.
	mid        megaco.Address
	version    int
	negotiated bool // whether a registration has settled the version
	wanted     bool // whether the program has dialled or called it
	memory     int  // what its requests take of the cache
	roundTrip  roundTrip

	ownRegistration *call         // the latest that was sent to it
	registering     chan struct{} // if its registration is being executed; closed once that is answered

	complaint   *megaco.Error // the last error from it that named no transaction
	complaintAt time.Duration
}

// Addr returns the peer's transport address.
func (p *Peer) Addr() net.Addr { return p.route.remoteAddr() }

// MID returns the name that the peer last gave itself. It is zero until the peer has been heard.
func (p *Peer) MID() megaco.Address {
	p.endpoint.mu.Lock()
	defer p.endpoint.mu.Unlock()
	return p.mid
}

// Version returns the version in which calls are sent. A registration settles it.
// Until then it is that of the peer's last request, or else the endpoint's own.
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

// A peerTable finds the peer of a route. Its pointers are weak: a peer is forgotten when
// neither the program nor the cache refers to it, so made-up sources leave nothing behind.
type peerTable struct {
	byRoute map[route]weak.Pointer[Peer]
	sweepAt int // the size at which forgotten peers are next removed
}

func (t *peerTable) find(r route) *Peer { return t.byRoute[r].Value() }

func (t *peerTable) add(p *Peer) {
	if t.byRoute == nil {
		t.byRoute = map[route]weak.Pointer[Peer]{}
	}
	if len(t.byRoute) >= t.sweepAt {
		maps.DeleteFunc(t.byRoute, func(_ route, p weak.Pointer[Peer]) bool { return p.Value() == nil })
		t.sweepAt = len(t.byRoute) + len(t.byRoute)/4 + 64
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
