package wire

import (
	"math/big"
	"slices"

	"github.com/busyhour/busyhour/asn1"
)

// maxArc is the most octets that an arc may have. Converting one to decimal takes more than linear time.
const maxArc = 1024

// appendOID appends the contents octets of an OBJECT IDENTIFIER or a RELATIVE-OID (X.690 8.19, 8.20).
//
// Each arc is a number in base 128. In an OBJECT IDENTIFIER the first two arcs share one number,
// which is 40 times the first plus the second.
func appendOID(b []byte, oid asn1.OID, relative bool) ([]byte, *mismatch) {
	rest := string(oid)
	offset := uint64(0) // what the first arc adds to the second (X.690 8.19.4)
	if !relative {
		if !hasValidRoot(rest) {
			return b, notAnOID(oid)
		}
		offset = 40 * uint64(rest[0]-'0')
		rest = rest[2:]
	}

	for ; ; offset = 0 {
		// Fast path: an arc of one digit.
		if len(rest) > 1 && rest[1] == '.' && isDigit(rest[0]) {
			b = append(b, byte(offset)+rest[0]-'0')
			rest = rest[2:]
			continue
		}

		digits := 0
		arc := uint64(0)
		for ; digits < len(rest) && isDigit(rest[digits]); digits++ {
			arc = 10*arc + uint64(rest[digits]-'0')
		}
		const mostInAWord = 18 // digits that are sure to fit a uint64
		switch {
		case digits == 0 || digits > 2*maxArc || digits > 1 && rest[0] == '0':
			return b, notAnOID(oid)
		case digits > mostInAWord:
			b = appendLargeArc(b, rest[:digits], offset)
		case arc+offset < 0x80:
			b = append(b, byte(arc+offset))
		default:
			b = appendBase128(b, arc+offset)
		}

		if digits == len(rest) {
			return b, nil
		}
		if rest[digits] != '.' {
			return b, notAnOID(oid)
		}
		rest = rest[digits+1:]
	}
}

func isDigit(c byte) bool {
	return c-'0' <= 9
}

// hasValidRoot reports whether the first arc is 0, 1 or 2, and under 0 and 1 the second is less
// than 40. It does not check that the second arc consists of digits.
func hasValidRoot(oid string) bool {
	if len(oid) < 3 || oid[1] != '.' || oid[0]-'0' > 2 {
		return false
	}
	hasOneDigit := len(oid) == 3 || oid[3] == '.'
	return oid[0] == '2' || hasOneDigit || oid[2] < '4' && (len(oid) == 4 || oid[4] == '.')
}

func notAnOID(oid asn1.OID) *mismatch {
	return &mismatch{"an identifier like 2.5.4.3", quote(string(oid))}
}

// appendLargeArc appends an arc that may not fit a uint64, plus offset. It writes the lowest group
// of seven bits first, and reverses them at the end.
func appendLargeArc(b []byte, digits string, offset uint64) []byte {
	arc, _ := new(big.Int).SetString(digits, 10)
	arc.Add(arc, new(big.Int).SetUint64(offset))
	start := len(b)
	for more := byte(0); arc.Sign() > 0; more = 0x80 {
		b = append(b, more|byte(arc.Bits()[0])&0x7f)
		arc.Rsh(arc, 7)
	}
	slices.Reverse(b[start:])
	return b
}
