package security

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"

	"github.com/busyhour/busyhour/asn1/telecom"
	"github.com/busyhour/busyhour/internal/nas"
)

// A Key is a secret of 128 bits: K, OP, OPc, or the key of a cipher.
type Key [16]byte

// A Key256 is a secret of 256 bits: KAUSF, KSEAF, KAMF or KgNB.
type Key256 [32]byte

const redacted = "[secret]"

// Format hides the key from every verb.
func (Key) Format(f fmt.State, _ rune) { fmt.Fprint(f, redacted) }

// MarshalText hides the key from JSON, YAML and logs.
func (Key) MarshalText() ([]byte, error) { return []byte(redacted), nil }

// Format hides the key from every verb.
func (Key256) Format(f fmt.State, _ rune) { fmt.Fprint(f, redacted) }

// MarshalText hides the key from JSON, YAML and logs.
func (Key256) MarshalText() ([]byte, error) { return []byte(redacted), nil }

// ParseKey reads 32 hexadecimal digits. Its errors do not quote the text.
func ParseKey(text string) (Key, error) {
	var key Key
	if len(text) != 2*len(key) {
		return Key{}, fmt.Errorf("a key is %d hexadecimal digits, and this has %d characters", 2*len(key), len(text))
	}
	if _, err := hex.Decode(key[:], []byte(text)); err != nil {
		return Key{}, errors.New("the key has a character that is not a hexadecimal digit")
	}
	return key, nil
}

// A ServingNetwork is the name that binds keys to a network (TS 24.501 clause 9.12.1).
type ServingNetwork []byte

// NewServingNetwork returns the name of a PLMN.
func NewServingNetwork(plmn telecom.PLMN) ServingNetwork {
	return fmt.Appendf(nil, "5G:mnc%03s.mcc%s.3gppnetwork.org", plmn.MNC(), plmn.MCC())
}

// The function codes that tell derivations apart (TS 33.501 annex A).
const (
	codeAlgorithmKey = 0x69
	codeKAUSF        = 0x6A
	codeRESStar      = 0x6B
	codeKSEAF        = 0x6C
	codeKAMF         = 0x6D
	codeKgNB         = 0x6E
)

// derive is the key derivation function of TS 33.220 annex B.2. It returns the HMAC-SHA-256 of a
// function code and the parameters, each of which is followed by its length.
//
// HMAC is hash(key^outerPad, hash(key^innerPad, text)). It is written out so that the text stays on the stack.
func derive(key *Key256, code byte, parameters ...[]byte) Key256 {
	text := make([]byte, sha256.BlockSize, 3*sha256.BlockSize)
	padKey(text, key, &innerPad)
	text = append(text, code)
	for _, parameter := range parameters {
		text = append(text, parameter...)
		text = binary.BigEndian.AppendUint16(text, uint16(len(parameter)))
	}
	inner := sha256.Sum256(text)

	text = text[:sha256.BlockSize]
	padKey(text, key, &outerPad)
	return sha256.Sum256(append(text, inner[:]...))
}

// innerPad and outerPad are HMAC's two pads (RFC 2104).
var innerPad, outerPad = newPad(0x36), newPad(0x5C)

func newPad(value byte) (pad [sha256.BlockSize]byte) {
	for i := range pad {
		pad[i] = value
	}
	return pad
}

// padKey writes the first block of one of HMAC's two hashes to dst: the pad, XORed with the key.
func padKey(dst []byte, key *Key256, pad *[sha256.BlockSize]byte) {
	copy(dst, pad[:])
	subtle.XORBytes(dst, dst, key[:])
}

// KSEAF returns the serving network's anchor key (annex A.6).
func KSEAF(kausf Key256, network ServingNetwork) Key256 {
	return derive(&kausf, codeKSEAF, network)
}

// KAMF returns the AMF's key for a subscriber (annex A.7).
// The ABBA is that of the Authentication request.
func KAMF(kseaf Key256, imsi nas.IMSI, abba []byte) Key256 {
	return derive(&kseaf, codeKAMF, imsi.AppendDigits(make([]byte, 0, 16)), abba)
}

// KgNB returns the key that the AMF gives the gNB (annex A.9). The count is that of
// the uplink message that led to it: a Security mode complete, or an initial message.
func KgNB(kamf Key256, uplinkCount uint32) Key256 {
	const access3GPP = 1
	return derive(&kamf, codeKgNB, binary.BigEndian.AppendUint32(make([]byte, 0, 4), uplinkCount), []byte{access3GPP})
}

// algorithmKey returns KNASenc or KNASint, which is the second half of the derived key (annex A.8).
func algorithmKey(kamf *Key256, distinguisher, algorithm byte) Key {
	key := derive(kamf, codeAlgorithmKey, []byte{distinguisher}, []byte{algorithm})
	return Key(key[16:])
}
