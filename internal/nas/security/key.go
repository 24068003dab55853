// Package security has the keys and ciphers of 5GS NAS (TS 33.501).
//
// A registration goes through it in this order:
//
//   - The UE hides its IMSI with a [Concealer], and its home network gets it back
//     with a [Revealer].
//   - Both sides hold the subscriber's key as a [Milenage]. The network makes a
//     challenge with [Milenage.NewVector], and the UE checks and answers it with
//     [Milenage.Authenticate]. That gives both the same KAUSF.
//   - [KSEAF], [KAMF] and [KgNB] derive the further keys.
//   - [NewContext] derives the NAS keys from KAMF. The [Context] protects and checks
//     each message, with NIA2 and with NEA0 or NEA2.
//
// A load holds a million contexts, so a context is 44 octets with no pointer in
// it. AES and SHA-256 are the standard library's. The modes around them (CMAC,
// CTR and HMAC) are written out here, because the library has no CMAC and
// allocates the others for each message.
//
// No type prints a key through fmt or encoding/json. But fmt calls no method of
// an unexported field, nor when it complains of a wrong verb, so do not print a
// struct that has a key in it.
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

// derive is the key derivation function of TS 33.220 annex B.2: the HMAC-SHA-256
// of a code and then each parameter, followed by its length.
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

// HMAC's two pads (RFC 2104).
var innerPad, outerPad = newPad(0x36), newPad(0x5C)

func newPad(value byte) (pad [sha256.BlockSize]byte) {
	for i := range pad {
		pad[i] = value
	}
	return pad
}

func padKey(dst []byte, key *Key256, pad *[sha256.BlockSize]byte) {
	copy(dst, pad[:])
	subtle.XORBytes(dst, dst, key[:])
}

// HXRESStar returns the hash by which a serving network checks RES* (annex A.5).
func HXRESStar(rand, resStar [16]byte) [16]byte {
	var text [32]byte
	copy(text[:], rand[:])
	copy(text[16:], resStar[:])
	sum := sha256.Sum256(text[:])
	return [16]byte(sum[16:])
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

// algorithmKey returns KNASenc or KNASint (annex A.8).
func algorithmKey(kamf *Key256, distinguisher, algorithm byte) Key {
	key := derive(kamf, codeAlgorithmKey, []byte{distinguisher}, []byte{algorithm})
	return Key(key[16:])
}
