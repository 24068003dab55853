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

// An ieSet says which IEs of an initial message are sent. Only a few, the cleartext IEs, may be sent
// unciphered (TS 24.501 clause 4.4.6). The whole message follows in a ciphered container.
type ieSet bool

const (
	cleartextIEs ieSet = false
	allIEs       ieSet = true
)

// requestRegistration registers like a UE that has just been switched on, and has kept nothing but its SIM.
func (u *ue) requestRegistration() {
	u.forgetRegistration()
	u.security = security.Context{}
	u.keySet = nas.NoKey
	if !u.ensureSUCI() {
		return
	}
	u.connect()
	u.sendInitial(u.appendRegistrationRequest(u.run.plain[:0], cleartextIEs), pdu.EstablishmentCause_Signalling)
}

// ensureSUCI gives the UE a SUCI for this procedure, unless it has one. If it returns false, it has failed the UE.
func (u *ue) ensureSUCI() bool {
	if u.suci.Output != nil {
		return true
	}
	var err error
	u.suci, err = u.run.sucis.take(&u.Subscriber, u.index, u.sucisUsed)
	if err != nil {
		u.fail(failure{cause: "no SUCI could be made", detail: err.Error()})
		return false
	}
	u.sucisUsed++
	return true
}

// noFeatures is the 5GMM capability of a UE that has nothing optional.
var noFeatures = []byte{0}

func (u *ue) appendRegistrationRequest(b []byte, ies ieSet) []byte {
	m := u.registrationRequest(ies)
	return m.Append(b)
}

// registrationRequest returns the request of the current procedure: an initial, a periodic or a
// mobility registration.
func (u *ue) registrationRequest(ies ieSet) nas.RegistrationRequest {
	m := nas.RegistrationRequest{
		Type: nas.InitialRegistration, FollowOn: true, KeySetID: nas.NoKey,
		Identity:           nas.Identity{Type: nas.IdentitySUCI, SUCI: u.suci},
		SecurityCapability: u.run.capability,
	}
	if u.procedure == update {
		m.Type = nas.PeriodicRegistration
		m.FollowOn = false
		m.KeySetID = u.keySet
		m.Identity = u.temporaryIdentity()
		if u.mustUpdate {
			m.Type = nas.MobilityRegistration
		}
	}
	if ies == allIEs {
		m.MMCapability = noFeatures
		m.RequestedNSSAI = u.run.requestedNSSAI
	}
	return m
}

// requestUpdate makes a periodic registration, or the mobility registration that the
// network has asked for. Only the second has IEs that must be ciphered.
func (u *ue) requestUpdate() {
	r := u.run
	m := u.registrationRequest(cleartextIEs)
	if m.Type == nas.MobilityRegistration {
		r.inner = u.appendRegistrationRequest(r.inner[:0], allIEs)
		u.security.CipherContainer(r.inner)
		m.Container = r.inner
	}
	u.sendProtectedInitial(m.Append(r.plain[:0]), pdu.EstablishmentCause_Signalling)
}

func (u *ue) temporaryIdentity() nas.Identity {
	return nas.Identity{Type: nas.IdentityGUTI, GUTI: u.guti}
}

// serviceRequest returns the UE's Service request, and the RRC establishment cause that goes with it.
func (u *ue) serviceRequest(ies ieSet) (nas.ServiceRequest, pdu.EstablishmentCause) {
	m := nas.ServiceRequest{KeySetID: u.keySet, Type: nas.ServiceSignalling, STMSI: u.guti.STMSI}
	cause := pdu.EstablishmentCause_Signalling
	switch {
	case u.procedure == paging:
		m.Type, cause = nas.ServiceMobileTerminated, pdu.EstablishmentCause_Paged
	case u.sessions != 0:
		m.Type, cause = nas.ServiceData, pdu.EstablishmentCause_Data
	}
	if ies == allIEs && u.sessions != 0 {
		m.SessionStatus = nas.Some(u.sessions)
		if m.Type == nas.ServiceData {
			m.UplinkDataStatus = m.SessionStatus
		}
	}
	return m, cause
}

