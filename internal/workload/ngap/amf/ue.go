package amf

import (
	"cmp"
	"fmt"
	"time"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/nas"
	"github.com/busyhour/busyhour/internal/nas/security"
	"github.com/busyhour/busyhour/internal/workload/ngap/pdu"
	"github.com/busyhour/busyhour/internal/workload/ngap/timers"
)

// An answer is a message that the AMF may be waiting for from a UE.
type answer uint8

const (
	nothing answer = iota
	identityResponse
	authenticationResponse
	securityModeComplete
	registrationComplete
	deregistrationAccept
	answerToPaging
)

// A ue is the context of a UE that has a connection, or is registered, or both.
//
// Each initial registration gets a new context. That replaces the subscriber's older one only after
// authentication, so nobody can displace a UE by merely giving its identity.
type ue struct {
	amf  *AMF
	imsi nas.IMSI // 0 while it is not known

	gnb         *gnb // nil while it is idle
	amfID       pdu.AMFID
	ranID       pdu.RANID
	isReleasing bool // a UE Context Release Command has been sent
	hasContext  bool // an Initial Context Setup Request has been sent

	awaits  answer
	repeats uint8 // how often the request for that answer has been repeated
	guard   timers.Timer[ue]

	registration *registration // nil once it has registered
	isRegistered bool
	mustUpdate   bool // it has been asked to register again, and is released once it confirms that
	tmsi         uint32
	oldTMSI      uint32 // also valid until the UE confirms the new one, or 0
	sessions     nas.SessionSet

	security   security.Context
	kamf       security.Key256
	algorithms [4]byte // from its security capability: NR ciphering and integrity, then those of E-UTRA

	plan      provocation // what will happen when planTimer expires
	planTimer timers.Timer[ue]
}

func (u *ue) String() string {
	if u.imsi == 0 {
		return fmt.Sprint("UE ", u.ranID)
	}
	return fmt.Sprint("IMSI ", u.imsi)
}

// connect gives the UE a connection on a gNB. If it had one before, that is released.
func (u *ue) connect(g *gnb, ranID pdu.RANID) {
	const idBits = 40 // of an AMF UE NGAP ID
	a := u.amf
	if u.gnb != nil {
		u.sendReleaseCommand(pdu.NASCause_NormalRelease.Cause())
		u.disconnect()
	}
	a.lastAMFID = (a.lastAMFID + 1) % (1 << idBits)
	u.gnb = g
	u.amfID = a.lastAMFID
	u.ranID = ranID
	a.byAMFID[u.amfID] = u
	g.byRANID[ranID] = u
	u.await(nothing)
}

// disconnect forgets the UE's connection, if it has one.
func (u *ue) disconnect() {
	if u.gnb != nil {
		delete(u.amf.byAMFID, u.amfID)
		delete(u.gnb.byRANID, u.ranID)
	}
	u.gnb = nil
	u.isReleasing = false
	u.hasContext = false
}

// onConnectionGone makes a registered UE idle, and discards any other.
func (u *ue) onConnectionGone() {
	u.disconnect()
	if !u.isRegistered || u.awaits == deregistrationAccept {
		u.discard()
		return
	}
	u.await(nothing)
	if u.plan == noProvocation {
		u.planFirstDue(paging)
	}
}

// discard removes the context from all the AMF's maps and timers.
func (u *ue) discard() {
	a := u.amf
	u.disconnect()
	u.deregister()
	a.guards.Stop(&u.guard)
	a.planned.Stop(&u.planTimer)
	a.contexts--
}

// deregister ends the UE's registration, but not its connection.
func (u *ue) deregister() {
	a := u.amf
	if u.isRegistered {
		delete(a.byIMSI, u.imsi)
		delete(a.byTMSI, u.tmsi)
		u.forgetOldTMSI()
	}
	u.isRegistered = false
}

// assignTMSI gives the UE a new temporary identity. The previous one stays valid for now.
func (u *ue) assignTMSI() {
	a := u.amf
	u.forgetOldTMSI()
	u.oldTMSI = u.tmsi
	for u.tmsi == 0 || a.byTMSI[u.tmsi] != nil {
		a.lastTMSI++
		u.tmsi = a.lastTMSI
	}
	a.byTMSI[u.tmsi] = u
}

func (u *ue) forgetOldTMSI() {
	delete(u.amf.byTMSI, u.oldTMSI)
	u.oldTMSI = 0
}

func (u *ue) guti() nas.GUTI {
	a := u.amf
	stmsi := nas.STMSI{TMSI: u.tmsi, AMFSet: a.guami.Set, AMFPointer: a.guami.Pointer}
	return nas.GUTI{PLMN: a.Network.PLMN, AMFRegion: a.guami.Region, STMSI: stmsi}
}

// await sets the answer that the AMF is waiting for, and sets the guard timer to match. For an idle UE
// that timer is the implicit deregistration: the UE is discarded if it misses its periodic
// registration.
func (u *ue) await(what answer) {
	const grace = 4 * time.Minute // as in TS 24.501 clause 5.3.7
	a := u.amf
	u.awaits = what
	u.repeats = 0
	switch {
	case what != nothing || !u.isRegistered || u.isReleasing:
		a.guards.Start(&u.guard, u, a.now+a.Guard)
	case u.gnb == nil:
		a.guards.Start(&u.guard, u, a.now+a.UpdateEvery+grace)
	default:
		a.guards.Stop(&u.guard)
	}
}

