package wire

import (
	"fmt"
	"reflect"
	"slices"
	"sync/atomic"
	"unsafe"
)

// A jsonNode says how to write one Go type as JSON. It joins a line of a
// [JSONTable] with what reflection tells of the type, so that writing needs neither.
//
// The writer reads values through unsafe pointers. It never stores through
// them, and every offset and size comes from reflection. Beyond that it assumes
// of the runtime that:
//   - a slice begins with the pointer to its elements, and has its length next;
//   - an interface is laid out as [interfaceWords];
//   - a function that takes a *T is called just like one that takes an unsafe.Pointer.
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

	complete func(unsafe.Pointer) bool // sets the members of a record that its open type tells
	ies      *jsonIEs
	open     *jsonOpen
}

// A jsonNodeKind is how a value lies in memory, and how it is written.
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
	required bool // whether it is a fault for the member to be absent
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

	// A usual member is in no group, has a short prefix, and is present unless its mark says otherwise.
	isUsual      bool
	paddedPrefix paddedPrefix
}

// A paddedPrefix has room for most prefixes.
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

// An absenceMark is what in a struct is zero if an optional member is absent, and so need not be looked for.
type absenceMark uint8

const (
	noMark   absenceMark = iota
	wordMark             // a pointer to the member or to its group, or the start of a slice or an interface
	boolMark             // the OK of an asn1.Opt
)

// skipAbsent returns the index of the first field from i on that the struct
// at p may have, or else their count. Most members of most types are absent.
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

// setShortcuts works out how to find the field quickly. Its storage and offsets must be set.
func (f *jsonField) setShortcuts() {
	switch {
	case f.required:
	case f.group >= 0:
		f.mark, f.markAt = wordMark, uintptr(f.group)
	case f.storage == storedInOpt:
		f.mark, f.markAt = boolMark, f.okOffset
	case f.storage == storedByPointer, f.storage == storedNilable:
		f.mark, f.markAt = wordMark, f.offset
	}
	isSure := f.mark != noMark || f.storage == storedInPlace
	f.isUsual = isSure && f.group < 0 && len(f.prefix) <= len(f.paddedPrefix)
	copy(f.paddedPrefix[:], f.prefix)
}

// interfaceWords is an interface with methods that holds a pointer.
type interfaceWords struct {
	typeWord uintptr // the same for all values of one type, and never freed; 0 in a nil interface
	pointer  unsafe.Pointer
}

// sliceWords is the start of a slice.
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

// jsonIEs is what a node has for a container of IEs. Its fields are the slots.
type jsonIEs struct {
	set                    *IESet
	single                 bool
	id, criticality, value string // the names of an element's members
}

// jsonOpen is what a node has for an open type. Its fields are the rows.
type jsonOpen struct {
	raw    jsonField
	owners []*jsonType // the enclosing types that have its keys

	findRow      any                      // the generated function, which takes a pointer to each owner
	findRowInOne func(unsafe.Pointer) int // the same function, if there is one owner
}

type jsonNodeKey struct {
	line   *jsonType
	goType reflect.Type
}

// root returns the node at which a walk begins, given the type of a pointer to its value.
func (table *JSONTable) root(line *jsonType, pointerType reflect.Type) *jsonNode {
	if n, ok := table.roots.Load(pointerType); ok {
		return n.(*jsonNode)
	}
	table.preparing.Lock()
	defer table.preparing.Unlock()
	n := table.node(line, pointerType.Elem())
	table.roots.Store(pointerType, n)
	return n
}

// node returns the one node for a line and a Go type. The caller holds table.preparing.
func (table *JSONTable) node(line *jsonType, goType reflect.Type) *jsonNode {
	key := jsonNodeKey{line, goType}
	if n := table.nodes[key]; n != nil {
		return n
	}
	n := &jsonNode{kind: jsonNodeKinds[line.form], line: line, goType: goType, goKind: goType.Kind()}
	switch n.kind {
	case jsonEnumNode:
		n.enum = table.ref(line, 0).(*Enumeration)
	case jsonWordNode, jsonBitsNode:
		n.length = int(line.number(0))
	case jsonArrayNode:
		n.length = goType.Len()
	}
	if table.nodes == nil {
		table.nodes = map[jsonNodeKey]*jsonNode{}
	}
	table.nodes[key] = n
	return n
}

// prepare fills in what the node of a constructed type knows of its parts.
func (table *JSONTable) prepare(n *jsonNode) {
	table.preparing.Lock()
	defer table.preparing.Unlock()
	if n.prepared.Load() {
		return
	}
	n.unknown = unknownOffset(n.goType)
	n.holdsKey = n.line.holdsKey
	switch n.kind {
	case jsonListNode:
		n.element = table.node(n.line.element, n.goType.Elem())
		n.elementSize = n.goType.Elem().Size()
	case jsonRecordNode:
		table.prepareRecord(n)
	case jsonChoiceNode:
		table.prepareChoice(n)
	case jsonIEsNode:
		table.prepareIEs(n)
	case jsonOpenNode:
		table.prepareOpen(n)
	}
	n.prepared.Store(true)
}

