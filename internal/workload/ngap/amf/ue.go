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

// An answer is one that the AMF can wait for from a UE.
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
// Each initial registration gets a new one. That replaces the subscriber's
// older one only once it has proved who it is, so a stranger can displace nobody.
type ue struct {
	amf  *AMF
	imsi nas.IMSI // or 0 while it is not known

	gnb         *gnb // or nil while it is idle
	amfID       pdu.AMFID
	ranID       pdu.RANID
	isReleasing bool
	hasContext  bool // in the gNB

	awaits  answer
	repeats uint8 // of the request for it
	guard   timers.Timer[ue]

	attempt      *attempt // while it registers
	isRegistered bool
	mustUpdate   bool // it has been asked to register again, and is released once it confirms that
	tmsi         uint32
	oldTMSI      uint32 // valid too until the UE has used or confirmed the new one, or 0
	sessions     nas.SessionSet

	security   security.Context
	kamf       security.Key256
	algorithms [4]byte // the start of its security capability

	plan      provocation
	planTimer timers.Timer[ue]
}

func (u *ue) String() string {
	if u.imsi == 0 {
		return fmt.Sprint("UE ", u.ranID)
	}
	return fmt.Sprint("IMSI ", u.imsi)
}

// connect gives a UE a connection, in place of any that it had.
func (u *ue) connect(g *gnb, ranID pdu.RANID) {
	const idBits = 40
	a := u.amf
	if u.gnb != nil {
		u.commandRelease(pdu.NASCause_NormalRelease.Cause())
		u.disconnect()
	}
	a.lastAMFID = (a.lastAMFID + 1) % (1 << idBits)
	u.gnb, u.amfID, u.ranID = g, a.lastAMFID, ranID
	a.byAMFID[u.amfID] = u
	g.byRANID[ranID] = u
	u.await(nothing)
}

func (u *ue) disconnect() {
	if u.gnb != nil {
		delete(u.amf.byAMFID, u.amfID)
		delete(u.gnb.byRANID, u.ranID)
	}
	u.gnb = nil
	u.isReleasing, u.hasContext = false, false
}

// onConnectionGone leaves a registered UE idle, and forgets any other.
func (u *ue) onConnectionGone() {
	u.disconnect()
	if !u.isRegistered || u.awaits == deregistrationAccept {
		u.discard()
		return
	}
	u.await(nothing)
	if u.plan == noProvocation {
		u.planAny(paging)
	}
}

// discard forgets the UE.
func (u *ue) discard() {
	a := u.amf
	u.disconnect()
	u.deregister()
	a.guards.Stop(&u.guard)
	a.planned.Stop(&u.planTimer)
	a.contexts--
}

func (u *ue) deregister() {
	a := u.amf
	if u.isRegistered {
		delete(a.byIMSI, u.imsi)
		delete(a.byTMSI, u.tmsi)
		u.forgetOldTMSI()
	}
	u.isRegistered = false
}

// assignTMSI gives the UE a new temporary identity.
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
	return nas.GUTI{PLMN: a.Network.PLMN, AMFRegion: a.guami.Region, STMSI: nas.STMSI{TMSI: u.tmsi, AMFSet: a.guami.Set, AMFPointer: a.guami.Pointer}}
}

// await sets what the AMF waits for, and starts the timer. With nothing, a UE that is idle for too long is forgotten.
func (u *ue) await(what answer) {
	const grace = 4 * time.Minute // as in TS 24.501 clause 5.3.7
	a := u.amf
	u.awaits, u.repeats = what, 0
	switch {
	case what != nothing || !u.isRegistered || u.isReleasing:
		a.guards.Start(&u.guard, u, a.now+a.Guard)
	case u.gnb == nil:
		a.guards.Start(&u.guard, u, a.now+a.UpdateEvery+grace)
	default:
		a.guards.Stop(&u.guard)
	}
}

// request asks the UE for an answer.
func (u *ue) request(what answer) {
	u.await(what)
	u.sendRequest()
}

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
			m.RegisterAgain, m.Cause = false, nas.MMServicesNotAllowed
		}
		u.sendNAS(nas.Ciphered, m.Append(u.amf.plain[:0]))
	case answerToPaging:
		u.page()
	}
}

func (u *ue) onGuardExpired() {
	const mostRepeats = 4
	a := u.amf
	switch {
	case u.isReleasing:
		u.onConnectionGone()
	case u.awaits != nothing && u.repeats < mostRepeats:
		u.repeats++
		a.guards.Start(&u.guard, u, a.now+a.Guard)
		u.sendRequest()
	case u.awaits == answerToPaging:
		u.await(nothing)
	case u.gnb == nil:
		u.discard()
	default:
		a.fault("%v did not answer", u)
		u.deregister()
		u.release(pdu.NASCause_Unspecified.Cause())
	}
}

// release has the gNB release the UE's connection.
func (u *ue) release(cause *pdu.Cause) {
	if u.awaits == deregistrationAccept {
		u.deregister()
	}
	u.isReleasing = true
	u.await(nothing)
	u.commandRelease(cmp.Or(cause, pdu.NASCause_Unspecified.Cause()))
}

func (u *ue) commandRelease(cause *pdu.Cause) {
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

// protect takes a message that was appended to the AMF's buffer for plain ones.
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

// setUpContext gives the gNB the UE's keys, with any sessions, and a message for the UE.
func (u *ue) setUpContext(plain []byte, sessions pdu.SessionSetups) {
	a := u.amf
	// NAS begins each set with the null algorithm, which NGAP leaves out.
	var sets [len(u.algorithms)][2]byte
	set := func(i int) pdu.AlgorithmSet {
		sets[i][0] = u.algorithms[i] << 1 & 0xe0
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
