// Package payload knows what is in the strings that a specification leaves as
// octets, such as NR RRC in F1AP. The engine opens what this package points out.
//
// There are two sources. The user may name a place and a type (open.go). And a table
// has the places that the standards describe in their prose (table.go), with a file
// for each protocol whose payloads depend on more than their place.
//
// Some depend on earlier messages: on the RAN functions that an E2 node announced,
// or on whether a UE has begun to cipher. So a [Session] sees the messages in order, and
// gives each what was known when it came. That never changes, so the message can
// then be decoded on any goroutine.
package payload

import (
	"net/netip"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/interpret"
	"github.com/busyhour/busyhour/internal/traffic"
)

// Options say what a Session opens.
type Options struct {
	Nested bool        // whether to open all that the table knows, and has the specification for
	Limits asn1.Option // of decoding a message in order to learn from it
}

// A Session follows the messages of a run. It is for one goroutine.
type Session struct {
	*catalog
	limits asn1.Option
	arena  asn1.Arena

	fixed     [cipherings]context // for each state of a UE; a message that has no UE gets the first
	ues       map[ueKey]ciphering
	e2Nodes   map[association]*context
	functions int // how many e2Nodes has in all
}

// NewSession returns a session for the specifications.
func NewSession(specs *schema.Schema, options Options) *Session {
	s := &Session{
		catalog: newCatalog(specs, options.Nested),
		limits:  options.Limits,
		ues:     map[ueKey]ciphering{},
		e2Nodes: map[association]*context{},
	}
	s.limits.Arena = &s.arena
	for state := range cipherings {
		s.fixed[state] = context{catalog: s.catalog, ciphering: state}
	}
	return s
}

// Next takes the next message of the input, and returns what opens its payloads. That is nil if there can be none.
func (s *Session) Next(m *traffic.Message) interpret.Payloads {
	switch {
	case m.Type == nil, !s.opensAnything():
		return nil
	case m.Type.Name == "F1AP-PDU" && s.HasNRRRC():
		return &s.fixed[s.followUE(m)]
	case m.Type.Name == "E2AP-PDU" && s.isNested && s.hasServiceModel:
		return s.followE2Node(m)
	}
	return s.Alone()
}

// Alone returns what opens the payloads of a message when nothing is known of those before it.
func (s *Session) Alone() interpret.Payloads {
	if !s.opensAnything() {
		return nil
	}
	return &s.fixed[notKnown]
}

// decode returns the message within a PDU, such as its DLRRCMessageTransfer, or nil.
// That is valid until the next call. Whoever shows the message reports its faults.
func (s *Session) decode(m *traffic.Message) *schema.Value {
	s.arena.Reset()
	pdu, err := interpret.Decode(m.Type, m.Rule, m.Bytes, nil, s.limits, asn1.Lenient(nil))
	if err != nil {
		return nil
	}
	return member(alternative(pdu), "value")
}

// An association is the two ends of one, whichever of them sends. Messages that are not from a capture share the zero one.
type association struct {
	low, high netip.AddrPort
}

func associationOf(m *traffic.Message) association {
	switch p := m.Packet; {
	case p == nil:
		return association{}
	case p.Src.Compare(p.Dst) < 0:
		return association{p.Src, p.Dst}
	default:
		return association{p.Dst, p.Src}
	}
}

// A context is what was known when a message came. It never changes.
type context struct {
	*catalog
	ciphering ciphering               // of the message's UE
	functions map[int64]*serviceModel // of its E2 node, by their ids; nil for a model that is not known
}

// Payload says what the string at the end of a trail holds.
func (c *context) Payload(trail interpret.Trail) (interpret.Payload, error) {
	t := trail.Last().Type
	for i := range c.opens {
		if o := &c.opens[i]; o.ends[t] && o.path.Leads(trail) {
			return c.withFraming(o.payload, trail)
		}
	}
	if !c.isNested || c.only != nil && !c.only[t] {
		return interpret.Payload{}, nil
	}
	switch content := c.contentOf(t); {
	case content == nil && c.only != nil:
		return interpret.Payload{Type: t.Contains}, nil
	case content == nil:
		return interpret.Payload{}, nil
	case content.choose == nil:
		return c.payloads[content.types[0]], nil
	default:
		return content.choose(c, trail)
	}
}
