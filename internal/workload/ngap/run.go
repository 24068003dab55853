package ngap

import (
	"context"
	"math"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/busyhour/busyhour/internal/load"
	"github.com/busyhour/busyhour/internal/measure"
	"github.com/busyhour/busyhour/internal/nas"
	"github.com/busyhour/busyhour/internal/nas/security"
	"github.com/busyhour/busyhour/internal/workload/ngap/link"
	"github.com/busyhour/busyhour/internal/workload/ngap/pdu"
	"github.com/busyhour/busyhour/internal/workload/ngap/timers"
)

// A phase is a part of a run. They come in this order.
type phase uint8

const (
	settingUp phase = iota // the gNBs
	warmingUp
	measuring
	draining // no flow starts any more, and those under way run to their end
	leaving  // the UEs of flows that were stopped are deregistered, unmeasured
	finished
)

// A run is a load under way. Its times count from its origin.
type run struct {
	Load
	origin  time.Time
	capture *link.Capture
	meter   *load.Meter
	alarm   load.Alarm // wakes the goroutine that keeps the time

	// These are the same for every UE.
	servingNetwork security.ServingNetwork
	capability     nas.SecurityCapability
	requestedNSSAI nas.NSSAI

	mu  sync.Mutex
	now time.Duration // of the event that is being handled

	phase         phase
	pacer         load.Pacer
	mostTurns     int64 // in this phase
	measuredFrom  time.Duration
	isInterrupted bool
	abortReason   string        // why the load could not go on, if so
	alarmAt       time.Duration // when the alarm will ring
	lastSuccess   time.Duration // of any procedure
	silentUEs     int           // that have timed out since any UE last heard from the AMF

	gnbs      []*gnb
	gnbsUp    int
	downSince time.Duration // when the last association was lost
	nextGNB   int
	unflushed []*gnb // that have queued messages

	mix        mix
	random     *rand.Rand
	sucis      suciSupply
	unused     int            // the index of the first subscriber who has not yet run a flow
	free       ueQueue        // those who have, if they may run another
	stopped    ueQueue        // those who await their deregistration
	idleUEs    map[uint64]*ue // by 5G-S-TMSI, for paging
	lastRANID  pdu.RANID
	flowing    int // UEs in a flow
	busy       int // UEs in a procedure
	registered int

	guards, holds, updates timers.Queue[ue]

	codec pdu.Codec
	// Buffers for a NAS message on its way in, and for its layers on the way out.
	deciphered, inner, plain, protected []byte
	transfers                           []byte

	tally tally
}

func newRun(l Load) *run {
	r := &run{
		Load: l, origin: time.Now(), meter: l.NewMeter(0), mix: newMix(l.Scenario.Flows), idleUEs: map[uint64]*ue{},
		random:         rand.New(rand.NewPCG(uint64(l.Subscribers.At(0).IMSI), 0)),
		servingNetwork: security.NewServingNetwork(l.Network.PLMN),
		capability:     nas.NewSecurityCapability(l.Ciphering, []nas.Integrity{nas.NIA2}),
		requestedNSSAI: nas.NewNSSAI(l.Network.Slice),
		tally:          newTally(&l),
	}
	r.sucis = suciSupply{load: &r.Load, concealer: l.newConcealer()}
	for i := range l.GNBs {
		r.gnbs = append(r.gnbs, r.newGNB(l.FirstGNB+uint32(i)))
	}
	return r
}

// run sets up the gNBs, and keeps the time until the load has finished.
func (r *run) run(ctx context.Context) (measure.Record, error) {
	r.alarm = load.NewAlarm()
	defer r.alarm.Close()
	stop, err := r.startGNBs(ctx)
	if err != nil {
		stop()
		return r.recordOfFailedSetup(ctx, err)
	}

	r.handle(r.beginWarmup)
	defer context.AfterFunc(ctx, func() { r.handle(r.interrupt) })()
	const progressEvery = 250 * time.Millisecond
	var isFinished bool
	for lastProgress := time.Now(); !isFinished; {
		r.alarm.Wait()
		var progress Progress
		r.handle(func() {
			r.alarmAt = r.now + progressEvery
			r.alarm.Set(progressEvery)
			isFinished = r.phase == finished
			progress = r.progress()
		})
		if r.Progress != nil && time.Since(lastProgress) >= progressEvery {
			r.Progress(progress)
			lastProgress = time.Now()
		}
	}
	stop()
	return r.record(), nil
}

