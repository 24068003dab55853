package check

import (
	"slices"

	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/compiler/syntax"
)

// A value of EMBEDDED PDV or CHARACTER STRING is octets, with an identification that says
// how to read them. If constraints leave only one identification, PER may omit it, and
// send the octets alone. This file finds that case.

// isEmbedded reports whether t is an EMBEDDED PDV or a CHARACTER STRING.
func (c *checker) isEmbedded(t *schema.Type) bool {
	return t.Kind == schema.Sequence && c.isFromPrelude(t) && c.ensureMembers(t) && t.Fields[0].Name == "identification"
}

// embeddedComponents resolves WITH COMPONENTS on an embedded type. The constraint may name
// the descriptor, which is never sent and which the prelude therefore leaves out.
func (c *checker) embeddedComponents(s scope, t *schema.Type, e *syntax.Element) *schema.Constraint {
	sent := *e
	sent.Components = slices.DeleteFunc(slices.Clone(e.Components), func(component syntax.Component) bool {
		return component.Name.Text == "data-value-descriptor"
	})
	return c.components(s, t, &sent)
}

// predefinedIdentification returns the identification that PER leaves out of an embedded
// type, or nil (X.691 29.1, 31.1). It must be the only one possible, and "fixed" or "syntaxes".
func (c *checker) predefinedIdentification(t *schema.Type) *schema.Value {
	var constraints []*schema.Constraint
	for _, check := range t.Checks {
		constraints = append(constraints, check.Constraint)
	}
	v := c.onlyMemberValue(t.Fields[0], conjuncts(constraints))
	if v == nil {
		return nil
	}
	if name := v.Type.Fields[v.N()].Name; name != "fixed" && name != "syntaxes" {
		return nil
	}
	return v
}

// conjuncts returns the constraints with each intersection replaced by its operands.
func conjuncts(constraints []*schema.Constraint) (all []*schema.Constraint) {
	for _, k := range constraints {
		if k.Op == schema.And {
			all = append(all, conjuncts(k.Operands)...)
		} else {
			all = append(all, k)
		}
	}
	return all
}

// onlyMemberValue returns the one value that the constraints on a type leave to its member f, or nil.
func (c *checker) onlyMemberValue(f *schema.Field, constraints []*schema.Constraint) *schema.Value {
	var inner []*schema.Constraint
	for _, k := range constraints {
		if k.Op == schema.Member && k.Field == f {
			inner = append(inner, k.Operands...)
		}
	}
	return c.onlyValue(f.Type, conjuncts(inner))
}

// onlyValue returns the one value of t that meets the constraints, or nil. It knows only the types of an identification.
func (c *checker) onlyValue(t *schema.Type, constraints []*schema.Constraint) *schema.Value {
	for _, k := range constraints {
		if k.Op == schema.Equal {
			return k.Value
		}
	}

	// Otherwise each part must have only one value.
	hasMembers := c.ensureMembers(t)
	if !hasMembers {
		return nil
	}
	var fields []*schema.Field
	var alternative int64
	switch t.Kind {
	case schema.Null:
		return &schema.Value{Type: t}
	case schema.Sequence:
		fields = t.Fields
	case schema.Choice:
		fields = possibleAlternatives(t, constraints)
		if len(fields) != 1 {
			return nil
		}
		alternative = int64(fields[0].Index)
	default:
		return nil
	}

	var items []schema.Value
	for _, f := range fields {
		item := c.onlyMemberValue(f, constraints)
		if item == nil {
			return nil
		}
		items = append(items, *item)
	}
	return new(schema.ItemsValue(t, items, alternative))
}

// possibleAlternatives returns the alternatives of a CHOICE that PRESENT and ABSENT allow.
func possibleAlternatives(t *schema.Type, constraints []*schema.Constraint) []*schema.Field {
	return slices.DeleteFunc(slices.Clone(t.Fields), func(f *schema.Field) bool {
		return slices.ContainsFunc(constraints, func(k *schema.Constraint) bool {
			isAbsent := k.Op == schema.Not && k.Operands[0].Op == schema.Has && k.Operands[0].Field == f
			otherIsPresent := k.Op == schema.Has && k.Field != f
			return isAbsent || otherIsPresent
		})
	})
}
