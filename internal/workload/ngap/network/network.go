// Package network holds what the UEs and the core must agree on in advance. The load and the
// stand-in AMF both use it, so they take the same flags and have the same defaults.
//
// network.go has the [Network]: the PLMN, tracking area, slice and data network. It parses them,
// and converts them between their forms in NAS and in NGAP.
//
// subscribers.go has the [Subscribers] and their keys. They are either a range of IMSIs, which
// takes no memory however large it is, or a list from a CSV file (file.go). No error about a
// subscriber quotes a key, or text that might be one.
package network

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"strconv"
	"strings"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/telecom"
	"github.com/busyhour/busyhour/internal/nas"
	"github.com/busyhour/busyhour/internal/workload/ngap/pdu"
)

// A Network is where UEs register, and what they ask for there.
type Network struct {
	PLMN  telecom.PLMN
	TAC   TAC
	Slice nas.SNSSAI
	DNN   nas.DNN
}

// A TAC is a tracking area code.
type TAC [3]byte

// ParseTAC reads a number, which is decimal unless it begins with 0x.
func ParseTAC(text string) (TAC, error) {
	digits, isHex := strings.CutPrefix(strings.ToLower(text), "0x")
	base := 10
	if isHex {
		base = 16
	}
	n, err := strconv.ParseUint(digits, base, 24)
	if err != nil {
		return TAC{}, errors.New("it should be a number below 16777216, or in hexadecimal such as 0x00a001")
	}
	return TAC{byte(n >> 16), byte(n >> 8), byte(n)}, nil
}

func (t TAC) String() string { return strconv.Itoa(int(t[0])<<16 | int(t[1])<<8 | int(t[2])) }

// ParseSlice parses SST, SST-SD or SST:SD. The SST is decimal, and the SD hexadecimal.
func ParseSlice(text string) (nas.SNSSAI, error) {
	text = strings.Replace(strings.ToLower(text), ":", "-", 1)
	sstText, sdText, hasSD := strings.Cut(text, "-")
	sst, sstErr := strconv.ParseUint(sstText, 10, 8)
	sd, sdErr := strconv.ParseUint(strings.TrimPrefix(sdText, "0x"), 16, 24)
	if sstErr != nil || (hasSD && sdErr != nil) {
		return nas.SNSSAI{}, errors.New("it should be an SST such as 1, or one with an SD in hexadecimal, such as 1-010203")
	}
	return canonical(nas.SNSSAI{SST: uint8(sst), SD: [3]byte{byte(sd >> 16), byte(sd >> 8), byte(sd)}, HasSD: hasSD}), nil
}

// canonical drops the SD ffffff, which stands for no SD (TS 23.003 clause 28.4.2). Package nas does the
// same when it decodes one, so slices can be compared with ==.
func canonical(s nas.SNSSAI) nas.SNSSAI {
	if s.SD == [3]byte{0xff, 0xff, 0xff} {
		return nas.SNSSAI{SST: s.SST}
	}
	return s
}

// SliceOf converts a slice from its form in NGAP.
func SliceOf(s pdu.Slice) nas.SNSSAI {
	return canonical(nas.SNSSAI{SST: s.Sst[0], SD: s.Sd.V, HasSD: s.Sd.OK})
}

// SliceItems returns the network's slice as an NGAP list.
func (n *Network) SliceItems() []pdu.SliceItem {
	s := pdu.Slice{Sst: [1]byte{n.Slice.SST}, Sd: asn1.Opt[[3]byte]{V: n.Slice.SD, OK: n.Slice.HasSD}}
	return []pdu.SliceItem{{Slice: s}}
}

// ServedPLMNs returns the PLMN with its slice, as either end of an NG Setup gives them.
func (n *Network) ServedPLMNs() pdu.ServedPLMNs {
	return pdu.ServedPLMNs{{PLMN: n.PLMN.RAN(), Slices: n.SliceItems()}}
}

// TAI returns the tracking area's identity.
func (n *Network) TAI() pdu.TAI { return pdu.TAI{PLMN: n.PLMN.RAN(), TAC: pdu.TAC(n.TAC)} }

// ParseScheme reads the name of a SUCI's protection scheme.
func ParseScheme(text string) (nas.Scheme, error) {
	name := strings.TrimPrefix(strings.ToLower(text), "profile")
	switch strings.TrimLeft(name, "-_ ") {
	case "null", "0":
		return nas.NullScheme, nil
	case "a", "1":
		return nas.ProfileA, nil
	case "b", "2":
		return nas.ProfileB, nil
	}
	return 0, errors.New("it should be null, a or b")
}

// ParseCiphering parses the name of a ciphering algorithm that package security implements.
func ParseCiphering(text string) (nas.Ciphering, error) {
	for _, algorithm := range []nas.Ciphering{nas.NEA0, nas.NEA2} {
		if strings.EqualFold(text, algorithm.String()) {
			return algorithm, nil
		}
	}
	return 0, errors.New("it should be nea0 or nea2")
}

// TestHomeKey returns the home network's private key from the test data in TS 33.501 annex C.4. It is public.
func TestHomeKey(scheme nas.Scheme) []byte {
	text := "c53c22208b61860b06c62e5406a7b330c2b577aa5558981510d128247d38bd1d"
	if scheme == nas.ProfileB {
		text = "f1ab1074477ebcc7f554ea1c5fc368b1616730155e0041ac447d6301975fecda"
	}
	key, _ := hex.DecodeString(text) // both constants are valid
	return key
}

// NGAPIdentity converts a 5G-S-TMSI to its form in NGAP.
func NGAPIdentity(s nas.STMSI) pdu.STMSI {
	identity := pdu.STMSI{Set: s.AMFSet, Pointer: s.AMFPointer}
	binary.BigEndian.PutUint32(identity.Tmsi[:], s.TMSI)
	return identity
}

// NASIdentity is the reverse of [NGAPIdentity].
func NASIdentity(s *pdu.STMSI) nas.STMSI {
	return nas.STMSI{AMFSet: s.Set, AMFPointer: s.Pointer, TMSI: binary.BigEndian.Uint32(s.Tmsi[:])}
}
