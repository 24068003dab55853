package nas

// A RegistrationType says why a UE registers (clause 9.11.3.7).
type RegistrationType uint8

// The registration types.
const (
	InitialRegistration RegistrationType = iota + 1
	MobilityRegistration
	PeriodicRegistration
	EmergencyRegistration
)

// An AccessType is the access that a UE is registered over (clauses 9.11.3.6 and 9.11.3.20).
type AccessType uint8

// The access types.
const (
	Access3GPP AccessType = iota + 1
	AccessNon3GPP
	AccessBoth
)

// These are bits within the IEs of this file's messages.
const (
	followOnBit   = 0x08 // in the 5GS registration type
	smsAllowedBit = 0x08 // in the 5GS registration result

	// These are in the de-registration type.
	switchOffBit   = 0x08
	reregisterBit  = 0x04
	accessTypeMask = 0x03

	// These are in the configuration update indication.
	acknowledgeBit           = 0x01
	registrationRequestedBit = 0x02
)

// RegistrationRequest is sent by the UE (clause 8.2.6).
//
// Only Type, FollowOn, KeySetID, Identity and SecurityCapability may be sent in
// clear (clause 4.4.6). A UE with no security context sends just those, and then
// the whole message in the Container of its [SecurityModeComplete]. A UE with
// one sends the whole message, ciphered, in this Container.
type RegistrationRequest struct {
	Type     RegistrationType
	FollowOn bool // the UE has more to send, so the connection should stay
	KeySetID KeySetID
	Identity Identity

	MMCapability       []byte
	SecurityCapability SecurityCapability
	RequestedNSSAI     NSSAI
	UplinkDataStatus   Optional[SessionSet]
	SessionStatus      Optional[SessionSet]
	Container          []byte
}

// Append implements [Message].
func (m *RegistrationRequest) Append(dst []byte) []byte {
	dst = appendMMHeader(dst, TypeRegistrationRequest)
	dst = append(dst, halves(uint8(m.Type)|flag(m.FollowOn, followOnBit), uint8(m.KeySetID)))
	dst = m.Identity.appendLVE(dst)
	dst = appendTLV(dst, ieiMMCapability, m.MMCapability)
	dst = appendTLV(dst, ieiSecurityCapability, m.SecurityCapability)
	dst = appendTLV(dst, ieiRequestedNSSAI, m.RequestedNSSAI)
	dst = appendSessionSet(dst, ieiUplinkDataStatus, m.UplinkDataStatus)
	dst = appendSessionSet(dst, ieiSessionStatus, m.SessionStatus)
	return appendTLVE(dst, ieiContainer, m.Container)
}

// Decode implements [Message].
func (m *RegistrationRequest) Decode(pdu []byte) error {
	var r reader
	r.open(pdu, TypeRegistrationRequest)
	first := r.octet("the registration type")
	*m = RegistrationRequest{
		Type:     RegistrationType(first & 0x07),
		FollowOn: first&followOnBit != 0,
		KeySetID: KeySetID(first >> 4),
		Identity: r.identity(),
	}

	for r.next() {
		switch r.iei {
		case ieiMMCapability:
			m.MMCapability = r.value
		case ieiSecurityCapability:
			m.SecurityCapability = r.atLeast(2)
		case ieiRequestedNSSAI:
			m.RequestedNSSAI = r.value
		case ieiUplinkDataStatus:
			m.UplinkDataStatus = parseSessionSet(r.value)
		case ieiSessionStatus:
			m.SessionStatus = parseSessionSet(r.value)
		case ieiContainer:
			m.Container = r.value
		}
	}
	return r.err
}

// RegistrationAccept is sent by the network (clause 8.2.7). The UE answers with
// a [RegistrationComplete] if the message has a GUTI.
type RegistrationAccept struct {
	Access     AccessType
	SMSAllowed bool

	GUTI               Optional[GUTI]
	TAIList            TAIList
	AllowedNSSAI       NSSAI
	FeatureSupport     []byte
	SessionStatus      Optional[SessionSet]
	ReactivationResult Optional[SessionSet] // the sessions that could not be reactivated
	T3512              Optional[GPRSTimer3] // the time between periodic registrations
	T3502              Optional[GPRSTimer2] // the time to wait after five attempts have failed
}

