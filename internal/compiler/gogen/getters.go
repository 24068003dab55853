package gogen

import "strings"

// gettersFile writes getters.gen.go, which has a getter for every member.
// A getter accepts a nil receiver, so a chain of them needs only one test, at its end.
func (g *generator) gettersFile(pkg string) File {
	out := newFile(pkg, "")
	for _, d := range g.decls {
		n := d.node
		if !n.isStruct() || d.isWrapper || n.composite.isGroup {
			continue
		}
		if n.goKind == goChoice {
			writeChoiceGetters(out, d)
			writeNestedGetters(out, d)
			continue
		}
		for _, m := range n.composite.ungroupedFields() {
			g.writeGetter(out, d, m)
		}
	}
	for _, d := range g.entries {
		writeMessageGetter(out, d)
	}
	return out.toFile("getters")
}

// writeGetter writes the getter for a member of the struct d.
// For an absent member, the getter returns the DEFAULT, or else the zero value.
func (g *generator) writeGetter(out *code, d *decl, m *member) {
	f := g.newFunction(nil)
	n := m.node
	holder := m.holder()
	conditions := []string{"v != nil"}
	if m.group != nil {
		conditions = append(conditions, m.group.isSet("*v"))
	}

	otherwise := "x" // the named result, which is the zero value
	hasDefault := m.hasDefault()
	if hasDefault {
		conditions = append(conditions, m.isSet(holder))
		otherwise = g.literal(n, m.field.Default)
		f.needsGofmt = true
	}

	resultType, value := n.goType, m.place(holder)
	switch {
	case n.isStruct():
		resultType, value = "*"+resultType, address(value)
		if hasDefault {
			otherwise = "new(" + otherwise + ")"
		}
	case n.hasOneValue() && m.storage == inOpt && !hasDefault:
		// The value carries no information, so the getter reports whether it is present.
		resultType, value = "bool", m.isSet(holder)
	}

	f.p("if %s {", strings.Join(conditions, " && "))
	f.p("return %s", value)
	f.p("}")
	f.p("return %s", otherwise)
	f.finish(out, "func (v *%s) Get%s() (x %s)", d.name, m.goName, resultType)
}

// writeChoiceGetters writes a getter for each alternative of the CHOICE d. It returns the plain type, without the wrapper.
func writeChoiceGetters(out *code, d *decl) {
	for _, m := range d.node.composite.fields {
		value := pointerTo(m.plain.goType, m.node.goType, "*a")
		switch {
		case m.plain.isSlice():
			value = convert(m.plain.goType, m.node.goType, "*a")
		case m.plain.goKind == goOpen:
			value = m.node.interfaceAt("*a")
		}
		out.p("")
		out.p("func (v *%s) Get%s() %s {", d.name, m.goName, alternativeResult(m))
		out.p("if v != nil {")
		out.p("if a, _ := v.Alt.(*%s); a != nil {", m.node.goType)
		out.p("return %s", value)
		out.p("}")
		out.p("}")
		out.p("return nil")
		out.p("}")
	}
}

// writeNestedGetters gives the CHOICE d the getters of the unnamed CHOICEs inside it, such as c1 in RRC.
// The search is breadth first, so if two alternatives have one name, the nearer one gets the getter.
func writeNestedGetters(out *code, d *decl) {
	taken := namespace{}
	for _, m := range d.node.composite.fields {
		taken[m.goName] = true
	}

	type nested struct {
		calls  string // the getters that lead to it
		choice *composite
	}
	queue := []nested{{"v", d.node.composite}}
	for len(queue) > 0 {
		next := queue[0]
		queue = queue[1:]
		for _, m := range next.choice.fields {
			calls := next.calls + ".Get" + m.goName + "()"
			if m.node.goKind == goChoice && m.node.Definition() == nil {
				queue = append(queue, nested{calls, m.node.composite})
			}
			if !taken[m.goName] {
				taken[m.goName] = true
				out.p("")
				out.p("func (v *%s) Get%s() %s {", d.name, m.goName, alternativeResult(m))
				out.p("return %s", calls)
				out.p("}")
			}
		}
	}
}

// alternativeResult returns the result type of an alternative's getter. It must be able to be nil,
// which means another alternative.
func alternativeResult(m *member) string {
	if m.plain.isSlice() || m.plain.goKind == goOpen {
		return m.plain.goType
	}
	return "*" + m.plain.goType
}
