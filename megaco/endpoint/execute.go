package endpoint

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/busyhour/busyhour/megaco"
)

// An execution is a request that the handler works on.
type execution struct {
	record       *record
	request      *megaco.Request
	version      int
	arrivedAt    time.Duration
	registration *registration // if the request is one
	faultyRest   *faultyRest   // if the request is the start of one that does not parse
	reply        megaco.Reply  // here, to save an allocation

	// The endpoint's mutex guards the rest.
	to          route // the source of the request's latest copy
	sentPending bool
	noPending   bool // the handler has returned, or run out of time
	timer       *time.Timer
}

// maxRepeated is how many bytes of kept replies one message may ask for. It could name a long one thousands of times.
const maxRepeated = 256 << 10

// onRequest starts a new request, or answers one that is repeated or cannot run.
// Rest is nil, unless the request is the start of one that does not parse.
func (e *Endpoint) onRequest(in *inbound, request *megaco.Request, rest *faultyRest) {
	// A registration negotiates, so a version too high in its header is no reason to refuse it.
	if v := in.message.Version; (v < 1 || v > e.config.Version) && registrationOf(request) == nil {
		e.sendTransaction(in.from, in.version, &megaco.Reply{ID: request.ID, Error: e.versionError()})
		return
	}
	fingerprint, size := fingerprintOf(request, in.size)
	if rest != nil {
		fingerprint = noFingerprint // what the whole request says is not known
	}
	// A running request holds a goroutine's stack, its message, and its decoded form.
	cost := 8<<10 + in.size + 16*size

	e.mu.Lock()
	s := e.cache.senders[in.mid]
	if r := e.cache.original(s, in.from, request, fingerprint); r != nil {
		answer := e.answerDuplicate(in, r, fingerprint)
		e.mu.Unlock()
		e.sendAll(in.from, answer)
		return
	}
	p := e.peers.find(in.from)
	switch {
	case rest != nil && e.cache.find(s, request.ID) != nil:
		// The ID was used from another source, or before a restart. This may still be a damaged copy of that request.
		e.mu.Unlock()
		e.sendTransaction(in.from, in.version, rest.refusal)
	case p != nil && p.awaitsOwnRegistration() && rootServices(request.Actions) == nil:
		refusal := e.refuse(in, s, request.ID, fingerprint, newError(codeNotRegistered, "Request received before a ServiceChange reply"))
		e.mu.Unlock()
		e.sendAll(in.from, refusal)
	case !e.cache.hasRoom(s, p, cost):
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
		x.faultyRest = rest
		e.mu.Unlock()
		e.startWorker(x)
	}
}

// answerDuplicate returns the messages that answer a repeated request. After an
// acknowledgement there are none (D.1.2.2). The caller holds e.mu.
func (e *Endpoint) answerDuplicate(in *inbound, r *record, fingerprint uint64) (answer [][]byte) {
	e.stats.Duplicates++
	if r.holdsReply() && r.fingerprint == fingerprint {
		r.askedAgain = true
	}
	switch {
	case in.repeated >= maxRepeated:
	case r.running != nil:
		r.running.to = in.from
		answer = e.pendingFor(r.running)
	case r.delivery != nil:
		r.delivery.to = in.from
		answer = r.delivery.repeat()
	case r.reply != nil:
		answer = [][]byte{r.reply}
	}
	in.repeated += sizeOf(answer)
	return answer
}

// refuse returns the reply to a request that will not be executed, and keeps it. If it cannot be
// kept there is none, and the sender will ask again. Otherwise a later copy of the request
// might be executed after its sender was told that it failed. The caller holds e.mu.
func (e *Endpoint) refuse(in *inbound, s *sender, id uint32, fingerprint uint64, reason *megaco.Error) [][]byte {
	if !e.cache.hasRoomForRefusal() {
		return nil
	}
	r := e.cache.add(s, &in.message.From, nil, id, fingerprint)
	r.reply = e.encodeError(in.version, &megaco.Reply{ID: id}, reason)
	e.cache.keep(r, in.at)
	e.scheduleTick()
	return [][]byte{r.reply}
}