// Append implements [Message].
func (m *RegistrationAccept) Append(dst []byte) []byte {
	dst = appendMMHeader(dst, TypeRegistrationAccept)
	dst = append(dst, 1, uint8(m.Access)|flag(m.SMSAllowed, smsAllowedBit)) // the result, as LV
	dst = appendGUTI(dst, m.GUTI)
	dst = appendTLV(dst, ieiTAIList, m.TAIList)
	dst = appendTLV(dst, ieiAllowedNSSAI, m.AllowedNSSAI)
	dst = appendTLV(dst, ieiFeatureSupport, m.FeatureSupport)
	dst = appendSessionSet(dst, ieiSessionStatus, m.SessionStatus)
	dst = appendSessionSet(dst, ieiReactivationResult, m.ReactivationResult)
	dst = appendTimer(dst, ieiT3512, m.T3512)
	return appendTimer(dst, ieiT3502, m.T3502)
}

// Decode implements [Message].
func (m *RegistrationAccept) Decode(pdu []byte) error {
	var r reader
	r.open(pdu, TypeRegistrationAccept)
	*m = RegistrationAccept{}
	result := r.mandatory("the registration result", sizeLV, 1)
	if result != nil {
		m.Access = AccessType(result[0] & 0x07)
		m.SMSAllowed = result[0]&smsAllowedBit != 0
	}

	for r.next() {
		switch r.iei {
		case ieiIdentity:
			m.GUTI = parseGUTI(r.value)
		case ieiTAIList:
			m.TAIList = r.value
		case ieiAllowedNSSAI:
			m.AllowedNSSAI = r.value
		case ieiFeatureSupport:
			m.FeatureSupport = r.value
		case ieiSessionStatus:
			m.SessionStatus = parseSessionSet(r.value)
		case ieiReactivationResult:
			m.ReactivationResult = parseSessionSet(r.value)
		case ieiT3512:
			m.T3512 = Some(GPRSTimer3(r.value[0]))
		case ieiT3502:
			m.T3502 = Some(GPRSTimer2(r.value[0]))
		}
	}
	return r.err
}

// RegistrationComplete is sent by the UE (clause 8.2.8).
type RegistrationComplete struct{}

// Append implements [Message].
func (m *RegistrationComplete) Append(dst []byte) []byte {
	return appendMMHeader(dst, TypeRegistrationComplete)
}

// Decode implements [Message].
func (m *RegistrationComplete) Decode(pdu []byte) error {
	return decodeEmpty(pdu, TypeRegistrationComplete)
}

// RegistrationReject is sent by the network (clause 8.2.9).
type RegistrationReject struct {
	Cause MMCause
	T3346 Optional[GPRSTimer2] // how long to wait, under congestion
	T3502 Optional[GPRSTimer2]
}

// Append implements [Message].
func (m *RegistrationReject) Append(dst []byte) []byte {
	dst = appendMMHeader(dst, TypeRegistrationReject)
	dst = append(dst, byte(m.Cause))
	dst = appendTimer(dst, ieiT3346, m.T3346)
	return appendTimer(dst, ieiT3502, m.T3502)
}

// Decode implements [Message].
func (m *RegistrationReject) Decode(pdu []byte) error {
	var r reader
	r.open(pdu, TypeRegistrationReject)
	*m = RegistrationReject{Cause: MMCause(r.octet("the cause"))}

	for r.next() {
		switch r.iei {
		case ieiT3346:
			m.T3346 = Some(GPRSTimer2(r.value[0]))
		case ieiT3502:
			m.T3502 = Some(GPRSTimer2(r.value[0]))
		}
	}
	return r.err
}

// ConfigurationUpdateCommand is sent by the network (clause 8.2.19).
type ConfigurationUpdateCommand struct {
	Acknowledge   bool // the UE must answer with a ConfigurationUpdateComplete
	RegisterAgain bool // the UE must make a mobility registration
	GUTI          Optional[GUTI]
	TAIList       TAIList
	AllowedNSSAI  NSSAI
}

// Append implements [Message].
func (m *ConfigurationUpdateCommand) Append(dst []byte) []byte {
	dst = appendMMHeader(dst, TypeConfigurationUpdateCommand)
	dst = appendHalf(dst, ieiUpdateIndication, flag(m.Acknowledge, acknowledgeBit)|flag(m.RegisterAgain, registrationRequestedBit))
	dst = appendGUTI(dst, m.GUTI)
	dst = appendTLV(dst, ieiTAIList, m.TAIList)
	return appendTLV(dst, ieiAllowedNSSAI, m.AllowedNSSAI)
}

