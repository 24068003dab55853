//go:build !amd64 && !arm64

package wire

import (
	"encoding/binary"
	"unsafe"
)

func loadWord(p unsafe.Pointer) uint64 {
	return binary.BigEndian.Uint64((*[8]byte)(p)[:])
}

func storeWord(p unsafe.Pointer, w uint64) {
	binary.BigEndian.PutUint64((*[8]byte)(p)[:], w)
}
