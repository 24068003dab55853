package wire

import (
	"math/bits"
	"strconv"

	"github.com/busyhour/busyhour/asn1"
)

// Bitmap writes the extension bitmap of a type that has the given number of known additions. Bit
// i%64 of present[i/64] is set if known addition i is present. The bitmap also covers the additions
// in u.
//
// The caller then writes the known additions, and calls UnknownAdditions.
func (e *PackedWriter) Bitmap(c Cursor, known int, u *Unknown, present ...uint64) Cursor {
	n := known
	if u != nil && (u.bitmap > 0 || len(u.additions) > 0) {
		if bad := checkKeptRule(u.rule, e.rule); bad != nil && len(u.additions) > 0 {
			return e.invalid(bad)
		}
		n = max(n, u.bitmap)
	}

	switch {
	case e.rule == asn1.OER:
		c = e.octetBits(c, n)
	case n <= 64:
		c = e.Put(c, uint64(max(n-1, 0)), 7)
	case n < fragmentSize:
		c = e.Put(c, 1, 1)
		_, _, c = e.length(c, n)
	default:
		return e.Refuse("fewer than 16384 additions", strconv.Itoa(n))
	}

	broken, unknown := u.splitAdditions(known)
	if len(broken) > 0 {
		return e.bitmapWithBroken(c, n, known, u, present)
	}
	return e.bitmapBits(c, n, known, unknown, present)
}

// splitAdditions divides u's additions into two lists. The broken ones are known to the type, but a
// lenient decoding could not decode them. The unknown ones come from a later release.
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

// UnknownAdditions writes the additions in u, after the caller has written the known ones.
//
//go:noinline
func (e *PackedWriter) UnknownAdditions(c Cursor, u *Unknown) Cursor {
	if u == nil {
		return c
	}
	unknown := u.additions
	if last := len(e.bitmaps) - 1; last >= 0 && e.bitmaps[last].unknown == u {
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

// OnlyUnknownAdditions calls Bitmap and UnknownAdditions, for a type that has no known additions.
//
//go:noinline
func (e *PackedWriter) OnlyUnknownAdditions(c Cursor, u *Unknown) Cursor {
	c = e.Bitmap(c, 0, u)
	if c.Pos < 0 {
		return c
	}
	return e.UnknownAdditions(c, u)
}

// AddedAlternative writes the extension bit and the index of an addition to a PER CHOICE.
func (e *PackedWriter) AddedAlternative(c Cursor, index int) Cursor {
	return e.smallIndex(e.Put(c, 1, 1), index)
}

// Tag writes the tag of an OER CHOICE's alternative.
func (e *PackedWriter) Tag(c Cursor, tag Tag) Cursor {
	if tag.number() < 0x3f {
		return e.Put(c, uint64(tag.classBits())|uint64(tag.number()), 8)
	}
	octets := append(make([]byte, 0, 8), tag.classBits()|0x3f)
	octets = appendBase128(octets, uint64(tag.number()))
	return e.putOctets(c, octets)
}

// OtherAlternative writes the unknown alternative in u, for a CHOICE in which no known one is set.
// It fails if u has none.
func (e *PackedWriter) OtherAlternative(c Cursor, known int, u *Unknown) Cursor {
	if !u.HasAdditions() {
		return e.invalid(noAlternative)
	}
	if bad := checkKeptRule(u.rule, e.rule); bad != nil {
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
