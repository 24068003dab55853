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

// An attempt is what the AMF keeps of a UE until that has registered.
type attempt struct {
	subscriber network.Subscriber
	capability nas.SecurityCapability
	ciphering  nas.Ciphering
	lacksSlice bool // it has asked for slices, and not for ours

	rand              [16]byte
	vector            security.Vector
	hasResynchronised bool
}

// abba says that the network has no features that a UE must be protected from bidding down.
var abba = []byte{0, 0}

// beginRegistration is for a UE that the AMF has no keys of.
func (u *ue) beginRegistration(m *nas.RegistrationRequest, location *pdu.Location) {
	const longestCapability = 8
	a := u.amf
	capability := m.SecurityCapability[:min(len(m.SecurityCapability), longestCapability)]
	u.attempt = &attempt{capability: bytes.Clone(capability)}
	u.noteSlices(m)
	copy(u.algorithms[:], capability)
	i := slices.IndexFunc(a.Ciphering, capability.HasCiphering)
	switch {
	case a.contexts > a.MaxUEs:
		u.rejectRegistration(nas.MMCongestion, "there are as many UEs as --max-ues allows")
		u.discard() // at once, or those that are turned away would take memory too
	case !a.serves(location):
		u.rejectRegistration(nas.MMTrackingAreaNotAllowed, "it is not in TAC "+a.Network.TAC.String())
	case i < 0 || !capability.HasIntegrity(nas.NIA2):
		u.rejectRegistration(nas.MMCapabilitiesMismatch, "it lacks NIA2, or every algorithm of --ciphering")
	case a.provokes(errorIndication):
		u.indicateError()
	case m.Identity.Type != nas.IdentitySUCI || a.provokes(identity):
		u.attempt.ciphering = a.Ciphering[i]
		u.request(identityResponse)
	default:
		u.attempt.ciphering = a.Ciphering[i]
		u.identify(&m.Identity.SUCI)
	}
}

func (u *ue) noteSlices(m *nas.RegistrationRequest) {
	if len(m.RequestedNSSAI) > 0 {
		u.attempt.lacksSlice = !u.amf.Network.HasSlice(m.RequestedNSSAI)
	}
}

// serves reports whether a UE is in our tracking area, or does not say where it is.
func (a *AMF) serves(location *pdu.Location) bool {
	var tai *pdu.TAI
	if nr := location.GetNR(); nr != nil {
		tai = &nr.TAI
	} else if eutra := location.GetEUTRA(); eutra != nil {
		tai = &eutra.TAI
	}
	return tai == nil || network.TAC(tai.TAC) == a.Network.TAC
}

