package wire

import (
	"unsafe"

	"github.com/busyhour/busyhour/asn1"
)

// Open begins an open type, and reserves one octet for its length. The caller writes the value from
// the cursor that Open returns, and passes that cursor to Close.
//
//go:noinline
func (e *PackedWriter) Open(c Cursor) Cursor {
	return e.Put(e.align(c), 0, 8)
}

// Close ends the open type whose value runs from start to c, and fills in its length.
func (e *PackedWriter) Close(start, c Cursor) Cursor {
	n := (c.Pos - start.Pos + 7) >> 3
	if uint(n-1) >= 0x7f || start.Pos&7 != 0 || start.Pos <= 0 || !e.fits(c.Pos) {
		return e.closeSlow(start, c)
	}
	*(*byte)(unsafe.Add(e.base, start.Pos>>3-1)) = byte(n)
	return c.Aligned()
}

// closeSlow is the general form of Close. It handles an empty value, a length of several octets, a
// value that does not start on an octet boundary, and a buffer that is too small.
func (e *PackedWriter) closeSlow(start, c Cursor) Cursor {
	if c.Pos < 0 {
		return c
	}
	n := (c.Pos - start.Pos + 7) >> 3
	if n >= longLength && n < fragmentSize && e.rule == asn1.APER && e.fits(c.Pos+8) {
		// The common long value has a length of two octets, so it moves by one.
		b := e.buffer()[start.Pos>>3-1:]
		copy(b[2:], b[1:1+n])
		b[0], b[1] = longLength|byte(n>>8), byte(n)
		return Cursor{Pos: start.Pos + 8 + 8*n}
	}

	// Pad the value to whole octets. In PER it has at least one (X.691 11.1.3).
	if n == 0 && e.rule != asn1.OER && !e.cameEmpty {
		n = 1
	}
	e.cameEmpty = false
	c = e.Put(c, 0, start.Pos+8*n-c.Pos)

	// Work out the octets of the length, and how many they are.
	header := uint64(n)
	size := 1
	switch {
	case n < longLength:
	case e.rule == asn1.OER:
		size += octetsOf(header)
		header |= (longLength | uint64(size-1)) << (8 * (size - 1))
	case n < fragmentSize:
		header |= longLength << 8
		size = 2
	default:
		return e.refragment(start, n)
	}
	end := (c.Pos + 7) >> 3
	c.Pos += 8 * (size - 1)
	if !e.fits(c.Pos) {
		return c
	}

	// A longer length moves the value by whole octets, so its bits keep their places within them.
	buf := e.buffer()
	at, shift := start.Pos>>3, start.Pos&7
	if size > 1 {
		copy(buf[at+size-1:], buf[at:end])
		clear(buf[at : at+size-1])
	}

	// In UPER the length need not start on a boundary, so it is merged into size+1 octets.
	header <<= 8 - shift
	for i := size; i >= 0; i-- {
		buf[at-1+i] |= byte(header)
		header >>= 8
	}
	return c
}

// refragment takes back the n octets that were written from start, and writes them again in fragments.
func (e *PackedWriter) refragment(start Cursor, n int) Cursor {
	scratch := getScratch(n + 8)
	defer scratchPool.Put(scratch)
	data := (*scratch)[:n]
	if e.fits(start.Pos + 8*n) {
		e.copyTo(unsafe.Pointer(&data[0]), start.Pos, 8*n)
	}
	beforeLength := Cursor{recent: start.recent >> 8, Pos: start.Pos - 8}
	return e.Any(beforeLength, data)
}

// Raw writes undecoded octets as the value of an open type that has been begun. It fails if they
// were received in another rule.
func (e *PackedWriter) Raw(c Cursor, raw asn1.Raw) Cursor {
	if bad := checkKeptRule(raw.Rule, e.rule); bad != nil {
		return e.invalid(bad)
	}
	e.cameEmpty = len(raw.Bytes) == 0 && raw.Rule != 0
	return e.putOctets(c, raw.Bytes)
}

// Trailing writes the bits that followed a message when it was decoded.
func (e *PackedWriter) Trailing(c Cursor, u *Unknown) Cursor {
	if u == nil {
		return c
	}
	return e.trailing(c, u)
}

// trailing is the part of Trailing that is not inlined.
func (e *PackedWriter) trailing(c Cursor, u *Unknown) Cursor {
	if u.trailing.Len == 0 || c.Pos < 0 {
		return c
	}
	if bad := checkKeptRule(u.rule, e.rule); bad != nil {
		return e.invalid(bad)
	}
	return e.putBits(c, u.trailing, 0, u.trailing.Len)
}
