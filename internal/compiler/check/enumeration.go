package check

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/compiler/syntax"
)

// maxNamedBit is the highest number of a named bit. It keeps a value such as {last}
// from taking gigabytes.
const maxNamedBit = 1 << 16

// distinctItems reports the items of one type that share a name or a number.
type distinctItems struct {
	names   map[string]bool
	numbers map[asn1.Int]string
}

func newDistinctItems() distinctItems {
	return distinctItems{names: map[string]bool{}, numbers: map[asn1.Int]string{}}
}

func (d distinctItems) add(errs *syntax.Errors, name syntax.Name, number asn1.Int) {
	if d.names[name.Text] {
		errs.Addf(name.Pos, "two items are called %s", name.Text)
	} else if other := d.numbers[number]; other != "" {
		errs.Addf(name.Pos, "%s and %s have the same number, %v", other, name.Text, number)
	}
	d.names[name.Text] = true
	d.numbers[number] = name.Text
}

// namedNumbers gives an INTEGER its named numbers, or a BIT STRING its named bits.
func (c *checker) namedNumbers(s scope, t *schema.Type, items []syntax.Item) {
	if items == nil {
		return
	}
	distinct := newDistinctItems()
	for _, item := range items {
		v := c.value(s, c.integer, item.Number)
		ok := v != nil
		if ok && t.Kind == schema.BitString {
			_, ok = c.smallInteger(s, item.Number, "a bit's number", 0, maxNamedBit)
		}
		if ok {
			distinct.add(c.errs, item.Name, v.Int())
			t.Named = append(t.Named, schema.NamedNumber{Name: item.Name.Text, Value: *v})
		}
	}
}

// An enumItem is an item of an ENUMERATED, with its number.
type enumItem struct {
	name   string
	number int64
}

// enumerated resolves an ENUMERATED. PER sends the index of an item, among the root
// items in order of number and then the additions (X.691 14.1). So they are kept in that order.
func (c *checker) enumerated(s scope, node *syntax.Type) *schema.Type {
	items, ok := c.writtenNumbers(s, node.Items)
	if !ok {
		return c.invalid
	}
	root := slices.IndexFunc(node.Items, func(item syntax.Item) bool { return item.Addition })
	if root < 0 {
		root = len(items)
	}
	if root == 0 {
		c.errs.Addf(node.Pos, "an ENUMERATED needs an item before any extension marker")
		return c.invalid
	}

	c.assignNumbers(items, node.Items, root)
	slices.SortStableFunc(items[:root], func(a, b enumItem) int { return cmp.Compare(a.number, b.number) })

	t := c.newType(schema.Enumerated)
	t.Extensible = node.Extensible || s.module.Extensible
	t.Enum = newEnumeration(items, root, t.Extensible)
	return t
}

// writtenNumbers returns the items with the numbers that are written. The others have zero.
func (c *checker) writtenNumbers(s scope, nodes []syntax.Item) (items []enumItem, ok bool) {
	items = make([]enumItem, len(nodes))
	for i, node := range nodes {
		items[i].name = node.Name.Text
		if node.Number == nil {
			continue
		}
		items[i].number, ok = c.smallInteger(s, node.Number, "an item's number", math.MinInt32, math.MaxUint32)
		if !ok {
			return nil, false
		}
	}
	return items, true
}

// assignNumbers numbers the items that have no written number, and checks all the numbers
// (X.680 20.3 to 20.6). Such an item gets the least number that the root does not use.
// Additions must also be in ascending order.
func (c *checker) assignNumbers(items []enumItem, nodes []syntax.Item, root int) {
	taken := map[int64]bool{}
	for i, node := range nodes[:root] {
		if node.Number != nil {
			taken[items[i].number] = true
		}
	}

	distinct := newDistinctItems()
	next := int64(0)
	for i, node := range nodes {
		item := &items[i]
		if node.Number == nil {
			for taken[next] {
				next++
			}
			item.number = next
			taken[next] = true
		}
		if node.Addition {
			next = max(next, item.number+1)
		}

		distinct.add(c.errs, node.Name, asn1.NewInt(item.number))
		if i > root && item.number < items[i-1].number {
			c.errs.Addf(node.Name.Pos, "%s must have a greater number than %s, the addition before it", item.name, items[i-1].name)
		}
	}
}

// newEnumeration describes the items for the codecs. It leaves the numbers out if each
// equals its index, as they usually do.
func newEnumeration(items []enumItem, root int, extensible bool) *wire.Enumeration {
	var names []string
	var numbers []int64
	numbersAreIndexes := true
	for i, item := range items {
		names = append(names, item.name)
		numbers = append(numbers, item.number)
		numbersAreIndexes = numbersAreIndexes && item.number == int64(i)
	}
	if numbersAreIndexes {
		numbers = nil
	}
	return &wire.Enumeration{Items: strings.Join(names, " "), Numbers: numbers, Count: len(items), Root: root, Extensible: extensible}
}
