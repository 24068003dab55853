package ngap

import (
	"fmt"

	"github.com/busyhour/busyhour/internal/nas"
)

// onTransport handles the 5GSM message in a DL NAS transport.
func (u *ue) onTransport(plain []byte) error {
	var m nas.DLNASTransport
	if err := m.Decode(plain); err != nil {
		return err
	}
	if m.PayloadType != nas.PayloadSM {
		u.run.tally.events[ignoredMessage]++ // such as a policy, or a text message
		return nil
	}
	if m.Cause != 0 {
		// The AMF could not forward the UE's message, and has returned it.
		u.failSessionRequest(m.SessionID == u.transaction.SessionID, u.mobilityFailure(nas.TypeDLNASTransport, m.Cause))
		return nil
	}

	t, err := nas.TypeOf(m.Payload)
	if err != nil {
		return err
	}
	switch t {
	case nas.TypeSessionEstablishmentAccept:
		return u.onSessionAccept(m.Payload)
	case nas.TypeSessionReleaseCommand:
		return u.onSessionReleaseCommand(m.Payload)
	case nas.TypeSessionModificationCommand:
		return u.onSessionModification(m.Payload)
	case nas.TypeSessionEstablishmentReject, nas.TypeSessionReleaseReject, nas.TypeSMStatus:
		return u.onSessionReject(t, m.Payload)
	}
	u.run.tally.events[ignoredMessage]++
	return nil
}

func (u *ue) onSessionAccept(payload []byte) error {
	var m nas.SessionEstablishmentAccept
	if err := m.Decode(payload); err != nil {
		return err
	}
	switch {
	case u.procedure != session || m.SessionHeader != u.transaction:
		u.run.tally.events[ignoredMessage]++ // such as a second answer to a request that was sent twice
	case m.Address.Type == 0:
		u.fail(failure{cause: "the PDU session has no address"})
	default:
		u.sessions |= 1 << m.SessionID
		u.succeed()
	}
	return nil
}

// onSessionReleaseCommand confirms the release of a session. The command may answer the UE's own
// request, or be the network's idea.
func (u *ue) onSessionReleaseCommand(payload []byte) error {
	var m nas.SessionReleaseCommand
	if err := m.Decode(payload); err != nil {
		return err
	}
	complete := nas.SessionReleaseComplete{SessionHeader: m.SessionHeader}
	u.sendSessionMessage(m.SessionID, complete.Append(u.run.inner[:0]))
	u.sessions &^= 1 << m.SessionID

	isAwaited := m.SessionID == u.transaction.SessionID
	switch {
	case isAwaited && u.procedure == release:
		u.succeed()
	case isAwaited && u.procedure == session:
		u.fail(sessionFailure(nas.TypeSessionReleaseCommand, m.Cause))
	default:
		u.run.tally.events[networkSessionRelease]++
	}
	return nil
}

// onSessionModification agrees to any change, since no user traffic depends on it.
func (u *ue) onSessionModification(payload []byte) error {
	var m nas.SessionModificationCommand
	if err := m.Decode(payload); err != nil {
		return err
	}
	u.run.tally.events[sessionModification]++
	complete := nas.SessionModificationComplete{SessionHeader: m.SessionHeader}
	u.sendSessionMessage(m.SessionID, complete.Append(u.run.inner[:0]))
	return nil
}

// onSessionReject handles a PDU session establishment reject, a release reject, or a 5GSM status.
func (u *ue) onSessionReject(t nas.Type, payload []byte) (err error) {
	var header nas.SessionHeader
	var cause nas.SMCause
	switch t {
	case nas.TypeSessionEstablishmentReject:
		var m nas.SessionEstablishmentReject
		err = m.Decode(payload)
		header, cause = m.SessionHeader, m.Cause
	case nas.TypeSessionReleaseReject:
		var m nas.SessionReleaseReject
		err = m.Decode(payload)
		header, cause = m.SessionHeader, m.Cause
	default:
		var m nas.SMStatus
		err = m.Decode(payload)
		header, cause = m.SessionHeader, m.Cause
	}
	if err != nil {
		return fmt.Errorf("in a DL NAS transport, %w", err)
	}

	// Match by the session alone, because some cores leave the PTI of a reject at 0.
	u.failSessionRequest(header.SessionID == u.transaction.SessionID, sessionFailure(t, cause))
	return nil
}

// failSessionRequest fails the UE's 5GSM request, if it has one and the refusal is about the same
// session. Otherwise the refusal is ignored.
func (u *ue) failSessionRequest(isSameSession bool, f failure) {
	if isSameSession && (u.procedure == session || u.procedure == release) {
		u.fail(f)
	} else {
		u.run.tally.events[ignoredMessage]++
	}
}
