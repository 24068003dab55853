package ngap

import (
	"time"

	"github.com/busyhour/busyhour/internal/nas"
	"github.com/busyhour/busyhour/internal/nas/security"
	"github.com/busyhour/busyhour/internal/workload/ngap/network"
	"github.com/busyhour/busyhour/internal/workload/ngap/pdu"
	"github.com/busyhour/busyhour/internal/workload/ngap/timers"
)

// A ue is a phone, together with the context that its gNB has for it.
//
// It runs one procedure at a time. That is usually a step of its flow, but the network may call for
// another, such as the answer to paging. When a procedure ends, [ue.advance] decides what comes next.
type ue struct {
	run *run
	network.Subscriber
	index       int // its index among the subscribers
	sucisUsed   int // each SUCI is used only once
	nextInQueue *ue // see ueQueue

	// Its flow.
	flow           *Flow // nil between flows
	step           int   // the index of the current step
	flowDue        time.Duration
	stepDue        time.Duration // when the current step was due; during a hold, when the hold will end
	signallingTime time.Duration // the time spent in finished procedures, which is the flow's latency
	hold           timers.Timer[ue]
	restarts       int  // how often the network has cut off a step, which was then taken again
	isMeasured     bool // the flow began after the warm-up
	isLeaving      bool // it has no flow, and is to deregister
	isFree         bool // it is in run.free

	// Its procedure.
	procedure    procedure
	isStep       bool  // the procedure is the flow's step, and not one that the network called for
	beganIn      phase // the load's phase at its start, which decides whether it is measured
	isBackingOff bool  // the guard timer is running for the pause before a retry
	retries      int
	lastStatus   nas.MMCause // the cause of a 5GMM status that came during the procedure, or 0
	began        time.Duration
	guard        timers.Timer[ue] // runs while it waits for an answer

	// Its connection.
	gnb      *gnb
	ranID    pdu.RANID // 0 while it is idle
	isSecure bool      // a message with a correct MAC has come on the connection
	hasAMFID bool
	amfID    pdu.AMFID

	// Its registration.
	isRegistered bool
	mustRegister bool  // the network has deregistered it, and told it to register again
	mustUpdate   bool  // a Configuration update command has asked for a registration
	updatesAsked uint8 // the number of such commands since the flow's last step
	guti         nas.GUTI
	suci         nas.SUCI      // the SUCI of the current procedure, if that needs one
	updateEvery  time.Duration // T3512, or 0 for never
	update       timers.Timer[ue]

	// Its security.
	security  security.Context
	keySet    nas.KeySetID // the name of that context
	kamf      security.Key256
	challenge challenge

	// Its PDU sessions.
	sessions    nas.SessionSet
	active      nas.SessionSet    // the sessions that have resources in the gNB
	transaction nas.SessionHeader // the session id and PTI of its last 5GSM request
}

// advance begins the UE's next procedure or hold, unless it is in a procedure already. The end of the
// load and the network's requests take priority over the flow.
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