// handle handles an event under the lock, and then does all that has fallen due.
func (r *run) handle(event func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.tick()
	event()
	if r.phase != settingUp && r.phase != finished {
		r.expireTimers()
		r.setAlarm(min(r.proceed(), r.guards.Next(), r.holds.Next(), r.updates.Next()))
	}
	for _, g := range r.unflushed {
		g.flush()
	}
	r.unflushed = r.unflushed[:0]
}

func (r *run) tick() { r.now = time.Since(r.origin) }

// setAlarm makes sure that the loop runs again by a time.
func (r *run) setAlarm(at time.Duration) {
	if at < r.alarmAt {
		r.alarmAt = at
		r.alarm.Set(at - r.now)
	}
}

// expireTimers handles a batch of each kind, so that replies are not kept waiting behind a million timers.
func (r *run) expireTimers() {
	r.expire(&r.guards, (*ue).onGuardExpired)
	r.expire(&r.holds, (*ue).onHoldExpired)
	r.expire(&r.updates, (*ue).onUpdateDue)
}

func (r *run) expire(queue *timers.Queue[ue], onExpired func(*ue)) {
	for range load.MaxBatch {
		u := queue.TakeExpired(r.now)
		if u == nil {
			return
		}
		onExpired(u)
	}
}

// proceed does the work of the phase, and goes on to the next if it is over. It returns when it has more to do.
func (r *run) proceed() time.Duration {
	giveUpAt := load.Never
	if r.gnbsUp == 0 && r.phase < leaving {
		giveUpAt = r.downSince + r.timer(setupTimeout)
		if r.now >= giveUpAt {
			r.abort("the AMF did not come back")
			return r.now
		}
	}
	switch r.phase {
	case warmingUp, measuring:
		return min(giveUpAt, r.startFlows())
	case draining:
		if r.flowing > 0 {
			return giveUpAt
		}
		r.beginLeaving()
	}
	return r.deregisterStopped()
}

func (r *run) beginWarmup() {
	r.phase = warmingUp
	r.pacer = load.Pacer{Schedule: r.Schedule(), Began: r.now, End: r.now + r.Warmup}
	r.mostTurns = math.MaxInt64
	r.alarmAt = r.now
	r.alarm.Set(0)
}

func (r *run) beginMeasuring() {
	r.meter.Start()
	r.tick()
	r.phase = measuring
	r.measuredFrom = r.now
	r.pacer = load.Pacer{Schedule: r.Schedule(), Began: r.now, End: r.now + r.Duration}
	r.pacer.Schedule.Passed = r.Warmup
	if r.Duration == 0 {
		r.pacer.End = load.Never
		r.mostTurns = int64(r.Subscribers.Len())
	}
}

// startFlows starts those that are due and have room. It returns when the next will be due.
func (r *run) startFlows() time.Duration {
	for range load.MaxBatch {
		due, isOver := r.pacer.Next(r.now)
		switch {
		case isOver && r.phase == warmingUp:
			r.beginMeasuring()
			continue
		case isOver || r.pacer.Taken == r.mostTurns:
			r.beginDraining()
			return r.now
		case due > r.now:
			return min(due, r.pacer.End)
		case r.gnbsUp == 0 || r.busy >= r.window() || !r.hasFreeSubscriber():
			return r.whenBlocked()
		}
		r.pacer.Taken++
		r.takeSubscriber().beginFlow(r.mix.next(), due)
	}
	return r.now
}

// whenBlocked returns when to look again, if no reply makes room before then.
func (r *run) whenBlocked() time.Duration {
	const soon = 10 * time.Millisecond
	if r.pacer.IsPaced() && r.phase == measuring && !r.hasFreeSubscriber() {
		r.tally.lackedSubscribers = true
	}
	return r.now + soon
}

