package endpoint

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/busyhour/busyhour/megaco"
)

// An execution is a request that the handler is working on.
type execution struct {
	record       *record
	request      *megaco.Request
	version      int
	arrivedAt    time.Duration
	registration *registration // set if the request is a registration
	unparsedRest *unparsedRest // set if the request is the start of one that does not parse
	reply        megaco.Reply  // not a pointer, to save an allocation

	// The endpoint's mutex guards the rest.
	to          route // the source of the request's latest copy
	sentPending bool
	noPending   bool        // send no more Pendings: the handler has returned, or has run out of time
	timer       *time.Timer // calls onSlowHandler
}

// maxIdleWorkers is the most goroutines that may wait for another request. Reusing a goroutine saves
// growing a new stack.
const maxIdleWorkers = 128

// startWorker runs an execution on an idle worker, or else on a new goroutine. Only a reading
// goroutine calls it.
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

// runWorker runs x, and then further executions for as long as it is needed.
func (e *Endpoint) runWorker(x *execution) {
	for x != nil {
		e.execute(x)
		x = e.awaitWork()
	}
}

// awaitWork waits for the next execution. It returns nil if enough workers are idle already, or the
// endpoint is closed.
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

// errHandlerExited is the failure of a handler that called runtime.Goexit.
var errHandlerExited = errors.New("the handler did not return")

// execute runs the handler and sends the reply. It replies even if the handler panics or exits its goroutine.
func (e *Endpoint) execute(x *execution) {
	ctx, cancel := context.WithCancelCause(e.ctx)
	e.mu.Lock()
	x.timer = time.AfterFunc(min(e.config.PendingAfter, e.config.PendingLimit), func() { e.onSlowHandler(x, cancel) })
	e.mu.Unlock()

	var actions []megaco.Action
	err := errHandlerExited // stays if the handler calls runtime.Goexit
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
		x.reply = megaco.Reply{ID: uint32(x.record.id), Actions: actions}
		if err != nil {
			x.reply.Actions = nil
			x.reply.Error = e.errorForPeer(ctx, x, err)
		} else if x.unparsedRest != nil {
			x.reply.Actions = x.unparsedRest.appendError(actions)
		}
		cancel(nil)
		e.finishExecution(x)
	}()
	actions, err = e.config.Handler(ctx, x.record.peer, x.request)
}

// errorForPeer returns the Error descriptor to send for a handler's error. An error that is not a
// *megaco.Error is logged, and the peer gets a general one that reveals no details.
func (e *Endpoint) errorForPeer(ctx context.Context, x *execution, err error) *megaco.Error {
	if descriptor, _ := errors.AsType[*megaco.Error](err); descriptor != nil {
		return newError(descriptor.Code, descriptor.Text)
	}
	if e.ctx.Err() == nil {
		e.logFailure(x, "the handler failed", err)
	}
	if descriptor, ok := errors.AsType[*megaco.Error](context.Cause(ctx)); ok {
		return descriptor // from onSlowHandler
	}
	return newError(codeInternal, "Internal software failure")
}

// logFailure logs a problem with the handler, at the level for errors.
func (e *Endpoint) logFailure(x *execution, what string, err error) {
	e.config.Logger.Error("megaco: "+what, "peer", x.record.peer.Addr(), "transaction", x.record.id, "error", err)
}

// onSlowHandler runs when the timer of an execution fires. It sends a Pending. After PendingLimit it
// cancels the handler's context instead (8.2.3).
func (e *Endpoint) onSlowHandler(x *execution, cancel context.CancelCauseFunc) {
	left := x.arrivedAt + e.config.PendingLimit - e.now()
	e.mu.Lock()
	if left <= 0 {
		x.noPending = true
	}
	if !x.noPending {
		x.timer.Reset(min(e.config.PendingAfter, left))
	}
	to := x.to
	pending := e.pendingFor(x)
	e.mu.Unlock()
	e.sendAll(to, pending)
	if left <= 0 {
		cancel(newError(codePendingLimit, "Number of TransactionPendings exceeded"))
	}
}

// pendingFor returns the Pending to send for an execution, or nil if no more are to be sent. The
// caller holds e.mu.
func (e *Endpoint) pendingFor(x *execution) [][]byte {
	if x.noPending {
		return nil
	}
	x.sentPending = true
	message, _ := e.encode(x.version, &megaco.Pending{ID: uint32(x.record.id)}) // New has checked that this succeeds
	return [][]byte{message}
}
