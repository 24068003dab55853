package interpret

import (
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// A Line is one field of a message, or the bits that frame some.
type Line struct {
	Depth  int
	Offset int    // in bits
	Length int    // of the line's own bits: for a field that holds others, those before the first
	Lead   uint64 // the first 56 of them, at the top
	Name   string
	Value  string
}

// Explain decodes a message, and calls show with a line for each field. After a
// fault it shows those that came before. It returns the problems of a lenient decoding too.
func Explain(t *schema.Type, rule asn1.Rule, b []byte, settings Settings, show func(Line)) (problems []error, err error) {
	x := explainer{budget: newBudget(settings, rule, len(b)), show: show}
	if settings.opensStrings() {
		x.containers = maxContainers
	}
	err = x.message(t, rule, b, 0, 0)
	return x.problems, cmp.Or(err, x.outOfMemory)
}

type explainer struct {
	budget      budget
	containers  int   // how many more may be opened, one within another
	outOfMemory error // of a string, after which no other is opened
	trail       Trail // to the field at hand
	problems    []error
	show        func(Line)
}

// A listing turns the spans of one message into lines that leave no gap.
type listing struct {
	show          func(Line)
	depth, offset int // of the message, within those that contain it

	at   int    // how far the lines so far reach
	next uint64 // the bits from there
	open []openSpan
}

type openSpan struct {
	*span
	children int
}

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
		l.at, l.next = s.end, s.after
		if i+1 < fields.count && fields.span(i+1).depth > s.depth {
			l.at, l.next = fields.span(i+1).start, fields.span(i+1).lead
		}
		if l.at < 0 {
			l.add(s.depth, s.start, s.start, 0, name, "<- the fault is here")
			l.at, l.next = s.start, s.lead // a lenient decoding went on, behind the open type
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

func (l *listing) add(depth, start, end int, lead uint64, name, value string) {
	l.show(Line{l.depth + depth, l.offset + start, max(0, end-start), lead, name, value})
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

// closeTo ends the fields deeper than depth. What they hold after their last field gets a line too.
func (l *listing) closeTo(depth int) {
	for ; len(l.open) > depth; l.open = l.open[:len(l.open)-1] {
		if s := l.open[len(l.open)-1]; s.end > l.at {
			l.add(s.depth+1, l.at, s.end, l.next, ending(&s.value), "")
			l.at, l.next = s.end, s.after
		}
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
	err := x.message(p.Type, p.Rule, octets(encoded), depth, offset)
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

func ending(v *schema.Value) string {
	if v.Unknown().HasAdditions() {
		return "(unknown additions)"
	}
	return "(framing)"
}

// describe writes a value for a reader, without the fields that it holds.
func describe(name string, v *schema.Value) string {
	const most = 64 // octets of a string
	t := v.Type
	switch {
	case !v.Present(), t.Kind.IsRecord(), t.Kind == schema.Open && v.Items() != nil:
		return ""
	case t.Kind == schema.Choice && v.N() < 0:
		return "an unknown alternative"
	case t.Kind == schema.Choice:
		return ""
	case t.Kind.IsList():
		return fmt.Sprintf("(%d)", len(v.Items()))
	case t.Kind == schema.Enumerated && !t.Enum.Knows(v.N()):
		return "an unknown item, " + t.Enum.Name(v.N())
	case t.Kind == schema.Enumerated:
		return t.Enum.Name(v.N())
	case t.Kind == schema.BitString:
		return fmt.Sprintf("%s (%d bits)%s", cut(v.Data(), most), v.N(), namesOf(v))
	case t.IsHexInJSON():
		return cut(v.Data(), most) + reading(name, v)
	}
	js, err := MarshalJSON(v)
	if err != nil {
		return err.Error()
	}
	return string(js) + namesOf(v)
}

func cut(data string, most int) string {
	if len(data) > most {
		return fmt.Sprintf("%x... (%d octets)", data[:most], len(data))
	}
	return hex.EncodeToString([]byte(data))
}

// namesOf returns what the specification calls a number, or the bits that are set.
func namesOf(v *schema.Value) string {
	var names []string
	for _, n := range v.Type.Named {
		bit, _ := n.Value.Int().Int64()
		if v.Type.Kind == schema.Integer && n.Value.Int() == v.Int() || v.Type.Kind == schema.BitString && bitsOf(v).At(int(bit)) {
			names = append(names, n.Name)
		}
	}
	if table := v.Type.Table; table != nil {
		for _, row := range table.Rows {
			if ref := row.Object.Refs[v.Type.Column]; table.Keys == nil && ref != "" && v.Equal(row.Value) {
				return " (" + ref + ")"
			}
		}
	}
	if names == nil {
		return ""
	}
	return " (" + strings.Join(names, ", ") + ")"
}

// reading returns what octets say to a person, if their names tell how they are packed or they are plain text.
func reading(name string, v *schema.Value) string {
	if digits := packedDigits(name, v); digits != "" {
		return " (" + digits + ")"
	}
	if len(v.Data()) > 3 && len(v.Data()) < 200 && !strings.ContainsFunc(v.Data(), func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsPrint(r) }) {
		return " " + strconv.Quote(v.Data())
	}
	return ""
}
