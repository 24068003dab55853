package amf

import (
	"bytes"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"slices"

	"github.com/busyhour/busyhour/internal/nas"
	"github.com/busyhour/busyhour/internal/nas/security"
	"github.com/busyhour/busyhour/internal/workload/ngap/network"
	"github.com/busyhour/busyhour/internal/workload/ngap/pdu"
)

// This file runs an initial registration. The AMF sends these requests, each after the answer to the last:
//
//  1. Identity request, if the UE gave no SUCI.
//  2. Authentication request, and a second one if the UE's SIM asks to resynchronise.
//  3. Security mode command.
//  4. Registration accept, inside an Initial Context Setup Request.

// A registration is the state that the AMF needs only while a UE is registering.
type registration struct {
	subscriber network.Subscriber
	capability nas.SecurityCapability
	ciphering  nas.Ciphering
	lacksSlice bool // the UE has asked for slices, but not for ours

	rand              [16]byte
	vector            security.Vector
	hasResynchronised bool
}

// abba is the ABBA parameter (anti-bidding down between architectures). Zero stands for the initial
// set of security features.
var abba = []byte{0, 0}

// beginRegistration handles the Registration request of a UE for which the AMF has no keys.
func (u *ue) beginRegistration(m *nas.RegistrationRequest, location *pdu.Location) {
	const maxCapabilitySize = 8
	a := u.amf
	capability := m.SecurityCapability[:min(len(m.SecurityCapability), maxCapabilitySize)]
	u.registration = &registration{capability: bytes.Clone(capability)}
	u.checkRequestedSlices(m)
	copy(u.algorithms[:], capability)

	preferred := slices.IndexFunc(a.Ciphering, capability.HasCiphering)
	switch {
	case a.contexts > a.MaxUEs:
		u.rejectRegistration(nas.MMCongestion, "there are as many UEs as --max-ues allows")
		u.discard() // at once, so that rejected UEs take no memory
	case !a.servesLocation(location):
		u.rejectRegistration(nas.MMTrackingAreaNotAllowed, "it is not in TAC "+a.Network.TAC.String())
	case preferred < 0 || !capability.HasIntegrity(nas.NIA2):
		u.rejectRegistration(nas.MMCapabilitiesMismatch, "it lacks NIA2, or every algorithm of --ciphering")
	case a.provokes(errorIndication):
		u.indicateError()
	case m.Identity.Type != nas.IdentitySUCI || a.provokes(identity):
		u.registration.ciphering = a.Ciphering[preferred]
		u.request(identityResponse)
	default:
		u.registration.ciphering = a.Ciphering[preferred]
		u.identify(&m.Identity.SUCI)
	}
}

// checkRequestedSlices notes whether the UE lacks our slice. A request that lists none changes nothing.
func (u *ue) checkRequestedSlices(m *nas.RegistrationRequest) {
	if len(m.RequestedNSSAI) > 0 {
		u.registration.lacksSlice = !m.RequestedNSSAI.Has(u.amf.Network.Slice)
	}
}

// servesLocation reports whether a UE is in our tracking area. It is true if the location gives none.
func (a *AMF) servesLocation(location *pdu.Location) bool {
	var tai *pdu.TAI
	if nr := location.GetNR(); nr != nil {
		tai = &nr.TAI
	} else if eutra := location.GetEUTRA(); eutra != nil {
		tai = &eutra.TAI
	}
	return tai == nil || network.TAC(tai.TAC) == a.Network.TAC
}

func (u *ue) rejectRegistration(cause nas.MMCause, why string) {
	u.amf.refusal("%v: registration refused, since %s", u, why)
	u.sendNAS(nas.Ciphered, (&nas.RegistrationReject{Cause: cause}).Append(u.amf.plain[:0]))
	u.release(pdu.NASCause_NormalRelease.Cause())
}

func (u *ue) onIdentityResponse(plain []byte) error {
	var m nas.IdentityResponse
	if err := m.Decode(plain); err != nil {
		return err
	}
	if m.Identity.Type == nas.IdentitySUCI {
		u.identify(&m.Identity.SUCI)
	} else {
		u.rejectRegistration(nas.MMIdentityCannotBeDerived, "it gave no SUCI")
	}
	return nil
}

