package gogen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// This file maps open types that have a key, and open_codec.go writes their codecs. In
//
//	InitiatingMessage ::= SEQUENCE {
//		procedureCode PROCEDURE.&procedureCode ({Procedures}),
//		criticality   PROCEDURE.&criticality ({Procedures}{@procedureCode}),
//		value         PROCEDURE.&InitiatingMessage ({Procedures}{@procedureCode})
//	}
//
// the key procedureCode selects a row of the table Procedures, and the row gives the type of value.
// Go holds value as a sealed interface. The support file gets a row function, which takes the
// structs that hold the keys and returns the index of the row. Codecs switch on that index.
//
// The lookup also works backwards: the Go type in value tells the row, and the row gives
// procedureCode and criticality. These are the derived members. They are optional in Go, and an
// encoder fills in those that are unset by calling a completion function.

// An openType is an open type whose keys select its type from a table.
type openType struct {
	name  string // the name of the sealed interface
	table *schema.Table
	rows  []*node      // the type of each row, or nil where the object gives none
	keys  []*composite // the composite that holds each key
}

// rawType is the name of the type that holds an open type's value when its table has no type for
// the key.
const rawType = "Raw_"

// boxedField is the name of the field that holds an open type when it is an alternative of a
// CHOICE.
const boxedField = "Value"

// interfaceAt returns the expression for the interface of the open type n, whose value is at place.
func (n *node) interfaceAt(place string) string {
	if n.decl == nil {
		return place
	}
	return dot(place, boxedField)
}

// marker returns the name of the method that seals the interface.
func (o *openType) marker() string { return "is" + o.name }

// newOpen maps the open type t, and the type of each row in its table.
func (g *generator) newOpen(t *schema.Type, hint string) *openType {
	o := &openType{name: g.names.claim(hint), table: t.Table}
	g.opens = append(g.opens, o)
	if !g.findKeys(o) {
		g.unsupported(hint, "an open type that is used away from its key")
		o.keys = nil
		return o
	}

	// The types of the rows are not inside the enclosing composites, and cannot use their keys.
	enclosing := g.enclosing
	g.enclosing = nil
	mapped := map[*schema.Type]*node{nil: nil}
	for i, row := range t.Table.Rows {
		if _, done := mapped[row.Type]; !done {
			mapped[row.Type], _ = g.mapImplementer(row.Type, o.name+"_"+rowName(row, i), o.marker(), false)
		}
		o.rows = append(o.rows, mapped[row.Type])
	}
	g.enclosing = enclosing
	return o
}

// findKeys finds the enclosing composite that holds each key of o, and makes it an
// owner of the composites in between. It reports false if a key is in none of them.
func (g *generator) findKeys(o *openType) bool {
	for _, key := range o.table.Keys {
		at := len(g.enclosing) - 1
		for at >= 0 && g.enclosing[at].t.Body != key.Owner {
			at--
		}
		if at < 0 {
			return false
		}

		owner := g.enclosing[at]
		owner.holdsKey = true
		o.keys = append(o.keys, owner)
		for _, inner := range g.enclosing[at+1:] {
			if !slices.Contains(inner.owners, owner) {
				inner.owners = append(inner.owners, owner)
			}
		}
	}
	return true
}

// rowName returns a name for the type of a row, for use if that type has none. It prefers the name
// of the object, and then the name or the number of its key.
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

// findDerived sets s.derives and s.derived, if s has an open type whose only key is a mandatory
// member beside it. The derived members are the key, and the other mandatory members that the same
// rows determine. It makes them optional in Go.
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

		s.derives = o
		s.derived = []*member{key}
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

// followsKey reports whether t is constrained by the same table and key as o, and every row gives
// it a value.
func followsKey(t *schema.Type, o *openType) bool {
	return t.Table != nil && len(t.Table.Keys) == 1 && slices.Equal(t.Table.Keys[0].Path, o.table.Keys[0].Path) &&
		slices.EqualFunc(t.Table.Rows, o.table.Rows, func(a, b schema.Row) bool { return a.Object == b.Object && a.Value != nil })
}

// rowExpr returns the call of an open type's row function.
func (f *function) rowExpr(o *openType) string {
	return "row" + o.name + "(" + strings.TrimPrefix(f.ownerArguments(o.owners()), ", ") + ")"
}

// owners returns the composites that hold the keys, each once.
func (o *openType) owners() (owners []*composite) {
	for _, s := range o.keys {
		if !slices.Contains(owners, s) {
			owners = append(owners, s)
		}
	}
	return owners
}

