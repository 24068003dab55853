package ngap

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/busyhour/busyhour/internal/nas"
	"github.com/busyhour/busyhour/internal/nas/security"
)

// A challenge is the authentication challenge that the UE has answered in its current procedure.
type challenge struct {
	isAnswered bool
	isInUse    bool         // a Security mode command has taken its keys into use
	keySet     nas.KeySetID // the name of the KAMF that was derived from it

	// If the core repeats the challenge, its SQN is no longer fresh. So the UE repeats its
	// response, and does not check the challenge again.
	rand, resStar [16]byte
}

// onNAS checks and deciphers a message from the core, and acts on it.
func (u *ue) onNAS(message []byte) {
	r := u.run
	r.silentUEs = 0
	if u.procedure == closing && !u.isRegistered {
		return // the UE has nothing more to say
	}

	header, body, err := nas.ParseHeader(message)
	switch {
	case err != nil:
		u.failMalformed(err)
		return
	case header.Type == nas.Plain:
		u.onMobilityMessage(nas.Plain, body)
		return
	case header.Type == nas.ProtectedNewContext:
		u.onSecurityModeCommand(message, body)
		return
	}

	plain, err := u.security.Unprotect(r.deciphered[:0], message)
	switch {
	case errors.Is(err, security.ErrReplay):
		r.tally.events[ignoredMessage]++
	case errors.Is(err, security.ErrNoContext):
		u.fail(failure{cause: "the core used old keys", detail: "it protected a message before any Security mode command"})
	case err != nil:
		u.fail(integrityFailure(err))
	default:
		r.deciphered = plain
		u.isSecure = true
		u.onMobilityMessage(nas.Ciphered, plain)
	}
}

// acceptsUnprotected reports whether the UE acts on an unprotected message of type t.
//
// TS 24.501 clause 4.4.4.2 allows such messages only until the connection is secure. But real cores
// send a reject or the Deregistration accept unprotected even after that. If the UE discarded those, a
// timeout would hide their cause.
func (u *ue) acceptsUnprotected(t nas.Type) bool {
	switch t {
	case nas.TypeIdentityRequest, nas.TypeAuthenticationRequest, nas.TypeAuthenticationResult:
		return !u.isSecure
	case nas.TypeAuthenticationReject, nas.TypeRegistrationReject, nas.TypeServiceReject,
		nas.TypeMMStatus, nas.TypeDeregistrationAccept:
		return true
	}
	return false
}

// onAuthenticationRequest answers a challenge. The answer has the same protection as the request.
func (u *ue) onAuthenticationRequest(protection nas.HeaderType, plain []byte) error {
	var m nas.AuthenticationRequest
	if err := m.Decode(plain); err != nil {
		return err
	}
	if m.RAND == nil || m.AUTN == nil {
		u.fail(failure{
			cause: "the core asks for EAP",
			hint:  "the UEs have only 5G-AKA, so set that as the subscribers' authentication method",
		})
		return nil
	}

	isRepeat := u.challenge.isAnswered && [16]byte(m.RAND) == u.challenge.rand
	if !isRepeat {
		isAccepted := u.checkChallenge(protection, &m)
		if !isAccepted {
			return nil
		}
	}
	response := nas.AuthenticationResponse{RESStar: u.challenge.resStar[:]}
	u.sendNAS(protection, response.Append(u.run.plain[:0]))
	return nil
}

// checkChallenge runs 5G-AKA on a new challenge, and keeps the response and the new KAMF.
// If it does not accept the challenge, it sends an Authentication failure and returns false.
func (u *ue) checkChallenge(protection nas.HeaderType, m *nas.AuthenticationRequest) bool {
	r := u.run
	refuse := func(cause nas.MMCause, auts []byte) {
		u.sendNAS(protection, (&nas.AuthenticationFailure{Cause: cause, AUTS: auts}).Append(r.plain[:0]))
	}

	rand := [16]byte(m.RAND)
	response, err := u.Keys.Authenticate(rand, [16]byte(m.AUTN), r.servingNetwork)
	switch {
	case errors.Is(err, security.ErrNot5G):
		const hint = "set the subscribers' authentication management field (AMF) to 8000 in the core"
		refuse(nas.MMNon5GAuthentication, nil)
		u.fail(challengeFailure(nas.MMNon5GAuthentication, hint))
		return false
	case err != nil:
		const hint = "the core has another key for the subscriber, so check --key and --opc (or --op)"
		refuse(nas.MMMACFailure, nil)
		u.fail(challengeFailure(nas.MMMACFailure, hint))
		return false
	case response.SQN <= u.SQN:
		// This is no failure. The core resynchronises, and sends a new challenge.
		r.tally.events[resynchronisation]++
		auts := u.Keys.AUTS(rand, u.SQN)
		refuse(nas.MMSynchFailure, auts[:])
		return false
	}

	u.SQN = response.SQN
	kseaf := security.KSEAF(response.KAUSF, r.servingNetwork)
	u.kamf = security.KAMF(kseaf, u.IMSI, m.ABBA)
	u.challenge = challenge{isAnswered: true, keySet: m.KeySetID, rand: rand, resStar: response.RESStar}
	return true
}

