package ngap

import (
	"math/bits"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/nas"
	"github.com/busyhour/busyhour/internal/nas/security"
	"github.com/busyhour/busyhour/internal/workload/ngap/link"
	"github.com/busyhour/busyhour/internal/workload/ngap/network"
	"github.com/busyhour/busyhour/internal/workload/ngap/pdu"
)

// sendRequest sends the message that begins the UE's procedure, or sends it again.
func (u *ue) sendRequest() {
	switch u.procedure {
	case register:
		u.requestRegistration()
	case update:
		u.requestUpdate()
	case service, paging:
		u.requestService()
	case session:
		u.requestSession()
	case release:
		u.requestSessionRelease()
	case deregister:
		u.requestDeregistration()
	case idle:
		u.requestRelease()
	case reset:
		u.requestReset()
	}
}

// An extent says how much of an initial message is sent. Only some of its IEs may go unciphered.
type extent bool

const (
	inClear extent = false
	whole   extent = true
)

// requestRegistration registers as a UE that has just been switched on, and has kept nothing but its SIM.
func (u *ue) requestRegistration() {
	u.forgetRegistration()
	u.security = security.Context{}
	u.keySet = nas.NoKey
	if !u.needSUCI() {
		return
	}
	u.connect()
	u.sendInitial(u.appendRegistrationRequest(u.run.plain[:0], inClear), pdu.EstablishmentCause_Signalling)
}

// needSUCI gives the UE a SUCI for this procedure. If it cannot, the UE has failed.
func (u *ue) needSUCI() bool {
	if u.suci.Output != nil {
		return true
	}
	var err error
	u.suci, err = u.run.sucis.take(&u.Subscriber, u.index, u.sucisTaken)
	if err != nil {
		u.fail(failure{cause: "no SUCI could be made", detail: err.Error()})
		return false
	}
	u.sucisTaken++
	return true
}

// noFeatures is the 5GMM capability of a UE that has nothing optional.
var noFeatures = []byte{0}

func (u *ue) appendRegistrationRequest(b []byte, e extent) []byte {
	m := u.registrationRequest(e)
	return m.Append(b)
}

func (u *ue) registrationRequest(e extent) nas.RegistrationRequest {
	m := nas.RegistrationRequest{
		Type: nas.InitialRegistration, FollowOn: true, KeySetID: nas.NoKey,
		Identity:           nas.Identity{Type: nas.IdentitySUCI, SUCI: u.suci},
		SecurityCapability: u.run.capability,
	}
	if u.procedure == update {
		m.Type, m.FollowOn, m.KeySetID, m.Identity = nas.PeriodicRegistration, false, u.keySet, u.temporaryIdentity()
		if u.mustUpdate {
			m.Type = nas.MobilityRegistration
		}
	}
	if e == whole {
		m.MMCapability, m.RequestedNSSAI = noFeatures, u.run.requestedNSSAI
	}
	return m
}

// requestUpdate makes a periodic registration, or the mobility registration that the
// network has asked for. Only the second has IEs that must be ciphered.
func (u *ue) requestUpdate() {
	r := u.run
	m := u.registrationRequest(inClear)
	if m.Type == nas.MobilityRegistration {
		r.inner = u.appendRegistrationRequest(r.inner[:0], whole)
		u.security.CipherContainer(r.inner)
		m.Container = r.inner
	}
	u.sendProtectedInitial(m.Append(r.plain[:0]), pdu.EstablishmentCause_Signalling)
}

func (u *ue) temporaryIdentity() nas.Identity {
	return nas.Identity{Type: nas.IdentityGUTI, GUTI: u.guti}
}

// serviceRequest returns the UE's request, and why it needs a connection.
func (u *ue) serviceRequest(e extent) (nas.ServiceRequest, pdu.EstablishmentCause) {
	m := nas.ServiceRequest{KeySetID: u.keySet, Type: nas.ServiceSignalling, STMSI: u.guti.STMSI}
	cause := pdu.EstablishmentCause_Signalling
	switch {
	case u.procedure == paging:
		m.Type, cause = nas.ServiceMobileTerminated, pdu.EstablishmentCause_Paged
	case u.sessions != 0:
		m.Type, cause = nas.ServiceData, pdu.EstablishmentCause_Data
	}
	if e == whole && u.sessions != 0 {
		m.SessionStatus = nas.Some(u.sessions)
		if m.Type == nas.ServiceData {
			m.UplinkDataStatus = m.SessionStatus
		}
	}
	return m, cause
}

func (u *ue) requestService() {
	r := u.run
	m, cause := u.serviceRequest(inClear)
	if u.sessions != 0 {
		inner, _ := u.serviceRequest(whole)
		r.inner = inner.Append(r.inner[:0])
		u.security.CipherContainer(r.inner)
		m.Container = r.inner
	}
	u.sendProtectedInitial(m.Append(r.plain[:0]), cause)
}

