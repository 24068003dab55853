package gogen

import (
	"fmt"
	"strings"

	"github.com/busyhour/busyhour/asn1"
)

// This file gathers neighbouring fixed fields into runs.
//
// A run is read with one 64-bit load into the variable w. Each field is a shift and a mask of w.
// One test at the end covers both the end of the input and the bounds of all the fields. For
//
//	SEQUENCE { a INTEGER (0..15), b INTEGER (1..6), c BOOLEAN }
//
// the output in UPER is
//
//	w = d.Peek(p)
//	v.A = uint8(w >> 60)
//	v.B = uint8(w>>57&0x7) + 1
//	v.C = w>>56&0x1 != 0
//	p += 8
//	if p > d.End || w>>57&0x7 > 5 {
//		p = d.Recheck(p-8, 0, "a:4 b:3:1:5 c:1")
//		if p < 0 {
//			return p
//		}
//	}
//
// Peek is safe at any position, even past the end of the input, so the fields can be stored before
// the test. If the test fails, the reader goes over the run again to find what is wrong. The string
// describes the run to it, with one word for each field:
//
//	path[?presence bit]:width[:least:span[:s or :c]]
//
// The suffix s marks a field that isDirect, and c one that isChoiceIndex.
//
// An optional field joins the run too. After it, the offsets in w are no longer constants, so the
// code shifts w itself, and the next field is again at the top. The variable q then remembers where
// the run began.
//
//	q = p
//	w <<= 5
//	if m0&0x1 != 0 {
//		v.Y.OK = true
//		v.Y.V = uint8(w >> 60)
//		w <<= 4
//		p += 4
//	}
//
// While a run is open, p is out of date and the fields are untested. So flush must come before any
// code that uses p or relies on a field. The methods call and branch do that.

// A packedDecoder writes a function that reads UPER, APER or OER. Positions are in bits.
type packedDecoder struct {
	*decoder
	alignmentTracker
	file *packedFile
	run  readRun
}

// A readRun is the state of the run that is being written.
type readRun struct {
	loaded  bool // whether w has been loaded
	maxBits int  // the bits taken from the load, if all optional fields are present
	offset  int  // the bits taken since w was last shifted
	pending int  // the bits that have not yet been added to p

	mask        string   // the variable with the presence bits of its optional fields, if it has any
	fields      []string // the description of each field, for the reader
	boundsTests []string // conditions, of which one holds if a field is out of range

	// isTolerable says that the run has a field whose bounds a lenient decoding may ignore.
	isTolerable bool
}

func (p *packedFile) newDecoder(self *composite) *packedDecoder {
	d := &packedDecoder{
		decoder:          p.g.newDecoder(self, p.coallocs),
		alignmentTracker: alignmentTracker{rule: p.rule},
		file:             p,
	}
	d.coder = d
	d.forgetAlignment()
	return d
}

// branch ends the run and writes the line. Several paths may meet there, so the alignment is no
// longer known.
func (d *packedDecoder) branch(line string) {
	d.flush()
	d.forgetAlignment()
	d.p("%s", line)
}

// A fork is what is known at a point where control divides. It still holds at the start of each branch.
type fork struct {
	alignment int
	run       readRun // a run with no fields, on the word that is already loaded
}

// fork ends the run before an if or a switch. The word may have bits left, and each branch can use
// them without another load by calling resume.
func (d *packedDecoder) fork() fork {
	at := fork{alignment: d.alignment}
	if d.run.loaded {
		at.run = readRun{loaded: true, maxBits: d.run.maxBits, offset: d.run.offset}
	}
	d.flush()
	return at
}

// resume restores what was known at a fork. The output must not have changed p or w since then.
func (d *packedDecoder) resume(at fork) {
	d.alignment = at.alignment
	d.run = at.run
}

