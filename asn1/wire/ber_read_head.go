package wire

import (
	"encoding/binary"
	"unsafe"

	"github.com/busyhour/busyhour/asn1"
)

// Nearly every value has an identifier of at most three octets, and a length of one. Generated code
// loads those four octets at once, as the value's head, and compares them with constants. One
// comparison thus checks the tag, the form and the length.
//
// If the head is as expected, the code reads the value with the methods of this file. They are
// inlined, and report no errors. For any other head it calls the reader's general method.

// headSize is the number of octets in a head.
const headSize = 4

// Head returns the four octets from p on, with the first at the top. Those past the end of the
// input are all ones, which is no short length. At the end of the contents it returns 0. The
// position must not be negative.
func (d *BERReader) Head(p int) uint32 {
	if p < d.frame.end {
		if p <= d.lastLoad {
			return binary.BigEndian.Uint32((*[headSize]byte)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(d.buf)), p))[:])
		}
		return ^(d.tail << (8 * (p - d.lastLoad) & 31))
	}
	return 0
}

// IdentifierOf returns the identifier octets of a head, with the constructed bit and all later
// octets cleared. Of an identifier longer than three octets it returns the first three.
func IdentifierOf(head uint32) uint32 {
	switch {
	case head&(longTag<<24) != longTag<<24: // one octet
		return head & 0xdf000000
	case head&0x800000 == 0: // two octets
		return head & 0xdfff0000
	}
	return head & 0xdfffff00
}

// Has reports whether the current contents extend at least to end.
func (d *BERReader) Has(end int) bool {
	return end <= d.frame.end
}

// Input returns the n octets at start, as a part of the input that must not be kept. The caller
// must have checked them with Has.
func (d *BERReader) Input(start, n int) []byte {
	return octetsAt(unsafe.Add(unsafe.Pointer(unsafe.SliceData(d.buf)), start), n)
}

// HasCopied is like Has, and also checks that the reader's copy of the input extends to end.
//
// It need not check the start of the copy, because the reader only moves forward. The one exception
// is Salvage, which makes a new copy from where it resumes.
func (d *BERReader) HasCopied(end int) bool {
	return end <= d.frame.end && end <= d.copyEnd
}

// Copied returns the octets from start to end, as a part of the reader's copy that may be kept. The
// caller must have checked them with HasCopied, and there must be at least one.
func (d *BERReader) Copied(start, end int) []byte {
	return octetsAt(unsafe.Add(d.copied, start-d.copyStart), end-start)
}

// SmallInt returns the INTEGER whose contents are the first length octets of head. It reports
// whether length is from 1 to 4, and the number is in its shortest form. In that form the first
// nine bits are neither all zeros nor all ones (X.690 8.3.2).
func SmallInt(head, length uint32) (int64, bool) {
	firstNineBits := int32(head) >> 23
	return int64(int32(head) >> ((32 - 8*length) & 31)), length == 1 || length-2 <= 2 && uint32(firstNineBits+1) > 1
}

// ParseOID returns the OBJECT IDENTIFIER or RELATIVE-OID that has the given contents. After any
// error it returns "", and the caller should use the general method.
func (m *Memory) ParseOID(contents []byte, relative bool) asn1.OID {
	oid, _ := parseOID(m, contents, relative)
	return oid
}

// CanEnter reports whether EnterTo may be called for contents that begin at start. The length is
// the one length octet from the head.
func (d *BERReader) CanEnter(start int, length uint32) bool {
	return length < 0x80 && start+int(length) <= d.frame.end && d.depth < d.maxDepth
}

// EnterTo is the fast path of Enter, for contents that are known to end at end. It returns the
// outer frame for Leave.
func (d *BERReader) EnterTo(end int) (outer Frame) {
	outer = d.frame
	d.frame = Frame{end: end, kind: bounded}
	d.depth++
	return outer
}

// HasOneValue reports whether the contents from p on are exactly one value, whose identifier and
// length take one octet each.
func (d *BERReader) HasOneValue(p int) bool {
	length := d.frame.end - p - 2
	return uint(length) < 0x80 && int(d.at(p+1)) == length && d.frame.kind == bounded &&
		d.at(p)&longTag != longTag && d.at(p)&^constructedBit != 0
}

// CanLeave reports whether the contents have a definite length and end at p, so that LeaveTo may be called.
func (d *BERReader) CanLeave(p int) bool {
	return d.frame.end == p && d.frame.kind == bounded
}

// LeaveTo is the fast path of Leave. The caller must have checked CanLeave.
func (d *BERReader) LeaveTo(outer Frame) {
	d.frame = outer
	d.depth--
}
