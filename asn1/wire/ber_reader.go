package wire

import (
	"encoding/binary"
	"unsafe"

	"github.com/busyhour/busyhour/asn1"
)

// A BERReader reads BER in every form that a sender may choose, or strict DER. Positions are in octets.
type BERReader struct {
	buf   []byte
	frame Frame

	// Head cannot load four octets from past lastLoad. It takes them from tail,
	// the complement of the input's last four, so that ones are shifted in.
	lastLoad int
	tail     uint32

	// Strings are parts of one copy of the input from copyStart to copyEnd.
	// That costs less than a copy for each.
	copied             unsafe.Pointer
	copyStart, copyEnd int

	decoding
}

// Start begins a message, at position 0.
func (d *BERReader) Start(rule asn1.Rule, input []byte, options []asn1.Option, slabs *Slabs) {
	d.start(rule, len(input))
	if len(options) > 0 {
		d.apply(options, slabs)
	}
	if n := d.readable(); n >= 0 {
		d.isBER = true
		d.setInput(input[:n])
	}
}

func (d *BERReader) setInput(input []byte) {
	d.buf = input
	d.frame.end = len(input)
	d.lastLoad = len(input) - headSize
	if d.lastLoad >= 0 {
		d.tail = ^binary.BigEndian.Uint32(input[d.lastLoad:])
		return
	}
	for _, octet := range input {
		d.tail = d.tail<<8 | uint32(^octet)
	}
}

// kept returns the input from start to end as a slice that can be kept.
// It also returns end, or fails for want of memory.
func (d *BERReader) kept(start, end int) ([]byte, int) {
	if start == end {
		return []byte{}, end
	}
	if start < d.copyStart || end > d.copyEnd {
		size := max(end-start, d.copyAhead(start))
		if !d.Affords(size, 1) {
			return nil, d.OutOfMemory(start)
		}
		d.copied = unsafe.Pointer(unsafe.SliceData(d.clone(d.buf[start : start+size])))
		d.copyStart = start
		d.copyEnd = start + size
	}
	return d.Copied(start, end), end
}

// copyAhead returns how much of the input to copy at once, for the strings from start on.
func (d *BERReader) copyAhead(start int) int {
	left := len(d.buf) - start
	if len(d.buf) <= maxChunk && d.rest == nil {
		return left
	}
	// Several copies have to fit in a chunk. And where other messages may follow,
	// what has been read is the only hint of how long this one is.
	const least, most = 64, maxChunk / 8
	return min(left, max(start, least), most)
}

// Finish ends at p the message of the named type that was started on input.
func (d *BERReader) Finish(input []byte, p int, name string) error {
	return d.finish(name, input, p)
}

// Strict reports whether the rule is DER.
func (d *BERReader) Strict() bool {
	return d.rule == asn1.DER
}

func (d *BERReader) invalid(p int, what *mismatch) int {
	d.record(asn1.ErrInvalid, 8*p, what)
	return failed
}

func (d *BERReader) sound(p, next int, bad *mismatch) int {
	switch {
	case next < 0 || bad == nil:
		return next
	case bad == unaffordable:
		return d.OutOfMemory(p)
	}
	return d.invalid(p, bad)
}

// OutOfMemory reports that the value at p would take the message past its limit.
//
//go:noinline
func (d *BERReader) OutOfMemory(p int) int {
	return d.outOfMemory(8 * p)
}

// short reports that what is expected at p runs past the end.
func (d *BERReader) short(p int, expected string) int {
	found := "only " + count(d.frame.end-p, "octet")
	if d.frame.isBounded() {
		return d.invalid(p, &mismatch{expected, found + " before the end of the enclosing value"})
	}
	d.record(asn1.ErrTruncated, 8*p, &mismatch{expected, found})
	return failed
}

// Breach reports that the value at p does not meet a constraint.
func (d *BERReader) Breach(p int, constraint string) int {
	return d.invalid(p, constraintViolation(constraint))
}

// ToleratesBreach is Breach for a caller that can go on, and reports whether it may.
//
//go:noinline
func (d *BERReader) ToleratesBreach(p int, constraint string) bool {
	return d.tolerate(8*p, constraintViolation(constraint))
}

// outside deals with the value from p to next, which is outside its
// constraint. It returns next if the decoding is lenient, and otherwise fails.
func (d *BERReader) outside(p, next int, what *mismatch) int {
	if next >= 0 && d.tolerate(8*p, what) {
		return next
	}
	return failed
}

// Unexpected reports that something else stands at p than what is named.
//
//go:noinline
func (d *BERReader) Unexpected(p int, expected string) int {
	if p >= d.frame.end && (d.frame.isIndefinite() || !d.frame.isBounded()) {
		return d.short(p, expected)
	}
	found := "the end of the contents"
	if tag := d.Peek(p); tag != 0 {
		if _, _, _, next := d.header(p); next < 0 {
			return next
		}
		found = "the tag " + tag.String()
	}
	return d.invalid(p, &mismatch{expected, found})
}

// SentDefault reports a member at p that equals its default, which DER leaves out (X.690 11.5).
func (d *BERReader) SentDefault(p int) int {
	return d.invalid(p, &mismatch{"the member to be left out, as DER requires", "its default value"})
}
