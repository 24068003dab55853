package wire

import (
	"math"
	"math/bits"
	"strconv"

	"github.com/busyhour/busyhour/asn1"
)

// PER sends a constrained whole number as its offset from the lower bound (X.691 11.5). The span is
// the upper bound less the lower. UPER uses as many bits as the span has. In APER the form depends
// on the span:
//
//	span          form                                            X.691
//	below 255     as many bits as the span has, not aligned       11.5.7.1
//	255           one aligned octet                               11.5.7.2
//	below 65536   two aligned octets                              11.5.7.3
//	larger        a short count of octets, less one; padding;     11.5.7.4
//	              and then those octets
//
// This package calls the last form wide, if it has at most five octets.

// Whole reads a PER number from least to least+span (X.691 11.5). It returns the offset from least.
func (d *PackedReader) Whole(p int, least int64, span uint64) (uint64, int) {
	if d.rule == asn1.APER && IsWide(span) {
		lengthBits, mostOctets := WideField(span)
		return d.Wide(p, least, span, lengthBits, mostOctets)
	}
	return d.whole(p, least, span, true)
}

// Wide is the fast path of Whole in APER, for a span that [IsWide]. The last two arguments are the
// results of [WideField]. The length, the padding and the number all lie within one Peek.
func (d *PackedReader) Wide(p int, least int64, span uint64, lengthBits, mostOctets int) (uint64, int) {
	w := d.Peek(p)
	octets := int(w>>(-lengthBits&63)) + 1
	at := (p + lengthBits + 7) &^ 7
	x := w << ((at - p) & 63) >> (-8 * octets & 63)
	next := at + 8*octets
	if octets > mostOctets || x > span || next > d.End || p < 0 {
		return d.whole(p, least, span, true)
	}
	return x, next
}

// Index reads which of the n alternatives in the root of a PER CHOICE follows (X.691 23.6).
func (d *PackedReader) Index(p, n int) (index, next int) {
	x, next := d.whole(p, 0, uint64(n-1), false)
	return int(x), next
}

// whole is the general form of Whole. A number past the span is tolerable only if the caller says
// so. It is not where it would mean something else, as the index of an alternative would.
func (d *PackedReader) whole(p int, least int64, span uint64, isTolerable bool) (uint64, int) {
	start := p
	width, aligned, fixed := WholeField(d.rule, span)
	if !fixed { // X.691 11.5.7.4
		n, mostOctets := WideField(span)
		width = 8 * (1 + int(d.Peek(p)>>((64-n)&63)))
		if width > 8*mostOctets && p+n <= d.End {
			return 0, d.invalid(p, &mismatch{"a number of at most " + plural(mostOctets, "octet"), strconv.Itoa(width / 8)})
		}
		p += n
	}
	if aligned {
		p = (p + 7) &^ 7
	}
	if fixed {
		start = p // Generated code reads such a field itself, and reports errors after the padding.
	}
	x, p := d.Field(p, width)
	if x <= span {
		return x, p
	}

	r := rangeOf(least, span)
	found := add(r.Min, asn1.NewUint(x))
	_, fits := found.Int64()
	p = d.violation(start, p, r.mismatch(found), isTolerable && fits)
	if p < 0 {
		return 0, p
	}
	return x, p
}

// Extensible reads a PER INTEGER (least..least+span, ...).
func (d *PackedReader) Extensible(p int, least int64, span uint64) (int64, int) {
	if x, next := d.inRoot(p, span); next > 0 {
		return least + int64(x), next
	}
	if d.Peek(p)>>63 != 0 {
		return d.Int64(d.Skip(p, 1), &anyInteger)
	}
	x, p := d.whole(d.Skip(p, 1), least, span, false)
	return least + int64(x), p
}

// inRoot is the fast path for an extensible number with a small span. It reads the extension bit
// and the number as one field, so a set bit makes the result too large. If it cannot read the
// number, next is 0.
func (d *PackedReader) inRoot(p int, span uint64) (x uint64, next int) {
	n := bits.Len64(span)
	x = d.Peek(p) >> ((63 - n) & 63)
	if x <= span && span < 255 && p+n < d.End {
		next = p + n + 1
	}
	return x, next
}

