package ngap

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/busyhour/busyhour/internal/nas"
	"github.com/busyhour/busyhour/internal/nas/security"
)

// A challenge is one that the UE has answered in its present procedure.
type challenge struct {
	isAnswered    bool
	isInUse       bool         // a Security mode command has taken its keys
	keySet        nas.KeySetID // the name of the KAMF that came of it
	rand, resStar [16]byte     // to answer it again, since its SQN is then no longer fresh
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
		u.fail(wrongMAC(err))
	default:
		r.deciphered = plain
		u.isSecure = true
		u.onMobilityMessage(nas.Ciphered, plain)
	}
}

// mayComePlain reports whether the UE acts on a message that is not protected.
//
// TS 24.501 clause 4.4.4.2 allows these only until the connection is secure. But real cores send a refusal, or
// the Deregistration accept, unprotected even then. To discard those would hide their cause behind a timeout.
func (u *ue) mayComePlain(t nas.Type) bool {
	switch t {
	case nas.TypeIdentityRequest, nas.TypeAuthenticationRequest, nas.TypeAuthenticationResult:
		return !u.isSecure
	case nas.TypeAuthenticationReject, nas.TypeRegistrationReject, nas.TypeServiceReject, nas.TypeMMStatus, nas.TypeDeregistrationAccept:
		return true
	}
	return false
}

// onAuthenticationRequest answers a challenge, with the protection that it came with.
func (u *ue) onAuthenticationRequest(protection nas.HeaderType, plain []byte) error {
	r := u.run
	var m nas.AuthenticationRequest
	if err := m.Decode(plain); err != nil {
		return err
	}
	refuse := func(cause nas.MMCause, auts []byte) {
		u.sendNAS(protection, (&nas.AuthenticationFailure{Cause: cause, AUTS: auts}).Append(r.plain[:0]))
	}
	if m.RAND == nil || m.AUTN == nil {
		u.fail(failure{cause: "the core asks for EAP", hint: "the UEs have only 5G-AKA, so set that as the subscribers' authentication method"})
		return nil
	}
	rand := [16]byte(m.RAND)
	if !u.challenge.isAnswered || rand != u.challenge.rand {
		response, err := u.Keys.Authenticate(rand, [16]byte(m.AUTN), r.servingNetwork)
		switch {
		case errors.Is(err, security.ErrNot5G):
			refuse(nas.MMNon5GAuthentication, nil)
			u.fail(refusedChallenge(nas.MMNon5GAuthentication, "set the subscribers' authentication management field (AMF) to 8000 in the core"))
			return nil
		case err != nil:
			refuse(nas.MMMACFailure, nil)
			u.fail(refusedChallenge(nas.MMMACFailure, "the core has another key for the subscriber, so check --key and --opc (or --op)"))
			return nil
		case response.SQN <= u.SQN:
			r.tally.events[resynchronisation]++
			auts := u.Keys.AUTS(rand, u.SQN)
			refuse(nas.MMSynchFailure, auts[:])
			return nil
		}
		u.SQN = response.SQN
		u.kamf = security.KAMF(security.KSEAF(response.KAUSF, r.servingNetwork), u.IMSI, m.ABBA)
		u.challenge = challenge{isAnswered: true, keySet: m.KeySetID, rand: rand, resStar: response.RESStar}
	}
	u.sendNAS(protection, (&nas.AuthenticationResponse{RESStar: u.challenge.resStar[:]}).Append(r.plain[:0]))
	return nil
}

// onSecurityModeCommand takes a context into use. The command is not ciphered, and says which keys protect it.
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
	u.security, u.keySet = context, m.KeySetID
	u.challenge.isInUse = true
	u.isSecure = true

	var complete nas.SecurityModeComplete
	if m.RequestIMEISV {
		complete.IMEISV = nas.Some(u.imeisv())
	}
	switch {
	case u.procedure == register || u.procedure == update:
		r.inner = u.appendRegistrationRequest(r.inner[:0], whole)
		complete.Container = r.inner
	case m.RetransmitInitial && (u.procedure == service || u.procedure == paging):
		request, _ := u.serviceRequest(whole)
		r.inner = request.Append(r.inner[:0])
		complete.Container = r.inner
	}
	u.sendNAS(nas.CipheredNewContext, complete.Append(r.plain[:0]))
}

// checkSecurityMode returns the context that a command asks for, or else the cause to reject it with, and why.
// It returns neither for a copy of a command that has been answered.
func (u *ue) checkSecurityMode(m *nas.SecurityModeCommand, message []byte) (security.Context, nas.MMCause, failure) {
	r := u.run
	var none security.Context
	if !r.capability.HasIntegrity(m.Integrity) {
		return none, nas.MMCapabilitiesMismatch, otherAlgorithm(m.Integrity, "allow NIA2 in the core")
	}
	if !r.capability.HasCiphering(m.Ciphering) {
		return none, nas.MMCapabilitiesMismatch, otherAlgorithm(m.Ciphering, "allow NEA2 or NEA0 in the core, and check --ciphering")
	}
	if m.HorizontalDerivation {
		return none, nas.MMSecurityModeRejected, failure{cause: "the core asks for a horizontal derivation of KAMF", detail: "which the UEs cannot make"}
	}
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
		return none, nas.MMSecurityModeRejected, wrongMAC(err)
	}
	if !isSameCapability(m.ReplayedCapability, r.capability) {
		return none, nas.MMCapabilitiesMismatch, failure{cause: "the core replayed other security capabilities than the UE sent"}
	}
	return context, 0, failure{}
}

// isSameCapability allows for a core that adds empty sets of algorithms for EPS.
func isSameCapability(a, b nas.SecurityCapability) bool {
	return bytes.Equal(bytes.TrimRight(a, "\x00"), bytes.TrimRight(b, "\x00"))
}

func otherAlgorithm(algorithm fmt.Stringer, remedy string) failure {
	return failure{cause: fmt.Sprint("the core insists on ", algorithm), hint: "the UEs do not offer that, so " + remedy}
}

// equipment returns the 14 digits that the UE's IMEI and IMEISV begin with.
func (u *ue) equipment() uint64 {
	const body, serials = 35e12, 1e12
	return body + uint64(u.IMSI)%serials
}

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
		if !u.needSUCI() {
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
