package rrc

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
)

// The NAS messages (TS 24.301) that an attach carries. The cell answers them
// itself, standing in for the core network, and they go unprotected.

// The types of the messages.
const (
	typeAttachRequest         = 0x41
	typeAttachAccept          = 0x42
	typeDetachRequest         = 0x45
	typeActivateDefaultBearer = 0xc1
	typePDNConnectivity       = 0xd0
)

const (
	emm = 0x07 // mobility management
	esm = 0x02 // session management

	testPLMN = "\x00\xf1\x10" // MCC 001, MNC 01

	attachRequestSize = 21
	attachAcceptSize  = 55
)

// A subscriber is what a UE says of itself in its attach request.
type subscriber struct {
	imsi               [8]byte // as a mobile identity: packed digits
	ciphers, integrity byte    // a bit for each algorithm, from the top
	pti                byte    // the procedure transaction identity of its request for a PDN connection
}

// packIMSI returns the test network's IMSI for a subscriber number, with two digits in each octet, low half first.
func packIMSI(msin uint32) (imsi [8]byte) {
	digits := [16]byte{0b1001, 0, 0, 1, 0, 1} // the type is an IMSI of odd length; MCC 001; MNC 01
	for i := len(digits) - 1; msin > 0; i-- {
		digits[i] = byte(msin % 10)
		msin /= 10
	}
	for i := range imsi {
		imsi[i] = digits[2*i+1]<<4 | digits[2*i]
	}
	return imsi
}

func (s subscriber) attachRequest() []byte {
	b := make([]byte, 0, attachRequestSize)
	b = append(b, emm, typeAttachRequest, 0x71, 8) // no key yet; EPS attach; the length of the IMSI
	b = append(b, s.imsi[:]...)
	b = append(b, 2, s.ciphers, s.integrity)                      // the UE's network capability
	return append(b, 0, 4, esm, s.pti, typePDNConnectivity, 0x31) // an initial request for IPv4v6
}

// parseAttachRequest accepts only the layout that attachRequest makes. It reads the fields from their fixed
// places, and checks the rest by building the message again.
func parseAttachRequest(nas []byte) (subscriber, error) {
	if len(nas) == attachRequestSize {
		s := subscriber{imsi: [8]byte(nas[4:12]), ciphers: nas[13], integrity: nas[14], pti: nas[18]}
		if bytes.Equal(nas, s.attachRequest()) {
			return s, nil
		}
	}
	return subscriber{}, errors.New("the NAS message is not an attach request")
}

// appendGUTI appends the temporary identity that the subscriber is given.
func (s subscriber) appendGUTI(b []byte) []byte {
	b = append(b, "\x0b\xf6"+testPLMN+"\x80\x01\x01"...) // MME group 0x8001, code 1
	return binary.BigEndian.AppendUint32(b, crc32.ChecksumIEEE(s.imsi[:])|0xc000_0000)
}

// A proof is how much synthetic work the cell does on a message, and its result
// so far. It travels as the IPv6 interface identifier, which may be anything.
type proof struct{ rounds, checksum uint32 }

// attachAccept builds the answer to an attach request. It gives the UE a bearer, an address and a GUTI.
func (s subscriber) attachAccept(id identity, done proof) []byte {
	b := make([]byte, 0, attachAcceptSize)
	b = append(b, emm, typeAttachAccept, 1, 0x49)                          // EPS only; update every 54 minutes
	b = append(b, "\x06\x00"+testPLMN+"\x00\x01"...)                       // tracking area 1
	b = append(b, 0, 29, 5<<4|esm, s.pti, typeActivateDefaultBearer, 1, 9) // bearer 5, with QCI 9
	b = append(b, "\x09\x08internet"...)                                   // the access point
	b = append(b, 13, 3)                                                   // an IPv4v6 address follows
	b = binary.BigEndian.AppendUint32(b, done.rounds)
	b = binary.BigEndian.AppendUint32(b, done.checksum)
	b = binary.BigEndian.AppendUint32(b, 10<<24|uint32(id&0xff_ffff)) // 10.x.y.z
	b = append(b, 0x50)                                               // a GUTI follows
	return s.appendGUTI(b)
}

// claimedRounds returns the rounds in an attach accept's proof.
func claimedRounds(nas []byte) uint32 {
	const at = 30 // where attachAccept puts the proof
	if len(nas) != attachAcceptSize {
		return 0
	}
	return binary.BigEndian.Uint32(nas[at:])
}

func (s subscriber) detachRequest() []byte {
	b := make([]byte, 0, 16)
	b = append(b, emm, typeDetachRequest, 0x09) // the UE switches off, so no answer is due
	return s.appendGUTI(b)
}
