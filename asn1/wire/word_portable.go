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

// Peek returns the bits from p on, at the top of a word. At least 57 are
// sound, or all that the input still has.
func (w *window) Peek(p int) uint64 {
	if uint(p) < w.tailStart {
		return loadWord(unsafe.Add(w.base, uint(p)>>3)) << (p & 7)
	}
	return w.tail << ((uint(p) - w.tailStart) & 63)
}

// Put writes x, which has at most n bits, in n bits. N is at most 56.
func (e *PackedWriter) Put(c Cursor, x uint64, n int) Cursor {
	x |= c.recent << (n & 63)
	if uint(c.Pos) < e.tailStart {
		storeWord(unsafe.Add(e.base, uint(c.Pos)>>3), x<<(-(c.Pos&7+n)&63))
	}
	return Cursor{x, c.Pos + n}
}
