package gogen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// support collects support.gen.go: the unexported variables, types and functions that the other
// files share. They are added on demand while those files are written, and each is written once.
type support struct {
	code    code
	imports []string

	names        map[string]string            // the name of each definition, by prefix and key
	counts       map[string]int               // how many names each prefix has
	enumerations map[*wire.Enumeration]string // the variable of each enumeration
	slabs        map[string]int               // the number of each slab, by the key of its layout
	coallocs     []*coalloc                   // the struct types that have been declared
}

func newSupport() support {
	return support{
		names:        map[string]string{},
		counts:       map[string]int{},
		enumerations: map[*wire.Enumeration]string{},
		slabs:        map[string]int{},
	}
}

// intern returns the name for a definition, such as "enum12_". Calls with the same prefix and
// key get the same name. If isNew is true, the caller must write the definition.
func (s *support) intern(prefix, key string) (name string, isNew bool) {
	key = prefix + " " + key
	if name, ok := s.names[key]; ok {
		return name, false
	}
	s.counts[prefix]++
	name = prefix + strconv.Itoa(s.counts[prefix]) + "_"
	s.names[key] = name
	return name, true
}

// variable returns the name of a package-level variable with the given value, and declares it if it
// is new. Imports are the standard packages that the value needs.
func (g *generator) variable(prefix, value string, imports ...string) string {
	name, isNew := g.support.intern(prefix, value)
	if isNew {
		g.support.code.raw("\nvar " + name + " = " + value + "\n")
		g.support.imports = append(g.support.imports, imports...)
	}
	return name
}

// enumeration returns the name of a variable that holds e.
func (g *generator) enumeration(e *wire.Enumeration) string {
	// Look it up by pointer first. Formatting a long enumeration at each use would take quadratic time.
	if name, ok := g.support.enumerations[e]; ok {
		return name
	}
	value := fmt.Sprintf("wire.Enumeration{Items: %q, Count: %d, Root: %d", e.Items, e.Count, e.Root)
	if e.Numbers != nil {
		value += fmt.Sprintf(", Numbers: %#v", e.Numbers)
	}
	if e.Extensible {
		value += ", Extensible: true"
	}
	g.support.enumerations[e] = g.variable("enum", value+"}")
	return g.support.enumerations[e]
}

// integerRange returns an expression for a *wire.Range that equals r.
func (g *generator) integerRange(r wire.Range) string {
	var fields []string
	if r.HasMin {
		fields = append(fields, "Min: "+bigLiteral(r.Min), "HasMin: true")
	}
	if r.HasMax {
		fields = append(fields, "Max: "+bigLiteral(r.Max), "HasMax: true")
	}
	if r.Extensible {
		fields = append(fields, "Extensible: true")
	}
	return "&" + g.variable("range", "wire.Range{"+strings.Join(fields, ", ")+"}")
}

// bigLiteral returns an expression for an asn1.Int.
func bigLiteral(x asn1.Int) string {
	if n, fits := x.Int64(); fits {
		return fmt.Sprintf("asn1.NewInt(%d)", n)
	}
	return fmt.Sprintf("asn1.IntFromOctets(%+q)", x.AppendOctets(nil))
}

// sizeLiteral returns an expression for a wire.Size.
func sizeLiteral(s wire.Size) string {
	var fields []string
	if s.Min != 0 {
		fields = append(fields, "Min: "+strconv.Itoa(s.Min))
	}
	if s.Max == wire.Unbounded {
		fields = append(fields, "Max: wire.Unbounded")
	} else {
		fields = append(fields, "Max: "+strconv.Itoa(s.Max))
	}
	if s.Extensible {
		fields = append(fields, "Extensible: true")
	}
	return "wire.Size{" + strings.Join(fields, ", ") + "}"
}

// textVariable returns the name of a *wire.Text for the character string type t, with the given
// size.
func (g *generator) textVariable(t *schema.Type, size wire.Size) string {
	value := fmt.Sprintf("wire.NewText(%d, %s", t.Charset, sizeLiteral(size))
	for _, r := range t.Alphabet {
		value += fmt.Sprintf(", %#x", r)
	}
	return g.variable("text", value+")")
}

// tagLiteral returns a tag as one number. As the sum of a class and a number, gofmt would space it
// differently from place to place.
func tagLiteral(t wire.Tag) string {
	return fmt.Sprintf("%#x", uint32(t))
}

func tagList(tags []wire.Tag) string {
	var literals []string
	for _, t := range tags {
		literals = append(literals, tagLiteral(t))
	}
	return strings.Join(literals, ", ")
}

// supportFile writes support.gen.go.
func (g *generator) supportFile(pkg string) File {
	functions := new(code)
	for _, o := range g.opens {
		g.writeRowFunction(functions, o)
	}
	for _, s := range g.composites {
		if s.derives != nil {
			g.writeCompletion(functions, s)
		}
		if s.isChoice() && s.ies != nil && s.ies.holder != "" {
			g.writeChoiceIEs(functions, s)
		}
	}

	imports := slices.Compact(slices.Sorted(slices.Values(g.support.imports)))
	f := newFile(pkg, "", imports...)
	f.raw("\n// An arena has one slab for each memory layout. Types with the same layout share a slab and its functions.\n")
	f.p("var slabs_ = wire.Slabs{Count: %d}", len(g.support.slabs))
	f.text = slices.Concat(f.text, g.support.code.text, functions.text)
	return f.toFile("support")
}
