package gogen

import (
	"fmt"

	"github.com/busyhour/busyhour/asn1/wire"
)

// This file writes how a decoder gets memory.
//
// Memory comes from the heap or from an arena, and the choice is made at run time. So a decoder
// does not call new. It calls a small function in the support file, such as new3_, which returns an
// unsafe.Pointer, and it casts the result:
//
//	a1 := (*TAI)(new3_(&d.Memory))
//
// There is one such function for each layout, not for each type, which keeps the build small. A
// value without pointers needs none: it is cut from the reader's chunk, a block of plain bytes.
// docs/unsafe.md says why the casts are sound.

// allocateOne returns an expression for a pointer to a new zero value of a Go type.
func (g *generator) allocateOne(goType string, l layout) string {
	switch {
	case l.isEmpty():
		return "new(" + goType + ")"
	case !l.hasPointers():
		return fmt.Sprintf("(*%s)(d.Plain(%s))", goType, sizeofType(goType))
	}
	return fmt.Sprintf("(*%s)(%s)", goType, g.takeOne(goType, l))
}

// sizeofType returns a constant expression for the size of a Go type.
func sizeofType(goType string) string {
	return "unsafe.Sizeof(*new(" + goType + "))"
}

// takeOne returns an expression for an unsafe.Pointer to a new value of a type that holds pointers.
func (g *generator) takeOne(goType string, l layout) string {
	return g.newFunctionFor(goType, l) + "(&d.Memory)"
}

// newFunctionFor returns the name of the function that allocates one value of a type that holds
// pointers.
func (g *generator) newFunctionFor(goType string, l layout) string {
	return g.allocator("new", goType, l, func(f *code) { newOnHeap(f, goType, l) })
}

// allocator returns the name of a function that allocates one value, and writes it if it is new.
// All kinds use an arena in the same way. They differ on the heap, for which onHeap writes the
// code.
func (g *generator) allocator(kind, goType string, l layout, onHeap func(*code)) string {
	name, isNew := g.support.intern(kind, l.key())
	if !isNew {
		return name
	}
	f := &g.support.code
	f.p("")
	f.p("func %s(m *wire.Memory) unsafe.Pointer {", name)
	f.p("if m.OnHeap() {")
	onHeap(f)
	f.p("}")
	f.p("p := m.Take(%d, 1, %s)", g.slab(l), sizeofType(goType))
	f.p("if p == nil {")
	f.p("p = m.Grow(%d, 1, (*%s)(nil))", g.slab(l), goType)
	f.p("}")
	f.p("*(*%s)(p) = *new(%[1]s)", goType)
	f.p("return p")
	f.p("}")
	return name
}

// newOnHeap writes the return of a new value on the heap. A small value comes from one of the
// reader's pools, if one suits its layout.
func newOnHeap(f *code, goType string, l layout) {
	method, n := poolFor(l)
	switch {
	case n > 0:
		f.p("return m.%s(%d)", method, n)
	case l.equal(bigLayout):
		f.p("return m.Int()")
	default:
		f.p("m.Charge(%s)", sizeofType(goType))
		f.p("return unsafe.Pointer(new(%s))", goType)
	}
}

// poolFor returns the method of wire.Memory whose pool can hold a value with the
// layout, and how many of the pool's elements that takes. It returns 0 if none can.
func poolFor(l layout) (method string, n int) {
	if n := l.pointerWords(); n > 0 && n <= wire.MaxSpares {
		return "Words", n
	}
	if n := l.sliceCount(); n > 0 && n <= wire.MaxSpares {
		return "Slices", n
	}
	return "", 0
}

// takeFirst returns an expression for a message's first allocation. On the heap, the same
// allocation includes the chunk for the message's strings.
func (g *generator) takeFirst(c *coalloc) string {
	onHeap := func(f *code) { f.p("return wire.Starter[%s](m)", c.goType) }
	return g.allocator("first", c.goType, c.layout, onHeap) + "(&d.Memory)"
}

