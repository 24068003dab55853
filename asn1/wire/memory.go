package wire

import (
	"reflect"
	"unsafe"
)

// This file, memory_heap.go and memory_arena.go allocate with package unsafe. They assume the
// following of the Go runtime:
//
//   - The collector scans an object by the type that it was allocated with, and not by the type of
//     the pointers to it. It needs to know only which words are pointers. So two types with the
//     same size and pointer map may use the same memory.
//   - A pointer into an object keeps the whole object alive.
//   - A []byte whose size is a multiple of eight is aligned for every type that has no pointers.
//   - Every slice is a pointer, a length and a capacity, in that order.
//
// The collector is safe because no pointer is hidden from it. Byte chunks, which it does not scan,
// hold only values without pointers. Every other value lies in memory whose Go type has pointers at
// the same offsets. An address is never kept in a uintptr. And since no allocation has size zero,
// none is a pointer past the end of its object.
//
// docs/unsafe.md names the test that holds each assumption.

// Memory allocates what a reader decodes, on the heap or in an arena. It also counts what a
// message takes, against the limit of [asn1.Option.MaxMemory].
//
// A value without pointers is cut from a chunk of bytes, in both modes. Any other value needs
// typed memory, so that the collector sees its pointers, including those that the user stores
// later. On the heap that comes from new, from make or from a small pool (memory_heap.go).
// In an arena it comes from a slab (memory_arena.go).
type Memory struct {
	chunk      unsafe.Pointer // the current chunk; its bytes from used on are zero
	used, size int            // in bytes of the chunk

	// The message may still take budget-used bytes. Other allocations lower the budget. Cutting
	// from the chunk raises used, which it has to do anyway, so it needs no further counting.
	budget, limit int

	inputSize int // in octets

	heapState

	// These serve asn1.RequireIEs. They are here because [IEReader.Finish] is given only a Memory.
	requiresIEs bool
	missingSlot uint8  // the slot of the first missing IE
	missingFrom *IESet // the set of that IE, or nil if none is missing

	arena  *arena // nil on the heap
	slabs  *slab  // the first of the slabs for the generated package; nil on the heap
	resets uint64 // a copy of arena.resets
}

// OnHeap reports whether there is no arena. Take and Grow must not be called then.
func (m *Memory) OnHeap() bool {
	return m.slabs == nil
}

// Affords reports whether the message may still take n elements of the given size. A decoder asks
// before it allocates anything whose size the input decides.
func (m *Memory) Affords(n int, size uintptr) bool {
	return int64(n)*int64(size) <= int64(m.budget-m.used)
}

// Exhausted reports whether the message has taken more than it may.
//
// The specification fixes the size of a single value, so such a value is counted but never refused.
// A decoder calls Exhausted wherever the input can make it repeat: at each element of a list, and
// at each level of recursion.
func (m *Memory) Exhausted() bool {
	return m.used > m.budget
}

// Charge counts an allocation that the caller is about to make on the heap. Memory's own allocating
// methods need no call to it.
func (m *Memory) Charge(size uintptr) {
	m.budget -= int(size) + maxRounding(int(size))
}

// ChargeExactly is like Charge, for a size that Go's allocator does not round up.
func (m *Memory) ChargeExactly(size int) {
	m.budget -= size
}

// chargeArithmetic counts the garbage that package math/big leaves when it works on a number of n
// octets. If the message cannot afford that, it reports false and uses up the budget. The message
// then fails even if the caller ignores the result.
func (m *Memory) chargeArithmetic(n int) bool {
	const overhead, copies = 32, 16
	if !m.Affords(overhead+n, copies) {
		m.budget = min(m.budget, m.used-1)
		return false
	}
	m.budget -= (overhead + n) * copies
	return true
}

// maxRounding returns the most that Go adds to an allocation, to reach a size class or a whole page.
func maxRounding(size int) int {
	const page = 8 << 10
	return min(size/4, page)
}

