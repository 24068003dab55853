package wire

import (
	"fmt"

	"github.com/busyhour/busyhour/asn1"
)

// These stand in for the outer End of an unusual open type.
const (
	reassembled = -1 // from fragments
	cutShort    = -2 // by the end of the input
)

// Open enters an open type (X.691 11.2, X.696 30). It returns what Close needs, and where the value begins.
func (d *PackedReader) Open(p int) (outer, next int) {
	p = d.align(p)
	if outer, ok := d.OpenShort(p+8, int(d.Peek(p)>>56)); ok {
		return outer, p + 8
	}
	return d.openLong(p)
}

// OpenShort is Open for a value of n octets at p, if n was a length of one octet. It is small
// enough to be inlined. If it reports false, the caller must call Open with the position of that octet.
func (d *PackedReader) OpenShort(p, n int) (outer int, ok bool) {
	outer = d.End
	end := p + 8*n
	if n >= 0x80 || end > outer || p < 0 {
		return 0, false
	}
	d.End = end
	d.opened++
	return outer, true
}

func (d *PackedReader) openLong(p int) (outer, next int) {
	n, more, next := d.length(p)
	if !more {
		// Going on into what there is of it finds the field at which the input ends, and reads all before.
		if next >= 0 && 8*n > d.End-next && d.opened == 0 {
			return cutShort, next
		}
		end := d.Skip(next, 8*n)
		if end < 0 {
			return 0, end
		}
		outer, d.End = d.End, end
		d.opened++
		return outer, next
	}
	data, _, resume := d.fragments(p, 8)
	// Each level is a copy, so a value nested in itself could fill memory many times over.
	d.claimed += len(data)
	if resume >= 0 && d.claimed > 8*d.inputSize+batch {
		d.record(asn1.ErrLimit, d.Offset(p), &mismatch{"at most 8 levels of fragmented open types", "more"})
	}
	if d.err != nil {
		return 0, failed
	}
	d.outer = &joined{d.window, d.End, next, resume, d.outer}
	d.window = windowOn(data)
	d.End = 8 * len(data)
	d.opened++
	return reassembled, 0
}

// ExpectedIE reads in APER the id of 16 bits, the criticality of 2 and the length that begin an element, and
// enters its value. It does so for a short element that comes as the set has it. For any other it returns the slot -1.
// Code that v1.0.0 generated calls it.
func (d *PackedReader) ExpectedIE(r *IEReader, set *IESet, p int) (slot, outer, next int) {
	at := (p + 7) &^ 7
	w := d.Peek(at)
	id, criticality, n := int64(w>>48), int64(w>>46&3), int(w>>32&0xff)
	end := at + 32 + 8*n
	if n >= 0x80 || end > d.End {
		return -1, 0, p
	}
	ies := set.IEs
	for slot := r.next; uint(slot) < uint(len(ies)); slot++ {
		if ie := &ies[slot]; ie.ID == id && ie.Criticality == criticality {
			r.next = slot + 1
			r.Seen.set(slot)
			outer, d.End = d.End, end
			d.opened++
			return slot, outer, at + 32
		}
	}
	return -1, 0, p
}

// Close leaves an open type whose value ended at p. If p has failed, or
// Close does, the reader stays in the open type, for Salvage.
func (d *PackedReader) Close(outer, p int) int {
	if next, ok := d.CloseUsual(outer, p); ok {
		return next
	}
	return d.closeSlowly(outer, p)
}

// CloseUsual is the part of Close that can be inlined. If it reports false, the caller must call Close.
func (d *PackedReader) CloseUsual(outer, p int) (next int, ok bool) {
	end := d.End
	if uint(end-p) >= 8 || outer < 0 {
		return p, false
	}
	d.opened--
	d.End = outer
	return end, true
}

func (d *PackedReader) closeSlowly(outer, p int) int {
	if p < 0 {
		return p
	}
	if outer == cutShort {
		d.record(asn1.ErrTruncated, d.End, &mismatch{"the rest of an open type", "the end of the input"})
		return failed
	}
	// Zeros are padding. Anything else is content that we would lose.
	for ; d.End-p >= 8; p += 8 {
		if d.Peek(p)>>56 != 0 {
			return d.invalid(p, &mismatch{"the end of the open type", count(d.End-p, "more bit")})
		}
	}
	return d.leave(outer)
}

// leave returns from an open type to what is around it.
func (d *PackedReader) leave(outer int) int {
	d.opened--
	if j := d.outer; outer == reassembled {
		d.window, d.End, d.outer = j.window, j.end, j.outer
		return j.resume
	}
	end := d.End
	d.End = outer
	return end
}

// Salvage deals with an open type whose value began at start, and has failed. A lenient
// decoding gets its octets and the position after it. A strict one has failed for good.
//
//go:noinline
func (d *PackedReader) Salvage(outer, start int) (asn1.Raw, int) {
	if outer == cutShort || !d.forgiveOpenType(d.Offset(start), (d.End-start)>>3) {
		return asn1.Raw{}, failed
	}
	raw, end := d.Raw(start)
	if end < 0 {
		return raw, end
	}
	return raw, d.leave(outer)
}

