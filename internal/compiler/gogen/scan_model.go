package gogen

import (
	"math/bits"
	"slices"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/wire"
)

// A scannable is an entry point with the shape of S1AP-PDU. It is a CHOICE among kinds of message.
// Each kind has a procedure code, a criticality, and a value that holds IEs.
type scannable struct {
	entry    *decl
	header   wire.ScanHeader
	kinds    []*member // the alternatives that hold a procedure
	messages []scannedMessage

	code, criticality *node // the members of a message's header

	// These come from the first message that has IEs. An unknown procedure is assumed to be like it.
	container *container
	countAt   int
}

// A scannedMessage is the message of one kind in one procedure.
type scannedMessage struct {
	node      *node
	kind      int        // the index in scannable.kinds
	code      int64      // the procedure code
	container *container // nil if it has no IEs that can be scanned, like a private message
	countAt   int        // the offset of the count of IEs in its value, in octets
}

// The fields of the standard headers of messages and IEs, as APER sends them.
var (
	procedureCodeField = rawBitsField(8, true)
	criticalityField   = fixedField{width: 2, span: 2}
	ieIDField          = rawBitsField(16, true)
	ieCountField       = rawBitsField(16, true)
)

// findScannable returns what the scanner of an entry point needs, or nil if the entry point does
// not have the right shape.
func (p *packedFile) findScannable(d *decl) *scannable {
	if p.rule != asn1.APER || d.node.goKind != goChoice {
		return nil
	}
	choice := d.node.composite
	indexBits := bits.Len(uint(len(choice.root)-1)) + boolToInt(choice.t.Extensible)
	if indexBits == 0 || indexBits > 8 { // the index must be in the first octet
		return nil
	}
	s := &scannable{entry: d, header: wire.ScanHeader{KindShift: 8 - indexBits}}

	// The kinds are the first alternatives, as far as they all have the same header.
	for _, m := range choice.root {
		lengthAt, ok := p.procedureLengthAt(m)
		if !ok || len(s.kinds) == wire.MaxScanKinds || s.kinds != nil && lengthAt != s.header.LengthAt {
			break
		}
		s.header.LengthAt = lengthAt
		if !p.addKind(s, m) {
			return nil
		}
	}
	if s.container == nil {
		return nil
	}
	s.header.Kinds = len(s.kinds)
	return s
}

// isField reports whether n is always sent as the field x.
func (p *packedFile) isField(n *node, x fixedField) bool {
	own, ok := p.fixedFieldOf(n)
	return ok && own == x
}

// procedureLengthAt returns the offset, in octets, at which a message of this alternative has the
// length of its value. It reports false if the alternative is not a procedure code, a criticality,
// any other fixed fields, and then the value that the code selects.
func (p *packedFile) procedureLengthAt(alternative *member) (offset int, ok bool) {
	if alternative.storage == flattened || alternative.node.goKind != goStruct {
		return 0, false
	}
	s := alternative.node.composite
	if len(s.root) < 3 || s.preamble() != nil || s.ies != nil {
		return 0, false
	}
	code, criticality, value := s.root[0], s.root[1], s.root[len(s.root)-1]
	hasCode := code.node.goKind == goInt && p.isField(code.node, procedureCodeField)
	hasCriticality := criticality.node.goKind == goEnum && p.isField(criticality.node, criticalityField)
	if !hasCode || !hasCriticality || !isSelectedBy(value.node, s, code) {
		return 0, false
	}
	position := 8 // the alternative's index, and the padding before the code
	for _, m := range s.root[:len(s.root)-1] {
		x, ok := p.fixedFieldOf(m.node)
		if !ok {
			return 0, false
		}
		if x.aligned {
			position += paddingAfter(position)
		}
		position += x.width
	}
	return (position + 7) / 8, true
}

// isSelectedBy reports whether n is an open type whose only key is the given member of s.
func isSelectedBy(n *node, s *composite, key *member) bool {
	if n.goKind != goOpen || !slices.Equal(n.open.keys, []*composite{s}) {
		return false
	}
	path := n.open.table.Keys[0].Path
	return len(path) == 1 && path[0].Index == key.field.Index
}

// addKind adds an alternative and its messages to s. It reports false if one of them has IEs that a
// scanner could not find.
func (p *packedFile) addKind(s *scannable, alternative *member) bool {
	members := alternative.node.composite.root
	if s.kinds == nil {
		s.code, s.criticality = members[0].node, members[1].node
	}
	value := members[len(members)-1].node.open
	for row, n := range value.rows {
		if n == nil {
			continue
		}
		m := scannedMessage{node: n, kind: len(s.kinds), code: value.table.Rows[row].Keys[0].N()}
		if n.composite != nil && n.composite.ies != nil {
			if !p.beginsWithIEs(n) {
				return false
			}
			m.container = n.composite.ies
			m.countAt = (len(n.composite.preamble()) + 7) / 8
		}
		if s.container == nil {
			s.container, s.countAt = m.container, m.countAt
		}
		s.messages = append(s.messages, m)
	}
	s.kinds = append(s.kinds, alternative)
	return true
}

// beginsWithIEs reports whether a message's first member is a mandatory list of IEs, with the
// standard count and headers.
func (p *packedFile) beginsWithIEs(message *node) bool {
	s, c := message.composite, message.composite.ies
	if message.goKind != goStruct || c.optional || c.isSingle() {
		return false
	}
	if !s.isContainer && s.root[0].storage != flattened {
		return false
	}
	count, ok := p.countField(c.t)
	return ok && count == ieCountField && p.isField(c.id, ieIDField) && p.isField(c.criticality, criticalityField)
}
