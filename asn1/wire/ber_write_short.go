package wire

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// The methods of this file write a value whose length takes one octet, given its
// identifier octets as a constant. One that does not find room in the buffer writes
// nothing, and its caller uses the general method.

// A ShortIdentifier has at most three identifier octets at its top, and their number in its
// last octet. Zero stands for a tag that takes more.
type ShortIdentifier uint32

// Identifier returns the identifier octets of a value with the tag (X.690 8.1.2).
func (t Tag) Identifier(isConstructed bool) ShortIdentifier {
	first := ShortIdentifier(t&Private) | ShortIdentifier(Bit(isConstructed))*(constructedBit<<24)
	switch number := ShortIdentifier(t &^ Private); {
	case number < 0x1f:
		return first | number<<24 | 1
	case number < 1<<7:
		return first | 0x1f000000 | number<<16 | 2
	case number < 1<<14:
		return first | 0x1f800000 | number>>7<<16 | number&0x7f<<8 | 3
	}
	return 0
}

// Size returns how many the octets are.
func (id ShortIdentifier) Size() int {
	return int(id & 3)
}

// TryOpen is Open. It returns 0 if it has written nothing.
func (e *BERWriter) TryOpen(id ShortIdentifier) int {
	n := len(e.buf)
	if id == 0 || n+headSize > cap(e.buf) {
		return 0
	}
	binary.BigEndian.PutUint32((*[headSize]byte)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(e.buf)), n))[:], uint32(id))
	n += int(id&3) + 1
	e.buf = e.buf[:n]
	return n
}

// TryClose is Close, and reports whether it has done it.
func (e *BERWriter) TryClose(start int) bool {
	n := len(e.buf) - start
	e.buf[start-1] = byte(n)
	return n < 0x80
}

// TryOctets writes a primitive value with those contents, and reports whether it has. Id must not be zero.
func (e *BERWriter) TryOctets(id ShortIdentifier, data []byte) bool {
	n := len(e.buf)
	if len(data) >= 0x80 || n+headSize+len(data) > cap(e.buf) {
		return false
	}
	header := (*[headSize]byte)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(e.buf)), n))
	binary.BigEndian.PutUint32(header[:], uint32(id))
	header[id&3] = byte(len(data))
	n += int(id&3) + 1
	e.buf = e.buf[:n+len(data)]
	copy(e.buf[n:], data)
	return true
}

// TryInt writes an INTEGER, and reports whether it has. Id must not be zero.
func (e *BERWriter) TryInt(id ShortIdentifier, x int64) bool {
	const most = headSize + 8
	n := len(e.buf)
	if n+most > cap(e.buf) {
		return false
	}
	room := (*[most]byte)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(e.buf)), n))
	length := bits.Len64(uint64(x^x>>63))>>3 + 1
	binary.BigEndian.PutUint32(room[:], uint32(id))
	room[id&3] = byte(length)
	binary.BigEndian.PutUint64(room[id&3+1:], uint64(x)<<(-8*length&63))
	e.buf = e.buf[:n+int(id&3)+1+length]
	return true
}
