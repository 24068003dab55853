package gogen

import "fmt"

// A lenient decoding goes on after a fault inside an open type. So the code for
// the inside does not return its faults: it jumps to the open type's end, where
// the reader says whether there is a way on. See wire/lenient.go.

// An attempt is the decoding of an open type's inside.
type attempt struct {
	label  string
	isUsed bool // Go refuses a label that nothing jumps to
}

// try writes body, which must declare no variable outside a block. After it, p
// has failed if there was a fault, whose path then begins at the open type.
func (f *function) try(body func()) {
	outer, path, list, indexed := f.attempt, f.path, f.list, f.indexed
	f.labels++
	f.attempt = &attempt{label: fmt.Sprint("end", f.labels)}
	f.path, f.list, f.indexed = nil, nil, false
	body()
	if f.attempt.isUsed {
		f.p("%s:", f.attempt.label)
	}
	f.attempt, f.path, f.list, f.indexed = outer, path, list, indexed
}

// abandon writes the end of the attempt at hand, with a fault.
func (f *function) abandon(fault string) {
	if fault != "p" {
		f.p("p = %s", fault)
	}
	f.p("goto %s", f.attempt.label)
	f.attempt.isUsed = true
}

// dropMembers writes the unsetting of the member of the struct v whose position is the subject.
func (f *function) dropMembers(subject string, members []*member, v string) {
	f.cases(subject, members, func(m *member) { f.dropMember(m, v) }, nil)
}

func (f *function) dropMember(m *member, v string) {
	switch m.storage {
	case flattened:
		for _, ie := range f.self.ies.ies {
			f.dropMember(ie, v)
		}
	case inOpt:
		f.p("%s = %s{}", dot(v, m.goName), m.fieldType())
	default:
		f.p("%s = nil", dot(v, m.goName))
	}
}

// salvageOpen writes what follows a try of the open type at place. Salvage is the reader's call for its octets.
func (f *function) salvageOpen(place, salvage string) {
	f.p("if p < 0 {")
	f.decodingCall(f.temp("raw"), salvage)
	f.keepRaw(place, "raw")
	f.p("}")
}

// endIE writes what follows a try of an IE's value. State is what the reader needs to salvage that.
func (f *function) endIE(c *container, state string) {
	f.p("if p < 0 {")
	f.decodingCall("", fmt.Sprintf("d.SalvageIE(&ies, &%s, %s, %s)", c.set, address(c.unknown()), state))
	f.dropMembers("slot", c.ies, "*x")
	if c.isSingle() {
		f.p("}")
		return
	}
	if f.coallocs.of(c.t, f.self) != nil {
		f.p("r = nil") // the broken IE has spoilt its part of the coalloc
	}
	f.p("} else if x != v && !ies.EndRepeat(&d.Memory, v.Unknown_, repeat, %d) {", c.first)
	f.p("repeat = nil")
	f.p("}")
}
