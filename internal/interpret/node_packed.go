package interpret

import (
	"math/bits"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// A bitField describes a number that a packed rule sends in a fixed number of bits,
// as its offset from a lower bound. The number may be an INTEGER, an item of an
// ENUMERATED, the position of an alternative, or the length of a list or a string.
//
// An extension bit counts as the top bit of the field. A value outside the root
// therefore reads as more than span, and one comparison detects both that and a value
// out of range. The codec then calls the general routine of package wire, which
// starts again from the same position.
type bitField struct {
	isField bool   // whether the number is sent in this way at all
	width   uint8  // in bits, at most maxFieldWidth
	padding uint8  // a mask: 7 if the field begins at an octet boundary, and otherwise 0
	lower   int64  // the lower bound; for opShortString, the N of the value
	span    uint64 // the upper bound minus the lower bound
}

// paddingMask returns the padding of a bitField.
func paddingMask(isAligned bool) uint8 {
	return 7 * uint8(wire.Bit(isAligned))
}

// maxFieldWidth is the most bits that one Peek reads and one Put writes.
const maxFieldWidth = 56

// start returns where the field begins, if what comes before it ends at p.
func (f *bitField) start(p int) int {
	return (p + int(f.padding)) &^ int(f.padding)
}

// top returns the top f.width bits of word. It shifts in two steps so that a width of 0
// gives 0. The mask tells the compiler that the second shift is less than 64.
func (f *bitField) top(word uint64) uint64 {
	return word >> 1 >> ((63 - f.width) & 63)
}

// packedOp returns the fastest op for t in a packed rule, and the bitField that the op needs.
// It returns the op general if there is no faster one.
func packedOp(t *schema.Type, general op, rule asn1.Rule) (op, bitField) {
	var f bitField
	switch t.Kind {
	case schema.Null:
		f = bitField{isField: true}
	case schema.Boolean:
		f = perField(rule, 0, 1, false)
	case schema.Integer:
		return integerOp(t.RangeIn(rule), rule)
	case schema.Enumerated:
		f = enumField(t.Enum, rule)
	case schema.BitString, schema.OctetString:
		return stringOp(t, rule)
	case schema.Sequence:
		if t.IsPredefinedIn(rule) {
			return opPredefined, f
		}
	case schema.Choice:
		return general, perField(rule, 0, uint64(len(t.Root)-1), t.Extensible)
	case schema.SequenceOf, schema.SetOf:
		if t.ElemBits[rule] == 0 {
			// The input does not bound the number of empty elements, so package wire must count them.
			return general, f
		}
		return general, lengthField(t.SizeIn(rule), rule)
	}
	if f.isField {
		return opField, f
	}
	return general, f
}

// perField returns the field of a constrained whole number in PER, if it has one.
func perField(rule asn1.Rule, lower int64, span uint64, isExtensible bool) bitField {
	width, isAligned, isFixed := wire.WholeField(rule, span)
	if isExtensible {
		width++
	}
	// Padding would come between an extension bit and the number.
	if rule == asn1.OER || !isFixed || width > maxFieldWidth || isAligned && isExtensible {
		return bitField{}
	}
	return bitField{isField: true, width: uint8(width), padding: paddingMask(isAligned), lower: lower, span: span}
}

// lengthField returns the field for the length of a list, if it has one.
func lengthField(size wire.Size, rule asn1.Rule) bitField {
	if !size.IsCounted() {
		return bitField{}
	}
	return perField(rule, int64(size.Min), uint64(size.Max-size.Min), size.Extensible)
}

// enumField returns the field for an ENUMERATED. It has none if the items have numbers of their own.
func enumField(e *wire.Enumeration, rule asn1.Rule) bitField {
	switch {
	case e.Numbers != nil:
		return bitField{}
	case rule == asn1.OER: // X.696 11.3: a number below 128 is one octet
		return bitField{isField: true, width: 8, span: uint64(min(e.Count, 0x80) - 1)}
	}
	return perField(rule, 0, uint64(e.Root-1), e.Extensible)
}

// integerOp is packedOp for an INTEGER with the range r.
func integerOp(r *wire.Range, rule asn1.Rule) (op, bitField) {
	lower, lowerFits := r.Min.Int64()
	upper, upperFits := r.Max.Int64()
	if !r.HasMin || !r.HasMax || !lowerFits || !upperFits || upper < lower {
		return opPrimitive, bitField{}
	}
	span := uint64(upper - lower)
	if rule == asn1.OER {
		// OER sends the number itself, which is a field only if it counts from 0.
		if lower != 0 || r.Extensible || bits.Len64(span) > 32 {
			return opPrimitive, bitField{}
		}
		return opField, bitField{isField: true, width: uint8(8 * r.FixedOctets()), span: span}
	}
	if f := perField(rule, lower, span, r.Extensible); f.isField {
		return opField, f
	}
	return opWhole, bitField{lower: lower, span: span}
}

// stringOp is packedOp for a BIT STRING or OCTET STRING. A string with one short,
// fixed size is sent without a length (X.691 16.9, 16.10, 17.6, 17.7; X.696 13.2, 14.1).
func stringOp(t *schema.Type, rule asn1.Rule) (op, bitField) {
	size := t.SizeIn(rule)
	if size.Min != size.Max || size.Extensible || size.Min == 0 || size.Min > maxFieldWidth {
		return opPrimitive, bitField{}
	}

	width := size.Min
	n := size.Min // the N of the value: the length of a BIT STRING, or 0
	if t.Kind == schema.OctetString {
		width = 8 * size.Min
		n = 0
	}
	if width > maxFieldWidth || rule == asn1.OER && width%8 != 0 {
		return opPrimitive, bitField{}
	}

	const maxUnalignedBits = 16
	isAligned := rule == asn1.APER && width > maxUnalignedBits
	return opShortString, bitField{isField: true, width: uint8(width), padding: paddingMask(isAligned), lower: int64(n)}
}
