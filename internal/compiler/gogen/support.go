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

// support is the unexported variables and functions that the codecs of all rules share.
type support struct {
	enumerations map[*wire.Enumeration]string

	code    code
	names   map[string]string // by definition, so that each is made once
	counts  map[string]int
	slabs   map[string]int // by layout
	imports []string

	coallocs []*coalloc // the struct types among the definitions
}

// once returns the name of a definition, and whether it is new.
func (s *support) once(prefix, definition string) (name string, isNew bool) {
	if s.names == nil {
		s.names, s.counts, s.slabs = map[string]string{}, map[string]int{}, map[string]int{}
	}
	key := prefix + " " + definition
	name = s.names[key]
	if name != "" {
		return name, false
	}
	s.counts[prefix]++
	s.names[key] = prefix + strconv.Itoa(s.counts[prefix]) + "_"
	return s.names[key], true
}

// variable returns the name of a package-level variable with that value.
func (g *generator) variable(prefix, value string, imports ...string) string {
	name, isNew := g.support.once(prefix, value)
	if isNew {
		g.support.code.raw("\nvar " + name + " = " + value + "\n")
		g.support.imports = append(g.support.imports, imports...)
	}
	return name
}

func (g *generator) enumeration(e *wire.Enumeration) string {
	// Writing out a long one at each use, only to find it there, would be quadratic.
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
	if g.support.enumerations == nil {
		g.support.enumerations = map[*wire.Enumeration]string{}
	}
	g.support.enumerations[e] = g.variable("enum", value+"}")
	return g.support.enumerations[e]
}

// integerRange returns a pointer to a wire.Range.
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

func bigLiteral(x asn1.Int) string {
	if n, fits := x.Int64(); fits {
		return fmt.Sprintf("asn1.NewInt(%d)", n)
	}
	return fmt.Sprintf("asn1.IntFromOctets(%+q)", x.AppendOctets(nil))
}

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

// text returns a *wire.Text for t with the given size.
func (g *generator) text(t *schema.Type, size wire.Size) string {
	value := fmt.Sprintf("wire.NewText(%d, %s", t.Charset, sizeLiteral(size))
	for _, r := range t.Alphabet {
		value += fmt.Sprintf(", %#x", r)
	}
	return g.variable("text", value+")")
}

func tagLiteral(t wire.Tag) string {
	// The sum of a class and a number would be spaced by gofmt in some places and not in others.
	return fmt.Sprintf("%#x", uint32(t))
}

func tagList(tags []wire.Tag) string {
	var literals []string
	for _, t := range tags {
		literals = append(literals, tagLiteral(t))
	}
	return strings.Join(literals, ", ")
}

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
	f := newFile(pkg, "", slices.Compact(slices.Sorted(slices.Values(g.support.imports)))...)
	f.raw("\n// Types that are laid out alike share a slab in an arena, and the functions that take from it.\n")
	f.p("var slabs_ = wire.Slabs{Count: %d}", len(g.support.slabs))
	f.text = append(append(f.text, g.support.code.text...), functions.text...)
	return f.file("support")
}
