package gogen

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/busyhour/busyhour/internal/compiler/schema"
)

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
	if slices.ContainsFunc(g.composites, func(s *composite) bool { return s.ies != nil }) {
		for _, d := range g.decls {
			if s := d.node.composite; d.node.isStruct() && !d.wrapper && (s.ies != nil && s.ies.holder != "" || slices.Contains(g.entries, d)) {
				f.p("")
				f.p("// IEProblems_ lists the missing, repeated and unknown IEs that decoding met in v, at any depth.")
				f.p("func (v *%s) IEProblems_() []asn1.IEProblem {", d.name)
				f.p("return wire.IEProblems(v)")
				f.p("}")
			}
		}
	}
	return f.file("types")
}

// writeNew writes a switch, since a map would keep every codec in the binary.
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

func (g *generator) writeDecl(f *code, d *decl) {
	n := d.node
	f.p("")
	switch source := sourceOf(n.Type); {
	case n.composite != nil && n.composite.isGroup:
		f.p("// %s is a group of additions, [[ ]].", d.name)
	case d.wrapper && n.Definition() != nil:
		f.p("// %s is the type %s, as an alternative.", d.name, n.Definition().Name)
	default:
		f.p("// %s is, in ASN.1:", d.name)
		f.p("//")
		f.source(source)
	}
	switch {
	case d.of != "":
		f.p("type %s %s", d.name, d.of)
	case n.goKind == goList:
		f.p("type %s []%s", d.name, n.composite.elem.goType)
	case n.goKind == goChoice:
		g.writeChoice(f, n.composite)
	case n.goKind == goStruct && len(n.composite.fields) == 0 && !n.composite.unknown:
		f.p("type %s struct{}", d.name)
	case n.goKind == goStruct:
		f.p("type %s struct {", d.name)
		f.fields(n.composite.fields, n.composite.unknown, n.composite.ies.remarks())
		f.p("}")
	case d.isAlias():
		f.p("type %s = %s", d.name, n.base) // an alias keeps the methods, and costs the compiler nothing
	default:
		f.p("type %s %s", d.name, n.base)
	}
	if !d.wrapper {
		g.writeConstants(f, d)
	}
	// A type with one value has nothing to print, and RRC has thousands of them.
	if n.goKind == goEnum && !n.hasOneValue() {
		f.coldMethod("")
		f.p("func (v %s) String() string {", d.name)
		f.p("return %s.Name(int64(v))", g.enumeration(n.Enum))
		f.p("}")
	}
	for _, marker := range d.markers {
		f.p("")
		f.marker(d.name, marker)
	}
}

// isAlias reports whether d only gives its base another name.
func (d *decl) isAlias() bool {
	n := d.node
	return d.of == "" && !d.methods && (n.goKind == goBig || n.goKind == goBits || n.hasOneValue())
}

// hasField reports whether d is a struct with a field of that name, which no method can then have.
func (d *decl) hasField(name string) bool {
	hasName := func(m *member) bool { return m.goName == name }
	return d.node.goKind == goStruct && slices.ContainsFunc(d.node.composite.fields, hasName)
}

func sourceOf(t *schema.Type) string {
	for t.Source == "" && t.Base != nil {
		t = t.Base
	}
	if t.Source == "" {
		return t.Kind.String()
	}
	return t.Source
}

// source writes ASN.1 as the code block of a comment, indented by its braces.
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

func (c *code) marker(goType, method string) {
	// gofmt keeps an empty function on one line only below this length.
	if line := fmt.Sprintf("func (*%s) %s()", goType, method); len(line) < 100 {
		c.p("%s {}", line)
	} else {
		c.raw(line + " {\n}\n")
	}
}

// remarks says of each IE what its struct's ASN.1 leaves to the object set. A nil container has none.
func (c *container) remarks() map[*member]string {
	if c == nil {
		return nil
	}
	remarks := map[*member]string{}
	for _, row := range c.value().Type.Table.Rows {
		if row.Type == nil {
			continue
		}
		remark := fmt.Sprintf("IE %v, %s", row.Keys[0].Int(), c.criticality.Enum.Name(row.Object.Values[c.criticality.Column].N()))
		if row.IsMandatory() && !c.isSingle() {
			remark += ", mandatory"
		}
		remarks[c.ies[len(remarks)]] = remark
	}
	return remarks
}

// fields writes those of a struct. The ones with remarks must be neighbours, for gofmt to align them as one.
func (c *code) fields(members []*member, unknown bool, remarks map[*member]string) {
	width := 0
	for m := range remarks {
		width = max(width, len(m.fieldType()))
	}
	var rows [][2]string
	for _, m := range members {
		rest := m.fieldType()
		if remarks[m] != "" {
			rest = fmt.Sprintf("%-*s // %s", width, rest, remarks[m])
		}
		rows = append(rows, [2]string{m.goName, rest})
	}
	if unknown {
		rows = append(rows, [2]string{"Unknown_", "*wire.Unknown"})
	}
	c.columns(rows)
}

func (g *generator) writeChoice(f *code, s *composite) {
	f.p("type %s struct {", s.name)
	f.fields([]*member{{goName: "Alt", node: &node{goType: s.altInterface()}}}, s.unknown, nil)
	f.p("}")
	var types []string
	for _, m := range s.fields {
		types = append(types, m.node.goType)
	}
	f.sealed(s.altInterface(), s.marker(), types)
}

// sealed writes an interface that only pointers to the types implement.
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
	f.p("// %s is the value of an open type to which its key gives no type, as it is encoded.", rawType)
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
		rows = append(rows, [2]string{g.names.claim(d.name+"_"+goName(name), d.name+"_"+hyphenated(name)), value})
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
