package wire

import (
	"encoding/binary"
	"math/bits"
	"reflect"
	"unsafe"
)

// In APER, each IE of S1AP and similar protocols starts with this header, on an octet boundary:
//
//	| id: 16 bits | criticality: 2 | padding: 6 | length: 8 or 16 | value ...
//	|<--------- IEKey ------------>|
//
// Nearly all senders use the order and the criticalities of the set. So a decoder needs no search.
// It has a chain of tests, one for each IE of the set, and goes down that chain once:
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
// An error, or an IE that is unknown, repeated or out of order, matches none of the remaining tests
// and reaches OtherIE. From then on OtherIE reads every header. The decoder goes round the loop
// once for each IE that is left.

// An IEKey is an IE's id and criticality as one number: the first 18 bits of its header in APER.
type IEKey int

// These keys match no IE.
const (
	NoIE      IEKey = -1 - iota // the container has ended
	unusualIE                   // OtherIE has work to do
)

// These are the widths of a container's count, and of the parts of an IE's header.
const (
	ieCountBits  = 16
	ieKeyBits    = 18
	ieHeaderBits = 32 // with a length of one octet
)

// lastCriticality is the greatest valid criticality. The field has two bits, so a sender can also send 3.
const lastCriticality = 2

// KeyOf returns the key of an id and a criticality.
func KeyOf(id, criticality int64) IEKey {
	return IEKey(id<<2 | criticality)
}

// key returns the key of the IE in a slot.
func (s *IESet) key(slot int) IEKey {
	return KeyOf(s.IEs[slot].ID, s.IEs[slot].Criticality)
}

// An IEContainer describes a container of IEs for APER. Each of its elements begins with an [IEKey].
type IEContainer struct {
	Set      *IESet
	Size     Size // the bounds of the number of elements
	MinBits  int  // the fewest bits that an element takes
	Single   bool // whether it is one element, and no list
	Optional bool

	Header string // an element's id and criticality, described as for [PackedReader.Recheck]

	Holder     any // a nil pointer to the struct that has a field for each slot
	FirstField int // the index of the field for slot 0
	Slab       int // the arena's slab for that struct
}

// An iePosition is the state of a [PackedReader] within a container.
type iePosition struct {
	// HasUsedTwice is set once a slot may be decoded a second time. The memory that was
	// allocated in advance for that slot is then in use, and the decoder must allocate anew.
	HasUsedTwice bool

	stage   ieStage
	padding uint8 // inChain or offChain
	slot    int16 // the slot of the current IE; kept only after OtherIE has taken over
	left    int   // how many IEs follow the current one
	outer   int   // the End around the container
	header  int   // the position of the current IE
	begin   int   // the position of its value

	scratch unsafe.Pointer // the struct that repeated IEs are decoded into
}

// These are the values of iePosition.padding. NextIE leaves an IE only if fewer bits than this are
// left in it. With 0 that is never so. One comparison thus tests both the end of the value and the
// mode.
const (
	inChain  = 8 // NextIE goes from one element to the next
	offChain = 0 // OtherIE has taken over, and gets every element
)

// An ieStage says where the fast path stopped, so that OtherIE can go on from there.
type ieStage uint8

const (
	ieEntered  ieStage = iota // An IE was entered, and is unread or has failed. As zero, it costs NextIE no store.
	ieUnclosed                // Its value was read, but the reader has not left it.
	ieBetween                 // The next IE, if there is one, has not been entered.
	ieUnread                  // The container's count has not been read.
)

// FirstIE reads the count of a container at p, and enters the first IE. The lower bound of the
// count is least. It returns the IE's key, and the position of its value.
func (d *PackedReader) FirstIE(r *IEReader, least, p int) (IEKey, int) {
	at := (p+7)&^7 + ieCountBits
	count := Trusted + 1
	if p >= 0 && at <= d.End {
		count = least + int(binary.BigEndian.Uint16((*[2]byte)(d.octetAt(at - ieCountBits))[:]))
	}
	if count > Trusted { // also if the count is missing
		r.stage = ieUnread
		return unusualIE, p
	}
	d.beginIEs(r, count, at)
	return d.NextIE(r, at)
}

// OnlyIE is like FirstIE, for a single IE that has no count before it.
func (d *PackedReader) OnlyIE(r *IEReader, p int) (IEKey, int) {
	if p < 0 {
		return NoIE, p
	}
	at := (p + 7) &^ 7
	d.beginIEs(r, 1, at)
	return d.NextIE(r, at)
}

// beginIEs sets up the state as if an IE had just ended at p, with count more to come. NextIE then
// needs no special case for the first.
func (d *PackedReader) beginIEs(r *IEReader, count, p int) {
	r.count = count
	r.left = count
	r.padding = inChain
	r.outer = d.End
	d.End = p
	d.openDepth++
}

