package gogen

import (
	"fmt"

	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// list writes the decoding of a SEQUENCE OF or a SET OF into the slice at place.
func (d *packedDecoder) list(t *schema.Type, elem *node, place string) {
	given := d.coalloc
	var elementCoalloc coallocPointer
	allocateAll := func(count string) {
		d.allocateList(elem, place, count, t.Size.Min == 0, func() {
			elementCoalloc = d.allocateElements(elem, count, given)
			d.decodingCall("", fmt.Sprintf("d.SetList(p, unsafe.Pointer(%s), elements, %s)", address(place), count))
		})
	}
	allocateBatch := func() { d.growList(elem, place) }
	decodeElement := func() {
		if elem.layout().hasPointers() {
			d.checkMemory()
		}
		at := parenthesize(place) + "[i]"
		if !elem.layout().isEmpty() {
			d.p("element := %s", d.elementAddress(t, elem, at))
			at = "*element"
		}
		d.coalloc = elementCoalloc
		d.value(elem, at)
		d.flush()
	}
	d.eachElement(t, allocateAll, allocateBatch, func() { d.element(decodeElement) })
}

// elementAddress returns the address of element i, which is at place. If the list was allocated all
// at once, it computes the address from the variable elements, which saves a load and a bounds
// check.
func (d *packedDecoder) elementAddress(t *schema.Type, elem *node, place string) string {
	if !d.file.isCounted(t) {
		return address(place)
	}
	return fmt.Sprintf("(*%s)(unsafe.Add(elements, uintptr(i)*%s))", elem.goType, sizeofType(elem.goType))
}

// eachElement writes the loop over a list's elements, in which i is the index.
//
// If the length is a fixed field, allocateAll writes the allocation of that many elements. Any other
// list may come in fragments, so it is read in batches, and allocateBatch writes the allocation for each.
func (d *packedDecoder) eachElement(t *schema.Type, allocateAll func(count string), allocateBatch, element func()) {
	x, isCounted := d.file.countField(t)
	if !isCounted {
		d.branch("for l := " + d.file.listing(t) + "; !l.Done; {")
		d.call("", "d.Items(&l, p)")
		allocateBatch()
		d.branch("for i := l.From; i < l.To; i++ {")
		element()
		d.branch("}")
		d.branch("}")
		return
	}
	count := d.listCount(t, x)
	allocateAll(count)
	d.branch("for i := 0; i < " + count + "; i++ {")
	element()
	d.branch("}")
}

// listCount writes the reading of a list's length from the field x, and returns its variable.
//
// A few octets can claim a very long list. So before anything is allocated, the reader's Claim cuts
// the count down to about what the rest of the input could hold. A length up to wire.Trusted skips
// the call, unless the elements take no bits: those always count against a limit.
func (d *packedDecoder) listCount(t *schema.Type, x fixedField) string {
	count := d.nestedTemp("count")
	bits := d.field(x)
	d.p("%s = %s", count, bits.as("int", x))
	d.flush()

	claim := func() {
		d.p("%s = d.Claim(p, %[1]s, %d)", count, t.ElemBits[d.rule])
		d.failIf(count+" < 0", count)
	}
	switch {
	case t.ElemBits[d.rule] == 0:
		claim()
	case x.sendable().Max > wire.Trusted:
		d.p("if %s > wire.Trusted {", count)
		claim()
		d.p("}")
	}
	return count
}

// container writes the general decoder of a container of IEs.
func (d *packedDecoder) container(c *container) {
	d.startDecodingIEs(c)
	d.coalloc = coallocPointer{}
	element := func() { d.ie(c) }
	if c.isSingle() {
		element()
		return
	}
	d.eachElement(c.t, d.expectIEs, func() { d.expectIEs("l.Capacity()") }, element)
	d.finishIEs(c)
}

// ie writes the decoding of one element of a container.
func (d *packedDecoder) ie(c *container) {
	outer := d.nestedTemp("outer")
	d.decodeIEHeader(c)
	d.call(outer, "d.Open(p)")
	d.findIE(c)
	if c.holder == "" {
		d.decodeIE(c, d.readRaw)
		d.call("", "d.Close(%s, p)", outer)
		return
	}
	begin := d.tryAndClose(outer, func() { d.decodeIE(c, d.readRaw) })
	d.endIE(c, outer+", "+begin)
}
