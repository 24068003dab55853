package gogen

import (
	"math"
	"slices"
	"strconv"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// This file maps schema types to Go types. A node is one use of a type, and a decl is a type that
// the package declares. composite.go maps what is inside lists, structs and CHOICEs.

// A goKind says how Go holds a value. The order matters: the kinds before goOpen are scalars, and
// the kinds from goList on have a composite.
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

// maxWord is the size in bits of the longest BIT STRING that is held as an integer.
const maxWord = 64

// maxArray is the size in octets of the longest OCTET STRING that is held as an array.
const maxArray = 32

// A node is one use of a type. It joins what the schema says there, such as tags and constraints,
// to the Go type. Two uses of one named type are two nodes, which share a decl and a composite.
type node struct {
	*schema.Type
	goKind    goKind
	goType    string     // the Go type as it is written in the output
	base      string     // a scalar's underlying Go type, such as "uint8"
	decl      *decl      // the declaration of goType, or nil if the package has none
	composite *composite // the contents of a goList, goStruct or goChoice
	open      *openType  // the table of a goOpen

	isMandatory bool // whether it is a mandatory member, a mandatory IE or an alternative
}

// A decl is a type that the package declares.
type decl struct {
	name      string
	node      *node
	definedAs string   // X in "type name X", or empty if the declaration spells out its own type
	markers   []string // the marker methods of the sealed interfaces that it implements

	isWrapper  bool // whether it exists only to put another type in a sealed interface
	hasMethods bool // whether it has any; if so, it cannot be an alias

	isEntry bool
	routes  []route // for an entry point, the way to each message that it may hold
}

// unnamedNode returns a node for t that ignores t's name. It chooses the goKind, and for a scalar
// the Go type. It declares nothing, so callers also use it just to learn a type's goKind.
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
	case kind == schema.BitString && fixed && size > 0 && size <= maxWord:
		allOnes := asn1.NewUint(math.MaxUint64 >> (maxWord - size))
		n.goKind, n.base = goWord, integerType(bounded(asn1.Int{}, allOnes))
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

// bounded returns the range from least to most.
func bounded(least, most asn1.Int) wire.Range {
	return wire.Range{Min: least, Max: most, HasMin: true, HasMax: true}
}

// integerTypes lists Go's integer types in order of preference.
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

// integerType returns the first of the integerTypes that holds the range, or "" if none does.
// An extensible range always gets int64, to leave space for the values of later releases.
func integerType(r wire.Range) string {
	if !r.HasMin || !r.HasMax {
		return ""
	}
	for i := range integerTypes {
		t := &integerTypes[i]
		if t.bounds.Holds(r.Min) && t.bounds.Holds(r.Max) && (!r.Extensible || t.name == "int64") {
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

// enumType returns the Go integer type for an ENUMERATED.
func enumType(e *wire.Enumeration) string {
	least, most := int64(0), int64(e.Count-1)
	if e.Numbers != nil {
		least, most = slices.Min(e.Numbers), slices.Max(e.Numbers)
	}
	if e.Extensible {
		const laterItems = 1 << 24 // space for the items that later releases add
		least, most = math.MinInt32, most+laterItems
	}
	return integerType(bounded(asn1.NewInt(least), asn1.NewInt(most)))
}

// isSlice reports whether Go holds n as a slice, so that nil can stand for an absent value.
func (n *node) isSlice() bool {
	return n.goKind == goBytes || n.goKind == goAny || n.goKind == goList
}

// hasOneValue reports whether n has a single possible value, like NULL or ENUMERATED { supported }.
func (n *node) hasOneValue() bool {
	return n.goKind == goNull || n.goKind == goEnum && n.Enum.Count == 1 && !n.Extensible
}

// isStruct reports whether Go holds n as a struct. That includes a CHOICE.
func (n *node) isStruct() bool {
	return n.goKind == goStruct || n.goKind == goChoice
}

// needsOwnType reports whether t has no name in ASN.1 but needs one in Go, for its methods or its
// constants.
func needsOwnType(t *schema.Type) bool {
	n := unnamedNode(t)
	return t.Definition() == nil && (n.isStruct() || n.goKind == goEnum || len(t.Named) > 0)
}

// mapType returns the node for one use of t, and declares the Go types that it needs. Hint is the
// name for a type that has no name in ASN.1, such as "Cause_Nas".
func (g *generator) mapType(t *schema.Type, hint string) *node {
	n := unnamedNode(t)
	var d *decl
	switch definition := t.Definition(); {
	case n.goKind == goOpen:
		n.open = g.newOpen(t, hint)
		n.goType = n.open.name
	case definition != nil && unnamedNode(definition).goKind != n.goKind:
		// A constraint here narrows the named type so that another kind suits it better,
		// as when an OCTET STRING gets a fixed size. This use does not take the type's name.
	case definition != nil:
		d = g.define(definition, hint)
	case needsOwnType(t):
		d = g.declare(g.names.claim(hint), n)
		g.mapContents(d)
	case n.goKind == goList:
		n.composite = g.newComposite(g.names.claim(hint+"_List_"), t)
		g.mapList(n.composite, hint)
		n.goType = "[]" + n.composite.elem.goType
	}
	if d != nil {
		n.decl = d
		n.goType = d.name
		n.base = d.node.base
		n.composite = d.node.composite
	}
	if n.composite != nil {
		n.composite.uses++
	}
	return n
}

// declare adds a Go type to the package. The declaration gets its own copy of n.
func (g *generator) declare(name string, n *node) *decl {
	own := *n
	d := &decl{name: name, node: &own}
	own.goType = name
	own.decl = d
	g.decls = append(g.decls, d)
	return d
}

// define returns the declaration of a named type, and makes it on the first call.
//
// The declaration is recorded before its contents are mapped, so that a recursive type finds itself.
func (g *generator) define(t *schema.Type, hint string) *decl {
	if d := g.byType[t]; d != nil {
		return d
	}
	n := unnamedNode(t)

	// A ::= B becomes "type A B", and the two share their codecs. But in A ::= Template{X}
	// the instance is skipped, and its contents are declared under A, which is the better name.
	base := t.Base.Definition()
	for base != nil && base.Args != nil {
		base = base.Base.Definition()
	}
	var baseDecl *decl
	if base != nil && n.goKind >= goList {
		baseDecl = g.define(base, hint)
		if d := g.byType[t]; d != nil { // base contains t, so that call has defined t
			return d
		}
	}

	d := g.declare(g.names.of(t, hint), n)
	g.byType[t] = d
	if baseDecl != nil {
		d.definedAs = baseDecl.name
		d.node.composite = baseDecl.node.composite
		return d
	}

	// A named type can be used anywhere, so its open types cannot have keys outside it.
	enclosing := g.enclosing
	g.enclosing = nil
	g.mapContents(d)
	g.enclosing = enclosing
	return d
}

// mapContents gives a declared list, struct or CHOICE its composite, and maps the types inside it.
func (g *generator) mapContents(d *decl) {
	n := d.node
	if n.goKind < goList {
		return
	}
	n.composite = g.newComposite(d.name, n.Type)
	g.enclosing = append(g.enclosing, n.composite)
	switch {
	case n.goKind == goList:
		g.mapList(n.composite, d.name+"_Item")
	case n.goKind == goChoice:
		g.mapChoice(n.composite)
	case n.IEField() != nil:
		n.composite.isContainer = true
		g.addContainer(n.composite, n.Type, false)
	default:
		g.mapRecord(n.composite)
	}
	g.enclosing = g.enclosing[:len(g.enclosing)-1]
}

// mapImplementer maps t to a Go type that implements a sealed interface by the marker method.
// It returns that type as n, and the type that t has elsewhere as plain.
//
// With isExclusive, a named t is wrapped in a new type. A CHOICE needs that, since two of its
// alternatives may have the same type, and only the Go type tells which one is set:
//
//	type Cause_Nas CauseNas
//
// An open type has its key to tell that, so it takes named types as they are.
func (g *generator) mapImplementer(t *schema.Type, hint, marker string, isExclusive bool) (n, plain *node) {
	definition := t.Definition()
	usesNamedType := definition != nil && unnamedNode(definition).goKind == unnamedNode(t).goKind
	if needsOwnType(t) || usesNamedType && !isExclusive {
		n = g.mapType(t, hint)
		plain = n
	} else {
		name := g.names.claim(hint)
		plain = g.mapType(t, name+"_Item")
		d := g.declare(name, plain)
		d.definedAs = plain.goType
		d.isWrapper = true
		if plain.goKind == goOpen { // an interface type cannot have the marker method
			d.definedAs = "struct{ " + boxedField + " " + plain.goType + " }"
		}
		n = d.node
	}

	n.decl.hasMethods = true
	if !slices.Contains(n.decl.markers, marker) {
		n.decl.markers = append(n.decl.markers, marker)
	}
	return n, plain
}

// int64Bounds returns the range of the values that are valid for an INTEGER and that its
// Go type can hold. It reports false unless n is held in a Go integer and the range fits int64.
func (n *node) int64Bounds() (least, most int64, ok bool) {
	if n.goKind != goInt {
		return 0, 0, false
	}
	r := n.capacity()
	valid := n.NonExtensibleRange
	if valid.HasMin && valid.Min.Cmp(r.Min) > 0 {
		r.Min = valid.Min
	}
	if valid.HasMax && valid.Max.Cmp(r.Max) < 0 {
		r.Max = valid.Max
	}
	least, leastFits := r.Min.Int64()
	most, mostFits := r.Max.Int64()
	return least, most, leastFits && mostFits
}
