package gogen

import (
	"math"
	"slices"
	"strconv"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// A goKind is how Go holds a value.
type goKind uint8

const (
	goBool   goKind = iota
	goInt           // a Go integer
	goBig           // asn1.Int
	goEnum          // a Go integer with constants
	goReal          // float64
	goNull          // asn1.Null
	goWord          // a BIT STRING as an unsigned integer
	goBits          // asn1.BitString
	goArray         // [N]byte
	goBytes         // []byte
	goText          // string
	goOID           // asn1.OID
	goAny           // the encoding of an open type that nothing selects, as []byte
	goOpen          // a sealed interface
	goList          // a slice
	goStruct        // a SEQUENCE, a SET, or a container of IEs
	goChoice        // struct{ Alt ... }
)

// maxArray is the longest OCTET STRING that is held in place.
const maxArray = 32

// A node is a type where it is used: what the schema says of it there, and the Go type that it has.
type node struct {
	*schema.Type
	goKind    goKind
	goType    string
	base      string     // what goType is made of, unless it has a composite
	decl      *decl      // that of goType, if the package declares it
	composite *composite // goList, goStruct, goChoice
	open      *open      // goOpen

	isMandatory bool // whether it is a member or an IE that must be there, or an alternative
}

// A decl is a type that the package declares.
type decl struct {
	name    string
	node    *node
	of      string   // the Go type that it is defined as, if it does not spell one out
	wrapper bool     // whether it only makes another type an alternative, or the value of an open type
	methods bool     // whether it has any, so that it cannot be an alias
	markers []string // the sealed interfaces that it implements

	isEntry bool
	routes  []route // from an entry point to each message that it may hold
}

// unnamedNode returns the node of t, as if it had no name.
func unnamedNode(t *schema.Type) *node {
	n := &node{Type: t}
	size, fixed := t.FixedSize()
	switch kind := t.Kind; {
	case kind == schema.Boolean:
		n.goKind, n.base = goBool, "bool"
	case kind == schema.Integer:
		n.goKind, n.base = goInt, integerType(t.Range)
		if n.base == "" {
			n.goKind, n.base = goBig, "asn1.Int"
		}
	case kind == schema.Enumerated:
		n.goKind, n.base = goEnum, enumType(t.Enum)
	case kind == schema.Real:
		n.goKind, n.base = goReal, "float64"
	case kind == schema.Null:
		n.goKind, n.base = goNull, "asn1.Null"
	case kind == schema.BitString && fixed && size > 0 && size <= 64:
		n.goKind, n.base = goWord, integerType(bounded(asn1.Int{}, asn1.NewUint(math.MaxUint64>>(64-size))))
	case kind == schema.BitString:
		n.goKind, n.base = goBits, "asn1.BitString"
	case kind == schema.OctetString && fixed && size > 0 && size <= maxArray:
		n.goKind, n.base = goArray, "["+strconv.Itoa(size)+"]byte"
	case kind == schema.OctetString:
		n.goKind, n.base = goBytes, "[]byte"
	case kind == schema.Text:
		n.goKind, n.base = goText, "string"
	case kind == schema.OID, kind == schema.RelativeOID:
		n.goKind, n.base = goOID, "asn1.OID"
	case t.IsSelected():
		n.goKind = goOpen
	case kind == schema.Open:
		n.goKind, n.base = goAny, "[]byte"
	case kind == schema.Choice:
		n.goKind = goChoice
	case kind.IsRecord(), t.IEField() != nil:
		n.goKind = goStruct
	default:
		n.goKind = goList
	}
	n.goType = n.base
	return n
}

func bounded(least, most asn1.Int) wire.Range {
	return wire.Range{Min: least, Max: most, HasMin: true, HasMax: true}
}

// integerTypes are in order of preference.
var integerTypes = []struct {
	name   string
	bounds wire.Range
}{
	{"uint8", bounded(asn1.Int{}, asn1.NewInt(math.MaxUint8))},
	{"uint16", bounded(asn1.Int{}, asn1.NewInt(math.MaxUint16))},
	{"uint32", bounded(asn1.Int{}, asn1.NewInt(math.MaxUint32))},
	{"uint64", bounded(asn1.Int{}, asn1.NewUint(math.MaxUint64))},
	{"int8", bounded(asn1.NewInt(math.MinInt8), asn1.NewInt(math.MaxInt8))},
	{"int16", bounded(asn1.NewInt(math.MinInt16), asn1.NewInt(math.MaxInt16))},
	{"int32", bounded(asn1.NewInt(math.MinInt32), asn1.NewInt(math.MaxInt32))},
	{"int64", bounded(asn1.NewInt(math.MinInt64), asn1.NewInt(math.MaxInt64))},
}

// integerType returns the Go integer that holds the range, or nothing.
func integerType(r wire.Range) string {
	for i := range integerTypes {
		t := &integerTypes[i]
		if r.HasMin && r.HasMax && t.bounds.Holds(r.Min) && t.bounds.Holds(r.Max) && (!r.Extensible || t.name == "int64") {
			return t.name
		}
	}
	return ""
}

// capacity returns the range of the Go integer that holds n.
func (n *node) capacity() wire.Range {
	for _, t := range integerTypes {
		if t.name == n.base {
			return t.bounds
		}
	}
	panic("gogen: " + n.base + " is no integer")
}

func enumType(e *wire.Enumeration) string {
	least, most := int64(0), int64(e.Count-1)
	if e.Numbers != nil {
		least, most = slices.Min(e.Numbers), slices.Max(e.Numbers)
	}
	if e.Extensible { // with room for the items of later releases
		least, most = math.MinInt32, most+1<<24
	}
	return integerType(bounded(asn1.NewInt(least), asn1.NewInt(most)))
}

// isSlice reports whether nil can stand for an absent value.
func (n *node) isSlice() bool {
	return n.goKind == goBytes || n.goKind == goAny || n.goKind == goList
}

// hasOneValue reports whether n is NULL, or like ENUMERATED { supported }.
func (n *node) hasOneValue() bool {
	return n.goKind == goNull || n.goKind == goEnum && n.Enum.Count == 1 && !n.Extensible
}

func (n *node) isStruct() bool {
	return n.goKind == goStruct || n.goKind == goChoice
}

// needsOwnType reports whether t, which has no name, needs a Go type of its own.
func needsOwnType(t *schema.Type) bool {
	n := unnamedNode(t)
	return t.Definition() == nil && (n.isStruct() || n.goKind == goEnum || len(t.Named) > 0)
}

// node maps a type where it is used. Hint names whatever Go types it spells out.
func (g *generator) node(t *schema.Type, hint string) *node {
	n := unnamedNode(t)
	var d *decl
	switch definition := t.Definition(); {
	case n.goKind == goOpen:
		n.open = g.newOpen(t, hint)
		n.goType = n.open.name
	case definition != nil && unnamedNode(definition).goKind != n.goKind: // narrowed to a type that is held better another way
	case definition != nil:
		d = g.define(definition, hint)
	case needsOwnType(t):
		d = g.declare(g.names.claim(hint), n)
		g.fill(d)
	case n.goKind == goList:
		n.composite = g.newComposite(g.names.claim(hint+"_List_"), t)
		g.fillList(n.composite, hint)
		n.goType = "[]" + n.composite.elem.goType
	}
	if d != nil {
		n.goType, n.base, n.decl, n.composite = d.name, d.node.base, d, d.node.composite
	}
	if n.composite != nil {
		n.composite.uses++
	}
	return n
}

func (g *generator) declare(name string, n *node) *decl {
	own := *n
	d := &decl{name: name, node: &own}
	own.goType, own.decl = name, d
	g.decls = append(g.decls, d)
	return d
}

// define returns the declaration of a named type.
func (g *generator) define(t *schema.Type, hint string) *decl {
	if d := g.byType[t]; d != nil {
		return d
	}
	n := unnamedNode(t)
	base := t.Base.Definition()
	for base != nil && base.Args != nil { // A ::= Template{X} is spelled out under the better name
		base = base.Base.Definition()
	}
	var of *decl
	if base != nil && n.goKind >= goList {
		of = g.define(base, hint)
		if g.byType[t] != nil { // base holds t
			return g.byType[t]
		}
	}
	d := g.declare(g.names.of(t, hint), n)
	g.byType[t] = d
	if of != nil {
		d.of, d.node.composite = of.name, of.node.composite
		return d
	}
	enclosing := g.enclosing
	g.enclosing = nil
	g.fill(d)
	g.enclosing = enclosing
	return d
}

// fill maps what a declared type holds.
func (g *generator) fill(d *decl) {
	n := d.node
	if n.goKind < goList {
		return
	}
	n.composite = g.newComposite(d.name, n.Type)
	g.enclosing = append(g.enclosing, n.composite)
	switch {
	case n.goKind == goList:
		g.fillList(n.composite, d.name+"_Item")
	case n.goKind == goChoice:
		g.fillChoice(n.composite)
	case n.IEField() != nil:
		n.composite.bare = true
		g.addContainer(n.composite, n.Type, false)
	default:
		g.fillRecord(n.composite)
	}
	g.enclosing = g.enclosing[:len(g.enclosing)-1]
}

// implementer maps t to a Go type that implements a sealed interface, and also
// returns what it is outside that role. With own, the type is one that serves nothing else.
func (g *generator) implementer(t *schema.Type, hint, marker string, own bool) (n, plain *node) {
	if needsOwnType(t) || !own && t.Definition() != nil && unnamedNode(t.Definition()).goKind == unnamedNode(t).goKind {
		n = g.node(t, hint)
		plain = n
	} else {
		name := g.names.claim(hint)
		plain = g.node(t, name+"_Item")
		d := g.declare(name, plain)
		d.of, d.wrapper, n = plain.goType, true, d.node
		if plain.goKind == goOpen { // an interface cannot have the marker
			d.of = "struct{ " + boxedField + " " + plain.goType + " }"
		}
	}
	n.decl.methods = true
	if !slices.Contains(n.decl.markers, marker) {
		n.decl.markers = append(n.decl.markers, marker)
	}
	return n, plain
}
