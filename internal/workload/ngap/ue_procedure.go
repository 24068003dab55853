package ngap

import (
	"time"

	"github.com/busyhour/busyhour/internal/nas"
)

// This file runs one procedure: its start, its timer and retries, and its success or failure.

// These are the timers of TS 24.501 clause 10, and then our own for the cases where it has none.
const (
	t3510 = 15 * time.Second // registration
	t3511 = 10 * time.Second // between attempts to register
	t3517 = 15 * time.Second // service request
	t3521 = 15 * time.Second // deregistration
	t3580 = 16 * time.Second // PDU session establishment
	t3582 = 16 * time.Second // PDU session release

	setupTimeout   = 15 * time.Second // for NG Setup, and for a lost AMF to come back
	ngapTimeout    = 15 * time.Second // for the answer to a gNB's other requests
	pagingTimeout  = 15 * time.Second // for paging, if the step gives no time
	closingTimeout = 2 * time.Second  // for the AMF to release a connection
	leavingTimeout = 5 * time.Second  // for the next deregistration to succeed, once the load is over
)

// guardTimes says how long each procedure waits for an answer.
var guardTimes = [procedureCount]time.Duration{
	register: t3510, update: t3510, service: t3517, paging: t3517, deregister: t3521, session: t3580, release: t3582,
	idle: ngapTimeout, reset: ngapTimeout,
}

// timeout returns how long a timer runs in this load: the standard time, unless --timeout replaces it.
func (l *Load) timeout(standard time.Duration) time.Duration {
	if l.Timeout > 0 {
		return l.Timeout
	}
	return standard
}

// begin begins a procedure. Its latency counts from due.
func (u *ue) begin(p procedure, due time.Duration) {
	r := u.run
	r.inProcedure++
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
	r.guards.Start(&u.guard, u, r.now+r.timeout(guardTimes[u.procedure]))
	u.sendRequest()
}

// beginClosing waits a short time for the AMF to release the connection.
func (u *ue) beginClosing() {
	r := u.run
	r.inProcedure++
	u.procedure = closing
	r.guards.Start(&u.guard, u, r.now+min(closingTimeout, r.timeout(closingTimeout)))
}

// endClosing ends that wait. It does not count as the flow's latency, so the next step is due only now.
func (u *ue) endClosing() {
	u.endProcedure()
	if u.flow != nil && !u.hold.IsRunning() {
		u.stepDue = u.run.now
	}
	u.advance()
}

// endProcedure clears the state of the current procedure, if there is one. It counts nothing.
func (u *ue) endProcedure() {
	if u.procedure == noProcedure {
		return
	}
	u.run.inProcedure--
	u.run.guards.Stop(&u.guard)
	u.procedure = noProcedure
	u.isStep = false
	u.isBackingOff = false
	u.suci = nas.SUCI{}
	u.challenge = challenge{}
}

// succeed ends the procedure as a success, and goes on with the flow.
func (u *ue) succeed() {
	r := u.run
	p := u.procedure
	r.lastSuccess = r.now
	r.silentUEs = 0
	r.tally.addSuccess(p, u.beganIn, r.now-u.began)

	// A procedure that the network causes during a hold does not delay the flow.
	if u.flow != nil && !u.hold.IsRunning() {
		u.signallingTime = u.signallingSoFar()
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
		// The UE has no more to send, so the AMF should release the connection.
		u.beginClosing()
	}
	u.advance()
}

// fail fails the current procedure or hold, and so the flow. While the UE only waits for a release, nothing fails.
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

// failIn fails the flow, counts the failure under procedure p, and has the UE leave the core.
func (u *ue) failIn(p procedure, f failure) {
	r := u.run
	if u.procedure != p {
		u.beganIn = r.phase
		u.began = r.now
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

	u.isLeaving = true
	u.mustRegister = false
	u.mustUpdate = false
	u.advance()
}

// countFailure counts a failure under procedure p. A timeout also counts as latency, so that a slow
// core does not look fast.
func (u *ue) countFailure(p procedure, f failure) {
	r := u.run
	r.tally.addFailure(p, u.beganIn, f, u.IMSI)
	if f.isTimeout && u.beganIn != warmingUp {
		r.tally.steps[p].latency.Add(int64(r.now - u.began))
	}
}

// failFlow ends the flow as a failure.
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

// onGuardExpired is called when the wait for an answer is over, or the pause before a retry.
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
		u.fail(u.timeoutFailure())
		r.countSilentUE()
	default:
		u.retries++
		r.tally.events[retransmission]++
		u.retry()
	}
}

// retry repeats the request. A registration is treated differently: its connection is dropped, and it
// begins again after T3511.
func (u *ue) retry() {
	r := u.run
	if u.procedure != register && u.procedure != update {
		u.attempt()
		return
	}
	u.abortConnection()
	u.isBackingOff = true
	r.guards.Start(&u.guard, u, r.now+min(t3511, r.timeout(t3511)))
}

// onUpdateDue is called when T3512 expires. That timer runs while the UE is idle.
func (u *ue) onUpdateDue() {
	if u.mayBeginUnplanned() {
		u.begin(update, u.run.now)
	}
}

// onPaged answers paging with a service request. If the flow was waiting to be paged, that is its step.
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

// mayBeginUnplanned reports whether the UE can begin a procedure that the network or a timer calls for.
func (u *ue) mayBeginUnplanned() bool {
	return u.procedure == noProcedure && !u.isLeaving && u.run.phase < leaving && u.run.gnbsUp > 0
}

// onConnectionLost is called when the connection has been released, reset or lost. A procedure under
// way fails with f.
//
// A routine release is the exception. It may only have crossed the UE's request, so the UE takes that step again.
func (u *ue) onConnectionLost(f failure, isRoutine bool) {
	u.disconnect()
	switch p := u.procedure; {
	case p == noProcedure:
	case isRoutine && (p == idle || p == reset):
		u.succeed()
	case isRoutine && u.isStep && u.restarts < u.run.Retries && (p == session || p == release || p == deregister):
		u.restarts++
		u.run.tally.events[retransmission]++
		u.endProcedure()
		u.advance()
	default:
		u.fail(f)
	}
}
