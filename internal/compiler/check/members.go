package check

import (
	"cmp"
	"slices"

	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/compiler/syntax"
)

// A writtenField is the notation behind a field, from which COMPONENTS OF makes it again.
type writtenField struct {
	member  *syntax.Member
	scope   scope
	autoTag wire.Tag // zero for none
}

func (c *checker) constructed(s scope, node *syntax.Type) *schema.Type {
	t := c.newType(keywordKinds[node.Keyword])
	t.Extensible = node.Extensible || s.module.Extensible
	c.members[t.Body] = c.later(node.Pos, func() { c.fill(s.within(t.Body), t.Body, node) })
	c.finally(func() { c.arrange(t.Body, node.Pos) })
	return t
}

// fill resolves the members of a SEQUENCE, SET or CHOICE.
func (c *checker) fill(s scope, body *schema.Body, node *syntax.Type) {
	var written []writtenField
	names := map[string]bool{}
	add := func(at *syntax.Member, w writtenField) {
		name := w.member.Name.Text
		if names[name] {
			c.errs.Addf(at.Name.Pos, "two members are called %s", name)
			return
		}
		names[name] = true
		written = append(written, w)
		body.Fields = append(body.Fields, &schema.Field{
			Name: name, Index: len(body.Fields), Optional: w.member.Optional || w.member.Default != nil,
			Addition: at.Addition, Trailing: at.Trailing, Group: at.Group,
		})
	}
	// X.680 25.3: one written tag turns automatic tagging off.
	automatic := s.module.Tagging == syntax.Automatic
	for _, m := range node.Members {
		if m.ComponentsOf {
			for _, w := range c.componentsOf(s, body.Kind, m) {
				add(m, w)
			}
			continue
		}
		automatic = automatic && m.Type.Form != syntax.Tagged
		add(m, writtenField{member: m, scope: s})
	}

	// X.680 25.10: the root is numbered first, on both sides of the additions.
	next := wire.Context
	for _, additions := range []bool{false, true} {
		for i, f := range body.Fields {
			if automatic && f.Addition == additions {
				written[i].autoTag = next
				next++
			}
		}
	}
	for i, f := range body.Fields {
		c.fillField(f, written[i])
	}
}

func (c *checker) fillField(f *schema.Field, w writtenField) {
	c.written[f] = w
	f.Type = c.typ(w.scope, w.member.Type)
	if w.autoTag != 0 {
		f.Type = c.withTag(f.Type, w.autoTag, !isParameter(w.scope, w.member.Type))
	}
	if node := w.member.Default; node != nil {
		c.later(node.Pos, func() {
			f.Default = c.value(w.scope, f.Type, node)
			if f.Default != nil {
				// A default is never sent, so the encodings are clear without it.
				c.checkValueLast(node.Pos, f.Default, c.errs.Toleratef)
			}
		})
	}
}

// componentsOf returns the root members of another type (X.680 25.5).
func (c *checker) componentsOf(s scope, kind schema.Kind, m *syntax.Member) (included []writtenField) {
	source := c.typ(s, m.Type)
	if !c.complete(source) {
		return nil
	}
	if source.Kind != kind {
		c.errs.Addf(m.Type.Pos, "COMPONENTS OF needs a %v here, but this is %v", kind, source.Kind)
		return nil
	}
	for _, f := range source.Fields {
		if !f.Addition {
			w := c.written[f]
			w.scope.enclosing = s.enclosing[len(s.enclosing)-1:]
			included = append(included, w)
		}
	}
	return included
}

// arrange checks a body's tags, and puts its fields in the orders that the rules use.
func (c *checker) arrange(body *schema.Body, pos syntax.Pos) {
	c.checkTags(body)
	for _, f := range body.Fields {
		last := len(body.Additions) - 1
		switch grouped := f.Group != 0 && body.Kind != schema.Choice; {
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
	byTag := func(a, b *schema.Field) int { return cmp.Compare(a.Type.LeastTag(), b.Type.LeastTag()) }
	switch i := slices.IndexFunc(body.Fields, func(f *schema.Field) bool { return f.Trailing }); {
	case body.Kind != schema.Sequence: // X.691 21.1, 23.2
		slices.SortStableFunc(body.Root, byTag)
		body.Leading = slices.SortedStableFunc(slices.Values(body.Fields), byTag)
	case i >= 0:
		body.Leading, body.Trailing = body.Fields[:i], body.Fields[i:]
	default:
		body.Leading = body.Fields
	}
}

// checkTags reports members that BER could not tell apart (X.680 25.6, 27.3, 29.3).
func (c *checker) checkTags(body *schema.Body) {
	rivals := map[wire.Tag]*schema.Field{}
	for _, f := range body.Fields {
		tags, _ := f.Type.FirstTags()
		for _, tag := range tags {
			if other := rivals[tag]; other != nil && other != f {
				c.errs.Addf(c.written[f].member.Name.Pos, "%s and %s both have the tag %v, so a decoder cannot tell them apart",
					other.Name, f.Name, tag)
			}
			rivals[tag] = f
		}
		if body.Kind == schema.Sequence && !f.Optional {
			clear(rivals)
		}
	}
	c.checkFinite(body)
}

// checkFinite reports a type that must hold itself, so that it has no values.
func (c *checker) checkFinite(body *schema.Body) {
	seen := map[*schema.Body]bool{}
	var holds func(*schema.Body) *schema.Field
	holds = func(outer *schema.Body) *schema.Field {
		for _, f := range outer.Fields {
			inner := f.Type.Body
			required := outer.Kind.IsRecord() && inner.Kind.IsRecord() && !f.Optional && !f.Addition
			untagged := outer.Kind == schema.Choice && inner.Kind == schema.Choice && len(f.Type.Tags) == 0
			if !required && !untagged || seen[inner] {
				continue
			}
			seen[inner] = true
			if inner == body || holds(inner) != nil {
				return f
			}
		}
		return nil
	}
	if f := holds(body); f != nil {
		remedy := "make it OPTIONAL"
		if body.Kind == schema.Choice {
			remedy = "give it a tag"
		}
		c.errs.Addf(c.written[f].member.Name.Pos, "through %s this type holds itself without end; %s", f.Name, remedy)
	}
}