func (u *ue) requestDeregistration() {
	m := nas.DeregistrationRequest{Access: nas.Access3GPP, KeySetID: u.keySet, Identity: u.temporaryIdentity()}
	plain := m.Append(u.run.plain[:0])
	if u.isConnected() && u.hasAMFID {
		u.sendNAS(nas.Ciphered, plain)
	} else {
		u.sendProtectedInitial(plain, pdu.EstablishmentCause_Signalling)
	}
}

// beginTransaction gives a new request its identity. One that is sent again keeps it.
func (u *ue) beginTransaction(sessionID int) {
	const lastPTI = 254
	if u.retries == 0 {
		u.transaction = nas.SessionHeader{SessionID: uint8(sessionID), PTI: u.transaction.PTI%lastPTI + 1}
	}
}

func (u *ue) requestSession() {
	r := u.run
	lowestUnused := bits.TrailingZeros16(^uint16(u.sessions | 1))
	u.beginTransaction(lowestUnused)
	request := nas.SessionEstablishmentRequest{SessionHeader: u.transaction, Type: nas.IPv4, SSCMode: 1}
	r.inner = request.Append(r.inner[:0])
	m := nas.ULNASTransport{
		PayloadType: nas.PayloadSM, Payload: r.inner, SessionID: u.transaction.SessionID,
		RequestType: nas.InitialRequest, Slice: nas.Some(r.Network.Slice), DNN: r.Network.DNN,
	}
	u.sendNAS(nas.Ciphered, m.Append(r.plain[:0]))
}

func (u *ue) requestSessionRelease() {
	highest := bits.Len16(uint16(u.sessions)) - 1
	u.beginTransaction(highest)
	m := nas.SessionReleaseRequest{SessionHeader: u.transaction, Cause: nas.SMRegularDeactivation}
	u.sendSessionMessage(u.transaction.SessionID, m.Append(u.run.inner[:0]))
}

// sendSessionMessage sends a 5GSM message about a session that exists.
func (u *ue) sendSessionMessage(sessionID uint8, message []byte) {
	u.run.inner = message
	m := nas.ULNASTransport{PayloadType: nas.PayloadSM, Payload: message, SessionID: sessionID}
	u.sendNAS(nas.Ciphered, m.Append(u.run.plain[:0]))
}

var (
	forInactivity = pdu.RadioCause_UserInactivity.Cause()
	forOwnReasons = pdu.RadioCause_ReleaseDueToNgranGeneratedReason.Cause()
)

// requestRelease has the gNB ask the AMF to release the connection.
func (u *ue) requestRelease() {
	m := pdu.ContextReleaseRequest{AMFID: asn1.Some(u.amfID), RANID: asn1.Some(u.ranID), ActiveSessions: u.activeSessions(), Cause: forOwnReasons}
	if u.procedure == idle {
		m.Cause = forInactivity
	}
	u.sendNGAP(&pdu.PDU_Request{Value: &m})
}

func (u *ue) activeSessions() (ids pdu.SessionIDs) {
	for id := range uint8(mostSessions + 1) {
		if u.active.Has(id) {
			ids = append(ids, pdu.SessionIDItem{Id: pdu.SessionID(id)})
		}
	}
	return ids
}

func (u *ue) requestReset() {
	part := pdu.ResetScope_Part{{AMF: asn1.Some(u.amfID), RAN: asn1.Some(u.ranID)}}
	u.gnb.send(link.NodeStream, &pdu.PDU_Request{Value: &pdu.Reset{Cause: forOwnReasons, Scope: &pdu.ResetScope{Alt: &part}}})
}

// sendProtectedInitial has a registered UE open a connection with a message.
func (u *ue) sendProtectedInitial(plain []byte, cause pdu.EstablishmentCause) {
	u.abortConnection() // of an attempt that had no answer
	u.connect()
	u.sendInitial(u.protect(nas.Protected, plain), cause)
}

func (u *ue) sendInitial(message []byte, cause pdu.EstablishmentCause) {
	m := pdu.InitialUEMessage{
		RANID: asn1.Some(u.ranID), NAS: message, Location: &u.gnb.location,
		EstablishmentCause: asn1.Some(cause), ContextRequest: asn1.Some(pdu.ContextRequest_Requested),
	}
	if u.isRegistered {
		m.STMSI = new(network.NGAPIdentity(u.guti.STMSI))
	}
	u.sendNGAP(&pdu.PDU_Request{Value: &m})
}

// sendNAS sends a message on the connection.
func (u *ue) sendNAS(header nas.HeaderType, plain []byte) {
	u.sendNGAP(&pdu.PDU_Request{Value: &pdu.UplinkNASTransport{
		AMFID: asn1.Some(u.amfID), RANID: asn1.Some(u.ranID), NAS: u.protect(header, plain), Location: &u.gnb.location,
	}})
}

// protect takes a message that was appended to the run's buffer for plain ones.
func (u *ue) protect(header nas.HeaderType, plain []byte) []byte {
	r := u.run
	r.plain = plain
	if header == nas.Plain || !u.security.Valid() {
		return plain
	}
	r.protected = u.security.Protect(r.protected[:0], header, plain)
	return r.protected
}

func (u *ue) sendNGAP(message pdu.PDU_Alt_) { u.gnb.sendAbout(u.ranID, message) }
