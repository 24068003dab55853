package wire

import (
	"math"
	"math/bits"

	"github.com/busyhour/busyhour/asn1"
)

// Most methods in this file are the inverse of the [PackedReader] method of the same name. The
// readers describe the encodings, and cite the clauses.

// toleratesWhole reports whether the writer is lenient, and the field for a PER number can hold x,
// which is past the span.
func (e *PackedWriter) toleratesWhole(x, span uint64) bool {
	width, _, fixed := WholeField(e.rule, span)
	if !fixed {
		width = 8 * octetsOf(span)
	}
	return e.Lenient && bits.Len64(x) <= width
}

// toleratesInteger reports whether the writer is lenient, and can express x, which is outside its range.
func (e *PackedWriter) toleratesInteger(x asn1.Int, r *Range) bool {
	if e.rule == asn1.OER {
		return e.Lenient && r.fitsOER(x)
	}
	if !r.HasMin {
		return e.Lenient
	}
	span, isNarrow := r.Span()
	offset, fits := subtract(x, r.Min).Uint64()
	return isNarrow && fits && e.toleratesWhole(offset, span)
}

// Bit returns 1 for true and 0 for false.
func Bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// whole writes a PER number x whose span is given, without checking it.
func (e *PackedWriter) whole(c Cursor, x, span uint64) Cursor {
	width, aligned, fixed := WholeField(e.rule, span)
	if !aligned && width <= wordBits {
		return e.Put(c, x, width)
	}
	if !fixed {
		width = 8 * octetsOf(x)
		lengthBits, _ := WideField(span)
		c = e.Put(c, uint64(width/8-1), lengthBits)
	}
	if aligned {
		c = c.Aligned()
	}
	return e.Field(c, x, width)
}

// Whole writes a PER number from least to least+span. The argument x is its offset from least.
func (e *PackedWriter) Whole(c Cursor, x uint64, least int64, span uint64) Cursor {
	if x > span && !e.toleratesWhole(x, span) {
		found := asn1.NewInt(least + int64(x))
		if least == 0 {
			found = asn1.NewUint(x)
		}
		return e.invalid(rangeOf(least, span).mismatch(found))
	}
	return e.whole(c, x, span)
}

// Wide is the fast path of Whole in APER, for a number from 0 to a span that [IsWide]. It writes
// the length, the padding and the number with one Put.
func (e *PackedWriter) Wide(c Cursor, x, span uint64, lengthBits int) Cursor {
	if x > span {
		return e.Whole(c, x, 0, span)
	}
	octets := octetsOf(x)
	padding := -(c.Pos + lengthBits) & 7
	afterLength := padding + 8*octets
	return e.Put(c, uint64(octets-1)<<(afterLength&63)|x, lengthBits+afterLength)
}

// WideBits returns the number of bits in the whole octets that x takes, as a number that [IsWide].
func WideBits(x uint64) int {
	return (bits.Len64(x|1) + 7) &^ 7
}

// Extensible writes a PER INTEGER (least..least+span, ...).
func (e *PackedWriter) Extensible(c Cursor, x, least int64, span uint64) Cursor {
	if x < least || uint64(x-least) > span {
		return e.number(e.Put(c, 1, 1), asn1.NewInt(x), true)
	}
	return e.whole(e.Put(c, 0, 1), uint64(x-least), span)
}

// Integer writes any INTEGER.
func (e *PackedWriter) Integer(c Cursor, x asn1.Int, r *Range) Cursor {
	if least, span, ok := r.int64Bounds(); ok && e.rule != asn1.OER && !r.Extensible {
		if n, fits := x.Int64(); fits && n >= least && uint64(n-least) <= span {
			return e.whole(c, uint64(n-least), span)
		}
	}

	switch inside := r.Holds(x); {
	case r.Extensible:
		c = e.Put(c, Bit(!inside), 1)
		if !inside {
			r = &anyInteger
		}
	case !inside && !e.toleratesInteger(x, r):
		return e.invalid(r.mismatch(x))
	}

	switch {
	case e.rule == asn1.OER && r.FixedOctets() > 0:
		width := 8 * r.FixedOctets()
		n, _ := x.Uint64()
		if negative, _ := x.Int64(); negative < 0 {
			n = uint64(negative) << (64 - width) >> (64 - width)
		}
		return e.Field(c, n, width)
	case e.rule == asn1.OER:
		return e.number(c, x, !r.unsigned())
	case !r.HasMin:
		return e.number(c, x, true)
	case !r.HasMax:
		return e.number(c, subtract(x, r.Min), false)
	}
	if span, narrow := r.Span(); narrow {
		n, _ := subtract(x, r.Min).Uint64()
		return e.whole(c, n, span)
	}
	return e.largeWhole(c, subtract(x, r.Min), subtract(r.Max, r.Min))
}

