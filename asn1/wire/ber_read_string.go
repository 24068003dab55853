package wire

import (
	"slices"

	"github.com/busyhour/busyhour/asn1"
)

// The universal tags that the segments of a string have.
const (
	bitStringTag   Tag = 3
	octetStringTag Tag = 4
)

// ownedString returns the contents of a string, in memory that the decoded value may keep. If the
// string came in segments, it joins them (X.690 8.6.4, 8.7.3). DER forbids segments (X.690 10.2).
// The contents of a BIT STRING begin with the count of unused bits.
func (d *BERReader) ownedString(p int, tag, segmentTag Tag) ([]byte, int) {
	if start, end := d.shortHeader(p, tag, 0); end >= 0 {
		return d.ownedCopy(start, end)
	}
	constructed, length, next := d.expect(p, tag)
	switch {
	case next < 0:
		return nil, next
	case !constructed:
		return d.ownedCopy(next, next+length)
	case d.Strict():
		return nil, d.invalid(p, &mismatch{"a primitive string, as DER requires", "a constructed one"})
	}

	// The size of the whole value is an upper bound for the joined segments.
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

// borrowedString is like ownedString, but the result may be a part of the input, and must not be kept.
func (d *BERReader) borrowedString(p int, tag, segmentTag Tag) ([]byte, int) {
	if start, end := d.shortHeader(p, tag, 0); end >= 0 {
		return d.buf[start:end], end
	}
	return d.ownedString(p, tag, segmentTag)
}

// appendSegments appends the contents of the segments of the constructed string at p. A segment may
// itself be constructed. For a BIT STRING, joined[0] is the latest segment's count of unused bits.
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
	data, next := d.ownedString(p, tag, octetStringTag)
	if !size.Holds(len(data)) {
		next = d.violation(p, next, size.mismatch(len(data)))
	}
	return data, next
}

// Array reads an OCTET STRING whose fixed size is len(array), into array.
func (d *BERReader) Array(p int, tag Tag, array []byte) int {
	data, next := d.borrowedString(p, tag, octetStringTag)
	copy(array, data)
	if len(data) != len(array) {
		return d.violation(p, next, Size{Min: len(array), Max: len(array)}.mismatch(len(data)))
	}
	return next
}

// bits checks the BIT STRING from p to next, whose contents are data, and returns it (X.690 8.6,
// 11.2). The result shares data, so its unused bits may be set.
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
		const expected = "unused bits that are zero, and no trailing zero among named bits, as DER requires"
		return s, d.invalid(p, &mismatch{expected, "otherwise"})
	}

	// Trailing zeros mean nothing where bits have names, so they cannot violate the size.
	if named && s.Len > size.Max {
		s.Len = max(trimBits(s).Len, size.Max)
	}
	switch {
	case s.Len <= size.Max && (s.Len >= size.Min || named):
		return s, next
	case size.Min == size.Max: // Not tolerable: the Go type may be a number of exactly those bits.
		return s, d.invalid(p, size.mismatch(s.Len))
	}
	return s, d.violation(p, next, size.mismatch(s.Len))
}

// Bits reads a BIT STRING. If it has named bits and a fixed size, it is extended to that size with zeros.
func (d *BERReader) Bits(p int, tag Tag, size Size, named bool) (asn1.BitString, int) {
	data, next := d.ownedString(p, tag, bitStringTag)
	s, next := d.bits(p, data, next, size, named)
	if next < 0 {
		return asn1.BitString{}, next
	}
	if s.Len%8 == 0 && s.Len >= size.Min {
		s.Bytes = slices.Clip(s.Bytes[:s.Len/8])
		return s, next
	}

	// Make a copy, in order to clear the unused bits or to add zeros.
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

// Word reads a BIT STRING of the fixed size n, at most 64, as a number.
func (d *BERReader) Word(p int, tag Tag, n int, named bool) (uint64, int) {
	data, next := d.borrowedString(p, tag, bitStringTag)
	s, next := d.bits(p, data, next, Size{Min: n, Max: n}, named)
	if next < 0 {
		return 0, next
	}
	return toWord(s.Bytes, s.Len) << (n - s.Len), next
}

// Text reads a character string or a time (X.690 8.23, 8.25).
func (d *BERReader) Text(p int, tag Tag, t *Text) (string, int) {
	data, next := d.ownedString(p, tag, octetStringTag)
	if next < 0 {
		return "", next
	}
	s, bad := t.fromOctets(&d.Memory, data)
	if bad != nil {
		return s, d.failIfBad(p, next, bad)
	}

	_, bad = t.check(s, d.rule)
	if bad == nil {
		return s, next
	}
	next = d.violation(p, next, bad)
	if next < 0 {
		return s, next
	}
	return t.repairUTF8(&d.Memory, s), next
}
