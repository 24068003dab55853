package input

import (
	"container/list"
	"encoding/binary"
	"net/netip"
	"strings"
	"time"
)

// A capture takes frames apart, and holds what is waiting for later ones.
type capture struct {
	*reader
	frames  int
	buf     []byte
	stopErr *Error

	unknownLinks map[uint16]bool
	waiting      waitList
	datagrams    map[datagramKey]*datagram
	sctp         sctpState
	streams      map[streamKey]*stream
}

func newCapture(r *reader) *capture {
	const roomForOthers = 16 << 20
	return &capture{
		reader:       r,
		unknownLinks: map[uint16]bool{},
		waiting:      waitList{limit: r.MaxSize + roomForOthers},
		datagrams:    map[datagramKey]*datagram{},
		sctp:         newSCTPState(),
		streams:      map[streamKey]*stream{},
	}
}

// finish gives up on all that is still waiting.
func (c *capture) finish() { c.waiting.shrinkTo(0) }

// wants identifies p's protocol, and reports whether the caller selects it.
func (c *capture) wants(p *Packet) bool {
	p.Protocol = identify(p)
	return c.Select(p)
}

func (c *capture) deliver(p Packet, data []byte) {
	c.emit(Message{Bytes: data, Place: p.place(), Packet: &p})
}

func (p *Packet) place() Place { return Place{Frame: p.Frame} }

func (c *capture) failSnapped(p *Packet, have, want int) {
	c.fail(p.place(), "only %d of the message's %d bytes were captured; capture again with no snapshot length (-s 0)", have, want)
}

// The link types, from tcpdump.org's registry.
const (
	linkNull        = 0
	linkEthernet    = 1
	linkRawBSD      = 12
	linkRawOpenBSD  = 14
	linkRaw         = 101
	linkLoop        = 108
	linkSLL         = 113
	linkIPv4        = 228
	linkIPv6        = 229
	linkSCTP        = 248
	linkExportedPDU = 252
	linkSLL2        = 276
)

func (c *capture) frame(link uint16, when time.Time, b []byte) {
	c.frames++
	p := layered{Packet: Packet{Frame: c.frames, Time: when.UTC()}}
	switch link {
	case linkEthernet:
		c.ethernet(p, b)
	case linkSLL:
		c.etherType(p, uint16At(b, 14), from(b, 16))
	case linkSLL2:
		c.etherType(p, uint16At(b, 0), from(b, 20))
	case linkNull, linkLoop:
		c.ip(p, from(b, 4))
	case linkRaw, linkRawBSD, linkRawOpenBSD, linkIPv4, linkIPv6:
		c.ip(p, b)
	case linkSCTP:
		c.sctpPacket(p.Packet, b)
	case linkExportedPDU:
		c.exportedPDU(p.Packet, b)
	default:
		if !c.unknownLinks[link] {
			c.unknownLinks[link] = true
			c.fail(p.place(), "link type %d is not supported, so its frames are skipped; "+
				"in Wireshark, File > Export PDUs writes a file that is", link)
		}
	}
	c.waiting.shrinkTo(c.waiting.limit)
}

// A layered is a packet on its way down through headers.
type layered struct {
	Packet
	tunnels int // IP headers so far
}

// from and the functions after it read a header that may be cut short. What is
// missing reads as nothing, or as zero.
func from(b []byte, i int) []byte { return b[min(i, len(b)):] }

func upTo(b []byte, n int) []byte { return b[:min(n, len(b))] }

func uint16At(b []byte, i int) uint16 {
	if len(b) < i+2 {
		return 0
	}
	return binary.BigEndian.Uint16(b[i:])
}

func uint32At(b []byte, i int) uint32 {
	if len(b) < i+4 {
		return 0
	}
	return binary.BigEndian.Uint32(b[i:])
}

func (c *capture) ethernet(p layered, b []byte) { c.etherType(p, uint16At(b, 12), from(b, 14)) }

func (c *capture) etherType(p layered, kind uint16, b []byte) {
	const (
		ipv4, ipv6          = 0x0800, 0x86DD
		vlan, qinq, oldQinQ = 0x8100, 0x88A8, 0x9100
		mpls, bottomOfStack = 0x8847, 0x100
		bridged             = 0x6558 // Ethernet in GRE
	)
	for kind == vlan || kind == qinq || kind == oldQinQ {
		kind, b = uint16At(b, 2), from(b, 4)
	}
	switch kind {
	case ipv4, ipv6:
		c.ip(p, b)
	case mpls:
		for len(b) > 0 && uint32At(b, 0)&bottomOfStack == 0 {
			b = from(b, 4)
		}
		c.ip(p, from(b, 4))
	case bridged:
		if p.tunnels++; p.tunnels < maxTunnels {
			c.ethernet(p, b)
		}
	}
}

