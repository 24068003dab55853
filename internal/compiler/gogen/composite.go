package gogen

import (
	"fmt"

	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// A composite is what a list, a struct or a CHOICE holds. Each has its own codec functions.
type composite struct {
	name string // of the Go type, unless it is a list that has none
	t    *schema.Type

	elem *node // of a list

	fields    []*member // the Go struct's, or a CHOICE's alternatives
	members   []*member // for each of the schema's fields, as it orders them
	root      []*member // in PER's order
	additions []*member // likewise; a group is one
	unknown   bool      // whether it has the member Unknown_
	isGroup   bool
	space     namespace

	ies  *container // the IEs that it holds as fields or alternatives
	bare bool       // whether it is that container and nothing else

	owners  []*composite // the composites around it that hold the key of an open type inside it
	derives *open        // the open type whose Go type tells members that are left unset
	derived []*member

	holdsKey bool // whether it is among the owners of any composite
	uses     int  // how many places have it for their type

	knownLayout *layout
}

func (s *composite) isChoice() bool { return s.t.Kind == schema.Choice }

// A fieldStorage is how a struct holds a member.
type fieldStorage uint8

const (
	inPlace   fieldStorage = iota
	inOpt                  // in an asn1.Opt
	byPointer              // nil if absent
	nilable                // in place, as a slice or an interface that is nil if absent
	flattened              // as a field for each IE
)

// A member is a field of a struct, or an alternative.
type member struct {
	name    string // in ASN.1
	goName  string
	node    *node
	storage fieldStorage
	field   *schema.Field // nil for an IE or a group
	group   *member       // the group that it is in
	plain   *node         // an alternative's type, outside the CHOICE
}

func (g *generator) newComposite(name string, t *schema.Type) *composite {
	s := &composite{name: name, t: t, space: memberSpace()}
	g.composites = append(g.composites, s)
	return s
}

func (g *generator) fillList(s *composite, hint string) {
	g.enclosing = append(g.enclosing, s)
	s.elem = g.node(s.t.Elem, hint)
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

func (g *generator) fillRecord(s *composite) {
	s.unknown = s.unknown || s.t.Extensible
	groups := map[int]*member{}
	for _, f := range s.t.Fields {
		m := &member{name: f.Name, field: f}
		s.members = append(s.members, m)
		if f.Group == 0 && f.Default == nil && f.Type.Kind.IsList() && f.Type.IEField() != nil && f.Type.Checks == nil {
			m.storage, m.node = flattened, unnamedNode(f.Type)
			continue
		}
		m.goName = s.space.claimMember(f.Name, f.Type)
		if f.Group != 0 && groups[f.Group] == nil {
			groups[f.Group] = g.newGroup(s, f.Group)
		}
		m.group = groups[f.Group]
	}
	// IEs are named last, so that one which a release adds never renames a member.
	for _, m := range s.members {
		switch {
		case m.storage == flattened && s.ies == nil:
			g.addContainer(s, m.field.Type, m.field.Optional || m.field.Addition)
			continue
		case m.storage == flattened: // a second container stays a struct of its own
			m.storage, m.goName = inPlace, s.space.claimMember(m.name, m.field.Type)
		}
		g.addMember(s, m)
	}
	s.arrange()
	s.findDerived()
}

func (g *generator) newGroup(parent *composite, number int) *member {
	name := fmt.Sprintf("Ext%d_", number)
	s := g.newComposite(g.names.claim(parent.name+"_"+name), parent.t)
	s.isGroup = true
	n := &node{Type: parent.t, goKind: goStruct, composite: s}
	return &member{goName: name, storage: byPointer, node: g.declare(s.name, n).node}
}

func (g *generator) addMember(s *composite, m *member) {
	holder, hint := s, s.name+"_"+m.goName
	if m.group != nil {
		holder = m.group.node.composite
		if holder.fields == nil {
			s.fields = append(s.fields, m.group)
		}
		holder.root, holder.members = append(holder.root, m), append(holder.members, m)
	}
	m.node = g.node(m.field.Type, hint)
	if m.field.Optional || m.field.Addition && m.group == nil {
		m.storage = optionalStorage(m.node)
	}
	m.node.isMandatory = !m.field.Optional
	holder.fields = append(holder.fields, m)
}

// arrange puts the members in the schema's order for PER.
func (s *composite) arrange() {
	s.root = s.membersFor(s.t.Root)
	for _, a := range s.t.Additions {
		m := s.members[a.Fields[0].Index]
		if a.Group {
			m = m.group
		}
		s.additions = append(s.additions, m)
	}
}

func (s *composite) membersFor(fields []*schema.Field) (members []*member) {
	for _, f := range fields {
		members = append(members, s.members[f.Index])
	}
	return members
}

func (g *generator) fillChoice(s *composite) {
	s.unknown = s.t.Extensible
	var extensions *member
	for _, f := range s.t.Fields {
		m := &member{name: f.Name, field: f}
		s.members = append(s.members, m)
		if extensions == nil && f.Type.Kind == schema.Sequence && f.Type.IEField() != nil {
			m.storage, m.node, extensions = flattened, unnamedNode(f.Type), m
			continue
		}
		g.addAlternative(s, m, f.Type)
	}
	if extensions != nil {
		g.addContainer(s, extensions.field.Type, false)
	}
	s.arrange()
}

func (g *generator) addAlternative(s *composite, m *member, t *schema.Type) {
	m.goName, m.storage = s.space.claimMember(m.name, t), byPointer
	m.node, m.plain = g.implementer(t, s.name+"_"+m.goName, s.marker(), true)
	m.node.isMandatory = true
	s.fields = append(s.fields, m)
}

// marker returns the method that seals a CHOICE's interface.
func (s *composite) marker() string { return "is" + s.name }

// altInterface returns the name of that interface.
func (s *composite) altInterface() string { return s.name + "_Alt_" }

// isOptional reports whether the member has a bit in a preamble.
func (m *member) isOptional() bool { return m.field != nil && m.field.Optional }

// hasDefault reports whether the member has a DEFAULT that its Go type can hold.
func (m *member) hasDefault() bool {
	return m.field != nil && m.field.Default != nil && m.node.canHold(m.field.Default)
}

// place returns the expression for the member's value in the struct v.
func (m *member) place(v string) string {
	switch field := dot(v, m.goName); m.storage {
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
	switch field := dot(v, m.goName); m.storage {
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
