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
// This file finds the messages by that shape, and not by any name. It writes the method
// Message_, which takes a message out of the entry point, and a constructor, which puts one in.

// A route leads from an entry point to one type of message.
type route struct {
	message *node
	getters string // the chain of getters that returns the message from v, or nil
	literal string // the literal of an entry point that holds the message m
}

// routesOf returns the routes from an entry point. There are none
// unless it is a CHOICE, or a SEQUENCE whose only member is a CHOICE.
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
	return routesThrough(m.node, route{
		getters: "v.Get" + m.goName + "()",
		literal: "&" + d.name + "{" + m.goName + ": %s}",
	})
}

// routesThrough returns the routes that continue a partial one, which has reached a CHOICE. The
// literal of the partial route has a %s where the CHOICE goes.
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
		isUnnamed := n.Definition() == nil
		switch {
		case n.composite.derives != nil: // an envelope, as in NGAP: its open type holds the messages
			value := n.composite.derivingMember()
			for _, row := range value.node.open.rows {
				if row != nil {
					envelope := "&" + m.node.goType + "{" + value.goName + ": m}"
					routes = append(routes, route{row, getters + ".Get" + value.goName + "()", around(envelope)})
				}
			}
		case isUnnamed && n.goKind == goChoice: // such as c1 in RRC
			routes = append(routes, routesThrough(n, route{getters: getters, literal: around("&%s")})...)
		case !isUnnamed || len(n.Fields) > 0: // an unnamed, empty SEQUENCE is only a placeholder
			routes = append(routes, route{n, getters, around(pointerTo(m.node.goType, n.goType, "*m"))})
		}
	}
	return routes
}

// writeMessageGetter writes the method Message_, if the entry point d has routes.
func writeMessageGetter(out *code, d *decl) {
	if d.routes == nil {
		return
	}
	out.p("")
	out.p("// Message_ returns a pointer to the message inside v, in whichever alternative it is. It returns nil if there is none.")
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

// writeConstructor writes the function that wraps a message in the entry point d. That function
// takes a sealed interface, so any other argument fails to compile.
func (g *generator) writeConstructor(out *code, d *decl) {
	routesTo := map[string]int{}
	for _, r := range d.routes {
		routesTo[r.message.goType]++
	}
	// If several routes lead to one type, the constructor could not tell which is meant.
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
