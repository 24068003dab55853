package interpret

import (
	"encoding/binary"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// A berDecoder reads BER or DER.
//
// Its methods read the value of the node n from the octet position p into v. They return
// the position at which the value ends, or a negative one after an error.
type berDecoder struct {
	wire.BERReader
	decoder
	input []byte
}

// decode reads a whole message.
func (d *berDecoder) decode(t *schema.Type, rule asn1.Rule, b []byte, extra *Extra, options []asn1.Option) (*schema.Value, error) {
	d.Start(rule, b, options, &slabs)
	d.input = b
	n := extra.begin(&d.decoder, &d.Memory, t, rule)
	v := d.message()
	p := d.value(n, v, 0)
	err := d.Finish(b, p, nameOf(t))
	extra.end(&d.Memory)
	if d.HasProblems() && v.Present() {
		d.locateProblems(v, rule)
	}
	return v, err
}

// value reads a value of any node, with its tag and length.
func (d *berDecoder) value(n *node, v *schema.Value, p int) int {
	switch n.op {
	case opPrimitive:
		return d.primitive(n, v, p)
	case opGuarded:
		return d.guarded(n.inner, v, p)
	case opChoice:
		return d.choice(n, v, p)
	case opOpen:
		return d.open(n, v, p)
	}

	// The other ops have a constructed encoding.
	outer, p := d.Enter(p, n.tag)
	switch {
	case p < 0:
		return p
	case n.op == opRecord:
		p = d.record(n, v, p)
	case n.op == opList:
		p = d.list(n, v, p)
	default:
		p = d.value(n.inner, v, p)
	}
	return d.Leave(outer, p)
}

// guarded reads a value, and does the work of opGuarded around it. It need not count
// the depth, because d.Enter does that for every constructed value.
func (d *berDecoder) guarded(n *node, v *schema.Value, p int) int {
	var s *span
	if d.trace != nil {
		s = d.trace.begin(d.memory, n, 8*p, d.word(p))
		if s == nil {
			return d.OutOfMemory(p)
		}
	}
	d.stream.enter(n.t)
	next := d.value(n, v, p)
	d.stream.leave(n.t)
	if next >= 0 && hasChecks(n.t) {
		for constraint := range violations(n.t, v) {
			if !d.ToleratesBreach(p, constraint) {
				next = wire.Failed
				break
			}
		}
	}
	if s != nil {
		end := max(next, 0)
		d.trace.end(s, v, next >= 0, 8*end, d.word(end))
	}
	return next
}

// word returns the eight octets from p, for a trace.
func (d *berDecoder) word(p int) uint64 {
	var word [8]byte
	copy(word[:], d.input[p:])
	return binary.BigEndian.Uint64(word[:])
}

// primitive reads any value that holds no other. After an error v stays absent.
func (d *berDecoder) primitive(n *node, v *schema.Value, p int) (next int) {
	t := n.t
	var number int64
	var data string
	switch t.Kind {
	case schema.Null:
		next = d.Null(p, n.tag)
	case schema.Boolean:
		var b bool
		b, next = d.Bool(p, n.tag)
		number = int64(wire.Bit(b))
	case schema.Integer:
		x, next := d.Integer(p, n.tag, &t.NonExtensibleRange)
		if next >= 0 && !d.setInt(v, t, x, next-p) {
			return d.OutOfMemory(p)
		}
		return next
	case schema.Enumerated:
		number, next = d.Enum(p, n.tag, t.Enum)
	case schema.Real:
		var f float64
		f, next = d.Real(p, n.tag)
		number = realBits(f)
	case schema.BitString:
		var s asn1.BitString
		s, next = d.Bits(p, n.tag, t.NonExtensibleSize, t.HasNamedBits())
		data, number = asString(s.Bytes), int64(s.Len)
	case schema.OctetString:
		var octets []byte
		octets, next = d.Octets(p, n.tag, t.NonExtensibleSize)
		data = asString(octets)
	case schema.Text:
		data, next = d.Text(p, n.tag, t.NonExtensibleText)
	default:
		var oid asn1.OID
		oid, next = d.OID(p, n.tag, t.Kind == schema.RelativeOID)
		data = string(oid)
	}
	if next >= 0 {
		*v = schema.DataValue(t, data, number)
	}
	return next
}

// record reads the contents of a SEQUENCE or SET.
func (d *berDecoder) record(n *node, v *schema.Value, p int) int {
	b := n.body.compiled()
	if !d.reserve(len(b.fields)) {
		return d.OutOfMemory(p)
	}
	items := d.take(len(b.fields))
	*v = schema.ItemsValue(n.t, items, 0)
	d.push(v)
	if b.t.Kind == schema.Set {
		p = d.set(b, v, p)
	} else {
		p = d.sequence(b, v, items, p)
	}
	d.pop()
	for _, f := range b.checkedLast {
		isMissing := p >= 0 && !items[f.Index].Present() && isRequired(f, v)
		if isMissing && !d.ToleratesMissing(p, "the member "+f.Name) {
			return wire.Failed
		}
	}
	return p
}

// sequence reads the members of a SEQUENCE in order.
//
// The inner loop reads a valid value from start to end. It breaks off at a tag that
// does not belong there. Then d.Resume reports the error or, in a lenient decoding,
// says at which member to go on.
func (d *berDecoder) sequence(b *body, v *schema.Value, items []schema.Value, p int) int {
	members := b.inOrder
	due := 0 // the index of the first member that may come next
	for p >= 0 {
		tag := d.Peek(p)
		for i := due; i <= len(members); i++ {
			if i == b.insertionPoint {
				p = d.unknownAdditions(members[i:], v, p)
				if p < 0 {
					return p
				}
				tag = d.Peek(p)
			}
			if i == len(members) {
				if tag == 0 { // the end of the contents
					return p
				}
				break
			}
			m := &members[i]
			if !m.canBeginWith(tag) {
				if b.readerMembers[i].Required {
					break
				}
				continue
			}
			p = d.member(m, &items[m.index], p)
			if p < 0 {
				return p
			}
			due = i + 1
			tag = d.Peek(p)
		}
		unknown := v.Unknown()
		due, p = d.Resume(p, b.readerMembers, due, &unknown)
		d.setUnknown(v, unknown)
	}
	return p
}

// unknownAdditions keeps in v every value before the first that belongs to one of the trailing members.
func (d *berDecoder) unknownAdditions(trailing []node, v *schema.Value, p int) int {
	for d.Peek(p) != 0 && findByTag(trailing, d.Peek(p)) == nil {
		p = d.keep(v, p)
	}
	return p
}

// member reads a member or an alternative. In DER, a member that equals its default is an error.
func (d *berDecoder) member(m *node, v *schema.Value, p int) int {
	next := d.value(m, v, p)
	if next >= 0 && d.Strict() && m.field.Default != nil && v.Equal(m.field.Default) {
		next = d.SentDefault(p)
	}
	if next < 0 {
		return d.In(m.field.Name, next)
	}
	return next
}

// keep keeps in v the member or alternative at p, whose tag is unknown.
func (d *berDecoder) keep(v *schema.Value, p int) int {
	unknown := v.Unknown()
	p = d.Keep(p, &unknown)
	d.setUnknown(v, unknown)
	return p
}

// set reads the members of a SET. BER allows any order, and d.InOrder checks that of DER.
func (d *berDecoder) set(b *body, v *schema.Value, p int) int {
	items := v.Items()
	var last wire.Tag
	for {
		tag := d.Peek(p)
		if tag == 0 { // the end of the contents, or an error
			return p
		}
		m := findByTag(b.fields, tag)
		p = d.InOrder(p, last, tag)
		last = tag
		switch {
		case p < 0:
		case m != nil && items[m.index].Present():
			p = d.In(m.field.Name, d.Twice(p))
		case m != nil:
			p = d.member(m, &items[m.index], p)
		case b.t.Extensible:
			p = d.keep(v, p)
		default:
			unknown := v.Unknown()
			p = d.Stray(p, "the tag of a member", &unknown)
			d.setUnknown(v, unknown)
		}
	}
}

// choice reads a CHOICE. The next tag says which alternative it holds.
func (d *berDecoder) choice(n *node, v *schema.Value, p int) int {
	*v = schema.NumberValue(n.t, -1)
	tag := d.Peek(p)
	m := findByTag(n.body.compiled().fields, tag)
	switch {
	case m == nil && n.t.Extensible && tag != 0:
		return d.keep(v, p)
	case m == nil:
		return d.Unexpected(p, "the tag of an alternative")
	}
	if !d.reserve(1) {
		return d.OutOfMemory(p)
	}
	items := d.take(1)
	*v = schema.ItemsValue(n.t, items, int64(m.index))
	d.push(v)
	p = d.member(m, &items[0], p)
	d.pop()
	return p
}

// list reads the contents of a SEQUENCE OF or SET OF.
func (d *berDecoder) list(n *node, v *schema.Value, p int) int {
	l := wire.Listing{Size: n.t.NonExtensibleSize, SetOf: n.t.Kind == schema.SetOf}
	elem := &n.body.compiled().elem
	start := listStart{values: d.valueCount(), octet: p}
	*v = schema.Value{Type: n.t}
	var list batches
	for !l.Done && p >= 0 {
		if d.stream == nil {
			p = d.AllItems(&l, p)
		} else {
			p = d.Items(&l, p) // in batches, so that nothing is allocated for elements that stay in the input
		}
		if p < 0 {
			break
		}
		if !d.addBatch(&list, l.To-l.From) {
			return d.OutOfMemory(p)
		}
		for i := l.From; i < l.To && p >= 0; i++ {
			if d.stream != nil && d.isLong(start, p) {
				if !d.join(&list, v) {
					return d.OutOfMemory(p)
				}
				return d.leaveTail(v, listTail{reader: d, elem: elem, listing: l, index: i, p: p}, p)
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

// open reads an open type. If its key selects no type, or if a lenient decoding finds an error inside, v keeps the encoding.
func (d *berDecoder) open(n *node, v *schema.Value, p int) int {
	held := d.selectedNode(n)
	if held == nil {
		raw, next := d.Raw(p)
		d.setRaw(v, n.t, raw)
		return next
	}
	if !d.reserve(1) {
		return d.OutOfMemory(p)
	}
	items := d.take(1)
	*v = schema.ItemsValue(n.t, items, 0)
	checkpoint := d.Checkpoint(p)
	next := d.value(held, &items[0], p)
	if next >= 0 {
		return next
	}
	raw, next := d.Salvage(checkpoint)
	if next >= 0 {
		*v = rawValue(n.t, raw)
	}
	return next
}

// fork returns a decoder in the same state as d, with memory of its own.
func (d *berDecoder) fork() listReader {
	forked := &berDecoder{BERReader: d.BERReader, input: d.input}
	forked.Memory = unlimitedMemory(d.stream.input)
	forked.decoder = d.forked(&forked.Memory)
	return forked
}
