package wire

import (
	"fmt"
	"slices"

	"github.com/busyhour/busyhour/asn1"
)

// A Member is one of a SEQUENCE, as a BER decoder meets it.
type Member struct {
	Name     string
	Tags     []Tag // that it can begin with; nil for any
	Required bool
}

func (m *Member) beginsWith(tag Tag) bool {
	return tag != 0 && (m.Tags == nil || slices.Contains(m.Tags, tag))
}

// expected describes what a decoder looks for when the member is due.
func (m *Member) expected() string {
	switch len(m.Tags) {
	case 0:
		return "a value"
	case 1:
		return "the tag " + m.Tags[0].String()
	}
	return "the tag of an alternative"
}

// Resume deals with a SEQUENCE in which the value at p is not one that can
// come next. All members before the index due have been read or passed over.
//
// A strict decoding fails here. A lenient one passes over the members that are
// missing, or over a value that is no member, which it keeps in *u unless u is
// nil. Resume returns the index of the member to go on with, and its position.
//
// Peek must see the tag that Head does, even where that runs past the contents.
// Otherwise the caller would be sent to a member that it passes over, for ever.
//
//go:noinline
func (d *BERReader) Resume(p int, members []Member, due int, u **Unknown) (index, next int) {
	tag := d.Peek(p)
	index = due
	for index < len(members) && !members[index].beginsWith(tag) {
		index++
	}
	isStray := index == len(members) && tag != 0
	for _, member := range members[due:index] {
		switch {
		case !member.Required:
		case isStray && !d.isLenient():
			// A wrong tag is likelier than a value too many.
			return 0, d.In(member.Name, d.Stray(p, member.expected(), u))
		case !isStray && !d.ToleratesMissing(p, member.expected()):
			return 0, d.In(member.Name, failed)
		}
	}
	if isStray {
		return due, d.Stray(p, "the end of the contents", u)
	}
	return index, p
}

// ToleratesMissing reports whether decoding may go on although what is expected is not at p.
//
//go:noinline
func (d *BERReader) ToleratesMissing(p int, expected string) bool {
	d.Unexpected(p, expected)
	return d.isWhole(p) && d.forgive()
}

// isWhole reports whether what stands at p is the end of the contents, or has a sound header.
func (d *BERReader) isWhole(p int) bool {
	if p >= d.frame.end {
		return d.frame.kind == bounded
	}
	fault := d.err
	_, _, _, next := d.header(p)
	d.err = fault
	return next >= 0
}

// Stray deals with a value at p that is no member of a SEQUENCE or SET without
// an extension marker. A lenient decoding passes over it, and keeps it in *u
// unless u is nil. A strict one fails, and says what it expected.
//
//go:noinline
func (d *BERReader) Stray(p int, expected string, u **Unknown) int {
	d.Unexpected(p, expected)
	fault := d.err
	next := d.skip(p)
	if next < 0 {
		return next
	}
	if d.isLenient() {
		const shown = 32
		fault.Expected = "the tag of a member that can come here"
		fault.Found += fmt.Sprintf(", in the %s %.*x", count(next-p, "octet"), shown, d.buf[p:next])
	}
	switch {
	case !d.forgive():
		return failed
	case u != nil:
		return d.Keep(p, u)
	}
	return next
}

// InOrder checks that the member of a SET at p may follow the one with the last tag (X.690 10.3).
func (d *BERReader) InOrder(p int, last, tag Tag) int {
	if d.Strict() && tag < last {
		return d.invalid(p, &mismatch{"members in the order of their tags, as DER requires", fmt.Sprintf("%v after %v", tag, last)})
	}
	return p
}

// Twice reports that the member of a SET at p has come before.
func (d *BERReader) Twice(p int) int {
	return d.invalid(p, &mismatch{"the member once", "it again"})
}

// A Checkpoint is where a reader stood before an open type.
type Checkpoint struct {
	frame    Frame
	depth, p int
}

// Checkpoint returns what Salvage needs for the open type at p.
func (d *BERReader) Checkpoint(p int) Checkpoint {
	return Checkpoint{d.frame, d.depth, p}
}

// Salvage deals with an open type whose decoding has failed. A lenient decoding
// gets its octets and the position after it. A strict one has failed for good.
//
//go:noinline
func (d *BERReader) Salvage(at Checkpoint) (asn1.Raw, int) {
	if !d.isInvalid() {
		return asn1.Raw{}, failed
	}
	d.frame = at.frame
	d.depth = at.depth
	next := d.skip(at.p)
	if next < 0 || !d.forgiveOpenType(8*at.p, next-at.p) {
		return asn1.Raw{}, failed
	}
	return d.Raw(at.p)
}
