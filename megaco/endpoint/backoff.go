package endpoint

import (
	"math/rand/v2"
	"time"
)

// roundTrip estimates how long a peer takes to reply: the AAD and ADEV of H.248.1 D.1.3.
type roundTrip struct {
	average, deviation time.Duration

	repeatedCalls int           // since the last sample
	leastWait     time.Duration // before a first repeat, until the next sample
}

// observe takes a sample, with the weights that TCP uses.
func (r *roundTrip) observe(sample time.Duration) {
	if r.average == 0 {
		*r = roundTrip{average: sample, deviation: sample / 2}
		return
	}
	r.repeatedCalls, r.leastWait = 0, 0
	r.deviation += ((sample - r.average).Abs() - r.deviation) / 4
	r.average += (sample - r.average) / 8
}

// observeRepeat notes the reply to a call that was repeated after firstWait. That is no sample, since
// it is unknown which copy was answered. So a peer that is slower than the wait would never give
// one, and get every request twice. As in Karn's algorithm, later calls wait longer instead.
func (r *roundTrip) observeRepeat(firstWait time.Duration) {
	const tooManyForLoss = 3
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
	return backoff{min(max(estimate, p.roundTrip.leastWait, e.config.Retransmit), limit), limit}
}

// next doubles the wait, and returns it less up to a quarter, so that senders do not keep in step.
func (b *backoff) next() time.Duration {
	b.wait = min(2*b.wait, b.limit)
	return b.wait - rand.N(b.wait/4+1)
}
