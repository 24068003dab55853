package nas

// The sizes of 5G-AKA's parameters, in octets.
const (
	randSize = 16
	autnSize = 16
	resSize  = 16
	autsSize = 14
)

// AuthenticationRequest is sent by the network (clause 8.2.1). With 5G-AKA it has
// RAND and AUTN, and with any other method it has EAP.
type AuthenticationRequest struct {
	KeySetID KeySetID
	ABBA     []byte // at least two octets, which today are zero
	RAND     []byte // 16 octets
	AUTN     []byte // 16 octets
	EAP      []byte
}

// Append implements [Message].
func (m *AuthenticationRequest) Append(dst []byte) []byte {
	dst = appendMMHeader(dst, TypeAuthenticationRequest)
	dst = append(dst, halves(uint8(m.KeySetID), 0))
	dst = appendLV(dst, m.ABBA)
	if len(m.RAND) > 0 {
		dst = append(dst, ieiRAND) // its format is TV, so it has no length
		dst = append(dst, m.RAND[:randSize]...)
	}
	dst = appendTLV(dst, ieiAUTN, m.AUTN)
	return appendTLVE(dst, ieiEAP, m.EAP)
}

// Decode implements [Message].
func (m *AuthenticationRequest) Decode(pdu []byte) error {
	var r reader
	r.open(pdu, TypeAuthenticationRequest)
	*m = AuthenticationRequest{
		KeySetID: KeySetID(r.octet("the ngKSI") & 0x0F),
		ABBA:     r.mandatory("the ABBA", sizeLV, 2),
	}

	for r.next() {
		switch r.iei {
		case ieiRAND:
			m.RAND = r.value
		case ieiAUTN:
			m.AUTN = r.exactly(autnSize)
		case ieiEAP:
			m.EAP = r.value
		}
	}
	return r.err
}

// AuthenticationResponse is sent by the UE (clause 8.2.2).
type AuthenticationResponse struct {
	RESStar []byte // 16 octets
	EAP     []byte
}

// Append implements [Message].
func (m *AuthenticationResponse) Append(dst []byte) []byte {
	dst = appendMMHeader(dst, TypeAuthenticationResponse)
	dst = appendTLV(dst, ieiRES, m.RESStar)
	return appendTLVE(dst, ieiEAP, m.EAP)
}

// Decode implements [Message].
func (m *AuthenticationResponse) Decode(pdu []byte) error {
	var r reader
	r.open(pdu, TypeAuthenticationResponse)
	*m = AuthenticationResponse{}

	for r.next() {
		switch r.iei {
		case ieiRES:
			m.RESStar = r.exactly(resSize)
		case ieiEAP:
			m.EAP = r.value
		}
	}
	return r.err
}

// AuthenticationResult is sent by the network, to end EAP (clause 8.2.3).
type AuthenticationResult struct {
	KeySetID KeySetID
	EAP      []byte
	ABBA     []byte
}

// Append implements [Message].
func (m *AuthenticationResult) Append(dst []byte) []byte {
	dst = appendMMHeader(dst, TypeAuthenticationResult)
	dst = append(dst, halves(uint8(m.KeySetID), 0))
	dst = appendLVE(dst, m.EAP)
	return appendTLV(dst, ieiABBA, m.ABBA)
}

// Decode implements [Message].
func (m *AuthenticationResult) Decode(pdu []byte) error {
	var r reader
	r.open(pdu, TypeAuthenticationResult)
	*m = AuthenticationResult{
		KeySetID: KeySetID(r.octet("the ngKSI") & 0x0F),
		EAP:      r.mandatory("the EAP message", sizeLVE, 4),
	}

	for r.next() {
		if r.iei == ieiABBA {
			m.ABBA = r.atLeast(2)
		}
	}
	return r.err
}

// AuthenticationFailure is sent by a UE that does not accept the challenge (clause 8.2.4).
type AuthenticationFailure struct {
	Cause MMCause
	AUTS  []byte // 14 octets, with MMSynchFailure
}

// Append implements [Message].
func (m *AuthenticationFailure) Append(dst []byte) []byte {
	dst = appendMMHeader(dst, TypeAuthenticationFailure)
	dst = append(dst, byte(m.Cause))
	return appendTLV(dst, ieiAUTS, m.AUTS)
}

// Decode implements [Message].
func (m *AuthenticationFailure) Decode(pdu []byte) error {
	var r reader
	r.open(pdu, TypeAuthenticationFailure)
	*m = AuthenticationFailure{Cause: MMCause(r.octet("the cause"))}

	for r.next() {
		if r.iei == ieiAUTS {
			m.AUTS = r.exactly(autsSize)
		}
	}
	return r.err
}

// AuthenticationReject is sent by a network that does not accept the response (clause 8.2.5).
type AuthenticationReject struct{}

// Append implements [Message].
func (m *AuthenticationReject) Append(dst []byte) []byte {
	return appendMMHeader(dst, TypeAuthenticationReject)
}

// Decode implements [Message].
func (m *AuthenticationReject) Decode(pdu []byte) error {
	return decodeEmpty(pdu, TypeAuthenticationReject)
}

// IdentityRequest is sent by the network (clause 8.2.21).
type IdentityRequest struct {
	Type IdentityType
}

// Append implements [Message].
func (m *IdentityRequest) Append(dst []byte) []byte {
	dst = appendMMHeader(dst, TypeIdentityRequest)
	return append(dst, byte(m.Type))
}

