package wire

import (
	"encoding/binary"
	"math/bits"
	"reflect"
	"unsafe"
)

// An encoder of IEs in APER mirrors the decoder of packed_read_ie.go. It goes
// down the set once, and writes each IE that is present under a constant key.
//
//	ies.Start(c, countBits)
//	for x := v; x != nil; x = e.EndIEs(&ies, &container, v, v.Unknown_) {
//		if x.A != nil && e.BeginIE(&ies, 1, 0x28) { ies.Pos = encodeA(e, x.A, ies.Cursor()).Pos }
//		if x.B != nil && e.BeginIE(&ies, 2, 0x154) { ies.Pos = encodeB(e, x.B, ies.Cursor()).Pos }
//		...
//	}
//
// After anything unusual, such as a long value or a fault, BeginIE only notes which IEs
// are left. EndIEs deals with it, and sends the encoder round again for those.
//
// A value that has an Unknown, or lacks a mandatory IE, needs an [IEWriter]. Then the first
// turn only learns which IEs are present, and each later one writes one element.

// An IEChain is the state of such an encoder, for a set of at most 64.
type IEChain struct {
	Pos int // of the writer; the caller sets it after each value

	first   int    // where the first element begins, just after any count
	start   uint   // the octet at which the value at hand begins; 0 if there is none
	count   int    // of the elements that were begun
	slot    uint64 // the mask of the element at hand
	skips   uint64 // the slots not to write in this turn
	skipped uint64 // those of them that were present

	writer          *IEWriter
	left            int32 // the elements that it has yet to yield
	isWriterStarted bool
	flip            uint32 // the bits in which its element's header differs from the set's
}

// WithWriter makes the chain write what w, which must be new, yields.
func WithWriter(w *IEWriter) IEChain {
	return IEChain{skips: allSlots, writer: w}
}

const allSlots = ^uint64(0)

// Cursor returns that at the start of the value that has been begun.
func (chain *IEChain) Cursor() Cursor {
	return Cursor{Pos: int(8 * chain.start)}
}

// Start begins a container at c, with room for a count of so many bits.
//
//go:noinline
func (chain *IEChain) Start(c Cursor, countBits int) {
	chain.Pos = c.Aligned().Pos + countBits
	chain.first = chain.Pos
	if c.Pos < 0 {
		chain.skips = allSlots
	}
}

// BeginIE ends the element at hand, and begins that of a slot, which is given as a
// mask. It reports false if that is not to be written in this turn.
func (e *PackedWriter) BeginIE(chain *IEChain, slot uint64, key IEKey) bool {
	if chain.skips&slot != 0 {
		chain.skipped |= slot
		return false
	}
	end := uint(chain.Pos+7) >> 3
	hasRoom := end < e.tailStart>>3
	if start := chain.start; start != 0 {
		if end-start-1 >= 0x7f || !hasRoom {
			chain.skips = allSlots
			chain.skipped |= slot
			return false
		}
		*(*byte)(unsafe.Add(e.base, start-1)) = byte(end - start)
	}
	if hasRoom {
		binary.BigEndian.PutUint32((*[4]byte)(unsafe.Add(e.base, end))[:], ieHeader(key)^chain.flip)
	}
	chain.start = end + ieHeaderBits/8
	chain.slot = slot
	chain.count++
	return true
}

// ieHeader returns the octets before a value, with a length of zero.
func ieHeader(key IEKey) uint32 {
	return uint32(key) << (ieHeaderBits - ieKeyBits)
}

// EndIEs ends a turn. It returns the struct to take the next turn's IEs from, which
// is v unless that turn writes a repeat, or nil if there is none. U is v's Unknown.
func (e *PackedWriter) EndIEs(chain *IEChain, container *IEContainer, v unsafe.Pointer, u *Unknown) unsafe.Pointer {
	end := uint(chain.Pos+7) >> 3
	n := end - chain.start
	if chain.skips != 0 || n-1 >= 0x7f || end >= e.tailStart>>3 || chain.start == 0 || container.Single || container.Size.Min > 1 {
		return e.endAnyIEs(chain, container, v, u)
	}
	*(*byte)(unsafe.Add(e.base, chain.start-1)) = byte(n)
	e.putIECount(chain, container)
	chain.Pos = int(8 * end)
	return nil
}