func unknownOffset(t reflect.Type) int {
	if t.Kind() != reflect.Struct || t.NumField() == 0 {
		return -1
	}
	last := t.Field(t.NumField() - 1)
	if last.Type != reflect.TypeFor[*Unknown]() {
		return -1
	}
	return int(last.Offset)
}

func (table *JSONTable) prepareRecord(n *jsonNode) {
	for _, m := range n.line.members {
		n.fields = append(n.fields, table.structField(m, n.goType))
	}
	if complete := table.ref(n.line, 0); complete != nil {
		n.complete = withUnsafeParameter[bool](complete)
	}
}

func (table *JSONTable) prepareChoice(n *jsonNode) {
	for _, m := range n.line.members {
		if m.place < 0 {
			n.fields = append(n.fields, table.structField(m, n.goType))
		} else {
			n.fields = append(n.fields, table.heldField(m, n.goType.Field(0).Type))
		}
	}
}

func (table *JSONTable) prepareIEs(n *jsonNode) {
	members := n.line.members
	c := &jsonIEs{
		set:         table.ref(n.line, 0).(*IESet),
		single:      n.line.words[1] == "single",
		id:          members[ieID].name,
		criticality: members[ieCriticality].name,
		value:       members[ieValue].name,
	}
	for slot, m := range members[ieFirstSlot:] {
		var f jsonField
		if isChoice(n.goType) {
			f = table.heldField(m, n.goType.Field(0).Type)
		} else {
			f = table.structField(m, n.goType)
		}
		ie := c.set.IEs[slot]
		f.prefix = fmt.Sprintf(`{"%s":%d,"%s":"%s","%s":`, c.id, ie.ID, c.criticality, c.set.Criticality.Name(ie.Criticality), c.value)
		n.fields = append(n.fields, f)
	}
	n.ies = c
}

func (table *JSONTable) prepareOpen(n *jsonNode) {
	holder := n.goType
	if holder.Kind() == reflect.Struct { // an alternative, which holds only the interface
		holder = holder.Field(0).Type
	}
	o := &jsonOpen{
		raw:     table.heldField(jsonMember{place: int(n.line.number(1))}, holder),
		owners:  slices.Collect(table.owners(n.line)),
		findRow: table.ref(n.line, 0),
	}
	if len(o.owners) == 1 {
		o.findRowInOne = withUnsafeParameter[int](o.findRow)
	}
	n.fields = make([]jsonField, len(n.line.members))
	for row, m := range n.line.members {
		if m.t != nil {
			n.fields[row] = table.heldField(m, holder)
		}
	}
	n.open = o
}

func namedField(name string) jsonField {
	return jsonField{group: -1, name: name, prefix: `,"` + name + `":`}
}

// structField returns the field for a member of a struct.
func (table *JSONTable) structField(m jsonMember, structType reflect.Type) jsonField {
	f := namedField(m.name)
	f.required = m.is('r') && m.group < 0
	if m.place < 0 {
		f.storage = storedAsIEs
		f.node = table.node(m.t, structType)
		return f
	}
	if m.group >= 0 {
		group := structType.Field(m.group)
		f.group = int(group.Offset)
		structType = group.Type.Elem()
	}
	field := structType.Field(m.place)
	f.offset = field.Offset
	valueType := field.Type
	switch {
	case m.is('o'):
		f.storage = storedInOpt
		f.okOffset = field.Offset + field.Type.Field(1).Offset
		valueType = field.Type.Field(0).Type
	case m.is('p'):
		f.storage = storedByPointer
		valueType = field.Type.Elem()
	case m.is('n'):
		f.storage = storedNilable
	}
	if m.defaultValue != nil {
		f.defaultValue = reflect.ValueOf(m.defaultValue).UnsafePointer()
	}
	f.setShortcuts()
	f.node = table.node(m.t, valueType)
	return f
}

// heldField returns the field for one of the types that an interface may hold.
// The interface is the value itself, or the first field of a CHOICE's struct.
func (table *JSONTable) heldField(m jsonMember, interfaceType reflect.Type) jsonField {
	nilPointer := reflect.ValueOf(table.Refs[m.place])
	holder := reflect.New(interfaceType)
	holder.Elem().Set(nilPointer)

	f := namedField(m.name)
	f.storage = storedInInterface
	f.typeWord = (*interfaceWords)(holder.UnsafePointer()).typeWord
	if m.t != nil {
		f.node = table.node(m.t, nilPointer.Type().Elem())
	}
	return f
}

// withUnsafeParameter returns a func(*T) R, whatever T is, in a form that can be called without reflection.
func withUnsafeParameter[R any](function any) func(unsafe.Pointer) R {
	variable := reflect.New(reflect.TypeOf(function))
	variable.Elem().Set(reflect.ValueOf(function))
	return *(*func(unsafe.Pointer) R)(variable.UnsafePointer())
}
