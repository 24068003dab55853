package gogen

import (
	"fmt"
	"slices"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// writeDecoder writes the decoding function of a routine.
func (p *packedFile) writeDecoder(r *routine) {
	s := r.composite
	d := p.newDecoder(s)
	coallocParameter := d.coallocParameter(r)
	switch {
	case s.isContainer && p.hasStandardHeader(s.ies):
		d.ieChain(s)
	case s.isContainer:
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
	parameters := r.receiver(false) + ", p int" + coallocParameter + ownerParameters(s.owners)
	signature := "func %s(d *wire.PackedReader, " + parameters + ") int"
	if r.countsDepth() {
		// The body has many return statements, so a wrapper counts the depth around it.
		wrapper := p.g.newFunction(nil)
		wrapper.p("p = d.Enter(p)")
		wrapper.p("if p >= 0 {")
		wrapper.p("p = %s_(d, v, p%s)", name, wrapper.ownerArguments(s.owners))
		wrapper.p("}")
		wrapper.p("d.Leave()")
		wrapper.p("return p")
		wrapper.finish(p.code, signature, name)
		name += "_"
	}
	d.finish(p.code, signature, name)
}

// value writes the decoding of a value of n into place, and the tests of its constraints.
func (d *packedDecoder) value(n *node, place string) {
	if n.Checks == nil || !n.ChecksOnDecoding() {
		d.uncheckedValue(n, place)
		return
	}
	// The tests need the position before the value, and a value that has passed the test of its run.
	d.flush()
	at := d.temp(fmt.Sprintf("at%d_%d", d.depth, len(d.path)))
	d.p("%s = p", at)
	d.uncheckedValue(n, place)
	d.flush()
	d.checkDecoded(n, place, at)
}

// uncheckedValue writes the decoding of a value in the fastest form that suits it.
func (d *packedDecoder) uncheckedValue(n *node, place string) {
	x, isFixed := d.file.fixedFieldOf(n)
	switch {
	case isFixed:
		bits := d.field(x)
		d.store(n, place, x, bits)
	case n.IsPredefinedIn(d.rule):
		d.predefined(n, place)
	case n.composite != nil:
		d.compositeValue(n, place)
	case n.goKind == goOpen:
		d.open(n.open, n.interfaceAt(place))
	case n.goKind == goArray:
		d.call("", "d.Array(p, %s[:])", parenthesize(place))
	default:
		temp, call := d.primitive(n)
		general := func() { d.valueCall(n, d.temp(temp), "%s", call) }
		d.number(n, temp, general)
		d.checkFits(n, temp)
		d.p("%s = %s", place, convert(n.goType, tempTypes[temp], temp))
		d.markEmpty(n, place)
	}
	d.coalloc = coallocPointer{}
}

// compositeValue writes the decoding of a list, a struct or a CHOICE: in this function if possible, or else as a call.
func (d *packedDecoder) compositeValue(n *node, place string) {
	s := n.composite
	switch {
	case d.file.isFlat(n):
		for _, m := range s.root {
			d.memberValue(m, place)
		}
	case d.isInline(n):
		d.list(n.Type, s.elem, place)
	case s.isGroup:
		d.record(s, place)
	case d.merges(n, place):
		d.merged += len(s.members)
		if n.goKind == goChoice {
			d.choice(s, d.alternatives(s, place))
		} else {
			d.record(s, place)
		}
	case d.ownsContainer(n, place) && d.file.hasStandardHeader(s.ies):
		d.branch("{")
		d.ieChain(s)
		d.branch("}")
	default:
		r := d.file.decoders.of(n)
		rest := d.coallocArgument(r) + d.ownerArguments(s.owners)
		d.valueCall(n, "", "decode%s_%s(d, %s, p%s)", d.file.suffix, r.name, r.argument(n, place, false), rest)
	}
}

// primitive returns the reader's call for a scalar that is no fixed field, and the variable for its result.
func (d *packedDecoder) primitive(n *node) (temp, call string) {
	size := n.SizeIn(d.rule)
	switch n.goKind {
	case goInt, goBig:
		return d.integer(n)
	case goEnum:
		return "n", fmt.Sprintf("d.Enum(p, &%s)", d.g.enumeration(n.Enum))
	case goReal:
		return "real", fmt.Sprintf("d.Real(p, %d)", n.FloatBits)
	case goWord:
		return "u", fmt.Sprintf("d.Word(p, %d)", n.Size.Min)
	case goBits:
		return "bits", "d.Bits(p, " + sizeLiteral(size) + ")"
	case goBytes:
		if !isUnbounded(size) { // one without bounds is sent like an ANY
			return "data", "d.Octets(p, " + sizeLiteral(size) + ")"
		}
	case goText:
		return "s", "d.Text(p, " + d.g.textVariable(n.Type, size) + ")"
	case goOID:
		return "oid", fmt.Sprintf("d.OID(p, %t)", n.Kind == schema.RelativeOID)
	}
	return "data", "d.Any(p)"
}

// integer is the part of primitive for an INTEGER. It prefers the reader's methods that take their
// bounds as constants, because they are faster.
func (d *packedDecoder) integer(n *node) (temp, call string) {
	r := n.RangeIn(d.rule)
	least, span, hasRoot := n.rootIn(d.rule)
	hasRootInPER := hasRoot && d.rule != asn1.OER
	_, isWide := d.file.wideSpan(n)
	switch {
	case hasRootInPER && r.Extensible && n.base == "int64":
		return "n", fmt.Sprintf("d.Extensible(p, %d, %d)", least, span)
	case isWide:
		lengthBits, mostOctets := wire.WideField(span)
		return "u", fmt.Sprintf("d.Wide(p, 0, %d, %d, %d)", span, lengthBits, mostOctets)
	case hasRootInPER && !r.Extensible && least == 0:
		return "u", fmt.Sprintf("d.Whole(p, 0, %d)", span)
	case n.goKind == goBig:
		return "big", fmt.Sprintf("d.Integer(p, %s)", d.g.integerRange(*r))
	case n.base == "uint64" && !r.Extensible:
		return "u", fmt.Sprintf("d.Uint64(p, %s)", d.g.integerRange(*r))
	}
	return "n", fmt.Sprintf("d.Int64(p, %s)", d.g.integerRange(*r))
}

// checkFits writes the test that the number in temp fits the Go type of n, if it may not.
// That happens when an extensible constraint is put on a named type with a narrow Go integer.
func (d *packedDecoder) checkFits(n *node, temp string) {
	if temp != "n" || n.goKind != goInt || n.base == "int64" || !n.Range.Extensible {
		return
	}
	overflows := fmt.Sprintf("int64(%s(n)) != n", n.base)
	if n.base == "uint64" {
		overflows = "n < 0"
	}
	d.failIf(overflows, fmt.Sprintf("d.Breach(p, %q)", n.NonExtensibleRange.String()))
}

// call ends the run, and writes a call of the reader with the test of its position. If result is
// not empty, the call's first result is stored there.
func (d *packedDecoder) call(result, format string, args ...any) {
	d.flush()
	d.decodingCall(result, fmt.Sprintf(format, args...))
	d.forgetAlignment()
}

// valueCall is like call, for a call that reads the whole of n. If n is all that an open type
// holds, the test is left out, because the code that closes the open type sees the failed position.
func (d *packedDecoder) valueCall(n *node, result, format string, args ...any) {
	if d.tryBlock == nil || d.currentPath() != "" || d.inElement || n.Checks != nil {
		d.call(result, format, args...)
		return
	}
	d.flush()
	if result != "" {
		result += ", "
	}
	d.p("%sp = %s", result, fmt.Sprintf(format, args...))
	d.forgetAlignment()
}

// open writes the decoding of an open type whose key selects its type.
func (d *packedDecoder) open(o *openType, place string) {
	outer := d.nestedTemp("outer")
	d.enter(outer)
	begin := d.tryAndClose(outer, func() { d.decodeOpen(o, place, d.readRaw) })
	d.salvageOpen(place, fmt.Sprintf("d.Salvage(%s, %s)", outer, begin))
}

// enter writes code that reads the length of an open type, and limits the reader to its contents.
// It sets the variable outer to what the reader needs to leave again.
//
// If the alignment is known in APER, a length of one octet comes from the current word, without a call.
func (d *packedDecoder) enter(outer string) {
	if d.rule != asn1.APER || d.alignment == unaligned {
		d.call(outer, "d.Open(p)")
		return
	}
	padding := paddingAfter(d.alignment)
	header := d.lookAhead(padding + 8)
	length := bitField{header.offset + padding, 8}
	d.flush()
	d.p("%s, %s = d.OpenShort(p+%d, int(%s))", outer, d.temp("ok"), header.width, compact(length.expr()))
	d.p("if ok {")
	d.p("p += %d", header.width)
	d.p("} else {")
	d.call(outer, "d.Open(p)")
	d.p("}")
}

// tryAndClose writes body as a try block for the open type that was just entered, and then leaves
// the open type. It returns the variable that has the position where the contents began.
func (d *packedDecoder) tryAndClose(outer string, body func()) (begin string) {
	begin = d.nestedTemp("begin")
	d.p("%s = p", begin)
	d.try(body)
	d.forgetAlignment()
	if d.rule != asn1.APER {
		d.p("p = d.Close(%s, p)", outer)
		return begin
	}
	// Nearly every APER message has an open type, so it pays to handle the usual case without a call.
	d.p("p, %s = d.CloseUsual(%s, p)", d.temp("ok"), outer)
	d.p("if !ok {")
	d.p("p = d.Close(%s, p)", outer)
	d.p("}")
	return begin
}

// readRaw writes the reading of the rest of an open type as octets, and returns their variable.
func (d *packedDecoder) readRaw() string {
	d.p("%s, p = d.Raw(p)", d.temp("raw"))
	return "raw"
}

// record writes the decoding of a SEQUENCE, a SET or a group into the struct v.
func (d *packedDecoder) record(s *composite, v string) {
	base := d.coalloc
	coalloc := d.coallocs.of(s.t, s)
	present := d.preamble(s)
	for _, m := range s.root {
		d.coalloc = coalloc.part(base, m)
		x, joinsRun := d.file.optionalRunField(m)
		switch {
		case !m.isOptional():
			d.decodeMember(m, v)
		case joinsRun:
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

	if s.t.Extensible && !s.isGroup {
		d.branch("if " + present[nil].test() + " {")
		d.additions(s)
		d.branch("}")
	}
}

// preamble writes the reading of the presence bits of s. It returns the
// bit of each optional member, and under nil the extension bit.
func (d *packedDecoder) preamble(s *composite) map[*member]presenceBit {
	present := map[*member]presenceBit{}
	for i, chunk := range slices.Collect(slices.Chunk(s.preamble(), maskBits)) {
		mask := d.maskName(s, i)
		bits := d.field(rawBitsField(len(chunk), false))
		d.p("%s = %s", mask, bits.expr())
		for k, m := range chunk {
			present[m] = presenceBit{mask, len(chunk) - 1 - k}
		}
	}
	if d.rule == asn1.OER {
		d.align()
	}
	return present
}

// additions writes the loop over the extension additions that are present. Each is in an open type.
// The reader stops at the known ones, and keeps the others in v.Unknown_.
func (d *packedDecoder) additions(s *composite) {
	if len(s.additions) == 0 {
		d.p("p = d.UnknownAdditions(p, &v.Unknown_)")
		return
	}
	d.p("var additions wire.Additions")
	d.p("p = d.FirstAddition(&additions, p, %d, &v.Unknown_)", len(s.additions))
	d.p("for additions.Index >= 0 {")
	d.try(func() {
		d.cases("additions.Index", s.additions, func(m *member) { d.decodeMember(m, "*v") }, nil)
	})
	d.p("%s, p = d.CloseAddition(&additions, p, &v.Unknown_)", d.temp("broken"))
	d.dropMembers("broken", s.additions, "*v")
	d.p("}")
}
