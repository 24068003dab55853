package gogen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// An open is an open type whose key selects its type from a table.
type open struct {
	name  string // of the sealed interface
	table *schema.Table
	rows  []*node      // nil where the object gives no type
	keys  []*composite // which composite holds each key
}

// rawType holds the value of an open type that its table does not resolve.
const rawType = "Raw_"

// boxedField holds the interface of an open type that is an alternative.
const boxedField = "Value"

// interfaceAt returns the expression for the interface of the open type n, whose value is at place.
func (n *node) interfaceAt(place string) string {
	if n.decl == nil {
		return place
	}
	return dot(place, boxedField)
}

func (o *open) marker() string { return "is" + o.name }

func (g *generator) newOpen(t *schema.Type, hint string) *open {
	o := &open{name: g.names.claim(hint), table: t.Table}
	g.opens = append(g.opens, o)
	for _, key := range t.Table.Keys {
		at := len(g.enclosing) - 1
		for at >= 0 && g.enclosing[at].t.Body != key.Owner {
			at--
		}
		if at < 0 {
			g.unsupported(hint, "an open type that is used away from its key")
			o.keys = nil
			return o
		}
		owner := g.enclosing[at]
		o.keys, owner.holdsKey = append(o.keys, owner), true
		for _, inner := range g.enclosing[at+1:] {
			if !slices.Contains(inner.owners, owner) {
				inner.owners = append(inner.owners, owner)
			}
		}
	}
	enclosing := g.enclosing
	g.enclosing = nil
	mapped := map[*schema.Type]*node{nil: nil}
	for i, row := range t.Table.Rows {
		if _, done := mapped[row.Type]; !done {
			mapped[row.Type], _ = g.implementer(row.Type, o.name+"_"+rowName(row, i), o.marker(), false)
		}
		o.rows = append(o.rows, mapped[row.Type])
	}
	g.enclosing = enclosing
	return o
}

// rowName names the type of a row that has none of its own.
func rowName(row schema.Row, i int) string {
	switch key := row.Keys[0]; {
	case row.Object.Name != "":
		return goName(row.Object.Name)
	case row.Object.Refs[key.Type.Column] != "":
		return goName(row.Object.Refs[key.Type.Column])
	case key.Type.Kind == schema.Integer && key.Int().Sign() >= 0:
		return key.Int().String()
	}
	return fmt.Sprintf("Row%d_", i)
}

// findDerived finds the members that a user need not set, because the Go type
// of an open type beside them tells the row of their table.
func (s *composite) findDerived() {
	for _, m := range s.fields {
		o := m.node.open
		if o == nil || len(o.keys) != 1 || o.keys[0] != s || len(o.table.Keys[0].Path) != 1 || len(o.rows) == 0 {
			continue
		}
		key := s.members[o.table.Keys[0].Path[0].Index]
		if key.storage != inPlace || key.group != nil {
			continue
		}
		s.derives, s.derived = o, []*member{key}
		for _, other := range s.fields {
			if other != key && other.field != nil && other.storage == inPlace && followsKey(other.node.Type, o) {
				s.derived = append(s.derived, other)
			}
		}
		for _, derived := range s.derived {
			derived.storage = optionalStorage(derived.node)
		}
		return
	}
}

// followsKey reports whether every row of o's table gives t a value.
func followsKey(t *schema.Type, o *open) bool {
	return t.Table != nil && len(t.Table.Keys) == 1 && slices.Equal(t.Table.Keys[0].Path, o.table.Keys[0].Path) &&
		slices.EqualFunc(t.Table.Rows, o.table.Rows, func(a, b schema.Row) bool { return a.Object == b.Object && a.Value != nil })
}

// row returns the expression for the row that an open type's keys select, or -1.
func (f *function) row(o *open) string {
	return "row" + o.name + "(" + strings.TrimPrefix(f.ownerArguments(o.owners()), ", ") + ")"
}

func (o *open) owners() (owners []*composite) {
	for _, s := range o.keys {
		if !slices.Contains(owners, s) {
			owners = append(owners, s)
		}
	}
	return owners
}

// writeRowFunction writes the function that finds an open type's row.
func (g *generator) writeRowFunction(out *code, o *open) {
	f := g.newFunction(nil)
	defer f.finish(out, "func row%s(%s) int", o.name, strings.TrimPrefix(ownerParameters(o.owners()), ", "))
	f.untidy = true
	var keys []part
	for i, owner := range o.keys {
		key := part{node: &node{Type: owner.t, goKind: unnamedNode(owner.t).goKind, composite: owner}, expr: "*" + ownerName(owner)}
		for _, field := range o.table.Keys[i].Path {
			key = g.part(key, field)
		}
		keys = append(keys, key)
	}
	rows := slices.Clone(o.table.Rows[:len(o.rows)])
	// Operation codes are a CHOICE, of which a table uses one alternative.
	if len(keys) == 1 && len(rows) > 0 && keys[0].node.goKind == goChoice &&
		!slices.ContainsFunc(rows, func(r schema.Row) bool { return r.Keys[0].N() != rows[0].Keys[0].N() }) {
		keys[0] = g.part(keys[0], keys[0].node.Fields[rows[0].Keys[0].N()])
		for i := range rows {
			rows[i].Keys = rows[i].Keys[0].Items()
		}
	}
	for _, key := range keys {
		if key.guards != nil && len(rows) > 0 {
			f.p("if !(%s) {\nreturn -1\n}", strings.Join(key.guards, " && "))
		}
	}
	subject, label := f.rowSwitch(keys, rows)
	f.p("switch %s {", subject)
	for i, row := range rows {
		f.p("case %s:\nreturn %d", label(row), i)
	}
	f.p("}\nreturn -1")
}

