package input

import (
	"encoding/binary"
	"fmt"
	"time"
)

// We read the file formats ourselves. The library gopacket/pcapgo allocates whatever
// a length field says, and cannot tell at which byte a file ends.

// The magic numbers also show the byte order of a file.
const (
	magicMicroseconds = 0xA1B2C3D4
	magicNanoseconds  = 0xA1B23C4D
	magicByteOrder    = 0x1A2B3C4D // in a pcapng section header
)

// byteOrder returns the byte order in which b starts with one of the magic numbers, or nil if it does not.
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

// readCapture reads the whole input as pcap or pcapng.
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

// next consumes n bytes of the file, which are valid until the next read. If it reports false, it has called stop.
func (c *capture) next(n uint32) (b []byte, ok bool) {
	const framing = 1 << 20 // an allowance for the headers and options around a message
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

// more reports whether there is another frame to read.
func (c *capture) more() bool { return !c.stopped && len(c.peek(1)) > 0 }

// readPcap reads a classic pcap file.
func (c *capture) readPcap() {
	const fileHeaderSize, recordHeaderSize = 24, 16
	b, ok := c.next(fileHeaderSize)
	if !ok {
		return
	}
	order := byteOrder(b, magicMicroseconds, magicNanoseconds)
	link := uint16(order.Uint32(b[20:])) // the upper bits describe the frames' checksum
	unit := time.Microsecond
	if order.Uint32(b) == magicNanoseconds {
		unit = time.Nanosecond
	}
	for c.more() {
		b, ok = c.next(recordHeaderSize)
		if !ok {
			return
		}
		seconds, fraction, size := order.Uint32(b), order.Uint32(b[4:]), order.Uint32(b[8:])
		when := time.Unix(int64(seconds), int64(fraction)*int64(unit))
		b, ok = c.next(size)
		if !ok {
			return
		}
		c.frame(link, when, b)
	}
}
