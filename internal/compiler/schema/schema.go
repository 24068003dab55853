// Package schema defines a checked specification. It is a graph of types, in which imports,
// parameters, object sets, tags and constraints are all resolved.
//
// Package check builds a [Schema], and then it does not change, except for the cache
// [Type.Compiled]. The code generator and the dynamic engine read nothing else.
//
// # Types and bodies
//
// A [Body] is the structure of a type: its kind, and its members, element or items. A
// [Type] adds what may differ between uses of that structure: a name, tags and
// constraints. For example,
//
//	List ::= SEQUENCE OF BOOLEAN
//	Pair ::= List (SIZE (2))
//
// gives four Types that share one Body. Each is the Base of the next: SEQUENCE OF BOOLEAN,
// List, List (SIZE (2)), and Pair. A Type's tags and constraints include the effect of
// its bases, so a codec does not have to follow Base.
//
// # Values
//
// A [Value] is a value of any type. It serves for those in a specification, such as
// defaults and the keys of tables, and for those that the dynamic engine decodes.
//
// # Files
//
//	schema.go         the schema, and types
//	tag.go            what a value begins with in BER
//	rule.go           what each encoding rule sees of a type
//	constraint.go     constraints that a codec has to test
//	table.go          table constraints
//	ie.go             the information elements of S1AP and its relatives
//	graph.go          walking from type to type
//	lookup.go         finding a type by its name
//	value.go          values, by kind
//	value_storage.go  how a value is stored
package schema

import (
	"sync/atomic"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/wire"
)

// A Schema is all the modules of a specification.
type Schema struct {
	Modules []string
	Types   []*Type // those defined by name without parameters, in the order written

	Constants []Constant // the value assignments that reach no error, in the order written

	Templates []Template // the parameterized types
	Instances []Instance // those of their instances that the compiler was asked for
	LeftOut   []LeftOut  // the types that reach an error, and so are not among Types

	Errors   error    // all the errors in the specification, or nil
	Warnings []string // the first errors and notes, one line each

	HasUnsupported bool // whether any Body has Unsupported set
	NamesClash     bool // whether two different modules have one name
	LacksModules   bool // whether a module imports from one that is not given
}

// A Constant is a value that is defined by name.
type Constant struct {
	Name
	Value *Value
}

// A Kind is a built-in type, as far as encodings tell them apart.
type Kind uint8

// The kinds of Type.
const (
	Invalid Kind = iota // after an error, so never in a finished Schema
	Boolean
	Integer
	Enumerated
	Real
	Null
	BitString
	OctetString
	OID
	RelativeOID
	Text // a character string or a time
	Sequence
	Set
	Choice
	SequenceOf
	SetOf
	Open // an open type, or ANY
)

var kindNames = [...]string{
	"an invalid type", "BOOLEAN", "INTEGER", "ENUMERATED", "REAL", "NULL", "BIT STRING", "OCTET STRING",
	"OBJECT IDENTIFIER", "RELATIVE-OID", "a character string", "SEQUENCE", "SET", "CHOICE", "SEQUENCE OF", "SET OF",
	"an open type",
}

func (k Kind) String() string { return kindNames[k] }

// IsRecord reports whether k is SEQUENCE or SET.
func (k Kind) IsRecord() bool { return k == Sequence || k == Set }

// IsList reports whether k is SEQUENCE OF or SET OF.
func (k Kind) IsList() bool { return k == SequenceOf || k == SetOf }

// HasSize reports whether SIZE applies to k.
func (k Kind) HasSize() bool { return k == BitString || k == OctetString || k == Text || k.IsList() }

