package gogen

import (
	"fmt"
	"math/bits"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/wire"
)

// Two kinds of number have no fixed width, but nearly always take a simple form:
//
//   - An extensible number is usually in its root. It is then a zero bit and a fixed field.
//   - A wide number is one that APER sends as a length and that many octets, such as INTEGER
//     (0..4294967295). Both usually fit in the word that is loaded.
//
// This file writes the simple form inline, and a call of the general method for any other value.

// extensibleRoot returns the field in which an extensible number is sent when it is in its root.
// The field includes the extension bit, which is zero, so one comparison with the span tests both.
//
// It reports false for a root of 256 values or more, which APER would align.
func (p *packedFile) extensibleRoot(n *node) (fixedField, bool) {
	var least int64
	var span uint64
	switch {
	case p.rule == asn1.OER:
		return fixedField{}, false
	case n.goKind == goEnum && n.Extensible && n.Enum.Numbers == nil:
		span = uint64(n.Enum.Root - 1)
	case n.goKind == goInt && n.base == "int64" && n.RangeIn(p.rule).Extensible:
		var hasRoot bool
		least, span, hasRoot = n.rootIn(p.rule)
		overflows := least+int64(span) < least
		if !hasRoot || overflows {
			return fixedField{}, false
		}
	default:
		return fixedField{}, false
	}
	const leastAlignedSpan = 255
	return fixedField{width: 1 + bits.Len64(span), least: least, span: span}, span < leastAlignedSpan
}

// wideSpan returns the greatest value of n, and reports whether n is a wide number whose range
// begins at zero. See [wire.IsWide].
func (p *packedFile) wideSpan(n *node) (uint64, bool) {
	if p.rule != asn1.APER || n.goKind != goInt {
		return 0, false
	}
	least, span, hasRoot := n.rootIn(p.rule)
	return span, hasRoot && !n.RangeIn(p.rule).Extensible && least == 0 && wire.IsWide(span)
}

// number writes the reading of the scalar n into the variable temp. The callback general writes the
// call of the reader's method. A scalar that has no simple form gets only that call.
func (d *packedDecoder) number(n *node, temp string, general func()) {
	root, hasRoot := d.file.extensibleRoot(n)
	span, isWide := d.file.wideSpan(n)
	var isSimple, value, width string
	switch {
	case hasRoot:
		field := d.lookAhead(root.width)
		d.flush()
		isSimple = fmt.Sprintf("%s <= %d", compact(field.expr()), root.span)
		value = field.as("int64", root)
		width = fmt.Sprint(root.width)
	case isWide && d.alignment != unaligned:
		isSimple, value, width = d.wide(span)
	default:
		general()
		return
	}

	d.p("if %s && p+%s <= d.End {", isSimple, width)
	d.p("%s = %s", d.temp(temp), value)
	d.p("p += %s", width)
	d.p("} else {")
	general()
	d.p("}")
}

// wide writes code that takes a wide number out of w, when the alignment is known. It returns
// the condition that the number is valid, and the expressions for its value and its width in bits.
func (d *packedDecoder) wide(span uint64) (isValid, value, width string) {
	lengthBits, mostOctets := wire.WideField(span)
	header := lengthBits + paddingAfter(d.alignment+lengthBits)
	widest := header + 8*mostOctets
	start := d.lookAhead(widest).offset
	d.flush()

	// The length field holds the number of octets minus one, and k is the width with the header.
	// The mask with 63 changes no valid number, but spares the compiler a test of the shift count.
	length := bitField{start, lengthBits}
	d.p("%s = 8*int(%s) + %d", d.temp("k"), compact(length.expr()), header+8)
	d.p("%s = w << %d >> ((%d - k) & 63)", d.temp("wide"), start+header, 64+header)
	return fmt.Sprintf("k <= %d && wide <= %d", widest, span), "wide", "k"
}

// number writes the encoding of the scalar n at place. The callback general writes the call of the
// writer's method. A scalar that has no simple form gets only that call.
func (e *packedEncoder) number(n *node, place string, general func()) {
	root, hasRoot := e.file.extensibleRoot(n)
	span, isWide := e.file.wideSpan(n)
	switch {
	case hasRoot:
		e.flush()
		e.p("if %s <= %d {", minusLeast(place, root), root.span)
		e.field(root, minusLeast(place, root))
		e.flush()
	case isWide && e.alignment != unaligned:
		e.flush()
		e.p("if uint64(%s) <= %d {", place, span)
		e.wide(place, span)
	default:
		general()
		return
	}
	e.p("} else {")
	general()
	e.p("}")
}

// wide writes one store of a valid wide number with its length and padding, when the alignment is known.
// The variable k is the width of the number's octets, in bits.
func (e *packedEncoder) wide(place string, span uint64) {
	lengthBits, _ := wire.WideField(span)
	padding := paddingAfter(e.alignment + lengthBits)
	e.p("%s = wire.WideBits(uint64(%s))", e.temp("k"), place)
	e.p("c = e.%s(c, uint64(k>>3-1)<<((k+%d)&63)|uint64(%s), k+%d)", e.put(), padding, place, lengthBits+padding)
}
