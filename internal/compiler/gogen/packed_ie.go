package gogen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/asn1"
)

// This file writes the fast codecs for the standard container of IEs in APER.
//
// Nearly all senders put their IEs in the order of the object set, with its criticalities. So the
// decoder needs no loop over the elements and no search. It is a chain: it goes down the set once,
// and compares the next element's key, which is its id and criticality, with a constant.
//
//	key, p = d.FirstIE(&ies, 0, p)
//	for x := v; ; {
//		if key == 0x3d {
//			ies.Seen[0] |= 0x1
//			... decode x.Cause ...
//			key, p = d.NextIE(&ies, p)
//		}
//		if key == 0x1ad { ... }
//		if key == wire.NoIE && ies.Seen[0]&0x1 == 0x1 {
//			break
//		}
//		key, p, holder = d.OtherIE(...)
//		...
//	}
//
// Anything unusual falls through to OtherIE: another order, an unknown, repeated or missing IE, or
// an error. OtherIE deals with it, and sends the decoder round the loop again if elements are left.
//
// The encoder is a chain too. It writes each IE that is present, with a constant header. If the
// message was decoded in another order, the writer's BeginIE and EndIEs send it round the loop
// several times, to restore that order.

// hasStandardHeader reports whether a container can be read as a chain. Each element must begin
// with a 16-bit id and a 2-bit criticality, and a list must have a 16-bit count.
func (p *packedFile) hasStandardHeader(c *container) bool {
	if p.rule != asn1.APER || c.holder == "" || c.id.Checks != nil || c.criticality.Checks != nil {
		return false
	}
	if !c.isSingle() {
		count, isCounted := p.countField(c.t)
		if !isCounted || count.width != ieCountField.width {
			return false
		}
	}
	id, _ := p.fixedFieldOf(c.id)
	criticality, _ := p.fixedFieldOf(c.criticality)
	hasDistinctKeys := len(slices.Compact(slices.Sorted(slices.Values(c.keys)))) == len(c.keys)
	return hasDistinctKeys && id == ieIDField && criticality == criticalityField
}

// isChainWritable reports whether a container can be written as a chain. A [wire.IEChain] has one
// word for its slots.
func (p *packedFile) isChainWritable(c *container) bool {
	return p.hasStandardHeader(c) && len(c.ies) <= wordSlots
}

// ownsContainer reports whether n, at place, is the container that is flattened into the
// function's own struct. Its chain is then written in this function, and needs no call.
func (f *function) ownsContainer(n *node, place string) bool {
	if place != "*v" || f.self == nil || f.self.isContainer {
		return false
	}
	return n.composite.isContainer && n.composite.ies == f.self.ies
}

// containerVariable returns an expression for a pointer to the container's [wire.IEContainer],
// which describes it to OtherIE and EndIEs.
func (p *packedFile) containerVariable(c *container) string {
	fields := []string{"Set: &" + c.set}
	if c.isSingle() {
		fields = append(fields, "Single: true")
	} else {
		fields = append(fields, "Size: "+sizeLiteral(c.t.Size), fmt.Sprint("MinBits: ", c.t.ElemBits[p.rule]))
	}
	if c.optional {
		fields = append(fields, "Optional: true")
	}

	// The id and the criticality, described as a run is.
	header := fmt.Sprintf("%s:16 %s:2:0:2", c.element.Fields[0].Name, c.element.Fields[1].Name)
	fields = append(fields,
		fmt.Sprintf("Header: %q", header),
		fmt.Sprintf("Holder: (*%s)(nil)", c.holder),
		fmt.Sprintf("FirstField: %d", c.first),
		fmt.Sprintf("Slab: %d", p.g.slab(c.layout())),
	)
	return "&" + p.g.variable("container", "wire.IEContainer{"+strings.Join(fields, ", ")+"}")
}

// ieChain writes the decoding of the container s into the struct v.
func (d *packedDecoder) ieChain(s *composite) {
	c := s.ies
	coalloc := d.coallocs.of(s.t, s)
	key := d.temp("key")
	d.flush()
	d.p("var ies wire.IEReader")
	if coalloc != nil && !d.self.isContainer {
		// A repeated IE sets r to nil. That must not affect the rest of the struct, so the chain has its own r.
		d.p("r := %s", cmp.Or(d.coalloc.as(coalloc), d.g.takeOne(coalloc.goType, coalloc.layout)))
	}
	if c.isSingle() {
		d.p("%s, p = d.OnlyIE(&ies, p)", key)
	} else {
		d.p("%s, p = d.FirstIE(&ies, %d, p)", key, c.t.Size.Min)
	}

	d.branch("for x := v; ; {")
	d.try(func() {
		for slot := range c.ies {
			d.chainLink(c, slot, coalloc)
		}
		d.coalloc = coallocPointer{}
		d.leaveCompleteContainer(c)
	})
	d.otherIE(c, coalloc)
	d.branch("}")
	d.failIf("p < 0", "p")
}

