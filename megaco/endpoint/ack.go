package endpoint

import (
	"slices"

	"github.com/busyhour/busyhour/megaco"
)

// An ackQueue holds the IDs of replies that have come, for each peer and each of the last ticks.
//
// An acknowledgement that was not asked for waits 2 to 3 s. Erlang/OTP forgets a transaction
// altogether when it gets one, and would execute any copy of the request that is still on its way.
type ackQueue [3]map[*Peer][]uint32

func (q *ackQueue) add(p *Peer, id uint32) {
	if q[0] == nil {
		q[0] = map[*Peer][]uint32{}
	}
	q[0][p] = append(q[0][p], id)
}

// advance lets one tick pass, and returns what is then due.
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
		ranges := []megaco.AckRange{{First: ids[0]}}
		n := 1
		for ; n < min(len(ids), ackSteps/2) && len(ranges) < maxAckRanges; n++ {
			if ids[n] == ids[n-1]+1 {
				ranges[len(ranges)-1].Last = megaco.Some(ids[n])
			} else {
				ranges = append(ranges, megaco.AckRange{First: ids[n]})
			}
		}
		e.sendTransaction(to, version, &megaco.Ack{Ranges: ranges})
		ids = ids[n:]
	}
}

// ackSteps bounds the searching for the ranges of one message. A range of four billion then
// costs little more than the replies that it releases, and one that is not reached waits to expire.
const ackSteps = 1024

func (e *Endpoint) onAck(in *inbound, ack *megaco.Ack) {
	e.mu.Lock()
	defer e.mu.Unlock()
	s := e.cache.senders[in.mid]
	if s == nil {
		return
	}
	for _, r := range ack.Ranges {
		if r.Last.OK && r.Last.V != r.First {
			in.ackSteps += e.cache.acknowledgeRange(s, r.First, r.Last.V, ackSteps-in.ackSteps)
		} else {
			e.cache.acknowledge(e.cache.find(s, r.First))
		}
	}
}
