package gogen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/asn1/wire"
)

// This file writes how a BER decoder recognizes the next value.
//
// The decoder loads the value's first four octets into the variable head, with the first octet at
// the top. They hold the identifier and usually the length. One subtraction then tests the tag, the
// form and the length together. For a primitive [1]:
//
//	short = head>>16 - 0x8100
//
// If the identifier is 0x81, that leaves the length octet, and a result below 0x80 is the length
// itself. Any other identifier leaves 0x100 or more. So one comparison selects the fast path, and
// everything else goes to the reader's general method.

// The forms of a value (X.690 8.1.2.5), as [wire.Tag.Identifier] takes them.
const (
	primitive   = false
	constructed = true
)

// topOctets returns the identifier octets of a tag in their position in a head, with zeros below
// them.
func topOctets(id wire.ShortIdentifier) uint32 {
	return uint32(id) &^ 0xff
}

// fitHeads reports whether each of the tags fits in a head together with a length octet.
func fitHeads(tags ...wire.Tag) bool {
	return !slices.ContainsFunc(tags, func(tag wire.Tag) bool { return tag.Identifier(primitive) == 0 })
}

// A header has the expressions that describe the value at p.
type header struct {
	tag    string // the tag that is expected
	start  string // where the contents begin, if the length is short
	length string // the length; 0x80 or more if it is not short, or if the identifier is not the expected one
}

// noShortLength is the length in a header whose tag does not fit in a head. Such a value never
// takes the fast path.
const noShortLength = "0x100"

// ownHeader is the header that a routine gets as its parameters.
var ownHeader = header{tag: "own", start: "start", length: "length"}

// end returns where the contents end, if the length is short.
func (h header) end() string {
	return h.start + "+int(" + h.length + ")"
}

// arguments returns the header as the arguments of a routine.
func (h header) arguments() string {
	return h.tag + ", " + h.start + ", " + h.length
}

// header writes code that compares the value at p with a tag and a form, and returns the result.
func (d *berDecoder) header(tag wire.Tag, form bool) header {
	if !fitHeads(tag) {
		return header{tag: tagLiteral(tag), start: "p", length: noShortLength}
	}
	d.loadHead()
	id := tag.Identifier(form)
	length := d.temp("short")
	below := 24 - 8*id.Size() // the bits of head after the length octet
	if below > 0 {
		d.p("%s = head>>%d - %#x", length, below, topOctets(id)>>below)
	} else {
		d.p("%s = head - %#x", length, topOctets(id))
	}
	return header{tag: tagLiteral(tag), start: fmt.Sprint("p+", id.Size()+1), length: length}
}

// loadHead writes the load of head, unless it already belongs to the value at p.
func (d *berDecoder) loadHead() {
	if !d.isHeadLoaded {
		d.p("%s = d.Head(p)", d.temp("head"))
		d.isHeadLoaded = true
	}
}

// The conditions that the loaded head belongs to a value, and that it marks the end of the contents.
const (
	isValue = "head&" + identifierMask + " != 0"
	isEnd   = "head&" + identifierMask + " == 0"
)

// hasTag returns the condition that the value whose head is loaded has one of the tags. If tags is
// nil, any value will do.
func hasTag(tags []wire.Tag) string {
	if tags == nil {
		return isValue
	}
	var conditions []string
	for _, tag := range tags {
		if !fitHeads(tag) {
			conditions = append(conditions, "d.Peek(p) == "+tagLiteral(tag))
			continue
		}
		// Subtract and then mask. Masking first would make the compiler copy head to another register.
		id := tag.Identifier(primitive)
		below := 32 - 8*id.Size()
		mask := uint32(0xdfffffff) >> below << below
		conditions = append(conditions, fmt.Sprintf("(head-%#x)&%#x == 0", topOctets(id), mask))
	}
	return strings.Join(conditions, " || ")
}

// tagSwitch returns the subject of a switch that tells the tags apart, and a function that gives
// the label of a case. If all the tags fit in a head, head must be loaded.
func tagSwitch(tags []wire.Tag) (subject string, label func([]wire.Tag) string) {
	if !fitHeads(tags...) {
		return "d.Peek(p)", tagList
	}
	subject = "head & " + identifierMask
	for _, tag := range tags {
		if tag.Identifier(primitive).Size() > 1 {
			subject = "wire.IdentifierOf(head)"
		}
	}
	return subject, func(tags []wire.Tag) string {
		var labels []string
		for _, tag := range tags {
			labels = append(labels, fmt.Sprintf("%#x", topOctets(tag.Identifier(primitive))))
		}
		return strings.Join(labels, ", ")
	}
}

// identifierMask selects the class and the tag number in the first octet of a head. It leaves out
// the bit for the form, since a string may be either primitive or constructed.
const identifierMask = "0xdf000000"
