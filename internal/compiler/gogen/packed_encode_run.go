package gogen

import (
	"fmt"
	"math"
	"math/bits"
	"strings"

	"github.com/busyhour/busyhour/asn1"
)

// A packedEncoder writes a function that writes UPER, APER or OER.
//
// Like the decoder it gathers fixed fields into a run, which it builds in w and stores once.
type packedEncoder struct {
	*function
	tracker
	file *packed
	run  writeRun

	untestedDepth int // the length of the path to the value given to lastValue, or 0
}

type writeRun struct {
	started  bool
	first    string // the bits of the only field so far, which are not yet in w
	most     int    // bits in w, if all optional fields are there
	pending  int    // the bits of the fields that are always there
	variable bool   // whether k counts those of optional fields
}

func (p *packed) newEncoder(self *composite) *packedEncoder {
	e := &packedEncoder{function: p.g.newFunction(self), tracker: tracker{rule: p.rule}, file: p}
	e.coder = e
	e.forget()
	return e
}

func (e *packedEncoder) refuse(expected, found string) {
	e.fail("e", fmt.Sprintf("e.Refuse(%q, %q)", expected, found))
}

func (e *packedEncoder) branch(line string) {
	e.flush()
	e.forget()
	e.p("%s", line)
}

func (e *packedEncoder) end() {
	e.flush()
	e.p("return c")
}

// field adds to the run a field whose bits are the expression, a uint64.
func (e *packedEncoder) field(x fixed, bits string) {
	if x.aligned {
		e.align()
	}
	if x.width == 0 {
		return
	}
	e.makeRoom(x.width)
	e.shiftIn(x.width, bits)
	e.run.pending += x.width
	e.advance(x.width)
}

func (e *packedEncoder) makeRoom(width int) {
	if e.run.most+width > runBits {
		e.flush()
	}
	e.run.most += width
}

// spill puts the first field in w.
func (e *packedEncoder) spill() {
	if e.run.first != "" {
		e.p("%s = %s", e.temp("w"), e.run.first)
		e.run.first = ""
	}
}

func (e *packedEncoder) shiftIn(width int, bits string) {
	if bits == "0" && e.run.first == "0" {
		return
	}
	if e.run.first == "0" {
		e.run.started = false
	} else {
		e.spill()
	}
	switch {
	case !e.run.started:
		e.run.started = true
		if strings.HasPrefix(bits, "(") {
			bits = bits[1 : len(bits)-1]
		}
		e.run.first = bits
	case bits == "0":
		e.p("w <<= %d", width)
	case strings.HasPrefix(bits, "("):
		e.p("w = w<<%d | %s", width, bits)
	default:
		e.p("w = w<<%d | %s", width, tight(bits))
	}
}

func (e *packedEncoder) align() {
	if e.alignment == unaligned {
		e.flush()
		e.p("c = c.Aligned()")
		e.alignment = 0
	} else {
		e.field(flags(-e.alignment&7, false), "0")
	}
}

// optionalField adds to the run a member that is there only if its presence bit is set.
func (e *packedEncoder) optionalField(m *member, v string, x fixed, present presenceBit) {
	place := m.place(v)
	if x.width == 0 && e.outside(m.node, place, x) == "" {
		return
	}
	if x.width > 0 {
		e.makeRoom(x.width)
		if !e.run.started {
			e.shiftIn(0, "0")
		}
		e.spill()
		if !e.run.variable {
			e.run.variable = true
			e.p("%s = 0", e.temp("k"))
		}
	}
	e.p("if %s {", present.test())
	e.checkBounds(m.node, place, x)
	if x.width > 0 {
		e.shiftIn(x.width, e.bits(m.node, place, x))
		e.p("k += %d", x.width)
	}
	e.p("}")
	if x.width%8 != 0 {
		e.forget()
	}
}

// outside returns the condition on which the value at place is refused, or nothing if its Go type has no such value.
func (e *packedEncoder) outside(n *node, place string, x fixed) string {
	if n.goKind != goInt && n.goKind != goEnum && n.goKind != goWord {
		return ""
	}
	outside := beyond(n, place, x.least, x.least+int64(x.span))
	return refusal(outside, unsendable(n, place, x))
}

