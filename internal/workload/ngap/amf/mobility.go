package amf

import (
	"errors"
	"fmt"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/nas"
	"github.com/busyhour/busyhour/internal/workload/ngap/link"
	"github.com/busyhour/busyhour/internal/workload/ngap/network"
	"github.com/busyhour/busyhour/internal/workload/ngap/pdu"
)

// An initialMessage is the NAS message that opens a connection. Its type says which field holds it.
type initialMessage struct {
	nas.Type
	registration   nas.RegistrationRequest
	service        nas.ServiceRequest
	deregistration nas.DeregistrationRequest
}

// decode reads the part of a message that is in clear, and returns any temporary identity in it.
func (m *initialMessage) decode(message []byte) (nas.STMSI, error) {
	_, body, err := nas.ParseHeader(message)
	if err != nil {
		return nas.STMSI{}, err
	}
	m.Type, err = nas.TypeOf(body)
	switch {
	case err != nil:
		return nas.STMSI{}, err
	case m.Type == nas.TypeRegistrationRequest:
		err = m.registration.Decode(body)
		return m.registration.Identity.GUTI.STMSI, err
	case m.Type == nas.TypeServiceRequest:
		err = m.service.Decode(body)
		return m.service.STMSI, err
	case m.Type == nas.TypeDeregistrationRequest:
		err = m.deregistration.Decode(body)
		return m.deregistration.Identity.GUTI.STMSI, err
	}
	return nas.STMSI{}, fmt.Errorf("a connection cannot begin with %v", m.Type)
}

func (g *gnb) onInitialMessage(m *pdu.InitialUEMessage) {
	a := g.amf
	if !m.RANID.OK || m.NAS == nil {
		g.protocolError(pdu.ProtocolCause_AbstractSyntaxErrorReject, "an Initial UE Message lacks its id or its NAS")
		return
	}
	if older := g.byRANID[m.RANID.V]; older != nil {
		older.onConnectionGone() // the gNB has used its id again
	}

	// Some clients cipher all of an initial message. The gNB then says whose it is.
	message := []byte(m.NAS)
	var initial initialMessage
	identity, err := initial.decode(message)
	if err != nil && m.STMSI != nil {
		identity = network.NASIdentity(m.STMSI)
	}
	u := a.byTMSI[identity.TMSI]
	if u != nil {
		plain, unverified := u.security.Unprotect(a.deciphered[:0], message)
		if unverified == nil {
			a.deciphered = plain
			_, err = initial.decode(plain)
		} else {
			u = nil
		}
	}

	isInitialRegistration := initial.Type == nas.TypeRegistrationRequest && initial.registration.Type == nas.InitialRegistration
	if u != nil && err == nil && !isInitialRegistration {
		u.connect(g, m.RANID.V)
		u.onReturn(&initial)
		return
	}
	u = &ue{amf: a}
	a.contexts++
	u.connect(g, m.RANID.V)
	if err == nil && initial.Type == nas.TypeRegistrationRequest {
		u.beginRegistration(&initial.registration, m.Location)
	} else {
		u.turnAway(&initial, err)
	}
}

// turnAway ends the connection of a UE that the AMF does not know, and that has not come to register.
func (u *ue) turnAway(m *initialMessage, malformed error) {
	a := u.amf
	switch {
	case malformed != nil:
		u.onMalformed(malformed)
	case m.Type == nas.TypeServiceRequest:
		a.noteRefusal("%v: service refused, since its identity is unknown or its MAC is wrong", u)
		u.sendNAS(nas.Plain, (&nas.ServiceReject{Cause: nas.MMIdentityCannotBeDerived}).Append(a.plain[:0]))
	case !m.deregistration.SwitchOff:
		u.sendNAS(nas.Plain, (&nas.DeregistrationAccept{}).Append(a.plain[:0]))
	}
	u.commandRelease(pdu.NASCause_NormalRelease.Cause())
	u.discard()
}

// onReturn serves a registered UE that has opened a connection.
func (u *ue) onReturn(m *initialMessage) {
	switch m.Type {
	case nas.TypeRegistrationRequest:
		u.onRegistrationUpdate(&m.registration)
	case nas.TypeServiceRequest:
		u.onServiceRequest(&m.service)
	default:
		u.onDeregistration(&m.deregistration)
	}
}

func (u *ue) onRegistrationUpdate(m *nas.RegistrationRequest) {
	accept := u.registrationAccept()
	accept.GUTI.Present = false // so that it needs no answer
	u.sendNAS(nas.Ciphered, accept.Append(u.amf.plain[:0]))
	if !m.FollowOn {
		u.release(pdu.NASCause_NormalRelease.Cause())
	}
}

func (u *ue) onServiceRequest(m *nas.ServiceRequest) {
	a := u.amf
	a.counts.ServiceRequests++
	if m.Container != nil {
		u.security.DecipherContainer(m.Container)
		var whole nas.ServiceRequest
		if whole.Decode(m.Container) == nil {
			m = &whole
		}
	}
	var accept nas.ServiceAccept
	if m.SessionStatus.Present {
		u.sessions &= m.SessionStatus.Value
		accept.SessionStatus = nas.Some(u.sessions)
	}
	wanted := m.UplinkDataStatus.Value
	if m.UplinkDataStatus.Present {
		accept.ReactivationResult = nas.Some(wanted &^ u.sessions)
	}
	isPaged := m.Type == nas.ServiceMobileTerminated
	if isPaged {
		wanted = u.sessions
	}
	u.setUpContext(accept.Append(a.plain[:0]), u.resourcesOf(wanted&u.sessions))
	if isPaged {
		u.updateConfiguration(true) // the identity has been broadcast (TS 33.501 clause 6.12.3)
	}
}

