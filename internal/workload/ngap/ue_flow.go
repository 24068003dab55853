package ngap

import "time"

// This file takes a UE through the steps of its flow, and deregisters it if the flow is stopped.

// beginFlow starts the flow that has the given index in the scenario. Its latency counts from due.
func (u *ue) beginFlow(flow int, due time.Duration) {
	r := u.run

	// Drop whatever is left from the last flow, or the network has begun since.
	u.endProcedure()
	u.isFree = false
	u.isLeaving = false
	u.mustRegister = false
	u.mustUpdate = false
	u.updatesAsked = 0

	u.flow = &r.Scenario.Flows[flow]
	u.step = 0
	u.restarts = 0
	u.signallingTime = 0
	u.flowDue = due
	u.stepDue = due
	u.isMeasured = r.phase == measuring

	r.inFlow++
	r.tally.addFlow(flow, u.isMeasured)
	u.advance()
}

// takeStep begins the flow's next step, or completes the flow if there is none.
func (u *ue) takeStep() {
	u.updatesAsked = 0
	for u.step < len(u.flow.steps) && u.isRedundant(u.flow.steps[u.step].procedure) {
		u.run.tally.events[skippedStep]++
		u.step++
	}
	if u.step == len(u.flow.steps) {
		u.completeFlow()
		u.freeSubscriber()
		return
	}

	switch s := u.flow.steps[u.step]; {
	case s.procedure == hold || s.procedure == paging:
		u.beginHold(s)
	case (s.procedure == session || s.procedure == release) && !u.isConnected():
		// This is not the step itself, so the step is taken again afterwards.
		u.begin(service, u.stepDue)
	default:
		u.isStep = true
		u.begin(s.procedure, u.stepDue)
	}
}

// isRedundant reports whether the network has already done what a step is for. For example, it may
// have released the connection before an idle step.
func (u *ue) isRedundant(p procedure) bool {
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

// beginHold starts the timer of a hold, or of a wait for paging.
func (u *ue) beginHold(s step) {
	r := u.run
	if r.cutsHoldsShort() {
		u.stopHolding()
		return
	}
	wait := s.wait.draw(r.random)
	if s.procedure == paging && wait == 0 {
		wait = r.timeout(pagingTimeout)
	}
	u.stepDue = r.now + wait
	r.holds.Start(&u.hold, u, u.stepDue)
}

func (u *ue) isAwaitingPaging() bool {
	return u.hold.IsRunning() && u.flow.steps[u.step].procedure == paging
}

// onHoldExpired goes on after a hold. If the UE was waiting to be paged, it fails the flow instead.
func (u *ue) onHoldExpired() {
	if u.flow.steps[u.step].procedure == paging {
		u.run.tally.steps[paging].requests++
		u.failIn(paging, notPaged)
		return
	}
	u.step++
	u.advance()
}

// stopHolding ends a flow at a hold, because the load is ending. If the duration is simply over, the
// flow counts as done.
func (u *ue) stopHolding() {
	if u.run.phase == draining {
		u.run.tally.events[cutShort]++
		u.completeFlow()
	} else {
		u.abandonFlow()
	}
	u.awaitDeregistration()
}

// completeFlow ends the flow as a success. Its latency is the time in procedures, without the holds.
func (u *ue) completeFlow() {
	if u.isMeasured {
		due := u.flowDue - u.run.measuredFrom
		u.run.tally.flows.AddSuccess(due, due+u.signallingTime)
	}
	u.endFlow()
}

// abandonFlow ends the UE's flow, if it has one, because the load has been stopped. That is a failure
// if the core caused the stop, but not after Ctrl-C.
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

// failUnfinished fails the flow of an aborted load. Any procedure goes on, but is no longer measured.
func (u *ue) failUnfinished() {
	p := u.procedure
	f := unfinished
	if p == noProcedure || p == closing {
		p = hold
		f.isTimeout = false // it was waiting for nothing
		u.beganIn = u.run.phase
	}
	u.countFailure(p, f)
	u.failFlow(f)
}

// signallingSoFar returns how long the flow has spent in procedures, the present one included.
func (u *ue) signallingSoFar() time.Duration { return u.signallingTime + max(0, u.run.now-u.stepDue) }

func (u *ue) endFlow() {
	u.run.holds.Stop(&u.hold)
	u.flow = nil
	u.isStep = false
	u.run.inFlow--
}

// freeSubscriber makes the subscriber available for another flow, if the load reuses subscribers.
func (u *ue) freeSubscriber() {
	r := u.run
	if r.reusesSubscribers() && r.phase < draining && !u.isFree {
		u.isFree = true
		r.free.push(u)
	}
}

// awaitDeregistration marks the UE to leave the core. It leaves after its current procedure. If it is
// in none, it waits its turn in run.toDeregister.
func (u *ue) awaitDeregistration() {
	if !u.isLeaving && u.procedure == noProcedure {
		u.run.toDeregister.push(u)
	}
	u.isLeaving = true
}

// leave takes the next step in removing the UE's state from the core: first the registration, and then
// the connection.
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
		u.freeSubscriber()
	}
}
