package wire

import (
	"bytes"
	"fmt"
	"math/bits"

	"github.com/busyhour/busyhour/asn1"
)

// checkBits checks that the Bytes of s hold its Len, which a BitString built by hand may not.
func checkBits(s asn1.BitString) *mismatch {
	if s.Len < 0 || s.Len > 8*len(s.Bytes) {
		return &mismatch{"a BitString whose Bytes hold its Len", fmt.Sprintf("Len %d and %s", s.Len, plural(len(s.Bytes), "octet"))}
	}
	return nil
}

// lastOctet returns the incomplete last octet of s, with its unused bits cleared. It returns 0 if s
// has only whole octets.
func lastOctet(s asn1.BitString) byte {
	if s.Len%8 == 0 {
		return 0
	}
	return s.Bytes[s.Len/8] &^ (0xff >> (s.Len % 8))
}

// trimBits drops trailing zeros, which mean nothing where bits have names (X.680 22.7).
func trimBits(s asn1.BitString) asn1.BitString {
	n := s.Len / 8
	last := lastOctet(s)
	for last == 0 && n > 0 {
		n--
		last = s.Bytes[n]
	}
	s.Len = 8*n + 8 - bits.TrailingZeros8(last)
	return s
}

// SameBits reports whether s equals the first n bits of data. If the bits have names, trailing
// zeros are ignored. Generated code uses it to compare a member with its DEFAULT.
func SameBits(s asn1.BitString, data string, n int, named bool) bool {
	if checkBits(s) != nil {
		return false
	}
	t := asn1.BitString{Bytes: asBytes(data), Len: n}
	if named {
		s, t = trimBits(s), trimBits(t)
	}
	return s.Len == t.Len && bytes.Equal(s.Bytes[:s.Len/8], t.Bytes[:t.Len/8]) && lastOctet(s) == lastOctet(t)
}

// wordTooWide describes a number x that has more than n bits.
func wordTooWide(x uint64, n int) *mismatch {
	return &mismatch{plural(n, "bit"), fmt.Sprintf("%#x, which has %d", x, bits.Len64(x))}
}

// toWord returns the first n bits of data, at most 64, as a number. Missing ones are zero.
func toWord(data []byte, n int) uint64 {
	return loadOctets(data[:min(len(data), 8)]) >> (64 - n)
}
