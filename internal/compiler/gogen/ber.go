package gogen

import (
	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// ber is the file of BER and DER, which share their functions: the reader and the writer know which is meant.
type ber struct {
	*code
	g        *generator
	routines routines
	coallocs *coallocPlan
}

func (g *generator) berFiles(pkg string, rules []asn1.Rule) []File {
	b := &ber{code: newFile(pkg, ""), g: g}
	b.coallocs = g.newCoallocPlan(asn1.BER, func(*schema.Type) bool { return true })
	for _, entry := range g.entries {
		b.writeEntry(entry, rules)
	}
	for i := 0; i < len(b.routines.list); i++ {
		b.writeDecoder(b.routines.list[i])
		b.writeEncoder(b.routines.list[i])
	}
	return []File{b.file("ber")}
}

// ownTag returns the tag of a value, and whether it has one of its own.
func ownTag(t *schema.Type) (wire.Tag, bool) {
	if len(t.ExplicitTags()) == len(t.Tags) {
		return 0, false
	}
	return t.Tags[len(t.Tags)-1], true
}

// firstTags returns the tags that a member can begin with, or nil for any.
func (m *member) firstTags() []wire.Tag {
	if tags, known := m.field.Type.FirstTags(); known {
		return tags
	}
	return nil
}

// holder returns the struct that has the member: v, or a group in it.
func (m *member) holder() string {
	if m.group != nil {
		return m.group.place("*v")
	}
	return "*v"
}
