package endpoint

import (
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/busyhour/busyhour/megaco"
)

// A cache remembers each request from its arrival until LongTimer after its reply, so that no
// request is executed twice (H.248.1 D.1.1). No record is evicted early: when the cache is full,
// new requests are refused. The endpoint's mutex guards it.
type cache struct {
	limit     int // Config.MaxMemory
	longTimer time.Duration

	senders map[midKey]*sender
	records map[recordKey]*record
	// superseded holds the records whose ID a restarted sender has used again. They stay until
	// they expire, because a late copy of the old request may still arrive.
	superseded map[supersededKey]*record

	// The records that have been answered form a list, in order of expiry.
	oldest, newest *record

	// Refusals have a budget of their own. Otherwise, under a steady overload,
	// they would fill the cache and no request would be executed.
	used           int // bytes
	usedByRefusals int
}

// These are estimates of the bytes that each structure takes, including its entry in a map.
const (
	recordCost   = 160
	senderCost   = 512
	peerCost     = 1024
	deliveryCost = 512
)

// A midKey is a MID in a form that can be the key of a map.
type midKey struct {
	ip                  netip.Addr
	domain, device, mtp string
	port                megaco.Opt[uint16]
}

// keyOf returns the key for a MID. Names that differ only in letter case have the same key.
func keyOf(mid *megaco.Address) midKey {
	return midKey{mid.IP, strings.ToLower(mid.Domain), strings.ToLower(mid.Device), string(mid.MTP), mid.Port}
}

// cloneAddress returns a deep copy of a. The strings of a decoded address share memory with their
// message, and would keep that alive.
func cloneAddress(a megaco.Address) megaco.Address {
	a.Domain = strings.Clone(a.Domain)
	a.Device = strings.Clone(a.Device)
	a.MTP = slices.Clone(a.MTP)
	return a
}

// A sender is what the cache knows about one MID. Transaction IDs are unique only within a MID
// (D.1.2.1). A sender is not a Peer: one MID may use several ports or connections.
type sender struct {
	mid      megaco.Address
	records  int    // how many it has in the cache; at 0 the sender is removed
	memory   int    // the bytes that they take
	restarts uint32 // how many ServiceChanges of its root have been executed

	// Its records that still hold a reply form a list, for acknowledgements of wide ranges.
	firstKept, lastKept *record
}

// A recordKey identifies a request by its sender and its transaction ID.
type recordKey struct {
	sender *sender
	id     uint64 // wider than needed, because a key without padding is hashed faster
}

// A supersededKey tells apart the requests that share a sender and an ID, by their content.
type supersededKey struct {
	recordKey
	fingerprint uint64
}

// A record is what the cache knows about one request. It goes through three states: the request is
// running, then the record holds its reply, and then the reply has been acknowledged. The record
// expires in either of the last two.
type record struct {
	recordKey
	fingerprint uint64
	peer        *Peer  // where the request came from; nil if it was refused
	restarts    uint32 // sender.restarts when the request arrived
	askedAgain  bool   // whether the peer has asked for the reply since expires was set
	cost        int    // the bytes that it counts for
	expires     time.Duration

	// At most one of these is set. None is, once the reply has been acknowledged.
	running  *execution // until the handler has returned
	reply    []byte     // a reply that is one message, and needs no acknowledgement
	delivery *delivery  // any other reply

	newer              *record // in the cache's list
	prevKept, nextKept *record // in the sender's list
}

// holdsReply reports whether r has a reply that has not been acknowledged.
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

// find returns the latest record with this ID, or nil. s may be nil.
func (c *cache) find(s *sender, id uint32) *record { return c.records[recordKey{s, uint64(id)}] }

// findOriginal returns the record of the request that this one repeats, or nil if the request is new.
//
// By the standard, the MID and the transaction ID decide that. But a sender that restarts may count
// from 1 again. So a request with a known ID is still new if it differs from the one on record, and
// there is a sign of a restart. The signs are another source, and a ServiceChange of the root in
// this request or since the recorded one.
func (c *cache) findOriginal(s *sender, from route, request *megaco.Request, fingerprint uint64) *record {
	// Look for a record with the same ID and the same content.
	r := c.find(s, request.ID)
	same := r
	if r == nil || r.fingerprint != fingerprint {
		same = c.superseded[supersededKey{recordKey{s, uint64(request.ID)}, fingerprint}]
	}
	if same != nil {
		if isNewRegistration(same, from, request) {
			return nil
		}
		return same
	}
	if r == nil {
		return nil
	}

	// The ID is known, but the content differs.
	if r.restarts != s.restarts || rootServices(request.Actions) != nil {
		return nil
	}
	isSameSource := r.peer != nil && r.peer.route == from
	if isSameSource || r.fingerprint == noFingerprint { // without a fingerprint, they may not really differ
		return r
	}
	return nil
}