// Plain returns zeroed memory for a value that holds no pointers. The memory is aligned, and padded
// to a multiple of eight bytes. The size must not be zero.
func (m *Memory) Plain(size uintptr) unsafe.Pointer {
	at := m.used
	m.used += int(size+7) &^ 7
	if m.used > m.size {
		return m.growChunk(m.used - at)
	}
	return unsafe.Add(m.chunk, at)
}

// PlainList is like Plain, for n elements. It returns nil if the message cannot afford them.
func (m *Memory) PlainList(n int, size uintptr) unsafe.Pointer {
	if !m.Affords(n, size) {
		return nil
	}
	if p := m.Cut(uintptr(n) * size); p != nil {
		return p
	}
	return m.Plain(uintptr(n) * size)
}

// Cut is the fast path of Plain. It returns nil if the current chunk is too full.
func (m *Memory) Cut(size uintptr) unsafe.Pointer {
	at := m.used
	end := at + int(size+7)&^7
	if end > m.size {
		return nil
	}
	m.used = end
	return unsafe.Add(m.chunk, at)
}

// growChunk moves to another chunk, for a call of Plain that has added n bytes to m.used and found
// that they do not fit. It returns those bytes.
func (m *Memory) growChunk(n int) unsafe.Pointer {
	if m.OnHeap() {
		m.growHeapChunk(n)
	} else {
		m.growArenaChunk(n)
	}
	return unsafe.Add(m.chunk, m.used-n)
}

// setChunk makes chunk the one to cut from.
func (m *Memory) setChunk(chunk []byte) {
	m.chunk = unsafe.Pointer(unsafe.SliceData(chunk))
	m.size = len(chunk)
}

// bytes returns n zeroed octets. The caller may also write past them, up to the next multiple of eight.
func (m *Memory) bytes(n int) []byte {
	if n == 0 {
		return []byte{}
	}
	return unsafe.Slice((*byte)(m.Plain(uintptr(n))), n)
}

// octetsAt returns the n octets at p. It is unsafe.Slice without the run-time checks, so the caller
// must know that they exist.
func octetsAt(p unsafe.Pointer, n int) []byte {
	header := struct {
		data     unsafe.Pointer
		len, cap int
	}{p, n, n}
	return *(*[]byte)(unsafe.Pointer(&header))
}

// shrink returns the first n octets of b, and gives the rest back to the chunk. The slice must be
// the last allocation, and the part given back must still be zero.
func (m *Memory) shrink(b []byte, n int) []byte {
	m.used -= (len(b)+7)&^7 - (n+7)&^7
	return b[:n:n]
}

// clone returns a copy of b in the chunk.
func (m *Memory) clone(b []byte) []byte {
	kept := m.bytes(len(b))
	copy(kept, b)
	return kept
}

// asString returns b as a string without copying it. The bytes must not change while the string is in use.
func asString(b []byte) string {
	return unsafe.String(unsafe.SliceData(b), len(b))
}

// asBytes returns s as a slice without copying it. The slice must not be changed.
func asBytes(s string) []byte {
	return unsafe.Slice(unsafe.StringData(s), len(s))
}

func sizeOf[T any]() uintptr {
	var zero T
	return unsafe.Sizeof(zero)
}

// take returns n zeroed elements of one of this package's types. In an arena they come from the
// slab with that id.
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

// withCapacity returns a copy of s with capacity n.
func withCapacity[T any](m *Memory, id int, s []T, n int) []T {
	return append(take[T](m, id, n)[:0], s...)
}

// nextCapacity returns the capacity to give a list of n elements that is full.
func nextCapacity(n int) int {
	return 2*n + 4
}

// Remaining returns how many more bytes the message may take. It is negative past the limit.
func (m *Memory) Remaining() int {
	return m.budget - m.used
}

// Refund stops counting everything that was taken since Remaining returned the given value. It is
// for a decoder on the heap that has dropped all that it allocated since then.
func (m *Memory) Refund(remaining int) {
	m.budget = remaining + m.used
}
