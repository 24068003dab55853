package gogen

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// writeEncoder writes the encoding function of a routine.
func (p *packedFile) writeEncoder(r *routine) {
	s := r.composite
	e := p.newEncoder(s)
	switch {
	case s.isContainer:
		e.container(s.ies)
		e.end()
	case s.elem != nil:
		e.list(r.t, s.elem, "v")
		e.end()
	case s.isChoice():
		e.choice(s)
	default:
		e.record(s, "*v")
		e.end()
	}

	name := "encode" + p.suffix + "_" + r.name
	parameters := r.receiver(true) + ", c wire.Cursor" + ownerParameters(s.owners)
	signature := "func %s(e *wire.PackedWriter, " + parameters + ") wire.Cursor"
	if r.countsDepth() {
		// The body has many return statements, so a wrapper counts the depth around it.
		wrapper := p.g.newFunction(nil)
		wrapper.p("c = e.Enter(c)")
		wrapper.p("if c.Pos >= 0 {")
		wrapper.p("c = %s_(e, v, c%s)", name, wrapper.ownerArguments(s.owners))
		wrapper.p("}")
		wrapper.p("e.Leave()")
		wrapper.p("return c")
		wrapper.finish(p.code, signature, name)
		name += "_"
	}
	e.finish(p.code, signature, name)
}

// value writes the tests of the value of n at place, and its encoding in the fastest form that suits it.
func (e *packedEncoder) value(n *node, place string) {
	e.checkToEncode(n, place)
	x, isFixed := e.file.fixedFieldOf(n)
	switch {
	case isFixed:
		e.checkBounds(n, place, x)
		e.field(x, e.fieldBits(n, place, x))
	case n.IsPredefinedIn(e.rule):
		e.predefined(n, place)
	case n.composite != nil:
		e.compositeValue(n, place)
	case n.goKind == goOpen:
		e.inOpenType(func() { e.encodeOpen(n.open, n.interfaceAt(place), e.writeRaw) })
	default:
		e.number(n, place, func() { e.valueCall("%s", e.primitive(n, place)) })
	}
}

// compositeValue writes the encoding of a list, a struct or a CHOICE: in this function if possible, or else as a call.
func (e *packedEncoder) compositeValue(n *node, place string) {
	s := n.composite
	switch {
	case e.file.isFlat(n):
		for _, m := range s.root {
			e.memberValue(m, place)
		}
	case e.isInline(n):
		e.list(n.Type, s.elem, place)
	case s.isGroup:
		e.record(s, place)
	case e.merges(n, place):
		e.merged += len(s.members)
		if n.goKind == goChoice {
			e.mergedChoice(s, place)
		} else {
			e.record(s, place)
		}
	case e.ownsContainer(n, place) && e.file.isChainWritable(s.ies):
		e.p("{")
		e.ieChain(s.ies)
		e.branch("}")
	default:
		r := e.file.encoders.of(n)
		e.valueCall("encode%s_%s(e, %s, c%s)", e.file.suffix, r.name, r.argument(n, place, true), e.ownerArguments(s.owners))
	}
}

// primitive returns the writer's call for a scalar that is no fixed field.
// It may first write a test of the value, as integer does.
func (e *packedEncoder) primitive(n *node, place string) string {
	size := n.SizeIn(e.rule)
	value := convert(n.base, n.goType, place)
	switch n.goKind {
	case goInt, goBig:
		return e.integer(n, place)
	case goEnum:
		return fmt.Sprintf("e.Enum(c, int64(%s), &%s)", place, e.g.enumeration(n.Enum))
	case goReal:
		return fmt.Sprintf("e.Real(c, %s, %d)", value, n.FloatBits)
	case goWord:
		return fmt.Sprintf("e.Word(c, uint64(%s), %d)", place, n.Size.Min)
	case goBits:
		return fmt.Sprintf("e.Bits(c, %s, %s, %t)", value, sizeLiteral(size), n.HasNamedBits())
	case goArray:
		return fmt.Sprintf("e.Octets(c, %s[:], %s)", parenthesize(place), sizeLiteral(size))
	case goBytes:
		if !isUnbounded(size) { // one without bounds is sent like an ANY
			return fmt.Sprintf("e.Octets(c, %s, %s)", place, sizeLiteral(size))
		}
	case goText:
		return fmt.Sprintf("e.Text(c, %s, %s)", value, e.g.textVariable(n.Type, size))
	case goOID:
		return fmt.Sprintf("e.OID(c, %s, %t)", value, n.Kind == schema.RelativeOID)
	}
	return "e.Any(c, " + place + ")"
}