// lookAhead returns where the next bits are in w, without consuming them. They may be past the end
// of the input.
func (d *packedDecoder) lookAhead(width int) bitField {
	d.load(width)
	return bitField{d.run.offset, width}
}

// end writes the successful return from the function.
func (d *packedDecoder) end() {
	d.flush()
	d.p("return p")
}

// A bitField is a range of bits in w. Its offset counts from the most significant bit.
type bitField struct{ offset, width int }

// shift returns the number of bits below the field.
func (s bitField) shift() int { return 64 - s.offset - s.width }

// expr returns an expression for the bits, as a uint64.
func (s bitField) expr() string {
	switch {
	case s.width == 0:
		return "0"
	case s.offset == 0:
		return fmt.Sprintf("w >> %d", s.shift())
	}
	return fmt.Sprintf("w >> %d & %#x", s.shift(), uint64(1)<<s.width-1)
}

// as returns an expression for the value of the field x, which has these bits, as a Go type.
func (s bitField) as(goType string, x fixedField) string {
	switch {
	case s.width == 0:
		return fmt.Sprintf("%s(%d)", goType, x.least)
	case x.isDirect && x.least < 0:
		return fmt.Sprintf("%s(int%d(%s))", goType, s.width, s.expr())
	case x.isDirect || x.least == 0:
		return goType + "(" + s.expr() + ")"
	case x.least > 0:
		return fmt.Sprintf("%s(%s) + %d", goType, compact(s.expr()), x.least)
	}
	return fmt.Sprintf("%s(%s) + %s(%d)", goType, compact(s.expr()), goType, x.least)
}

// outside returns the condition that the bits are not a valid value of the field x.
func (s bitField) outside(x fixedField) string {
	if x.isDirect && x.least != 0 {
		// Subtract the least value, modulo the width of the field. One comparison then tests both bounds.
		mask := uint64(1)<<s.width - 1
		return fmt.Sprintf("(%s+%#x)&%#x > %d", compact(s.expr()), uint64(-x.least)&mask, mask, x.span)
	}
	return fmt.Sprintf("%s > %d", compact(s.expr()), x.span)
}

// field adds a field to the run, and returns where its bits are in w.
func (d *packedDecoder) field(x fixedField) bitField {
	if x.aligned {
		d.align()
	}
	if x.width == 0 {
		return bitField{}
	}
	bits := d.addField(x, "")
	if !x.isFull() {
		d.run.boundsTests = append(d.run.boundsTests, bits.outside(x))
	}
	d.consume(x.width)
	return bits
}

// addField reserves a field's bits in w, and adds the field to the description of the run.
// For an optional field, presence is "?" and the number of its presence bit.
func (d *packedDecoder) addField(x fixedField, presence string) bitField {
	d.load(x.width)
	description := fmt.Sprintf("%s%s:%d", d.currentPath(), presence, x.width)
	if !x.isFull() {
		description += fmt.Sprintf(":%d:%d", x.least, x.span)
		switch {
		case x.isDirect:
			description += ":s"
		case x.isChoiceIndex:
			description += ":c"
		}
		if !x.isChoiceIndex {
			d.run.isTolerable = true
		}
	}
	d.run.fields = append(d.run.fields, description)
	d.run.maxBits += x.width
	return bitField{d.run.offset, x.width}
}

// skipField adds bits to the run that the code does not read, such as padding. They need no load.
func (d *packedDecoder) skipField(width int) {
	if d.run.maxBits+width > runBits {
		d.flush()
	}
	d.run.fields = append(d.run.fields, fmt.Sprintf("%s:%d", d.currentPath(), width))
	d.run.maxBits += width
	d.consume(width)
}

// consume moves past bits that are always present.
func (d *packedDecoder) consume(width int) {
	d.run.offset += width
	d.run.pending += width
	d.advance(width)
}

