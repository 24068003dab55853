package nas

import "encoding/binary"

// A Summary says what a NAS PDU is, for an observer who has no keys. Reuse one Summary for many PDUs,
// and [Summary.Read] allocates nothing.
//
// Unlike Decode, it accepts IEs in any order, and keeps all that it found before an error.
type Summary struct {
	// Parts are the messages that could be read: the outer one first, and then
	// what each carries.
	Parts []Part

	// Ciphered says that something could not be read because it is ciphered:
	// everything if there are no Parts, and otherwise a container.
	Ciphered bool

	// Header is the outer security header type. EPS also has 5, partly ciphered,
	// and 12, its Service request.
	Header HeaderType

	IMSI IMSI           // if it was sent, or a SUCI with the null scheme
	SUCI Optional[SUCI] // its slices point into the PDU

	// STMSI is the short form of a GUTI that was presented or assigned. In 5GS it
	// is [STMSI.Bits]. In EPS it is the MME code, shifted left by 32, and the M-TMSI.
	STMSI Optional[uint64]

	Ciphering Optional[Ciphering] // what a Security mode command selects
	SwitchOff bool                // a deregistration or detach that gets no answer

	Err error // the first error, an *Error
}

// A Part is one message of a PDU.
type Part struct {
	Protocol Protocol
	Type     uint8 // zero for the Service request of EPS, which has none
	Name     string
	Cause    Optional[uint8]

	// In 5GSM and ESM, the PDU session or EPS bearer, and the procedure transaction.
	SessionID, PTI uint8
}

// CauseName returns the name of the part's cause, or "" if it has none.
func (p *Part) CauseName() string {
	if !p.Cause.Present {
		return ""
	}
	return p.Protocol.CauseName(p.Cause.Value)
}

// A CipherState is what an observer knows about a UE's ciphering algorithm.
type CipherState uint8

// A header says "ciphered" even if the algorithm is the null one. So with CipherUnknown, a
// ciphered message is read if it looks like a well-formed plain one. In 5GS, ciphertext of real
// lengths passes that test less than once in a million times. EPS has shorter headers, and the
// ciphertext of its shortest messages passes about once in a thousand times.
const (
	CipherUnknown CipherState = iota // no Security mode command has been seen
	CipherNull                       // the null algorithm is in use
	CipherOn                         // a real algorithm is in use
)

// State returns what is known once a Security mode command has selected the algorithm.
func (a Ciphering) State() CipherState {
	if a == NEA0 {
		return CipherNull
	}
	return CipherOn
}

// The protocol discriminators and the further security header types of EPS.
const (
	discriminatorESM = 0x02
	discriminatorEMM = 0x07

	partlyCiphered    HeaderType = 5
	epsServiceRequest HeaderType = 12

	epsHeaderSize         = 6
	epsServiceRequestSize = 4
)

// maxNesting bounds the recursion. The standard never nests messages this deeply.
const maxNesting = 4

// Read replaces the summary with that of a PDU. The PDU's first octet says whether it is of 5GS or of EPS.
func (s *Summary) Read(pdu []byte, state CipherState) {
	*s = Summary{Parts: s.Parts[:0]}
	s.Header = s.readPDU(pdu, state, 0)
}

// fail keeps the first error. err may be nil.
func (s *Summary) fail(err error) {
	if s.Err == nil {
		s.Err = err
	}
}

// protocolOf reads the protocol discriminator, which in EPS is only the low half of the first octet.
func protocolOf(pdu []byte) (Protocol, bool) {
	switch {
	case len(pdu) == 0:
		return 0, false
	case pdu[0] == discriminator5GMM:
		return Protocol5GMM, true
	case pdu[0] == discriminator5GSM:
		return Protocol5GSM, true
	case pdu[0]&0x0F == discriminatorEMM:
		return ProtocolEMM, true
	case pdu[0]&0x0F == discriminatorESM:
		return ProtocolESM, true
	}
	return 0, false
}

// headerTypeOf returns the security header type. It is Plain if the protocol has no security header,
// or the PDU is too short to tell.
func headerTypeOf(pdu []byte, protocol Protocol) HeaderType {
	switch {
	case protocol == Protocol5GMM && len(pdu) > 1:
		return HeaderType(pdu[1] & 0x0F)
	case protocol == ProtocolEMM:
		return HeaderType(pdu[0] >> 4)
	}
	return Plain
}

