package gogen

import (
	"fmt"

	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// A berDecoder writes a function that reads BER or DER.
type berDecoder struct {
	*function
	file   *ber
	frames int  // how many constructed values it is within
	loaded bool // whether head is that of the value at p
}

func (b *ber) newDecoder(self *composite) *berDecoder {
	d := &berDecoder{function: b.g.newFunction(self), file: b}
	d.coder = d
	d.coallocs = b.coallocs
	d.untidy = true // gofmt spaces a sum by where it stands
	return d
}

func (d *berDecoder) branch(line string)    { d.p("%s", line) }
func (d *berDecoder) refuse(string, string) { panic("gogen: a decoder refuses nothing") }

func (b *ber) writeDecoder(r *routine) {
	s, d := r.composite, b.newDecoder(r.composite)
	coalloc := d.coallocParameter(r)
	if r.countsDepth() {
		d.checkMemory()
	}
	switch {
	case s.isChoice():
		d.parameters = []string{"head"}
		d.loaded = true
		d.choice(s)
	case s.bare:
		d.entered(ownHeader, func() { d.container(s.ies) })
	case s.elem != nil:
		d.entered(ownHeader, func() { d.list(r.t, s.elem) })
	case s.t.Kind == schema.Set:
		d.entered(ownHeader, func() { d.set(s) })
	default:
		d.entered(ownHeader, func() { d.sequence(s) })
	}
	d.p("return p")
	header := ", own wire.Tag, start int, length uint32"
	if s.isChoice() {
		header = ", head uint32"
	}
	d.finish(b.code, "func decodeBER_%s(d *wire.BERReader, %s, p int%s%s) int", r.name, r.receiver(false), header+coalloc, ownerParameters(s.owners))
}

// call writes a call that returns the next position, after a result if there is one.
func (d *berDecoder) call(result, format string, args ...any) {
	d.decodingCall(result, fmt.Sprintf(format, args...))
	d.loaded = false
}

// entered writes body within a constructed value.
func (d *berDecoder) entered(h header, body func()) {
	d.frames++
	frame := d.temp(fmt.Sprint("frame", d.frames))
	if h.length == noShortLength {
		d.call(frame, "d.Enter(p, %s)", h.tag)
	} else {
		d.p("if d.CanEnter(%s, %s) {", h.start, h.length)
		d.p("%s, p = d.EnterTo(%s), %s", frame, h.end(), h.start)
		d.p("} else {")
		d.call(frame, "d.EnterLong(p, %s)", h.arguments())
		d.p("}")
	}
	body()
	d.p("if d.CanLeave(p) {")
	d.p("d.LeaveTo(%s)", frame)
	d.p("} else {")
	d.call("", "d.Leave(%s, p)", frame)
	d.p("}")
	d.frames--
}

// tagged writes body within explicit tags.
func (d *berDecoder) tagged(tags []wire.Tag, body func()) {
	if len(tags) == 0 {
		body()
		return
	}
	d.entered(d.header(tags[0], constructed), func() { d.tagged(tags[1:], body) })
}

func (d *berDecoder) value(n *node, place string) {
	checked := n.Checks != nil && n.ChecksOnDecoding()
	at := ""
	if checked {
		at = d.nested("at")
		d.p("%s = p", at)
	}
	d.tagged(n.ExplicitTags(), func() {
		switch {
		case n.composite != nil:
			d.callRoutine(n, place)
		case n.goKind == goOpen:
			checkpoint := d.checkpoint()
			d.try(func() { d.decodeOpen(n.open, n.interfaceAt(place), d.raw) })
			d.salvageOpen(n.interfaceAt(place), "d.Salvage("+checkpoint+")")
		default:
			d.leaf(n, place)
			d.markEmpty(n, place)
		}
	})
	d.coalloc = coallocPointer{}
	if checked {
		d.checkDecoded(n, place, at)
	}
}

func (d *berDecoder) callRoutine(n *node, place string) {
	header := "head"
	if tag, ok := ownTag(n.Type); ok {
		header = d.header(tag, constructed).arguments()
	} else {
		d.load()
	}
	r := d.file.routines.of(n)
	d.call("", "decodeBER_%s(d, %s, p, %s%s)", r.name, r.argument(n, place, false), header+d.coallocArgument(r), d.ownerArguments(n.composite.owners))
}

// checkpoint writes the saving of what the reader needs to salvage the open type at p, and returns its variable.
func (d *berDecoder) checkpoint() string {
	name := d.nested("checkpoint")
	d.p("%s = d.Checkpoint(p)", name)
	return name
}

func (d *berDecoder) raw() string {
	d.call(d.temp("raw"), "d.Raw(p)")
	return "raw"
}

func (d *berDecoder) list(t *schema.Type, elem *node) {
	count := d.countElements(t)
	var elementCoalloc coallocPointer
	// Input that is cut short can have fewer elements than the type allows.
	d.allocateList(elem, "*v", count, true, func() {
		elementCoalloc = d.allocateElements(elem, count, d.coalloc)
		d.p("*v = %s", d.sliceElements(elem, count))
	})
	d.p("for i := range %s {", count)
	d.element(func() {
		if elem.layout().hasPointers() {
			d.checkMemory()
		}
		d.coalloc = elementCoalloc
		d.value(elem, "(*v)[i]")
	})
	d.p("}")
}

// countElements writes the counting of the list that has been entered, and returns the count's variable.
func (d *berDecoder) countElements(t *schema.Type) string {
	count := d.temp("count")
	countAny := func() {
		d.call(count, "d.Count(p, %s, %t)", sizeLiteral(t.NonExtensibleSize), t.Kind == schema.SetOf)
	}
	if !t.NonExtensibleSize.Holds(1) {
		countAny()
		return count
	}
	d.p("%s = 1", count)
	d.p("if !d.HasOneValue(p) {")
	countAny()
	d.p("}")
	return count
}

func (d *berDecoder) container(c *container) {
	d.startDecodingIEs(c)
	d.coalloc = coallocPointer{}
	contents := func() {
		d.decodeIEHeader(c)
		d.tagged(c.value().Type.Tags, func() {
			d.findIE(c, ":=")
			if c.holder == "" {
				d.decodeIE(c, d.raw)
				return
			}
			checkpoint := d.checkpoint()
			d.try(func() { d.decodeIE(c, d.raw) })
			d.endIE(c, checkpoint)
		})
	}
	if c.isSingle() {
		contents()
		return
	}
	count := d.countElements(c.t)
	d.expectIEs(count)
	d.p("for range %s {", count)
	d.tagged(c.element.Tags, contents)
	d.p("}")
	d.finishIEs(c)
}
