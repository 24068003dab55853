package wire

import (
	"encoding/binary"
	"fmt"

	"github.com/busyhour/busyhour/asn1"
)

// A generated scanner finds the IEs of an APER message without decoding the message. It can do so
// because, in S1AP and similar protocols, all the headers lie on octet boundaries:
//
//	message  kind, procedure code, criticality, [other fixed fields,] length, value
//	value    [preamble,] count (2 octets), IE...
//	IE       id (2 octets), criticality, length, value
//
// This file reads the header of a message. scan_ie.go finds and reads its IEs, and scan_number.go
// has the fast path for an IE that is a number.

// A ScanHeader describes what comes before the value of a message.
type ScanHeader struct {
	Kinds     int // how many alternatives, counted from the first, hold a procedure
	KindShift int // how many bits of the first octet follow the alternative's index
	LengthAt  int // the offset of the value's length
}

const (
	// A criticality is the top two bits of its octet, and cannot be 3. So a valid octet is below this.
	badCriticalityOctet = 0xc0

	// criticalityAt is the offset of that octet, in the header of a message and in that of an IE.
	criticalityAt = 2
)

// IsShort reports whether b is exactly one message, with a valid header and a length of one octet.
// It and IsLong are the fast paths of Value.
func (h ScanHeader) IsShort(b []byte) bool {
	return len(b) > h.LengthAt+1 &&
		int(b[h.LengthAt]) == len(b)-h.LengthAt-1 && b[h.LengthAt] < longLength &&
		int(b[0]) < h.Kinds<<h.KindShift && b[criticalityAt] < badCriticalityOctet
}

// IsLong is like IsShort, for a length of two octets.
func (h ScanHeader) IsLong(b []byte) bool {
	return len(b) > h.LengthAt+2 &&
		int(b[h.LengthAt]^longLength)<<8|int(b[h.LengthAt+1]) == len(b)-h.LengthAt-2 && len(b) < fragmentSize &&
		int(b[0]) < h.Kinds<<h.KindShift && b[criticalityAt] < badCriticalityOctet
}

// Value checks the header of the message b, whose type has the given name, and returns its value.
func (h ScanHeader) Value(b []byte, name string) ([]byte, error) {
	switch {
	case len(b) > 0 && int(b[0]) >= h.Kinds<<h.KindShift:
		bad := &mismatch{"an alternative that holds a procedure", "another, which cannot be scanned"}
		return nil, scanError(asn1.ErrInvalid, name, bad)
	case len(b) < h.LengthAt:
		return nil, scanError(asn1.ErrTruncated, name, tooFewOctets("a header", h.LengthAt, len(b)))
	case b[criticalityAt] >= badCriticalityOctet:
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

// splitOpenType returns the contents of the open type at the start of b (X.691 11.2), and what
// follows it. The contents are a part of b, unless they come in fragments, which it joins in a
// copy. After an error, kind is [asn1.ErrTruncated] or [asn1.ErrInvalid].
func splitOpenType(b []byte) (contents, rest []byte, bad *mismatch, kind error) {
	var joined []byte
	for {
		start := 1 // of the contents, after their length
		length := 0
		isFragment := false
		switch {
		case len(b) == 0, len(b) == 1 && b[0] >= longLength && b[0] < fragmentLength:
			return nil, nil, &mismatch{"a length", "the end of the message"}, asn1.ErrTruncated
		case b[0] < longLength:
			length = int(b[0])
		case b[0] < fragmentLength:
			start = 2
			length = int(binary.BigEndian.Uint16(b)) - longLength<<8
		case b[0] > fragmentLength && b[0] <= fragmentLength+maxFragments:
			length = int(b[0]-fragmentLength) * fragmentSize
			isFragment = true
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
	return &mismatch{what + " of " + plural(wanted, "octet"), "only " + itoa(int64(found))}
}

func scanError(kind error, path string, what *mismatch) error {
	return &asn1.Error{Err: kind, Path: path, Offset: noOffset, Expected: what.expected, Found: what.found}
}
