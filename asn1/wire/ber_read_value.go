package wire

import (
	"fmt"
	"slices"

	"github.com/busyhour/busyhour/asn1"
)

// The universal tags that the segments of a string have.
const (
	bitStringTag   Tag = 3
	octetStringTag Tag = 4
)

// primitive returns the contents of a primitive value, as a part of the input.
func (d *BERReader) primitive(p int, tag Tag) ([]byte, int) {
	if start, end := d.usual(p, tag, 0); end >= 0 {
		return d.buf[start:end], end
	}
	constructed, length, next := d.expect(p, tag)
	switch {
	case next < 0:
		return nil, next
	case constructed:
		return nil, d.invalid(p, &mismatch{"a primitive value", "a constructed one"})
	}
	return d.buf[next : next+length], next + length
}

// Bool reads a BOOLEAN (X.690 8.2, 11.1).
func (d *BERReader) Bool(p int, tag Tag) (bool, int) {
	data, next := d.primitive(p, tag)
	if len(data) != 1 || d.Strict() && data[0] != 0 && data[0] != 0xff {
		return false, d.sound(p, next, &mismatch{"the one octet 00 or ff", fmt.Sprintf("%s, %.8x", count(len(data), "octet"), data)})
	}
	return data[0] != 0, next
}

// Null reads a NULL (X.690 8.8).
func (d *BERReader) Null(p int, tag Tag) int {
	data, next := d.primitive(p, tag)
	if len(data) != 0 {
		return d.invalid(p, &mismatch{"no contents", count(len(data), "octet")})
	}
	return next
}

// small reads a usual INTEGER of a few octets in its shortest form, or returns a negative end.
func (d *BERReader) small(p int, tag Tag) (n int64, end int) {
	start, end := d.usual(p, tag, 0)
	if uint(end-start-1) >= 8 {
		return 0, -1
	}
	n = int64(int8(d.at(start)))
	for i := start + 1; i < end; i++ {
		n = n<<8 | int64(d.at(i))
	}
	if end-start > 1 && signedBits(n) <= 8*(end-start-1) {
		return 0, -1
	}
	return n, end
}

// Integer reads any INTEGER (X.690 8.3). Senders do pad them, so only DER refuses that.
func (d *BERReader) Integer(p int, tag Tag, r *Range) (x asn1.Int, _ int) {
	if n, end := d.small(p, tag); end >= 0 && (!r.HasMin && !r.HasMax || r.Holds(asn1.NewInt(n))) {
		return asn1.NewInt(n), end
	}
	data, next := d.primitive(p, tag)
	switch {
	case next < 0:
		return x, next
	case len(data) == 0:
		return x, d.invalid(p, &mismatch{"a number", "no octets"})
	case d.Strict() && padded(data):
		return x, d.invalid(p, &mismatch{"a number in its shortest form, as DER requires", "a longer one"})
	case len(data) > 8:
		data, next = d.kept(next-len(data), next)
	}
	x = asn1.IntFromOctets(asString(data))
	if !r.Holds(x) {
		return x, d.outside(p, next, r.mismatch(x))
	}
	return x, next
}

// Int64 reads an INTEGER from least to most.
func (d *BERReader) Int64(p int, tag Tag, least, most int64) (int64, int) {
	if n, end := d.small(p, tag); end >= 0 && n >= least && n <= most {
		return n, end
	}
	x, next := d.Integer(p, tag, &anyInteger)
	n, fits := x.Int64()
	if !fits || n < least || n > most {
		return n, d.outside(p, next, rangeOf(least, uint64(most-least)).mismatch(x))
	}
	return n, next
}

// Uint64 is Integer for a range that fits a uint64.
func (d *BERReader) Uint64(p int, tag Tag, r *Range) (uint64, int) {
	x, p := d.Integer(p, tag, r)
	n, _ := x.Uint64()
	return n, p
}

