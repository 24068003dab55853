package input

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"
	"time"
)

// The block types of pcapng.
const (
	blockSection      = 0x0A0D0D0A
	blockInterface    = 1
	blockOldPacket    = 2
	blockSimplePacket = 3
	blockPacket       = 6
	blockJournal      = 9
	blockCustom       = 0x00000BAD
	blockCustomNoCopy = 0x40000BAD
)

// A section is a part of a pcapng file, with its own byte order and interfaces.
type section struct {
	order      binary.ByteOrder
	interfaces []captureInterface
}

// A captureInterface is what an interface block says about the packets that refer to it.
type captureInterface struct {
	link          uint16
	snapLength    uint32 // 0 for no limit
	ticksInSecond uint64 // the unit of timestamps
	epoch         int64  // seconds to add to them
}

// readPcapng reads a pcapng file, one block at a time.
func (c *capture) readPcapng() {
	const framing = 12 // a block's type, and its length before and after
	var s section
	for c.more() {
		start := c.offset
		b := c.peek(framing)
		if len(b) < framing {
			c.skip(framing)
			c.stopCut()
			return
		}
		if binary.BigEndian.Uint32(b) == blockSection {
			s = section{order: byteOrder(b[8:], magicByteOrder)}
		}
		if s.order == nil || s.order.Uint32(b[4:]) < framing || s.order.Uint32(b[4:])%4 != 0 {
			c.stop("the capture is damaged: no block starts at byte %d", start)
			return
		}
		kind, size := s.order.Uint32(b), s.order.Uint32(b[4:])
		b, ok := c.next(size)
		if !ok {
			return
		}
		if s.order.Uint32(b[size-4:]) != size {
			c.stop("the capture is damaged: the two lengths of the block at byte %d differ", start)
			return
		}
		c.block(&s, kind, b[8:size-4])
	}
}

// block reads the body of one block. It ignores the kinds that describe no frames.
func (c *capture) block(s *section, kind uint32, body []byte) {
	const maxInterfaces = 1 << 16
	ok := true
	switch kind {
	case blockInterface:
		if len(s.interfaces) < maxInterfaces {
			s.interfaces = append(s.interfaces, parseInterface(s.order, body))
		}
	case blockPacket, blockOldPacket:
		ok = c.packetBlock(s, kind, body)
	case blockSimplePacket:
		ok = c.simplePacketBlock(s, body)
	case blockJournal, blockCustom, blockCustomNoCopy:
		c.frames++ // Wireshark numbers these too
	}
	if !ok {
		c.frames++
		c.fail(Place{Frame: c.frames}, "the frame's block is damaged: its length or its interface is wrong")
	}
}

// packetBlock reads an enhanced packet block, or the obsolete kind. It reports false if the block is damaged.
func (c *capture) packetBlock(s *section, kind uint32, body []byte) bool {
	const timeHighAt, timeLowAt, sizeAt, headerSize = 4, 8, 12, 20
	if len(body) < headerSize {
		return false
	}
	id := s.order.Uint32(body)
	if kind == blockOldPacket {
		id = uint32(s.order.Uint16(body))
	}
	size := s.order.Uint32(body[sizeAt:])
	data := body[headerSize:]
	if id >= uint32(len(s.interfaces)) || size > uint32(len(data)) {
		return false
	}

	in := &s.interfaces[id]
	ticks := uint64(s.order.Uint32(body[timeHighAt:]))<<32 | uint64(s.order.Uint32(body[timeLowAt:]))
	c.frame(in.link, in.time(ticks), data[:size])
	return true
}

// simplePacketBlock reads a block that has no time, and belongs to the first interface.
// It reports false if the block is damaged.
func (c *capture) simplePacketBlock(s *section, body []byte) bool {
	const headerSize = 4 // the packet's original length
	if len(body) < headerSize || len(s.interfaces) == 0 {
		return false
	}
	in := &s.interfaces[0]
	data := body[headerSize:]
	size := min(s.order.Uint32(body), uint32(len(data)), cmp.Or(in.snapLength, math.MaxUint32))
	c.frame(in.link, time.Unix(0, 0), data[:size])
	return true
}

// parseInterface reads an interface block. One that is too short gets a link type that is not supported.
func parseInterface(order binary.ByteOrder, body []byte) captureInterface {
	const (
		optionResolution = 9    // if_tsresol
		optionOffset     = 14   // if_tsoffset
		isPowerOfTwo     = 0x80 // in if_tsresol; otherwise it is a power of ten
	)
	in := captureInterface{link: math.MaxUint16, ticksInSecond: 1e6}
	if len(body) < 8 {
		return in
	}
	in.link, in.snapLength = order.Uint16(body), order.Uint32(body[4:])
	options := body[8:]
	for len(options) >= 4 {
		code, size := order.Uint16(options), int(order.Uint16(options[2:]))
		value := options[4:min(4+size, len(options))]
		switch {
		case code == optionResolution && len(value) == 1 && value[0]&isPowerOfTwo != 0:
			in.ticksInSecond = 1 << min(value[0]&^isPowerOfTwo, 63)
		case code == optionResolution && len(value) == 1:
			in.ticksInSecond = uint64(math.Pow10(min(int(value[0]), 18)))
		case code == optionOffset && len(value) == 8:
			in.epoch = int64(order.Uint64(value))
		}
		options = options[min(4+padded(size), len(options)):]
	}
	return in
}

// time converts a timestamp. It multiplies in 128 bits, which cannot overflow at any resolution.
func (in captureInterface) time(ticks uint64) time.Time {
	high, low := bits.Mul64(ticks%in.ticksInSecond, uint64(time.Second))
	nanoseconds, _ := bits.Div64(high, low, in.ticksInSecond)
	const lastSecond = 253402300799 // of the year 9999, past which a time has no JSON
	seconds := min(max(in.epoch+int64(ticks/in.ticksInSecond), 0), lastSecond)
	return time.Unix(seconds, int64(nanoseconds))
}
