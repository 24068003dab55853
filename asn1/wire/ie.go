package wire

import (
	"fmt"
	"math/bits"
	"unsafe"

	"github.com/busyhour/busyhour/asn1"
)

// MaxIEs is the most that an IESet can have.
const MaxIEs = 256

// An IESet is the information elements that a container may hold, as in S1AP
// and its kin. The struct for the container has a field for each, and an
// element's place in the set is its slot.
type IESet struct {
	IEs         []IE
	Mandatory   IEMask
	Criticality *Enumeration
}

// An IE is an information element of a set.
type IE struct {
	ID          int64
	Criticality int64
	Name        string
}

// An IEMask has a bit for each slot.
type IEMask [MaxIEs / 64]uint64

func (m *IEMask) has(slot int) bool { return m[slot>>6&3]>>(slot&63)&1 != 0 }
func (m *IEMask) set(slot int)      { m[slot>>6&3] |= 1 << (slot & 63) }
func (m *IEMask) unset(slot int)    { m[slot>>6&3] &^= 1 << (slot & 63) }

// first returns the lowest slot, or MaxIEs.
func (m *IEMask) first() int {
	for i, word := range m {
		if word != 0 {
			return 64*i + bits.TrailingZeros64(word)
		}
	}
	return MaxIEs
}

func (m *IEMask) covers(o *IEMask) bool {
	return o[0]&^m[0]|o[1]&^m[1]|o[2]&^m[2]|o[3]&^m[3] == 0
}

// An ieEntry is an element as it arrived.
type ieEntry struct {
	id, criticality int64
	slot            int  // -1 if unknown or broken
	isMoved         bool // whether it is a repeat that has just its field

	// Value is an *asn1.Raw for an unknown or broken element, and nil for the first
	// in its slot, whose value is in the struct. For a repeat, see [repeatLayout].
	value any
}

// slotOf returns the slot of the element with an id, or -1.
func (s *IESet) slotOf(id int64) int {
	slot := len(s.IEs) - 1
	for slot >= 0 && s.IEs[slot].ID != id {
		slot--
	}
	return slot
}

// An IEReader gives the elements of one container their slots. While they
// come in the set's order and with its criticalities, it keeps nothing.
type IEReader struct {
	Repeated bool   // whether the last slot had been given before
	Seen     IEMask // the slots that have been given

	next  int // the slot after the last; MaxIEs once entries are being kept
	count int // of the elements, if Expect was told

	repeats int

	iePosition // only in APER
}

// Expect tells r that the container has up to n elements, so that a list of
// them is allocated once. It reports false if the message cannot afford that list.
func (r *IEReader) Expect(m *Memory, n int) bool {
	r.count = n
	return m.Affords(n, unsafe.Sizeof(ieEntry{}))
}

// Slot returns the slot of the next element, or -1 if the set lacks it.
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

// keepEntries starts the list of entries with those that came before, if it is not yet started.
func (r *IEReader) keepEntries(m *Memory, set *IESet, u **Unknown) *Unknown {
	kept := m.unknown(u)
	if kept.set == nil {
		kept.set, r.next = set, MaxIEs
		for left := r.Seen; left.first() < MaxIEs; {
			slot := left.first()
			left.unset(slot)
			r.addEntry(m, kept, ieEntry{id: set.IEs[slot].ID, criticality: set.IEs[slot].Criticality, slot: slot})
		}
	}
	return kept
}

// Finish notes what is missing, so that the container is written again as it came,
// and so that the message fails at its end if the caller asked for [asn1.RequireIEs].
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
			m.missingFrom, m.missingSlot = set, uint8(slot)
			return
		}
	}
}

// KeepRaw keeps the value of an element that has no slot.
func (u *Unknown) KeepRaw(raw asn1.Raw) {
	*u.ies[len(u.ies)-1].value.(*asn1.Raw) = raw
}

// SalvageIE is Salvage for the element that has just been given a slot. It keeps
// the octets in *u, and the caller must then drop what it decoded of them.
//
//go:noinline
func (d *PackedReader) SalvageIE(r *IEReader, set *IESet, u **Unknown, outer, start int) int {
	raw, next := d.Salvage(outer, start)
	if next >= 0 {
		r.keepBroken(&d.Memory, set, u, raw)
	}
	return next
}