// largeWhole is like whole, for a span that does not fit a uint64.
func (e *PackedWriter) largeWhole(c Cursor, x, span asn1.Int) Cursor {
	n := x.Big()
	width := span.Big().BitLen()
	if e.rule == asn1.APER {
		octets := max(1, (n.BitLen()+7)/8)
		c = e.whole(c, uint64(octets-1), uint64((width+7)/8-1)).Aligned()
		width = 8 * octets
	}
	data := n.Lsh(n, uint(-width&7)).FillBytes(make([]byte, (width+7)/8))
	return e.putBits(c, asn1.BitString{Bytes: data, Len: width}, 0, width)
}

// number writes a length, and then x in the fewest octets.
func (e *PackedWriter) number(c Cursor, x asn1.Int, signed bool) Cursor {
	data := x.AppendOctets(make([]byte, 0, 32))
	if !signed && len(data) > 1 && data[0] == 0 {
		data = data[1:]
	}
	return e.Any(c, data)
}

// smallIndex writes the index of an addition, as a "normally small" number.
func (e *PackedWriter) smallIndex(c Cursor, i int) Cursor {
	if i < 64 {
		return e.Put(c, uint64(i), 7)
	}
	return e.number(e.Put(c, 1, 1), asn1.NewInt(int64(i)), false)
}

// Enum writes the ENUMERATED item that has the given number.
func (e *PackedWriter) Enum(c Cursor, number int64, enum *Enumeration) Cursor {
	// Fast path: an item in a small root that is numbered from 0. The extension bit is a leading zero.
	if e.rule != asn1.OER && enum.Numbers == nil && enum.Root < 256 && uint64(number) < uint64(enum.Root) {
		return e.Put(c, uint64(number), bits.Len(uint(enum.Root-1))+int(Bit(enum.Extensible)))
	}

	switch i := enum.index(number); {
	case e.rule == asn1.OER && (enum.allows(number) || e.Lenient):
		if number >= 0 && number < 0x80 {
			return e.Put(c, uint64(number), 8)
		}
		data := asn1.NewInt(number).AppendOctets(make([]byte, 0, 8))
		c = e.Put(c, 0x80|uint64(len(data)), 8)
		return e.putOctets(c, data)
	case i < 0: // The type has no such item, but a lenient writer may have bits for it.
		position := enum.position(number)
		if position < 0 || !e.toleratesWhole(uint64(position), uint64(enum.Root-1)) {
			return e.invalid(enum.mismatch(itoa(number)))
		}
		return e.whole(c, uint64(position), uint64(enum.Root-1))
	case i >= enum.Root:
		c = e.Put(c, 1, 1)
		return e.smallIndex(c, i-enum.Root)
	default:
		c = e.Put(c, 0, int(Bit(enum.Extensible)))
		return e.whole(c, uint64(i), uint64(enum.Root-1))
	}
}

// Real writes a REAL. If ieee is 32 or 64, OER sends an IEEE 754 number of that width.
func (e *PackedWriter) Real(c Cursor, f float64, ieee int) Cursor {
	switch {
	case e.rule != asn1.OER || ieee == 0:
		return e.Any(c, appendReal(make([]byte, 0, 16), f))
	case ieee == 32:
		return e.Put(c, uint64(math.Float32bits(float32(f))), 32)
	}
	return e.Field(c, math.Float64bits(f), 64)
}
