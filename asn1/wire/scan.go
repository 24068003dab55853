package wire

import (
	"encoding/binary"
	"fmt"

	"github.com/busyhour/busyhour/asn1"
)

// A generated scanner reads the headers of
// an APER message in the manner of S1AP, all of which lie on octet boundaries:
//
//	message  kind, procedure code, criticality, [other fixed fields,] length, value
//	value    [preamble,] count (2 octets), IE...
//	IE       id (2 octets), criticality, length, value
//
// This file reads a message's header, and scan_ie.go finds and reads its IEs.
// scan_number.go has the usual case of an IE that is a number.

// A ScanHeader describes what comes before the value of a message.
type ScanHeader struct {
	Kinds     int // how many alternatives, counted from the first, hold a procedure
	KindShift int // the bits of the first octet that follow the alternative's index
	LengthAt  int // the offset of the value's length
}

const (
	shortLengths = 0x80 // a length below this takes one octet
	longLengths  = 0xc0 // a first octet below this begins a length of two
	maxFragments = 4    // the most units of 16K octets that one fragment has

	// A criticality is the top two bits of its octet, and cannot be 3.
	criticalityOctets = 0xc0

	criticalityAt = 2 // in the header of a message, and in that of an IE
)

// IsShort reports whether b is one message, with a sound header and a length of one octet.
// It and IsLong are the usual cases of Value, for the compiler to inline.
func (h ScanHeader) IsShort(b []byte) bool {
	return len(b) > h.LengthAt+1 &&
		int(b[h.LengthAt]) == len(b)-h.LengthAt-1 && b[h.LengthAt] < shortLengths &&
		int(b[0]) < h.Kinds<<h.KindShift && b[criticalityAt] < criticalityOctets
}

// IsLong is IsShort for a length of two octets.
func (h ScanHeader) IsLong(b []byte) bool {
	return len(b) > h.LengthAt+2 &&
		int(b[h.LengthAt]^shortLengths)<<8|int(b[h.LengthAt+1]) == len(b)-h.LengthAt-2 && len(b) < fragment &&
		int(b[0]) < h.Kinds<<h.KindShift && b[criticalityAt] < criticalityOctets
}

// Value checks the header of the message b, whose type has the given name, and returns its value.
func (h ScanHeader) Value(b []byte, name string) ([]byte, error) {
	switch {
	case len(b) > 0 && int(b[0]) >= h.Kinds<<h.KindShift:
		return nil, scanError(asn1.ErrInvalid, name, &mismatch{"an alternative that holds a procedure", "another, which cannot be scanned"})
	case len(b) < h.LengthAt:
		return nil, scanError(asn1.ErrTruncated, name, tooFewOctets("a header", h.LengthAt, len(b)))
	case b[criticalityAt] >= criticalityOctets:
		return nil, scanError(asn1.ErrInvalid, name, badCriticality)
	}
	value, rest, bad, kind := splitOpenType(b[h.LengthAt:])
	switch {
	case bad != nil:
		return nil, scanError(kind, name, bad)
	case len(rest) > 0:
		return nil, scanError(asn1.ErrInvalid, name, octetsAfter(len(rest)))
	}
	return value, nil
}

// splitOpenType returns the contents of the open type that begins b (X.691 11.2), and what follows it.
// The contents are a part of b, unless they come in fragments, which it joins in a copy.
func splitOpenType(b []byte) (contents, rest []byte, bad *mismatch, kind error) {
	var joined []byte
	for {
		start := 1 // of the contents, after their length
		length := 0
		isFragment := false
		switch {
		case len(b) == 0, len(b) == 1 && b[0] >= shortLengths && b[0] < longLengths:
			return nil, nil, &mismatch{"a length", "the end of the message"}, asn1.ErrTruncated
		case b[0] < shortLengths:
			length = int(b[0])
		case b[0] < longLengths:
			start, length = 2, int(binary.BigEndian.Uint16(b))-shortLengths<<8
		case b[0] > longLengths && b[0] <= longLengths+maxFragments:
			length, isFragment = int(b[0]-longLengths)*fragment, true
		default:
			return nil, nil, &mismatch{"a length", fmt.Sprintf("the octet %02x", b[0])}, asn1.ErrInvalid
		}
		end := start + length
		if end > len(b) {
			return nil, nil, tooFewOctets("a value", length, len(b)-start), asn1.ErrTruncated
		}
		if !isFragment && joined == nil {
			return b[start:end:end], b[end:], nil, nil
		}
		joined = append(joined, b[start:end]...)
		b = b[end:]
		if !isFragment {
			return joined, b, nil, nil
		}
	}
}

var badCriticality = &mismatch{"a criticality of 0..2", "3"}

func tooFewOctets(what string, wanted, found int) *mismatch {
	return &mismatch{what + " of " + count(wanted, "octet"), "only " + itoa(int64(found))}
}

func scanError(kind error, path string, what *mismatch) error {
	return &asn1.Error{Err: kind, Path: path, Offset: -1, Expected: what.expected, Found: what.found}
}
