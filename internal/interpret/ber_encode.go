package interpret

import (
	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// A berEncoder writes BER or DER. Its methods report false after an error.
// While an error returns, e.In and e.At add each step to its path.
type berEncoder struct {
	wire.BERWriter
	*owners
	rule asn1.Rule
}

// value writes v as a value of t.
func (e *berEncoder) value(t *schema.Type, v *schema.Value) bool {
	return e.write(nodeOf(t, variant{rule: e.rule}), v)
}

// write checks that v can be encoded as a value of the node n, and writes it.
func (e *berEncoder) write(n *node, v *schema.Value) bool {
	if v.Type != n.t || n.op == opGuarded {
		checked, expected, found := encoding{e.rule, e.Lenient}.encodable(n.t, v)
		if checked == nil {
			return e.Refuse(expected, found)
		}
		v = checked
	}
	return e.tagged(n, v)
}

// tagged writes a value that has been checked, within its tags.
func (e *berEncoder) tagged(n *node, v *schema.Value) bool {
	switch n.op {
	case opPrimitive:
		return e.primitive(n.tag, n.t, v)
	case opGuarded:
		return e.tagged(n.inner, v)
	case opChoice:
		return e.choice(n, v)
	case opOpen:
		return e.open(n, v)
	}

	// The other ops have a constructed encoding.
	start := e.Open(n.tag)
	var ok bool
	switch n.op {
	case opRecord:
		ok = e.record(n, v)
	case opList:
		ok = e.list(n, v)
	default:
		ok = e.tagged(n.inner, v)
	}
	if !ok {
		return false
	}
	if kind := n.t.Kind; n.op != opExplicit && (kind == schema.Set || kind == schema.SetOf) {
		e.Sort(start, kind == schema.Set)
	}
	e.Close(start)
	return true
}

// primitive writes any value that holds no other.
func (e *berEncoder) primitive(tag wire.Tag, t *schema.Type, v *schema.Value) bool {
	switch t.Kind {
	case schema.Boolean:
		return e.Bool(tag, v.N() != 0)
	case schema.Null:
		return e.Null(tag)
	case schema.Integer:
		return e.Integer(tag, v.Int(), &t.NonExtensibleRange)
	case schema.Enumerated:
		return e.Enum(tag, v.N(), t.Enum)
	case schema.Real:
		return e.Real(tag, v.Float())
	case schema.BitString:
		return e.Bits(tag, bitsOf(v), t.NonExtensibleSize, t.HasNamedBits())
	case schema.OctetString:
		return e.Octets(tag, asBytes(v.Data()), t.NonExtensibleSize)
	case schema.Text:
		return e.Text(tag, v.Data(), t.NonExtensibleText)
	}
	return e.OID(tag, asn1.OID(v.Data()), t.Kind == schema.RelativeOID)
}

// record writes the contents of a SEQUENCE or SET.
func (e *berEncoder) record(n *node, v *schema.Value) bool {
	b := n.body.compiled()
	e.push(v)
	ok := e.members(b.leading, v)
	if ok {
		ok = e.UnknownAdditions(v.Unknown())
	}
	if ok {
		ok = e.members(b.trailing, v)
	}
	e.pop()
	return ok
}

// members writes some members of a record. DER omits one that equals its default.
func (e *berEncoder) members(members []node, record *schema.Value) bool {
	items := record.Items()
	for i := range members {
		m := &members[i]
		v := &items[m.index]
		if v.Type == nil && (m.optional || e.Lenient || !isRequired(m.field, record)) {
			continue
		}
		if v.Type != nil && e.Strict() && !isSent(m.field, v) {
			continue
		}
		if !e.write(m, v) { // this also reports a required member that is absent
			return e.In(m.field.Name, false)
		}
	}
	return true
}

func (e *berEncoder) choice(n *node, v *schema.Value) bool {
	if v.N() < 0 {
		return e.OtherAlternative(v.Unknown())
	}
	m := &n.body.compiled().fields[v.N()]
	e.push(v)
	ok := e.write(m, &v.Items()[0])
	e.pop()
	return ok || e.In(m.field.Name, false)
}

// list writes the contents of a SEQUENCE OF or SET OF.
func (e *berEncoder) list(n *node, v *schema.Value) bool {
	items := v.Items()
	if !n.t.NonExtensibleSize.Holds(len(items)) && !e.Lenient {
		return e.WrongSize(len(items), n.t.NonExtensibleSize)
	}
	elem := &n.body.compiled().elem
	for i := range items {
		if !e.write(elem, &items[i]) {
			return e.At(i, false)
		}
	}
	return true
}

// open writes an open type: either the encoding that it kept, or a value of the type that its key selects.
func (e *berEncoder) open(n *node, v *schema.Value) bool {
	items := v.Items()
	if len(items) == 0 {
		return e.Raw(rawOf(v))
	}
	held := e.selectedNode(n)
	if held == nil || !sameType(held.t, &items[0]) {
		return e.Refuse(expectedSelectedType, foundAnotherType)
	}
	return e.write(held, &items[0])
}
