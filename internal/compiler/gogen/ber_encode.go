package gogen

import (
	"fmt"
	"strings"

	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// A berEncoder writes a function that writes BER or DER. The function returns false after an error.
type berEncoder struct {
	*encoder
	file   *berFile
	frames int // how many constructed values are open at this point of the function
}

func (b *berFile) newEncoder(self *composite) *berEncoder {
	e := &berEncoder{encoder: b.g.newEncoder(self), file: b}
	e.coder = e
	return e
}

// branch writes the line. BER has no runs to end.
func (e *berEncoder) branch(line string) { e.p("%s", line) }

// writeEncoder writes the encoding function of a routine.
func (b *berFile) writeEncoder(r *routine) {
	s := r.composite
	e := b.newEncoder(s)
	var tagParameters, tagArguments string
	if s.isChoice() {
		e.choice(s)
	} else {
		// Each use of a type may give it another tag, so the caller passes that.
		tagParameters = ", own wire.Tag, identifier wire.ShortIdentifier"
		tagArguments = ", own, identifier"
		e.inConstructed("own", "identifier", func() { e.contents(r) })
		e.p("return true")
	}

	name := "encodeBER_" + r.name
	signature := "func %s(e *wire.BERWriter, " + r.receiver(true) + tagParameters + ownerParameters(s.owners) + ") bool"
	if r.countsDepth() {
		// The body has many return statements, so a wrapper counts the depth around it.
		wrapper := b.g.newFunction(nil)
		wrapper.p("ok := e.Enter() && %s_(e, v%s%s)", name, tagArguments, wrapper.ownerArguments(s.owners))
		wrapper.p("e.Leave()")
		wrapper.p("return ok")
		wrapper.finish(b.code, signature, name)
		name += "_"
	}
	e.finish(b.code, signature, name)
}

// choice writes the whole body of a CHOICE's encoder.
func (e *berEncoder) choice(s *composite) {
	e.encodeAlternatives(func(_ *member, value func()) {
		value()
		e.p("return true")
	})
	e.p("return e.OtherAlternative(%s)", s.unknownOrNil(""))
}

// contents writes the encoding of what is inside a routine's constructed value.
func (e *berEncoder) contents(r *routine) {
	s := r.composite
	switch {
	case s.isContainer:
		e.container(s.ies)
	case s.elem != nil:
		e.list(r.t, s.elem)
	default:
		e.record(s)
	}
	// The writer sorts the values after they are written. They begin at from1, the outermost frame.
	if kind := r.t.Kind; kind == schema.Set || kind == schema.SetOf {
		e.p("e.Sort(from1, %t)", kind == schema.Set)
	}
}

// call writes a call that returns false after an error, and the test of that.
func (e *berEncoder) call(format string, args ...any) {
	e.failIf("!"+fmt.Sprintf(format, args...), "false")
}

// inConstructed writes body inside a constructed value. TryOpen and TryClose are the fast paths,
// and Open and Close handle what they decline.
func (e *berEncoder) inConstructed(tag, identifier string, body func()) {
	e.frames++
	from := e.temp(fmt.Sprint("from", e.frames))
	e.p("%s = e.TryOpen(%s)", from, identifier)
	e.p("if %s == 0 {", from)
	e.p("%s = e.Open(%s)", from, tag)
	e.p("}")
	body()
	e.p("if !e.TryClose(%s) {", from)
	e.p("e.Close(%s)", from)
	e.p("}")
	e.frames--
}

// inTags writes body inside explicit tags, of which the first is the outermost.
func (e *berEncoder) inTags(tags []wire.Tag, body func()) {
	if len(tags) == 0 {
		body()
		return
	}
	e.inConstructed(tagLiteral(tags[0]), identifierLiteral(tags[0], constructed), func() { e.inTags(tags[1:], body) })
}

// value writes the tests of the value of n at place, and its encoding with its tags.
func (e *berEncoder) value(n *node, place string) {
	e.checkToEncode(n, place)
	e.inTags(n.ExplicitTags(), func() {
		tag, hasOwnTag := ownTag(n.Type)
		switch {
		case n.composite != nil:
			own := ""
			if hasOwnTag {
				own = ", " + tagLiteral(tag) + ", " + identifierLiteral(tag, constructed)
			}
			r := e.file.routines.of(n)
			e.call("encodeBER_%s(e, %s%s%s)", r.name, r.argument(n, place, true), own, e.ownerArguments(n.composite.owners))
		case n.goKind == goOpen:
			e.encodeOpen(n.open, n.interfaceAt(place), e.writeRaw)
		default:
			e.leaf(n, place, tag)
		}
	})
}

// identifierLiteral returns the identifier octets of a tag and a form, as a constant.
func identifierLiteral(tag wire.Tag, form bool) string {
	return fmt.Sprintf("%#x", tag.Identifier(form))
}

// leaf writes the encoding of a value that holds no other. The most common kinds try
// a fast path first, and call the writer's general method only if that declines:
//
//	if !(n >= 0 && n <= 255 && e.TryInt(identifier, n)) && !e.Int64(...) {
//		return e.In("port", false)
//	}
func (e *berEncoder) leaf(n *node, place string, tag wire.Tag) {
	general := e.primitive(n, place, tagLiteral(tag))
	var fastPath []string
	if fitHeads(tag) {
		fastPath = e.shortLeaf(n, place, identifierLiteral(tag, primitive))
	}
	if fastPath == nil {
		e.call("%s", general)
		return
	}
	e.failIf("!("+strings.Join(fastPath, " && ")+") && !"+general, "false")
}

// shortLeaf returns the conditions of the fast path for n, or nil if it has none. The last
// condition is the call that writes the value. For a number, shortLeaf first writes code that puts
// it in the variable n.
func (e *berEncoder) shortLeaf(n *node, place, id string) []string {
	switch n.goKind {
	case goNull:
		return []string{"e.TryOctets(" + id + ", nil)"}
	case goArray:
		return []string{fmt.Sprintf("e.TryOctets(%s, %s[:])", id, parenthesize(place))}
	case goBytes:
		var conditions []string
		if outside := outsideSize("len("+place+")", n.NonExtensibleSize); outside != nil {
			conditions = []string{"!(" + strings.Join(outside, " || ") + ")"}
		}
		return append(conditions, fmt.Sprintf("e.TryOctets(%s, %s)", id, place))
	}
	least, most := n.smallNumbers()
	if least > most {
		return nil
	}
	conditions := []string{fmt.Sprint("n >= ", least), fmt.Sprint("n <= ", most), "e.TryInt(" + id + ", n)"}
	switch {
	case n.goKind == goBool:
		e.p("%s = -int64(wire.Bit(%s))", e.temp("n"), convert("bool", n.goType, place))
	case n.goKind == goBig || n.base == "uint64":
		e.p("%s, %s = %s.Int64()", e.temp("n"), e.temp("ok"), parenthesize(asBig(n, place)))
		conditions = append([]string{"ok"}, conditions...)
	default:
		e.p("%s = int64(%s)", e.temp("n"), place)
	}
	return conditions
}

// primitive returns the call that writes the value of n at place.
func (e *berEncoder) primitive(n *node, place, tag string) string {
	size, value := sizeLiteral(n.NonExtensibleSize), convert(n.base, n.goType, place)
	switch n.goKind {
	case goBool:
		return fmt.Sprintf("e.Bool(%s, %s)", tag, value)
	case goNull:
		return "e.Null(" + tag + ")"
	case goInt, goBig:
		if least, most, ok := n.int64Bounds(); ok && n.base != "uint64" {
			return fmt.Sprintf("e.Int64(%s, int64(%s), %d, %d)", tag, place, least, most)
		}
		return fmt.Sprintf("e.Integer(%s, %s, %s)", tag, asBig(n, place), e.g.integerRange(n.NonExtensibleRange))
	case goEnum:
		return fmt.Sprintf("e.Enum(%s, int64(%s), &%s)", tag, place, e.g.enumeration(n.Enum))
	case goReal:
		return fmt.Sprintf("e.Real(%s, %s)", tag, value)
	case goWord:
		return fmt.Sprintf("e.Word(%s, uint64(%s), %d, %t)", tag, place, n.Size.Min, n.HasNamedBits())
	case goBits:
		return fmt.Sprintf("e.Bits(%s, %s, %s, %t)", tag, value, size, n.HasNamedBits())
	case goArray:
		return fmt.Sprintf("e.Octets(%s, %s[:], %s)", tag, parenthesize(place), size)
	case goBytes:
		return fmt.Sprintf("e.Octets(%s, %s, %s)", tag, place, size)
	case goText:
		return fmt.Sprintf("e.Text(%s, %s, %s)", tag, value, e.g.textVariable(n.Type, n.NonExtensibleSize))
	case goOID:
		return fmt.Sprintf("e.OID(%s, %s, %t)", tag, value, n.Kind == schema.RelativeOID)
	}
	return "e.Any(" + place + ")"
}

// writeRaw writes the encoding of an asn1.Raw.
func (e *berEncoder) writeRaw(expr string) {
	e.call("e.Raw(%s)", expr)
}

// record writes the contents of a SEQUENCE or a SET. Unknown additions go after the known ones, and
// before any members that follow a second extension marker.
func (e *berEncoder) record(s *composite) {
	e.completeDerived(s)
	e.members(s.membersFor(s.t.Leading))
	if s.hasUnknown {
		e.call("e.UnknownAdditions(v.Unknown_)")
	}
	e.members(s.membersFor(s.t.Trailing))
}

// members writes the encoding of members in order. BER does not mark groups of
// additions, so the members of a group are written like any others.
func (e *berEncoder) members(members []*member) {
	for _, m := range members {
		var conditions []string
		if m.group != nil {
			conditions = append(conditions, m.group.isSet("*v"))
		}
		if !m.isRequired() {
			// DER leaves out a member that equals its DEFAULT. BER sends what the user set.
			conditions = append(conditions, e.isSent(m, m.holder(), "!e.Strict()"))
		}
		if conditions == nil {
			e.memberValue(m, "*v")
			continue
		}
		e.p("if %s {", strings.Join(conditions, " && "))
		e.memberValue(m, m.holder())
		e.p("}")
	}
}

// list writes the contents of a SEQUENCE OF or a SET OF.
func (e *berEncoder) list(t *schema.Type, elem *node) {
	e.checkSize("len(v)", t.NonExtensibleSize, anySize)
	e.p("for i := 0; i < len(v); i++ {")
	e.element(func() { e.value(elem, "v[i]") })
	e.p("}")
}

// container writes the contents of a container of IEs.
func (e *berEncoder) container(c *container) {
	e.startEncodingIEs(c)
	contents := func() {
		e.encodeIEHeader(c)
		e.inTags(c.value().Type.Tags, func() { e.encodeIE(c, e.writeRaw) })
	}
	if c.isSingle() {
		contents()
		return
	}
	e.checkSize("ies.Count", c.t.NonExtensibleSize, anySize)
	e.p("for range ies.Count {")
	e.inTags(c.element.Tags, contents)
	e.p("}")
}
