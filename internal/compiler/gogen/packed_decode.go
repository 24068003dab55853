package gogen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

func (p *packed) writeDecoder(r *routine) {
	s, d := r.composite, p.newDecoder(r.composite)
	coallocParameter := d.coallocParameter(r)
	switch {
	case s.bare && p.hasUsualHeader(s.ies):
		d.usualContainer(s)
	case s.bare:
		d.container(s.ies)
	case s.elem != nil:
		d.list(r.t, s.elem, "*v")
	case s.isChoice() && p.rule == asn1.OER:
		d.taggedChoice(s)
	case s.isChoice():
		d.choice(s, d.alternatives(s, "*v"))
	default:
		d.record(s, "*v")
	}
	d.end()
	name := "decode" + p.suffix + "_" + r.name
	signature := "func %s(d *wire.PackedReader, " + r.receiver(false) + ", p int" + coallocParameter + ownerParameters(s.owners) + ") int"
	if r.countsDepth() {
		outer := p.g.newFunction(nil)
		outer.p("p = d.Enter(p)")
		outer.p("if p >= 0 {")
		outer.p("p = %s_(d, v, p%s)", name, outer.ownerArguments(s.owners))
		outer.p("}")
		outer.p("d.Leave()")
		outer.p("return p")
		outer.finish(p.code, signature, name)
		name += "_"
	}
	d.finish(p.code, signature, name)
}

func (d *packedDecoder) value(n *node, place string) {
	checked := n.Checks != nil && n.ChecksOnDecoding()
	at := ""
	if checked {
		d.flush()
		at = d.temp(fmt.Sprintf("at%d_%d", d.depth, len(d.path)))
		d.p("%s = p", at)
	}
	switch x, isFixed := d.file.fixed(n); {
	case isFixed:
		d.store(n, place, x, d.field(x, ""))
	case n.IsPredefinedIn(d.rule):
		d.predefined(n, place)
	case d.file.isFlat(n):
		for _, m := range n.composite.root {
			d.memberValue(m, place)
		}
	case d.isInline(n):
		d.list(n.Type, n.composite.elem, place)
	case n.composite != nil && n.composite.isGroup:
		d.record(n.composite, place)
	case n.goKind == goStruct && d.merges(n, place):
		d.record(n.composite, place)
	case n.goKind == goChoice && d.rule != asn1.OER && d.merges(n, place):
		d.choice(n.composite, d.alternatives(n.composite, place))
	case d.ownsContainer(n, place) && d.file.hasUsualHeader(n.composite.ies):
		d.branch("{")
		d.usualContainer(n.composite)
		d.branch("}")
	case n.composite != nil:
		r := d.file.decoders.of(n)
		d.valueCall(n, "", "decode%s_%s(d, %s, p%s%s)", d.file.suffix, r.name, r.argument(n, place, false), d.coallocArgument(r), d.ownerArguments(n.composite.owners))
	case n.goKind == goOpen:
		d.open(n.open, n.interfaceAt(place))
	case n.goKind == goArray:
		d.call("", "d.Array(p, %s[:])", parenthesize(place))
	default:
		temp, call := d.primitive(n)
		general := func() { d.valueCall(n, d.temp(temp), "%s", call) }
		d.number(n, temp, general)
		d.p("%s = %s", place, d.converted(n, temp))
		d.markEmpty(n, place)
	}
	d.coalloc = coallocPointer{}
	if checked {
		d.flush()
		d.checkDecoded(n, place, at)
	}
}

// primitive returns the call that reads n, and the variable for its result.
func (d *packedDecoder) primitive(n *node) (temp, call string) {
	rule := d.rule
	size := sizeLiteral(n.SizeIn(rule))
	switch n.goKind {
	case goInt, goBig:
		r := n.RangeIn(rule)
		_, isWide := d.file.wideSpan(n)
		switch least, span, native := n.rootIn(rule); {
		case native && rule != asn1.OER && r.Extensible && n.base == "int64":
			return "n", fmt.Sprintf("d.Extensible(p, %d, %d)", least, span)
		case isWide:
			lengthBits, mostOctets := wire.WideField(span)
			return "u", fmt.Sprintf("d.Wide(p, 0, %d, %d, %d)", span, lengthBits, mostOctets)
		case native && rule != asn1.OER && !r.Extensible && least == 0:
			return "u", fmt.Sprintf("d.Whole(p, 0, %d)", span)
		case n.goKind == goBig:
			return "big", fmt.Sprintf("d.Integer(p, %s)", d.g.integerRange(*r))
		case n.base == "uint64" && !r.Extensible:
			return "u", fmt.Sprintf("d.Uint64(p, %s)", d.g.integerRange(*r))
		}
		return "n", fmt.Sprintf("d.Int64(p, %s)", d.g.integerRange(*r))
	case goEnum:
		return "n", fmt.Sprintf("d.Enum(p, &%s)", d.g.enumeration(n.Enum))
	case goReal:
		return "real", fmt.Sprintf("d.Real(p, %d)", n.FloatBits)
	case goWord:
		return "u", fmt.Sprintf("d.Word(p, %d)", n.Size.Min)
	case goBits:
		return "bits", "d.Bits(p, " + size + ")"
	case goBytes:
		if !isUnbounded(n.SizeIn(rule)) { // one without bounds is sent as an ANY is
			return "data", "d.Octets(p, " + size + ")"
		}
	case goText:
		return "s", "d.Text(p, " + d.g.text(n.Type, n.SizeIn(rule)) + ")"
	case goOID:
		return "oid", fmt.Sprintf("d.OID(p, %t)", n.Kind == schema.RelativeOID)
	}
	return "data", "d.Any(p)"
}

