package wire

import (
	"encoding/binary"
	"math/bits"
	"reflect"
	"unsafe"
)

// In APER, an IE of S1AP or its kin begins with an id of 16 bits, a criticality
// of 2, and the length of its value. Nearly all senders keep to the set's order
// and criticalities. So a decoder needs no search: it goes down the set once,
// and compares each IE's key with a constant.
//
//	key, p = d.FirstIE(&ies, least, p)
//	for {
//		if key == 0x28 { ies.Seen[0] |= 1; ...; key, p = d.NextIE(&ies, p) }
//		if key == 0x154 { ies.Seen[0] |= 2; ...; key, p = d.NextIE(&ies, p) }
//		...
//		if key == NoIE && the mandatory ones were seen { break }
//		key, p, holder = d.OtherIE(&ies, &container, &v.Unknown_, v, p)
//		if key == NoIE { break }
//	}
//
// All that is unusual, faults included, falls to the bottom. OtherIE deals with
// it, and sends the decoder round again for each element that is left.

// An IEKey is an element's id and criticality as one number.
type IEKey int

// These keys match no element.
const (
	NoIE      IEKey = -1 - iota // the container has ended
	unusualIE                   // OtherIE has work to do
)

// The widths of what stands before the elements, and before each one's value.
const (
	ieCountBits  = 16
	ieKeyBits    = 18
	ieHeaderBits = 32 // with a length of one octet
)

// lastCriticality is the greatest that is a value.
const lastCriticality = 2

// KeyOf returns the key of an id and a criticality.
func KeyOf(id, criticality int64) IEKey {
	return IEKey(id<<2 | criticality)
}

// key returns that of the element in a slot.
func (s *IESet) key(slot int) IEKey {
	return KeyOf(s.IEs[slot].ID, s.IEs[slot].Criticality)
}

// An IEContainer describes, for APER, a container whose elements begin with an [IEKey].
type IEContainer struct {
	Set      *IESet
	Size     Size // of the list
	MinBits  int  // of an element
	Single   bool // whether it is one element, and no list
	Optional bool

	Header string // an element's id and criticality, described as for [PackedReader.Recheck]

	Holder     any // a nil pointer to the struct that has a field for each slot
	FirstField int // the index of the field for slot 0
	Slab       int // the arena's slab for that struct
}

// An iePosition is where a [PackedReader] is within a container.
type iePosition struct {
	// HasUsedTwice reports that a slot may be decoded a second time, so that memory set aside for it is not new.
	HasUsedTwice bool

	stage   ieStage
	padding uint8 // NextIE leaves an element that has fewer bits left than this: inChain or offChain
	slot    int16 // of the element at hand, after OtherIE
	left    int   // elements after that one
	outer   int   // the End around them
	header  int   // where it begins
	begin   int   // where its value begins

	scratch unsafe.Pointer // the struct that repeated elements are decoded into
}

// The values of padding. They make NextIE's test of an element's end serve as the test of the mode too.
const (
	inChain  = 8 // NextIE goes from one element to the next
	offChain = 0 // OtherIE has taken over, and gets every element
)

// An ieStage is what was done last, so that OtherIE can go on from there.
type ieStage uint8

const (
	ieEntered  ieStage = iota // an element was entered, and is untouched or has failed; zero, so that NextIE need not set it
	ieUnclosed                // its value was read, and it has yet to be left
	ieBetween                 // the next element, if there is one, has yet to be entered
	ieUnread                  // the container's count has yet to be read
)

// FirstIE reads at p the count of a list of at least least elements, and enters the first.
func (d *PackedReader) FirstIE(r *IEReader, least, p int) (IEKey, int) {
	at := (p+7)&^7 + ieCountBits
	count := Trusted + 1
	if p >= 0 && at <= d.End {
		count = least + int(binary.BigEndian.Uint16((*[2]byte)(d.octetAt(at - ieCountBits))[:]))
	}
	if count > Trusted { // or not there
		r.stage = ieUnread
		return unusualIE, p
	}
	d.beginIEs(r, count, at)
	return d.NextIE(r, at)
}

// OnlyIE is FirstIE for a single element.
func (d *PackedReader) OnlyIE(r *IEReader, p int) (IEKey, int) {
	if p < 0 {
		return NoIE, p
	}
	at := (p + 7) &^ 7
	d.beginIEs(r, 1, at)
	return d.NextIE(r, at)
}

// beginIEs acts as if an element had ended at p, with count more to come.
func (d *PackedReader) beginIEs(r *IEReader, count, p int) {
	r.count = count
	r.left = count
	r.padding = inChain
	r.outer = d.End
	d.End = p
	d.opened++
}

