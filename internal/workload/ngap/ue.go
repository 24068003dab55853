package ngap

import (
	"time"

	"github.com/busyhour/busyhour/internal/nas"
	"github.com/busyhour/busyhour/internal/nas/security"
	"github.com/busyhour/busyhour/internal/workload/ngap/network"
	"github.com/busyhour/busyhour/internal/workload/ngap/pdu"
	"github.com/busyhour/busyhour/internal/workload/ngap/timers"
)

// A ue is a phone, together with what its gNB knows of it.
//
// It runs one procedure at a time. That is usually a step of its flow, but may be one that the
// network calls for, such as the answer to paging. When one ends, advance decides what comes next.
type ue struct {
	run *run
	network.Subscriber
	index       int // among the subscribers
	sucisTaken  int // how many it has used, since each is used once
	nextInQueue *ue

	// Its flow.
	flow       *Flow // or nil
	step       int
	flowDue    time.Duration
	stepDue    time.Duration // while it holds, when the hold will end
	signalling time.Duration // that the flow has spent in procedures
	hold       timers.Timer[ue]
	restarts   int  // of steps that a release cut off
	isMeasured bool // the flow began after the warm-up
	isLeaving  bool // it has no flow, and is to deregister
	isFree     bool // it is in the queue for another flow

	// Its procedure.
	procedure    procedure
	isStep       bool  // it is a step of the flow, and not one that the network called for
	beganIn      phase // of the load, which decides whether it is measured
	isBackingOff bool  // it waits to try again
	retries      int
	lastStatus   nas.MMCause // of a 5GMM status that came during it, or 0
	began        time.Duration
	guard        timers.Timer[ue] // runs while it waits for an answer

	// Its connection.
	gnb      *gnb
	ranID    pdu.RANID // or 0 while it is idle
	isSecure bool      // a message with a right MAC has come on it
	hasAMFID bool
	amfID    pdu.AMFID

	// Its registration.
	isRegistered bool
	mustRegister bool  // the network has deregistered it, and told it to register again
	mustUpdate   bool  // a Configuration update command has asked for a registration
	updatesAsked uint8 // such commands since its flow last went on
	guti         nas.GUTI
	suci         nas.SUCI      // while it registers
	updateEvery  time.Duration // T3512, or 0 for never
	update       timers.Timer[ue]

	// Its security.
	security  security.Context
	keySet    nas.KeySetID // of that context
	kamf      security.Key256
	challenge challenge

	// Its PDU sessions.
	sessions    nas.SessionSet
	active      nas.SessionSet    // those that have resources in the gNB
	transaction nas.SessionHeader // of its last request
}

// advance does whatever comes next, if the UE is in no procedure. What the network or the load's end calls for comes before its flow.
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