// readPDU reads a message that may have a security header, and returns the header's type.
func (s *Summary) readPDU(pdu []byte, state CipherState, depth int) HeaderType {
	protocol, _ := protocolOf(pdu) // readPlain reports an unknown protocol
	header := headerTypeOf(pdu, protocol)
	size, lastType := HeaderSize, CipheredNewContext
	if protocol.isEPS() {
		size, lastType = epsHeaderSize, partlyCiphered
	}
	switch {
	case header == Plain:
		s.readPlain(pdu, header, state, depth)
	case protocol.isEPS() && header >= epsServiceRequest:
		s.Parts = append(s.Parts, Part{Protocol: ProtocolEMM, Name: "Service request"})
		if len(pdu) < epsServiceRequestSize {
			s.fail(headerError(len(pdu), "the Service request is cut short"))
		}
	case header > lastType:
		s.fail(headerError(0, "security header type %d is reserved", header))
	case len(pdu) <= size:
		s.fail(headerError(len(pdu), "the protected message is cut short"))
	case header.IsCiphered() && state == CipherOn,
		header.IsCiphered() && state == CipherUnknown && !looksPlain(pdu[size:], header, protocol.isEPS()):
		s.Ciphered = true
	default:
		s.readPlain(pdu[size:], header, state, depth)
	}
	return header
}

// start is like [reader.open], but accepts a plain message of any protocol and type. outer is the type
// of the security header that came before it. The reader's layout is nil if the message's type is
// unknown.
func (r *reader) start(pdu []byte, outer HeaderType) (part Part, ok bool) {
	protocol, ok := protocolOf(pdu)
	if !ok || len(pdu) < protocol.headerSize() {
		return Part{}, false
	}
	// Some versions of free5GC repeat the outer header's type in the plain message.
	if inner := headerTypeOf(pdu, protocol); inner != Plain && (inner != outer || protocol.isEPS()) {
		return Part{}, false
	}

	size := protocol.headerSize()
	part = Part{Protocol: protocol, Type: pdu[size-1]}
	r.pdu, r.offset, r.eps = pdu, size, protocol.isEPS()
	r.layout = protocol.layout(part.Type)
	switch protocol {
	case Protocol5GSM:
		part.SessionID, part.PTI = pdu[1], pdu[2]
	case ProtocolESM:
		part.SessionID, part.PTI = pdu[0]>>4, pdu[1]
	case ProtocolEMM:
		// Both sides send a Detach request with this type. Where the UE's has the length of its
		// identity, the network's has an IEI, which is larger, or nothing.
		const maxIdentitySize = 11
		if part.Type == typeDetachRequest && (len(pdu) < 4 || pdu[3] > maxIdentitySize) {
			r.layout = networkDetachRequest
		}
	}
	return part, true
}

// readPlain reads a plain message that came after a header of the given type.
func (s *Summary) readPlain(pdu []byte, header HeaderType, state CipherState, depth int) {
	if depth > maxNesting {
		s.fail(headerError(0, "messages are nested too deeply"))
		return
	}
	var r reader
	part, ok := r.start(pdu, header)
	if !ok {
		s.fail(headerError(0, "it does not start with the header of a plain message"))
		return
	}

	part.Name = part.Protocol.MessageName(part.Type)
	if r.layout == nil {
		s.Parts = append(s.Parts, part)
		return
	}
	found := r.findRoles()
	s.fail(r.err)

	if value := found[roleCause]; len(value) > 0 {
		part.Cause = Some(value[0])
	}
	s.Parts = append(s.Parts, part)
	if value := found[roleAlgorithms]; len(value) > 0 {
		const spareBitEPS = 0x08
		algorithm := (value[0] >> 4) &^ flag(r.eps, spareBitEPS)
		s.Ciphering = Some(Ciphering(algorithm))
	}
	if value := found[roleDetachType]; len(value) > 0 {
		s.SwitchOff = value[0]&switchOffBit != 0
	}
	if value := found[roleIdentity]; len(value) > 0 && r.eps {
		s.readIdentityEPS(value)
	} else if len(value) > 0 {
		s.readIdentity5GS(value)
	}
	s.readCarried(&found, r.eps, header, state, depth+1)
}

// roles holds the value of the first IE in each role.
type roles [roleCount][]byte

