package h248

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/h248/otpv1"
)

// Native holds one message in the generated types. It can be reused, and is not safe for concurrent use.
//
// In PER, a message of version 1 that has events or a topology needs the types of package otpv1. The
// two packages have the same BER, so Native converts between them by encoding and decoding that.
type Native struct {
	envelope Envelope
	v1       otpv1.Envelope
	inV1     bool // whether the message is in v1, and not in envelope

	bridge []byte      // the message in BER, on its way between the two packages
	arena  asn1.Arena  // holds v1 during Append
	option asn1.Option // of the last Unmarshal
}

// IsBER reports whether a message is in BER, and not in PER. BER begins with the tag of a SEQUENCE. In
// PER, that octet would mean a version above 95.
func IsBER(b []byte) bool { return len(b) > 0 && b[0] == 0x30 }

// Unmarshal decodes a message in BER or PER. If the option has both an arena and MaxMemory, that limit
// covers all the passes that the message needs.
func (n *Native) Unmarshal(b []byte, option asn1.Option) error {
	n.inV1 = false
	n.option = option
	if IsBER(b) {
		return n.envelope.UnmarshalBER(b, option)
	}

	// The two packages read PER alike, up to the first type that differs. So try the usual one,
	// and read a message of version 1 again only if that failed or met such a type.
	err := n.envelope.UnmarshalAPER(b, option)
	n.inV1 = versionInPER(b) == 1 && (err != nil || n.envelope.differsInV1())
	if !n.inV1 {
		return err
	}
	return n.v1.UnmarshalAPER(b, n.forNextPass())
}

// forNextPass returns the option for another pass over the message. Its MaxMemory is what the earlier
// passes have left.
func (n *Native) forNextPass() asn1.Option {
	option := n.option
	if option.Arena != nil && option.MaxMemory != 0 {
		option.MaxMemory = max(1, option.MaxMemory-option.Arena.Used())
	}
	return option
}

// differsInV1 reports whether e holds a topology or an Events descriptor. Those are the types of
// Edition.asn, whose PER differs in version 1.
func (e *Envelope) differsInV1() bool {
	for _, t := range e.Message.Body.GetTransactions() {
		for _, a := range t.GetRequest().GetActions() {
			if len(a.Properties.GetTopology()) > 0 {
				return true
			}
			for _, c := range a.Commands {
				change := cmp.Or(c.Command.GetAdd(), c.Command.GetMove(), c.Command.GetModify())
				if slices.ContainsFunc(change.GetDescriptors(), func(d Sent) bool { return d.GetEvents() != nil }) {
					return true
				}
			}
		}
		for _, a := range t.GetReply().GetResult().GetActions() {
			if len(a.Properties.GetTopology()) > 0 || slices.ContainsFunc(a.Commands, returnsEvents) {
				return true
			}
		}
	}
	return false
}

// returnsEvents reports whether the reply to a command holds an Events descriptor.
func returnsEvents(c CommandReply) bool {
	change := cmp.Or(c.GetAdd(), c.GetMove(), c.GetModify(), c.GetSubtract())
	audit := cmp.Or(c.GetAuditValue(), c.GetAuditCapability())
	isEvents := func(d Returned) bool { return d.GetEvents() != nil }
	return slices.ContainsFunc(change.GetDescriptors(), isEvents) ||
		slices.ContainsFunc(audit.GetOne().GetDescriptors(), isEvents) ||
		slices.ContainsFunc(audit.GetMany().GetDescriptors(), isEvents)
}

// versionInPER returns the version of a message in PER without decoding it, or 0 if b is too short.
//
// The first bit says whether there is an authentication header. After that header, if any, come one
// bit for the extension marker of Message, and seven bits for the version.
func versionInPER(b []byte) byte {
	const (
		hasAuth      = 0x80
		authLengthAt = 1 + 4 + 4 // after the first octet, the SPI and the sequence number
		minAuthData  = 12        // the length is sent in five bits, as its distance from this
		versionMask  = 0x7f
	)
	switch {
	case len(b) >= 2 && b[0]&hasAuth == 0:
		return (b[0]<<1 | b[1]>>7) & versionMask
	case len(b) > authLengthAt:
		authLength := minAuthData + int(b[authLengthAt]>>3)
		if at := authLengthAt + 1 + authLength; at < len(b) {
			return b[at] & versionMask
		}
	}
	return 0
}

// Envelope returns the message that Unmarshal read. If that needed package otpv1, it first converts
// the message to the types of this package.
func (n *Native) Envelope() (_ *Envelope, err error) {
	if !n.inV1 {
		return &n.envelope, nil
	}
	n.bridge, err = n.v1.AppendBER(n.bridge[:0])
	if err != nil {
		return nil, err
	}
	option := n.forNextPass()
	option.MaxSize = len(n.bridge)
	return &n.envelope, n.envelope.UnmarshalBER(n.bridge, option)
}

// Reset returns an empty message, to be filled for Append.
func (n *Native) Reset() *Envelope {
	n.envelope = Envelope{}
	n.inV1 = false
	return &n.envelope
}

// Append appends the message to b, in PER if per is set, and otherwise in BER.
func (n *Native) Append(b []byte, per bool) (_ []byte, err error) {
	switch {
	case n.inV1 && per:
		return n.v1.AppendAPER(b)
	case n.inV1:
		return n.v1.AppendBER(b)
	case !per:
		return n.envelope.AppendBER(b)
	case n.envelope.Message.Version != 1 || !n.envelope.differsInV1():
		return n.envelope.AppendAPER(b)
	}

	n.bridge, err = n.envelope.AppendBER(n.bridge[:0])
	if err != nil {
		return b, err
	}
	n.arena.Reset()
	if err := n.v1.UnmarshalBER(n.bridge, asn1.In(&n.arena)); err != nil {
		return b, fmt.Errorf("the PER of version 1 cannot hold Events without a request ID, "+
			"or the topology of a later version; use BER: %w", err)
	}
	return n.v1.AppendAPER(b)
}
