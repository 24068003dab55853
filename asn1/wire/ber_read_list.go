package wire

import (
	"bytes"
	"strconv"
)

// Count returns the length of the list that has been entered, whose first element is at p. It also returns p, or fails.
// The caller must ask Affords before it allocates the elements, as none has been seen to be sound.
func (d *BERReader) Count(p int, size Size, isSetOf bool) (n, next int) {
	at := p
	for ; at+2 <= d.frame.end; n++ {
		identifier := 1
		if number := d.at(at) & 0x1f; number == 0 || number == 0x1f {
			identifier = identifierSize(d.Head(at))
			if identifier == 0 || at+identifier >= d.frame.end {
				break
			}
		}
		length := int(d.at(at + identifier))
		if length >= 0x80 {
			break
		}
		at += identifier + 1 + length
	}
	needsOrder := isSetOf && n > 1 && d.Strict()
	if d.CanLeave(at) && size.Holds(n) && !needsOrder {
		return n, p
	}
	return d.countAny(p, size, isSetOf)
}

// countAny is Count for any headers, and for every fault.
func (d *BERReader) countAny(p int, size Size, isSetOf bool) (n, next int) {
	l := Listing{Size: size, SetOf: isSetOf}
	next = d.AllItems(&l, p)
	return l.To, next
}

// Items counts the next batch of the elements of the list that has been entered.
func (d *BERReader) Items(l *Listing, p int) int {
	return d.countItems(l, p, batch)
}

// AllItems is Items with the whole list as one batch, for a caller that asks Affords before it allocates.
func (d *BERReader) AllItems(l *Listing, p int) int {
	return d.countItems(l, p, maxInput)
}

func (d *BERReader) countItems(l *Listing, p, most int) int {
	n, at := 0, p
	isSorted := l.SetOf && d.Strict()
	for ; n < most && at < d.frame.end && d.at(at)&^constructedBit != 0; n++ {
		next := d.skip(at)
		if next < 0 { // The caller will meet the fault, and know its path.
			d.err = nil
			l.From, l.To = l.To, l.To+n+1
			return p
		}
		if isSorted && l.To+n > 0 && bytes.Compare(d.buf[l.last:at], d.buf[at:next]) > 0 { // X.690 11.6
			return d.invalid(at, &mismatch{"elements in ascending order, as DER requires", "element " + strconv.Itoa(l.To+n) + " out of it"})
		}
		l.last, at = at, next
	}
	l.From, l.To, l.Done = l.To, l.To+n, n < most
	isCutShort := !d.frame.isBounded() && at == d.frame.end
	if l.Done && !isCutShort && !l.Size.Holds(l.To) {
		return d.outside(p, p, l.Size.mismatch(l.To))
	}
	return p
}
