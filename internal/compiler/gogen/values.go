package gogen

import (
	"slices"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// valuesFile writes values.gen.go. It has what helps a user to build and read values, and no codec
// depends on it.
func (g *generator) valuesFile(pkg string, s *schema.Schema, rules []asn1.Rule) File {
	out := newFile(pkg, "")
	for _, d := range g.entries {
		g.writeConstructor(out, d)
	}
	for _, d := range g.decls {
		g.writeContainedAccessors(out, d, rules)
	}
	g.writeValueConstants(out, s.Constants)
	return out.toFile("values")
}

// writeValueMethods gives String, MarshalJSON and UnmarshalJSON to the types that need them most:
// the messages, and the types that package json could not read back without them.
//
// The other types are served by asn1.Format and asn1.MarshalJER. Three methods on
// every type would add half to the time that a large specification takes to build.
func (g *generator) writeValueMethods(out *code) {
	messages := g.messageTypes()
	for _, d := range g.decls {
		if d.isAlias() || !messages[d] && !d.node.losesMeaningAsPlainJSON() {
			continue
		}
		// A string or a number prints well as it is, and a String method would change what %x prints.
		isScalar := d.node.goKind < goOpen && d.node.goKind != goBig
		if !isScalar && !d.hasField("String") && !g.hasOwnMethod(d, "String") {
			out.noInlineMethod("String returns v as one line for a person to read.")
			out.p("func (v %s) String() string {", d.name)
			out.p("return json_.Format(v)")
			out.p("}")
		}
		if !d.isEntry && !g.hasOwnJSON(d) { // an entry point already has the methods
			writeJSONMethods(out, d)
		}
	}
}

// messageTypes returns the entry points, the messages that they hold, and the composites that open types hold.
func (g *generator) messageTypes() map[*decl]bool {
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
	return messages
}

// hasOwnJSON reports whether the user has given d a method that package json would call.
func (g *generator) hasOwnJSON(d *decl) bool {
	methods := []string{"MarshalJSON", "UnmarshalJSON", "MarshalText", "UnmarshalText"}
	return slices.ContainsFunc(methods, func(name string) bool { return g.hasOwnMethod(d, name) })
}

// writeJSONMethods writes MarshalJSON and UnmarshalJSON for a type that is not an entry point.
func writeJSONMethods(out *code, d *decl) {
	marshalDoc := "MarshalJSON returns the JER of v."
	unmarshalDoc := "UnmarshalJSON replaces v with the value whose JER is b."
	if d.node.isCodePageText() {
		marshalDoc = `MarshalJSON returns v as text, and not as JER's hex. If v is not UTF-8, it returns {"jer": the JER of v}.`
		unmarshalDoc = "UnmarshalJSON replaces v with the value in b, which has a form that MarshalJSON returns."
	}

	out.noInlineMethod(marshalDoc)
	out.p("func (v %s) MarshalJSON() ([]byte, error) {", d.name)
	out.p("return json_.MarshalValue(v)")
	out.p("}")
	out.noInlineMethod(unmarshalDoc)
	out.p("func (v *%s) UnmarshalJSON(b []byte) error {", d.name)
	out.p("return json_.UnmarshalValue(b, v)")
	out.p("}")
}

// isCodePageText reports whether n is a TeletexString or a similar string, or lists of those to any depth.
// Their JSON methods write text, as package json did for code that v1.0.0 generated.
func (n *node) isCodePageText() bool {
	seen := map[*composite]bool{} // a list may hold itself
	for n.goKind == goList && !seen[n.composite] {
		seen[n.composite] = true
		n = n.composite.elem
	}
	return n.goKind == goText && n.IsHexInJSON()
}

// noInlineMethod writes the comment of a method, and the directive that keeps it from being
// inlined.
//
// For a method with a value receiver, the compiler adds a wrapper with a pointer receiver. Inlining
// the method there would only make the build slower.
func (c *code) noInlineMethod(doc string) {
	c.p("")
	if doc != "" {
		c.p("// %s", doc)
		c.p("//")
	}
	c.p("//go:noinline")
}

// losesMeaningAsPlainJSON reports whether package json, without methods to call, could not read
// back what it wrote for n. It does not look into the declared types inside n, since those get
// their own methods.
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

// isLossyPart reports whether n loses meaning as plain JSON, and has no declared type that could
// have the methods.
func (n *node) isLossyPart() bool {
	return n.decl == nil && n.goKind != goBig && n.losesMeaningAsPlainJSON() // asn1.Int has the methods
}
