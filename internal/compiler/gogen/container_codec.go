package gogen

import "fmt"

// This file writes the general codec of a container, which handles one element at a time in a loop.
// A wire.IEReader or wire.IEWriter, called ies in the output, keeps track of the order, repeats and
// missing IEs. A decoder has this outline:
//
//	for each element {
//		decode id and criticality
//		slot, x := ies.Slot(...), v
//		switch slot {
//		case 0: decode x.Cause
//		case 1: decode x.TimeToWait
//		default: keep the octets in v.Unknown_
//		}
//	}
//	ies.Finish(...)
//
// The struct x is usually v. A repeated IE is decoded into a scratch struct instead, so that the
// field in v keeps the first value.
//
// APER has a faster form for the standard containers. See packed_ie.go.

// startDecodingIEs writes the beginning of a container's decoder.
func (d *decoder) startDecodingIEs(c *container) {
	d.p("var ies wire.IEReader")
	if c.holder != "" && !c.isSingle() {
		d.p("var repeat *%s", c.holder) // the scratch struct that repeated IEs pass through
	}
}

// expectIEs writes the test that keeping track of count elements fits in the message's limit on
// memory.
func (d *decoder) expectIEs(count string) {
	d.failIf("!ies.Expect(&d.Memory, "+count+")", outOfMemory)
}

// decodeIEHeader writes the decoding of an element's id and criticality, into variables of those names.
func (d *decoder) decodeIEHeader(c *container) {
	d.p("var id %s", c.id.goType)
	d.p("var criticality %s", c.criticality.goType)
	d.ieHeader(c)
}

// findIE writes the lookup of an element's id. It declares slot, and x, which is the struct to
// decode into.
func (d *decoder) findIE(c *container) {
	slot := fmt.Sprintf("ies.Slot(&d.Memory, &%s, %s, int64(id), int64(criticality))", c.set, address(c.unknown()))
	if c.holder == "" {
		d.p("%s", slot)
		d.checkMemory()
		return
	}
	d.p("slot, x := %s, v", slot)
	if c.isSingle() {
		return
	}
	d.checkMemory()
	d.p("if ies.Repeated {")
	d.p("if repeat == nil {")
	d.p("repeat = %s", d.g.allocateOne(c.holder, c.layout()))
	d.p("}")
	d.p("x = repeat")
	if d.coallocs.of(c.t, d.self) != nil {
		d.p("r = nil") // the first IE with this id is using its part of the coalloc
	}
	d.p("}")
}

// decodeIE writes the switch that decodes an element's value into its field. The callback raw
// writes the reading of a value whose id is unknown, and returns its variable.
func (d *decoder) decodeIE(c *container, raw func() string) {
	keep := func() { d.p("%s.KeepRaw(%s)", parenthesize(c.unknown()), raw()) }
	if c.holder == "" {
		keep()
		return
	}
	coalloc := d.coallocs.of(c.t, d.self)
	d.cases("slot", c.ies, func(m *member) {
		d.coalloc = d.g.takePartOrNew(coalloc, m)
		d.decodeMember(m, "*x")
	}, keep)
}

// finishIEs writes the call that records missing IEs and an unusual order.
func (d *decoder) finishIEs(c *container) {
	d.p("ies.Finish(&d.Memory, &%s, %s, %t)", c.set, address(c.unknown()), c.optional)
}

// startEncodingIEs writes the beginning of a container's encoder. After it, ies.Count is the number
// of elements.
func (e *encoder) startEncodingIEs(c *container) {
	e.p("var ies wire.IEWriter")
	for word := range (len(c.ies) + wordSlots - 1) / wordSlots {
		e.p("ies.Has[%d] = %s", word, e.presentIEs(c, word))
	}
	e.checkMandatoryIEs(c)
	if c.isSingle() {
		e.p("if ies.Count != 1 {")
		e.refuse("exactly one IE", "none, or several")
		e.p("}")
	}
}

// presentIEs writes code that computes one word of the mask of the IEs that v has. It returns the
// variable.
func (e *encoder) presentIEs(c *container, word int) string {
	var conditions []string
	for _, m := range c.ies[wordSlots*word : min(wordSlots*(word+1), len(c.ies))] {
		conditions = append(conditions, m.isSet("*v"))
	}
	has := e.temp(fmt.Sprint("has", word))
	e.setMask(has, conditions, false)
	return has
}

// checkMandatoryIEs writes the call of ies.Start, and the failure if a mandatory IE is missing.
func (e *encoder) checkMandatoryIEs(c *container) {
	e.p(`if name := ies.Start(&%s, %s); name != "" {`, c.set, c.unknown())
	e.p("return e.MissingIE(name)")
	e.p("}")
}

// encodeIEHeader writes the step to the next element, and the encoding of its id and criticality.
func (e *encoder) encodeIEHeader(c *container) {
	e.p("ies.Next(&%s)", c.set)
	e.p("id, criticality := %s(ies.ID), %s(ies.Criticality)", c.id.goType, c.criticality.goType)
	e.ieHeader(c)
}

// encodeIE writes the switch that encodes the current element's value. The callback raw writes the
// encoding of an unknown IE's octets.
func (e *encoder) encodeIE(c *container, raw func(expr string)) {
	if c.holder == "" {
		raw("ies.Raw")
		return
	}
	e.p("x := v")
	if !c.isSingle() {
		e.takeRepeat(c)
	}
	e.ensureUsed("x", func() {
		e.cases("ies.Slot", c.ies, func(m *member) { e.memberValue(m, "*x") }, func() { raw("ies.Raw") })
	})
}

// takeRepeat writes code that points x at the struct that holds the current element, if that is a
// repeat.
func (e *encoder) takeRepeat(c *container) {
	e.p("if ies.Repeat != nil {")
	e.p("x = ies.Repeat.(*%s)", c.holder)
	e.p("}")
}

// ieHeader writes the decoding or encoding of the variables id and criticality.
func (f *function) ieHeader(c *container) {
	f.within(c.element.Fields[0].Name, func() { f.value(c.id, "id") })
	f.within(c.element.Fields[1].Name, func() { f.value(c.criticality, "criticality") })
}
