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
	started             bool // whether the message has had its starter
	basic               bool // whether it is in BER or DER
}

type spare struct {
	base       unsafe.Pointer
	used, size int32 // in elements
}

// A starter is all that a short message needs of spares, and its chunk, in one allocation.
type starter[Spares, Chunk any] struct {
	spares Spares
	chunk  Chunk
}

type (
	packedSpares [6]unsafe.Pointer
	// Specifications for BER seldom bound their integers.
	basicSpares struct {
		words  [8]unsafe.Pointer
		slices [2][]byte
		ints   [3]asn1.Int
	}
)

// startHeap makes the starter. The sizes add up to those that Go allocates without waste.
func (m *Memory) startHeap() {
	m.started = true
	var packed *packedSpares
	var basic *basicSpares
	switch {
	case m.basic && m.hint <= 80:
		s := new(starter[basicSpares, [136]byte])
		basic, m.chunk = &s.spares, s.chunk[:]
	case m.basic && m.hint <= 260:
		s := new(starter[basicSpares, [328]byte])
		basic, m.chunk = &s.spares, s.chunk[:]
	case m.basic:
		basic = new(basicSpares)
	case m.hint <= 24:
		s := new(starter[packedSpares, [48]byte])
		packed, m.chunk = &s.spares, s.chunk[:]
	case m.hint <= 128:
		s := new(starter[packedSpares, [112]byte])
		packed, m.chunk = &s.spares, s.chunk[:]
	}
	if packed != nil {
		m.words = spare{base: unsafe.Pointer(packed), size: int32(len(packed))}
	}
	if basic != nil {
		m.words = spare{base: unsafe.Pointer(&basic.words), size: int32(len(basic.words))}
		m.slices = spare{base: unsafe.Pointer(&basic.slices), size: int32(len(basic.slices))}
		m.ints = spare{base: unsafe.Pointer(&basic.ints), size: int32(len(basic.ints))}
	}
}

func (s *spare) take(n int32, size uintptr) unsafe.Pointer {
	s.used += n
	return unsafe.Add(s.base, uintptr(s.used-n)*size)
}

// refill gives s room for n more, of which allocate makes any number.
func (m *Memory) refill(s *spare, n int32, allocate func(int32) unsafe.Pointer) {
	if !m.started {
		if m.startHeap(); s.size >= n {
			return
		}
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
