package wire

import (
	"math/bits"
	"unsafe"

	"github.com/busyhour/busyhour/asn1"
)

// MaxIEs is the most that an IESet can have.
const MaxIEs = 256

// An IESet describes the information elements (IEs) that a container may hold, in S1AP and similar
// protocols. The container's struct has one field for each. An IE's index in the set is called its
// slot.
type IESet struct {
	IEs         []IE
	Mandatory   IEMask
	Criticality *Enumeration
}

// An IE describes one information element of a set.
type IE struct {
	ID          int64
	Criticality int64
	Name        string
}

// An IEMask has a bit for each slot.
type IEMask [MaxIEs / 64]uint64

// The &3 in these methods changes no valid slot, and removes the bounds check.

func (m *IEMask) has(slot int) bool { return m[slot>>6&3]>>(slot&63)&1 != 0 }
func (m *IEMask) set(slot int)      { m[slot>>6&3] |= 1 << (slot & 63) }
func (m *IEMask) unset(slot int)    { m[slot>>6&3] &^= 1 << (slot & 63) }

// first returns the lowest slot in m, or MaxIEs if m is empty.
func (m *IEMask) first() int {
	for i, word := range m {
		if word != 0 {
			return 64*i + bits.TrailingZeros64(word)
		}
	}
	return MaxIEs
}

// covers reports whether m has every slot that o has.
func (m *IEMask) covers(o *IEMask) bool {
	return o[0]&^m[0]|o[1]&^m[1]|o[2]&^m[2]|o[3]&^m[3] == 0
}

// An ieEntry records one IE as it arrived. Entries are kept only for an unusual container.
type ieEntry struct {
	id, criticality int64
	slot            int  // -1 if the IE is unknown or broken
	isMoved         bool // whether it is a repeat of which only the field is kept

	// value is an *asn1.Raw for an unknown or broken IE. It is nil for the first IE in
	// a slot, whose value is in the container's struct. For a repeat, see [repeatLayout].
	value any
}

// slotOf returns the slot of the IE that has the id, or -1.
func (s *IESet) slotOf(id int64) int {
	slot := len(s.IEs) - 1
	for slot >= 0 && s.IEs[slot].ID != id {
		slot--
	}
	return slot
}

// An IEReader assigns slots to the IEs of one container as they are decoded.
//
// While the IEs come in the set's order and with its criticalities, it stores nothing. At the first
// that does not, it starts a list of entries in the container's [Unknown], so that an encoder can
// repeat what the sender did.
type IEReader struct {
	Repeated bool   // whether the latest slot had been assigned before
	Seen     IEMask // the slots that have been assigned

	next    int // the slot after the latest; MaxIEs once entries are being kept
	count   int // how many IEs the container has, if that is known
	repeats int // how many of them have been repeats

	iePosition // used only in APER
}

// Expect tells r that the container has up to n IEs, so that any list of entries is allocated once.
// It reports false if the message could not afford that list.
func (r *IEReader) Expect(m *Memory, n int) bool {
	r.count = n
	return m.Affords(n, unsafe.Sizeof(ieEntry{}))
}

// Slot returns the slot of the next IE. If the set has no such id, it returns -1, and the caller
// must pass the value to [Unknown.KeepRaw].
func (r *IEReader) Slot(m *Memory, set *IESet, u **Unknown, id, criticality int64) int {
	for slot := r.next; slot < len(set.IEs); slot++ {
		if ie := &set.IEs[slot]; ie.ID == id && ie.Criticality == criticality {
			r.next = slot + 1
			r.Seen.set(slot)
			return slot
		}
	}

	kept := r.keepEntries(m, set, u)
	slot := set.slotOf(id)
	entry := ieEntry{id: id, criticality: criticality, slot: slot}
	r.Repeated = slot >= 0 && r.Seen.has(slot)
	if slot >= 0 {
		r.Seen.set(slot)
	} else {
		entry.value = &take[asn1.Raw](m, rawSlab, 1)[0]
	}
	r.addEntry(m, kept, entry)
	return slot
}

