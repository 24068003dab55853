package gogen

import (
	"fmt"

	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// A composite is the contents of a list, a struct or a CHOICE. It is the unit that gets codec functions.
//
// The members are listed in several orders, because Go, the schema and PER each have their own. For
//
//	SEQUENCE { a A, ..., [[ b B, c C ]] }
//
// members is a, b and c; fields is a and Ext1_; root is a; and additions is Ext1_.
// The group Ext1_ is a composite too, with the members b and c.
type composite struct {
	name string // the Go type's name; for an unnamed list, a name for its functions
	t    *schema.Type
	uses int // how many places have this type

	elem *node // the element, if it is a list

	members    []*member // one for each field of the schema, in the same order
	fields     []*member // the fields of the Go struct, or the alternatives of a CHOICE
	root       []*member // the members of the extension root, in PER's order
	additions  []*member // the extension additions, in PER's order; a group counts as one
	names      namespace // the names of the fields and methods
	hasUnknown bool      // whether the struct ends with the field Unknown_
	isGroup    bool      // whether it is a group of additions, [[ ]]

	ies         *container // the container whose IEs are among its fields or alternatives
	isContainer bool       // whether it is that container and nothing else

	// These serve open types. See open.go.
	owners   []*composite // the composites around it that hold the key of an open type inside it
	holdsKey bool         // whether one of its members is the key of an open type
	derives  *openType    // the open type from whose Go type the derived members can be found
	derived  []*member    // the members that a user may leave unset; the first is the key

	knownLayout *layout // the cached result of layout
}

func (s *composite) isChoice() bool { return s.t.Kind == schema.Choice }

// A fieldStorage is how a struct holds a member.
type fieldStorage uint8

const (
	inPlace   fieldStorage = iota // a plain field, which is always present
	inOpt                         // an asn1.Opt
	byPointer                     // a pointer, which is nil if the member is absent
	nilable                       // a slice or an interface, which is nil if the member is absent
	flattened                     // no field of its own: it is a container, and each IE has a field
)

// A member is a field of a struct, or an alternative of a CHOICE.
type member struct {
	name    string // in ASN.1; empty for a group
	goName  string
	node    *node
	storage fieldStorage
	field   *schema.Field // nil for an IE or a group
	group   *member       // the group that it is in, if any
	plain   *node         // for an alternative, its type without the wrapper
}

func (g *generator) newComposite(name string, t *schema.Type) *composite {
	s := &composite{name: name, t: t, names: memberNamespace()}
	g.composites = append(g.composites, s)
	return s
}

// mapList maps the element of a list.
func (g *generator) mapList(s *composite, hint string) {
	g.enclosing = append(g.enclosing, s)
	s.elem = g.mapType(s.t.Elem, hint)
	g.enclosing = g.enclosing[:len(g.enclosing)-1]
}

// optionalStorage returns how to hold a value of n that may be absent.
func optionalStorage(n *node) fieldStorage {
	switch {
	case n.isStruct():
		return byPointer
	case n.isSlice(), n.goKind == goOpen:
		return nilable
	}
	return inOpt
}

// mapRecord maps the members of a SEQUENCE or a SET.
func (g *generator) mapRecord(s *composite) {
	s.hasUnknown = s.hasUnknown || s.t.Extensible

	// The members are named before the IEs, so that an IE which a release adds never renames a member.
	groups := map[int]*member{}
	for _, f := range s.t.Fields {
		m := &member{name: f.Name, field: f}
		s.members = append(s.members, m)
		if canFlatten(f) {
			m.storage = flattened
			m.node = unnamedNode(f.Type)
			continue
		}
		m.goName = s.names.claimMember(f.Name, f.Type)
		if f.Group != 0 && groups[f.Group] == nil {
			groups[f.Group] = g.newGroup(s, f.Group)
		}
		m.group = groups[f.Group]
	}

	for _, m := range s.members {
		if m.storage == flattened && s.ies == nil {
			g.addContainer(s, m.field.Type, m.field.Optional || m.field.Addition)
			continue
		}
		if m.storage == flattened { // only the first container is flattened; another is a struct of its own
			m.storage = inPlace
			m.goName = s.names.claimMember(m.name, m.field.Type)
		}
		g.addMember(s, m)
	}
	s.orderForPER()
	s.findDerived()
}

// canFlatten reports whether a field is a list of IEs that can become fields of the struct around it.
func canFlatten(f *schema.Field) bool {
	isContainer := f.Type.Kind.IsList() && f.Type.IEField() != nil
	return isContainer && f.Group == 0 && f.Default == nil && f.Type.Checks == nil
}

// newGroup declares the struct for a group of additions, and returns the member that points to it.
func (g *generator) newGroup(parent *composite, number int) *member {
	name := fmt.Sprintf("Ext%d_", number)
	s := g.newComposite(g.names.claim(parent.name+"_"+name), parent.t)
	s.isGroup = true
	n := &node{Type: parent.t, goKind: goStruct, composite: s}
	return &member{goName: name, storage: byPointer, node: g.declare(s.name, n).node}
}

// addMember maps the type of m, and adds a field for it to s, or to its group in s.
func (g *generator) addMember(s *composite, m *member) {
	holder, hint := s, s.name+"_"+m.goName
	if m.group != nil {
		holder = m.group.node.composite
		if holder.fields == nil {
			s.fields = append(s.fields, m.group)
		}
		holder.root = append(holder.root, m)
		holder.members = append(holder.members, m)
	}
	m.node = g.mapType(m.field.Type, hint)
	if m.field.Optional || m.field.Addition && m.group == nil {
		m.storage = optionalStorage(m.node)
	}
	m.node.isMandatory = !m.field.Optional
	holder.fields = append(holder.fields, m)
}

// orderForPER sets s.root and s.additions.
func (s *composite) orderForPER() {
	s.root = s.membersFor(s.t.Root)
	for _, a := range s.t.Additions {
		m := s.members[a.Fields[0].Index]
		if a.Group {
			m = m.group
		}
		s.additions = append(s.additions, m)
	}
}

// membersFor returns the member for each of the schema's fields.
func (s *composite) membersFor(fields []*schema.Field) (members []*member) {
	for _, f := range fields {
		members = append(members, s.members[f.Index])
	}
	return members
}

// mapChoice maps the alternatives of a CHOICE. If one is a single IE, as choice-Extensions is in
// NGAP, each IE of its set becomes an alternative.
func (g *generator) mapChoice(s *composite) {
	s.hasUnknown = s.t.Extensible
	var extensions *member
	for _, f := range s.t.Fields {
		m := &member{name: f.Name, field: f}
		s.members = append(s.members, m)
		if extensions == nil && f.Type.Kind == schema.Sequence && f.Type.IEField() != nil {
			m.storage = flattened
			m.node = unnamedNode(f.Type)
			extensions = m
			continue
		}
		g.addAlternative(s, m, f.Type)
	}
	if extensions != nil {
		g.addContainer(s, extensions.field.Type, false)
	}
	s.orderForPER()
}

// addAlternative gives the CHOICE s the alternative m, whose type is t.
func (g *generator) addAlternative(s *composite, m *member, t *schema.Type) {
	m.goName = s.names.claimMember(m.name, t)
	m.storage = byPointer
	m.node, m.plain = g.mapImplementer(t, s.name+"_"+m.goName, s.marker(), true)
	m.node.isMandatory = true
	s.fields = append(s.fields, m)
}

// marker returns the name of the method that seals the interface of a CHOICE.
func (s *composite) marker() string { return "is" + s.name }

// altInterface returns the name of the interface that the alternatives of a CHOICE implement.
func (s *composite) altInterface() string { return s.name + "_Alt_" }

// isOptional reports whether the member is OPTIONAL or has a DEFAULT. In the root, such a member
// has a presence bit.
func (m *member) isOptional() bool { return m.field != nil && m.field.Optional }

// hasDefault reports whether the member has a DEFAULT that its Go type can hold.
func (m *member) hasDefault() bool {
	return m.field != nil && m.field.Default != nil && m.node.canHold(m.field.Default)
}

// place returns the expression for the member's value in the struct v.
func (m *member) place(v string) string {
	field := dot(v, m.goName)
	switch m.storage {
	case inOpt:
		return field + ".V"
	case byPointer:
		return "*" + field
	default:
		return field
	}
}

// isSet returns the condition that the struct v holds the member.
func (m *member) isSet(v string) string {
	field := dot(v, m.goName)
	switch m.storage {
	case inPlace:
		return "true"
	case inOpt:
		return field + ".OK"
	default:
		return field + " != nil"
	}
}

// isUnset is the opposite of isSet, for a member that may be absent.
func (m *member) isUnset(v string) string {
	if m.storage == inOpt {
		return "!" + m.isSet(v)
	}
	return dot(v, m.goName) + " == nil"
}

// fieldType returns the Go type of the struct's field.
func (m *member) fieldType() string {
	switch m.storage {
	case inOpt:
		return "asn1.Opt[" + m.node.goType + "]"
	case byPointer:
		return "*" + m.node.goType
	}
	return m.node.goType
}

// isGroup reports whether m is the pointer to a group of additions.
func (m *member) isGroup() bool {
	return m.node.composite != nil && m.node.composite.isGroup
}

// ungroupedFields returns the fields of a struct, with each group replaced by the fields inside it.
func (s *composite) ungroupedFields() []*member {
	var fields []*member
	for _, m := range s.fields {
		if m.isGroup() {
			fields = append(fields, m.node.composite.fields...)
		} else {
			fields = append(fields, m)
		}
	}
	return fields
}

// fieldValue returns what to store in the member's field, given expressions for its value and for a
// pointer to that.
func (m *member) fieldValue(value, pointer string) string {
	switch m.storage {
	case inOpt:
		return m.fieldType() + "{V: " + value + ", OK: true}"
	case byPointer:
		return pointer
	}
	return value
}
