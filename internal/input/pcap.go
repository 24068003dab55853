package input

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"time"
)

// The file formats are read here rather than by gopacket's pcapgo, which
// allocates whatever a length field says, and cannot tell where a file ends.

const (
	magicMicroseconds = 0xA1B2C3D4
	magicNanoseconds  = 0xA1B23C4D
	magicByteOrder    = 0x1A2B3C4D // in a pcapng section header
)

// byteOrder returns the order in which b starts with one of the magic numbers.
func byteOrder(b []byte, magics ...uint32) binary.ByteOrder {
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		for _, magic := range magics {
			if len(b) >= 4 && order.Uint32(b) == magic {
				return order
			}
		}
	}
	return nil
}

func isCapture(head []byte) bool {
	return byteOrder(head, magicMicroseconds, magicNanoseconds) != nil || byteOrder(head, blockSection) != nil
}

func (r *reader) readCapture() {
	c := newCapture(r)
	head := r.peek(4)
	if r.Skipped != nil {
		r.Skipped.IsCapture = isCapture(head)
	}
	switch {
	case !isCapture(head):
		r.fail(Place{}, "this is neither pcap nor pcapng")
	case byteOrder(head, blockSection) != nil:
		c.readPcapng()
	default:
		c.readPcap()
	}
	c.finish()
	if c.stopErr != nil {
		r.fail(c.stopErr.Place, "%w", c.stopErr.Err)
	}
}

// stop notes why the file cannot be read past the last whole frame.
func (c *capture) stop(format string, args ...any) {
	c.stopErr = &Error{Place{Frame: c.frames + 1}, fmt.Errorf(format, args...)}
}

// next returns the next n bytes of the file, valid until the input is next touched.
func (c *capture) next(n uint32) (b []byte, ok bool) {
	const framing = 1 << 20 // room for headers and options around a message
	if int64(n) > int64(c.MaxSize)+framing {
		c.stop("the capture is damaged at byte %d, with a length of %d; or else %w", c.offset, n, c.tooLarge())
		return nil, false
	}
	if int(n) <= c.in.Buffered() { // the usual case, which needs no copy
		b = c.peek(int(n))
		c.skip(int64(n))
		return b, true
	}
	c.buf, ok = c.take(c.buf[:0], int(n))
	if !ok {
		c.stopCut()
	}
	return c.buf, ok
}

func (c *capture) stopCut() {
	c.stop("the capture is cut short: it ends at byte %d, before this frame is whole", c.offset)
}

func (c *capture) more() bool { return !c.stopped && len(c.peek(1)) > 0 }

func (c *capture) readPcap() {
	const fileHeaderSize, recordHeaderSize = 24, 16
	b, ok := c.next(fileHeaderSize)
	if !ok {
		return
	}
	order := byteOrder(b, magicMicroseconds, magicNanoseconds)
	link := uint16(order.Uint32(b[20:])) // the upper bits tell of a checksum
	unit := time.Microsecond
	if order.Uint32(b) == magicNanoseconds {
		unit = time.Nanosecond
	}
	for c.more() {
		b, ok = c.next(recordHeaderSize)
		if !ok {
			return
		}
		when := time.Unix(int64(order.Uint32(b)), int64(order.Uint32(b[4:]))*int64(unit))
		b, ok = c.next(order.Uint32(b[8:]))
		if !ok {
			return
		}
		c.frame(link, when, b)
	}
}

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

type captureInterface struct {
	link          uint16
	snapLength    uint32
	ticksInSecond uint64
	epoch         int64
}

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

func (c *capture) block(s *section, kind uint32, body []byte) {
	const packetHeaderSize, maxInterfaces = 20, 1 << 16
	switch kind {
	case blockInterface:
		if len(s.interfaces) < maxInterfaces {
			s.interfaces = append(s.interfaces, parseInterface(s.order, body))
		}
		return
	case blockPacket, blockOldPacket:
		if len(body) < packetHeaderSize {
			break
		}
		id, size := s.order.Uint32(body), s.order.Uint32(body[12:])
		if kind == blockOldPacket {
			id = uint32(s.order.Uint16(body))
		}
		if data := body[packetHeaderSize:]; id < uint32(len(s.interfaces)) && size <= uint32(len(data)) {
			ticks := uint64(s.order.Uint32(body[4:]))<<32 | uint64(s.order.Uint32(body[8:]))
			c.frame(s.interfaces[id].link, s.interfaces[id].time(ticks), data[:size])
			return
		}
	case blockSimplePacket:
		if len(body) >= 4 && len(s.interfaces) > 0 {
			size := min(s.order.Uint32(body), uint32(len(body)-4), cmp.Or(s.interfaces[0].snapLength, math.MaxUint32))
			c.frame(s.interfaces[0].link, time.Unix(0, 0), body[4:4+size])
			return
		}
	case blockJournal, blockCustom, blockCustomNoCopy:
		c.frames++ // Wireshark numbers these too
		return
	default:
		return
	}
	c.frames++
	c.fail(Place{Frame: c.frames}, "the frame's block is damaged: its length or its interface is wrong")
}

func parseInterface(order binary.ByteOrder, body []byte) captureInterface {
	const optionResolution, optionOffset = 9, 14
	in := captureInterface{link: math.MaxUint16, ticksInSecond: 1e6}
	if len(body) < 8 {
		return in
	}
	in.link, in.snapLength = order.Uint16(body), order.Uint32(body[4:])
	for options := body[8:]; len(options) >= 4; {
		code, size := order.Uint16(options), int(order.Uint16(options[2:]))
		value := options[4:min(4+size, len(options))]
		switch {
		case code == optionResolution && len(value) == 1 && value[0]&0x80 != 0:
			in.ticksInSecond = 1 << min(value[0]&0x7F, 63)
		case code == optionResolution && len(value) == 1:
			in.ticksInSecond = uint64(math.Pow10(min(int(value[0]), 18)))
		case code == optionOffset && len(value) == 8:
			in.epoch = int64(order.Uint64(value))
		}
		options = options[min(4+padded(size), len(options)):]
	}
	return in
}

func (in captureInterface) time(ticks uint64) time.Time {
	high, low := bits.Mul64(ticks%in.ticksInSecond, uint64(time.Second))
	nanoseconds, _ := bits.Div64(high, low, in.ticksInSecond)
	const lastSecond = 253402300799 // of the year 9999, past which a time has no JSON
	seconds := min(max(in.epoch+int64(ticks/in.ticksInSecond), 0), lastSecond)
	return time.Unix(seconds, int64(nanoseconds))
}

// padded rounds n up to a multiple of four.
func padded(n int) int { return (n + 3) &^ 3 }
