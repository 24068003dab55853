package wire

import (
	"reflect"
	"unsafe"

	"github.com/busyhour/busyhour/asn1"
)

// An arena has one slab for each memory layout of a generated package, and one for the bytes that
// hold no pointers. A slab is a list of blocks, and a block is a Go array of the slab's type.
// Allocating adds to a count in the current block.
//
// Reset frees nothing and visits nothing. It only increments the arena's count of resets. Each
// block remembers that count from when it was last used, and is free when the two differ.
//
// Typed blocks are not cleared at a reset. The caller of Take clears each value by its type, so the
// collector's write barriers see the old pointers go. Until then, those pointers are still valid,
// and only keep garbage alive.

// arena has the same layout as [asn1.Arena]. Casting one to the other lets this package reach
// fields that package asn1 does not export. A test keeps the two structs alike.
type arena struct {
	resets    uint64
	memory    *arenaMemory
	held      int
	taken     int
	oversized int // only package asn1 uses it
}

// arenaMemory is what an arena keeps between messages.
type arenaMemory struct {
	chunk    slab // for values without pointers; its free bytes are zero
	packages map[*Slabs][]slab

	// Most arenas serve one package, which is found here without the map.
	lastPackage *Slabs
	lastSlabs   *slab

	reader        PackedReader // see [ArenaReader]
	isReaderReady bool         // whether that reader decoded the last message, without an error
}

// Slabs identifies one generated package in an arena, by its address. Count is the number of slabs
// that the package needs.
type Slabs struct {
	Count int
}

// These are the ids of the slabs for this package's own types. They are negative, so that a
// generated package can number its slabs from 0.
const (
	unknownSlab = -1 - iota
	additionSlab
	ieSlab
	rawSlab
	ownSlabs = iota
)

// A slab is an arena's memory for all the types that have one layout. It allocates from one block at a time.
type slab struct {
	block                // the current block
	used        int      // how many of its elements are taken
	otherBlocks *[]block // nil while the slab is small
}

// A block is an array of a slab's type.
type block struct {
	base   unsafe.Pointer
	size   int    // in elements
	resets uint64 // the arena's count of resets when the block was last used
}

func arenaOf(public *asn1.Arena) *arena {
	return (*arena)(unsafe.Pointer(public))
}

// lastServed reports whether the arena's last message belonged to the package that slabs identifies.
func (a *arena) lastServed(slabs *Slabs) bool {
	return a.memory != nil && a.memory.lastPackage == slabs
}

// attach makes m allocate from an arena, for the types of one package.
func (m *Memory) attach(public *asn1.Arena, slabs *Slabs) {
	a := arenaOf(public)
	if !a.lastServed(slabs) {
		a.selectPackage(slabs)
	}
	memory := a.memory
	memory.isReaderReady = false

	chunk := &memory.chunk
	m.arena, m.slabs, m.chunk = a, memory.lastSlabs, chunk.base // Together, these need one write barrier.
	m.size = chunk.size
	m.resets = a.resets
	if chunk.resets == a.resets {
		m.used = chunk.used
		m.budget += chunk.used // Earlier messages took those bytes, so they do not count against this one.
		return
	}
	chunk.clearOctets(a.resets)
}

// clearOctets zeroes the used part of the slab of bytes, for its first use after a reset.
func (s *slab) clearOctets(resets uint64) {
	// Clearing this many bytes in line is quicker than a call. No block is smaller.
	const few = 64
	s.resets = resets
	if s.used > few {
		clear(unsafe.Slice((*byte)(s.base), s.used))
	} else if s.used > 0 {
		*(*[few]byte)(s.base) = [few]byte{}
	}
	s.used = 0
}

// detach ends a message. It records in the arena, if there is one, how much the message took.
func (m *Memory) detach() {
	if a := m.arena; a != nil {
		a.memory.chunk.used = m.used
		a.taken += m.limit - m.budget + m.used
	}
}

// selectPackage finds the slabs of a package, and creates them on its first use.
func (a *arena) selectPackage(slabs *Slabs) {
	if a.memory == nil {
		a.memory = &arenaMemory{packages: map[*Slabs][]slab{}}
	}
	memory := a.memory
	if memory.packages[slabs] == nil {
		memory.packages[slabs] = make([]slab, ownSlabs+slabs.Count)
	}
	memory.lastPackage = slabs
	memory.lastSlabs = &memory.packages[slabs][0]
}

