package check

import (
	"math"
	"math/big"
	"slices"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/compiler/syntax"
)

// This file resolves the notation of constraints into trees of schema.Constraint.
//
// A nil tree allows every value. It stands for what a codec cannot test, such as
// CONSTRAINED BY, and also for a part that has an error.

// constrained returns base with more constraints. A task resolves them, because they may
// name values of the very type that is being defined.
func (c *checker) constrained(s scope, base *schema.Type, sets []*syntax.Set) *schema.Type {
	if len(sets) == 0 || base.Kind == schema.Invalid {
		return base
	}
	t := c.derive(base)
	c.constraintTasks[t] = c.postpone(sets[0].Pos, func() {
		c.ensureConstraints(base)
		inheritConstraints(t)
		for _, set := range sets {
			c.applyConstraint(s, t, set)
		}
		if c.isEmbedded(t) {
			t.Predefined = c.predefinedIdentification(t)
		}
	})
	return t
}

// ensureConstraints resolves the constraints of t now, with those that it inherits.
func (c *checker) ensureConstraints(t *schema.Type) {
	if own := c.constraintTasks[t]; own != nil {
		c.force(own)
	} else if t.Base != nil {
		c.ensureConstraints(t.Base)
		inheritConstraints(t)
	}
}

// inheritAllConstraints gives each type that has no constraints of its own those of its
// base. One pass is enough, because c.types has each type after its base.
func (c *checker) inheritAllConstraints() {
	for _, t := range c.types {
		if t.Base != nil && c.constraintTasks[t] == nil {
			inheritConstraints(t)
		}
	}
}

// inheritConstraints copies to t all that constraints have set in its base.
func inheritConstraints(t *schema.Type) {
	b := t.Base
	t.Range, t.NonExtensibleRange = b.Range, b.NonExtensibleRange
	t.Size, t.NonExtensibleSize = b.Size, b.NonExtensibleSize
	t.Alphabet = b.Alphabet
	t.FloatBits = b.FloatBits
	t.Checks = slices.Clip(b.Checks) // so that appending does not write into the base's array
	t.Contains = b.Contains
	t.Predefined = b.Predefined
	if t.Table == nil {
		t.Table = b.Table
	}
}

// applyConstraint applies one constraint in parentheses to t.
func (c *checker) applyConstraint(s scope, t *schema.Type, set *syntax.Set) {
	e := set.Root
	switch {
	case e == nil, e.Form == syntax.Unchecked:

	case e.Form == syntax.Contents:
		if !canContain(t) {
			c.errs.Addf(e.Pos, "CONTAINING applies to a BIT STRING or an OCTET STRING, not to %v", t.Kind)
		}
		if e.Type != nil {
			t.Contains = c.typ(s, e.Type)
		}

	case t.Kind == schema.Open && e.Form == syntax.Included:
		// This says what is inside, but the value is still sent as an open type.
		inside := c.typ(s, e.Type)
		if t.Table == nil {
			t.Contains = inside
		}

	default:
		failures := c.failures()
		narrow(t, c.constraint(s, t, set), set.Source)
		if !hasValues(t) && c.failures() == failures {
			c.errs.Addf(set.Pos, "this constraint leaves the type with no values")
		}
	}
}

// canContain reports whether CONTAINING applies to t.
func canContain(t *schema.Type) bool {
	return t.Kind == schema.BitString || t.Kind == schema.OctetString
}

// constraint resolves a set of values of t.
func (c *checker) constraint(s scope, t *schema.Type, set *syntax.Set) *schema.Constraint {
	root := c.element(s, t, set.Root)
	c.element(s, t, set.Additions) // only for its errors: an extensible constraint allows any value
	if set.Extensible {
		return unary(schema.Extensible, root)
	}
	return root
}

// unary applies an operator to one operand. A nil operand gives nil, even for Not: the
// opposite of what cannot be tested cannot be tested either.
func unary(op schema.Op, operand *schema.Constraint) *schema.Constraint {
	if operand == nil {
		return nil
	}
	return &schema.Constraint{Op: op, Operands: []*schema.Constraint{operand}}
}

// allOf returns the intersection of the operands. Those that allow everything drop out.
func allOf(operands ...*schema.Constraint) *schema.Constraint {
	operands = slices.DeleteFunc(operands, func(o *schema.Constraint) bool { return o == nil })
	switch len(operands) {
	case 0:
		return nil
	case 1:
		return operands[0]
	}
	return &schema.Constraint{Op: schema.And, Operands: operands}
}

// anyOf returns the union of the operands. If one allows everything, so does the union.
func anyOf(operands ...*schema.Constraint) *schema.Constraint {
	if slices.Contains(operands, nil) {
		return nil
	}
	return &schema.Constraint{Op: schema.Or, Operands: operands}
}

