package gogen

import (
	"cmp"
	"fmt"
	"strconv"
)

// This file writes the code that passes coallocs down and puts values in them. coalloc.go explains
// and plans them.
//
// The decoder's field coalloc is the current coalloc: the memory for the value that is decoded
// next. Code that is about to decode a member sets it, and decoding the member clears it.

// A coallocPointer is an expression for the address of a coalloc, with what it points to. The zero
// value means that there is no coalloc.
type coallocPointer struct {
	expr   string
	target *coalloc
}

func (p coallocPointer) isNone() bool { return p.expr == "" }

// as returns the expression, for code that will use the memory as a c.
//
// The Go compiler cannot check that cast, and a wrong one would corrupt the heap. So the generator
// checks it here, and panics if the layouts differ.
func (p coallocPointer) as(c *coalloc) string {
	if !p.isNone() && (c == nil || !c.layout.equal(p.target.layout)) {
		panic("gogen: the coalloc at " + p.expr + " has another layout than its use")
	}
	return p.expr
}

// part returns the address of a member's part, given the address of c. It returns no pointer if the
// member has no part.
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

// newValue writes code that makes a value of n, and stores its address in the pointer or interface
// at place. It uses the current coalloc if there is one, and otherwise allocates a cell.
//
// It returns the place of the new value, and makes that value's own coalloc current.
func (d *decoder) newValue(n *node, place string) string {
	cell := d.coallocs.cell(n)
	var v string
	switch {
	case !d.coalloc.isNone():
		v = d.bindValue(cast(n, d.coalloc.as(cell)), place)
	case cell != nil:
		v = d.bindValue(cast(n, d.g.takeOne(cell.goType, cell.layout)), place)
	default:
		v = d.bindValue(d.g.allocateOne(n.goType, n.layout()), place)
	}
	d.coalloc = coallocPointer{}
	if cell != nil && cell.allocations > 1 {
		d.coalloc = coallocPointer{addressAfter(v), d.coallocs.of(n.Type, n.composite)}
	}
	return v
}

// newPair is like newValue, for a CHOICE whose allocation was deferred until its alternative was
// known. It allocates the CHOICE and the alternative's cell in one piece, and makes that cell the
// current coalloc.
func (d *decoder) newPair(choice, alternative *node, place string) string {
	pair := plainCell(choice)
	cell := d.coallocs.cell(alternative)
	hasCell := cell != nil && !d.coallocs.defersAllocation(alternative)
	if hasCell {
		pair = d.coallocs.join(pair, cell)
	}
	v := d.bindValue(cast(choice, d.g.takeEarly(pair)), place)
	d.coalloc = coallocPointer{}
	if hasCell {
		d.coalloc = coallocPointer{addressAfter(v), cell}
	}
	return v
}

// bindValue writes code that stores a pointer in a new variable and at place. It returns the place
// that the variable points to.
func (d *decoder) bindValue(pointer, place string) string {
	d.newValues++
	variable := address(d.lastNewValue())
	d.p("%s := %s", variable, pointer)
	d.p("%s = %s", place, variable)
	return d.lastNewValue()
}

// cast returns an expression that converts an unsafe.Pointer to a pointer to n.
func cast(n *node, pointer string) string {
	return fmt.Sprintf("(*%s)(%s)", n.goType, pointer)
}

// addressAfter returns the address just past the value at v. Its coalloc must follow it, or the
// address would be outside the allocation.
func addressAfter(v string) string {
	return fmt.Sprintf("unsafe.Add(unsafe.Pointer(%s), unsafe.Sizeof(%s))", address(v), v)
}

// lastNewValue returns the place of the value that bindValue bound last.
func (d *decoder) lastNewValue() string { return "*a" + strconv.Itoa(d.newValues) }

// coallocParameter returns the parameter r for a routine that takes a coalloc, and makes that the
// current one. For any other routine it returns "".
func (d *decoder) coallocParameter(r *routine) string {
	c := d.coallocs.of(r.t, r.composite)
	if c == nil {
		return ""
	}
	d.ownCoalloc = coallocPointer{"r", c}
	d.coalloc = d.ownCoalloc
	return ", r unsafe.Pointer"
}

// alternativeCoalloc returns base, the coalloc of the CHOICE s, if the alternative m has the layout
// that was guessed. Otherwise it returns no pointer.
func (d *decoder) alternativeCoalloc(s *composite, m *member, base coallocPointer) coallocPointer {
	c := d.coallocs.of(s.t, s)
	if c == nil || m.storage == flattened {
		return coallocPointer{}
	}
	if cell := d.coallocs.cell(m.node); cell != nil && cell.layout.equal(c.layout) {
		return base
	}
	return coallocPointer{}
}

// allocateElements is like makeElements, but also allocates a coalloc for each element if they need
// one. The argument given is the list's own coalloc, if any. The result is the address of the
// coalloc of element i.
func (d *decoder) allocateElements(elem *node, count string, given coallocPointer) (ofElement coallocPointer) {
	each := d.coallocs.of(elem.Type, elem.composite)
	if each == nil && given.isNone() {
		d.makeElements(elem, count)
		return coallocPointer{}
	}
	results := d.temp("elements")
	if each != nil {
		results += ", " + d.temp("coallocs")
		ofElement = coallocPointer{fmt.Sprintf("unsafe.Add(coallocs, uintptr(i)*%s)", sizeofType(each.goType)), each}
	}
	cell := d.coallocs.cell(elem)
	d.p("%s = %s(&d.Memory, %s, %s)", results, d.g.listFunctionFor(elem, cell, each), count, cmp.Or(given.as(cell), "nil"))
	return ofElement
}

// coallocArgument returns the argument that matches coallocParameter. That is the current coalloc,
// or a new one if there is none.
func (d *decoder) coallocArgument(r *routine) string {
	c := d.coallocs.of(r.t, r.composite)
	switch {
	case c == nil:
		return ""
	case !d.coalloc.isNone():
		return ", " + d.coalloc.as(c)
	case r.composite.elem != nil: // a list allocates once it knows its length
		return ", nil"
	default:
		return ", " + d.g.takeOne(c.goType, c.layout)
	}
}
