// Package schema is a checked specification: a plain graph in which imports,
// parameters, object sets, tags and constraints are all resolved.
//
// Package check builds it, and from then on it does not change. The code
// generator and the dynamic engine read nothing else.
package schema

import (
	"slices"
	"sync/atomic"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/wire"
)

// A Schema is all the modules of a specification.
type Schema struct {
	Modules []string
	Types   []*Type // those defined by name without parameters, in the order written

	Constants []Constant // the value assignments that reach no fault, likewise

	Templates []Template // the parameterized types
	Instances []Instance // those of their instances that the compiler was asked for
	LeftOut   []LeftOut  // the types that reach a fault, and so are not among Types

	Errors   error    // all of them, or nil
	Warnings []string // the first faults and notes, a line each

	HasUnsupported bool // whether any Body is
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
	Base *Type // nil for the one that spells the Body out

	// Name is set for a definition, and for an instance of a parameterized
	// one, which also has Args.
	Name   string
	Module string
	Args   []Arg
	Source string

	// Tags are outermost first. The last is the value's own, except that a
	// CHOICE or open type has none of its own. The others are explicit.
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

	// Compiled is where the dynamic engine keeps what it makes of the type, when it first meets it.
	Compiled atomic.Value
}

// An Arg is an actual parameter, as far as it helps to name an instance.
type Arg struct {
	Type *Type  // if it is a type
	Text string // otherwise a name or a number, if it has one
	Set  bool   // whether it is an object set
}

// A Body is the structure of a type.
type Body struct {
	Kind       Kind
	Origin     *Type
	Extensible bool
	Recursive  bool // whether a value can hold another of the same Body

	// Unsupported is why no codec can be made of it, though the notation is legal.
	Unsupported error

	Charset wire.Charset      // Text
	Enum    *wire.Enumeration // Enumerated
	Named   []NamedNumber     // Integer, BitString
	Elem    *Type             // SequenceOf, SetOf

	// ElemBits is Elem.MinBits, by rule.
	ElemBits [asn1.OER + 1]int

	Fields    []*Field   // Sequence, Set, Choice; in the order written
	Root      []*Field   // the Fields that are no additions, in PER's order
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

// A Table is a table constraint (X.682 10).
type Table struct {
	SetName string
	Keys    []Key // none if nothing selects a row
	Rows    []Row // one for each object that has all the keys

	// Numbers has N of each row's first key, or of its alternative. They are side by side for a quick search.
	Numbers []int64
}

// A Key is the member whose value selects a row.
type Key struct {
	Owner *Body // the nearest type that holds both the key and what it selects
	Path  []*Field
}

// Column returns the field of the class that the key gives a value of.
func (k Key) Column() string {
	return k.Path[len(k.Path)-1].Type.Column
}

// A Row is an object, seen from a constrained field.
type Row struct {
	Keys   []Value
	Type   *Type  // for a type field, if the object sets it
	Value  *Value // for a value field, likewise
	Object *Object
}

// An Object is an information object's value fields.
type Object struct {
	Name   string
	Values map[string]*Value
	Refs   map[string]string // the name by which a value was given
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

// ExplicitTags returns the tags that wrap the value.
func (t *Type) ExplicitTags() []wire.Tag {
	if t.Kind == Choice || t.Kind == Open {
		return t.Tags
	}
	return t.Tags[:len(t.Tags)-1]
}

// FirstTags returns the tags that a value can begin with. It reports false if
// it can begin with any, as an untagged open type does.
func (t *Type) FirstTags() (tags []wire.Tag, known bool) {
	seen := map[*Body]bool{}
	known = true
	var visit func(*Type)
	visit = func(t *Type) {
		switch {
		case len(t.Tags) > 0:
			tags = append(tags, t.Tags[0])
		case t.Kind != Choice:
			known = false
		case !seen[t.Body]:
			seen[t.Body] = true
			for _, f := range t.Fields {
				visit(f.Type)
			}
		}
	}
	visit(t)
	return tags, known
}

// FixedSize returns the type's size, if it has only one.
func (t *Type) FixedSize() (int, bool) {
	return t.Size.Min, t.Size.Min == t.Size.Max && !t.Size.Extensible
}

// HasNamedBits reports whether t is a BIT STRING whose trailing zeros mean nothing (X.680 22.7).
func (t *Type) HasNamedBits() bool {
	return t.Kind == BitString && len(t.Named) > 0
}

// IsSelected reports whether t is an open type whose actual type other members select.
func (t *Type) IsSelected() bool {
	return t.Kind == Open && t.Table != nil && len(t.Table.Keys) > 0
}

// LeastTag returns the tag by which a member is put in canonical order (X.680 8.6).
func (t *Type) LeastTag() wire.Tag {
	if tags, _ := t.FirstTags(); len(tags) > 0 {
		return slices.Min(tags)
	}
	return 0
}

// CanBeginWith reports whether a value can have the tag outermost.
func (t *Type) CanBeginWith(tag wire.Tag) bool {
	switch {
	case len(t.Tags) > 0:
		return t.Tags[0] == tag
	case t.Kind == Choice:
		return slices.ContainsFunc(t.Fields, func(f *Field) bool { return f.Type.CanBeginWith(tag) })
	}
	return tag != 0
}

// IsHexInJSON reports whether JER has a value as the hex of its octets.
func (t *Type) IsHexInJSON() bool {
	return t.Kind == OctetString || t.Kind == Open || t.Kind == Text && t.Charset.IsOctets()
}

// BitsInJSON returns the one size of a BIT STRING, which JER then leaves out, or -1.
func (t *Type) BitsInJSON() int {
	if size, fixed := t.FixedSize(); fixed {
		return size
	}
	return -1
}
