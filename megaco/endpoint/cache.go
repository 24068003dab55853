package endpoint

import (
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/busyhour/busyhour/megaco"
)

// A cache remembers each request from when it arrives until LongTimer after its reply, so
// that none is executed twice (H.248.1 D.1.1). Nothing leaves it early: when it is full,
// new requests are refused.
type cache struct {
	limit     int
	longTimer time.Duration

	senders map[midKey]*sender
	records map[recordKey]*record
	// superseded holds the records whose ID a restarted sender has used again.
	superseded map[supersededKey]*record

	oldest, newest *record // of the answered records, which are listed in order of expiry

	used           int
	usedByRefusals int // apart, or under a steady overload they would keep all else out
}

// About how many bytes each thing takes, with its place in a map.
const (
	recordCost   = 160
	senderCost   = 512
	peerCost     = 1024
	deliveryCost = 512
)

// A midKey is a MID in a form that == compares.
type midKey struct {
	ip                  netip.Addr
	domain, device, mtp string
	port                megaco.Opt[uint16]
}

func keyOf(mid *megaco.Address) midKey {
	return midKey{mid.IP, strings.ToLower(mid.Domain), strings.ToLower(mid.Device), string(mid.MTP), mid.Port}
}

// cloneAddress returns a copy that does not keep a whole decoded message alive.
func cloneAddress(a megaco.Address) megaco.Address {
	a.Domain, a.Device, a.MTP = strings.Clone(a.Domain), strings.Clone(a.Device), slices.Clone(a.MTP)
	return a
}

// A sender is a MID, within which transaction IDs are unique (D.1.2.1).
type sender struct {
	mid      megaco.Address
	records  int
	memory   int
	restarts uint32 // how many ServiceChanges of its root have been executed

	firstKept, lastKept *record // of those that still hold a reply
}

type recordKey struct {
	sender *sender
	id     uint64 // as wide as a pointer, since a key without padding hashes faster
}

type supersededKey struct {
	recordKey
	fingerprint uint64
}

// A record is what is known of one request. It is running, or else holds its reply, or else was acknowledged.
type record struct {
	recordKey
	fingerprint uint64
	peer        *Peer  // where it came from; nil if it was refused
	restarts    uint32 // of the sender, when it came
	askedAgain  bool   // whether its reply was repeated since its expiry was set
	cost        int
	expires     time.Duration

	running  *execution
	reply    []byte    // a reply that is one message, and needs no acknowledgement
	delivery *delivery // any other

	newer              *record // in the cache's list
	prevKept, nextKept *record // in the sender's list
}

func (r *record) holdsReply() bool { return r.reply != nil || r.delivery != nil }

func newCache(limit int, longTimer time.Duration) cache {
	return cache{
		limit:      limit,
		longTimer:  longTimer,
		senders:    map[midKey]*sender{},
		records:    map[recordKey]*record{},
		superseded: map[supersededKey]*record{},
	}
}

func (c *cache) find(s *sender, id uint32) *record { return c.records[recordKey{s, uint64(id)}] }

// original returns the record of which a request is a repeat, or nil if the request is new.
//
// By the standard, the MID and the ID decide. But a sender that restarts may count from 1
// again. So a request is also new if it differs from the one on record and there is a sign
// of a restart: it has another source, or it is or follows a ServiceChange of the root.
func (c *cache) original(s *sender, from route, request *megaco.Request, fingerprint uint64) *record {
	r := c.find(s, request.ID)
	same := r
	if r == nil || r.fingerprint != fingerprint {
		same = c.superseded[supersededKey{recordKey{s, uint64(request.ID)}, fingerprint}]
	}
	if same != nil {
		if registersAnew(same, from, request) {
			return nil
		}
		return same
	}
	if r == nil || r.restarts != s.restarts || rootServices(request.Actions) != nil {
		return nil
	}
	isSameSource := r.peer != nil && r.peer.route == from
	if isSameSource || r.fingerprint == noFingerprint { // without a fingerprint, nothing shows that they differ
		return r
	}
	return nil
}

// registersAnew reports whether a request, though the same as the one on record, begins another
// control association. A gateway that restarts twice sends the same registration twice, and the
// handler must learn of its new peer. The sign is another connection, or another port after an
// acknowledgement. A registration with other commands beside it is still executed only once.
func registersAnew(r *record, from route, request *megaco.Request) bool {
	if r.peer == nil || r.peer.route == from {
		return false
	}
	acknowledged := r.running == nil && !r.holdsReply()
	alone := len(request.Actions) == 1 && len(request.Actions[0].Commands) == 1
	return (from.stream() != nil || acknowledged) && alone && registrationOf(request) != nil
}

// hasRoom reports whether a request of that cost may run. The sender and the peer are nil if they are new.
//
// No one MID or source may hold more than three times what is free, so a flood leaves room
// for others. Against a flood from many of both, the last eighth is for the peers that the
// program itself talks to.
func (c *cache) hasRoom(s *sender, p *Peer, cost int) bool {
	free := c.limit - c.used - cost - senderCost - peerCost
	if p == nil || !p.wanted {
		free -= c.limit / 8
	}
	held := 0
	if s != nil {
		held = s.memory
	}
	if p != nil {
		held = max(held, p.memory)
	}
	return held/3 <= free
}

