package wire

import (
	"fmt"
	"strconv"
	"unsafe"

	"github.com/busyhour/busyhour/asn1"
)

// A length with no upper bound, or with one of 64K or more, has one of these forms:
//
//	PER  0nnnnnnn             0 to 127                       X.691 11.9.3.6
//	     10nnnnnn nnnnnnnn    up to 16383                    X.691 11.9.3.7
//	     11000mmm             a fragment of m times 16K,     X.691 11.9.3.8
//	                          and then another length
//	OER  0nnnnnnn             0 to 127                       X.696 8.6
//	     1kkkkkkk, k octets   any length
//
// With a smaller upper bound, PER sends the length as a constrained whole number.

const (
	// fragmentSize is the unit in which PER sends long strings and lists (X.691 11.9.3.8).
	fragmentSize = 16 << 10
	// maxFragments is the most units that one fragment has.
	maxFragments = 4

	// longLength is the smallest length that does not fit one octet, in PER, OER and BER alike.
	// It is also the flag in the first octet of such a length.
	longLength = 0x80
	// fragmentLength is the flag in the first octet of a PER fragment.
	fragmentLength = 0xc0
)

// length reads a length that has no upper bound (X.691 11.9.3.5, X.696 8.6). It sets more if that
// is the length of a fragment, which another length follows.
func (d *PackedReader) length(p int) (n int, more bool, next int) {
	p = d.align(p)
	w := d.Peek(p)
	first := int(w >> 56)
	switch {
	case p < 0 || p+8 > d.End:
		return 0, false, d.tooShort(p, 8)
	case first < longLength:
		return first, false, p + 8
	case d.rule == asn1.OER:
		n, next = d.smallUnsigned(p+8, first&0x7f)
		return n, false, next
	case first < fragmentLength:
		return int(w >> 48 & 0x3fff), false, d.Skip(p, 16)
	case first == fragmentLength || first > fragmentLength+maxFragments:
		return 0, false, d.invalid(p, &mismatch{"a length", fmt.Sprintf("the octet %02x", first)})
	}
	return (first & 7) * fragmentSize, true, p + 8
}

// smallUnsigned reads an OER count that takes the given number of octets. A count above maxInput is
// returned as maxInput, which no input can satisfy.
func (d *PackedReader) smallUnsigned(p, octets int) (n, next int) {
	if octets == 0 && p >= 0 {
		return 0, d.invalid(p, &mismatch{"a number", "no octets"})
	}
	next = d.Skip(p, 8*octets)
	if next < 0 {
		return 0, next
	}
	for ; p < next; p += 8 {
		if n > maxInput>>8 {
			return maxInput, next
		}
		n = n<<8 | int(d.Peek(p)>>56)
	}
	return n, next
}

// constrainedLength reads a length that PER sends as a constrained whole number (X.691 11.9.3.3).
func (d *PackedReader) constrainedLength(p int, size Size) (n, next int) {
	width, aligned, _ := WholeField(d.rule, uint64(size.Max-size.Min))
	if aligned {
		p = (p + 7) &^ 7
	}
	if p < 0 || p+width > d.End {
		return 0, d.tooShort(p, width)
	}
	n = size.Min + int(d.Peek(p)>>1>>((63-width)&63))
	if n > size.Max {
		return n, d.wrongSize(p, p+width, size, n)
	}
	return n, p + width
}

// wrongSize calls violation for a size of n. A wrong size in the root of an extensible constraint
// is not tolerable, because an encoder would write it as an extension.
func (d *PackedReader) wrongSize(p, next int, size Size, n int) int {
	return d.violation(p, next, size.mismatch(n), !size.Extensible)
}

// effectiveSize reads the extension bit, if the size has one. It returns the bounds that apply to
// the length after it.
func (d *PackedReader) effectiveSize(p int, size Size) (Size, int) {
	if !size.Extensible {
		return size, p
	}
	if d.Peek(p)>>63 != 0 {
		size = anySize
	}
	return size, d.Skip(p, 1)
}

// Items reads the count that precedes the next batch of a list's elements, and updates l.
// The caller then reads the elements from l.From to l.To, and calls Items again unless l.Done is set.
func (d *PackedReader) Items(l *Listing, p int) int {
	start := p
	isFirst := !l.started
	if isFirst {
		l.started = true
		l.Size, p = d.effectiveSize(p, l.Size)
	}

	var n int
	var more bool
	switch {
	case d.rule == asn1.OER:
		// OER has one count for the whole list (X.696 17.2), so the batches are ours.
		if isFirst {
			n, _, p = d.length(p)
			l.left, p = d.smallUnsigned(p, n)
			if !l.Size.Holds(l.left) {
				p = d.wrongSize(start, p, l.Size, l.left)
			}
		}
		n = min(l.left, maxBatch)
		l.left -= n
		more = l.left > 0
	case l.Size.IsCounted():
		n, p = d.constrainedLength(p, l.Size)
	default:
		n, more, p = d.length(p)
		if total := l.To + n; total > l.Size.Max || !more && total < l.Size.Min {
			p = d.wrongSize(start, p, l.Size, total)
			l.Size = anySize // so that later fragments do not report it again
		}
	}

	n = d.Claim(p, n, l.MinBits)
	if n < 0 {
		return failed
	}
	l.advance(n, !more)
	return p
}

// Trusted is how many elements a decoder may allocate without calling Claim, if each takes at least one bit.
const Trusted = 32

