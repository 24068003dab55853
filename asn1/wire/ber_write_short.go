package wire

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// This file has the fast paths of [BERWriter]. Each writes a value whose length takes one octet,
// and is given its identifier octets as a constant. If the buffer has too little capacity, it
// writes nothing, and the caller uses the general method.

// A ShortIdentifier is up to three identifier octets, ready to be stored as one word:
//
//	| first octet | second | third | number of octets |
//
// Zero stands for a tag that needs more than three.
type ShortIdentifier uint32

// Identifier returns the identifier octets of a value with the tag (X.690 8.1.2).
func (t Tag) Identifier(isConstructed bool) ShortIdentifier {
	// Private has both class bits set, so it serves as their mask.
	first := ShortIdentifier(t&Private) | ShortIdentifier(Bit(isConstructed))*(constructedBit<<24)
	switch number := ShortIdentifier(t &^ Private); {
	case number < longTag:
		return first | number<<24 | 1
	case number < 1<<7:
		return first | 0x1f000000 | number<<16 | 2
	case number < 1<<14:
		return first | 0x1f800000 | number>>7<<16 | number&0x7f<<8 | 3
	}
	return 0
}

// Size returns the number of identifier octets.
func (id ShortIdentifier) Size() int {
	return int(id & 3)
}

// TryOpen is the fast path of Open. It returns the start of the contents, or 0 if it has written nothing.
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

// TryClose is the fast path of Close. If it reports false, the length needs more than one octet,
// and the caller must call Close.
func (e *BERWriter) TryClose(start int) bool {
	n := len(e.buf) - start
	e.buf[start-1] = byte(n)
	return n < 0x80
}

// TryOctets writes a primitive value that has the given contents, and reports whether it did. The
// id must not be zero.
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

// TryInt writes an INTEGER, and reports whether it did. The id must not be zero.
func (e *BERWriter) TryInt(id ShortIdentifier, x int64) bool {
	const most = headSize + 8
	n := len(e.buf)
	if n+most > cap(e.buf) {
		return false
	}

	// Store the number at the top of a whole word, and then keep only its significant octets.
	free := (*[most]byte)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(e.buf)), n))
	length := bits.Len64(uint64(x^x>>63))>>3 + 1
	binary.BigEndian.PutUint32(free[:], uint32(id))
	free[id&3] = byte(length)
	binary.BigEndian.PutUint64(free[id&3+1:], uint64(x)<<(-8*length&63))
	e.buf = e.buf[:n+int(id&3)+1+length]
	return true
}
