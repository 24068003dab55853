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

// descendants returns the types, and all within them.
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

// A role is what a type is to the step **. The zero role is that of a type which ** skips.
type role struct {
	leadsOn     bool // whether the next step may be found in it, at any depth
	isOnlyAbove bool // whether that step is never taken from the type itself
	isContainer bool // of IEs
}

// narrow follows a path that ends in ** with the next step. It keeps only the types which
// that step leads on from, and tells ** which values cannot hold any, so that a walk skips those.
func (r Resolver) narrow(done *Resolved, next Step) {
	parents := map[*schema.Type][]*schema.Type{}
	var leading typeSet
	for _, t := range done.Ends() {
		for _, child := range r.children(t) {
			parents[child] = append(parents[child], t)
		}
		if next.IsInList() && t.Kind.IsList() || !next.IsInList() && r.members([]*schema.Type{t}, &Step{}, &next).types != nil {
			leading.addAlone(t)
		}
	}
	done.Types[len(done.Path)] = slices.Clone(leading.types)

	starts := len(leading.types)
	roles := map[*schema.Type]role{}
	for i := 0; i < len(leading.types); i++ {
		t := leading.types[i]
		if interpret.CanOpen(t) {
			done.Strings = append(done.Strings, t)
		}
		roles[t] = role{leadsOn: true, isOnlyAbove: i >= starts, isContainer: t.Kind.IsList() && t.IEField() != nil}
		for _, parent := range parents[t] {
			leading.addAlone(parent)
		}
	}
	done.Path[len(done.Path)-1].roles = roles
}