// Claim checks a count of n elements before they are allocated. Each element takes at least
// minBits. Claim returns how many to allocate, or a negative number after an error.
//
// If the input is too short for all n, it returns one more than can fit. Decoding then fails in the
// element where the input ends, which gives the better error.
//
//go:noinline
func (d *PackedReader) Claim(p, n, minBits int) int {
	if n <= Trusted && minBits > 0 && p >= 0 {
		return n
	}
	switch {
	case p < 0:
		return failed
	case minBits == 0:
		// The input does not bound the number of such elements, so they have a limit of their own.
		d.emptyElements += n
		if d.emptyElements > d.maxEmptyElements {
			expected := fmt.Sprintf("at most %d elements that take no bits (raise MaxEmptyElements, or --max-empty)", d.maxEmptyElements)
			d.record(asn1.ErrLimit, d.Offset(p), &mismatch{expected, "more"})
			return failed
		}
		return n
	}
	n = min(n, (d.End-p)/minBits+1)

	// Nested lists could each claim the same bits, at every level down to the depth limit.
	d.claimed += n * minBits / 8
	if d.hasClaimedTooMuch() {
		return d.invalid(p, &mismatch{"lists that fit the message", strconv.Itoa(n) + " more elements"})
	}
	return n
}

// hasClaimedTooMuch reports whether the claims of lists and open types add up to many times the input.
func (d *PackedReader) hasClaimedTooMuch() bool {
	const mostTimes = 8
	return d.claimed > mostTimes*d.inputSize+maxBatch
}

// SetList sets the slice that list points to, of any type, to the n elements at elements. It
// returns p. If elements is nil, the message could not afford them, and SetList fails.
//
//go:noinline
func (d *PackedReader) SetList(p int, list, elements unsafe.Pointer, n int) int {
	if elements == nil {
		return d.OutOfMemory(p)
	}
	*(*[]byte)(list) = octetsAt(elements, n) // all slices are laid out alike
	return p
}

// fragments reads a length that has no upper bound, and a copy of the n units that it counts. If
// they come in fragments, it joins them. Each unit has the given number of bits.
func (d *PackedReader) fragments(p, unit int) (data []byte, n, next int) {
	n, more, next := d.length(p)
	if !more {
		end := d.skipUnits(next, n, unit)
		if end < 0 || d.checkMemory(p, n*unit>>3) < 0 {
			return nil, 0, failed
		}
		return d.copyBits(next, n*unit), n, end
	}

	// The first pass adds up the lengths, and checks that every fragment is there.
	next = d.skipUnits(next, n, unit)
	for more && next >= 0 {
		var part int
		part, more, next = d.length(next)
		n += part
		next = d.skipUnits(next, part, unit)
	}
	if next < 0 || d.checkMemory(p, n*unit>>3) < 0 {
		return nil, 0, failed
	}

	// The second pass copies. Every fragment but the last is a whole number of words.
	data = d.bytes((n*unit + 7) >> 3)
	for at := 0; at < len(data); {
		var part int
		part, _, p = d.length(p)
		d.copyTo(unsafe.Pointer(&data[at]), p, part*unit)
		p += part * unit
		at += (part*unit + 7) >> 3
	}
	return data, n, next
}

// skipUnits skips n units of the given number of bits. Units of no bits count as empty elements.
func (d *PackedReader) skipUnits(p, n, unit int) int {
	if unit == 0 && d.Claim(p, n, 0) < 0 {
		return failed
	}
	return d.Skip(p, n*unit)
}

// perString reads a PER string of n units, each of the given number of bits (X.691 16, 17, 30.5).
// See padsBefore for padFrom.
func (d *PackedReader) perString(p int, size Size, unit, padFrom int) (data []byte, n, next int) {
	// Fast path: the length is one short field. That field includes any extension bit, so a
	// set bit makes n too large, and the general code takes over.
	if width := size.shortLength(); width >= 0 && p >= 0 && unit > 0 {
		n = size.Min + int(d.Peek(p)>>1>>((63-width)&63))
		at := p + width
		if padsBefore(size, n, unit, padFrom) {
			at = d.align(at)
		}
		next = at + n*unit
		if n <= size.Max && next <= d.End && d.Affords(n*unit>>3, 1) {
			return d.copyBits(at, n*unit), n, next
		}
	}

	size, p = d.effectiveSize(p, size)
	return d.units(p, size, unit, padFrom)
}

// units is the general form of perString. The caller has read any extension bit.
func (d *PackedReader) units(p int, size Size, unit, padFrom int) (data []byte, n, next int) {
	if !size.IsCounted() {
		data, n, next = d.fragments(p, unit)
		if !size.Holds(n) {
			next = d.wrongSize(p, next, size, n)
		}
		return data, n, next
	}

	n, p = d.constrainedLength(p, size)
	if padsBefore(size, n, unit, padFrom) {
		p = d.align(p)
	}
	next = d.skipUnits(p, n, unit)
	if next < 0 {
		return nil, 0, failed
	}
	if !d.Affords(n*unit>>3, 1) {
		return nil, 0, d.OutOfMemory(p)
	}
	return d.copyBits(p, n*unit), n, next
}

// padsBefore reports whether APER puts padding before a string of n units that has a constrained length.
//
// A string of fixed size is aligned if it has more than 16 bits. Any other is aligned if it is not
// empty, and its size allows at least padFrom bits. That is 16 for character strings (X.691
// 30.5.7), and 0 for the others.
func padsBefore(size Size, n, unit, padFrom int) bool {
	if size.Min == size.Max {
		return n*unit > 16
	}
	return n > 0 && size.Max*unit >= padFrom
}
