package gogen

import (
	"fmt"
	"math/bits"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/wire"
)

// Some numbers are no fixed fields, but nearly always take a simple form.
// This file writes that form in line, with a call for any other value.

// extensibleRoot returns the field of a small extensible number that is in its root: the extension bit, which is zero, and the number.
func (p *packed) extensibleRoot(n *node) (fixed, bool) {
	var least int64
	var span uint64
	switch {
	case p.rule == asn1.OER:
		return fixed{}, false
	case n.goKind == goEnum && n.Extensible && n.Enum.Numbers == nil:
		span = uint64(n.Enum.Root - 1)
	case n.goKind == goInt && n.base == "int64" && n.RangeIn(p.rule).Extensible:
		var isNative bool
		least, span, isNative = n.rootIn(p.rule)
		if !isNative || least+int64(span) < least {
			return fixed{}, false
		}
	default:
		return fixed{}, false
	}
	return fixed{width: 1 + bits.Len64(span), least: least, span: span}, span < 255
}

// wideSpan returns the span of a number from zero that [wire.IsWide].
func (p *packed) wideSpan(n *node) (uint64, bool) {
	if p.rule != asn1.APER || n.goKind != goInt {
		return 0, false
	}
	least, span, isNative := n.rootIn(p.rule)
	return span, isNative && !n.RangeIn(p.rule).Extensible && least == 0 && wire.IsWide(span)
}

// number writes the reading of any primitive n into the variable temp. General writes the call for that.
func (d *packedDecoder) number(n *node, temp string, general func()) {
	var usual, value, width string
	if x, ok := d.file.extensibleRoot(n); ok {
		field := d.lookAhead(x.width)
		d.flush()
		width = fmt.Sprint(x.width)
		usual = fmt.Sprintf("%s <= %d", tight(field.expr()), x.span)
		value = field.as("int64", x)
	} else if span, ok := d.file.wideSpan(n); ok && d.alignment != unaligned {
		usual, value, width = d.wide(span)
	} else {
		general()
		return
	}
	d.p("if %s && p+%s <= d.End {", usual, width)
	d.p("%s = %s", d.temp(temp), value)
	d.p("p += %s", width)
	d.p("} else {")
	general()
	d.p("}")
}

// wide writes the taking apart of a wide number whose place in its octet is
// known. It returns the condition that it is sound, its value and its width.
func (d *packedDecoder) wide(span uint64) (isSound, value, width string) {
	lengthBits, mostOctets := wire.WideField(span)
	header := lengthBits + -(d.alignment+lengthBits)&7
	start := d.lookAhead(header + 8*mostOctets).offset
	d.flush()
	d.p("%s = 8*int(%s) + %d", d.temp("k"), tight(bitField{start, lengthBits}.expr()), header+8)
	d.p("%s = w << %d >> ((%d - k) & 63)", d.temp("wide"), start+header, 64+header)
	return fmt.Sprintf("k <= %d && wide <= %d", header+8*mostOctets, span), "wide", "k"
}

// number writes any primitive n that is at place. General writes the call for that.
func (e *packedEncoder) number(n *node, place string, general func()) {
	if x, ok := e.file.extensibleRoot(n); ok {
		e.flush()
		e.p("if %s <= %d {", lessLeast(place, x), x.span)
		e.field(x, lessLeast(place, x))
		e.flush()
	} else if span, ok := e.file.wideSpan(n); ok && e.alignment != unaligned {
		e.flush()
		e.wide(place, span)
	} else {
		general()
		return
	}
	e.p("} else {")
	general()
	e.p("}")
}

// wide opens the branch that writes a sound wide number whose place in its octet is known.
func (e *packedEncoder) wide(place string, span uint64) {
	lengthBits, _ := wire.WideField(span)
	padding := -(e.alignment + lengthBits) & 7
	e.p("if uint64(%s) <= %d {", place, span)
	e.p("%s = wire.WideBits(uint64(%s))", e.temp("k"), place)
	e.p("c = e.%s(c, uint64(k>>3-1)<<((k+%d)&63)|uint64(%s), k+%d)", e.put(), padding, place, lengthBits+padding)
}
