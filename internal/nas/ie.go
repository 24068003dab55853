package nas

import (
	"encoding/binary"
	"fmt"
	"iter"
	"strings"

	"github.com/busyhour/busyhour/asn1/telecom"
)

// A KeySetID is an ngKSI: the name of a security context (clause 9.11.3.32).
// Native contexts are 0 to 6.
type KeySetID uint8

// NoKey is the KeySetID of a UE that has no security context.
const NoKey KeySetID = 7

// A Ciphering is a ciphering algorithm. EPS gives its own the same numbers.
type Ciphering uint8

// The ciphering algorithms: none, SNOW 3G, AES and ZUC.
const (
	NEA0 Ciphering = iota
	NEA1
	NEA2
	NEA3
)

func (a Ciphering) String() string { return fmt.Sprintf("NEA%d", uint8(a)) }

// An Integrity is an integrity protection algorithm.
type Integrity uint8

// The integrity algorithms: none, SNOW 3G, AES and ZUC.
const (
	NIA0 Integrity = iota
	NIA1
	NIA2
	NIA3
)

func (a Integrity) String() string { return fmt.Sprintf("NIA%d", uint8(a)) }

// A SecurityCapability lists a UE's algorithms (clause 9.11.3.54). Its first octet has a bit for each
// ciphering algorithm, and its second for each integrity algorithm. Algorithm 0 is the top bit.
//
// It is kept as it was sent, because the network must replay it exactly.
type SecurityCapability []byte

// NewSecurityCapability returns the capability of a UE that has these algorithms.
func NewSecurityCapability(ciphering []Ciphering, integrity []Integrity) SecurityCapability {
	capability := make(SecurityCapability, 2)
	for _, algorithm := range ciphering {
		capability[0] |= 0x80 >> algorithm
	}
	for _, algorithm := range integrity {
		capability[1] |= 0x80 >> algorithm
	}
	return capability
}

// HasCiphering reports whether the UE has the algorithm.
func (c SecurityCapability) HasCiphering(algorithm Ciphering) bool {
	return len(c) > 0 && c[0]&(0x80>>algorithm) != 0
}

// HasIntegrity reports whether the UE has the algorithm.
func (c SecurityCapability) HasIntegrity(algorithm Integrity) bool {
	return len(c) > 1 && c[1]&(0x80>>algorithm) != 0
}

// A SessionSet is a set of PDU sessions: bit n stands for session n, from 1 to 15.
type SessionSet uint16

// Has reports whether the session is in the set.
func (s SessionSet) Has(sessionID uint8) bool { return s>>sessionID&1 != 0 }

func parseSessionSet(value []byte) Optional[SessionSet] {
	if len(value) < 2 {
		return Optional[SessionSet]{}
	}
	return Some(SessionSet(binary.LittleEndian.Uint16(value)))
}

func appendSessionSet(dst []byte, iei uint8, set Optional[SessionSet]) []byte {
	if !set.Present {
		return dst
	}
	dst = append(dst, iei, 2)
	return binary.LittleEndian.AppendUint16(dst, uint16(set.Value))
}

// An SNSSAI names a network slice by its slice/service type and its optional slice differentiator
// (clause 9.11.2.8). For a roaming UE, the mapped slice of its home network is not kept.
type SNSSAI struct {
	SST   uint8
	SD    [3]byte // zero unless HasSD
	HasSD bool
}

// noSD is another way to say that a slice has no SD (TS 23.003 clause 28.4.2).
var noSD = [3]byte{0xFF, 0xFF, 0xFF}

// String returns the SST and any SD, as in "1-102030".
func (s SNSSAI) String() string {
	if s.HasSD {
		return fmt.Sprintf("%d-%x", s.SST, s.SD)
	}
	return fmt.Sprint(s.SST)
}