func (u *ue) rejectRegistration(cause nas.MMCause, why string) {
	u.amf.noteRefusal("%v: registration refused, since %s", u, why)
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

// identify finds the subscriber, and challenges the UE.
func (u *ue) identify(suci *nas.SUCI) {
	a := u.amf
	imsi, err := a.reveal(suci)
	if err != nil {
		u.rejectRegistration(nas.MMIdentityCannotBeDerived, err.Error())
		return
	}
	u.imsi = imsi
	var isKnown bool
	u.attempt.subscriber, isKnown = a.FindSubscriber(imsi)
	switch {
	case !isKnown:
		u.rejectRegistration(nas.MMServicesNotAllowed, "it is not a subscriber")
	case a.provokes(resync):
		u.challenge(0)
	default:
		u.challenge(a.nextSQN(&u.attempt.subscriber))
	}
}

func (a *AMF) reveal(suci *nas.SUCI) (nas.IMSI, error) {
	if imsi, ok := suci.IMSI(); ok {
		return imsi, nil
	}
	if key := a.HomeKeys[suci.Scheme]; key != nil {
		return key.Reveal(*suci)
	}
	return 0, errors.New("its SUCI holds no IMSI, or has a scheme that the AMF has no key for")
}

// nextSQN returns an SQN that the subscriber's SIM has not seen, as far as the AMF knows.
func (a *AMF) nextSQN(s *network.Subscriber) security.SQN {
	const sqnMask = 1<<48 - 1
	a.lastSQN++
	own := max(s.SQN, a.ownSQNs[s.IMSI])
	if own < a.lastSQN {
		delete(a.ownSQNs, s.IMSI)
		return a.lastSQN
	}
	own = (own + 1) & sqnMask
	if a.ownSQNs[s.IMSI] != 0 || len(a.ownSQNs) < a.MaxUEs { // else it resynchronises again
		a.ownSQNs[s.IMSI] = own
	}
	return own
}

func (u *ue) challenge(sqn security.SQN) {
	t := u.attempt
	_, _ = rand.Read(t.rand[:]) // it never fails
	t.vector = t.subscriber.Keys.NewVector(t.rand, sqn, security.SeparationBit, u.amf.servingNetwork)
	u.request(authenticationResponse)
}

func (u *ue) sendChallenge() {
	m := nas.AuthenticationRequest{ABBA: abba, RAND: u.attempt.rand[:], AUTN: u.attempt.vector.AUTN[:]}
	u.sendNAS(nas.Plain, m.Append(u.amf.plain[:0]))
}

func (u *ue) rejectAuthentication(why string) {
	u.amf.noteRefusal("%v: authentication failed, since %s", u, why)
	u.sendNAS(nas.Plain, (&nas.AuthenticationReject{}).Append(u.amf.plain[:0]))
	u.release(pdu.NASCause_AuthenticationFailure.Cause())
}

func (u *ue) onAuthenticationFailure(plain []byte) error {
	var m nas.AuthenticationFailure
	if err := m.Decode(plain); err != nil {
		return err
	}
	t := u.attempt
	if m.Cause != nas.MMSynchFailure || m.AUTS == nil || t.hasResynchronised {
		u.rejectAuthentication("the UE refused the challenge with " + m.Cause.String())
		return nil
	}
	highest, err := t.subscriber.Keys.Resynchronise(t.rand, [14]byte(m.AUTS))
	if err != nil {
		u.rejectAuthentication(err.Error())
		return nil
	}
	t.hasResynchronised = true
	t.subscriber.SQN = highest
	u.challenge(u.amf.nextSQN(&t.subscriber))
	return nil
}

func (u *ue) onAuthenticationResponse(plain []byte) error {
	var m nas.AuthenticationResponse
	if err := m.Decode(plain); err != nil {
		return err
	}
	t := u.attempt
	if subtle.ConstantTimeCompare(m.RESStar, t.vector.XRESStar[:]) != 1 {
		u.rejectAuthentication("RES* is wrong")
		return nil
	}
	u.kamf = security.KAMF(security.KSEAF(t.vector.KAUSF, u.amf.servingNetwork), u.imsi, abba)
	var err error
	u.security, err = security.NewContext(u.kamf, t.ciphering, nas.NIA2, security.Downlink)
	if err == nil {
		u.request(securityModeComplete)
	}
	return err
}

func (u *ue) sendSecurityModeCommand() {
	a := u.amf
	m := nas.SecurityModeCommand{
		Ciphering: u.attempt.ciphering, Integrity: nas.NIA2, ReplayedCapability: u.attempt.capability, RequestIMEISV: true,
	}
	if a.provokes(otherAlgorithm) {
		m.Ciphering = nas.NEA1
	}
	message := u.protect(nas.ProtectedNewContext, m.Append(a.plain[:0]))
	if a.provokes(badMAC) {
		const macAt = 2
		message[macAt] ^= 1
	}
	u.sendProtected(message)
}

func (u *ue) onSecurityModeComplete(plain []byte) error {
	a := u.amf
	var m nas.SecurityModeComplete
	if err := m.Decode(plain); err != nil {
		return err
	}
	var whole nas.RegistrationRequest
	if m.Container != nil && whole.Decode(m.Container) == nil {
		u.noteSlices(&whole)
	}
	if u.attempt.lacksSlice {
		u.rejectRegistration(nas.MMNoSlicesAvailable, "it did not ask for slice "+a.Network.Slice.String())
		return nil
	}
	if older := a.byIMSI[u.imsi]; older != nil {
		if older.gnb != nil {
			older.commandRelease(pdu.NASCause_NormalRelease.Cause())
		}
		older.discard()
	}
	u.attempt = nil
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
	u.planAny(release, deregistration, reregistration, registrationUpdate, reset, resetAll, hangup)
}

// updateConfiguration sends the command that real cores send after a registration. Some
// clients never answer one, so the AMF does not insist: the old identity stays valid until they do.
func (u *ue) updateConfiguration(withNewGUTI bool) {
	m := nas.ConfigurationUpdateCommand{TAIList: u.amf.taiList}
	if withNewGUTI {
		u.assignTMSI()
		m.GUTI = nas.Some(u.guti())
	}
	m.Acknowledge = withNewGUTI
	u.sendNAS(nas.Ciphered, m.Append(u.amf.plain[:0]))
}
