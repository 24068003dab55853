package gogen

import (
	"slices"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// valuesFile writes what helps a user to build and read values, and no codec needs.
func (g *generator) valuesFile(pkg string, s *schema.Schema, rules []asn1.Rule) File {
	out := newFile(pkg, "")
	for _, d := range g.entries {
		g.writeConstructor(out, d)
	}
	for _, d := range g.decls {
		g.writeContainedAccessors(out, d, rules)
	}
	g.writeValueConstants(out, s.Constants)
	return out.file("values")
}

// writeValueMethods gives String and the methods of package json to the types that
// need them most. The rest are served by asn1.Format and asn1.MarshalJER, since
// three methods on every type would add half to the build of a large specification.
func (g *generator) writeValueMethods(out *code) {
	messages := map[*decl]bool{}
	for _, d := range g.entries {
		messages[d] = true
		for _, r := range d.routes {
			messages[r.message.decl] = true
		}
	}
	for _, o := range g.opens {
		for _, row := range o.rows {
			if row != nil && row.composite != nil {
				messages[row.decl] = true
			}
		}
	}
	for _, d := range g.decls {
		if d.isAlias() || !messages[d] && !d.node.losesMeaningAsPlainJSON() {
			continue
		}
		// A string or a number prints well as it is, and String would change what %x makes of it.
		isScalar := d.node.goKind < goOpen && d.node.goKind != goBig
		if !isScalar && !d.hasField("String") && !g.hasOwnMethod(d, "String") {
			out.coldMethod("String returns v as one line for a person to read.")
			out.p("func (v %s) String() string {", d.name)
			out.p("return json_.Format(v)")
			out.p("}")
		}
		// An entry point has them already. So has a type for which the user has chosen a form.
		ownForm := []string{"MarshalJSON", "UnmarshalJSON", "MarshalText", "UnmarshalText"}
		if !d.isEntry && !slices.ContainsFunc(ownForm, func(name string) bool { return g.hasOwnMethod(d, name) }) {
			writeJSONMethods(out, d)
		}
	}
}

func writeJSONMethods(out *code, d *decl) {
	out.coldMethod("MarshalJSON returns the JER of v.")
	out.p("func (v %s) MarshalJSON() ([]byte, error) {", d.name)
	out.p("return json_.MarshalValue(v)")
	out.p("}")
	out.coldMethod("UnmarshalJSON replaces v with the value whose JER is b.")
	out.p("func (v *%s) UnmarshalJSON(b []byte) error {", d.name)
	out.p("return json_.UnmarshalValue(b, v)")
	out.p("}")
}

// coldMethod writes what comes before a method that is not worth inlining. The compiler
// makes a second method for a pointer to the receiver, and would inline the first in that.
func (c *code) coldMethod(doc string) {
	c.p("")
	if doc != "" {
		c.p("// %s", doc)
		c.p("//")
	}
	c.p("//go:noinline")
}

// losesMeaningAsPlainJSON reports whether package json, left to itself, could not
// read back what it wrote of n. What the declared types within n lose is their own affair.
func (n *node) losesMeaningAsPlainJSON() bool {
	switch n.goKind {
	case goChoice, goOpen, goBig:
		return true
	case goText:
		return n.IsHexInJSON() // its octets need not be UTF-8
	case goList:
		return n.composite.elem.isLossyPart()
	case goStruct:
		isLossy := func(m *member) bool { return m.node.isLossyPart() }
		return n.composite.ies != nil || slices.ContainsFunc(n.composite.fields, isLossy)
	}
	return false
}

// isLossyPart reports whether n loses meaning, and has no type of its own to give methods to.
func (n *node) isLossyPart() bool {
	return n.decl == nil && n.goKind != goBig && n.losesMeaningAsPlainJSON() // asn1.Int has the methods
}
