package wire

import (
	"unsafe"

	"github.com/busyhour/busyhour/asn1"
)

// spares are small values that are allocated several at once, when there is no
// arena. A CHOICE points to its alternative, so most allocations would
// otherwise be of another CHOICE, a slice or an asn1.Int.
//
// They are never shared between messages, so keeping one keeps no other alive.
type spares struct {
	words, slices, ints spare
	wantsSpares         bool // whether the first of any kind brings some of each
}

type spare struct {
	base       unsafe.Pointer
	used, size int32 // in elements
}

// starter is what a short BER message needs. Specifications for BER seldom bound their integers.
type starter struct {
	words  [8]unsafe.Pointer
	slices [2][]byte
	ints   [3]asn1.Int
}

func (s *spare) take(n int32, size uintptr) unsafe.Pointer {
	s.used += n
	return unsafe.Add(s.base, uintptr(s.used-n)*size)
}

// refill gives s room for n more, of which allocate makes any number.
func (m *Memory) refill(s *spare, n int32, allocate func(int32) unsafe.Pointer) {
	if m.wantsSpares {
		m.wantsSpares = false
		block := new(starter)
		m.words = spare{base: unsafe.Pointer(&block.words), size: int32(len(block.words))}
		m.slices = spare{base: unsafe.Pointer(&block.slices), size: int32(len(block.slices))}
		m.ints = spare{base: unsafe.Pointer(&block.ints), size: int32(len(block.ints))}
		return
	}
	size := max(2*n, min(2*s.size, 16))
	*s = spare{base: allocate(size), size: size}
}

// MaxWords is the most that Words gives at once.
const MaxWords = 4

// Words returns n zeroed pointers on the heap, for a struct of pointers and interfaces alone.
func (m *Memory) Words(n int32) unsafe.Pointer {
	if m.words.used+n > m.words.size {
		m.refill(&m.words, n, func(n int32) unsafe.Pointer { return unsafe.Pointer(&make([]unsafe.Pointer, n)[0]) })
	}
	return m.words.take(n, unsafe.Sizeof(unsafe.Pointer(nil)))
}

// Slice returns a new slice on the heap, of any type.
func (m *Memory) Slice() unsafe.Pointer {
	if m.slices.used == m.slices.size {
		m.refill(&m.slices, 1, func(n int32) unsafe.Pointer { return unsafe.Pointer(&make([][]byte, n)[0]) })
	}
	return m.slices.take(1, unsafe.Sizeof([]byte{}))
}

// Int returns a new asn1.Int on the heap.
func (m *Memory) Int() unsafe.Pointer {
	if m.ints.used == m.ints.size {
		m.refill(&m.ints, 1, func(n int32) unsafe.Pointer { return unsafe.Pointer(&make([]asn1.Int, n)[0]) })
	}
	return m.ints.take(1, unsafe.Sizeof(asn1.Int{}))
}