// integer is the part of primitive for an INTEGER. If mayWrap holds for the number, it also writes
// the test of its bounds.
func (e *packedEncoder) integer(n *node, place string) string {
	r := n.RangeIn(e.rule)
	least, span, hasRoot := n.rootIn(e.rule)
	hasRootInPER := hasRoot && e.rule != asn1.OER
	_, isWide := e.file.wideSpan(n)
	switch {
	case hasRootInPER && r.Extensible && n.base == "int64":
		return fmt.Sprintf("e.Extensible(c, %s, %d, %d)", convert(n.base, n.goType, place), least, span)
	case isWide:
		lengthBits, _ := wire.WideField(span)
		return fmt.Sprintf("e.Wide(c, uint64(%s), %d, %d)", place, span, lengthBits)
	case hasRootInPER && !r.Extensible && least == 0:
		return fmt.Sprintf("e.Whole(c, uint64(%s), 0, %d)", place, span)
	case hasRoot && e.rule == asn1.APER && !r.Extensible:
		widest := fixedField{least: least, span: span, width: roundUp(bits.Len64(span), 8)}
		if mayWrap(n, widest) {
			e.flush()
			e.checkBounds(n, place, widest)
			return fmt.Sprintf("e.Whole(c, %s, %d, %d)", compact(e.fieldBits(n, place, widest)), least, span)
		}
	}
	return fmt.Sprintf("e.Integer(c, %s, %s)", asBig(n, place), e.g.integerRange(*r))
}

// call ends the run, and writes a call that returns the next cursor, with the test for a failure.
func (e *packedEncoder) call(format string, args ...any) {
	e.flush()
	e.p("c = "+format, args...)
	e.failIf("c.Pos < 0", "c")
	e.forgetAlignment()
}

// valueCall is like call, for a call that writes a whole value. It leaves out the test if that
// value is the one given to untestedValue.
func (e *packedEncoder) valueCall(format string, args ...any) {
	if e.untestedDepth == 0 || len(e.path) != e.untestedDepth || e.inElement {
		e.call(format, args...)
		return
	}
	e.flush()
	e.p("c = "+format, args...)
	e.forgetAlignment()
}

// inOpenType writes body inside an open type.
//
// The length comes first, but is not known yet. So the code leaves one octet for it, and encodes
// the value in place. The writer's Close fills in the length, and moves the value only if the
// length needs more octets.
func (e *packedEncoder) inOpenType(body func()) {
	start := e.temp(fmt.Sprintf("start%d_%d", e.depth, len(e.path)))
	if e.rule == asn1.APER && e.alignment != unaligned { // the octet for the length can join the run
		e.field(rawBitsField(8, true), "0")
		e.flush()
	} else {
		e.flush()
		e.p("c = e.Open(c)")
	}
	e.p("%s = c", start)
	e.alignment = 0
	if e.rule == asn1.UPER {
		e.forgetAlignment()
	}
	body()
	e.flush()
	e.p("c = e.Close(%s, c)", start)
	e.forgetAlignment()
}

// writeRaw writes the encoding of an asn1.Raw as the contents of an open type.
func (e *packedEncoder) writeRaw(expr string) {
	e.call("e.Raw(c, %s)", expr)
}

// record writes the encoding of the SEQUENCE, SET or group in the struct v.
func (e *packedEncoder) record(s *composite, v string) {
	e.completeDerived(s)
	added := e.additionMasks(s, v)
	present := e.preamble(s, v, added)
	for _, m := range s.root {
		x, joinsRun := e.file.optionalRunField(m)
		switch {
		case !m.isOptional():
			e.memberValue(m, v)
		case joinsRun:
			e.within(m.name, func() { e.optionalField(m, v, x, present[m]) })
		default:
			e.branch("if " + present[m].test() + " {")
			e.memberValue(m, v)
			e.branch("}")
		}
	}

	if s.t.Extensible && !s.isGroup {
		e.branch("if " + present[nil].test() + " {")
		e.additions(s, added)
		e.branch("}")
	}
}

// additionBits is the number of additions whose presence bits one variable holds.
const additionBits = 64

// additionMasks writes code that finds which extension additions are sent, and returns the
// variables with their bits. It comes before the preamble, since the extension bit depends on it.
func (e *packedEncoder) additionMasks(s *composite, v string) (added []string) {
	for chunk := range slices.Chunk(s.additions, additionBits) {
		var conditions []string
		for _, m := range chunk {
			conditions = append(conditions, e.isSent(m, v, ""))
		}
		mask := e.temp(fmt.Sprint("added", len(added)))
		e.setMask(mask, conditions, false)
		added = append(added, mask)
	}
	return added
}

