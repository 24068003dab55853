package gogen

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// This file turns constraints into Go conditions. It serves the constraints that an encoding does
// not enforce by itself, and the test of whether a member equals its DEFAULT. Each condition is a
// single expression, so that they can be combined freely.

// condition returns the condition that the value of n at place meets a constraint.
func (g *generator) condition(c *schema.Constraint, n *node, place string) string {
	switch c.Op {
	case schema.Or, schema.And:
		return g.chain(c, n, place)
	case schema.Not:
		return "!(" + g.condition(c.Operands[0], n, place) + ")"
	case schema.Equal:
		return g.equal(n, place, c.Value)
	case schema.Within:
		return g.withinRange(c, n, place)
	case schema.AtLeast:
		return fmt.Sprintf("float64(%s) >= %s", place, g.realLiteral(c.Value.Float()))
	case schema.AtMost:
		return fmt.Sprintf("float64(%s) <= %s", place, g.realLiteral(c.Value.Float()))
	case schema.Size:
		return g.condition(c.Operands[0], sizeNode, sizeOf(n, place))
	case schema.From, schema.Matches:
		pattern := g.variable("pattern", fmt.Sprintf("regexp.MustCompile(%+q)", patternOf(c)), "regexp")
		return pattern + ".MatchString(string(" + place + "))"
	case schema.Each:
		return g.eachCondition(c, n, place)
	}
	return g.memberCondition(c, n, place)
}

// eachSource is a condition that loops over a list. The inner condition may
// be a constant, so the loop has a statement that always uses its variable.
const eachSource = `func() bool {
	for _, item := range %s {
		_ = item
		if !(%s) {
			return false
		}
	}
	return true
}()`

// eachCondition returns the condition for WITH COMPONENT, which constrains every element of a list.
func (g *generator) eachCondition(c *schema.Constraint, n *node, place string) string {
	if n.goKind != goList {
		g.unsupported(n.goType, "WITH COMPONENT on a container of IEs")
		return "true"
	}
	return fmt.Sprintf(eachSource, place, g.condition(c.Operands[0], n.composite.elem, "item"))
}

// memberCondition returns the condition for one part of WITH COMPONENTS. That
// says either that a member is present, or that it meets a constraint if it is.
func (g *generator) memberCondition(c *schema.Constraint, n *node, place string) string {
	if n.composite == nil || n.composite.isContainer {
		g.unsupported(n.goType, "WITH COMPONENTS on an IE")
		return "true"
	}
	m := g.memberOf(subvalue{node: n, expr: place}, c.Field)
	if c.Op == schema.Has {
		return and(m.guards)
	}
	holds := g.condition(c.Operands[0], m.node, m.expr)
	if m.guards == nil {
		return holds
	}
	return or([]string{m.isAbsent(), holds})
}

// withinRange returns the condition that the INTEGER at place is in the range of c.
func (g *generator) withinRange(c *schema.Constraint, n *node, place string) string {
	least, leastFits := c.Range.Min.Int64()
	most, mostFits := c.Range.Max.Int64()
	if n.goKind == goBig || n.base == "uint64" || !leastFits || !mostFits {
		return fmt.Sprintf("(%s).Holds(%s)", g.integerRange(c.Range), asBig(n, place))
	}
	if c.Range.HasMin && c.Range.HasMax && c.Range.Min == c.Range.Max {
		return fmt.Sprintf("int64(%s) == %d", place, least)
	}
	var all []string
	if c.Range.HasMin {
		all = append(all, fmt.Sprintf("int64(%s) >= %d", place, least))
	}
	if c.Range.HasMax {
		all = append(all, fmt.Sprintf("int64(%s) <= %d", place, most))
	}
	return and(all)
}

// sizeNode is the type of the length that a SIZE constraint tests.
var sizeNode = &node{goKind: goInt, goType: "int", base: "int64"}

// sizeOf returns an expression for the length of the value at place, in the unit that SIZE counts.
func sizeOf(n *node, place string) string {
	switch {
	case n.goKind == goWord:
		return strconv.Itoa(n.Size.Min)
	case n.goKind == goBits:
		return dot(place, "Len")
	case n.goKind == goText && !n.Charset.IsOctets():
		return "len([]rune(" + place + "))"
	}
	return "len(" + place + ")"
}

// patternOf returns a regular expression for a PATTERN or a FROM constraint.
func patternOf(c *schema.Constraint) string {
	if c.Op == schema.Matches {
		return c.Pattern.String()
	}
	class := ""
	for i := 0; i < len(c.Alphabet); i += 2 {
		class += fmt.Sprintf(`\x{%x}-\x{%x}`, c.Alphabet[i], c.Alphabet[i+1])
	}
	if class == "" {
		return `^$`
	}
	return `^[` + class + `]*$`
}

