package trace

import (
	"container/list"
	"strconv"
	"strings"

	"github.com/busyhour/busyhour/internal/nas"
)

// A ue is a subscriber, across all the connections and links on which it is seen.
//
// Two of them may turn out to be one subscriber, and are then merged. Connections may still
// point to the one that was merged away, so call [ue.resolve] before using a stored pointer.
type ue struct {
	name       string // imsi-..., suci-... or nai-..., or "" while none has been seen
	number     int    // stands for the name; it is given when a line must be shown without one
	mergedInto *ue    // if not nil, the UE that this one turned out to be

	// tmsis are the latest TMSI and the one before. That one stays valid until the UE confirms the change.
	tmsis    [2]tmsi
	lruEntry *list.Element // in ueTable.byUse, or nil

	ciphering  nas.CipherState
	isSelected bool // it is the UE of --ue
}

// A tmsi is an S-TMSI of 5GS or of EPS, with a mark that tells the two apart. The zero value is none.
type tmsi uint64

func tmsiOf(isEPS bool, bits uint64) tmsi {
	const of5GS, ofEPS = 1 << 48, 2 << 48 // above the bits of either
	if isEPS {
		return ofEPS | tmsi(bits%of5GS)
	}
	return of5GS | tmsi(bits%of5GS)
}

const (
	imsiPrefix   = "imsi-"
	numberPrefix = "ue-"
)

// resolve returns the UE into which u has been merged, or u itself. It shortens the chain on the way,
// as in a union-find structure. u may be nil.
func (u *ue) resolve() *ue {
	if u == nil || u.mergedInto == nil {
		return u
	}
	u.mergedInto = u.mergedInto.resolve()
	return u.mergedInto
}

func (u *ue) hasIMSI() bool { return strings.HasPrefix(u.name, imsiPrefix) }

func (u *ue) appendName(b []byte) []byte {
	if u.name != "" {
		return append(b, u.name...)
	}
	return strconv.AppendInt(append(b, numberPrefix...), int64(u.number), 10)
}

func (u *ue) String() string { return string(u.appendName(nil)) }

// A ueTable finds UEs by their identities. It holds only those that have a name or a TMSI.
type ueTable struct {
	byName map[string]*ue
	byTMSI map[tmsi]*ue
	byUse  list.List // of *ue, the most recently used first

	wanted  string // the name of the UE of --ue, or ""
	limit   int
	evicted int
}

// touch marks u as the most recently used UE, and adds it to the table if it is not there. That may evict another.
func (us *ueTable) touch(u *ue) {
	if u.lruEntry != nil {
		us.byUse.MoveToFront(u.lruEntry)
		return
	}
	if us.byUse.Len() >= us.limit {
		us.evicted++
		us.drop(us.byUse.Back().Value.(*ue))
	}
	u.lruEntry = us.byUse.PushFront(u)
	if u.name != "" {
		us.byName[u.name] = u
	}
}

// drop removes u from the table.
func (us *ueTable) drop(u *ue) {
	if us.byName[u.name] == u {
		delete(us.byName, u.name)
	}
	for _, t := range u.tmsis {
		us.dropTMSI(u, t)
	}
	if u.lruEntry != nil {
		us.byUse.Remove(u.lruEntry)
		u.lruEntry = nil
	}
}

func (us *ueTable) dropTMSI(u *ue, t tmsi) {
	if us.byTMSI[t] == u {
		delete(us.byTMSI, t)
	}
}

// assign gives a TMSI to u, and takes it from any UE that had it before.
func (us *ueTable) assign(u *ue, t tmsi) {
	us.touch(u)
	if t != u.tmsis[0] {
		us.dropTMSI(u, u.tmsis[1])
		u.tmsis = [2]tmsi{t, u.tmsis[0]}
	}
	us.byTMSI[t] = u
}

// withTMSI returns who a UE is, now that it has presented a TMSI. u is who it seemed to be until now, or nil.
func (us *ueTable) withTMSI(u *ue, t tmsi) *ue {
	known := us.byTMSI[t]
	switch {
	case known == nil, u != nil && u.name != "" && known.name != "":
		// Either the TMSI is new, or both UEs have names, and then the name counts for more.
		if u == nil {
			u = new(ue)
		}
		us.assign(u, t)
		return u
	case u == nil:
		us.touch(known)
		return known
	}
	return us.merge(u, known)
}

// withName returns who a UE is, now that it has given an IMSI or a SUCI. u is who it seemed to be
// until now, or nil.
func (us *ueTable) withName(u *ue, name []byte) *ue {
	isIMSI := len(name) > len(imsiPrefix) && string(name[:len(imsiPrefix)]) == imsiPrefix
	if u != nil && u.name != "" && !isIMSI {
		// A concealed identity differs each time, so it neither confirms the name nor contradicts it.
		u.isSelected = u.isSelected || string(name) == us.wanted
		return u
	}

	named := us.byName[string(name)]
	if named == nil {
		named = &ue{name: string(name)}
		named.isSelected = named.name == us.wanted
	}
	us.touch(named)
	if u == nil || u.hasIMSI() {
		// If u has another IMSI, we had found it by a TMSI that the core has since reused.
		return named
	}
	return us.merge(u, named)
}

// merge makes one UE of two, and returns it. It keeps the one whose name says more.
func (us *ueTable) merge(a, b *ue) *ue {
	if a == b {
		return a
	}
	kept, other := b, a
	if a.rank() > b.rank() {
		kept, other = a, b
	}

	for _, t := range []tmsi{other.tmsis[1], other.tmsis[0]} {
		if us.byTMSI[t] == other {
			us.assign(kept, t)
		}
	}
	us.drop(other)
	other.mergedInto = kept
	kept.isSelected = kept.isSelected || other.isSelected
	if kept.ciphering == nas.CipherUnknown {
		kept.ciphering = other.ciphering
	}
	return kept
}

// rank is higher for a UE whose name says more.
func (u *ue) rank() int {
	switch {
	case u.hasIMSI():
		return 3
	case u.name != "":
		return 2
	case u.number != 0:
		return 1
	}
	return 0
}
