package gogen

import "github.com/busyhour/busyhour/asn1"

// This file decides which composites are coded where they are used, without functions of their own.
// That saves a call, and lets their fields join the runs around them.

// maxMerged is the greatest number of members that one function takes from other composites. In
// larger functions, the compiler's time and memory grow faster than the text.
const maxMerged = 48

// maxFlatMembers is the greatest number of members in a struct that isFlat.
const maxFlatMembers = 4

// isFlat reports whether n is a small struct of mandatory fixed fields.
// Its code is so short that it is repeated at every use.
func (p *packedFile) isFlat(n *node) bool {
	s := n.composite
	if n.goKind != goStruct || s.isGroup || s.ies != nil || s.t.Extensible || s.derives != nil || len(s.root) > maxFlatMembers {
		return false
	}
	for _, m := range s.root {
		_, isFixed := p.fixedFieldOf(m.node)
		if !isFixed || m.storage != inPlace || m.node.Checks != nil {
			return false
		}
	}
	return true
}

// hasSpaceFor reports whether the struct or CHOICE n can be merged into this function.
func (f *function) hasSpaceFor(n *node) bool {
	return n.canMerge() && f.merged+len(n.composite.members) <= maxMerged
}

// merges reports whether the struct or CHOICE at place is decoded in this function.
//
// A struct that was just allocated keeps its own function. It is likely to be one of
// many alternatives or optional members, and its code would lie in the way of the others.
func (d *packedDecoder) merges(n *node, place string) bool {
	switch n.goKind {
	case goStruct:
		return place != d.lastNewValue() && d.hasSpaceFor(n)
	case goChoice:
		return d.rule != asn1.OER && d.hasSpaceFor(n)
	}
	return false
}

// merges reports whether the struct or CHOICE at place is encoded in this function.
// A struct that is behind a pointer, or is inside a list element, keeps its own function.
func (e *packedEncoder) merges(n *node, place string) bool {
	switch n.goKind {
	case goStruct:
		return !e.inElement && place[0] != '*' && e.hasSpaceFor(n)
	case goChoice:
		return e.rule != asn1.OER && e.hasSpaceFor(n)
	}
	return false
}

// isInline reports whether n is a list that is coded where it is used. It has no name, so nothing
// else can use it. A list inside another's loop gets a function, since the variable i is taken.
func (f *function) isInline(n *node) bool {
	return n.goKind == goList && n.decl == nil && !n.Recursive && !f.inLoop
}

// canMerge reports whether a struct or a CHOICE has one use, and needs no function of its own. Code
// for recursion, extensions, IEs and keys refers to the value as v, so it does need one.
func (n *node) canMerge() bool {
	s := n.composite
	return s.uses == 1 && !n.Recursive && !s.t.Extensible && s.ies == nil && !s.holdsKey && s.owners == nil
}
