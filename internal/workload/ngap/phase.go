package ngap

import (
	"math"
	"time"

	"github.com/busyhour/busyhour/internal/load"
)

// A phase is one stage of a run. A run goes through them in this order.
type phase uint8

const (
	settingUp phase = iota // the gNBs make their NG Setup
	warmingUp              // flows start, and are not measured
	measuring              // flows start, and are measured
	draining               // no more flows start, and those under way run to their end
	leaving                // the UEs of flows that were stopped are deregistered, which is not measured
	finished
)

// runPhase does the work of the current phase, and begins the next phase if this one is over. It
// returns the time at which it must be called again.
func (r *run) runPhase() time.Duration {
	giveUpAt := load.Never
	if r.gnbsUp == 0 && r.phase < leaving {
		giveUpAt = r.downSince + r.timeout(setupTimeout)
		if r.now >= giveUpAt {
			r.abort("the AMF did not come back")
			return r.now
		}
	}

	switch r.phase {
	case warmingUp, measuring:
		return min(giveUpAt, r.startFlows())
	case draining:
		if r.inFlow > 0 {
			return giveUpAt
		}
		r.beginLeaving()
	}
	return r.deregisterStopped()
}

func (r *run) beginWarmup() {
	r.phase = warmingUp
	r.pacer = load.Pacer{Schedule: r.Schedule(), Began: r.now, End: r.now + r.Warmup}
	r.maxTurns = math.MaxInt64
	r.alarmAt = r.now
	r.alarm.Set(0)
}

// beginMeasuring ends the warm-up. The schedule goes on from where that left it, so a ramp is not repeated.
func (r *run) beginMeasuring() {
	r.meter.Start()
	r.readClock()
	r.phase = measuring
	r.measuredFrom = r.now
	r.pacer = load.Pacer{Schedule: r.Schedule(), Began: r.now, End: r.now + r.Duration}
	r.pacer.Schedule.Passed = r.Warmup
	if r.Duration == 0 {
		r.pacer.End = load.Never
		r.maxTurns = int64(r.Subscribers.Len())
	}
}

// startFlows starts one batch of the flows that are due. It returns the time at which it must be called again.
func (r *run) startFlows() time.Duration {
	for range load.MaxBatch {
		due, isOver := r.pacer.Next(r.now)
		switch {
		case isOver && r.phase == warmingUp:
			r.beginMeasuring()
			continue
		case isOver || r.pacer.Taken == r.maxTurns:
			r.beginDraining()
			return r.now
		case due > r.now:
			return min(due, r.pacer.End)
		case r.gnbsUp == 0 || r.inProcedure >= r.inFlightLimit() || !r.hasFreeSubscriber():
			return r.nextCheckWhenBlocked()
		}
		r.pacer.Taken++
		u := r.takeSubscriber()
		u.beginFlow(r.mix.next(), due)
	}
	return r.now
}

// nextCheckWhenBlocked is for a flow that is due and cannot start. It returns when to try again, if no
// reply wakes the loop sooner.
func (r *run) nextCheckWhenBlocked() time.Duration {
	const soon = 10 * time.Millisecond
	if r.pacer.IsPaced() && r.phase == measuring && !r.hasFreeSubscriber() {
		r.tally.lackedSubscribers = true
	}
	return r.now + soon
}

// inFlightLimit returns the number of UEs in a procedure at which no further flow starts.
func (r *run) inFlightLimit() int {
	switch {
	case r.InFlight == 0 && r.Rate > 0:
		return math.MaxInt // the rate alone decides
	case r.Rate > 0:
		return r.InFlight
	}

	// Without a rate, a ramp raises the limit instead.
	limit := r.InFlight
	if limit == 0 {
		limit = DefaultInFlight
	}
	elapsed := r.pacer.Schedule.Passed + r.now - r.pacer.Began
	if elapsed < r.Ramp {
		return 1 + int(float64(limit)*float64(elapsed)/float64(r.Ramp))
	}
	return limit
}

func (r *run) hasFreeSubscriber() bool {
	return r.nextUnused < r.Subscribers.Len() || r.free.first != nil
}

// takeSubscriber returns a UE for a new flow. It uses every subscriber once before it uses any again.
func (r *run) takeSubscriber() *ue {
	if r.nextUnused == r.Subscribers.Len() {
		return r.free.pop()
	}
	u := &ue{run: r, Subscriber: r.Subscribers.At(r.nextUnused), index: r.nextUnused}
	r.nextUnused++
	return u
}