// element resolves one term of a constraint on t.
func (c *checker) element(s scope, t *schema.Type, e *syntax.Element) *schema.Constraint {
	if e == nil || t.Kind == schema.Invalid {
		return nil
	}
	var operands []*schema.Constraint
	for _, operand := range e.Operands {
		operands = append(operands, c.element(s, t, operand))
	}

	switch e.Form {
	case syntax.Union:
		return anyOf(operands...)
	case syntax.Intersection:
		return allOf(operands...)
	case syntax.Except:
		return allOf(operands[0], unary(schema.Not, operands[1]))
	case syntax.Parenthesized:
		return c.constraint(s, t, e.Inner)
	case syntax.Unchecked:
		return nil
	case syntax.Single:
		return equalTo(c.value(s, t, e.Value))
	case syntax.Included:
		return c.containedSubtype(s, t, e.Type)
	case syntax.Range:
		return c.valueRange(s, t, e)
	case syntax.WithComponents:
		return c.withComponents(s, t, e)
	}
	return c.kindSpecificElement(s, t, e)
}

// kindSpecificElement resolves the remaining terms, each of which applies to a few kinds of type.
func (c *checker) kindSpecificElement(s scope, t *schema.Type, e *syntax.Element) *schema.Constraint {
	switch {
	case e.Form == syntax.Size && t.Kind.HasSize():
		return unary(schema.Size, c.constraint(s, c.integer, e.Inner))
	case e.Form == syntax.From && t.Kind == schema.Text:
		if !e.Inner.Extensible { // X.691 10.3.11: PER does not see an extensible alphabet
			return &schema.Constraint{Op: schema.From, Alphabet: c.characters(s, t, e.Inner.Root)}
		}
	case e.Form == syntax.Pattern && t.Kind == schema.Text:
		return c.pattern(s, t, e.Value)
	case e.Form == syntax.WithComponent && t.Kind.IsList():
		ok := c.ensureMembers(t)
		if ok {
			return unary(schema.Each, c.innerConstraint(s, t.Elem, e.Inner))
		}
	case e.Form == syntax.Contents && canContain(t):
		if e.Type != nil {
			c.typ(s, e.Type) // only for its errors: within another constraint it does not change the type
		}
	default:
		c.reportInapplicable(t, e)
	}
	return nil
}

func (c *checker) reportInapplicable(t *schema.Type, e *syntax.Element) {
	c.errs.Addf(e.Pos, "this kind of constraint does not apply to %v", t.Kind)
}

// equalTo returns the constraint that allows only v, which is nil after an error. For an
// INTEGER that is a range, so that PER sees it.
func equalTo(v *schema.Value) *schema.Constraint {
	switch {
	case v == nil, v.Type.Kind == schema.Open:
		return nil
	case v.Type.Kind == schema.Integer:
		return within(wire.Range{Min: v.Int(), HasMin: true, Max: v.Int(), HasMax: true})
	}
	return &schema.Constraint{Op: schema.Equal, Value: v}
}

// containedSubtype resolves a type that is used as a constraint (X.680 51.3). It allows the
// values of that type. Its extensibility does not carry over.
func (c *checker) containedSubtype(s scope, t *schema.Type, node *syntax.Type) *schema.Constraint {
	other := c.typ(s, node)
	c.ensureConstraints(other)
	if other.Kind != t.Kind {
		if other.Kind != schema.Invalid && t.Kind != schema.Open {
			c.errs.Addf(node.Pos, "this is %v, so it cannot constrain %v", other.Kind, t.Kind)
		}
		return nil
	}

	all := []*schema.Constraint{within(other.Range), sized(other.Size)}
	if other.Kind == schema.Text {
		all = append(all, &schema.Constraint{Op: schema.From, Alphabet: alphabetOfType(other)})
	}
	// Checks point to members and items, so they hold only for a type of the same structure.
	hasStructure := other.Fields != nil || other.Elem != nil || other.Enum != nil
	if other.Body == t.Body || !hasStructure {
		for _, check := range other.Checks {
			all = append(all, check.Constraint)
		}
	}
	return allOf(all...)
}

// valueRange resolves low..high.
func (c *checker) valueRange(s scope, t *schema.Type, e *syntax.Element) *schema.Constraint {
	switch {
	case t.Kind == schema.Integer:
		var r wire.Range
		r.Min, r.HasMin = c.integerBound(s, t, e.Low, e.LowOpen, lowerBound)
		r.Max, r.HasMax = c.integerBound(s, t, e.High, e.HighOpen, upperBound)
		return &schema.Constraint{Op: schema.Within, Range: r}
	case t.Kind == schema.Real:
		low := c.realBound(s, t, e.Low, e.LowOpen, lowerBound)
		high := c.realBound(s, t, e.High, e.HighOpen, upperBound)
		return allOf(low, high)
	case t.Unsupported != nil: // TIME or DURATION, which has no codec anyway
	case t.Charset >= wire.Date && t.Charset <= wire.DateTime:
		c.errs.Addf(e.Pos, "a range of dates or times is not supported")
	default:
		c.reportInapplicable(t, e)
	}
	return nil
}

