package conformance

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"

	"github.com/busyhour/busyhour/internal/compiler"
	"github.com/busyhour/busyhour/internal/compiler/extract"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// Composed returns a seeded random specification with the given number of types. It is only for [Compare].
//
// The generator merges and inlines types where they are used. So its bugs lie in combinations of
// types, and there are too many of those to list by hand.
func Composed(seed uint64, types int) *Spec {
	c := &composer{Rand: rand.New(rand.NewPCG(seed, 0))}
	spec := &Spec{Name: fmt.Sprint("composed", seed)}
	for range types {
		depth := 1 + c.IntN(2)
		name := c.define(c.structured(depth))
		spec.Cases = append(spec.Cases, &Case{Type: name})
	}
	source := extract.Source{Name: spec.Name + ".asn", Text: composedPrelude + c.text.String() + "END\n"}
	spec.Load = sync.OnceValues(func() (*schema.Schema, error) { return compiler.Compile(source) })
	return spec
}

// composedPrelude starts the module, and defines containers of IEs in the manner of S1AP.
const composedPrelude = `Composed DEFINITIONS AUTOMATIC TAGS ::= BEGIN
IE ::= CLASS { &id INTEGER (0..65535) UNIQUE, &criticality ENUMERATED { reject, ignore, notify }, &Value,
    &presence ENUMERATED { optional, mandatory } }
Element { IE : Set } ::= SEQUENCE {
    id IE.&id ({Set}), criticality IE.&criticality ({Set}{@id}), value IE.&Value ({Set}{@id}) }
Elements { IE : Set } ::= SEQUENCE (SIZE (0..65535)) OF Element {{Set}}
Extensions { IE : Set } ::= SEQUENCE (SIZE (1..65535)) OF Element {{Set}}
`

// A leaf is a type that has no parts, with one value of it to use as a DEFAULT.
type leaf struct{ notation, value string }

// emptyLeaves are the leaves that take no bits in PER. Their code may use no variable, which Go
// could refuse to compile.
var emptyLeaves = []leaf{
	{"NULL", "NULL"}, {"SEQUENCE {}", "{}"}, {"ENUMERATED { only }", "only"}, {"INTEGER (5)", "5"},
	{"OCTET STRING (SIZE (0))", "''H"}, {"BIT STRING (SIZE (0))", "''B"},
}

var leaves = []leaf{
	{"BOOLEAN", "TRUE"}, {"SEQUENCE { ... }", "{}"}, {"REAL", "0"}, {"OBJECT IDENTIFIER", "{ 1 2 }"},
	{"ENUMERATED { a, b, c }", "b"}, {"ENUMERATED { true, ... }", "true"}, {"ENUMERATED { a(7), b(-2), ..., c(9) }", "c"},
	{"INTEGER", "-1"}, {"INTEGER (0..6)", "3"}, {"INTEGER (0..255)", "0"}, {"INTEGER (-9..300)", "1"}, {"INTEGER (1..MAX)", "1"},
	{"INTEGER (0..4294967295)", "9"}, {"INTEGER (0..18446744073709551615)", "9"}, {"INTEGER (0..63, ...)", "9"},
	{"INTEGER (2 | 40..44)", "2"},
	{"BIT STRING", "'1'B"}, {"BIT STRING (SIZE (3))", "'101'B"}, {"BIT STRING (SIZE (24))", "'010203'H"},
	{"BIT STRING (SIZE (64))", "'0102030405060708'H"}, {"BIT STRING (SIZE (1..90, ...))", "'1'B"},
	{"BIT STRING { x(0), y(5) }", "{ y }"},
	{"OCTET STRING", "''H"}, {"OCTET STRING (SIZE (1))", "'01'H"}, {"OCTET STRING (SIZE (3))", "'010203'H"},
	{"OCTET STRING (SIZE (1..8))", "'01'H"},
	{"IA5String (SIZE (2))", `"ab"`}, {"NumericString (SIZE (0..9))", `"1"`},
	{"PrintableString (SIZE (1..20, ...))", `"a"`}, {"UTF8String", `"a"`},
}

var (
	listSizes = []string{
		"", "(SIZE (0))", "(SIZE (1))", "(SIZE (2))", "(SIZE (0..1))", "(SIZE (1..3))", "(SIZE (1..2, ...))", "(SIZE (0..9))",
	}
	fewOrMany     = []int{1, 1, 1, 1, 2, 2, 2, 3, 3, 6}
	presences     = []string{"optional", "mandatory"}
	listKinds     = []string{"SEQUENCE", "SEQUENCE", "SET"}
	criticalities = []string{"reject", "ignore", "notify"}
)

