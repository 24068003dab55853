package gogen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// This file writes json.gen.go. JER is not generated as code, which would make a large
// specification much slower to build. The file has a table instead, with one line of text for each
// distinct type, and package wire walks values by reflection with its help. The same table serves
// asn1.Format and asn1.Equal.
//
// A line refers to other lines by their index. What text cannot hold, such as a Go type, a function
// or a DEFAULT, is in the list Refs. The comment on wire.JSONTable gives the format.

// A jsonTable is a wire.JSONTable that is being built.
type jsonTable struct {
	g *generator

	lines []string
	byKey map[any]int // the index of each line, by what it describes; for a scalar, by its text

	refs    []string       // Go expressions
	refText map[string]int // the index of each of them
}

// jsonFile writes json.gen.go: the methods for JSON and for printing, and the table behind them.
func (g *generator) jsonFile(pkg string) File {
	t := &jsonTable{g: g, byKey: map[any]int{}, refText: map[string]int{}}
	f := newFile(pkg, "")
	for _, d := range g.entries {
		writeEntryJSONMethods(f, d, t.line(d.node))
	}
	g.writeValueMethods(f)

	names := t.names() // this adds lines, so it must come before they are written
	f.p("")
	f.p("func init() {")
	f.p("json_.Register((*%s)(nil))", g.entries[0].name)
	f.p("}")
	f.raw("\nvar json_ = wire.JSONTable{Types: `\n" + strings.Join(t.lines, "\n") + "\n`, Refs: []any{")
	if t.refs != nil {
		f.raw("\n\t" + strings.Join(t.refs, ",\n\t") + ",\n")
	}
	f.raw("}, Names: `\n" + names + "`}\n")
	return f.toFile("json")
}

// writeEntryJSONMethods writes the JSON methods of an entry point, whose type has the given line in the table.
func writeEntryJSONMethods(f *code, d *decl, line int) {
	// The receiver is a value. With a pointer, json.Marshal of a value would silently write the Go fields.
	f.p("")
	f.p("// MarshalJSON returns the JER of v.")
	f.p("func (v %s) MarshalJSON() ([]byte, error) {", d.name)
	f.p("return json_.Marshal(%d, %q, &v)", line, d.node.Name)
	f.p("}")

	appendJSON := appendJSONName(d)
	f.p("")
	f.p("// %s appends the JER of v to b. It may use all of b's spare capacity.", appendJSON)
	f.p("func (v *%s) %s(b []byte) ([]byte, error) {", d.name, appendJSON)
	f.p("return json_.Append(b, %d, %q, v)", line, d.node.Name)
	f.p("}")

	f.p("")
	f.p("// UnmarshalJSON replaces v with the value whose JER is b.")
	f.p("func (v *%s) UnmarshalJSON(b []byte) error {", d.name)
	f.p("return json_.Unmarshal(%d, %q, b, v)", line, d.node.Name)
	f.p("}")
}

// names returns the table's index of types. Each of its lines has the index of a type's line and
// its Go name, and then its ASN.1 name if that differs. An alias is left out, since reflection
// cannot see it.
func (t *jsonTable) names() string {
	var b strings.Builder
	for _, d := range t.g.decls {
		if d.isAlias() {
			continue
		}
		fmt.Fprintf(&b, "%d %s", t.line(d.node), d.name)
		isDefinedType := t.g.byType[d.node.Type] == d && d.node.Args == nil
		if isDefinedType && d.node.Name != d.name {
			b.WriteString(" " + d.node.Name)
		}
		b.WriteString("\n")
	}
	return b.String()
}

// appendJSONName returns the name of an entry point's append method. Release v1.0.0
// had no such method, so a field that it called AppendJSON keeps that name.
func appendJSONName(d *decl) string {
	const name = "AppendJSON"
	if d.hasField(name) {
		return name + "_"
	}
	return name
}

// ref returns the index of a Go expression in Refs, and adds it if it is new.
func (t *jsonTable) ref(expr string) int {
	index, ok := t.refText[expr]
	if !ok {
		index = len(t.refs)
		t.refText[expr] = index
		t.refs = append(t.refs, expr)
	}
	return index
}

// typeRef returns the index in Refs of a nil pointer to a Go type.
func (t *jsonTable) typeRef(goType string) int {
	return t.ref("(*" + goType + ")(nil)")
}

// intern returns the index of the line for a key. If the key is new, it calls describe for the text.
func (t *jsonTable) intern(key any, describe func() string) int {
	if line, ok := t.byKey[key]; ok {
		return line
	}
	// Reserve the line first, so that a recursive type can refer to itself.
	line := len(t.lines)
	t.byKey[key] = line
	t.lines = append(t.lines, "")

	text := describe() // this may move t.lines
	t.lines[line] = text
	return line
}

