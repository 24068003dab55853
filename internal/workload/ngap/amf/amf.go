// Package amf is a stand-in for a 5G core, to try a load or a gNB on where there is no real one.
//
// Its authentication and ciphering are real. The rest is the least that satisfies a UE: it has one
// PLMN, tracking area, slice and data network, carries no user traffic, and keeps nothing on disk.
//
// gnb.go answers NGAP. ue.go holds a UE's context and its timers, and registration.go,
// mobility.go and session.go answer NAS. provoke.go does what a real core does only now and then.
//
// Memory is bounded: there are at most so many UEs and gNBs, every context has a timer
// that ends it, and a gNB that does not read is not read from.
package amf

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/busyhour/busyhour/internal/load"
	"github.com/busyhour/busyhour/internal/measure"
	"github.com/busyhour/busyhour/internal/nas"
	"github.com/busyhour/busyhour/internal/nas/security"
	"github.com/busyhour/busyhour/internal/workload/ngap/link"
	"github.com/busyhour/busyhour/internal/workload/ngap/network"
	"github.com/busyhour/busyhour/internal/workload/ngap/pdu"
	"github.com/busyhour/busyhour/internal/workload/ngap/timers"
)

// Config is what an AMF serves.
type Config struct {
	Network network.Network

	FindSubscriber func(nas.IMSI) (network.Subscriber, bool)
	HomeKeys       map[nas.Scheme]*security.Revealer
	Ciphering      []nas.Ciphering // the first that a UE has is used

	MaxUEs      int
	Guard       time.Duration // how long to wait for an answer, before asking again
	UpdateEvery time.Duration // T3512

	Provocations Provocations
	ProvokeAfter time.Duration

	OnError func(error) // is told what a peer did wrong, under the AMF's lock
}

// Defaults for a Config. The times are those of TS 24.501, and the usual T3512.
const (
	DefaultMaxUEs      = 2_000_000
	DefaultGuard       = 6 * time.Second
	DefaultUpdateEvery = time.Hour
)

// MaxGNBs is how many associations an AMF takes.
const MaxGNBs = 4096

// Counts are what an AMF has done.
type Counts struct {
	Registrations, Sessions, ServiceRequests, Deregistrations int64

	Refusals       int64 // of a gNB, a UE or a session
	ProtocolErrors int64 // messages that were malformed, out of place or failed a check
	Registered     int   // now
}

func (c Counts) String() string {
	return fmt.Sprintf("%d registrations, %d sessions, %d service requests, %d deregistrations, %d refusals, %d faults; %d UEs still registered",
		c.Registrations, c.Sessions, c.ServiceRequests, c.Deregistrations, c.Refusals, c.ProtocolErrors, c.Registered)
}

// An AMF serves gNBs and their UEs. One lock guards all of it.
type AMF struct {
	Config
	origin time.Time

	// These are the same for every UE.
	servingNetwork security.ServingNetwork
	guami          pdu.GUAMI
	sliceItems     []pdu.SliceItem
	allowedNSSAI   nas.NSSAI
	taiList        nas.TAIList

	mu  sync.Mutex
	now time.Duration // of the event that is being handled

	gnbs      map[*gnb]struct{}
	unflushed []*gnb // that have queued messages

	contexts  int // registered or not
	byAMFID   map[pdu.AMFID]*ue
	byIMSI    map[nas.IMSI]*ue
	byTMSI    map[uint32]*ue
	lastAMFID pdu.AMFID
	lastTMSI  uint32

	// All subscribers share one rising SQN, except for those whose SIM was found to be ahead of it.
	lastSQN  security.SQN
	ownSQNs  map[nas.IMSI]security.SQN
	occasion [provocations]int64

	guards, planned timers.Queue[ue]

	codec pdu.Codec
	// Buffers for a NAS message on its way in, and for its layers on the way out.
	deciphered, inner, plain, protected []byte
	transfers                           []byte

	counts Counts
}

// New returns an AMF that has no UEs.
func New(c Config) *AMF {
	const firstSQN = 0x1000 // above what test SIMs are usually given
	n := &c.Network
	return &AMF{
		Config: c, origin: time.Now(), lastSQN: firstSQN,
		servingNetwork: security.NewServingNetwork(n.PLMN),
		guami:          pdu.GUAMI{PLMN: n.PLMN.RAN(), Region: 2, Set: 1},
		sliceItems:     n.SliceItems(),
		allowedNSSAI:   nas.NewNSSAI(n.Slice),
		taiList:        nas.NewTAIList(n.PLMN, n.TAC),
		gnbs:           map[*gnb]struct{}{},
		byAMFID:        map[pdu.AMFID]*ue{},
		byIMSI:         map[nas.IMSI]*ue{},
		byTMSI:         map[uint32]*ue{},
		ownSQNs:        map[nas.IMSI]security.SQN{},
	}
}

// Counts returns what the AMF has done so far.
func (a *AMF) Counts() Counts {
	a.mu.Lock()
	defer a.mu.Unlock()
	counts := a.counts
	counts.Registered = len(a.byIMSI)
	return counts
}

// Serve serves the gNBs that connect, until ctx ends. It closes the listener.
func (a *AMF) Serve(ctx context.Context, listener *link.Listener) {
	var running sync.WaitGroup
	defer running.Wait()
	defer context.AfterFunc(ctx, func() { listener.Close() })()
	running.Go(func() { a.keepTime(ctx) })
	for {
		l, err := listener.Accept()
		switch {
		case err == nil:
			running.Go(func() { a.serveLink(ctx, l) })
		case ctx.Err() != nil || errors.Is(err, net.ErrClosed):
			return
		default: // such as a lack of descriptors, which may pass
			a.handle(func() { a.fault("cannot accept a gNB: %w", err) })
			measure.Sleep(ctx, 100*time.Millisecond)
		}
	}
}

// keepTime expires timers. None of them needs to be exact.
func (a *AMF) keepTime(ctx context.Context) {
	const tick = 10 * time.Millisecond
	for ctx.Err() == nil {
		var hasMore bool
		a.handle(func() {
			for range load.MaxBatch {
				if u := a.guards.TakeExpired(a.now); u != nil {
					u.onGuardExpired()
				}
				if u := a.planned.TakeExpired(a.now); u != nil {
					u.provoke()
				}
			}
			hasMore = min(a.guards.Next(), a.planned.Next()) <= a.now
		})
		if !hasMore {
			measure.Sleep(ctx, tick)
		}
	}
}

// handle handles an event under the lock, and has what it queued written.
func (a *AMF) handle(event func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.now = time.Since(a.origin)
	event()
	for _, g := range a.unflushed {
		g.hasQueued = false
		g.link.Flush()
	}
	clear(a.unflushed)
	a.unflushed = a.unflushed[:0]
}

func (a *AMF) fault(format string, args ...any) {
	a.counts.ProtocolErrors++
	a.report(format, args...)
}

func (a *AMF) noteRefusal(format string, args ...any) {
	a.counts.Refusals++
	a.report(format, args...)
}

func (a *AMF) report(format string, args ...any) {
	if a.OnError != nil {
		a.OnError(fmt.Errorf(format, args...))
	}
}
