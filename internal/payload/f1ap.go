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

// These are IE ids of F1AP.
const (
	idDUUEID       = 41
	idRRCContainer = 50
	idSRBID        = 64
)

// On a signalling bearer, PDCP puts a sequence number before a message, and the MAC-I
// after it (TS 38.323 6.2.2.1). These are their sizes in octets.
const (
	pdcpHeader  = 2
	pdcpTrailer = 4
)

var (
	ulCCCH  = name{nr, "UL-CCCH-Message"}
	ulCCCH1 = name{nr, "UL-CCCH1-Message"}
	ulDCCH  = name{nr, "UL-DCCH-Message"}
	dlCCCH  = name{nr, "DL-CCCH-Message"}
	dlDCCH  = name{nr, "DL-DCCH-Message"}
)

// rrcContainer is the content of F1AP's RRCContainer.
var rrcContainer = &content{
	types: []name{ulCCCH, ulCCCH1, ulDCCH, dlCCCH, dlDCCH},
	choose: func(c *snapshot, trail interpret.Trail) (interpret.Payload, error) {
		return c.rrcIn(messageAround(trail), trail.Last().Data(), c.ciphering)
	},
}

// HasNRRRC reports whether the specification of NR RRC is loaded.
func (c *catalog) HasNRRRC() bool {
	return c.has(dlDCCH)
}

// channelOf returns the RRC channel of the container in an F1AP message. The container has the given number of octets.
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

// rrcIn returns how to open the RRCContainer of a message whose UE is in the given state.
func (c *catalog) rrcIn(message *schema.Value, container string, state ciphering) (interpret.Payload, error) {
	channel := channelOf(message, len(container))
	p := c.payloads[channel]
	if p.Type == nil || channel != ulDCCH && channel != dlDCCH {
		return p, nil
	}
	p.Header, p.Trailer = pdcpHeader, pdcpTrailer
	switch {
	case state == nullCiphered, len(container) < pdcpHeader+pdcpTrailer:
		// Open it. If it is too short, that gives the right warning.
	case strings.HasSuffix(container, "\x00\x00\x00\x00"):
		// Open it. Ciphering covers the MAC-I, so a MAC-I of zeros shows that there is none.
	case state == ciphered, state == commanded && channel == dlDCCH:
		return interpret.Payload{}, ErrCiphered
	default:
		// It may or may not be ciphered, so judge by the result.
		p.IsPlausible = isPlausibleRRC
		p.Otherwise = ErrCiphered
	}
	return p, nil
}

// isPlausibleRRC reports whether a message looks like one that was sent, and not like noise that happens to decode.
func isPlausibleRRC(v *schema.Value) bool {
	name, message := rrcMessage(v)
	return !v.Unknown().HasTrailing() && !isPlaceholder(name) && !hasPlaceholder(message)
}

// isPlaceholder reports whether a name is that of an alternative or item reserved for a later release.
func isPlaceholder(name string) bool {
	return strings.HasPrefix(name, "spare") || strings.HasPrefix(name, "criticalExtensionsFuture") ||
		strings.HasPrefix(name, "messageClassExtension")
}

// hasPlaceholder reports whether v holds such a reserved alternative or item, with nothing inside it.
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

// rrcMessage follows the nested CHOICEs of a channel's type to the message, such as securityModeCommand.
func rrcMessage(channel *schema.Value) (name string, message *schema.Value) {
	message = member(channel, "message")
	for alternativeName(message) != "" {
		name, message = alternativeName(message), alternative(message)
	}
	return name, message
}

// withFraming returns the payload p that the user named. In F1AP's RRCContainer, it adds
// PDCP's header and MAC-I, and the handling of ciphering.
func (c *snapshot) withFraming(p interpret.Payload, trail interpret.Trail) (interpret.Payload, error) {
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

// otherSIB returns the content of a system information block whose number is in the member beside it.
func otherSIB() *content {
	const first, last = 2, 9 // later ones have IEs of their own
	sib := func(n int64) name { return name{nr, "SIB" + strconv.FormatInt(n, 10)} }
	var types []name
	for n := int64(first); n <= last; n++ {
		types = append(types, sib(n))
	}
	choose := func(c *snapshot, trail interpret.Trail) (interpret.Payload, error) {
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
	commanded                     // it chose a cipher; the uplink is ciphered only after the UE's answer
	ciphered                      // the UE has answered with SecurityModeComplete
	cipherings                    // how many states there are
)

// A ueKey identifies a UE by its association and its gNB-DU UE F1AP ID.
type ueKey struct {
	association
	duID int64
}

// maxUEs bounds the memory of a session. Past it all are forgotten, and their ciphering is judged by their messages.
const maxUEs = 1 << 17

// followUE returns the state that the UE was in when it sent or received the F1AP message m, and records any change.
//
// Package trace follows F1AP's UEs too. But it needs decoded messages, and this state is
// needed in order to decode them. The DU's id within an association is enough for that.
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

// stateAfter returns the state of a UE after an F1AP message.
func (s *Session) stateAfter(message *schema.Value, state ciphering) ciphering {
	// Only the security mode messages matter. With PDCP's six octets they have eight
	// or nine, so a long container is not worth decoding.
	const longestOfSecurityMode = 16
	container := text(ie(message, idRRCContainer))
	if state == nullCiphered || state == ciphered || len(container) > longestOfSecurityMode {
		return state
	}
	p, _ := s.rrcIn(message, container, state) // for a ciphered message, p is zero
	if p.Header == 0 || len(container) < p.Header+p.Trailer {
		return state
	}
	encoded := []byte(container[p.Header : len(container)-p.Trailer])
	rrc, err := interpret.Decode(p.Type, asn1.UPER, encoded, nil, s.limits)
	if err != nil || !isPlausibleRRC(rrc) {
		return state
	}

	switch name, body := rrcMessage(rrc); {
	case name == "securityModeCommand":
		ies := alternative(member(body, "criticalExtensions"))
		algorithms := member(member(ies, "securityConfigSMC"), "securityAlgorithmConfig")
		if text(member(algorithms, "cipheringAlgorithm")) == "nea0" {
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
