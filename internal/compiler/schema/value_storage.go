package schema

import (
	"math/bits"
	"unsafe"

	"github.com/busyhour/busyhour/asn1/wire"
)

// A Value is a value of any type: one that is written in a specification, or one
// that the dynamic engine has decoded. The zero Value is an absent member.
//
// Beside its Type a value has four parts: [Value.N], [Value.Data], [Value.Items]
// and [Value.Unknown]. Nearly every value uses only one of them and a small N,
// so they share a pointer and a word.
//
// This is memory-safe because the word, and not the Type, says what the pointer
// points to. Asking for a part that the value lacks gives that part's zero value.
// Only this file touches the pointer and the word.
type Value struct {
	_ [0]func() // == would compare addresses; use Equal

	Type *Type

	pointer unsafe.Pointer
	word    uint64 // N if pointer is nil; otherwise a pointer kind, a small N and a length
}

// The layout of a word that goes with a pointer. From the top, it has 2 bits for the
// pointer's kind, then N, and then the length of the items or the data.
const (
	lengthBits = 32
	smallNBits = 30
	maxLength  = 1<<lengthBits - 1
	maxSmallN  = 1<<smallNBits - 1
	kindShift  = lengthBits + smallNBits
)

// The kinds of pointer, by what they point to.
const (
	itemsPointer    = iota // an array of Values
	growablePointer        // an array of Values whose capacity is its length, rounded up to a power of two
	dataPointer            // the octets of a string
	boxPointer             // a box
)

// A box has the parts of a value that do not fit a pointer and a word. It never
// changes, because copies of the value share it.
type box struct {
	n       int64
	data    string
	items   []Value
	unknown *wire.Unknown
}

// BoxSize is the extra memory of a value that has an Unknown, or both Data and Items.
const BoxSize = unsafe.Sizeof(box{})

// NumberValue returns a value that has only an N.
func NumberValue(t *Type, n int64) Value {
	return Value{Type: t, word: uint64(n)}
}

// DataValue returns a value that has Data and an N.
func DataValue(t *Type, data string, n int64) Value {
	switch {
	case data == "":
		return Value{Type: t, word: uint64(n)}
	case uint64(len(data)) > maxLength || uint64(n) > maxSmallN:
		return Value{Type: t, pointer: unsafe.Pointer(&box{n: n, data: data}), word: boxPointer << kindShift}
	}
	word := dataPointer<<kindShift | uint64(n)<<lengthBits | uint64(len(data))
	return Value{Type: t, pointer: unsafe.Pointer(unsafe.StringData(data)), word: word}
}

// ItemsValue returns a value that has Items and an N. It shares the items.
func ItemsValue(t *Type, items []Value, n int64) Value {
	switch {
	case len(items) == 0:
		return Value{Type: t, word: uint64(n)}
	case uint64(len(items)) > maxLength || uint64(n) > maxSmallN:
		return Value{Type: t, pointer: unsafe.Pointer(&box{n: n, items: items}), word: boxPointer << kindShift}
	}
	word := itemsPointer<<kindShift | uint64(n)<<lengthBits | uint64(len(items))
	return Value{Type: t, pointer: unsafe.Pointer(&items[0]), word: word}
}

// N returns the number in v. What it means depends on the kind:
//
//	Integer      the value, unless Data has it
//	Boolean      0 or 1
//	Enumerated   the item's number
//	Real         the bits of a float64
//	BitString    the length in bits
//	Choice       the alternative's index in Fields, or -1 if it is unknown
//	Open         the asn1.Rule in which Data is encoded
func (v *Value) N() int64 {
	switch {
	case v.pointer == nil:
		return int64(v.word)
	case v.word>>kindShift == boxPointer:
		return (*box)(v.pointer).n
	}
	return int64(v.word >> lengthBits & maxSmallN)
}

// SmallInt returns the value of an Integer, and reports whether it is present and fits an int64.
func (v *Value) SmallInt() (n int64, ok bool) {
	return int64(v.word), v.pointer == nil && v.Type != nil
}

// Data returns the octets of a bit or octet string, characters, a dotted OID, an
// open type's encoding, or an Integer that is too large for N.
func (v *Value) Data() string {
	switch {
	case v.pointer == nil:
		return ""
	case v.word>>kindShift == dataPointer:
		return unsafe.String((*byte)(v.pointer), uint32(v.word))
	case v.word>>kindShift == boxPointer:
		return (*box)(v.pointer).data
	}
	return ""
}

// Items returns one value for each of a record's Fields, a list's elements, a
// Choice's alternative, or what an open type holds if its type is known. The
// slice is not a copy. It is nil if there are no items.
func (v *Value) Items() []Value {
	switch {
	case v.pointer == nil:
		return nil
	case v.word>>kindShift <= growablePointer:
		return unsafe.Slice((*Value)(v.pointer), uint32(v.word))
	case v.word>>kindShift == boxPointer:
		return (*box)(v.pointer).items
	}
	return nil
}

// Unknown returns what a record or Choice held that its type does not define, or nil.
func (v *Value) Unknown() *wire.Unknown {
	if v.word>>kindShift != boxPointer || v.pointer == nil {
		return nil
	}
	return (*box)(v.pointer).unknown
}

// SetN sets N, and leaves the other parts as they are.
func (v *Value) SetN(n int64) {
	v.setParts(n, v.Data(), v.Items(), v.Unknown())
}

// SetData sets Data, and leaves the other parts as they are.
func (v *Value) SetData(data string) {
	v.setParts(v.N(), data, v.Items(), v.Unknown())
}

// SetItems sets Items, and leaves the other parts as they are.
func (v *Value) SetItems(items []Value) {
	v.setParts(v.N(), v.Data(), items, v.Unknown())
}

// SetUnknown sets Unknown, and leaves the other parts as they are.
func (v *Value) SetUnknown(unknown *wire.Unknown) {
	v.setParts(v.N(), v.Data(), v.Items(), unknown)
}

func (v *Value) setParts(n int64, data string, items []Value, unknown *wire.Unknown) {
	if len(items) == 0 {
		items = nil
	}
	switch {
	case unknown != nil, data != "" && items != nil:
		v.pointer = unsafe.Pointer(&box{n, data, items[:len(items):len(items)], unknown})
		v.word = boxPointer << kindShift
	case items != nil:
		*v = ItemsValue(v.Type, items, n)
	default:
		*v = DataValue(v.Type, data, n)
	}
}

// AppendItem adds an item at the end. Like append it takes constant time on
// average, and may write to spare capacity that a copy of v shares.
func (v *Value) AppendItem(item Value) {
	length := len(v.Items())
	isGrowable := v.pointer != nil && v.word>>kindShift == growablePointer
	isPowerOfTwo := bits.OnesCount(uint(length)) <= 1 // then the array is full
	if isGrowable && !isPowerOfTwo && uint64(length) < maxLength {
		v.word++ // the length is in the lowest bits
		v.Items()[length] = item
		return
	}

	items := make([]Value, length+1, 1<<bits.Len(uint(length)))
	copy(items, v.Items())
	items[length] = item
	v.SetItems(items)
	if v.word>>kindShift == itemsPointer {
		v.word |= growablePointer << kindShift
	}
}
