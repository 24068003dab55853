package gogen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// This file maps containers of information elements (IEs). container_codec.go writes the parts of
// their codecs that all rules share.
//
// In S1AP and related protocols, a message is a list of (id, criticality, value), and an object set
// says which type belongs to each id. A literal mapping would make the user search that list.
// Instead, the struct gets one optional field for each IE of the set:
//
//	type NGSetupFailure struct {
//		Cause      *Cause               // IE 15, ignore, mandatory
//		TimeToWait asn1.Opt[TimeToWait] // IE 107, ignore
//		Unknown_   *wire.Unknown
//	}
//
// An IE's position in the set is its slot. What the fields cannot express is kept in Unknown_:
// unknown and repeated IEs, and an unusual order or criticality.

// A container is a list of IEs, or a single IE, that Go holds as one field for each IE of its object set.
type container struct {
	name     string       // the name for its functions
	t        *schema.Type // the list, or the single element
	element  *schema.Type // the SEQUENCE of id, criticality and value
	optional bool         // whether the container itself may be absent
	set      string       // the variable that holds its wire.IESet

	id, criticality *node // the first two members of an element

	// The holder is the Go struct that has the IEs' fields.
	holder string        // its name, or empty if the set has no IEs
	layout func() layout // its layout, which is not known until all its fields are mapped
	first  int           // the index in it of the first IE's field

	ies       []*member    // by slot
	keys      []wire.IEKey // the id and criticality of each slot
	required  []*member    // the mandatory IEs
	mandatory wire.IEMask  // the slots of the mandatory IEs
}

// isSingle reports whether the container is one IE, and not a list.
func (c *container) isSingle() bool { return c.t == c.element }

// mandatoryIEs returns the IEs that every valid value of the holder has. If the container is
// optional there are none.
func (c *container) mandatoryIEs() []*member {
	if c.optional {
		return nil
	}
	return c.required
}

// value returns the member of an element that holds the IE's value.
func (c *container) value() *schema.Field { return c.element.Fields[2] }

// addContainer gives s a field, or an alternative, for each IE that the container t may hold.
func (g *generator) addContainer(s *composite, t *schema.Type, optional bool) {
	element := t.IEField()
	c := &container{
		t:           t,
		element:     element,
		optional:    optional,
		id:          unnamedNode(element.Fields[0].Type),
		criticality: unnamedNode(element.Fields[1].Type),
		holder:      s.name,
		layout:      s.layout,
		first:       len(s.fields),
	}
	s.ies = c
	s.hasUnknown = true
	for _, row := range c.rows() {
		g.addIE(s, c, row)
	}

	if c.ies == nil {
		s.ies = g.emptyContainer(c)
		return
	}
	if s.isChoice() {
		c.useSeparateHolder("ies" + s.name)
	}
	c.name = g.names.claim(s.name + "_IEs_")
	c.set = g.names.claim("set" + s.name)
	g.writeIESet(c)
}

// rows returns the row of the object set for each slot. An object that gives no type has no slot.
func (c *container) rows() []schema.Row {
	var rows []schema.Row
	for _, row := range c.value().Type.Table.Rows {
		if row.Type != nil {
			rows = append(rows, row)
		}
	}
	return rows
}

// criticalityOf returns the criticality that a row gives its IE.
func (c *container) criticalityOf(row schema.Row) int64 {
	return row.Object.Values[c.criticality.Column].N()
}

// addIE gives the IE of a row the next slot in c, and a field or an alternative in s.
func (g *generator) addIE(s *composite, c *container, row schema.Row) {
	m := &member{name: row.IEName(c.id.Column)}
	if s.isChoice() {
		g.addAlternative(s, m, row.Type)
	} else {
		m.goName = s.names.claimMember(m.name, row.Type)
		m.node = g.mapType(row.Type, s.name+"_"+m.goName)
		m.storage = optionalStorage(m.node)
		s.fields = append(s.fields, m)
	}

	slot := len(c.ies)
	if row.IsMandatory() && !c.isSingle() {
		c.mandatory[slot/wordSlots] |= 1 << (slot % wordSlots)
		c.required = append(c.required, m)
		m.node.isMandatory = true
	}
	id, _ := row.Keys[0].Int().Int64()
	c.ies = append(c.ies, m)
	c.keys = append(c.keys, wire.KeyOf(id, c.criticalityOf(row)))
}