// equal returns the condition that the value of n at place equals v.
func (g *generator) equal(n *node, place string, v *schema.Value) string {
	if !n.canHold(v) {
		return "false"
	}
	var all []string
	switch n.goKind {
	case goNull:
	case goReal:
		return fmt.Sprintf("wire.SameReal(float64(%s), %s)", place, g.realLiteral(v.Float()))
	case goBits:
		return fmt.Sprintf("wire.SameBits(asn1.BitString(%s), %+q, %d, %t)", place, v.Data(), v.N(), n.HasNamedBits())
	case goBytes, goAny:
		return fmt.Sprintf("string(%s) == %+q", place, g.stringData(n, v))
	case goArray:
		return fmt.Sprintf("string(%s[:]) == %+q", parenthesize(place), v.Data())
	case goOpen:
		if row := g.rowOf(n, v); row != nil {
			return g.subvalueEqual(g.fromInterface(row, n.interfaceAt(place), nil), &v.Items()[0])
		}
	case goList:
		all = append(all, fmt.Sprintf("len(%s) == %d", place, len(v.Items())))
		for i := range v.Items() {
			all = append(all, g.equal(n.composite.elem, fmt.Sprintf("%s[%d]", parenthesize(place), i), &v.Items()[i]))
		}
	case goChoice:
		return g.subvalueEqual(g.memberOf(subvalue{node: n, expr: place}, n.Fields[v.N()]), &v.Items()[0])
	case goStruct:
		return g.recordEqual(n, place, v)
	default:
		return place + " == " + g.literal(n, v)
	}
	return and(all)
}

// subvalueEqual returns the condition that s is present and equals v.
func (g *generator) subvalueEqual(s subvalue, v *schema.Value) string {
	return and(append(s.guards, g.equal(s.node, s.expr, v)))
}

// recordEqual is the part of equal for a SEQUENCE or a SET. An absent member equals its DEFAULT.
// A struct with unknown content equals no value of the specification.
func (g *generator) recordEqual(n *node, place string, v *schema.Value) string {
	if n.composite.isContainer {
		g.unsupported(n.goType, valueWithIEs)
		return "false"
	}
	var all []string
	if n.composite.hasUnknown {
		all = append(all, dot(place, "Unknown_")+" == nil")
	}
	for _, field := range n.Fields {
		m := g.memberOf(subvalue{node: n, expr: place}, field)
		switch want := v.OrDefault(field); {
		case want == nil:
			all = append(all, m.isAbsent())
		case want.Equal(field.Default):
			all = append(all, or([]string{m.isAbsent(), g.equal(m.node, m.expr, want)}))
		default:
			all = append(all, g.subvalueEqual(m, want))
		}
	}
	return and(all)
}

// A subvalue is a value somewhere inside another.
type subvalue struct {
	node   *node
	expr   string   // its place, which may be used only if all the guards hold
	guards []string // the conditions that it is present, outermost first
}

// isAbsent returns the condition that the value is not there.
func (s subvalue) isAbsent() string {
	return "!(" + and(s.guards) + ")"
}

// memberOf steps from a struct or a CHOICE to one of its members.
func (g *generator) memberOf(outer subvalue, field *schema.Field) subvalue {
	m := outer.node.composite.members[field.Index]
	holder := outer.expr
	guards := slices.Clone(outer.guards)
	switch {
	case m.storage == flattened:
		g.unsupported(outer.node.goType, "a default or constraint that names a container of IEs")
		return subvalue{node: unnamedNode(&schema.Type{Body: &schema.Body{Kind: schema.Null}})}
	case outer.node.goKind == goChoice:
		return g.fromInterface(m.node, dot(holder, "Alt"), guards)
	case m.group != nil:
		guards = append(guards, m.group.isSet(holder))
		holder = m.group.place(holder)
	}
	if m.storage != inPlace {
		guards = append(guards, m.isSet(holder))
	}
	return subvalue{m.node, m.place(holder), guards}
}

// fromInterface steps from an interface to the value of n in it. A type assertion that may fail is
// no expression, so this calls a generic helper in the support file.
func (g *generator) fromInterface(n *node, expr string, guards []string) subvalue {
	as, isNew := g.support.intern("as", "")
	if isNew {
		out := &g.support.code
		out.p("")
		out.p("func %s[T any](held any) *T {", as)
		out.p("v, _ := held.(*T)")
		out.p("return v")
		out.p("}")
	}
	pointer := fmt.Sprintf("%s[%s](%s)", as, n.goType, expr)
	return subvalue{n, "*" + pointer, append(guards, pointer+" != nil")}
}
