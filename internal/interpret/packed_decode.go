package interpret

import (
	"encoding/binary"
	"unsafe"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// A packedDecoder reads UPER, APER or OER.
//
// Its methods read the value of the node n from the bit position p into v. They return
// the position at which the value ends, or a negative one after an error. Callers must
// not pass a negative p. While an error returns, d.In and d.At add each step to its path.
type packedDecoder struct {
	wire.PackedReader
	decoder
	rule asn1.Rule
}

// decode reads a whole message.
func (d *packedDecoder) decode(t *schema.Type, rule asn1.Rule, b []byte, extra *Extra, options []asn1.Option) (*schema.Value, error) {
	d.Start(rule, b, options, &slabs)
	d.rule = rule
	n := extra.begin(&d.decoder, &d.Memory, t, rule)
	v := d.message()
	p := d.value(n, v, 0)

	// A SEQUENCE can keep the bits that follow the message.
	unknown := v.Unknown()
	var trailing **wire.Unknown
	if t.Kind == schema.Sequence {
		trailing = &unknown
	}
	err := d.Finish(b, p, nameOf(t), trailing)
	d.setUnknown(v, unknown)
	extra.end(&d.Memory)
	if d.HasProblems() && v.Present() {
		d.locateProblems(v, b)
	}
	return v, err
}

// value reads a value of any node.
func (d *packedDecoder) value(n *node, v *schema.Value, p int) int {
	switch n.op {
	case opRecord:
		return d.record(n, v, p)
	case opPredefined:
		return d.predefined(n, v, p)
	case opChoice:
		return d.choice(n, v, p)
	case opList:
		return d.list(n, v, p)
	case opOpen:
		return d.open(n, d.selectedNode(n), v, p)
	case opGuarded:
		return d.guarded(n.inner, v, p)
	case opShortString:
		return d.shortString(n, v, p)
	case opWhole:
		return d.whole(n, v, p)
	case opField:
		at := n.start(p)
		x, end := n.top(d.Peek(at)), at+int(n.width)
		if x <= n.span && end <= d.End {
			*v = schema.NumberValue(n.t, n.lower+int64(x))
			return end
		}
	}
	return d.primitive(n.t, v, p)
}

// guarded reads a value, and does the work of opGuarded around it.
func (d *packedDecoder) guarded(n *node, v *schema.Value, p int) int {
	t, start := n.t, p
	var s *span
	if d.trace != nil {
		s = d.trace.begin(d.memory, n, d.Offset(p), d.Peek(p))
		if s == nil {
			return d.OutOfMemory(p)
		}
	}
	if t.Recursive {
		p = d.Enter(p)
	}
	d.stream.enter(t)
	if p >= 0 {
		p = d.value(n, v, p)
	}
	d.stream.leave(t)
	if t.Recursive {
		d.Leave()
	}
	if p >= 0 && hasChecks(t) {
		for constraint := range violations(t, v) {
			if !d.ToleratesBreach(start, constraint) {
				p = wire.Failed
				break
			}
		}
	}
	if s != nil {
		d.trace.end(s, v, p >= 0, d.Offset(p), d.Peek(p))
	}
	return p
}

// whole reads an INTEGER of opWhole. It leaves a value outside the root to primitive.
func (d *packedDecoder) whole(n *node, v *schema.Value, p int) int {
	if n.t.Range.Extensible {
		if d.Peek(p)>>63 != 0 || p >= d.End {
			return d.primitive(n.t, v, p)
		}
		x, next := d.Extensible(p, n.lower, n.span)
		*v = schema.NumberValue(n.t, x)
		return next
	}
	x, next := d.Whole(p, n.lower, n.span)
	if next >= 0 {
		*v = schema.NumberValue(n.t, n.lower+int64(x))
	}
	return next
}

// shortString reads a string of opShortString with one load. It copies the bits to the
// top of a word, and clears the bits after them.
func (d *packedDecoder) shortString(n *node, v *schema.Value, p int) int {
	at := n.start(p)
	end := at + int(n.width)
	if end > d.End {
		return d.primitive(n.t, v, p)
	}
	word := (*[8]byte)(d.Plain(8))
	binary.BigEndian.PutUint64(word[:], d.Peek(at)&^(^uint64(0)>>(n.width&63)))
	*v = schema.DataValue(n.t, unsafe.String(&word[0], (n.width+7)/8), n.lower)
	return end
}

// primitive reads any value that holds no other. After an error v stays absent.
func (d *packedDecoder) primitive(t *schema.Type, v *schema.Value, p int) (next int) {
	var number int64
	var data string
	switch t.Kind {
	case schema.Null:
		next = p
	case schema.Boolean:
		var bits uint64
		bits, next = d.Field(p, booleanBits(d.rule))
		number = int64(min(bits, 1))
	case schema.Integer:
		x, next := d.Integer(p, t.RangeIn(d.rule))
		if next >= 0 && !d.setInt(v, t, x, (next-p)/8) {
			return d.OutOfMemory(p)
		}
		return next
	case schema.Enumerated:
		number, next = d.Enum(p, t.Enum)
	case schema.Real:
		var f float64
		f, next = d.Real(p, t.FloatBits)
		number = realBits(f)
	case schema.BitString:
		var s asn1.BitString
		s, next = d.Bits(p, t.SizeIn(d.rule))
		data, number = asString(s.Bytes), int64(s.Len)
	case schema.OctetString:
		var octets []byte
		octets, next = d.Octets(p, t.SizeIn(d.rule))
		data = asString(octets)
	case schema.Text:
		data, next = d.Text(p, t.TextIn(d.rule))
	default:
		var oid asn1.OID
		oid, next = d.OID(p, t.Kind == schema.RelativeOID)
		data = string(oid)
	}
	if next >= 0 {
		*v = schema.DataValue(t, data, number)
	}
	return next
}

// booleanBits returns the width of a BOOLEAN in a packed rule.
func booleanBits(rule asn1.Rule) int {
	if rule == asn1.OER {
		return 8
	}
	return 1
}

// record reads a SEQUENCE or SET: its root, and then its additions if the extension bit is set.
func (d *packedDecoder) record(n *node, v *schema.Value, p int) int {
	b := n.body.compiled()
	if !d.reserve(len(b.fields)) {
		return d.OutOfMemory(p)
	}
	items := d.take(len(b.fields))
	*v = schema.ItemsValue(n.t, items, 0)
	d.push(v)
	next := d.members(&b.root, items, p)
	if b.root.isExtensible && d.isSet(p) && next >= 0 {
		next = d.additions(b, v, next)
	}
	d.pop()
	return next
}

// isSet reports whether the bit at p is 1.
func (d *packedDecoder) isSet(p int) bool {
	return int64(d.Peek(p)) < 0
}

// members reads a preamble, and the members that it announces.
func (d *packedDecoder) members(g *group, items []schema.Value, p int) int {
	if p+g.preambleBits > d.End {
		return d.Skip(p, g.preambleBits) // which reports that the input is too short
	}
	presence := p + int(wire.Bit(g.isExtensible)) // the position of the next presence bit
	p += g.preambleBits
	for i := range g.members {
		m := &g.members[i]
		if m.optional {
			presence++
			if !d.isSet(presence - 1) {
				continue
			}
		}
		// This repeats a case of value. Most members take it, and it saves them a call.
		if m.op == opField {
			at := m.start(p)
			x, end := m.top(d.Peek(at)), at+int(m.width)
			if x <= m.span && end <= d.End {
				items[m.index] = schema.NumberValue(m.t, m.lower+int64(x))
				p = end
				continue
			}
		}
		if m.hasSiblingKey {
			p = d.open(m, m.body.compiled().table.rowIn(items), &items[m.index], p)
		} else {
			p = d.value(m, &items[m.index], p)
		}
		if p < 0 {
			return d.In(m.field.Name, p)
		}
	}
	return p
}

// additions reads the extension additions of the record v. Package wire keeps the unknown
// ones in v. In a lenient decoding it keeps a broken one there too, whose members are then absent.
func (d *packedDecoder) additions(b *body, v *schema.Value, p int) int {
	var a wire.Additions
	var unknown *wire.Unknown
	p = d.FirstAddition(&a, p, len(b.additions), &unknown)
	for a.Index >= 0 {
		g := &b.additions[a.Index]
		p = d.addition(g, v.Items(), p)
		var broken int
		broken, p = d.CloseAddition(&a, p, &unknown)
		if broken >= 0 {
			g.drop(v.Items())
		}
	}
	d.setUnknown(v, unknown)
	return p
}

// drop makes the members of an addition absent among a record's items.
func (g *group) drop(items []schema.Value) {
	for i := range g.members {
		items[g.members[i].index] = schema.Value{}
	}
}

// addition reads one addition of a record. The caller has entered the open type around it.
func (d *packedDecoder) addition(g *group, items []schema.Value, p int) int {
	if !g.isSingle {
		return d.members(g, items, p)
	}
	m := &g.members[0]
	p = d.value(m, &items[m.index], p)
	if p < 0 {
		return d.In(m.field.Name, p)
	}
	return p
}

// choice reads a CHOICE. The fast path is a root alternative whose position is a bitField.
func (d *packedDecoder) choice(n *node, v *schema.Value, p int) int {
	b := n.body.compiled()
	var m *node
	var outer int // for an addition, what d.Close needs to leave its open type
	at := n.start(p)
	position, end := n.top(d.Peek(at)), at+int(n.width)
	if n.isField && position <= n.span && end <= d.End {
		m, p = &b.root.members[position], end
	} else {
		m, outer, p = d.alternative(n, v, p)
		if m == nil || p < 0 {
			return p
		}
	}

	if !d.reserve(1) {
		return d.OutOfMemory(p)
	}
	items := d.take(1)
	*v = schema.ItemsValue(n.t, items, int64(m.index))
	d.push(v)
	next := d.value(m, &items[0], p)
	d.pop()
	if next < 0 {
		d.In(m.field.Name, next)
	}
	if !m.field.Addition {
		return next
	}
	next = d.Close(outer, next)
	if next < 0 {
		return d.salvageAlternative(n, m, v, outer, p)
	}
	return next
}

// salvageAlternative follows an error in the added alternative m, whose contents began
// at start. A lenient decoding keeps the octets in v as an unknown alternative, and goes on.
func (d *packedDecoder) salvageAlternative(n, m *node, v *schema.Value, outer, start int) int {
	index := n.body.positions[m.index]
	if d.rule == asn1.OER {
		index = int(int32(outermostTag(m.t, &v.Items()[0])))
	}
	var unknown *wire.Unknown
	next := d.SalvageAlternative(outer, start, index, &unknown)
	if next >= 0 {
		*v = schema.NumberValue(n.t, -1)
		d.setUnknown(v, unknown)
	}
	return next
}

// alternative reads which alternative follows. For an addition, it also enters the open
// type around it. It keeps an unknown alternative in v, and then returns a nil node.
func (d *packedDecoder) alternative(n *node, v *schema.Value, p int) (m *node, outer, next int) {
	b := n.body
	var unknown *wire.Unknown
	switch {
	case d.rule == asn1.OER:
		var tag wire.Tag
		tag, next = d.Tag(p)
		m = findByTag(b.fields, tag)
		switch {
		case m == nil && n.t.Extensible:
			next = d.OtherAlternative(next, tag, &unknown)
		case m == nil:
			next = d.OtherAlternative(next, tag, nil)
		case m.field.Addition:
			outer, next = d.Open(next)
		}
	case n.t.Extensible && d.isSet(p):
		var position int
		position, outer, next = d.AddedAlternative(p+1, len(b.additions), &unknown)
		if position >= 0 {
			m = &b.additions[position].members[0]
		}
	default:
		var position int
		next = d.Skip(p, int(wire.Bit(n.t.Extensible)))
		position, next = d.Index(next, len(b.root.members))
		m = &b.root.members[position]
	}
	*v = schema.NumberValue(n.t, -1)
	d.setUnknown(v, unknown)
	return m, outer, next
}

// list reads a SEQUENCE OF or SET OF. The fast path is a short list whose length is a
// bitField. Its elements are allocated at once, before any of them has been read.
func (d *packedDecoder) list(n *node, v *schema.Value, p int) int {
	at := n.start(p)
	x, end := n.top(d.Peek(at)), at+int(n.width)
	count := int(n.lower) + int(x)
	if !n.isField || x > n.span || end > d.End || count > wire.Trusted || d.stream != nil {
		return d.generalList(n, v, p)
	}
	if !d.reserve(count) {
		return d.OutOfMemory(p)
	}
	items := d.take(count)
	*v = schema.ItemsValue(n.t, items, 0)
	elem := &n.body.compiled().elem
	p = end
	for i := range items {
		p = d.value(elem, &items[i], p)
		if p >= 0 && d.Exhausted() {
			p = d.OutOfMemory(p)
		}
		if p < 0 {
			v.SetItems(items[:i+1])
			return d.At(i, p)
		}
	}
	return p
}

// generalList reads any list, in the batches that d.Items announces. When streaming, it
// leaves the rest of a long list in the input.
func (d *packedDecoder) generalList(n *node, v *schema.Value, p int) int {
	l := wire.Listing{Size: n.t.SizeIn(d.rule), MinBits: n.t.ElemBits[d.rule]}
	elem := &n.body.compiled().elem
	start := listStart{values: d.valueCount(), octet: p / 8}
	*v = schema.Value{Type: n.t}
	var list batches
	batchStart := -1
	for !l.Done && p >= 0 {
		if p == batchStart { // the last batch took no bits
			p = d.emptyBatches(&l, p)
		} else {
			p = d.Items(&l, p)
		}
		if p < 0 {
			break
		}
		batchStart = p
		if !d.addBatch(&list, l.To-l.From) {
			return d.OutOfMemory(p)
		}
		for i := l.From; i < l.To && p >= 0; i++ {
			// Elements that take no bits are always kept, so that the limit on memory bounds the output too.
			if d.stream != nil && l.MinBits > 0 && d.isLong(start, p/8) {
				if !d.join(&list, v) {
					return d.OutOfMemory(p)
				}
				return d.leaveTail(v, listTail{reader: d, elem: elem, listing: l, index: i, p: p}, d.Offset(p))
			}
			p = d.value(elem, list.next(), p)
			if p >= 0 && d.Exhausted() {
				p = d.OutOfMemory(p)
			}
			if p < 0 {
				p = d.At(i, p)
			}
		}
	}
	if !d.join(&list, v) && p >= 0 {
		return d.OutOfMemory(p)
	}
	return p
}

// emptyBatches merges all remaining batches of a list whose elements take no bits.
// A few octets can ask for millions of such elements. As one batch, they are refused
// before any of them is allocated.
func (d *packedDecoder) emptyBatches(l *wire.Listing, p int) int {
	from := l.To
	for !l.Done && p >= 0 {
		p = d.Items(l, p)
	}
	l.From = from
	return p
}

// open reads an open type. The node held is that of the type which its key selects.
// If held is nil, or if a lenient decoding finds an error inside, v keeps the encoding.
func (d *packedDecoder) open(n, held *node, v *schema.Value, p int) int {
	outer, start := d.Open(p)
	if start < 0 {
		*v = schema.Value{Type: n.t}
		return start
	}
	if held == nil {
		raw, end := d.Raw(start)
		d.setRaw(v, n.t, raw)
		return d.Close(outer, end)
	}
	if !d.reserve(1) {
		return d.OutOfMemory(start)
	}
	items := d.take(1)
	*v = schema.ItemsValue(n.t, items, 0)
	end := d.value(held, &items[0], start)
	next := d.Close(outer, end)
	if next >= 0 {
		return next
	}
	raw, next := d.Salvage(outer, start)
	if next >= 0 {
		*v = rawValue(n.t, raw)
	}
	return next
}

// fork returns a decoder in the same state as d, with memory of its own.
func (d *packedDecoder) fork() listReader {
	forked := &packedDecoder{PackedReader: d.PackedReader, rule: d.rule}
	forked.Memory = unlimitedMemory(d.stream.input)
	forked.decoder = d.forked(&forked.Memory)
	return forked
}