// identify finds the subscriber of a SUCI, and begins the authentication.
func (u *ue) identify(suci *nas.SUCI) {
	a := u.amf
	imsi, err := a.reveal(suci)
	if err != nil {
		u.rejectRegistration(nas.MMIdentityCannotBeDerived, err.Error())
		return
	}

	u.imsi = imsi
	var isKnown bool
	u.registration.subscriber, isKnown = a.FindSubscriber(imsi)
	switch {
	case !isKnown:
		u.rejectRegistration(nas.MMServicesNotAllowed, "it is not a subscriber")
	case a.provokes(resync):
		u.challenge(0) // no SIM accepts this SQN
	default:
		u.challenge(a.nextSQN(&u.registration.subscriber))
	}
}

// reveal returns the IMSI in a SUCI.
func (a *AMF) reveal(suci *nas.SUCI) (nas.IMSI, error) {
	if imsi, ok := suci.IMSI(); ok {
		return imsi, nil
	}
	if key := a.HomeKeys[suci.Scheme]; key != nil {
		return key.Reveal(*suci)
	}
	return 0, errors.New("its SUCI holds no IMSI, or has a scheme that the AMF has no key for")
}

// nextSQN returns an SQN above any that the subscriber's SIM is known to have seen.
func (a *AMF) nextSQN(s *network.Subscriber) security.SQN {
	const sqnMask = 1<<48 - 1
	a.lastSQN++
	own := max(s.SQN, a.ownSQNs[s.IMSI])
	if own < a.lastSQN {
		delete(a.ownSQNs, s.IMSI)
		return a.lastSQN
	}

	// This SIM is ahead of the shared SQN. If the map is full, it will have to resynchronise again next time.
	own = (own + 1) & sqnMask
	if a.ownSQNs[s.IMSI] != 0 || len(a.ownSQNs) < a.MaxUEs {
		a.ownSQNs[s.IMSI] = own
	}
	return own
}

// challenge makes a new authentication vector with the given SQN, and sends its challenge.
func (u *ue) challenge(sqn security.SQN) {
	reg := u.registration
	_, _ = rand.Read(reg.rand[:]) // it never fails
	reg.vector = reg.subscriber.Keys.NewVector(reg.rand, sqn, security.SeparationBit, u.amf.servingNetwork)
	u.request(authenticationResponse)
}

func (u *ue) sendChallenge() {
	m := nas.AuthenticationRequest{ABBA: abba, RAND: u.registration.rand[:], AUTN: u.registration.vector.AUTN[:]}
	u.sendNAS(nas.Plain, m.Append(u.amf.plain[:0]))
}

func (u *ue) rejectAuthentication(why string) {
	u.amf.refusal("%v: authentication failed, since %s", u, why)
	u.sendNAS(nas.Plain, (&nas.AuthenticationReject{}).Append(u.amf.plain[:0]))
	u.release(pdu.NASCause_AuthenticationFailure.Cause())
}

// onAuthenticationFailure resynchronises the SQN once, if the UE asks for that. Any other failure ends
// the registration.
func (u *ue) onAuthenticationFailure(plain []byte) error {
	var m nas.AuthenticationFailure
	if err := m.Decode(plain); err != nil {
		return err
	}
	reg := u.registration
	if m.Cause != nas.MMSynchFailure || m.AUTS == nil || reg.hasResynchronised {
		u.rejectAuthentication("the UE refused the challenge with " + m.Cause.String())
		return nil
	}
	highest, err := reg.subscriber.Keys.Resynchronise(reg.rand, [14]byte(m.AUTS))
	if err != nil {
		u.rejectAuthentication(err.Error())
		return nil
	}

	reg.hasResynchronised = true
	reg.subscriber.SQN = highest
	u.challenge(u.amf.nextSQN(&reg.subscriber))
	return nil
}