// takeFirstInBER is like takeFirst, for BER and DER.
func (g *generator) takeFirstInBER(c *coalloc) string {
	onHeap := func(f *code) { f.p("return wire.BERStarter[%s](m)", c.goType) }
	return g.allocator("firstBER", c.goType, c.layout, onHeap) + "(&d.Memory)"
}

// takeEarly returns an expression for an allocation that may be a message's first. If it is the
// first, and the message is short, it includes the chunk.
func (g *generator) takeEarly(c *coalloc) string {
	onHeap := func(f *code) {
		f.p("if m.WantsStarter() {")
		f.p("m.Charge(%s)", sizeofType(c.goType))
		f.p("block := new(struct {")
		f.columns([][2]string{{"_", "[0]func()"}, {"value", c.goType}, {"chunk", "wire.ShortChunk"}})
		f.p("})")
		f.p("m.Started(&block.chunk)")
		f.p("return unsafe.Pointer(block)")
		f.p("}")
		newOnHeap(f, c.goType, c.layout)
	}
	return g.allocator("early", c.goType, c.layout, onHeap) + "(&d.Memory)"
}

// takePartOrNew returns the address of an IE's part of the coalloc r, or no pointer if the IE has
// no part.
//
// A decoder sets r to nil when a part may be in use already, as after a repeated IE. The expression
// then allocates new memory for the part.
func (g *generator) takePartOrNew(c *coalloc, m *member) coallocPointer {
	i := c.partIndex(m)
	if i < 0 {
		return coallocPointer{}
	}
	part := c.parts[i]
	name, isNew := g.support.intern("part", part.layout.key())
	if isNew {
		g.support.code.raw(fmt.Sprintf(`
func %s(m *wire.Memory, r unsafe.Pointer, offset uintptr) unsafe.Pointer {
	if r == nil {
		return %s(m)
	}
	return unsafe.Add(r, offset)
}
`, name, g.newFunctionFor(part.goType, part.layout)))
	}
	return coallocPointer{fmt.Sprintf("%s(&d.Memory, r, %s)", name, c.offset(i)), part}
}

// makeFunctionFor returns the name of the function that allocates n values of a type that holds
// pointers. That function returns nil if they would exceed the message's limit on memory.
//
// It must not be called with n == 0. Its result is cast to a pointer to the type, so there must be
// a whole value behind it.
func (g *generator) makeFunctionFor(goType string, l layout) string {
	name, isNew := g.support.intern("make", l.key())
	if !isNew {
		return name
	}
	f := &g.support.code
	f.p("")
	f.p("func %s(m *wire.Memory, n int) unsafe.Pointer {", name)
	f.p("const size = %s", sizeofType(goType))
	f.p("if !m.Affords(n, size) {")
	f.p("return nil")
	f.p("}")
	f.p("if m.OnHeap() {")
	if method, each := poolFor(l); each > 0 {
		f.p("if n <= %d {", wire.MaxSpares/each)
		f.p("return m.%s(%d * n)", method, each)
		f.p("}")
	}
	f.p("m.Charge(uintptr(n) * size)")
	f.p("return unsafe.Pointer(unsafe.SliceData(make([]%s, n)))", goType)
	f.p("}")
	f.p("p := m.TakeOrGrow(%d, n, size, (*%s)(nil))", g.slab(l), goType)
	f.p("clear(unsafe.Slice((*%s)(p), n))", goType)
	f.p("return p")
	f.p("}")
	return name
}

