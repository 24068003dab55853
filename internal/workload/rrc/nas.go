package rrc

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
)

// The NAS messages (TS 24.301) that an attach carries. The cell answers them
// itself, standing in for the core network, and they go unprotected.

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
	pti                byte    // the transaction of its request for a PDN connection
}

// packIMSI gives the test network's IMSI with this subscriber number.
func packIMSI(msin uint32) (imsi [8]byte) {
	digits := [16]byte{0b1001, 0, 0, 1, 0, 1} // an IMSI of odd length; 001; 01
	for i := 15; msin > 0; i, msin = i-1, msin/10 {
		digits[i] = byte(msin % 10)
	}
	for i := range imsi {
		imsi[i] = digits[2*i+1]<<4 | digits[2*i]
	}
	return imsi
}

func (s subscriber) attachRequest() []byte {
	b := append(make([]byte, 0, attachRequestSize), emm, 0x41, 0x71, 8) // no key yet; EPS attach
	b = append(b, s.imsi[:]...)
	b = append(b, 2, s.ciphers, s.integrity)
	return append(b, 0, 4, esm, s.pti, 0xd0, 0x31) // PDN connectivity request: IPv4v6
}

func parseAttachRequest(nas []byte) (subscriber, error) {
	if len(nas) == attachRequestSize {
		if s := (subscriber{[8]byte(nas[4:12]), nas[13], nas[14], nas[18]}); bytes.Equal(nas, s.attachRequest()) {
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

func (s subscriber) attachAccept(id identity, done proof) []byte {
	b := append(make([]byte, 0, attachAcceptSize), emm, 0x42, 1, 0x49) // EPS only; update every 54 minutes
	b = append(b, "\x06\x00"+testPLMN+"\x00\x01"...)                   // tracking area 1
	b = append(b, 0, 29, 5<<4|esm, s.pti, 0xc1, 1, 9)                  // activate default bearer 5, with QCI 9
	b = append(b, "\x09\x08internet"...)                               // the access point
	b = append(b, 13, 3)                                               // an IPv4v6 address
	b = binary.BigEndian.AppendUint32(b, done.rounds)
	b = binary.BigEndian.AppendUint32(b, done.checksum)
	b = binary.BigEndian.AppendUint32(b, 10<<24|uint32(id&0xff_ffff))
	return s.appendGUTI(append(b, 0x50))
}

// claimedRounds returns the rounds in an attach accept's proof.
func claimedRounds(nas []byte) uint32 {
	const at = 30
	if len(nas) != attachAcceptSize {
		return 0
	}
	return binary.BigEndian.Uint32(nas[at:])
}

func (s subscriber) detachRequest() []byte {
	return s.appendGUTI(append(make([]byte, 0, 16), emm, 0x45, 0x09)) // switching off, so no answer is due
}