// Decode implements [Message].
func (m *ConfigurationUpdateCommand) Decode(pdu []byte) error {
	var r reader
	r.open(pdu, TypeConfigurationUpdateCommand)
	*m = ConfigurationUpdateCommand{}

	for r.next() {
		switch r.iei {
		case ieiUpdateIndication:
			m.Acknowledge = r.value[0]&acknowledgeBit != 0
			m.RegisterAgain = r.value[0]&registrationRequestedBit != 0
		case ieiIdentity:
			m.GUTI = parseGUTI(r.value)
		case ieiTAIList:
			m.TAIList = r.value
		case ieiAllowedNSSAI:
			m.AllowedNSSAI = r.value
		}
	}
	return r.err
}

// ConfigurationUpdateComplete is sent by the UE (clause 8.2.20).
type ConfigurationUpdateComplete struct{}

// Append implements [Message].
func (m *ConfigurationUpdateComplete) Append(dst []byte) []byte {
	return appendMMHeader(dst, TypeConfigurationUpdateComplete)
}

// Decode implements [Message].
func (m *ConfigurationUpdateComplete) Decode(pdu []byte) error {
	return decodeEmpty(pdu, TypeConfigurationUpdateComplete)
}

// DeregistrationRequest is sent by the UE (clause 8.2.12).
type DeregistrationRequest struct {
	SwitchOff bool // the UE waits for no answer
	Access    AccessType
	KeySetID  KeySetID
	Identity  Identity
}

// Append implements [Message].
func (m *DeregistrationRequest) Append(dst []byte) []byte {
	dst = appendMMHeader(dst, TypeDeregistrationRequest)
	dst = append(dst, halves(uint8(m.Access)|flag(m.SwitchOff, switchOffBit), uint8(m.KeySetID)))
	return m.Identity.appendLVE(dst)
}

// Decode implements [Message].
func (m *DeregistrationRequest) Decode(pdu []byte) error {
	var r reader
	r.open(pdu, TypeDeregistrationRequest)
	first := r.octet("the deregistration type")
	*m = DeregistrationRequest{
		SwitchOff: first&switchOffBit != 0,
		Access:    AccessType(first & accessTypeMask),
		KeySetID:  KeySetID(first >> 4),
		Identity:  r.identity(),
	}
	return r.finish()
}

// DeregistrationAccept is the network's answer to a [DeregistrationRequest] (clause 8.2.13).
type DeregistrationAccept struct{}

// Append implements [Message].
func (m *DeregistrationAccept) Append(dst []byte) []byte {
	return appendMMHeader(dst, TypeDeregistrationAccept)
}

// Decode implements [Message].
func (m *DeregistrationAccept) Decode(pdu []byte) error {
	return decodeEmpty(pdu, TypeDeregistrationAccept)
}

// NetworkDeregistrationRequest is sent by the network (clause 8.2.14).
type NetworkDeregistrationRequest struct {
	RegisterAgain bool
	Access        AccessType
	Cause         MMCause // zero if absent
	T3346         Optional[GPRSTimer2]
}

// Append implements [Message].
func (m *NetworkDeregistrationRequest) Append(dst []byte) []byte {
	dst = appendMMHeader(dst, TypeNetworkDeregistrationRequest)
	dst = append(dst, uint8(m.Access)|flag(m.RegisterAgain, reregisterBit))
	dst = appendTV(dst, ieiMMCause, uint8(m.Cause))
	return appendTimer(dst, ieiT3346, m.T3346)
}

// Decode implements [Message].
func (m *NetworkDeregistrationRequest) Decode(pdu []byte) error {
	var r reader
	r.open(pdu, TypeNetworkDeregistrationRequest)
	first := r.octet("the deregistration type")
	*m = NetworkDeregistrationRequest{RegisterAgain: first&reregisterBit != 0, Access: AccessType(first & accessTypeMask)}

	for r.next() {
		switch r.iei {
		case ieiMMCause:
			m.Cause = MMCause(r.value[0])
		case ieiT3346:
			m.T3346 = Some(GPRSTimer2(r.value[0]))
		}
	}
	return r.err
}

// NetworkDeregistrationAccept is the UE's answer to a [NetworkDeregistrationRequest] (clause 8.2.15).
type NetworkDeregistrationAccept struct{}

// Append implements [Message].
func (m *NetworkDeregistrationAccept) Append(dst []byte) []byte {
	return appendMMHeader(dst, TypeNetworkDeregistrationAccept)
}

// Decode implements [Message].
func (m *NetworkDeregistrationAccept) Decode(pdu []byte) error {
	return decodeEmpty(pdu, TypeNetworkDeregistrationAccept)
}
