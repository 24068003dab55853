package wire

import "github.com/busyhour/busyhour/asn1"

// A Frame says where the contents of a constructed value end. A caller keeps the
// outer frame that Enter returns, and gives it back to Leave.
type Frame struct {
	end  int // for an indefinite length, the end of the nearest definite one around it
	kind frameKind
}

// A frameKind is a set of flags. They share a byte so that a frame is quick to save and to compare.
type frameKind uint8

const (
	bounded    frameKind = 1 << iota // A length set the end. Otherwise it is only where the input stops.
	indefinite                       // The contents end with two zero octets.
)

func (f Frame) isBounded() bool    { return f.kind&bounded != 0 }
func (f Frame) isIndefinite() bool { return f.kind&indefinite != 0 }

// Enter enters the constructed value at p, which must have the given tag. It returns the outer
// frame for Leave, and the position of the contents.
func (d *BERReader) Enter(p int, tag Tag) (outer Frame, next int) {
	start, end := d.shortHeader(p, tag, constructedBit)
	if end >= 0 && d.depth < d.maxDepth {
		return d.EnterTo(end), start
	}
	return d.enterAny(p, tag)
}

// EnterLong is like Enter, for a caller that has loaded the value's head and cannot use EnterTo. It
// has fast paths for the indefinite length, and for lengths with one or two further octets.
//
// If the identifier is the expected one, octet is the first octet of the length, and start is the
// position after it. Otherwise octet is 0x100 or more.
func (d *BERReader) EnterLong(p int, tag Tag, start int, octet uint32) (outer Frame, next int) {
	if d.depth >= d.maxDepth || !d.Has(start+2) {
		return d.enterAny(p, tag)
	}

	length := 0
	switch {
	case octet == 0x80 && !d.Strict():
		return d.enterIndefinite(), start
	case octet == 0x81 && d.at(start) >= 0x80:
		length = int(d.at(start))
		start++
	case octet == 0x82 && d.at(start) != 0:
		length = int(d.at(start))<<8 | int(d.at(start+1))
		start += 2
	}
	if length == 0 || !d.Has(start+length) {
		return d.enterAny(p, tag)
	}
	return d.EnterTo(start + length), start
}

// enterIndefinite enters contents that have an indefinite length. They keep the end of the outer frame.
func (d *BERReader) enterIndefinite() (outer Frame) {
	outer = d.frame
	d.frame.kind |= indefinite
	d.depth++
	return outer
}

// enterAny is the general form of Enter, for any header and for every error.
func (d *BERReader) enterAny(p int, tag Tag) (outer Frame, next int) {
	constructed, length, next := d.expect(p, tag)
	switch {
	case next < 0:
		return outer, next
	case !constructed:
		return outer, d.invalid(p, &mismatch{"a constructed value", "a primitive one"})
	case d.depth >= d.maxDepth:
		return outer, d.tooDeep(p)
	case length == indefiniteLength:
		return d.enterIndefinite(), next
	case length <= d.frame.end-next:
		return d.EnterTo(next + length), next
	}

	// The input ends inside the contents. Enter them anyway, to decode all that is there.
	outer = d.EnterTo(d.frame.end)
	d.frame.kind = 0
	return outer, next
}

// tooDeep records that the value at p is nested past the limit.
func (d *BERReader) tooDeep(p int) int {
	d.record(asn1.ErrLimit, 8*p, depthLimitMismatch(d.maxDepth))
	return failed
}

// Leave leaves a constructed value whose contents should end at p. It returns the position after
// the value, which includes any end-of-contents octets.
func (d *BERReader) Leave(outer Frame, p int) int {
	switch {
	case d.CanLeave(p):
	case d.frame.isIndefinite() && p >= 0 && d.Has(p+2) && d.at(p)|d.at(p+1) == 0:
		p += 2
	default:
		return d.failUnfinished(p)
	}
	d.LeaveTo(outer)
	return p
}

// failUnfinished records why the contents do not end at p.
func (d *BERReader) failUnfinished(p int) int {
	switch {
	case p < 0:
		return p
	case d.frame.isIndefinite() && !d.Has(p+2):
		return d.tooShort(p, "the end-of-contents octets")
	case !d.frame.isIndefinite() && !d.frame.isBounded():
		return d.tooShort(p, "more contents")
	case d.Peek(p) == 0:
		return d.invalid(p, &mismatch{"a value, or the end of the contents", "a stray zero octet"})
	}
	return d.Unexpected(p, "the end of the contents")
}
