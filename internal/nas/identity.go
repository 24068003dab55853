package nas

import (
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/busyhour/busyhour/asn1/telecom"
)

// An IdentityType says which identity a UE sends or is asked for (clause 9.11.3.3).
type IdentityType uint8

// The identity types. A MAC address (6) and an EUI-64 (7) are read as their type alone.
const (
	NoIdentity IdentityType = iota
	IdentitySUCI
	IdentityGUTI
	IdentityIMEI
	IdentitySTMSI
	IdentityIMEISV
)

// An Identity is a 5GS mobile identity (clause 9.11.3.4). Type says which field holds it.
type Identity struct {
	Type      IdentityType
	SUCI      SUCI
	GUTI      GUTI   // for IdentitySTMSI, only its STMSI
	Equipment uint64 // the 15 digits of an IMEI, or the 16 of an IMEISV
}

// A Scheme is the way that a SUCI conceals its subscriber (TS 33.501 annex C).
type Scheme uint8

// The protection schemes.
const (
	NullScheme Scheme = iota
	ProfileA          // ECIES on Curve25519
	ProfileB          // ECIES on P-256
)

// A SUCI is a subscription concealed identifier. Package security makes and reveals them.
type SUCI struct {
	Home             telecom.PLMN
	RoutingIndicator RoutingIndicator
	Scheme           Scheme
	KeyID            uint8  // of the home network's public key
	Output           []byte // with the null scheme, the MSIN in TBCD

	// NAI is the whole SUCI, as text, of a subscriber who has no IMSI.
	// The other fields are then zero.
	NAI []byte
}

// A RoutingIndicator is one to four digits in TBCD, filled to two octets.
type RoutingIndicator [2]byte

// DefaultRoutingIndicator is the single digit 0, which a UE sends if its USIM has none.
var DefaultRoutingIndicator = RoutingIndicator{0xF0, 0xFF}

// ParseRoutingIndicator reads one to four digits.
func ParseRoutingIndicator(text string) (RoutingIndicator, error) {
	if _, ok := parseDecimal([]byte(text)); !ok || text == "" || len(text) > 4 {
		return RoutingIndicator{}, fmt.Errorf("%q is not a routing indicator: give 1 to 4 digits", text)
	}
	indicator := RoutingIndicator{0xFF, 0xFF}
	copy(indicator[:], appendTBCD(nil, []byte(text)))
	return indicator, nil
}

// IMSI returns the IMSI in a SUCI that has the null scheme. It returns false for any other.
func (s *SUCI) IMSI() (IMSI, bool) {
	if s.Scheme != NullScheme {
		return 0, false
	}
	return IMSIFromMSIN(s.Home, s.Output)
}

// String returns the SUCI as TS 29.503 writes it: "suci-0-001-01-0-0-0-0000000001".
func (s SUCI) String() string {
	if s.NAI != nil {
		return "nai-" + strings.Map(maskInvisible, string(s.NAI))
	}
	output := fmt.Sprintf("%x", s.Output)
	if s.Scheme == NullScheme {
		output = telecom.DecodeTBCD(s.Output)
	}
	routing := telecom.DecodeTBCD(s.RoutingIndicator[:])
	return fmt.Sprintf("suci-0-%v-%s-%x-%d-%s", s.Home, routing, uint8(s.Scheme), s.KeyID, output)
}

// An STMSI is a 5G-S-TMSI: the short temporary identity of paging and service requests.
type STMSI struct {
	TMSI       uint32
	AMFSet     uint16 // 10 bits
	AMFPointer uint8  // 6 bits
}

// stmsiSize is the size of an encoded 5G-S-TMSI.
const stmsiSize = 6

// Bits returns the identity's 48 bits: the set, the pointer and the TMSI.
func (s STMSI) Bits() uint64 {
	return uint64(s.AMFSet&0x3FF)<<38 | uint64(s.AMFPointer&0x3F)<<32 | uint64(s.TMSI)
}

func parseSTMSI(value []byte) STMSI {
	amf := binary.BigEndian.Uint16(value)
	return STMSI{AMFSet: amf >> 6, AMFPointer: uint8(amf & 0x3F), TMSI: binary.BigEndian.Uint32(value[2:])}
}

func (s STMSI) appendSTMSI(dst []byte) []byte {
	dst = binary.BigEndian.AppendUint16(dst, uint16(s.Bits()>>32))
	return binary.BigEndian.AppendUint32(dst, s.TMSI)
}

// A GUTI is a 5G-GUTI: the temporary identity that an AMF gives a UE.
type GUTI struct {
	PLMN      telecom.PLMN
	AMFRegion uint8
	STMSI
}

// parseGUTI reads an optional mobile identity. Any identity other than a GUTI counts as absent.
func parseGUTI(value []byte) Optional[GUTI] {
	identity, ok := parseIdentity(value)
	if !ok || identity.Type != IdentityGUTI {
		return Optional[GUTI]{}
	}
	return Some(identity.GUTI)
}

func appendGUTI(dst []byte, guti Optional[GUTI]) []byte {
	if !guti.Present {
		return dst
	}
	identity := Identity{Type: IdentityGUTI, GUTI: guti.Value}
	return identity.appendLVE(append(dst, ieiIdentity))
}

