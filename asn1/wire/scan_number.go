package wire

import (
	"encoding/binary"
	"unsafe"
)

// This file has the fast path for an IE that is a wide number, such as the id of a UE:
//
//	| id: 2 octets | criticality | length | count of octets less one, padding | the number ...
//
// It is split into small functions so that the compiler inlines each one, with its constants. When
// they decline, the caller decodes the IE with a [PackedReader].

// FirstOfIEs returns how many IEs the value of a message has, and the offset
// of the first. The count is 0 if the value is too short to hold it.
func FirstOfIEs(value []byte, countAt int) (count, at int) {
	at = countAt + ieCountSize
	if at <= len(value) {
		count = int(binary.BigEndian.Uint16(value[countAt:]))
	}
	return count, at
}

// IsShortNumber reports whether a complete IE with the id starts at the offset, and holds exactly
// one wide number (X.691 11.5.7.4). The last two arguments are the results of [WideField].
func IsShortNumber(value []byte, at int, id uint16, lengthBits, mostOctets int) bool {
	if at+ieHeaderSize >= len(value) {
		return false
	}
	ie := (*[ieHeaderSize + 1]byte)(octetAt(value, at))
	more := int(ie[3]) - 2 // octets of the number after its first
	return binary.BigEndian.Uint16(ie[:]) == id &&
		int(ie[4])>>(8-lengthBits) == more && more < mostOctets &&
		at+more+(ieHeaderSize+2) <= len(value)
}

// ShortNumber returns the number that IsShortNumber has accepted.
func ShortNumber(value []byte, at int) uint64 {
	size := shortIESize(value, at)
	// A count and a header come before it, so there are eight octets up to its end.
	return loadWord(octetAt(value, at+size+(ieHeaderSize-8))) & lowOctets[(size-2)&7]
}

// lowOctets has at index i the mask of the low i+1 octets of a word.
var lowOctets = [8]uint64{1<<8 - 1, 1<<16 - 1, 1<<24 - 1, 1<<32 - 1, 1<<40 - 1, 1<<48 - 1, 1<<56 - 1, 1<<64 - 1}

// AfterShortNumber returns the offset after the IE that IsShortNumber has accepted.
func AfterShortNumber(value []byte, at int) int {
	return at + ieHeaderSize + shortIESize(value, at)
}

// shortIESize returns the one-octet length of the IE at the offset.
func shortIESize(value []byte, at int) int {
	return int(*(*byte)(octetAt(value, at+(ieHeaderSize-1))))
}

// octetAt returns &b[offset], without the check that IsShortNumber has made.
func octetAt(b []byte, offset int) unsafe.Pointer {
	return unsafe.Add(unsafe.Pointer(unsafe.SliceData(b)), offset)
}