// Int64 is like Integer, but fails if the value does not fit an int64.
func (d *PackedReader) Int64(p int, r *Range) (int64, int) {
	x, next := d.Integer(p, r)
	n, fits := x.Int64()
	if !fits && next >= 0 {
		next = d.invalid(p, anyInt64.mismatch(x))
	}
	return n, next
}

// Uint64 is like Integer, for a range that fits a uint64.
func (d *PackedReader) Uint64(p int, r *Range) (uint64, int) {
	x, p := d.Integer(p, r)
	n, _ := x.Uint64()
	return n, p
}

// Integer reads any INTEGER (X.691 13, X.696 10).
func (d *PackedReader) Integer(p int, r *Range) (x asn1.Int, next int) {
	if least, span, ok := r.int64Bounds(); ok && d.rule != asn1.OER && !r.Extensible {
		n, next := d.Whole(p, least, span)
		return asn1.NewInt(least + int64(n)), next
	}

	start := p
	if r.Extensible {
		if d.Peek(p)>>63 != 0 {
			r = &anyInteger
		}
		p = d.Skip(p, 1)
	}

	// Arithmetic on bounds past an int64 allocates, so it has to be counted.
	least, leastFits := r.Min.Int64()
	if _, mostFits := r.Max.Int64(); !leastFits || !mostFits {
		isAffordable := !d.Exhausted() && d.chargeBounds(leastFits && least == 0)
		if !isAffordable {
			return x, d.failIfBad(start, p, memoryExceeded)
		}
	}

	span, narrow := r.Span()
	switch {
	case d.rule == asn1.OER && r.FixedOctets() > 0:
		width := 8 * r.FixedOctets()
		n, end := d.Field(p, width)
		x, next = asn1.NewUint(n), end
		if !r.unsigned() {
			x = asn1.NewInt(signExtend(n, width))
		}
	case d.rule == asn1.OER:
		x, next = d.number(p, !r.unsigned())
	case !r.HasMin:
		x, next = d.number(p, true)
	case narrow && leastFits:
		n, end := d.whole(p, least, span, !r.Extensible)
		return add(asn1.NewUint(n), r.Min), end
	case r.HasMax:
		x, next = d.largeWhole(p, subtract(r.Max, r.Min))
		x = add(x, r.Min)
	default:
		x, next = d.number(p, false)
		x = add(x, r.Min)
	}

	if next >= 0 && !r.Holds(x) {
		isTolerable := !r.Extensible && (d.rule == asn1.OER || !r.HasMin)
		next = d.violation(start, next, r.mismatch(x), isTolerable)
	}
	return x, next
}

// signExtend returns the number whose two's complement is the low width bits of x.
func signExtend(x uint64, width int) int64 {
	return int64(x<<(64-width)) >> (64 - width)
}

// chargeBounds counts the garbage of working with bounds that do not fit an int64. It reports false
// if the message cannot afford that. A range from zero, such as that of a 64-bit counter, needs no
// arithmetic, so only its number is counted.
func (m *Memory) chargeBounds(isFromZero bool) bool {
	const numberSize = 32
	if isFromZero {
		m.Charge(numberSize)
		return true
	}
	return m.chargeArithmetic(8)
}

// number reads a length, and then a number of that many octets (X.691 11.7, 11.8).
func (d *PackedReader) number(p int, signed bool) (asn1.Int, int) {
	data, n, next := d.fragments(p, 8)
	switch {
	case next < 0:
		return asn1.Int{}, next
	case n == 0:
		return asn1.Int{}, d.invalid(p, &mismatch{"a number", "no octets"})
	case n >= 8 && !d.chargeArithmetic(n):
		return asn1.Int{}, d.OutOfMemory(p)
	case signed:
		return asn1.IntFromOctets(asString(data)), next
	}
	return d.unsigned(data), next
}

