package wire

import (
	"reflect"
	"sync/atomic"
	"unsafe"
)

// A jsonNode says how to write or print one Go type. It combines a line of a [JSONTable] with what
// reflection tells about the type, so that writing a value needs neither.
//
// Values are read through unsafe pointers, and never written through them. Every offset and size
// comes from reflection. Beyond that, the code assumes the following of the runtime:
//
//   - A slice begins with the pointer to its elements, followed by its length.
//   - An interface is laid out as [interfaceWords].
//   - A function that takes a *T is called in the same way as one that takes an unsafe.Pointer.
type jsonNode struct {
	kind     jsonNodeKind
	line     *jsonType
	goType   reflect.Type
	goKind   reflect.Kind
	length   int          // of an array in octets, or of a BIT STRING in bits (-1 if that varies)
	enum     *Enumeration // of an ENUMERATED
	prepared atomic.Bool

	// The rest is filled in when the first value is written, since a program
	// uses few of the types in a specification.

	element     *jsonNode // of a list
	elementSize uintptr

	fields   []jsonField // the members, alternatives, rows or IEs
	unknown  int         // the offset of a struct's Unknown_, or -1
	holdsKey bool        // whether an open type within the value has its key here

	complete func(unsafe.Pointer) bool // fills in the members of a record that its open type determines
	ies      *jsonIEs
	open     *jsonOpen
}

// A jsonNodeKind is how a value is laid out in memory, and how it is written. The kinds before
// jsonListNode have no parts, and need no preparation.
type jsonNodeKind uint8

const (
	jsonBoolNode jsonNodeKind = iota
	jsonNullNode
	jsonIntNode
	jsonBigNode
	jsonEnumNode
	jsonRealNode
	jsonWordNode
	jsonBitsNode
	jsonArrayNode
	jsonHexNode
	jsonTextNode
	jsonListNode
	jsonRecordNode
	jsonChoiceNode
	jsonIEsNode
	jsonOpenNode
)

var jsonNodeKinds = map[string]jsonNodeKind{
	"bool": jsonBoolNode, "null": jsonNullNode, "int": jsonIntNode, "uint": jsonIntNode, "big": jsonBigNode,
	"enum": jsonEnumNode, "real": jsonRealNode, "word": jsonWordNode, "bits": jsonBitsNode,
	"array": jsonArrayNode, "hex": jsonHexNode, "text": jsonTextNode,
	"list": jsonListNode, "record": jsonRecordNode, "choice": jsonChoiceNode, "ies": jsonIEsNode, "open": jsonOpenNode,
}

// A jsonField is a member of a struct, or one of the types that an interface may hold.
type jsonField struct {
	storage  fieldStorage
	required bool // whether it is an error for the member to be absent
	mark     absenceMark
	markAt   uintptr // in the struct
	group    int     // the offset of the pointer to the member's group, or -1
	offset   uintptr // in the struct, or in the group
	okOffset uintptr // of OK, for storedInOpt
	typeWord uintptr // of an interface that holds this type, for storedInInterface
	node     *jsonNode

	defaultValue unsafe.Pointer // nil if it has no DEFAULT

	name   string
	prefix string // the text before the value: a comma and the key, or the start of an IE's object

	// A member has a fast path if it is in no group, has a short prefix, and is present
	// unless its mark says otherwise.
	hasFastPath  bool
	paddedPrefix paddedPrefix
}

// A paddedPrefix is a prefix in an array of fixed size, which can be copied without a call. Most prefixes fit.
type paddedPrefix [48]byte

// A fieldStorage is how a struct holds a member.
type fieldStorage uint8

const (
	storedInPlace     fieldStorage = iota
	storedInOpt                    // in an asn1.Opt
	storedByPointer                // absent if nil
	storedNilable                  // in place, as a slice or an interface that is nil if absent
	storedInInterface              // by a pointer in an interface, which may hold other types
	storedAsIEs                    // as a field or an alternative for each IE
)

// An absenceMark is the kind of field that is zero when an optional member is absent. Testing it is
// quicker than calling find.
type absenceMark uint8