// rowSwitch returns what to switch on to find a row, and a function for each row's case.
func (f *function) rowSwitch(keys []part, rows []schema.Row) (subject string, label func(schema.Row) string) {
	g := f.g
	if len(keys) == 1 && len(rows) > 0 {
		large := slices.ContainsFunc(rows, func(r schema.Row) bool { _, fits := r.Keys[0].Int().Int64(); return !fits })
		switch key := keys[0]; {
		case key.node.goKind == goBig && !large:
			f.p("n, fits := asn1.Int(%s).Int64()", key.expr)
			f.p("if !fits {\nreturn -1\n}")
			return "n", func(r schema.Row) string { return r.Keys[0].Int().String() }
		case key.node.goKind == goInt, key.node.goKind == goEnum, key.node.goKind == goOID, key.node.goKind == goText:
			return key.expr, func(r schema.Row) string { return g.literal(key.node, &r.Keys[0]) }
		}
	}
	return "", func(r schema.Row) string {
		var all []string
		for i, key := range keys {
			all = append(all, g.equal(key.node, key.expr, &r.Keys[i]))
		}
		return and(all)
	}
}

// writeCompletion writes the function that sets a struct's derived members.
func (g *generator) writeCompletion(out *code, s *composite) {
	o := s.derives
	f := g.newFunction(s)
	f.untidy = true
	value := s.derivingMember()
	f.p("row := %s", f.row(o))
	f.p("if %s {\nswitch v.%s.(type) {", s.derived[0].isUnset("*v"), value.goName)
	rowsWith := map[string]int{}
	for _, n := range o.rows {
		if n != nil {
			rowsWith[n.goType]++
		}
	}
	for i, n := range o.rows {
		// A type that several rows have does not tell which is meant.
		if n != nil && rowsWith[n.goType] == 1 {
			f.p("case *%s:\nrow = %d", n.goType, i)
		}
	}
	f.p("}\n}\nif row < 0 {\nreturn false\n}")
	for _, m := range s.derived {
		var literals []string
		for i, row := range o.table.Rows {
			v := &row.Keys[0]
			if m != s.derived[0] {
				v = m.node.Table.Rows[i].Value
			}
			literals = append(literals, g.literal(m.node, v))
		}
		column := g.variable("column", g.tidyExpression("[...]"+m.node.goType+"{\n"+strings.Join(literals, ",\n")+",\n}"))
		f.p("if %s {\nv.%s = %s\n}", m.isUnset("*v"), m.goName, m.hold(column+"[row]", "&"+column+"[row]"))
	}
	f.p("return true")
	f.finish(out, "func complete%s(v *%[1]s) bool", s.name)
}

// hold returns what to store in the member's field, given its value and a pointer to it.
func (m *member) hold(value, pointer string) string {
	switch m.storage {
	case inOpt:
		return m.fieldType() + "{V: " + value + ", OK: true}"
	case byPointer:
		return pointer
	}
	return value
}

// complete writes, at the top of an encoder, the filling in of derived members.
func (f *function) complete(s *composite) {
	if s.derives == nil {
		return
	}
	var unset, names []string
	for _, m := range s.derived {
		unset, names = append(unset, m.isUnset("*v")), append(names, m.name)
	}
	f.p("if %s {", strings.Join(unset, " || "))
	f.p("completed := *v")
	f.p("if !complete%s(&completed) {", s.name)
	f.refuse(strings.Join(names, " and ")+" to be set, or a value whose type tells", "neither")
	f.p("}")
	f.p("v = &completed")
	f.p("}")
}

// rowCases writes a switch on an open type's row, with one case for the rows that have the same type.
func (f *function) rowCases(o *open, each func(*node), otherwise func()) {
	f.branch("switch " + f.row(o) + " {")
	for i, n := range o.rows {
		if n == nil || slices.Contains(o.rows[:i], n) {
			continue
		}
		var labels []string
		for k := i; k < len(o.rows); k++ {
			if o.rows[k] == n {
				labels = append(labels, fmt.Sprint(k))
			}
		}
		f.branch("case " + strings.Join(labels, ", ") + ":")
		each(n)
	}
	f.branch("default:")
	otherwise()
	f.branch("}")
}

// decodeOpen writes the decoding of an open type's value. Raw reads one that has no type.
func (f *function) decodeOpen(o *open, place string, raw func() string) {
	f.rowCases(o, func(n *node) { f.decodeInto(n, place) }, func() { f.keepRaw(place, raw()) })
}

func (f *function) keepRaw(place, raw string) {
	f.p("a := %s", f.g.allocateOne(rawType, rawLayout))
	f.p("%s, *a = a, %s(%s)", place, rawType, raw)
}

// decodeInto writes the decoding of a new value of n, into the pointer or interface at place.
func (f *function) decodeInto(n *node, place string) {
	f.value(n, f.newValue(n, place))
	f.coalloc = coallocPointer{}
}

// encodeOpen writes the encoding of an open type's value.
func (f *function) encodeOpen(o *open, place string, raw func(expr string)) {
	f.branch(fmt.Sprintf("if raw, _ := %s.(*%s); raw != nil {", parenthesize(place), rawType))
	raw("asn1.Raw(*raw)")
	f.branch("} else {")
	f.rowCases(o, func(n *node) {
		f.p("a, _ := %s.(*%s)", parenthesize(place), n.goType)
		f.p("if a == nil {")
		f.refuse("*"+n.goType+", which the key selects", "another type, or nil")
		f.p("}")
		f.value(n, "*a")
	}, func() { f.refuse("*"+rawType+", since the key selects no type", "another type, or nil") })
	f.branch("}")
}
