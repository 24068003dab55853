package telecom

import (
	"fmt"
	"strings"
)

// filler is the half octet that pads an odd number of digits.
const filler = 0xf

// A packing is a way to put two digits in an octet.
type packing struct {
	symbols    string // the digit for each value of a half octet
	firstShift int    // 0 if the first digit is in the low half, and 4 if in the high
}

var (
	tbcd = packing{symbols: "0123456789*#abcf", firstShift: 0}
	bcd  = packing{symbols: "0123456789abcdef", firstShift: 4}
)

// DecodeTBCD returns the digits of a TBCD-STRING (TS 29.002 17.7.8). The first digit of each octet
// is in its low half, so the octets 21 F3 are "123".
//
// The digits are 0 to 9, *, #, a, b and c. Fillers at the end are dropped. A filler before a digit
// is shown as f.
func DecodeTBCD(octets []byte) string {
	return string(AppendDecodeTBCD(make([]byte, 0, 32), octets))
}

// AppendDecodeTBCD appends to text what [DecodeTBCD] returns.
func AppendDecodeTBCD(text, octets []byte) []byte {
	return tbcd.appendDigits(text, octets)
}

// EncodeTBCD returns digits as a TBCD-STRING, with a filler if their number is odd.
func EncodeTBCD(digits string) ([]byte, error) {
	return AppendEncodeTBCD(nil, digits)
}

// AppendEncodeTBCD appends to b what [EncodeTBCD] returns. After an error it returns b as it was.
func AppendEncodeTBCD(b []byte, digits string) ([]byte, error) {
	return tbcd.appendOctets(b, digits)
}

// DecodeBCD returns the digits of a BCDString of TAP (GSMA TD.57). The first digit of each octet is
// in its high half, so the octets 12 3F are "123".
//
// The digits are 0 to 9 and a to e. Fillers at the end are dropped. A filler before a digit is shown as f.
func DecodeBCD(octets []byte) string {
	return string(AppendDecodeBCD(make([]byte, 0, 32), octets))
}

// AppendDecodeBCD appends to text what [DecodeBCD] returns.
func AppendDecodeBCD(text, octets []byte) []byte {
	return bcd.appendDigits(text, octets)
}

// EncodeBCD returns digits as a BCDString, with a filler if their number is odd.
func EncodeBCD(digits string) ([]byte, error) {
	return AppendEncodeBCD(nil, digits)
}

// AppendEncodeBCD appends to b what [EncodeBCD] returns. After an error it returns b as it was.
func AppendEncodeBCD(b []byte, digits string) ([]byte, error) {
	return bcd.appendOctets(b, digits)
}

// half returns the half octet that holds digit i.
func (p packing) half(octets []byte, i int) byte {
	shift := p.firstShift ^ (4 * (i % 2))
	return octets[i/2] >> shift & 0xf
}

// appendDigits appends the digits in octets to text, without the fillers at the end.
func (p packing) appendDigits(text, octets []byte) []byte {
	count := 2 * len(octets)
	for count > 0 && p.half(octets, count-1) == filler {
		count--
	}
	for i := range count {
		text = append(text, p.symbols[p.half(octets, i)])
	}
	return text
}

// appendOctets packs digits, in either letter case, and appends them to b.
func (p packing) appendOctets(b []byte, digits string) ([]byte, error) {
	start := len(b)
	for i, symbol := range digits {
		if 'A' <= symbol && symbol <= 'Z' {
			symbol += 'a' - 'A'
		}
		value := strings.IndexRune(p.symbols[:filler], symbol)
		if value < 0 {
			return b[:start], fmt.Errorf("%q has %q, which is not one of the digits %s", digits, symbol, p.symbols[:filler])
		}

		// A first digit is written with a filler beside it, which a second digit replaces.
		secondShift := p.firstShift ^ 4
		if i%2 == 0 {
			b = append(b, byte(value)<<p.firstShift|filler<<secondShift)
		} else {
			b[len(b)-1] &^= filler << secondShift
			b[len(b)-1] |= byte(value) << secondShift
		}
	}
	return b, nil
}
