package pdu

import (
	"fmt"

	"github.com/busyhour/busyhour/asn1"
)

// A Codec holds the memory that an event loop reuses to decode and encode without allocating. The zero
// value is ready to use. It is not safe for concurrent use.
type Codec struct {
	arena   asn1.Arena
	decoded PDU
	encoded []byte
}

// A Decoded is a decoded message. It is valid until the codec decodes another.
type Decoded struct {
	Message any // a pointer to one of this package's messages, or an Unknown

	// Problem is the first thing that a careless sender got wrong, if any. An IE that could not be read is absent.
	Problem error
}

// An Unknown is a message of a procedure that the module does not have.
type Unknown struct {
	NeedsError bool // its criticality is not "ignore", so the sender expects an Error Indication
}

// Decode decodes as much of a message as it can. It tries a strict decoding first, which is the fast
// path, and a lenient one only if that fails.
func (c *Codec) Decode(b []byte) (Decoded, error) {
	c.arena.Reset()
	strictErr := c.decoded.UnmarshalAPER(b, asn1.In(&c.arena))
	if strictErr != nil {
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
	return Decoded{Message: message, Problem: strictErr}, nil
}

// DecodeSetupTransfer decodes the transfer of a SessionSetup in the last message. The result is valid
// as long as that message is.
func (c *Codec) DecodeSetupTransfer(b []byte) (SetupRequestTransfer, error) {
	var transfer SetupRequestTransfer
	err := transfer.UnmarshalAPER(b, asn1.In(&c.arena))
	return transfer, err
}

// DecodeModifyTransfer decodes the transfer of a SessionChange in the last message. The result is
// valid as long as that message is.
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

// EmptyTransfer is the encoding of a transfer whose members are all optional and all absent.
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