// writeRowFunction writes the function that returns the row which an open type's keys select, or -1.
func (g *generator) writeRowFunction(out *code, o *openType) {
	f := g.newFunction(nil)
	f.needsGofmt = true
	keys, rows := g.keysAndRows(o)
	for _, key := range keys {
		if key.guards != nil && len(rows) > 0 {
			f.p("if !(%s) {", strings.Join(key.guards, " && "))
			f.p("return -1")
			f.p("}")
		}
	}

	subject, label := f.rowSwitch(keys, rows)
	f.p("switch %s {", subject)
	for i, row := range rows {
		f.p("case %s:", label(row))
		f.p("return %d", i)
	}
	f.p("}")
	f.p("return -1")
	f.finish(out, "func row%s(%s) int", o.name, strings.TrimPrefix(ownerParameters(o.owners()), ", "))
}

// keysAndRows returns where a row function finds each key, and the rows to compare the keys with.
func (g *generator) keysAndRows(o *openType) (keys []subvalue, rows []schema.Row) {
	for i, owner := range o.keys {
		ownerNode := &node{Type: owner.t, goKind: unnamedNode(owner.t).goKind, composite: owner}
		key := subvalue{node: ownerNode, expr: "*" + ownerName(owner)}
		for _, field := range o.table.Keys[i].Path {
			key = g.memberOf(key, field)
		}
		keys = append(keys, key)
	}
	rows = slices.Clone(o.table.Rows[:len(o.rows)])
	if len(keys) != 1 || len(rows) == 0 || keys[0].node.goKind != goChoice {
		return keys, rows
	}

	// The key is a CHOICE, as an operation code in MAP is. If all the rows use one
	// alternative, that alternative serves as the key, which allows a plain switch.
	alternative := rows[0].Keys[0].N()
	if slices.ContainsFunc(rows, func(r schema.Row) bool { return r.Keys[0].N() != alternative }) {
		return keys, rows
	}
	keys[0] = g.memberOf(keys[0], keys[0].node.Fields[alternative])
	for i := range rows {
		rows[i].Keys = rows[i].Keys[0].Items()
	}
	return keys, rows
}

// rowSwitch returns the subject of a row function's switch, and a function that gives the label of a row's case.
// A single number or string is the subject itself. Any other keys need a switch on conditions, with no subject.
func (f *function) rowSwitch(keys []subvalue, rows []schema.Row) (subject string, label func(schema.Row) string) {
	g := f.g
	if len(keys) == 1 && len(rows) > 0 {
		key := keys[0]
		isLarge := func(r schema.Row) bool {
			_, fits := r.Keys[0].Int().Int64()
			return !fits
		}
		switch kind := key.node.goKind; {
		case kind == goBig && !slices.ContainsFunc(rows, isLarge):
			f.p("n, fits := asn1.Int(%s).Int64()", key.expr)
			f.p("if !fits {")
			f.p("return -1")
			f.p("}")
			return "n", func(r schema.Row) string { return r.Keys[0].Int().String() }
		case kind == goInt, kind == goEnum, kind == goOID, kind == goText:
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

// writeCompletion writes the function that fills in the unset derived members of a struct.
// That function reports false if neither the key nor the type of the value gives a row.
func (g *generator) writeCompletion(out *code, s *composite) {
	f := g.newFunction(s)
	f.needsGofmt = true
	f.p("row := %s", f.rowExpr(s.derives))
	f.p("if %s {", s.derived[0].isUnset("*v"))
	f.rowByType(s.derives, "v."+s.derivingMember().goName)
	f.p("}")
	f.p("if row < 0 {")
	f.p("return false")
	f.p("}")

	for _, m := range s.derived {
		value := g.column(s, m) + "[row]"
		f.p("if %s {", m.isUnset("*v"))
		f.p("v.%s = %s", m.goName, m.fieldValue(value, "&"+value))
		f.p("}")
	}
	f.p("return true")
	f.finish(out, "func complete%s(v *%[1]s) bool", s.name)
}

// rowByType writes a type switch on the interface at place, which sets the variable row.
// A type that several rows have gets no case, since it does not tell which row is meant.
func (f *function) rowByType(o *openType, place string) {
	rowsWith := map[string]int{}
	for _, n := range o.rows {
		if n != nil {
			rowsWith[n.goType]++
		}
	}
	f.p("switch %s.(type) {", place)
	for i, n := range o.rows {
		if n != nil && rowsWith[n.goType] == 1 {
			f.p("case *%s:", n.goType)
			f.p("row = %d", i)
		}
	}
	f.p("}")
}

// column returns the name of an array that has the value of the derived member m for each row.
func (g *generator) column(s *composite, m *member) string {
	isKey := m == s.derived[0]
	var literals []string
	for i, row := range s.derives.table.Rows {
		value := &row.Keys[0]
		if !isKey {
			value = m.node.Table.Rows[i].Value
		}
		literals = append(literals, g.literal(m.node, value))
	}
	array := "[...]" + m.node.goType + "{\n" + strings.Join(literals, ",\n") + ",\n}"
	return g.variable("column", g.gofmtExpression(array))
}

// derivingMember returns the member of s that is the open type s.derives.
func (s *composite) derivingMember() *member {
	return s.fields[slices.IndexFunc(s.fields, func(m *member) bool { return m.node.open == s.derives })]
}