// line returns the index of the line that describes n.
func (t *jsonTable) line(n *node) int {
	switch s := n.composite; {
	case n.goKind == goOpen:
		return t.intern(n.open, func() string { return t.open(n.open) })
	case s == nil:
		text := t.primitive(n)
		return t.intern(text, func() string { return text })
	case s.isContainer:
		return t.container(s)
	}
	return t.compositeLine(n.composite)
}

// compositeLine returns the index of the line that describes a list, a struct or a CHOICE.
func (t *jsonTable) compositeLine(s *composite) int {
	return t.intern(s, func() string {
		switch {
		case s.t.Kind == schema.SetOf:
			return fmt.Sprint("list ", t.line(s.elem), " set")
		case s.elem != nil:
			return fmt.Sprint("list ", t.line(s.elem))
		case s.isChoice():
			return fmt.Sprint("choice ", s.t.Extensible, t.members(s, s.members))
		case s.derives != nil:
			return fmt.Sprint("record ", t.ref("complete"+s.name), t.members(s, s.members))
		}
		return "record -1" + t.members(s, s.members)
	})
}

// primitive returns the text of the line for a scalar.
func (t *jsonTable) primitive(n *node) string {
	least, most, fitsInt64 := n.int64Bounds()
	switch {
	case fitsInt64:
		return fmt.Sprintf("int %d %d", least, most)
	case n.goKind == goEnum:
		return fmt.Sprint("enum ", t.ref("&"+t.g.enumeration(n.Enum)))
	case n.goKind == goWord:
		return fmt.Sprint("word ", n.Size.Min)
	case n.goKind == goBits && n.HasNamedBits():
		return fmt.Sprint("bits ", n.BitsInJSON(), " named")
	case n.goKind == goBits:
		return fmt.Sprint("bits ", n.BitsInJSON())
	case n.goKind != goArray && n.IsHexInJSON():
		return "hex"
	}
	return [...]string{
		goBool: "bool", goInt: "uint", goBig: "big", goReal: "real", goNull: "null",
		goArray: "array", goText: "text", goOID: "text",
	}[n.goKind]
}

// members returns the part of a line that describes members of s. Each is name:flags:field:line,
// and a member with a DEFAULT adds the index of that in Refs. An alternative has the index of its
// Go type in place of a field.
func (t *jsonTable) members(s *composite, members []*member) string {
	var b strings.Builder
	for _, m := range members {
		flags := [...]string{inOpt: "o", byPointer: "p", nilable: "n", flattened: ""}[m.storage]
		if m.field != nil && m.isRequired() {
			flags += "r"
		}
		switch {
		case m.storage == flattened:
			fmt.Fprintf(&b, " %s:%s::%d", m.name, flags, t.container(s))
		case s.isChoice():
			fmt.Fprintf(&b, " %s::%d:%d", m.name, t.typeRef(m.node.goType), t.line(m.node))
		default:
			fmt.Fprintf(&b, " %s:%s:%s:%d", m.name, flags, s.fieldIndex(m), t.line(m.node))
			if m.hasDefault() {
				literal := t.g.gofmtExpression(t.g.literal(m.node, m.field.Default))
				fmt.Fprintf(&b, ":%d", t.ref("&"+t.g.variable("default", literal)))
			}
		}
	}
	return b.String()
}

// fieldIndex returns the index of a member's field in the Go struct. For a member of a group it is
// "group.field".
func (s *composite) fieldIndex(m *member) string {
	if m.group != nil && !s.isGroup {
		return fmt.Sprintf("%d.%d", slices.Index(s.fields, m.group), slices.Index(m.group.node.composite.fields, m))
	}
	return strconv.Itoa(slices.Index(s.fields, m))
}

// container returns the index of the line that describes the container of IEs in s.
func (t *jsonTable) container(s *composite) int {
	c := s.ies
	return t.intern(c, func() string {
		kind, holder := "list", -1
		switch {
		case c.isSingle():
			kind = "single"
		case c.optional:
			kind = "optional"
		}
		if c.holder != "" && !c.isSingle() {
			holder = t.typeRef(c.holder)
		}
		fields := c.element.Fields
		return fmt.Sprintf("ies %d %s %d %s:::%d %s::: %s:::%s", t.ref("&"+c.set), kind, holder,
			fields[0].Name, t.line(c.id), fields[1].Name, fields[2].Name, t.members(s, c.ies))
	})
}

// open returns the text of the line for an open type: its row function, Raw_, the owners of its
// keys, and the type of each row.
func (t *jsonTable) open(o *openType) string {
	var owners []string
	for _, s := range o.owners() {
		owners = append(owners, strconv.Itoa(t.compositeLine(s)))
	}
	text := fmt.Sprintf("open %d %d %s", t.ref("row"+o.name), t.typeRef(rawType), strings.Join(owners, ","))
	for _, n := range o.rows {
		if n == nil {
			text += " :::"
		} else {
			text += fmt.Sprintf(" ::%d:%d", t.typeRef(n.goType), t.line(n))
		}
	}
	return text
}
