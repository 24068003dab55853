package gogen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// A container is a list of information elements, or a single one, that Go holds as a field for each.
type container struct {
	name     string       // for its functions
	t        *schema.Type // the list, or the single element
	element  *schema.Type
	optional bool
	holder   string // the Go struct that has the fields; empty if the set has none
	layout   func() layout
	first    int // the index in that struct of the first IE's field
	ies      []*member
	required []*member // those of them that are mandatory
	set      string    // the variable of its wire.IESet

	id, criticality *node

	keys      []wire.IEKey // by slot
	mandatory wire.IEMask
}

func (c *container) isSingle() bool { return c.t == c.element }

// mandatoryIEs returns those that any sound value of the container's struct has.
func (c *container) mandatoryIEs() []*member {
	if c.optional {
		return nil
	}
	return c.required
}

// value returns the open type of an element.
func (c *container) value() *schema.Field { return c.element.Fields[2] }

// addContainer gives s a field, or an alternative, for each IE that t may hold.
func (g *generator) addContainer(s *composite, t *schema.Type, optional bool) {
	element := t.IEField()
	c := &container{
		t: t, element: element, optional: optional, holder: s.name, layout: s.layout, first: len(s.fields),
		id: unnamedNode(element.Fields[0].Type), criticality: unnamedNode(element.Fields[1].Type),
	}
	s.ies, s.unknown = c, true
	var ies strings.Builder
	mandatory := &c.mandatory
	for _, row := range c.value().Type.Table.Rows {
		if row.Type == nil {
			continue
		}
		m := &member{name: row.IEName(c.id.Column)}
		if s.isChoice() {
			g.addAlternative(s, m, row.Type)
		} else {
			m.goName = s.space.claimMember(m.name, row.Type)
			m.node = g.node(row.Type, s.name+"_"+m.goName)
			m.storage, s.fields = optionalStorage(m.node), append(s.fields, m)
		}
		if slot := len(c.ies); row.IsMandatory() && !c.isSingle() {
			mandatory[slot/64] |= 1 << (slot % 64)
			c.required = append(c.required, m)
			m.node.isMandatory = true
		}
		c.ies = append(c.ies, m)
		id, _ := row.Keys[0].Int().Int64()
		criticality := row.Object.Values[c.criticality.Column].N()
		c.keys = append(c.keys, wire.KeyOf(id, criticality))
		fmt.Fprintf(&ies, "\t{ID: %v, Criticality: %d, Name: %q},\n", row.Keys[0].Int(), criticality, m.name)
	}
	criticality := "Criticality: &" + g.enumeration(c.criticality.Enum)
	if c.ies == nil {
		// Most extension containers are empty, and those of one template can share their functions.
		key := fmt.Sprint(element.Origin.Source, element.Definition().Module, t.Kind, t.Size, t.ExplicitTags(), optional)
		if g.shared[key] == nil {
			c.name, c.holder = g.names.claim("EmptyIEs_"), ""
			c.set, g.shared[key] = g.variable("ies", "wire.IESet{"+criticality+"}"), c
		}
		s.ies = g.shared[key]
		return
	}
	if s.isChoice() {
		c.holdApart("ies" + s.name)
	}
	c.name = g.names.claim(s.name + "_IEs_")
	c.set = g.names.claim("set" + s.name)
	g.support.code.raw(fmt.Sprintf("\nvar %s = wire.IESet{%s, Mandatory: wire.IEMask{%#x, %#x, %#x, %#x}, IEs: []wire.IE{\n%s}}\n",
		c.set, criticality, mandatory[0], mandatory[1], mandatory[2], mandatory[3], &ies))
}

// holdApart gives the IEs of a CHOICE a struct of their own to be decoded into: a pointer for each, and Unknown_.
func (c *container) holdApart(holder string) {
	c.holder = holder
	c.first = 0
	c.layout = func() layout { return structLayout(slices.Repeat([]layout{pointerLayout}, len(c.ies)+1)...) }
}

// receiver returns the parameter by which the container's functions take their struct.
func (c *container) receiver() string {
	if c.holder == "" {
		return "u **wire.Unknown"
	}
	return "v *" + c.holder
}

// argument returns what to pass for that parameter, given the struct.
func (c *container) argument(v string) string {
	if c.holder == "" {
		return "&" + dot(v, "Unknown_")
	}
	return address(v)
}

// unknown returns the container's Unknown, within its functions.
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

