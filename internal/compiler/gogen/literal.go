package gogen

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// This file turns values from the specification into Go expressions. They are needed for a DEFAULT,
// for the keys of a table, and in constraints. condition.go compares with such values.

// canHold reports whether the Go type of n can hold v. Some published specifications have a DEFAULT
// that breaks its own constraint, and so may not fit.
func (n *node) canHold(v *schema.Value) bool {
	items := v.Items()
	switch n.goKind {
	case goInt:
		capacity := n.capacity()
		return capacity.Holds(v.Int())
	case goWord, goArray:
		return v.Size() == n.Size.Min
	case goList:
		return !slices.ContainsFunc(items, func(item schema.Value) bool { return !n.composite.elem.canHold(&item) })
	case goChoice:
		m := n.composite.members[v.N()]
		return m.storage == flattened || m.node.canHold(&items[0])
	case goStruct:
		for i, m := range n.composite.members {
			if items[i].Present() && m.storage != flattened && !m.node.canHold(&items[i]) {
				return false
			}
		}
	}
	return true
}

// literal returns an expression for the value v of n.
func (g *generator) literal(n *node, v *schema.Value) string {
	var inner string
	switch n.goKind {
	case goBool:
		inner = strconv.FormatBool(v.N() != 0)
	case goInt:
		inner = v.Int().String()
	case goBig:
		inner = bigLiteral(v.Int())
	case goEnum:
		inner = strconv.FormatInt(v.N(), 10)
	case goReal:
		inner = g.realLiteral(v.Float())
	case goWord:
		inner = fmt.Sprintf("%#x", v.Bits().Uint64())
	case goBits:
		inner = fmt.Sprintf("asn1.BitString{Bytes: []byte(%+q), Len: %d}", v.Data(), v.N())
	case goArray:
		inner = fmt.Sprintf("[]byte(%+q)", v.Data())
	case goBytes, goText, goOID, goAny:
		inner = strconv.QuoteToASCII(g.stringData(n, v))
	case goOpen:
		row := g.rowOf(n, v)
		if row == nil {
			return "nil"
		}
		inner = "new(" + g.literal(row, &v.Items()[0]) + ")"
		if n.decl != nil {
			return n.goType + "{" + inner + "}"
		}
	default:
		return n.goType + "{" + strings.Join(g.elements(n, v), ", ") + "}"
	}
	return n.goType + "(" + inner + ")"
}

// realLiteral returns an expression for a float64.
func (g *generator) realLiteral(f float64) string {
	if !hasLiteral(f) {
		return g.variable("real", fmt.Sprintf("math.Float64frombits(%#x)", math.Float64bits(f)), "math")
	}
	return strconv.FormatFloat(f, 'g', -1, 64)
}

// hasLiteral reports whether Go has a constant for f. It has none for the infinities, NaN and minus zero.
func hasLiteral(f float64) bool {
	isMinusZero := f == 0 && math.Signbit(f)
	return !math.IsInf(f, 0) && !math.IsNaN(f) && !isMinusZero
}

// stringData returns the contents of a string value.
func (g *generator) stringData(n *node, v *schema.Value) string {
	if v.Items() != nil {
		g.unsupported(n.goType, "a default or constraint with a value other than NULL for an ANY")
	}
	return v.Data()
}

// rowOf returns the type, among those in an open type's table, that the value v has.
func (g *generator) rowOf(n *node, v *schema.Value) *node {
	held := n.Held(v)
	for i, row := range n.open.rows {
		if row != nil && n.open.table.Rows[i].Type == held {
			return row
		}
	}
	g.unsupported(n.goType, "a default or constraint with a value whose type the table does not have")
	return nil
}

// valueWithIEs describes a kind of value for which no literal can be written.
const valueWithIEs = "a default or constraint with a value that holds IEs"

// elements returns the elements of the composite literal for the value v of n.
func (g *generator) elements(n *node, v *schema.Value) (list []string) {
	switch {
	case n.goKind == goNull:
	case n.composite.ies != nil:
		g.unsupported(n.goType, valueWithIEs)
	case n.goKind == goList:
		for i := range v.Items() {
			list = append(list, g.literal(n.composite.elem, &v.Items()[i]))
		}
	case n.goKind == goChoice:
		list = append(list, "Alt: new("+g.literal(n.composite.members[v.N()].node, &v.Items()[0])+")")
	default:
		for _, m := range n.composite.fields {
			var value string
			switch {
			case m.field == nil && g.elements(m.node, v) != nil: // a group that has a member
				value = g.literal(m.node, v)
			case m.field != nil && v.Member(m.field) != nil:
				value = g.literal(m.node, v.Member(m.field))
			default:
				continue
			}
			list = append(list, m.goName+": "+m.fieldValue(value, "new("+value+")"))
		}
	}
	return list
}

// asBig returns an expression for the INTEGER at place as an asn1.Int.
func asBig(n *node, place string) string {
	switch {
	case n.goKind == goBig:
		return convert("asn1.Int", n.goType, place)
	case n.base == "uint64":
		return "asn1.NewUint(" + convert("uint64", n.goType, place) + ")"
	}
	return "asn1.NewInt(" + convert("int64", n.goType, place) + ")"
}
