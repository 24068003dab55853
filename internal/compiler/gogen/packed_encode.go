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

func (p *packed) writeEncoder(r *routine) {
	s, e := r.composite, p.newEncoder(r.composite)
	switch {
	case s.bare:
		e.container(s.ies)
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
	signature := "func %s(e *wire.PackedWriter, " + r.receiver(true) + ", c wire.Cursor" + ownerParameters(s.owners) + ") wire.Cursor"
	if r.countsDepth() {
		outer := p.g.newFunction(nil)
		outer.p("c = e.Enter(c)")
		outer.p("if c.Pos >= 0 {")
		outer.p("c = %s_(e, v, c%s)", name, outer.ownerArguments(s.owners))
		outer.p("}")
		outer.p("e.Leave()")
		outer.p("return c")
		outer.finish(p.code, signature, name)
		name += "_"
	}
	e.finish(p.code, signature, name)
}

func (e *packedEncoder) value(n *node, place string) {
	e.checkToEncode(n, place)
	switch x, isFixed := e.file.fixed(n); {
	case isFixed:
		e.checkBounds(n, place, x)
		e.field(x, e.bits(n, place, x))
	case n.IsPredefinedIn(e.rule):
		e.predefined(n, place)
	case e.file.isFlat(n):
		for _, m := range n.composite.root {
			e.memberValue(m, place)
		}
	case e.isInline(n):
		e.list(n.Type, n.composite.elem, place)
	case n.composite != nil && n.composite.isGroup, n.goKind == goStruct && !e.indexed && place[0] != '*' && e.merges(n, place):
		e.record(n.composite, place)
	case n.goKind == goChoice && e.rule != asn1.OER && e.merges(n, place):
		e.mergedChoice(n.composite, place)
	case e.ownsContainer(n, place) && e.file.isChainWritable(n.composite.ies):
		e.p("{")
		e.usualContainer(n.composite.ies)
		e.branch("}")
	case n.composite != nil:
		r := e.file.encoders.of(n)
		e.valueCall("encode%s_%s(e, %s, c%s)", e.file.suffix, r.name, r.argument(n, place, true), e.ownerArguments(n.composite.owners))
	case n.goKind == goOpen:
		e.opened(func() { e.encodeOpen(n.open, n.interfaceAt(place), e.raw) })
	default:
		e.number(n, place, func() { e.valueCall("%s", e.primitive(n, place)) })
	}
}

// primitive returns the call that writes the value of n at place.
func (e *packedEncoder) primitive(n *node, place string) string {
	rule := e.rule
	size, value := sizeLiteral(n.SizeIn(rule)), convert(n.base, n.goType, place)
	switch n.goKind {
	case goInt, goBig:
		r := n.RangeIn(rule)
		_, isWide := e.file.wideSpan(n)
		switch least, span, native := n.rootIn(rule); {
		case native && rule != asn1.OER && r.Extensible && n.base == "int64":
			return fmt.Sprintf("e.Extensible(c, %s, %d, %d)", value, least, span)
		case isWide:
			lengthBits, _ := wire.WideField(span)
			return fmt.Sprintf("e.Wide(c, uint64(%s), %d, %d)", place, span, lengthBits)
		case native && rule != asn1.OER && !r.Extensible && least == 0:
			return fmt.Sprintf("e.Whole(c, uint64(%s), 0, %d)", place, span)
		case native && rule == asn1.APER && !r.Extensible:
			widest := fixed{least: least, span: span, width: (bits.Len64(span) + 7) &^ 7}
			if mayWrap(n, widest) {
				e.flush()
				e.checkBounds(n, place, widest)
				return fmt.Sprintf("e.Whole(c, %s, %d, %d)", tight(e.bits(n, place, widest)), least, span)
			}
		}
		return fmt.Sprintf("e.Integer(c, %s, %s)", asBig(n, place), e.g.integerRange(*r))
	case goEnum:
		return fmt.Sprintf("e.Enum(c, int64(%s), &%s)", place, e.g.enumeration(n.Enum))
	case goReal:
		return fmt.Sprintf("e.Real(c, %s, %d)", value, n.FloatBits)
	case goWord:
		return fmt.Sprintf("e.Word(c, uint64(%s), %d)", place, n.Size.Min)
	case goBits:
		return fmt.Sprintf("e.Bits(c, %s, %s, %t)", value, size, n.HasNamedBits())
	case goArray:
		return fmt.Sprintf("e.Octets(c, %s[:], %s)", parenthesize(place), size)
	case goBytes:
		if !isUnbounded(n.SizeIn(rule)) { // one without bounds is sent as an ANY is
			return fmt.Sprintf("e.Octets(c, %s, %s)", place, size)
		}
	case goText:
		return fmt.Sprintf("e.Text(c, %s, %s)", value, e.g.text(n.Type, n.SizeIn(rule)))
	case goOID:
		return fmt.Sprintf("e.OID(c, %s, %t)", value, n.Kind == schema.RelativeOID)
	}
	return "e.Any(c, " + place + ")"
}

// call writes a call that returns the next cursor, and may fail.
func (e *packedEncoder) call(format string, args ...any) {
	e.flush()
	e.p("c = "+format, args...)
	e.failIf("c.Pos < 0", "e", "c")
	e.forget()
}

// valueCall is call for one that writes a whole value. It has no test if that is the one given to lastValue.
func (e *packedEncoder) valueCall(format string, args ...any) {
	if e.untestedDepth == 0 || len(e.path) != e.untestedDepth || e.indexed {
		e.call(format, args...)
		return
	}
	e.flush()
	e.p("c = "+format, args...)
	e.forget()
}

// opened writes body within an open type.
func (e *packedEncoder) opened(body func()) {
	start := e.temp(fmt.Sprintf("start%d_%d", e.depth, len(e.path)))
	if e.rule == asn1.APER && e.alignment != unaligned { // then the octet for the length joins the run
		e.field(flags(8, true), "0")
		e.flush()
	} else {
		e.flush()
		e.p("c = e.Open(c)")
	}
	e.p("%s = c", start)
	e.alignment = 0
	if e.rule == asn1.UPER {
		e.forget()
	}
	body()
	e.flush()
	e.p("c = e.Close(%s, c)", start)
	e.forget()
}

func (e *packedEncoder) raw(expr string) {
	e.call("e.Raw(c, %s)", expr)
}

func (e *packedEncoder) record(s *composite, v string) {
	e.complete(s)
	var added []string
	for i, chunk := range slices.Collect(slices.Chunk(s.additions, 64)) {
		var conditions []string
		for _, m := range chunk {
			conditions = append(conditions, e.isSent(m, v, ""))
		}
		added = append(added, e.temp(fmt.Sprint("added", i)))
		e.mask(added[i], conditions, false)
	}
	present := map[*member]presenceBit{}
	for i, chunk := range slices.Collect(slices.Chunk(s.preamble(), maskBits)) {
		mask := e.maskName(s, i)
		var conditions []string
		for k, m := range chunk {
			present[m] = presenceBit{mask, len(chunk) - 1 - k}
			switch {
			case m != nil:
				conditions = append(conditions, e.isSent(m, v, ""))
			case added != nil:
				conditions = append(conditions, strings.Join(added, "|")+" != 0 || v.Unknown_ != nil && v.Unknown_.HasAdditions()")
			default:
				conditions = append(conditions, "v.Unknown_ != nil && v.Unknown_.HasAdditions()")
			}
		}
		e.mask(mask, conditions, true)
		e.field(flags(len(chunk), false), mask)
	}
	if e.rule == asn1.OER {
		e.align()
	}
	for _, m := range s.root {
		switch x, runnable := e.file.isRunnable(m); {
		case !m.isOptional():
			e.memberValue(m, v)
		case runnable:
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

func (e *packedEncoder) additions(s *composite, added []string) {
	if len(s.additions) == 0 {
		e.p("c = e.OnlyUnknownAdditions(c, v.Unknown_)")
		return
	}
	e.call("e.Bitmap(%s)", strings.Join(append([]string{"c", fmt.Sprint(len(s.additions)), "v.Unknown_"}, added...), ", "))
	for i, m := range s.additions {
		e.branch("if " + presenceBit{added[i/64], i % 64}.test() + " {")
		e.opened(func() { e.memberValue(m, "*v") })
		e.branch("}")
	}
	e.p("c = e.UnknownAdditions(c, v.Unknown_)")
}

func (e *packedEncoder) choice(s *composite) {
	index, _ := e.file.whole(0, uint64(len(s.root)-1))
	e.encodeAlternatives(func(m *member, value func()) {
		switch {
		case e.rule == asn1.OER:
			e.p("c = e.Tag(c, %s)", e.file.alternativeTag(m))
		case m.field.Addition:
			e.p("c = e.AddedAlternative(c, %d)", slices.Index(s.additions, m))
		default:
			e.field(flags(boolToInt(s.t.Extensible), false), "0")
			e.field(index, fmt.Sprint(slices.Index(s.root, m)))
		}
		if m.field.Addition {
			e.opened(value)
		} else {
			value()
		}
		e.end()
	})
	e.p("return e.OtherAlternative(c, %d, %s)", len(s.additions), s.unknownOrNil(""))
}

// mergedChoice writes the CHOICE at place, which is not extensible. The run at hand goes on into each alternative.
func (e *packedEncoder) mergedChoice(s *composite, place string) {
	index, _ := e.file.whole(0, uint64(len(s.root)-1))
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
	e.fail("e", "e.OtherAlternative(c, 0, nil)")
	e.p("%s:", done)
	e.p("}")
}

func (e *packedEncoder) list(t *schema.Type, elem *node, place string) {
	e.eachElement(t, "len("+place+")", func() {
		e.element(func() { e.value(elem, parenthesize(place)+"[i]") })
	})
}

// eachElement writes a list's length and the loop over its elements, in which i is the index.
func (e *packedEncoder) eachElement(t *schema.Type, count string, element func()) {
	x, counted := e.file.count(t)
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
	e.field(x, lessLeast(count, x))
	e.branch("for i := 0; i < " + count + "; i++ {")
	element()
	e.branch("}")
}

func (e *packedEncoder) container(c *container) {
	if e.file.isChainWritable(c) {
		e.usualContainer(c)
		e.end()
		return
	}
	e.startIEs(c)
	element := func() {
		e.encodeIEHeader(c)
		e.opened(func() { e.encodeIE(c, e.raw) })
	}
	if c.isSingle() {
		element()
	} else {
		e.eachElement(c.t, "ies.Count", element)
	}
	e.end()
}
