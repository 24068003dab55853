package gogen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/asn1"
)

// This file writes the codecs of the usual container of IEs in APER, which go
// straight down the set. wire/packed_read_ie.go explains the method.

// hasUsualHeader reports whether a container is one element that begins with a [wire.IEKey], or a list of such after a count of 16 bits.
func (p *packed) hasUsualHeader(c *container) bool {
	if p.rule != asn1.APER || c.holder == "" || c.id.Checks != nil || c.criticality.Checks != nil {
		return false
	}
	if !c.isSingle() {
		count, isCounted := p.count(c.t)
		if !isCounted || count.width != 16 {
			return false
		}
	}
	id, _ := p.fixed(c.id)
	criticality, _ := p.fixed(c.criticality)
	hasDistinctKeys := len(slices.Compact(slices.Sorted(slices.Values(c.keys)))) == len(c.keys)
	return hasDistinctKeys && id == ieIDField && criticality == criticalityField
}

// isChainWritable reports whether the encoder of a container can be a [wire.IEChain].
func (p *packed) isChainWritable(c *container) bool {
	return p.hasUsualHeader(c) && len(c.ies) <= wordSlots
}

// ownsContainer reports whether n, at place, is the IEs of the function's own struct. Their code then needs no function.
func (f *function) ownsContainer(n *node, place string) bool {
	return n.composite != nil && n.composite.bare && f.self != nil && !f.self.bare && f.self.ies == n.composite.ies && place == "*v"
}

// describe returns a pointer to the container's [wire.IEContainer].
func (p *packed) describe(c *container) string {
	fields := []string{"Set: &" + c.set}
	if c.isSingle() {
		fields = append(fields, "Single: true")
	} else {
		fields = append(fields, "Size: "+sizeLiteral(c.t.Size), fmt.Sprint("MinBits: ", c.t.ElemBits[p.rule]))
	}
	if c.optional {
		fields = append(fields, "Optional: true")
	}
	header := fmt.Sprintf("%s:16 %s:2:0:2", c.element.Fields[0].Name, c.element.Fields[1].Name)
	fields = append(fields, fmt.Sprintf("Header: %q, Holder: (*%s)(nil), FirstField: %d, Slab: %d", header, c.holder, c.first, p.g.slab(c.layout())))
	return "&" + p.g.variable("container", "wire.IEContainer{"+strings.Join(fields, ", ")+"}")
}

// usualContainer writes the decoding of the IEs of v, which s stands for.
func (d *packedDecoder) usualContainer(s *composite) {
	c, coalloc := s.ies, d.coallocs.of(s.t, s)
	key := d.temp("key")
	d.flush()
	d.p("var ies wire.IEReader")
	// A repeated IE sets r to nil. So a container in a struct needs an r apart from the struct's.
	if coalloc != nil && !d.self.bare {
		d.p("r := %s", cmp.Or(d.coalloc.as(coalloc), d.g.takeOne(coalloc.goType, coalloc.layout)))
	}
	if c.isSingle() {
		d.p("%s, p = d.OnlyIE(&ies, p)", key)
	} else {
		d.p("%s, p = d.FirstIE(&ies, %d, p)", key, c.t.Size.Min)
	}
	d.branch("for x := v; ; {")
	d.try(func() {
		for slot, m := range c.ies {
			d.branch(fmt.Sprintf("if key == %#x {", c.keys[slot]))
			d.alignment = 0
			d.p("ies.Seen[%d] |= %#x", slot/wordSlots, uint64(1)<<(slot%wordSlots))
			d.coalloc = d.g.takePartOrNew(coalloc, m)
			unnamed := *m
			unnamed.name = "" // OtherIE adds that to the path of a fault
			d.decodeMember(&unnamed, "*x")
			d.flush()
			d.p("key, p = d.NextIE(&ies, p)")
			d.branch("}")
		}
		d.coalloc = coallocPointer{}
		d.leaveCompleteContainer(c)
	})
	d.p("key, p, %s = d.OtherIE(&ies, %s, &v.Unknown_, unsafe.Pointer(v), p)", d.temp("holder"), d.file.describe(c))
	d.p("if key == wire.NoIE {")
	d.p("break")
	d.p("}")
	d.p("x = (*%s)(holder)", c.holder)
	if coalloc != nil {
		d.p("if ies.HasUsedTwice {")
		d.p("r = nil")
		d.p("}")
	}
	d.branch("}")
	d.failIf("p < 0", "d", "p")
}

// leaveCompleteContainer writes the way out of a container that has ended, and of which nothing needs to be noted.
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

// usualContainer writes the encoding of the IEs of v.
func (e *packedEncoder) usualContainer(c *container) {
	unusual := []string{"v.Unknown_ != nil"}
	for _, m := range c.required {
		unusual = append(unusual, m.isUnset("*v"))
	}
	e.flush()
	e.p("var ies wire.IEChain")
	e.p("if %s {", strings.Join(unusual, " || "))
	e.p("ies = wire.WithWriter(new(wire.IEWriter))")
	e.p("}")
	e.p("ies.Start(c, %d)", 16*boolToInt(!c.isSingle()))

	end := fmt.Sprintf("(*%s)(e.EndIEs(&ies, %s, unsafe.Pointer(v), v.Unknown_))", c.holder, e.file.describe(c))
	e.branch("for x := v; x != nil; x = " + end + " {")
	for slot, m := range c.ies {
		e.branch(fmt.Sprintf("if %s && e.BeginIE(&ies, %#x, %#x) {", m.isSet("*x"), uint64(1)<<slot, c.keys[slot]))
		e.p("c := ies.Cursor()")
		e.alignment = 0
		e.within(m.name, func() { e.lastValue(m.node, m.place("*x")) })
		e.flush()
		e.p("ies.Pos = c.Pos")
		e.branch("}")
	}
	e.branch("}")
	e.p("c = wire.Cursor{Pos: ies.Pos}")
	e.failIf("c.Pos < 0", "e", "c")
}

// lastValue is value for a caller that will see to a failed cursor, and add the value's name to the path.
func (e *packedEncoder) lastValue(n *node, place string) {
	e.untestedDepth = len(e.path)
	e.value(n, place)
	e.untestedDepth = 0
}
