package wire

import "unsafe"

// indefiniteLength is the length of contents that end with two zero octets.
const indefiniteLength = -1

// Peek returns the tag of the value at p, or 0 at the end of the contents.
func (d *BERReader) Peek(p int) Tag {
	if uint(p) >= uint(d.frame.end) {
		return 0
	}
	first := d.at(p)
	class := Tag(first>>6) << 30
	if first&longTag != longTag {
		return class | Tag(first&longTag)
	}

	// Numbers of one or two further octets, in their shortest form, need no loop.
	if p+2 < d.frame.end {
		second, third := d.at(p+1), d.at(p+2)
		if second-longTag < 0x80-longTag {
			return class | Tag(second)
		}
		if second > 0x80 && third < 0x80 {
			return class | Tag(second&0x7f)<<7 | Tag(third)
		}
	}
	tag, _ := d.identifier(p)
	return tag
}

// at returns the octet at p without a bounds check. The caller must know that it lies within the frame.
func (d *BERReader) at(p int) byte {
	return *(*byte)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(d.buf)), p))
}

// shortHeader is the fast path for a header. It returns the bounds of the contents of the value at
// p, if all of these hold:
//
//   - the value has the given tag and form, where form is 0 or constructedBit;
//   - its identifier takes at most three octets, and its length one;
//   - its contents lie within the frame.
//
// Otherwise it returns a negative end, and records no error.
func (d *BERReader) shortHeader(p int, tag Tag, form byte) (start, end int) {
	limit := d.frame.end
	first := tag.classBits() | form
	number := tag.number()
	switch {
	case p < 0 || p+2 > limit:
		return 0, -1
	case number < longTag && d.at(p) == first|byte(number):
		p++
	case number < longTag || p+3 > limit || d.at(p) != first|longTag:
		return 0, -1
	case number < 0x80 && d.at(p+1) == byte(number):
		p += 2
	case number >= 0x80 && p+4 <= limit &&
		d.at(p+1) == 0x80|byte(number>>7) && d.at(p+2) == byte(number)&0x7f && number < 1<<14:
		p += 3
	default:
		return 0, -1
	}

	// As an int8, the first octet of a long length is negative, which makes end <= p.
	end = p + 1 + int(int8(d.at(p)))
	if end <= p || end > limit {
		end = -1
	}
	return p + 1, end
}

// identifier reads identifier octets (X.690 8.1.2), and returns badTag if they are invalid. Like
// Head, it may read past the end of the contents, but not past the input.
func (d *BERReader) identifier(p int) (Tag, int) {
	buf := d.buf
	if uint(p) >= uint(len(buf)) {
		return 0, p
	}
	class := Tag(buf[p]>>6) << 30
	number := Tag(buf[p] & longTag)
	p++
	if number != longTag {
		return class | number, p
	}
	for number = 0; p < len(buf) && number <= MaxTagNumber>>7; p++ {
		number = number<<7 | Tag(buf[p]&0x7f)
		if buf[p] < 0x80 && number >= longTag {
			return class | number, p + 1
		}
		if number == 0 || buf[p] < 0x80 {
			break
		}
	}
	return badTag, p
}

// header reads any identifier and length (X.690 8.1.3, 10.1), and checks that the contents are there.
//
// It allows the input to end inside a constructed value. The caller can then decode all that is
// there, and the error names the field in which the input ends.
func (d *BERReader) header(p int) (tag Tag, constructed bool, length, next int) {
	buf := d.buf[:d.frame.end]
	tag, next = d.identifier(p)
	switch {
	case p < 0:
		return 0, false, 0, failed
	case next >= len(buf):
		return 0, false, 0, d.tooShort(p, "a tag and a length")
	case tag == badTag:
		return 0, false, 0, d.invalid(p, &mismatch{"a tag in its shortest form, of at most 30 bits", "a longer one"})
	}

	constructed = buf[p]&constructedBit != 0
	length = int(buf[next])
	next++
	if length >= longLength {
		length, next = d.longLength(next, length&0x7f, constructed)
	}
	if next >= 0 && length > len(buf)-next && (!constructed || d.frame.isBounded()) {
		next = d.tooShort(next, plural(length, "octet")+" of contents")
	}
	return tag, constructed, length, next
}

// longLength reads the octets of a length in the long form, which begin at p. No octets at all
// means the indefinite form. A length above maxInput is returned as maxInput.
func (d *BERReader) longLength(p, octets int, constructed bool) (length, next int) {
	switch {
	case octets == 0 && constructed && !d.Strict():
		return indefiniteLength, p
	case octets == 0:
		return 0, d.invalid(p-1, &mismatch{"a definite length", "the indefinite form"})
	case octets == 0x7f:
		return 0, d.invalid(p-1, &mismatch{"a length", "the reserved octet ff"})
	case octets > d.frame.end-p:
		return 0, d.tooShort(p, "a length of "+plural(octets, "octet"))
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

// expect is like header, for a value that must have the given tag.
func (d *BERReader) expect(p int, tag Tag) (constructed bool, length, next int) {
	found, constructed, length, next := d.header(p)
	if p >= 0 && (found != tag || next < 0) && d.Peek(p) != tag && d.buf != nil {
		d.err = nil // A wrong tag is a more useful error than one in the length after it.
		return false, 0, d.Unexpected(p, "the tag "+tag.String())
	}
	return constructed, length, next
}