// Enum reads an ENUMERATED (X.690 8.4), and returns the item's number.
func (d *BERReader) Enum(p int, tag Tag, e *Enumeration) (int64, int) {
	if n, end := d.small(p, tag); end >= 0 && e.allows(n) {
		return n, end
	}
	x, next := d.Integer(p, tag, &anyInteger)
	n, fits := x.Int64()
	switch {
	case !fits || !fitsEnum(n) && !e.Knows(n):
		return 0, d.sound(p, next, e.mismatch(brief(x)))
	case !e.allows(n):
		return n, d.outside(p, next, e.mismatch(brief(x)))
	}
	return n, next
}

// Real reads a REAL (X.690 8.5).
func (d *BERReader) Real(p int, tag Tag) (float64, int) {
	data, next := d.primitive(p, tag)
	f, bad := parseReal(&d.Memory, data, d.Strict())
	return f, d.sound(p, next, bad)
}

// OID reads an OBJECT IDENTIFIER or a RELATIVE-OID.
func (d *BERReader) OID(p int, tag Tag, relative bool) (asn1.OID, int) {
	data, next := d.primitive(p, tag)
	oid, bad := parseOID(&d.Memory, data, relative)
	return oid, d.sound(p, next, bad)
}

// str returns the contents of a string, joined if it came in segments (X.690
// 8.6.4, 8.7.3, 10.2). They can be kept. Those of a BIT STRING begin with the
// count of unused bits.
func (d *BERReader) str(p int, tag, segmentTag Tag) ([]byte, int) {
	if start, end := d.usual(p, tag, 0); end >= 0 {
		return d.kept(start, end)
	}
	constructed, length, next := d.expect(p, tag)
	switch {
	case next < 0:
		return nil, next
	case !constructed:
		return d.kept(next, next+length)
	case d.Strict():
		return nil, d.invalid(p, &mismatch{"a primitive string, as DER requires", "a constructed one"})
	}
	// The segments, less their headers, are shorter than the whole value.
	end := d.skip(p)
	if end < 0 {
		return nil, end
	}
	if !d.Affords(end-p, 1) {
		return nil, d.OutOfMemory(p)
	}
	joined := d.bytes(end - p)[:0]
	if segmentTag == bitStringTag {
		joined = append(joined, 0)
	}
	joined, next = d.appendSegments(joined, p, tag, segmentTag)
	return slices.Clip(joined), next
}

// uncopiedStr is str for contents that will not be kept.
func (d *BERReader) uncopiedStr(p int, tag, segmentTag Tag) ([]byte, int) {
	if start, end := d.usual(p, tag, 0); end >= 0 {
		return d.buf[start:end], end
	}
	return d.str(p, tag, segmentTag)
}

func (d *BERReader) appendSegments(joined []byte, p int, tag, segmentTag Tag) ([]byte, int) {
	outer, p := d.Enter(p, tag)
	for p >= 0 && d.Peek(p) != 0 {
		constructed, length, next := d.expect(p, segmentTag)
		switch {
		case next < 0:
			return nil, next
		case constructed:
			joined, p = d.appendSegments(joined, p, segmentTag, segmentTag)
			continue
		case segmentTag != bitStringTag:
			joined = append(joined, d.buf[next:next+length]...)
		case length == 0 || joined[0] != 0 || length == 1 && d.buf[next] != 0:
			return nil, d.invalid(p, &mismatch{"whole octets in all segments but the last", "unused bits, or no count of them"})
		default:
			joined[0] = d.buf[next]
			joined = append(joined, d.buf[next+1:next+length]...)
		}
		p = next + length
	}
	return joined, d.Leave(outer, p)
}

// Octets reads an OCTET STRING (X.690 8.7).
func (d *BERReader) Octets(p int, tag Tag, size Size) ([]byte, int) {
	data, next := d.str(p, tag, octetStringTag)
	if !size.Holds(len(data)) {
		next = d.outside(p, next, size.mismatch(len(data)))
	}
	return data, next
}

