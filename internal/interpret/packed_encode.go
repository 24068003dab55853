package interpret

import (
	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// A packedEncoder writes UPER, APER or OER.
//
// Its methods write v as a value of the node n, at the cursor c. They return the
// cursor after the value. After an error, its position is negative.
type packedEncoder struct {
	wire.PackedWriter
	*owners
	rule asn1.Rule
}

// encode writes a whole message. If the buffer is too small, the writer only counts the
// rest, and e.Again asks for another pass with a buffer of the right size.
func (e *packedEncoder) encode(t *schema.Type, v *schema.Value) ([]byte, error) {
	n := nodeOf(t, variant{rule: e.rule})
	for {
		c := e.write(n, v, wire.Cursor{})
		c = e.Trailing(c, v.Unknown())
		if !e.Again(c) {
			return e.Finish(nameOf(t))
		}
	}
}

// write writes a value of any node. A value that has exactly the node's type needs no
// check here, unless the node is guarded.
func (e *packedEncoder) write(n *node, v *schema.Value, c wire.Cursor) wire.Cursor {
	if v.Type != n.t || n.op == opGuarded {
		checked, expected, found := encoding{e.rule, e.Lenient}.encodable(n.t, v)
		if checked == nil {
			return e.Refuse(expected, found)
		}
		n, v = n.unwrapped(), checked
	}
	switch n.op {
	case opRecord:
		return e.record(n, v, c)
	case opPredefined:
		return e.predefined(n, v, c)
	case opChoice:
		return e.choice(n, v, c)
	case opList:
		return e.list(n, v, c)
	case opOpen:
		return e.open(n, v, c)
	case opShortString:
		return e.shortString(n, v, c)
	case opField:
		if x, ok := n.offsetOf(v); ok {
			return e.Put(n.padded(c), x, int(n.width))
		}
	case opWhole:
		if x, ok := n.offsetOf(v); ok {
			if n.t.Range.Extensible {
				c = e.Put(c, 0, 1)
			}
			return e.Whole(c, x, n.lower, n.span)
		}
	}
	return e.primitive(n.t, v, c)
}

// offsetOf returns v minus the field's lower bound, and whether v is within its bounds.
func (f *bitField) offsetOf(v *schema.Value) (x uint64, ok bool) {
	number, isSmall := v.SmallInt()
	x = uint64(number - f.lower)
	return x, isSmall && x <= f.span
}

// padded returns the cursor at which the field begins.
func (f *bitField) padded(c wire.Cursor) wire.Cursor {
	if f.padding != 0 {
		return c.Aligned()
	}
	return c
}

// shortString writes a string of opShortString with one store. It leaves a string of the wrong size to primitive.
func (e *packedEncoder) shortString(n *node, v *schema.Value, c wire.Cursor) wire.Cursor {
	data := v.Data()
	if len(data) != int(n.width+7)/8 || v.N() != n.lower {
		return e.primitive(n.t, v, c)
	}
	var x uint64
	for i := range len(data) {
		x = x<<8 | uint64(data[i])
	}
	unusedBits := -n.width & 7 // of the last octet
	return e.Put(n.padded(c), x>>unusedBits, int(n.width))
}

// primitive writes any value that holds no other.
func (e *packedEncoder) primitive(t *schema.Type, v *schema.Value, c wire.Cursor) wire.Cursor {
	switch t.Kind {
	case schema.Boolean:
		width := booleanBits(e.rule)
		return e.Put(c, uint64(v.N())*(1<<width-1), width) // TRUE is all ones
	case schema.Null:
		return c
	case schema.Integer:
		return e.Integer(c, v.Int(), t.RangeIn(e.rule))
	case schema.Enumerated:
		return e.Enum(c, v.N(), t.Enum)
	case schema.Real:
		return e.Real(c, v.Float(), t.FloatBits)
	case schema.BitString:
		return e.Bits(c, bitsOf(v), t.SizeIn(e.rule), t.HasNamedBits())
	case schema.OctetString:
		return e.Octets(c, asBytes(v.Data()), t.SizeIn(e.rule))
	case schema.Text:
		return e.Text(c, v.Data(), t.TextIn(e.rule))
	}
	return e.OID(c, asn1.OID(v.Data()), t.Kind == schema.RelativeOID)
}

// record writes a SEQUENCE or SET: the extension bit, the root, and any additions.
func (e *packedEncoder) record(n *node, v *schema.Value, c wire.Cursor) wire.Cursor {
	b := n.body.compiled()
	items := v.Items()
	isExtended := false
	if b.root.isExtensible {
		isExtended = hasAdditions(b, v)
		c = e.Put(c, wire.Bit(isExtended), 1)
	}
	e.push(v)
	c = e.members(&b.root, items, c)
	if isExtended && c.Pos >= 0 {
		c = e.additions(b, v, c)
	}
	e.pop()
	return c
}

// hasAdditions reports whether the record v has any addition to send, known or unknown.
func hasAdditions(b *body, v *schema.Value) bool {
	for i := range b.additions {
		if b.additions[i].isSent(v.Items()) {
			return true
		}
	}
	unknown := v.Unknown()
	return unknown != nil && unknown.HasAdditions()
}

// isSent reports whether any member of the addition g is sent.
func (g *group) isSent(items []schema.Value) bool {
	for i := range g.members {
		if m := &g.members[i]; isSent(m.field, &items[m.index]) {
			return true
		}
	}
	return false
}

// members writes the presence bits of a group, and then the members that are present.
// The caller has written any extension bit.
func (e *packedEncoder) members(g *group, items []schema.Value, c wire.Cursor) wire.Cursor {
	for _, f := range g.optional {
		c = e.Put(c, wire.Bit(isSent(f, &items[f.Index])), 1)
	}
	if e.rule == asn1.OER {
		c = c.Aligned()
	}
	for i := range g.members {
		m := &g.members[i]
		v := &items[m.index]
		if m.optional && !isSent(m.field, v) {
			continue
		}
		// This repeats a case of write. Most members take it, and it saves them a call.
		if m.op == opField && v.Type == m.t {
			if x, ok := m.offsetOf(v); ok {
				c = e.Put(m.padded(c), x, int(m.width))
				continue
			}
		}
		c = e.write(m, v, c)
		if c.Pos < 0 {
			return e.In(m.field.Name, c)
		}
	}
	return c
}

// member writes a value, and adds the member's name to the path of any error.
func (e *packedEncoder) member(m *node, v *schema.Value, c wire.Cursor) wire.Cursor {
	c = e.write(m, v, c)
	if c.Pos < 0 {
		return e.In(m.field.Name, c)
	}
	return c
}

// additions writes the bitmap of a record's additions, and then each one that is present as an open type.
func (e *packedEncoder) additions(b *body, v *schema.Value, c wire.Cursor) wire.Cursor {
	items := v.Items()
	present := make([]uint64, 0, 2)
	for i := range b.additions {
		if i%64 == 0 {
			present = append(present, 0)
		}
		present[i/64] |= wire.Bit(b.additions[i].isSent(items)) << (i % 64)
	}
	c = e.Bitmap(c, len(b.additions), v.Unknown(), present...)
	for i := range b.additions {
		g := &b.additions[i]
		if c.Pos < 0 || present[i/64]>>(i%64)&1 == 0 {
			continue
		}
		start := e.Open(c)
		if g.isSingle {
			c = e.member(&g.members[0], &items[g.members[0].index], start)
		} else {
			c = e.members(g, items, start)
		}
		c = e.Close(start, c)
	}
	return e.UnknownAdditions(c, v.Unknown())
}

// choice writes which alternative v holds, and then its value. An addition is wrapped in an open type.
func (e *packedEncoder) choice(n *node, v *schema.Value, c wire.Cursor) wire.Cursor {
	b := n.body.compiled()
	index := v.N()
	if index < 0 {
		return e.OtherAlternative(c, len(b.additions), v.Unknown())
	}

	m := &b.fields[index]
	alternative := &v.Items()[0]
	position := b.positions[index]
	switch {
	case e.rule == asn1.OER:
		c = e.Tag(c, outermostTag(m.t, alternative))
	case m.field.Addition:
		c = e.AddedAlternative(c, position)
	case n.isField:
		c = e.Put(n.padded(c), uint64(position), int(n.width))
	default:
		c = e.Put(c, 0, int(wire.Bit(n.t.Extensible)))
		c = e.Whole(c, uint64(position), 0, uint64(len(b.root.members)-1))
	}
	e.push(v)
	if m.field.Addition {
		start := e.Open(c)
		c = e.member(m, alternative, start)
		c = e.Close(start, c)
	} else {
		c = e.member(m, alternative, c)
	}
	e.pop()
	return c
}

// outermostTag returns the tag that OER sends before an alternative (X.696 20.1).
func outermostTag(t *schema.Type, v *schema.Value) wire.Tag {
	switch {
	case len(t.Tags) > 0:
		return t.Tags[0]
	case t.Kind == schema.Choice && sameType(t, v) && v.N() >= 0:
		return outermostTag(t.Fields[v.N()].Type, &v.Items()[0])
	}
	return 0
}

// list writes a SEQUENCE OF or SET OF. If its length is not a bitField, it goes in the batches that e.Items chooses.
func (e *packedEncoder) list(n *node, v *schema.Value, c wire.Cursor) wire.Cursor {
	elem := &n.body.compiled().elem
	items := v.Items()
	if x := uint64(int64(len(items)) - n.lower); n.isField && x <= n.span {
		c = e.Put(n.padded(c), x, int(n.width))
		return e.elements(elem, items, 0, c)
	}

	l := wire.Listing{Size: n.t.SizeIn(e.rule)}
	for !l.Done && c.Pos >= 0 {
		c = e.Items(&l, c, len(items))
		if c.Pos >= 0 {
			c = e.elements(elem, items[:l.To], l.From, c)
		}
	}
	return c
}

// elements writes the items from an index on.
func (e *packedEncoder) elements(elem *node, items []schema.Value, from int, c wire.Cursor) wire.Cursor {
	for i := from; i < len(items); i++ {
		c = e.write(elem, &items[i], c)
		if c.Pos < 0 {
			return e.At(i, c)
		}
	}
	return c
}

// open writes an open type: either the encoding that it kept, or a value of the type that its key selects.
func (e *packedEncoder) open(n *node, v *schema.Value, c wire.Cursor) wire.Cursor {
	items := v.Items()
	if len(items) == 0 && v.N() == 0 && !n.t.IsSelected() {
		return e.Any(c, asBytes(v.Data())) // an ANY is sent unchanged, even if it is empty
	}
	start := e.Open(c)
	if len(items) == 0 {
		return e.Close(start, e.Raw(start, rawOf(v)))
	}
	held := e.selectedNode(n)
	if held == nil || items[0].Type != held.t && !sameType(held.t, &items[0]) {
		return e.Refuse(expectedSelectedType, foundAnotherType)
	}
	return e.Close(start, e.write(held, &items[0], start))
}
