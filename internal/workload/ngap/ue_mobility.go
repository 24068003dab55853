package ngap

import (
	"errors"
	"time"

	"github.com/busyhour/busyhour/internal/nas"
)

// onMobilityMessage handles a 5GMM message that is now plain. protection says how it arrived.
func (u *ue) onMobilityMessage(protection nas.HeaderType, plain []byte) {
	t, err := nas.TypeOf(plain)
	if err != nil {
		u.failMalformed(err)
		return
	}
	if protection == nas.Plain && !u.acceptsUnprotected(t) {
		u.fail(failure{cause: "a NAS message was not protected", detail: t.String()})
		return
	}
	if err := u.dispatch(t, protection, plain); err != nil {
		u.failMalformed(err)
	}
}

// dispatch calls the handler for a message's type. The handlers return an error only for a message
// that cannot be decoded. For any other problem they fail the UE themselves.
func (u *ue) dispatch(t nas.Type, protection nas.HeaderType, plain []byte) error {
	switch t {
	case nas.TypeAuthenticationRequest:
		return u.onAuthenticationRequest(protection, plain)
	case nas.TypeIdentityRequest:
		return u.onIdentityRequest(protection, plain)
	case nas.TypeRegistrationAccept:
		return u.onRegistrationAccept(plain)
	case nas.TypeConfigurationUpdateCommand:
		return u.onConfigurationUpdate(plain)
	case nas.TypeServiceAccept:
		return u.onServiceAccept(plain)
	case nas.TypeDLNASTransport:
		return u.onTransport(plain)
	case nas.TypeDeregistrationAccept:
		u.onDeregistrationAccept(protection)
	case nas.TypeNetworkDeregistrationRequest:
		return u.onNetworkDeregistration(plain)
	case nas.TypeAuthenticationReject:
		u.forgetRegistration()
		u.fail(authenticationRejected)
	case nas.TypeRegistrationReject, nas.TypeServiceReject, nas.TypeMMStatus:
		return u.onReject(t, plain)
	default:
		u.run.tally.events[ignoredMessage]++
		u.sendStatus(nas.MMMessageTypeUnknown)
	}
	return nil
}

func (u *ue) sendStatus(cause nas.MMCause) {
	u.sendNAS(nas.Ciphered, (&nas.MMStatus{Cause: cause}).Append(u.run.plain[:0]))
}

// failMalformed fails the UE because of a message that it cannot decode, and reports that to the core
// in a 5GMM status.
func (u *ue) failMalformed(err error) {
	if nasErr, ok := errors.AsType[*nas.Error](err); ok {
		u.sendStatus(nasErr.Cause)
	}
	u.fail(failure{cause: "a NAS message was malformed", detail: err.Error()})
}

// onReject handles a Registration reject, a Service reject or a 5GMM status.
func (u *ue) onReject(t nas.Type, plain []byte) (err error) {
	var cause nas.MMCause
	switch t {
	case nas.TypeRegistrationReject:
		var m nas.RegistrationReject
		err = m.Decode(plain)
		cause = m.Cause
	case nas.TypeServiceReject:
		var m nas.ServiceReject
		err = m.Decode(plain)
		cause = m.Cause
	default:
		var m nas.MMStatus
		err = m.Decode(plain)
		cause = m.Cause
	}
	if err != nil {
		return err
	}

	// A status does not say which message it is about, and calls for no action (TS 24.501 clause 5.4.6.2).
	// Ella Core sends one after each PDU session release, when the next procedure may have begun.
	if t == nas.TypeMMStatus && !u.procedure.opensConnection() {
		u.lastStatus = cause
		u.run.tally.events[ignoredMessage]++
		return nil
	}

	if t == nas.TypeRegistrationReject || cause == nas.MMIdentityCannotBeDerived || cause == nas.MMImplicitlyDeregistered {
		u.forgetRegistration()
	}
	u.fail(u.mobilityFailure(t, cause))
	return nil
}

// defaultT3512 is how often an idle UE registers again, unless the network gives another time.
const defaultT3512 = 54 * time.Minute

