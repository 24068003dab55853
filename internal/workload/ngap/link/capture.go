package link

import (
	"encoding/binary"
	"hash/crc32"
	"net"
	"net/netip"
	"sync"

	"github.com/busyhour/busyhour/internal/workload/pcap"
)

// A Capture writes the messages of links to a pcap file. It gives each message the headers of IPv4 and
// SCTP, even if it travelled over TCP. So any tool that reads a core's captures reads these too.
type Capture struct {
	mu     sync.Mutex
	file   *pcap.File
	packet []byte // a buffer for the packet that is being built
	taps   uint32 // how many have been made
}

// NewCapture creates a capture's file.
func NewCapture(path string) (*Capture, error) {
	file, err := pcap.Create(path, pcap.RawIP)
	if err != nil {
		return nil, err
	}
	return &Capture{file: file}, nil
}

// Close completes the file, and returns the first error in writing it. It does nothing for a nil Capture.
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

// A tap records one gNB's link in a capture.
type tap struct {
	capture *Capture
	tag     uint32 // the basis of its two verification tags, which tell associations apart

	// These are indexed by the direction of a message.
	source   [2]netip.AddrPort
	sequence [2]uint32 // the last TSN
}

// newTap adds a link to the capture. The gNB gets a made-up port, and the AMF gets NGAP's, by which
// tools recognise the protocol.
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

// ipv4Of returns the IPv4 address of one end. If it has none, it returns the given host of
// 192.0.2.0/24, the range for documentation.
func ipv4Of(addr net.Addr, host byte) netip.Addr {
	if ip := IPOf(addr); ip.Is4() {
		return ip
	}
	return netip.AddrFrom4([4]byte{192, 0, 2, host})
}

// add writes a message. A long one is split into several DATA chunks, each in its own packet.
func (t *tap) add(message []byte, d direction) {
	const maxChunkData = 60_000 // so that the packet fits in IPv4's 64 KiB
	t.capture.mu.Lock()
	defer t.capture.mu.Unlock()

	flags := byte(firstFragment)
	for len(message) > 0 {
		n := min(len(message), maxChunkData)
		if n == len(message) {
			flags |= lastFragment
		}
		t.addChunk(message[:n], flags, d)
		message = message[n:]
		flags = 0
	}
}

var castagnoli = sync.OnceValue(func() *crc32.Table { return crc32.MakeTable(crc32.Castagnoli) })

// These are the flags of a DATA chunk.
const (
	lastFragment  = 1
	firstFragment = 2
	unordered     = 4 // the chunk needs no sequence number within its stream
)

// These are the sizes of a packet's headers.
const (
	ipHeaderSize    = 20
	sctpHeaderSize  = 12
	chunkHeaderSize = 16
)

// addChunk writes a packet that has one DATA chunk (RFC 9260).
func (t *tap) addChunk(data []byte, flags byte, d direction) {
	from, to := t.source[d], t.source[1-d]
	padding := -len(data) & 3 // to a multiple of four octets
	t.sequence[d]++
	order := binary.BigEndian

	b := t.capture.packet[:0]
	b = appendIPHeader(b, from.Addr(), to.Addr(), sctpHeaderSize+chunkHeaderSize+len(data)+padding)

	b = order.AppendUint16(b, from.Port())
	b = order.AppendUint16(b, to.Port())
	b = order.AppendUint32(b, 2*t.tag+uint32(d)) // the verification tag
	checksumAt := len(b)
	b = order.AppendUint32(b, 0)

	const dataChunk = 0
	b = append(b, dataChunk, flags|unordered)
	b = order.AppendUint16(b, uint16(chunkHeaderSize+len(data)))
	b = order.AppendUint32(b, t.sequence[d])
	b = order.AppendUint32(b, 0) // the stream, and the sequence number within it
	b = order.AppendUint32(b, ngapProtocol)
	b = append(b, data...)
	b = append(b, make([]byte, padding)...)
	binary.LittleEndian.PutUint32(b[checksumAt:], crc32.Checksum(b[ipHeaderSize:], castagnoli()))

	t.capture.packet = b
	t.capture.file.Add(b)
}

// appendIPHeader appends the IPv4 header of an SCTP packet to b, which must be empty.
func appendIPHeader(b []byte, from, to netip.Addr, payloadSize int) []byte {
	const (
		versionAndLength = 0x45 // version 4, and five words
		dontFragment     = 0x4000
		timeToLive       = 64
		protocolSCTP     = 132
		checksumAt       = 10
	)
	order := binary.BigEndian
	b = append(b, versionAndLength, 0)
	b = order.AppendUint16(b, uint16(ipHeaderSize+payloadSize))
	b = order.AppendUint16(b, 0) // the identification
	b = order.AppendUint16(b, dontFragment)
	b = append(b, timeToLive, protocolSCTP)
	b = order.AppendUint16(b, 0) // the checksum
	b = append(b, from.AsSlice()...)
	b = append(b, to.AsSlice()...)
	order.PutUint16(b[checksumAt:], ipChecksum(b))
	return b
}

// ipChecksum returns the Internet checksum of RFC 1071.
func ipChecksum(header []byte) uint16 {
	var sum uint32
	for i := 0; i < len(header); i += 2 {
		sum += uint32(binary.BigEndian.Uint16(header[i:]))
	}
	sum = sum>>16 + sum&0xffff
	return ^uint16(sum + sum>>16)
}
