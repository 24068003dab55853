package wire

import (
	"fmt"
	"reflect"
	"slices"
	"unsafe"
)

// A jsonNodeKey identifies a node. Several Go types may share one line.
type jsonNodeKey struct {
	line   *jsonType
	goType reflect.Type
}

// root returns the node at which a walk starts, given the type of a pointer to its value.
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
	n := &jsonNode{kind: jsonNodeKinds[line.kind], line: line, goType: goType, goKind: goType.Kind()}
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

// prepare fills in the parts of a constructed type's node. It is safe for concurrent use.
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

// unknownOffset returns the offset of a struct's field Unknown_, or -1 if t has none.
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

// prepareIEs makes a field for each slot. Its prefix has all the text before the value, with the
// set's id and criticality.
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
		criticality := c.set.Criticality.Name(ie.Criticality)
		f.prefix = fmt.Sprintf(`{"%s":%d,"%s":"%s","%s":`, c.id, ie.ID, c.criticality, criticality, c.value)
		n.fields = append(n.fields, f)
	}
	n.ies = c
}

// prepareOpen makes a field for each row that has a type, and one for a raw value.
func (table *JSONTable) prepareOpen(n *jsonNode) {
	holder := n.goType
	if holder.Kind() == reflect.Struct { // As a CHOICE's alternative, the interface is wrapped in a struct.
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
	f.required = m.hasFlag(requiredFlag) && m.group < 0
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
	case m.hasFlag(optFlag):
		f.storage = storedInOpt
		f.okOffset = field.Offset + field.Type.Field(1).Offset
		valueType = field.Type.Field(0).Type
	case m.hasFlag(pointerFlag):
		f.storage = storedByPointer
		valueType = field.Type.Elem()
	case m.hasFlag(nilableFlag):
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
	// Store a nil pointer of the type in such an interface, to learn its type word.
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

// withUnsafeParameter converts a func(*T) R, for any T, to a form that can be called without reflection.
func withUnsafeParameter[R any](function any) func(unsafe.Pointer) R {
	variable := reflect.New(reflect.TypeOf(function))
	variable.Elem().Set(reflect.ValueOf(function))
	return *(*func(unsafe.Pointer) R)(variable.UnsafePointer())
}