// unsigned returns the number whose big-endian magnitude is data. If the top bit is set, it puts a
// zero octet first, to make that two's complement.
func (m *Memory) unsigned(data []byte) asn1.Int {
	if len(data) > 0 && data[0] >= 0x80 {
		data = append(m.bytes(len(data) + 1)[:1], data...)
	}
	return asn1.IntFromOctets(asString(data))
}

// largeWhole is like Whole, for bounds that do not fit an int64.
func (d *PackedReader) largeWhole(p int, span asn1.Int) (asn1.Int, int) {
	if narrow, fits := span.Uint64(); fits {
		x, next := d.whole(p, 0, narrow, false)
		return asn1.NewUint(x), next
	}
	width := span.Big().BitLen()
	if !d.chargeArithmetic(width / 8) {
		return asn1.Int{}, d.failIfBad(p, p, memoryExceeded)
	}
	if d.rule == asn1.APER {
		octets, next := d.whole(p, 1, uint64((width+7)/8-1), false)
		width = 8 * int(octets+1)
		p = d.align(next)
	}
	next := d.Skip(p, width)
	if next < 0 {
		return asn1.Int{}, next
	}
	x := d.unsigned(d.copyBits(p, width)).Big()
	return asn1.IntFromBig(x.Rsh(x, uint(-width&7))), next
}

// smallIndex reads the index of an addition, which is a "normally small" number (X.691 11.6). That
// is a zero and six bits, or a one and a number with a length.
func (d *PackedReader) smallIndex(p int) (int, int) {
	if w := d.Peek(p); w>>63 == 0 {
		return int(w >> 57), d.Skip(p, 7)
	}
	x, next := d.number(d.Skip(p, 1), false)
	n, fits := x.Int64()
	if next >= 0 && (!fits || n > maxIndex/2) {
		return 0, d.invalid(p, &mismatch{"the position of an addition", briefNumber(x)})
	}
	return int(n), next
}

// Enum reads an ENUMERATED (X.691 14, X.696 11), and returns the item's number.
func (d *PackedReader) Enum(p int, e *Enumeration) (int64, int) {
	if d.rule == asn1.OER {
		return d.octetEnum(p, e)
	}
	if e.Extensible {
		if i, next := d.inRoot(p, uint64(e.Root-1)); next > 0 {
			return e.Number(int(i)), next
		}
		extended := d.Peek(p)>>63 != 0
		p = d.Skip(p, 1)
		if extended {
			i, next := d.smallIndex(p)
			return e.Number(e.Root + i), next
		}
	}
	i, p := d.whole(p, 0, uint64(e.Root-1), !e.Extensible)
	return e.Number(int(i)), p
}

// octetEnum reads an ENUMERATED in OER (X.696 11). A number below 128 is one octet. Any other is a
// length and a signed number.
func (d *PackedReader) octetEnum(p int, e *Enumeration) (int64, int) {
	first, next := d.Field(p, 8)
	number := int64(first)
	if first >= 0x80 {
		width := 8 * int(first&0x7f)
		if width == 0 || width > 64 {
			return 0, d.invalid(p, e.mismatch("a number of "+plural(width/8, "octet")))
		}
		first, next = d.Field(next, width)
		number = signExtend(first, width)
	}
	if next >= 0 && !e.allows(number) {
		next = d.violation(p, next, e.mismatch(strconv.FormatInt(number, 10)), fitsEnum(number))
	}
	return number, next
}

// Real reads a REAL (X.691 15, X.696 12). If ieee is 32 or 64, OER sends an IEEE 754 number of that
// width. In every other case the contents are those of BER, after a length.
func (d *PackedReader) Real(p, ieee int) (float64, int) {
	if d.rule == asn1.OER && ieee != 0 {
		x, next := d.Field(p, ieee)
		if ieee == 32 {
			return float64(math.Float32frombits(uint32(x))), next
		}
		return math.Float64frombits(x), next
	}
	data, _, next := d.fragments(p, 8)
	f, bad := parseReal(&d.Memory, data, false)
	return f, d.failIfBad(p, next, bad)
}
