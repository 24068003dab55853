package gogen

import (
	"fmt"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// This file says which values have a fixed width in UPER, APER and OER, and where they are aligned.
// Decoders and encoders both use it, so they cannot disagree.

// runBits is the greatest width of a run. A load gives 64 bits from an octet boundary, and a run
// may begin up to 7 bits after that.
const runBits = 56

// A fixedField is a field that always takes the same number of bits, so that it can be part of a run.
type fixedField struct {
	width   int    // in bits
	aligned bool   // whether it begins at an octet boundary
	least   int64  // the least valid value
	span    uint64 // the greatest valid value minus the least

	// isDirect says that the bits are the value itself, as in OER. Otherwise they are the value minus least.
	isDirect bool

	// isChoiceIndex says that the field selects an alternative. Even a lenient
	// decoding cannot go on if such a field is out of range.
	isChoiceIndex bool
}

// most returns the greatest valid value.
func (x fixedField) most() int64 {
	return x.least + int64(x.span)
}

// sendable returns the lengths that a list's length field has bits for. They may exceed its
// constraint.
func (x fixedField) sendable() wire.Size {
	return wire.Size{Min: int(x.least), Max: int(x.least) + 1<<x.width - 1}
}

// isFull reports whether every pattern of bits is a valid value, so that the field needs no test.
func (x fixedField) isFull() bool {
	return x.span == 1<<x.width-1
}

// wholeNumberField returns the field of a constrained whole number in PER. It reports false if that
// has no fixed width, or is too wide for a run.
func (p *packedFile) wholeNumberField(least int64, span uint64) (fixedField, bool) {
	width, aligned, ok := wire.WholeField(p.rule, span)
	return fixedField{width: width, aligned: aligned, least: least, span: span}, ok && width <= runBits
}

// rawBitsField returns a field of n bits in which every pattern is valid.
func rawBitsField(n int, aligned bool) fixedField {
	return fixedField{width: n, aligned: aligned, span: 1<<n - 1}
}

// fixedFieldOf returns the field in which n is sent. It reports false if
// n has no fixed width, or is too wide for a run. NULL is a field of no bits.
func (p *packedFile) fixedFieldOf(n *node) (fixedField, bool) {
	isOER, isAPER := p.rule == asn1.OER, p.rule == asn1.APER
	switch n.goKind {
	case goNull:
		return fixedField{}, true
	case goBool:
		if isOER {
			return rawBitsField(8, false), true
		}
		return rawBitsField(1, false), true
	case goEnum:
		if !isOER && !n.Extensible && n.Enum.Numbers == nil {
			return p.wholeNumberField(0, uint64(n.Enum.Root-1))
		}
	case goWord: // APER aligns more than 16 bits (X.691 16.9, 16.10)
		if size := n.Size.Min; size <= runBits && (!isOER || size%8 == 0) {
			return rawBitsField(size, isAPER && size > 16), true
		}
	case goArray: // APER aligns more than two octets (X.691 17.6, 17.7)
		if size := n.Size.Min; 8*size <= runBits {
			return rawBitsField(8*size, isAPER && size > 2), true
		}
	case goInt:
		return p.integerField(n)
	}
	return fixedField{}, false
}

// integerField is the part of fixedFieldOf for an INTEGER that is held in a Go integer.
func (p *packedFile) integerField(n *node) (fixedField, bool) {
	r := n.RangeIn(p.rule)
	least, span, ok := n.rootIn(p.rule)
	_, mostFits := r.Max.Int64()
	if !ok || !mostFits || r.Extensible {
		return fixedField{}, false
	}
	if p.rule != asn1.OER {
		return p.wholeNumberField(least, span)
	}
	width := 8 * n.NonExtensibleRange.FixedOctets()
	return fixedField{width: width, least: least, span: span, isDirect: true}, width > 0 && width <= runBits
}

// rootIn returns the root range of an INTEGER, as a rule sees it. It reports false unless n is held
// in a Go integer, and that range has both bounds.
func (n *node) rootIn(rule asn1.Rule) (least int64, span uint64, ok bool) {
	r := n.RangeIn(rule)
	least, fits := r.Min.Int64()
	span, ok = r.Span()
	return least, span, ok && fits && n.goKind == goInt
}

// optionalRunField returns the field of an optional member, and reports whether it can be part of a
// run. An aligned field cannot, because its padding would depend on the members before it.
func (p *packedFile) optionalRunField(m *member) (fixedField, bool) {
	if m.storage != inOpt || m.node.Checks != nil {
		return fixedField{}, false
	}
	x, ok := p.fixedFieldOf(m.node)
	return x, ok && !x.aligned
}

// countField returns the field of a list's length. It reports false if that has no fixed width.
func (p *packedFile) countField(t *schema.Type) (fixedField, bool) {
	if size := t.Size; p.rule != asn1.OER && size.IsCounted() && !size.Extensible {
		return p.wholeNumberField(int64(size.Min), uint64(size.Max-size.Min))
	}
	return fixedField{}, false
}

// isCounted reports whether a list's length is a fixed field, and so is known before the first element.
func (p *packedFile) isCounted(t *schema.Type) bool {
	_, ok := p.countField(t)
	return ok
}

// indexField returns the field that selects an alternative in the root of a CHOICE (X.691 23).
func (p *packedFile) indexField(s *composite) fixedField {
	x, _ := p.wholeNumberField(0, uint64(len(s.root)-1))
	x.isChoiceIndex = true
	return x
}

// maskBits is the number of presence bits that one variable holds. A longer preamble takes several.
const maskBits = 32

// maskName returns the variable for one chunk of the preamble of s. If s is merged into another
// composite's function, the name must differ from that one's.
func (f *function) maskName(s *composite, chunk int) string {
	if s != f.self {
		return f.temp(fmt.Sprintf("m%d_%d", len(f.temps), chunk))
	}
	return f.temp(fmt.Sprint("m", chunk))
}

// A presenceBit is one bit of a preamble.
type presenceBit struct {
	mask string // the variable that holds it
	bit  int    // its position there, where 0 is the lowest
}

// test returns the condition that the bit is set.
func (b presenceBit) test() string {
	return fmt.Sprintf("%s&%#x != 0", b.mask, uint64(1)<<b.bit)
}

// preamble returns the member for each bit that comes before the members of a SEQUENCE (X.691 19.1
// to 19.3, X.696 16.2). A nil member stands for the extension bit.
func (s *composite) preamble() (members []*member) {
	if s.t.Extensible && !s.isGroup {
		members = append(members, nil)
	}
	for _, m := range s.root {
		if m.isOptional() {
			members = append(members, m)
		}
	}
	return members
}

// unaligned is the alignment of a position that is not known until run time.
const unaligned = -1

// An alignmentTracker follows the position within an octet while a function is written.
//
// APER pads to an octet boundary before many fields. Where the tracker knows the position, the
// padding has a known width and becomes part of the run. Elsewhere the run must end, and the
// position is rounded up at run time.
type alignmentTracker struct {
	rule      asn1.Rule
	alignment int // the number of bits since the last octet boundary, or unaligned
}

// advance moves past a known number of bits.
func (t *alignmentTracker) advance(bits int) {
	if t.alignment != unaligned {
		t.alignment = (t.alignment + bits) % 8
	}
}

// forgetAlignment moves past something whose length is not known. In OER, every value ends at an
// octet boundary.
func (t *alignmentTracker) forgetAlignment() {
	t.alignment = unaligned
	if t.rule == asn1.OER {
		t.alignment = 0
	}
}

// paddingAfter returns the number of bits from a position to the next octet boundary.
func paddingAfter(position int) int {
	return -position & 7
}
