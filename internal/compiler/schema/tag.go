package schema

import (
	"slices"

	"github.com/busyhour/busyhour/asn1/wire"
)

// ExplicitTags returns the tags that wrap the value.
func (t *Type) ExplicitTags() []wire.Tag {
	if t.Kind == Choice || t.Kind == Open {
		return t.Tags
	}
	return t.Tags[:len(t.Tags)-1]
}

// FirstTags returns the tags that a value can begin with. It reports false if
// it can begin with any, as an untagged open type does.
func (t *Type) FirstTags() (tags []wire.Tag, known bool) {
	seen := map[*Body]bool{}
	known = true
	var visit func(*Type)
	visit = func(t *Type) {
		switch {
		case len(t.Tags) > 0:
			tags = append(tags, t.Tags[0])
		case t.Kind != Choice:
			known = false
		case !seen[t.Body]:
			seen[t.Body] = true
			for _, f := range t.Fields {
				visit(f.Type)
			}
		}
	}
	visit(t)
	return tags, known
}

// LeastTag returns the tag by which a member is put in canonical order (X.680 8.6).
func (t *Type) LeastTag() wire.Tag {
	if tags, _ := t.FirstTags(); len(tags) > 0 {
		return slices.Min(tags)
	}
	return 0
}

// CanBeginWith reports whether tag can be the outermost tag of a value of t.
func (t *Type) CanBeginWith(tag wire.Tag) bool {
	switch {
	case len(t.Tags) > 0:
		return t.Tags[0] == tag
	case t.Kind == Choice:
		return slices.ContainsFunc(t.Fields, func(f *Field) bool { return f.Type.CanBeginWith(tag) })
	}
	return tag != 0 // an open type takes any tag but that of end-of-contents
}