// parseSNSSAI reads the value of an S-NSSAI. A value of two octets has a mapped SST and no SD.
func parseSNSSAI(value []byte) Optional[SNSSAI] {
	switch {
	case len(value) == 0:
		return Optional[SNSSAI]{}
	case len(value) < 4 || [3]byte(value[1:]) == noSD:
		return Some(SNSSAI{SST: value[0]})
	}
	return Some(SNSSAI{SST: value[0], SD: [3]byte(value[1:]), HasSD: true})
}

func (s SNSSAI) appendLV(dst []byte) []byte {
	if s.HasSD {
		return append(dst, 4, s.SST, s.SD[0], s.SD[1], s.SD[2])
	}
	return append(dst, 1, s.SST)
}

func appendSNSSAI(dst []byte, slice Optional[SNSSAI]) []byte {
	if !slice.Present {
		return dst
	}
	return slice.Value.appendLV(append(dst, ieiSNSSAI))
}

// An NSSAI is an encoded list of slices (clause 9.11.3.37).
type NSSAI []byte

// NewNSSAI returns the list of the given slices. The standard allows up to eight.
func NewNSSAI(slices ...SNSSAI) NSSAI {
	var list NSSAI
	for _, slice := range slices {
		list = slice.appendLV(list)
	}
	return list
}

// All returns the list's slices, up to the first that is malformed.
func (list NSSAI) All() iter.Seq[SNSSAI] {
	return func(yield func(SNSSAI) bool) {
		for rest := list; len(rest) > 0; {
			end := 1 + int(rest[0])
			if end > len(rest) {
				return
			}
			slice := parseSNSSAI(rest[1:end])
			if !slice.Present || !yield(slice.Value) {
				return
			}
			rest = rest[end:]
		}
	}
}

// Has reports whether the slice is in the list.
func (list NSSAI) Has(slice SNSSAI) bool {
	for listed := range list.All() {
		if listed == slice {
			return true
		}
	}
	return false
}

// A TAIList is an encoded list of tracking areas (clause 9.11.3.9).
type TAIList []byte

// NewTAIList returns the list of one tracking area.
func NewTAIList(plmn telecom.PLMN, tac [3]byte) TAIList {
	const oneTACOfOnePLMN = 0
	network := plmn.NAS()
	return TAIList{oneTACOfOnePLMN, network[0], network[1], network[2], tac[0], tac[1], tac[2]}
}

// A DNN is a data network's name, encoded as labels with their lengths (clause 9.11.2.1B).
type DNN []byte

// ParseDNN encodes a name such as "internet" or "ims.example".
func ParseDNN(name string) (DNN, error) {
	const maxLabel, maxEncoded = 63, 100
	var dnn DNN
	for label := range strings.SplitSeq(name, ".") {
		if label == "" || len(label) > maxLabel || strings.ContainsFunc(label, isNotVisibleASCII) {
			return nil, fmt.Errorf("DNN %q: each part between dots must be 1 to %d ASCII characters, with no space", name, maxLabel)
		}
		dnn = appendLV(dnn, []byte(label))
	}
	if len(dnn) > maxEncoded {
		return nil, fmt.Errorf("DNN %q is longer than %d characters", name, maxEncoded-1)
	}
	return dnn, nil
}

func isNotVisibleASCII(r rune) bool { return r <= ' ' || r > '~' }

// String returns the name with dots. It also reads a name that was sent as bare
// text, as early UEs did. A character that is not visible ASCII becomes '?'.
func (d DNN) String() string {
	var labels []string
	for rest := d; len(rest) > 0; {
		end := 1 + int(rest[0])
		if end > len(rest) {
			labels = []string{string(d)}
			break
		}
		labels = append(labels, string(rest[1:end]))
		rest = rest[end:]
	}
	return strings.Map(maskInvisible, strings.Join(labels, "."))
}

// maskInvisible replaces a character that is not visible ASCII, so that a peer's text cannot control a terminal.
func maskInvisible(r rune) rune {
	if isNotVisibleASCII(r) {
		return '?'
	}
	return r
}
