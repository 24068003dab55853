package wire

import (
	"encoding/binary"
	"unsafe"

	"github.com/busyhour/busyhour/asn1"
)

// Nearly every value has an identifier of at most three octets and a length of
// one. Generated code loads those four octets once, as the value's head, and
// compares them with constants. If they are as expected, it reads the value with
// the methods of this file, which are all inlined and report no fault. For any
// other value, and so for every fault, it calls the reader's general method.

const headSize = 4

// Head returns the four octets from p on, with ones for those past the end of
// the input. At the end of the contents it returns 0. P must not be negative.
func (d *BERReader) Head(p int) uint32 {
	if p < d.frame.end {
		if p <= d.lastLoad {
			return binary.BigEndian.Uint32((*[headSize]byte)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(d.buf)), p))[:])
		}
		return ^(d.tail << (8 * (p - d.lastLoad) & 31))
	}
	return 0
}

// IdentifierOf returns the identifier octets at the top of a head, as they are for a
// primitive value, and zeros below them. Of a longer identifier it returns the first three.
func IdentifierOf(head uint32) uint32 {
	switch {
	case head&0x1f000000 != 0x1f000000:
		return head & 0xdf000000
	case head&0x800000 == 0:
		return head & 0xdfff0000
	}
	return head & 0xdfffff00
}

// Has reports whether the contents at hand reach to end.
func (d *BERReader) Has(end int) bool {
	return end <= d.frame.end
}

// Input returns the n octets at start, which the reader Has. They cannot be kept.
func (d *BERReader) Input(start, n int) []byte {
	return octetsAt(unsafe.Add(unsafe.Pointer(unsafe.SliceData(d.buf)), start), n)
}

// HasCopied is Has for a string that is to be kept, and so is taken from the copy. The copy cannot
// begin after the string: the reader goes back only in Salvage, which copies again from there.
func (d *BERReader) HasCopied(end int) bool {
	return end <= d.frame.end && end <= d.copyEnd
}

// Copied returns the octets from start to end, which the reader HasCopied. There must be at least one.
func (d *BERReader) Copied(start, end int) []byte {
	return octetsAt(unsafe.Add(d.copied, start-d.copyStart), end-start)
}

// SmallInt returns the INTEGER whose contents are the first length octets of a head.
// It reports whether they are one to four, and the number's shortest form (X.690 8.3.2).
func SmallInt(head, length uint32) (int64, bool) {
	firstNineBits := int32(head) >> 23
	return int64(int32(head) >> ((32 - 8*length) & 31)), length == 1 || length-2 <= 2 && uint32(firstNineBits+1) > 1
}

// ParseOID returns the OBJECT IDENTIFIER or RELATIVE-OID with those contents, or nothing if they are not sound.
func (m *Memory) ParseOID(contents []byte, relative bool) asn1.OID {
	oid, _ := parseOID(m, contents, relative)
	return oid
}

// CanEnter reports whether EnterTo may be called, for contents of the length that begin at start.
func (d *BERReader) CanEnter(start int, length uint32) bool {
	return length < 0x80 && start+int(length) <= d.frame.end && d.depth < d.maxDepth
}

// EnterTo enters a constructed value whose contents end at end. It returns what Leave needs.
func (d *BERReader) EnterTo(end int) (outer Frame) {
	outer = d.frame
	d.frame = Frame{end: end, kind: bounded}
	d.depth++
	return outer
}

// HasOneValue reports whether the contents from p on are just one value, whose identifier and length take an octet each.
func (d *BERReader) HasOneValue(p int) bool {
	length := d.frame.end - p - 2
	return uint(length) < 0x80 && int(d.at(p+1)) == length && d.frame.kind == bounded &&
		d.at(p)&0x1f != 0x1f && d.at(p)&^constructedBit != 0
}

// CanLeave reports whether the contents have a definite length and end at p, so that LeaveTo may be called.
func (d *BERReader) CanLeave(p int) bool {
	return d.frame.end == p && d.frame.kind == bounded
}

// LeaveTo leaves a constructed value, for the one around it.
func (d *BERReader) LeaveTo(outer Frame) {
	d.frame = outer
	d.depth--
}
