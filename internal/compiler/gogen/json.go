package gogen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// jsonTable is the making of a wire.JSONTable, whose comment has the format.
type jsonTable struct {
	g       *generator
	lines   []string
	byKey   map[any]int // a line, by its composite or by its text
	refs    []string
	refText map[string]int
}

func (g *generator) jsonFile(pkg string) File {
	t := &jsonTable{g: g, byKey: map[any]int{}, refText: map[string]int{}}
	f := newFile(pkg, "")
	for _, d := range g.entries {
		line := t.line(d.node)
		// With a pointer receiver, json.Marshal of a value would silently write something else.
		f.p("")
		f.p("// MarshalJSON returns the JER of v.")
		f.p("func (v %s) MarshalJSON() ([]byte, error) {", d.name)
		f.p("return json_.Marshal(%d, %q, &v)", line, d.node.Name)
		f.p("}")
		f.p("")
		appendJSON := appendJSONName(d)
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
	g.writeValueMethods(f)
	names := t.names()
	f.p("")
	f.p("func init() {")
	f.p("json_.Register((*%s)(nil))", g.entries[0].name)
	f.p("}")
	f.raw("\nvar json_ = wire.JSONTable{Types: `\n" + strings.Join(t.lines, "\n") + "\n`, Refs: []any{")
	if t.refs != nil {
		f.raw("\n\t" + strings.Join(t.refs, ",\n\t") + ",\n")
	}
	f.raw("}, Names: `\n" + names + "`}\n")
	return f.file("json")
}

// names returns the line of each type that reflection can find by its name.
func (t *jsonTable) names() string {
	var b strings.Builder
	for _, d := range t.g.decls {
		if d.isAlias() {
			continue
		}
		fmt.Fprintf(&b, "%d %s", t.line(d.node), d.name)
		if name := d.node.Name; t.g.byType[d.node.Type] == d && d.node.Args == nil && name != d.name {
			b.WriteString(" " + name)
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

func (t *jsonTable) ref(expr string) int {
	if _, ok := t.refText[expr]; !ok {
		t.refText[expr], t.refs = len(t.refs), append(t.refs, expr)
	}
	return t.refText[expr]
}

func (t *jsonTable) typeRef(goType string) int {
	return t.ref("(*" + goType + ")(nil)")
}

// intern returns the line for a key, and has describe write it if it is new.
func (t *jsonTable) intern(key any, describe func() string) int {
	line, ok := t.byKey[key]
	if !ok {
		line = len(t.lines)
		t.byKey[key], t.lines = line, append(t.lines, "")
		text := describe()
		t.lines[line] = text
	}
	return line
}

func (t *jsonTable) line(n *node) int {
	switch s := n.composite; {
	case n.goKind == goOpen:
		return t.intern(n.open, func() string { return t.open(n.open) })
	case s == nil:
		text := t.primitive(n)
		return t.intern(text, func() string { return text })
	case s.bare:
		return t.container(s)
	}
	return t.compositeLine(n.composite)
}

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

func (t *jsonTable) primitive(n *node) string {
	switch least, most, native := n.int64Bounds(); {
	case native:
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
				literal := t.g.tidyExpression(t.g.literal(m.node, m.field.Default))
				fmt.Fprintf(&b, ":%d", t.ref("&"+t.g.variable("default", literal)))
			}
		}
	}
	return b.String()
}

func (s *composite) fieldIndex(m *member) string {
	if m.group != nil && !s.isGroup {
		return fmt.Sprintf("%d.%d", slices.Index(s.fields, m.group), slices.Index(m.group.node.composite.fields, m))
	}
	return strconv.Itoa(slices.Index(s.fields, m))
}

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

func (t *jsonTable) open(o *open) string {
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
