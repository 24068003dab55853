package interpret

import (
	"slices"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// A packedDecoder reads UPER, APER or OER.
type packedDecoder struct {
	wire.PackedReader
	decoder
	rule asn1.Rule
}

// traced is value for a field that has a name in a trace.
func (d *packedDecoder) traced(name string, t *schema.Type, v *schema.Value, p int) int {
	if d.trace == nil {
		return d.value(t, v, p)
	}
	i := d.trace.begin(name, d.Offset(p), d.Peek(p))
	if p = d.value(t, v, p); p >= 0 {
		d.trace.end(i, d.Offset(p), d.Peek(p))
	}
	d.trace.leave(i, v)
	return p
}

func (d *packedDecoder) member(f *schema.Field, v *schema.Value, p int) int {
	if p < 0 {
		return p
	}
	if p = d.traced(f.Name, f.Type, v, p); p < 0 {
		return d.In(f.Name, p)
	}
	return p
}

func (d *packedDecoder) value(t *schema.Type, v *schema.Value, p int) int {
	start := p
	if t.Kind < schema.Sequence {
		if p = d.primitive(t, v, p); p >= 0 {
			v.Type = t
		}
	} else {
		v.Type = t
		p = d.constructed(t, v, p)
	}
	if p >= 0 && t.Checks != nil && t.ChecksOnDecoding() {
		if constraint := breach(t, v); constraint != "" {
			return d.Breach(start, constraint)
		}
	}
	return p
}

func (d *packedDecoder) primitive(t *schema.Type, v *schema.Value, p int) int {
	switch t.Kind {
	case schema.Boolean:
		var bits uint64
		bits, p = d.Field(p, booleanBits(d.rule))
		v.N = int64(min(bits, 1))
	case schema.Integer:
		v.Int, p = d.Integer(p, t.RangeIn(d.rule))
	case schema.Enumerated:
		v.N, p = d.Enum(p, t.Enum)
	case schema.Real:
		var f float64
		f, p = d.Real(p, t.FloatBits)
		v.SetFloat(f)
	case schema.BitString:
		var s asn1.BitString
		s, p = d.Bits(p, t.SizeIn(d.rule))
		v.Data, v.N = text(s.Bytes), int64(s.Len)
	case schema.OctetString:
		var data []byte
		data, p = d.Octets(p, t.SizeIn(d.rule))
		v.Data = text(data)
	case schema.OID, schema.RelativeOID:
		var oid asn1.OID
		oid, p = d.OID(p, t.Kind == schema.RelativeOID)
		v.Data = string(oid)
	case schema.Text:
		v.Data, p = d.Text(p, t.TextIn(d.rule))
	}
	return p
}

func booleanBits(rule asn1.Rule) int {
	if rule == asn1.OER {
		return 8
	}
	return 1
}

func (d *packedDecoder) constructed(t *schema.Type, v *schema.Value, p int) int {
	if t.Kind.IsRecord() {
		v.Items = d.values(len(t.Fields))
	} else if t.Kind == schema.Choice {
		v.N = -1
	}
	if t.Recursive {
		defer d.Leave()
		if p = d.Enter(p); p < 0 {
			return p
		}
	}
	if t.Kind == schema.Open {
		return d.open(t, v, p)
	}
	if t.Kind.IsList() {
		return d.list(t, v, p)
	}
	d.push(v)
	switch {
	case t.Kind != schema.Choice:
		p = d.record(t, v, p)
	case d.rule == asn1.OER:
		p = d.taggedChoice(t, v, p)
	default:
		p = d.choice(t, v, p)
	}
	d.pop()
	return p
}

func (d *packedDecoder) record(t *schema.Type, v *schema.Value, p int) int {
	extended := t.Extensible && d.Peek(p)>>63 != 0
	if p = d.members(t.Root, int(wire.Bit(t.Extensible)), v, p); p < 0 || !extended {
		return p
	}
	var a wire.Additions
	for p = d.FirstAddition(&a, p, len(t.Additions), &v.Unknown); a.Index >= 0; p = d.NextAddition(&a, p, &v.Unknown) {
		if addition := t.Additions[a.Index]; addition.Group {
			p = d.members(addition.Fields, 0, v, p)
		} else {
			p = d.member(addition.Fields[0], &v.Items[addition.Fields[0].Index], p)
		}
		if p < 0 {
			break
		}
	}
	return p
}

// members reads a preamble, of which the first bits are already known, and the fields that it announces.
func (d *packedDecoder) members(fields []*schema.Field, known int, v *schema.Value, p int) int {
	presence, bits := p+known, known
	for _, f := range fields {
		bits += int(wire.Bit(f.Optional))
	}
	if d.rule == asn1.OER {
		bits = (bits + 7) &^ 7
	}
	p = d.Skip(p, bits)
	for _, f := range fields {
		if f.Optional {
			if presence++; d.Peek(presence-1)>>63 == 0 {
				continue
			}
		}
		p = d.member(f, &v.Items[f.Index], p)
	}
	return p
}

func (d *packedDecoder) alternative(f *schema.Field, v *schema.Value, p int) int {
	if p < 0 {
		return p
	}
	v.N, v.Items = int64(f.Index), d.values(1)
	return d.member(f, &v.Items[0], p)
}

// closed leaves an open type, unless there has been a fault.
func (d *packedDecoder) closed(outer, p int) int {
	if p < 0 {
		return p
	}
	return d.Close(outer, p)
}

func (d *packedDecoder) choice(t *schema.Type, v *schema.Value, p int) int {
	if t.Extensible && d.Peek(p)>>63 != 0 {
		index, outer, p := d.AddedAlternative(p+1, len(t.Additions), &v.Unknown)
		if index < 0 {
			return p
		}
		return d.closed(outer, d.alternative(t.Additions[index].Fields[0], v, p))
	}
	index, p := d.Whole(d.Skip(p, int(wire.Bit(t.Extensible))), 0, uint64(len(t.Root)-1))
	return d.alternative(t.Root[index], v, p)
}

func (d *packedDecoder) taggedChoice(t *schema.Type, v *schema.Value, p int) int {
	tag, p := d.Tag(p)
	i := slices.IndexFunc(t.Fields, func(f *schema.Field) bool { return f.Type.CanBeginWith(tag) })
	switch {
	case i < 0 && t.Extensible:
		return d.OtherAlternative(p, tag, &v.Unknown)
	case i < 0:
		return d.OtherAlternative(p, tag, nil)
	case t.Fields[i].Addition:
		outer, p := d.Open(p)
		return d.closed(outer, d.alternative(t.Fields[i], v, p))
	}
	return d.alternative(t.Fields[i], v, p)
}

func (d *packedDecoder) list(t *schema.Type, v *schema.Value, p int) int {
	for l := (wire.Listing{Size: t.SizeIn(d.rule), MinBits: t.ElemBits[d.rule]}); !l.Done; {
		if p = d.Items(&l, p); p < 0 {
			return p
		}
		d.extend(v, &l)
		for i := l.From; i < l.To; i++ {
			if p = d.traced(d.trace.index(i), t.Elem, &v.Items[i], p); p < 0 {
				v.Items = v.Items[:i+1]
				return d.At(i, p)
			}
		}
	}
	return p
}

func (d *packedDecoder) open(t *schema.Type, v *schema.Value, p int) int {
	outer, p := d.Open(p)
	switch inner := d.selected(t); {
	case p < 0:
	case inner != nil:
		v.Items = d.values(1)
		p = d.traced(nameOf(inner), inner, &v.Items[0], p)
	default:
		var raw asn1.Raw
		if raw, p = d.Raw(p); !t.IsSelected() {
			raw.Rule = 0
		}
		setRaw(v, raw)
	}
	return d.closed(outer, p)
}
