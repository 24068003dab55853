package gogen

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// typesFile writes types.gen.go: the package comment, New, and every type with its constants.
func (g *generator) typesFile(pkg string, s *schema.Schema) File {
	doc := "// Package " + pkg + " has the types and codecs of these ASN.1 modules:\n//\n"
	for _, name := range s.Modules {
		doc += "//   - " + name + "\n"
	}
	f := newFile(pkg, doc)
	g.writeNew(f)
	for _, d := range g.decls {
		g.writeDecl(f, d)
	}
	g.writeOpenTypes(f)
	g.writeIEProblems(f)
	return f.toFile("types")
}

// writeIEProblems gives the method IEProblems_ to the structs that have fields for IEs,
// and to the entry points that are structs. A package without containers gets none.
func (g *generator) writeIEProblems(f *code) {
	if !slices.ContainsFunc(g.composites, func(s *composite) bool { return s.ies != nil }) {
		return
	}
	for _, d := range g.decls {
		if !d.node.isStruct() || d.isWrapper {
			continue
		}
		ies := d.node.composite.ies
		if d.isEntry || ies != nil && ies.holder != "" {
			f.p("")
			f.p("// IEProblems_ lists the missing, repeated and unknown IEs that decoding met in v, at any depth.")
			f.p("func (v *%s) IEProblems_() []asn1.IEProblem {", d.name)
			f.p("return wire.IEProblems(v)")
			f.p("}")
		}
	}
}

// writeNew writes the function New. It is a switch, because the linker can drop an unused function,
// but a map would keep every codec in the binary.
func (g *generator) writeNew(f *code) {
	named := map[string]int{}
	for _, d := range g.entries {
		named[d.node.Name]++
	}
	f.p("")
	f.p("// New returns a new value of the entry point that has the ASN.1 name, or nil.")
	f.p("// Where several modules have the name, it is Module.Name.")
	f.p("func New(name string) asn1.Message {")
	f.p("switch name {")
	taken := namespace{}
	for _, d := range g.entries {
		name := d.node.Name
		switch {
		case d.node.Args != nil:
			name = d.name
		case named[name] > 1:
			name = d.node.Module + "." + name
		}
		f.p("case %q:", taken.claim(name))
		f.p("return new(%s)", d.name)
	}
	f.p("}")
	f.p("return nil")
	f.p("}")
}

// writeDecl writes a type with its comment, its constants and its marker methods.
func (g *generator) writeDecl(f *code, d *decl) {
	n := d.node
	f.p("")
	switch {
	case n.composite != nil && n.composite.isGroup:
		f.p("// %s is a group of extension additions, written [[ ]] in ASN.1.", d.name)
	case d.isWrapper && n.Definition() != nil:
		f.p("// %s is the type %s, as an alternative.", d.name, n.Definition().Name)
	default:
		f.p("// %s is, in ASN.1:", d.name)
		f.p("//")
		f.source(sourceOf(n.Type))
	}
	switch {
	case d.definedAs != "":
		f.p("type %s %s", d.name, d.definedAs)
	case n.goKind == goList:
		f.p("type %s []%s", d.name, n.composite.elem.goType)
	case n.goKind == goChoice:
		g.writeChoice(f, n.composite)
	case n.goKind == goStruct && len(n.composite.fields) == 0 && !n.composite.hasUnknown:
		f.p("type %s struct{}", d.name)
	case n.goKind == goStruct:
		f.p("type %s struct {", d.name)
		f.fields(n.composite.fields, n.composite.hasUnknown, n.composite.ies.fieldComments())
		f.p("}")
	case d.isAlias():
		f.p("type %s = %s", d.name, n.base) // an alias keeps the methods, and costs the compiler nothing
	default:
		f.p("type %s %s", d.name, n.base)
	}
	if !d.isWrapper {
		g.writeConstants(f, d)
	}
	// An enumeration with one item gets no String method. RRC has thousands of them, and they slow its build.
	if n.goKind == goEnum && !n.hasOneValue() {
		f.noInlineMethod("")
		f.p("func (v %s) String() string {", d.name)
		f.p("return %s.Name(int64(v))", g.enumeration(n.Enum))
		f.p("}")
	}
	for _, marker := range d.markers {
		f.p("")
		f.marker(d.name, marker)
	}
}

// isAlias reports whether d is written as an alias of its base type.
func (d *decl) isAlias() bool {
	n := d.node
	return d.definedAs == "" && !d.hasMethods && (n.goKind == goBig || n.goKind == goBits || n.hasOneValue())
}

// hasField reports whether d is a struct with a field of that name. Go does not allow a method with
// the same name.
func (d *decl) hasField(name string) bool {
	hasName := func(m *member) bool { return m.goName == name }
	return d.node.goKind == goStruct && slices.ContainsFunc(d.node.composite.fields, hasName)
}

// sourceOf returns the ASN.1 text that defines t.
func sourceOf(t *schema.Type) string {
	for t.Source == "" && t.Base != nil {
		t = t.Base
	}
	if t.Source == "" {
		return t.Kind.String()
	}
	return t.Source
}

