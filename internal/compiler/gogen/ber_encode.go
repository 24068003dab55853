package gogen

import (
	"fmt"
	"strings"

	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// A berEncoder writes a function that writes BER or DER.
type berEncoder struct {
	*function
	file   *ber
	frames int // how many constructed values it is within
}

func (b *ber) newEncoder(self *composite) *berEncoder {
	e := &berEncoder{function: b.g.newFunction(self), file: b}
	e.coder = e
	return e
}

func (e *berEncoder) branch(line string) { e.p("%s", line) }

func (e *berEncoder) refuse(expected, found string) {
	e.fail("e", fmt.Sprintf("e.Refuse(%q, %q)", expected, found))
}

func (b *ber) writeEncoder(r *routine) {
	s, e := r.composite, b.newEncoder(r.composite)
	if s.isChoice() {
		e.encodeAlternatives(func(_ *member, value func()) {
			value()
			e.p("return true")
		})
		e.p("return e.OtherAlternative(%s)", s.unknownOrNil(""))
	} else {
		e.opened("own", "identifier", func() {
			switch {
			case s.bare:
				e.container(s.ies)
			case s.elem != nil:
				e.list(r.t, s.elem)
			default:
				e.record(s)
			}
			if kind := r.t.Kind; kind == schema.Set || kind == schema.SetOf {
				e.p("e.Sort(from1, %t)", kind == schema.Set)
			}
		})
		e.p("return true")
	}
	name := "encodeBER_" + r.name
	// Each use of a routine may replace its value's tag.
	parameter, argument := ", own wire.Tag, identifier wire.ShortIdentifier", ", own, identifier"
	if s.isChoice() {
		parameter, argument = "", ""
	}
	signature := "func %s(e *wire.BERWriter, " + r.receiver(true) + parameter + ownerParameters(s.owners) + ") bool"
	if r.countsDepth() {
		outer := b.g.newFunction(nil)
		outer.p("ok := e.Enter() && %s_(e, v%s%s)", name, argument, outer.ownerArguments(s.owners))
		outer.p("e.Leave()")
		outer.p("return ok")
		outer.finish(b.code, signature, name)
		name += "_"
	}
	e.finish(b.code, signature, name)
}

// call writes a call that reports false after a fault.
func (e *berEncoder) call(format string, args ...any) {
	e.failIf("!"+fmt.Sprintf(format, args...), "e", "false")
}

// opened writes body within a constructed value.
func (e *berEncoder) opened(tag, identifier string, body func()) {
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

// tagged writes body within explicit tags.
func (e *berEncoder) tagged(tags []wire.Tag, body func()) {
	if len(tags) == 0 {
		body()
		return
	}
	e.opened(tagLiteral(tags[0]), identifierLiteral(tags[0], constructed), func() { e.tagged(tags[1:], body) })
}

func (e *berEncoder) value(n *node, place string) {
	e.checkToEncode(n, place)
	e.tagged(n.ExplicitTags(), func() {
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
			e.encodeOpen(n.open, n.interfaceAt(place), e.raw)
		default:
			e.leaf(n, place, tag)
		}
	})
}

func identifierLiteral(tag wire.Tag, form bool) string {
	return fmt.Sprintf("%#x", tag.Identifier(form))
}

// leaf writes the encoding of a value that holds no other. The commonest kinds are written in line if they are short and sound.
func (e *berEncoder) leaf(n *node, place string, tag wire.Tag) {
	general := e.primitive(n, place, tagLiteral(tag))
	if !fitHeads(tag) {
		e.call("%s", general)
		return
	}
	if inLine := e.shortLeaf(n, place, identifierLiteral(tag, primitive)); inLine != nil {
		e.failIf("!("+strings.Join(inLine, " && ")+") && !"+general, "e", "false")
		return
	}
	e.call("%s", general)
}

// shortLeaf returns the conditions for writing n in line, of which the last does so. If there is no way to, it returns nil.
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
		return fmt.Sprintf("e.Text(%s, %s, %s)", tag, value, e.g.text(n.Type, n.NonExtensibleSize))
	case goOID:
		return fmt.Sprintf("e.OID(%s, %s, %t)", tag, value, n.Kind == schema.RelativeOID)
	}
	return "e.Any(" + place + ")"
}

func (e *berEncoder) raw(expr string) {
	e.call("e.Raw(%s)", expr)
}

func (e *berEncoder) record(s *composite) {
	e.complete(s)
	e.members(s.membersFor(s.t.Leading))
	if s.unknown {
		e.call("e.UnknownAdditions(v.Unknown_)")
	}
	e.members(s.membersFor(s.t.Trailing))
}

// members writes the encoding of members one after another, with those of groups among the rest.
func (e *berEncoder) members(members []*member) {
	for _, m := range members {
		condition := ""
		if m.group != nil {
			condition = m.group.isSet("*v")
		}
		if !m.isRequired() && m.group != nil {
			condition += " && "
		}
		if !m.isRequired() {
			condition += e.isSent(m, m.holder(), "!e.Strict()")
		}
		if condition == "" {
			e.memberValue(m, "*v")
			continue
		}
		e.p("if %s {", condition)
		e.memberValue(m, m.holder())
		e.p("}")
	}
}

func (e *berEncoder) list(t *schema.Type, elem *node) {
	e.checkSize("len(v)", t.NonExtensibleSize, anySize)
	e.p("for i := 0; i < len(v); i++ {")
	e.element(func() { e.value(elem, "v[i]") })
	e.p("}")
}

func (e *berEncoder) container(c *container) {
	e.startIEs(c)
	contents := func() {
		e.encodeIEHeader(c)
		e.tagged(c.value().Type.Tags, func() { e.encodeIE(c, e.raw) })
	}
	if c.isSingle() {
		contents()
		return
	}
	e.checkSize("ies.Count", c.t.NonExtensibleSize, anySize)
	e.p("for range ies.Count {")
	e.tagged(c.element.Tags, contents)
	e.p("}")
}

var anySize = wire.Size{Max: wire.Unbounded}