// converted returns a variable that has been read as the Go type of n.
func (d *packedDecoder) converted(n *node, temp string) string {
	// An extensible range on a narrower type can send what the Go type cannot hold.
	if temp == "n" && n.goKind == goInt && n.base != "int64" && n.Range.Extensible {
		lost := fmt.Sprintf("int64(%s(n)) != n", n.base)
		if n.base == "uint64" {
			lost = "n < 0"
		}
		d.failIf(lost, "d", fmt.Sprintf("d.Breach(p, %q)", n.NonExtensibleRange.String()))
	}
	return convert(n.goType, tempTypes[temp], temp)
}

// call writes a call that returns the next position, after a result if there is one.
func (d *packedDecoder) call(result, format string, args ...any) {
	d.flush()
	d.decodingCall(result, fmt.Sprintf(format, args...))
	d.forget()
}

// valueCall is call for one that reads the whole of n. If that is all there is in an
// open type, the call needs no test: whatever leaves the open type sees a failed position.
func (d *packedDecoder) valueCall(n *node, result, format string, args ...any) {
	if d.attempt == nil || d.where() != "" || d.indexed || n.Checks != nil {
		d.call(result, format, args...)
		return
	}
	d.flush()
	if result != "" {
		result += ", "
	}
	d.p("%sp = %s", result, fmt.Sprintf(format, args...))
	d.forget()
}

// open writes the decoding of an open type whose key selects its type.
func (d *packedDecoder) open(o *open, place string) {
	outer := d.nested("outer")
	d.enter(outer)
	begin := d.tryAndClose(outer, func() { d.decodeOpen(o, place, d.raw) })
	d.salvageOpen(place, fmt.Sprintf("d.Salvage(%s, %s)", outer, begin))
}

// enter writes the entering of an open type, and the setting of the variable outer.
// Where the length can be had from the word at hand, the usual one takes no call.
func (d *packedDecoder) enter(outer string) {
	if d.rule != asn1.APER || d.alignment == unaligned {
		d.call(outer, "d.Open(p)")
		return
	}
	padding := -d.alignment & 7
	length := d.lookAhead(padding + 8)
	length = bitField{length.offset + padding, 8}
	d.flush()
	d.p("%s, %s = d.OpenShort(p+%d, int(%s))", outer, d.temp("ok"), padding+8, tight(length.expr()))
	d.p("if ok {")
	d.p("p += %d", padding+8)
	d.p("} else {")
	d.call(outer, "d.Open(p)")
	d.p("}")
}

// tryAndClose writes body as a try of the open type that has been entered, and
// then the leaving of that. It returns the variable that has where the inside began.
func (d *packedDecoder) tryAndClose(outer string, body func()) (begin string) {
	begin = d.nested("begin")
	d.p("%s = p", begin)
	d.try(body)
	d.forget()
	if d.rule != asn1.APER {
		d.p("p = d.Close(%s, p)", outer)
		return begin
	}
	// Nearly every APER message has an open type, so there it pays to save the call.
	d.p("p, %s = d.CloseUsual(%s, p)", d.temp("ok"), outer)
	d.p("if !ok {")
	d.p("p = d.Close(%s, p)", outer)
	d.p("}")
	return begin
}

// addedAlternative writes body for an addition to the CHOICE v, whose open type has been entered.
// Index is the expression under which its octets are kept if it is broken.
func (d *packedDecoder) addedAlternative(outer, index string, body func()) {
	begin := d.tryAndClose(outer, body)
	d.p("if p < 0 {")
	d.decodingCall("", fmt.Sprintf("d.SalvageAlternative(%s, %s, %s, &v.Unknown_)", outer, begin, index))
	d.p("v.Alt = nil")
	d.p("}")
}

func (d *packedDecoder) raw() string {
	d.p("%s, p = d.Raw(p)", d.temp("raw"))
	return "raw"
}

