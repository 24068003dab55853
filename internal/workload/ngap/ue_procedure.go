package ngap

import (
	"time"

	"github.com/busyhour/busyhour/internal/nas"
)

// This file is the life of one procedure: its beginning, its timer and retries, and its success or failure.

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

// failIn fails the flow, counts that under a procedure, and has the UE leave.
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

// onGuardExpired is called when the procedure's timer runs out, or the pause before a retry.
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
