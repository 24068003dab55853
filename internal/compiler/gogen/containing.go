package gogen

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/busyhour/busyhour/asn1"
)

// A string with a CONTAINING constraint is held as octets, so that a relay need not decode it. This
// file writes the methods that get and set such a string as the type inside, for example
// GetTransferAPER_ and SetTransferAPER_.
//
// It also writes the code that catches a mandatory string which the user forgot to set. A forgotten
// string is empty, but a peer may really send an empty one, and that must encode again. So a
// decoder stores a special empty slice, and an encoder rejects any other empty one.

// containedEntry returns the entry point whose encoding the string n holds, or nil if there is
// none.
func (g *generator) containedEntry(n *node) *decl {
	if n.Contains == nil || n.goKind != goBytes && n.goKind != goBits && n.goKind != goAny {
		return nil
	}
	if d := g.byType[n.Contains.Definition()]; d != nil && d.isEntry {
		return d
	}
	return nil
}

// A containedString is a place in a declared type that may be a CONTAINING string.
// Its fields are the pieces of code from which the getter and the setter are built.
type containedString struct {
	node   *node
	goName string // the member's name, or empty if the declared type is the string itself

	present []string                  // the conditions that v has the string
	place   string                    // where the string is, if they hold
	prepare string                    // a statement that must come before store, if any
	store   func(value string) string // returns the statement that sets the string
	unset   string                    // the statement that unsets it
}

// containedStrings returns the places in d that may be CONTAINING strings: its members, or d itself.
func containedStrings(d *decl) []containedString {
	n := d.node
	switch {
	case d.isWrapper || d.isAlias():
		return nil
	case !n.isStruct():
		store := func(value string) string { return "*v = " + value }
		return []containedString{{node: n, place: "*v", store: store, unset: "*v = " + n.zero(d.name)}}
	case n.composite.isGroup: // the struct around it has the methods
		return nil
	}

	var all []containedString
	for _, m := range n.composite.ungroupedFields() {
		if n.goKind == goChoice {
			all = append(all, containedInAlternative(m))
		} else {
			all = append(all, containedInMember(m))
		}
	}
	return all
}

// zero returns the zero value of goType, which is a type that holds the string n.
func (n *node) zero(goType string) string {
	if n.isSlice() {
		return "nil"
	}
	return goType + "{}"
}

// containedInAlternative describes the alternative m of the CHOICE v.
func containedInAlternative(m *member) containedString {
	return containedString{
		node:    m.node,
		goName:  m.goName,
		present: []string{"a, _ := v.Alt.(*" + m.node.goType + "); a != nil"},
		place:   "*a",
		store:   func(value string) string { return "v.Alt = new(" + value + ")" },
		unset:   "v.Alt = nil",
	}
}

// containedInMember describes the member m of the struct v. If m is in a group, the setter may have
// to allocate that.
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
	c.store = func(value string) string { return field + " = " + m.fieldValue(value, "") }
	c.unset = field + " = " + m.node.zero(m.fieldType())
	return c
}

// writeContainedAccessors writes a getter and a setter for each CONTAINING string in d, for each
// rule.
func (g *generator) writeContainedAccessors(out *code, d *decl, rules []asn1.Rule) {
	for _, c := range containedStrings(d) {
		inner := g.containedEntry(c.node)
		if inner == nil {
			continue
		}
		for _, rule := range rules {
			suffix := ruleSuffix(rule)
			var methods code
			c.writeGetter(&methods, d, inner, suffix)
			c.writeSetter(&methods, d, inner, suffix)
			out.text = append(out.text, g.gofmt(methods.text)...)
		}
	}
}

// subject returns what a comment calls the string.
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

// writeGetter writes the method that decodes the string as the type inner.
func (c containedString) writeGetter(out *code, d, inner *decl, rule string) {
	octets := c.place
	if c.node.goKind == goBits {
		octets = dot(c.place, "Bytes")
	}
	out.p("")
	out.p("// Get%s%s_ decodes the value inside %s. If the string is absent, it returns nil and no error.",
		c.goName, rule, c.subject())
	out.p("func (v *%s) Get%s%s_(options ...asn1.Option) (*%s, error) {", d.name, c.goName, rule, inner.name)
	out.p("if v != nil {")
	c.ifPresent(out, fmt.Sprintf("x := new(%s)\nreturn x, x.Unmarshal%s(%s, options...)", inner.name, rule, octets))
	out.p("}")
	out.p("return nil, nil")
	out.p("}")
}

// writeSetter writes the method that sets the string to the encoding of a value of inner.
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

// emptyTest returns the condition that the string at place is empty, and the place of its octets.
// It reports false unless n is a mandatory CONTAINING string.
func (n *node) emptyTest(place string) (isEmpty, octets string, ok bool) {
	switch {
	case n.Contains == nil || !n.isMandatory:
		return "", "", false
	case n.goKind == goBits:
		return dot(place, "Len") + " == 0", dot(place, "Bytes"), true
	}
	return "len(" + place + ") == 0", place, n.goKind == goBytes
}

// markEmpty writes code that marks a string which was just decoded, if it is empty.
func (d *decoder) markEmpty(n *node, place string) {
	if isEmpty, octets, ok := n.emptyTest(place); ok {
		d.p("if %s {", isEmpty)
		d.p("%s = wire.CameEmpty()", octets)
		d.p("}")
	}
}

// refuseForgotten writes the test that rejects a string which is empty and has no such mark.
func (e *encoder) refuseForgotten(n *node, place string) {
	if isEmpty, octets, ok := n.emptyTest(place); ok {
		e.p("if %s && wire.IsForgotten(%s) && !e.Lenient {", isEmpty, octets)
		inner := "a value"
		if d := n.Contains.Definition(); d != nil {
			inner = d.Name
		}
		e.refuse("the encoding of "+inner, "an empty string")
		e.p("}")
	}
}