// NextIE leaves the element whose value ended at p, and enters the next. P may have failed.
func (d *PackedReader) NextIE(r *IEReader, p int) (IEKey, int) {
	at := d.End
	if uint(at-p) >= uint(r.padding) {
		r.stage = ieUnclosed
		return unusualIE, p
	}
	if r.left == 0 {
		d.leaveIEs(r)
		return NoIE, at
	}
	begin := at + ieHeaderBits
	if begin > r.outer {
		d.leaveIEs(r)
		return unusualIE, at
	}
	header := binary.BigEndian.Uint32((*[4]byte)(d.octetAt(at))[:])
	end := begin + 8*int(header&0xff)
	if header&0x80 != 0 {
		end = Overrun
		if header&0x40 == 0 && begin < r.outer { // a length of two octets
			end = begin + 8 + 8*(int(header&0x3f)<<8|int(*(*byte)(d.octetAt(begin))))
			begin += 8
		}
	}
	if end > r.outer {
		d.leaveIEs(r)
		return unusualIE, at
	}
	r.left--
	r.header = at
	r.begin = begin
	d.End = end
	return IEKey(header >> (ieHeaderBits - ieKeyBits)), begin
}

func (d *PackedReader) leaveIEs(r *IEReader) {
	r.stage = ieBetween
	d.End = r.outer
	d.opened--
}

// OtherIE goes on in the general way, up to the next element that has a slot. It enters that,
// and returns the set's key for it and the struct to decode it into, which is v unless it is
// a repeat. At the end of the container, or after a fault, it returns NoIE. U is v's Unknown.
//
//go:noinline
func (d *PackedReader) OtherIE(r *IEReader, c *IEContainer, u **Unknown, v unsafe.Pointer, p int) (key IEKey, next int, holder unsafe.Pointer) {
	if r.padding != offChain {
		r.stopChain()
	}
	switch {
	case r.stage == ieUnread:
		p = d.countIEs(r, c, p)
	case r.stage == ieUnclosed || p < 0:
		p = d.closeIE(r, c, u, v, p)
	case r.stage == ieEntered:
		d.leaveIEs(r)
		r.left++
		p = r.header
	}
	for p >= 0 && r.left > 0 {
		p = d.openIE(r, c, u, p)
		if p < 0 {
			break
		}
		if r.slot >= 0 {
			return c.Set.key(int(r.slot)), p, d.holderFor(r, c, v)
		}
		raw, end := d.Raw(p)
		(*u).KeepRaw(raw)
		p = d.closeIE(r, c, u, v, end)
	}
	if p >= 0 && !c.Single {
		r.Finish(&d.Memory, c.Set, u, c.Optional)
	}
	return NoIE, p, v
}

// stopChain hands the rest of the container to Slot. So far the slots have come in order.
func (r *IEReader) stopChain() {
	r.padding = offChain
	for i, word := range &r.Seen {
		if word != 0 {
			r.next = 64*i + bits.Len64(word)
		}
	}
	r.slot = int16(r.next - 1)
}

// countIEs reads a count that FirstIE would not take on trust.
func (d *PackedReader) countIEs(r *IEReader, c *IEContainer, p int) int {
	listing := Listing{Size: c.Size, MinBits: c.MinBits}
	p = d.Items(&listing, p)
	r.left = listing.To
	if p >= 0 && !r.Expect(&d.Memory, r.left) {
		return d.OutOfMemory(p)
	}
	return p
}

// openIE enters the element at p, and gives it a slot if the set has one.
func (d *PackedReader) openIE(r *IEReader, c *IEContainer, u **Unknown, p int) int {
	r.left--
	r.stage = ieEntered
	p = (p + 7) &^ 7
	key := int64(d.Peek(p) >> (64 - ieKeyBits))
	id, criticality := key>>2, key&3
	if (p+ieKeyBits > d.End || criticality > lastCriticality) && d.Recheck(p, 0, c.Header) < 0 {
		return failed
	}
	r.outer, r.begin = d.Open(p + ieKeyBits)
	if r.begin < 0 {
		return failed
	}
	r.slot = int16(r.Slot(&d.Memory, c.Set, u, id, criticality))
	return d.reserve(r.begin, 0)
}

// holderFor returns the struct to decode the element at hand into.
func (d *PackedReader) holderFor(r *IEReader, c *IEContainer, v unsafe.Pointer) unsafe.Pointer {
	if !r.Repeated {
		return v
	}
	r.HasUsedTwice = true
	if r.scratch == nil {
		r.scratch = d.takeLike(c.Slab, c.Holder)
	}
	return r.scratch
}

// closeIE leaves the element whose value ended at p, or salvages it if that has failed.
func (d *PackedReader) closeIE(r *IEReader, c *IEContainer, u **Unknown, v unsafe.Pointer, p int) int {
	if p < 0 && r.slot >= 0 {
		d.prefix(c.Set.IEs[r.slot].Name)
	}
	p = d.Close(r.outer, p)
	if p >= 0 {
		if r.Repeated && !r.EndRepeat(&d.Memory, *u, c.at(r.scratch).Interface(), c.FirstField) {
			r.scratch = nil
		}
		return p
	}
	p = d.SalvageIE(r, c.Set, u, r.outer, r.begin)
	if p >= 0 && r.slot >= 0 {
		r.HasUsedTwice = true
		c.at(d.holderFor(r, c, v)).Elem().Field(c.FirstField + int(r.slot)).SetZero()
	}
	return p
}

// at returns a pointer to the container's struct.
func (c *IEContainer) at(holder unsafe.Pointer) reflect.Value {
	return reflect.NewAt(reflect.TypeOf(c.Holder).Elem(), holder)
}
