package check

import (
	"slices"
	"strings"

	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/compiler/spelling"
	"github.com/busyhour/busyhour/internal/compiler/syntax"
)

// universalTags holds the tag of each kind that has a fixed one (X.680 8.6). The tag of a
// string depends on its character set. A CHOICE and an open type have none.
var universalTags = map[schema.Kind][]wire.Tag{
	schema.Boolean: {1}, schema.Integer: {2}, schema.BitString: {3}, schema.OctetString: {4}, schema.Null: {5},
	schema.OID: {6}, schema.Real: {9}, schema.Enumerated: {10}, schema.RelativeOID: {13},
	schema.Sequence: {16}, schema.SequenceOf: {16}, schema.Set: {17}, schema.SetOf: {17},
}

// keywordKinds gives the kind of each built-in type that the prelude does not define.
var keywordKinds = map[string]schema.Kind{
	"BOOLEAN": schema.Boolean, "INTEGER": schema.Integer, "BIT STRING": schema.BitString,
	"OCTET STRING": schema.OctetString, "NULL": schema.Null, "OBJECT IDENTIFIER": schema.OID, "REAL": schema.Real,
	"SEQUENCE": schema.Sequence, "SET": schema.Set, "CHOICE": schema.Choice,
}

// newType returns a type with a new body, and no constraints.
func (c *checker) newType(kind schema.Kind) *schema.Type {
	anySize := wire.Size{Max: wire.Unbounded}
	t := &schema.Type{Body: &schema.Body{Kind: kind}, Tags: universalTags[kind], Size: anySize, NonExtensibleSize: anySize}
	t.Origin = t
	c.addType(t)
	return t
}

func (c *checker) addType(t *schema.Type) {
	c.types = append(c.types, t)
	c.typeUnits = append(c.typeUnits, c.unit)
}

// derive returns a new type to which a name, a tag or a constraint can be added. It shares
// the body of base. It gets the constraints of base later, since they may not be resolved yet.
func (c *checker) derive(base *schema.Type) *schema.Type {
	t := &schema.Type{Body: base.Body, Base: base, Tags: base.Tags, Column: base.Column}
	c.addType(t)
	return t
}

// typeOrClass resolves notation that may be either, since the name of a class looks like that of a type.
func (c *checker) typeOrClass(s scope, node *syntax.Type) entity {
	if node.Form == syntax.Reference && node.Constraints == nil {
		e := c.resolve(s, node.Ref)
		switch e.(type) {
		case nil, *class, *schema.Type:
			return e
		}
	}
	return c.typ(s, node)
}

// typ resolves a type. After an error it returns c.invalid.
func (c *checker) typ(s scope, node *syntax.Type) *schema.Type {
	var t *schema.Type
	constraints := node.Constraints
	switch node.Form {
	case syntax.Builtin:
		t = c.builtin(s, node)
	case syntax.Enumerated:
		t = c.enumerated(s, node)
	case syntax.Constructed:
		t = c.constructed(s, node)
	case syntax.List:
		t = c.list(s, node)
	case syntax.Tagged:
		t = c.tagged(s, node)
	case syntax.Selection:
		t = c.selection(s, node)
	case syntax.InstanceOf:
		t, constraints = c.instanceOf(s, node)
	case syntax.Reference:
		t, constraints = c.referencedType(s, node)
		if t == nil {
			return c.invalid
		}
	}

	if t.Source == "" && t.Base == nil {
		t.Source = node.Source
	}
	return c.constrained(s, t, constraints)
}

// referencedType resolves a reference to a type, or returns nil after an error. It applies
// a table constraint, which needs the class that the reference names. It returns the
// constraints that are left.
func (c *checker) referencedType(s scope, node *syntax.Type) (*schema.Type, []*syntax.Set) {
	t := resolveAs[*schema.Type](c, s, node.Ref)
	constraints := node.Constraints
	if t == nil || node.Ref.Fields == nil || len(constraints) == 0 || !isTable(constraints[0]) {
		return t, constraints
	}

	cl, isClass := c.resolveName(s, node.Ref).(*class)
	if !isClass {
		return t, constraints
	}
	c.table(s, t, cl, node.Ref.Fields, constraints[0].Root)
	return t, constraints[1:]
}

