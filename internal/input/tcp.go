package input

import (
	"bytes"
	"net/netip"
	"slices"
)

type streamKey struct{ src, dst netip.AddrPort }

// A stream is one direction of a TCP connection. We read only streams that carry TPKT
// (RFC 1006), which puts a version and a length before each message.
type stream struct {
	waiter
	start      uint32    // the first sequence number
	next       uint32    // the sequence number that is expected next
	outOfOrder []segment // the segments that came after a hole, sorted by sequence number
	partial    []byte    // the start of a TPKT that is not yet whole
	last       Packet    // of the last segment that added data
	isSynced   bool      // whether we know where the next TPKT header is
	isTPKT     bool      // whether a whole TPKT has been found
	skipped    bool      // whether data was skipped while not in sync
}

// A segment is the data of one TCP packet.
type segment struct {
	sequence uint32
	data     []byte
	packet   Packet
}

// maxOutOfOrder is how many segments may wait for a hole to be filled. With more, the hole counts as lost.
const maxOutOfOrder = 256

// tpktVersion is the first two octets of a TPKT.
const tpktVersion = 0x0300

// tcp reads a TCP packet, and adds its data to its stream if the caller wants it.
func (c *capture) tcp(b []byte) {
	const minHeaderSize, flagSYN = 20, 2
	headerSize := 4 * int(byteAt(b, 12)>>4)
	if len(b) < minHeaderSize || headerSize < minHeaderSize {
		c.skipAs(damagedHeader)
		return
	}
	p := &c.packet
	p.setPorts(TCP, b)
	sequence := uint32At(b, 4)
	data := from(b, headerSize)
	isSYN := b[13]&flagSYN != 0
	isWanted := c.wants(p)
	if len(data) == 0 {
		c.skipAs(noData)
	} else if !isWanted {
		c.Skipped.Add(p)
	}
	if isSYN {
		sequence++ // a SYN takes one sequence number
	}
	if isWanted && (isSYN || len(data) > 0) {
		c.addSegment(segment{sequence, data, *p}, isSYN)
	}
}

// exportedTCP reads data that Wireshark has already put in order.
func (c *capture) exportedTCP(data []byte) {
	p := &c.packet
	if !c.Select(p) {
		c.Skipped.Add(p)
		return
	}
	seg := segment{data: data, packet: *p}
	if s := c.streams[streamKey{p.Src, p.Dst}]; s != nil {
		seg.sequence = s.next
	}
	c.addSegment(seg, false)
}

// addSegment adds a segment to its stream, and delivers the messages that are then whole.
func (c *capture) addSegment(seg segment, isSYN bool) {
	key := streamKey{seg.packet.Src, seg.packet.Dst}
	s := c.streams[key]
	if s != nil && isSYN && seg.sequence != s.start { // the ports are used again
		c.waiting.abandon(&s.waiter)
		s = nil
	}
	if s == nil {
		s = &stream{start: seg.sequence, next: seg.sequence}
		s.onAbandon = func() {
			delete(c.streams, key)
			c.endStream(s)
		}
		c.streams[key] = s
	}

	if s.ahead(seg) > 0 {
		bySequence := func(a, b segment) int { return int(int32(a.sequence - b.sequence)) }
		i, _ := slices.BinarySearchFunc(s.outOfOrder, seg, bySequence)
		seg.data = bytes.Clone(seg.data)
		s.outOfOrder = slices.Insert(s.outOfOrder, i, seg)
	} else {
		c.advance(s, seg)
	}
	for len(s.outOfOrder) > 0 && (s.ahead(s.outOfOrder[0]) <= 0 || len(s.outOfOrder) > maxOutOfOrder) {
		c.takeOutOfOrder(s, seg.packet)
	}

	size := cap(s.partial)
	for _, seg := range s.outOfOrder {
		const overhead = 160 // of a segment beside its data
		size += len(seg.data) + overhead
	}
	c.waiting.touch(&s.waiter, size)
}

// ahead returns how far seg starts after the data that the stream has had. It is negative if
// they overlap. The conversion to int32 allows for sequence numbers that wrap around.
func (s *stream) ahead(seg segment) int64 { return int64(int32(seg.sequence - s.next)) }

// takeOutOfOrder adds the first waiting segment to the stream. If there is still a hole before it,
// that is reported and skipped. If the current packet has just filled the hole, the segment's
// messages are attributed to that packet.
func (c *capture) takeOutOfOrder(s *stream, current Packet) {
	seg := s.outOfOrder[0]
	s.outOfOrder = slices.Delete(s.outOfOrder, 0, 1)
	if missing := s.ahead(seg); missing > 0 {
		if s.isTPKT || s.isSynced {
			c.fail(seg.packet.place(), "%d bytes of the TCP stream before this frame are not in the capture", missing)
		}
		s.next = seg.sequence
		s.partial = nil
		s.isSynced = false
	} else if s.last.Frame == current.Frame {
		seg.packet = current
	}
	c.advance(s, seg)
}

// advance adds the part of seg that is new to the stream, and delivers the messages that it completes.
func (c *capture) advance(s *stream, seg segment) {
	overlap := min(-s.ahead(seg), int64(len(seg.data)))
	data := seg.data[overlap:]
	if len(data) == 0 {
		return
	}
	s.next += uint32(len(data))
	s.last = seg.packet

	// A capture may start within a message. Then wait for a segment that starts like a TPKT.
	startsTPKT := data[0] == tpktVersion>>8 && (len(data) == 1 || data[1] == 0)
	s.isSynced = s.isSynced || startsTPKT
	if !s.isSynced {
		s.skipped = true
		c.skipAs(notTPKT)
		return
	}

	if len(s.partial) > 0 {
		s.partial = append(s.partial, data...)
		data = s.partial
	}
	rest := c.deliverTPKTs(s, data)
	// If s.partial only grew, it already holds the rest. Copying it again would take quadratic time.
	if len(rest) < len(data) || len(s.partial) == 0 {
		s.partial = bytes.Clone(rest)
	}
}

// deliverTPKTs delivers the whole messages at the start of data, and returns the rest.
// At a bad header it drops the rest, and the stream is out of sync.
func (c *capture) deliverTPKTs(s *stream, data []byte) (rest []byte) {
	const headerSize = 4
	for len(data) >= headerSize {
		size := int(uint16At(data, 2))
		if uint16At(data, 0) != tpktVersion || size < headerSize {
			if s.isTPKT {
				c.fail(s.last.place(), "expected a TPKT header in the TCP stream, found % x", data[:headerSize])
			} else {
				c.skipAs(notTPKT)
			}
			s.isSynced = false
			return nil
		}
		if size > len(data) {
			break
		}
		s.isTPKT = true
		if size > headerSize {
			c.deliver(&s.last, data[headerSize:size])
		}
		data = data[size:]
	}
	return data
}

// endStream delivers what it can from the waiting segments, and reports what is left over.
func (c *capture) endStream(s *stream) {
	for len(s.outOfOrder) > 0 {
		c.takeOutOfOrder(s, Packet{})
	}
	switch {
	case len(s.partial) > 0 && (s.isTPKT || s.last.Protocol != nil):
		c.fail(s.last.place(), "the TCP stream ends within a message, after %d bytes of it", len(s.partial))
	case s.skipped && !s.isTPKT && s.last.Protocol != nil:
		c.warn(s.last.place(), "this TCP stream has no TPKT headers, and was skipped")
	case len(s.partial) > 0:
		c.skipAs(notTPKT)
	}
}
