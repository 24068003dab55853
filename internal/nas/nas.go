package nas

import (
	"encoding/binary"
	"fmt"
)

// The first octet of a 5GS message is its extended protocol discriminator.
const (
	discriminator5GMM = 0x7E
	discriminator5GSM = 0x2E
)

// A Message is one of this package's messages.
type Message interface {
	// Append appends the plain message to dst. It panics if a field is longer
	// than its IE can be, which is never so for a value that this package made.
	Append(dst []byte) []byte

	// Decode replaces the message with the plain message in pdu.
	Decode(pdu []byte) error
}

// An Optional is a value that a message may lack.
type Optional[T any] struct {
	Value   T
	Present bool
}

// Some returns an Optional that holds value.
func Some[T any](value T) Optional[T] {
	return Optional[T]{Value: value, Present: true}
}

// An Error says why a message cannot be read.
type Error struct {
	Message string // the message's name, or "NAS message" if the error is in the header
	Offset  int    // where the error is, in octets from the start of the message
	Problem string

	// Cause is the cause for a status message in reply. The causes for protocol
	// errors have the same numbers in 5GMM and 5GSM.
	Cause MMCause
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s, octet %d: %s", e.Message, e.Offset+1, e.Problem)
}

// headerError returns an [*Error] for a problem that is found before the message's type is known.
func headerError(offset int, format string, args ...any) error {
	return &Error{Message: "NAS message", Offset: offset, Problem: fmt.Sprintf(format, args...), Cause: MMProtocolError}
}

// A HeaderType says how a message is protected (clause 9.3.1).
type HeaderType uint8

// The security header types.
const (
	Plain               HeaderType = 0
	Protected           HeaderType = 1 // integrity protected only: an initial message
	Ciphered            HeaderType = 2 // integrity protected and ciphered
	ProtectedNewContext HeaderType = 3 // Security mode command
	CipheredNewContext  HeaderType = 4 // Security mode complete
)

// IsCiphered reports whether the message after such a header is ciphered,
// if only by the null algorithm.
func (t HeaderType) IsCiphered() bool {
	return t == Ciphered || t == CipheredNewContext
}

// HeaderSize is the length of a security header. Its last octet is the sequence number.
const HeaderSize = 7

// plainHeaderSize is the length of the header of a plain 5GMM message, and so of the shortest message.
const plainHeaderSize = 3

// A Header is a message's security header. It is zero for a plain message.
type Header struct {
	Type     HeaderType
	MAC      uint32
	Sequence uint8
}

// ParseHeader splits a 5GMM message into its security header and its body. It does not check or
// decipher the body. The body of a plain message is the whole message.
func ParseHeader(pdu []byte) (header Header, body []byte, err error) {
	if len(pdu) < plainHeaderSize {
		return Header{}, nil, headerError(len(pdu), "the header is cut short")
	}
	if pdu[0] != discriminator5GMM {
		return Header{}, nil, headerError(0, "protocol discriminator %#02x is not that of 5GMM", pdu[0])
	}

	headerType := HeaderType(pdu[1] & 0x0F)
	switch {
	case headerType == Plain:
		return Header{}, pdu, nil
	case headerType > CipheredNewContext:
		return Header{}, nil, headerError(1, "security header type %d is reserved", headerType)
	case len(pdu) < HeaderSize+plainHeaderSize:
		return Header{}, nil, headerError(len(pdu), "the protected message is cut short")
	}
	return Header{Type: headerType, MAC: binary.BigEndian.Uint32(pdu[2:]), Sequence: pdu[6]}, pdu[HeaderSize:], nil
}

// Append appends the header of a protected message.
func (h Header) Append(dst []byte) []byte {
	dst = append(dst, discriminator5GMM, byte(h.Type))
	dst = binary.BigEndian.AppendUint32(dst, h.MAC)
	return append(dst, h.Sequence)
}

// A Type is a message type (clause 9.7). The types of 5GMM and of 5GSM do not overlap.
type Type uint8