// builtin resolves a type that is a keyword, and has no members.
func (c *checker) builtin(s scope, node *syntax.Type) *schema.Type {
	kind, simple := keywordKinds[node.Keyword]
	if !simple { // EMBEDDED PDV or CHARACTER STRING
		return c.preludeType(strings.ReplaceAll(node.Keyword, " ", "-"))
	}
	t := c.newType(kind)
	c.namedNumbers(s, t, node.Items)
	return t
}

// list resolves a SEQUENCE OF or SET OF. Its element is resolved by a task.
func (c *checker) list(s scope, node *syntax.Type) *schema.Type {
	kind := schema.SequenceOf
	if node.Keyword == "SET" {
		kind = schema.SetOf
	}
	t := c.newType(kind)
	t.Elem = c.invalid // until the task has run
	c.memberTasks[t.Body] = c.postpone(node.Pos, func() { t.Elem = c.typ(s, node.Elem) })
	return t
}

// ensureMembers resolves the members or the element of t now, if that is still to do.
// It reports false if t is invalid, or if they are needed for their own resolution.
func (c *checker) ensureMembers(t *schema.Type) bool {
	return t.Kind != schema.Invalid && c.force(c.memberTasks[t.Body])
}

// selection resolves "alternative < Choice" (X.680 30).
func (c *checker) selection(s scope, node *syntax.Type) *schema.Type {
	choice := c.typ(s, node.Elem)
	ok := c.ensureMembers(choice)
	if !ok {
		return c.invalid
	}
	if choice.Kind != schema.Choice {
		c.errs.Addf(node.Elem.Pos, "< selects from a CHOICE, but this is %v", choice.Kind)
		return c.invalid
	}
	if f := c.field(choice.Body, node.Selected); f != nil {
		return f.Type
	}
	return c.invalid
}

// field returns a member by name, or reports that there is none.
func (c *checker) field(body *schema.Body, name syntax.Name) *schema.Field {
	f := body.Field(name.Text)
	if f == nil {
		var names []string
		for _, f := range body.Fields {
			names = append(names, f.Name)
		}
		c.errs.Addf(name.Pos, "the %v has no member %s%s", body.Kind, name.Text, spelling.Suggest(name.Text, names))
	}
	return f
}

var tagClasses = map[string]wire.Tag{
	"UNIVERSAL": wire.Universal, "APPLICATION": wire.Application, "": wire.Context, "PRIVATE": wire.Private,
}

// tagged resolves "[n] Type". A tag without IMPLICIT or EXPLICIT follows the default of
// its module, where AUTOMATIC means implicit.
func (c *checker) tagged(s scope, node *syntax.Type) *schema.Type {
	base := c.typ(s, node.Elem)
	number, ok := c.smallInteger(s, node.Tag.Number, "a tag's number", 0, wire.MaxTagNumber)
	if !ok || base.Kind == schema.Invalid {
		return c.invalid
	}

	mode := node.Tag.Mode
	switch {
	case number == 0 && node.Tag.Class == "UNIVERSAL":
		c.errs.Addf(node.Pos, "[UNIVERSAL 0] is reserved for the end of contents")
	case mode == syntax.Implicit && len(base.Tags) == 0:
		c.errs.Addf(node.Pos, "IMPLICIT cannot apply to %v, which has no tag to replace; leave it out", base.Kind)
	case mode == syntax.Unstated && !isParameter(s, node.Elem):
		mode = s.module.Tagging
	}
	if len(base.Tags) >= syntax.MaxDepth {
		c.errs.Addf(node.Pos, "tags nest past the limit of %d levels", syntax.MaxDepth)
		return c.invalid
	}

	tag := tagClasses[node.Tag.Class] | wire.Tag(number)
	implicit := mode == syntax.Implicit || mode == syntax.Automatic
	return c.withTag(base, tag, implicit)
}

// isParameter reports whether node names a parameter. A tag on that is explicit whatever
// the default (X.680 31.2.7), because the argument might be a CHOICE.
func isParameter(s scope, node *syntax.Type) bool {
	if node.Form != syntax.Reference || node.Ref.Fields != nil {
		return false
	}
	_, ok := s.params[node.Ref.Name.Text]
	return ok
}

// withTag returns base with one more tag. An implicit tag replaces the outermost, if there is one.
func (c *checker) withTag(base *schema.Type, tag wire.Tag, implicit bool) *schema.Type {
	t := c.derive(base)
	kept := base.Tags
	if implicit && len(kept) > 0 {
		kept = kept[1:]
	}
	t.Tags = slices.Concat([]wire.Tag{tag}, kept)
	return t
}