func (u *ue) onRegistrationAccept(plain []byte) error {
	r := u.run
	var m nas.RegistrationAccept
	if err := m.Decode(plain); err != nil {
		return err
	}
	if m.GUTI.Present {
		u.guti = m.GUTI.Value
		u.sendNAS(nas.Ciphered, (&nas.RegistrationComplete{}).Append(r.plain[:0]))
	}
	if u.procedure != register && u.procedure != update {
		return nil // the accept was a retransmission, and has been answered again
	}

	if u.procedure == register {
		u.updateEvery = defaultT3512
		if !m.GUTI.Present {
			u.fail(failure{cause: "the Registration accept has no 5G-GUTI"})
			return nil
		}
	}
	if m.T3512.Present {
		u.updateEvery, _ = m.T3512.Value.Duration() // 0 if it is deactivated
	}

	u.setRegistered()
	if m.AllowedNSSAI != nil && !m.AllowedNSSAI.Has(r.Network.Slice) {
		u.fail(sliceNotAllowed(m.AllowedNSSAI))
		return nil
	}
	u.succeed()
	return nil
}

func (u *ue) onConfigurationUpdate(plain []byte) error {
	var m nas.ConfigurationUpdateCommand
	if err := m.Decode(plain); err != nil {
		return err
	}
	if u.procedure == deregister {
		return nil // as TS 24.501 clause 5.4.4.5 says
	}

	u.run.tally.events[configurationUpdate]++
	if m.GUTI.Present {
		u.guti = m.GUTI.Value
	}
	if m.Acknowledge {
		u.sendNAS(nas.Ciphered, (&nas.ConfigurationUpdateComplete{}).Append(u.run.plain[:0]))
	}
	if m.RegisterAgain {
		u.onRegistrationRequested()
	}
	return nil
}

// onRegistrationRequested has the UE make a mobility registration, once its procedure and its connection have ended.
func (u *ue) onRegistrationRequested() {
	const maxInARow = 8 // a core that asks after every registration would block the flow for ever
	if !u.isRegistered || u.isLeaving || u.run.phase >= leaving {
		return
	}
	if !u.hold.IsRunning() {
		u.updatesAsked++
	}
	if u.updatesAsked > maxInARow {
		u.failIn(update, failure{cause: "the core asks for one registration after another"})
		return
	}
	u.mustUpdate = true
	u.advance()
}

func (u *ue) onServiceAccept(plain []byte) error {
	var m nas.ServiceAccept
	if err := m.Decode(plain); err != nil {
		return err
	}
	if u.procedure != service && u.procedure != paging {
		u.run.tally.events[ignoredMessage]++
		return nil
	}
	if m.SessionStatus.Present {
		u.sessions &= m.SessionStatus.Value
	}
	if m.ReactivationResult.Value != 0 {
		u.fail(failure{cause: "the core could not reactivate the PDU session"})
		return nil
	}
	u.succeed()
	return nil
}

func (u *ue) onDeregistrationAccept(protection nas.HeaderType) {
	if u.procedure != deregister {
		u.run.tally.events[ignoredMessage]++
		return
	}
	if protection == nas.Plain && u.isSecure {
		u.run.tally.warnOnce("plain accept", "The core sent a Deregistration accept without protection. "+
			"A real UE would discard it, and these did not.")
	}
	u.forgetRegistration()
	u.succeed()
}

// onNetworkDeregistration accepts a deregistration by the network. The flow goes on only if the UE is
// told to register again.
func (u *ue) onNetworkDeregistration(plain []byte) error {
	r := u.run
	var m nas.NetworkDeregistrationRequest
	if err := m.Decode(plain); err != nil {
		return err
	}
	r.tally.events[networkDeregistration]++
	u.sendNAS(nas.Ciphered, (&nas.NetworkDeregistrationAccept{}).Append(r.plain[:0]))
	u.forgetRegistration()

	mayRestart := m.RegisterAgain && u.restarts < max(1, r.Retries)
	switch {
	case u.procedure == deregister:
		u.succeed() // both ends wanted it
	case mayRestart, u.flow == nil:
		// Any step that this has cut off is taken again after the registration.
		u.restarts++
		u.mustRegister = m.RegisterAgain && r.phase < leaving
		u.endProcedure()
		u.beginClosing()
	default:
		u.fail(u.mobilityFailure(nas.TypeNetworkDeregistrationRequest, m.Cause))
	}
	return nil
}
