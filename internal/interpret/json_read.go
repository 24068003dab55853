package interpret

import (
	"slices"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// ParseJSON returns the value of t whose JER is source. If the value will become part of a
// message, around lists the values that will hold it, outermost first. An open type may have its key there.
//
// With [asn1.Lenient], members may be missing, and [Append] encodes the value leniently.
func ParseJSON(t *schema.Type, source []byte, around []*schema.Value, options ...asn1.Option) (*schema.Value, error) {
	d := jsonDecoder{decoder: decoder{owners: slices.Clip(around)}}
	return d.parse(t, source, options)
}

// parse reads a whole text.
func (d *jsonDecoder) parse(t *schema.Type, source []byte, options []asn1.Option) (*schema.Value, error) {
	j := wire.ParseJSON(source, options...)
	d.isLenient = asksLenient(options)
	d.memory = &j.Memory
	v := d.message()
	d.withTrailing(j, t, v)
	if err := j.Finish(nameOf(t)); err != nil {
		return nil, err
	}
	if d.isLenient {
		v.SetUnknown(v.Unknown().WithLenient())
	}
	return v, nil
}

// A jsonDecoder reads JER. Its methods read j as a value of the node n, into v.
// They return no error: j records the first one, and it is safe to go on after it.
type jsonDecoder struct {
	decoder
	isLenient bool
	closer    *closer // nil unless the text may have opened payloads
}

// withTrailing reads a message of type t, with any octets that followed it.
func (d *jsonDecoder) withTrailing(j *wire.JSON, t *schema.Type, v *schema.Value) {
	n := nodeOf(t, jsonVariant)
	if hasUnknownInJSON(t) || j.Get(valueMember) == nil {
		d.item(j, n, v, 0)
		return
	}
	d.item(j.Get(valueMember), n, v, 0)
	d.trailing(j, v)
}

// trailing keeps in v the octets that followed the message, if the object j has them.
func (d *jsonDecoder) trailing(j *wire.JSON, v *schema.Value) {
	var unknown *wire.Unknown
	j.Trailing(&unknown)
	d.setUnknown(v, unknown)
}

// items returns n new values. If they would exceed the memory limit, it returns none.
// It then uses up the limit, so that the parser reports the error.
func (d *jsonDecoder) items(n int) []schema.Value {
	if !d.reserve(n) {
		d.memory.Charge(uintptr(max(d.memory.Remaining(), 0) + 1))
		return nil
	}
	return d.take(n)
}

// item reads a value that has the given index in the value around it. It keeps the closer's trail up to date.
func (d *jsonDecoder) item(j *wire.JSON, n *node, v *schema.Value, index int) {
	c := d.closer
	if c == nil {
		d.value(j, n, v)
		return
	}
	c.trail = append(c.trail, Position{v, index})
	if CanOpen(n.t) && j.Get(ContainingMember) != nil {
		d.payload(j, n.t, v)
	} else {
		d.value(j, n, v)
	}
	c.trail = c.trail[:len(c.trail)-1]
}

// value reads a value of any node.
func (d *jsonDecoder) value(j *wire.JSON, n *node, v *schema.Value) {
	if d.memory.Exhausted() {
		return
	}
	t := n.t
	if t.Recursive {
		defer j.Leave()
		if !j.Enter() {
			return
		}
	}
	switch {
	case n.op == opRecord:
		d.record(j, n, v)
	case n.op == opChoice:
		d.choice(j, n, v)
	case n.op == opList:
		d.list(j, n, v)
	case t.IsSelected():
		d.open(j, n, v)
	case t.Contains != nil && j.Get(ContainingMember) != nil:
		d.containing(j, t, v)
	default:
		d.primitive(j, t, v)
	}
}

func (d *jsonDecoder) record(j *wire.JSON, n *node, v *schema.Value) {
	t, fields := n.t, n.body.compiled().fields
	j.Object()
	items := d.items(len(fields))
	if len(items) < len(fields) {
		return
	}
	*v = schema.ItemsValue(t, items, 0)
	d.push(v)
	for i := range fields {
		f := fields[i].field
		if member := j.Get(f.Name); member != nil {
			d.item(member, &fields[i], &items[i], i)
		} else if !f.Optional && !f.Addition && !d.isLenient {
			j.Need(f.Name)
		}
	}
	d.pop()

	// Which members of an addition group are required is known only now.
	for _, f := range t.Fields {
		if f.Group != 0 && isRequired(f, v) && !d.isLenient {
			j.Need(f.Name)
		}
	}
	if t.Extensible || t.Kind == schema.Sequence || d.isLenient {
		var unknown *wire.Unknown
		j.Unknown(&unknown)
		d.setUnknown(v, unknown)
	}
}

func (d *jsonDecoder) choice(j *wire.JSON, n *node, v *schema.Value) {
	*v = schema.NumberValue(n.t, -1)
	name, alternative := j.Alternative()
	f := n.t.Field(name)
	switch {
	case f == nil && n.t.Extensible:
		var unknown *wire.Unknown
		j.OtherAlternative(&unknown)
		d.setUnknown(v, unknown)
	case f == nil:
		j.OtherAlternative(nil)
	default:
		items := d.items(1)
		if len(items) == 0 {
			return
		}
		*v = schema.ItemsValue(n.t, items, int64(f.Index))
		d.push(v)
		d.item(alternative, &n.body.compiled().fields[f.Index], &items[0], f.Index)
		d.pop()
		d.trailing(j, v)
	}
}

func (d *jsonDecoder) list(j *wire.JSON, n *node, v *schema.Value) {
	count := j.Len()
	items := d.items(count)
	if len(items) < count {
		return
	}
	*v = schema.ItemsValue(n.t, items, 0)
	elem := &n.body.compiled().elem
	for i, element := range j.Elements() {
		d.item(element, elem, &items[i], i)
	}
}

// open reads an open type. It must be given as an encoding if its key selects no type.
func (d *jsonDecoder) open(j *wire.JSON, n *node, v *schema.Value) {
	held := d.selectedNode(n)
	_, isRaw := j.Raw()
	if isRaw || held == nil {
		*v = rawValue(n.t, j.NeedRaw())
		d.memory.Charge(uintptr(len(v.Data())))
		return
	}
	items := d.items(1)
	if len(items) == 0 {
		return
	}
	*v = schema.ItemsValue(n.t, items, 0)
	d.item(j, held, &items[0], 0)
}

// containing reads a CONTAINING string that has been opened.
func (d *jsonDecoder) containing(j *wire.JSON, t *schema.Type, v *schema.Value) {
	items := d.items(1)
	if len(items) == 0 {
		return
	}
	*v = schema.Value{Type: t}
	if j.Enter() {
		d.withTrailing(j.Get(ContainingMember), t.Contains, &items[0])
	}
	j.Leave()
	if sent := j.Get(sentMember); sent != nil {
		d.primitive(sent, t, v)
		d.memory.Charge(schema.BoxSize)
	}
	v.SetItems(items)
}

// primitive reads any value that holds no other.
func (d *jsonDecoder) primitive(j *wire.JSON, t *schema.Type, v *schema.Value) {
	*v = schema.Value{Type: t}
	switch {
	case t.Kind == schema.Boolean:
		v.SetN(int64(wire.Bit(j.Bool())))
	case t.Kind == schema.Null:
		j.Null()
	case t.Kind == schema.Integer:
		v.SetInt(j.Integer())
	case t.Kind == schema.Enumerated:
		v.SetN(j.EnumOrUnknown(t.Enum, t.Enum.Extensible || d.isLenient))
	case t.Kind == schema.Real:
		v.SetFloat(j.Real())
	case t.Kind == schema.BitString:
		s := j.Bits(t.BitsInJSON())
		*v = schema.DataValue(t, asString(s.Bytes), int64(s.Len))
	case t.IsHexInJSON():
		*v = schema.DataValue(t, asString(j.Octets()), 0)
	default:
		*v = schema.DataValue(t, j.Text(), 0)
	}
	// A string is no longer than its text, so it can be counted afterwards.
	d.memory.Charge(uintptr(len(v.Data())))
}
