//go:build amd64 || arm64

package wire

import (
	"math/bits"
	"unsafe"
)

// These architectures are little-endian and allow unaligned access, so a big-endian word is one
// load and a byte swap. word_portable.go gives the same machine code here, through encoding/binary.
// But Peek and Put are inlined many thousands of times in a generated package, and this form takes
// far less of the compiler's time and memory.

// loadWord returns the eight octets at p as a big-endian number.
func loadWord(p unsafe.Pointer) uint64 {
	return bits.ReverseBytes64(*(*uint64)(p))
}

// storeWord stores w at p as eight big-endian octets.
func storeWord(p unsafe.Pointer, w uint64) {
	*(*uint64)(p) = bits.ReverseBytes64(w)
}

// Peek returns the bits from position p on, at the top of a word. At least the first 57 come from
// the input, or all that it still has. For a position outside the input the result means nothing,
// but no memory is read.
func (w *window) Peek(p int) uint64 {
	if uint(p) < w.tailStart {
		return bits.ReverseBytes64(*(*uint64)(unsafe.Add(w.base, uint(p)>>3))) << (p & 7)
	}
	return w.tail << ((uint(p) - w.tailStart) & 63)
}

// Put writes x in n bits, and returns the next cursor. The width n is at most 56, and x must fit in it.
//
// Put never loads from the buffer. The cursor carries the earlier bits of the current octet, and
// Put stores them again with x, followed by zeros:
//
//	| earlier bits: Pos%8 | x: n bits | zeros, to the end of the word |
//
// In the tail of the buffer Put stores nothing, and only advances the cursor.
func (e *PackedWriter) Put(c Cursor, x uint64, n int) Cursor {
	x |= c.recent << (n & 63)
	if uint(c.Pos) < e.tailStart {
		*(*uint64)(unsafe.Add(e.base, uint(c.Pos)>>3)) = bits.ReverseBytes64(x << (-(c.Pos&7 + n) & 63))
	}
	return Cursor{x, c.Pos + n}
}
