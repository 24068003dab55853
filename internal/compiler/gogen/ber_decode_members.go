package gogen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/asn1/wire"
)

// member writes the decoding of a member of a SEQUENCE or a SET.
//
// BER does not mark groups of additions, so the first member of a group that arrives allocates it.
// DER forbids sending a member that equals its DEFAULT, so the code tests that too.
func (d *berDecoder) member(m *member) {
	if g := m.group; g != nil {
		d.p("if %s {", g.isUnset("*v"))
		d.p("v.%s = %s", g.goName, d.g.allocateOne(g.node.goType, g.node.layout()))
		d.p("}")
	}
	if m.field.Default != nil {
		d.p("%s = p", d.temp("q"))
	}
	d.coalloc = d.coallocs.of(d.self.t, d.self).part(d.ownCoalloc, m)
	d.decodeMember(m, m.holder())
	if m.field.Default != nil {
		isForbidden := "d.Strict() && (" + d.isDefault(m, m.holder()) + ")"
		d.within(m.name, func() { d.failIf(isForbidden, "d.SentDefault(q)") })
	}
}

// isRequired reports whether a member must be present whenever its struct, or its group, is.
func (m *member) isRequired() bool {
	return !m.field.Optional && (!m.field.Addition || m.group != nil)
}

// seen returns the variable that records whether a member has arrived.
func (d *berDecoder) seen(m *member) string {
	return d.temp(fmt.Sprint("seen", m.field.Index))
}

// checkSeen writes the test that a required member has arrived.
func (d *berDecoder) checkSeen(m *member) {
	condition := "!" + d.seen(m)
	if m.group != nil {
		condition = m.group.isSet("*v") + " && " + condition
	}
	d.failIf(fmt.Sprintf("%s && !d.ToleratesMissing(p, %q)", condition, "the member "+m.name), "wire.Failed")
}

// sequence writes the decoding of the contents of a SEQUENCE, as a chain of tests in the order of
// the members:
//
//	member0:
//		if head has the tag of a { decode a; due = 1; load head } else { goto resume }
//	member1:
//		if head has the tag of b { decode b; due = 2; load head } // b is optional
//	member2:
//		if head is the end { goto end }
//	resume:
//		due, p = d.Resume(...)
//		goto the member that is due
//	end:
//
// A valid value runs through the chain once. Any other reaches the reader's Resume. That either
// fails, or in a lenient decoding says at which member to enter the chain again.
//
// A loop would be simpler, but would make the compiler reload its variables after every call.
func (d *berDecoder) sequence(s *composite) {
	leading := s.membersFor(s.t.Leading)
	members := slices.Concat(leading, s.membersFor(s.t.Trailing))
	d.loadHead()
	for i := range len(members) + 1 {
		d.p("member%d:", i)
		if i == len(leading) && s.t.Extensible {
			d.unknownAdditions(members[i:])
		}
		if i < len(members) {
			d.sequenceMember(members[i], i, members[i+1:])
		}
	}
	d.endIfNoValue()
	d.resume(s, members)
	d.p("end:")
	for _, m := range members {
		if m.isRequired() && m.group != nil {
			d.checkSeen(m)
		}
	}
}

// sequenceMember writes the part of a SEQUENCE's chain for the member at an index.
func (d *berDecoder) sequenceMember(m *member, index int, following []*member) {
	d.p("if %s {", hasTag(m.firstTags()))
	d.isHeadLoaded = true
	d.member(m)
	if m.isRequired() && m.group != nil {
		d.p("%s = true", d.seen(m))
	}
	d.p("%s = %d", d.temp("due"), index+1)
	d.isHeadLoaded = false
	d.loadHead()

	// If many optional members follow, one test for the end saves testing each of their tags.
	const worthATest = 4
	if len(following) >= worthATest && !slices.ContainsFunc(following, (*member).isAlwaysThere) {
		d.endIfNoValue()
	}
	if m.isAlwaysThere() {
		d.p("} else {")
		d.p("goto resume")
	}
	d.p("}")
}

// endIfNoValue writes the jump out of a SEQUENCE's chain at the end of its contents.
func (d *berDecoder) endIfNoValue() {
	d.p("if %s {", isEnd)
	d.p("goto end")
	d.p("}")
}

// resume writes the call of the reader's Resume, and the jump back into the chain.
func (d *berDecoder) resume(s *composite, members []*member) {
	if slices.ContainsFunc(members, (*member).isAlwaysThere) {
		d.p("resume:")
	}
	d.call(d.temp("due"), "d.Resume(p, %s, due, %s)", d.g.memberTable(members), s.unknownIfAny())
	d.loadHead()
	if len(members) > 0 {
		d.p("switch due {")
		for i := range members {
			d.p("case %d:", i)
			d.p("goto member%d", i)
		}
		d.p("}")
	}
	d.p("goto member%d", len(members))
	d.isHeadLoaded = false
}

