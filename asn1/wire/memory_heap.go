package wire

import (
	"unsafe"

	"github.com/busyhour/busyhour/asn1"
)

// On the heap, each call to Go's allocator is costly beside the work of decoding a field. This file
// makes those calls few, in three ways:
//
//   - A message's first allocation, its first block, holds both a value and the chunk of bytes.
//   - Later chunks are sized by the length of the input, so that one usually suffices.
//   - Pointers, slices and asn1.Ints are allocated several at a time, in small pools.
//
// None of this memory is shared between messages. So a program that keeps one message keeps no other alive.

// heapState is the part of a [Memory] that is used only when there is no arena.
type heapState struct {
	// A CHOICE points to its alternative. Without these pools most allocations
	// would be for a single CHOICE, slice or asn1.Int.
	words, slices, ints smallObjectPool

	lastChunkSize int  // the size of the latest chunk, not counting the first
	hasFirstBlock bool // whether the message has allocated anything
	isBER         bool // whether the rule is BER or DER
}

// A smallObjectPool is an array of small values of one type, which it gives out in order.
type smallObjectPool struct {
	base       unsafe.Pointer
	used, size int16 // in elements
	refills    int32
}

// A firstBlock is a short message's first allocation: a value, followed by the chunk. The chunk
// comes last because the collector stops scanning an object at its last pointer.
type firstBlock[Value, Chunk any] struct {
	value Value
	chunk Chunk
}

// Starter makes a message's first allocation on the heap, and returns a pointer to a new First. If
// the message is short, the same allocation includes the chunk of bytes.
func Starter[First any](m *Memory) unsafe.Pointer {
	m.hasFirstBlock = true
	m.Charge(sizeOf[First]())
	switch {
	case m.inputSize <= 16:
		block := new(firstBlock[First, ShortChunk])
		m.setChunk(block.chunk[:])
		return unsafe.Pointer(block)
	case m.inputSize <= 48:
		block := new(firstBlock[First, [56]byte])
		m.setChunk(block.chunk[:])
		return unsafe.Pointer(block)
	case m.inputSize <= 104:
		block := new(firstBlock[First, [104]byte])
		m.setChunk(block.chunk[:])
		return unsafe.Pointer(block)
	case m.inputSize <= 184:
		block := new(firstBlock[First, [184]byte])
		m.setChunk(block.chunk[:])
		return unsafe.Pointer(block)
	}
	return unsafe.Pointer(new(First))
}

// A ShortChunk is a chunk that is large enough for most very short messages.
type ShortChunk [24]byte

// WantsStarter reports whether the message is very short, is on the heap, and has allocated nothing
// yet. If so, the caller may allocate a struct of its own that includes a [ShortChunk], and call
// Started. That saves the compiler an instance of [Starter].
func (m *Memory) WantsStarter() bool {
	return m.OnHeap() && !m.hasFirstBlock && m.inputSize <= len(ShortChunk{})+4
}

// Started makes m use the chunk in a first block that the caller has allocated.
func (m *Memory) Started(chunk *ShortChunk) {
	m.hasFirstBlock = true
	m.setChunk(chunk[:])
}

// berPools is the memory that the pools start with in a BER message. It includes asn1.Ints because
// specifications for BER seldom bound their integers.
type berPools struct {
	words  [8]unsafe.Pointer
	slices [2][]byte
	ints   [3]asn1.Int
}

// allocateFirstBlock makes a message's first allocation when the caller has no value to put in it.
// The block holds the memory for the pools instead.
func (m *Memory) allocateFirstBlock() {
	if m.isBER {
		BERStarter[struct{}](m)
		return
	}
	const words = 3
	m.words = smallObjectPool{base: Starter[[words]unsafe.Pointer](m), size: words}
}

// A berFirst is the value of a BER message's first block.
type berFirst[First any] struct {
	value First
	pools berPools
}

// BERStarter is like [Starter], for BER. Its first block also fills the pools.
func BERStarter[First any](m *Memory) unsafe.Pointer {
	m.hasFirstBlock = true
	m.Charge(sizeOf[berFirst[First]]())

	// The chunk can hold a copy of the input, and the text of a few OBJECT IDENTIFIERs.
	var first *berFirst[First]
	switch {
	case m.inputSize <= 80:
		block := new(firstBlock[berFirst[First], [136]byte])
		first = &block.value
		m.setChunk(block.chunk[:])
	case m.inputSize <= 140:
		block := new(firstBlock[berFirst[First], [200]byte])
		first = &block.value
		m.setChunk(block.chunk[:])
	case m.inputSize <= 260:
		block := new(firstBlock[berFirst[First], [328]byte])
		first = &block.value
		m.setChunk(block.chunk[:])
	default:
		first = new(berFirst[First])
	}
	m.fillPools(&first.pools)
	return unsafe.Pointer(first)
}

