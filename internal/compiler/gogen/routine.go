package gogen

import "github.com/busyhour/busyhour/internal/compiler/schema"

// A routine is the decoding or encoding function of one composite. A list has one routine for each
// size constraint that it is used with, because the size decides how its length is sent.
type routine struct {
	name      string
	composite *composite
	t         *schema.Type
}

// routines is the work list of one file. Writing a call adds the callee to the list, and the
// backend writes the functions on the list until none is left. So only the functions that are
// called are written, in breadth-first order from the entry points.
type routines struct {
	byKey map[any]*routine
	list  []*routine
	taken namespace
}

// of returns the routine for n, and adds it to the list if it is new.
func (r *routines) of(n *node) *routine {
	if r.byKey == nil {
		r.byKey = map[any]*routine{}
		r.taken = namespace{}
	}
	var key any = n.composite
	name := n.composite.name
	switch {
	case n.composite.isContainer:
		key, name = n.composite.ies, n.composite.ies.name
	case n.goKind == goList:
		key = [...]any{n.composite, n.Size, n.NonExtensibleSize}
	}
	if r.byKey[key] == nil {
		r.byKey[key] = &routine{name: r.taken.claim(name), composite: n.composite, t: n.Type}
		r.list = append(r.list, r.byKey[key])
	}
	return r.byKey[key]
}

// goType returns the type that the routine works on.
func (r *routine) goType() string {
	if r.composite.elem != nil {
		return "[]" + r.composite.elem.goType
	}
	return r.composite.name
}

// receiver returns the parameter for the value. An encoder takes a list as the slice itself.
func (r *routine) receiver(encoding bool) string {
	switch {
	case r.composite.isContainer:
		return r.composite.ies.receiver()
	case r.composite.elem != nil && encoding:
		return "v " + r.goType()
	}
	return "v *" + r.goType()
}

// argument returns the argument that matches receiver, for the value of n at place.
func (r *routine) argument(n *node, place string, encoding bool) string {
	switch {
	case r.composite.isContainer && r.composite.ies.holder == "":
		return r.composite.ies.argument(place)
	case r.composite.elem != nil && encoding:
		return place
	}
	return pointerTo(r.goType(), n.goType, place)
}

// countsDepth reports whether the routine is recursive, and so must enforce the limit on nesting.
func (r *routine) countsDepth() bool {
	return r.t.Recursive
}
