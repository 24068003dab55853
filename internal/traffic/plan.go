package traffic

import (
	"cmp"
	"slices"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/input"
)

// A class is all that a plan depends on, so packets of one class share a plan.
type class struct {
	protocol *input.Protocol
	evidence evidence
}

// The evidence for a message is how much the capture says about it.
type evidence uint8

const (
	stated       evidence = iota // a payload protocol, a header or a dissector's name gives the protocol
	unlabelled                   // SCTP with no payload protocol, or a bare PDU; the protocol is a guess, or nil
	guessed                      // a UDP or TCP port, or a subsystem number, suggests the protocol
	otherPayload                 // SCTP with a payload protocol that is not in the table
	otherMessage                 // a whole message of no known protocol, in SCCP or exported
	foreign                      // traffic that is seldom in ASN.1
)

func classOf(p *input.Packet) class {
	switch {
	case p.IsUnlabelled():
		return class{p.Protocol, unlabelled}
	case p.IsGuess:
		return class{p.Protocol, guessed}
	case p.Protocol != nil:
		return class{p.Protocol, stated}
	case p.Label != "", p.Transport == input.SCCP:
		return class{evidence: otherMessage}
	case p.Transport == input.SCTP && !isDiameter(p):
		return class{evidence: otherPayload}
	}
	return class{evidence: foreign}
}

// isDiameter reports whether p has one of Diameter's SCTP payload protocol identifiers.
func isDiameter(p *input.Packet) bool {
	const inClear, inDTLS = 46, 47
	return p.PPID == inClear || p.PPID == inDTLS
}

// A candidate is one way to decode a message.
type candidate struct {
	protocol *input.Protocol // nil for a type of no known protocol
	typ      *schema.Type
	rule     asn1.Rule
	// isUnwanted marks a type that competes with the user's. A message that fits it better is skipped.
	isUnwanted bool
}

// isTaken reports whether a message for which c is chosen is decoded, and not skipped.
func (c candidate) isTaken() bool { return c.typ != nil && !c.isUnwanted }

// A plan is how to choose for the messages of one class.
type plan struct {
	trials   []candidate // the one that fits best is chosen; in a tie, the first
	fallback candidate   // chosen if none fits; the zero value skips the message
}

// mayTake reports whether any message of the class may be decoded.
func (p *plan) mayTake() bool { return len(p.trials) > 0 || p.fallback.isTaken() }

// planFor returns the plan for a packet's class, and makes it on first use.
func (r *Reader) planFor(p *input.Packet) *plan {
	c := classOf(p)
	if known := r.plans[c]; known != nil {
		return known
	}

	var made plan
	if r.Type == nil {
		made = r.planBySpecs(c)
	} else {
		made = r.planByType(c)
	}
	if len(made.trials) == 1 && made.trials[0] == made.fallback {
		made.trials = nil // the trial could change nothing
	}
	if r.plans == nil {
		r.plans = map[class]*plan{}
	}
	r.plans[c] = &made
	return &made
}

// planBySpecs makes a plan when the user gave no type. For an unlabelled packet, every known protocol is a candidate.
func (r *Reader) planBySpecs(c class) plan {
	p := plan{trials: r.candidatesOf(c.protocol)}
	if len(p.trials) > 0 {
		p.fallback = p.trials[0]
	}
	if c.evidence != unlabelled {
		return p
	}
	for _, other := range input.Protocols() {
		// RRC is left out: nearly any octets are a message of one of its channels.
		if other != c.protocol && other.Module == "" {
			p.trials = append(p.trials, r.candidatesOf(other)...)
		}
	}
	return p
}

// planByType makes a plan that selects the messages of the user's type.
func (r *Reader) planByType(c class) plan {
	if c.protocol != nil && isTypeOf(c.protocol, r.Type) {
		return plan{fallback: r.candidate(c.protocol, r.Type)}
	}
	given, isStandard := r.givenCandidate()
	switch {
	case c.evidence == unlabelled:
		// The user's type wins over a guess from the port, unless the guess fits the message better.
		p := plan{trials: []candidate{given}, fallback: given}
		for _, rival := range r.candidatesOf(c.protocol) {
			rival.isUnwanted = true
			p.trials = append(p.trials, rival)
		}
		return p
	case c.evidence == stated && isStandard, c.evidence == foreign:
		return plan{}
	case c.evidence == otherPayload && !isStandard:
		return plan{fallback: given}
	case c.evidence == stated: // the user's specification may have its own name for the type
		return plan{trials: []candidate{r.candidate(c.protocol, r.Type)}}
	}
	return plan{trials: []candidate{given}}
}

// givenCandidate returns the candidate for the user's type, and whether that is the type of a known protocol.
func (r *Reader) givenCandidate() (given candidate, isStandard bool) {
	for _, protocol := range input.Protocols() {
		if !isTypeOf(protocol, r.Type) {
			continue
		}
		given = r.candidate(protocol, r.Type)
		if protocol.Module != "" && protocol.Module != r.Type.Module {
			given.protocol = nil // a module of the user's own does not tell LTE from NR
		}
		return given, true
	}
	return candidate{typ: r.Type, rule: r.Rule}, false
}

// candidate returns the candidate for a type of a protocol. It has the user's rule, or else the protocol's.
func (r *Reader) candidate(protocol *input.Protocol, t *schema.Type) candidate {
	usual, _ := asn1.ParseRule(protocol.Rule) // the table has only valid names
	return candidate{protocol: protocol, typ: t, rule: cmp.Or(r.Rule, usual)}
}

// candidatesOf returns the types that the specifications have for a protocol,
// which may be nil. TCAP can have several: one for MAP, say, and one for CAMEL.
func (r *Reader) candidatesOf(protocol *input.Protocol) []candidate {
	if protocol == nil {
		return nil
	}
	var all, inOwnModule []candidate
	for _, t := range r.Specs.Types {
		isAlias := slices.ContainsFunc(all, func(c candidate) bool { return c.typ.Body == t.Body })
		if isAlias || !isTypeOf(protocol, t) || r.Specs.Supports(t) != nil {
			continue
		}
		all = append(all, r.candidate(protocol, t))
		if t.Module == protocol.Module {
			inOwnModule = append(inOwnModule, r.candidate(protocol, t))
		}
	}
	if len(inOwnModule) > 0 {
		return inOwnModule
	}
	return all
}

// isTypeOf reports whether t is a type for the messages of a protocol.
func isTypeOf(protocol *input.Protocol, t *schema.Type) bool {
	if protocol.Alternatives != nil {
		isMissing := func(name string) bool { return t.Field(name) == nil }
		return t.Kind == schema.Choice && !slices.ContainsFunc(protocol.Alternatives, isMissing)
	}
	// LTE and NR have the same names for their channels. A module of the user's own may serve for either.
	isOtherRRC := protocol.Module != "" && t.Module != protocol.Module && input.IsRRCModule(t.Module)
	return t.Name == protocol.Type && !isOtherRRC
}
