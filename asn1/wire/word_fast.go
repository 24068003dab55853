//go:build amd64 || arm64

package wire

import (
	"math/bits"
	"unsafe"
)

// These two are inlined many thousands of times in a generated package. They
// make the same machine code as encoding/binary, for far less compile time.

func loadWord(p unsafe.Pointer) uint64 {
	return bits.ReverseBytes64(*(*uint64)(p))
}

func storeWord(p unsafe.Pointer, w uint64) {
	*(*uint64)(p) = bits.ReverseBytes64(w)
}