// source writes ASN.1 as a code block in a comment. It indents the lines by their braces, and
// replaces any character that Go source cannot hold.
func (c *code) source(text string) {
	depth := 0
	for line := range strings.Lines(text) {
		words := strings.FieldsFunc(line, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
		if len(words) == 0 {
			continue
		}
		line = strings.ToValidUTF8(strings.Join(words, " "), "?")
		notation, _, _ := strings.Cut(line, "--")
		indent := depth - boolToInt(line[0] == '}')
		depth = max(0, depth+strings.Count(notation, "{")-strings.Count(notation, "}"))
		c.raw("//\t" + strings.Repeat("  ", max(0, indent)) + line + "\n")
	}
}

// marker writes the empty method by which a type implements a sealed interface.
func (c *code) marker(goType, method string) {
	const gofmtLineLimit = 100 // gofmt keeps an empty function on one line only below this length
	line := fmt.Sprintf("func (*%s) %s()", goType, method)
	if len(line) < gofmtLineLimit {
		c.p("%s {}", line)
	} else {
		c.raw(line + " {\n}\n")
	}
}

// fieldComments returns the comment for each IE's field, such as "IE 85, reject, mandatory". These
// facts are in the object set, so the ASN.1 in the struct's comment does not show them. A nil
// container has no comments.
func (c *container) fieldComments() map[*member]string {
	if c == nil {
		return nil
	}
	comments := map[*member]string{}
	for slot, row := range c.rows() {
		comment := fmt.Sprintf("IE %v, %s", row.Keys[0].Int(), c.criticality.Enum.Name(c.criticalityOf(row)))
		if row.IsMandatory() && !c.isSingle() {
			comment += ", mandatory"
		}
		comments[c.ies[slot]] = comment
	}
	return comments
}

// fields writes the fields of a struct, and then Unknown_ if asked. The members that have comments
// must be neighbours, because gofmt aligns the comments of neighbouring lines only.
func (c *code) fields(members []*member, unknown bool, comments map[*member]string) {
	width := 0
	for m := range comments {
		width = max(width, len(m.fieldType()))
	}
	var rows [][2]string
	for _, m := range members {
		rest := m.fieldType()
		if comments[m] != "" {
			rest = fmt.Sprintf("%-*s // %s", width, rest, comments[m])
		}
		rows = append(rows, [2]string{m.goName, rest})
	}
	if unknown {
		rows = append(rows, [2]string{"Unknown_", "*wire.Unknown"})
	}
	c.columns(rows)
}

// writeChoice writes the struct of a CHOICE, and the sealed interface of its field Alt.
func (g *generator) writeChoice(f *code, s *composite) {
	f.p("type %s struct {", s.name)
	f.fields([]*member{{goName: "Alt", node: &node{goType: s.altInterface()}}}, s.hasUnknown, nil)
	f.p("}")
	var types []string
	for _, m := range s.fields {
		types = append(types, m.node.goType)
	}
	f.sealed(s.altInterface(), s.marker(), types)
}

// sealed writes an interface that only pointers to the given types implement.
func (c *code) sealed(name, marker string, types []string) {
	c.p("")
	if len(types) == 0 {
		c.p("// %s has no types in this release of the specification.", name)
	} else {
		c.p("// %s is a pointer to one of:", name)
		c.p("//")
	}
	listed := map[string]bool{}
	for _, t := range types {
		if !listed[t] {
			listed[t] = true
			c.p("//   - [%s]", t)
		}
	}
	c.p("type %s interface {", name)
	c.p("%s()", marker)
	c.p("}")
}

// writeOpenTypes writes the sealed interface of each open type, and Raw_, which implements them
// all.
func (g *generator) writeOpenTypes(f *code) {
	if g.opens == nil {
		return
	}
	for _, o := range g.opens {
		var types []string
		for _, n := range o.rows {
			if n != nil {
				types = append(types, n.goType)
			}
		}
		f.sealed(o.name, o.marker(), append(types, rawType))
	}
	f.p("")
	f.p("// %s holds the encoded value of an open type whose key selects no known type.", rawType)
	f.p("type %s asn1.Raw", rawType)
	for _, o := range g.opens {
		f.p("")
		f.marker(rawType, o.marker())
	}
}

// writeConstants writes the items of an enumeration, named numbers, and named bits.
func (g *generator) writeConstants(f *code, d *decl) {
	n := d.node
	var rows [][2]string
	add := func(name, value string) {
		constant := g.names.claim(d.name+"_"+goName(name), d.name+"_"+hyphenated(name))
		rows = append(rows, [2]string{constant, value})
	}
	doc := "The named numbers of %s."
	if n.goKind == goEnum {
		doc = "The items of %s."
		for i, name := range n.Enum.Names() {
			add(name, fmt.Sprintf("%s = %d", d.name, n.Enum.Number(i)))
		}
	}
	for _, named := range n.Named {
		bit, _ := named.Value.Int().Int64()
		switch n.goKind {
		case goInt:
			if capacity := n.capacity(); capacity.Holds(named.Value.Int()) {
				add(named.Name, fmt.Sprintf("%s = %v", d.name, named.Value.Int()))
			}
		case goWord:
			doc = "The named bits of %s, as masks."
			if bit < int64(n.Size.Min) {
				add(named.Name, fmt.Sprintf("%s = 1 << %d", d.name, int64(n.Size.Min)-1-bit))
			}
		case goBits:
			doc = "The named bits of %s, as positions."
			fallthrough
		default:
			add(named.Name, "= "+named.Value.Int().String())
		}
	}
	if rows == nil {
		return
	}
	f.p("")
	f.p("// "+doc, d.name)
	f.p("const (")
	f.columns(rows)
	f.p(")")
}
