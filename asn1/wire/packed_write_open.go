package wire

import (
	"math/bits"
	"strconv"
	"unsafe"

	"github.com/busyhour/busyhour/asn1"
)

// Open begins an open type, with room for a length of one octet. The value is
// written from the cursor that it returns, which Close needs too.
//
//go:noinline
func (e *PackedWriter) Open(c Cursor) Cursor {
	return e.Put(e.align(c), 0, 8)
}

// Close ends the open type whose value runs from start to c.
func (e *PackedWriter) Close(start, c Cursor) Cursor {
	n := (c.Pos - start.Pos + 7) >> 3
	if uint(n-1) >= 0x7f || start.Pos&7 != 0 || start.Pos <= 0 || !e.fits(c.Pos) {
		return e.closeSlowly(start, c)
	}
	*(*byte)(unsafe.Add(e.base, start.Pos>>3-1)) = byte(n)
	return c.Aligned()
}

func (e *PackedWriter) closeSlowly(start, c Cursor) Cursor {
	if c.Pos < 0 {
		return c
	}
	n := (c.Pos - start.Pos + 7) >> 3
	if n >= 0x80 && n < fragment && e.rule == asn1.APER && e.fits(c.Pos+8) {
		// The usual long value only has to move by one octet.
		b := e.buffer()[start.Pos>>3-1:]
		copy(b[2:], b[1:1+n])
		b[0], b[1] = 0x80|byte(n>>8), byte(n)
		return Cursor{Pos: start.Pos + 8 + 8*n}
	}
	if n == 0 && e.rule != asn1.OER && !e.cameEmpty { // X.691 11.1.3
		n = 1
	}
	e.cameEmpty = false
	c = e.Put(c, 0, start.Pos+8*n-c.Pos)
	header, size := uint64(n), 1
	switch {
	case n < 0x80:
	case e.rule == asn1.OER:
		size += octetsOf(header)
		header |= (0x80 | uint64(size-1)) << (8 * (size - 1))
	case n < fragment:
		header, size = header|0x8000, 2
	default:
		return e.refragment(start, n)
	}
	end := (c.Pos + 7) >> 3
	c.Pos += 8 * (size - 1)
	if !e.fits(c.Pos) {
		return c
	}
	// A longer length moves the value by whole octets, so that its bits keep their places in them.
	buf, at, shift := e.buffer(), start.Pos>>3, start.Pos&7
	if size > 1 {
		copy(buf[at+size-1:], buf[at:end])
		clear(buf[at : at+size-1])
	}
	header <<= 8 - shift
	for i := size; i >= 0; i, header = i-1, header>>8 {
		buf[at-1+i] |= byte(header)
	}
	return c
}

// refragment writes again, in fragments, the n octets that were written from start.
func (e *PackedWriter) refragment(start Cursor, n int) Cursor {
	scratch := borrow(n + 8)
	defer scratchPool.Put(scratch)
	data := (*scratch)[:n]
	if e.fits(start.Pos + 8*n) {
		e.copyTo(unsafe.Pointer(&data[0]), start.Pos, 8*n)
	}
	return e.Any(Cursor{start.recent >> 8, start.Pos - 8}, data)
}

// Raw writes the value of the open type that has been begun.
func (e *PackedWriter) Raw(c Cursor, raw asn1.Raw) Cursor {
	if bad := foreign(raw.Rule, e.rule); bad != nil {
		return e.invalid(bad)
	}
	e.cameEmpty = len(raw.Bytes) == 0 && raw.Rule != 0
	return e.putOctets(c, raw.Bytes)
}

// Bitmap writes the extension bitmap of a type that knows so many additions.
// Bit i%64 of present[i/64] is set if addition i is there.
func (e *PackedWriter) Bitmap(c Cursor, known int, u *Unknown, present ...uint64) Cursor {
	n := known
	if u != nil && (u.bitmap > 0 || len(u.additions) > 0) {
		if bad := foreign(u.rule, e.rule); bad != nil && len(u.additions) > 0 {
			return e.invalid(bad)
		}
		n = max(n, u.bitmap)
	}
	switch {
	case e.rule == asn1.OER:
		c = e.octetBits(c, n)
	case n <= 64:
		c = e.Put(c, uint64(max(n-1, 0)), 7)
	case n < fragment:
		_, _, c = e.length(e.Put(c, 1, 1), n)
	default:
		return e.Refuse("fewer than 16384 additions", strconv.Itoa(n))
	}
	broken, unknown := u.splitAdditions(known)
	if len(broken) > 0 {
		return e.bitmapWithBroken(c, n, known, u, present)
	}
	return e.bitmapBits(c, n, known, unknown, present)
}

