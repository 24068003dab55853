package endpoint

import (
	"math/rand/v2"
	"time"
)

// A roundTrip estimates how long a peer takes to reply. Its first two fields are the AAD and the ADEV
// of H.248.1 D.1.3.
type roundTrip struct {
	average, deviation time.Duration

	repeatedCalls int           // how many calls in a row have been repeated since the last sample
	leastWait     time.Duration // the least wait before a first repeat, until the next sample
}

// observe adds one measured round trip to the estimate, with the weights that TCP uses.
func (r *roundTrip) observe(sample time.Duration) {
	if r.average == 0 {
		*r = roundTrip{average: sample, deviation: sample / 2}
		return
	}
	r.repeatedCalls = 0
	r.leastWait = 0
	r.deviation += ((sample - r.average).Abs() - r.deviation) / 4
	r.average += (sample - r.average) / 8
}

// observeRepeat notes a reply to a call that was repeated after firstWait.
//
// Such a reply is no sample, because it may answer either copy. A peer that is slower than the wait
// would therefore never give a sample, and would get every request twice. So, as in Karn's algorithm,
// later calls wait longer.
func (r *roundTrip) observeRepeat(firstWait time.Duration) {
	const tooManyForLoss = 3 // so many repeats in a row point to a slow peer, not to lost packets
	r.repeatedCalls++
	if r.repeatedCalls >= tooManyForLoss {
		r.leastWait = max(r.leastWait, 2*firstWait)
	}
}

// A backoff gives the waits between the repeats of one message.
type backoff struct{ wait, limit time.Duration }

// newBackoff returns the waits that suit a peer. The caller holds e.mu.
func (e *Endpoint) newBackoff(p *Peer) backoff {
	limit := e.config.MaxRetransmit
	if p.route.stream() != nil {
		return backoff{limit, limit} // the transport repeats what it loses (D.2.3)
	}
	estimate := p.roundTrip.average + 4*p.roundTrip.deviation
	wait := max(estimate, p.roundTrip.leastWait, e.config.Retransmit)
	return backoff{min(wait, limit), limit}
}

// next doubles the wait, up to the limit, and returns it. It subtracts a random part of up to a
// quarter, so that many senders do not all repeat at the same moment.
func (b *backoff) next() time.Duration {
	b.wait = min(2*b.wait, b.limit)
	return b.wait - rand.N(b.wait/4+1)
}
