package ngap

import (
	"time"

	"github.com/busyhour/busyhour/internal/nas"
	"github.com/busyhour/busyhour/internal/nas/security"
	"github.com/busyhour/busyhour/internal/workload/ngap/network"
	"github.com/busyhour/busyhour/internal/workload/ngap/pdu"
	"github.com/busyhour/busyhour/internal/workload/ngap/timers"
)

// A ue is a phone, together with what its gNB knows of it.
//
// It runs one procedure at a time. That is usually a step of its flow, but may be one that the
// network calls for, such as the answer to paging. When one ends, advance decides what comes next.
type ue struct {
	run *run
	network.Subscriber
	index       int // among the subscribers
	sucisTaken  int
	nextInQueue *ue

	// Its flow.
	flow       *Flow // or nil
	step       int
	flowDue    time.Duration
	stepDue    time.Duration // while it holds, when the hold will end
	signalling time.Duration // that the flow has spent in procedures
	hold       timers.Timer[ue]
	restarts   int  // of steps that a release cut off
	isMeasured bool // the flow began after the warm-up
	isLeaving  bool // it has no flow, and is to deregister
	isFree     bool // it is in the queue for another flow

	// Its procedure.
	procedure    procedure
	isStep       bool // of the flow
	beganIn      phase
	isBackingOff bool // it waits to try again
	retries      int
	lastStatus   nas.MMCause // of a 5GMM status that came during it, or 0
	began        time.Duration
	guard        timers.Timer[ue]

	// Its connection.
	gnb      *gnb
	ranID    pdu.RANID // or 0 while it is idle
	isSecure bool      // a message with a right MAC has come on it
	hasAMFID bool
	amfID    pdu.AMFID

	// Its registration.
	isRegistered bool
	mustRegister bool  // the network has deregistered it, and told it to register again
	mustUpdate   bool  // a Configuration update command has asked for a registration
	updatesAsked uint8 // such commands since its flow last went on
	guti         nas.GUTI
	suci         nas.SUCI      // while it registers
	updateEvery  time.Duration // T3512, or 0 for never
	update       timers.Timer[ue]

	// Its security.
	security  security.Context
	keySet    nas.KeySetID // of that context
	kamf      security.Key256
	challenge challenge

	// Its PDU sessions.
	sessions    nas.SessionSet
	active      nas.SessionSet    // those that have resources in the gNB
	transaction nas.SessionHeader // of its last request
}

// The timers of TS 24.501 clause 10, and our own where it has none.
const (
	t3510 = 15 * time.Second // registration
	t3511 = 10 * time.Second // between attempts to register
	t3517 = 15 * time.Second // service request
	t3521 = 15 * time.Second // deregistration
	t3580 = 16 * time.Second // PDU session establishment
	t3582 = 16 * time.Second // PDU session release

	setupTimeout   = 15 * time.Second // for NG Setup, and for an AMF that has gone to come back
	ngapTimeout    = 15 * time.Second // for the answer to a gNB's other requests
	pagingTimeout  = 15 * time.Second
	closingTimeout = 2 * time.Second
	leavingTimeout = 5 * time.Second // for any success, once the load is over
)

var guardTimes = [procedures]time.Duration{
	register: t3510, update: t3510, service: t3517, paging: t3517, deregister: t3521, session: t3580, release: t3582,
	idle: ngapTimeout, reset: ngapTimeout,
}

// timer returns how long a timer runs in this load.
func (l *Load) timer(standard time.Duration) time.Duration {
	if l.Timeout > 0 {
		return l.Timeout
	}
	return standard
}

