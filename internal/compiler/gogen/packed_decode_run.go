package gogen

import (
	"fmt"
	"strings"

	"github.com/busyhour/busyhour/asn1"
)

// A packedDecoder writes a function that reads UPER, APER or OER.
//
// It gathers neighbouring fixed fields, optional ones too, into a run: one
// load into w, a shift for each field, and one test at the end for both the
// end of the input and the fields' bounds. Only if that fails does the reader
// go over the run again, by its description, to see what was wrong.
type packedDecoder struct {
	*function
	tracker
	file *packed
	run  readRun
}

type readRun struct {
	loaded  bool
	most    int // bits taken from the word, if all optional fields are there
	offset  int // bits taken since w was last shifted
	pending int // bits not yet added to p
	mask    string
	fields  []string // for wire.PackedReader.Fault
	faults  []string // conditions

	isTolerable bool // whether a lenient decoding can go on after some fault in it
}

func (p *packed) newDecoder(self *composite) *packedDecoder {
	d := &packedDecoder{function: p.g.newFunction(self), tracker: tracker{rule: p.rule}, file: p}
	d.coder, d.coallocs = d, p.coallocs
	d.forget()
	return d
}

func (d *packedDecoder) refuse(string, string) { panic("gogen: a decoder refuses nothing") }

func (d *packedDecoder) branch(line string) {
	d.flush()
	d.forget()
	d.p("%s", line)
}

// A fork is what a decoder knows where control divides, which holds at the start of each branch.
type fork struct {
	alignment int
	run       readRun // with no fields yet
}

// fork ends the run. Its word may have bits left for the branches that follow.
func (d *packedDecoder) fork() fork {
	at := fork{alignment: d.alignment}
	if d.run.loaded {
		at.run = readRun{loaded: true, most: d.run.most, offset: d.run.offset}
	}
	d.flush()
	return at
}

// resume begins a branch, before which neither p nor w may have changed since the fork.
func (d *packedDecoder) resume(at fork) {
	d.alignment = at.alignment
	d.run = at.run
}

// lookAhead returns the next bits, and leaves them to be read. They may be past the end of the input.
func (d *packedDecoder) lookAhead(width int) bitField {
	d.load(width)
	return bitField{d.run.offset, width}
}

func (d *packedDecoder) end() {
	d.flush()
	d.p("return p")
}

// A bitField is some bits of w.
type bitField struct{ offset, width int }

func (s bitField) shift() int { return 64 - s.offset - s.width }

func (s bitField) expr() string {
	switch {
	case s.width == 0:
		return "0"
	case s.offset == 0:
		return fmt.Sprintf("w >> %d", s.shift())
	}
	return fmt.Sprintf("w >> %d & %#x", s.shift(), uint64(1)<<s.width-1)
}

// as returns the value of a field that has these bits, in a Go type.
func (s bitField) as(goType string, x fixed) string {
	switch {
	case s.width == 0:
		return fmt.Sprintf("%s(%d)", goType, x.least)
	case x.direct && x.least < 0:
		return fmt.Sprintf("%s(int%d(%s))", goType, s.width, s.expr())
	case x.direct || x.least == 0:
		return goType + "(" + s.expr() + ")"
	case x.least > 0:
		return fmt.Sprintf("%s(%s) + %d", goType, tight(s.expr()), x.least)
	}
	return fmt.Sprintf("%s(%s) + %s(%d)", goType, tight(s.expr()), goType, x.least)
}

// outside returns the condition that the bits are no value of the field.
func (s bitField) outside(x fixed) string {
	if x.direct && x.least != 0 {
		return fmt.Sprintf("(%s+%#x)&%#x > %d", tight(s.expr()), uint64(-x.least)&(1<<s.width-1), uint64(1)<<s.width-1, x.span)
	}
	return fmt.Sprintf("%s > %d", tight(s.expr()), x.span)
}

