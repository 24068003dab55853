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

// Config says what an AMF serves, and how it behaves.
type Config struct {
	Network network.Network

	FindSubscriber func(nas.IMSI) (network.Subscriber, bool)
	HomeKeys       map[nas.Scheme]*security.Revealer // the keys that reveal SUCIs
	Ciphering      []nas.Ciphering                   // in order of preference

	MaxUEs      int
	Guard       time.Duration // how long to wait for an answer, before asking again
	UpdateEvery time.Duration // T3512

	Provocations Provocations
	ProvokeAfter time.Duration // the delay of the provocations that are not part of an answer

	OnError func(error) // if set, gets each refusal and protocol error; the AMF's lock is held
}

// These are the defaults for a Config. The guard time is that of TS 24.501, and T3512 has its usual value.
const (
	DefaultMaxUEs      = 2_000_000
	DefaultGuard       = 6 * time.Second
	DefaultUpdateEvery = time.Hour
)

// MaxGNBs is how many associations an AMF accepts.
const MaxGNBs = 4096

// Counts say what an AMF has done.
type Counts struct {
	Registrations, Sessions, ServiceRequests, Deregistrations int64

	Refusals       int64 // the gNBs, UEs and sessions that were rejected
	ProtocolErrors int64 // the messages that were malformed, out of place or failed a check
	Registered     int   // the UEs that are registered now
}

func (c Counts) String() string {
	return fmt.Sprintf("%d registrations, %d sessions, %d service requests, %d deregistrations, "+
		"%d refusals, %d faults; %d UEs still registered",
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
	now time.Duration // the time of the current event, since origin

	gnbs      map[*gnb]struct{}
	unflushed []*gnb // the gNBs that have queued messages

	contexts  int // the number of UE contexts, registered or not
	byAMFID   map[pdu.AMFID]*ue
	byIMSI    map[nas.IMSI]*ue
	byTMSI    map[uint32]*ue
	lastAMFID pdu.AMFID
	lastTMSI  uint32

	// All subscribers share one rising SQN, so the AMF needs no state for each.
	// The exceptions are those whose SIM is ahead of it.
	lastSQN security.SQN
	ownSQNs map[nas.IMSI]security.SQN

	occasions [provocationCount]int64 // how often each provocation could have happened

	guards  timers.Queue[ue] // wait for an answer, or for an idle UE to return
	planned timers.Queue[ue] // delay a provocation

	// All UEs share these buffers, so that a message needs no memory of its own.
	codec      pdu.Codec
	deciphered []byte // an incoming NAS message
	inner      []byte // an outgoing 5GSM message
	plain      []byte // an outgoing 5GMM message before it is protected
	protected  []byte // the same after it is protected
	transfers  []byte // the encoded transfers of an outgoing NGAP message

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
	stopClosing := context.AfterFunc(ctx, func() { listener.Close() })
	defer stopClosing()
	running.Go(func() { a.runTimers(ctx) })

	for {
		l, err := listener.Accept()
		switch {
		case err == nil:
			running.Go(func() { a.serveLink(ctx, l) })
		case ctx.Err() != nil || errors.Is(err, net.ErrClosed):
			return
		default: // such as a lack of file descriptors, which may be temporary
			a.handle(func() { a.protocolError("cannot accept a gNB: %w", err) })
			measure.Sleep(ctx, 100*time.Millisecond)
		}
	}
}

// runTimers expires timers until ctx ends. None needs to be exact, so it polls. It releases the lock
// after each batch.
func (a *AMF) runTimers(ctx context.Context) {
	const tick = 10 * time.Millisecond
	for ctx.Err() == nil {
		var hasMore bool
		a.handle(func() {
			for range load.MaxBatch {
				silent := a.guards.TakeExpired(a.now)
				if silent != nil {
					silent.onGuardExpired()
				}
				chosen := a.planned.TakeExpired(a.now)
				if chosen != nil {
					chosen.provoke()
				}
			}
			hasMore = min(a.guards.Next(), a.planned.Next()) <= a.now
		})
		if !hasMore {
			measure.Sleep(ctx, tick)
		}
	}
}

// handle runs an event under the lock, and then starts the writing of the messages that it queued.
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

// protocolError counts and reports something that a peer did wrong.
func (a *AMF) protocolError(format string, args ...any) {
	a.counts.ProtocolErrors++
	a.report(format, args...)
}

// refusal counts and reports a well-formed request that the AMF has rejected.
func (a *AMF) refusal(format string, args ...any) {
	a.counts.Refusals++
	a.report(format, args...)
}

func (a *AMF) report(format string, args ...any) {
	if a.OnError != nil {
		a.OnError(fmt.Errorf(format, args...))
	}
}