// admit notes what a new request tells of its peer, and returns its execution. The caller holds e.mu.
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

// maxIdleWorkers is how many goroutines wait for another request. A new one would have to grow its stack.
const maxIdleWorkers = 128

// startWorker gives an execution a goroutine of its own. Only a reading goroutine calls it.
func (e *Endpoint) startWorker(x *execution) {
	if s := x.record.peer.route.stream(); s != nil {
		s.handlers.Add(1)
	}
	select {
	case e.work <- x:
	default:
		e.goroutines.Go(func() { e.runWorker(x) })
	}
}

func (e *Endpoint) runWorker(x *execution) {
	for x != nil {
		e.execute(x)
		x = e.awaitWork()
	}
}

// awaitWork returns the next execution, or nil if the worker is not needed.
func (e *Endpoint) awaitWork() *execution {
	idle := e.idleWorkers.Add(1)
	defer e.idleWorkers.Add(-1)
	if idle > maxIdleWorkers {
		return nil
	}
	select {
	case x := <-e.work:
		return x
	case <-e.ctx.Done():
		return nil
	}
}

var errHandlerExited = errors.New("the handler did not return")

// execute runs the handler, and replies however that ends.
func (e *Endpoint) execute(x *execution) {
	ctx, cancel := context.WithCancelCause(e.ctx)
	e.mu.Lock()
	x.timer = time.AfterFunc(min(e.config.PendingAfter, e.config.PendingLimit), func() { e.onSlowHandler(x, cancel) })
	e.mu.Unlock()

	var actions []megaco.Action
	err := errHandlerExited
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
		x.reply = megaco.Reply{ID: uint32(x.record.id), Actions: actions}
		if err != nil {
			x.reply.Actions, x.reply.Error = nil, e.descriptorFor(ctx, x, err)
		} else if x.faultyRest != nil {
			x.reply.Actions = x.faultyRest.appendError(actions)
		}
		cancel(nil)
		e.conclude(x)
	}()
	actions, err = e.config.Handler(ctx, x.record.peer, x.request)
}

// descriptorFor turns a handler's error into one for the peer, which is not told our internals.
func (e *Endpoint) descriptorFor(ctx context.Context, x *execution, err error) *megaco.Error {
	if descriptor, _ := errors.AsType[*megaco.Error](err); descriptor != nil {
		return newError(descriptor.Code, descriptor.Text)
	}
	if e.ctx.Err() == nil {
		e.logFailure(x, "the handler failed", err)
	}
	if descriptor, ok := errors.AsType[*megaco.Error](context.Cause(ctx)); ok {
		return descriptor
	}
	return newError(codeInternal, "Internal software failure")
}

func (e *Endpoint) logFailure(x *execution, what string, err error) {
	e.config.Logger.Error("megaco: "+what, "peer", x.record.peer.Addr(), "transaction", x.record.id, "error", err)
}

// onSlowHandler sends Pending, or past the limit tells the handler to stop (8.2.3).
func (e *Endpoint) onSlowHandler(x *execution, cancel context.CancelCauseFunc) {
	left := x.arrivedAt + e.config.PendingLimit - e.now()
	e.mu.Lock()
	if left <= 0 {
		x.noPending = true
	}
	if !x.noPending {
		x.timer.Reset(min(e.config.PendingAfter, left))
	}
	to, pending := x.to, e.pendingFor(x)
	e.mu.Unlock()
	e.sendAll(to, pending)
	if left <= 0 {
		cancel(newError(codePendingLimit, "Number of TransactionPendings exceeded"))
	}
}

// pendingFor returns the Pending to send for an execution, if any. The caller holds e.mu.
func (e *Endpoint) pendingFor(x *execution) [][]byte {
	if x.noPending {
		return nil
	}
	x.sentPending = true
	message, _ := e.encode(x.version, &megaco.Pending{ID: uint32(x.record.id)}) // New has tried this
	return [][]byte{message}
}
