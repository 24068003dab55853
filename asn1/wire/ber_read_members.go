package wire

import (
	"fmt"
	"slices"

	"github.com/busyhour/busyhour/asn1"
)

// A Member describes one member of a SEQUENCE, for [BERReader.Resume].
type Member struct {
	Name     string
	Tags     []Tag // the tags that it can begin with; nil means any
	Required bool
}

func (m *Member) beginsWith(tag Tag) bool {
	return tag != 0 && (m.Tags == nil || slices.Contains(m.Tags, tag))
}

// expected describes the member for an error that says it is missing.
func (m *Member) expected() string {
	switch len(m.Tags) {
	case 0:
		return "a value"
	case 1:
		return "the tag " + m.Tags[0].String()
	}
	return "the tag of an alternative"
}

// Resume handles a SEQUENCE in which the value at p is not one that can come next. The members
// before the index due have already been read or skipped.
//
// A strict decoding fails here. A lenient one skips the members that are missing. If the value is
// no member at all, it skips the value instead, and keeps it in *u unless u is nil. Resume returns
// the index of the member to go on with, and its position.
//
// This relies on Peek seeing the same tag as Head, even where the tag runs past the contents.
// Otherwise Resume could send the caller to a member that the caller then skips, and the two would
// loop for ever.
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
			// Blame the member: a wrong tag is more likely than an extra value.
			return 0, d.In(member.Name, d.Stray(p, member.expected(), u))
		case !isStray:
			isTolerated := d.ToleratesMissing(p, member.expected())
			if !isTolerated {
				return 0, d.In(member.Name, failed)
			}
		}
	}
	if isStray {
		return due, d.Stray(p, "the end of the contents", u)
	}
	return index, p
}

// ToleratesMissing records that what is expected is not at p. It reports whether decoding is
// lenient and may go on.
//
//go:noinline
func (d *BERReader) ToleratesMissing(p int, expected string) bool {
	d.Unexpected(p, expected)
	return d.canResumeAt(p) && d.recoverFromError()
}

// canResumeAt reports whether p is the end of the contents, or has a valid header. It leaves the
// reader's error as it was.
func (d *BERReader) canResumeAt(p int) bool {
	if p >= d.frame.end {
		return d.frame.kind == bounded
	}
	failure := d.err
	_, _, _, next := d.header(p)
	d.err = failure
	return next >= 0
}

// Stray handles a value at p that is no member of a SEQUENCE or SET that has no extension marker. A
// lenient decoding skips it, and keeps it in *u unless u is nil. A strict one fails, and says what
// it expected.
//
//go:noinline
func (d *BERReader) Stray(p int, expected string, u **Unknown) int {
	d.Unexpected(p, expected)
	failure := d.err
	next := d.skip(p)
	if next < 0 {
		return next
	}
	if d.isLenient() {
		const shown = 32
		failure.Expected = "the tag of a member that can come here"
		failure.Found += fmt.Sprintf(", in the %s %.*x", plural(next-p, "octet"), shown, d.buf[p:next])
	}

	hasRecovered := d.recoverFromError()
	switch {
	case !hasRecovered:
		return failed
	case u != nil:
		return d.Keep(p, u)
	}
	return next
}

// InOrder checks that the member of a SET at p, which has the given tag, may follow the member with
// the tag last. Only DER requires an order (X.690 10.3). It returns p, or fails.
func (d *BERReader) InOrder(p int, last, tag Tag) int {
	if d.Strict() && tag < last {
		found := fmt.Sprintf("%v after %v", tag, last)
		return d.invalid(p, &mismatch{"members in the order of their tags, as DER requires", found})
	}
	return p
}

// Twice records that the member of a SET at p is a duplicate, and returns the failed position.
func (d *BERReader) Twice(p int) int {
	return d.invalid(p, &mismatch{"the member once", "it again"})
}

// A Checkpoint is the state of a reader just before an open type.
type Checkpoint struct {
	frame    Frame
	depth, p int
}

// Checkpoint returns what Salvage needs for the open type at p.
func (d *BERReader) Checkpoint(p int) Checkpoint {
	return Checkpoint{d.frame, d.depth, p}
}

// Salvage handles an open type that failed to decode. If decoding is lenient, it goes back to the
// checkpoint, and returns the raw octets and the position after them. Otherwise the error stands.
//
//go:noinline
func (d *BERReader) Salvage(at Checkpoint) (asn1.Raw, int) {
	if !d.isInvalid() {
		return asn1.Raw{}, failed
	}

	d.frame = at.frame
	d.depth = at.depth
	next := d.skip(at.p)
	if next < 0 {
		return asn1.Raw{}, failed
	}

	hasRecovered := d.recoverInOpenType(8*at.p, next-at.p)
	if !hasRecovered {
		return asn1.Raw{}, failed
	}
	return d.Raw(at.p)
}
