package wire

import "github.com/busyhour/busyhour/asn1"

// Open normally returns the End around the open type. For two kinds of open type it returns one of
// these instead.
const (
	reassembledOpenType = -1 // It came in fragments, and is read from a copy.
	truncatedOpenType   = -2 // The input ends inside it.
)

// Open enters an open type (X.691 11.2, X.696 30). It reads the length, and moves End to the end of
// the value. It returns the outer End, which Close needs, and the position of the value.
func (d *PackedReader) Open(p int) (outer, next int) {
	p = d.align(p)
	outer, isOpen := d.OpenShort(p+8, int(d.Peek(p)>>56))
	if isOpen {
		return outer, p + 8
	}
	return d.openLong(p)
}

// OpenShort is the fast path of Open. The caller has read the first octet of the length, n, and p
// is the position after that octet. If OpenShort reports false, the caller must call Open with the
// position of the length.
func (d *PackedReader) OpenShort(p, n int) (outer int, ok bool) {
	outer = d.End
	end := p + 8*n
	if n >= 0x80 || end > outer || p < 0 {
		return 0, false
	}
	d.End = end
	d.openDepth++
	return outer, true
}

// openLong is the general form of Open, for a length of any form and for every error.
func (d *PackedReader) openLong(p int) (outer, next int) {
	n, isFragmented, next := d.length(p)
	if isFragmented {
		return d.openFragmented(p, next)
	}

	// Enter a truncated value anyway. That decodes all that is there, and finds the field in
	// which the input ends.
	if next >= 0 && 8*n > d.End-next && d.openDepth == 0 {
		return truncatedOpenType, next
	}
	end := d.Skip(next, 8*n)
	if end < 0 {
		return 0, end
	}
	outer = d.End
	d.End = end
	d.openDepth++
	return outer, next
}

// openFragmented enters an open type whose first length is at p, and whose value begins at start.
// It joins the fragments, and points the reader at the copy. So the value is read from position 0.
func (d *PackedReader) openFragmented(p, start int) (outer, next int) {
	data, _, resume := d.fragments(p, 8)

	// Each level is a copy, so a value nested in itself could fill memory many times over.
	d.claimed += len(data)
	if resume >= 0 && d.hasClaimedTooMuch() {
		d.record(asn1.ErrLimit, d.Offset(p), &mismatch{"at most 8 levels of fragmented open types", "more"})
	}
	if d.err != nil {
		return 0, failed
	}

	d.outer = &outerWindow{window: d.window, end: d.End, start: start, resume: resume, outer: d.outer}
	d.window = windowOn(data)
	d.End = 8 * len(data)
	d.openDepth++
	return reassembledOpenType, 0
}

// Close leaves an open type whose value ended at p, and returns the position after the open type.
// If p is negative or Close fails, the reader stays in the open type, so that the caller can call
// Salvage.
func (d *PackedReader) Close(outer, p int) int {
	next, isClosed := d.CloseUsual(outer, p)
	if isClosed {
		return next
	}
	return d.closeSlow(outer, p)
}

// CloseUsual is the fast path of Close, for a value that ends in the last octet of its open type.
// If it reports false, the caller must call Close.
func (d *PackedReader) CloseUsual(outer, p int) (next int, ok bool) {
	end := d.End
	if uint(end-p) >= 8 || outer < 0 {
		return p, false
	}
	d.openDepth--
	d.End = outer
	return end, true
}

// closeSlow is the general form of Close. It allows whole octets of zeros after the value.
func (d *PackedReader) closeSlow(outer, p int) int {
	if p < 0 {
		return p
	}
	if outer == truncatedOpenType {
		d.record(asn1.ErrTruncated, d.End, &mismatch{"the rest of an open type", "the end of the input"})
		return failed
	}
	// Zeros are padding. Anything else is content that we would lose.
	for ; d.End-p >= 8; p += 8 {
		if d.Peek(p)>>56 != 0 {
			return d.invalid(p, &mismatch{"the end of the open type", plural(d.End-p, "more bit")})
		}
	}
	return d.leave(outer)
}

// leave restores the state around an open type, and returns the position after it.
func (d *PackedReader) leave(outer int) int {
	d.openDepth--
	if outer == reassembledOpenType {
		saved := d.outer
		d.window = saved.window
		d.End = saved.end
		d.outer = saved.outer
		return saved.resume
	}
	end := d.End
	d.End = outer
	return end
}

// Salvage handles an open type whose value began at start and failed to decode. If decoding is
// lenient, it returns the raw octets and the position after the open type. Otherwise the error
// stands.
//
//go:noinline
func (d *PackedReader) Salvage(outer, start int) (asn1.Raw, int) {
	if outer == truncatedOpenType {
		return asn1.Raw{}, failed
	}
	hasRecovered := d.recoverInOpenType(d.Offset(start), (d.End-start)>>3)
	if !hasRecovered {
		return asn1.Raw{}, failed
	}
	raw, end := d.Raw(start)
	if end < 0 {
		return raw, end
	}
	return raw, d.leave(outer)
}

// SalvageAlternative is like Salvage for an addition, and keeps the octets in *u. The index is its
// place among the additions, or the tag of an OER alternative.
//
//go:noinline
func (d *PackedReader) SalvageAlternative(outer, start, index int, u **Unknown) int {
	raw, next := d.Salvage(outer, start)
	if next < 0 {
		return next
	}
	isKept := d.keepAddition(u, index, raw.Bytes)
	if !isKept {
		return d.OutOfMemory(next)
	}
	return next
}

// Raw reads the rest of the open type that has been entered.
func (d *PackedReader) Raw(p int) (asn1.Raw, int) {
	if d.checkMemory(p, (d.End-p)>>3) < 0 {
		return asn1.Raw{}, failed
	}
	return asn1.Raw{Rule: d.rule, Bytes: d.copyBits(p, d.End-p)}, d.End
}

// Any reads a whole open type, and returns a copy of its octets without decoding them. An OCTET
// STRING with no bounds has the same form.
func (d *PackedReader) Any(p int) ([]byte, int) {
	at := d.align(p)
	w := d.Peek(at)
	n := int(w >> 56)
	at += 8
	if n >= 0x80 {
		n = int(w >> 48 & 0x7fff)
		at += 8
		if n >= fragmentSize || d.rule == asn1.OER || !d.Affords(n, 1) {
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

// anyLong is the general form of Any.
func (d *PackedReader) anyLong(p int) ([]byte, int) {
	data, _, next := d.fragments(p, 8)
	return data, next
}
