package rrc

import (
	"fmt"
	"sync"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/workload/rrc/pdu"
)

// A message is an RRC message, ready to encode for its channel.
type message struct {
	channel channel
	value   interface{ AppendUPER([]byte) ([]byte, error) }
}

// A codec is the memory for handling one message. A UE borrows one only while it
// runs, so there are about as many as cores, however many UEs are waiting.
type codec struct {
	arena  asn1.Arena
	buffer []byte
	decoded
}

// A decoded holds a message under its channel. The other three are empty, so
// their getters give nil.
type decoded struct {
	ulCCCH pdu.ULCCCHMessage
	dlCCCH pdu.DLCCCHMessage
	ulDCCH pdu.ULDCCHMessage
	dlDCCH pdu.DLDCCHMessage
}

var codecs = sync.Pool{New: func() any { return new(codec) }}

func borrowCodec() *codec { return codecs.Get().(*codec) }

func (c *codec) release() {
	c.arena.Reset()
	c.decoded = decoded{}
	codecs.Put(c)
}

// decode reads a frame's message, which is valid until release.
func (c *codec) decode(f frame) (err error) {
	switch in := asn1.In(&c.arena); f.channel {
	case ulCCCH:
		err = c.ulCCCH.UnmarshalUPER(f.message, in)
	case dlCCCH:
		err = c.dlCCCH.UnmarshalUPER(f.message, in)
	case ulDCCH:
		err = c.ulDCCH.UnmarshalUPER(f.message, in)
	case dlDCCH:
		err = c.dlDCCH.UnmarshalUPER(f.message, in)
	default:
		return fmt.Errorf("there is no %v", f.channel)
	}
	if err != nil {
		return fmt.Errorf("a malformed message on %v: %w", f.channel, err)
	}
	return nil
}

// encode returns a frame that is valid until the next call.
func (c *codec) encode(ue uint32, m message) frame {
	var err error
	if c.buffer, err = m.value.AppendUPER(c.buffer[:0]); err != nil {
		// Whatever comes from the other end is reduced to its range first.
		panic(fmt.Sprintf("rrc built a message outside its constraints: %v", err))
	}
	return frame{ue, m.channel, c.buffer}
}

// transmit encodes a message and sends it.
func (l *link) transmit(ue uint32, m message, pcap *capture) {
	c := borrowCodec()
	defer c.release()
	f := c.encode(ue, m)
	pcap.add(f)
	l.send(f)
}