// preamble writes the presence bits of s. It returns the bit of each optional member, and under nil the extension bit.
func (e *packedEncoder) preamble(s *composite, v string, added []string) map[*member]presenceBit {
	isExtended := "v.Unknown_ != nil && v.Unknown_.HasAdditions()"
	if added != nil {
		isExtended = strings.Join(added, "|") + " != 0 || " + isExtended
	}

	present := map[*member]presenceBit{}
	for i, chunk := range slices.Collect(slices.Chunk(s.preamble(), maskBits)) {
		mask := e.maskName(s, i)
		var conditions []string
		for k, m := range chunk {
			present[m] = presenceBit{mask, len(chunk) - 1 - k}
			if m == nil {
				conditions = append(conditions, isExtended)
			} else {
				conditions = append(conditions, e.isSent(m, v, ""))
			}
		}
		e.setMask(mask, conditions, true)
		e.field(rawBitsField(len(chunk), false), mask)
	}
	if e.rule == asn1.OER {
		e.align()
	}
	return present
}

// additions writes the bitmap of the extension additions, each known one in an open type, and then the unknown ones.
func (e *packedEncoder) additions(s *composite, added []string) {
	if len(s.additions) == 0 {
		e.p("c = e.OnlyUnknownAdditions(c, v.Unknown_)")
		return
	}
	e.call("e.Bitmap(c, %d, v.Unknown_, %s)", len(s.additions), strings.Join(added, ", "))
	for i, m := range s.additions {
		present := presenceBit{added[i/additionBits], i % additionBits}
		e.branch("if " + present.test() + " {")
		e.inOpenType(func() { e.memberValue(m, "*v") })
		e.branch("}")
	}
	e.p("c = e.UnknownAdditions(c, v.Unknown_)")
}

// choice writes the whole body of a CHOICE's encoder. Each alternative ends with a return.
func (e *packedEncoder) choice(s *composite) {
	e.encodeAlternatives(func(m *member, value func()) {
		switch {
		case e.rule == asn1.OER:
			e.p("c = e.Tag(c, %s)", e.file.alternativeTag(m))
		case m.field.Addition:
			e.p("c = e.AddedAlternative(c, %d)", slices.Index(s.additions, m))
		default:
			if s.t.Extensible {
				e.field(rawBitsField(1, false), "0")
			}
			e.field(e.file.indexField(s), fmt.Sprint(slices.Index(s.root, m)))
		}
		if m.field.Addition {
			e.inOpenType(value)
		} else {
			value()
		}
		e.end()
	})
	e.p("return e.OtherAlternative(c, %d, %s)", len(s.additions), s.unknownOrNil(""))
}

// mergedChoice writes the encoding of the CHOICE at place inside another composite's function. The
// CHOICE is not extensible.
//
// The current run continues into each case, so the index and the alternative are stored together
// with the fields before them. A case that succeeds jumps over the failure that follows the switch.
func (e *packedEncoder) mergedChoice(s *composite, place string) {
	index := e.file.indexField(s)
	e.spill()
	run, alignment := e.run, e.alignment
	e.labels++
	done := fmt.Sprint("done", e.labels)

	e.p("{")
	e.p("switch a := %s.(type) {", dot(place, "Alt"))
	for i, m := range s.root {
		e.p("case *%s:", m.node.goType)
		e.p("if a == nil {")
		e.p("break")
		e.p("}")
		e.run, e.alignment = run, alignment
		e.field(index, fmt.Sprint(i))
		e.within(m.name, func() { e.value(m.node, "*a") })
		e.branch("goto " + done)
	}
	e.p("}")
	e.fail("e.OtherAlternative(c, 0, nil)")
	e.p("%s:", done)
	e.p("}")
}

// list writes the encoding of the slice at place.
func (e *packedEncoder) list(t *schema.Type, elem *node, place string) {
	e.eachElement(t, "len("+place+")", func() {
		e.element(func() { e.value(elem, parenthesize(place)+"[i]") })
	})
}

// eachElement writes a list's length and the loop over its elements, in which i is the index.
func (e *packedEncoder) eachElement(t *schema.Type, count string, element func()) {
	x, counted := e.file.countField(t)
	if !counted {
		e.branch("for l := " + e.file.listing(t) + "; !l.Done; {")
		e.call("e.Items(&l, c, %s)", count)
		e.branch("for i := l.From; i < l.To; i++ {")
		element()
		e.branch("}")
		e.branch("}")
		return
	}
	e.checkSize(count, t.Size, x.sendable())
	e.field(x, minusLeast(count, x))
	e.branch("for i := 0; i < " + count + "; i++ {")
	element()
	e.branch("}")
}

// container writes the encoder of a container of IEs.
func (e *packedEncoder) container(c *container) {
	if e.file.isChainWritable(c) {
		e.ieChain(c)
		return
	}
	e.startEncodingIEs(c)
	element := func() {
		e.encodeIEHeader(c)
		e.inOpenType(func() { e.encodeIE(c, e.writeRaw) })
	}
	if c.isSingle() {
		element()
	} else {
		e.eachElement(c.t, "ies.Count", element)
	}
}
