package telecom

import (
	"fmt"
	"strings"
)

// A PLMN is a mobile network's identity: a country code (MCC) of three digits,
// and a network code (MNC) of two or three. It can be compared with ==.
// The zero value is 000-00.
//
// 3GPP packs it into three octets in two ways, which differ only if the MNC has
// three digits. For 310-410:
//
//	13 00 14   NAS: TS 24.008 10.5.1.3, and after it MAP, GTP and charging records
//	13 40 01   RAN: TS 38.413 9.3.3.5, and likewise S1AP, X2AP, XnAP and F1AP
type PLMN struct {
	digits  [6]byte // the values of the MCC's digits, and then the MNC's
	longMNC bool    // whether the MNC has three digits
}

// ParsePLMN parses an MCC followed by an MNC, with or without a hyphen between them: "001-01" or "00101".
func ParsePLMN(text string) (PLMN, error) {
	digits := text
	if len(text) > 3 && text[3] == '-' {
		digits = text[:3] + text[4:]
	}
	if len(digits) < 5 || len(digits) > 6 || strings.Trim(digits, "0123456789") != "" {
		return PLMN{}, fmt.Errorf("%q is not a PLMN: give an MCC of 3 digits and an MNC of 2 or 3, as in 001-01", text)
	}
	p := PLMN{longMNC: len(digits) == 6}
	for i := range len(digits) {
		p.digits[i] = digits[i] - '0'
	}
	return p, nil
}

// MustParsePLMN is like [ParsePLMN], but panics on an error. It is meant for constants.
func MustParsePLMN(text string) PLMN {
	p, err := ParsePLMN(text)
	if err != nil {
		panic(err)
	}
	return p
}

// PLMNFromRAN decodes a PLMN identity as NGAP, S1AP and similar protocols pack it.
func PLMNFromRAN(octets [3]byte) (PLMN, error) {
	p, err := PLMNFromNAS(octets)
	if p.longMNC {
		d := &p.digits
		d[3], d[4], d[5] = d[5], d[3], d[4]
	}
	return p, err
}

// PLMNFromNAS decodes a PLMN identity as NAS, MAP, GTP and charging records pack it.
func PLMNFromNAS(octets [3]byte) (PLMN, error) {
	var p PLMN
	// The MNC's third digit, or a filler, comes before its first two.
	for i, place := range [...]int{0, 1, 2, 4, 5, 3} {
		digit := tbcd.half(octets[:], place)
		switch {
		case i == 5 && digit == filler:
			return p, nil
		case digit > 9:
			return PLMN{}, fmt.Errorf("%x is not a PLMN: it has %x where a decimal digit belongs", octets, digit)
		}
		p.digits[i] = digit
	}
	p.longMNC = true
	return p, nil
}

// RAN returns the octets that [PLMNFromRAN] reads.
func (p PLMN) RAN() [3]byte {
	if p.longMNC {
		d := &p.digits
		d[5], d[3], d[4] = d[3], d[4], d[5]
	}
	return p.NAS()
}

// NAS returns the octets that [PLMNFromNAS] reads.
func (p PLMN) NAS() [3]byte {
	d := p.digits
	if !p.longMNC {
		d[5] = filler
	}
	return [3]byte{d[1]<<4 | d[0], d[5]<<4 | d[2], d[4]<<4 | d[3]}
}

// MCC returns the three digits of the country code.
func (p PLMN) MCC() string {
	return p.String()[:3]
}

// MNC returns the two or three digits of the network code.
func (p PLMN) MNC() string {
	return p.String()[4:]
}

// String returns the MCC, a hyphen and the MNC.
func (p PLMN) String() string {
	text, _ := p.AppendText(make([]byte, 0, 7))
	return string(text)
}

// AppendText appends what String returns. It never fails.
func (p PLMN) AppendText(text []byte) ([]byte, error) {
	d := p.digits
	text = append(text, '0'+d[0], '0'+d[1], '0'+d[2], '-', '0'+d[3], '0'+d[4])
	if p.longMNC {
		text = append(text, '0'+d[5])
	}
	return text, nil
}

// MarshalText returns what String does, for JSON, flags and logs.
func (p PLMN) MarshalText() ([]byte, error) {
	return p.AppendText(nil)
}

// UnmarshalText sets p to the result of [ParsePLMN].
func (p *PLMN) UnmarshalText(text []byte) error {
	parsed, err := ParsePLMN(string(text))
	if err != nil {
		return err
	}
	*p = parsed
	return nil
}
