package wire

import (
	"reflect"
	"unsafe"

	"github.com/busyhour/busyhour/asn1"
)

// arena is an [asn1.Arena], with fields that this package can reach.
type arena struct {
	resets    uint64
	memory    *arenaMemory
	held      int
	taken     int
	oversized int // only package asn1 uses it
}

// arenaMemory is what an arena keeps between messages.
type arenaMemory struct {
	chunk    slab // of bytes, which are zero until they are given out
	packages map[*Slabs][]slab

	// Most arenas serve one package, which is found here without the map.
	lastPackage *Slabs
	lastSlabs   *slab

	reader        PackedReader // see [ArenaReader]
	isReaderReady bool         // whether the last message was the reader's, and sound
}

// Slabs stands for the types that one generated package keeps in an arena.
type Slabs struct {
	Count int
}

// The slabs of this package's own types come before those of a generated one.
const (
	unknownSlab = -1 - iota
	additionSlab
	ieSlab
	rawSlab
	ownSlabs = iota
)

// A slab is the memory of an arena for all types of one layout. It gives out one block at a time.
type slab struct {
	block
	used  int      // elements of that block
	spare *[]block // its other blocks
}

// A block is an array of a slab's type.
type block struct {
	base   unsafe.Pointer
	size   int    // in elements
	resets uint64 // the arena's, when it was last used; so a reset need not visit any block
}

func arenaOf(public *asn1.Arena) *arena {
	return (*arena)(unsafe.Pointer(public))
}

// serves reports whether the arena's last message was of that package.
func (a *arena) serves(slabs *Slabs) bool {
	return a.memory != nil && a.memory.lastPackage == slabs
}

// attach makes m take from an arena, for the types of one package.
func (m *Memory) attach(public *asn1.Arena, slabs *Slabs) {
	a := arenaOf(public)
	if !a.serves(slabs) {
		a.selectPackage(slabs)
	}
	memory := a.memory
	memory.isReaderReady = false
	chunk := &memory.chunk
	m.arena, m.slabs, m.chunk = a, memory.lastSlabs, chunk.base
	m.size = chunk.size
	m.resets = a.resets
	if chunk.resets == a.resets {
		m.used = chunk.used
		m.budget += chunk.used // earlier messages took that
		return
	}
	chunk.clearOctets(a.resets)
}

// clearOctets makes the slab of octets as new, for its first use after a reset.
func (s *slab) clearOctets(resets uint64) {
	const few = 64 // which take less time to clear than a call does; no block is smaller
	s.resets = resets
	if s.used > few {
		clear(unsafe.Slice((*byte)(s.base), s.used))
	} else if s.used > 0 {
		*(*[few]byte)(s.base) = [few]byte{}
	}
	s.used = 0
}

// detach tells the arena, if there is one, what the message took.
func (m *Memory) detach() {
	if a := m.arena; a != nil {
		a.memory.chunk.used = m.used
		a.taken += m.limit - m.budget + m.used
	}
}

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

// Take returns room for n elements of the given size, not zeroed, from a
// slab. It returns nil if the slab has to Grow. N must not be zero,
// and id must be less than the package's Count.
func (m *Memory) Take(id, n int, size uintptr) unsafe.Pointer {
	m.budget -= n * int(size+size/growthShare)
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

// Grow finishes a Take that found no room. Example is a nil pointer to the slab's type.
func (m *Memory) Grow(id, n int, example any) unsafe.Pointer {
	s := &unsafe.Slice(m.slabs, id+ownSlabs+1)[id+ownSlabs]
	elem := reflect.TypeOf(example).Elem()
	m.growSlab(s, n, elem)
	return unsafe.Add(s.base, uintptr(s.used-n)*elem.Size())
}

// TakeOrGrow is Take and, if need be, Grow, for a caller that is not worth inlining those in.
func (m *Memory) TakeOrGrow(id, n int, size uintptr, example any) unsafe.Pointer {
	if p := m.Take(id, n, size); p != nil {
		return p
	}
	return m.Grow(id, n, example)
}

// growArenaChunk is Grow for the chunk.
func (m *Memory) growArenaChunk(n int) {
	chunk := &m.arena.memory.chunk
	// As in Take, a message pays for the share by which its bytes let the slab grow.
	m.budget -= (m.used - chunk.used) / growthShare
	chunk.used = m.used
	isReused := m.growSlab(chunk, n, reflect.TypeFor[byte]())
	if isReused {
		clear(unsafe.Slice((*byte)(chunk.base), chunk.size))
	}
	m.budget -= m.used - chunk.used // what stays behind in the last block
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

// growSlab moves s to a block that has room for n elements, the last of those that s.used counts.
// It reports whether that block has been used before.
func (m *Memory) growSlab(s *slab, n int, elem reflect.Type) (isReused bool) {
	size := int(elem.Size())
	if s.spare == nil && s.used*size <= smallBlock {
		// The new block has room for what the old one gave out too, so that after a reset the same work needs no other.
		const leastBytes = 256
		m.arena.held -= s.size * size
		s.block = m.newBlock(max(2*s.used, leastBytes/size), elem)
		return false
	}
	if s.spare == nil {
		s.spare = new([]block)
	}
	abandoned := s.size - (s.used - n)
	m.budget -= abandoned * size
	s.used = n

	var best *block
	total := s.size
	for i := range *s.spare {
		b := &(*s.spare)[i]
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
	*s.spare = append(*s.spare, s.block)
	s.block = m.newBlock(max(n, total/growthShare, smallBlock/size), elem)
	return false
}

// newBlock allocates a block of at least n elements.
func (m *Memory) newBlock(n int, elem reflect.Type) block {
	// Growing a slice, unlike making one, tells how much room its size class has.
	array := reflect.New(reflect.SliceOf(elem)).Elem()
	array.Grow(n)
	m.arena.held += array.Cap() * int(elem.Size())
	return block{base: array.UnsafePointer(), size: array.Cap(), resets: m.resets}
}
