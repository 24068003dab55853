package gogen

import (
	"fmt"
	"slices"
	"strings"
)

// rowCases writes a switch on an open type's row. Rows that have the same type share a case. The
// callback each writes a case, and the callback otherwise writes the default.
func (f *function) rowCases(o *openType, each func(*node), otherwise func()) {
	f.branch("switch " + f.rowExpr(o) + " {")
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

// decodeOpen writes the decoding of an open type's value into the interface at place. The callback
// raw writes the reading of a value for which the table has no type, and returns its variable.
func (d *decoder) decodeOpen(o *openType, place string, raw func() string) {
	d.rowCases(o, func(n *node) { d.decodeInto(n, place) }, func() { d.keepRaw(place, raw()) })
}

// keepRaw writes code that stores the asn1.Raw in the variable raw as a new Raw_, in the interface
// at place.
func (d *decoder) keepRaw(place, raw string) {
	d.p("a := %s", d.g.allocateOne(rawType, rawLayout))
	d.p("%s = a", place)
	d.p("*a = %s(%s)", rawType, raw)
}

// completeDerived writes the start of an encoder for a struct with derived members. If any is
// unset, the encoder goes on with a completed copy, so that it never changes the user's value.
func (e *encoder) completeDerived(s *composite) {
	if s.derives == nil {
		return
	}
	var unset, names []string
	for _, m := range s.derived {
		unset = append(unset, m.isUnset("*v"))
		names = append(names, m.name)
	}
	e.p("if %s {", strings.Join(unset, " || "))
	e.p("completed := *v")
	e.p("if !complete%s(&completed) {", s.name)
	e.refuse(strings.Join(names, " and ")+" to be set, or a value whose type tells", "neither")
	e.p("}")
	e.p("v = &completed")
	e.p("}")
}

// encodeOpen writes the encoding of the open type's value at place. A Raw_ is accepted with any
// key, and raw writes its encoding. Any other value must have the type that the key selects.
func (e *encoder) encodeOpen(o *openType, place string, raw func(expr string)) {
	e.branch(fmt.Sprintf("if raw, _ := %s.(*%s); raw != nil {", parenthesize(place), rawType))
	raw("asn1.Raw(*raw)")
	e.branch("} else {")
	e.rowCases(o, func(n *node) {
		e.p("a, _ := %s.(*%s)", parenthesize(place), n.goType)
		e.p("if a == nil {")
		e.refuse("*"+n.goType+", which the key selects", "another type, or nil")
		e.p("}")
		e.value(n, "*a")
	}, func() { e.refuse("*"+rawType+", since the key selects no type", "another type, or nil") })
	e.branch("}")
}
