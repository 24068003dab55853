package gogen

import (
	"cmp"
	"fmt"
	"strconv"
)

// This file writes how a decoder hands coallocs on, and puts values in them. coalloc.go plans them.

// A coallocPointer is an expression for the address of a coalloc. The zero value is none.
type coallocPointer struct {
	expr   string
	target *coalloc
}

func (p coallocPointer) isNone() bool { return p.expr == "" }

// as returns the expression, for code that will take the memory to be a c. The Go compiler
// cannot check that cast, and a wrong one would corrupt the heap. So the generator checks it.
func (p coallocPointer) as(c *coalloc) string {
	if !p.isNone() && (c == nil || !c.layout.equal(p.target.layout)) {
		panic("gogen: the coalloc at " + p.expr + " has another layout than its use")
	}
	return p.expr
}

// part returns a member's part of the coalloc at base, if it has one.
func (c *coalloc) part(base coallocPointer, m *member) coallocPointer {
	i := c.partIndex(m)
	if i < 0 || base.isNone() {
		return coallocPointer{}
	}
	expr := base.as(c)
	if i > 0 {
		expr = fmt.Sprintf("unsafe.Add(%s, %s)", expr, c.offset(i))
	}
	return coallocPointer{expr, c.parts[i]}
}

// newValue writes the making of a value of n, in the coalloc at hand if there is one, and stores its address
// in the pointer or interface at place. It returns the value, and leaves the value's own coalloc at hand.
func (f *function) newValue(n *node, place string) string {
	cell := f.coallocs.cell(n)
	var v string
	switch {
	case !f.coalloc.isNone():
		v = f.bindValue(cast(n, f.coalloc.as(cell)), place)
	case cell != nil:
		v = f.bindValue(cast(n, f.g.takeOne(cell.goType, cell.layout)), place)
	default:
		v = f.bindValue(f.g.allocateOne(n.goType, n.layout()), place)
	}
	f.coalloc = coallocPointer{}
	if cell != nil && cell.pieces > 1 {
		f.coalloc = coallocPointer{after(v), f.coallocs.of(n.Type, n.composite)}
	}
	return v
}

// newPair is newValue for a CHOICE whose allocation was deferred until its alternative was known.
// So it needs no coalloc of its own. It leaves the alternative's cell at hand, if that has one.
func (f *function) newPair(choice, alternative *node, place string) string {
	pair := alone(choice)
	cell := f.coallocs.cell(alternative)
	hasCell := cell != nil && !f.coallocs.defersAllocation(alternative)
	if hasCell {
		pair = f.coallocs.join(pair, cell)
	}
	v := f.bindValue(cast(choice, f.g.takeEarly(pair)), place)
	f.coalloc = coallocPointer{}
	if hasCell {
		f.coalloc = coallocPointer{after(v), cell}
	}
	return v
}

// bindValue writes the storing of a new pointer in a variable and at place, and returns the value that it points to.
func (f *function) bindValue(pointer, place string) string {
	f.pointers++
	variable := address(f.newest())
	f.p("%s := %s", variable, pointer)
	f.p("%s = %s", place, variable)
	return f.newest()
}

// cast returns an unsafe.Pointer as a pointer to n.
func cast(n *node, pointer string) string {
	return fmt.Sprintf("(*%s)(%s)", n.goType, pointer)
}

// after returns the address just past a value, which must be followed by its coalloc.
func after(v string) string {
	return fmt.Sprintf("unsafe.Add(unsafe.Pointer(%s), unsafe.Sizeof(%s))", address(v), v)
}

// newest returns the value that was made last.
func (f *function) newest() string { return "*a" + strconv.Itoa(f.pointers) }

// coallocParameter returns that of a routine's decoder, if it takes a coalloc, which is then the one at hand.
func (f *function) coallocParameter(r *routine) string {
	c := f.coallocs.of(r.t, r.composite)
	if c == nil {
		return ""
	}
	f.ownCoalloc = coallocPointer{"r", c}
	f.coalloc = f.ownCoalloc
	return ", r unsafe.Pointer"
}

// alternativeCoalloc returns base, the coalloc of the CHOICE s, if the alternative m fits it.
func (f *function) alternativeCoalloc(s *composite, m *member, base coallocPointer) coallocPointer {
	c := f.coallocs.of(s.t, s)
	if c == nil || m.storage == flattened {
		return coallocPointer{}
	}
	if cell := f.coallocs.cell(m.node); cell != nil && cell.layout.equal(c.layout) {
		return base
	}
	return coallocPointer{}
}

// allocateElements is makeElements with coallocs: given is the list's, if it has one. It returns that of element i.
func (f *function) allocateElements(elem *node, count string, given coallocPointer) (ofElement coallocPointer) {
	each := f.coallocs.of(elem.Type, elem.composite)
	if each == nil && given.isNone() {
		f.makeElements(elem, count)
		return coallocPointer{}
	}
	results := f.temp("elements")
	if each != nil {
		results += ", " + f.temp("coallocs")
		ofElement = coallocPointer{fmt.Sprintf("unsafe.Add(coallocs, uintptr(i)*%s)", sizeofType(each.goType)), each}
	}
	cell := f.coallocs.cell(elem)
	f.p("%s = %s(&d.Memory, %s, %s)", results, f.g.listFunctionFor(elem, cell, each), count, cmp.Or(given.as(cell), "nil"))
	return ofElement
}

// coallocArgument returns what to pass a routine for its coalloc: that at hand, or else a new one.
func (f *function) coallocArgument(r *routine) string {
	switch c := f.coallocs.of(r.t, r.composite); {
	case c == nil:
		return ""
	case !f.coalloc.isNone():
		return ", " + f.coalloc.as(c)
	case r.composite.elem != nil: // a list allocates once it knows its length
		return ", nil"
	default:
		return ", " + f.g.takeOne(c.goType, c.layout)
	}
}