// SalvageAlternative is Salvage for an addition to a CHOICE, which it keeps
// in *u. Index is its place among the additions, or in OER its tag.
//
//go:noinline
func (d *PackedReader) SalvageAlternative(outer, start, index int, u **Unknown) int {
	raw, next := d.Salvage(outer, start)
	if next >= 0 && !d.keep(u, index, raw.Bytes) {
		return d.OutOfMemory(next)
	}
	return next
}

// Raw reads the rest of the open type that has been entered.
func (d *PackedReader) Raw(p int) (asn1.Raw, int) {
	if d.reserve(p, (d.End-p)>>3) < 0 {
		return asn1.Raw{}, failed
	}
	return asn1.Raw{Rule: d.rule, Bytes: d.copyBits(p, d.End-p)}, d.End
}

// Any reads a whole open type without looking into it.
func (d *PackedReader) Any(p int) ([]byte, int) {
	at := d.align(p)
	w := d.Peek(at)
	n := int(w >> 56)
	at += 8
	if n >= 0x80 {
		n = int(w >> 48 & 0x7fff)
		at += 8
		if n >= fragment || d.rule == asn1.OER || !d.Affords(n, 1) {
			return d.anyLong(p)
		}
	}
	next := at + 8*n
	if p < 0 || next > d.End {
		return d.anyLong(p)
	}
	if at&7 == 0 && n > 0 {
		if to := d.Cut(uintptr(n)); to != nil {
			data := octetsAt(to, n)
			copy(data, octetsAt(d.octetAt(at), n))
			return data, next
		}
	}
	return d.copyBits(at, 8*n), next
}

func (d *PackedReader) anyLong(p int) ([]byte, int) {
	data, _, next := d.fragments(p, 8)
	return data, next
}

// Additions follows the extension additions of a SEQUENCE or SET.
type Additions struct {
	Index int // of the known addition that has been entered, or -1 when there are no more

	bitmap, length, known int
	outer, start          int // of the addition that has been entered
}

// FirstAddition reads the extension bitmap (X.691 19.7, X.696 16.4) of a type
// that knows so many additions, and goes on as NextAddition does.
func (d *PackedReader) FirstAddition(a *Additions, p, known int, u **Unknown) int {
	a.Index, a.known = -1, known
	switch w := d.Peek(p); {
	case d.rule == asn1.OER:
		a.length, a.bitmap, p = d.octetBits(p)
	case w>>63 == 0:
		a.length, a.bitmap = int(w>>57)+1, p+7
		p = d.Skip(p, 7+a.length)
	default:
		var more bool
		a.length, more, a.bitmap = d.length(d.Skip(p, 1))
		if more {
			return d.invalid(p, &mismatch{"fewer than 16384 additions", "a fragment of them"})
		}
		p = d.Skip(a.bitmap, a.length)
	}
	if p >= 0 && a.length > known {
		kept := d.unknown(u)
		kept.rule, kept.bitmap = d.rule, a.length
	}
	return d.seekAddition(a, p, u)
}

// UnknownAdditions reads the bitmap and the additions of a type that knows none, and keeps them in *u.
//
//go:noinline
func (d *PackedReader) UnknownAdditions(p int, u **Unknown) int {
	return d.FirstAddition(new(Additions), p, 0, u)
}

// NextAddition leaves the addition that ended at p, and enters the next known one.
// Those that are not known it keeps in *u. Code that v1.0.0 generated calls it.
func (d *PackedReader) NextAddition(a *Additions, p int, u **Unknown) int {
	return d.seekAddition(a, d.Close(a.outer, p), u)
}

// CloseAddition is NextAddition for a caller that can go on after a broken
// addition, in which case p has failed. If a lenient decoding has kept the octets of
// one in *u, CloseAddition returns its index, and the caller must drop what it decoded.
// Otherwise it returns -1.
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

// AddedAlternative reads, after the extension bit, which addition to a PER
// CHOICE follows (X.691 23.8). It enters one of the known, and keeps any other
// in *u and returns -1 for it.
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
		number = 0
		for octet := uint64(0x80); octet >= 0x80 && number <= MaxTagNumber; number = number<<7 | octet&0x7f {
			octet, next = d.Field(next, 8)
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

// OtherAlternative deals with the OER tag, ending at p, that no alternative
// has. It keeps the value in *u, or fails if u is nil.
func (d *PackedReader) OtherAlternative(p int, tag Tag, u **Unknown) int {
	if p < 0 || u == nil {
		return d.sound(p-8, p, &mismatch{"the tag of an alternative", fmt.Sprint(tag)})
	}
	return d.keepUnknown(p, int(int32(tag)), u)
}

// keepUnknown keeps in *u the open type at p, as the addition or alternative with that index.
func (d *PackedReader) keepUnknown(p, index int, u **Unknown) int {
	data, next := d.Any(p)
	if !d.keep(u, index, data) && next >= 0 {
		return d.OutOfMemory(p)
	}
	return next
}
