package ngap

import "time"

// This file takes a UE through the steps of its flow, and out of the core afterwards.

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

// takeStep begins the flow's next step, or else completes the flow.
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

// signallingSoFar returns how long the flow has spent in procedures, the present one included.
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
