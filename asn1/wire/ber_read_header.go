package wire

import "unsafe"

// indefiniteLength is the length of contents that end with two zero octets.
const indefiniteLength = -1

// Peek returns the tag at p, or 0 at the end of the contents.
func (d *BERReader) Peek(p int) Tag {
	if uint(p) >= uint(d.frame.end) {
		return 0
	}
	first := d.at(p)
	class := Tag(first>>6) << 30
	if first&0x1f != 0x1f {
		return class | Tag(first&0x1f)
	}
	if p+2 < d.frame.end {
		second, third := d.at(p+1), d.at(p+2)
		if second-0x1f < 0x80-0x1f {
			return class | Tag(second)
		}
		if second > 0x80 && third < 0x80 {
			return class | Tag(second&0x7f)<<7 | Tag(third)
		}
	}
	tag, _ := d.identifier(p)
	return tag
}

// at returns the octet at p, which the caller knows to be within the frame.
func (d *BERReader) at(p int) byte {
	return *(*byte)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(d.buf)), p))
}

// usual returns where the contents of the value at p begin and end, if it has
// the tag and form, takes few octets to say so, and is all there. Nearly all
// values do. For any other, and so for every fault, it returns a negative end.
func (d *BERReader) usual(p int, tag Tag, form byte) (start, end int) {
	room, first, number := d.frame.end, tag.classBits()|form, tag.number()
	switch {
	case p < 0 || p+2 > room:
		return 0, -1
	case number < 0x1f && d.at(p) == first|byte(number):
		p++
	case number < 0x1f || p+3 > room || d.at(p) != first|0x1f:
		return 0, -1
	case number < 0x80 && d.at(p+1) == byte(number):
		p += 2
	case number >= 0x80 && p+4 <= room && d.at(p+1) == 0x80|byte(number>>7) && d.at(p+2) == byte(number)&0x7f && number < 1<<14:
		p += 3
	default:
		return 0, -1
	}
	end = p + 1 + int(int8(d.at(p)))
	if end <= p || end > room {
		end = -1
	}
	return p + 1, end
}

// identifier reads identifier octets (X.690 8.1.2). Like Head, it may read past the end of the contents.
func (d *BERReader) identifier(p int) (Tag, int) {
	buf := d.buf
	if uint(p) >= uint(len(buf)) {
		return 0, p
	}
	class, number := Tag(buf[p]>>6)<<30, Tag(buf[p]&0x1f)
	p++
	if number != 0x1f {
		return class | number, p
	}
	for number = 0; p < len(buf) && number <= MaxTagNumber>>7; p++ {
		number = number<<7 | Tag(buf[p]&0x7f)
		if buf[p] < 0x80 && number >= 0x1f {
			return class | number, p + 1
		}
		if number == 0 || buf[p] < 0x80 {
			break
		}
	}
	return badTag, p
}

// header reads identifier and length octets (X.690 8.1.3, 10.1), and sees that the
// contents are there. It lets a constructed value be cut short by the end of
// the input, so that all before the cut is read and the field is found.
func (d *BERReader) header(p int) (tag Tag, constructed bool, length, next int) {
	buf := d.buf[:d.frame.end]
	tag, next = d.identifier(p)
	switch {
	case p < 0:
		return 0, false, 0, failed
	case next >= len(buf):
		return 0, false, 0, d.short(p, "a tag and a length")
	case tag == badTag:
		return 0, false, 0, d.invalid(p, &mismatch{"a tag in its shortest form, of at most 30 bits", "a longer one"})
	}
	constructed, length = buf[p]&constructedBit != 0, int(buf[next])
	next++
	if length >= 0x80 {
		length, next = d.longLength(next, length&0x7f, constructed)
	}
	if next >= 0 && length > len(buf)-next && (!constructed || d.frame.isBounded()) {
		next = d.short(next, count(length, "octet")+" of contents")
	}
	return tag, constructed, length, next
}

func (d *BERReader) longLength(p, octets int, constructed bool) (length, next int) {
	switch {
	case octets == 0 && constructed && !d.Strict():
		return indefiniteLength, p
	case octets == 0:
		return 0, d.invalid(p-1, &mismatch{"a definite length", "the indefinite form"})
	case octets == 0x7f:
		return 0, d.invalid(p-1, &mismatch{"a length", "the reserved octet ff"})
	case octets > d.frame.end-p:
		return 0, d.short(p, "a length of "+count(octets, "octet"))
	}
	for _, octet := range d.buf[p : p+octets] {
		if length > maxInput>>8 {
			return maxInput, p + octets
		}
		length = length<<8 | int(octet)
	}
	if d.Strict() && (length < 0x80 || d.buf[p] == 0) {
		return 0, d.invalid(p-1, &mismatch{"a length in its shortest form, as DER requires", "a longer one"})
	}
	return length, p + octets
}

// expect is header for a value that must have the tag.
func (d *BERReader) expect(p int, tag Tag) (constructed bool, length, next int) {
	found, constructed, length, next := d.header(p)
	if p >= 0 && (found != tag || next < 0) && d.Peek(p) != tag && d.buf != nil {
		d.err = nil // a wrong tag says more than whatever follows it
		return false, 0, d.Unexpected(p, "the tag "+tag.String())
	}
	return constructed, length, next
}
