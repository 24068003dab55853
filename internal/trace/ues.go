package trace

import (
	"container/list"
	"strconv"
	"strings"

	"github.com/busyhour/busyhour/internal/nas"
)

// A ue is a subscriber, on whichever connections and links it is seen.
type ue struct {
	name   string // imsi-..., suci-... or nai-..., or "" while none has been seen
	number int    // which stands for the name, from the first line that is shown without one
	same   *ue    // if not nil, the UE that this turned out to be

	tmsis [2]tmsi // the latest, and the one before, which is valid until the UE confirms the change
	place *list.Element

	ciphering  nas.CipherState
	isSelected bool
}

// A tmsi is an S-TMSI of 5GS or of EPS. The zero value is none.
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

// actual returns the UE that u is now known to be. U may be nil.
func (u *ue) actual() *ue {
	if u == nil || u.same == nil {
		return u
	}
	u.same = u.same.actual()
	return u.same
}

func (u *ue) hasIMSI() bool { return strings.HasPrefix(u.name, imsiPrefix) }

func (u *ue) appendName(b []byte) []byte {
	if u.name != "" {
		return append(b, u.name...)
	}
	return strconv.AppendInt(append(b, numberPrefix...), int64(u.number), 10)
}

func (u *ue) String() string { return string(u.appendName(nil)) }

// ues finds UEs by their identities.
type ues struct {
	byName map[string]*ue
	byTMSI map[tmsi]*ue
	byUse  list.List // of those that are in the maps, the latest at the front

	wanted    string // the name that the user selects, or ""
	limit     int
	forgotten int
}

// touch keeps u from being forgotten soon.
func (us *ues) touch(u *ue) {
	if u.place != nil {
		us.byUse.MoveToFront(u.place)
		return
	}
	if us.byUse.Len() >= us.limit {
		us.forgotten++
		us.drop(us.byUse.Back().Value.(*ue))
	}
	u.place = us.byUse.PushFront(u)
	if u.name != "" {
		us.byName[u.name] = u
	}
}

func (us *ues) drop(u *ue) {
	if us.byName[u.name] == u {
		delete(us.byName, u.name)
	}
	for _, t := range u.tmsis {
		us.dropTMSI(u, t)
	}
	if u.place != nil {
		us.byUse.Remove(u.place)
		u.place = nil
	}
}

func (us *ues) dropTMSI(u *ue, t tmsi) {
	if us.byTMSI[t] == u {
		delete(us.byTMSI, t)
	}
}

// assign notes that the UE has a TMSI, whoever had it before.
func (us *ues) assign(u *ue, t tmsi) {
	us.touch(u)
	if t != u.tmsis[0] {
		us.dropTMSI(u, u.tmsis[1])
		u.tmsis = [2]tmsi{t, u.tmsis[0]}
	}
	us.byTMSI[t] = u
}

// withTMSI returns who a UE is, now that it has shown a TMSI. U is nil for one that is new.
func (us *ues) withTMSI(u *ue, t tmsi) *ue {
	known := us.byTMSI[t]
	switch {
	case known == nil, u != nil && u.name != "" && known.name != "":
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

// withName returns who a UE is, now that it has shown an IMSI or a SUCI. U is nil for one that is new.
func (us *ues) withName(u *ue, name []byte) *ue {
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
		return named // if that is another, the TMSI by which it was known had been given out again
	}
	return us.merge(u, named)
}

// merge makes one UE of two, and returns it. It has the better of their names.
func (us *ues) merge(a, b *ue) *ue {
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
	other.same = kept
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
