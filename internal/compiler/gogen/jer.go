package gogen

import (
	"fmt"
	"strings"
)

// jer is the file of JSON, which every package has.
type jer struct {
	*code
	g        *generator
	routines routines
}

func (g *generator) jerFile(pkg string) File {
	j := &jer{code: newFile(pkg, ""), g: g}
	for _, entry := range g.entries {
		j.writeEntry(entry)
	}
	for i := 0; i < len(j.routines.list); i++ {
		r := j.routines.list[i]
		if j.writeDecoder(r); !r.shape.isGroup { // whose members are written among the rest
			j.writeEncoder(r)
		}
	}
	return j.file("json")
}

func (j *jer) writeEntry(entry *decl) {
	d, e := j.newDecoder(nil), j.newEncoder(nil)
	d.p("*v = *new(%s)", entry.name)
	d.p("j := wire.ParseJSON(b)")
	d.value(entry.node, "*v")
	d.p("return j.Finish(%q)", entry.node.Name)
	d.finish(j.code, "// UnmarshalJSON replaces v with the value whose JER is b.\nfunc (v *%s) UnmarshalJSON(b []byte) error", entry.name)

	// With a pointer receiver, json.Marshal of a value would silently write something else.
	e.p("w := new(wire.JERWriter)")
	e.value(entry.node, "v")
	e.p("return w.Finish(%q)", entry.node.Name)
	e.finish(j.code, "// MarshalJSON returns the JER of v.\nfunc (v %s) MarshalJSON() ([]byte, error)", entry.name)
}

// A jerDecoder writes a function that reads JSON. Faults are sticky and know their own path, so it tests for none.
type jerDecoder struct {
	*function
	file *jer
	json string // the expression for the JSON at hand
}

func (j *jer) newDecoder(self *shape) *jerDecoder {
	d := &jerDecoder{function: j.g.newFunction(self), file: j, json: "j"}
	d.coder = d
	return d
}

func (d *jerDecoder) branch(line string)               { d.p("%s", line) }
func (d *jerDecoder) allocate(goType, _ string) string { return "new(" + goType + ")" }
func (d *jerDecoder) refuse(string, string)            { panic("gogen: a decoder refuses nothing") }

// from writes body for the JSON that the expression gives.
func (d *jerDecoder) from(json string, body func()) {
	outer := d.json
	d.json = json
	body()
	d.json = outer
}

func (j *jer) writeDecoder(r *routine) {
	s, d := r.shape, j.newDecoder(r.shape)
	if r.countsDepth() {
		d.p("defer j.Leave()")
		d.p("if !j.Enter() {")
		d.p("return")
		d.p("}")
	}
	switch {
	case s.bare:
		d.container(s.ies)
	case s.elem != nil:
		d.p("items := j.Items()")
		d.p("*v = make([]%s, len(items))", s.elem.goType)
		d.p("for i := range items {")
		d.from("items[i]", func() { d.value(s.elem, "(*v)[i]") })
		d.p("}")
	case s.isChoice():
		d.choice(s)
	default:
		d.record(s)
	}
	d.finish(j.code, "func decodeJER_%s(j *wire.JSON, %s%s)", r.name, r.receiver(false), ownerParameters(s.owners))
}

func (d *jerDecoder) value(n *node, place string) {
	j := d.json
	size, fixed := n.FixedSize()
	set := func(goType, format string, args ...any) {
		d.p("%s = %s", place, convert(n.goType, goType, j+"."+fmt.Sprintf(format, args...)))
	}
	switch least, most, native := n.int64Bounds(); {
	case n.shape != nil:
		r := d.file.routines.of(n)
		d.p("decodeJER_%s(%s, %s%s)", r.name, j, r.argument(n, place, false), d.ownerArguments(n.shape.owners))
	case n.form == openForm:
		d.p("if raw, ok := %s.Raw(); ok {", j)
		d.keepRaw(place, "raw")
		d.p("} else {")
		d.decodeOpen(n.open, place, func() string { return j + ".NeedRaw()" })
		d.p("}")
	case n.form == nullForm:
		d.p("%s.Null()", j)
	case n.form == arrayForm:
		d.p("%s.Array(%s[:])", j, parenthesize(place))
	case n.form == boolForm:
		set("bool", "Bool()")
	case native:
		set("int64", "Int64(%d, %d)", least, most)
	case n.form == intForm:
		set("uint64", "Uint64()")
	case n.form == bigForm:
		set("asn1.Int", "Integer()")
	case n.form == enumForm:
		set("int64", "Enum(&%s)", d.g.enumeration(n.Enum))
	case n.form == realForm:
		set("float64", "Real()")
	case n.form == wordForm:
		set("uint64", "Word(%d)", size)
	case n.form == bitsForm && fixed:
		set("asn1.BitString", "FixedBits(%d)", size)
	case n.form == bitsForm:
		set("asn1.BitString", "Bits()")
	case n.IsHexInJSON():
		set("[]byte", "Octets()")
	default:
		set("string", "Text()")
	}
}

func (d *jerDecoder) record(s *shape) {
	if !s.isGroup {
		d.p("j.Object()")
	}
	var group *member
	for _, m := range s.members {
		switch {
		case m.group != nil && !s.isGroup:
			if m.group == group {
				continue
			}
			group = m.group
			var names []string
			for _, inner := range group.node.shape.members {
				names = append(names, inner.name)
			}
			d.p(`if j.HasAny("%s") {`, strings.Join(names, `", "`))
			d.decodeMember(group, "*v")
			d.p("}")
		case m.isRequired():
			d.from(fmt.Sprintf("j.Need(%q)", m.name), func() { d.decodeMember(m, "*v") })
		default:
			d.p("if j := j.Get(%q); j != nil {", m.name)
			d.decodeMember(m, "*v")
			d.p("}")
		}
	}
	if s.unknown {
		d.p("j.Unknown(&v.Unknown_)")
	}
}

func (d *jerDecoder) choice(s *shape) {
	d.p("switch name, value := j.Alternative(); name {")
	for _, m := range s.members {
		d.p("case %q:", m.name)
		d.from("value", func() { d.decodeAlternative(m) })
	}
	d.p("default:")
	d.p("j.OtherAlternative(%s)", s.unknownOrNil("&"))
	d.p("}")
}

func (d *jerDecoder) container(c *container) {
	d.p("var ies wire.IEReader")
	if !c.isSingle() {
		d.p("for _, j := range j.Items() {")
	}
	need := func(i int) string { return fmt.Sprintf("j.Need(%q)", c.element.Fields[i].Name) }
	d.p("j.Object()")
	d.p("var id %s", c.id.goType)
	d.p("var criticality %s", c.criticality.goType)
	d.from(need(0), func() { d.value(c.id, "id") })
	d.from(need(1), func() { d.value(c.criticality, "criticality") })
	d.p("value := %s", need(2))
	d.from("value", func() { d.decodeIE(c, "&j.Memory", func() string { return "value.NeedRaw()" }) })
	if !c.isSingle() {
		d.p("}")
		d.finishIEs(c, "&j.Memory")
	}
}
