//go:build !amd64 && !arm64

package wire

import (
	"encoding/binary"
	"unsafe"
)

// This file is word_fast.go for architectures that may be big-endian, or may need aligned access.
// That file explains the functions.

func loadWord(p unsafe.Pointer) uint64 {
	return binary.BigEndian.Uint64((*[8]byte)(p)[:])
}

func storeWord(p unsafe.Pointer, w uint64) {
	binary.BigEndian.PutUint64((*[8]byte)(p)[:], w)
}

// Peek returns the bits from position p on, at the top of a word. At least the first 57 come from
// the input, or all that it still has. For a position outside the input the result means nothing,
// but no memory is read.
func (w *window) Peek(p int) uint64 {
	if uint(p) < w.tailStart {
		return loadWord(unsafe.Add(w.base, uint(p)>>3)) << (p & 7)
	}
	return w.tail << ((uint(p) - w.tailStart) & 63)
}

// Put writes x in n bits, and returns the next cursor. The width n is at most 56, and x must fit in it.
func (e *PackedWriter) Put(c Cursor, x uint64, n int) Cursor {
	x |= c.recent << (n & 63)
	if uint(c.Pos) < e.tailStart {
		storeWord(unsafe.Add(e.base, uint(c.Pos)>>3), x<<(-(c.Pos&7+n)&63))
	}
	return Cursor{x, c.Pos + n}
}
