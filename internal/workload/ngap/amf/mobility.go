package amf

import (
	"errors"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/nas"
	"github.com/busyhour/busyhour/internal/workload/ngap/link"
	"github.com/busyhour/busyhour/internal/workload/ngap/network"
	"github.com/busyhour/busyhour/internal/workload/ngap/pdu"
)

func (u *ue) onRegistrationUpdate(m *nas.RegistrationRequest) {
	accept := u.registrationAccept()
	accept.GUTI.Present = false // without a new GUTI, the accept needs no answer
	u.sendNAS(nas.Ciphered, accept.Append(u.amf.plain[:0]))
	if !m.FollowOn {
		u.release(pdu.NASCause_NormalRelease.Cause())
	}
}

// onServiceRequest accepts a service request, and sets up the sessions that the UE has data for. After
// paging, it sets up all.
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
		u.updateConfiguration(true) // paging has broadcast the old identity (TS 33.501 clause 6.12.3)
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

// page asks every gNB to page the UE, since they all serve its tracking area.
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

	// Until the AMF has keys for the UE, it does not check the MAC. The UE may have protected
	// its answer with keys from an earlier registration.
	isVerified := u.security.Valid() && header.Type != nas.Plain
	if isVerified {
		plain, err = u.security.Unprotect(a.deciphered[:0], message)
		if err != nil {
			a.protocolError("%v: %w", u, err)
			return
		}
		a.deciphered = plain
	}

	t, err := nas.TypeOf(plain)
	switch {
	case err != nil, u.isReleasing:
		// There is nothing to act on.
	case u.security.Valid() && t == nas.TypeAuthenticationResponse, u.isRegistered && t == nas.TypeSecurityModeComplete:
		// We repeated a request, and this is the second answer to it.
	case !isVerified && u.security.Valid() && t != nas.TypeSecurityModeReject:
		a.protocolError("%v: %v was not protected", u, t)
	case u.isRegistered && isVerified:
		err = u.onMessageWhileRegistered(t, plain)
	default:
		err = u.onMessageWhileRegistering(t, plain)
	}
	if err != nil {
		u.onMalformed(err)
	}
}

// onMessageWhileRegistering accepts only the answer that the registration is waiting for.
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
		u.amf.refusal("%v rejected the Security mode command", u)
		u.release(pdu.NASCause_Unspecified.Cause())
	default:
		u.amf.protocolError("%v: %v is out of place", u, t)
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
			u.onInitialRequest(&m)
		}
	case nas.TypeNetworkDeregistrationAccept:
		if u.awaits == deregistrationAccept {
			u.release(pdu.NASCause_Deregister.Cause())
		}
	case nas.TypeMMStatus:
		u.amf.protocolError("%v sent %v", u, t)
	default:
		u.amf.protocolError("%v: %v is out of place", u, t)
		u.sendStatus(nas.MMMessageTypeWrongState)
	}
	return nil
}

// onMalformed answers a NAS message that cannot be decoded with a 5GMM status.
func (u *ue) onMalformed(err error) {
	u.amf.protocolError("%v: %w", u, err)
	cause := nas.MMProtocolError
	if nasErr, ok := errors.AsType[*nas.Error](err); ok {
		cause = nasErr.Cause
	}
	u.sendStatus(cause)
}

func (u *ue) sendStatus(cause nas.MMCause) {
	u.sendNAS(nas.Ciphered, (&nas.MMStatus{Cause: cause}).Append(u.amf.plain[:0]))
}

// indicateError answers a UE's first message with an NGAP Error Indication, and forgets the UE.
func (u *ue) indicateError() {
	u.gnb.indicateError(asn1.Opt[pdu.AMFID]{}, asn1.Some(u.ranID), pdu.MiscCause_ControlProcessingOverload.Cause())
	u.discard()
}
