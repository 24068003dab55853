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
	code    code
	names   map[string]string // by definition, so that each is made once
	counts  map[string]int
	slabs   map[string]int // by layout
	imports []string
}

// once returns the name of a definition, and whether it is new.
func (s *support) once(prefix, definition string) (name string, isNew bool) {
	if s.names == nil {
		s.names, s.counts, s.slabs = map[string]string{}, map[string]int{}, map[string]int{}
	}
	key := prefix + " " + definition
	if name = s.names[key]; name != "" {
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
	value := fmt.Sprintf(`wire.Enumeration{Names: []string{"%s"}, Root: %d`, strings.Join(e.Names, `", "`), e.Root)
	if e.Numbers != nil {
		value += fmt.Sprintf(", Numbers: %#v", e.Numbers)
	}
	if e.Extensible {
		value += ", Extensible: true"
	}
	return g.variable("enum", value+"}")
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

func isEmptyLayout(layout string) bool { return strings.Trim(layout, "{} ") == "" }
func hasPointers(layout string) bool   { return strings.ToLower(layout) != layout }

// allocateOne returns an expression for a new value of a Go type, in the memory of the reader d.
func (g *generator) allocateOne(goType, layout string) string {
	switch {
	case isEmptyLayout(layout):
		return "new(" + goType + ")"
	case !hasPointers(layout):
		return fmt.Sprintf("(*%s)(d.Plain(unsafe.Sizeof(*new(%[1]s))))", goType)
	}
	name, isNew := g.support.once("new", layout)
	if isNew {
		g.support.code.raw(fmt.Sprintf(`
func %s(m *wire.Memory) unsafe.Pointer {
	if m.OnHeap() {
		return %[4]s
	}
	p := m.Take(%[3]d, 1, unsafe.Sizeof(*new(%[2]s)))
	if p == nil {
		return m.Grow(%[3]d, 1, (*%[2]s)(nil))
	}
	*(*%[2]s)(p) = *new(%[2]s)
	return p
}
`, name, goType, g.slab(layout), onHeap(goType, layout)))
	}
	return fmt.Sprintf("(*%s)(%s(&d.Memory))", goType, name)
}

// onHeap returns an unsafe.Pointer to a new value, from among the reader's spares if it is of their kind.
func onHeap(goType, layout string) string {
	parts := strings.Fields(strings.NewReplacer("{", "", "}", "", "INTERFACE", "POINTER POINTER").Replace(layout))
	switch flat := strings.Join(parts, " "); {
	case strings.Contains(layout, "{}"): // Go may pad after a field of no size
	case flat == "SLICE":
		return "m.Slice()"
	case flat == "int64 STRING":
		return "m.Int()"
	case len(parts) <= wire.MaxWords && strings.Count(flat, "POINTER") == len(parts):
		return fmt.Sprintf("m.Words(%d)", len(parts))
	}
	return "unsafe.Pointer(new(" + goType + "))"
}

// allocateMany is allocateOne for a slice of count elements.
func (g *generator) allocateMany(elem *node, count string) string {
	layout := elem.layout()
	if isEmptyLayout(layout) {
		return fmt.Sprintf("make([]%s, %s)", elem.goType, count)
	}
	name, isNew := g.support.once("make", layout)
	switch {
	case !isNew:
	case !hasPointers(layout):
		g.support.code.raw(fmt.Sprintf(`
func %s(m *wire.Memory, n int) unsafe.Pointer {
	return m.Plain(max(1, uintptr(n)*unsafe.Sizeof(*new(%s))))
}
`, name, elem.goType))
	default:
		g.support.code.raw(fmt.Sprintf(`
func %s(m *wire.Memory, n int) unsafe.Pointer {
	if m.OnHeap() || n == 0 {
		return unsafe.Pointer(unsafe.SliceData(make([]%s, n)))
	}
	p := m.Take(%d, n, unsafe.Sizeof(*new(%[2]s)))
	if p == nil {
		return m.Grow(%[3]d, n, (*%[2]s)(nil))
	}
	clear(unsafe.Slice((*%[2]s)(p), n))
	return p
}
`, name, elem.goType, g.slab(layout)))
	}
	return fmt.Sprintf("unsafe.Slice((*%s)(%s(&d.Memory, %s)), %[3]s)", elem.goType, name, count)
}

func (g *generator) slab(layout string) int {
	slabs := g.support.slabs
	if _, ok := slabs[layout]; !ok {
		slabs[layout] = len(slabs)
	}
	return slabs[layout]
}

// decodeBatch writes the making of room for the batch of elements that the listing l stands at.
func (f *function) decodeBatch(elem *node, place string) {
	f.p("if l.From == 0 {")
	f.p("%s = %s", place, f.g.allocateMany(elem, "l.To"))
	f.p("} else {")
	f.p("%s = append(%[1]s, make([]%s, l.To-l.From)...)", place, elem.goType)
	f.p("}")
}

func (g *generator) supportFile(pkg string) File {
	functions := new(code)
	for _, o := range g.opens {
		g.writeRowFunction(functions, o)
	}
	for _, s := range g.shapes {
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
