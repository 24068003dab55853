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

// constrained returns base with constraints, which are resolved later.
func (c *checker) constrained(s scope, base *schema.Type, sets []*syntax.Set) *schema.Type {
	if len(sets) == 0 || base.Kind == schema.Invalid {
		return base
	}
	t := c.derive(base)
	c.constraints[t] = c.later(sets[0].Pos, func() {
		c.settle(base)
		inherit(t)
		for _, set := range sets {
			c.apply(s, t, set)
		}
		if c.isEmbedded(t) {
			t.Predefined = predefinedIdentification(t)
		}
	})
	return t
}

// settle resolves all the constraints of t now.
func (c *checker) settle(t *schema.Type) {
	switch step := c.constraints[t]; {
	case step != nil:
		c.force(step)
	case t.Base != nil:
		c.settle(t.Base)
		inherit(t)
	}
}

// inheritConstraints settles the types that have no constraints of their own.
func (c *checker) inheritConstraints() {
	for _, t := range c.types {
		if t.Base != nil && c.constraints[t] == nil {
			inherit(t)
		}
	}
}

func inherit(t *schema.Type) {
	b := t.Base
	t.Range, t.NonExtensibleRange, t.Size, t.NonExtensibleSize = b.Range, b.NonExtensibleRange, b.Size, b.NonExtensibleSize
	t.Alphabet, t.FloatBits, t.Checks, t.Contains = b.Alphabet, b.FloatBits, slices.Clip(b.Checks), b.Contains
	t.Predefined = b.Predefined
	if t.Table == nil {
		t.Table = b.Table
	}
}

func (c *checker) apply(s scope, t *schema.Type, set *syntax.Set) {
	switch e := set.Root; {
	case e == nil, e.Form == syntax.Unchecked:
	case e.Form == syntax.Contents:
		if t.Kind != schema.BitString && t.Kind != schema.OctetString {
			c.errs.Addf(e.Pos, "CONTAINING applies to a BIT STRING or an OCTET STRING, not to %v", t.Kind)
		}
		if e.Type != nil {
			t.Contains = c.typ(s, e.Type)
		}
	case t.Kind == schema.Open && e.Form == syntax.Included: // says what is inside, which is still sent as an open type
		inside := c.typ(s, e.Type)
		if t.Table == nil {
			t.Contains = inside
		}
	default:
		faults := c.faults()
		if !narrow(t, c.constraint(s, t, set), set.Source) && c.faults() == faults {
			c.errs.Addf(set.Pos, "this constraint leaves the type with no values")
		}
	}
}

// constraint resolves a set of values of t. What cannot be tested is nil, and so allows all.
func (c *checker) constraint(s scope, t *schema.Type, set *syntax.Set) *schema.Constraint {
	root := c.element(s, t, set.Root)
	c.element(s, t, set.Additions)
	if set.Extensible {
		return unary(schema.Extensible, root)
	}
	return root
}

func unary(op schema.Op, operand *schema.Constraint) *schema.Constraint {
	if operand == nil {
		return nil
	}
	return &schema.Constraint{Op: op, Operands: []*schema.Constraint{operand}}
}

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

func anyOf(operands ...*schema.Constraint) *schema.Constraint {
	if slices.Contains(operands, nil) {
		return nil
	}
	return &schema.Constraint{Op: schema.Or, Operands: operands}
}

func (c *checker) element(s scope, t *schema.Type, e *syntax.Element) *schema.Constraint {
	if e == nil || t.Kind == schema.Invalid {
		return nil
	}
	var operands []*schema.Constraint
	for _, operand := range e.Operands {
		operands = append(operands, c.element(s, t, operand))
	}
	switch {
	case e.Form == syntax.Union:
		return anyOf(operands...)
	case e.Form == syntax.Intersection:
		return allOf(operands...)
	case e.Form == syntax.Except:
		return allOf(operands[0], unary(schema.Not, operands[1]))
	case e.Form == syntax.Parenthesized:
		return c.constraint(s, t, e.Inner)
	case e.Form == syntax.Unchecked:
	case e.Form == syntax.Single:
		if v := c.value(s, t, e.Value); v != nil {
			return equalTo(v)
		}
	case e.Form == syntax.Included:
		return c.included(s, t, e.Type)
	case e.Form == syntax.Range && t.Kind == schema.Integer:
		return c.integerRange(s, t, e)
	case e.Form == syntax.Range && t.Kind == schema.Real:
		return allOf(c.realBound(s, t, schema.AtLeast, e.Low, e.LowOpen), c.realBound(s, t, schema.AtMost, e.High, e.HighOpen))
	case e.Form == syntax.Range && t.Unsupported != nil: // of a TIME or DURATION
	case e.Form == syntax.Range && t.Charset >= wire.Date && t.Charset <= wire.DateTime:
		c.errs.Addf(e.Pos, "a range of dates or times is not supported")
	case e.Form == syntax.Size && t.Kind.HasSize():
		return unary(schema.Size, c.constraint(s, c.integer, e.Inner))
	case e.Form == syntax.From && t.Kind == schema.Text:
		if !e.Inner.Extensible { // X.691 10.3.11
			return &schema.Constraint{Op: schema.From, Alphabet: c.characters(s, t, e.Inner.Root)}
		}
	case e.Form == syntax.Pattern && t.Kind == schema.Text:
		return c.pattern(s, t, e.Value)
	case e.Form == syntax.WithComponent && t.Kind.IsList():
		if c.complete(t) {
			return unary(schema.Each, c.innerConstraint(s, t.Elem, e.Inner))
		}
	case e.Form == syntax.WithComponents && t.Kind == schema.Real:
		t.FloatBits = floatBits(c.components(s, c.preludeType("RealParts"), e))
	case e.Form == syntax.WithComponents && c.isEmbedded(t):
		return c.embeddedComponents(s, t, e)
	case e.Form == syntax.WithComponents && (t.Kind.IsRecord() || t.Kind == schema.Choice):
		// A constraint on EXTERNAL names the members of another form than the one that is sent.
		if !c.isExternal(t) {
			return c.components(s, t, e)
		}
	case e.Form == syntax.Contents && (t.Kind == schema.BitString || t.Kind == schema.OctetString):
		if e.Type != nil {
			c.typ(s, e.Type)
		}
	default:
		c.errs.Addf(e.Pos, "this kind of constraint does not apply to %v", t.Kind)
	}
	return nil
}

