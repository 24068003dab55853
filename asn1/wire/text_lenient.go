package wire

import (
	"unicode/utf8"

	"github.com/busyhour/busyhour/asn1"
)

// repairUTF8 converts to valid UTF-8 a string that a lenient decoding has tolerated.
//
// In a type with one octet for each character, an octet above ASCII becomes the character with that
// code, as in Latin-1. An encoder reverses this. In a UTF-8 type, each invalid octet becomes
// U+FFFD.
func (t *Text) repairUTF8(m *Memory, s string) string {
	isOneOctet := t.charset.width() == 1
	if t.charset.IsOctets() || !isOneOctet && utf8.ValidString(s) {
		return s
	}

	const longest = 3 // the most octets of UTF-8 that one octet can become
	if !m.Affords(len(s), longest) {
		m.Charge(uintptr(len(s)) * longest) // so that the message fails at its limit
		return s
	}

	text := m.bytes(longest * len(s))[:0]
	if isOneOctet {
		for _, octet := range asBytes(s) {
			text = utf8.AppendRune(text, rune(octet))
		}
		return asString(text)
	}
	for _, r := range s {
		text = utf8.AppendRune(text, r)
	}
	return asString(text)
}

// undoRepair is the inverse of repairUTF8. It returns what a lenient encoder writes for a string
// that violates its constraints, and its size. It reports false if the rule cannot express one of
// the characters.
func (t *Text) undoRepair(s string, rule asn1.Rule) (_ string, size int, ok bool) {
	width := t.charset.width()
	switch {
	case t.charset.calendarLayout() != "":
		return "", 0, false
	case t.charset.IsOctets():
		return s, len(s), true
	case !utf8.ValidString(s):
		return "", 0, false
	case width == 0:
		return s, utf8.RuneCountInString(s), true
	}

	coding := charCoding{bits: 8 * width}
	if rule == asn1.UPER || rule == asn1.APER {
		coding = t.codingIn(rule)
	}
	var octets []byte
	for _, r := range s {
		if coding.indexed && !t.has(r) || !coding.indexed && uint64(r)>>coding.bits != 0 {
			return "", 0, false
		}
		octets = append(octets, byte(r))
	}
	if width == 1 {
		return string(octets), len(octets), true
	}
	return s, len(octets), true
}