func (u *ue) requestService() {
	r := u.run
	m, cause := u.serviceRequest(cleartextIEs)
	if u.sessions != 0 {
		// The status of the sessions is not a cleartext IE.
		inner, _ := u.serviceRequest(allIEs)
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

// beginTransaction gives a new 5GSM request its session id and the next PTI. A request that is
// repeated keeps both.
func (u *ue) beginTransaction(sessionID int) {
	const lastPTI = 254
	if u.retries == 0 {
		u.transaction = nas.SessionHeader{SessionID: uint8(sessionID), PTI: u.transaction.PTI%lastPTI + 1}
	}
}

// requestSession asks for a PDU session with the lowest id that is free.
func (u *ue) requestSession() {
	r := u.run
	lowestUnused := bits.TrailingZeros16(^uint16(u.sessions | 1)) // 0 is no session id
	u.beginTransaction(lowestUnused)
	request := nas.SessionEstablishmentRequest{SessionHeader: u.transaction, Type: nas.IPv4, SSCMode: 1}
	r.inner = request.Append(r.inner[:0])
	m := nas.ULNASTransport{
		PayloadType: nas.PayloadSM, Payload: r.inner, SessionID: u.transaction.SessionID,
		RequestType: nas.InitialRequest, Slice: nas.Some(r.Network.Slice), DNN: r.Network.DNN,
	}
	u.sendNAS(nas.Ciphered, m.Append(r.plain[:0]))
}

// requestSessionRelease releases the PDU session that has the highest id.
func (u *ue) requestSessionRelease() {
	highest := bits.Len16(uint16(u.sessions)) - 1
	u.beginTransaction(highest)
	m := nas.SessionReleaseRequest{SessionHeader: u.transaction, Cause: nas.SMRegularDeactivation}
	u.sendSessionMessage(u.transaction.SessionID, m.Append(u.run.inner[:0]))
}

// sendSessionMessage sends a 5GSM message about an existing session. The message must have been
// appended to run.inner.
func (u *ue) sendSessionMessage(sessionID uint8, message []byte) {
	u.run.inner = message
	m := nas.ULNASTransport{PayloadType: nas.PayloadSM, Payload: message, SessionID: sessionID}
	u.sendNAS(nas.Ciphered, m.Append(u.run.plain[:0]))
}

var (
	causeInactivity   = pdu.RadioCause_UserInactivity.Cause()
	causeRANGenerated = pdu.RadioCause_ReleaseDueToNgranGeneratedReason.Cause()
)

// requestRelease has the gNB ask the AMF to release the connection.
func (u *ue) requestRelease() {
	m := pdu.ContextReleaseRequest{
		AMFID: asn1.Some(u.amfID), RANID: asn1.Some(u.ranID), ActiveSessions: u.activeSessions(), Cause: causeRANGenerated,
	}
	if u.procedure == idle {
		m.Cause = causeInactivity
	}
	u.sendNGAP(&pdu.PDU_Request{Value: &m})
}

// activeSessions lists the sessions that have resources in the gNB.
func (u *ue) activeSessions() (ids pdu.SessionIDs) {
	for id := range uint8(maxSessions + 1) {
		if u.active.Has(id) {
			ids = append(ids, pdu.SessionIDItem{Id: pdu.SessionID(id)})
		}
	}
	return ids
}

// requestReset has the gNB send an NG Reset for this UE's connection alone.
func (u *ue) requestReset() {
	part := pdu.ResetScope_Part{{AMF: asn1.Some(u.amfID), RAN: asn1.Some(u.ranID)}}
	m := pdu.Reset{Cause: causeRANGenerated, Scope: &pdu.ResetScope{Alt: &part}}
	u.gnb.send(link.NodeStream, &pdu.PDU_Request{Value: &m})
}

// sendProtectedInitial opens a new connection for a registered UE. The message is integrity protected,
// and not ciphered.
func (u *ue) sendProtectedInitial(plain []byte, cause pdu.EstablishmentCause) {
	u.abortConnection() // an attempt that had no answer may have left one
	u.connect()
	u.sendInitial(u.protect(nas.Protected, plain), cause)
}

// sendInitial sends a NAS message in an Initial UE Message.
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

// sendNAS protects a plain message and sends it on the connection. See [ue.protect].
func (u *ue) sendNAS(header nas.HeaderType, plain []byte) {
	u.sendNGAP(&pdu.PDU_Request{Value: &pdu.UplinkNASTransport{
		AMFID: asn1.Some(u.amfID), RANID: asn1.Some(u.ranID), NAS: u.protect(header, plain), Location: &u.gnb.location,
	}})
}

// protect returns a message with the given protection, or unchanged if the UE has no keys.
//
// The message must have been appended to run.plain[:0]. protect stores it back there, so that a buffer
// that has grown is reused.
func (u *ue) protect(header nas.HeaderType, plain []byte) []byte {
	r := u.run
	r.plain = plain
	if header == nas.Plain || !u.security.Valid() {
		return plain
	}
	r.protected = u.security.Protect(r.protected[:0], header, plain)
	return r.protected
}

func (u *ue) sendNGAP(message pdu.PDU_Alt_) { u.gnb.sendForUE(u.ranID, message) }