// findRoles reads the rest of the message, and returns the IEs that have a role.
func (r *reader) findRoles() (found roles) {
	for _, element := range r.layout.mandatory {
		found[element.role] = r.mandatory("a mandatory IE", element.size, 0)
	}
	for r.offset < len(r.pdu) {
		index, ok := r.scan()
		if !ok {
			r.fail(r.offset, "an optional IE is cut short")
			break
		}
		if index < 0 {
			continue
		}
		if role := r.layout.optional[index].role; found[role] == nil {
			found[role] = r.value
		}
	}
	return found
}

// readCarried reads the messages within a message.
func (s *Summary) readCarried(found *roles, eps bool, header HeaderType, state CipherState, depth int) {
	payloadType, payload := found[rolePayloadType], found[rolePayload]
	if len(payloadType) > 0 && PayloadType(payloadType[0]&0x0F) == PayloadSM && len(payload) > 0 {
		s.readPlain(payload, Plain, state, depth)
	}
	if container := found[roleEPSContainer]; len(container) > 0 {
		s.readPDU(container, CipherUnknown, depth)
	}
	container := found[roleContainer]
	if len(container) == 0 {
		return
	}

	// In an initial message, only the container is ciphered. The message starts a connection,
	// so the caller's CipherState may be that of an earlier one, and is not relied on.
	isInitial := (eps && header == partlyCiphered) || (!eps && header == Protected)
	if isInitial && !looksPlain(container, Plain, eps) {
		s.Ciphered = true
		return
	}
	s.readPDU(container, state, depth)
}

func (s *Summary) readIdentity5GS(value []byte) {
	identity, ok := parseIdentity(value)
	switch {
	case !ok:
	case identity.Type == IdentitySUCI:
		s.SUCI = Some(identity.SUCI)
		s.IMSI, _ = identity.SUCI.IMSI()
	case identity.Type == IdentityGUTI, identity.Type == IdentitySTMSI:
		s.STMSI = Some(identity.GUTI.Bits())
	}
}

// readIdentityEPS reads an identity of TS 24.301 clause 9.9.3.12 or 9.9.2.3.
func (s *Summary) readIdentityEPS(value []byte) {
	const typeIMSI, typeGUTI = 1, 6
	const maxIMSISize, gutiSize = 8, 11
	switch identityType := value[0] & identityTypeMask; {
	case identityType == typeIMSI && len(value) <= maxIMSISize:
		digits := appendIdentityDigits(make([]byte, 0, 16), value)
		s.IMSI, _ = imsiFromDigits(digits)
	case identityType == typeGUTI && len(value) >= gutiSize:
		mmeCode, mTMSI := value[6], binary.BigEndian.Uint32(value[7:])
		s.STMSI = Some(uint64(mmeCode)<<32 | uint64(mTMSI))
	}
}

// looksPlain guesses whether octets that may be ciphertext are a plain message. That is so if they are
// a message of a known type, with a known cause, and their IEs end exactly where they do.
func looksPlain(pdu []byte, outer HeaderType, eps bool) bool {
	var r reader
	part, ok := r.start(pdu, outer)
	switch {
	case !ok || r.layout == nil || r.eps != eps:
		return false
	case part.Protocol == Protocol5GSM: // it would be inside a transport message
		return false
	case part.Protocol == Protocol5GMM && pdu[1]&unusedHalf != 0:
		return false
	case part.Protocol == ProtocolESM && !isValidESMHeader(part):
		return false
	}
	found := r.findRoles()
	if value := found[roleCause]; len(value) > 0 && protocols[part.Protocol].causes[value[0]] == "" {
		return false
	}
	return r.err == nil
}

// isValidESMHeader checks what TS 24.301 clause 7.3 asks of the bearer and the transaction.
func isValidESMHeader(part Part) bool {
	const firstBearer = 5 // lower ids are only for the few UEs that have 15 bearers
	const reservedPTI = 0xFF
	const lastBearerMessage, lastTransactionMessage = 0xCE, 0xDA
	switch {
	case part.PTI == reservedPTI:
		return false
	case part.Type <= lastBearerMessage:
		return part.SessionID >= firstBearer
	case part.Type <= lastTransactionMessage:
		return part.SessionID == 0 && part.PTI != 0
	}
	return part.SessionID == 0 || part.SessionID >= firstBearer
}
