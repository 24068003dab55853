package wire

import "github.com/busyhour/busyhour/asn1"

// A Frame is the contents of a constructed value.
type Frame struct {
	end  int // with an indefinite length, that of the nearest definite one
	kind frameKind
}

// A frameKind is a set of flags. They share a byte so that a frame is quick to save and to compare.
type frameKind uint8

const (
	bounded    frameKind = 1 << iota // the end is where a length says, and not just where the input stops
	indefinite                       // the contents end with two zero octets
)

func (f Frame) isBounded() bool    { return f.kind&bounded != 0 }
func (f Frame) isIndefinite() bool { return f.kind&indefinite != 0 }

// Enter enters a constructed value of the tag. It returns what Leave needs, and where the contents begin.
func (d *BERReader) Enter(p int, tag Tag) (outer Frame, next int) {
	start, end := d.usual(p, tag, constructedBit)
	if end >= 0 && d.depth < d.maxDepth {
		return d.EnterTo(end), start
	}
	return d.enterAny(p, tag)
}

// EnterLong is Enter for a caller that has the value's head, and found that it cannot use EnterTo.
// If the identifier is the expected one, then octet is the first of the length, and start is just past it.
// Otherwise octet is 0x100 or more.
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

func (d *BERReader) enterIndefinite() (outer Frame) {
	outer = d.frame
	d.frame.kind |= indefinite
	d.depth++
	return outer
}

// enterAny is Enter for any header, and for every fault.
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
	// The input is cut short within the contents.
	outer = d.EnterTo(d.frame.end)
	d.frame.kind = 0
	return outer, next
}

func (d *BERReader) tooDeep(p int) int {
	d.record(asn1.ErrLimit, 8*p, tooDeep(d.maxDepth))
	return failed
}

// Leave leaves a constructed value whose contents should end at p.
func (d *BERReader) Leave(outer Frame, p int) int {
	switch {
	case d.CanLeave(p):
	case d.frame.isIndefinite() && p >= 0 && d.Has(p+2) && d.at(p)|d.at(p+1) == 0:
		p += 2
	default:
		return d.unfinished(p)
	}
	d.LeaveTo(outer)
	return p
}

// unfinished reports why the contents do not end at p.
func (d *BERReader) unfinished(p int) int {
	switch {
	case p < 0:
		return p
	case d.frame.isIndefinite() && !d.Has(p+2):
		return d.short(p, "the end-of-contents octets")
	case !d.frame.isIndefinite() && !d.frame.isBounded():
		return d.short(p, "more contents")
	case d.Peek(p) == 0:
		return d.invalid(p, &mismatch{"a value, or the end of the contents", "a stray zero octet"})
	}
	return d.Unexpected(p, "the end of the contents")
}