// beginFlow starts the flow at an index of the scenario.
func (u *ue) beginFlow(flow int, due time.Duration) {
	r := u.run
	u.endProcedure() // one that the network called for after its last flow
	u.isFree, u.isLeaving, u.mustRegister = false, false, false
	u.mustUpdate, u.updatesAsked = false, 0
	u.flow = &r.Scenario.Flows[flow]
	u.step, u.restarts, u.signalling = 0, 0, 0
	u.flowDue, u.stepDue = due, due
	u.isMeasured = r.phase == measuring
	r.flowing++
	r.tally.addFlow(flow, u.isMeasured)
	u.advance()
}

// advance does whatever comes next, if the UE is free to.
func (u *ue) advance() {
	switch {
	case u.procedure != noProcedure:
	case u.isLeaving:
		u.leave()
	case u.mustRegister:
		u.mustRegister = false
		u.begin(register, u.run.now)
	case u.mustUpdate && u.isConnected():
		u.beginClosing() // the registration follows the release (TS 24.501 clause 5.4.4.3)
	case u.mustUpdate:
		u.begin(update, u.run.now)
	case u.flow != nil && !u.hold.IsRunning():
		u.takeStep()
	}
}

func (u *ue) takeStep() {
	u.updatesAsked = 0
	for u.step < len(u.flow.steps) && u.isNeedless(u.flow.steps[u.step].procedure) {
		u.run.tally.events[skippedStep]++
		u.step++
	}
	if u.step == len(u.flow.steps) {
		u.completeFlow()
		u.retire()
		return
	}
	switch s := u.flow.steps[u.step]; {
	case s.procedure == hold || s.procedure == paging:
		u.beginHold(s)
	case (s.procedure == session || s.procedure == release) && !u.isConnected():
		u.begin(service, u.stepDue)
	default:
		u.isStep = true
		u.begin(s.procedure, u.stepDue)
	}
}

// isNeedless reports whether the network has already brought about what a step is for.
func (u *ue) isNeedless(p procedure) bool {
	switch p {
	case idle, reset:
		return !u.isConnected()
	case service, paging, update:
		return u.isConnected()
	case release:
		return u.sessions == 0
	}
	return false
}

// beginHold has the UE hold, or wait to be paged.
func (u *ue) beginHold(s step) {
	r := u.run
	if r.cutsHoldsShort() {
		u.stopHolding()
		return
	}
	wait := s.wait.draw(r.random)
	if s.procedure == paging && wait == 0 {
		wait = r.timer(pagingTimeout)
	}
	u.stepDue = r.now + wait
	r.holds.Start(&u.hold, u, u.stepDue)
}

func (u *ue) isAwaitingPaging() bool {
	return u.hold.IsRunning() && u.flow.steps[u.step].procedure == paging
}

func (u *ue) onHoldExpired() {
	if u.flow.steps[u.step].procedure == paging {
		u.run.tally.steps[paging].requests++
		u.failIn(paging, notPaged)
		return
	}
	u.step++
	u.advance()
}

// stopHolding ends a flow at a hold, because the load is ending.
func (u *ue) stopHolding() {
	if u.run.phase == draining {
		u.run.tally.events[cutShort]++
		u.completeFlow()
	} else {
		u.abandonFlow()
	}
	u.awaitDeregistration()
}

func (u *ue) completeFlow() {
	if u.isMeasured {
		due := u.flowDue - u.run.measuredFrom
		u.run.tally.flows.AddSuccess(due, due+u.signalling)
	}
	u.endFlow()
}

// abandonFlow ends any flow that the UE has, because the load has been stopped. After Ctrl-C, that is no fault of the core.
func (u *ue) abandonFlow() {
	r := u.run
	switch {
	case u.flow == nil:
		return
	case r.abortReason != "":
		u.failUnfinished()
	case u.isMeasured:
		due := u.flowDue - r.measuredFrom
		r.tally.flows.AddAbandoned(due, due+u.signallingSoFar())
		u.endFlow()
	default:
		u.endFlow()
	}
	u.awaitDeregistration()
}