// A composer writes ASN.1 notation at random. A method's depth argument is how many more levels
// types may nest.
type composer struct {
	*rand.Rand
	text  strings.Builder
	small []string // the types that may be used again without making values huge
	names int      // how many names have been made
}

func pick[T any](c *composer, from []T) T { return from[c.IntN(len(from))] }

func (c *composer) oneIn(n int) bool { return c.IntN(n) == 0 }

// name returns a new name that starts with prefix.
func (c *composer) name(prefix string) string {
	c.names++
	return fmt.Sprint(prefix, c.names)
}

// define adds a type assignment to the module, and returns its name.
func (c *composer) define(notation string) string {
	name := c.name("T")
	fmt.Fprintf(&c.text, "%s ::= %s\n", name, notation)
	return name
}

func (c *composer) leaf() leaf {
	if c.oneIn(3) {
		return pick(c, emptyLeaves)
	}
	return pick(c, leaves)
}

// any returns any type: written in place, newly defined, or defined earlier.
func (c *composer) any(depth int) string {
	notation := c.leaf().notation
	switch {
	case depth > 0 && c.oneIn(2):
		notation = c.structured(depth - 1)
	case depth > 0 && c.small != nil && c.oneIn(3):
		return pick(c, c.small)
	}
	if !c.oneIn(3) {
		return notation
	}
	name := c.define(notation)
	if depth <= 1 {
		c.small = append(c.small, name)
	}
	return name
}

// structured returns a type that has parts.
func (c *composer) structured(depth int) string {
	switch c.IntN(12) {
	case 0, 1, 2:
		return c.choice(depth)
	case 3, 4:
		return fmt.Sprintf("%s %s OF %s", pick(c, listKinds), pick(c, listSizes), c.any(depth))
	case 5:
		return fmt.Sprintf("SEQUENCE { %s Elements {{%s}}, ... }", c.name("m"), c.set(depth, c.IntN(2)))
	case 6:
		return fmt.Sprintf("SEQUENCE (SIZE (1..9)) OF Element {{%s}}", c.set(depth, 1))
	case 7:
		return fmt.Sprintf("SEQUENCE { key IE.&id ({%s}), open IE.&Value ({%[1]s}{@.key}) }", c.set(depth, 1))
	}
	return c.sequence(depth)
}

// several returns a list of the results of one or more calls of one.
func (c *composer) several(one func() string) string {
	all := make([]string, pick(c, fewOrMany))
	for i := range all {
		all[i] = one()
	}
	return strings.Join(all, ", ")
}

func (c *composer) sequence(depth int) string {
	member := func() string {
		l := c.leaf()
		if c.oneIn(8) {
			return fmt.Sprintf("%s %s DEFAULT %s", c.name("m"), l.notation, l.value)
		}
		return c.name("m") + " " + c.any(depth) + pick(c, []string{"", " OPTIONAL"})
	}
	members := c.several(member)
	if c.oneIn(4) {
		members += fmt.Sprintf(", %s Extensions {{%s}} OPTIONAL", c.name("m"), c.set(depth, c.IntN(2)))
	}
	return fmt.Sprintf("%s { %s%s }", pick(c, listKinds), members, c.additions(member))
}

func (c *composer) choice(depth int) string {
	alternative := func() string { return c.name("a") + " " + c.any(depth) }
	alternatives := c.several(alternative)
	if c.oneIn(4) {
		alternatives += fmt.Sprintf(", %s Element {{%s}}", c.name("a"), c.set(depth, c.IntN(2)))
	}
	return fmt.Sprintf("CHOICE { %s%s }", alternatives, c.additions(alternative))
}

// additions returns an extension marker with or without additions, or nothing.
func (c *composer) additions(one func() string) string {
	switch c.IntN(6) {
	case 0:
		return ", ..."
	case 1:
		return ", ..., " + one()
	case 2:
		return ", ..., [[ " + c.several(one) + " ]]"
	}
	return ""
}

// set defines an object set that has at least the given number of IEs, and returns its name.
func (c *composer) set(depth, least int) string {
	objects := make([]string, least+pick(c, fewOrMany)-1)
	for id := range objects {
		objects[id] = fmt.Sprintf("{ &id %d, &criticality %s, &Value %s, &presence %s }",
			id*100, pick(c, criticalities), c.any(depth), pick(c, presences))
	}
	name := c.name("Set")
	elements := "..."
	if len(objects) > 0 {
		elements = strings.Join(objects, " | ") + ", ..."
	}
	fmt.Fprintf(&c.text, "%s IE ::= { %s }\n", name, elements)
	return name
}