// isAlwaysThere reports whether every value of the member's struct has it.
func (m *member) isAlwaysThere() bool {
	return m.isRequired() && m.group == nil
}

// unknownAdditions writes the loop that keeps unknown extension additions in v.Unknown_. It stops
// at any of the trailing members, which are those after the second extension marker.
func (d *berDecoder) unknownAdditions(trailing []*member) {
	conditions := []string{isValue}
	for _, m := range trailing {
		if tags := m.firstTags(); tags != nil {
			conditions = append(conditions, "!("+hasTag(tags)+")")
		}
	}
	d.p("for %s {", strings.Join(conditions, " && "))
	d.call("", "d.Keep(p, &v.Unknown_)")
	d.loadHead()
	d.p("}")
}

// memberTable returns the variable that describes the members of a SEQUENCE to the reader, or "nil" if it has none.
func (g *generator) memberTable(members []*member) string {
	if members == nil {
		return "nil"
	}
	var table strings.Builder
	table.WriteString("[]wire.Member{\n")
	for _, m := range members {
		tags := "nil"
		if m.firstTags() != nil {
			tags = "[]wire.Tag{" + tagList(m.firstTags()) + "}"
		}
		fmt.Fprintf(&table, "\t{Name: %q, Tags: %s, Required: %t},\n", m.name, tags, m.isAlwaysThere())
	}
	return g.variable("members", table.String()+"}")
}

// unknownIfAny returns the address of v.Unknown_, or "nil" if the struct has no such field.
func (s *composite) unknownIfAny() string {
	if s.hasUnknown {
		return "&v.Unknown_"
	}
	return "nil"
}

// set writes the decoding of the contents of a SET. Its members may come in any order, except in
// DER, which the reader's InOrder checks.
func (d *berDecoder) set(s *composite) {
	d.p("for last, tag := wire.Tag(0), d.Peek(p); tag != 0; last, tag = tag, d.Peek(p) {")
	d.call("", "d.InOrder(p, last, tag)")
	d.byTag(s, func(m *member) {
		d.within(m.name, func() { d.failIf(d.seen(m), "d.Twice(p)") })
		d.p("%s = true", d.seen(m))
		d.member(m)
	}, "the tag of a member")
	d.p("}")
	for _, m := range s.members {
		if m.isRequired() {
			d.checkSeen(m)
		}
	}
}

// choice writes the decoding of a CHOICE.
func (d *berDecoder) choice(s *composite) {
	d.byTag(s, func(m *member) {
		d.coalloc = d.alternativeCoalloc(s, m, d.ownCoalloc)
		d.decodeAlternative(m, "*v")
	}, "the tag of an alternative")
}

// byTag writes a switch on the tag at p, whose cases the callback each writes.
// The text expected says what should have come, for the error about any other tag.
func (d *berDecoder) byTag(s *composite, each func(*member), expected string) {
	var tags []wire.Tag
	for _, m := range s.members {
		tags = append(tags, m.firstTags()...)
	}
	subject, label := tagSwitch(tags)
	if fitHeads(tags...) || s.t.Extensible {
		d.loadHead()
	}

	isLoaded := d.isHeadLoaded // this holds at the start of every case
	d.p("switch %s {", subject)
	for _, m := range s.members {
		if tags := m.firstTags(); tags != nil {
			d.p("case %s:", label(tags))
			d.isHeadLoaded = isLoaded
			each(m)
		}
	}
	d.p("default:")
	d.isHeadLoaded = isLoaded
	d.otherTag(s, each, expected)
	d.p("}")
}

// otherTag writes the default case of byTag's switch.
func (d *berDecoder) otherTag(s *composite, each func(*member), expected string) {
	unexpected := fmt.Sprintf("d.Unexpected(p, %q)", expected)
	takesAnyTag := slices.IndexFunc(s.members, func(m *member) bool { return m.firstTags() == nil })
	switch {
	case takesAnyTag >= 0:
		each(s.members[takesAnyTag])
	case s.t.Extensible:
		d.failIf(isEnd, unexpected)
		d.call("", "d.Keep(p, &v.Unknown_)")
	case !s.isChoice():
		d.call("", "d.Stray(p, %q, %s)", expected, s.unknownIfAny())
	default:
		d.p("p = %s", unexpected)
		d.failIf("p < 0", "p")
	}
}
