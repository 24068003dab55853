package interpret

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// A body holds the nodes within a type. They are compiled when a value first needs
// them. So a large specification costs only as much as its messages use, and a
// recursive type does not make compiling loop.
type body struct {
	isCompiled atomic.Bool // checked before once, so that compiled is small enough to be inlined
	once       sync.Once
	t          *schema.Type
	variant    variant

	fields []node // of a record or CHOICE, in the order of t.Fields
	elem   node   // of a list
	table  table  // of an open type

	// In the packed rules:
	root      group
	additions []group
	positions []int // for each field of a CHOICE, its position in root or in additions

	// In BER:
	inOrder           []node          // the members, in the order in which they are sent
	leading, trailing []node          // the parts of inOrder before and after any unknown additions
	readerMembers     []wire.Member   // inOrder, in the form that the reader needs to recover from an error
	insertionPoint    int             // where in inOrder unknown additions may come, or -1
	checkedLast       []*schema.Field // members whose presence is checked only after the whole record is read

	// In JSON:
	names []string // the quoted item names of an ENUMERATED whose numbers count from 0
}

// A group is the members of a record that share one preamble, or the root alternatives
// of a CHOICE. The preamble is the extension bit, if any, and one presence bit for
// each OPTIONAL or DEFAULT member.
type group struct {
	members      []node
	optional     []*schema.Field // the members that have a presence bit
	preambleBits int             // including the extension bit and OER's padding
	isExtensible bool            // the preamble begins with an extension bit
	isSingle     bool            // it is a single addition outside "[[ ]]", which has no preamble
}

// bodyOf returns the body that t shares with all types of the same structure.
func bodyOf(t *schema.Type, v variant) *body {
	// An open type's table belongs to the place where it is used.
	if t.Kind == schema.Open || t.Origin == nil || t.Origin == t {
		return &body{t: t, variant: v}
	}
	return nodeOf(t.Origin, v).unwrapped().body
}

// compiled returns b, and first compiles it if need be.
func (b *body) compiled() *body {
	if !b.isCompiled.Load() {
		b.compileOnce()
	}
	return b
}

func (b *body) compileOnce() {
	b.once.Do(b.compile)
	b.isCompiled.Store(true)
}

func (b *body) compile() {
	t := b.t
	switch {
	case t.Kind == schema.Enumerated:
		b.compileNames()
	case t.Kind.IsList():
		b.elem = compileNode(t.Elem, nil, b.variant)
	case t.Kind == schema.Open:
		b.table = compileTable(t, b.variant)
	default:
		b.compileFields()
	}
}

// compileNames quotes the item names of an ENUMERATED, if a number can serve as an index into them.
func (b *body) compileNames() {
	if b.t.Enum.Numbers != nil {
		return
	}
	for _, name := range b.t.Enum.Names() {
		b.names = append(b.names, `"`+name+`"`)
	}
}

// compileFields compiles the fields of a record or CHOICE, and arranges them for the rule.
func (b *body) compileFields() {
	t := b.t
	b.fields = make([]node, len(t.Fields))
	for i, f := range t.Fields {
		b.fields[i] = compileNode(f.Type, f, b.variant)
		b.fields[i].hasSiblingKey = b.fields[i].op == opOpen && hasDenseKeyIn(f.Type, t)
	}
	switch {
	case b.variant.isBER():
		b.compileOrder()
	case b.variant.rule != jsonRule:
		b.compileGroups()
	}
}

// compileGroups arranges the fields as the packed rules send them: the root, and then each addition.
func (b *body) compileGroups() {
	t := b.t
	b.root = b.compileGroup(t.Root, t.Extensible)
	for _, a := range t.Additions {
		g := b.compileGroup(a.Fields, false)
		g.isSingle = !a.Group
		b.additions = append(b.additions, g)
	}
	if t.Kind != schema.Choice {
		return
	}
	b.positions = make([]int, len(t.Fields))
	for i, f := range t.Root {
		b.positions[f.Index] = i
	}
	for i, a := range t.Additions {
		b.positions[a.Fields[0].Index] = i
	}
}

func (b *body) compileGroup(fields []*schema.Field, isExtensible bool) group {
	g := group{members: b.pick(fields), isExtensible: isExtensible}
	for _, f := range fields {
		if f.Optional {
			g.optional = append(g.optional, f)
		}
	}
	g.preambleBits = int(wire.Bit(isExtensible)) + len(g.optional)
	if b.variant.rule == asn1.OER {
		g.preambleBits = (g.preambleBits + 7) &^ 7 // whole octets
	}
	return g
}

// pick returns the nodes of the given fields in one slice. It shares b.fields where it can.
func (b *body) pick(fields []*schema.Field) []node {
	isPrefix := true
	for i, f := range fields {
		isPrefix = isPrefix && f.Index == i
	}
	if isPrefix {
		return b.fields[:len(fields)]
	}
	nodes := make([]node, len(fields))
	for i, f := range fields {
		nodes[i] = b.fields[f.Index]
	}
	return nodes
}

// compileOrder arranges the members as BER sends them.
func (b *body) compileOrder() {
	t := b.t
	b.inOrder = b.pick(slices.Concat(t.Leading, t.Trailing))
	b.leading = b.inOrder[:len(t.Leading)]
	b.trailing = b.inOrder[len(t.Leading):]
	b.insertionPoint = -1
	if t.Extensible {
		b.insertionPoint = len(b.leading)
	}

	for _, m := range b.inOrder {
		f := m.field
		member := wire.Member{Name: f.Name, Required: !f.Optional && !f.Addition}
		if tags, known := f.Type.FirstTags(); known {
			member.Tags = tags
		}
		b.readerMembers = append(b.readerMembers, member)
	}

	// Reading in order does not notice a missing member of a SET, or of an addition group.
	for _, f := range t.Fields {
		if !f.Optional && (f.Group != 0 || t.Kind == schema.Set && !f.Addition) {
			b.checkedLast = append(b.checkedLast, f)
		}
	}
}
