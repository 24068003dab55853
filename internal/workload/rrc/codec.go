package rrc

import (
	"fmt"
	"sync"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/workload/rrc/pdu"
)

// A codec is the memory for handling one message. A UE borrows one only while it
// runs, so there are about as many as cores, however many UEs are waiting.
type codec struct {
	arena  asn1.Arena
	buffer []byte
	decoded
}

// A decoded holds one message, in the field for its channel. The other three fields are empty, so their getters
// return nil. A caller can therefore ask for the message that it expects without checking the channel.
type decoded struct {
	ulCCCH pdu.ULCCCHMessage
	dlCCCH pdu.DLCCCHMessage
	ulDCCH pdu.ULDCCHMessage
	dlDCCH pdu.DLDCCHMessage
}

var codecs = sync.Pool{New: func() any { return new(codec) }}

func borrowCodec() *codec { return codecs.Get().(*codec) }

// release returns the codec to the pool. Its decoded and encoded messages become invalid.
func (c *codec) release() {
	c.arena.Reset()
	c.decoded = decoded{}
	codecs.Put(c)
}

// decode reads a message, which is valid until release.
func (c *codec) decode(m message) (err error) {
	in := asn1.In(&c.arena)
	switch m.channel {
	case ulCCCH:
		err = c.ulCCCH.UnmarshalUPER(m.uper, in)
	case dlCCCH:
		err = c.dlCCCH.UnmarshalUPER(m.uper, in)
	case ulDCCH:
		err = c.ulDCCH.UnmarshalUPER(m.uper, in)
	case dlDCCH:
		err = c.dlDCCH.UnmarshalUPER(m.uper, in)
	default:
		return fmt.Errorf("there is no %v", m.channel)
	}
	if err != nil {
		return fmt.Errorf("a malformed message on %v: %w", m.channel, err)
	}
	return nil
}

// The next four methods encode a message for each of the channels. The encoding is valid until the next call. Each
// builds its wrapper and encodes it in one function, so that the wrapper can stay on the stack.

func (c *codec) upCommon(alt pdu.ULCCCH_Alt_) message {
	m := pdu.ULCCCHMessage{Message: pdu.ULCCCHMessage_Message{Alt: &pdu.ULCCCHMessage_Message_C1{Alt: alt}}}
	return message{ulCCCH, c.keep(m.AppendUPER(c.buffer[:0]))}
}

func (c *codec) downCommon(alt pdu.DLCCCH_Alt_) message {
	m := pdu.DLCCCHMessage{Message: pdu.DLCCCHMessage_Message{Alt: &pdu.DLCCCHMessage_Message_C1{Alt: alt}}}
	return message{dlCCCH, c.keep(m.AppendUPER(c.buffer[:0]))}
}

func (c *codec) upDedicated(alt pdu.ULDCCH_Alt_) message {
	m := pdu.ULDCCHMessage{Message: pdu.ULDCCHMessage_Message{Alt: &pdu.ULDCCHMessage_Message_C1{Alt: alt}}}
	return message{ulDCCH, c.keep(m.AppendUPER(c.buffer[:0]))}
}

func (c *codec) downDedicated(alt pdu.DLDCCH_Alt_) message {
	return message{dlDCCH, c.keep(dedicated(alt).AppendUPER(c.buffer[:0]))}
}

func dedicated(alt pdu.DLDCCH_Alt_) *pdu.DLDCCHMessage {
	return &pdu.DLDCCHMessage{Message: pdu.DLDCCHMessage_Message{Alt: &pdu.DLDCCHMessage_Message_C1{Alt: alt}}}
}

// keep takes an encoder's result, and keeps its buffer for the next message.
func (c *codec) keep(encoding []byte, err error) []byte {
	c.buffer = must(encoding, err)
	return c.buffer
}

// must panics if one of our own messages cannot be encoded. Every value that comes from the other end is first
// reduced to its range, so only a bug can break a constraint.
func must(encoding []byte, err error) []byte {
	if err != nil {
		panic(err)
	}
	return encoding
}

// transmit builds a message and sends it.
func (l *link) transmit(ue uint32, pcap *capture, build func(*codec) message) {
	c := borrowCodec()
	defer c.release()
	f := frame{ue, build(c)}
	pcap.add(f)
	l.send(f)
}