// The types of this package's messages.
const (
	TypeRegistrationRequest          Type = 0x41
	TypeRegistrationAccept           Type = 0x42
	TypeRegistrationComplete         Type = 0x43
	TypeRegistrationReject           Type = 0x44
	TypeDeregistrationRequest        Type = 0x45 // UE originating
	TypeDeregistrationAccept         Type = 0x46
	TypeNetworkDeregistrationRequest Type = 0x47 // UE terminated
	TypeNetworkDeregistrationAccept  Type = 0x48
	TypeServiceRequest               Type = 0x4C
	TypeServiceReject                Type = 0x4D
	TypeServiceAccept                Type = 0x4E
	TypeConfigurationUpdateCommand   Type = 0x54
	TypeConfigurationUpdateComplete  Type = 0x55
	TypeAuthenticationRequest        Type = 0x56
	TypeAuthenticationResponse       Type = 0x57
	TypeAuthenticationReject         Type = 0x58
	TypeAuthenticationFailure        Type = 0x59
	TypeAuthenticationResult         Type = 0x5A
	TypeIdentityRequest              Type = 0x5B
	TypeIdentityResponse             Type = 0x5C
	TypeSecurityModeCommand          Type = 0x5D
	TypeSecurityModeComplete         Type = 0x5E
	TypeSecurityModeReject           Type = 0x5F
	TypeMMStatus                     Type = 0x64
	TypeULNASTransport               Type = 0x67
	TypeDLNASTransport               Type = 0x68

	TypeSessionEstablishmentRequest Type = 0xC1
	TypeSessionEstablishmentAccept  Type = 0xC2
	TypeSessionEstablishmentReject  Type = 0xC3
	TypeSessionModificationCommand  Type = 0xCB
	TypeSessionModificationComplete Type = 0xCC
	TypeSessionReleaseRequest       Type = 0xD1
	TypeSessionReleaseReject        Type = 0xD2
	TypeSessionReleaseCommand       Type = 0xD3
	TypeSessionReleaseComplete      Type = 0xD4
	TypeSMStatus                    Type = 0xD6
)

func (t Type) protocol() Protocol {
	const first5GSMType = 0xC0
	if t >= first5GSMType {
		return Protocol5GSM
	}
	return Protocol5GMM
}

// String returns the message's name, such as "Registration request".
func (t Type) String() string {
	return t.protocol().MessageName(uint8(t))
}

// TypeOf returns the type of a plain 5GMM or 5GSM message. The type may be one
// that this package has no struct for.
func TypeOf(pdu []byte) (Type, error) {
	if len(pdu) == 0 {
		return 0, headerError(0, "it is empty")
	}
	protocol := Protocol5GMM
	if pdu[0] == discriminator5GSM {
		protocol = Protocol5GSM
	} else if pdu[0] != discriminator5GMM {
		return 0, headerError(0, "protocol discriminator %#02x is not that of 5GMM or 5GSM", pdu[0])
	}

	size := protocol.headerSize()
	if len(pdu) < size {
		return 0, headerError(len(pdu), "the header is cut short")
	}
	if protocol == Protocol5GMM && HeaderType(pdu[1]&0x0F) != Plain {
		return 0, headerError(1, "it has a security header where a plain message belongs")
	}

	messageType := Type(pdu[size-1])
	if messageType.protocol() != protocol {
		return 0, headerError(size-1, "message type %#02x is not one of %v", pdu[size-1], protocol)
	}
	return messageType, nil
}

// A Protocol is one of the four NAS protocols: mobility or session management, of 5GS or of EPS.
type Protocol uint8

// The protocols.
const (
	Protocol5GMM Protocol = iota
	Protocol5GSM
	ProtocolEMM
	ProtocolESM
)

// protocols has the tables of each Protocol.
var protocols = [...]struct {
	name       string
	headerSize int // of a plain message, whose type is the header's last octet
	layouts    *[256]*layout
	causes     map[uint8]string
}{
	Protocol5GMM: {"5GMM", plainHeaderSize, &layouts5GMM, causes5GMM},
	Protocol5GSM: {"5GSM", 4, &layouts5GSM, causes5GSM},
	ProtocolEMM:  {"EMM", 2, &layoutsEMM, causesEMM},
	ProtocolESM:  {"ESM", 3, &layoutsESM, causesESM},
}

func (p Protocol) String() string { return protocols[p].name }

func (p Protocol) headerSize() int { return protocols[p].headerSize }

func (p Protocol) isEPS() bool { return p == ProtocolEMM || p == ProtocolESM }

// layout returns the layout of a message type, or nil if the protocol does not define it.
func (p Protocol) layout(messageType uint8) *layout { return protocols[p].layouts[messageType] }

// MessageName returns the name of one of the protocol's message types.
func (p Protocol) MessageName(messageType uint8) string {
	if known := p.layout(messageType); known != nil {
		return known.name
	}
	return fmt.Sprintf("Unknown %v message %#02x", p, messageType)
}

// CauseName returns the name of one of the protocol's causes.
func (p Protocol) CauseName(cause uint8) string {
	if name, known := protocols[p].causes[cause]; known {
		return name
	}
	return fmt.Sprintf("Unknown %v cause %d", p, cause)
}