func (u *ue) onDeregistration(m *nas.DeregistrationRequest) {
	u.amf.counts.Deregistrations++
	if !m.SwitchOff {
		u.sendNAS(nas.Ciphered, (&nas.DeregistrationAccept{}).Append(u.amf.plain[:0]))
	}
	u.deregister()
	u.release(pdu.NASCause_Deregister.Cause())
}

// page asks every gNB to page the UE, since all are in its tracking area.
func (u *ue) page() {
	a := u.amf
	identity := pdu.PagingIdentity_STMSI(network.NGAPIdentity(u.guti().STMSI))
	m := pdu.Paging{Identity: &pdu.PagingIdentity{Alt: &identity}, PagingAreas: pdu.PagingAreas{{TAI: a.Network.TAI()}}}
	for g := range a.gnbs {
		if g.isSetUp {
			g.send(link.NodeStream, &pdu.PDU_Request{Value: &m})
		}
	}
}

// onNAS checks and deciphers a message on the UE's connection, and acts on it.
func (u *ue) onNAS(message []byte) {
	a := u.amf
	header, plain, err := nas.ParseHeader(message)
	if err != nil {
		u.onMalformed(err)
		return
	}
	// Until the AMF has keys, it takes an answer whatever old keys the UE has protected it with.
	isVerified := u.security.Valid() && header.Type != nas.Plain
	if isVerified {
		plain, err = u.security.Unprotect(a.deciphered[:0], message)
		if err != nil {
			a.fault("%v: %w", u, err)
			return
		}
		a.deciphered = plain
	}
	t, err := nas.TypeOf(plain)
	switch {
	case err != nil:
	case u.isReleasing:
	case u.security.Valid() && t == nas.TypeAuthenticationResponse, u.isRegistered && t == nas.TypeSecurityModeComplete:
		// The request was repeated, and so is its answer.
	case !isVerified && u.security.Valid() && t != nas.TypeSecurityModeReject:
		a.fault("%v: %v was not protected", u, t)
	case u.isRegistered && isVerified:
		err = u.onMessageWhileRegistered(t, plain)
	default:
		err = u.onMessageWhileRegistering(t, plain)
	}
	if err != nil {
		u.onMalformed(err)
	}
}

func (u *ue) onMessageWhileRegistering(t nas.Type, plain []byte) error {
	switch {
	case t == nas.TypeIdentityResponse && u.awaits == identityResponse:
		return u.onIdentityResponse(plain)
	case t == nas.TypeAuthenticationResponse && u.awaits == authenticationResponse:
		return u.onAuthenticationResponse(plain)
	case t == nas.TypeAuthenticationFailure && u.awaits == authenticationResponse:
		return u.onAuthenticationFailure(plain)
	case t == nas.TypeSecurityModeComplete && u.awaits == securityModeComplete:
		return u.onSecurityModeComplete(plain)
	case t == nas.TypeSecurityModeReject && u.awaits == securityModeComplete:
		u.amf.noteRefusal("%v rejected the Security mode command", u)
		u.release(pdu.NASCause_Unspecified.Cause())
	default:
		u.amf.fault("%v: %v is out of place", u, t)
	}
	return nil
}

func (u *ue) onMessageWhileRegistered(t nas.Type, plain []byte) error {
	switch t {
	case nas.TypeRegistrationComplete:
		if u.awaits == registrationComplete {
			u.onRegistrationComplete()
		}
	case nas.TypeConfigurationUpdateComplete:
		u.forgetOldTMSI()
		if u.mustUpdate {
			u.mustUpdate = false
			u.release(pdu.NASCause_NormalRelease.Cause())
		}
	case nas.TypeULNASTransport:
		if !u.amf.provokes(drop) {
			return u.onTransport(plain)
		}
	case nas.TypeRegistrationRequest, nas.TypeServiceRequest, nas.TypeDeregistrationRequest:
		var m initialMessage
		if _, err := m.decode(plain); err != nil {
			return err
		}
		if !u.amf.provokes(drop) {
			u.onReturn(&m)
		}
	case nas.TypeNetworkDeregistrationAccept:
		if u.awaits == deregistrationAccept {
			u.release(pdu.NASCause_Deregister.Cause())
		}
	case nas.TypeMMStatus:
		u.amf.fault("%v sent %v", u, t)
	default:
		u.amf.fault("%v: %v is out of place", u, t)
		u.sendStatus(nas.MMMessageTypeWrongState)
	}
	return nil
}

func (u *ue) onMalformed(err error) {
	u.amf.fault("%v: %w", u, err)
	cause := nas.MMProtocolError
	if fault, ok := errors.AsType[*nas.Error](err); ok {
		cause = fault.Cause
	}
	u.sendStatus(cause)
}

func (u *ue) sendStatus(cause nas.MMCause) {
	u.sendNAS(nas.Ciphered, (&nas.MMStatus{Cause: cause}).Append(u.amf.plain[:0]))
}

// indicateError answers a UE's first message with an Error Indication, and keeps nothing of it.
func (u *ue) indicateError() {
	u.gnb.indicateError(asn1.Opt[pdu.AMFID]{}, asn1.Some(u.ranID), pdu.MiscCause_ControlProcessingOverload.Cause())
	u.discard()
}