// request sends the request for an answer, and waits for that answer.
func (u *ue) request(what answer) {
	u.await(what)
	u.sendRequest()
}

// sendRequest sends, or repeats, the request for the answer that is awaited.
func (u *ue) sendRequest() {
	switch u.awaits {
	case identityResponse:
		u.sendNAS(nas.Plain, (&nas.IdentityRequest{Type: nas.IdentitySUCI}).Append(u.amf.plain[:0]))
	case authenticationResponse:
		u.sendChallenge()
	case securityModeComplete:
		u.sendSecurityModeCommand()
	case registrationComplete:
		u.sendRegistrationAccept()
	case deregistrationAccept:
		m := nas.NetworkDeregistrationRequest{Access: nas.Access3GPP, RegisterAgain: true}
		if u.plan == deregistration {
			m.RegisterAgain = false
			m.Cause = nas.MMServicesNotAllowed
		}
		u.sendNAS(nas.Ciphered, m.Append(u.amf.plain[:0]))
	case answerToPaging:
		u.page()
	}
}

// onGuardExpired repeats the request a few times, and then gives up on the UE.
func (u *ue) onGuardExpired() {
	const maxRepeats = 4
	a := u.amf
	switch {
	case u.isReleasing:
		u.onConnectionGone()
	case u.awaits != nothing && u.repeats < maxRepeats:
		u.repeats++
		a.guards.Start(&u.guard, u, a.now+a.Guard)
		u.sendRequest()
	case u.awaits == answerToPaging:
		u.await(nothing)
	case u.gnb == nil:
		u.discard()
	default:
		a.protocolError("%v did not answer", u)
		u.deregister()
		u.release(pdu.NASCause_Unspecified.Cause())
	}
}

// release tells the gNB to release the UE's connection, and waits for it to confirm that.
func (u *ue) release(cause *pdu.Cause) {
	if u.awaits == deregistrationAccept {
		u.deregister()
	}
	u.isReleasing = true
	u.await(nothing)
	u.sendReleaseCommand(cmp.Or(cause, pdu.NASCause_Unspecified.Cause()))
}

func (u *ue) sendReleaseCommand(cause *pdu.Cause) {
	ids := pdu.IDs{Alt: &pdu.IDs_Pair{AMF: u.amfID, RAN: u.ranID}}
	u.send(&pdu.ContextReleaseCommand{IDs: &ids, Cause: cause})
}

func (u *ue) send(m pdu.Request_Value) {
	u.gnb.send(u.gnb.link.StreamOf(uint32(u.ranID)), &pdu.PDU_Request{Value: m})
}

func (u *ue) sendNAS(header nas.HeaderType, plain []byte) {
	u.sendProtected(u.protect(header, plain))
}

func (u *ue) sendProtected(message []byte) {
	u.send(&pdu.DownlinkNASTransport{AMFID: asn1.Some(u.amfID), RANID: asn1.Some(u.ranID), NAS: message})
}

// protect returns a message with the given protection, or unchanged if the UE has no keys.
//
// The message must have been appended to AMF.plain[:0]. protect stores it back there, so that a buffer
// that has grown is reused.
func (u *ue) protect(header nas.HeaderType, plain []byte) []byte {
	a := u.amf
	a.plain = plain
	if header == nas.Plain || !u.security.Valid() {
		return plain
	}
	a.protected = u.security.Protect(a.protected[:0], header, plain)
	return a.protected
}

var ueBitRates = pdu.BitRates{Downlink: 100e6, Uplink: 100e6}

// setUpContext sends an Initial Context Setup Request. That gives the gNB the UE's key and any
// sessions, and carries a NAS message for the UE.
func (u *ue) setUpContext(plain []byte, sessions pdu.SessionSetups) {
	a := u.amf

	// In NAS, the first bit of each set is the null algorithm. NGAP leaves that out, and has the next three.
	const firstThree = 0xe0
	var sets [len(u.algorithms)][2]byte
	set := func(i int) pdu.AlgorithmSet {
		sets[i][0] = u.algorithms[i] << 1 & firstThree
		return pdu.AlgorithmSet{Bytes: sets[i][:], Len: 16}
	}

	u.hasContext = true
	u.send(&pdu.ContextSetupRequest{
		AMFID: asn1.Some(u.amfID), RANID: asn1.Some(u.ranID), UEBitRates: &ueBitRates, GUAMI: &a.guami,
		SessionsToSetUpInContext: sessions, AllowedSlices: a.sliceItems,
		Algorithms:  &pdu.Algorithms{NrCiphering: set(0), NrIntegrity: set(1), EutraCiphering: set(2), EutraIntegrity: set(3)},
		SecurityKey: asn1.Some(pdu.SecurityKey(security.KgNB(u.kamf, u.security.UplinkCount()))),
		NAS:         u.protect(nas.Ciphered, plain),
	})
}
