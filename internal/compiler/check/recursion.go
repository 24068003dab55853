package check

import "github.com/busyhour/busyhour/internal/compiler/schema"

// markRecursive finds the bodies that lie on a cycle, by Tarjan's algorithm.
// Only those need a decoder to count its depth.
func markRecursive(types []*schema.Type) {
	const finished = -1
	order := make(map[*schema.Type]int, len(types))
	var stack []*schema.Type
	var visit func(*schema.Type) (lowest int)
	visit = func(t *schema.Type) int {
		if !t.IsSelected() {
			t = t.Origin
		}
		if n, seen := order[t]; seen {
			return n
		}
		at := len(stack)
		order[t], stack = at, append(stack, t)
		lowest, cyclic := at, false
		for part := range t.Parts() {
			if n := visit(part); n != finished {
				lowest, cyclic = min(lowest, n), true
			}
		}
		t.Recursive = cyclic && t.Kind != schema.Open
		if lowest < at {
			return lowest
		}
		for _, member := range stack[at:] {
			order[member] = finished
		}
		stack = stack[:at]
		return finished
	}
	for _, t := range types {
		if t.Base == nil && (t.Fields != nil || t.Elem != nil) {
			visit(t)
		}
	}
}
