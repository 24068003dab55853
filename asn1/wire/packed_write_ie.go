package wire

import (
	"math/bits"
	"unsafe"
)

// An encoder of IEs in APER mirrors the decoder of packed_read_ie.go. It goes
// down the set once, and writes each IE that is present under a constant key.
//
//	for {
//		if x.A != nil { c, ok = e.BeginIE(&ies, c, 1, 0x28); if ok { c = ... } }
//		if x.B != nil { c, ok = e.BeginIE(&ies, c, 2, 0x154); if ok { c = ... } }
//		...
//		c, ok = e.EndIEs(&ies, c, &container, writer, v.Unknown_)
//		if !ok { break }
//	}
//
// A value that has an Unknown, or lacks a mandatory IE, needs an [IEWriter]. Then the first
// turn only learns which IEs are present, and each later one writes one element.

// An IEChain is the state of such an encoder, for a set of at most 64.
type IEChain struct {
	Skips uint64 // the slots not to write in this turn; the caller sets all if it has an IEWriter
	First int    // where the first element begins, just after any count; the caller sets it

	skipped uint64 // the slots that were present, and not written
	slot    uint64 // the mask of the element at hand
	flip    IEKey  // the bits in which its key differs from the set's
	start   int    // where its value begins; 0 if there is none
	count   int    // of the elements that were begun

	isWriterStarted bool
	left            int // the elements that the IEWriter has yet to yield
}

// BeginIE ends the element at hand, and begins that of a slot, which is given as a mask.
// It reports false if that one is not to be written now, or if c has failed.
func (e *PackedWriter) BeginIE(chain *IEChain, c Cursor, slot uint64, key IEKey) (Cursor, bool) {
	if chain.Skips&slot != 0 || c.Pos < 0 {
		chain.skipped |= slot
		return c, false
	}
	if start := chain.start; start != 0 && !e.closeShort(start, c.Pos) {
		return e.beginAfterLongIE(chain, c, slot, key)
	}
	chain.slot = slot
	chain.count++
	c = e.putIEHeader(c, key^chain.flip)
	chain.start = c.Pos
	return c, true
}

func (e *PackedWriter) beginAfterLongIE(chain *IEChain, c Cursor, slot uint64, key IEKey) (Cursor, bool) {
	return e.BeginIE(chain, e.closeIE(chain, c), slot, key)
}

func (e *PackedWriter) putIEHeader(c Cursor, key IEKey) Cursor {
	return e.Put(c.Aligned(), uint64(key)<<(ieHeaderBits-ieKeyBits), ieHeaderBits).Aligned()
}

// closeIE ends the element at hand, if there is one.
func (e *PackedWriter) closeIE(chain *IEChain, c Cursor) Cursor {
	start := chain.start
	if start == 0 {
		return c
	}
	chain.start = 0
	return e.Close(Cursor{Pos: start}, c)
}

// EndIEs ends a turn, and reports whether there is to be another. If so, that writes the
// element at which w stands. W is nil if all were written in one turn. U is the value's Unknown.
func (e *PackedWriter) EndIEs(chain *IEChain, c Cursor, container *IEContainer, w *IEWriter, u *Unknown) (_ Cursor, again bool) {
	isUsual := w == nil && !container.Single && chain.start != 0 && e.closeShort(chain.start, c.Pos)
	if !isUsual || chain.count < container.Size.Min {
		return e.endAnyIEs(chain, c, container, w, u)
	}
	e.putIECount(chain, container)
	return c.Aligned(), false
}

func (e *PackedWriter) endAnyIEs(chain *IEChain, c Cursor, container *IEContainer, w *IEWriter, u *Unknown) (_ Cursor, again bool) {
	set := container.Set
	if c.Pos < 0 && chain.start != 0 {
		return e.In(set.IEs[bits.TrailingZeros64(chain.slot)].Name, c), false
	}
	c = e.closeIE(chain, c)
	if w == nil {
		return e.finishIEs(chain, c, container), false
	}
	if !chain.isWriterStarted {
		chain.isWriterStarted = true
		w.Has[0] = chain.skipped
		if missing := w.Start(set, u); missing != "" {
			return e.MissingIE(missing), false
		}
		chain.left = w.Count
	}
	for chain.left > 0 && c.Pos >= 0 {
		chain.left--
		w.Next(set)
		key, isSendable := e.keyOf(w)
		if !isSendable {
			return e.OutOfRange("criticality", w.Criticality, 0, lastCriticality), false
		}
		if w.Slot >= 0 {
			chain.Skips = ^(uint64(1) << w.Slot)
			chain.flip = key ^ set.key(w.Slot)
			return c, true
		}
		chain.count++
		start := e.putIEHeader(c, key)
		c = e.Close(start, e.Raw(start, w.Raw))
	}
	return e.finishIEs(chain, c, container), false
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
func (e *PackedWriter) finishIEs(chain *IEChain, c Cursor, container *IEContainer) Cursor {
	switch size := container.Size; {
	case c.Pos < 0:
	case container.Single:
		if chain.count != 1 {
			return e.Refuse("exactly one IE", "none, or several")
		}
	case !size.Holds(chain.count) && !e.toleratesSize(chain.count, size):
		return e.WrongSize(chain.count, size)
	case e.fits(chain.First):
		e.putIECount(chain, container)
	}
	return c
}

// putIECount fills in the count before the first element, which must fit.
func (e *PackedWriter) putIECount(chain *IEChain, container *IEContainer) {
	count := (*[2]byte)(unsafe.Add(e.base, (chain.First-ieCountBits)>>3))
	n := chain.count - container.Size.Min
	count[0], count[1] = byte(n>>8), byte(n)
}
