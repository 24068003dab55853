package wire

import (
	"math/bits"
	"unicode/utf8"

	"github.com/busyhour/busyhour/asn1"
)

// Any writes a length with no upper bound, and then data. That is the form of an open type, and of
// an OCTET STRING with no bounds.
func (e *PackedWriter) Any(c Cursor, data []byte) Cursor {
	if n := len(data); n < 0x80 {
		c = e.Put(e.align(c), uint64(n), 8)
		if end := c.Pos + 8*n; c.Pos&7 == 0 && c.Pos > 0 && e.fits(end) {
			copy(octetsAt(e.octetAt(c.Pos), n), data)
			return Cursor{Pos: end}
		}
		return e.putOctets(c, data)
	}
	for more := true; more; {
		var n int
		n, more, c = e.length(c, len(data))
		c = e.putOctets(c, data[:n])
		data = data[n:]
	}
	return c
}

// Octets writes an OCTET STRING.
func (e *PackedWriter) Octets(c Cursor, data []byte, size Size) Cursor {
	switch {
	case !size.allows(len(data)) && !e.toleratesStringSize(len(data), size):
		return e.WrongSize(len(data), size)
	case e.rule == asn1.OER && size.Min == size.Max:
		return e.putOctets(c, data)
	case e.rule == asn1.OER || !size.IsCounted() && !size.Extensible:
		return e.Any(c, data)
	}

	afterLength, isShort := e.shortLength(c, len(data), size, 8, 0)
	if isShort {
		return e.putOctets(afterLength, data)
	}
	for l := (Listing{Size: size}); !l.Done; {
		c = e.units(&l, c, len(data), 8, 0)
		c = e.putOctets(c, data[l.From:l.To])
	}
	return c
}

// Word writes a BIT STRING of the fixed size n, at most 64, from the number x.
func (e *PackedWriter) Word(c Cursor, x uint64, n int) Cursor {
	if bits.Len64(x) > n {
		return e.invalid(wordTooWide(x, n))
	}
	if n > 16 {
		c = e.align(c)
	}
	c = e.Field(c, x, n)
	if e.rule == asn1.OER {
		c = c.Aligned()
	}
	return c
}

// Bits writes a BIT STRING. If its bits have names, trailing zeros are dropped, or added to reach
// the smallest size.
func (e *PackedWriter) Bits(c Cursor, s asn1.BitString, size Size, named bool) Cursor {
	if bad := checkBits(s); bad != nil {
		return e.invalid(bad)
	}
	n := s.Len
	if named { // X.691 16.2, 16.3
		if e.rule != asn1.OER || n > size.Max {
			n = trimBits(s).Len
		}
		n = max(n, size.Min)
	}
	switch {
	case !size.allows(n) && !e.toleratesStringSize(n, size):
		return e.WrongSize(n, size)
	case e.rule == asn1.OER:
		if size.Min != size.Max {
			c = e.octetBits(c, n)
		}
		return e.putBits(c, s, 0, n).Aligned()
	}

	afterLength, isShort := e.shortLength(c, n, size, 1, 0)
	if isShort {
		return e.putBits(afterLength, s, 0, n)
	}
	for l := (Listing{Size: size}); !l.Done; {
		c = e.units(&l, c, n, 1, 0)
		c = e.putBits(c, s, l.From, l.To)
	}
	return c
}

// octetBits writes the length and the count of unused bits that OER puts before n bits.
func (e *PackedWriter) octetBits(c Cursor, n int) Cursor {
	_, _, c = e.length(c, 1+(n+7)/8)
	return e.Put(c, uint64(-n&7), 8)
}

// OID writes an OBJECT IDENTIFIER or a RELATIVE-OID.
func (e *PackedWriter) OID(c Cursor, oid asn1.OID, relative bool) Cursor {
	data, bad := appendOID(make([]byte, 0, 64), oid, relative)
	if bad != nil {
		return e.invalid(bad)
	}
	return e.Any(c, data)
}

// Text writes a character string.
func (e *PackedWriter) Text(c Cursor, s string, t *Text) Cursor {
	n, bad := t.check(s, e.rule)
	if bad != nil {
		var hasBits bool
		s, n, hasBits = t.undoRepair(s, e.rule)
		hasLength := t.size.allows(n) || t.charset.width() == 0 || e.toleratesStringSize(n, t.size)
		if !e.Lenient || !hasBits || !hasLength {
			return e.invalid(bad)
		}
	}

	width := t.charset.width()
	switch {
	case t.charset.calendarLayout() != "":
		return e.calendar(c, t.charset.calendarLayout(), s)
	case width == 0 || width == 1 && e.rule == asn1.OER:
		return e.Octets(c, asBytes(s), t.octetSize())
	case e.rule == asn1.OER:
		if t.octetSize() == anySize {
			_, _, c = e.length(c, n*width)
		}
		c, _ = e.characters(c, s, n, t, charCoding{bits: 8 * width})
		return c
	}

	coding := t.codingIn(e.rule)
	afterLength, isShort := e.shortLength(c, n, t.size, coding.bits, 16)
	if isShort {
		c, _ = e.characters(afterLength, s, n, t, coding)
		return c
	}
	for l := (Listing{Size: t.size}); !l.Done; {
		c = e.units(&l, c, n, coding.bits, 16)
		c, s = e.characters(c, s, l.To-l.From, t, coding)
	}
	return c
}

// characters writes the first n characters of s, and returns the rest of s.
func (e *PackedWriter) characters(c Cursor, s string, n int, t *Text, coding charCoding) (Cursor, string) {
	if coding == (charCoding{bits: 8}) && t.charset.width() == 1 {
		return e.putOctets(c, asBytes(s[:n])), s[n:]
	}
	for range n {
		r, size := utf8.DecodeRuneInString(s)
		code := uint32(r)
		if coding.indexed {
			code = t.index(r)
		}
		c = e.Put(c, uint64(code), coding.bits)
		s = s[size:]
	}
	return c, s
}
