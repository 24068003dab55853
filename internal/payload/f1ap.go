package payload

import (
	"strconv"
	"strings"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/interpret"
	"github.com/busyhour/busyhour/internal/traffic"
)

// ErrCiphered is the warning for RRC that stays octets because it is ciphered.
const ErrCiphered interpret.Notice = "ciphered RRC messages stay octets, here and from here on"

// The ids of F1AP's IEs.
const (
	idDUUEID       = 41
	idRRCContainer = 50
	idSRBID        = 64
)

// On a signalling bearer, PDCP puts a sequence number before a message, and the MAC-I after it (TS 38.323 6.2.2.1).
const pdcpHeader, pdcpTrailer = 2, 4

var (
	ulCCCH  = name{nr, "UL-CCCH-Message"}
	ulCCCH1 = name{nr, "UL-CCCH1-Message"}
	ulDCCH  = name{nr, "UL-DCCH-Message"}
	dlCCCH  = name{nr, "DL-CCCH-Message"}
	dlDCCH  = name{nr, "DL-DCCH-Message"}
)

var rrcContainer = &content{
	types: []name{ulCCCH, ulCCCH1, ulDCCH, dlCCCH, dlDCCH},
	choose: func(c *context, trail interpret.Trail) (interpret.Payload, error) {
		return c.rrcIn(messageAround(trail), trail.Last().Data(), c.ciphering)
	},
}

// HasNRRRC reports whether the specification of the RRC in F1AP is given.
func (c *catalog) HasNRRRC() bool {
	return c.has(dlDCCH)
}

// channelOf returns the type of the RRC in an F1AP message, which has so many octets.
func channelOf(message *schema.Value, octets int) name {
	const sizeOfCCCH1 = 8 // CCCH has 6
	messageName := typeNameOf(message)
	bearer, hasBearer := number(ie(message, idSRBID))
	isInitial := messageName == "InitialULRRCMessageTransfer"
	isCommon := isInitial || hasBearer && bearer == 0
	isUplink := isInitial || messageName == "ULRRCMessageTransfer"
	switch {
	case message == nil:
		return name{}
	case isUplink && isCommon && octets == sizeOfCCCH1:
		return ulCCCH1
	case isUplink && isCommon:
		return ulCCCH
	case isUplink:
		return ulDCCH
	case isCommon:
		return dlCCCH
	}
	return dlDCCH
}

// rrcIn returns how to open the RRCContainer of a message, whose UE is in the state.
func (c *catalog) rrcIn(message *schema.Value, container string, state ciphering) (interpret.Payload, error) {
	channel := channelOf(message, len(container))
	p := c.payloads[channel]
	if p.Type == nil || channel != ulDCCH && channel != dlDCCH {
		return p, nil
	}
	p.Header, p.Trailer = pdcpHeader, pdcpTrailer
	switch {
	case state == nullCiphered, len(container) < pdcpHeader+pdcpTrailer:
	case strings.HasSuffix(container, "\x00\x00\x00\x00"): // ciphering would have covered the MAC-I
	case state == ciphered, state == commanded && channel == dlDCCH:
		return interpret.Payload{}, ErrCiphered
	default:
		p.IsPlausible, p.Otherwise = isPlausibleRRC, ErrCiphered
	}
	return p, nil
}

// isPlausibleRRC reports whether a message looks like one that was sent, and not like noise that happens to decode.
func isPlausibleRRC(v *schema.Value) bool {
	name, message := rrcMessage(v)
	return !v.Unknown().HasTrailing() && !isPlaceholder(name) && !hasPlaceholder(message)
}

// isPlaceholder reports whether an alternative only keeps room for a later release.
func isPlaceholder(name string) bool {
	return strings.HasPrefix(name, "spare") || strings.HasPrefix(name, "criticalExtensionsFuture") ||
		strings.HasPrefix(name, "messageClassExtension")
}

// hasPlaceholder reports whether v holds anything that its own release gives no meaning.
func hasPlaceholder(v *schema.Value) bool {
	if !v.Present() {
		return false
	}
	name := alternativeName(v)
	isLast := name != "" && alternative(v).Items() == nil
	if isLast && isPlaceholder(name) || v.Type.Kind == schema.Enumerated && isPlaceholder(text(v)) {
		return true
	}
	items := v.Items()
	for i := range items {
		if hasPlaceholder(&items[i]) {
			return true
		}
	}
	return false
}