// NextIE leaves the IE whose value ended at p, and enters the next. It returns that IE's key, and
// the position of its value. The position p may be negative. NextIE records no error: it leaves
// anything unusual to OtherIE.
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

	// Read the header.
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

	// Enter the value. The depth of open types stays the same.
	r.left--
	r.header = at
	r.begin = begin
	d.End = end
	return IEKey(header >> (ieHeaderBits - ieKeyBits)), begin
}

// leaveIEs restores the End around the container.
func (d *PackedReader) leaveIEs(r *IEReader) {
	r.stage = ieBetween
	d.End = r.outer
	d.openDepth--
}

// OtherIE is the general path for a container. It goes on from where FirstIE or NextIE stopped, up
// to the next IE that has a slot, and enters that. It keeps unknown IEs in *u, which is the Unknown
// of the struct v.
//
// It returns the key that the set has for that IE, the position of the value, and the struct to
// decode it into. That struct is v, unless the IE is a repeat. At the end of the container, or
// after an error, the key is NoIE.
//
//go:noinline
func (d *PackedReader) OtherIE(
	r *IEReader, c *IEContainer, u **Unknown, v unsafe.Pointer, p int,
) (key IEKey, next int, holder unsafe.Pointer) {
	if r.padding != offChain {
		r.stopChain()
	}
	switch {
	case r.stage == ieUnread:
		p = d.countIEs(r, c, p)
	case r.stage == ieUnclosed || p < 0:
		p = d.closeIE(r, c, u, v, p)
	case r.stage == ieEntered:
		// No test matched the IE's key. Go back, and read its header again.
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

// stopChain turns the fast path off for the rest of the container. The slots have come in order so
// far, so the highest one seen is the latest.
func (r *IEReader) stopChain() {
	r.padding = offChain
	for i, word := range &r.Seen {
		if word != 0 {
			r.next = 64*i + bits.Len64(word)
		}
	}
	r.slot = int16(r.next - 1)
}

// countIEs reads a count that is too large for FirstIE to trust, or is missing.
func (d *PackedReader) countIEs(r *IEReader, c *IEContainer, p int) int {
	listing := Listing{Size: c.Size, MinBits: c.MinBits}
	p = d.Items(&listing, p)
	r.left = listing.To
	if p >= 0 && !r.Expect(&d.Memory, r.left) {
		return d.OutOfMemory(p)
	}
	return p
}

// openIE enters the IE at p, and gives it a slot if the set has one.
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
	return d.checkMemory(r.begin, 0)
}

// holderFor returns the struct to decode the current IE into: v, or a scratch struct for a repeat.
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

// closeIE leaves the IE whose value ended at p. If the value has failed, it tries to salvage the IE.
func (d *PackedReader) closeIE(r *IEReader, c *IEContainer, u **Unknown, v unsafe.Pointer, p int) int {
	if p < 0 && r.slot >= 0 {
		d.prefix(c.Set.IEs[r.slot].Name)
	}
	p = d.Close(r.outer, p)
	if p >= 0 {
		if r.Repeated {
			isReusable := r.EndRepeat(&d.Memory, *u, c.structAt(r.scratch).Interface(), c.FirstField)
			if !isReusable {
				r.scratch = nil
			}
		}
		return p
	}

	p = d.SalvageIE(r, c.Set, u, r.outer, r.begin)
	if p >= 0 && r.slot >= 0 {
		// Discard the part of the value that was decoded.
		r.HasUsedTwice = true
		holder := c.structAt(d.holderFor(r, c, v)).Elem()
		holder.Field(c.FirstField + int(r.slot)).SetZero()
	}
	return p
}

// structAt returns holder as a pointer to the container's struct, for reflection.
func (c *IEContainer) structAt(holder unsafe.Pointer) reflect.Value {
	return reflect.NewAt(reflect.TypeOf(c.Holder).Elem(), holder)
}

// ExpectedIE reads the header of an IE in APER, and enters its value. It handles only an IE that
// has a one-octet length, and comes in the order and with the criticality of the set. For any other
// it returns the slot -1.
//
// Only code that v1.0.0 generated calls it. Later code uses FirstIE and NextIE.
func (d *PackedReader) ExpectedIE(r *IEReader, set *IESet, p int) (slot, outer, next int) {
	at := (p + 7) &^ 7
	w := d.Peek(at)
	id := int64(w >> 48)
	criticality := int64(w >> 46 & 3)
	n := int(w >> 32 & 0xff)
	end := at + ieHeaderBits + 8*n
	if n >= 0x80 || end > d.End {
		return -1, 0, p
	}
	ies := set.IEs
	for slot := r.next; uint(slot) < uint(len(ies)); slot++ {
		if ie := &ies[slot]; ie.ID == id && ie.Criticality == criticality {
			r.next = slot + 1
			r.Seen.set(slot)
			outer = d.End
			d.End = end
			d.openDepth++
			return slot, outer, at + ieHeaderBits
		}
	}
	return -1, 0, p
}