// chainLink writes the part of a chain that decodes the IE in one slot, if that comes next.
func (d *packedDecoder) chainLink(c *container, slot int, coalloc *coalloc) {
	d.branch(fmt.Sprintf("if key == %#x {", c.keys[slot]))
	d.alignment = 0 // the contents of an open type begin at an octet boundary
	d.p("ies.Seen[%d] |= %#x", slot/wordSlots, uint64(1)<<(slot%wordSlots))
	d.coalloc = d.g.takePartOrNew(coalloc, c.ies[slot])

	// OtherIE adds the IE's name to the path of an error, so the code here must not.
	unnamed := *c.ies[slot]
	unnamed.name = ""
	d.decodeMember(&unnamed, "*x")

	d.flush()
	d.p("key, p = d.NextIE(&ies, p)")
	d.branch("}")
}

// otherIE writes the end of a chain's loop, which hands anything unusual to the reader.
// The reader returns the next key, and the struct to decode that IE into.
func (d *packedDecoder) otherIE(c *container, coalloc *coalloc) {
	d.p("key, p, %s = d.OtherIE(&ies, %s, &v.Unknown_, unsafe.Pointer(v), p)", d.temp("holder"), d.file.containerVariable(c))
	d.p("if key == wire.NoIE {")
	d.p("break")
	d.p("}")
	d.p("x = (*%s)(holder)", c.holder)
	if coalloc != nil {
		d.p("if ies.HasUsedTwice {")
		d.p("r = nil")
		d.p("}")
	}
}

// leaveCompleteContainer writes the usual exit from a chain: the container has ended, and has all
// its mandatory IEs. An optional container that is present but empty goes to OtherIE, which records
// that.
func (d *packedDecoder) leaveCompleteContainer(c *container) {
	conditions := []string{"key == wire.NoIE"}
	for word, mask := range c.mandatory {
		if mask != 0 {
			conditions = append(conditions, fmt.Sprintf("ies.Seen[%d]&%#x == %#[2]x", word, mask))
		}
	}
	if c.optional && !c.isSingle() && c.t.Size.Min == 0 {
		conditions = append(conditions, "ies.Seen != (wire.IEMask{})")
	}
	d.p("if %s {", strings.Join(conditions, " && "))
	d.p("break")
	d.p("}")
}

// ieChain writes the encoding of the IEs of the struct v.
func (e *packedEncoder) ieChain(c *container) {
	// The general writer is needed only if v has unknown content or lacks a mandatory IE.
	unusual := []string{"v.Unknown_ != nil"}
	for _, m := range c.required {
		unusual = append(unusual, m.isUnset("*v"))
	}
	countBits := ieCountField.width
	if c.isSingle() {
		countBits = 0
	}
	e.flush()
	e.p("var ies wire.IEChain")
	e.p("if %s {", strings.Join(unusual, " || "))
	e.p("ies = wire.WithWriter(new(wire.IEWriter))")
	e.p("}")
	e.p("ies.Start(c, %d)", countBits)

	container := e.file.containerVariable(c)
	e.branch("for x := v; x != nil; {")
	for slot, m := range c.ies {
		e.branch(fmt.Sprintf("if %s && e.BeginIE(&ies, %#x, %#x) {", m.isSet("*x"), uint64(1)<<slot, c.keys[slot]))
		e.p("c := ies.Cursor()")
		e.alignment = 0
		e.within(m.name, func() { e.untestedValue(m.node, m.place("*x")) })
		e.flush()
		e.p("ies.Pos = c.Pos")
		e.branch("}")
	}
	e.p("x = (*%s)(e.EndIEs(&ies, %s, unsafe.Pointer(v), v.Unknown_))", c.holder, container)
	e.branch("}")

	e.p("c = wire.Cursor{Pos: ies.Pos}")
	e.failIf("c.Pos < 0", "c")
}

// untestedValue is like value, but leaves out the test after a call that writes the whole value.
// The chain's next call sees the failed cursor, and adds the IE's name to the path.
func (e *packedEncoder) untestedValue(n *node, place string) {
	e.untestedDepth = len(e.path)
	e.value(n, place)
	e.untestedDepth = 0
}
