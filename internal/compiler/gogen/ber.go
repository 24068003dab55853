package gogen

import (
	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// A berFile is the file of BER and DER. The two rules share all their functions, and the reader or
// writer knows at run time which one is meant.
type berFile struct {
	*code
	g        *generator
	routines routines
	coallocs *coallocPlan
}

// berFiles writes ber.gen.go, which serves both BER and DER.
func (g *generator) berFiles(pkg string, rules []asn1.Rule) []File {
	b := &berFile{code: newFile(pkg, ""), g: g}

	// A decoder counts the elements of every list before it reads them.
	b.coallocs = g.newCoallocPlan(asn1.BER, func(*schema.Type) bool { return true })
	for _, entry := range g.entries {
		b.writeEntry(entry, rules)
	}
	for i := 0; i < len(b.routines.list); i++ { // the list grows while it is written
		b.writeDecoder(b.routines.list[i])
		b.writeEncoder(b.routines.list[i])
	}
	return []File{b.toFile("ber")}
}

// ownTag returns the tag on the value itself, inside any explicit tags. It reports false for a
// CHOICE or an open type, which have the tag of what they hold.
func ownTag(t *schema.Type) (wire.Tag, bool) {
	if len(t.ExplicitTags()) == len(t.Tags) {
		return 0, false
	}
	return t.Tags[len(t.Tags)-1], true
}

// firstTags returns the tags that a member's encoding can begin with, or nil if it can begin with
// any.
func (m *member) firstTags() []wire.Tag {
	if tags, known := m.field.Type.FirstTags(); known {
		return tags
	}
	return nil
}

// holder returns the place of the struct that has the member's field: v, or a group in v.
func (m *member) holder() string {
	if m.group != nil {
		return m.group.place("*v")
	}
	return "*v"
}
