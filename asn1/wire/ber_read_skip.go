package wire

import "github.com/busyhour/busyhour/asn1"

// skip passes over the value at p.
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

// skipUsual goes on with skip, and reports whether it came to the end or stopped at a header that is not usual.
// Open is how many indefinite lengths have yet to end. Counting a list of such values passes over
// all that they hold, so this loop makes no call.
func (d *BERReader) skipUsual(p, open int) (next, stillOpen int, isDone bool) {
	end := d.frame.end
	for p+2 <= end {
		head := d.Head(p)
		if head>>16 == 0 && open > 0 {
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

// identifierSize returns the octets of the identifier at the top of a head.
// It returns 0 if they are more than three, or unsound, or the tag is zero.
func identifierSize(head uint32) int {
	first, second, third := uint8(head>>24), uint8(head>>16), uint8(head>>8)
	switch {
	case first&^constructedBit == 0:
		return 0
	case first&0x1f != 0x1f:
		return 1
	case second-0x1f < 0x80-0x1f:
		return 2
	case second > 0x80 && third < 0x80:
		return 3
	}
	return 0
}

// skipHeader is one step of skip, for any header. After a fault nothing is still open.
func (d *BERReader) skipHeader(p, open int) (next, stillOpen int) {
	tag, _, length, next := d.header(p)
	switch {
	case next < 0:
		return next, 0
	case tag == 0:
		return d.invalid(p, &mismatch{"a value", "a stray zero tag"}), 0
	case length > d.frame.end-next:
		return d.short(next, count(length, "octet")+" of contents"), 0
	case length != indefiniteLength:
		return next + length, open
	case d.depth+open >= d.maxDepth:
		return d.tooDeep(p), 0
	}
	return next, open + 1
}

// Any reads a whole value, tag and length included, without looking into it.
func (d *BERReader) Any(p int) ([]byte, int) {
	next := d.skip(p)
	if next < 0 {
		return nil, next
	}
	return d.kept(p, next)
}

// Raw is Any for a value that is kept with its rule.
func (d *BERReader) Raw(p int) (asn1.Raw, int) {
	data, next := d.Any(p)
	return asn1.Raw{Rule: d.rule, Bytes: data}, next
}

// Keep keeps the unknown member or alternative at p in *u.
func (d *BERReader) Keep(p int, u **Unknown) int {
	data, next := d.Any(p)
	if !d.keep(u, 0, data) && next >= 0 {
		return d.OutOfMemory(p)
	}
	return next
}
