package wire

import "unsafe"

// A mandatory CONTAINING string that is empty in a message built by hand has been
// forgotten, and an encoder refuses it. One that came empty is written again as
// it came. A decoder tells the encoder which it is by the empty slice's address.

var cameEmpty [1]byte

// CameEmpty returns the octets of a string that its sender left empty.
//
//go:noinline
func CameEmpty() []byte {
	return cameEmpty[:0:0]
}

// IsForgotten reports whether the octets of an empty string are not those of [CameEmpty].
//
//go:noinline
func IsForgotten(octets []byte) bool {
	return (*sliceWords)(unsafe.Pointer(&octets)).elements != unsafe.Pointer(&cameEmpty)
}

// OrCameEmpty returns octets, or if there are none CameEmpty.
func OrCameEmpty(octets []byte) []byte {
	if len(octets) == 0 {
		return CameEmpty()
	}
	return octets
}