// emptyContainer returns the container that stands for c, whose set has no IEs.
//
// Most extension containers are empty. Those that are made from one
// template share a container, and so one pair of functions.
func (g *generator) emptyContainer(c *container) *container {
	key := fmt.Sprint(c.element.Origin.Source, c.element.Definition().Module, c.t.Kind, c.t.Size, c.t.ExplicitTags(), c.optional)
	criticality := g.enumeration(c.criticality.Enum)
	if g.emptyContainers[key] == nil {
		c.name = g.names.claim("EmptyIEs_")
		c.holder = ""
		c.set = g.variable("ies", "wire.IESet{Criticality: &"+criticality+"}")
		g.emptyContainers[key] = c
	}
	return g.emptyContainers[key]
}

// writeIESet declares the variable that describes the container's object set to package wire.
func (g *generator) writeIESet(c *container) {
	criticality := g.enumeration(c.criticality.Enum)
	mask := fmt.Sprintf("wire.IEMask{%#x, %#x, %#x, %#x}", c.mandatory[0], c.mandatory[1], c.mandatory[2], c.mandatory[3])

	out := &g.support.code
	out.p("")
	out.p("var %s = wire.IESet{Criticality: &%s, Mandatory: %s, IEs: []wire.IE{", c.set, criticality, mask)
	for slot, row := range c.rows() {
		out.p("{ID: %v, Criticality: %d, Name: %q},", row.Keys[0].Int(), c.criticalityOf(row), c.ies[slot].name)
	}
	out.p("}}")
}

// useSeparateHolder gives the IEs of a CHOICE a holder of their own, which has a pointer for each
// IE, and Unknown_. See writeChoiceIEs.
func (c *container) useSeparateHolder(holder string) {
	c.holder = holder
	c.first = 0
	c.layout = func() layout { return structLayout(slices.Repeat([]layout{pointerLayout}, len(c.ies)+1)...) }
}

// receiver returns the parameter by which the container's functions take the holder. An empty
// container is shared by many structs, so it takes only their Unknown_.
func (c *container) receiver() string {
	if c.holder == "" {
		return "u **wire.Unknown"
	}
	return "v *" + c.holder
}

// argument returns the argument that matches receiver, given the struct v.
func (c *container) argument(v string) string {
	if c.holder == "" {
		return "&" + dot(v, "Unknown_")
	}
	return address(v)
}

// unknown returns the place of the *wire.Unknown inside the container's functions.
func (c *container) unknown() string {
	if c.holder == "" {
		return "*u"
	}
	return "v.Unknown_"
}

// isPresent returns the condition that the struct v holds any IE.
func (c *container) isPresent(v string) string {
	var set []string
	for _, m := range c.ies {
		set = append(set, m.isSet(v))
	}
	return strings.Join(append(set, dot(v, "Unknown_.HasIEs()")), " || ")
}

// wordSlots is the number of slots in one word of a wire.IEMask.
const wordSlots = 64

// writeChoiceIEs writes the holder for the IEs of a CHOICE, and the methods from and to, which copy
// between the holder and the CHOICE. The container's codec works only on structs with a field for
// each IE, and this lets it serve a CHOICE too.
func (g *generator) writeChoiceIEs(f *code, s *composite) {
	c := s.ies
	f.p("")
	f.p("type %s struct {", c.holder)
	f.fields(c.ies, true, nil)
	f.p("}")
	f.p("")
	f.p("func (x *%s) from(v *%s) bool {", c.holder, s.name)
	for _, m := range c.ies {
		f.p("x.%s, _ = v.Alt.(*%s)", m.goName, m.node.goType)
	}
	f.p("x.Unknown_ = v.Unknown_")
	f.p("return %s", c.isPresent("*x"))
	f.p("}")
	f.p("")
	f.p("func (x *%s) to(v *%s) {", c.holder, s.name)
	for _, m := range c.ies {
		f.p("if x.%s != nil {", m.goName)
		f.p("v.Alt = x.%s", m.goName)
		f.p("}")
	}
	f.p("v.Unknown_ = x.Unknown_")
	f.p("}")
}
