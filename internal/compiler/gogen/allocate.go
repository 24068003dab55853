package gogen

import (
	"fmt"

	"github.com/busyhour/busyhour/asn1/wire"
)

// A decoder gets its memory through functions in the support file: one of each kind for each layout.
// docs/unsafe.md says why the casts in them are sound.

// allocateOne returns an expression for a new value of a Go type, in the memory of the reader d.
func (g *generator) allocateOne(goType string, l layout) string {
	switch {
	case l.isEmpty():
		return "new(" + goType + ")"
	case !l.hasPointers():
		return fmt.Sprintf("(*%s)(d.Plain(%s))", goType, sizeofType(goType))
	}
	return fmt.Sprintf("(*%s)(%s)", goType, g.takeOne(goType, l))
}

func sizeofType(goType string) string {
	return "unsafe.Sizeof(*new(" + goType + "))"
}

// takeOne returns an unsafe.Pointer to a new value of a type that holds pointers.
func (g *generator) takeOne(goType string, l layout) string {
	return g.newFunctionFor(goType, l) + "(&d.Memory)"
}

// newFunctionFor returns the function that allocates one value of a type that holds pointers.
func (g *generator) newFunctionFor(goType string, l layout) string {
	return g.allocator("new", goType, l, func(f *code) { newOnHeap(f, goType, l) })
}

// allocator returns a function of one kind that allocates one value. The kinds differ in what onHeap writes.
func (g *generator) allocator(kind, goType string, l layout, onHeap func(*code)) string {
	name, isNew := g.support.once(kind, l.key())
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

// newOnHeap writes the return of a new value, from a pool if one suits its layout.
func newOnHeap(f *code, goType string, l layout) {
	switch method, n := poolFor(l); {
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

// takeFirst emits a message's first allocation. On the heap it includes the chunk for the message's strings.
func (g *generator) takeFirst(c *coalloc) string {
	onHeap := func(f *code) { f.p("return wire.Starter[%s](m)", c.goType) }
	return g.allocator("first", c.goType, c.layout, onHeap) + "(&d.Memory)"
}

// takeFirstInBER is takeFirst for BER and DER.
func (g *generator) takeFirstInBER(c *coalloc) string {
	onHeap := func(f *code) { f.p("return wire.BERStarter[%s](m)", c.goType) }
	return g.allocator("firstBER", c.goType, c.layout, onHeap) + "(&d.Memory)"
}

// takeEarly emits an allocation that may be a message's first. If it is, and the message is short, it includes the chunk.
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

// takePartOrNew returns the address of a member's part of the coalloc r. Where r is nil, it allocates the part anew.
func (g *generator) takePartOrNew(c *coalloc, m *member) coallocPointer {
	i := c.partIndex(m)
	if i < 0 {
		return coallocPointer{}
	}
	part := c.parts[i]
	name, isNew := g.support.once("part", part.layout.key())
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

// makeFunctionFor returns the function that allocates n values of a type that holds pointers,
// or gives nil if the message cannot afford them. N must not be zero: the result is cast to
// a pointer to the type, and so there has to be a whole value behind it.
func (g *generator) makeFunctionFor(goType string, l layout) string {
	name, isNew := g.support.once("make", l.key())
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

// listFunctionFor returns the function that gives a list its n elements, and a coalloc for each if
// each is not nil. A list of one takes both from its own coalloc r, if it has been given one.
func (g *generator) listFunctionFor(elem *node, cell, each *coalloc) string {
	key := elem.layout().key()
	if each != nil {
		key += each.layout.key()
	}
	name, isNew := g.support.once("list", key)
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
`, name, makeElements, g.makeFunctionFor(each.goType, each.layout), g.newFunctionFor(cell.goType, cell.layout), sizeofType(elem.goType)))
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

// outOfMemory is what a decoder returns when the message cannot afford the value at p.
const outOfMemory = "d.OutOfMemory(p)"

// allocateList writes the setting of the slice at place to count new elements. Set writes that for one or more.
func (f *function) allocateList(elem *node, place, count string, mayBeEmpty bool, set func()) {
	switch {
	case elem.layout().isEmpty():
		f.p("%s = make([]%s, %s)", place, elem.goType, count)
	case mayBeEmpty:
		f.p("if %s == 0 {", count)
		f.p("%s = []%s{}", place, elem.goType)
		f.p("} else {")
		set()
		f.p("}")
	default:
		set()
	}
}

// makeElements writes the setting of the variable elements to count new ones, which must not be none, or to nil.
func (f *function) makeElements(elem *node, count string) {
	if !elem.layout().hasPointers() {
		f.p("%s = d.PlainList(%s, %s)", f.temp("elements"), count, sizeofType(elem.goType))
		return
	}
	f.p("%s = %s(&d.Memory, %s)", f.temp("elements"), f.g.makeFunctionFor(elem.goType, elem.layout()), count)
}

// sliceElements writes the test that the variable elements is not nil, and returns their slice.
func (f *function) sliceElements(elem *node, count string) string {
	f.failIf("elements == nil", "d", outOfMemory)
	return fmt.Sprintf("unsafe.Slice((*%s)(elements), %s)", elem.goType, count)
}

// growList writes the lengthening of the slice at place by the batch that the listing l stands at.
func (f *function) growList(elem *node, place string) {
	if elem.layout().isEmpty() {
		f.p("%s = make([]%s, l.To)", place, elem.goType)
		return
	}
	f.p("if l.To == 0 {")
	f.p("%s = []%s{}", place, elem.goType)
	f.p("} else if l.To > cap(%s) {", place)
	f.makeElements(elem, "l.Capacity()")
	f.p("%s = append(%s[:0], %[1]s...)", place, f.sliceElements(elem, "l.Capacity()"))
	f.p("}")
	f.p("%s = %s[:l.To]", place, parenthesize(place))
}

// checkMemory writes the test that ends a message which has taken more than it may.
// It belongs wherever the input can make a decoder repeat itself.
func (f *function) checkMemory() {
	f.failIf("d.Exhausted()", "d", outOfMemory)
}
