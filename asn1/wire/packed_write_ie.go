package wire

import (
	"encoding/binary"
	"math/bits"
	"reflect"
	"unsafe"
)

// An APER encoder of IEs mirrors the decoder in packed_read_ie.go. It goes down the set once, and
// writes each IE that is present with a constant header:
//
//	ies.Start(c, countBits)
//	for x := v; x != nil; x = e.EndIEs(&ies, &container, v, v.Unknown_) {
//		if x.A != nil && e.BeginIE(&ies, 1, 0x28) { ies.Pos = encodeA(e, x.A, ies.Cursor()).Pos }
//		if x.B != nil && e.BeginIE(&ies, 2, 0x154) { ies.Pos = encodeB(e, x.B, ies.Cursor()).Pos }
//		...
//	}
//
// Each run of the loop's body is a pass, and one pass is normally enough. After anything unusual,
// such as a long value or an error, BeginIE only notes which IEs are left. EndIEs handles the
// unusual IE, and asks for another pass to write the rest.
//
// A value that has an Unknown, or lacks a mandatory IE, needs an [IEWriter] to decide the order.
// The first pass then only finds out which IEs are present, and each later pass writes one IE.

// An IEChain is the state of an APER encoder within a container of IEs. The set may have at most 64,
// so that each slot is one bit of a word.
type IEChain struct {
	Pos int // the writer's position; the caller sets it after each value

	first   int    // the position of the first IE, just after any count
	start   uint   // the octet at which the current IE's value begins; 0 if there is no current IE
	count   int    // how many IEs have been begun
	slot    uint64 // the bit of the current IE
	skips   uint64 // the slots not to write in this pass
	skipped uint64 // those of them that turned out to be present

	writer          *IEWriter // nil if the IEs go in the set's order
	left            int32     // how many IEs the writer has yet to yield
	isWriterStarted bool
	headerXOR       uint32 // turns the set's header into that of the writer's IE, whose criticality may differ
}

// WithWriter returns a chain that writes the IEs in the order that w yields. The writer must be new.
func WithWriter(w *IEWriter) IEChain {
	return IEChain{skips: allSlots, writer: w}
}

const allSlots = ^uint64(0)

// Cursor returns the cursor at the start of the current IE's value.
func (chain *IEChain) Cursor() Cursor {
	return Cursor{Pos: int(8 * chain.start)}
}

// Start begins a container at c, and reserves countBits for its count.
//
//go:noinline
func (chain *IEChain) Start(c Cursor, countBits int) {
	chain.Pos = c.Aligned().Pos + countBits
	chain.first = chain.Pos
	if c.Pos < 0 {
		chain.skips = allSlots
	}
}

// BeginIE ends the current IE, and writes the header of the next. The slot is given as a mask with
// one bit. If BeginIE reports false, the caller must not write that IE in this pass.
func (e *PackedWriter) BeginIE(chain *IEChain, slot uint64, key IEKey) bool {
	if chain.skips&slot != 0 {
		chain.skipped |= slot
		return false
	}

	// Fill in the length of the current IE, if that is from 1 to 127. Leave any other to EndIEs.
	end := uint(chain.Pos+7) >> 3
	fits := end < e.tailStart>>3
	if start := chain.start; start != 0 {
		if end-start-1 >= 0x7f || !fits {
			chain.skips = allSlots
			chain.skipped |= slot
			return false
		}
		*(*byte)(unsafe.Add(e.base, start-1)) = byte(end - start)
	}

	if fits {
		binary.BigEndian.PutUint32((*[4]byte)(unsafe.Add(e.base, end))[:], ieHeader(key)^chain.headerXOR)
	}
	chain.start = end + ieHeaderBits/8
	chain.slot = slot
	chain.count++
	return true
}

// ieHeader returns the four octets that precede an IE's value, with a length of zero.
func ieHeader(key IEKey) uint32 {
	return uint32(key) << (ieHeaderBits - ieKeyBits)
}

// EndIEs ends a pass over the struct v, whose Unknown is u. It returns the struct that the next
// pass takes its IEs from, or nil if the container is complete or has failed. That struct is v,
// unless the next pass writes a repeated IE.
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

// endAnyIEs is the general form of EndIEs.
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
	case chain.skipped > chain.slot: // Some IEs that come later in the set are left.
		holder = v
		chain.skips = chain.slot<<1 - 1 // the current slot, and all before it
		chain.skipped = 0
	}
	if holder == nil && c.Pos >= 0 {
		c = e.finishIEs(chain, container, c)
	}
	chain.Pos = c.Pos
	return holder
}

// nextIE advances the chain's writer to the next IE that has a slot. It returns the struct that has
// its value, or nil if there are no more. It writes raw IEs itself on the way.
func (e *PackedWriter) nextIE(chain *IEChain, set *IESet, v unsafe.Pointer, u *Unknown, c Cursor) (unsafe.Pointer, Cursor) {
	w := chain.writer
	if !chain.isWriterStarted {
		chain.isWriterStarted = true
		w.Has[0] = chain.skipped
		missing := w.Start(set, u)
		if missing != "" {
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
		chain.headerXOR = ieHeader(key ^ set.key(w.Slot))
		return v, c
	}
	return nil, c
}

// keyOf returns the key of w's current IE, and reports whether its criticality can be sent.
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

// putIECount fills in the count that precedes the first IE. That position must lie before the tail.
func (e *PackedWriter) putIECount(chain *IEChain, container *IEContainer) {
	field := (*[ieCountBits / 8]byte)(unsafe.Add(e.base, (chain.first-ieCountBits)>>3))
	binary.BigEndian.PutUint16(field[:], uint16(chain.count-container.Size.Min))
}