// Array reads an OCTET STRING of just the size of array.
func (d *BERReader) Array(p int, tag Tag, array []byte) int {
	data, next := d.uncopiedStr(p, tag, octetStringTag)
	copy(array, data)
	if len(data) != len(array) {
		return d.outside(p, next, Size{Min: len(array), Max: len(array)}.mismatch(len(data)))
	}
	return next
}

// bits returns the BIT STRING (X.690 8.6, 11.2) from p to next, whose contents are data. It may have its unused bits set.
func (d *BERReader) bits(p int, data []byte, next int, size Size, named bool) (s asn1.BitString, _ int) {
	switch {
	case next < 0:
		return s, next
	case len(data) == 0:
		return s, d.invalid(p, badUnusedBits(0, 0))
	case data[0] > 7 || len(data) == 1 && data[0] != 0:
		return s, d.invalid(p, badUnusedBits(len(data), int(data[0])))
	}
	s = asn1.BitString{Bytes: data[1:], Len: 8*len(data) - 8 - int(data[0])}
	if d.Strict() && (data[0] != 0 && lastOctet(s) != data[len(data)-1] || named && trimBits(s).Len != s.Len) {
		return s, d.invalid(p, &mismatch{"unused bits that are zero, and no trailing zero among named bits, as DER requires", "otherwise"})
	}
	if named && s.Len > size.Max {
		s.Len = max(trimBits(s).Len, size.Max)
	}
	switch {
	case s.Len <= size.Max && (s.Len >= size.Min || named):
		return s, next
	case size.Min == size.Max: // which Go may hold as a number of just those bits
		return s, d.invalid(p, size.mismatch(s.Len))
	}
	return s, d.outside(p, next, size.mismatch(s.Len))
}

// Bits reads a BIT STRING. One of named bits and a fixed size is filled up with zeros.
func (d *BERReader) Bits(p int, tag Tag, size Size, named bool) (asn1.BitString, int) {
	data, next := d.str(p, tag, bitStringTag)
	s, next := d.bits(p, data, next, size, named)
	if next < 0 {
		return asn1.BitString{}, next
	}
	if s.Len%8 == 0 && s.Len >= size.Min {
		s.Bytes = slices.Clip(s.Bytes[:s.Len/8])
		return s, next
	}
	kept := asn1.BitString{Len: s.Len}
	if size.Min == size.Max {
		kept.Len = size.Min
	}
	if !d.Affords(kept.Len/8, 1) {
		return asn1.BitString{}, d.OutOfMemory(p)
	}
	kept.Bytes = d.bytes((kept.Len + 7) / 8)
	copy(kept.Bytes, s.Bytes[:s.Len/8])
	if s.Len%8 != 0 {
		kept.Bytes[s.Len/8] = lastOctet(s)
	}
	return kept, next
}

// Word reads a BIT STRING of n bits, at most 64, as a number.
func (d *BERReader) Word(p int, tag Tag, n int, named bool) (uint64, int) {
	data, next := d.uncopiedStr(p, tag, bitStringTag)
	s, next := d.bits(p, data, next, Size{Min: n, Max: n}, named)
	if next < 0 {
		return 0, next
	}
	return toWord(s.Bytes, s.Len) << (n - s.Len), next
}

// Text reads a character string or a time (X.690 8.23, 8.25).
func (d *BERReader) Text(p int, tag Tag, t *Text) (string, int) {
	data, next := d.str(p, tag, octetStringTag)
	if next < 0 {
		return "", next
	}
	s, bad := t.fromOctets(&d.Memory, data)
	if bad != nil {
		return s, d.sound(p, next, bad)
	}
	_, bad = t.check(s, d.rule)
	if bad == nil {
		return s, next
	}
	next = d.outside(p, next, bad)
	if next < 0 {
		return s, next
	}
	return t.mended(&d.Memory, s), next
}
