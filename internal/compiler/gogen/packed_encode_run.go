package gogen

import (
	"fmt"
	"strings"
)

// This file gathers neighbouring fixed fields into runs, as packed_decode_run.go does for decoders.
// A run is built in the low bits of the variable w, and stored with one call. For
//
//	SEQUENCE { x INTEGER (0..15), y INTEGER (0..15) OPTIONAL }
//
// the output is, without the tests of the bounds,
//
//	w = m0 // the presence bit
//	w = w<<4 | uint64(v.X)
//	k = 0
//	if m0&0x1 != 0 {
//		w = w<<4 | uint64(v.Y.V)
//		k += 4
//	}
//	c = e.Put(c, w, k+5)
//
// The variable k counts the bits of the optional fields that are present.

// A packedEncoder writes a function that writes UPER, APER or OER.
//
// The function takes the cursor c and returns the next one, so that the position
// stays in registers. A cursor with a negative position means an error.
type packedEncoder struct {
	*encoder
	alignmentTracker
	file *packedFile
	run  writeRun

	untestedDepth int // the length of the path to the value given to untestedValue, or 0
}

// A writeRun is the state of the run that is being written.
type writeRun struct {
	started     bool // whether it has any field
	maxBits     int  // its width if all optional fields are present
	pending     int  // the width of the fields that are always present
	hasOptional bool // whether k is in use

	// first is the expression for the only field so far. It is not yet
	// assigned to w, because a run of one field can be stored without w.
	first string
}

func (p *packedFile) newEncoder(self *composite) *packedEncoder {
	e := &packedEncoder{
		encoder:          p.g.newEncoder(self),
		alignmentTracker: alignmentTracker{rule: p.rule},
		file:             p,
	}
	e.coder = e
	e.forgetAlignment()
	return e
}

// branch ends the run and writes the line. Several paths may meet there, so the alignment is no
// longer known.
func (e *packedEncoder) branch(line string) {
	e.flush()
	e.forgetAlignment()
	e.p("%s", line)
}

// end writes the successful return from the function.
func (e *packedEncoder) end() {
	e.flush()
	e.p("return c")
}

// field adds a field to the run. The expression bits is a uint64 that fits in the field's width.
func (e *packedEncoder) field(x fixedField, bits string) {
	if x.aligned {
		e.align()
	}
	if x.width == 0 {
		return
	}
	e.reserve(x.width)
	e.shiftIn(x.width, bits)
	e.run.pending += x.width
	e.advance(x.width)
}

// reserve makes space in the run for width more bits. If the current run is too long for that, it
// begins a new one.
func (e *packedEncoder) reserve(width int) {
	if e.run.maxBits+width > runBits {
		e.flush()
	}
	e.run.maxBits += width
}

// spill assigns the first field to w, if that has not been done.
func (e *packedEncoder) spill() {
	if e.run.first != "" {
		e.p("%s = %s", e.temp("w"), e.run.first)
		e.run.first = ""
	}
}

// shiftIn appends a field to w. Zeros at the start of a run need no code.
func (e *packedEncoder) shiftIn(width int, bits string) {
	if e.run.first == "0" {
		if bits == "0" {
			return
		}
		e.run.started = false // this field takes the place of the zeros as the first
	} else {
		e.spill()
	}

	isParenthesized := strings.HasPrefix(bits, "(")
	switch {
	case !e.run.started:
		e.run.started = true
		if isParenthesized {
			bits = bits[1 : len(bits)-1]
		}
		e.run.first = bits
	case bits == "0":
		e.p("w <<= %d", width)
	case isParenthesized:
		e.p("w = w<<%d | %s", width, bits)
	default:
		e.p("w = w<<%d | %s", width, compact(bits))
	}
}

// align pads to the next octet boundary. If the distance is known, the padding joins the run.
func (e *packedEncoder) align() {
	if e.alignment == unaligned {
		e.flush()
		e.p("c = c.Aligned()")
		e.alignment = 0
	} else {
		e.field(rawBitsField(paddingAfter(e.alignment), false), "0")
	}
}

// optionalField adds a member of the struct v to the run. It is written only if its presence bit is
// set.
func (e *packedEncoder) optionalField(m *member, v string, x fixedField, present presenceBit) {
	place := m.place(v)
	if x.width == 0 && e.rejectCondition(m.node, place, x) == "" {
		return
	}
	if x.width > 0 {
		e.reserve(x.width)
		if !e.run.started {
			e.shiftIn(0, "0")
		}
		e.spill()
		if !e.run.hasOptional {
			e.run.hasOptional = true
			e.p("%s = 0", e.temp("k"))
		}
	}
	e.p("if %s {", present.test())
	e.checkBounds(m.node, place, x)
	if x.width > 0 {
		e.shiftIn(x.width, e.fieldBits(m.node, place, x))
		e.p("k += %d", x.width)
	}
	e.p("}")
	if x.width%8 != 0 {
		e.forgetAlignment()
	}
}

// fieldBits returns an expression for the bits of the value of n at place. It is one operand, or is
// in parentheses.
func (e *packedEncoder) fieldBits(n *node, place string, x fixedField) string {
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
	return minusLeast(place, x)
}

// minusLeast returns an expression for the bits of the number at place. It is one operand, or is in
// parentheses.
func minusLeast(place string, x fixedField) string {
	switch {
	case x.isDirect && x.least < 0:
		return fmt.Sprintf("uint64(uint%d(%s))", x.width, place)
	case x.isDirect || x.least == 0:
		return "uint64(" + place + ")"
	case x.least > 0:
		return fmt.Sprintf("(uint64(%s) - %d)", place, x.least)
	}
	return fmt.Sprintf("(uint64(%s) + %d)", place, uint64(-x.least))
}

// flush ends the run, and writes its store.
func (e *packedEncoder) flush() {
	run := e.run
	e.run = writeRun{}
	switch {
	case !run.started:
	case run.first != "":
		e.p("c = e.%s(c, %s, %d)", e.put(), compact(run.first), run.pending)
	case !run.hasOptional:
		e.p("c = e.%s(c, w, %d)", e.put(), run.pending)
	case run.pending == 0:
		e.p("c = e.%s(c, w, k)", e.put())
	default:
		e.p("c = e.%s(c, w, k+%d)", e.put(), run.pending)
	}
}
