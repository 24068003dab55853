package wire

import (
	"fmt"
	"strconv"
	"unsafe"

	"github.com/busyhour/busyhour/asn1"
)

// fragment is the unit in which PER sends long strings and lists (X.691 11.9.3.8).
const fragment = 16 << 10

// length reads a length that has no upper bound (X.691 11.9.3.5, X.696 8.6),
// and reports whether it is that of a fragment, which another length follows.
func (d *PackedReader) length(p int) (n int, more bool, next int) {
	p = d.align(p)
	w := d.Peek(p)
	first := int(w >> 56)
	switch {
	case p < 0 || p+8 > d.End:
		return 0, false, d.short(p, 8)
	case first < 0x80:
		return first, false, p + 8
	case d.rule == asn1.OER:
		n, next = d.smallUnsigned(p+8, first&0x7f)
		return n, false, next
	case first < 0xc0:
		return int(w >> 48 & 0x3fff), false, d.Skip(p, 16)
	case first == 0xc0 || first > 0xc4:
		return 0, false, d.invalid(p, &mismatch{"a length", fmt.Sprintf("the octet %02x", first)})
	}
	return (first & 7) * fragment, true, p + 8
}

// smallUnsigned reads a count of the given octets, which stops growing at maxInput.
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

// counted reads a length that PER sends as a constrained whole number.
func (d *PackedReader) counted(p int, size Size) (n, next int) {
	width, aligned, _ := WholeField(d.rule, uint64(size.Max-size.Min))
	if aligned {
		p = (p + 7) &^ 7
	}
	if p < 0 || p+width > d.End {
		return 0, d.short(p, width)
	}
	n = size.Min + int(d.Peek(p)>>1>>((63-width)&63))
	if n > size.Max {
		return n, d.wrongSize(p, p+width, size, n)
	}
	return n, p + width
}

// wrongSize is outside for a size of n. In the root of an extensible
// size that is not tolerable, since it would be written again as an extension.
func (d *PackedReader) wrongSize(p, next int, size Size, n int) int {
	return d.outside(p, next, size.mismatch(n), !size.Extensible)
}

// effective reads the extension bit, if size has one, and returns the bounds that then hold.
func (d *PackedReader) effective(p int, size Size) (Size, int) {
	if !size.Extensible {
		return size, p
	}
	if d.Peek(p)>>63 != 0 {
		size = anySize
	}
	return size, d.Skip(p, 1)
}

// Items reads what stands before the next batch of a list's elements.
func (d *PackedReader) Items(l *Listing, p int) int {
	start, first := p, !l.started
	if first {
		l.started = true
		l.Size, p = d.effective(p, l.Size)
	}
	var n int
	var more bool
	switch {
	case d.rule == asn1.OER: // X.696 17.2
		if first {
			n, _, p = d.length(p)
			l.left, p = d.smallUnsigned(p, n)
			if !l.Size.Holds(l.left) {
				p = d.wrongSize(start, p, l.Size, l.left)
			}
		}
		n = min(l.left, batch)
		l.left -= n
		more = l.left > 0
	case l.Size.IsCounted():
		n, p = d.counted(p, l.Size)
	default:
		n, more, p = d.length(p)
		if total := l.To + n; total > l.Size.Max || !more && total < l.Size.Min {
			p = d.wrongSize(start, p, l.Size, total)
			l.Size = anySize // once is enough
		}
	}
	n = d.Claim(p, n, l.MinBits)
	if n < 0 {
		return failed
	}
	l.From, l.To, l.Done = l.To, l.To+n, !more
	return p
}

// Trusted is how many elements that take bits may be allocated without a Claim.
const Trusted = 32

// Claim returns how many of n elements to allocate, when each takes at least
// minBits: all, or as many as it takes to find where the input ends. It
// returns a negative number after a fault.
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
		d.empty += n
		if d.empty > d.maxEmpty {
			d.record(asn1.ErrLimit, d.Offset(p), &mismatch{
				fmt.Sprintf("at most %d elements that take no bits (raise MaxEmptyElements, or --max-empty)", d.maxEmpty), "more"})
			return failed
		}
		return n
	}
	n = min(n, (d.End-p)/minBits+1)
	// Lists within lists could each promise the same bits, down to the depth limit.
	d.claimed += n * minBits / 8
	if d.claimed > 8*d.inputSize+batch {
		return d.invalid(p, &mismatch{"lists that fit the message", strconv.Itoa(n) + " more elements"})
	}
	return n
}

// SetList makes the slice at list, of any type, that of n elements, and returns p.
// If elements is nil, the message could not afford them, and it fails.
//
//go:noinline
func (d *PackedReader) SetList(p int, list, elements unsafe.Pointer, n int) int {
	if elements == nil {
		return d.OutOfMemory(p)
	}
	*(*[]byte)(list) = octetsAt(elements, n) // all slices are laid out alike
	return p
}

// fragments reads units of the given bits, after one length or several.
func (d *PackedReader) fragments(p, unit int) (data []byte, n, next int) {
	n, more, next := d.length(p)
	if !more {
		end := d.skipUnits(next, n, unit)
		if end < 0 || d.reserve(p, n*unit>>3) < 0 {
			return nil, 0, failed
		}
		return d.copyBits(next, n*unit), n, end
	}
	// The first pass finds the size, and that it is all there.
	for next = d.skipUnits(next, n, unit); more && next >= 0; {
		var part int
		part, more, next = d.length(next)
		n, next = n+part, d.skipUnits(next, part, unit)
	}
	if next < 0 || d.reserve(p, n*unit>>3) < 0 {
		return nil, 0, failed
	}
	data = d.bytes((n*unit + 7) >> 3)
	for at := 0; at < len(data); {
		var part int
		part, _, p = d.length(p)
		d.copyTo(unsafe.Pointer(&data[at]), p, part*unit) // every fragment but the last is whole words
		p, at = p+part*unit, at+(part*unit+7)>>3
	}
	return data, n, next
}

func (d *PackedReader) skipUnits(p, n, unit int) int {
	if unit == 0 && d.Claim(p, n, 0) < 0 {
		return failed
	}
	return d.Skip(p, n*unit)
}

// perString reads a string of units of the given bits, in PER (X.691 16, 17, 30.5).
// A variable length is followed by padding if the string can be padFrom bits long.
func (d *PackedReader) perString(p int, size Size, unit, padFrom int) (data []byte, n, next int) {
	// The usual string has a short length in the root of its size, and is all there.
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
	size, p = d.effective(p, size)
	return d.units(p, size, unit, padFrom)
}

// units is perString after any extension bit.
func (d *PackedReader) units(p int, size Size, unit, padFrom int) (data []byte, n, next int) {
	if !size.IsCounted() {
		data, n, next = d.fragments(p, unit)
		if !size.Holds(n) {
			next = d.wrongSize(p, next, size, n)
		}
		return data, n, next
	}
	n, p = d.counted(p, size)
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

// padsBefore reports whether APER aligns a string of n units whose size is counted.
func padsBefore(size Size, n, unit, padFrom int) bool {
	if size.Min == size.Max {
		return n*unit > 16
	}
	return n > 0 && size.Max*unit >= padFrom
}
