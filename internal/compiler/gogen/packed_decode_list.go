package gogen

import (
	"fmt"

	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

func (d *packedDecoder) list(t *schema.Type, elem *node, place string) {
	given := d.coalloc
	var elementCoalloc coallocPointer
	all := func(count string) {
		d.allocateList(elem, place, count, t.Size.Min == 0, func() {
			elementCoalloc = d.allocateElements(elem, count, given)
			d.decodingCall("", fmt.Sprintf("d.SetList(p, unsafe.Pointer(%s), elements, %s)", address(place), count))
		})
	}
	d.eachElement(t, all, func() { d.growList(elem, place) }, func() {
		d.element(func() {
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
		})
	})
}

// elementAddress returns that of element i, which is at place. A list
// that was allocated all at once needs neither a load nor a bounds check for it.
func (d *packedDecoder) elementAddress(t *schema.Type, elem *node, place string) string {
	if _, isCounted := d.file.count(t); !isCounted {
		return address(place)
	}
	return fmt.Sprintf("(*%s)(unsafe.Add(elements, uintptr(i)*%s))", elem.goType, sizeofType(elem.goType))
}

// eachElement writes the loop over a list's elements, in which i is the index.
// They are allocated by all, given their number, or else for each batch.
func (d *packedDecoder) eachElement(t *schema.Type, all func(count string), batch, element func()) {
	x, counted := d.file.count(t)
	if !counted {
		d.branch("for l := " + d.file.listing(t) + "; !l.Done; {")
		d.call("", "d.Items(&l, p)")
		batch()
		d.branch("for i := l.From; i < l.To; i++ {")
		element()
		d.branch("}")
		d.branch("}")
		return
	}
	count := d.listCount(t, x, func(string) {})
	all(count)
	d.branch("for i := 0; i < " + count + "; i++ {")
	element()
	d.branch("}")
}

// listCount writes the reading of a list's length from the field x, and returns its
// variable. IfLong writes what else is to be done for one that is not taken on trust.
func (d *packedDecoder) listCount(t *schema.Type, x fixed, ifLong func(count string)) string {
	count := d.nested("count")
	d.p("%s = %s", count, d.field(x, "").as("int", x))
	d.flush()
	claim := func() {
		d.p("%s = d.Claim(p, %[1]s, %d)", count, t.ElemBits[d.rule])
		d.failIf(count+" < 0", "d", count)
		ifLong(count)
	}
	if t.ElemBits[d.rule] == 0 {
		claim()
	} else if x.sendable().Max > wire.Trusted {
		d.p("if %s > wire.Trusted {", count)
		claim()
		d.p("}")
	}
	return count
}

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
	outer := d.nested("outer")
	d.decodeIEHeader(c)
	d.call(outer, "d.Open(p)")
	d.findIE(c, ":=")
	if c.holder == "" {
		d.decodeIE(c, d.raw)
		d.call("", "d.Close(%s, p)", outer)
		return
	}
	begin := d.tryAndClose(outer, func() { d.decodeIE(c, d.raw) })
	d.endIE(c, outer+", "+begin)
}
