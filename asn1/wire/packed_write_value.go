package wire

import (
	"encoding/binary"
	"math"
	"math/bits"
	"unicode/utf8"

	"github.com/busyhour/busyhour/asn1"
)

// Each method here is the inverse of the reader's of the same name, which cites the clauses.

// length writes a length that has no upper bound, or that of a first fragment, and returns how much it covers.
func (e *PackedWriter) length(c Cursor, n int) (covered int, more bool, _ Cursor) {
	c = e.align(c)
	switch {
	case n < 0x80:
		return n, false, e.Put(c, uint64(n), 8)
	case e.rule == asn1.OER:
		octets := octetsOf(uint64(n))
		return n, false, e.Field(e.Put(c, 0x80|uint64(octets), 8), uint64(n), 8*octets)
	case n < fragment:
		return n, false, e.Put(c, 0x8000|uint64(n), 16)
	}
	n = min(n/fragment, 4)
	return n * fragment, true, e.Put(c, 0xc0|uint64(n), 8)
}

// Items writes what stands before the next batch of a list of total elements.
func (e *PackedWriter) Items(l *Listing, c Cursor, total int) Cursor {
	if !l.started {
		l.started = true
		if !l.Size.allows(total) && !e.toleratesSize(total, l.Size) {
			return e.WrongSize(total, l.Size)
		}
		if l.Size.Extensible {
			isExtended := !l.Size.Holds(total)
			c = e.Put(c, Bit(isExtended), 1)
			if isExtended {
				l.Size = anySize
			}
		}
	}
	n, more := total, false
	switch {
	case e.rule == asn1.OER:
		c = e.number(c, asn1.NewInt(int64(total)), false)
	case l.Size.IsCounted():
		c = e.whole(c, uint64(total-l.Size.Min), uint64(l.Size.Max-l.Size.Min))
	default:
		n, more, c = e.length(c, total-l.To)
	}
	l.From, l.To, l.Done = l.To, l.To+n, !more
	return c
}

// toleratesSize reports whether the writer is lenient, and has bits for a size of n that is out of bounds.
func (e *PackedWriter) toleratesSize(n int, size Size) bool {
	if e.rule == asn1.OER || !size.IsCounted() {
		return e.Lenient
	}
	return n >= size.Min && e.toleratesWhole(uint64(n-size.Min), uint64(size.Max-size.Min))
}

// toleratesStringSize is toleratesSize for a string, which has no length in OER if it has one size.
func (e *PackedWriter) toleratesStringSize(n int, size Size) bool {
	return e.toleratesSize(n, size) && (e.rule != asn1.OER || size.Min != size.Max)
}

// toleratesWhole reports whether the writer is lenient, and has bits for a PER number x that is past its span.
func (e *PackedWriter) toleratesWhole(x, span uint64) bool {
	width, _, fixed := WholeField(e.rule, span)
	if !fixed {
		width = 8 * octetsOf(span)
	}
	return e.Lenient && bits.Len64(x) <= width
}

// toleratesInteger is toleratesWhole for any INTEGER outside its range.
func (e *PackedWriter) toleratesInteger(x asn1.Int, r *Range) bool {
	if e.rule == asn1.OER {
		return e.Lenient && r.fitsOER(x)
	}
	if !r.HasMin {
		return e.Lenient
	}
	span, isNarrow := r.Span()
	offset, fits := subtract(x, r.Min).Uint64()
	return isNarrow && fits && e.toleratesWhole(offset, span)
}

// Bit returns 1 for true and 0 for false.
func Bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// units writes what stands before the next batch of a PER string's units, padding included.
func (e *PackedWriter) units(l *Listing, c Cursor, total, unit, padFrom int) Cursor {
	c = e.Items(l, c, total)
	if c.Pos < 0 {
		l.Done = true
	} else if l.Size.IsCounted() && padsBefore(l.Size, total, unit, padFrom) {
		c = e.align(c)
	}
	return c
}