// SalvageIE is as [PackedReader.SalvageIE].
//
//go:noinline
func (d *BERReader) SalvageIE(r *IEReader, set *IESet, u **Unknown, at Checkpoint) int {
	raw, next := d.Salvage(at)
	if next >= 0 {
		r.keepBroken(&d.Memory, set, u, raw)
	}
	return next
}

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

// HasIEs reports whether an OPTIONAL container is present even with no field set.
func (u *Unknown) HasIEs() bool {
	return u != nil && u.hasIEs()
}

func (u *Unknown) hasIEs() bool {
	for i := range u.ies {
		if u.ies[i].slot < 0 {
			return true
		}
	}
	return u.set != nil && len(u.ies) == 0
}

// An IEWriter yields the elements of one container: those that were decoded
// in the order in which they came, and others where the set has them.
type IEWriter struct {
	Has   IEMask // the caller sets this first
	Count int

	// Next sets these.
	ID, Criticality int64
	Slot            int      // -1 for Raw
	Raw             asn1.Raw // if Slot is -1
	Repeat          any      // if not nil, the struct to take the value from

	left    IEMask // the slots that no entry covers, and that are still to be written
	added   IEMask // all that no entry covers, if there are entries
	entries []ieEntry
	repeats *repeatLayout
	scratch any // the struct in which Repeat holds a value
}

// Start counts the elements. It returns the name of one that is mandatory and
// absent, unless the container was decoded without it.
func (w *IEWriter) Start(set *IESet, u *Unknown) (missing string) {
	w.left = w.Has
	required := &set.Mandatory
	if u != nil && u.set == set {
		var came IEMask
		w.entries = u.ies
		w.repeats = u.repeats
		required = &came
		for i := range u.ies {
			slot := u.ies[i].slot
			if slot >= 0 {
				w.left.unset(slot)
				came[slot>>6] |= set.Mandatory[slot>>6] & (1 << (slot & 63))
			}
		}
		w.added = w.left
		for i := range u.ies {
			if w.writes(set, &u.ies[i]) {
				w.Count++
			}
		}
	}
	w.Count += bits.OnesCount64(w.left[0])
	if len(set.IEs) > 64 {
		w.Count += bits.OnesCount64(w.left[1]) + bits.OnesCount64(w.left[2]) + bits.OnesCount64(w.left[3])
	}
	if w.Has.covers(required) {
		return ""
	}
	slot := 0
	for w.Has.has(slot) || !required.has(slot) {
		slot++
	}
	return set.IEs[slot].Name
}

// Next moves to the next element. It must be called Count times.
func (w *IEWriter) Next(set *IESet) {
	slot := w.left.first()
	for len(w.entries) > 0 && slot > w.entries[0].slot {
		e := &w.entries[0]
		w.entries = w.entries[1:]
		if w.writes(set, e) {
			w.yield(e)
			return
		}
	}
	w.left.unset(slot)
	w.ID, w.Criticality, w.Slot = set.IEs[slot].ID, set.IEs[slot].Criticality, slot
	if w.Repeat != nil {
		w.Repeat = nil
	}
}

// writes reports whether an entry is written. It is not if the user has
// unset its field, or has set the field of one that came broken.
func (w *IEWriter) writes(set *IESet, e *ieEntry) bool {
	if e.slot >= 0 {
		return w.Has.has(e.slot)
	}
	slot := set.slotOf(e.id)
	return slot < 0 || !w.added.has(slot)
}

// yield makes an entry the current element.
func (w *IEWriter) yield(e *ieEntry) {
	w.ID = e.id
	w.Criticality = e.criticality
	w.Slot = e.slot
	w.Repeat = nil
	switch {
	case e.slot < 0:
		w.Raw = *e.value.(*asn1.Raw)
	case e.value != nil:
		w.Repeat = w.holderOf(e)
	}
}

func missingIE(name string) *mismatch {
	return &mismatch{fmt.Sprintf("the mandatory IE %s", name), "it absent"}
}