// splitAdditions returns the known additions that a lenient decoding found broken, and then the unknown ones.
func (u *Unknown) splitAdditions(known int) (broken, unknown []addition) {
	if u == nil {
		return nil, nil
	}
	i := 0
	for i < len(u.additions) && u.additions[i].index < known {
		i++
	}
	return u.additions[:i], u.additions[i:]
}

// bitmapBits writes the n bits of an extension bitmap.
func (e *PackedWriter) bitmapBits(c Cursor, n, known int, unknown []addition, present []uint64) Cursor {
	for i, word := range present {
		width := min(known-64*i, 64)
		c = e.Field(c, bits.Reverse64(word)>>(64-width), width)
	}
	next := known
	for _, a := range unknown {
		if a.index < next || a.index >= n {
			return e.misplacedAddition(a.index)
		}
		c = e.zeros(c, a.index-next)
		c = e.Put(c, 1, 1)
		next = a.index + 1
	}
	c = e.zeros(c, n-next)
	if e.rule == asn1.OER {
		c = c.Aligned()
	}
	return c
}

func (e *PackedWriter) misplacedAddition(index int) Cursor {
	return e.Refuse("unknown additions in order, and within the bitmap", "one at "+strconv.Itoa(index))
}

// UnknownAdditions writes those that follow the known ones.
//
//go:noinline
func (e *PackedWriter) UnknownAdditions(c Cursor, u *Unknown) Cursor {
	if u == nil {
		return c
	}
	unknown := u.additions
	if last := len(e.bitmaps) - 1; last >= 0 && e.bitmaps[last].of == u {
		bitmap := e.bitmaps[last]
		e.bitmaps = e.bitmaps[:last]
		c = e.insertBroken(c, bitmap)
		_, unknown = u.splitAdditions(bitmap.known)
	}
	for _, a := range unknown {
		c = e.Any(c, a.data)
	}
	return c
}

// OnlyUnknownAdditions is Bitmap and UnknownAdditions for a type that knows none.
//
//go:noinline
func (e *PackedWriter) OnlyUnknownAdditions(c Cursor, u *Unknown) Cursor {
	c = e.Bitmap(c, 0, u)
	if c.Pos < 0 {
		return c
	}
	return e.UnknownAdditions(c, u)
}

// AddedAlternative writes the extension bit and the position of an addition to a PER CHOICE.
func (e *PackedWriter) AddedAlternative(c Cursor, index int) Cursor {
	return e.smallIndex(e.Put(c, 1, 1), index)
}

// Tag writes the tag of an OER CHOICE's alternative.
func (e *PackedWriter) Tag(c Cursor, tag Tag) Cursor {
	if tag.number() < 0x3f {
		return e.Put(c, uint64(tag.classBits())|uint64(tag.number()), 8)
	}
	return e.putOctets(c, appendBase128(append(make([]byte, 0, 8), tag.classBits()|0x3f), uint64(tag.number())))
}

// OtherAlternative writes the unknown alternative of a CHOICE that has no
// known one set, or fails if there is none.
func (e *PackedWriter) OtherAlternative(c Cursor, known int, u *Unknown) Cursor {
	if !u.HasAdditions() {
		return e.invalid(noAlternative)
	}
	if bad := foreign(u.rule, e.rule); bad != nil {
		return e.invalid(bad)
	}
	switch index := u.additions[0].index; {
	case e.rule == asn1.OER:
		c = e.Tag(c, Tag(index))
	case index < 0, index < known && !e.Lenient:
		return e.Refuse("an unknown alternative after the known ones", "one at "+strconv.Itoa(index))
	default:
		c = e.AddedAlternative(c, index)
	}
	return e.Any(c, u.additions[0].data)
}

// Trailing writes the bits that followed a message when it was decoded.
func (e *PackedWriter) Trailing(c Cursor, u *Unknown) Cursor {
	if u == nil {
		return c
	}
	return e.trailing(c, u)
}

func (e *PackedWriter) trailing(c Cursor, u *Unknown) Cursor {
	if u.trailing.Len == 0 || c.Pos < 0 {
		return c
	}
	if bad := foreign(u.rule, e.rule); bad != nil {
		return e.invalid(bad)
	}
	return e.putBits(c, u.trailing, 0, u.trailing.Len)
}