// reusesSubscribers reports whether a subscriber may run more than one flow.
func (r *run) reusesSubscribers() bool { return r.Duration > 0 || r.Warmup > 0 }

// cutsHoldsShort reports whether the load's duration is over, so that a flow ends when it reaches a hold.
func (r *run) cutsHoldsShort() bool { return r.phase >= draining && r.Duration > 0 }

func (r *run) beginDraining() {
	r.phase = draining
	r.countUnsent()
	if r.cutsHoldsShort() {
		r.stopHolding()
	}
}

// countUnsent counts the flows that were due before the pacer's end and never began. Their wait so far
// counts as latency, for the flow and for the registration with which it would have begun.
func (r *run) countUnsent() {
	for due, count := range r.pacer.Unsent(r.maxTurns) {
		r.tally.flows.AddUnsent(due-r.measuredFrom, r.now-r.measuredFrom, count)
		r.tally.steps[register].latency.AddMany(int64(r.now-due), count)
	}
}

// stopHolding stops the flow of each UE that is holding.
func (r *run) stopHolding() {
	for _, u := range r.holds.TakeAll() {
		u.stopHolding()
	}
}

// interrupt stops the load after Ctrl-C.
func (r *run) interrupt() {
	if r.phase < leaving {
		r.isInterrupted = true
		r.stopEarly()
	}
}

// abort stops a load whose core has gone or is silent. The flows under way fail, and all later flows
// count as unsent.
func (r *run) abort(reason string) {
	if r.phase >= leaving {
		return
	}
	r.abortReason = reason
	if r.phase == warmingUp {
		r.beginMeasuring()
	}
	if r.phase == measuring {
		r.pacer.End = min(r.pacer.End, r.now)
		r.countUnsent()
		notYetDue := r.plannedFlows() - r.pacer.Taken - r.tally.flows.Unsent
		r.tally.flows.AddUnscheduled(max(0, notYetDue))
	}
	r.stopEarly()
}

// plannedFlows returns how many flows the measured phase would start if it ran to its end.
func (r *run) plannedFlows() int64 {
	switch {
	case r.Duration == 0:
		return r.maxTurns
	case r.pacer.IsPaced():
		return r.pacer.Schedule.TurnsBefore(r.Duration)
	}
	return 0 // without a rate, a flow is due only when it can start
}

// stopEarly stops every flow and has every UE deregistered. That includes the UEs whose finished flows
// left them registered.
func (r *run) stopEarly() {
	if r.phase == warmingUp {
		r.beginMeasuring()
	}
	r.beginLeaving()
	r.stopHolding()
	for _, u := range r.guards.Owners() {
		u.abandonFlow()
	}
	for _, g := range r.gnbs {
		for _, u := range g.byRANID {
			u.awaitDeregistration()
		}
	}
	for _, u := range r.idleUEs {
		u.awaitDeregistration()
	}

	// With a million UEs those loops take a while, which must not count against the AMF.
	r.readClock()
	r.lastSuccess = r.now
}

func (r *run) beginLeaving() {
	r.meter.Stop()
	r.phase = leaving
	r.lastSuccess = r.now
}

// deregisterStopped deregisters the waiting UEs, a limited number at a time. It finishes the run when
// none are left, or when the AMF has stopped answering. It returns the time at which it must be called
// again.
func (r *run) deregisterStopped() time.Duration {
	for r.gnbsUp > 0 && r.toDeregister.first != nil && r.inProcedure < max(r.InFlight, DefaultInFlight) {
		u := r.toDeregister.pop()
		u.advance()
	}

	giveUpAt := r.lastSuccess + r.timeout(leavingTimeout)
	if r.inProcedure == 0 || r.gnbsUp == 0 || r.now >= giveUpAt {
		r.phase = finished
		return r.now
	}
	return giveUpAt
}

// countSilentUE counts a UE that has timed out. If many do so while no UE hears from the core, it aborts the load.
func (r *run) countSilentUE() {
	const maxSilentUEs = DefaultInFlight
	r.silentUEs++
	if r.silentUEs == maxSilentUEs {
		r.abort("the AMF has stopped answering")
	}
}
