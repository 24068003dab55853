package wire

import "github.com/busyhour/busyhour/asn1"

// length writes a length of n that has no upper bound. If PER needs fragments for so many units, it
// writes the length of the first fragment, and sets more. It returns how many units the length covers.
func (e *PackedWriter) length(c Cursor, n int) (covered int, more bool, _ Cursor) {
	c = e.align(c)
	switch {
	case n < longLength:
		return n, false, e.Put(c, uint64(n), 8)
	case e.rule == asn1.OER:
		octets := octetsOf(uint64(n))
		c = e.Put(c, longLength|uint64(octets), 8)
		return n, false, e.Field(c, uint64(n), 8*octets)
	case n < fragmentSize:
		return n, false, e.Put(c, longLength<<8|uint64(n), 16)
	}
	units := min(n/fragmentSize, maxFragments)
	return units * fragmentSize, true, e.Put(c, fragmentLength|uint64(units), 8)
}

// Items writes the count that precedes the next batch of a list of total elements, and updates l.
// The caller then writes the elements from l.From to l.To, and calls Items again unless l.Done is
// set.
func (e *PackedWriter) Items(l *Listing, c Cursor, total int) Cursor {
	if !l.started {
		l.started = true
		if !l.Size.allows(total) && !e.toleratesSize(total, l.Size) {
			return e.WrongSize(total, l.Size)
		}
		if l.Size.Extensible {
			isExtended := !l.Size.Holds(total)
			c = e.Put(c, Bit(isExtended), 1)
			if isExtended {
				l.Size = anySize
			}
		}
	}

	n := total
	more := false
	switch {
	case e.rule == asn1.OER:
		c = e.number(c, asn1.NewInt(int64(total)), false)
	case l.Size.IsCounted():
		c = e.whole(c, uint64(total-l.Size.Min), uint64(l.Size.Max-l.Size.Min))
	default:
		n, more, c = e.length(c, total-l.To)
	}
	l.advance(n, !more)
	return c
}

// toleratesSize reports whether the writer is lenient, and the length field can express n, which is
// out of bounds.
func (e *PackedWriter) toleratesSize(n int, size Size) bool {
	if e.rule == asn1.OER || !size.IsCounted() {
		return e.Lenient
	}
	return n >= size.Min && e.toleratesWhole(uint64(n-size.Min), uint64(size.Max-size.Min))
}

// toleratesStringSize is like toleratesSize, for a string. In OER a string of fixed size has no length field.
func (e *PackedWriter) toleratesStringSize(n int, size Size) bool {
	return e.toleratesSize(n, size) && (e.rule != asn1.OER || size.Min != size.Max)
}

// units writes the length and the padding that precede the next batch of a PER string's units. See
// padsBefore for padFrom.
func (e *PackedWriter) units(l *Listing, c Cursor, total, unit, padFrom int) Cursor {
	c = e.Items(l, c, total)
	if c.Pos < 0 {
		l.Done = true
	} else if l.Size.IsCounted() && padsBefore(l.Size, total, unit, padFrom) {
		c = e.align(c)
	}
	return c
}

// shortLength is the fast path of units, for a string whose length is one short field. If it
// reports false, it has written nothing.
func (e *PackedWriter) shortLength(c Cursor, n int, size Size, unit, padFrom int) (_ Cursor, ok bool) {
	width := size.shortLength()
	if width < 0 || !size.Holds(n) || e.rule == asn1.OER {
		return c, false
	}
	c = e.Put(c, uint64(n-size.Min), width)
	if padsBefore(size, n, unit, padFrom) {
		c = e.align(c)
	}
	return c, true
}
