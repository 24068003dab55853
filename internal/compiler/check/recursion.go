package check

import "github.com/busyhour/busyhour/internal/compiler/schema"

// markRecursive sets Recursive on the bodies that lie on a cycle. Only those need a
// decoder to count its depth.
func markRecursive(types []*schema.Type) {
	search := cycleSearch{index: make(map[*schema.Type]int, len(types))}
	for _, t := range types {
		if t.Base == nil && (t.Fields != nil || t.Elem != nil) {
			search.visit(t)
		}
	}
}

// A cycleSearch finds strongly connected components, by Tarjan's algorithm.
type cycleSearch struct {
	stack []*schema.Type       // the visited types whose component is not finished
	index map[*schema.Type]int // a visited type's place in the stack, or finished
}

// finished is the index of a type that has left the stack. It shares no cycle with a type that is still there.
const finished = -1

// visit searches from t. It returns the lowest index in the stack that t reaches, or finished.
func (s *cycleSearch) visit(t *schema.Type) (lowest int) {
	// Types that share a body have the same parts, so they are one node. But the parts of an
	// open type come from its table, which belongs to the type and not to its body.
	if !t.IsSelected() {
		t = t.Origin
	}
	if index, seen := s.index[t]; seen {
		return index
	}

	own := len(s.stack)
	s.index[t] = own
	s.stack = append(s.stack, t)

	lowest = own
	onCycle := false
	for part := range t.Parts() {
		reached := s.visit(part)
		if reached != finished {
			lowest = min(lowest, reached)
			onCycle = true
		}
	}
	// An open type needs no mark, since the constructed types on its cycle count the depth.
	t.Recursive = onCycle && t.Kind != schema.Open
	if lowest < own {
		return lowest
	}

	// Nothing from t on reaches an earlier type, so the component is finished.
	for _, member := range s.stack[own:] {
		s.index[member] = finished
	}
	s.stack = s.stack[:own]
	return finished
}
