package interpret

import (
	"slices"

	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// findHeights returns the height of each type within root. That is the depth of its shallowest value,
// or an estimate of it. A type with no values, such as one that needs a row of an empty
// table, is left out. Types may be recursive, so it repeats until no more heights are found.
func findHeights(root *schema.Type) map[*schema.Type]int {
	heights := map[*schema.Type]int{}
	types := schema.Reach(root)
	for changed := true; changed; {
		changed = false
		for _, t := range slices.Backward(types) {
			if _, done := heights[t]; done {
				continue
			}
			if height, ok := heightOf(t, heights); ok {
				heights[t] = height
				changed = true
			}
		}
	}
	return heights
}

// heightOf returns the height of t, if the heights known so far are enough to give one.
func heightOf(t *schema.Type, heights map[*schema.Type]int) (height int, ok bool) {
	switch {
	case t.Kind.HasSize() && t.Size.Min > maxValues:
		return 0, false
	case t.Kind == schema.Choice, t.IsSelected():
		for part := range t.Parts() {
			if h, known := heights[part]; known && (!ok || h < height) {
				height, ok = h, true
			}
		}
		return height + 1, ok
	case t.Kind.IsList() && t.Size.Min > 0:
		height, ok = heights[t.Elem]
		return height + 1, ok
	}
	for _, f := range t.Root {
		if f.Optional {
			continue
		}
		h, known := heights[f.Type]
		if !known {
			return 0, false
		}
		height = max(height, h+1)
	}
	return height, true
}
