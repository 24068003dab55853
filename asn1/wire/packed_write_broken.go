package wire

import "slices"

// A lenient decoding keeps the octets of a known addition that it could not decode. When the value
// is encoded again, such a broken addition belongs between the intact ones.
//
// Generated code writes the intact additions one after another. It does not look for broken ones in
// between, because that would slow down every message. So this file inserts them afterwards: it
// reads the intact additions back from the buffer, and writes them all again in order.

// A bitmapEnd remembers where the additions of a value begin, for a value that has broken ones.
type bitmapEnd struct {
	Cursor
	unknown *Unknown // the value's own, which identifies it
	known   int      // how many additions the type has
	intact  []uint64 // a bit for each addition that the caller writes itself
}

func (b *bitmapEnd) isIntact(index int) bool {
	return b.intact[index/64]>>(index%64)&1 != 0
}

// bitmapWithBroken is like bitmapBits, for a value that has broken additions. It notes the position
// for insertBroken.
func (e *PackedWriter) bitmapWithBroken(c Cursor, n, known int, u *Unknown, intact []uint64) Cursor {
	broken, unknown := u.splitAdditions(known)
	present := slices.Clone(intact)
	next := 0
	for _, a := range broken {
		if a.index < next || !e.Lenient {
			return e.misplacedAddition(a.index)
		}
		present[a.index/64] |= 1 << (a.index % 64)
		next = a.index + 1
	}
	c = e.bitmapBits(c, n, known, unknown, present)

	// Storing the argument itself would move it to the heap in every caller of Bitmap.
	copied := append([]uint64(nil), intact...)
	e.bitmaps = append(e.bitmaps, bitmapEnd{Cursor: c, unknown: u, known: known, intact: copied})
	return c
}

// insertBroken rewrites the intact additions that end at c, with the broken ones between them. An
// addition that the user has set since decoding replaces the broken one of that index.
func (e *PackedWriter) insertBroken(c Cursor, bitmap bitmapEnd) Cursor {
	if c.Pos < 0 {
		return c
	}
	var written [][]byte
	if e.fits(c.Pos) { // Otherwise only the size matters, since there will be a second pass.
		written = e.readBack(bitmap.Pos, c.Pos)
		c = bitmap.Cursor
	}
	broken, _ := bitmap.unknown.splitAdditions(bitmap.known)
	for index := range bitmap.known {
		if bitmap.isIntact(index) && len(written) > 0 {
			c = e.Any(c, written[0])
			written = written[1:]
		}
		if len(broken) > 0 && broken[0].index == index {
			if !bitmap.isIntact(index) {
				c = e.Any(c, broken[0].data)
			}
			broken = broken[1:]
		}
	}
	return c
}

// readBack returns copies of the open types that have been written between two positions.
func (e *PackedWriter) readBack(from, to int) (values [][]byte) {
	var d PackedReader
	d.Start(e.rule, e.buffer()[:(to+7)>>3], nil, nil)
	d.End = to
	for p := from; p >= 0 && p < to; {
		var value []byte
		value, p = d.Any(p)
		values = append(values, value)
	}
	return values
}
