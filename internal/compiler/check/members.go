package check

import (
	"cmp"
	"slices"

	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/compiler/syntax"
)

// A writtenField is the notation behind a field.
//
// COMPONENTS OF resolves that notation again, and does not copy the field. The copy may
// get another automatic tag, and an @key in it must find the member of the new type.
type writtenField struct {
	member  *syntax.Member
	scope   scope
	autoTag wire.Tag // zero for none
}

// constructed resolves a SEQUENCE, SET or CHOICE. Its members are resolved by a task.
func (c *checker) constructed(s scope, node *syntax.Type) *schema.Type {
	t := c.newType(keywordKinds[node.Keyword])
	t.Extensible = node.Extensible || s.module.Extensible
	c.memberTasks[t.Body] = c.postpone(node.Pos, func() { c.resolveFields(s.within(t.Body), t.Body, node) })

	// The tags of a member that is an untagged CHOICE are those of its alternatives,
	// so they are known only when every type has its members.
	c.atEnd(func() {
		c.checkDistinctTags(t.Body)
		c.checkFinite(t.Body)
		c.splitRootAndAdditions(t.Body, node.Pos)
		orderFields(t.Body)
	})
	return t
}

// resolveFields gives body its fields, with their types and tags.
func (c *checker) resolveFields(s scope, body *schema.Body, node *syntax.Type) {
	written := c.declareFields(s, body, node)

	// X.680 25.3: one written tag turns automatic tagging off. Tags in what
	// COMPONENTS OF brings in do not count.
	hasWrittenTag := slices.ContainsFunc(node.Members, func(m *syntax.Member) bool {
		return !m.ComponentsOf && m.Type.Form == syntax.Tagged
	})
	if s.module.Tagging == syntax.Automatic && !hasWrittenTag {
		assignAutomaticTags(body.Fields, written)
	}

	for i, f := range body.Fields {
		c.resolveField(f, written[i])
	}
}

// declareFields gives body its fields, still without types, and returns the notation of each.
func (c *checker) declareFields(s scope, body *schema.Body, node *syntax.Type) (written []writtenField) {
	names := map[string]bool{}
	for _, m := range node.Members {
		expanded := []writtenField{{member: m, scope: s}}
		if m.ComponentsOf {
			expanded = c.componentsOf(s, body.Kind, m)
		}

		for _, w := range expanded {
			name := w.member.Name.Text
			if names[name] {
				c.errs.Addf(m.Name.Pos, "two members are called %s", name)
				continue
			}
			names[name] = true
			written = append(written, w)

			// Whether it is an addition depends on where m stands, and not on where w came from.
			body.Fields = append(body.Fields, &schema.Field{
				Name:     name,
				Index:    len(body.Fields),
				Optional: w.member.Optional || w.member.Default != nil,
				Addition: m.Addition,
				Trailing: m.Trailing,
				Group:    m.Group,
			})
		}
	}
	return written
}

// assignAutomaticTags numbers the fields from [0]. The root is numbered first, on both
// sides of the additions (X.680 25.10).
func assignAutomaticTags(fields []*schema.Field, written []writtenField) {
	next := wire.Context
	for _, additions := range []bool{false, true} {
		for i, f := range fields {
			if f.Addition == additions {
				written[i].autoTag = next
				next++
			}
		}
	}
}

// resolveField gives f its type, and postpones its default.
func (c *checker) resolveField(f *schema.Field, w writtenField) {
	c.written[f] = w
	f.Type = c.typ(w.scope, w.member.Type)
	if w.autoTag != 0 {
		implicit := !isParameter(w.scope, w.member.Type)
		f.Type = c.withTag(f.Type, w.autoTag, implicit)
	}

	node := w.member.Default
	if node == nil {
		return
	}
	// The default may be a value of the very type whose members are being resolved.
	c.postpone(node.Pos, func() {
		f.Default = c.value(w.scope, f.Type, node)
		if f.Default != nil {
			// A default is never sent, so the encodings are clear even if it breaks a constraint.
			c.checkValueAtEnd(node.Pos, f.Default, c.errs.Toleratef)
		}
	})
}

