package link

import (
	"encoding/binary"
	"hash/crc32"
	"net"
	"net/netip"
	"sync"

	"github.com/busyhour/busyhour/internal/workload/pcap"
)

// A Capture writes the messages of links to a pcap file. Each is given the headers of IPv4 and
// SCTP, whatever it travelled over, so that any tool that reads a core's captures reads these.
type Capture struct {
	mu     sync.Mutex
	file   *pcap.File
	packet []byte
	taps   uint32
}

// NewCapture creates a capture's file.
func NewCapture(path string) (*Capture, error) {
	file, err := pcap.Create(path, pcap.RawIP)
	if err != nil {
		return nil, err
	}
	return &Capture{file: file}, nil
}

// Close completes the file, and returns the first error in writing it. A nil capture has none.
func (c *Capture) Close() error {
	if c == nil {
		return nil
	}
	return c.file.Close()
}

type direction int

const (
	outgoing direction = iota
	incoming
)

// A tap is a gNB's link in a capture.
type tap struct {
	capture *Capture
	tag     uint32 // tells the associations apart

	// By the direction of a message:
	source   [2]netip.AddrPort
	sequence [2]uint32
}

func (c *Capture) newTap(gnb, amf net.Addr) *tap {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.taps++
	const firstPort, ports, ngapPort = 49152, 16384, 38412
	t := &tap{capture: c, tag: c.taps}
	t.source[outgoing] = netip.AddrPortFrom(ipv4Of(gnb, 1), uint16(firstPort+c.taps%ports))
	t.source[incoming] = netip.AddrPortFrom(ipv4Of(amf, 2), ngapPort)
	return t
}

// ipv4Of returns an end's address, or if that is not IPv4, one from the range for documentation.
func ipv4Of(addr net.Addr, host byte) netip.Addr {
	if ip := IPOf(addr); ip.Is4() {
		return ip
	}
	return netip.AddrFrom4([4]byte{192, 0, 2, host})
}

// add writes a message, in as many packets as it needs.
func (t *tap) add(message []byte, d direction) {
	const mostInAPacket, first, last = 60_000, 2, 1
	t.capture.mu.Lock()
	defer t.capture.mu.Unlock()
	for flags := byte(first); len(message) > 0; flags = 0 {
		n := min(len(message), mostInAPacket)
		if n == len(message) {
			flags |= last
		}
		t.addChunk(message[:n], flags, d)
		message = message[n:]
	}
}

var castagnoli = sync.OnceValue(func() *crc32.Table { return crc32.MakeTable(crc32.Castagnoli) })

// addChunk writes a packet with one DATA chunk, as in RFC 9260.
func (t *tap) addChunk(data []byte, flags byte, d direction) {
	const (
		ipSize, commonSize, chunkSize = 20, 12, 16
		sctpProtocol, unordered       = 132, 4 // so that it needs no number within its stream
	)
	from, to := t.source[d], t.source[1-d]
	padding := -len(data) & 3
	t.sequence[d]++
	order := binary.BigEndian

	b := t.capture.packet[:0]
	b = append(b, 0x45, 0)
	b = order.AppendUint16(b, uint16(ipSize+commonSize+chunkSize+len(data)+padding))
	b = append(b, 0, 0, 0x40, 0, 64, sctpProtocol, 0, 0)
	b = append(b, from.Addr().AsSlice()...)
	b = append(b, to.Addr().AsSlice()...)
	order.PutUint16(b[10:], ipChecksum(b))

	b = order.AppendUint16(b, from.Port())
	b = order.AppendUint16(b, to.Port())
	b = order.AppendUint32(b, 2*t.tag+uint32(d))
	b = order.AppendUint32(b, 0) // the checksum

	b = append(b, 0, flags|unordered)
	b = order.AppendUint16(b, uint16(chunkSize+len(data)))
	b = order.AppendUint32(b, t.sequence[d])
	b = order.AppendUint32(b, 0) // the stream, and the number within it
	b = order.AppendUint32(b, ngapProtocol)
	b = append(b, data...)
	b = append(b, make([]byte, padding)...)
	binary.LittleEndian.PutUint32(b[ipSize+8:], crc32.Checksum(b[ipSize:], castagnoli()))

	t.capture.packet = b
	t.capture.file.Add(b)
}

func ipChecksum(header []byte) uint16 {
	var sum uint32
	for i := 0; i < len(header); i += 2 {
		sum += uint32(binary.BigEndian.Uint16(header[i:]))
	}
	sum = sum>>16 + sum&0xffff
	return ^uint16(sum + sum>>16)
}