func (c *cache) hasRoomForRefusal() bool { return c.usedByRefusals < c.limit/8 }

// add records a new request. The sender is nil if it is new, and the peer if the request is refused.
func (c *cache) add(s *sender, mid *megaco.Address, p *Peer, id uint32, fingerprint uint64) *record {
	if s == nil {
		s = &sender{mid: cloneAddress(*mid)}
		c.senders[keyOf(&s.mid)] = s
	}
	s.records++
	r := &record{recordKey: recordKey{s, uint64(id)}, fingerprint: fingerprint, peer: p, restarts: s.restarts}
	if earlier := c.records[r.recordKey]; earlier != nil {
		c.superseded[supersededKey{earlier.recordKey, earlier.fingerprint}] = earlier
	}
	c.records[r.recordKey] = r
	return r
}

// setCost changes how many bytes a record counts for.
func (c *cache) setCost(r *record, cost int) {
	change := cost - r.cost
	if r.peer == nil {
		c.usedByRefusals += withOverhead(cost, senderCost) - withOverhead(r.cost, senderCost)
	} else {
		c.used += change
		c.charge(&r.sender.memory, change, senderCost)
		c.charge(&r.peer.memory, change, peerCost)
	}
	r.cost = cost
}

// charge changes what a sender or a peer holds. Its own size counts while it holds anything.
func (c *cache) charge(held *int, change, size int) {
	c.used -= withOverhead(*held, size) - *held
	*held += change
	c.used += withOverhead(*held, size) - *held
}

func withOverhead(bytes, overhead int) int {
	if bytes == 0 {
		return 0
	}
	return bytes + overhead
}

// keep starts the LongTimer of a record that has just been given its reply.
func (c *cache) keep(r *record, now time.Duration) {
	cost := recordCost + cap(r.reply)
	if r.delivery != nil {
		cost += deliveryCost + sizeOf(r.delivery.messages)
	}
	c.setCost(r, cost)
	c.enqueue(r, now)

	s := r.sender
	r.prevKept = s.lastKept
	if s.lastKept == nil {
		s.firstKept = r
	} else {
		s.lastKept.nextKept = r
	}
	s.lastKept = r
}

func (c *cache) enqueue(r *record, now time.Duration) {
	r.expires = now + c.longTimer
	if c.oldest == nil {
		c.oldest = r
	} else {
		c.newest.newer = r
	}
	c.newest = r
}

// acknowledge drops a record's reply, if there is one. The record stays, to catch late duplicates.
func (c *cache) acknowledge(r *record) {
	if r == nil || !r.holdsReply() {
		return
	}
	if r.delivery != nil {
		r.delivery.stop()
	}
	r.reply, r.delivery, r.askedAgain = nil, nil, false
	c.setCost(r, recordCost)

	s := r.sender
	if r.prevKept == nil {
		s.firstKept = r.nextKept
	} else {
		r.prevKept.nextKept = r.nextKept
	}
	if r.nextKept == nil {
		s.lastKept = r.prevKept
	} else {
		r.nextKept.prevKept = r.prevKept
	}
	r.prevKept, r.nextKept = nil, nil
}

// acknowledgeRange acknowledges from first to last in at most maxSteps, and returns how many it took.
func (c *cache) acknowledgeRange(s *sender, first, last uint32, maxSteps int) (steps int) {
	if first > last {
		return 0
	}
	if int64(last-first) < int64(maxSteps) {
		for offset := range last - first + 1 {
			c.acknowledge(c.find(s, first+offset))
		}
		return int(last-first) + 1
	}
	for r := s.firstKept; r != nil && steps < maxSteps; {
		next := r.nextKept
		if id := uint32(r.id); first <= id && id <= last {
			c.acknowledge(r) // no step, since it can happen only once for each reply
		} else {
			steps++
		}
		r = next
	}
	return steps
}

// expire forgets the records whose LongTimer has run out.
func (c *cache) expire(now time.Duration) {
	for c.oldest != nil && c.oldest.expires <= now {
		r := c.oldest
		c.oldest, r.newer = r.newer, nil
		if r.askedAgain {
			// The sender may repeat for longer than the standard suggests.
			r.askedAgain = false
			c.enqueue(r, now)
		} else {
			c.remove(r)
		}
	}
	if c.oldest == nil {
		c.newest = nil
	}
}

func (c *cache) remove(r *record) {
	c.acknowledge(r)
	c.setCost(r, 0)
	if c.records[r.recordKey] == r {
		delete(c.records, r.recordKey)
	} else {
		delete(c.superseded, supersededKey{r.recordKey, r.fingerprint})
	}
	r.sender.records--
	if r.sender.records == 0 {
		delete(c.senders, keyOf(&r.sender.mid))
	}
}
