package gogen

import (
	"fmt"
	"math"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// This file writes the decoding of leaves, which are the values that hold no others. The most
// common kinds get a fast path for a short, valid value, with the reader's general method in the
// else branch. For an OCTET STRING (SIZE (1..8)) with the tag [0]:
//
//	short = head>>16 - 0x8000
//	if short-1 <= 7 && d.HasCopied(p+2+int(short)) {
//		v.Name, p = d.Copied(p+2, p+2+int(short)), p+2+int(short)
//	} else {
//		data, p = d.Octets(...)
//		...
//	}
//
// The fast path reports no errors. It only has to reject all that is unusual, since the general
// method then reads the value from its start.

// maxShortLength is the greatest length that takes one octet (X.690 8.1.3.4).
const maxShortLength = 0x7f

// leaf writes the decoding of a leaf.
func (d *berDecoder) leaf(n *node, place string) {
	tag, hasOwnTag := ownTag(n.Type)
	hasFastPath := true
	if hasOwnTag {
		hasFastPath = d.shortLeaf(n, place, tag)
	} else {
		d.shortAny(place)
	}
	if !hasFastPath {
		d.generalLeaf(n, place, tagLiteral(tag))
		return
	}
	d.p("} else {")
	d.generalLeaf(n, place, tagLiteral(tag))
	d.p("}")
}

// shortLeaf writes the fast path for n, as an if statement that is left open. It writes nothing and
// reports false if n has no fast path.
func (d *berDecoder) shortLeaf(n *node, place string, tag wire.Tag) bool {
	size := n.NonExtensibleSize
	switch {
	case !fitHeads(tag):
		return false
	case n.goKind == goOID:
		d.shortOID(n, place, d.header(tag, primitive))
	case n.goKind == goNull:
		h := d.header(tag, primitive)
		d.p("if %s == 0 && d.Has(%s) {", h.length, h.start)
		d.p("p = %s", h.start)
	case n.goKind == goArray && n.Size.Min > 0 && n.Size.Min <= maxShortLength:
		d.shortArray(n, place, d.header(tag, primitive))
	case n.goKind == goBytes && size.Max > 0 && size.Min <= maxShortLength:
		d.shortOctets(n, place, d.header(tag, primitive))
	default:
		least, most := n.smallNumbers()
		if least > most {
			return false
		}
		d.smallNumber(n, place, d.header(tag, primitive), least, most)
	}
	return true
}

// shortAny writes the fast path for an ANY, which is kept with its header. It takes the tag numbers
// 1 to 30, which fit in one octet.
func (d *berDecoder) shortAny(place string) {
	d.loadHead()
	h := header{start: "p+2", length: d.temp("short")}
	d.p("%s = head >> 16 & 0xff", h.length)
	d.p("if head>>24&0x1f-1 < 30 && %s < 0x80 && d.HasCopied(%s) {", h.length, h.end())
	d.p("%s, p = d.Copied(p, %s), %[2]s", place, h.end())
}

// shortOID writes the fast path for an OBJECT IDENTIFIER or a RELATIVE-OID. ParseOID returns "" for
// contents that it does not accept.
func (d *berDecoder) shortOID(n *node, place string, h header) {
	d.p(`%s = ""`, d.temp("oid"))
	d.p("if %s < 0x80 && d.Has(%s) {", h.length, h.end())
	d.p("oid = d.ParseOID(d.Input(%s, int(%s)), %t)", h.start, h.length, n.Kind == schema.RelativeOID)
	d.p("}")
	d.p(`if oid != "" {`)
	d.p("%s, p = %s, %s", place, convert(n.goType, "asn1.OID", "oid"), h.end())
}

// shortArray writes the fast path for an OCTET STRING that is held as an array.
func (d *berDecoder) shortArray(n *node, place string, h header) {
	size := n.Size.Min
	d.p("if %s == %d && d.Has(%s+%[2]d) {", h.length, size, h.start)
	d.p("%s, p = %s(d.Input(%s, %d)), %[3]s+%[4]d", place, n.goType, h.start, size)
}

// shortOctets writes the fast path for an OCTET STRING that is held as a slice. The slice points
// into the reader's copy of the input, so it needs no allocation.
func (d *berDecoder) shortOctets(n *node, place string, h header) {
	// An empty string takes the general path, because a pointer to it could be past the end of the copy.
	least := max(n.NonExtensibleSize.Min, 1)
	most := min(n.NonExtensibleSize.Max, maxShortLength)
	d.p("if %s-%d <= %d && d.HasCopied(%s) {", h.length, least, most-least, h.end())
	d.p("%s, p = d.Copied(%s, %s), %[3]s", place, h.start, h.end())
}

// smallNumber writes the fast path for an INTEGER, an ENUMERATED or a BOOLEAN. It reads the
// contents as an integer, and accepts them from least to most.
func (d *berDecoder) smallNumber(n *node, place string, h header, least, most int64) {
	d.p("%s, %s = wire.SmallInt(d.Head(%s), %s)", d.temp("n"), d.temp("ok"), h.start, h.length)
	condition := fmt.Sprintf("ok && d.Has(%s)", h.end())
	if least > math.MinInt32 {
		condition += fmt.Sprintf(" && n >= %d", least)
	}
	if most < math.MaxInt32 {
		condition += fmt.Sprintf(" && n <= %d", most)
	}
	value := convert(n.goType, "int64", "n")
	switch n.goKind {
	case goBool:
		value = "n != 0"
	case goBig:
		value = convert(n.goType, "asn1.Int", "asn1.NewInt(n)")
	}
	d.p("if %s {", condition)
	d.p("%s, p = %s, %s", place, value, h.end())
}

// smallNumbers returns a range of integers, within int32, that are all valid contents for n. It
// need not have every valid one: for an ENUMERATED it stops at the first gap. If there is no such
// range, least is greater than most.
func (n *node) smallNumbers() (least, most int64) {
	switch n.goKind {
	case goBool:
		return -1, 0 // the octets ff and 00
	case goEnum:
		least = n.Enum.Number(0)
		most = least
		for i := 1; i < n.Enum.Count && n.Enum.Number(i) == most+1; i++ {
			most++
		}
		return max(least, math.MinInt32), min(most, math.MaxInt32)
	case goInt:
		least, most = int32sIn(n.NonExtensibleRange)
		leastHeld, mostHeld := int32sIn(n.capacity())
		return max(least, leastHeld), min(most, mostHeld)
	case goBig:
		return int32sIn(n.NonExtensibleRange)
	}
	return 1, 0
}

// int32sIn returns the part of a range that fits an int32. If there is none, least is more than most.
func int32sIn(r wire.Range) (least, most int64) {
	low, high := asn1.NewInt(math.MinInt32), asn1.NewInt(math.MaxInt32)
	if r.HasMin && r.Min.Cmp(low) > 0 {
		low = r.Min
	}
	if r.HasMax && r.Max.Cmp(high) < 0 {
		high = r.Max
	}
	if low.Cmp(high) > 0 {
		return 1, 0
	}
	least, _ = low.Int64()
	most, _ = high.Int64()
	return least, most
}

// generalLeaf writes the call of the reader's general method for n.
func (d *berDecoder) generalLeaf(n *node, place, tag string) {
	switch n.goKind {
	case goNull:
		d.call("", "d.Null(p, %s)", tag)
	case goArray:
		d.call("", "d.Array(p, %s, %s[:])", tag, parenthesize(place))
	default:
		temp, call := d.primitive(n, tag)
		d.call(d.temp(temp), "%s", call)
		d.p("%s = %s", place, convert(n.goType, tempTypes[temp], temp))
	}
}

// primitive returns the call that reads n, and the variable for its result.
func (d *berDecoder) primitive(n *node, tag string) (temp, call string) {
	size := sizeLiteral(n.NonExtensibleSize)
	switch n.goKind {
	case goBool:
		return "ok", "d.Bool(p, " + tag + ")"
	case goInt:
		if least, most, ok := n.int64Bounds(); ok {
			return "n", fmt.Sprintf("d.Int64(p, %s, %d, %d)", tag, least, most)
		}
		return "u", fmt.Sprintf("d.Uint64(p, %s, %s)", tag, d.g.integerRange(n.NonExtensibleRange))
	case goBig:
		return "big", fmt.Sprintf("d.Integer(p, %s, %s)", tag, d.g.integerRange(n.NonExtensibleRange))
	case goEnum:
		return "n", fmt.Sprintf("d.Enum(p, %s, &%s)", tag, d.g.enumeration(n.Enum))
	case goReal:
		return "real", "d.Real(p, " + tag + ")"
	case goWord:
		return "u", fmt.Sprintf("d.Word(p, %s, %d, %t)", tag, n.Size.Min, n.HasNamedBits())
	case goBits:
		return "bits", fmt.Sprintf("d.Bits(p, %s, %s, %t)", tag, size, n.HasNamedBits())
	case goBytes:
		return "data", fmt.Sprintf("d.Octets(p, %s, %s)", tag, size)
	case goText:
		return "s", fmt.Sprintf("d.Text(p, %s, %s)", tag, d.g.textVariable(n.Type, n.NonExtensibleSize))
	case goOID:
		return "oid", fmt.Sprintf("d.OID(p, %s, %t)", tag, n.Kind == schema.RelativeOID)
	}
	return "data", "d.Any(p)"
}