// onSecurityModeCommand takes a security context into use. The command is protected with the keys that
// it names itself, so it is decoded first and checked afterwards. message is the whole PDU, and body
// is the part after the security header.
func (u *ue) onSecurityModeCommand(message, body []byte) {
	r := u.run
	var m nas.SecurityModeCommand
	if err := m.Decode(body); err != nil {
		u.failMalformed(err)
		return
	}

	context, cause, f := u.checkSecurityMode(&m, message)
	if cause == 0 && !context.Valid() {
		r.tally.events[ignoredMessage]++
		return
	}
	if cause != 0 {
		u.sendNAS(nas.Ciphered, (&nas.SecurityModeReject{Cause: cause}).Append(r.plain[:0]))
		u.fail(f)
		return
	}

	u.security = context
	u.keySet = m.KeySetID
	u.challenge.isInUse = true
	u.isSecure = true

	// The answer carries the whole initial message, now that it can be ciphered.
	var complete nas.SecurityModeComplete
	if m.RequestIMEISV {
		complete.IMEISV = nas.Some(u.imeisv())
	}
	switch {
	case u.procedure == register || u.procedure == update:
		r.inner = u.appendRegistrationRequest(r.inner[:0], allIEs)
		complete.Container = r.inner
	case m.RetransmitInitial && (u.procedure == service || u.procedure == paging):
		request, _ := u.serviceRequest(allIEs)
		r.inner = request.Append(r.inner[:0])
		complete.Container = r.inner
	}
	u.sendNAS(nas.CipheredNewContext, complete.Append(r.plain[:0]))
}

// checkSecurityMode checks a Security mode command. It has three kinds of result:
//
//   - a valid context, which the UE should take into use;
//   - the cause with which to reject the command, and the failure to count;
//   - neither, for a replay of a command that has been answered.
func (u *ue) checkSecurityMode(m *nas.SecurityModeCommand, message []byte) (security.Context, nas.MMCause, failure) {
	r := u.run
	var none security.Context
	if !r.capability.HasIntegrity(m.Integrity) {
		return none, nas.MMCapabilitiesMismatch, algorithmFailure(m.Integrity, "allow NIA2 in the core")
	}
	if !r.capability.HasCiphering(m.Ciphering) {
		const remedy = "allow NEA2 or NEA0 in the core, and check --ciphering"
		return none, nas.MMCapabilitiesMismatch, algorithmFailure(m.Ciphering, remedy)
	}
	if m.HorizontalDerivation {
		return none, nas.MMSecurityModeRejected, failure{
			cause: "the core asks for a horizontal derivation of KAMF", detail: "which the UEs cannot make",
		}
	}

	// The command names either the KAMF of the last challenge, or the one that is in use.
	isNew := u.challenge.isAnswered && !u.challenge.isInUse && m.KeySetID == u.challenge.keySet
	if !isNew && (!u.security.Valid() || m.KeySetID != u.keySet) {
		return none, nas.MMSecurityModeRejected, failure{cause: "the Security mode command names keys that the UE does not have"}
	}

	context, err := security.NewContext(u.kamf, m.Ciphering, m.Integrity, security.Uplink)
	if err == nil {
		if !isNew {
			context.KeepCounts(&u.security)
		}
		r.deciphered, err = context.Unprotect(r.deciphered[:0], message)
	}
	if errors.Is(err, security.ErrReplay) {
		return none, 0, failure{}
	}
	if err != nil {
		return none, nas.MMSecurityModeRejected, integrityFailure(err)
	}

	if !isSameCapability(m.ReplayedCapability, r.capability) {
		return none, nas.MMCapabilitiesMismatch, failure{cause: "the core replayed other security capabilities than the UE sent"}
	}
	return context, 0, failure{}
}

// isSameCapability compares two security capabilities. It ignores trailing zeros, because a core may
// add empty sets of EPS algorithms.
func isSameCapability(a, b nas.SecurityCapability) bool {
	return bytes.Equal(bytes.TrimRight(a, "\x00"), bytes.TrimRight(b, "\x00"))
}

func algorithmFailure(algorithm fmt.Stringer, remedy string) failure {
	return failure{cause: fmt.Sprint("the core insists on ", algorithm), hint: "the UEs do not offer that, so " + remedy}
}

// equipment returns the 14 digits with which the UE's IMEI and IMEISV begin. They are made from its
// IMSI, so each UE has its own.
func (u *ue) equipment() uint64 {
	const prefix, serials = 35e12, 1e12
	return prefix + uint64(u.IMSI)%serials
}

// imeisv returns the UE's IMEISV, whose last two digits are the software version.
func (u *ue) imeisv() uint64 {
	const softwareVersion = 1
	return 100*u.equipment() + softwareVersion
}

func (u *ue) onIdentityRequest(protection nas.HeaderType, plain []byte) error {
	var m nas.IdentityRequest
	if err := m.Decode(plain); err != nil {
		return err
	}
	u.run.tally.events[identityRequest]++

	identity := nas.Identity{Type: m.Type}
	switch {
	case m.Type == nas.IdentitySUCI:
		if !u.ensureSUCI() {
			return nil
		}
		identity.SUCI = u.suci
	case protection == nas.Plain:
		u.fail(failure{cause: "the core asked without protection for an identity other than the SUCI"})
		return nil
	case m.Type == nas.IdentityIMEI:
		identity.Equipment = 10 * u.equipment() // the check digit is sent as 0
	case m.Type == nas.IdentityIMEISV:
		identity.Equipment = u.imeisv()
	case u.isRegistered && (m.Type == nas.IdentityGUTI || m.Type == nas.IdentitySTMSI):
		identity.GUTI = u.guti
	default:
		identity.Type = nas.NoIdentity
	}
	u.sendNAS(protection, (&nas.IdentityResponse{Identity: identity}).Append(u.run.plain[:0]))
	return nil
}
