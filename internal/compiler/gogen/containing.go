package gogen

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/busyhour/busyhour/asn1"
)

// A CONTAINING string is held as its octets, so that a relay need not decode it.
// This file writes the methods that read and set one as the type within, and the
// code that refuses one which was forgotten (see wire/containing.go).

// containedEntry returns the entry point whose encoding n holds, or nil.
func (g *generator) containedEntry(n *node) *decl {
	if n.Contains == nil || n.goKind != goBytes && n.goKind != goBits && n.goKind != goAny {
		return nil
	}
	if d := g.byType[n.Contains.Definition()]; d != nil && d.isEntry {
		return d
	}
	return nil
}

// A containedString is where a declared type has a CONTAINING string.
type containedString struct {
	node   *node
	goName string // of the member; empty if the type is the string itself

	present []string // the conditions that v has it
	place   string
	prepare string                    // a statement that comes before store, or nothing
	store   func(value string) string // the statement that sets it
	unset   string                    // the one that unsets it, if it is present
}

// containedStrings returns those that d is, or has as members.
func containedStrings(d *decl) []containedString {
	n := d.node
	if d.wrapper || d.isAlias() {
		return nil
	}
	if !n.isStruct() {
		store := func(value string) string { return "*v = " + value }
		return []containedString{{node: n, place: "*v", store: store, unset: "*v = " + n.zero(d.name)}}
	}
	var all []containedString
	for _, m := range n.composite.fields {
		switch {
		case n.composite.isGroup: // its parent has the methods
		case n.goKind == goChoice:
			all = append(all, containedInAlternative(m))
		case m.node.composite != nil && m.node.composite.isGroup:
			for _, inner := range m.node.composite.fields {
				all = append(all, containedInMember(inner))
			}
		default:
			all = append(all, containedInMember(m))
		}
	}
	return all
}

// zero returns that of goType, which holds the string n.
func (n *node) zero(goType string) string {
	if n.isSlice() {
		return "nil"
	}
	return goType + "{}"
}

func containedInAlternative(m *member) containedString {
	return containedString{
		node: m.node, goName: m.goName,
		present: []string{"a, _ := v.Alt.(*" + m.node.goType + "); a != nil"}, place: "*a",
		store: func(value string) string { return "v.Alt = new(" + value + ")" },
		unset: "v.Alt = nil",
	}
}

func containedInMember(m *member) containedString {
	c := containedString{node: m.node, goName: m.goName}
	holder := "*v"
	if group := m.group; group != nil {
		c.present = append(c.present, group.isSet(holder))
		c.prepare = fmt.Sprintf("if %s {\nv.%s = new(%s)\n}", group.isUnset(holder), group.goName, group.node.goType)
		holder = group.place(holder)
	}
	if m.storage != inPlace {
		c.present = append(c.present, m.isSet(holder))
	}
	c.place = m.place(holder)
	field := dot(holder, m.goName)
	c.store = func(value string) string { return field + " = " + m.hold(value, "") }
	c.unset = field + " = " + m.node.zero(m.fieldType())
	return c
}

func (g *generator) writeContainedAccessors(out *code, d *decl, rules []asn1.Rule) {
	for _, c := range containedStrings(d) {
		inner := g.containedEntry(c.node)
		if inner == nil {
			continue
		}
		for _, rule := range rules {
			suffix := strings.ToUpper(rule.String())
			var methods code
			c.writeGetter(&methods, d, inner, suffix)
			c.writeSetter(&methods, d, inner, suffix)
			out.text = append(out.text, g.tidy(methods.text)...)
		}
	}
}

func (c containedString) subject() string {
	return cmp.Or(c.goName, "v")
}

// ifPresent writes statements that run only if v has the string.
func (c containedString) ifPresent(out *code, statements string) {
	if c.present == nil {
		out.p("%s", statements)
		return
	}
	out.p("if %s {\n%s\n}", strings.Join(c.present, " && "), statements)
}

func (c containedString) writeGetter(out *code, d, inner *decl, rule string) {
	octets := c.place
	if c.node.goKind == goBits {
		octets = dot(c.place, "Bytes")
	}
	out.p("")
	out.p("// Get%s%s_ decodes the value that %s contains. If that is absent it returns nil, and no error.", c.goName, rule, c.subject())
	out.p("func (v *%s) Get%s%s_(options ...asn1.Option) (*%s, error) {", d.name, c.goName, rule, inner.name)
	out.p("if v != nil {")
	c.ifPresent(out, fmt.Sprintf("x := new(%s)\nreturn x, x.Unmarshal%s(%s, options...)", inner.name, rule, octets))
	out.p("}")
	out.p("return nil, nil")
	out.p("}")
}

func (c containedString) writeSetter(out *code, d, inner *decl, rule string) {
	value := "wire.OrCameEmpty(b)" // in OER a value may take no octets
	if c.node.goKind == goBits {
		value = "asn1.BitString{Bytes: " + value + ", Len: 8 * len(b)}"
	}
	out.p("")
	out.p("// Set%s%s_ sets %s to the encoding of x, or unsets it if x is nil.", c.goName, rule, c.subject())
	out.p("func (v *%s) Set%s%s_(x *%s) error {", d.name, c.goName, rule, inner.name)
	out.p("if x == nil {")
	c.ifPresent(out, c.unset)
	out.p("return nil")
	out.p("}")
	out.p("b, err := x.Append%s(nil)", rule)
	out.p("if err != nil {\nreturn err\n}")
	if c.prepare != "" {
		out.p("%s", c.prepare)
	}
	out.p("%s", c.store(c.node.goType+"("+value+")"))
	out.p("return nil")
	out.p("}")
}

// emptiness returns, for a mandatory CONTAINING string at place, the condition
// that it is empty and the place of its octets. For anything else it reports false.
func (n *node) emptiness(place string) (isEmpty, octets string, ok bool) {
	switch {
	case n.Contains == nil || !n.isMandatory:
		return "", "", false
	case n.goKind == goBits:
		return dot(place, "Len") + " == 0", dot(place, "Bytes"), true
	}
	return "len(" + place + ") == 0", place, n.goKind == goBytes
}

// markEmpty writes a decoder's note that the string which it has just read came empty.
func (f *function) markEmpty(n *node, place string) {
	if isEmpty, octets, ok := n.emptiness(place); ok {
		f.p("if %s {", isEmpty)
		f.p("%s = wire.CameEmpty()", octets)
		f.p("}")
	}
}

// refuseForgotten writes an encoder's test for a string that is empty without that note.
func (f *function) refuseForgotten(n *node, place string) {
	if isEmpty, octets, ok := n.emptiness(place); ok {
		f.p("if %s && wire.IsForgotten(%s) && !e.Lenient {", isEmpty, octets)
		inner := "a value"
		if d := n.Contains.Definition(); d != nil {
			inner = d.Name
		}
		f.refuse("the encoding of "+inner, "an empty string")
		f.p("}")
	}
}
