package gogen

import (
	"fmt"

	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// A berDecoder writes a function that reads BER or DER. Positions are in octets.
type berDecoder struct {
	*decoder
	file         *berFile
	frames       int  // how many constructed values are open at this point of the function
	isHeadLoaded bool // whether the variable head belongs to the value at p
}

func (b *berFile) newDecoder(self *composite) *berDecoder {
	d := &berDecoder{decoder: b.g.newDecoder(self, b.coallocs), file: b}
	d.coder = d
	d.needsGofmt = true // the spaces that gofmt puts in a sum depend on the expression around it
	return d
}

// branch writes the line. BER has no runs to end.
func (d *berDecoder) branch(line string) { d.p("%s", line) }

// writeDecoder writes the decoding function of a routine.
//
// Each use of a type may give it another tag. So the caller compares the tag, and passes the
// result as a header. A CHOICE has no tag of its own, and gets the head that the caller loaded.
func (b *berFile) writeDecoder(r *routine) {
	s := r.composite
	d := b.newDecoder(s)
	coallocParameter := d.coallocParameter(r)
	if r.countsDepth() {
		d.checkMemory()
	}

	headerParameters := ", own wire.Tag, start int, length uint32"
	switch {
	case s.isChoice():
		headerParameters = ", head uint32"
		d.parameters = []string{"head"}
		d.isHeadLoaded = true
		d.choice(s)
	case s.isContainer:
		d.inConstructed(ownHeader, func() { d.container(s.ies) })
	case s.elem != nil:
		d.inConstructed(ownHeader, func() { d.list(r.t, s.elem) })
	case s.t.Kind == schema.Set:
		d.inConstructed(ownHeader, func() { d.set(s) })
	default:
		d.inConstructed(ownHeader, func() { d.sequence(s) })
	}
	d.p("return p")

	rest := headerParameters + coallocParameter + ownerParameters(s.owners)
	d.finish(b.code, "func decodeBER_%s(d *wire.BERReader, %s, p int%s) int", r.name, r.receiver(false), rest)
}

// call writes a call of the reader, with the test of its position. If result is not empty, the
// call's first result is stored there.
func (d *berDecoder) call(result, format string, args ...any) {
	d.decodingCall(result, fmt.Sprintf(format, args...))
	d.isHeadLoaded = false
}

// inConstructed writes code that enters the constructed value with the header h, then body, and
// then code that leaves it. A value with a short, definite length needs no call for either.
func (d *berDecoder) inConstructed(h header, body func()) {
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

// inTags writes body inside explicit tags, of which the first is the outermost.
func (d *berDecoder) inTags(tags []wire.Tag, body func()) {
	if len(tags) == 0 {
		body()
		return
	}
	d.inConstructed(d.header(tags[0], constructed), func() { d.inTags(tags[1:], body) })
}

// value writes the decoding of a value of n into place, with its tags and the tests of its constraints.
func (d *berDecoder) value(n *node, place string) {
	isChecked := n.Checks != nil && n.ChecksOnDecoding()
	at := ""
	if isChecked {
		at = d.nestedTemp("at")
		d.p("%s = p", at)
	}

	d.inTags(n.ExplicitTags(), func() {
		switch {
		case n.composite != nil:
			d.callRoutine(n, place)
		case n.goKind == goOpen:
			d.open(n.open, n.interfaceAt(place))
		default:
			d.leaf(n, place)
			d.markEmpty(n, place)
		}
	})
	d.coalloc = coallocPointer{}

	if isChecked {
		d.checkDecoded(n, place, at)
	}
}

// open writes the decoding of an open type whose key selects its type.
func (d *berDecoder) open(o *openType, place string) {
	checkpoint := d.checkpoint()
	d.try(func() { d.decodeOpen(o, place, d.readRaw) })
	d.salvageOpen(place, "d.Salvage("+checkpoint+")")
}

// callRoutine writes the call that decodes the composite n into place.
func (d *berDecoder) callRoutine(n *node, place string) {
	header := "head"
	if tag, ok := ownTag(n.Type); ok {
		header = d.header(tag, constructed).arguments()
	} else {
		d.loadHead()
	}
	r := d.file.routines.of(n)
	rest := header + d.coallocArgument(r) + d.ownerArguments(n.composite.owners)
	d.call("", "decodeBER_%s(d, %s, p, %s)", r.name, r.argument(n, place, false), rest)
}

// checkpoint writes code that saves what the reader needs to skip the open type at p if it is
// broken. It returns the variable.
func (d *berDecoder) checkpoint() string {
	name := d.nestedTemp("checkpoint")
	d.p("%s = d.Checkpoint(p)", name)
	return name
}

// readRaw writes the reading of the next value as octets, and returns their variable.
func (d *berDecoder) readRaw() string {
	d.call(d.temp("raw"), "d.Raw(p)")
	return "raw"
}

// list writes the decoding of the contents of a SEQUENCE OF or a SET OF into v.
func (d *berDecoder) list(t *schema.Type, elem *node) {
	count := d.countElements(t)
	var elementCoalloc coallocPointer
	// Truncated input can give a count of zero, even if the type does not allow that.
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

// countElements writes code that counts the elements of the list that was just entered, and returns
// the variable. BER does not send the count, but knowing it lets the list be allocated once. A list
// of one element is common, and has a quicker test.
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

// container writes the decoding of the contents of a container of IEs.
func (d *berDecoder) container(c *container) {
	d.startDecodingIEs(c)
	d.coalloc = coallocPointer{}
	contents := func() {
		d.decodeIEHeader(c)
		d.inTags(c.value().Type.Tags, func() {
			d.findIE(c)
			if c.holder == "" {
				d.decodeIE(c, d.readRaw)
				return
			}
			checkpoint := d.checkpoint()
			d.try(func() { d.decodeIE(c, d.readRaw) })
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
	d.inTags(c.element.Tags, contents)
	d.p("}")
	d.finishIEs(c)
}
