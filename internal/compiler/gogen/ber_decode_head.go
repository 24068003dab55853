package gogen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/asn1/wire"
)

// A decoder loads a value's first four octets once, into the variable head, and
// compares them with constants. See wire/ber_read_head.go.

// The forms of a value (X.690 8.1.2.5), as [wire.Tag.Identifier] takes them.
const (
	primitive   = false
	constructed = true
)

// topOctets returns the identifier octets of a tag as they stand in a head, with zeros below them.
func topOctets(id wire.ShortIdentifier) uint32 {
	return uint32(id) &^ 0xff
}

// fitHeads reports whether a head has room for each of the tags, beside a length.
func fitHeads(tags ...wire.Tag) bool {
	return !slices.ContainsFunc(tags, func(tag wire.Tag) bool { return tag.Identifier(primitive) == 0 })
}

// A header is the expressions for the value at p, if it has the expected identifier and a short length.
// If it does not, the length is 0x80 or more.
type header struct {
	tag, start, length string
}

// noShortLength is the length in a header whose tag does not fit a head, and so is never read in line.
const noShortLength = "0x100"

// ownHeader is a routine's parameters for its own value, whose tag each use may replace.
var ownHeader = header{tag: "own", start: "start", length: "length"}

func (h header) end() string       { return h.start + "+int(" + h.length + ")" }
func (h header) arguments() string { return h.tag + ", " + h.start + ", " + h.length }

// header writes what is needed to expect a value of the tag and form at p.
func (d *berDecoder) header(tag wire.Tag, form bool) header {
	if !fitHeads(tag) {
		return header{tag: tagLiteral(tag), start: "p", length: noShortLength}
	}
	d.load()
	// The right identifier cancels out, and leaves the length octet: for the tag [1],
	// the head 0x8105.... gives 0x8105 - 0x8100 = 5. Any other leaves 0x100 or more.
	id := tag.Identifier(form)
	length := d.temp("short")
	if below := 24 - 8*id.Size(); below > 0 {
		d.p("%s = head>>%d - %#x", length, below, topOctets(id)>>below)
	} else {
		d.p("%s = head - %#x", length, topOctets(id))
	}
	return header{tag: tagLiteral(tag), start: fmt.Sprint("p+", id.Size()+1), length: length}
}

// load writes the loading of head, unless it is that of the value at p already.
func (d *berDecoder) load() {
	if !d.loaded {
		d.p("%s = d.Head(p)", d.temp("head"))
		d.loaded = true
	}
}

// The conditions that the loaded head is that of a value, and that it is the end of the contents.
const (
	isValue = "head&0xdf000000 != 0"
	isEnd   = "head&0xdf000000 == 0"
)

// hasTag returns the condition that the loaded head has one of tags, or with none that there is a value at all.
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
		// Subtracting, unlike comparing, takes no copy of head.
		id := tag.Identifier(primitive)
		below := 32 - 8*id.Size()
		mask := uint32(0xdfffffff) >> below << below
		conditions = append(conditions, fmt.Sprintf("(head-%#x)&%#x == 0", topOctets(id), mask))
	}
	return strings.Join(conditions, " || ")
}

// tagSwitch returns what to switch on to tell the tags apart, once head is loaded, and a function for the label of a case.
func tagSwitch(tags []wire.Tag) (subject string, label func([]wire.Tag) string) {
	if !fitHeads(tags...) {
		return "d.Peek(p)", tagList
	}
	subject = "head & 0xdf000000"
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