// addEntry appends an entry to u, and grows the list in the message's own memory.
func (r *IEReader) addEntry(m *Memory, u *Unknown, entry ieEntry) {
	if n := len(u.ies); n == cap(u.ies) {
		capacity := r.count
		if capacity <= n {
			capacity = nextCapacity(n)
		}
		u.ies = withCapacity(m, ieSlab, u.ies, capacity)
	}
	u.ies = append(u.ies, entry)
}

// keepEntries starts the list of entries in *u, unless it has been started. The IEs seen so far all
// came as the set lists them, so their entries follow from r.Seen.
func (r *IEReader) keepEntries(m *Memory, set *IESet, u **Unknown) *Unknown {
	kept := m.ensureUnknown(u)
	if kept.set == nil {
		kept.set = set
		r.next = MaxIEs
		for left := r.Seen; left.first() < MaxIEs; {
			slot := left.first()
			left.unset(slot)
			r.addEntry(m, kept, ieEntry{id: set.IEs[slot].ID, criticality: set.IEs[slot].Criticality, slot: slot})
		}
	}
	return kept
}

// Finish ends a container. It takes note if a mandatory IE is missing, or if an OPTIONAL container
// came empty, so that an encoder can write the container as it came. With [asn1.RequireIEs], a
// missing IE makes the message fail at its end.
func (r *IEReader) Finish(m *Memory, set *IESet, u **Unknown, optional bool) {
	if !r.Seen.covers(&set.Mandatory) || optional && r.Seen == (IEMask{}) {
		r.keepEntries(m, set, u)
		if m.requiresIEs && m.missingFrom == nil {
			m.noteMissing(set, &r.Seen)
		}
	}
}

// noteMissing notes the first mandatory IE that is not among those seen, if there is one.
func (m *Memory) noteMissing(set *IESet, seen *IEMask) {
	for slot := range set.IEs {
		if set.Mandatory.has(slot) && !seen.has(slot) {
			m.missingFrom = set
			m.missingSlot = uint8(slot)
			return
		}
	}
}

// KeepRaw stores the value of the latest IE, for which [IEReader.Slot] returned -1.
func (u *Unknown) KeepRaw(raw asn1.Raw) {
	*u.ies[len(u.ies)-1].value.(*asn1.Raw) = raw
}

// SalvageIE is like Salvage, for the IE that has just been given a slot. It keeps the octets in *u.
// The caller must then discard what it decoded of the value.
//
//go:noinline
func (d *PackedReader) SalvageIE(r *IEReader, set *IESet, u **Unknown, outer, start int) int {
	raw, next := d.Salvage(outer, start)
	if next >= 0 {
		r.keepBroken(&d.Memory, set, u, raw)
	}
	return next
}

// SalvageIE is like [PackedReader.SalvageIE].
//
//go:noinline
func (d *BERReader) SalvageIE(r *IEReader, set *IESet, u **Unknown, at Checkpoint) int {
	raw, next := d.Salvage(at)
	if next >= 0 {
		r.keepBroken(&d.Memory, set, u, raw)
	}
	return next
}

// keepBroken turns the latest entry into that of a broken IE, whose value is raw.
func (r *IEReader) keepBroken(m *Memory, set *IESet, u **Unknown, raw asn1.Raw) {
	kept := r.keepEntries(m, set, u)
	entry := &kept.ies[len(kept.ies)-1]
	if entry.slot >= 0 && !r.Repeated {
		r.Seen.unset(entry.slot)
	}
	value := &take[asn1.Raw](m, rawSlab, 1)[0]
	*value = raw
	entry.slot = -1
	entry.value = value
}

// HasIEs reports whether an OPTIONAL container is present although none of its fields is set. That
// is so if it has a raw IE, or came empty.
func (u *Unknown) HasIEs() bool {
	return u != nil && u.hasIEs()
}

// hasIEs is the part of HasIEs that is not inlined.
func (u *Unknown) hasIEs() bool {
	for i := range u.ies {
		if u.ies[i].slot < 0 {
			return true
		}
	}
	return u.set != nil && len(u.ies) == 0
}