// These are the parts of the first octet of an identity.
const (
	identityTypeMask = 0x07
	oddDigits        = 0x08
	supiFormatMask   = 0x70
	supiFormatNAI    = 0x10
	unusedHalf       = 0xF0 // fills the high half of an octet
)

const (
	imeiDigits   = 15
	imeisvDigits = 16
)

// parseIdentity reads the value of a 5GS mobile identity. It returns false if that is malformed.
func parseIdentity(value []byte) (identity Identity, ok bool) {
	if len(value) == 0 {
		return Identity{}, false
	}
	identity.Type = IdentityType(value[0] & identityTypeMask)
	switch identity.Type {
	case IdentitySUCI:
		identity.SUCI, ok = parseSUCI(value)
	case IdentityGUTI:
		// The octets are: the type, three of PLMN, the AMF region, and the 5G-S-TMSI.
		if len(value) >= 5+stmsiSize {
			plmn, err := telecom.PLMNFromNAS([3]byte(value[1:]))
			identity.GUTI = GUTI{PLMN: plmn, AMFRegion: value[4], STMSI: parseSTMSI(value[5:])}
			ok = err == nil
		}
	case IdentitySTMSI:
		if len(value) >= 1+stmsiSize {
			identity.GUTI.STMSI = parseSTMSI(value[1:])
			ok = true
		}
	case IdentityIMEI:
		identity.Equipment, ok = parseEquipment(value, imeiDigits)
	case IdentityIMEISV:
		identity.Equipment, ok = parseEquipment(value, imeisvDigits)
	default:
		ok = true
	}
	return identity, ok
}

func parseSUCI(value []byte) (SUCI, bool) {
	// SUPI formats 1 to 3 are text. Format 0 is an IMSI, and the unused formats are read as that too.
	if format := value[0] & supiFormatMask >> 4; format >= 1 && format <= 3 {
		return SUCI{NAI: value[1:]}, len(value) > 1
	}

	// The octets are: the type, three of PLMN, two of routing indicator, the scheme, the key id, and the output.
	const outputOffset = 8
	if len(value) <= outputOffset {
		return SUCI{}, false
	}
	home, err := telecom.PLMNFromNAS([3]byte(value[1:]))
	return SUCI{
		Home:             home,
		RoutingIndicator: RoutingIndicator(value[4:]),
		Scheme:           Scheme(value[6] & 0x0F),
		KeyID:            value[7],
		Output:           value[outputOffset:],
	}, err == nil
}

// appendIdentityDigits appends the digits of an IMSI, IMEI or IMEISV as text. The first digit shares
// its octet with the identity's type.
func appendIdentityDigits(text, value []byte) []byte {
	text = append(text, '0'+value[0]>>4)
	return telecom.AppendDecodeTBCD(text, value[1:])
}

// parseEquipment reads an IMEI or IMEISV that has count digits.
func parseEquipment(value []byte, count int) (uint64, bool) {
	size := count/2 + 1
	if len(value) < size {
		return 0, false
	}
	digits := appendIdentityDigits(make([]byte, 0, 24), value[:size])
	return parseDecimal(digits[:min(len(digits), count)])
}

// appendEquipment appends the value of an IMEI or IMEISV that has count digits.
func appendEquipment(dst []byte, identityType IdentityType, number uint64, count int) []byte {
	digits := appendDecimal(make([]byte, 0, imeisvDigits), number, count)
	dst = append(dst, halves(uint8(identityType)|flag(count%2 == 1, oddDigits), digits[0]-'0'))
	return appendTBCD(dst, digits[1:])
}

// appendLVE appends the identity, after its length.
func (id *Identity) appendLVE(dst []byte) []byte {
	value := make([]byte, 0, 64) // enough for a SUCI of profile B, so it stays on the stack
	switch id.Type {
	case IdentitySUCI:
		value = id.SUCI.append(value)
	case IdentityGUTI:
		plmn := id.GUTI.PLMN.NAS()
		value = append(value, unusedHalf|byte(id.Type), plmn[0], plmn[1], plmn[2], id.GUTI.AMFRegion)
		value = id.GUTI.appendSTMSI(value)
	case IdentitySTMSI:
		value = append(value, unusedHalf|byte(id.Type))
		value = id.GUTI.appendSTMSI(value)
	case IdentityIMEI:
		value = appendEquipment(value, id.Type, id.Equipment, imeiDigits)
	case IdentityIMEISV:
		value = appendEquipment(value, id.Type, id.Equipment, imeisvDigits)
	default:
		value = append(value, byte(id.Type))
	}
	return appendLVE(dst, value)
}

func (s *SUCI) append(dst []byte) []byte {
	if s.NAI != nil {
		dst = append(dst, supiFormatNAI|byte(IdentitySUCI))
		return append(dst, s.NAI...)
	}
	home := s.Home.NAS()
	dst = append(dst, byte(IdentitySUCI))
	dst = append(dst, home[:]...)
	dst = append(dst, s.RoutingIndicator[:]...)
	dst = append(dst, byte(s.Scheme), s.KeyID)
	return append(dst, s.Output...)
}
