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
	Nested bool        // whether to open every place in the table whose specification is loaded
	Limits asn1.Option // on the session's own decoding of a message
}

// A Session follows the messages of a run, in order. Only one goroutine may use it.
type Session struct {
	*catalog
	limits asn1.Option
	arena  asn1.Arena

	fixed     [cipherings]snapshot // one for each state of a UE; a message without a UE gets that of notKnown
	ues       map[ueKey]ciphering
	e2Nodes   map[association]*snapshot
	functions int // the total number of RAN functions in e2Nodes
}

// NewSession returns a session for the specifications.
func NewSession(specs *schema.Schema, options Options) *Session {
	s := &Session{
		catalog: newCatalog(specs, options.Nested),
		limits:  options.Limits,
		ues:     map[ueKey]ciphering{},
		e2Nodes: map[association]*snapshot{},
	}
	s.limits.Arena = &s.arena
	for state := range cipherings {
		s.fixed[state] = snapshot{catalog: s.catalog, ciphering: state}
	}
	return s
}

// Next takes the next message of the input, and returns the Payloads to decode it with.
// It returns nil if there is nothing to open.
func (s *Session) Next(m *traffic.Message) interpret.Payloads {
	switch {
	case m.Type == nil, !s.opensAnything():
		return nil
	case m.Type.Name == "F1AP-PDU" && s.HasNRRRC():
		state := s.followUE(m)
		return &s.fixed[state]
	case m.Type.Name == "E2AP-PDU" && s.isNested && s.hasServiceModel:
		return s.followE2Node(m)
	}
	return s.Alone()
}

// Alone returns the Payloads for a message when nothing is known about earlier ones.
func (s *Session) Alone() interpret.Payloads {
	if !s.opensAnything() {
		return nil
	}
	return &s.fixed[notKnown]
}

// decode returns the message within a PDU, such as a DLRRCMessageTransfer. It is valid until
// the next call. After an error it returns nil: the error is reported later, when the PDU is shown.
func (s *Session) decode(m *traffic.Message) *schema.Value {
	s.arena.Reset()
	pdu, err := interpret.Decode(m.Type, m.Rule, m.Bytes, nil, s.limits, asn1.Lenient(nil))
	if err != nil {
		return nil
	}
	return member(alternative(pdu), "value")
}

// An association is the two addresses of a connection, in sorted order, so that it is the same
// in both directions. All messages that are not from a capture share the zero value.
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

// A snapshot is what was known when a message came. It never changes.
type snapshot struct {
	*catalog
	ciphering ciphering               // of the message's UE
	functions map[int64]*serviceModel // the RAN functions of its E2 node, by id; nil for an unknown model
}

// Payload says what the string at the end of a trail holds. The user's paths take precedence over the table.
func (c *snapshot) Payload(trail interpret.Trail) (interpret.Payload, error) {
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
