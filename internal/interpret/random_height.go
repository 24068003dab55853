package interpret

import (
	"slices"

	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// measure returns the least depth of a value of each type within root. A type
// with no values, such as one that needs a row of an empty table, is left out.
func measure(root *schema.Type) map[*schema.Type]int {
	heights := map[*schema.Type]int{}
	types := schema.Reach(root)
	for changed := true; changed; {
		changed = false
		for _, t := range slices.Backward(types) {
			if _, done := heights[t]; !done {
				if height, ok := heightOf(t, heights); ok {
					heights[t], changed = height, true
				}
			}
		}
	}
	return heights
}

func heightOf(t *schema.Type, heights map[*schema.Type]int) (height int, ok bool) {
	switch {
	case t.Kind.HasSize() && t.Size.Min > mostValues:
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
		if h, known := heights[f.Type]; !f.Optional && !known {
			return 0, false
		} else if !f.Optional {
			height = max(height, h+1)
		}
	}
	return height, true
}
