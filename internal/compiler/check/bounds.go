package check

import (
	"slices"
	"strings"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// narrow applies one more constraint to t: what an encoding can see goes into
// its bounds and alphabet, and the rest into its checks. It reports whether
// any value is left.
func narrow(t *schema.Type, k *schema.Constraint, source string) bool {
	addCheck := func(k *schema.Constraint, source string) {
		if k != nil {
			t.Checks = append(t.Checks, schema.Check{Constraint: k, Source: strings.Join(strings.Fields(source), " ")})
		}
	}
	// X.691 10.3.20: only the last constraint's extension marker counts.
	switch {
	case t.Kind == schema.Integer:
		t.Range.Extensible = false
		t.Range = intersect(t.Range, hull(k, schema.Within))
		if t.Range.Extensible {
			addCheck(within(t.NonExtensibleRange), t.NonExtensibleRange.String())
		} else {
			t.NonExtensibleRange = t.Range
		}
	case t.Kind.HasSize():
		t.Size.Extensible = false
		t.Size = toSize(intersect(toRange(t.Size), hull(k, schema.Size)))
		if t.Size.Extensible {
			addCheck(sized(t.NonExtensibleSize), t.NonExtensibleSize.String())
		} else {
			t.NonExtensibleSize = t.Size
		}
	}
	if alphabet := visibleAlphabet(k); alphabet != nil {
		t.Alphabet = alphabetOfType(t).Intersect(alphabet)
	}
	k = firm(k)
	if !isVisible(k) {
		addCheck(k, source)
	}
	r := t.Range
	return (!r.HasMin || !r.HasMax || r.Min.Cmp(r.Max) <= 0) && t.Size.Min <= t.Size.Max && (t.Alphabet == nil || len(t.Alphabet) > 0)
}

// hull returns the range of values (leaf is Within) or of sizes (leaf is Size)
// that PER sees in a constraint (X.691 10.3.21).
func hull(k *schema.Constraint, leaf schema.Op) (r wire.Range) {
	switch {
	case k == nil:
	case k.Op == leaf && leaf == schema.Within:
		return k.Range
	case k.Op == leaf:
		return hull(k.Operands[0], schema.Within)
	case k.Op == schema.Extensible:
		r = hull(k.Operands[0], leaf)
		r.Extensible = r.HasMin || r.HasMax || k.Operands[0].Op == leaf
	case k.Op == schema.And:
		for _, operand := range k.Operands {
			r = intersect(r, hull(operand, leaf))
		}
	case k.Op == schema.Or:
		r = hull(k.Operands[0], leaf)
		for _, operand := range k.Operands[1:] {
			r = span(r, hull(operand, leaf))
		}
	}
	return r
}

func intersect(a, b wire.Range) wire.Range {
	if b.HasMin && (!a.HasMin || b.Min.Cmp(a.Min) > 0) {
		a.Min, a.HasMin = b.Min, true
	}
	if b.HasMax && (!a.HasMax || b.Max.Cmp(a.Max) < 0) {
		a.Max, a.HasMax = b.Max, true
	}
	a.Extensible = a.Extensible || b.Extensible
	return a
}

// span returns the least range that holds both.
func span(a, b wire.Range) wire.Range {
	if a == (wire.Range{}) || b == (wire.Range{}) { // a part that PER does not see hides the whole
		return wire.Range{}
	}
	if a.HasMin && (!b.HasMin || b.Min.Cmp(a.Min) < 0) {
		a.Min, a.HasMin = b.Min, b.HasMin
	}
	if a.HasMax && (!b.HasMax || b.Max.Cmp(a.Max) > 0) {
		a.Max, a.HasMax = b.Max, b.HasMax
	}
	a.Extensible = a.Extensible || b.Extensible
	return a
}

func toRange(s wire.Size) wire.Range {
	r := wire.Range{Min: asn1.NewInt(int64(s.Min)), HasMin: true, Extensible: s.Extensible}
	if s.Max != wire.Unbounded {
		r.Max, r.HasMax = asn1.NewInt(int64(s.Max)), true
	}
	return r
}

func toSize(r wire.Range) wire.Size {
	clamp := func(x asn1.Int) int {
		n, ok := x.Int64()
		if !ok {
			n = int64(x.Sign()) * wire.Unbounded
		}
		return int(max(-1, min(n, wire.Unbounded)))
	}
	s := wire.Size{Min: clamp(r.Min), Max: wire.Unbounded, Extensible: r.Extensible}
	if r.HasMax {
		s.Max = clamp(r.Max)
	}
	return s
}

func within(r wire.Range) *schema.Constraint {
	r.Extensible = false
	if !r.HasMin && !r.HasMax {
		return nil
	}
	return &schema.Constraint{Op: schema.Within, Range: r}
}

func sized(s wire.Size) *schema.Constraint {
	if s.Min == 0 && s.Max == wire.Unbounded {
		return nil
	}
	return unary(schema.Size, within(toRange(s)))
}

// firm returns what every value must meet: k, less its extensible parts.
func firm(k *schema.Constraint) *schema.Constraint {
	if k == nil || k.Op == schema.Extensible {
		return nil
	}
	if k.Operands == nil {
		return k
	}
	operands := make([]*schema.Constraint, len(k.Operands))
	for i, operand := range k.Operands {
		operands[i] = firm(operand)
	}
	switch {
	case k.Op == schema.And:
		return allOf(operands...)
	case slices.Contains(operands, nil):
		return nil
	}
	return &schema.Constraint{Op: k.Op, Operands: operands, Field: k.Field}
}

// isVisible reports whether bounds and an alphabet say all that k does.
func isVisible(k *schema.Constraint) bool {
	if k == nil {
		return true
	}
	switch k.Op {
	case schema.Within, schema.From:
		return true
	case schema.Size, schema.And:
		return !slices.ContainsFunc(k.Operands, func(o *schema.Constraint) bool { return !isVisible(o) })
	}
	return false
}

// floatBits recognizes the constraints that make OER send a REAL in IEEE 754 form (X.696 12.2, 12.3).
func floatBits(k *schema.Constraint) int {
	if k == nil || k.Op != schema.And {
		return 0
	}
	fits := func(member string, least, most int64) bool {
		return slices.ContainsFunc(k.Operands, func(o *schema.Constraint) bool {
			if o.Op != schema.Member || o.Field.Name != member {
				return false
			}
			r := hull(firm(o.Operands[0]), schema.Within)
			return r.HasMin && r.HasMax && r.Min.Cmp(asn1.NewInt(least)) >= 0 && r.Max.Cmp(asn1.NewInt(most)) <= 0
		})
	}
	switch {
	case !fits("base", 2, 2):
	case fits("mantissa", 1-1<<24, 1<<24-1) && fits("exponent", -149, 104):
		return 32
	case fits("mantissa", 1-1<<53, 1<<53-1) && fits("exponent", -1074, 971):
		return 64
	}
	return 0
}