// onAuthenticationResponse checks RES*, derives the UE's keys, and sends the Security mode command.
func (u *ue) onAuthenticationResponse(plain []byte) error {
	var m nas.AuthenticationResponse
	if err := m.Decode(plain); err != nil {
		return err
	}
	reg := u.registration
	if subtle.ConstantTimeCompare(m.RESStar, reg.vector.XRESStar[:]) != 1 {
		u.rejectAuthentication("RES* is wrong")
		return nil
	}

	kseaf := security.KSEAF(reg.vector.KAUSF, u.amf.servingNetwork)
	u.kamf = security.KAMF(kseaf, u.imsi, abba)
	var err error
	u.security, err = security.NewContext(u.kamf, reg.ciphering, nas.NIA2, security.Downlink)
	if err == nil {
		u.request(securityModeComplete)
	}
	return err
}

func (u *ue) sendSecurityModeCommand() {
	a := u.amf
	m := nas.SecurityModeCommand{
		Ciphering: u.registration.ciphering, Integrity: nas.NIA2, ReplayedCapability: u.registration.capability, RequestIMEISV: true,
	}
	if a.provokes(otherAlgorithm) {
		m.Ciphering = nas.NEA1
	}
	message := u.protect(nas.ProtectedNewContext, m.Append(a.plain[:0]))
	if a.provokes(badMAC) {
		const macOffset = 2
		message[macOffset] ^= 1
	}
	u.sendProtected(message)
}

// onSecurityModeComplete registers the UE, which has now proved its identity. Its context replaces any
// older one of the same subscriber.
func (u *ue) onSecurityModeComplete(plain []byte) error {
	a := u.amf
	var m nas.SecurityModeComplete
	if err := m.Decode(plain); err != nil {
		return err
	}

	// The first request had only the cleartext IEs. The slices are in this copy.
	var whole nas.RegistrationRequest
	if m.Container != nil && whole.Decode(m.Container) == nil {
		u.checkRequestedSlices(&whole)
	}
	if u.registration.lacksSlice {
		u.rejectRegistration(nas.MMNoSlicesAvailable, "it did not ask for slice "+a.Network.Slice.String())
		return nil
	}

	if older := a.byIMSI[u.imsi]; older != nil {
		if older.gnb != nil {
			older.sendReleaseCommand(pdu.NASCause_NormalRelease.Cause())
		}
		older.discard()
	}
	u.registration = nil
	u.isRegistered = true
	a.byIMSI[u.imsi] = u
	u.assignTMSI()
	u.request(registrationComplete)
	return nil
}

func (u *ue) registrationAccept() nas.RegistrationAccept {
	a := u.amf
	return nas.RegistrationAccept{
		Access: nas.Access3GPP, GUTI: nas.Some(u.guti()), TAIList: a.taiList, AllowedNSSAI: a.allowedNSSAI,
		T3512: nas.Some(nas.NewGPRSTimer3(a.UpdateEvery)),
	}
}

// sendRegistrationAccept sends the accept together with the gNB's context. A repeat goes in a Downlink NAS Transport.
func (u *ue) sendRegistrationAccept() {
	m := u.registrationAccept()
	plain := m.Append(u.amf.plain[:0])
	if u.hasContext {
		u.sendNAS(nas.Ciphered, plain)
	} else {
		u.setUpContext(plain, nil)
	}
}

func (u *ue) onRegistrationComplete() {
	a := u.amf
	a.counts.Registrations++
	u.await(nothing)
	u.updateConfiguration(a.provokes(newGUTI))
	u.planFirstDue(release, deregistration, reregistration, registrationUpdate, reset, resetAll, hangup)
}

// updateConfiguration sends a Configuration update command, as real cores do after a registration.
// Some clients never answer one, so it is not repeated, and the old identity stays valid until they
// do.
func (u *ue) updateConfiguration(withNewGUTI bool) {
	m := nas.ConfigurationUpdateCommand{TAIList: u.amf.taiList}
	if withNewGUTI {
		u.assignTMSI()
		m.GUTI = nas.Some(u.guti())
	}
	m.Acknowledge = withNewGUTI
	u.sendNAS(nas.Ciphered, m.Append(u.amf.plain[:0]))
}
