package h248

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/h248/otpv1"
)

// Native is a message in the generated types.
//
// In PER, a message of version 1 with events or a topology needs the types of
// package otpv1. Both packages have the same BER, which carries it between them.
type Native struct {
	envelope Envelope
	v1       otpv1.Envelope
	inV1     bool

	bridge []byte
	arena  asn1.Arena
	option asn1.Option
}

// IsBER tells the rules apart. BER begins with the tag of a SEQUENCE, and in PER
// those bits would be a version past 95.
func IsBER(b []byte) bool { return len(b) > 0 && b[0] == 0x30 }

// Unmarshal reads a message in either rule. If the option has an arena and
// MaxMemory, that limit holds for all the passes that the message needs.
func (n *Native) Unmarshal(b []byte, option asn1.Option) error {
	n.inV1 = false
	n.option = option
	if IsBER(b) {
		return n.envelope.UnmarshalBER(b, option)
	}
	// The two read alike up to the first type that differs, so if this meets none it is right.
	err := n.envelope.UnmarshalAPER(b, option)
	n.inV1 = versionInPER(b) == 1 && (err != nil || n.envelope.differsInV1())
	if !n.inV1 {
		return err
	}
	return n.v1.UnmarshalAPER(b, n.forNextPass())
}

// forNextPass returns the option, with what the earlier passes have left of the memory.
func (n *Native) forNextPass() asn1.Option {
	option := n.option
	if option.Arena != nil && option.MaxMemory != 0 {
		option.MaxMemory = max(1, option.MaxMemory-option.Arena.Used())
	}
	return option
}

// differsInV1 reports whether e holds a type of the module H248-Edition.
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

func returnsEvents(c CommandReply) bool {
	change := cmp.Or(c.GetAdd(), c.GetMove(), c.GetModify(), c.GetSubtract())
	audit := cmp.Or(c.GetAuditValue(), c.GetAuditCapability())
	isEvents := func(d Returned) bool { return d.GetEvents() != nil }
	return slices.ContainsFunc(change.GetDescriptors(), isEvents) ||
		slices.ContainsFunc(audit.GetOne().GetDescriptors(), isEvents) || slices.ContainsFunc(audit.GetMany().GetDescriptors(), isEvents)
}

// versionInPER returns the version of a message, or 0 if it ends too soon.
func versionInPER(b []byte) byte {
	const (
		hasAuth    = 0x80
		authLength = 1 + 4 + 4 // where it is: five bits that count from 12
	)
	switch {
	case len(b) >= 2 && b[0]&hasAuth == 0:
		return b[0]<<2>>1 | b[1]>>7
	case len(b) > authLength:
		if at := authLength + 1 + 12 + int(b[authLength]>>3); at < len(b) {
			return b[at] & 0x7f
		}
	}
	return 0
}

// Envelope returns the message that Unmarshal read.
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
	n.envelope, n.inV1 = Envelope{}, false
	return &n.envelope
}

// Append appends the message in BER or in PER.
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
		return b, fmt.Errorf("the PER of version 1 cannot hold Events without a request ID, or the topology of a later version; use BER: %w", err)
	}
	return n.v1.AppendAPER(b)
}
