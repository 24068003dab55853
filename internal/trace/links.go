package trace

import (
	"container/list"
	"hash/maphash"
	"math"
	"net/netip"

	"github.com/busyhour/busyhour/internal/input"
)

// A link is one protocol on one SCTP association, or between two addresses. The ids of UEs
// and of transactions have a meaning only within their link.
//
// Its two ends are numbered 0 and 1. End 0 sent the first message that was seen.
type link struct {
	*catalogue

	ends [2]netip.AddrPort // the addresses of the first path that was seen
	tags [2]uint32         // the verification tag that each end sends, or 0
	keys []routeKey        // the keys of its routes

	// These are set once a message has shown which end is the core.
	knowsCore bool
	coreEnd   int
	coreNode  uint64 // a hash of the core's address, which its other links share

	connections [idKinds]map[id]*connection
	lruEntry    *list.Element // in linkTable.byUse
}

// A route is one direction of one of a link's paths.
type route struct {
	src, dst netip.AddrPort
	link     *link
	from     int // which of the link's ends sends

	// These cache the route's part of a line of text, and of JSON. See route.textFor.
	text [3][]byte
	json []byte
}

// hasAddresses is false for a capture of bare PDUs, which does not show their direction.
func (r *route) hasAddresses() bool { return r.src != r.dst }

// isFromRAN reports whether the RAN sent a message of kind k on this route. The message's type decides
// if it can, and otherwise the route's direction does.
func (r *route) isFromRAN(k *kind) bool {
	if k.has(fromRAN|fromCore) || !r.link.knowsCore || !r.hasAddresses() {
		return k.has(fromRAN)
	}
	return r.from != r.link.coreEnd
}

type routeKey struct {
	src, dst netip.AddrPort
	protocol *catalogue
	file     int // for bare PDUs, where nothing else tells two nodes apart
}

func (k routeKey) reversed() routeKey {
	k.src, k.dst = k.dst, k.src
	return k
}

// A tagKey identifies one direction of an association. All the paths of a multi-homed association
// share their ports and verification tags.
type tagKey struct {
	src, dst uint16
	tag      uint32
}

// A linkTable finds the link of each packet.
type linkTable struct {
	routes map[routeKey]*route
	byTag  map[tagKey]*route
	byUse  list.List // of *link, the most recently used first
	seed   maphash.Seed
	limit  int
	onDrop func(*link)
}

// routeOf returns the route of a packet, and makes it if it is new.
func (ls *linkTable) routeOf(p *input.Packet, file int, c *catalogue) *route {
	key := routeKey{src: p.Src, dst: p.Dst, protocol: c}
	if !p.Src.Addr().IsValid() {
		key.file = file
	}
	r := ls.routes[key]
	if r == nil {
		r = ls.addRoute(key, p.Tag)
	}
	if p.Tag != r.link.tags[r.from] {
		ls.setTag(r, p.Tag)
	}
	ls.byUse.MoveToFront(r.link.lruEntry)
	return r
}

// addRoute adds a route. It belongs to a known link if it is the reverse of a known route, or another
// path of a known association. Otherwise it begins a new link.
func (ls *linkTable) addRoute(key routeKey, tag uint32) *route {
	r := &route{src: key.src, dst: key.dst}
	back := ls.routes[key.reversed()]
	otherPath := ls.byTag[tagKey{key.src.Port(), key.dst.Port(), tag}]
	switch {
	case back != nil:
		r.link, r.from = back.link, 1-back.from
	case otherPath != nil && otherPath.link.acceptsPath(key.protocol):
		r.link, r.from = otherPath.link, otherPath.from
	default:
		r.link = ls.addLink(key)
	}
	r.link.keys = append(r.link.keys, key)
	ls.routes[key] = r
	return r
}

// acceptsPath reports whether a new path of a protocol, which has this link's tag, may join it.
func (l *link) acceptsPath(protocol *catalogue) bool {
	const maxRoutes = 32 // four addresses at each end, in both directions
	return l.catalogue == protocol && l.hasRealTags() && len(l.keys) < maxRoutes
}

// hasRealTags reports whether the link's tags look like the random ones of an SCTP stack. Tools that
// synthesise captures give one tag to all associations, which must not be joined by it.
func (l *link) hasRealTags() bool {
	return l.tags[0] != l.tags[1] && max(l.tags[0], l.tags[1]) > math.MaxUint16
}

// addLink adds a link. If the table is full, it drops the one that has been quiet for longest.
func (ls *linkTable) addLink(key routeKey) *link {
	if ls.byUse.Len() >= ls.limit {
		ls.drop(ls.byUse.Back().Value.(*link))
	}
	l := &link{catalogue: key.protocol, ends: [2]netip.AddrPort{key.src, key.dst}}
	l.lruEntry = ls.byUse.PushFront(l)
	return l
}

func (ls *linkTable) drop(l *link) {
	ls.onDrop(l)
	ls.forgetTag(l, 0)
	ls.forgetTag(l, 1)
	for _, key := range l.keys {
		delete(ls.routes, key)
	}
	ls.byUse.Remove(l.lruEntry)

	// A ladder may still point to the link, so free its large parts.
	l.keys = nil
	l.lruEntry = nil
	l.connections = [idKinds]map[id]*connection{}
}

func (l *link) tagKey(from int) tagKey {
	return tagKey{l.ends[from].Port(), l.ends[1-from].Port(), l.tags[from]}
}

func (ls *linkTable) setTag(r *route, tag uint32) {
	ls.forgetTag(r.link, r.from)
	r.link.tags[r.from] = tag
	ls.byTag[r.link.tagKey(r.from)] = r
}

func (ls *linkTable) forgetTag(l *link, from int) {
	key := l.tagKey(from)
	if r := ls.byTag[key]; r != nil && r.link == l {
		delete(ls.byTag, key)
	}
}

// learnCore notes which end of a link is the core, if only one side sends messages of kind k.
func (ls *linkTable) learnCore(r *route, k *kind) {
	l := r.link
	if l.knowsCore || !k.has(fromRAN|fromCore) {
		return
	}
	l.knowsCore = true
	l.coreEnd = r.from
	if k.has(fromRAN) {
		l.coreEnd = 1 - r.from
	}
	l.coreNode = maphash.Comparable(ls.seed, routeKey{dst: l.ends[l.coreEnd], protocol: l.catalogue})
}
