package interpret

import (
	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// An EMBEDDED PDV or a CHARACTER STRING is a record of an identification and some
// octets. If a constraint fixes the identification, it is "predefined", and PER
// sends only the octets (X.691 29.2, 31.2).

// These are the indexes of the members of such a record.
const (
	identificationMember = iota
	dataMember
	predefinedMembers // how many there are
)

// predefined reads the octets, and takes the identification from the schema.
func (d *packedDecoder) predefined(n *node, v *schema.Value, p int) int {
	if !d.reserve(predefinedMembers) {
		return d.OutOfMemory(p)
	}
	items := d.take(predefinedMembers)
	if !d.copyValue(&items[identificationMember], n.t.Predefined) {
		return d.OutOfMemory(p)
	}
	*v = schema.ItemsValue(n.t, items, 0)

	data := &n.body.compiled().fields[dataMember]
	p = d.value(data, &items[dataMember], p)
	if p < 0 {
		return d.In(data.field.Name, p)
	}
	return p
}

// copyValue makes a deep copy of a value of the schema, so that a change to the message
// cannot change the schema. It reports false if that would exceed the memory limit.
func (d *decoder) copyValue(to, from *schema.Value) bool {
	*to = *from
	if len(from.Items()) == 0 {
		return true
	}
	if !d.reserve(len(from.Items())) {
		return false
	}
	items := d.take(len(from.Items()))
	*to = schema.ItemsValue(from.Type, items, from.N())
	for i := range items {
		if !d.copyValue(&items[i], &from.Items()[i]) {
			return false
		}
	}
	return true
}

// predefined writes only the octets. The type's checks have already refused any other identification.
func (e *packedEncoder) predefined(n *node, v *schema.Value, c wire.Cursor) wire.Cursor {
	data := &n.body.compiled().fields[dataMember]
	return e.member(data, &v.Items()[dataMember], c)
}
