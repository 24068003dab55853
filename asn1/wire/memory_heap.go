package wire

import (
	"unsafe"

	"github.com/busyhour/busyhour/asn1"
)

// heapState is how a message that has no arena makes few allocations.
// Nothing in it is shared between messages, so keeping one keeps no other alive.
type heapState struct {
	// A CHOICE points to its alternative, so most allocations would otherwise be
	// of another CHOICE, a slice or an asn1.Int.
	words, slices, ints smallObjectPool

	lastChunkSize int  // of the chunks after the first
	hasFirstBlock bool // whether the message has allocated anything
	isBER         bool // or DER
}

// A smallObjectPool is small values of one type, which were allocated together.
type smallObjectPool struct {
	base       unsafe.Pointer
	used, size int16 // in elements
	refills    int32
}

// A firstBlock is a short message's first allocation: some value, and the chunk.
type firstBlock[Value, Chunk any] struct {
	value Value
	chunk Chunk
}

// Starter returns a new First on the heap, for a message that has taken nothing yet.
// If the message is short, its chunk is part of the same allocation.
func Starter[First any](m *Memory) unsafe.Pointer {
	m.hasFirstBlock = true
	m.Charge(sizeOf[First]())
	switch {
	case m.inputSize <= 16:
		block := new(firstBlock[First, ShortChunk])
		m.adopt(block.chunk[:])
		return unsafe.Pointer(block)
	case m.inputSize <= 48:
		block := new(firstBlock[First, [56]byte])
		m.adopt(block.chunk[:])
		return unsafe.Pointer(block)
	case m.inputSize <= 104:
		block := new(firstBlock[First, [104]byte])
		m.adopt(block.chunk[:])
		return unsafe.Pointer(block)
	case m.inputSize <= 184:
		block := new(firstBlock[First, [184]byte])
		m.adopt(block.chunk[:])
		return unsafe.Pointer(block)
	}
	return unsafe.Pointer(new(First))
}

// A ShortChunk is all the chunk that a short message is likely to need.
type ShortChunk [24]byte

// WantsStarter reports whether a short message has yet to take anything from the heap. If so, the
// caller may allocate a first block of its own, which saves the compiler an instance of [Starter].
func (m *Memory) WantsStarter() bool {
	return m.OnHeap() && !m.hasFirstBlock && m.inputSize <= len(ShortChunk{})+4
}

// Started takes the chunk of such a block.
func (m *Memory) Started(chunk *ShortChunk) {
	m.hasFirstBlock = true
	m.adopt(chunk[:])
}

// berPools fill the pools at the start of a BER message. Specifications for BER seldom bound their integers.
type berPools struct {
	words  [8]unsafe.Pointer
	slices [2][]byte
	ints   [3]asn1.Int
}

// allocateFirstBlock is for a message that has no first value of its own to put there. It fills the pools instead.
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

// BERStarter is Starter for BER, whose first block fills the pools too.
func BERStarter[First any](m *Memory) unsafe.Pointer {
	m.hasFirstBlock = true
	m.Charge(sizeOf[berFirst[First]]())
	// The chunk has room for the input, and for the text of a few OBJECT IDENTIFIERs.
	var first *berFirst[First]
	switch {
	case m.inputSize <= 80:
		block := new(firstBlock[berFirst[First], [136]byte])
		first = &block.value
		m.adopt(block.chunk[:])
	case m.inputSize <= 140:
		block := new(firstBlock[berFirst[First], [200]byte])
		first = &block.value
		m.adopt(block.chunk[:])
	case m.inputSize <= 260:
		block := new(firstBlock[berFirst[First], [328]byte])
		first = &block.value
		m.adopt(block.chunk[:])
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

// maxChunk bounds what one string, on the heap, keeps alive beside itself.
const maxChunk = 4096

// growHeapChunk moves to a chunk that begins with n bytes for the caller.
func (m *Memory) growHeapChunk(n int) {
	m.used = n
	if !m.hasFirstBlock {
		m.allocateFirstBlock()
		if n <= m.size {
			return
		}
	}
	// The first chunk has room for all the input. Others are for what that makes more of, so they begin small.
	size := min(m.inputSize+m.inputSize/8+32, maxChunk) &^ 7
	if m.chunk != nil {
		m.lastChunkSize = min(max(2*m.lastChunkSize, m.inputSize/4, 64), maxChunk) &^ 7
		size = m.lastChunkSize
	}
	size = max(n, size)
	m.budget -= m.size // the old chunk, whole
	if size != maxChunk {
		m.budget -= rounding(size)
	}
	m.adopt(make([]byte, size))
}

// A pooledType is the type of a pool's elements.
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

// take returns n elements of a size, which the pool must have.
func (pool *smallObjectPool) take(n int, size uintptr) unsafe.Pointer {
	at := uintptr(pool.used) * size
	pool.used += int16(n)
	return unsafe.Add(pool.base, at)
}

func (pool *smallObjectPool) left() int {
	return int(pool.size - pool.used)
}

// refill returns n elements for a pool that has fewer left, and gives it more.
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

// MaxSpares is the most that Words or Slices gives at once.
const MaxSpares = 32

// Words returns n zeroed pointers on the heap, for a struct of pointers and interfaces alone.
func (m *Memory) Words(n int) unsafe.Pointer {
	if m.words.left() < n {
		return m.refill(&m.words, n, &wordType)
	}
	return m.words.take(n, sizeOf[unsafe.Pointer]())
}

// Slices returns n new slices on the heap, of any type.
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