func (d *packedDecoder) record(s *composite, v string) {
	base, coalloc := d.coalloc, d.coallocs.of(s.t, s)
	present := map[*member]presenceBit{}
	preamble := s.preamble()
	for i, chunk := range slices.Collect(slices.Chunk(preamble, maskBits)) {
		mask := d.maskName(s, i)
		d.p("%s = %s", mask, d.field(flags(len(chunk), false), "").expr())
		for k, m := range chunk {
			present[m] = presenceBit{mask, len(chunk) - 1 - k}
		}
	}
	if d.rule == asn1.OER {
		d.align()
	}
	for _, m := range s.root {
		d.coalloc = coalloc.part(base, m)
		switch x, runnable := d.file.isRunnable(m); {
		case !m.isOptional():
			d.decodeMember(m, v)
		case runnable:
			d.within(m.name, func() { d.optionalField(m, v, x, present[m]) })
		default:
			at := d.fork()
			d.branch("if " + present[m].test() + " {")
			d.resume(at)
			d.decodeMember(m, v)
			d.branch("}")
		}
	}
	d.coalloc = coallocPointer{}
	if !s.t.Extensible || s.isGroup {
		return
	}
	d.branch("if " + present[nil].test() + " {")
	d.additions(s)
	d.branch("}")
}

func (d *packedDecoder) additions(s *composite) {
	if len(s.additions) == 0 {
		d.p("p = d.UnknownAdditions(p, &v.Unknown_)")
		return
	}
	d.p("var additions wire.Additions")
	d.p("p = d.FirstAddition(&additions, p, %d, &v.Unknown_)", len(s.additions))
	d.p("for additions.Index >= 0 {")
	d.try(func() { d.cases("additions.Index", s.additions, func(m *member) { d.decodeMember(m, "*v") }, nil) })
	d.p("%s, p = d.CloseAddition(&additions, p, &v.Unknown_)", d.temp("broken"))
	d.dropMembers("broken", s.additions, "*v")
	d.p("}")
}

func (d *packedDecoder) choice(s *composite, alternative func(*member)) {
	if s.t.Extensible {
		isExtended := d.lookAhead(1)
		at := d.fork()
		d.branch("if " + tight(isExtended.expr()) + " != 0 {")
		if len(s.additions) == 0 {
			d.p("_, _, p = d.AddedAlternative(p+1, 0, &v.Unknown_)")
		} else {
			d.p("index, outer, p := d.AddedAlternative(p+1, %d, &v.Unknown_)", len(s.additions))
			d.p("if index < 0 {")
			d.p("return p")
			d.p("}")
			d.addedAlternative("outer", "index", func() { d.cases("index", s.additions, alternative, nil) })
		}
		d.p("return p")
		d.branch("}")
		d.resume(at)
		d.pass(1)
	}
	x, _ := d.file.whole(0, uint64(len(s.root)-1))
	if len(s.root) == 1 {
		alternative(s.root[0])
		return
	}
	x.chooses = true
	index := d.field(x, "")
	at := d.fork()
	d.cases(index.expr(), s.root, func(m *member) {
		d.resume(at)
		alternative(m)
	}, nil)
}

// alternatives returns the function that writes the decoding of one of the CHOICE v, in the coalloc at hand if it fits.
func (d *packedDecoder) alternatives(s *composite, v string) func(*member) {
	base := d.coalloc
	return func(m *member) {
		d.coalloc = d.alternativeCoalloc(s, m, base)
		d.alternative(m, v)
	}
}

func (d *packedDecoder) alternative(m *member, v string) {
	if m.storage == flattened || !d.coallocs.defersAllocation(m.node) {
		d.decodeAlternative(m, v)
		return
	}
	d.within(m.name, func() {
		d.choice(m.node.composite, func(inner *member) { d.alternative(inner, d.newPair(m.node, inner.node, dot(v, "Alt"))) })
	})
}

// taggedChoice is choice for OER.
func (d *packedDecoder) taggedChoice(s *composite) {
	alternative := d.alternatives(s, "*v")
	d.p("tag, p := d.Tag(p)")
	d.branch("switch tag {")
	for _, m := range s.members {
		tags, _ := m.field.Type.FirstTags()
		if len(tags) == 0 { // the encoder reports it
			continue
		}
		d.branch("case " + tagList(tags) + ":")
		if m.field.Addition {
			outer := d.nested("outer")
			d.call(outer, "d.Open(p)")
			d.addedAlternative(outer, "int(int32(tag))", func() {
				d.branch("{")
				alternative(m)
				d.branch("}")
			})
		} else {
			alternative(m)
		}
	}
	d.branch("default:")
	d.p("p = d.OtherAlternative(p, tag, %s)", s.unknownOrNil("&"))
	d.branch("}")
}

// store writes the setting of the value of n at place from a field's bits.
func (d *packedDecoder) store(n *node, place string, x fixed, bits bitField) {
	switch n.goKind {
	case goNull:
	case goBool:
		d.p("%s = %s != 0", place, tight(bits.expr()))
	case goArray:
		var octets []string
		for shift := bits.shift() + x.width - 8; shift >= bits.shift(); shift -= 8 {
			octets = append(octets, fmt.Sprintf("byte(w >> %d)", shift))
		}
		d.p("%s = %s{%s}", place, n.goType, strings.Join(octets, ", "))
	default:
		d.p("%s = %s", place, bits.as(n.goType, x))
	}
}
