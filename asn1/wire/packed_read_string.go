package wire

import (
	"fmt"
	"unicode/utf8"

	"github.com/busyhour/busyhour/asn1"
)

// Octets reads an OCTET STRING (X.691 17, X.696 14).
func (d *PackedReader) Octets(p int, size Size) ([]byte, int) {
	if size == anySize {
		return d.Any(p)
	}
	switch {
	case d.rule != asn1.OER:
		data, _, next := d.perString(p, size, 8, 0)
		return data, next
	case size.Min == size.Max:
		return d.fixedSizeBits(p, 8*size.Min)
	}
	data, n, next := d.fragments(p, 8)
	if !size.Holds(n) {
		next = d.wrongSize(p, next, size, n)
	}
	return data, next
}

// fixedSizeBits reads an OER string of n bits that has no length, and the padding after it.
func (d *PackedReader) fixedSizeBits(p, n int) ([]byte, int) {
	next := d.Skip(p, (n+7)&^7)
	if next < 0 || d.checkMemory(p, n>>3) < 0 {
		return nil, failed
	}
	return d.copyBits(p, n), next
}

// Array reads an OCTET STRING whose fixed size is len(array), into array. APER aligns it if it has
// more than two octets (X.691 17.6, 17.7).
func (d *PackedReader) Array(p int, array []byte) int {
	if len(array) > 2 {
		p = d.align(p)
	}
	for i := range array {
		array[i] = byte(d.Peek(p+8*i) >> 56)
	}
	return d.Skip(p, 8*len(array))
}

// Word reads a BIT STRING of the fixed size n, at most 64, as a number. APER aligns it if it has
// more than 16 bits (X.691 16.9, 16.10).
func (d *PackedReader) Word(p, n int) (uint64, int) {
	if n > 16 {
		p = d.align(p)
	}
	x, p := d.Field(p, n)
	if d.rule == asn1.OER {
		p = d.align(p)
	}
	return x, p
}

// Bits reads a BIT STRING (X.691 16, X.696 13).
func (d *PackedReader) Bits(p int, size Size) (s asn1.BitString, next int) {
	switch {
	case d.rule != asn1.OER:
		s.Bytes, s.Len, next = d.perString(p, size, 1, 0)
	case size.Min == size.Max:
		s.Bytes, next = d.fixedSizeBits(p, size.Min)
		if next >= 0 {
			s.Len = size.Min
		}
	default:
		return d.countedOctetBits(p, size)
	}
	return s, next
}

// countedOctetBits reads an OER BIT STRING whose size varies.
func (d *PackedReader) countedOctetBits(p int, size Size) (asn1.BitString, int) {
	n, at, next := d.octetBits(p)
	if next < 0 || d.checkMemory(p, n>>3) < 0 {
		return asn1.BitString{}, failed
	}
	s := asn1.BitString{Bytes: d.copyBits(at, n), Len: n}
	if !size.Holds(n) {
		return s, d.wrongSize(p, next, size, n)
	}
	return s, next
}

// octetBits reads the length and the count of unused bits that precede an OER BIT STRING. It
// returns the number of bits, their position, and the position after the string.
func (d *PackedReader) octetBits(p int) (n, at, next int) {
	octets, _, at := d.length(p)
	next = d.Skip(at, 8*octets)
	if next < 0 {
		return 0, 0, next
	}
	unused := int(d.Peek(at) >> 56)
	n = 8*(octets-1) - unused
	if n < 0 || unused > 7 {
		return 0, 0, d.invalid(p, badUnusedBits(octets, unused))
	}
	return n, at + 8, next
}

func badUnusedBits(octets, unused int) *mismatch {
	if octets == 0 {
		return &mismatch{"a count of unused bits", "no octets"}
	}
	return &mismatch{"at most 7 unused bits, of the last octet", fmt.Sprintf("%d, of %s", unused, plural(octets-1, "octet"))}
}

// OID reads an OBJECT IDENTIFIER or a RELATIVE-OID (X.691 24, 25; X.696 21, 22).
func (d *PackedReader) OID(p int, relative bool) (asn1.OID, int) {
	data, _, next := d.fragments(p, 8)
	oid, bad := parseOID(&d.Memory, data, relative)
	return oid, d.failIfBad(p, next, bad)
}

// Text reads a character string (X.691 30, X.696 27).
func (d *PackedReader) Text(p int, t *Text) (string, int) {
	if layout := t.charset.calendarLayout(); layout != "" {
		return d.calendar(p, layout)
	}
	width := t.charset.width()
	if width == 0 || d.rule == asn1.OER {
		data, next := d.Octets(p, t.octetSize())
		s, bad := t.fromOctets(&d.Memory, data)
		return d.checkedText(t, s, p, d.failIfBad(p, next, bad), t.size)
	}

	// Outside an extensible size the length has no bounds, but the alphabet stays (X.691 30.4).
	coding := t.codingIn(d.rule)
	data, n, next := d.perString(p, t.size, coding.bits, 16)
	if next < 0 {
		return "", next
	}
	if coding == (charCoding{bits: 8}) && width == 1 {
		return d.checkedText(t, asString(data), p, next, anySize)
	}
	s, bad := t.unpack(&d.Memory, data, n, coding)
	return d.checkedText(t, s, p, d.failIfBad(p, next, bad), anySize)
}

// checkedText checks the string that was read from p to next. The size is the constraint that is
// left to check: anySize if reading the length has checked it.
func (d *PackedReader) checkedText(t *Text, s string, p, next int, size Size) (string, int) {
	if next < 0 {
		return "", next
	}
	_, bad := t.checkWithSize(s, d.rule, size)
	if bad == nil {
		return s, next
	}
	// Broken UTF-8 has no characters that JSON could carry, and so could not be written again.
	isTolerable := t.charset.width() > 0 || t.charset.IsOctets() || utf8.ValidString(s)
	next = d.violation(p, next, bad, isTolerable)
	if next < 0 {
		return s, next
	}
	return t.repairUTF8(&d.Memory, s), next
}

// octetSize returns the size of the string in OER's octets, if that is fixed. Otherwise it returns anySize.
func (t *Text) octetSize() Size {
	width := t.charset.width()
	if t.size.Min != t.size.Max || width == 0 {
		return anySize
	}
	return Size{Min: t.size.Min * width, Max: t.size.Min * width}
}
