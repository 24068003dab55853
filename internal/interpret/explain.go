package interpret

import (
	"cmp"
	"encoding/binary"
	"strconv"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// A Line describes one field of a message, or some framing bits between fields.
type Line struct {
	Depth  int
	Offset int    // in bits, from the start of the outermost message
	Length int    // in bits; for a field that holds others, only the bits before the first of them
	Lead   uint64 // the first 56 of those bits, at the top of the word
	Name   string
	Value  string
}

// Explain decodes a message, and calls show with a line for each field. After an error it
// still shows the fields that came before. It also returns the problems of a lenient decoding.
func Explain(t *schema.Type, rule asn1.Rule, b []byte, settings Settings, show func(Line)) (problems []error, err error) {
	x := explainer{budget: newBudget(settings, rule, len(b)), show: show}
	if settings.opensStrings() {
		x.containers = maxContainers
	}
	err = x.message(t, rule, b, 0, 0)
	return x.problems, cmp.Or(err, x.outOfMemory)
}

// An explainer explains one message, and the strings that are opened in it.
type explainer struct {
	budget      budget
	containers  int   // how many more levels of strings may be opened
	outOfMemory error // set when a string exceeded the limit; no other is opened after that
	trail       Trail // leads to the current field
	problems    []error
	show        func(Line)
}

// A listing turns the spans of one message into lines that cover its bits without a gap.
type listing struct {
	show          func(Line)
	depth, offset int // of the message, within the outermost one

	at   int        // the position that the lines so far have reached
	next uint64     // the bits that begin there
	open []openSpan // the fields around that position, outermost first
}

// An openSpan is a field whose lines have begun and not yet ended.
type openSpan struct {
	*span
	children int // for a list, how many elements have been shown
}

// message decodes a message with a trace, and then shows a line for each span.
// The depth and the offset say where the message lies within the outermost one.
func (x *explainer) message(t *schema.Type, rule asn1.Rule, b []byte, depth, offset int) error {
	var fields trace
	_, problems, err := x.budget.decodeIn(rule, t, b, Extra{trace: &fields})
	if len(x.problems) < maxWarnings {
		x.problems = append(x.problems, problems...)
	}

	l := listing{show: x.show, depth: depth, offset: offset}
	around := len(x.trail)
	for i := range fields.count {
		s := fields.span(i)
		l.closeTo(s.depth)
		if s.start > l.at {
			l.add(s.depth, l.at, s.start, l.next, "(framing)", "")
		}
		name, index := l.enter(s)
		x.trail = append(x.trail[:around+s.depth], Position{&s.value, index})

		// The line of a field ends where the first field within it begins.
		l.at, l.next = s.end, s.after
		if i+1 < fields.count && fields.span(i+1).depth > s.depth {
			l.at, l.next = fields.span(i+1).start, fields.span(i+1).lead
		}
		if l.at < 0 {
			l.add(s.depth, s.start, s.start, 0, name, "<- the fault is here")
			l.at, l.next = s.start, s.lead // more spans follow if a lenient decoding went on after the open type
			continue
		}
		l.add(s.depth, s.start, l.at, s.lead, name, describe(name, &s.value))
		if v := &s.value; v.Present() && CanOpen(v.Type) && x.containers > 0 && x.outOfMemory == nil {
			x.contained(v, rule, depth+s.depth+1, offset+s.end-BitLength(v))
		}
	}
	if err != nil {
		return err
	}
	l.closeTo(0)
	if 8*len(b)-l.at >= 8 {
		l.add(1, l.at, 8*len(b), l.next, "(trailing bits)", "")
	}
	return nil
}

// add shows a line for the bits from start to end.
func (l *listing) add(depth, start, end int, lead uint64, name, value string) {
	l.show(Line{
		Depth:  l.depth + depth,
		Offset: l.offset + start,
		Length: max(0, end-start),
		Lead:   lead,
		Name:   name,
		Value:  value,
	})
}

// enter opens a span, and returns the name of its field and its index in the value around it.
func (l *listing) enter(s *span) (name string, index int) {
	name = nameOf(s.node.t)
	if s.node.field != nil {
		name, index = s.node.field.Name, s.node.field.Index
	} else if last := len(l.open) - 1; last >= 0 && l.open[last].node.t.Kind.IsList() {
		index = l.open[last].children
		name = "[" + strconv.Itoa(index) + "]"
		l.open[last].children++
	}
	l.open = append(l.open, openSpan{span: s})
	return name, index
}

// closeTo ends open fields until only depth of them are left. If a field has bits
// after the last field within it, they get a line of their own.
func (l *listing) closeTo(depth int) {
	for len(l.open) > depth {
		s := l.open[len(l.open)-1]
		l.open = l.open[:len(l.open)-1]
		if s.end <= l.at {
			continue
		}
		name := "(framing)"
		if s.value.Unknown().HasAdditions() {
			name = "(unknown additions)"
		}
		l.add(s.depth+1, l.at, s.end, l.next, name, "")
		l.at, l.next = s.end, s.after
	}
}

// BitLength returns how many bits a BIT STRING or an OCTET STRING has.
func BitLength(v *schema.Value) int {
	if v.Type.Kind == schema.BitString {
		return int(v.N())
	}
	return 8 * len(v.Data())
}

// contained explains what the string v holds, if the settings open it.
func (x *explainer) contained(v *schema.Value, rule asn1.Rule, depth, offset int) {
	p, err := x.budget.payloadAt(x.trail, rule)
	if err == nil && p.Type != nil {
		x.containers--
		err = x.payload(&p, v.Data(), depth, offset)
		x.containers++
	}
	if err != nil {
		x.show(Line{Depth: depth, Offset: offset, Name: "(not decoded)", Value: err.Error()})
	}
	if isOutOfMemory(err) {
		x.outOfMemory = err
	}
}

// payload explains the header, the encoding and the trailer of a string.
func (x *explainer) payload(p *Payload, data string, depth, offset int) error {
	if p.IsPlausible != nil || len(data) < p.Header+p.Trailer {
		// Ciphered octets must not be explained as if they meant something.
		if _, _, err := x.budget.decodePayload(p, data); err != nil {
			return err
		}
	}
	header, encoded, trailer := p.split(data)
	x.framing("(header)", header, depth, offset)
	offset += 8 * len(header)
	err := x.message(p.Type, p.Rule, asBytes(encoded), depth, offset)
	x.framing("(trailer)", trailer, depth, offset+8*len(encoded))
	return err
}

// framing shows the octets before or after a payload, if there are any.
func (x *explainer) framing(name, data string, depth, offset int) {
	if data == "" {
		return
	}
	var lead [8]byte
	copy(lead[:], data)
	x.show(Line{Depth: depth, Offset: offset, Length: 8 * len(data), Lead: binary.BigEndian.Uint64(lead[:]), Name: name})
}
