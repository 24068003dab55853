package h248

import (
	"fmt"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/h248/otpv1"
)

// Native is a message in the generated types.
//
// The PER of version 1 needs the types of package otpv1. Since both packages
// have the same BER, that carries a message between them when it must cross.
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

// Unmarshal reads a message in either rule.
func (n *Native) Unmarshal(b []byte, option asn1.Option) error {
	n.inV1, n.option = !IsBER(b) && versionInPER(b) == 1, option
	switch {
	case n.inV1:
		return n.v1.UnmarshalAPER(b, option)
	case IsBER(b):
		return n.envelope.UnmarshalBER(b, option)
	}
	return n.envelope.UnmarshalAPER(b, option)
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
	if n.inV1 {
		if n.bridge, err = n.v1.AppendBER(n.bridge[:0]); err == nil {
			n.option.MaxSize = len(n.bridge)
			err = n.envelope.UnmarshalBER(n.bridge, n.option)
		}
	}
	return &n.envelope, err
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
	case n.envelope.Message.Version != 1:
		return n.envelope.AppendAPER(b)
	}
	if n.bridge, err = n.envelope.AppendBER(n.bridge[:0]); err != nil {
		return b, err
	}
	n.arena.Reset()
	if err := n.v1.UnmarshalBER(n.bridge, asn1.In(&n.arena)); err != nil {
		return b, fmt.Errorf("the PER of version 1 cannot hold Events without a request ID, or the topology of a later version; use BER: %w", err)
	}
	return n.v1.AppendAPER(b)
}
