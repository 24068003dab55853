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

	containers := map[*schema.Type]bool{}
	for i := 0; i < len(leading.types); i++ {
		t := leading.types[i]
		if interpret.CanOpen(t) {
			done.Strings = append(done.Strings, t)
		}
		containers[t] = t.IEField() != nil
		for _, parent := range parents[t] {
			leading.addAlone(parent)
		}
	}
	anyDepth := &done.Path[len(done.Path)-1]
	anyDepth.leadsOn, anyDepth.containers = leading.has, containers
}