// unsendable returns the conditions of which one holds if the field has no bits for the number at place.
func unsendable(n *node, place string, x fixed) []string {
	switch {
	case x.width == n.storageBits():
		return nil
	case mayWrap(n, x):
		return []string{fmt.Sprintf("%s > %d", tight(wrappedOffset(n, place, x)), uint64(1)<<x.width-1)}
	}
	least := x.least
	switch {
	case x.direct && x.least < 0:
		least = -1 << (x.width - 1)
	case x.direct:
		least = 0
	}
	most := least + min(1<<x.width-1, math.MaxInt64-max(least, 0))
	return beyond(n, place, least, most)
}

// beyond returns the conditions of which one holds if the number at place is not from least to most.
func beyond(n *node, place string, least, most int64) (conditions []string) {
	capacity := n.capacity()
	if capacity.Min.Cmp(asn1.NewInt(least)) < 0 {
		conditions = append(conditions, fmt.Sprintf("%s < %d", place, least))
	}
	if capacity.Max.Cmp(asn1.NewInt(most)) > 0 {
		conditions = append(conditions, fmt.Sprintf("%s > %d", place, most))
	}
	return conditions
}

// storageBits returns the width of a number's Go type.
func (n *node) storageBits() int {
	capacity := n.capacity()
	span, _ := capacity.Span()
	return bits.Len64(span)
}

// mayWrap reports whether a field can stand for a number past the end of its Go type. One that a
// lenient decoding let through has then wrapped around, and must wrap back when it is encoded.
func mayWrap(n *node, x fixed) bool {
	if n.goKind != goInt || x.direct || x.least == 0 || x.width > 32 || n.storageBits() > 32 {
		return false
	}
	return n.capacity().Max.Cmp(asn1.NewInt(x.least+1<<x.width-1)) < 0
}

// wrappedOffset returns the expression for a number less the least, in the arithmetic of its Go type.
func wrappedOffset(n *node, place string, x fixed) string {
	width := n.storageBits()
	return fmt.Sprintf("uint%d(%s) + %d", width, place, uint64(-x.least)&(1<<width-1))
}

func (e *packedEncoder) checkBounds(n *node, place string, x fixed) {
	if condition := e.outside(n, place, x); condition != "" {
		e.p("if %s {", condition)
		e.failHere("e", fmt.Sprintf("e.OutOfRange(%q, int64(%s), %d, %d)", e.where(), place, x.least, x.least+int64(x.span)))
		e.p("}")
	}
}

// bits returns the expression for the field of the value of n at place. It is one operand, or in parentheses.
func (e *packedEncoder) bits(n *node, place string, x fixed) string {
	switch n.goKind {
	case goBool:
		bit := "wire.Bit(" + convert("bool", n.goType, place) + ")"
		if x.width == 8 {
			return "(" + bit + " * 0xff)"
		}
		return bit
	case goArray:
		var octets []string
		for i := range x.width / 8 {
			octet := fmt.Sprintf("uint64(%s[%d])", parenthesize(place), i)
			if shift := x.width - 8*i - 8; shift > 0 {
				octet += fmt.Sprint("<<", shift)
			}
			octets = append(octets, octet)
		}
		return join(octets, " | ", "")
	case goInt:
		if mayWrap(n, x) {
			return "uint64(" + wrappedOffset(n, place, x) + ")"
		}
	}
	return lessLeast(place, x)
}

func lessLeast(place string, x fixed) string {
	switch {
	case x.direct && x.least < 0:
		return fmt.Sprintf("uint64(uint%d(%s))", x.width, place)
	case x.direct || x.least == 0:
		return "uint64(" + place + ")"
	case x.least > 0:
		return fmt.Sprintf("(uint64(%s) - %d)", place, x.least)
	}
	return fmt.Sprintf("(uint64(%s) + %d)", place, uint64(-x.least))
}

// flush stores the run.
func (e *packedEncoder) flush() {
	run := e.run
	e.run = (writeRun{})
	switch {
	case !run.started:
	case run.first != "":
		e.p("c = e.%s(c, %s, %d)", e.put(), tight(run.first), run.pending)
	case !run.variable:
		e.p("c = e.%s(c, w, %d)", e.put(), run.pending)
	case run.pending == 0:
		e.p("c = e.%s(c, w, k)", e.put())
	default:
		e.p("c = e.%s(c, w, k+%d)", e.put(), run.pending)
	}
}
