package endpoint

import (
	"github.com/busyhour/busyhour/megaco"
)

// onRequest decides what to do with a request. It answers a duplicate from the cache, refuses a
// request that cannot run, and starts the handler for any other.
//
// rest is nil, unless request is the valid start of a request that does not parse.
func (e *Endpoint) onRequest(in *inbound, request *megaco.Request, rest *unparsedRest) {
	// A registration negotiates, so a version too high in its header is no reason to refuse it.
	if v := in.message.Version; (v < 1 || v > e.config.Version) && registrationOf(request) == nil {
		e.sendTransaction(in.from, in.version, &megaco.Reply{ID: request.ID, Error: e.versionError()})
		return
	}

	fingerprint, size := fingerprintOf(request, in.size)
	if rest != nil {
		fingerprint = noFingerprint // the content of the whole request is not known
	}
	// A running request holds a goroutine's stack, its message, and its decoded form.
	const stackCost, decodedCostPerByte = 8 << 10, 16
	cost := stackCost + in.size + decodedCostPerByte*size

	e.mu.Lock()
	s := e.cache.senders[in.mid]
	if r := e.cache.findOriginal(s, in.from, request, fingerprint); r != nil {
		answer := e.answerDuplicate(in, r, fingerprint)
		e.mu.Unlock()
		e.sendAll(in.from, answer)
		return
	}

	// Each case unlocks the mutex before it sends anything.
	p := e.peers.find(in.from)
	switch {
	case rest != nil && e.cache.find(s, request.ID) != nil:
		// The ID was used from another source, or before a restart. This may still be a damaged copy of that request.
		e.mu.Unlock()
		e.sendTransaction(in.from, in.version, rest.refusal)
	case p != nil && p.awaitsOwnRegistration() && rootServices(request.Actions) == nil:
		reason := newError(codeNotRegistered, "Request received before a ServiceChange reply")
		refusal := e.refuse(in, s, request.ID, fingerprint, reason)
		e.mu.Unlock()
		e.sendAll(in.from, refusal)
	case !e.cache.canAdmit(s, p, cost):
		e.stats.Overloaded++
		refusal := e.refuse(in, s, request.ID, fingerprint, newError(codeNoResources, "Insufficient resources"))
		e.mu.Unlock()
		e.sendAll(in.from, refusal)
		e.warnOfOverload("MaxMemory", in.from.remoteAddr())
	default:
		if p == nil {
			p = e.peerAt(in.from)
		}
		r := e.cache.add(s, &in.message.From, p, request.ID, fingerprint)
		e.cache.setCost(r, cost)
		x := e.admit(in, r, request)
		x.unparsedRest = rest
		e.mu.Unlock()
		e.startWorker(x)
	}
}

// maxResentBytes bounds the bytes of kept replies that one message may ask for. Without it, a small
// message could name a long reply thousands of times.
const maxResentBytes = 256 << 10

// answerDuplicate returns the messages that answer a repeated request. After an
// acknowledgement there are none (D.1.2.2). The caller holds e.mu.
func (e *Endpoint) answerDuplicate(in *inbound, r *record, fingerprint uint64) (answer [][]byte) {
	e.stats.Duplicates++
	if r.holdsReply() && r.fingerprint == fingerprint {
		r.askedAgain = true
	}
	switch {
	case in.resentBytes >= maxResentBytes:
		// This message has been sent enough. The peer will ask again.
	case r.running != nil:
		r.running.to = in.from
		answer = e.pendingFor(r.running)
	case r.delivery != nil:
		r.delivery.to = in.from
		answer = r.delivery.nextWindow()
	case r.reply != nil:
		answer = [][]byte{r.reply}
	}
	in.resentBytes += sizeOf(answer)
	return answer
}

// refuse returns the reply to a request that will not be executed, and keeps that reply in the cache.
// The caller holds e.mu.
//
// A refusal must be kept. Otherwise a later copy of the request might be executed, after its sender
// was told that it failed. So if there is no memory to keep it, refuse returns nothing, and the sender
// will ask again.
func (e *Endpoint) refuse(in *inbound, s *sender, id uint32, fingerprint uint64, reason *megaco.Error) [][]byte {
	if !e.cache.canKeepRefusal() {
		return nil
	}
	r := e.cache.add(s, &in.message.From, nil, id, fingerprint)
	r.reply = e.encodeError(in.version, &megaco.Reply{ID: id}, reason)
	e.cache.keepReply(r, in.at)
	e.scheduleTick()
	return [][]byte{r.reply}
}

// admit makes the execution for a new request, and updates what is known about its peer. The caller holds e.mu.
func (e *Endpoint) admit(in *inbound, r *record, request *megaco.Request) *execution {
	e.stats.Executed++
	x := &execution{record: r, request: request, version: in.version, arrivedAt: in.at, to: in.from}
	r.running = x

	p := r.peer
	p.mid = r.sender.mid
	if !p.negotiated {
		p.version = in.version
	}
	if rootServices(request.Actions) != nil {
		r.sender.restarts++
		r.restarts = r.sender.restarts
		x.registration = p.beginRegistration(request, in.message.Version)
	}
	return x
}