// A side is one end of a range. Its value is the direction from that end into the range.
type side int

const (
	lowerBound side = +1
	upperBound side = -1
)

// integerBound resolves one end of a range, and reports whether it limits anything.
// For MIN or MAX, node is nil. An open end, written with "<", is not in the range.
func (c *checker) integerBound(s scope, t *schema.Type, node *syntax.Value, open bool, end side) (asn1.Int, bool) {
	var n asn1.Int
	switch {
	case node != nil:
		v := c.value(s, t, node)
		if v == nil {
			return asn1.Int{}, false
		}
		n = v.Int()
	// MIN and MAX are the bounds that the type already has. They add something only if they are open.
	case open && end == lowerBound && t.Range.HasMin:
		n = t.Range.Min
	case open && end == upperBound && t.Range.HasMax:
		n = t.Range.Max
	default:
		return asn1.Int{}, false
	}

	if open {
		n = asn1.IntFromBig(new(big.Int).Add(n.Big(), big.NewInt(int64(end))))
	}
	return n, true
}

// realBound resolves one end of a range of REAL. An open end becomes the next float64 inside.
func (c *checker) realBound(s scope, t *schema.Type, node *syntax.Value, open bool, end side) *schema.Constraint {
	if node == nil {
		return nil
	}
	v := c.value(s, t, node)
	if v == nil {
		return nil
	}
	if open {
		v.SetFloat(math.Nextafter(v.Float(), math.Inf(int(end))))
	}
	if end == lowerBound {
		return &schema.Constraint{Op: schema.AtLeast, Value: v}
	}
	return &schema.Constraint{Op: schema.AtMost, Value: v}
}

// innerConstraint resolves a constraint on a member or an element of type t. It must not
// change t, which other types share. So it ignores the two constraints that work by
// changing a type: a table, and WITH COMPONENTS on a REAL.
func (c *checker) innerConstraint(s scope, t *schema.Type, set *syntax.Set) *schema.Constraint {
	isTableConstraint := t.Column != "" && isTable(set)
	isRealFormat := t.Kind == schema.Real && set.Root != nil && set.Root.Form == syntax.WithComponents
	if isTableConstraint || isRealFormat {
		return nil
	}
	return c.constraint(s, t, set)
}

// withComponents resolves WITH COMPONENTS on any type.
func (c *checker) withComponents(s scope, t *schema.Type, e *syntax.Element) *schema.Constraint {
	switch {
	case t.Kind == schema.Real:
		// It limits the mantissa, base and exponent. We use that only to choose OER's format.
		t.FloatBits = floatBits(c.components(s, c.preludeType("RealParts"), e))
	case c.isEmbedded(t):
		return c.embeddedComponents(s, t, e)
	case c.isExternal(t):
		// It names the members of another form than the one that is sent; see external.go.
	case t.Kind.IsRecord(), t.Kind == schema.Choice:
		return c.components(s, t, e)
	default:
		c.reportInapplicable(t, e)
	}
	return nil
}

// components resolves WITH COMPONENTS on a SEQUENCE, SET or CHOICE (X.680 51.8).
func (c *checker) components(s scope, t *schema.Type, e *syntax.Element) *schema.Constraint {
	ok := c.ensureMembers(t)
	if !ok {
		return nil
	}
	present := func(f *schema.Field) *schema.Constraint { return &schema.Constraint{Op: schema.Has, Field: f} }

	var all []*schema.Constraint
	listed := map[*schema.Field]bool{}
	for _, component := range e.Components {
		f := c.field(t.Body, component.Name)
		if f == nil {
			continue
		}
		listed[f] = true

		switch component.Presence {
		case "PRESENT":
			all = append(all, present(f))
		case "ABSENT":
			all = append(all, unary(schema.Not, present(f)))
		}
		if component.Constraint == nil {
			continue
		}
		inner := c.innerConstraint(s, f.Type, component.Constraint)
		if inner != nil {
			all = append(all, &schema.Constraint{Op: schema.Member, Field: f, Operands: []*schema.Constraint{inner}})
		}
	}

	// A list without "..." is complete: whatever it leaves out must be absent, if it can be.
	for _, f := range t.Fields {
		if !e.Partial && !listed[f] && (f.Optional || t.Kind == schema.Choice) {
			all = append(all, unary(schema.Not, present(f)))
		}
	}
	return allOf(all...)
}