// listFunctionFor returns the name of the function that allocates the n elements of a list. If each
// is not nil, the function also allocates that coalloc for each element.
//
// A list of one element needs just one cell. That is the list's own coalloc r, if the caller passes
// one.
func (g *generator) listFunctionFor(elem *node, cell, each *coalloc) string {
	key := elem.layout().key()
	if each != nil {
		key += each.layout.key()
	}
	name, isNew := g.support.intern("list", key)
	if !isNew {
		return name
	}
	makeElements := g.makeFunctionFor(elem.goType, elem.layout())
	if each == nil {
		g.support.code.raw(fmt.Sprintf(`
func %s(m *wire.Memory, n int, r unsafe.Pointer) unsafe.Pointer {
	if n == 1 && r != nil {
		return r
	}
	return %s(m, n)
}
`, name, makeElements))
		return name
	}

	makeCoallocs := g.makeFunctionFor(each.goType, each.layout)
	newCell := g.newFunctionFor(cell.goType, cell.layout)
	g.support.code.raw(fmt.Sprintf(`
func %s(m *wire.Memory, n int, r unsafe.Pointer) (elements, coallocs unsafe.Pointer) {
	if n != 1 {
		coallocs = %[3]s(m, n)
		if coallocs == nil {
			return nil, nil
		}
		return %[2]s(m, n), coallocs
	}
	if r == nil {
		r = %[4]s(m)
	}
	return r, unsafe.Add(r, %[5]s)
}
`, name, makeElements, makeCoallocs, newCell, sizeofType(elem.goType)))
	return name
}

// slab returns the number of the arena's slab for a layout.
func (g *generator) slab(l layout) int {
	slabs := g.support.slabs
	key := l.key()
	if _, ok := slabs[key]; !ok {
		slabs[key] = len(slabs)
	}
	return slabs[key]
}

// outOfMemory is the failure of a decoder whose message has reached its limit on memory.
const outOfMemory = "d.OutOfMemory(p)"

// allocateList writes code that sets the slice at place to count new elements. It handles the cases
// that need no memory, and calls set to write the rest. An empty list is not nil, since nil means
// absent.
func (d *decoder) allocateList(elem *node, place, count string, mayBeEmpty bool, set func()) {
	switch {
	case elem.layout().isEmpty():
		d.p("%s = make([]%s, %s)", place, elem.goType, count)
	case mayBeEmpty:
		d.p("if %s == 0 {", count)
		d.p("%s = []%s{}", place, elem.goType)
		d.p("} else {")
		set()
		d.p("}")
	default:
		set()
	}
}

// makeElements writes code that sets the variable elements to count new elements, or to nil if
// there is not enough memory. The count must not be zero.
func (d *decoder) makeElements(elem *node, count string) {
	if !elem.layout().hasPointers() {
		d.p("%s = d.PlainList(%s, %s)", d.temp("elements"), count, sizeofType(elem.goType))
		return
	}
	d.p("%s = %s(&d.Memory, %s)", d.temp("elements"), d.g.makeFunctionFor(elem.goType, elem.layout()), count)
}

// sliceElements writes the test that the variable elements is not nil, and returns an expression
// for them as a slice.
func (d *decoder) sliceElements(elem *node, count string) string {
	d.failIf("elements == nil", outOfMemory)
	return fmt.Sprintf("unsafe.Slice((*%s)(elements), %s)", elem.goType, count)
}

// growList writes code that extends the slice at place to hold the next batch of elements, which
// the wire.Listing l describes.
func (d *decoder) growList(elem *node, place string) {
	if elem.layout().isEmpty() {
		d.p("%s = make([]%s, l.To)", place, elem.goType)
		return
	}
	d.p("if l.To == 0 {")
	d.p("%s = []%s{}", place, elem.goType)
	d.p("} else if l.To > cap(%s) {", place)
	d.makeElements(elem, "l.Capacity()")
	d.p("%s = append(%s[:0], %[1]s...)", place, d.sliceElements(elem, "l.Capacity()"))
	d.p("}")
	d.p("%s = %s[:l.To]", place, parenthesize(place))
}

// checkMemory writes the test that stops a message which has taken more memory than it may.
//
// Allocating a single value counts its size but never fails, which keeps it fast. So this test must
// be written wherever the input can make a decoder loop or recurse.
func (d *decoder) checkMemory() {
	d.failIf("d.Exhausted()", outOfMemory)
}
