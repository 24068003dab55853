package wire

import (
	"fmt"
	"math/bits"

	"github.com/busyhour/busyhour/asn1"
)

// An IEWriter yields the IEs of one container in the order in which to write them. IEs that were
// decoded keep the order in which they came. Others go where the set has them.
//
// The caller sets Has, calls Start, and then calls Next Count times.
type IEWriter struct {
	Has   IEMask // the slots whose fields are set
	Count int    // how many IEs there are to write

	// Next sets these.
	ID, Criticality int64
	Slot            int      // -1 for an IE that was not decoded
	Raw             asn1.Raw // its value, if Slot is -1
	Repeat          any      // if not nil, the struct to take the value from

	left    IEMask // the slots that have no entry, and are still to be written
	added   IEMask // all the slots that have no entry, if there are entries
	entries []ieEntry
	repeats *repeatLayout
	scratch any // the struct in which Repeat holds a value
}

// Start counts the IEs. If a mandatory one is absent, it returns its name, unless the container was
// also decoded without it.
func (w *IEWriter) Start(set *IESet, u *Unknown) (missing string) {
	w.left = w.Has
	required := &set.Mandatory
	if u != nil && u.set == set {
		var came IEMask // the mandatory IEs that were decoded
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

// Next moves to the next IE. It must be called exactly Count times.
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
	ie := &set.IEs[slot]
	w.ID = ie.ID
	w.Criticality = ie.Criticality
	w.Slot = slot
	if w.Repeat != nil { // The test is cheaper than a store with its write barrier.
		w.Repeat = nil
	}
}

// writes reports whether an entry is to be written. It is not if the user has cleared its field, or
// has set the field of an IE that came broken.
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