// shortLength is units for the usual string, whose n units are in the root of a size that has a short length.
func (e *PackedWriter) shortLength(c Cursor, n int, size Size, unit, padFrom int) (_ Cursor, ok bool) {
	width := size.shortLength()
	if width < 0 || !size.Holds(n) || e.rule == asn1.OER {
		return c, false
	}
	c = e.Put(c, uint64(n-size.Min), width)
	if padsBefore(size, n, unit, padFrom) {
		c = e.align(c)
	}
	return c, true
}

func (e *PackedWriter) whole(c Cursor, x, span uint64) Cursor {
	width, aligned, fixed := WholeField(e.rule, span)
	if !aligned && width <= 56 {
		return e.Put(c, x, width)
	}
	if !fixed {
		width = 8 * octetsOf(x)
		lengthBits, _ := WideField(span)
		c = e.Put(c, uint64(width/8-1), lengthBits)
	}
	if aligned {
		c = c.Aligned()
	}
	return e.Field(c, x, width)
}

// Whole writes a PER number from least to least+span, given less least.
func (e *PackedWriter) Whole(c Cursor, x uint64, least int64, span uint64) Cursor {
	if x > span && !e.toleratesWhole(x, span) {
		found := asn1.NewInt(least + int64(x))
		if least == 0 {
			found = asn1.NewUint(x)
		}
		return e.invalid(rangeOf(least, span).mismatch(found))
	}
	return e.whole(c, x, span)
}

// Wide writes a number from 0 to span, as [PackedReader.Wide] reads it.
func (e *PackedWriter) Wide(c Cursor, x, span uint64, lengthBits int) Cursor {
	if x > span {
		return e.Whole(c, x, 0, span)
	}
	octets := octetsOf(x)
	afterLength := -(c.Pos+lengthBits)&7 + 8*octets
	return e.Put(c, uint64(octets-1)<<(afterLength&63)|x, lengthBits+afterLength)
}

// WideBits returns how many bits the octets of x take, in a number that [IsWide].
func WideBits(x uint64) int {
	return (bits.Len64(x|1) + 7) &^ 7
}

// Extensible writes a PER INTEGER (least..least+span, ...).
func (e *PackedWriter) Extensible(c Cursor, x, least int64, span uint64) Cursor {
	if x < least || uint64(x-least) > span {
		return e.number(e.Put(c, 1, 1), asn1.NewInt(x), true)
	}
	return e.whole(e.Put(c, 0, 1), uint64(x-least), span)
}

// Integer writes any INTEGER.
func (e *PackedWriter) Integer(c Cursor, x asn1.Int, r *Range) Cursor {
	if least, span, ok := r.small(); ok && e.rule != asn1.OER && !r.Extensible {
		if n, fits := x.Int64(); fits && n >= least && uint64(n-least) <= span {
			return e.whole(c, uint64(n-least), span)
		}
	}
	switch inside := r.Holds(x); {
	case r.Extensible:
		c = e.Put(c, Bit(!inside), 1)
		if !inside {
			r = &anyInteger
		}
	case !inside && !e.toleratesInteger(x, r):
		return e.invalid(r.mismatch(x))
	}
	switch {
	case e.rule == asn1.OER && r.FixedOctets() > 0:
		width := 8 * r.FixedOctets()
		n, _ := x.Uint64()
		if negative, _ := x.Int64(); negative < 0 {
			n = uint64(negative) << (64 - width) >> (64 - width)
		}
		return e.Field(c, n, width)
	case e.rule == asn1.OER:
		return e.number(c, x, !r.unsigned())
	case !r.HasMin:
		return e.number(c, x, true)
	case !r.HasMax:
		return e.number(c, subtract(x, r.Min), false)
	}
	if span, narrow := r.Span(); narrow {
		n, _ := subtract(x, r.Min).Uint64()
		return e.whole(c, n, span)
	}
	n, width := subtract(x, r.Min).Big(), subtract(r.Max, r.Min).Big().BitLen()
	if e.rule == asn1.APER {
		octets := max(1, (n.BitLen()+7)/8)
		c, width = e.whole(c, uint64(octets-1), uint64((width+7)/8-1)).Aligned(), 8*octets
	}
	data := n.Lsh(n, uint(-width&7)).FillBytes(make([]byte, (width+7)/8))
	return e.putBits(c, asn1.BitString{Bytes: data, Len: width}, 0, width)
}

