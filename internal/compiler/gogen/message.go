package gogen

import (
	"fmt"
	"slices"
)

// Most protocols have an entry point that only says which message it holds:
//
//	NGAP-PDU ::= CHOICE { initiatingMessage SEQUENCE { procedureCode, criticality, value }, ... }
//	DL-CCCH-Message ::= SEQUENCE { message CHOICE { c1 CHOICE { rrcSetup RRCSetup, ... }, ... } }
//
// This file finds the messages by that shape. It writes Message_, which takes
// one out, and a constructor, which puts one in.

// A route leads from an entry point to one type of message.
type route struct {
	message *node
	getters string // the calls that return the message, or nil
	literal string // of the entry point, around the message m
}

// routesOf returns none unless d is a CHOICE, or a SEQUENCE of just one.
func routesOf(d *decl) []route {
	n := d.node
	if n.goKind == goChoice {
		return routesThrough(n, route{getters: "v", literal: "&%s"})
	}
	if n.goKind != goStruct || len(n.composite.members) != 1 || n.composite.ies != nil {
		return nil
	}
	m := n.composite.members[0]
	if m.node.goKind != goChoice || m.storage != inPlace || m.group != nil {
		return nil
	}
	return routesThrough(m.node, route{getters: "v.Get" + m.goName + "()", literal: "&" + d.name + "{" + m.goName + ": %s}"})
}

// routesThrough continues a route that has reached a CHOICE. Its literal has a %s for that.
func routesThrough(choice *node, start route) (routes []route) {
	for _, m := range choice.composite.fields {
		n := m.plain
		if !n.isStruct() {
			continue
		}
		getters := start.getters + ".Get" + m.goName + "()"
		around := func(alternative string) string {
			return fmt.Sprintf(start.literal, choice.goType+"{Alt: "+alternative+"}")
		}
		isSpelledOut := n.Definition() == nil
		switch {
		case n.composite.derives != nil:
			value := n.composite.derivingMember()
			for _, row := range value.node.open.rows {
				if row != nil {
					envelope := "&" + m.node.goType + "{" + value.goName + ": m}"
					routes = append(routes, route{row, getters + ".Get" + value.goName + "()", around(envelope)})
				}
			}
		case isSpelledOut && n.goKind == goChoice:
			routes = append(routes, routesThrough(n, route{getters: getters, literal: around("&%s")})...)
		case !isSpelledOut || len(n.Fields) > 0: // an empty SEQUENCE only keeps a place for later releases
			routes = append(routes, route{n, getters, around(pointerTo(m.node.goType, n.goType, "*m"))})
		}
	}
	return routes
}

// derivingMember returns the open type whose Go type tells the members that are left unset.
func (s *composite) derivingMember() *member {
	return s.fields[slices.IndexFunc(s.fields, func(m *member) bool { return m.node.open == s.derives })]
}

func writeMessageGetter(out *code, d *decl) {
	if d.routes == nil {
		return
	}
	out.p("")
	out.p("// Message_ returns a pointer to the message that v holds, whichever alternative has it, or nil.")
	out.p("func (v *%s) Message_() any {", d.name)
	written := map[string]bool{}
	for _, r := range d.routes {
		if written[r.getters] {
			continue
		}
		written[r.getters] = true
		out.p("if m := %s; m != nil {", r.getters)
		out.p("return m")
		out.p("}")
	}
	out.p("return nil")
	out.p("}")
}

// writeConstructor writes the function that wraps a message in the entry point d.
// It takes a sealed interface, so that the compiler refuses anything else.
func (g *generator) writeConstructor(out *code, d *decl) {
	routesTo := map[string]int{}
	for _, r := range d.routes {
		routesTo[r.message.goType]++
	}
	// A type that several routes lead to does not tell which is meant.
	routes := slices.DeleteFunc(slices.Clone(d.routes), func(r route) bool { return routesTo[r.message.goType] > 1 })
	if len(routes) == 0 {
		return
	}
	constructor := g.names.claim("New" + d.name + "_")
	sealed := g.names.claim(d.name + "_Message_")
	method := "wrapIn" + d.name

	out.p("")
	out.p("// %s returns a new %s that holds m.", constructor, d.name)
	out.p("func %s(m %s) *%s {", constructor, sealed, d.name)
	out.p("return m.%s()", method)
	out.p("}")
	out.p("")
	out.p("// %s is a pointer to one of:", sealed)
	out.p("//")
	for _, r := range routes {
		out.p("//   - [%s]", r.message.goType)
	}
	out.p("type %s interface {", sealed)
	out.p("%s() *%s", method, d.name)
	out.p("}")
	for _, r := range routes {
		out.p("")
		out.p("func (m *%s) %s() *%s {", r.message.goType, method, d.name)
		out.p("return %s", r.literal)
		out.p("}")
	}
}