// componentsOf returns the root members of the type that m names (X.680 25.5).
func (c *checker) componentsOf(s scope, kind schema.Kind, m *syntax.Member) (included []writtenField) {
	source := c.typ(s, m.Type)
	ok := c.ensureMembers(source)
	if !ok {
		return nil
	}
	if source.Kind != kind {
		c.errs.Addf(m.Type.Pos, "COMPONENTS OF needs a %v here, but this is %v", kind, source.Kind)
		return nil
	}

	for _, f := range source.Fields {
		if !f.Addition {
			// The member keeps its own module and parameters, but it now stands in the including type.
			w := c.written[f]
			w.scope.enclosing = s.enclosing[len(s.enclosing)-1:]
			included = append(included, w)
		}
	}
	return included
}

// splitRootAndAdditions fills body.Root and body.Additions. The members of a [[ ]] group
// make one addition, except in a CHOICE, where a group means nothing to an encoding.
func (c *checker) splitRootAndAdditions(body *schema.Body, pos syntax.Pos) {
	for _, f := range body.Fields {
		last := len(body.Additions) - 1
		grouped := f.Group != 0 && body.Kind != schema.Choice
		switch {
		case !f.Addition:
			body.Root = append(body.Root, f)
		case grouped && last >= 0 && body.Additions[last].Fields[0].Group == f.Group:
			body.Additions[last].Fields = append(body.Additions[last].Fields, f)
		default:
			body.Additions = append(body.Additions, schema.Addition{Fields: []*schema.Field{f}, Group: grouped})
		}
	}
	if body.Kind == schema.Choice && body.Root == nil {
		c.errs.Addf(pos, "a CHOICE needs an alternative before any extension marker")
	}
}

// orderFields puts the fields in the orders that PER and BER use. A SEQUENCE keeps the
// order written. A SET or CHOICE goes by tag (X.691 21.1, 23.2).
func orderFields(body *schema.Body) {
	if body.Kind != schema.Sequence {
		byTag := func(a, b *schema.Field) int { return cmp.Compare(a.Type.LeastTag(), b.Type.LeastTag()) }
		slices.SortStableFunc(body.Root, byTag)
		body.Leading = slices.SortedStableFunc(slices.Values(body.Fields), byTag)
		return
	}

	body.Leading = body.Fields
	if i := slices.IndexFunc(body.Fields, func(f *schema.Field) bool { return f.Trailing }); i >= 0 {
		body.Leading = body.Fields[:i]
		body.Trailing = body.Fields[i:]
	}
}

// checkDistinctTags reports members that BER could not tell apart (X.680 25.6, 27.3, 29.3).
//
// In a SET or CHOICE all tags must differ. In a SEQUENCE only those of a run of optional
// members must, together with the member that follows the run.
func (c *checker) checkDistinctTags(body *schema.Body) {
	owners := map[wire.Tag]*schema.Field{}
	for _, f := range body.Fields {
		tags, _ := f.Type.FirstTags()
		for _, tag := range tags {
			if other := owners[tag]; other != nil && other != f {
				c.errs.Addf(c.written[f].member.Name.Pos, "%s and %s both have the tag %v, so a decoder cannot tell them apart",
					other.Name, f.Name, tag)
			}
			owners[tag] = f
		}
		if body.Kind == schema.Sequence && !f.Optional {
			clear(owners)
		}
	}
}

// checkFinite reports two kinds of type that hold themselves without end. One is a record
// that holds itself through mandatory members, and so has no values. The other is a CHOICE
// that is an untagged alternative of itself, and so has no first tag.
func (c *checker) checkFinite(body *schema.Body) {
	seen := map[*schema.Body]bool{}
	var fieldLeadingBack func(*schema.Body) *schema.Field
	fieldLeadingBack = func(outer *schema.Body) *schema.Field {
		for _, f := range outer.Fields {
			inner := f.Type.Body
			mandatory := outer.Kind.IsRecord() && inner.Kind.IsRecord() && !f.Optional && !f.Addition
			untagged := outer.Kind == schema.Choice && inner.Kind == schema.Choice && len(f.Type.Tags) == 0
			if !mandatory && !untagged || seen[inner] {
				continue
			}
			seen[inner] = true
			if inner == body || fieldLeadingBack(inner) != nil {
				return f
			}
		}
		return nil
	}

	f := fieldLeadingBack(body)
	if f == nil {
		return
	}
	remedy := "make it OPTIONAL"
	if body.Kind == schema.Choice {
		remedy = "give it a tag"
	}
	c.errs.Addf(c.written[f].member.Name.Pos, "through %s this type holds itself without end; %s", f.Name, remedy)
}
