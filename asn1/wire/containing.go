package wire

import "unsafe"

// A mandatory string with a CONTAINING constraint can be empty for two reasons. A program that
// built the message may have forgotten to set it, and an encoder should refuse that. Or a peer may
// have sent it empty, and a relay should pass it on unchanged.
//
// The two are told apart by the address of the empty slice. A decoder points it at cameEmpty.

var cameEmpty [1]byte

// CameEmpty returns the empty slice that marks a string which was received empty.
//
//go:noinline
func CameEmpty() []byte {
	return cameEmpty[:0:0]
}

// IsForgotten reports whether an empty string was left unset, that is, it did not come from [CameEmpty].
//
//go:noinline
func IsForgotten(octets []byte) bool {
	return (*sliceWords)(unsafe.Pointer(&octets)).elements != unsafe.Pointer(&cameEmpty)
}

// OrCameEmpty returns octets, or [CameEmpty] if there are none.
func OrCameEmpty(octets []byte) []byte {
	if len(octets) == 0 {
		return CameEmpty()
	}
	return octets
}
