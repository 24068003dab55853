package syntax

import "slices"

// A Name is a word and its position.
type Name struct {
	Pos  Pos
	Text string
}

// Upper reports whether the name begins with a capital, after any &. In ASN.1 that
// tells types, classes and sets from values and objects.
func (n Name) Upper() bool {
	c := n.Text[0]
	if c == '&' {
		c = n.Text[1]
	}
	return c <= 'Z'
}

// Tagging is how a tag applies, or a module's default for that.
type Tagging uint8

// The tagging modes.
const (
	Unstated Tagging = iota // a tag with neither keyword, which follows the module's default
	Explicit
	Implicit
	Automatic
)

// A Module is "Name DEFINITIONS ::= BEGIN ... END".
type Module struct {
	Name        Name
	OID         *Fragment // nil if it has none
	Tagging     Tagging
	Extensible  bool // EXTENSIBILITY IMPLIED
	ExportsAll  bool // EXPORTS ALL, or no EXPORTS at all
	Exports     []Name
	Imports     []Import
	Assignments []*Assignment

	Errors       Errors // every error found while parsing it
	HeaderErrors Errors // the fatal ones in its header, which put every definition in doubt

	tokens []token // for Equal
}

// Equal reports whether two modules differ only in spacing and comments.
func (m *Module) Equal(other *Module) bool {
	return slices.EqualFunc(m.tokens, other.tokens, func(a, b token) bool { return a.kind == b.kind && a.text == b.text })
}

// An Import is the names taken from one module.
type Import struct {
	Names []Name
	From  Name
	OID   *Fragment
}

// An Assignment defines a name. One of Type, Class and Value is set, or none
// if the definition has a syntax error.
//
//	Name ::= Type
//	NAME ::= CLASS { ... }
//	name Governor ::= Value
//
// A governor is the type or the class that says how to read a value, an object or a set.
type Assignment struct {
	Name     Name
	Params   []Param
	Governor *Type // of a value, object or set
	Type     *Type // or the name of another class
	Class    *Class
	Value    *Value // or an object, or a set
	Uses     []Name // the types and classes that it names outside fragments
	Source   string // the text as written

	// Errors holds the fatal syntax errors in it, or in text after it that may belong to it.
	Errors Errors
	// Stray is set if parsing failed and there was no "::=". Then it may not be an
	// assignment at all, but a line of prose that begins with a name.
	Stray bool
}

// A Param is a formal parameter.
type Param struct {
	Governor *Type // nil for a type or a class
	Name     Name
}

// A Ref names something: Module.name{args}.&field.&field.
type Ref struct {
	Module string
	Name   Name
	Args   []*Fragment
	Fields []Name
}

// A TypeForm is the notation that a Type uses.
type TypeForm uint8

// The forms of a Type, with the fields that each sets.
const (
	Builtin     TypeForm = iota // Keyword, and for INTEGER and BIT STRING perhaps Items
	Enumerated                  // Items, Extensible
	Constructed                 // Keyword (SEQUENCE, SET or CHOICE), Members, Extensible
	List                        // Keyword (SEQUENCE or SET), Elem
	Tagged                      // Tag, Elem
	Reference                   // Ref
	Selection                   // Selected, Elem
	InstanceOf                  // Ref
)

// A Type is the notation for a type. Its Form says which fields are set.
type Type struct {
	Pos         Pos
	Form        TypeForm
	Keyword     string
	Items       []Item
	Members     []*Member
	Extensible  bool
	Elem        *Type
	Tag         *Tag
	Ref         *Ref
	Selected    Name
	Constraints []*Set // applied one after another
	Source      string
}

// A Tag is [CLASS number] and its mode.
type Tag struct {
	Class  string // UNIVERSAL, APPLICATION, PRIVATE, or empty for a context-specific tag
	Number *Value
	Mode   Tagging
}

// An Item is a named number, a named bit or an item of an enumeration.
type Item struct {
	Name     Name
	Number   *Value // may be nil in an enumeration
	Addition bool
}

