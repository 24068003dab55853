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

// maxNamedBit keeps a value such as {last} from taking gigabytes.
const maxNamedBit = 1 << 16

// distinctItems reports items that share a name or a number.
type distinctItems struct {
	names   map[string]bool
	numbers map[asn1.Int]string
}

func newDistinctItems() distinctItems {
	return distinctItems{map[string]bool{}, map[asn1.Int]string{}}
}

func (d distinctItems) add(errs *syntax.Errors, name syntax.Name, number asn1.Int) {
	if d.names[name.Text] {
		errs.Addf(name.Pos, "two items are called %s", name.Text)
	} else if other := d.numbers[number]; other != "" {
		errs.Addf(name.Pos, "%s and %s have the same number, %v", other, name.Text, number)
	}
	d.names[name.Text], d.numbers[number] = true, name.Text
}

func (c *checker) namedNumbers(s scope, t *schema.Type, items []syntax.Item) {
	if items == nil {
		return
	}
	distinct := newDistinctItems()
	for _, item := range items {
		v := c.value(s, c.integer, item.Number)
		if v != nil && t.Kind == schema.BitString {
			if _, ok := c.smallInteger(s, item.Number, "a bit's number", 0, maxNamedBit); !ok {
				continue
			}
		}
		if v != nil {
			distinct.add(c.errs, item.Name, v.Int())
			t.Named = append(t.Named, schema.NamedNumber{Name: item.Name.Text, Value: *v})
		}
	}
}

// enumerated numbers the items (X.680 20.3 to 20.6), and puts them in PER's order (X.691 14.1).
func (c *checker) enumerated(s scope, node *syntax.Type) *schema.Type {
	type numbered struct {
		name   string
		number int64
	}
	items := make([]numbered, len(node.Items))
	taken := map[int64]bool{}
	root := 0
	for i, item := range node.Items {
		items[i].name = item.Name.Text
		if !item.Addition {
			root++
		}
		if item.Number != nil {
			number, ok := c.smallInteger(s, item.Number, "an item's number", math.MinInt32, math.MaxUint32)
			if !ok {
				return c.invalid
			}
			items[i].number, taken[number] = number, taken[number] || !item.Addition
		}
	}
	if root == 0 {
		c.errs.Addf(node.Pos, "an ENUMERATED needs an item before any extension marker")
		return c.invalid
	}

	distinct := newDistinctItems()
	next := int64(0)
	for i, item := range node.Items {
		if item.Number == nil {
			for taken[next] {
				next++
			}
			items[i].number, taken[next] = next, true
		}
		distinct.add(c.errs, item.Name, asn1.NewInt(items[i].number))
		if i > root && items[i].number < items[i-1].number {
			c.errs.Addf(item.Name.Pos, "%s must have a greater number than %s, the addition before it", items[i].name, items[i-1].name)
		}
		if item.Addition {
			next = max(next, items[i].number+1)
		}
	}
	slices.SortStableFunc(items[:root], func(a, b numbered) int { return cmp.Compare(a.number, b.number) })

	t := c.newType(schema.Enumerated)
	t.Extensible = node.Extensible || s.module.Extensible
	t.Enum = &wire.Enumeration{Count: len(items), Root: root, Extensible: t.Extensible}
	names, plain := make([]string, len(items)), true
	for i, item := range items {
		names[i], t.Enum.Numbers = item.name, append(t.Enum.Numbers, item.number)
		plain = plain && item.number == int64(i)
	}
	t.Enum.Items = strings.Join(names, " ")
	if plain {
		t.Enum.Numbers = nil
	}
	return t
}