// Decode implements [Message].
func (m *IdentityRequest) Decode(pdu []byte) error {
	var r reader
	r.open(pdu, TypeIdentityRequest)
	m.Type = IdentityType(r.octet("the identity type") & identityTypeMask)
	return r.finish()
}

// IdentityResponse is sent by the UE (clause 8.2.22).
type IdentityResponse struct {
	Identity Identity
}

// Append implements [Message].
func (m *IdentityResponse) Append(dst []byte) []byte {
	dst = appendMMHeader(dst, TypeIdentityResponse)
	return m.Identity.appendLVE(dst)
}

// Decode implements [Message].
func (m *IdentityResponse) Decode(pdu []byte) error {
	var r reader
	r.open(pdu, TypeIdentityResponse)
	m.Identity = r.identity()
	return r.finish()
}

// imeisvRequested is the value of the IMEISV request IE that asks for one.
const imeisvRequested = 1

// These are the bits of the additional 5G security information.
const (
	horizontalDerivationBit = 0x01
	retransmitInitialBit    = 0x02
)

// SecurityModeCommand is sent by the network, to take a security context into use (clause 8.2.25).
type SecurityModeCommand struct {
	Ciphering          Ciphering
	Integrity          Integrity
	KeySetID           KeySetID
	ReplayedCapability SecurityCapability // as the UE sent it, so that the UE can detect a change on the way

	RequestIMEISV        bool
	RetransmitInitial    bool // RINMR: the UE must send its whole initial message again
	HorizontalDerivation bool // HDP: the UE must derive a new KAMF from the old
	EAP                  []byte
	ABBA                 []byte
}

// Append implements [Message].
func (m *SecurityModeCommand) Append(dst []byte) []byte {
	dst = appendMMHeader(dst, TypeSecurityModeCommand)
	dst = append(dst, halves(uint8(m.Integrity), uint8(m.Ciphering)), halves(uint8(m.KeySetID), 0))
	dst = appendLV(dst, m.ReplayedCapability)
	dst = appendHalf(dst, ieiIMEISVRequest, flag(m.RequestIMEISV, imeisvRequested))
	information := flag(m.HorizontalDerivation, horizontalDerivationBit) | flag(m.RetransmitInitial, retransmitInitialBit)
	if information != 0 {
		dst = append(dst, ieiSecurityInformation, 1, information)
	}
	dst = appendTLVE(dst, ieiEAP, m.EAP)
	return appendTLV(dst, ieiABBA, m.ABBA)
}

// Decode implements [Message].
func (m *SecurityModeCommand) Decode(pdu []byte) error {
	var r reader
	r.open(pdu, TypeSecurityModeCommand)
	algorithms := r.octet("the choice of algorithms")
	*m = SecurityModeCommand{
		Ciphering:          Ciphering(algorithms >> 4),
		Integrity:          Integrity(algorithms & 0x0F),
		KeySetID:           KeySetID(r.octet("the ngKSI") & 0x0F),
		ReplayedCapability: r.mandatory("the replayed security capability", sizeLV, 2),
	}

	for r.next() {
		switch r.iei {
		case ieiIMEISVRequest:
			m.RequestIMEISV = r.value[0]&0x07 == imeisvRequested
		case ieiSecurityInformation:
			m.HorizontalDerivation = r.value[0]&horizontalDerivationBit != 0
			m.RetransmitInitial = r.value[0]&retransmitInitialBit != 0
		case ieiEAP:
			m.EAP = r.value
		case ieiABBA:
			m.ABBA = r.atLeast(2)
		}
	}
	return r.err
}

// SecurityModeComplete is sent by the UE (clause 8.2.26).
type SecurityModeComplete struct {
	IMEISV    Optional[uint64] // 16 digits
	Container []byte           // the whole initial message, plain
}

// Append implements [Message].
func (m *SecurityModeComplete) Append(dst []byte) []byte {
	dst = appendMMHeader(dst, TypeSecurityModeComplete)
	if m.IMEISV.Present {
		identity := Identity{Type: IdentityIMEISV, Equipment: m.IMEISV.Value}
		dst = identity.appendLVE(append(dst, ieiIdentity))
	}
	return appendTLVE(dst, ieiContainer, m.Container)
}

// Decode implements [Message].
func (m *SecurityModeComplete) Decode(pdu []byte) error {
	var r reader
	r.open(pdu, TypeSecurityModeComplete)
	*m = SecurityModeComplete{}

	for r.next() {
		switch r.iei {
		case ieiIdentity:
			if identity, ok := parseIdentity(r.value); ok && identity.Type == IdentityIMEISV {
				m.IMEISV = Some(identity.Equipment)
			}
		case ieiContainer:
			m.Container = r.value
		}
	}
	return r.err
}

// SecurityModeReject is sent by the UE (clause 8.2.27).
type SecurityModeReject struct {
	Cause MMCause
}

// Append implements [Message].
func (m *SecurityModeReject) Append(dst []byte) []byte {
	dst = appendMMHeader(dst, TypeSecurityModeReject)
	return append(dst, byte(m.Cause))
}

// Decode implements [Message].
func (m *SecurityModeReject) Decode(pdu []byte) error {
	var r reader
	r.open(pdu, TypeSecurityModeReject)
	m.Cause = MMCause(r.octet("the cause"))
	return r.finish()
}
