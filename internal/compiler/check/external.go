package check

import (
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/compiler/syntax"
)

// EXTERNAL has two forms. Values and constraints are written for its associated type
// (X.680 37.5), which is ExternalValue in the prelude. What is sent is an older SEQUENCE
// (X.690 8.18). The schema has only the form that is sent, so this file converts values to it.

// isExternal reports whether t is an EXTERNAL or an INSTANCE OF, which have the same tag.
func (c *checker) isExternal(t *schema.Type) bool {
	return t.Kind == schema.Sequence && c.isFromPrelude(t) && c.ensureMembers(t) &&
		(t.Fields[0].Name == "direct-reference" || t.Fields[0].Name == "type-id")
}

// isAssociatedValue reports whether t is EXTERNAL, and entries are a value of its associated type.
func (c *checker) isAssociatedValue(t *schema.Type, entries []syntax.Entry) bool {
	if len(entries) == 0 || entries[0][0].Form != syntax.Named {
		return false
	}
	return entries[0][0].Ref.Name.Text == "identification" && c.isExternal(t) && t.Field("encoding") != nil
}

// externalValue resolves a value of the associated type, and fills in v with the form that is sent.
func (c *checker) externalValue(s scope, v *schema.Value, node *syntax.Value) bool {
	associated := c.value(s, c.preludeType("ExternalValue"), node)
	if associated == nil {
		return false
	}
	member := func(of *schema.Value, name string) *schema.Value {
		return of.Member(of.Type.Field(name))
	}
	set := func(name string, to *schema.Value) {
		if to != nil {
			f := v.Type.Field(name)
			v.Items()[f.Index], _ = c.convert(to, f.Type)
		}
	}

	identification := member(associated, "identification")
	chosen := &identification.Items()[0]
	name := identification.Type.Fields[identification.N()].Name
	switch name {
	case "syntax":
		set("direct-reference", chosen)
	case "presentation-context-id":
		set("indirect-reference", chosen)
	case "context-negotiation":
		set("direct-reference", member(chosen, "transfer-syntax"))
		set("indirect-reference", member(chosen, "presentation-context-id"))
	default:
		c.errs.Addf(node.Pos, "an EXTERNAL is identified by syntax, presentation-context-id or context-negotiation, not by %s", name)
		return false
	}
	set("data-value-descriptor", member(associated, "data-value-descriptor"))

	// Of the three ways to send the data, octet-aligned takes any octets.
	encoding := v.Type.Field("encoding").Type
	c.ensureMembers(encoding)
	aligned := encoding.Field("octet-aligned")
	octets, _ := c.convert(member(associated, "data-value"), aligned.Type)
	set("encoding", new(schema.ItemsValue(encoding, []schema.Value{octets}, int64(aligned.Index))))
	return true
}