// failUnfinished fails the flow, and leaves any procedure to run on unmeasured.
func (u *ue) failUnfinished() {
	p, f := u.procedure, unfinished
	if p == noProcedure || p == closing {
		p = hold
		f.isTimeout = false // it was waiting for nothing
		u.beganIn = u.run.phase
	}
	u.countFailure(p, f)
	u.failFlow(f)
}

func (u *ue) signallingSoFar() time.Duration { return u.signalling + max(0, u.run.now-u.stepDue) }

func (u *ue) endFlow() {
	u.run.holds.Stop(&u.hold)
	u.flow = nil
	u.isStep = false
	u.run.flowing--
}

// retire offers the subscriber for another flow.
func (u *ue) retire() {
	r := u.run
	if r.reusesSubscribers() && r.phase < draining && !u.isFree {
		u.isFree = true
		r.free.push(u)
	}
}

// awaitDeregistration has the UE leave after its procedure, or if it has none, when its turn comes.
func (u *ue) awaitDeregistration() {
	if !u.isLeaving && u.procedure == noProcedure {
		u.run.stopped.push(u)
	}
	u.isLeaving = true
}

// leave takes the next step in leaving nothing of the UE in the core.
func (u *ue) leave() {
	switch {
	case u.isRegistered:
		u.begin(deregister, u.run.now)
	case u.isConnected() && u.hasAMFID:
		u.requestRelease()
		u.beginClosing()
	default:
		u.disconnect()
		u.isLeaving = false
		u.retire()
	}
}

// begin begins a procedure that was due at a time.
func (u *ue) begin(p procedure, due time.Duration) {
	r := u.run
	r.busy++
	u.procedure = p
	u.began = due
	u.beganIn = r.phase
	u.retries = 0
	u.lastStatus = 0
	if u.isLeaving {
		u.beganIn = leaving
	} else {
		r.tally.steps[p].requests++
	}
	u.attempt()
}

// attempt sends the procedure's request, and starts its timer.
func (u *ue) attempt() {
	r := u.run
	if r.gnbsUp == 0 {
		u.fail(associationLost)
		return
	}
	r.guards.Start(&u.guard, u, r.now+r.timer(guardTimes[u.procedure]))
	u.sendRequest()
}

// beginClosing waits for the AMF to release the connection.
func (u *ue) beginClosing() {
	r := u.run
	r.busy++
	u.procedure = closing
	r.guards.Start(&u.guard, u, r.now+min(closingTimeout, r.timer(closingTimeout)))
}

func (u *ue) endClosing() {
	u.endProcedure()
	if u.flow != nil && !u.hold.IsRunning() {
		u.stepDue = u.run.now
	}
	u.advance()
}

func (u *ue) endProcedure() {
	if u.procedure == noProcedure {
		return
	}
	u.run.busy--
	u.run.guards.Stop(&u.guard)
	u.procedure = noProcedure
	u.isStep, u.isBackingOff = false, false
	u.suci = nas.SUCI{}
	u.challenge = challenge{}
}

// succeed ends the procedure well.
func (u *ue) succeed() {
	r, p := u.run, u.procedure
	r.lastSuccess = r.now
	r.silentUEs = 0
	r.tally.addSuccess(p, u.beganIn, r.now-u.began)
	if u.flow != nil && !u.hold.IsRunning() {
		u.signalling = u.signallingSoFar()
		u.stepDue = r.now
	}
	if u.isStep {
		u.step++
	}
	if p == update {
		u.mustUpdate = false
	}
	u.endProcedure()
	if p == deregister || p == update {
		u.beginClosing()
	}
	u.advance()
}

// fail ends the procedure, or else the hold, and the flow with it.
func (u *ue) fail(f failure) {
	switch u.procedure {
	case closing:
		u.disconnect()
		u.endClosing()
	case noProcedure:
		u.failIn(hold, f)
	default:
		u.failIn(u.procedure, f)
	}
}