// findIE writes what follows the reading of id and criticality: the setting of slot, and of x, the struct to decode into.
func (f *function) findIE(c *container, assign string) {
	slot := fmt.Sprintf("ies.Slot(&d.Memory, &%s, %s, int64(id), int64(criticality))", c.set, address(c.unknown()))
	if c.holder == "" {
		f.p("%s", slot)
		f.checkMemory()
		return
	}
	f.p("slot, x %s %s, v", assign, slot)
	if c.isSingle() {
		return
	}
	f.checkMemory()
	f.p("if ies.Repeated {")
	f.p("if repeat == nil {")
	f.p("repeat = %s", f.g.allocateOne(c.holder, c.layout()))
	f.p("}")
	f.p("x = repeat")
	if f.coallocs.of(c.t, f.self) != nil {
		f.p("r = nil") // the first IE with that id has its part of the coalloc
	}
	f.p("}")
}

// startDecodingIEs writes the beginning of a container's decoder.
func (f *function) startDecodingIEs(c *container) {
	f.p("var ies wire.IEReader")
	if c.holder != "" && !c.isSingle() {
		f.p("var repeat *%s", c.holder) // the scratch struct that repeated IEs pass through
	}
}

// expectIEs writes the test that the message can afford to keep a list of count elements.
func (f *function) expectIEs(count string) {
	f.failIf("!ies.Expect(&d.Memory, "+count+")", "d", outOfMemory)
}

// decodeIE writes the decoding of an element's value into its slot.
func (f *function) decodeIE(c *container, raw func() string) {
	keep := func() { f.p("%s.KeepRaw(%s)", parenthesize(c.unknown()), raw()) }
	if c.holder == "" {
		keep()
		return
	}
	coalloc := f.coallocs.of(c.t, f.self)
	f.cases("slot", c.ies, func(m *member) {
		f.coalloc = f.g.takePartOrNew(coalloc, m)
		f.decodeMember(m, "*x")
	}, keep)
}

// startIEs writes the beginning of a container's encoder, up to where ies.Count is known.
func (f *function) startIEs(c *container) {
	f.p("var ies wire.IEWriter")
	for word := range (len(c.ies) + wordSlots - 1) / wordSlots {
		f.p("ies.Has[%d] = %s", word, f.presentIEs(c, word))
	}
	f.checkMandatoryIEs(c)
	if c.isSingle() {
		f.p("if ies.Count != 1 {")
		f.refuse("exactly one IE", "none, or several")
		f.p("}")
	}
}

// wordSlots is how many slots one word of a mask has.
const wordSlots = 64

// presentIEs writes one word of the mask of the IEs that v has, and returns its variable.
func (f *function) presentIEs(c *container, word int) string {
	var conditions []string
	for _, m := range c.ies[wordSlots*word : min(wordSlots*(word+1), len(c.ies))] {
		conditions = append(conditions, m.isSet("*v"))
	}
	has := f.temp(fmt.Sprint("has", word))
	f.mask(has, conditions, false)
	return has
}

// checkMandatoryIEs writes the start of ies, which fails if one is missing.
func (f *function) checkMandatoryIEs(c *container) {
	f.p(`if name := ies.Start(&%s, %s); name != "" {`, c.set, c.unknown())
	f.p("return e.MissingIE(name)")
	f.p("}")
}

// takeRepeat writes the setting of x to the struct that has the current element, if that is a repeat.
func (f *function) takeRepeat(c *container) {
	f.p("if ies.Repeat != nil {")
	f.p("x = ies.Repeat.(*%s)", c.holder)
	f.p("}")
}

// encodeIEHeader writes the move to the next element, and the encoding of its id and criticality.
func (f *function) encodeIEHeader(c *container) {
	f.p("ies.Next(&%s)", c.set)
	f.p("id, criticality := %s(ies.ID), %s(ies.Criticality)", c.id.goType, c.criticality.goType)
	f.ieHeader(c)
}

// decodeIEHeader writes the decoding of an element's id and criticality, into variables of those names.
func (f *function) decodeIEHeader(c *container) {
	f.p("var id %s", c.id.goType)
	f.p("var criticality %s", c.criticality.goType)
	f.ieHeader(c)
}

func (f *function) ieHeader(c *container) {
	f.within(c.element.Fields[0].Name, func() { f.value(c.id, "id") })
	f.within(c.element.Fields[1].Name, func() { f.value(c.criticality, "criticality") })
}

func (f *function) finishIEs(c *container) {
	f.p("ies.Finish(&d.Memory, &%s, %s, %t)", c.set, address(c.unknown()), c.optional)
}

// encodeIE writes the encoding of the current element's value.
func (f *function) encodeIE(c *container, raw func(expr string)) {
	if c.holder == "" {
		raw("ies.Raw")
		return
	}
	f.p("x := v")
	if !c.isSingle() {
		f.takeRepeat(c)
	}
	f.reading("x", func() {
		f.cases("ies.Slot", c.ies, func(m *member) { f.memberValue(m, "*x") }, func() { raw("ies.Raw") })
	})
}

// A CHOICE's IEs pass through a struct of their own, so that they need no codec but the container's.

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
