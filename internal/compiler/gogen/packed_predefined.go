package gogen

// In PER an EMBEDDED PDV or a CHARACTER STRING with a predefined identification
// is sent as its octets alone (X.691 29.2, 31.2).

// predefined writes code that sets the identification, which is not sent, and decodes the octets.
func (d *packedDecoder) predefined(n *node, place string) {
	identification, octets := n.composite.members[0], n.composite.members[1]
	d.needsGofmt = true
	d.p("%s = %s", identification.place(place), d.g.literal(identification.node, n.Predefined))
	d.decodeMember(octets, place)
}

// predefined writes the encoding of the octets. The type's checks have already rejected any other
// identification.
func (e *packedEncoder) predefined(n *node, place string) {
	e.memberValue(n.composite.members[1], place)
}