const slabSize = int(unsafe.Sizeof(slab{}))

// Take returns memory for n elements of the given size, from the slab with that id. The memory is
// not zeroed. If the current block is too full, Take returns nil, and the caller must call Grow.
//
// The count n must not be zero, and id must be less than the package's Count. Neither is checked.
func (m *Memory) Take(id, n int, size uintptr) unsafe.Pointer {
	m.budget -= n * int(size+size/growthShare) // The message also pays for its share of the slab's growth.
	s := (*slab)(unsafe.Add(unsafe.Pointer(m.slabs), (id+ownSlabs)*slabSize))
	if s.resets != m.resets {
		s.resets = m.resets
		s.used = 0
	}
	s.used += n
	if s.used > s.size {
		return nil
	}
	return unsafe.Add(s.base, uintptr(s.used-n)*size)
}

// Grow completes a call of Take that returned nil. The example is a nil pointer to the slab's type.
func (m *Memory) Grow(id, n int, example any) unsafe.Pointer {
	s := &unsafe.Slice(m.slabs, id+ownSlabs+1)[id+ownSlabs]
	elem := reflect.TypeOf(example).Elem()
	m.growSlab(s, n, elem)
	return unsafe.Add(s.base, uintptr(s.used-n)*elem.Size())
}

// TakeOrGrow calls Take, and then Grow if it must. It is for callers in which inlining Take would not pay.
func (m *Memory) TakeOrGrow(id, n int, size uintptr, example any) unsafe.Pointer {
	if p := m.Take(id, n, size); p != nil {
		return p
	}
	return m.Grow(id, n, example)
}

// growArenaChunk is like Grow, for the slab of bytes.
func (m *Memory) growArenaChunk(n int) {
	chunk := &m.arena.memory.chunk
	// As in Take, a message pays for the share by which its bytes let the slab grow.
	m.budget -= (m.used - chunk.used) / growthShare
	chunk.used = m.used
	isReused := m.growSlab(chunk, n, reflect.TypeFor[byte]())
	if isReused {
		clear(unsafe.Slice((*byte)(chunk.base), chunk.size))
	}
	m.budget -= m.used - chunk.used // the bytes that were taken from the previous block
	m.chunk = chunk.base
	m.used = chunk.used
	m.size = chunk.size
}

const (
	// smallBlock is the size, in bytes, up to which a slab has only one block.
	smallBlock = 8 << 10
	// A larger slab grows by one part in growthShare. That bounds both the memory
	// that lies unused and the number of blocks to search.
	growthShare = 16
)

// growSlab moves s to a block that can hold n elements. The caller has already added n to s.used.
// The new elements are the last n that s.used counts afterwards. It reports whether the block has
// been used before, and so is not zero.
func (m *Memory) growSlab(s *slab, n int, elem reflect.Type) (isReused bool) {
	size := int(elem.Size())
	if s.otherBlocks == nil && s.used*size <= smallBlock {
		// A small slab replaces its only block. The new one could also hold what the old one gave
		// out, so after a reset the same work fits in it.
		const leastBytes = 256
		m.arena.held -= s.size * size
		s.block = m.newBlock(max(2*s.used, leastBytes/size), elem)
		return false
	}

	if s.otherBlocks == nil {
		s.otherBlocks = new([]block)
	}
	abandoned := s.size - (s.used - n)
	m.budget -= abandoned * size
	s.used = n

	// Look for the smallest free block that is large enough.
	var best *block
	total := s.size
	for i := range *s.otherBlocks {
		b := &(*s.otherBlocks)[i]
		total += b.size
		if b.resets != m.resets && b.size >= n && (best == nil || b.size < best.size) {
			best = b
		}
	}
	if best != nil {
		s.block, *best = *best, s.block
		s.resets = m.resets
		return true
	}

	*s.otherBlocks = append(*s.otherBlocks, s.block)
	s.block = m.newBlock(max(n, total/growthShare, smallBlock/size), elem)
	return false
}

// newBlock allocates a block of at least n elements.
func (m *Memory) newBlock(n int, elem reflect.Type) block {
	// Growing a slice rounds its capacity up to the allocator's size class. Making one would not.
	array := reflect.New(reflect.SliceOf(elem)).Elem()
	array.Grow(n)
	m.arena.held += array.Cap() * int(elem.Size())
	return block{base: array.UnsafePointer(), size: array.Cap(), resets: m.resets}
}