func (m *Memory) fillPools(pools *berPools) {
	m.words = smallObjectPool{base: unsafe.Pointer(&pools.words), size: int16(len(pools.words))}
	m.slices = smallObjectPool{base: unsafe.Pointer(&pools.slices), size: int16(len(pools.slices))}
	m.ints = smallObjectPool{base: unsafe.Pointer(&pools.ints), size: int16(len(pools.ints))}
}

// maxChunk is the size of the largest shared chunk on the heap. It bounds the memory that one
// retained string keeps alive.
const maxChunk = 4096

// growHeapChunk moves to a new chunk, whose first n bytes are the caller's.
func (m *Memory) growHeapChunk(n int) {
	m.used = n
	if !m.hasFirstBlock {
		m.allocateFirstBlock()
		if n <= m.size {
			return
		}
	}

	// The first chunk can hold the whole input. Later ones are needed only where decoding expands
	// the input, so they start small and then double.
	size := min(m.inputSize+m.inputSize/8+32, maxChunk) &^ 7
	if m.chunk != nil {
		m.lastChunkSize = min(max(2*m.lastChunkSize, m.inputSize/4, 64), maxChunk) &^ 7
		size = m.lastChunkSize
	}
	size = max(n, size)

	m.budget -= m.size // All of the old chunk counts, used or not.
	if size != maxChunk {
		m.budget -= maxRounding(size)
	}
	m.setChunk(make([]byte, size))
}

// A pooledType describes the elements of a pool. Its allocate makes a typed array, so that the
// collector sees their pointers.
type pooledType struct {
	size     uintptr
	allocate func(n int) unsafe.Pointer
}

func pooledTypeOf[T any]() pooledType {
	allocate := func(n int) unsafe.Pointer {
		return unsafe.Pointer(unsafe.SliceData(make([]T, n)))
	}
	return pooledType{sizeOf[T](), allocate}
}

var (
	wordType  = pooledTypeOf[unsafe.Pointer]()
	sliceType = pooledTypeOf[[]byte]()
	intType   = pooledTypeOf[asn1.Int]()
)

// take returns n elements of the given size. The pool must have that many left.
func (pool *smallObjectPool) take(n int, size uintptr) unsafe.Pointer {
	at := uintptr(pool.used) * size
	pool.used += int16(n)
	return unsafe.Add(pool.base, at)
}

func (pool *smallObjectPool) left() int {
	return int(pool.size - pool.used)
}

// refill allocates n elements for the caller when the pool has fewer left, and some extra ones for the pool.
func (m *Memory) refill(pool *smallObjectPool, n int, elem *pooledType) unsafe.Pointer {
	if !m.hasFirstBlock {
		m.allocateFirstBlock()
		if n <= pool.left() {
			return pool.take(n, elem.size)
		}
	}

	// The longer a message is, and the more it has taken, the more it is likely to take.
	const leastBytes, mostBytes = 16, 192
	extra := min(leastBytes+m.inputSize+32*int(pool.refills), mostBytes) / int(elem.size)
	m.Charge(uintptr(n+extra) * elem.size)
	all := elem.allocate(n + extra)
	pool.refills = min(pool.refills+1, mostBytes)
	if extra > pool.left() {
		pool.base = all
		pool.used = int16(n)
		pool.size = int16(n + extra)
	}
	return all
}

// MaxSpares is the most elements that one call of Words or Slices may ask for.
const MaxSpares = 32

// Words returns n zeroed pointers on the heap. The caller may use them as a struct that consists
// only of pointers and interfaces.
func (m *Memory) Words(n int) unsafe.Pointer {
	if m.words.left() < n {
		return m.refill(&m.words, n, &wordType)
	}
	return m.words.take(n, sizeOf[unsafe.Pointer]())
}

// Slices returns n nil slices on the heap. They may be used as slices of any type, since all slices
// have one layout.
func (m *Memory) Slices(n int) unsafe.Pointer {
	if m.slices.left() < n {
		return m.refill(&m.slices, n, &sliceType)
	}
	return m.slices.take(n, sizeOf[[]byte]())
}

// Int returns a new asn1.Int on the heap.
func (m *Memory) Int() unsafe.Pointer {
	if m.ints.left() < 1 {
		return m.refill(&m.ints, 1, &intType)
	}
	return m.ints.take(1, sizeOf[asn1.Int]())
}
