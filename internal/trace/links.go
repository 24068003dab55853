package trace

import (
	"container/list"
	"hash/maphash"
	"math"
	"net/netip"

	"github.com/busyhour/busyhour/internal/input"
)

// A link is one protocol on one SCTP association, or between two addresses. The
// ids of UEs and of transactions mean something only within their link.
type link struct {
	*catalogue

	ends [2]netip.AddrPort // of the first path that was seen
	tags [2]uint32         // the verification tag that each end sends, or 0
	keys []routeKey        // of its routes

	// Once a message has shown which end is the core:
	knowsCore bool
	coreEnd   int
	coreNode  uint64 // a hash that the core's other links share

	connections [idKinds]map[id]*connection
	place       *list.Element // among the links, by last use
}

// A route is one direction of one of a link's paths.
type route struct {
	src, dst netip.AddrPort
	link     *link
	from     int // which of the link's ends sends

	// Its part of a line, once that has been printed:
	text [3][]byte
	json []byte
}

// hasAddresses is false for bare PDUs, which do not show their direction.
func (r *route) hasAddresses() bool { return r.src != r.dst }

// isFromRAN reports whether the RAN sent a message of kind k on this route.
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

// A tagKey names one direction of an association, on whichever path.
type tagKey struct {
	src, dst uint16
	tag      uint32
}

// links finds the link of each packet.
type links struct {
	routes  map[routeKey]*route
	byTag   map[tagKey]*route
	byUse   list.List // of *link, the latest at the front
	seed    maphash.Seed
	limit   int
	dropped func(*link)
}

// routeOf returns the route of a packet, and makes it if it is new.
func (ls *links) routeOf(p *input.Packet, file int, c *catalogue) *route {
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
	ls.byUse.MoveToFront(r.link.place)
	return r
}

func (ls *links) addRoute(key routeKey, tag uint32) *route {
	const mostRoutes = 32 // of one link: four addresses at each end, in both directions
	r := &route{src: key.src, dst: key.dst}
	back := ls.routes[key.reversed()]
	otherPath := ls.byTag[tagKey{key.src.Port(), key.dst.Port(), tag}]
	switch {
	case back != nil:
		r.link, r.from = back.link, 1-back.from
	case otherPath != nil && otherPath.link.catalogue == key.protocol && otherPath.link.hasRealTags() && len(otherPath.link.keys) < mostRoutes:
		r.link, r.from = otherPath.link, otherPath.from
	default:
		r.link = ls.addLink(key)
	}
	r.link.keys = append(r.link.keys, key)
	ls.routes[key] = r
	return r
}

// hasRealTags reports whether the link's tags look like those of an SCTP stack, which
// draws them at random. Tools that make up captures give one tag to all associations.
func (l *link) hasRealTags() bool {
	return l.tags[0] != l.tags[1] && max(l.tags[0], l.tags[1]) > math.MaxUint16
}

func (ls *links) addLink(key routeKey) *link {
	if ls.byUse.Len() >= ls.limit {
		ls.drop(ls.byUse.Back().Value.(*link))
	}
	l := &link{catalogue: key.protocol, ends: [2]netip.AddrPort{key.src, key.dst}}
	l.place = ls.byUse.PushFront(l)
	return l
}

func (ls *links) drop(l *link) {
	ls.dropped(l)
	ls.forgetTag(l, 0)
	ls.forgetTag(l, 1)
	for _, key := range l.keys {
		delete(ls.routes, key)
	}
	ls.byUse.Remove(l.place)
	l.keys, l.place, l.connections = nil, nil, [idKinds]map[id]*connection{} // a ladder may keep the rest
}

func (l *link) tagKey(from int) tagKey {
	return tagKey{l.ends[from].Port(), l.ends[1-from].Port(), l.tags[from]}
}

func (ls *links) setTag(r *route, tag uint32) {
	ls.forgetTag(r.link, r.from)
	r.link.tags[r.from] = tag
	ls.byTag[r.link.tagKey(r.from)] = r
}

func (ls *links) forgetTag(l *link, from int) {
	key := l.tagKey(from)
	if r := ls.byTag[key]; r != nil && r.link == l {
		delete(ls.byTag, key)
	}
}

// learnCore notes which end of a link is the core, if a message of kind k tells.
func (ls *links) learnCore(r *route, k *kind) {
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
