package wire

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"strconv"
	"strings"

	"github.com/busyhour/busyhour/asn1"
)

// The first contents octet of a REAL gives its form (X.690 8.5):
//
//	1sbbffee   binary: sign, base (2, 8 or 16), scale factor and length of the exponent;
//	           the exponent and the mantissa follow
//	000000nn   decimal: text in the form NRn of ISO 6093 follows
//	010000kk   special: plus infinity, minus infinity, NaN or minus zero
//
// Plus zero has no contents octets. PER and OER use the same contents, after a length.

// The first octets of a REAL (X.690 8.5.6, 8.5.9).
const (
	realBinary       = 0x80
	realNegative     = 0x40
	realPlusInfinity = 0x40
)

// mantissaBits is the precision of a float64.
const mantissaBits = 53

// specialReals has the special values, in the order of their first octets from realPlusInfinity on.
var specialReals = [...]float64{math.Inf(1), math.Inf(-1), math.NaN(), math.Copysign(0, -1)}

// appendReal appends the contents octets of a REAL, in DER's form for base 2 (X.690 11.3.1).
func appendReal(b []byte, f float64) []byte {
	for i, special := range specialReals {
		if SameReal(f, special) {
			return append(b, realPlusInfinity+byte(i))
		}
	}
	if f == 0 {
		return b
	}

	first := byte(realBinary)
	if f < 0 {
		first |= realNegative
	}

	// DER requires an odd mantissa.
	fraction, exponent := math.Frexp(math.Abs(f))
	mantissa := uint64(math.Ldexp(fraction, mantissaBits))
	zeros := bits.TrailingZeros64(mantissa)
	mantissa >>= zeros
	exponent += zeros - mantissaBits
	if exponent != int(int8(exponent)) {
		first |= 1 // an exponent of two octets
	}

	b = append(b, first)
	b = asn1.NewInt(int64(exponent)).AppendOctets(b)
	for i := octetsOf(mantissa) - 1; i >= 0; i-- {
		b = append(b, byte(mantissa>>(8*i)))
	}
	return b
}

// SameReal reports whether two values of a REAL are the same. Unlike ==, it tells 0 from -0, and
// takes NaN to equal NaN.
func SameReal(a, b float64) bool {
	// Package asn1 has a copy of this. See the note on sameReal there.
	return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
}

// maxShortReal is the most octets of a REAL that is read without allocating: any that [appendReal] writes.
const maxShortReal = 10

// decimalRealGarbage is the most that reading a short decimal REAL allocates: its text, and an error if it is out of range.
const decimalRealGarbage = 96

// parseReal reads the contents of a REAL in any form of X.690 8.5, and returns the nearest float64.
// If canonical is set, it refuses forms that DER forbids.
func parseReal(m *Memory, data []byte, canonical bool) (float64, *mismatch) {
	if len(data) == 0 {
		return 0, nil
	}
	isAffordable := !m.Exhausted() && (len(data) <= maxShortReal || m.chargeArithmetic(len(data)))
	switch {
	case !isAffordable:
		return 0, memoryExceeded
	case data[0]&realBinary != 0:
		f, ok := parseBinaryReal(m, data, canonical)
		if ok {
			return f, nil
		}
	case len(data) == 1 && data[0]&^3 == realPlusInfinity:
		return specialReals[data[0]&3], nil
	case data[0] == 3 || !canonical && (data[0] == 1 || data[0] == 2): // NR3, NR1 and NR2
		m.Charge(decimalRealGarbage)
		text := strings.Replace(string(bytes.TrimLeft(data[1:], " ")), ",", ".", 1)
		f, err := strconv.ParseFloat(text, 64)
		isDecimal := strings.Trim(text, "0123456789+-.eE") == "" // ParseFloat also takes hex, "Inf" and "NaN".
		if isDecimal && (err == nil || errors.Is(err, strconv.ErrRange)) {
			return f, nil
		}
	}
	return 0, &mismatch{"a REAL in a form that the rules allow", fmt.Sprintf("%.16x", data)}
}

// parseBinaryReal reads a REAL in the binary form (X.690 8.5.7). It reports false if that is invalid.
func parseBinaryReal(m *Memory, data []byte, canonical bool) (float64, bool) {
	first, rest := data[0], data[1:]
	base := first >> 4 & 3 // 0, 1 and 2 stand for 2, 8 and 16
	scale := int64(first >> 2 & 3)
	length := int(first&3) + 1 // of the exponent; 4 means that the next octet has it
	if length == 4 && len(rest) > 0 {
		length = int(rest[0])
		rest = rest[1:]
	}
	if base == 3 || length == 0 || len(rest) <= length {
		return 0, false
	}

	exact := asn1.IntFromOctets(asString(rest[:length]))
	mantissa := rest[length:]
	if canonical && (base != 0 || scale != 0 || mantissa[0] == 0 || mantissa[len(mantissa)-1]&1 == 0 || isPadded(rest[:length])) {
		return 0, false
	}

	// Far outside the range of a float64, every exponent gives the same result.
	const far = 1 << 28
	exponent, fits := exact.Int64()
	if !fits || exponent > far || exponent < -far {
		exponent = int64(exact.Sign()) * far
	}
	bitsPerDigit := []int64{1, 3, 4}[base]
	f := nearestFloat(m, mantissa, int(exponent*bitsPerDigit+scale))
	if first&realNegative != 0 {
		f = -f
	}
	return f, true
}

// nearestFloat returns the float nearest to an unsigned mantissa times two to the exponent.
func nearestFloat(m *Memory, mantissa []byte, exponent int) float64 {
	if len(mantissa) <= 8 {
		if n := toWord(mantissa, 8*len(mantissa)); bits.Len64(n)-bits.TrailingZeros64(n) <= mantissaBits {
			return math.Ldexp(float64(n), exponent)
		}
		m.chargeArithmetic(len(mantissa)) // parseReal has counted a longer one
	}
	x := new(big.Float).SetInt(new(big.Int).SetBytes(mantissa))
	f, _ := x.SetMantExp(x, exponent).Float64()
	return f
}
