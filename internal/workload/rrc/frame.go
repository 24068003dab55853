package rrc

import (
	"encoding/binary"
	"fmt"
	"io"
)

// A channel is an RRC logical channel, which says what type a message has.
type channel byte

const (
	ulCCCH channel = 1 + iota
	dlCCCH
	ulDCCH
	dlDCCH
)

func (c channel) String() string {
	if c < ulCCCH || c > dlDCCH {
		return fmt.Sprint("channel ", byte(c))
	}
	return [...]string{"UL-CCCH", "DL-CCCH", "UL-DCCH", "DL-DCCH"}[c-1]
}

// A message is an encoded RRC message.
type message struct {
	channel channel
	uper    []byte
}

// A frame is one message of one UE. On the wire, with numbers big-endian:
//
//	length of the rest (2) | UE id (4) | channel (1) | message in UPER
type frame struct {
	ue uint32
	message
}

const (
	lengthSize = 2
	headerSize = 4 + 1 // the UE's id and the channel
)

func (f frame) appendTo(b []byte) []byte {
	b = binary.BigEndian.AppendUint16(b, uint16(headerSize+len(f.uper)))
	b = binary.BigEndian.AppendUint32(b, f.ue)
	b = append(b, byte(f.channel))
	return append(b, f.uper...)
}

// A frameReader cuts frames out of a stream. It reads into blocks that it never
// writes to twice, so a frame can be handed to another goroutine with no copy.
type frameReader struct {
	r      io.Reader
	unread []byte // its spare capacity is the rest of the block
}

// next returns the next frame. It skips a frame that is too short for its header.
func (r *frameReader) next() (frame, error) {
	for {
		if err := r.fill(lengthSize); err != nil {
			return frame{}, err
		}
		end := lengthSize + int(binary.BigEndian.Uint16(r.unread))
		if err := r.fill(end); err != nil {
			return frame{}, err
		}
		body := r.unread[lengthSize:end:end]
		r.unread = r.unread[end:]
		if len(body) >= headerSize {
			return frame{binary.BigEndian.Uint32(body), message{channel(body[4]), body[headerSize:]}}, nil
		}
	}
}

// fill reads until n bytes are unread.
func (r *frameReader) fill(n int) error {
	const blockSize = 32 << 10
	have := len(r.unread)
	if have >= n {
		return nil
	}
	if cap(r.unread) < n {
		r.unread = append(make([]byte, 0, max(n, blockSize)), r.unread...)
	}
	got, err := io.ReadAtLeast(r.r, r.unread[have:cap(r.unread)], n-have)
	r.unread = r.unread[:have+got]
	return err
}
