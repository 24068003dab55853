package gogen

import (
	"math/bits"
	"slices"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/wire"
)

// A scannable is an entry point in the manner of S1AP: a CHOICE of the kinds of
// message, each a procedure code, a criticality and a value that holds IEs.
// Package wire's scan.go shows the octets.
type scannable struct {
	entry    *decl
	header   wire.ScanHeader
	kinds    []*member // the alternatives that hold a procedure
	messages []scannedMessage

	code, criticality *node      // of a message
	container         *container // that of the first message which has one
	countAt           int        // the same message's; an unknown procedure is taken to be like it
}

// A scannedMessage is the message of one kind in one procedure.
type scannedMessage struct {
	node      *node
	kind      int
	code      int64
	container *container // nil if it has none, as a private message
	countAt   int        // the offset in its value of the count of IEs
}

// The fields of the headers, as APER sends them.
var (
	procedureCodeField = flags(8, true)
	criticalityField   = fixed{width: 2, span: 2}
	ieIDField          = flags(16, true)
	ieCountField       = flags(16, true)
)

// findScannable returns what the scanner of an entry point needs, or nil if its structure allows none.
func (p *packed) findScannable(d *decl) *scannable {
	if p.rule != asn1.APER || d.node.goKind != goChoice {
		return nil
	}
	choice := d.node.composite
	indexBits := bits.Len(uint(len(choice.root)-1)) + boolToInt(choice.t.Extensible)
	if indexBits == 0 || indexBits > 8 {
		return nil
	}
	s := &scannable{entry: d, header: wire.ScanHeader{KindShift: 8 - indexBits}}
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
func (p *packed) isField(n *node, x fixed) bool {
	own, ok := p.fixed(n)
	return ok && own == x
}

// procedureLengthAt returns the offset in a message of the length of an
// alternative's value. It reports false if the alternative holds no procedure.
func (p *packed) procedureLengthAt(alternative *member) (offset int, ok bool) {
	if alternative.storage == flattened || alternative.node.goKind != goStruct {
		return 0, false
	}
	s := alternative.node.composite
	if len(s.root) < 3 || s.preamble() != nil || s.ies != nil {
		return 0, false
	}
	code, criticality, value := s.root[0], s.root[1], s.root[len(s.root)-1]
	if code.node.goKind != goInt || !p.isField(code.node, procedureCodeField) ||
		criticality.node.goKind != goEnum || !p.isField(criticality.node, criticalityField) ||
		!isSelectedBy(value.node, s, code) {
		return 0, false
	}
	position := 8 // the alternative's index, and the padding before the code
	for _, m := range s.root[:len(s.root)-1] {
		x, ok := p.fixed(m.node)
		if !ok {
			return 0, false
		}
		if x.aligned {
			position = (position + 7) &^ 7
		}
		position += x.width
	}
	return (position + 7) / 8, true
}

// isSelectedBy reports whether n is an open type whose only key is a member of s.
func isSelectedBy(n *node, s *composite, key *member) bool {
	if n.goKind != goOpen || !slices.Equal(n.open.keys, []*composite{s}) {
		return false
	}
	path := n.open.table.Keys[0].Path
	return len(path) == 1 && path[0].Index == key.field.Index
}

// addKind adds an alternative and its messages. It reports false if any has IEs that cannot be scanned.
func (p *packed) addKind(s *scannable, alternative *member) bool {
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

// beginsWithIEs reports whether the container of a message is its first member, and has the usual headers.
func (p *packed) beginsWithIEs(message *node) bool {
	s, c := message.composite, message.composite.ies
	if message.goKind != goStruct || c.optional || c.isSingle() {
		return false
	}
	if !s.bare && s.root[0].storage != flattened {
		return false
	}
	count, ok := p.count(c.t)
	return ok && count == ieCountField && p.isField(c.id, ieIDField) && p.isField(c.criticality, criticalityField)
}
