package nas

import (
	"fmt"

	"github.com/busyhour/busyhour/asn1/telecom"
)

// An IMSI is a subscriber's permanent identity, packed into one word so that it is cheap to store and
// compare. The top octet holds the number of digits, since leading zeros count. The rest holds their
// value. Zero is no IMSI.
type IMSI uint64

const (
	minIMSIDigits = 6
	maxIMSIDigits = 15
	imsiCountBit  = 56
)

// ParseIMSI reads 6 to 15 digits.
func ParseIMSI(text string) (IMSI, error) {
	imsi, ok := imsiFromDigits([]byte(text))
	if !ok {
		return 0, fmt.Errorf("%q is not an IMSI: give %d to %d digits", text, minIMSIDigits, maxIMSIDigits)
	}
	return imsi, nil
}

func imsiFromDigits(digits []byte) (IMSI, bool) {
	number, ok := parseDecimal(digits)
	if !ok || len(digits) < minIMSIDigits || len(digits) > maxIMSIDigits {
		return 0, false
	}
	return IMSI(uint64(len(digits))<<imsiCountBit | number), true
}

// IMSIFromMSIN joins a home network and an MSIN in TBCD, as a SUCI has them.
func IMSIFromMSIN(home telecom.PLMN, msin []byte) (IMSI, bool) {
	if len(msin) == 0 || len(msin) > maxIMSIDigits/2 {
		return 0, false
	}
	digits := appendPLMNDigits(make([]byte, 0, 24), home)
	return imsiFromDigits(telecom.AppendDecodeTBCD(digits, msin))
}

func (i IMSI) digits() int    { return int(i >> imsiCountBit) }
func (i IMSI) number() uint64 { return uint64(i) & (1<<imsiCountBit - 1) }

// Add returns the IMSI that is n higher. It returns false if that would need another digit.
func (i IMSI) Add(n uint64) (IMSI, bool) {
	limit := uint64(1)
	for range i.digits() {
		limit *= 10
	}
	if n >= limit-i.number() {
		return 0, false
	}
	return i + IMSI(n), true
}

// AppendDigits appends the IMSI as text.
func (i IMSI) AppendDigits(text []byte) []byte {
	return appendDecimal(text, i.number(), i.digits())
}

func (i IMSI) String() string { return string(i.AppendDigits(make([]byte, 0, maxIMSIDigits))) }

// Home returns the network that issued the IMSI, given how many digits its MNC has.
func (i IMSI) Home(mncDigits int) (telecom.PLMN, error) {
	const mccDigits = 3
	digits := i.String()
	return telecom.ParsePLMN(digits[:min(mccDigits+mncDigits, len(digits))])
}

// AppendMSIN appends, in TBCD, the digits that follow those of the home network.
// It reports false if the IMSI is not of that network.
func (i IMSI) AppendMSIN(dst []byte, home telecom.PLMN) ([]byte, bool) {
	prefix := appendPLMNDigits(make([]byte, 0, 8), home)
	digits := i.AppendDigits(make([]byte, 0, maxIMSIDigits))
	if len(digits) <= len(prefix) || string(digits[:len(prefix)]) != string(prefix) {
		return dst, false
	}
	return appendTBCD(dst, digits[len(prefix):]), true
}

// appendPLMNDigits appends the MCC and the MNC with nothing between them.
func appendPLMNDigits(text []byte, plmn telecom.PLMN) []byte {
	hyphenated, _ := plmn.AppendText(make([]byte, 0, 8)) // it never fails
	text = append(text, hyphenated[:3]...)
	return append(text, hyphenated[4:]...)
}

// appendTBCD packs decimal digits two to an octet, the first in the low half. It does not check them.
// telecom.AppendEncodeTBCD does the same for a string, which here would cost an allocation.
func appendTBCD(dst, digits []byte) []byte {
	for ; len(digits) >= 2; digits = digits[2:] {
		dst = append(dst, halves(digits[0]-'0', digits[1]-'0'))
	}
	if len(digits) == 1 {
		dst = append(dst, unusedHalf|(digits[0]-'0'))
	}
	return dst
}

// appendDecimal appends the last width digits of number, with leading zeros.
func appendDecimal(text []byte, number uint64, width int) []byte {
	start := len(text)
	for range width {
		text = append(text, 0)
	}
	for i := len(text) - 1; i >= start; i-- {
		text[i] = '0' + byte(number%10)
		number /= 10
	}
	return text
}

// parseDecimal reads digits as a number. It does not check for overflow.
func parseDecimal(digits []byte) (number uint64, ok bool) {
	for _, digit := range digits {
		if digit < '0' || digit > '9' {
			return 0, false
		}
		number = number*10 + uint64(digit-'0')
	}
	return number, true
}
