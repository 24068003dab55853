package wire

import "github.com/busyhour/busyhour/asn1"

// skip returns the position after the value at p. It looks inside only where a length is
// indefinite, and counts those levels instead of recursing.
func (d *BERReader) skip(p int) int {
	if p < 0 {
		return failed
	}
	for open := 0; ; {
		var isDone bool
		p, open, isDone = d.skipUsual(p, open)
		if !isDone {
			p, open = d.skipHeader(p, open)
		}
		if open == 0 {
			return p
		}
	}
}

// skipUsual is the fast path of skip. It reports whether it reached the end of the value. If not,
// it stops at a header that skipHeader must read. The count open is the number of indefinite
// lengths that have not yet ended.
//
// Counting a list of values with indefinite lengths skips everything in them, so this loop is hot,
// and makes no calls.
func (d *BERReader) skipUsual(p, open int) (next, stillOpen int, isDone bool) {
	end := d.frame.end
	for p+2 <= end {
		head := d.Head(p)
		if head>>16 == 0 && open > 0 { // the end-of-contents octets
			p += 2
			open--
		} else {
			at := p + identifierSize(head)
			if at == p || at >= end {
				break
			}
			length := int(d.at(at))
			switch {
			case length < 0x80 && at+length < end:
				p = at + 1 + length
			case length == 0x80 && head&(constructedBit<<24) != 0 && !d.Strict() && d.depth+open < d.maxDepth:
				p = at + 1
				open++
			default:
				return p, open, false
			}
		}
		if open == 0 {
			return p, 0, true
		}
	}
	return p, open, false
}

// identifierSize returns the number of identifier octets at the top of a head. It returns 0 if
// there are more than three, if they are invalid, or if the tag is zero.
func identifierSize(head uint32) int {
	first, second, third := uint8(head>>24), uint8(head>>16), uint8(head>>8)
	switch {
	case first&^constructedBit == 0:
		return 0
	case first&longTag != longTag:
		return 1
	case second-longTag < 0x80-longTag:
		return 2
	case second > 0x80 && third < 0x80:
		return 3
	}
	return 0
}

// skipHeader makes one step of skip, for any header. After an error it returns no open levels,
// which ends the loop.
func (d *BERReader) skipHeader(p, open int) (next, stillOpen int) {
	tag, _, length, next := d.header(p)
	switch {
	case next < 0:
		return next, 0
	case tag == 0:
		return d.invalid(p, &mismatch{"a value", "a stray zero tag"}), 0
	case length > d.frame.end-next:
		return d.tooShort(next, plural(length, "octet")+" of contents"), 0
	case length != indefiniteLength:
		return next + length, open
	case d.depth+open >= d.maxDepth:
		return d.tooDeep(p), 0
	}
	return next, open + 1
}

// Any returns a copy of the whole value at p, including its header, without decoding it.
func (d *BERReader) Any(p int) ([]byte, int) {
	next := d.skip(p)
	if next < 0 {
		return nil, next
	}
	return d.ownedCopy(p, next)
}

// Raw is like Any, and also records the rule.
func (d *BERReader) Raw(p int) (asn1.Raw, int) {
	data, next := d.Any(p)
	return asn1.Raw{Rule: d.rule, Bytes: data}, next
}

// Keep keeps the unknown member or alternative at p in *u.
func (d *BERReader) Keep(p int, u **Unknown) int {
	data, next := d.Any(p)
	isKept := d.keepAddition(u, 0, data)
	if !isKept && next >= 0 {
		return d.OutOfMemory(p)
	}
	return next
}
