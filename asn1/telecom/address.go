package telecom

import (
	"errors"
	"fmt"
	"strings"
)

// An Address is an AddressString (TS 29.002 17.7.8), such as an MSISDN. Its first octet holds the
// nature and the plan. The other octets hold the digits, in TBCD.
type Address struct {
	Nature uint8 // the type of number, 0 to 7: 0 is unknown, 1 international and 2 national
	Plan   uint8 // the numbering plan, 0 to 15: 1 is E.164 and 6 is E.212
	Digits string
}

const (
	noExtension   = 0x80 // always set in the first octet
	international = 1    // a nature
	e164          = 1    // a plan
)

// ParseAddress parses an E.164 number. It is international if it begins with a plus sign. Otherwise
// its nature is unknown.
func ParseAddress(text string) (Address, error) {
	digits, hasPlus := strings.CutPrefix(text, "+")
	if digits == "" {
		return Address{}, fmt.Errorf("the address %q has no digits", text)
	}
	if _, err := AppendEncodeTBCD(make([]byte, 0, 32), digits); err != nil {
		return Address{}, err
	}
	a := Address{Plan: e164, Digits: strings.ToLower(digits)}
	if hasPlus {
		a.Nature = international
	}
	return a, nil
}

// String returns the digits, after a plus sign if they are international.
func (a Address) String() string {
	if a.Nature == international {
		return "+" + a.Digits
	}
	return a.Digits
}

// DecodeAddress reads an AddressString.
func DecodeAddress(octets []byte) (Address, error) {
	a, err := addressHeader(octets)
	if err != nil {
		return Address{}, err
	}
	a.Digits = DecodeTBCD(octets[1:])
	return a, nil
}

// AppendDecodeAddress appends an AddressString to text, as [Address.String] writes it.
func AppendDecodeAddress(text, octets []byte) ([]byte, error) {
	a, err := addressHeader(octets)
	if err != nil {
		return text, err
	}
	if a.Nature == international {
		text = append(text, '+')
	}
	return AppendDecodeTBCD(text, octets[1:]), nil
}

// addressHeader returns the nature and the plan of an AddressString.
func addressHeader(octets []byte) (Address, error) {
	if len(octets) == 0 {
		return Address{}, errors.New("an address string is empty")
	}
	first := octets[0]
	if first&noExtension == 0 {
		return Address{}, fmt.Errorf("an address string begins with %02x, which lacks the high bit of a nature and plan", first)
	}
	return Address{Nature: first >> 4 & 7, Plan: first & 0xf}, nil
}

// EncodeAddress returns a as an AddressString.
func EncodeAddress(a Address) ([]byte, error) {
	return AppendEncodeAddress(nil, a)
}

// AppendEncodeAddress appends to b what [EncodeAddress] returns. After an error it returns b as it was.
func AppendEncodeAddress(b []byte, a Address) ([]byte, error) {
	if a.Nature > 7 || a.Plan > 15 {
		return b, fmt.Errorf("an address has nature %d and plan %d, but they end at 7 and 15", a.Nature, a.Plan)
	}
	start := len(b)
	b = append(b, noExtension|a.Nature<<4|a.Plan)
	b, err := AppendEncodeTBCD(b, a.Digits)
	if err != nil {
		return b[:start], err
	}
	return b, nil
}
