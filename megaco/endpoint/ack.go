package endpoint

import (
	"slices"

	"github.com/busyhour/busyhour/megaco"
)

// An ackQueue holds the IDs of the replies that are still to be acknowledged, by peer. It has one map
// for each of the last three ticks, the newest first.
//
// So an acknowledgement that the peer did not ask for waits 2 to 3 s. The delay is for Erlang/OTP,
// which forgets a transaction completely when it is acknowledged. It would then execute any copy of
// the request that is still on its way.
type ackQueue [3]map[*Peer][]uint32

// add queues the acknowledgement of one reply.
func (q *ackQueue) add(p *Peer, id uint32) {
	if q[0] == nil {
		q[0] = map[*Peer][]uint32{}
	}
	q[0][p] = append(q[0][p], id)
}

// advance moves the queue on by one tick, and returns the IDs that are now due.
func (q *ackQueue) advance() map[*Peer][]uint32 {
	due := q[2]
	*q = ackQueue{nil, q[0], q[1]}
	return due
}

func (q *ackQueue) isEmpty() bool { return q[0] == nil && q[1] == nil && q[2] == nil }

// maxAckRanges keeps a message of acknowledgements within one packet.
const maxAckRanges = 48

// sendAcks acknowledges replies, in as few ranges and messages as it can.
func (e *Endpoint) sendAcks(to route, version int, ids []uint32) {
	slices.Sort(ids)
	for len(ids) > 0 {
		ranges, covered := firstAckRanges(ids)
		e.sendTransaction(to, version, &megaco.Ack{Ranges: ranges})
		ids = ids[covered:]
	}
}

// firstAckRanges returns the ranges for one message, and how many of the sorted ids they cover.
// It covers few enough that a peer with our own limit, maxAckSteps, reaches them all.
func firstAckRanges(ids []uint32) (ranges []megaco.AckRange, covered int) {
	ranges = []megaco.AckRange{{First: ids[0]}}
	n := 1
	for n < min(len(ids), maxAckSteps/2) && len(ranges) < maxAckRanges {
		if ids[n] == ids[n-1]+1 {
			ranges[len(ranges)-1].Last = megaco.Some(ids[n])
		} else {
			ranges = append(ranges, megaco.AckRange{First: ids[n]})
		}
		n++
	}
	return ranges, n
}

// maxAckSteps bounds the work that the acknowledgement ranges of one message can cause. A step is one
// look at a record. So a range of four billion IDs costs little more than the replies that it
// releases. A reply that is not reached expires as usual.
const maxAckSteps = 1024

// onAck releases the kept replies that a peer has acknowledged.
func (e *Endpoint) onAck(in *inbound, ack *megaco.Ack) {
	e.mu.Lock()
	defer e.mu.Unlock()
	s := e.cache.senders[in.mid]
	if s == nil {
		return
	}
	for _, r := range ack.Ranges {
		if r.Last.OK && r.Last.V != r.First {
			in.ackSteps += e.cache.acknowledgeRange(s, r.First, r.Last.V, maxAckSteps-in.ackSteps)
		} else {
			e.cache.acknowledge(e.cache.find(s, r.First))
		}
	}
}
