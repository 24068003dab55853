package wire

import (
	"fmt"

	"github.com/busyhour/busyhour/asn1"
)

// Additions is the state of a reader among the extension additions of a SEQUENCE or SET. They
// follow the root members: first a bitmap, and then an open type for each bit that is set.
type Additions struct {
	Index int // the index of the known addition that has been entered, or -1 when there are no more

	bitmap int // the position of the sender's bitmap
	length int // its number of bits
	known  int // how many additions the type has

	outer, start int // what Open returned for the addition that has been entered
}

// FirstAddition reads the extension bitmap (X.691 19.7, X.696 16.4) of a type that has the given
// number of known additions. It then enters the first known addition that is present, as
// NextAddition does.
func (d *PackedReader) FirstAddition(a *Additions, p, known int, u **Unknown) int {
	a.Index = -1
	a.known = known
	switch w := d.Peek(p); {
	case d.rule == asn1.OER:
		a.length, a.bitmap, p = d.octetBits(p)
	case w>>63 == 0:
		// A zero, and six bits that hold the length less one.
		a.length = int(w>>57) + 1
		a.bitmap = p + 7
		p = d.Skip(p, 7+a.length)
	default:
		var more bool
		a.length, more, a.bitmap = d.length(d.Skip(p, 1))
		if more {
			return d.invalid(p, &mismatch{"fewer than 16384 additions", "a fragment of them"})
		}
		p = d.Skip(a.bitmap, a.length)
	}

	// Remember a longer bitmap, so that the value is encoded again in the same bits.
	if p >= 0 && a.length > known {
		kept := d.ensureUnknown(u)
		kept.rule = d.rule
		kept.bitmap = a.length
	}
	return d.seekAddition(a, p, u)
}

// UnknownAdditions reads the bitmap and the additions of a type that knows none, and keeps them in *u.
//
//go:noinline
func (d *PackedReader) UnknownAdditions(p int, u **Unknown) int {
	return d.FirstAddition(new(Additions), p, 0, u)
}

// NextAddition leaves the addition that ended at p, and enters the next known one. It keeps unknown
// additions in *u. Only code that v1.0.0 generated calls it.
func (d *PackedReader) NextAddition(a *Additions, p int, u **Unknown) int {
	return d.seekAddition(a, d.Close(a.outer, p), u)
}

// CloseAddition is like NextAddition, for a caller that can recover from a broken addition. In that
// case p is negative.
//
// If a lenient decoding has kept the addition's octets in *u, broken is its index, and the caller
// must discard what it decoded of it. Otherwise broken is -1.
func (d *PackedReader) CloseAddition(a *Additions, p int, u **Unknown) (broken, next int) {
	broken = -1
	p = d.Close(a.outer, p)
	if p < 0 {
		p = d.SalvageAlternative(a.outer, a.start, a.Index, u)
		if p >= 0 {
			broken = a.Index
		}
	}
	return broken, d.seekAddition(a, p, u)
}

// seekAddition enters the first known addition after a.Index that is present. It keeps unknown
// additions in *u.
func (d *PackedReader) seekAddition(a *Additions, p int, u **Unknown) int {
	for i := a.Index + 1; i < a.length && p >= 0; i++ {
		switch {
		case d.Peek(a.bitmap+i)>>63 == 0:
		case i >= a.known:
			p = d.keepUnknown(p, i, u)
		default:
			a.outer, p = d.Open(p)
			if p >= 0 {
				a.Index = i
				a.start = p
				return p
			}
		}
	}
	a.Index = -1
	return p
}

// AddedAlternative reads the index of an addition to a PER CHOICE (X.691 23.8). The caller has read
// the extension bit. If the addition is known, AddedAlternative enters it. Otherwise it keeps it in
// *u, and returns the index -1.
func (d *PackedReader) AddedAlternative(p, known int, u **Unknown) (index, outer, next int) {
	index, p = d.smallIndex(d.Skip(p, 0))
	if index >= known {
		return -1, 0, d.keepUnknown(p, index, u)
	}
	outer, next = d.Open(p)
	if next < 0 {
		index = -1
	}
	return index, outer, next
}

// Tag reads the tag of an OER CHOICE's alternative (X.696 8.7).
func (d *PackedReader) Tag(p int) (Tag, int) {
	first, next := d.Field(p, 8)
	number := first & 0x3f
	if number == 0x3f {
		// A larger number follows, seven bits in each octet.
		number = 0
		octet := uint64(0x80)
		for octet >= 0x80 && number <= MaxTagNumber {
			octet, next = d.Field(next, 8)
			number = number<<7 | octet&0x7f
		}
	}
	if next >= 0 && number > MaxTagNumber {
		next = d.invalid(p, &mismatch{"a tag", "a number too large for one"})
	}
	if next < 0 {
		return badTag, next
	}
	return Tag(first>>6<<30 | number), next
}

// OtherAlternative handles an OER tag that no alternative has, and that ends at p. It keeps the
// value in *u, or fails if u is nil.
func (d *PackedReader) OtherAlternative(p int, tag Tag, u **Unknown) int {
	if p < 0 || u == nil {
		return d.failIfBad(p-8, p, &mismatch{"the tag of an alternative", fmt.Sprint(tag)})
	}
	return d.keepUnknown(p, int(int32(tag)), u)
}

// keepUnknown keeps in *u the open type at p, as the addition or alternative with that index.
func (d *PackedReader) keepUnknown(p, index int, u **Unknown) int {
	data, next := d.Any(p)
	isKept := d.keepAddition(u, index, data)
	if !isKept && next >= 0 {
		return d.OutOfMemory(p)
	}
	return next
}