// setPorts reads the two ports with which SCTP, TCP and UDP all start.
func (p *Packet) setPorts(transport Transport, b []byte) {
	p.Transport = transport
	p.Src = netip.AddrPortFrom(p.Src.Addr(), uint16At(b, 0))
	p.Dst = netip.AddrPortFrom(p.Dst.Addr(), uint16At(b, 2))
}

func (c *capture) udp(p layered, b []byte) {
	const (
		headerSize           = 8
		portSCTP             = 9899 // RFC 6951
		portVXLAN, portLinux = 4789, 8472
		vxlanHeaderSize      = 8
	)
	if len(b) < headerSize {
		return
	}
	p.setPorts(UDP, b)
	size := int(uint16At(b, 4)) - headerSize
	if size <= 0 {
		return
	}
	switch payload := upTo(b[headerSize:], size); {
	case p.Dst.Port() == portSCTP || p.Src.Port() == portSCTP:
		c.sctpPacket(p.Packet, payload)
	case p.Dst.Port() == portVXLAN || p.Dst.Port() == portLinux:
		c.ethernet(p, from(payload, vxlanHeaderSize))
	case !c.wants(&p.Packet):
	case len(payload) < size:
		c.failSnapped(&p.Packet, len(payload), size)
	default:
		c.deliver(p.Packet, payload)
	}
}

// exportedPDU reads Wireshark's own link type: tags that tell what a message
// is, and then the message.
func (c *capture) exportedPDU(p Packet, b []byte) {
	const (
		tagEnd, tagDissector   = 0, 12
		tagSrc4, tagDst4       = 20, 21
		tagSrc6, tagDst6       = 22, 23
		tagTransport           = 24
		tagSrcPort, tagDstPort = 25, 26
	)
	for {
		tag, size := uint16At(b, 0), int(uint16At(b, 2))
		if len(b) < 4+size {
			c.fail(p.place(), "the exported PDU ends within its tags")
			return
		}
		value := b[4 : 4+size]
		addr, _ := netip.AddrFromSlice(value)
		b = b[4+size:]
		switch tag {
		case tagDissector:
			p.Protocol = byDissector[dissectorKey(strings.TrimRight(string(value), "\x00"))]
		case tagSrc4, tagSrc6:
			p.Src = netip.AddrPortFrom(addr, p.Src.Port())
		case tagDst4, tagDst6:
			p.Dst = netip.AddrPortFrom(addr, p.Dst.Port())
		case tagSrcPort:
			p.Src = netip.AddrPortFrom(p.Src.Addr(), uint16(uint32At(value, 0)))
		case tagDstPort:
			p.Dst = netip.AddrPortFrom(p.Dst.Addr(), uint16(uint32At(value, 0)))
		case tagTransport:
			p.Transport = exportedTransports[uint32At(value, 0)]
		case tagEnd:
			if c.Select(&p) {
				c.deliver(p, b)
			}
			return
		}
	}
}

var exportedTransports = map[uint32]Transport{1: SCTP, 2: TCP, 3: UDP}

// A waitList bounds the memory of reassembly, by giving up on whatever has
// waited longest for its next part.
type waitList struct {
	entries     list.List // of *waiter
	size, limit int
}

// A waiter is an entry in a waitList.
type waiter struct {
	element *list.Element
	size    int
	giveUp  func() // called once it is off the list
}

// touch puts w last in line, and charges it size bytes in all.
func (l *waitList) touch(w *waiter, size int) {
	const overhead = 512 // of an entry and its owner
	if w.element == nil {
		w.element = l.entries.PushBack(w)
	}
	l.entries.MoveToBack(w.element)
	l.size += size + overhead - w.size
	w.size = size + overhead
}

func (l *waitList) remove(w *waiter) {
	if w.element != nil {
		l.entries.Remove(w.element)
		l.size -= w.size
		w.element, w.size = nil, 0
	}
}

func (l *waitList) shrinkTo(size int) {
	for l.size > size {
		w := l.entries.Front().Value.(*waiter)
		l.remove(w)
		w.giveUp()
	}
}