// window returns how many UEs may be in a procedure when another starts.
func (r *run) window() int {
	switch {
	case r.InFlight == 0 && r.Rate > 0:
		return math.MaxInt
	case r.Rate > 0:
		return r.InFlight
	}
	window := r.InFlight
	if window == 0 {
		window = DefaultInFlight
	}
	if passed := r.pacer.Schedule.Passed + r.now - r.pacer.Began; passed < r.Ramp {
		return 1 + int(float64(window)*float64(passed)/float64(r.Ramp))
	}
	return window
}

func (r *run) hasFreeSubscriber() bool {
	return r.unused < r.Subscribers.Len() || r.free.first != nil
}

func (r *run) takeSubscriber() *ue {
	if r.unused == r.Subscribers.Len() {
		return r.free.pop()
	}
	u := &ue{run: r, Subscriber: r.Subscribers.At(r.unused), index: r.unused}
	r.unused++
	return u
}

// reusesSubscribers reports whether a subscriber may run more than one flow.
func (r *run) reusesSubscribers() bool { return r.Duration > 0 || r.Warmup > 0 }

// cutsHoldsShort reports whether the load's time is up, so that it waits for no UE's holding time.
func (r *run) cutsHoldsShort() bool { return r.phase >= draining && r.Duration > 0 }

func (r *run) beginDraining() {
	r.phase = draining
	r.countUnsent()
	if r.cutsHoldsShort() {
		r.stopHolding()
	}
}

// countUnsent counts the flows that fell due before the pacer's end and never began, with their
// wait so far. Each would have begun with a registration, so that has waited as long.
func (r *run) countUnsent() {
	for due, count := range r.pacer.Unsent(r.mostTurns) {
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

// interrupt is Ctrl-C.
func (r *run) interrupt() {
	if r.phase < leaving {
		r.isInterrupted = true
		r.stopEarly()
	}
}

// abort ends a load that has no core left to measure. The flows under way fail, and those to come are unsent.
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
		planned := r.mostTurns
		if r.Duration > 0 && r.pacer.IsPaced() {
			planned = r.pacer.Schedule.TurnsBefore(r.Duration)
		} else if r.Duration > 0 {
			planned = 0 // none falls due until there is room for it
		}
		r.tally.flows.AddUnscheduled(max(0, planned-r.pacer.Taken-r.tally.flows.Unsent))
	}
	r.stopEarly()
}

// stopEarly stops every flow, and has every UE deregistered, also those that their flows left registered.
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
	r.tick()
	r.lastSuccess = r.now
}

func (r *run) beginLeaving() {
	r.meter.Stop()
	r.phase = leaving
	r.lastSuccess = r.now
}

// deregisterStopped deregisters the UEs whose flows were stopped, for as long as the AMF answers.
func (r *run) deregisterStopped() time.Duration {
	for r.gnbsUp > 0 && r.stopped.first != nil && r.busy < max(r.InFlight, DefaultInFlight) {
		r.stopped.pop().advance()
	}
	giveUpAt := r.lastSuccess + r.timer(leavingTimeout)
	if r.busy == 0 || r.gnbsUp == 0 || r.now >= giveUpAt {
		r.phase = finished
		return r.now
	}
	return giveUpAt
}

func (r *run) progress() Progress {
	p := Progress{Registered: r.registered, IsLeaving: r.phase >= leaving, Of: r.Subscribers.Len()}
	switch {
	case r.Duration > 0:
		p.Of = int(math.Ceil(r.Duration.Seconds()))
		if r.phase >= measuring {
			p.Done = min(p.Of, int((r.now - r.measuredFrom).Seconds()))
		}
	default:
		p.Done = int(r.tally.flows.Done + r.tally.flows.Failed)
	}
	return p
}

// A ueQueue is first in, first out. A UE can be in one at a time.
type ueQueue struct{ first, last *ue }

func (q *ueQueue) push(u *ue) {
	u.nextInQueue = nil
	if q.first == nil {
		q.first = u
	} else {
		q.last.nextInQueue = u
	}
	q.last = u
}

func (q *ueQueue) pop() *ue {
	u := q.first
	q.first = u.nextInQueue
	u.nextInQueue = nil
	return u
}

// noteSilence gives up on a core that leaves UE after UE without a word.
func (r *run) noteSilence() {
	const mostSilentUEs = DefaultInFlight
	r.silentUEs++
	if r.silentUEs == mostSilentUEs {
		r.abort("the AMF has stopped answering")
	}
}