func (u *ue) failIn(p procedure, f failure) {
	r := u.run
	if u.procedure != p {
		u.beganIn, u.began = r.phase, r.now
	}
	isCounted := u.beganIn != leaving && !u.isLeaving
	if isCounted {
		u.countFailure(p, f)
	}
	if u.flow != nil {
		u.failFlow(f)
	}
	u.endProcedure()

	// A core that does not answer would not answer a deregistration either.
	if f.isTimeout {
		u.abortConnection()
	}
	if u.isRegistered && (f.isTimeout || p == deregister || r.gnbsUp == 0) {
		r.tally.events[leftRegistered]++
		u.forgetRegistration()
	}
	u.isLeaving, u.mustRegister, u.mustUpdate = true, false, false
	u.advance()
}

func (u *ue) countFailure(p procedure, f failure) {
	r := u.run
	r.tally.addFailure(p, u.beganIn, f, u.IMSI)
	if f.isTimeout && u.beganIn != warmingUp {
		r.tally.steps[p].latency.Add(int64(r.now - u.began))
	}
}

func (u *ue) failFlow(f failure) {
	r := u.run
	due := u.flowDue - r.measuredFrom
	switch {
	case !u.isMeasured:
	case f.isTimeout:
		r.tally.flows.AddTimeout(due, due+u.signallingSoFar())
	default:
		r.tally.flows.AddFailure(r.now - r.measuredFrom)
	}
	u.endFlow()
}

func (u *ue) onGuardExpired() {
	r := u.run
	switch {
	case u.procedure == closing:
		u.abortConnection()
		u.endClosing()
	case u.isBackingOff:
		u.isBackingOff = false
		u.attempt()
	case u.retries == r.Retries || u.isLeaving:
		u.fail(u.unanswered())
		r.noteSilence()
	default:
		u.retries++
		r.tally.events[retransmission]++
		u.retry()
	}
}

// retry tries again. An unanswered registration is given up with its connection, and begun anew after a pause.
func (u *ue) retry() {
	r := u.run
	if u.procedure != register && u.procedure != update {
		u.attempt()
		return
	}
	u.abortConnection()
	u.isBackingOff = true
	r.guards.Start(&u.guard, u, r.now+min(t3511, r.timer(t3511)))
}

// noteSilence gives up on a core that leaves UE after UE without a word.
func (r *run) noteSilence() {
	const mostSilentUEs = DefaultInFlight
	r.silentUEs++
	if r.silentUEs == mostSilentUEs {
		r.abort("the AMF has stopped answering")
	}
}

// onUpdateDue is T3512, which runs while the UE is idle.
func (u *ue) onUpdateDue() {
	if u.mayBeginUnplanned() {
		u.begin(update, u.run.now)
	}
}

func (u *ue) onPaged() {
	if !u.mayBeginUnplanned() {
		return
	}
	if u.isAwaitingPaging() {
		u.run.holds.Stop(&u.hold)
		u.stepDue = u.run.now
		u.isStep = true
	}
	u.begin(paging, u.run.now)
}

// mayBeginUnplanned reports whether the UE can begin a procedure that is not its flow's next.
func (u *ue) mayBeginUnplanned() bool {
	return u.procedure == noProcedure && !u.isLeaving && u.run.phase < leaving && u.run.gnbsUp > 0
}

// onConnectionLost is called when the connection has been released, reset or lost. A release
// for an everyday reason may just have crossed the UE's request, which it then makes again.
func (u *ue) onConnectionLost(f failure, isEveryday bool) {
	u.disconnect()
	switch p := u.procedure; {
	case p == noProcedure:
	case isEveryday && (p == idle || p == reset):
		u.succeed()
	case isEveryday && u.isStep && u.restarts < u.run.Retries && (p == session || p == release || p == deregister):
		u.restarts++
		u.run.tally.events[retransmission]++
		u.endProcedure()
		u.advance()
	default:
		u.fail(f)
	}
}