// load makes sure that w holds width more bits. If the current run is too long for that, it begins
// a new one.
func (d *packedDecoder) load(width int) {
	if d.run.maxBits+width > runBits {
		d.flush()
	}
	if !d.run.loaded {
		d.run.loaded = true
		position := "p"
		if d.rule == asn1.APER && d.alignment == 0 && d.run.pending == 0 {
			position = "p &^ 7" // this equals p, but lets the compiler drop the shift in Peek
		}
		d.p("%s = d.%s(%s)", d.temp("w"), d.peek(), position)
	}
}

// align moves to the next octet boundary. If the distance is known, the padding joins the run.
func (d *packedDecoder) align() {
	if d.alignment == unaligned {
		d.flush()
		d.p("p = (p + 7) &^ 7")
		d.alignment = 0
		return
	}
	if padding := paddingAfter(d.alignment); padding > 0 {
		d.skipField(padding)
	}
}

// optionalField adds a member of the struct v to the run. It is read only if its presence bit is set.
func (d *packedDecoder) optionalField(m *member, v string, x fixedField, present presenceBit) {
	if x.width == 0 && x.least == 0 { // the only value is the zero value
		d.p("%s = %s", m.isSet(v), present.test())
		return
	}

	var bits bitField
	if x.width > 0 {
		if d.run.mask != "" && d.run.mask != present.mask {
			d.flush() // the reader takes one mask with the description of a run
		}
		d.load(x.width)
		if d.run.mask == "" {
			d.run.mask = present.mask
			d.p("%s = p", d.temp("q"))
		}
		d.shiftOut()
		bits = d.addField(x, fmt.Sprint("?", present.bit))
	}

	d.p("if %s {", present.test())
	d.p("%s = true", m.isSet(v))
	d.store(m.node, m.place(v), x, bits)
	if x.width > 0 {
		if !x.isFull() {
			d.overrunIf(bits.outside(x))
		}
		d.p("w <<= %d", x.width)
		d.p("p += %d", x.width)
	}
	d.p("}")
	if x.width%8 != 0 {
		d.forgetAlignment()
	}
}

// shiftOut shifts the fields that have been read out of w. Their bounds are tested first, while w
// still has them.
func (d *packedDecoder) shiftOut() {
	if d.run.boundsTests != nil {
		d.overrunIf(strings.Join(d.run.boundsTests, " || "))
	}
	if d.run.offset > 0 {
		d.p("w <<= %d", d.run.offset)
	}
	d.run.offset = 0
	d.run.boundsTests = nil
}

// overrunIf writes code that moves p far past the end of the input if the condition holds. The test
// at the end of the run then fails, so the run still has only one error path.
func (d *packedDecoder) overrunIf(condition string) {
	d.p("if %s {", condition)
	d.p("p = wire.Overrun")
	d.p("}")
}

// flush ends the run. It brings p up to date, and writes the run's one test.
func (d *packedDecoder) flush() {
	run := d.run
	d.run = readRun{}
	if run.fields == nil {
		return
	}
	if run.pending > 0 {
		d.p("p += %d", run.pending)
	}

	start, mask := "q", run.mask
	if mask == "" {
		start, mask = fmt.Sprint("p-", run.pending), "0"
	}
	arguments := fmt.Sprintf("(%s, %s, %q)", start, mask, strings.Join(run.fields, " "))
	tests := append([]string{"p > d.End"}, run.boundsTests...)
	d.p("if %s {", strings.Join(tests, " || "))
	if run.isTolerable {
		d.p("p = d.Recheck%s", arguments)
		d.p("if p < 0 {")
		d.failHere("p")
		d.p("}")
	} else {
		d.failHere("d.Fault" + arguments)
	}
	d.p("}")
}

// store writes the assignment of a fixed field's bits to the value of n at place.
func (d *packedDecoder) store(n *node, place string, x fixedField, bits bitField) {
	switch n.goKind {
	case goNull:
	case goBool:
		d.p("%s = %s != 0", place, compact(bits.expr()))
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