// A Member is a component of a SEQUENCE or SET, or an alternative of a CHOICE.
type Member struct {
	Name         Name // for COMPONENTS OF, only the place
	Type         *Type
	ComponentsOf bool
	Optional     bool
	Default      *Value
	Addition     bool // between the extension markers
	Trailing     bool // after the second marker
	Group        int  // which [[ ]] holds it, counted from 1
}

// A ValueForm is the notation that a Value uses.
type ValueForm uint8

// The forms of a Value, with the fields that each sets.
const (
	Number       ValueForm = iota // Text
	Real                          // Text
	CharString                    // Text
	BinaryString                  // Text
	HexString                     // Text
	Keyword                       // Text: TRUE, NULL, PLUS-INFINITY and so on
	Named                         // Ref
	Numbered                      // Text(Inner), in an OBJECT IDENTIFIER
	Chosen                        // Text : Inner
	Typed                         // Type : Inner
	Containing                    // CONTAINING Inner
	Braced                        // Braces
)

// A Value is the notation for a value, an object or a set of either. Its Form says
// which fields are set.
type Value struct {
	Pos    Pos
	Form   ValueForm
	Text   string
	Ref    *Ref
	Type   *Type
	Inner  *Value
	Braces *Fragment
}

// An Entry is what stands between two commas in the braces of a value: a list's element,
// a member's name and its value, or all the arcs of an OBJECT IDENTIFIER. It is never empty.
type Entry []*Value

// A Set is a constraint, a value set or an object set: "Root, ..., Additions".
type Set struct {
	Pos        Pos
	Root       *Element // nil in {...}
	Extensible bool
	Additions  *Element
	Source     string
}

// An ElementForm is the notation that an Element uses.
type ElementForm uint8

// The forms of an Element, with the fields that each sets.
const (
	Union          ElementForm = iota // Operands
	Intersection                      // Operands
	Except                            // Operands: two, the first nil for ALL
	Parenthesized                     // Inner
	Single                            // Value, which may be an object or a table's set; for a table perhaps Keys
	Included                          // Type, which may be an object set
	Range                             // Low and High, nil for MIN and MAX; LowOpen, HighOpen
	Size                              // Inner
	From                              // Inner
	Pattern                           // Value
	WithComponent                     // Inner
	WithComponents                    // Components, Partial
	Contents                          // Type, nil with only ENCODED BY; Value, the rule
	Unchecked                         // CONSTRAINED BY, SETTINGS
)

// An Element is a term of a Set. Its Form says which fields are set.
type Element struct {
	Pos               Pos
	Form              ElementForm
	Operands          []*Element
	Inner             *Set
	Value             *Value
	Keys              []Key
	Type              *Type
	Low, High         *Value
	LowOpen, HighOpen bool // "<" excludes the bound
	Components        []Component
	Partial           bool // WITH COMPONENTS begins with "...", so it says nothing of other members
}

// A Key is @a.b in a table constraint. It names the member whose value selects a row.
type Key struct {
	Pos  Pos
	Dots int // 0 starts at the outermost type, 1 at the innermost, 2 at the one around that
	Path []Name
}

// A Component is one entry of WITH COMPONENTS.
type Component struct {
	Name       Name
	Constraint *Set
	Presence   string // PRESENT, ABSENT, OPTIONAL or empty
}

// A Class is CLASS { ... } WITH SYNTAX { ... }.
type Class struct {
	Fields []*ClassField
	Syntax []Phrase // nil for the default syntax
}

// A ClassField is one field of a class.
type ClassField struct {
	Name      Name
	Governor  *Type  // a type or a class; nil for a type field
	TypeField []Name // in place of Governor, the field that gives this one's type
	Unique    bool
	Optional  bool
	Default   *Setting
}

// A Phrase is a part of WITH SYNTAX: a literal word or comma, a field, or an optional group.
type Phrase struct {
	Word     Name
	Optional []Phrase
}

// A Setting is what an object gives for a field: a Type for a type field, and a Value
// for any other.
type Setting struct {
	Type  *Type
	Value *Value
}
