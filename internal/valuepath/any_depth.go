package valuepath

import (
	"slices"

	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/interpret"
)

// children returns the types of the values that may be directly within one of t.
func (r Resolver) children(t *schema.Type) []*schema.Type {
	types := append(slices.Clone(r.opened(t)), t.Elem)
	for _, f := range t.Fields {
		types = append(types, f.Type)
	}
	if t.IsSelected() {
		for _, row := range t.Table.Rows {
			types = append(types, row.Type)
		}
	}
	return slices.DeleteFunc(types, func(t *schema.Type) bool { return t == nil })
}

// TypesWithin returns t, and the types of all that a value of it may hold outside its strings.
func TypesWithin(t *schema.Type) []*schema.Type {
	return Resolver{}.descendants([]*schema.Type{t}).types
}

// descendants returns the given types and every type within them, at any depth.
func (r Resolver) descendants(types []*schema.Type) (all typeSet) {
	for _, t := range types {
		all.addAlone(t)
	}
	for i := 0; i < len(all.types); i++ {
		for _, child := range r.children(all.types[i]) {
			all.addAlone(child)
		}
	}
	return all
}

// A role says how the step ** treats the values of one type. It skips those with the zero role.
type role struct {
	mayMatch          bool // the next step may match in such a value, at some depth
	matchesOnlyWithin bool // the next step never matches the value itself, only something within it
	isContainer       bool // the type is a list of IEs
}

// narrow prepares the ** at the end of done, now that the next step is known. Most parts of a
// message cannot hold a match for that step. So narrow finds the types in which the step
// matches, and all types that may hold those. A walk skips every other value.
func (r Resolver) narrow(done *Resolved, next Step) {
	parents := map[*schema.Type][]*schema.Type{}
	var useful typeSet
	for _, t := range done.Ends() {
		for _, child := range r.children(t) {
			parents[child] = append(parents[child], t)
		}
		if r.canTake(next, t) {
			useful.addAlone(t)
		}
	}
	done.Types[len(done.Path)] = slices.Clone(useful.types)

	// The set grows while the loop runs, up through the parents.
	matching := len(useful.types)
	roles := map[*schema.Type]role{}
	for i := 0; i < len(useful.types); i++ {
		t := useful.types[i]
		if interpret.CanOpen(t) {
			done.Strings = append(done.Strings, t)
		}
		roles[t] = role{
			mayMatch:          true,
			matchesOnlyWithin: i >= matching,
			isContainer:       t.Kind.IsList() && t.IEField() != nil,
		}
		for _, parent := range parents[t] {
			useful.addAlone(parent)
		}
	}
	done.Path[len(done.Path)-1].roles = roles
}

// canTake reports whether the step s may lead anywhere from a value of t.
func (r Resolver) canTake(s Step, t *schema.Type) bool {
	if s.IsInList() {
		return t.Kind.IsList()
	}
	return r.members([]*schema.Type{t}, &Step{}, &s).types != nil
}