// A Type is a type as it is used in one place. A definition, a tag and a
// constraint each make a new Type that shares its Base's Body.
type Type struct {
	*Body
	Base *Type // the type that this one is made from; nil for the Body's Origin

	// Name is set for a definition, and for an instance of a parameterized
	// one, which also has Args.
	Name   string
	Module string
	Args   []Arg
	Source string // the notation as written; set for a definition and for an Origin

	// Tags are outermost first. The last is the value's own tag, and the others are
	// explicit. A CHOICE or open type has no tag of its own, so all of its tags are explicit.
	Tags []wire.Tag

	// Range and Size are the bounds that PER sees (X.691 10.3). The NonExtensible ones
	// leave out extensible constraints: OER sees those (X.696 8.2), and every
	// value must meet them.
	Range, NonExtensibleRange wire.Range
	Size, NonExtensibleSize   wire.Size
	Alphabet                  Alphabet   // nil for all of the Charset
	Text, NonExtensibleText   *wire.Text // a string's Charset and Alphabet, with each of its sizes
	FloatBits                 int        // 32 or 64 for a REAL that OER writes in IEEE form

	Checks   []Check // what the bounds and alphabet do not already say
	Contains *Type   // CONTAINING, or the one type that an open type is constrained to
	Column   string  // for a field of a class, its name
	Table    *Table

	// Predefined is the identification of an EMBEDDED PDV or a CHARACTER STRING, if PER leaves it out.
	Predefined *Value

	// Compiled is a cache in which the dynamic engine keeps its codecs for the type.
	Compiled atomic.Value
}

// An Arg describes an actual parameter, with just enough to name the instance after it.
type Arg struct {
	Type *Type  // if it is a type
	Text string // otherwise a name or a number, if it has one
	Set  bool   // whether it is an object set
}

// A Body is the structure of a type.
type Body struct {
	Kind       Kind
	Origin     *Type // the type whose notation gives this structure
	Extensible bool
	Recursive  bool // whether a value can hold another of the same Body

	// Unsupported says why there is no codec for it, though the notation is legal. It is usually nil.
	Unsupported error

	Charset wire.Charset      // Text
	Enum    *wire.Enumeration // Enumerated
	Named   []NamedNumber     // Integer, BitString
	Elem    *Type             // SequenceOf, SetOf

	// ElemBits holds Elem.MinBits for UPER, APER and OER.
	ElemBits [asn1.OER + 1]int

	Fields    []*Field   // Sequence, Set, Choice; in the order written
	Root      []*Field   // the Fields that are not extension additions, in PER's order
	Additions []Addition // the rest, in PER's order

	// Leading and Trailing are a record's Fields in the order that BER writes,
	// before and after any unknown additions. A SET's are in order of tag.
	Leading, Trailing []*Field
}

// A NamedNumber is a named number of an INTEGER, or a named bit.
type NamedNumber struct {
	Name  string
	Value Value
}

// A Field is a member of a SEQUENCE or SET, or an alternative of a CHOICE.
type Field struct {
	Name     string
	Index    int // in Body.Fields
	Type     *Type
	Optional bool // OPTIONAL or DEFAULT
	Default  *Value
	Addition bool
	Trailing bool // after the second extension marker
	Group    int  // which [[ ]] holds it, counted from 1
}

// An Addition is one bit of an extension bitmap: a field, or a [[ ]] group of them.
type Addition struct {
	Fields []*Field
	Group  bool
}

// Field returns the member or alternative of that name, or nil.
func (b *Body) Field(name string) *Field {
	for _, f := range b.Fields {
		if f.Name == name {
			return f
		}
	}
	return nil
}

// Definition returns the nearest of t and its bases that has a name, or nil.
func (t *Type) Definition() *Type {
	for t != nil && t.Name == "" {
		t = t.Base
	}
	return t
}

// FixedSize returns the type's least size, and reports whether that is its only size.
func (t *Type) FixedSize() (int, bool) {
	return t.Size.Min, t.Size.Min == t.Size.Max && !t.Size.Extensible
}

// HasNamedBits reports whether t is a BIT STRING whose trailing zeros mean nothing (X.680 22.7).
func (t *Type) HasNamedBits() bool {
	return t.Kind == BitString && len(t.Named) > 0
}

// IsSelected reports whether t is an open type whose actual type is selected by the keys of a table.
func (t *Type) IsSelected() bool {
	return t.Kind == Open && t.Table != nil && len(t.Table.Keys) > 0
}