const (
	noMark   absenceMark = iota
	wordMark             // a pointer to the member or to its group, or the start of a slice or an interface
	boolMark             // the OK of an asn1.Opt
)

// skipAbsent returns the index of the first field from i on that may be present in the struct at p,
// or len(fields). Most members of most types are absent, so this loop is hot.
func skipAbsent(fields []jsonField, i int, p unsafe.Pointer) int {
	for ; uint(i) < uint(len(fields)); i++ {
		f := &fields[i]
		isAbsent := f.mark == wordMark && *(*uintptr)(unsafe.Add(p, f.markAt)) == 0 ||
			f.mark == boolMark && !*(*bool)(unsafe.Add(p, f.markAt))
		if !isAbsent {
			break
		}
	}
	return i
}

// setShortcuts sets the field's absence mark and fast path. Its storage and offsets must be set already.
func (f *jsonField) setShortcuts() {
	switch {
	case f.required:
	case f.group >= 0:
		f.mark = wordMark
		f.markAt = uintptr(f.group)
	case f.storage == storedInOpt:
		f.mark = boolMark
		f.markAt = f.okOffset
	case f.storage == storedByPointer, f.storage == storedNilable:
		f.mark = wordMark
		f.markAt = f.offset
	}

	isPresentUnlessMarked := f.mark != noMark || f.storage == storedInPlace
	f.hasFastPath = isPresentUnlessMarked && f.group < 0 && len(f.prefix) <= len(f.paddedPrefix)
	copy(f.paddedPrefix[:], f.prefix)
}

// interfaceWords is the layout of an interface that has methods, and holds a pointer.
type interfaceWords struct {
	typeWord uintptr // the same for all values of one type, and never freed; 0 in a nil interface
	pointer  unsafe.Pointer
}

// sliceWords is the layout of the first two words of a slice.
type sliceWords struct {
	elements unsafe.Pointer
	length   int
}

// find returns the field's value in the struct or interface at p, or nil if it is absent.
func (f *jsonField) find(p unsafe.Pointer) unsafe.Pointer {
	if f.group >= 0 {
		p = *(*unsafe.Pointer)(unsafe.Add(p, f.group))
		if p == nil {
			return nil
		}
	}
	value := unsafe.Add(p, f.offset)
	switch f.storage {
	case storedInOpt:
		if !*(*bool)(unsafe.Add(p, f.okOffset)) {
			return nil
		}
	case storedByPointer:
		return *(*unsafe.Pointer)(value)
	case storedNilable:
		if *(*uintptr)(value) == 0 {
			return nil
		}
	case storedInInterface:
		held := (*interfaceWords)(value)
		if held.typeWord != f.typeWord {
			return nil
		}
		return held.pointer
	}
	return value
}

// unknownIn returns the member Unknown_ of the struct at p, or nil.
func (n *jsonNode) unknownIn(p unsafe.Pointer) *Unknown {
	if n.unknown < 0 {
		return nil
	}
	return *(**Unknown)(unsafe.Add(p, n.unknown))
}

// held returns the row whose type the open type at p holds, and the value. It returns nil if there is none.
func (n *jsonNode) held(p unsafe.Pointer) (*jsonField, unsafe.Pointer) {
	for i := range n.fields {
		f := &n.fields[i]
		if f.node == nil {
			continue
		}
		if value := f.find(p); value != nil {
			return f, value
		}
	}
	return nil, nil
}

// jsonIEs is the part of a node that only a container of IEs has. The node's fields are the slots.
type jsonIEs struct {
	set                    *IESet
	single                 bool
	id, criticality, value string // the names of an element's members
}

// jsonOpen is the part of a node that only an open type has. The node's fields are the rows.
type jsonOpen struct {
	raw    jsonField
	owners []*jsonType // the enclosing types that have its keys

	findRow      any                      // the generated function, which takes a pointer to each owner
	findRowInOne func(unsafe.Pointer) int // the same function, if there is one owner
}