// field adds a field to the run. For an optional one, condition is its presence bit as Fault reads it.
func (d *packedDecoder) field(x fixed, condition string) bitField {
	if x.aligned {
		d.align()
	}
	if x.width == 0 {
		return bitField{}
	}
	d.load(x.width)
	description := fmt.Sprintf("%s%s:%d", d.where(), condition, x.width)
	bits := bitField{d.run.offset, x.width}
	if !x.isFull() {
		description += fmt.Sprintf(":%d:%d", x.least, x.span)
		switch {
		case x.direct:
			description += ":s"
		case x.chooses:
			description += ":c"
		}
		d.run.isTolerable = d.run.isTolerable || !x.chooses
	}
	d.run.fields, d.run.most = append(d.run.fields, description), d.run.most+x.width
	if condition != "" {
		return bits
	}
	if !x.isFull() {
		d.run.faults = append(d.run.faults, bits.outside(x))
	}
	d.skip(x.width)
	return bits
}

// pass adds to the run bits that are not looked at.
func (d *packedDecoder) pass(width int) {
	if d.run.most+width > runBits {
		d.flush()
	}
	d.run.fields, d.run.most = append(d.run.fields, fmt.Sprint(d.where(), ":", width)), d.run.most+width
	d.skip(width)
}

func (d *packedDecoder) skip(width int) {
	d.run.offset += width
	d.run.pending += width
	d.advance(width)
}

// load makes sure that w holds width more bits.
func (d *packedDecoder) load(width int) {
	if d.run.most+width > runBits {
		d.flush()
	}
	if !d.run.loaded {
		d.run.loaded = true
		position := "p"
		if d.rule == asn1.APER && d.alignment == 0 && d.run.pending == 0 {
			position = "p &^ 7" // which tells the compiler that the word needs no shift
		}
		d.p("%s = d.%s(%s)", d.temp("w"), d.peek(), position)
	}
}

// align moves to the next octet: within the run if it is known how far that is.
func (d *packedDecoder) align() {
	if d.alignment == unaligned {
		d.flush()
		d.p("p = (p + 7) &^ 7")
		d.alignment = 0
	} else if padding := -d.alignment & 7; padding > 0 {
		d.pass(padding)
	}
}

// optionalField adds to the run a member that is there only if its presence bit is set.
func (d *packedDecoder) optionalField(m *member, v string, x fixed, present presenceBit) {
	if x.width == 0 && x.least == 0 {
		d.p("%s = %s", m.isSet(v), present.test())
		return
	}
	var bits bitField
	if x.width > 0 {
		if d.run.mask != "" && d.run.mask != present.mask {
			d.flush()
		}
		d.load(x.width)
		if d.run.mask == "" {
			d.run.mask = present.mask
			d.p("%s = p", d.temp("q"))
		}
		d.shiftOut()
		bits = d.field(x, fmt.Sprint("?", present.bit))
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
		d.forget()
	}
}

// shiftOut drops from w the fields that have been taken, after settling the tests that still need them.
func (d *packedDecoder) shiftOut() {
	if d.run.faults != nil {
		d.overrunIf(strings.Join(d.run.faults, " || "))
	}
	if d.run.offset > 0 {
		d.p("w <<= %d", d.run.offset)
	}
	d.run.offset, d.run.faults = 0, nil
}

func (d *packedDecoder) overrunIf(condition string) {
	d.p("if %s {", condition)
	d.p("p = wire.Overrun")
	d.p("}")
}

// flush ends the run with its one test.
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
	d.p("if %s {", strings.Join(append([]string{"p > d.End"}, run.faults...), " || "))
	if run.isTolerable {
		d.p("p = d.Recheck%s", arguments)
		d.p("if p < 0 {")
		d.failHere("d", "p")
		d.p("}")
	} else {
		d.failHere("d", "d.Fault"+arguments)
	}
	d.p("}")
}
