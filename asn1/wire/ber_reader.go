package wire

import (
	"encoding/binary"
	"unsafe"

	"github.com/busyhour/busyhour/asn1"
)

// A BER value is an identifier, a length and the contents (X.690 8.1). The first two are its header.
//
//	identifier  ccfnnnnn                class, form (1 is constructed), and a number below 31
//	            ccf11111 1nnnnnnn ...   a larger number, seven bits in each octet;
//	                     0nnnnnnn       the last octet has its top bit clear
//	length      0nnnnnnn                0 to 127
//	            1kkkkkkk, k octets      any length
//	            10000000                indefinite: the contents end with two zero octets
//
// The contents of a constructed value are more values. The reader keeps their bounds in a [Frame].
//
// Headers are read at three levels. Generated code compares common headers with constants
// (ber_read_head.go). When that fails, it calls a general method, which first tries shortHeader,
// and then header (ber_read_header.go). Only the last reports errors.

// A BERReader reads BER in every form that a sender may choose, or strict DER. Its methods take a
// position in octets, and return the position after what they read, or a negative one after an error.
type BERReader struct {
	buf   []byte
	frame Frame // the contents of the innermost constructed value, or the whole input

	// Head loads four octets, which it cannot do from a position past lastLoad. There it shifts tail,
	// which holds the input's last four octets. They are complemented, so that ones are shifted in.
	lastLoad int
	tail     uint32

	// Decoded strings are slices of one copy of the input, from copyStart to copyEnd.
	// That costs less than a copy for each string.
	copied             unsafe.Pointer
	copyStart, copyEnd int

	decoding
}

// Start prepares a zero reader for a message, which begins at position 0. The slabs identify the
// generated package, in case the options name an arena.
func (d *BERReader) Start(rule asn1.Rule, input []byte, options []asn1.Option, slabs *Slabs) {
	d.start(rule, len(input))
	if len(options) > 0 {
		d.apply(options, slabs)
	}
	n := d.readable()
	if n >= 0 {
		d.isBER = true
		d.setInput(input[:n])
	}
}

// setInput points the reader at input, and loads its tail.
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

// ownedCopy returns the input from start to end, in memory that the decoded value may keep. It also
// returns end, or fails if the message cannot afford the copy.
func (d *BERReader) ownedCopy(start, end int) ([]byte, int) {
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

// copyAhead returns how many octets to copy from start on, so that the strings that follow need no
// copy of their own.
func (d *BERReader) copyAhead(start int) int {
	left := len(d.buf) - start
	if len(d.buf) <= maxChunk && d.rest == nil {
		return left
	}
	// Copy in pieces, so that several fit in one chunk. If other messages may follow, the
	// part that has been read is the only hint of how long this one is.
	const least, most = 64, maxChunk / 8
	return min(left, max(start, least), most)
}

// Finish ends the message at p, and returns its error. The input is the one that Start was given,
// and name is that of the message's type.
func (d *BERReader) Finish(input []byte, p int, name string) error {
	return d.finish(name, input, p)
}

// Strict reports whether the rule is DER.
func (d *BERReader) Strict() bool {
	return d.rule == asn1.DER
}

// invalid records an invalid encoding at p, and returns the failed position.
func (d *BERReader) invalid(p int, what *mismatch) int {
	d.record(asn1.ErrInvalid, 8*p, what)
	return failed
}

// failIfBad returns next if bad is nil. Otherwise it records bad as the error of the value at p, and fails.
func (d *BERReader) failIfBad(p, next int, bad *mismatch) int {
	switch {
	case next < 0 || bad == nil:
		return next
	case bad == memoryExceeded:
		return d.OutOfMemory(p)
	}
	return d.invalid(p, bad)
}

// OutOfMemory records that the value at p would take the message past its memory limit, and returns
// the failed position.
//
//go:noinline
func (d *BERReader) OutOfMemory(p int) int {
	return d.outOfMemory(8 * p)
}

// tooShort records that what is expected at p runs past the end of the contents. If a length set
// that end, the encoding is invalid. Otherwise the input is truncated.
func (d *BERReader) tooShort(p int, expected string) int {
	found := "only " + plural(d.frame.end-p, "octet")
	if d.frame.isBounded() {
		return d.invalid(p, &mismatch{expected, found + " before the end of the enclosing value"})
	}
	d.record(asn1.ErrTruncated, 8*p, &mismatch{expected, found})
	return failed
}

// Breach records that the value at p violates a constraint, and returns the failed position.
func (d *BERReader) Breach(p int, constraint string) int {
	return d.invalid(p, constraintViolation(constraint))
}

// ToleratesBreach is like Breach, for a caller that can go on. It reports whether decoding is
// lenient and may do so.
//
//go:noinline
func (d *BERReader) ToleratesBreach(p int, constraint string) bool {
	return d.tolerate(8*p, constraintViolation(constraint))
}

// violation handles the value from p to next, which violates its constraint.
// It returns next if decoding is lenient, and otherwise fails.
func (d *BERReader) violation(p, next int, what *mismatch) int {
	// In separate statements, these tests would be too costly to inline.
	if next >= 0 && d.tolerate(8*p, what) {
		return next
	}
	return failed
}

// Unexpected records that the value at p is not the one expected, and returns the failed position.
//
//go:noinline
func (d *BERReader) Unexpected(p int, expected string) int {
	if p >= d.frame.end && (d.frame.isIndefinite() || !d.frame.isBounded()) {
		return d.tooShort(p, expected)
	}
	found := "the end of the contents"
	if tag := d.Peek(p); tag != 0 {
		_, _, _, next := d.header(p)
		if next < 0 {
			return next
		}
		found = "the tag " + tag.String()
	}
	return d.invalid(p, &mismatch{expected, found})
}

// SentDefault records that the member at p equals its DEFAULT, which DER must leave out (X.690 11.5).
func (d *BERReader) SentDefault(p int) int {
	return d.invalid(p, &mismatch{"the member to be left out, as DER requires", "its default value"})
}
