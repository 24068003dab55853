package gogen

import "strings"

// gettersFile writes a nil-safe getter for every member, so that a chain of them needs one test at its end.
func (g *generator) gettersFile(pkg string) File {
	out := newFile(pkg, "")
	for _, d := range g.decls {
		switch n := d.node; {
		case !n.isStruct() || d.wrapper || n.composite.isGroup:
		case n.goKind == goChoice:
			g.writeChoiceGetters(out, d)
		default:
			for _, m := range n.composite.fields {
				if m.node.composite == nil || !m.node.composite.isGroup {
					g.writeGetter(out, d, m)
					continue
				}
				for _, inner := range m.node.composite.fields {
					g.writeGetter(out, d, inner)
				}
			}
		}
	}
	for _, d := range g.entries {
		writeMessageGetter(out, d)
	}
	return out.file("getters")
}

func (g *generator) writeGetter(out *code, d *decl, m *member) {
	f := g.newFunction(nil)
	n, v, conditions := m.node, "*v", []string{"v != nil"}
	if m.group != nil {
		v, conditions = m.group.place(v), append(conditions, m.group.isSet(v))
	}
	hasDefault := m.hasDefault()
	if hasDefault {
		conditions = append(conditions, m.isSet(v))
	}
	result, value, otherwise := n.goType, m.place(v), "x"
	if hasDefault {
		f.untidy, otherwise = true, g.literal(n, m.field.Default)
	}
	switch {
	case n.isStruct():
		result, value = "*"+result, address(value)
		if hasDefault {
			otherwise = "new(" + otherwise + ")"
		}
	case n.hasOneValue() && m.storage == inOpt && !hasDefault: // all that it can tell is whether it is there
		result, value = "bool", m.isSet(v)
	}
	f.p("if %s {", strings.Join(conditions, " && "))
	f.p("return %s", value)
	f.p("}")
	f.p("return %s", otherwise)
	f.finish(out, "func (v *%s) Get%s() (x %s)", d.name, m.goName, result)
}

// alternativeResult returns the type of an alternative's getter, which is nil for any other alternative.
func alternativeResult(m *member) string {
	if m.plain.isSlice() || m.plain.goKind == goOpen {
		return m.plain.goType
	}
	return "*" + m.plain.goType
}

func (g *generator) writeChoiceGetters(out *code, d *decl) {
	taken := namespace{}
	for _, m := range d.node.composite.fields {
		taken[m.goName] = true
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

	// Getters reach through a CHOICE that is spelled out within a CHOICE, such as RRC's c1. The nearest has the name.
	type path struct {
		calls     string
		composite *composite
	}
	for paths := []path{{"v", d.node.composite}}; len(paths) > 0; paths = paths[1:] {
		for _, m := range paths[0].composite.fields {
			calls := paths[0].calls + ".Get" + m.goName + "()"
			if m.node.goKind == goChoice && m.node.Definition() == nil {
				paths = append(paths, path{calls, m.node.composite})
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
