package wire

import (
	"reflect"
	"unsafe"
)

// Memory is where a reader puts what it decodes: the heap, or an arena. It also
// counts what a message takes, against the limit of [asn1.Option.MaxMemory].
//
// Whatever holds no pointer is cut from a chunk of bytes, in both modes. The
// rest must have a type, so that the collector sees every pointer, those that
// the user stores later included. It comes from new and make, from the pools of
// memory_heap.go, or from the slabs of memory_arena.go.
//
// docs/unsafe.md says what all this assumes of the runtime.
type Memory struct {
	chunk      unsafe.Pointer
	used, size int // of the chunk

	// The message has passed its limit when used > budget. Keeping the current
	// chunk out of the budget means that cutting from it needs no counting.
	budget, limit int

	inputSize int

	heapState

	// These are here because a reader gives its Memory, and nothing else, to [IEReader.Finish].
	requiresIEs bool
	missingSlot uint8  // of the first IE that is missing, if they are required
	missingFrom *IESet // the set that has it, or nil if none is missing

	arena  *arena // nil on the heap
	slabs  *slab  // the first of those for the package; nil on the heap
	resets uint64 // the arena's
}

// OnHeap reports whether there is no arena, so that Take and Grow may not be called.
func (m *Memory) OnHeap() bool {
	return m.slabs == nil
}

// Affords reports whether n elements of the given size are within what the message may still take.
// A decoder asks before it allocates anything whose size the input decides.
func (m *Memory) Affords(n int, size uintptr) bool {
	return int64(n)*int64(size) <= int64(m.budget-m.used)
}

// Exhausted reports whether the message has taken more than it may.
//
// A single value has a size that the specification fixes, so it is counted and
// not refused. A decoder asks wherever the input can make it repeat itself: at
// each element of a list, and at each level of recursion.
func (m *Memory) Exhausted() bool {
	return m.used > m.budget
}

// Charge counts an allocation that the caller is about to make on the heap.
// The other methods count for themselves.
func (m *Memory) Charge(size uintptr) {
	m.budget -= int(size) + rounding(int(size))
}

// ChargeExactly is Charge for a size that Go does not round up.
func (m *Memory) ChargeExactly(size int) {
	m.budget -= size
}

// chargeArithmetic counts the garbage that package math/big leaves when it works
// on a number of n octets. If the message cannot afford that, it reports false,
// and the message is exhausted: so it fails even if the caller has to go on.
func (m *Memory) chargeArithmetic(n int) bool {
	const overhead, copies = 32, 16
	if !m.Affords(overhead+n, copies) {
		m.budget = min(m.budget, m.used-1)
		return false
	}
	m.budget -= (overhead + n) * copies
	return true
}

// rounding returns the most that Go adds to an allocation, to reach a size class or a whole page.
func rounding(size int) int {
	const page = 8 << 10
	return min(size/4, page)
}

// Plain returns zeroed memory for something that holds no pointers. Size must not be zero.
func (m *Memory) Plain(size uintptr) unsafe.Pointer {
	at := m.used
	m.used += int(size+7) &^ 7
	if m.used > m.size {
		return m.growChunk(m.used - at)
	}
	return unsafe.Add(m.chunk, at)
}

// PlainList is Plain for n elements, or returns nil if the message cannot afford them.
func (m *Memory) PlainList(n int, size uintptr) unsafe.Pointer {
	if !m.Affords(n, size) {
		return nil
	}
	if p := m.Cut(uintptr(n) * size); p != nil {
		return p
	}
	return m.Plain(uintptr(n) * size)
}

// Cut is Plain if the chunk has room, and otherwise returns nil. It is small enough to be inlined.
func (m *Memory) Cut(size uintptr) unsafe.Pointer {
	at := m.used
	end := at + int(size+7)&^7
	if end > m.size {
		return nil
	}
	m.used = end
	return unsafe.Add(m.chunk, at)
}

// growChunk finishes a Plain that found no room for its n bytes.
func (m *Memory) growChunk(n int) unsafe.Pointer {
	if m.OnHeap() {
		m.growHeapChunk(n)
	} else {
		m.growArenaChunk(n)
	}
	return unsafe.Add(m.chunk, m.used-n)
}

// adopt makes chunk the one to cut from.
func (m *Memory) adopt(chunk []byte) {
	m.chunk = unsafe.Pointer(unsafe.SliceData(chunk))
	m.size = len(chunk)
}

// bytes returns n zeroed octets, after which there is room up to the next multiple of eight.
func (m *Memory) bytes(n int) []byte {
	if n == 0 {
		return []byte{}
	}
	return unsafe.Slice((*byte)(m.Plain(uintptr(n))), n)
}

// octetsAt is unsafe.Slice for a pointer that is known to have n octets behind it, and so needs no tests.
func octetsAt(p unsafe.Pointer, n int) []byte {
	header := struct {
		data     unsafe.Pointer
		len, cap int
	}{p, n, n}
	return *(*[]byte)(unsafe.Pointer(&header))
}

// shrink gives back all but the first n octets of b. B must be the last that
// was taken, and no more of it may have been written.
func (m *Memory) shrink(b []byte, n int) []byte {
	m.used -= (len(b)+7)&^7 - (n+7)&^7
	return b[:n:n]
}

func (m *Memory) clone(b []byte) []byte {
	kept := m.bytes(len(b))
	copy(kept, b)
	return kept
}

// asString gives up b, which must never change again, as a string.
func asString(b []byte) string {
	return unsafe.String(unsafe.SliceData(b), len(b))
}

// asBytes returns s as a slice that must not be changed.
func asBytes(s string) []byte {
	return unsafe.Slice(unsafe.StringData(s), len(s))
}

func sizeOf[T any]() uintptr {
	var zero T
	return unsafe.Sizeof(zero)
}

// take returns n zeroed elements of one of this package's types, whose slab in an arena is id.
func take[T any](m *Memory, id, n int) []T {
	if m.OnHeap() {
		m.Charge(uintptr(n) * sizeOf[T]())
		return make([]T, n)
	}
	p := m.Take(id, n, sizeOf[T]())
	if p == nil {
		p = m.Grow(id, n, (*T)(nil))
	}
	s := unsafe.Slice((*T)(p), n)
	clear(s)
	return s
}

// takeLike returns one new value of the type that example, a nil pointer, points to.
func (m *Memory) takeLike(id int, example any) unsafe.Pointer {
	t := reflect.TypeOf(example).Elem()
	if m.OnHeap() {
		m.Charge(t.Size())
		return reflect.New(t).UnsafePointer()
	}
	p := m.TakeOrGrow(id, 1, t.Size(), example)
	reflect.NewAt(t, p).Elem().SetZero()
	return p
}

// withCapacity returns a copy of s that has room for n elements.
func withCapacity[T any](m *Memory, id int, s []T, n int) []T {
	return append(take[T](m, id, n)[:0], s...)
}

// nextCapacity returns the capacity to give a list of n elements that is full.
func nextCapacity(n int) int {
	return 2*n + 4
}