// isNewRegistration reports whether a request that equals the one on record begins a new control
// association, and so must be executed again.
//
// A gateway that restarts twice sends the same registration twice, and the handler must learn its new
// Peer. The sign of that is another connection, or another port after the reply was acknowledged. A
// registration that has other commands beside it is still executed only once.
func isNewRegistration(r *record, from route, request *megaco.Request) bool {
	if r.peer == nil || r.peer.route == from {
		return false
	}
	acknowledged := r.running == nil && !r.holdsReply()
	alone := len(request.Actions) == 1 && len(request.Actions[0].Commands) == 1
	return (from.stream() != nil || acknowledged) && alone && registrationOf(request) != nil
}

// canAdmit reports whether there is memory for a new request of this cost. s and p are nil for a new
// sender and a new peer.
//
// No MID or source may hold more than three times the free memory, so a flood from one leaves memory
// for the others. A flood may also come from many MIDs and sources. So the last eighth of the memory
// is only for the peers that this program has dialled or called.
func (c *cache) canAdmit(s *sender, p *Peer, cost int) bool {
	free := c.limit - c.used - cost - senderCost - peerCost
	if p == nil || !p.contacted {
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

// canKeepRefusal reports whether the budget for refusals, an eighth of the limit, has memory left.
func (c *cache) canKeepRefusal() bool { return c.usedByRefusals < c.limit/8 }

// add makes the record for a new request. s is nil for a new sender, and p is nil if the request is
// refused. An earlier record with the same ID moves to c.superseded.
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

// charge adds change to *held, the memory of a sender or a peer. The size of that sender or peer
// itself counts against the cache only while it holds something.
func (c *cache) charge(held *int, change, size int) {
	c.used -= withOverhead(*held, size) - *held
	*held += change
	c.used += withOverhead(*held, size) - *held
}

// withOverhead returns bytes plus overhead, or 0 if bytes is 0.
func withOverhead(bytes, overhead int) int {
	if bytes == 0 {
		return 0
	}
	return bytes + overhead
}

// keepReply accounts for the reply that r has just been given, and starts its LongTimer.
func (c *cache) keepReply(r *record, now time.Duration) {
	cost := recordCost + cap(r.reply)
	if r.delivery != nil {
		cost += deliveryCost + sizeOf(r.delivery.messages)
	}
	c.setCost(r, cost)
	c.enqueue(r, now)
	r.sender.linkKept(r)
}

// linkKept appends r to the sender's list of records that hold a reply.
func (s *sender) linkKept(r *record) {
	r.prevKept = s.lastKept
	if s.lastKept == nil {
		s.firstKept = r
	} else {
		s.lastKept.nextKept = r
	}
	s.lastKept = r
}

// enqueue sets r to expire after LongTimer, and puts it at the end of the list. Every record waits
// equally long, so the list stays in order.
func (c *cache) enqueue(r *record, now time.Duration) {
	r.expires = now + c.longTimer
	if c.oldest == nil {
		c.oldest = r
	} else {
		c.newest.newer = r
	}
	c.newest = r
}

// acknowledge drops the reply that r holds, if any. r may be nil. The record stays, to catch late duplicates.
func (c *cache) acknowledge(r *record) {
	if r == nil || !r.holdsReply() {
		return
	}
	if r.delivery != nil {
		r.delivery.stop()
	}
	r.reply = nil
	r.delivery = nil
	r.askedAgain = false
	c.setCost(r, recordCost)
	r.sender.unlinkKept(r)
}

// unlinkKept removes r from the sender's list of records that hold a reply.
func (s *sender) unlinkKept(r *record) {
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
	r.prevKept = nil
	r.nextKept = nil
}

// acknowledgeRange acknowledges the IDs from first to last. It stops after maxSteps steps, and returns
// how many it took.
func (c *cache) acknowledgeRange(s *sender, first, last uint32, maxSteps int) (steps int) {
	if first > last {
		return 0
	}

	// For a narrow range, look up each ID.
	if int64(last-first) < int64(maxSteps) {
		for offset := range last - first + 1 {
			c.acknowledge(c.find(s, first+offset))
		}
		return int(last-first) + 1
	}

	// For a wide range, go through the replies that the sender has yet to acknowledge.
	r := s.firstKept
	for r != nil && steps < maxSteps {
		next := r.nextKept
		if id := uint32(r.id); first <= id && id <= last {
			c.acknowledge(r) // this counts no step, because it happens only once for each reply
		} else {
			steps++
		}
		r = next
	}
	return steps
}

// expire removes the records whose LongTimer has run out.
func (c *cache) expire(now time.Duration) {
	for c.oldest != nil && c.oldest.expires <= now {
		r := c.oldest
		c.oldest = r.newer
		r.newer = nil
		if r.askedAgain {
			// The sender still asks, so it repeats for longer than LongTimer. Keep the record for another period.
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

// remove deletes a record that has left the list of expiry, and also its sender if that has no other record.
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