func (e *PackedWriter) number(c Cursor, x asn1.Int, signed bool) Cursor {
	data := x.AppendOctets(make([]byte, 0, 32))
	if !signed && len(data) > 1 && data[0] == 0 {
		data = data[1:]
	}
	return e.Any(c, data)
}

func (e *PackedWriter) smallIndex(c Cursor, i int) Cursor {
	if i < 64 {
		return e.Put(c, uint64(i), 7)
	}
	return e.number(e.Put(c, 1, 1), asn1.NewInt(int64(i)), false)
}

// Enum writes the ENUMERATED item of that number.
func (e *PackedWriter) Enum(c Cursor, number int64, enum *Enumeration) Cursor {
	if e.rule != asn1.OER && enum.Numbers == nil && enum.Root < 256 && uint64(number) < uint64(enum.Root) {
		return e.Put(c, uint64(number), bits.Len(uint(enum.Root-1))+int(Bit(enum.Extensible)))
	}
	switch i := enum.index(number); {
	case e.rule == asn1.OER && (enum.allows(number) || e.Lenient):
		if number >= 0 && number < 0x80 {
			return e.Put(c, uint64(number), 8)
		}
		data := asn1.NewInt(number).AppendOctets(make([]byte, 0, 8))
		return e.putOctets(e.Put(c, 0x80|uint64(len(data)), 8), data)
	case i < 0:
		position := enum.position(number)
		if position < 0 || !e.toleratesWhole(uint64(position), uint64(enum.Root-1)) {
			return e.invalid(enum.mismatch(itoa(number)))
		}
		return e.whole(c, uint64(position), uint64(enum.Root-1))
	case i >= enum.Root:
		return e.smallIndex(e.Put(c, 1, 1), i-enum.Root)
	default:
		return e.whole(e.Put(c, 0, int(Bit(enum.Extensible))), uint64(i), uint64(enum.Root-1))
	}
}

// Real writes a REAL. In OER, ieee may be 32 or 64.
func (e *PackedWriter) Real(c Cursor, f float64, ieee int) Cursor {
	switch {
	case e.rule != asn1.OER || ieee == 0:
		return e.Any(c, appendReal(make([]byte, 0, 16), f))
	case ieee == 32:
		return e.Put(c, uint64(math.Float32bits(float32(f))), 32)
	}
	return e.Field(c, math.Float64bits(f), 64)
}

// Any writes data after its length, as an open type or a string with no bounds is written.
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
		c, data = e.putOctets(c, data[:n]), data[n:]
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
	if c, ok := e.shortLength(c, len(data), size, 8, 0); ok {
		return e.putOctets(c, data)
	}
	for l := (Listing{Size: size}); !l.Done; {
		c = e.units(&l, c, len(data), 8, 0)
		c = e.putOctets(c, data[l.From:l.To])
	}
	return c
}

// Word writes a BIT STRING of n bits, at most 64.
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

// Bits writes a BIT STRING. If its bits have names, trailing zeros are dropped or added to suit.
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
	if c, ok := e.shortLength(c, n, size, 1, 0); ok {
		return e.putBits(c, s, 0, n)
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
		s, n, hasBits = t.unmended(s, e.rule)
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
	if c, ok := e.shortLength(c, n, t.size, coding.bits, 16); ok {
		c, _ = e.characters(c, s, n, t, coding)
		return c
	}
	for l := (Listing{Size: t.size}); !l.Done; {
		c = e.units(&l, c, n, coding.bits, 16)
		c, s = e.characters(c, s, l.To-l.From, t, coding)
	}
	return c
}

// characters writes the first n of s, and returns the rest.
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
		c, s = e.Put(c, uint64(code), coding.bits), s[size:]
	}
	return c, s
}

// appendWide appends s with the given octets for each character, 2 or 4.
func appendWide(b []byte, s string, width int) []byte {
	for _, r := range s {
		if width == 2 {
			b = binary.BigEndian.AppendUint16(b, uint16(r))
		} else {
			b = binary.BigEndian.AppendUint32(b, uint32(r))
		}
	}
	return b
}
