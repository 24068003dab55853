package gogen

import "github.com/busyhour/busyhour/internal/compiler/schema"

// A routine is the pair of codec functions for a shape. A list has one for each size that it is used with.
type routine struct {
	name  string
	shape *shape
	t     *schema.Type
}

// routines are those that one file needs.
type routines struct {
	byKey map[any]*routine
	list  []*routine
	taken namespace
}

// of returns the routine for n, and adds it to the list if it is new.
func (r *routines) of(n *node) *routine {
	if r.byKey == nil {
		r.byKey, r.taken = map[any]*routine{}, namespace{}
	}
	var key any = n.shape
	name := n.shape.name
	switch {
	case n.shape.bare:
		key, name = n.shape.ies, n.shape.ies.name
	case n.form == listForm:
		key = [...]any{n.shape, n.Size, n.FirmSize}
	}
	if r.byKey[key] == nil {
		r.byKey[key] = &routine{name: r.taken.claim(name), shape: n.shape, t: n.Type}
		r.list = append(r.list, r.byKey[key])
	}
	return r.byKey[key]
}

// goType returns the type that the routine works on.
func (r *routine) goType() string {
	if r.shape.elem != nil {
		return "[]" + r.shape.elem.goType
	}
	return r.shape.name
}

// receiver returns the parameter for the value. An encoder takes a list as the slice itself.
func (r *routine) receiver(encoding bool) string {
	switch {
	case r.shape.bare:
		return r.shape.ies.receiver()
	case r.shape.elem != nil && encoding:
		return "v " + r.goType()
	}
	return "v *" + r.goType()
}

// argument returns what to pass for that parameter, for the value of n at place.
func (r *routine) argument(n *node, place string, encoding bool) string {
	switch {
	case r.shape.bare && r.shape.ies.holder == "":
		return r.shape.ies.argument(place)
	case r.shape.elem != nil && encoding:
		return place
	}
	return pointerTo(r.goType(), n.goType, place)
}

// countsDepth reports whether the routine can come to call itself.
func (r *routine) countsDepth() bool {
	return r.t.Recursive
}
