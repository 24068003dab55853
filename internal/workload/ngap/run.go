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

// A run is a load that is under way. All its times are durations since origin.
type run struct {
	Load
	origin  time.Time
	capture *link.Capture // nil without --pcap
	meter   *load.Meter
	alarm   load.Alarm // wakes the loop in run.run

	// These are the same for every UE.
	servingNetwork security.ServingNetwork
	capability     nas.SecurityCapability
	requestedNSSAI nas.NSSAI

	// mu guards the fields below, and every UE and gNB.
	mu  sync.Mutex
	now time.Duration // the time of the event that is being handled

	phase         phase
	pacer         load.Pacer
	maxTurns      int64 // how many flows may start in this phase
	measuredFrom  time.Duration
	isInterrupted bool
	abortReason   string        // why the load could not go on, or ""
	alarmAt       time.Duration // when the alarm will ring
	lastSuccess   time.Duration // when any procedure last succeeded
	silentUEs     int           // the UEs that have timed out since any UE last heard from the AMF

	gnbs      []*gnb
	gnbsUp    int
	downSince time.Duration // when an association was last lost
	nextGNB   int           // the index of the gNB for the next UE that needs one
	unflushed []*gnb        // the gNBs that have queued messages

	mix          mix
	random       *rand.Rand // draws the holding times; its seed is fixed, so runs repeat
	sucis        suciSupply
	nextUnused   int            // the index of the first subscriber who has not yet run a flow
	free         ueQueue        // subscribers who have ended a flow, and may run another
	toDeregister ueQueue        // UEs whose flows were stopped
	idleUEs      map[uint64]*ue // registered, idle UEs by 5G-S-TMSI, for paging
	lastRANID    pdu.RANID

	// These count the UEs in each state.
	inFlow, inProcedure, registered int

	guards  timers.Queue[ue] // wait for the answer in a procedure
	holds   timers.Queue[ue] // end a hold, or a wait for paging
	updates timers.Queue[ue] // are T3512, the periodic registration timer

	// All UEs share these buffers, so that a message needs no memory of its own.
	codec      pdu.Codec
	deciphered []byte // an incoming NAS message
	inner      []byte // an outgoing NAS message that travels inside another
	plain      []byte // an outgoing NAS message before it is protected
	protected  []byte // the same after it is protected
	transfers  []byte // the encoded transfers of an outgoing NGAP message

	tally tally
}

func newRun(l Load) *run {
	r := &run{
		Load:           l,
		origin:         time.Now(),
		meter:          l.NewMeter(0),
		mix:            newMix(l.Scenario.Flows),
		idleUEs:        map[uint64]*ue{},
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

// run sets up the gNBs, and then wakes the event loop whenever its alarm rings, until the load has finished.
func (r *run) run(ctx context.Context) (measure.Record, error) {
	r.alarm = load.NewAlarm()
	defer r.alarm.Close()
	stop, err := r.startGNBs(ctx)
	if err != nil {
		stop()
		return r.recordOfFailedSetup(ctx, err)
	}

	r.handle(r.beginWarmup)
	ignoreInterrupt := context.AfterFunc(ctx, func() { r.handle(r.interrupt) })
	defer ignoreInterrupt()

	const progressEvery = 250 * time.Millisecond
	lastProgress := time.Now()
	for isFinished := false; !isFinished; {
		r.alarm.Wait()
		var progress Progress
		r.handle(func() {
			// This is the latest time. handle sets the alarm earlier if any work is due sooner.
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

// handle is the event loop's one entry. Under the lock, it runs event, does all the work that is due
// by now, and starts the writing of the queued messages.
func (r *run) handle(event func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.readClock()
	event()

	if r.phase != settingUp && r.phase != finished {
		r.expireTimers()
		next := r.runPhase()
		r.setAlarm(min(next, r.guards.Next(), r.holds.Next(), r.updates.Next()))
	}

	for _, g := range r.unflushed {
		g.flush()
	}
	r.unflushed = r.unflushed[:0]
}

func (r *run) readClock() { r.now = time.Since(r.origin) }

// setAlarm makes sure that the loop runs again no later than at.
func (r *run) setAlarm(at time.Duration) {
	if at < r.alarmAt {
		r.alarmAt = at
		r.alarm.Set(at - r.now)
	}
}

// expireTimers handles one batch of each kind of timer. If a million expire together, replies are
// still read between the batches.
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

// A ueQueue is a first-in, first-out queue that is linked through the UEs themselves. So a UE can be
// in only one at a time.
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

// pop removes the first UE. The queue must not be empty.
func (q *ueQueue) pop() *ue {
	u := q.first
	q.first = u.nextInQueue
	u.nextInQueue = nil
	return u
}
