package check

import (
	"slices"
	"strings"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// This file splits a constraint into what encodings see and what codecs must test.

// narrow applies one more constraint to t. What an encoding can see goes into the bounds
// and the alphabet of t, and the rest into its checks, which quote source.
func narrow(t *schema.Type, k *schema.Constraint, source string) {
	switch {
	case t.Kind == schema.Integer:
		narrowRange(t, k)
	case t.Kind.HasSize():
		narrowSize(t, k)
	}
	if alphabet := visibleAlphabet(k); alphabet != nil {
		t.Alphabet = alphabetOfType(t).Intersect(alphabet)
	}
	if required := nonExtensible(k); !isFullyVisible(required) {
		addCheck(t, required, source)
	}
}

// narrowRange narrows the bounds of an INTEGER.
//
// Only the last constraint's extension marker counts (X.691 10.3.20). So in
// INTEGER (0..99) (0..7, ...) PER sees 0..7 with an extension bit, and could encode any
// number. The earlier 0..99 still holds, and so it becomes a check.
func narrowRange(t *schema.Type, k *schema.Constraint) {
	t.Range.Extensible = false
	t.Range = intersect(t.Range, visibleRange(k, schema.Within))
	if t.Range.Extensible {
		addCheck(t, within(t.NonExtensibleRange), t.NonExtensibleRange.String())
	} else {
		t.NonExtensibleRange = t.Range
	}
}

// narrowSize is like narrowRange, for the size of a string or a list.
func narrowSize(t *schema.Type, k *schema.Constraint) {
	t.Size.Extensible = false
	t.Size = toSize(intersect(toRange(t.Size), visibleRange(k, schema.Size)))
	if t.Size.Extensible {
		addCheck(t, sized(t.NonExtensibleSize), t.NonExtensibleSize.String())
	} else {
		t.NonExtensibleSize = t.Size
	}
}

// addCheck makes codecs test k, unless it is nil. Their errors quote source, on one line.
func addCheck(t *schema.Type, k *schema.Constraint, source string) {
	if k != nil {
		t.Checks = append(t.Checks, schema.Check{Constraint: k, Source: strings.Join(strings.Fields(source), " ")})
	}
}

// hasValues reports whether the bounds and the alphabet of t leave any value.
func hasValues(t *schema.Type) bool {
	emptyRange := t.Range.HasMin && t.Range.HasMax && t.Range.Min.Cmp(t.Range.Max) > 0
	emptySize := t.Size.Min > t.Size.Max
	emptyAlphabet := t.Alphabet != nil && len(t.Alphabet) == 0
	return !emptyRange && !emptySize && !emptyAlphabet
}

// visibleRange returns the range that PER sees in k (X.691 10.3.21). That is the range of
// values if leaf is [schema.Within], and of sizes if it is [schema.Size].
//
// The zero Range has no bounds, and stands for a part that PER does not see. One such
// part is what follows EXCEPT, which is under a Not here.
func visibleRange(k *schema.Constraint, leaf schema.Op) (r wire.Range) {
	switch {
	case k == nil:
	case k.Op == leaf && leaf == schema.Within:
		return k.Range
	case k.Op == leaf:
		return visibleRange(k.Operands[0], schema.Within)
	case k.Op == schema.Extensible:
		// The marker counts only if PER sees its root. That is so if the root has a bound,
		// and also for a plain MIN..MAX, which has none.
		r = visibleRange(k.Operands[0], leaf)
		r.Extensible = r.HasMin || r.HasMax || k.Operands[0].Op == leaf
	case k.Op == schema.And:
		for _, operand := range k.Operands {
			r = intersect(r, visibleRange(operand, leaf))
		}
	case k.Op == schema.Or:
		r = visibleRange(k.Operands[0], leaf)
		for _, operand := range k.Operands[1:] {
			r = enclose(r, visibleRange(operand, leaf))
		}
	}
	return r
}

// intersect returns the range that a and b have in common. It is extensible if either is.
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

// enclose returns the least range that holds both a and b, for a union. If PER does not
// see one part of a union, it sees none of it.
func enclose(a, b wire.Range) wire.Range {
	if a == (wire.Range{}) || b == (wire.Range{}) {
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

// toRange converts a size to a range, so that one arithmetic serves both.
func toRange(s wire.Size) wire.Range {
	r := wire.Range{Min: asn1.NewInt(int64(s.Min)), HasMin: true, Extensible: s.Extensible}
	if s.Max != wire.Unbounded {
		r.Max, r.HasMax = asn1.NewInt(int64(s.Max)), true
	}
	return r
}

// toSize is the reverse of toRange.
func toSize(r wire.Range) wire.Size {
	s := wire.Size{Min: clampSize(r.Min), Max: wire.Unbounded, Extensible: r.Extensible}
	if r.HasMax {
		s.Max = clampSize(r.Max)
	}
	return s
}

// clampSize fits a bound of a size into an int. A negative one becomes -1 and not 0,
// so that SIZE (-5) is still seen to have no values.
func clampSize(x asn1.Int) int {
	n, ok := x.Int64()
	if !ok {
		n = int64(x.Sign()) * wire.Unbounded
	}
	return int(max(-1, min(n, wire.Unbounded)))
}

// within returns the constraint that a number is in r, without r's extension marker.
func within(r wire.Range) *schema.Constraint {
	if !r.HasMin && !r.HasMax {
		return nil
	}
	r.Extensible = false
	return &schema.Constraint{Op: schema.Within, Range: r}
}

// sized is like within, for a size.
func sized(s wire.Size) *schema.Constraint {
	if s.Min == 0 && s.Max == wire.Unbounded {
		return nil
	}
	return unary(schema.Size, within(toRange(s)))
}

// nonExtensible returns the part of k that every value must meet. An extensible part
// allows any value, because a later version of the specification may add that value.
func nonExtensible(k *schema.Constraint) *schema.Constraint {
	if k == nil || k.Op == schema.Extensible {
		return nil
	}
	if k.Operands == nil {
		return k
	}

	operands := make([]*schema.Constraint, len(k.Operands))
	for i, operand := range k.Operands {
		operands[i] = nonExtensible(operand)
	}
	switch {
	case k.Op == schema.And:
		return allOf(operands...)
	case slices.Contains(operands, nil):
		return nil
	}
	return &schema.Constraint{Op: k.Op, Operands: operands, Field: k.Field}
}

// isFullyVisible reports whether bounds and an alphabet say all that k does, so that it needs no check.
func isFullyVisible(k *schema.Constraint) bool {
	if k == nil {
		return true
	}
	switch k.Op {
	case schema.Within, schema.From:
		return true
	case schema.Size, schema.And:
		return !slices.ContainsFunc(k.Operands, func(o *schema.Constraint) bool { return !isFullyVisible(o) })
	}
	return false
}

// ieeeFormats holds the limits within which OER sends a REAL of base 2 in an IEEE 754
// format (X.696 12.2, 12.3). The smaller format comes first.
var ieeeFormats = []struct {
	bits                     int
	maxMantissa              int64
	minExponent, maxExponent int64
}{
	{bits: 32, maxMantissa: 1<<24 - 1, minExponent: -149, maxExponent: 104},
	{bits: 64, maxMantissa: 1<<53 - 1, minExponent: -1074, maxExponent: 971},
}

// floatBits returns the size of the IEEE format that WITH COMPONENTS on a REAL selects, or 0.
func floatBits(k *schema.Constraint) int {
	if k == nil || k.Op != schema.And || !limitsMember(k, "base", 2, 2) {
		return 0
	}
	for _, f := range ieeeFormats {
		if limitsMember(k, "mantissa", -f.maxMantissa, f.maxMantissa) && limitsMember(k, "exponent", f.minExponent, f.maxExponent) {
			return f.bits
		}
	}
	return 0
}

// limitsMember reports whether an operand of k keeps the named member from least to most.
func limitsMember(k *schema.Constraint, name string, least, most int64) bool {
	return slices.ContainsFunc(k.Operands, func(o *schema.Constraint) bool {
		if o.Op != schema.Member || o.Field.Name != name {
			return false
		}
		r := visibleRange(nonExtensible(o.Operands[0]), schema.Within)
		return r.HasMin && r.HasMax && r.Min.Cmp(asn1.NewInt(least)) >= 0 && r.Max.Cmp(asn1.NewInt(most)) <= 0
	})
}
