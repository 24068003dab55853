package gogen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/asn1/wire"
)

// member writes the decoding of a member of a SEQUENCE or SET, which may be the first of its group.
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
		d.within(m.name, func() { d.failIf("d.Strict() && ("+d.isDefault(m, m.holder())+")", "d", "d.SentDefault(q)") })
	}
}

// isRequired reports whether a member must come whenever its struct, or its group, does.
func (m *member) isRequired() bool {
	return !m.field.Optional && (!m.field.Addition || m.group != nil)
}

func (d *berDecoder) seen(m *member) string {
	return d.temp(fmt.Sprint("seen", m.field.Index))
}

// checkSeen writes the test that a required member has come.
func (d *berDecoder) checkSeen(m *member) {
	condition := "!" + d.seen(m)
	if m.group != nil {
		condition = m.group.isSet("*v") + " && " + condition
	}
	d.failIf(fmt.Sprintf("%s && !d.ToleratesMissing(p, %q)", condition, "the member "+m.name), "d", "wire.Failed")
}

// sequence writes a chain of tests for the members, in their order. A sound
// value runs through it once. Any other leaves it where it goes wrong, and the
// reader then fails, or says at which member to enter the chain again.
//
// As a loop, this would have the compiler reload its variables after every call.
func (d *berDecoder) sequence(s *composite) {
	leading := s.membersFor(s.t.Leading)
	members := slices.Concat(leading, s.membersFor(s.t.Trailing))
	d.load()
	for i := range len(members) + 1 {
		d.p("member%d:", i)
		if i == len(leading) && s.t.Extensible {
			d.unknownAdditions(members[i:])
		}
		if i < len(members) {
			d.link(members[i], i, members[i+1:])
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

// link writes the part of a SEQUENCE's chain for the member at an index.
func (d *berDecoder) link(m *member, index int, following []*member) {
	d.p("if %s {", hasTag(m.firstTags()))
	d.loaded = true
	d.member(m)
	if m.isRequired() && m.group != nil {
		d.p("%s = true", d.seen(m))
	}
	d.p("%s = %d", d.temp("due"), index+1)
	d.loaded = false
	d.load()
	const worthATest = 4 // members to pass over
	if len(following) >= worthATest && !slices.ContainsFunc(following, (*member).isAlwaysThere) {
		d.endIfNoValue()
	}
	if m.isAlwaysThere() {
		d.p("} else {")
		d.p("goto resume")
	}
	d.p("}")
}

func (d *berDecoder) endIfNoValue() {
	d.p("if %s {", isEnd)
	d.p("goto end")
	d.p("}")
}

// resume writes the way back into a SEQUENCE's chain.
func (d *berDecoder) resume(s *composite, members []*member) {
	if slices.ContainsFunc(members, (*member).isAlwaysThere) {
		d.p("resume:")
	}
	d.call(d.temp("due"), "d.Resume(p, %s, due, %s)", d.g.memberTable(members), s.unknownIfAny())
	d.load()
	if len(members) > 0 {
		d.p("switch due {")
		for i := range members {
			d.p("case %d:", i)
			d.p("goto member%d", i)
		}
		d.p("}")
	}
	d.p("goto member%d", len(members))
	d.loaded = false
}

// isAlwaysThere reports whether every value of the member's struct has it.
func (m *member) isAlwaysThere() bool {
	return m.isRequired() && m.group == nil
}

// unknownAdditions writes the keeping of all values up to one of the members that follow the additions.
func (d *berDecoder) unknownAdditions(trailing []*member) {
	conditions := []string{isValue}
	for _, m := range trailing {
		if tags := m.firstTags(); tags != nil {
			conditions = append(conditions, "!("+hasTag(tags)+")")
		}
	}
	d.p("for %s {", strings.Join(conditions, " && "))
	d.call("", "d.Keep(p, &v.Unknown_)")
	d.load()
	d.p("}")
}

// memberTable returns the variable that describes the members of a SEQUENCE to the reader.
func (g *generator) memberTable(members []*member) string {
	var table strings.Builder
	table.WriteString("[]wire.Member{\n")
	for _, m := range members {
		tags := "nil"
		if m.firstTags() != nil {
			tags = "[]wire.Tag{" + tagList(m.firstTags()) + "}"
		}
		fmt.Fprintf(&table, "\t{Name: %q, Tags: %s, Required: %t},\n", m.name, tags, m.isAlwaysThere())
	}
	if members == nil {
		return "nil"
	}
	return g.variable("members", table.String()+"}")
}

// unknownIfAny returns a pointer to the Unknown of the struct v, or nil if it has none.
func (s *composite) unknownIfAny() string {
	if s.unknown {
		return "&v.Unknown_"
	}
	return "nil"
}

func (d *berDecoder) set(s *composite) {
	d.p("for last, tag := wire.Tag(0), d.Peek(p); tag != 0; last, tag = tag, d.Peek(p) {")
	d.call("", "d.InOrder(p, last, tag)")
	d.byTag(s, func(m *member) {
		d.within(m.name, func() { d.failIf(d.seen(m), "d", "d.Twice(p)") })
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

func (d *berDecoder) choice(s *composite) {
	d.byTag(s, func(m *member) {
		d.coalloc = d.alternativeCoalloc(s, m, d.ownCoalloc)
		d.decodeAlternative(m, "*v")
	}, "the tag of an alternative")
}

// byTag writes a switch on the tag at p, among the members.
func (d *berDecoder) byTag(s *composite, each func(*member), expected string) {
	var tags []wire.Tag
	for _, m := range s.members {
		tags = append(tags, m.firstTags()...)
	}
	subject, label := tagSwitch(tags)
	usesHead := fitHeads(tags...) || s.t.Extensible
	if usesHead {
		d.load()
	}
	isLoaded := d.loaded
	d.p("switch %s {", subject)
	for _, m := range s.members {
		if tags := m.firstTags(); tags != nil {
			d.p("case %s:", label(tags))
			d.loaded = isLoaded
			each(m)
		}
	}
	d.p("default:")
	d.loaded = isLoaded
	unexpected := fmt.Sprintf("d.Unexpected(p, %q)", expected)
	switch open := slices.IndexFunc(s.members, func(m *member) bool { return m.firstTags() == nil }); {
	case open >= 0:
		each(s.members[open])
	case s.t.Extensible:
		d.failIf(isEnd, "d", unexpected)
		d.call("", "d.Keep(p, &v.Unknown_)")
	case !s.isChoice():
		d.call("", "d.Stray(p, %q, %s)", expected, s.unknownIfAny())
	default:
		d.p("p = %s", unexpected)
		d.failIf("p < 0", "d", "p")
	}
	d.p("}")
}
