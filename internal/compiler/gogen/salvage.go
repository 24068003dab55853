package gogen

import "fmt"

// A lenient decoding goes on after an error inside an open type, because the open type's length
// says where the next value begins. So the code for the contents does not return its errors. It
// jumps to the end of a try block, where the reader decides whether to go on:
//
//		p = decodeAPER_Cause(d, a1, p)
//		if p < 0 {
//			goto end1
//		}
//		...
//	end1:
//		p = d.Close(outer, p)
//		if p < 0 {
//			raw, p = d.Salvage(outer, begin)
//			...
//		}
//
// Salvage fails again unless the decoding is lenient. If it succeeds, the broken value is kept as
// octets. Strict and lenient decoding thus share all their code, and lenience costs a valid
// message almost nothing.

// A tryBlock is the code that decodes the contents of an open type.
type tryBlock struct {
	label  string // the label at its end
	isUsed bool   // whether anything jumps there; Go rejects an unused label
}

// try writes body as a try block. After it, p is negative if there was an error,
// and the path of that error begins at the open type.
//
// Body must declare no variable outside a block, since Go does not let a goto jump over one.
func (d *decoder) try(body func()) {
	outer, path, listPath, inElement := d.tryBlock, d.path, d.listPath, d.inElement
	d.labels++
	d.tryBlock = &tryBlock{label: fmt.Sprint("end", d.labels)}
	d.path, d.listPath, d.inElement = nil, nil, false

	body()
	if d.tryBlock.isUsed {
		d.p("%s:", d.tryBlock.label)
	}

	d.tryBlock, d.path, d.listPath, d.inElement = outer, path, listPath, inElement
}

// failTry writes a failure inside the current try block.
func (f *function) failTry(failure string) {
	if failure != "p" {
		f.p("p = %s", failure)
	}
	f.p("goto %s", f.tryBlock.label)
	f.tryBlock.isUsed = true
}

// dropMembers writes a switch that unsets one member of the struct v, because it was only partly
// decoded. The subject is its index in members.
func (d *decoder) dropMembers(subject string, members []*member, v string) {
	d.cases(subject, members, func(m *member) { d.dropMember(m, v) }, nil)
}

// dropMember writes code that unsets an optional member of the struct v.
func (d *decoder) dropMember(m *member, v string) {
	switch m.storage {
	case flattened:
		for _, ie := range d.self.ies.ies {
			d.dropMember(ie, v)
		}
	case inOpt:
		d.p("%s = %s{}", dot(v, m.goName), m.fieldType())
	default:
		d.p("%s = nil", dot(v, m.goName))
	}
}

// salvageOpen writes what follows the try block of the open type at place. The expression salvage
// is the reader's call that returns its octets.
func (d *decoder) salvageOpen(place, salvage string) {
	d.p("if p < 0 {")
	d.decodingCall(d.temp("raw"), salvage)
	d.keepRaw(place, "raw")
	d.p("}")
}

// endIE writes what follows the try block of an IE's value. The string state holds the arguments
// that the reader needs to skip a broken one.
//
// If the IE was a valid repeat, EndRepeat stores it in v.Unknown_. That reports whether the scratch
// struct can be used again.
func (d *decoder) endIE(c *container, state string) {
	d.p("if p < 0 {")
	d.decodingCall("", fmt.Sprintf("d.SalvageIE(&ies, &%s, %s, %s)", c.set, address(c.unknown()), state))
	d.dropMembers("slot", c.ies, "*x")
	if c.isSingle() {
		d.p("}")
		return
	}
	if d.coallocs.of(c.t, d.self) != nil {
		d.p("r = nil") // the broken IE's part of the coalloc is no longer zero
	}
	d.p("} else if x != v && !ies.EndRepeat(&d.Memory, v.Unknown_, repeat, %d) {", c.first)
	d.p("repeat = nil")
	d.p("}")
}