func (e *PackedWriter) endAnyIEs(chain *IEChain, container *IEContainer, v unsafe.Pointer, u *Unknown) unsafe.Pointer {
	c := Cursor{Pos: chain.Pos}.Aligned()
	switch {
	case chain.start == 0:
	case c.Pos < 0:
		e.prefix(container.Set.IEs[bits.TrailingZeros64(chain.slot)].Name)
	default:
		c = e.Close(chain.Cursor(), c)
	}
	chain.start = 0

	var holder unsafe.Pointer
	switch {
	case c.Pos < 0:
	case chain.writer != nil:
		holder, c = e.nextIE(chain, container.Set, v, u, c)
	case chain.skipped > chain.slot: // some that come later in the set are left
		holder = v
		chain.skips, chain.skipped = chain.slot<<1-1, 0
	}
	if holder == nil && c.Pos >= 0 {
		c = e.finishIEs(chain, container, c)
	}
	chain.Pos = c.Pos
	return holder
}

// nextIE moves the chain's writer to the next element that has a slot, and
// returns its struct, or nil if there is none. It writes the others on the way.
func (e *PackedWriter) nextIE(chain *IEChain, set *IESet, v unsafe.Pointer, u *Unknown, c Cursor) (unsafe.Pointer, Cursor) {
	w := chain.writer
	if !chain.isWriterStarted {
		chain.isWriterStarted = true
		w.Has[0] = chain.skipped
		if missing := w.Start(set, u); missing != "" {
			return nil, e.MissingIE(missing)
		}
		chain.left = int32(w.Count)
	}
	for chain.left > 0 && c.Pos >= 0 {
		chain.left--
		w.Next(set)
		key, isSendable := e.keyOf(w)
		switch {
		case !isSendable:
			return nil, e.OutOfRange("criticality", w.Criticality, 0, lastCriticality)
		case w.Slot < 0:
			chain.count++
			start := e.Put(c, uint64(ieHeader(key)), ieHeaderBits)
			c = e.Close(start, e.Raw(start, w.Raw))
			continue
		case w.Repeat != nil:
			v = reflect.ValueOf(w.Repeat).UnsafePointer()
		}
		chain.skips = ^(uint64(1) << w.Slot)
		chain.flip = ieHeader(key ^ set.key(w.Slot))
		return v, c
	}
	return nil, c
}

// keyOf returns the key of the element at which w stands, and whether that may be sent.
func (e *PackedWriter) keyOf(w *IEWriter) (IEKey, bool) {
	last := int64(lastCriticality)
	if e.Lenient {
		last++ // there are bits for one more
	}
	return KeyOf(int64(uint16(w.ID)), w.Criticality), w.Criticality >= 0 && w.Criticality <= last
}

// finishIEs checks how many elements were written, and fills in their count.
func (e *PackedWriter) finishIEs(chain *IEChain, container *IEContainer, c Cursor) Cursor {
	switch size := container.Size; {
	case container.Single:
		if chain.count != 1 {
			return e.Refuse("exactly one IE", "none, or several")
		}
	case !size.Holds(chain.count) && !e.toleratesSize(chain.count, size):
		return e.WrongSize(chain.count, size)
	case e.fits(chain.first):
		e.putIECount(chain, container)
	}
	return c
}

// putIECount fills in the count before the first element, which must fit.
func (e *PackedWriter) putIECount(chain *IEChain, container *IEContainer) {
	field := (*[ieCountBits / 8]byte)(unsafe.Add(e.base, (chain.first-ieCountBits)>>3))
	binary.BigEndian.PutUint16(field[:], uint16(chain.count-container.Size.Min))
}
