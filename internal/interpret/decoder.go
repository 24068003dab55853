package interpret

import (
	"unsafe"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// decoder is what the decoders of all rules have in common.
type decoder struct {
	owners
	valueBlock
	memory *wire.Memory
	trace  *trace  // nil unless the message is being explained
	stream *stream // nil unless long lists are left in the input
}

// A valueBlock hands out values from blocks, so that many values cost one allocation.
type valueBlock struct {
	block   []schema.Value // the current block
	used    int            // how many values of block have been handed out
	earlier int            // how many were handed out from earlier blocks
	spare   []schema.Value // the largest unused end of an earlier block
}

const valueSize = unsafe.Sizeof(schema.Value{})

// These are the sizes of a block, in values. A message begins with small blocks, and
// goes on with large ones once it has used many values.
const (
	smallBlock = 21  // the most that Go allocates by its fastest path
	largeBlock = 170 // no larger, because a pointer to one value keeps its whole block alive

	largeBlockBytes = 4096 // the size class that Go rounds a large block up to
)

// slabs describes what this package takes from an arena: a single slab, of schema.Value.
var slabs = wire.Slabs{Count: 1}

// reserve makes sure that the current block has n free values, for take to hand out.
// It reports false if they would exceed the memory limit. The two are separate
// functions so that each is small enough to be inlined.
func (d *decoder) reserve(n int) bool {
	return d.used+n <= len(d.block) || d.nextBlock(n)
}

// take returns n zero values. It must follow a successful reserve(n).
func (b *valueBlock) take(n int) []schema.Value {
	b.used += n
	return b.block[b.used-n : b.used]
}

// nextBlock switches to a block that has n free values. A large request gets a block
// of exactly its size, and so does any request when the memory limit is near.
func (d *decoder) nextBlock(n int) bool {
	left := d.block[d.used:]
	size := smallBlock
	if d.valueCount() > 2*largeBlock {
		size = largeBlock
	}
	switch {
	case n <= len(d.spare):
		d.block, d.spare = d.spare, nil
	case 2*n <= size && d.memory.Affords(size, valueSize):
		d.block = d.allocate(size)
	case d.memory.Affords(n, valueSize):
		d.block = d.allocate(n)
	default:
		return false
	}
	if len(left) > len(d.spare) {
		d.spare = left
	}
	d.earlier += d.used
	d.used = 0
	return true
}

// valueCount returns how many values have been given out.
func (b *valueBlock) valueCount() int {
	return b.earlier + b.used
}

// allocate returns n values from the heap or the arena.
func (d *decoder) allocate(n int) []schema.Value {
	if d.memory.OnHeap() {
		if n == largeBlock {
			d.memory.ChargeExactly(largeBlockBytes)
			return make([]schema.Value, n)
		}
		d.memory.Charge(uintptr(n) * valueSize)
		if n == smallBlock {
			// This is faster than make: Go writes the pointer map of an array in one
			// step, and that of a slice element by element.
			return new([smallBlock]schema.Value)[:]
		}
		return make([]schema.Value, n)
	}
	p := d.memory.Take(0, n, valueSize)
	if p == nil {
		p = d.memory.Grow(0, n, (*schema.Value)(nil))
	}
	values := unsafe.Slice((*schema.Value)(p), n)
	clear(values)
	return values
}

// message returns the value for a whole message. It succeeds even past the memory
// limit, so that a decoder always has a value to return.
func (d *decoder) message() *schema.Value {
	if d.reserve(1) {
		return &d.take(1)[0]
	}
	d.memory.Charge(valueSize)
	return new(schema.Value)
}

// batches collects the elements of a list whose length is not known at the start, as
// with PER's fragments. Joining the batches once needs half the memory that a slice
// which grows by doubling may need.
type batches struct {
	full  [][]schema.Value // all batches but the last
	last  []schema.Value   // the batch being filled; its spare capacity is for the elements to come
	count int              // the elements in all batches
}

// next returns the place of the next item.
func (b *batches) next() *schema.Value {
	b.count++
	b.last = b.last[:len(b.last)+1]
	return &b.last[len(b.last)-1]
}

// addBatch begins a batch of n elements. It reports false if that would exceed the memory limit.
func (d *decoder) addBatch(b *batches, n int) bool {
	if n == 0 {
		return true
	}
	if !d.reserve(n) {
		return false
	}
	if b.count > 0 {
		b.full = append(b.full, b.last)
	}
	b.last = d.take(n)[:0]
	return true
}

// join makes the elements collected so far the items of the list v.
// It reports false if that would exceed the memory limit.
func (d *decoder) join(b *batches, v *schema.Value) bool {
	items := b.last
	if b.full != nil {
		if !d.reserve(b.count) {
			return false
		}
		items = d.take(b.count)[:0]
		for _, batch := range b.full {
			items = append(items, batch...)
		}
		items = append(items, b.last...)
	}
	*v = schema.ItemsValue(v.Type, items, 0)
	return true
}

// setInt sets v to the INTEGER x, whose encoding took the given number of octets.
// It reports false if a number too large for an int64 would exceed the memory limit.
func (d *decoder) setInt(v *schema.Value, t *schema.Type, x asn1.Int, octets int) bool {
	if n, fits := x.Int64(); fits {
		*v = schema.NumberValue(t, n)
		return true
	}
	if !d.memory.Affords(octets, 1) {
		return false
	}
	data := x.AppendOctets(nil)
	d.memory.Charge(uintptr(cap(data)))
	*v = schema.DataValue(t, asString(data), 0)
	return true
}

// setUnknown attaches to v the content that its type does not describe, such as the additions of a later release.
func (d *decoder) setUnknown(v *schema.Value, unknown *wire.Unknown) {
	if unknown != v.Unknown() {
		d.memory.Charge(schema.BoxSize)
		v.SetUnknown(unknown)
	}
}

// setRaw sets v to an open type that keeps its encoding, because its type is not known.
func (d *decoder) setRaw(v *schema.Value, t *schema.Type, raw asn1.Raw) {
	if !t.IsSelected() {
		raw.Rule = 0 // an ANY is just octets, which every rule can send
	} else if d.stream != nil {
		d.stream.noteRaw(t, d.owners)
	}
	*v = rawValue(t, raw)
}

// hasChecks reports whether a decoder must test t.Checks. To do that it needs the whole value.
func hasChecks(t *schema.Type) bool {
	return t.Checks != nil && t.ChecksOnDecoding()
}
