package gogen

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// maxChain is the greatest number of conditions in one chain of || or &&. Both gofmt and the Go
// compiler take more than linear time in the length of a chain.
const maxChain = 64

// chain returns the condition for a union or an intersection. A long union of integers becomes a
// binary search in a table. Any other long chain is split into groups in parentheses.
func (g *generator) chain(c *schema.Constraint, n *node, place string) string {
	if c.Op == schema.Or && len(c.Operands) > maxChain && n.goKind == goInt && n.base != "uint64" {
		if bounds, ok := mergedBounds(c.Operands); ok {
			return g.inRanges(bounds, place)
		}
	}

	var conditions []string
	seen := map[string]bool{}
	for _, operand := range c.Operands {
		condition := g.condition(operand, n, place)
		if !seen[condition] {
			seen[condition] = true
			conditions = append(conditions, condition)
		}
	}
	combine := and
	if c.Op == schema.Or {
		combine = or
	}
	for len(conditions) > maxChain {
		var groups []string
		for group := range slices.Chunk(conditions, maxChain) {
			groups = append(groups, combine(group))
		}
		conditions = groups
	}
	return combine(conditions)
}

// mergedBounds returns the first and the last integer of each interval in a union, in ascending
// order. Intervals that touch or overlap are merged. It reports false unless all the operands are
// ranges within int64.
func mergedBounds(operands []*schema.Constraint) (bounds []int64, ok bool) {
	type run struct{ first, last int64 }
	var runs []run
	for _, c := range operands {
		first, firstFits := c.Range.Min.Int64()
		last, lastFits := c.Range.Max.Int64()
		if c.Op != schema.Within || !firstFits || !lastFits {
			return nil, false
		}
		if !c.Range.HasMin {
			first = math.MinInt64
		}
		if !c.Range.HasMax {
			last = math.MaxInt64
		}
		if first <= last {
			runs = append(runs, run{first, last})
		}
	}
	slices.SortFunc(runs, func(a, b run) int { return cmp.Compare(a.first, b.first) })
	for _, r := range runs {
		end := len(bounds) - 1
		if end > 0 && (r.first <= bounds[end] || r.first-1 == bounds[end]) {
			bounds[end] = max(bounds[end], r.last)
		} else {
			bounds = append(bounds, r.first, r.last)
		}
	}
	return bounds, len(bounds) > 0
}

// inRangesSource is the function that searches the result of mergedBounds. A number is inside an
// interval if it is one of the bounds, or would be inserted at an odd position.
const inRangesSource = `
func %s(bounds []int64, x int64) bool {
	i, found := slices.BinarySearch(bounds, x)
	return found || i%%2 == 1
}
`

// inRanges returns the condition that the integer at place is in one of the intervals.
func (g *generator) inRanges(bounds []int64, place string) string {
	search, isNew := g.support.intern("inRanges", "")
	if isNew {
		g.support.code.raw(fmt.Sprintf(inRangesSource, search))
	}
	table := g.variable("ranges", fmt.Sprintf("%#v", bounds), "slices")
	return fmt.Sprintf("%s(%s, int64(%s))", search, table, place)
}