// rrcMessage returns what the CHOICEs of a channel's type come down to, such as securityModeCommand.
func rrcMessage(channel *schema.Value) (name string, message *schema.Value) {
	message = member(channel, "message")
	for alternativeName(message) != "" {
		name, message = alternativeName(message), alternative(message)
	}
	return name, message
}

// withFraming returns the user's payload p, within PDCP's header and MAC-I if the place has those.
func (c *context) withFraming(p interpret.Payload, trail interpret.Trail) (interpret.Payload, error) {
	if c.contentOf(trail.Last().Type) != rrcContainer {
		return p, nil
	}
	framed, err := rrcContainer.choose(c, trail)
	if err != nil {
		return interpret.Payload{}, err
	}
	framed.Type, framed.Name, framed.Rule = p.Type, p.Name, p.Rule
	return framed, nil
}

// otherSIB is the content of a message of system information, which has its number beside it.
func otherSIB() *content {
	const first, last = 2, 9 // later ones have IEs of their own
	sib := func(n int64) name { return name{nr, "SIB" + strconv.FormatInt(n, 10)} }
	var types []name
	for n := int64(first); n <= last; n++ {
		types = append(types, sib(n))
	}
	choose := func(c *context, trail interpret.Trail) (interpret.Payload, error) {
		n, _ := number(member(holder(trail), "sIBtype"))
		return c.payloads[sib(n)], nil
	}
	return &content{types, choose}
}

// A ciphering is the state of a UE's signalling bearers (TS 38.331 5.3.4).
type ciphering uint8

const (
	notKnown     ciphering = iota // no SecurityModeCommand has been seen
	nullCiphered                  // it chose NEA0
	commanded                     // it chose a cipher, which the UE uses once it has answered
	ciphered
	cipherings
)

type ueKey struct {
	association
	duID int64
}

// maxUEs bounds the memory of a session. Past it all are forgotten, and their ciphering is judged by their messages.
const maxUEs = 1 << 17

// followUE returns the state in which the UE of an F1AP message sent or got it, and notes any change.
//
// Package trace follows F1AP's UEs too, but only once their messages are decoded, and the
// state is needed in order to decode them. For that the DU's id within an association is enough.
func (s *Session) followUE(m *traffic.Message) ciphering {
	message := s.decode(m)
	id, hasUE := number(ie(message, idDUUEID))
	if !hasUE {
		return notKnown
	}
	key := ueKey{associationOf(m), id}
	switch typeNameOf(message) {
	case "InitialULRRCMessageTransfer", "UEContextReleaseComplete": // the id is free for another UE
		delete(s.ues, key)
		return notKnown
	}
	state := s.ues[key]
	if next := s.stateAfter(message, state); next != state {
		if len(s.ues) >= maxUEs {
			clear(s.ues)
		}
		s.ues[key] = next
	}
	return state
}

// stateAfter returns that of a UE after an F1AP message.
func (s *Session) stateAfter(message *schema.Value, state ciphering) ciphering {
	const longestOfSecurityMode = 16 // with PDCP's six octets; they have eight or nine
	container := text(ie(message, idRRCContainer))
	if state == nullCiphered || state == ciphered || len(container) > longestOfSecurityMode {
		return state
	}
	p, _ := s.rrcIn(message, container, state) // none for what is ciphered
	if p.Header == 0 || len(container) < p.Header+p.Trailer {
		return state
	}
	rrc, err := interpret.Decode(p.Type, asn1.UPER, []byte(container[p.Header:len(container)-p.Trailer]), nil, s.limits)
	if err != nil || !isPlausibleRRC(rrc) {
		return state
	}

	switch name, body := rrcMessage(rrc); {
	case name == "securityModeCommand":
		config := member(alternative(member(body, "criticalExtensions")), "securityConfigSMC")
		if text(member(member(config, "securityAlgorithmConfig"), "cipheringAlgorithm")) == "nea0" {
			return nullCiphered
		}
		return commanded
	case name == "securityModeComplete" && state == commanded:
		return ciphered
	case name == "securityModeFailure":
		return notKnown
	}
	return state
}
