package pdu

import (
	"fmt"

	"github.com/busyhour/busyhour/asn1"
)

// A Codec is the memory with which an event loop decodes and encodes without allocating.
type Codec struct {
	arena   asn1.Arena
	decoded PDU
	encoded []byte
}

// A Decoded is a message. It is valid until the codec decodes another.
type Decoded struct {
	Message any // a pointer to one of this package's messages, or an Unknown

	// Problem is the first thing that a careless sender got wrong, if any. An IE that could not be read is absent.
	Problem error
}

// An Unknown is a message of a procedure that the module does not have.
type Unknown struct {
	NeedsError bool // its sender wants to be told
}

// Decode reads as much of a message as can be read.
func (c *Codec) Decode(b []byte) (Decoded, error) {
	c.arena.Reset()
	flaw := c.decoded.UnmarshalAPER(b, asn1.In(&c.arena))
	if flaw != nil {
		var problems []error
		if err := c.decoded.UnmarshalAPER(b, asn1.In(&c.arena), asn1.Lenient(&problems)); err != nil {
			return Decoded{}, err
		}
	}
	message := c.decoded.Message_()
	if _, isRaw := message.(*Raw_); isRaw || message == nil {
		request := c.decoded.GetRequest()
		message = Unknown{NeedsError: request != nil && request.Criticality.V != Criticality_Ignore}
	}
	return Decoded{message, flaw}, nil
}

// DecodeSetupTransfer reads the transfer of a SessionSetup in the message that was last decoded.
func (c *Codec) DecodeSetupTransfer(b []byte) (SetupRequestTransfer, error) {
	var transfer SetupRequestTransfer
	err := transfer.UnmarshalAPER(b, asn1.In(&c.arena))
	return transfer, err
}

// DecodeModifyTransfer reads the transfer of a SessionChange in the message that was last decoded.
func (c *Codec) DecodeModifyTransfer(b []byte) (ModifyRequestTransfer, error) {
	var transfer ModifyRequestTransfer
	err := transfer.UnmarshalAPER(b, asn1.In(&c.arena))
	return transfer, err
}

// Encode encodes a message. The result is valid until the codec encodes another.
func (c *Codec) Encode(message PDU_Alt_) ([]byte, error) {
	pdu := PDU{Alt: message}
	b, err := pdu.AppendAPER(c.encoded[:0])
	if err != nil {
		return nil, err
	}
	c.encoded = b
	return b, nil
}

// EmptyTransfer is any transfer that has only optional members, with none of them.
var EmptyTransfer = []byte{0}

// Cause returns c as the value of an IE.
func (c RadioCause) Cause() *Cause { return &Cause{Alt: new(Cause_RadioNetwork(c))} }

// Cause returns c as the value of an IE.
func (c NASCause) Cause() *Cause { return &Cause{Alt: new(Cause_NAS(c))} }

// Cause returns c as the value of an IE.
func (c ProtocolCause) Cause() *Cause { return &Cause{Alt: new(Cause_Protocol(c))} }

// Cause returns c as the value of an IE.
func (c MiscCause) Cause() *Cause { return &Cause{Alt: new(Cause_Misc(c))} }

// Name returns a cause as TS 38.413 spells it, such as misc/unknown-PLMN-or-SNPN.
func (c *Cause) Name() string {
	if c == nil {
		return "no cause"
	}
	switch cause := c.Alt.(type) {
	case *Cause_RadioNetwork:
		return fmt.Sprint("radioNetwork/", *cause)
	case *Cause_Transport:
		return fmt.Sprint("transport/", *cause)
	case *Cause_NAS:
		return fmt.Sprint("nas/", *cause)
	case *Cause_Protocol:
		return fmt.Sprint("protocol/", *cause)
	case *Cause_Misc:
		return fmt.Sprint("misc/", *cause)
	}
	return "a cause of a later release"
}
