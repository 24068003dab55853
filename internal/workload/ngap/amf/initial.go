package amf

import (
	"fmt"

	"github.com/busyhour/busyhour/internal/nas"
	"github.com/busyhour/busyhour/internal/workload/ngap/network"
	"github.com/busyhour/busyhour/internal/workload/ngap/pdu"
)

// An initialMessage is one of the three NAS messages that can open a connection. Type says which field holds it.
type initialMessage struct {
	nas.Type
	registration   nas.RegistrationRequest
	service        nas.ServiceRequest
	deregistration nas.DeregistrationRequest
}

// decode reads a message without checking or deciphering it. It returns the temporary identity in it,
// which is zero if there is none.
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

// onInitialMessage opens a connection. A registered UE that proves its identity gets its old
// context back. Any other UE gets a new one, and may only register.
func (g *gnb) onInitialMessage(m *pdu.InitialUEMessage) {
	a := g.amf
	if !m.RANID.OK || m.NAS == nil {
		g.rejectMessage(pdu.ProtocolCause_AbstractSyntaxErrorReject, "an Initial UE Message lacks its id or its NAS")
		return
	}
	if older := g.byRANID[m.RANID.V]; older != nil {
		older.onConnectionGone() // the gNB has reused its id
	}

	var initial initialMessage
	u, err := a.readInitial(m, &initial)
	isRegistration := err == nil && initial.Type == nas.TypeRegistrationRequest
	isInitialRegistration := isRegistration && initial.registration.Type == nas.InitialRegistration
	if u != nil && err == nil && !isInitialRegistration {
		u.connect(g, m.RANID.V)
		u.onInitialRequest(&initial)
		return
	}

	u = &ue{amf: a}
	a.contexts++
	u.connect(g, m.RANID.V)
	if isRegistration {
		u.beginRegistration(&initial.registration, m.Location)
	} else {
		u.rejectUnknown(&initial, err)
	}
}

// readInitial decodes the NAS of an Initial UE Message into initial. It also returns the
// sender, if that is a registered UE and the message's MAC is correct.
func (a *AMF) readInitial(m *pdu.InitialUEMessage, initial *initialMessage) (*ue, error) {
	identity, err := initial.decode(m.NAS)
	if err != nil && m.STMSI != nil {
		// Some clients cipher all of an initial message. The gNB's IE still says whose it is.
		identity = network.NASIdentity(m.STMSI)
	}
	u := a.byTMSI[identity.TMSI]
	if u == nil {
		return nil, err
	}

	plain, macErr := u.security.Unprotect(a.deciphered[:0], m.NAS)
	if macErr != nil {
		return nil, err // treat the sender as unknown, which is no error
	}
	a.deciphered = plain
	_, err = initial.decode(plain)
	return u, err
}

// rejectUnknown answers an unknown UE that has not come to register, and releases it. decodeErr is not
// nil if its message could not be decoded.
func (u *ue) rejectUnknown(m *initialMessage, decodeErr error) {
	a := u.amf
	switch {
	case decodeErr != nil:
		u.onMalformed(decodeErr)
	case m.Type == nas.TypeServiceRequest:
		a.refusal("%v: service refused, since its identity is unknown or its MAC is wrong", u)
		u.sendNAS(nas.Plain, (&nas.ServiceReject{Cause: nas.MMIdentityCannotBeDerived}).Append(a.plain[:0]))
	case !m.deregistration.SwitchOff:
		u.sendNAS(nas.Plain, (&nas.DeregistrationAccept{}).Append(a.plain[:0]))
	}
	u.sendReleaseCommand(pdu.NASCause_NormalRelease.Cause())
	u.discard()
}

// onInitialRequest serves a registration update, a service request or a deregistration of a registered UE.
func (u *ue) onInitialRequest(m *initialMessage) {
	switch m.Type {
	case nas.TypeRegistrationRequest:
		u.onRegistrationUpdate(&m.registration)
	case nas.TypeServiceRequest:
		u.onServiceRequest(&m.service)
	default:
		u.onDeregistration(&m.deregistration)
	}
}