func (c *checker) writtenByUser(t *schema.Type) bool {
	return c.members[t.Body].pos.File != c.prelude.Name.Pos.File
}

func equalTo(v *schema.Value) *schema.Constraint {
	switch v.Type.Kind {
	case schema.Integer:
		k := &schema.Constraint{Op: schema.Within}
		k.Range.Min, k.Range.Max, k.Range.HasMin, k.Range.HasMax = v.Int(), v.Int(), true, true
		return k
	case schema.Open:
		return nil
	}
	return &schema.Constraint{Op: schema.Equal, Value: v}
}

// included resolves a contained subtype (X.680 51.3), whose extensibility does not carry over.
func (c *checker) included(s scope, t *schema.Type, node *syntax.Type) *schema.Constraint {
	other := c.typ(s, node)
	c.settle(other)
	if other.Kind != t.Kind && other.Kind != schema.Invalid && t.Kind != schema.Open {
		c.errs.Addf(node.Pos, "this is %v, so it cannot constrain %v", other.Kind, t.Kind)
	}
	if other.Kind != t.Kind {
		return nil
	}
	all := []*schema.Constraint{within(other.Range), sized(other.Size)}
	if other.Kind == schema.Text {
		all = append(all, &schema.Constraint{Op: schema.From, Alphabet: alphabetOfType(other)})
	}
	// Checks name members and items, so they hold only for the same structure.
	if other.Body == t.Body || other.Fields == nil && other.Elem == nil && other.Enum == nil {
		for _, check := range other.Checks {
			all = append(all, check.Constraint)
		}
	}
	return allOf(all...)
}

func (c *checker) integerRange(s scope, t *schema.Type, e *syntax.Element) *schema.Constraint {
	k := &schema.Constraint{Op: schema.Within}
	bound := func(node *syntax.Value, open bool, parent asn1.Int, hasParent bool, inward int64) (asn1.Int, bool) {
		n, has := parent, hasParent && open
		if node != nil {
			v := c.value(s, t, node)
			has = v != nil
			if has {
				n = v.Int()
			}
		}
		if open {
			n = asn1.IntFromBig(new(big.Int).Add(n.Big(), big.NewInt(inward)))
		}
		if !has {
			return asn1.Int{}, false
		}
		return n, true
	}
	k.Range.Min, k.Range.HasMin = bound(e.Low, e.LowOpen, t.Range.Min, t.Range.HasMin, +1)
	k.Range.Max, k.Range.HasMax = bound(e.High, e.HighOpen, t.Range.Max, t.Range.HasMax, -1)
	return k
}

func (c *checker) realBound(s scope, t *schema.Type, op schema.Op, node *syntax.Value, open bool) *schema.Constraint {
	if node == nil {
		return nil
	}
	v := c.value(s, t, node)
	if v == nil {
		return nil
	}
	if inward := math.Inf(1); open {
		if op == schema.AtMost {
			inward = -inward
		}
		v.SetFloat(math.Nextafter(v.Float(), inward))
	}
	return &schema.Constraint{Op: op, Value: v}
}

// innerConstraint resolves a constraint on a member or element, without changing its type.
func (c *checker) innerConstraint(s scope, t *schema.Type, set *syntax.Set) *schema.Constraint {
	if t.Column != "" && isTable(set) || t.Kind == schema.Real && set.Root != nil && set.Root.Form == syntax.WithComponents {
		return nil
	}
	return c.constraint(s, t, set)
}

// components resolves WITH COMPONENTS (X.680 51.8).
func (c *checker) components(s scope, t *schema.Type, e *syntax.Element) *schema.Constraint {
	if !c.complete(t) {
		return nil
	}
	var all []*schema.Constraint
	listed := map[*schema.Field]bool{}
	has := func(f *schema.Field) *schema.Constraint { return &schema.Constraint{Op: schema.Has, Field: f} }
	for _, component := range e.Components {
		f := c.field(t.Body, component.Name)
		if f == nil {
			continue
		}
		listed[f] = true
		switch component.Presence {
		case "PRESENT":
			all = append(all, has(f))
		case "ABSENT":
			all = append(all, unary(schema.Not, has(f)))
		}
		if component.Constraint != nil {
			if k := unary(schema.Member, c.innerConstraint(s, f.Type, component.Constraint)); k != nil {
				k.Field = f
				all = append(all, k)
			}
		}
	}
	for _, f := range t.Fields {
		if !e.Partial && !listed[f] && (f.Optional || t.Kind == schema.Choice) {
			all = append(all, unary(schema.Not, has(f)))
		}
	}
	return allOf(all...)
}
