package wire

import (
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
)

// An Enumeration describes an ENUMERATED type. Its items are listed with those of the root first,
// in the order of their numbers, and then the additions. An item's place in that list is its index.
//
// Go holds a value as the item's number. BER and OER send that number, so it is known even for an
// item from a later release. PER sends the index. There, unknown items are numbered upward from
// the greatest known number.
type Enumeration struct {
	// Items has the names, separated by spaces. As a []string, the names of a large
	// specification would be thousands of pointers for the collector to follow each time.
	Items       string
	Numbers     []int64 // by index; nil if each number equals its index
	Count, Root int     // how many items there are in all, and in the root
	Extensible  bool

	names atomic.Pointer[[]string] // Items, split on first use
}

// Names returns the names of the items, by index. The caller must not change them.
func (e *Enumeration) Names() []string {
	if names := e.names.Load(); names != nil {
		return *names
	}
	names := strings.Fields(e.Items)
	e.names.Store(&names)
	return names
}

// Number returns the number of the item at an index.
func (e *Enumeration) Number(index int) int64 {
	switch {
	case e.Numbers == nil:
		return int64(index)
	case index < len(e.Numbers):
		return e.Numbers[index]
	}
	return slices.Max(e.Numbers) + 1 + int64(index-len(e.Numbers))
}

// maxIndex bounds the index of an unknown item, addition or alternative.
const maxIndex = 1 << 24

// index is the inverse of Number. It returns -1 for a number that no item can have.
func (e *Enumeration) index(number int64) int {
	i := e.position(number)
	if i >= e.Count && !e.Extensible {
		return -1
	}
	return i
}

// position is like index, but treats the type as extensible.
func (e *Enumeration) position(number int64) int {
	i := number
	if e.Numbers != nil {
		if known := slices.Index(e.Numbers, number); known >= 0 {
			return known
		}
		i = number - slices.Max(e.Numbers) - 1
		if i >= 0 {
			i += int64(len(e.Numbers))
		}
	}
	if i < 0 || i > maxIndex {
		return -1
	}
	return int(i)
}

// Knows reports whether an item has the number.
func (e *Enumeration) Knows(number int64) bool {
	i := e.index(number)
	return i >= 0 && i < e.Count
}

// allows reports whether the number is a valid value: a known item, or an unknown one of an extensible type.
func (e *Enumeration) allows(number int64) bool {
	return e.Extensible && fitsEnum(number) || e.Knows(number)
}

// fitsEnum reports whether the number of an unknown item fits the int32 that holds it.
func fitsEnum(number int64) bool {
	return number == int64(int32(number))
}

// Name returns the item's name, or its number if it has none.
func (e *Enumeration) Name(number int64) string {
	if e.Knows(number) {
		return e.Names()[e.index(number)]
	}
	return strconv.FormatInt(number, 10)
}

// Lookup returns the number of the item of that name.
func (e *Enumeration) Lookup(name string) (int64, bool) {
	i := slices.Index(e.Names(), name)
	return e.Number(max(i, 0)), i >= 0
}

func (e *Enumeration) mismatch(found string) *mismatch {
	const most = 8
	if e.Count > most {
		return &mismatch{"one of " + strings.Join(e.Names()[:most], ", ") + " and " + strconv.Itoa(e.Count-most) + " more", found}
	}
	return &mismatch{"one of " + strings.Join(e.Names(), ", "), found}
}
