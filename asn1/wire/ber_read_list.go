package wire

import (
	"bytes"
	"strconv"
)

// Count returns the number of elements of the list that has been entered. The first element is at
// p. It also returns p, or fails.
//
// It reads only the headers of the elements. So the caller must ask Affords before it allocates them.
func (d *BERReader) Count(p int, size Size, isSetOf bool) (n, next int) {
	// Fast path: hop over elements that have short headers, and hope to land on the end.
	at := p
	for ; at+2 <= d.frame.end; n++ {
		identifier := 1
		if number := d.at(at) & longTag; number == 0 || number == longTag {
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

// countAny is the general form of Count, for any headers and for every error.
func (d *BERReader) countAny(p int, size Size, isSetOf bool) (n, next int) {
	l := Listing{Size: size, SetOf: isSetOf}
	next = d.AllItems(&l, p)
	return l.To, next
}

// Items counts the next batch of elements of the list that has been entered, and updates l. The
// batch begins at p. Items returns p, or fails.
func (d *BERReader) Items(l *Listing, p int) int {
	return d.countItems(l, p, maxBatch)
}

// AllItems is like Items, with the whole list as one batch. The caller must ask Affords before it allocates.
func (d *BERReader) AllItems(l *Listing, p int) int {
	return d.countItems(l, p, maxInput)
}

// countItems counts up to most elements. In DER it also checks the order of a SET OF (X.690 11.6).
func (d *BERReader) countItems(l *Listing, p, most int) int {
	n := 0
	at := p
	isSorted := l.SetOf && d.Strict()
	for ; n < most && at < d.frame.end && d.at(at)&^constructedBit != 0; n++ {
		next := d.skip(at)
		if next < 0 {
			// Count the bad element too. The caller will meet the same error in it, and knows its path.
			d.err = nil
			l.From = l.To
			l.To += n + 1
			return p
		}
		if isSorted && l.To+n > 0 && bytes.Compare(d.buf[l.last:at], d.buf[at:next]) > 0 {
			found := "element " + strconv.Itoa(l.To+n) + " out of it"
			return d.invalid(at, &mismatch{"elements in ascending order, as DER requires", found})
		}
		l.last = at
		at = next
	}

	l.advance(n, n < most)
	isTruncated := !d.frame.isBounded() && at == d.frame.end
	if l.Done && !isTruncated && !l.Size.Holds(l.To) {
		return d.violation(p, p, l.Size.mismatch(l.To))
	}
	return p
}
